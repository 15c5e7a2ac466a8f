package sigma

// accuracy is an assumed error abs + rel·|σ(z)|, counted in roundings of the precision.
type accuracy struct{ abs, rel float64 }

// RunError returns the assumed error abs + rel·|σ(z)| of evaluating σ in a precision, for |z| ≤ Reach. It is not
// proved: it is what the Graph in onnxruntime and our own evaluator are tested to meet, with a margin.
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
