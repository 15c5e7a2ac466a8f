package interval

import "math"

// This file holds all outward rounding. It assumes only that +, −, ×, ÷, √ and FMA round to nearest,
// as IEEE 754 demands. Each function finds the sign of the rounding error exactly, so an exact result
// stays exact. An infinite operand stands for an unbounded real; a NaN gives the infinite answer.

// Below errorFree, the error of a product may underflow, so its sign cannot be read.
const errorFree = 0x1p-900

// NextUp returns the least float above x, or +Inf for +Inf and NaN.
func NextUp(x float64) float64 {
	switch {
	case x == 0:
		return math.SmallestNonzeroFloat64
	case x < 0:
		return math.Float64frombits(math.Float64bits(x) - 1)
	case x <= math.MaxFloat64:
		return math.Float64frombits(math.Float64bits(x) + 1)
	}
	return math.Inf(1)
}

// NextDown returns the greatest float below x, or −Inf for −Inf and NaN.
func NextDown(x float64) float64 { return -NextUp(-x) }

// AddUp returns a float that is at least a+b.
func AddUp(a, b float64) float64 {
	// The conversions stop a caller's product from being fused into the sum.
	a, b = float64(a), float64(b)
	s := a + b
	t := s - a
	if (a-(s-t))+(b-t) <= 0 { // Knuth's two-sum: this is a+b−s exactly, or NaN after an overflow
		return s
	}
	return NextUp(s)
}

// MulUp returns a float that is at least a·b.
func MulUp(a, b float64) float64 {
	p := float64(a * b)
	if math.Abs(p) >= errorFree {
		if math.FMA(a, b, -p) <= 0 {
			return p
		}
		return NextUp(p)
	}
	return nearZeroUp(a, b, p)
}

// nearZeroUp bounds a product or quotient of a and b whose rounded value p is tiny or NaN.
func nearZeroUp(a, b, p float64) float64 {
	switch {
	case a != a || b != b:
		return math.Inf(1)
	case a == 0 || b == 0 || p == 0 && (a < 0) != (b < 0):
		return 0
	}
	return NextUp(p)
}

// DivUp returns a float that is at least a/b, for b ≠ 0.
func DivUp(a, b float64) float64 {
	q := a / b
	switch {
	case b == 0:
		return math.Inf(1)
	case !(math.Abs(q) >= errorFree && math.Abs(a) >= errorFree):
		return nearZeroUp(a, b, q)
	}
	if excess := math.FMA(q, b, -a); b > 0 && excess >= 0 || b < 0 && excess <= 0 {
		return q
	}
	return NextUp(q)
}

// AddDown returns a float that is at most a+b.
func AddDown(a, b float64) float64 { return -AddUp(-a, -b) }

// MulDown returns a float that is at most a·b.
func MulDown(a, b float64) float64 { return -MulUp(-a, b) }

// DivDown returns a float that is at most a/b, for b ≠ 0.
func DivDown(a, b float64) float64 { return -DivUp(-a, b) }

func sqrtAt(x float64) Interval {
	s := math.Sqrt(x)
	switch excess := math.FMA(s, s, -x); {
	case x == 0 || x >= errorFree && excess == 0:
		return Point(s)
	case x >= errorFree && excess > 0:
		return Interval{NextDown(s), s}
	case x >= errorFree && excess < 0:
		return Interval{s, NextUp(s)}
	}
	return around(s)
}

// around contains every real that rounds to x.
func around(x float64) Interval { return Interval{NextDown(x), NextUp(x)} }

// Inflate bounds a sum of products of non-negative numbers that was computed, with rounding to nearest,
// as x. It allows 2²² roundings on each term: (1−2⁻⁵³)^(−2²²) < 1+2⁻³⁰. It also allows for underflows,
// each of at most 2⁻¹⁰⁷⁵, that are not multiplied up afterwards. A NaN becomes +Inf.
func Inflate(x float64) float64 {
	if !(x >= 0) {
		return math.Inf(1)
	}
	return float64(x*(1+0x1p-29)) + 0x1p-1000
}
