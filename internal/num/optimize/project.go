package optimize

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Project returns the coefficients with which the chosen rows come nearest to the target row, in the sum of squares
// that gives each column its weight, and that sum. A slight ridge keeps the coefficients small.
func (b *Budget) Project(values Matrix, chosen []int, target int, weights []float64) (coefficients []float64, distance float64) {
	const ridge = 1e-6 // of the mean diagonal entry
	w, n := &b.workspace, len(chosen)
	Resize(&w.gram, n, n)
	Resize(&w.panel, 1, values.Cols)
	weighted, overlaps := w.panel.Data, make([]float64, n)
	trace := 0.0
	for j, row := range chosen {
		kernel.Times(weighted, values.Row(row), weights)
		for k := j; k < n; k++ {
			w.gram.Row(j)[k] = kernel.Dot(weighted, values.Row(chosen[k]))
		}
		overlaps[j] = kernel.Dot(weighted, values.Row(target))
		trace += w.gram.Row(j)[j]
	}
	kernel.Times(weighted, values.Row(target), weights)
	distance = kernel.Dot(weighted, values.Row(target))
	coefficients = slices.Clone(overlaps)
	b.Used += float64((n + 1) * (values.Cols + callWork) * (n + 20))
	if !w.solveDamped(ridge*trace/float64(n), coefficients) || math.IsNaN(kernel.Dot(coefficients, overlaps)) {
		clear(coefficients)
	}
	return coefficients, distance - kernel.Dot(coefficients, overlaps)
}
