package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// shrink removes the neurons that are least missed, until n are left. Each layer keeps one.
//
// In the last layer the solver knows exactly what the loss of each neuron would cost, with the output weights solved again.
// A neuron of an earlier layer is replaced, for its readers, by the nearest combination of its neighbours. What that costs
// is known only to first order, so the few best are tried out. The cheapest of all these removals is made.
func (t *task) shrink(layers hidden, n int) hidden {
	const trials, pointsPerInput = 3, 200 // ranking takes fewer points than training
	points := min(t.pointsFor(layers), pointsPerInput*(len(t.used)+1))
	set := t.trainingSetOf(t.evenSamples(points))
	for layers.neurons() > max(n, len(layers)) && !t.budget.Spent() {
		m := t.newFit(layers, set)
		fit := m.Fit()
		var best hidden
		least := inf
		if layers.lastWidth() > 1 {
			losses := m.Losses()[:layers.lastWidth()]
			k := argMin(losses)
			best, least = layers.without(len(layers)-1, k, nil), math.Sqrt(fit.Cost*fit.Cost+losses[k])
		}
		removals := m.removals(fit.Coefficients)
		m.release()
		for _, r := range removals[:min(len(removals), trials)] {
			smaller := layers.without(r.layer, r.neuron, r.replacement)
			trial := t.newFit(smaller, set)
			if cost := trial.Fit().Cost; best == nil || cost < least {
				best, least = smaller, cost
			}
			trial.release()
		}
		layers = best
	}
	return layers
}

// removal is a neuron before the last layer, with what its readers would read instead.
type removal struct {
	layer, neuron int
	replacement   []float64
	loss          float64 // the squared change of the outputs, to first order
}

// removals lists the neurons that could go, the least missed first. The model must have been run forward.
func (m *denseModel) removals(output matrix) (removals []removal) {
	influence := make([]matrix, len(m.shape)) // the squared rate of the outputs by each value, at each point
	for l, layer := range m.shape {
		influence[l] = optimize.NewMatrix(layer.Rows, m.inputs.Cols)
	}
	for o := range output.Rows {
		m.backward(m.shape, output.Row(o), influence)
	}
	for l, layer := range m.shape[:len(m.shape)-1] {
		for k := 0; k < layer.Rows && layer.Rows > 1; k++ {
			removals = append(removals, m.removal(l, k, influence[l].Row(k)))
		}
	}
	sortBy(removals, func(r removal) float64 { return r.loss })
	return removals
}

// removal replaces neuron k by the combination of its layer's other values that is nearest to it where it has
// influence. In a sparse task it takes only the values that all of k's readers read already.
func (m *denseModel) removal(l, k int, influence []float64) removal {
	values, readers := m.values[l], m.shape[l+1]
	var rows []int
	for j := range values.Rows {
		usable := j != k
		for i := 0; i < readers.Rows && m.sparse && j < values.Rows-1; i++ {
			usable = usable && (readers.Row(i)[k] == 0 || readers.Row(i)[j] != 0)
		}
		if usable {
			rows = append(rows, j)
		}
	}
	found, loss := m.budget.Project(values, rows, k, influence)
	weights := make([]float64, values.Rows)
	for r, w := range found {
		weights[rows[r]] = w
	}
	return removal{l, k, slices.Delete(weights, k, k+1), loss}
}
