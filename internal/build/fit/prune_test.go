package fit

import (
	"errors"
	"math"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/network"
)

// wasteful computes |x−y| + |z| in two layers: with each hinge twice over, a hinge that nothing reads, and carriers.
func wasteful(t *testing.T) *network.Network {
	t.Helper()
	neuron := func(bias float64, weights ...float64) (n network.Neuron) {
		for from, w := range weights {
			n.Weights = append(n.Weights, network.Weight{From: from, Value: w})
		}
		n.Bias = bias
		return n
	}
	net, err := network.New(3, network.Float64, []network.Layer{
		{Activation: activation.ReLU(), Neurons: []network.Neuron{
			neuron(0, 1, -1), neuron(0, 2, -2), neuron(0, -1, 1), neuron(0, -3, 3), neuron(-1.5, 1), neuron(0, 0, 0, 1),
		}},
		{Activation: activation.ReLU(), Neurons: []network.Neuron{neuron(1, 0.5, 0.25, 0.25, 0.25), neuron(1, 0, 0, 0, 0, 0, 1)}},
		{Neurons: []network.Neuron{neuron(-2, 1, 1)}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return net
}

const wastefulFormula, wastefulBox = "abs(x-y)+2", "x=1:2,y=0:3,z=2:2"

func TestHiddenOfKeepsTheFunction(t *testing.T) {
	task := newTask(t.Context(), posed(t, wastefulFormula, wastefulBox, "relu", asked{Eps: []float64{0.01}}))
	layers := task.hiddenOf(wasteful(t))
	if solver := task.newFit(layers, task.trainingSetFor(layers)); !(solver.Fit().Worst < 1e-3) {
		t.Errorf("the adopted layers miss by %v of eps", solver.Fit().Worst)
	}
}

func TestPruneRemovesWhatIsSpare(t *testing.T) {
	result, err := Prune(t.Context(), posed(t, wastefulFormula, wastefulBox, "relu", asked{Eps: []float64{0.01}}), wasteful(t))
	if err != nil {
		t.Fatal(err)
	}
	if size := result.Network.Size(); size.Neurons > 3 || !result.Proved() || result.Proof.Outputs[0].RunBound() > 0.01 {
		t.Errorf("%+v is %v", size, result.Proof.Verdict)
	}
	// What is left has nothing to spare.
	if _, err = Prune(t.Context(), posed(t, wastefulFormula, wastefulBox, "relu", asked{Eps: []float64{0.01}, Rival: true}), result.Network); !errors.As(err, new(*driver.Unmet)) {
		t.Errorf("pruning again gave %v", err)
	}
}

func TestASparseTaskKeepsItsZeros(t *testing.T) {
	task := newTask(t.Context(), posed(t, "x*y", wastefulBox, "relu", asked{Eps: []float64{0.01}}))
	task.sparse = true
	layers := task.hiddenOf(wasteful(t))
	net, _ := task.leastSquares(layers, 6, 0)
	before, after, moved := layers.entries(), net.entries(), 0.0
	for k, w := range before {
		moved += math.Abs(after[k] - w)
	}
	if settled := net.hidden; len(task.free(settled)) != len(task.free(layers)) || moved == 0 {
		t.Errorf("%d parameters became %d, and moved by %v", len(task.free(layers)), len(task.free(settled)), moved)
	}
}
