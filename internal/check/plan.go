package check

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// plan says how the cells of an instance are enclosed. It affects only speed and tightness.
type plan struct {
	whole     []interval.Interval // around the domain, with a point for each input that nothing reads
	variables []int               // the inputs that models follow; the others enter as intervals
	order     int
	parts     int                     // how often a polynomial may be bisected alone
	weights   [][][]interval.Interval // each neuron's weights, if the network runs on Taylor models and not on affine forms
}

// The orders of Taylor model for 0, 1, 2, … variables, from measurement. Past the end of a list, the order is 1.
var (
	smoothOrders = []int{1, 8, 8, 8, 8, 7, 6, 5, 4, 4, 3, 3, 3, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}
	deepOrders   = []int{1, 8, 8, 7, 5, 4, 4, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2} // past one smooth layer, products of whole models are costly
	kinkedOrders = []int{1, 4, 4, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}
)

// A polynomial is bisected alone into more parts if its order is high, since a cell then costs far more than a part.
const (
	highOrder                     = 4
	lowOrderParts, highOrderParts = 16, 200
)

func newPlan(in *instance) *plan {
	p := &plan{whole: slices.Clone(in.around), order: 1, parts: lowOrderParts}
	read := make([]bool, in.inputs)
	for _, id := range in.terms {
		if in.problem.Graph.Nodes[id].Op == formula.Input {
			read[id] = true
		}
	}
	for _, neuron := range in.layers[0].neurons {
		for _, w := range neuron.Weights {
			read[w.From] = true
		}
	}
	models := 4*len(in.terms) + 2*in.widest() // about how many are alive at once
	for i, side := range in.around {
		if !read[i] {
			p.whole[i] = interval.Point(side.Mid())
		} else if !in.noFloat[i] && side.Lo < side.Hi && len(p.variables) < maxFloats/models {
			p.variables = append(p.variables, i)
		}
	}

	curved, kinked := 0, in.integers != nil
	for _, l := range in.layers {
		if l.activation.Hinges() == nil {
			curved++
		}
		kinked = kinked || len(l.activation.Breaks()) > 0
	}
	orders := smoothOrders
	if kinked {
		orders = kinkedOrders
	} else if curved > 1 {
		orders = deepOrders
	}
	if curved > 0 {
		models += 2 * in.size.Neurons
	}
	if len(p.variables) < len(orders) {
		p.order = orders[len(p.variables)]
	}
	for p.order > 1 && monomials(len(p.variables), p.order) > maxFloats/models {
		p.order--
	}
	if p.order > highOrder {
		p.parts = highOrderParts
	}
	if curved > 0 && p.order > 1 {
		p.weights = weightsOf(in.layers)
	}
	return p
}

func monomials(variables, order int) int {
	count := 1
	for k := 1; k <= order; k++ {
		count = count * (variables + k) / k
	}
	return count
}

func weightsOf(layers []layer) [][][]interval.Interval {
	weights := make([][][]interval.Interval, len(layers))
	for l, layer := range layers {
		for _, neuron := range layer.neurons {
			row := make([]interval.Interval, len(neuron.Weights))
			for k, w := range neuron.Weights {
				row[k] = layer.slack.Around(w.Value)
			}
			weights[l] = append(weights[l], row)
		}
	}
	return weights
}
