package optimize

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Project returns the coefficients with which the chosen rows come nearest to the target row, in the sum of squares
// that gives each column its weight, and that sum. A slight ridge keeps the coefficients small.
func (b *Budget) Project(values Matrix, chosen []int, target int, weights []float64) (coefficients []float64, distance float64) {
	const ridge = 1e-6
	w, n := &b.workspace, len(chosen)
	w.gram, w.cholesky, w.panel = resize(w.gram, n, n), resize(w.cholesky, n, n), resize(w.panel, 1, values.Cols)
	weighted, overlaps, total := w.panel.Data, make([]float64, n), 0.0
	weigh := func(row int) {
		for i, v := range values.Row(row) {
			weighted[i] = v * weights[i]
		}
	}
	for j, row := range chosen {
		weigh(row)
		for k := j; k < n; k++ {
			w.gram.Row(j)[k] = kernel.Dot(weighted, values.Row(chosen[k]))
		}
		overlaps[j], total = kernel.Dot(weighted, values.Row(target)), total+w.gram.Row(j)[j]
	}
	weigh(target)
	distance, coefficients = kernel.Dot(weighted, values.Row(target)), slices.Clone(overlaps)
	b.Used += float64((n + 1) * (values.Cols + callWork) * (n + 20))
	if !w.solveDamped(ridge*total/float64(n), coefficients) || math.IsNaN(kernel.Dot(coefficients, overlaps)) {
		clear(coefficients)
	}
	return coefficients, distance - kernel.Dot(coefficients, overlaps)
}
