package kernel

// Dot returns Σ x[i]·y[i]. y must be at least as long as x.
func Dot[T Float](x, y []T) T {
	n := wholeRuns(x, y)
	return activeRoutines[T]().dot(x[:n], y[:n]) + plainDot(x[n:], y[n:])
}

// Axpy adds a·x to y, which must be at least as long.
func Axpy[T Float](a T, x, y []T) {
	n := wholeRuns(x, y)
	activeRoutines[T]().axpy(a, x[:n], y[:n])
	plainAxpy(a, x[n:], y[n:])
}

func wholeRuns[T Float](x, y []T) int {
	if len(y) < len(x) {
		panic("kernel: the second vector is too short")
	}
	return len(x) - len(x)%(runBytes/sizeOf[T]())
}

// Curve applies the vector path of the named activation, with parameter a, to z in place.
// It reports false, and does nothing, if the instruction set in use has no such path.
func Curve[T Float](name string, a T, z []T) bool {
	r := activeRoutines[T]()
	curve := r.curves[name]
	if curve == nil {
		return false
	}
	run := tileVectors * r.lanes
	n := len(z) - len(z)%run
	curve(z[:n], a)
	if n < len(z) {
		scratch := Borrow[T](run)
		clear(scratch.Data[copy(scratch.Data, z[n:]):])
		curve(scratch.Data, a)
		copy(z[n:], scratch.Data)
		scratch.Return()
	}
	return true
}
