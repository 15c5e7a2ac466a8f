package taylor

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// PowerLog is t ↦ tᵖ·(log|t|)ᵐ, with its limit 0 at 0, for p > 0 and m ≥ 0. It takes t < 0 only if p is whole.
type PowerLog struct {
	Exponent interval.Interval // holds p. If p is whole, it holds nothing else.
	Logs     int               // m
}

// Enclose implements Function.
func (f PowerLog) Enclose(x interval.Interval) interval.Interval {
	if !(x.Lo <= x.Hi) {
		return interval.Entire()
	}
	return f.mirrored(x, f.ofSize)
}

// mirrored encloses a function on x, given its enclosure for t ≥ 0. It is even or odd as tᵖ is.
func (f PowerLog) mirrored(x interval.Interval, ofSize func(interval.Interval) interval.Interval) interval.Interval {
	right := interval.Interval{Lo: max(x.Lo, 0), Hi: max(x.Hi, 0)}
	p := f.Exponent.Lo
	if x.Lo >= 0 || p != f.Exponent.Hi || p != math.Floor(p) {
		return ofSize(right)
	}
	left := ofSize(interval.Interval{Lo: max(-x.Hi, 0), Hi: -x.Lo})
	if math.Mod(p, 2) != 0 {
		left = left.Neg()
	}
	if x.Hi <= 0 {
		return left
	}
	return left.Hull(ofSize(right))
}

// ofSize encloses f on t ≥ 0. Its slope is tᵖ⁻¹·(log t)ᵐ⁻¹·(p·log t + m), so it can turn only at 1 and at e^(−m/p).
func (f PowerLog) ofSize(x interval.Interval) interval.Interval {
	at := func(t float64) interval.Interval {
		if t == 0 {
			return interval.Interval{}
		}
		return f.plain(interval.Point(t))
	}
	image := at(x.Lo)
	if x.Lo == x.Hi {
		return image
	}
	image = image.Hull(at(x.Hi))
	if x.Contains(1) {
		image = image.Hull(at(1))
	}
	logOfTurn := interval.Point(float64(-f.Logs)).Div(f.Exponent)
	if turn := logOfTurn.Exp(); turn.Hi >= x.Lo && turn.Lo <= x.Hi {
		image = image.Hull(logOfTurn.PowInt(f.Logs).Mul(interval.Point(float64(-f.Logs)).Exp()))
	}
	return image
}

// plain encloses f on t > 0, for any p.
func (f PowerLog) plain(x interval.Interval) interval.Interval {
	return x.Pow(f.Exponent).Mul(x.Log().PowInt(f.Logs))
}

// Series implements Function.
//
// The slope of tᵖ·Lⁱ, with L = log|t|, is tᵖ⁻¹·(p·Lⁱ + i·Lⁱ⁻¹). So coefficient k is tᵖ⁻ᵏ times a polynomial in L.
// Across 0 it is continuous while k < p.
func (f PowerLog) Series(x interval.Interval, n int) Series {
	s := Constant(f.Enclose(x), 1)
	isWhole := f.Exponent.Lo == f.Exponent.Hi && f.Exponent.Lo == math.Floor(f.Exponent.Lo)
	if !x.IsFinite() || x.Lo < 0 && !isWhole {
		return s
	}
	weights := make([]interval.Interval, f.Logs+2)
	weights[f.Logs] = interval.One
	for p := f.Exponent; s.N < n; s.N++ {
		for i := range f.Logs + 1 {
			weights[i] = weights[i].Mul(p).Add(weights[i+1].Scale(float64(i + 1))).Over(s.N)
		}
		p = p.Shift(-1)
		if !(x.Mig() > 0 || p.Lo > 0) {
			break
		}
		for i, weight := range weights {
			part := PowerLog{p, i}
			switch {
			case weight.IsZero():
			case x.Mig() > 0:
				s.C[s.N] = s.C[s.N].Add(weight.Mul(part.mirrored(x, part.plain)))
			default:
				s.C[s.N] = s.C[s.N].Add(weight.Mul(part.Enclose(x)))
			}
		}
	}
	return s.finitePart()
}
