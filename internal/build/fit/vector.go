package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

type matrix = optimize.Matrix

var inf = math.Inf(1)

// asRow views x as a matrix of one row.
func asRow(x []float64) matrix { return kernel.View(1, len(x), x) }

// product returns a·b.
func product(a, b matrix) matrix {
	c := optimize.NewMatrix(a.Rows, b.Cols)
	kernel.Mul(c, a, b)
	return c
}

func ones(n int) []float64 { return slices.Repeat([]float64{1}, n) }

func clamp[T cmp.Ordered](x, lo, hi T) T { return min(max(x, lo), hi) }

// clampedAt returns x[i], or the nearer end if i is outside x.
func clampedAt(x []float64, i int) float64 { return x[clamp(i, 0, len(x)-1)] }

// argMin and argMax return the first index of the extreme value, or 0 if there is a NaN.
func argMin(x []float64) int { return max(slices.Index(x, slices.Min(x)), 0) }
func argMax(x []float64) int { return max(slices.Index(x, slices.Max(x)), 0) }

// extremes returns the least and the greatest value, in one pass.
func extremes(x []float64) (lo, hi float64) {
	lo, hi = x[0], x[0]
	for _, v := range x {
		if v < lo {
			lo = v
		} else if v > hi {
			hi = v
		}
	}
	return lo, hi
}

// magnitude returns the largest absolute value.
func magnitude(x []float64) float64 {
	lo, hi := extremes(x)
	return max(-lo, hi)
}

// sortBy sorts by a rising key, and keeps the order of ties.
func sortBy[T any](items []T, key func(T) float64) {
	slices.SortStableFunc(items, func(a, b T) int { return cmp.Compare(key(a), key(b)) })
}
