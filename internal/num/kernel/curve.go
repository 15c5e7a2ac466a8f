package kernel

import "slices"

// Curve is an activation's vector path. The zero value is none.
type Curve[T Float] struct{ number int } // its place in the sets' lists, from 1

// FindCurve returns the vector path of the first of the named activations that has one.
func FindCurve[T Float](names ...string) Curve[T] {
	curves := available[len(available)-1].float64.curves
	for _, name := range names {
		if i := slices.IndexFunc(curves, func(c curve[float64]) bool { return c.name == name }); i >= 0 {
			return Curve[T]{i + 1}
		}
	}
	return Curve[T]{}
}

// Apply applies the activation, with parameter a, to z in place.
// It reports false, and does nothing, if the instruction set in use has no such path.
func (c Curve[T]) Apply(z []T, a T) bool {
	r := activeRoutines[T]()
	if c.number == 0 || r.curves == nil {
		return false
	}
	curve := &r.curves[c.number-1]
	run := curve.vectors * r.lanes
	n := len(z) - len(z)%run
	curve.apply(z[:n], a)
	if n < len(z) {
		scratch := Borrow[T](run)
		clear(scratch.Data[copy(scratch.Data, z[n:]):])
		curve.apply(scratch.Data, a)
		copy(z[n:], scratch.Data)
		scratch.Return()
	}
	return true
}
