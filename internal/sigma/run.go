package sigma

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
func (f Func) RunError(float32 bool) (abs, rel float64) {
	if f.IsIdentity() || f.IsReLU() {
		return 0, 0
	}
	// A result that underflows may then be multiplied by z, so the allowance is well over Reach × the least normal number.
	unit, underflow := 0x1p-53, 0x1p-500
	if float32 {
		unit, underflow = 0x1p-24, 0x1p-60
	}
	return f.shape.accuracy.abs*unit + underflow, f.shape.accuracy.rel * unit
}

// Reach returns a size of z up to which no step of the Graph overflows. It may be negative.
func (f Func) Reach(float32 bool) float64 {
	if f.IsIdentity() || f.IsReLU() {
		return unbounded
	}
	// The square of the usual reach, times a parameter of at most 1000, is still below huge.
	usual, huge := 0x1p500, 0x1p1020
	if float32 {
		usual, huge = 0x1p56, 0x1p124
	}
	if f.shape.reach != nil {
		return min(usual, f.shape.reach(huge))
	}
	return usual
}
