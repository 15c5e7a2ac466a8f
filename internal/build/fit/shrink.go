package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// shrink removes the neurons that are least missed, until n are left. Each layer keeps one.
func (t *task) shrink(layers stack, n int) stack {
	const trials = 3
	points := min(t.lessonSize(layers), 200+200*len(t.used))
	t.fillPool(points)
	var on lesson
	on.inputs, on.targets = t.matrices(t.pool[:points])
	for layers.neurons() > max(n, len(layers)) && !t.budget.Spent() {
		solver, m := t.solver(layers, on)
		var best stack
		least := math.Inf(1)
		if last := len(layers) - 1; layers[last].Rows > 1 {
			losses := solver.Losses()[:layers[last].Rows]
			k := max(slices.Index(losses, slices.Min(losses)), 0)
			best, least = layers.without(last, k, nil), math.Sqrt(solver.Fit().Cost*solver.Fit().Cost+losses[k])
		}
		removals := m.removals(solver.Fit().Coefficients)
		for _, r := range removals[:min(len(removals), trials)] {
			smaller := layers.without(r.layer, r.neuron, r.standIn)
			if trial, _ := t.solver(smaller, on); best == nil || trial.Fit().Cost < least {
				best, least = smaller, trial.Fit().Cost
			}
		}
		layers = best
	}
	return layers
}

// removal is a neuron before the last layer, with what its readers would read instead.
type removal struct {
	layer, neuron int
	standIn       []float64
	loss          float64 // the squared change of the outputs, to first order
}

// removals lists the neurons that could go, the least missed first. The model must have been run forward.
func (m *deep) removals(output optimize.Matrix) (removals []removal) {
	influence := make([]optimize.Matrix, len(m.shape)) // the squared rate of the outputs by each value, at each point
	for l, layer := range m.shape {
		influence[l] = kernel.NewMatrix[float64](layer.Rows, m.inputs.Cols)
	}
	for o := range output.Rows {
		m.backward(m.shape, output.Row(o), influence)
	}
	for l, layer := range m.shape[:len(m.shape)-1] {
		for k := 0; k < layer.Rows && layer.Rows > 1; k++ {
			r := removal{layer: l, neuron: k}
			r.standIn, r.loss = m.standIn(l, k, influence[l].Row(k))
			removals = append(removals, r)
		}
	}
	slices.SortStableFunc(removals, func(a, b removal) int { return cmp.Compare(a.loss, b.loss) })
	return removals
}

// standIn returns the combination of a layer's other values that is nearest to neuron k where that matters, and its
// weighted distance. In a sparse task it takes only the values that all of k's readers read already.
func (m *deep) standIn(l, k int, influence []float64) (weights []float64, loss float64) {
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
	weights = make([]float64, values.Rows)
	for r, w := range found {
		weights[rows[r]] = w
	}
	return slices.Delete(weights, k, k+1), loss
}
