package kernel

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Each enclosure here must hold the library's, so that Coq finds whatever a Proof does. Where the library gives up, so does this.

// Ranges encloses each node.
type Ranges func(ID) interval.Interval

func meet(x, y interval.Interval) interval.Interval {
	return interval.Interval{Lo: max(x.Lo, y.Lo), Hi: min(x.Hi, y.Hi)}
}

func isEmpty(x interval.Interval) bool { return x.Lo > x.Hi }

var atLeast0 = interval.Interval{Hi: math.Inf(1)}

// absPower encloses |x|ᵉ, which is 0 at 0.
func absPower(x, exponent interval.Interval) interval.Interval {
	switch size := x.Abs(); {
	case size.Lo > 0:
		return size.Log().Mul(exponent).Exp()
	case size.Hi == 0:
		return interval.Interval{}
	case exponent.Lo >= 0 && size.IsFinite():
		return interval.Interval{Hi: interval.Point(size.Hi).Log().Mul(exponent).Exp().Hi}
	}
	return atLeast0
}

func (f Factor) encloseSize(x interval.Interval) interval.Interval {
	count, small := formula.SmallInteger(Whole(0).SetInt(f.Exponent.Num()))
	switch size := x.Abs(); {
	case !small || count == 0:
	case count < 0 && size.Lo == 0:
		return atLeast0
	case f.Exponent.IsInt():
		return size.PowInt(count)
	case f.Exponent.Denom().Cmp(Whole(2).Num()) == 0:
		return size.Sqrt().PowInt(count)
	}
	return absPower(x, interval.FromRat(f.Exponent))
}

func (f Factor) enclose(x interval.Interval) interval.Interval {
	switch {
	case f.Count() == 1:
		return x
	case !f.Odd || x.Lo >= 0:
		return f.encloseSize(x)
	case x.Hi <= 0:
		return f.encloseSize(x).Neg()
	}
	return f.encloseSize(interval.Interval{Hi: x.Hi}).Hull(f.encloseSize(interval.Interval{Lo: x.Lo}).Neg())
}

// Bound returns the enclosure of a polynomial, as a function of the ranges.
func (p Polynomial) Bound() func(Ranges) interval.Interval {
	coefficients := make([]interval.Interval, len(p))
	for k, m := range p {
		coefficients[k] = interval.FromRat(m.Coefficient)
	}
	return func(ranges Ranges) (sum interval.Interval) {
		for k, product := range coefficients {
			for _, f := range p[k].Factors {
				product = product.Mul(f.enclose(ranges(f.Node)))
			}
			sum = sum.Add(product)
		}
		return sum
	}
}

// wave loosens the range of a sine or a cosine to what Interval gives. That is not exact at 0, and gives up on a wide range.
func wave(x, exact interval.Interval) interval.Interval {
	const widest, slack = 3, 0x1p-70
	switch {
	case x.Mag() < math.Pi/2:
		return exact
	case x.Width() > widest && x.Mag() > math.Pi:
		return interval.Symmetric(1)
	}
	return meet(exact.Widen(slack), interval.Symmetric(1))
}

// sineSign mirrors sine_sign.
func sineSign(x interval.Interval) interval.Interval {
	switch near := x.Mag() <= interval.Pi.Lo; {
	case near && x.Lo >= 0:
		return atLeast0
	case near && x.Hi <= 0:
		return atLeast0.Neg()
	}
	return interval.Entire()
}

// Bound returns the enclosure of a node, as a function of the ranges of those that it reads.
func (n Node) Bound() func(Ranges) interval.Interval {
	if n.Op == Algebraic {
		return n.Polynomial.Bound()
	}
	return func(ranges Ranges) interval.Interval {
		var x [3]interval.Interval
		for k, arg := range n.Args {
			x[k] = ranges(arg)
		}
		switch {
		case n.Op == Pi:
			return interval.Pi
		case n.Op == Exp:
			return x[0].Exp()
		case n.Op == Ln && x[0].Lo > 0:
			return x[0].Log()
		case n.Op == Sin:
			return meet(wave(x[0], x[0].Sin()), sineSign(x[0]))
		case n.Op == Cos:
			return wave(x[0], x[0].Cos())
		case n.Op == Atan:
			return x[0].Atan()
		case n.Op == Erf: // the library does not know that its limit is exactly 1
			return x[0].Erf().Mul(interval.One.Widen(0x1p-52))
		case n.Op == Pow:
			return absPower(x[0], x[1])
		case n.Op == Max:
			return x[0].Max(x[1])
		case n.Op == Select:
			return x[0].Select(x[1], x[2])
		case n.Op == OnCurve && n.Polynomial.Equal(One):
			return n.Curve.Enclose(x[0])
		case n.Op == TimesLn && x[0].Lo > 0:
			return x[0].Mul(x[0].Log())
		case n.Op == Ratio && x[1].Mig() > 0:
			return x[0].Div(x[1])
		}
		return interval.Entire()
	}
}
