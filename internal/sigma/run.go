package sigma

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// accuracy is an assumed error abs + rel·|σ(z)|, counted in roundings of the precision.
type accuracy struct {
	abs, rel float64
	measured bool // otherwise it follows from the roundings of the graph's sums and products
}

// measured is the accuracy of an activation that calls a library for exp, tanh, a root, a reciprocal or the like.
// It is at least three times the worst error seen in any runtime, which leaves room for the kernels of other processors.
func measured(abs, rel float64) accuracy { return accuracy{abs, rel, true} }

// Allowance returns the assumed error abs + rel·|σ(z)| in units of one rounding, and whether it rests on measurement.
func (f Func) Allowance() (abs, rel float64, measured bool) {
	a := f.get().accuracy
	return a.abs, a.rel, a.measured
}

// RunError returns the assumed error abs + rel·|σ(z)| of evaluating σ in a precision, for |z| ≤ Reach.
// It is the Allowance, with room for underflow.
func (f Func) RunError(a arith.Arithmetic) (abs, rel float64) {
	if f.IsIdentity() || f.IsReLU() {
		return 0, 0
	}
	// A result that underflows may then be multiplied by z.
	return f.shape.accuracy.abs*a.Unit() + a.Negligible(), f.shape.accuracy.rel * a.Unit()
}

// Reach returns a size of z up to which no step of the Graph overflows. It may be negative.
func (f Func) Reach(a arith.Arithmetic) float64 {
	if f.IsIdentity() || f.IsReLU() {
		return unbounded
	}
	if f.shape.reach == nil {
		return a.Moderate()
	}
	const spareBits = 3 // for a sum of a few terms of that size
	huge := math.Ldexp(1, math.Ilogb(a.Largest())-spareBits)
	return min(a.Moderate(), f.shape.reach(huge))
}
