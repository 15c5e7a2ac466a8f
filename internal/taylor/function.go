// Package taylor encloses functions by a polynomial and a remainder.
package taylor

import "github.com/epsnet/epsnet/internal/interval"

// Function is a real function of one variable that a model can be composed with.
type Function interface {
	// Enclose contains f(t) for every t of x at which f is defined.
	Enclose(x interval.Interval) interval.Interval

	// Series sets dst[k] to contain f⁽ᵏ⁾(t)/k! for every t of x, for k < n, and returns n ≤ len(dst).
	// It promises that f⁽ⁿ⁻²⁾ is absolutely continuous on x, so that Taylor's theorem holds with
	// dst[n-1] in the remainder. Where f⁽ⁿ⁻¹⁾ jumps, dst[n-1] covers both sides: across a kink n is 2.
	// At a single point that is a kink or a jump of a derivative, the same holds with both sides covered.
	Series(dst []interval.Interval, x interval.Interval) int
}
