package build

import (
	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// hatCells is ample work for proving one hat, which has a few straight pieces.
const hatCells = 200

// sawtoothWitness returns a witness that follows a saw-tooth hat by hat, where branch and bound would have to visit each of its
// 2^order pieces. It returns nil for any other gadget.
func sawtoothWitness(g *construct.Gadget, problem *formula.Problem) *witness.Witness {
	options := construct.Options{Activation: g.Network.Layers()[0].Activation, Precision: g.Network.Precision()}
	whole, err := construct.Sawtooth(g.Network.Size().Depth, options)
	if err != nil || whole.Formula != g.Formula {
		return nil
	}
	hat, err := construct.Sawtooth(1, options)
	if err != nil {
		return nil
	}
	block := &circuit.Block{Stage: stageOf(hat), Cells: hatCells}
	c := circuit.New(problem.Graph, []interval.Interval{{Hi: 1}}, &circuit.Parts{Activation: sigma.Func(options.Activation)})
	value := c.Input(0)
	for _, id := range problem.Graph.Cone(problem.Outputs, nil) {
		// Each hat is written 1-abs(…).
		if node := problem.Graph.Nodes[id]; node.Op == formula.Sub && problem.Graph.Nodes[node.Args[1]].Op == formula.Abs {
			value = c.Apply(block, value, id)
		}
	}
	_, w, _ := c.Lay([]circuit.Value{value}, 0).Emit() // the checker holds the witness against the gadget's own network
	return w
}

// stageOf returns a gadget of one input, one hidden layer and one output as a stage.
func stageOf(g *construct.Gadget) circuit.Stage {
	layers := g.Network.Layers()
	hidden, output := layers[0].Neurons, layers[1].Neurons[0]
	curve := circuit.Curve{Weights: make([]float64, len(hidden)), Offset: output.Bias}
	for _, w := range output.Weights {
		curve.Weights[w.From] = w.Value
	}
	stage := circuit.Stage{Curves: []circuit.Curve{curve}}
	for _, neuron := range hidden {
		stage.Slopes, stage.Biases = append(stage.Slopes, neuron.Weights[0].Value), append(stage.Biases, neuron.Bias)
	}
	return stage
}
