// Package interval encloses real numbers between two floats.
//
// Every operation returns an interval that contains its result for all reals of its operands at which
// it is defined. It says nothing of the others: that a formula is defined is proved elsewhere.
// Nothing here trusts Go's math package for more than the correctly rounded operations.
package interval

import (
	"math"
	"math/big"
	"slices"
)

// Interval is the set of reals from Lo to Hi. An end may be infinite.
type Interval struct{ Lo, Hi float64 }

// Enclosures of constants. Go rounds a constant expression once, to nearest.
var (
	Pi  = around(math.Pi)
	E   = around(math.E)
	One = Interval{1, 1}
)

// Point returns the interval that holds only x, or all reals if x is not finite.
func Point(x float64) Interval {
	if math.Abs(x) <= math.MaxFloat64 {
		return Interval{x, x}
	}
	return Entire()
}

// Entire returns all reals.
func Entire() Interval { return Interval{math.Inf(-1), math.Inf(1)} }

// Unbounded returns n intervals of all reals.
func Unbounded(n int) []Interval { return slices.Repeat([]Interval{Entire()}, n) }

// EmptyHull is the start of a hull: its Hull with x is x. It is no enclosure, and no other operation takes it.
var EmptyHull = Interval{math.Inf(1), math.Inf(-1)}

// Symmetric returns [−r, r], or all reals if r is NaN.
func Symmetric(r float64) Interval {
	if r >= 0 {
		return Interval{-r, r}
	}
	return Entire()
}

// FromRat returns the tightest interval that contains r.
func FromRat(r *big.Rat) Interval {
	x, _ := r.Float64() // it can call a result exact that has underflowed
	if math.IsInf(x, 0) {
		return around(x)
	}
	switch new(big.Rat).SetFloat64(x).Cmp(r) {
	case 0:
		return Point(x)
	case -1:
		return Interval{x, NextUp(x)}
	}
	return Interval{NextDown(x), x}
}

// Add encloses x+y.
func (x Interval) Add(y Interval) Interval { return Interval{AddDown(x.Lo, y.Lo), AddUp(x.Hi, y.Hi)} }

// Sub encloses x−y.
func (x Interval) Sub(y Interval) Interval { return x.Add(y.Neg()) }

// Neg returns −x.
func (x Interval) Neg() Interval { return Interval{-x.Hi, -x.Lo} }

// Shift encloses x+c.
func (x Interval) Shift(c float64) Interval { return x.Add(Point(c)) }

// Widen encloses the reals within r of x.
func (x Interval) Widen(r float64) Interval { return x.Add(Symmetric(r)) }

// Scale encloses c·x.
func (x Interval) Scale(c float64) Interval {
	if c < 0 {
		return Interval{MulDown(x.Hi, c), MulUp(x.Lo, c)}
	}
	return Interval{MulDown(x.Lo, c), MulUp(x.Hi, c)}
}

// Mul encloses x·y.
func (x Interval) Mul(y Interval) Interval {
	switch {
	case x.Lo >= 0 && y.Lo >= 0:
		return Interval{MulDown(x.Lo, y.Lo), MulUp(x.Hi, y.Hi)}
	case x.Hi <= 0 && x.Lo < 0:
		return x.Neg().Mul(y).Neg()
	case y.Hi <= 0 && y.Lo < 0:
		return x.Mul(y.Neg()).Neg()
	}
	return Interval{min(MulDown(x.Lo, y.Hi), MulDown(x.Hi, y.Lo)), max(MulUp(x.Lo, y.Lo), MulUp(x.Hi, y.Hi))}
}

// Div encloses x/y.
func (x Interval) Div(y Interval) Interval {
	switch {
	case y.Hi <= 0 && y.Lo < 0:
		return x.Neg().Div(y.Neg())
	case y.Lo == 0 && y.Hi > 0:
		return x.Mul(Interval{DivDown(1, y.Hi), math.Inf(1)})
	case !(y.Lo > 0):
		return Entire()
	}
	lo, hi := y.Hi, y.Lo
	if x.Lo < 0 {
		lo = y.Lo
	}
	if x.Hi < 0 {
		hi = y.Hi
	}
	return Interval{DivDown(x.Lo, lo), DivUp(x.Hi, hi)}
}

// Over encloses x/n.
func (x Interval) Over(n int) Interval { return x.Div(Point(float64(n))) }

// Recip encloses 1/x.
func (x Interval) Recip() Interval { return One.Div(x) }

// Sqr encloses x².
func (x Interval) Sqr() Interval {
	a := x.Abs()
	return a.Mul(a)
}

// PowInt encloses xⁿ, with 0⁰ = 1.
func (x Interval) PowInt(n int) Interval {
	switch {
	case n < 0:
		return x.PowInt(-n).Recip()
	case n%2 == 0:
		x = x.Abs()
	}
	at := func(t float64) Interval {
		result := One
		for base, k := Point(t), n; k > 0; base, k = base.Sqr(), k/2 {
			if k%2 == 1 {
				result = result.Mul(base)
			}
		}
		return result
	}
	if result := x.rising(at); n%2 == 1 || result.Lo >= 0 {
		return result
	}
	return Interval{0, math.Inf(1)}
}

// Sqrt encloses √x.
func (x Interval) Sqrt() Interval {
	if !(x.Hi >= 0) {
		return Entire()
	}
	return Interval{max(x.Lo, 0), x.Hi}.rising(sqrtAt)
}

// Abs returns |x|.
func (x Interval) Abs() Interval { return Interval{x.Mig(), x.Mag()} }

// Min encloses min(x, y).
func (x Interval) Min(y Interval) Interval { return Interval{min(x.Lo, y.Lo), min(x.Hi, y.Hi)} }

// Max encloses max(x, y).
func (x Interval) Max(y Interval) Interval { return Interval{max(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Select encloses the value that is in a where x > 0, and in b elsewhere.
func (x Interval) Select(a, b Interval) Interval {
	switch {
	case x.Lo > 0:
		return a
	case x.Hi <= 0:
		return b
	}
	return a.Hull(b)
}

// Hull returns the least interval that contains x and y.
func (x Interval) Hull(y Interval) Interval { return Interval{min(x.Lo, y.Lo), max(x.Hi, y.Hi)} }

// Intersect returns the reals common to two enclosures of one value. If there are none, it returns x.
func (x Interval) Intersect(y Interval) Interval {
	if z := (Interval{max(x.Lo, y.Lo), min(x.Hi, y.Hi)}); z.Lo <= z.Hi {
		return z
	}
	return x
}

// Mid returns a finite float of x, near its middle.
func (x Interval) Mid() float64 {
	lo, hi := max(x.Lo, -math.MaxFloat64), min(x.Hi, math.MaxFloat64)
	return min(max(float64(lo/2)+float64(hi/2), lo), hi)
}

// Rad bounds the distance from Mid to either end.
func (x Interval) Rad() float64 {
	m := x.Mid()
	return max(AddUp(x.Hi, -m), AddUp(m, -x.Lo))
}

// Width bounds Hi−Lo.
func (x Interval) Width() float64 { return AddUp(x.Hi, -x.Lo) }

// Mag returns the largest absolute value in x, or +Inf if an end is NaN.
func (x Interval) Mag() float64 {
	if m := max(math.Abs(x.Lo), math.Abs(x.Hi)); m >= 0 {
		return m
	}
	return math.Inf(1)
}

// Mig returns the least absolute value in x.
func (x Interval) Mig() float64 {
	if m := max(x.Lo, -x.Hi); m > 0 {
		return m
	}
	return 0
}

// Contains reports whether t lies in x.
func (x Interval) Contains(t float64) bool { return x.Lo <= t && t <= x.Hi }

// Encloses reports whether y lies in x.
func (x Interval) Encloses(y Interval) bool { return x.Lo <= y.Lo && y.Hi <= x.Hi }

// IsFinite reports whether both ends are finite.
func (x Interval) IsFinite() bool { return x.Mag() <= math.MaxFloat64 }

// IsZero reports whether x holds only 0.
func (x Interval) IsZero() bool { return x.Lo == 0 && x.Hi == 0 }

// rising encloses a function that never falls, given its enclosure at a point (or at an infinite end).
func (x Interval) rising(at func(float64) Interval) Interval {
	switch {
	case x.Lo == x.Hi:
		return at(x.Lo)
	case x.Lo < x.Hi:
		return Interval{at(x.Lo).Lo, at(x.Hi).Hi}
	}
	return Entire()
}
