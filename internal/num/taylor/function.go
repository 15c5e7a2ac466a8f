package taylor

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Function is a real function of one variable that a model can be composed with.
type Function interface {
	// Enclose contains f(t) for every t of x at which f is defined.
	Enclose(x interval.Interval) interval.Interval

	// Series returns a series of at most n terms, of which term k contains f⁽ᵏ⁾(t)/k! for every t of x.
	// If it has m > 1 terms, f⁽ᵐ⁻²⁾ is absolutely continuous on x, so Taylor's theorem holds with the last
	// term in the remainder. Where f⁽ᵐ⁻¹⁾ jumps, that term covers both sides: across a kink m is 2.
	// At the ends of a proper interval the derivatives are those from inside; at a single point, from both sides.
	Series(x interval.Interval, n int) Series
}

// smooth is a Function given by its enclosure and by how to expand it.
type smooth struct {
	enclose func(interval.Interval) interval.Interval
	expand  func(x interval.Interval, n int) Series
}

func (f smooth) Enclose(x interval.Interval) interval.Interval { return f.enclose(x) }

func (f smooth) Series(x interval.Interval, n int) Series { return f.expand(x, n).finitePart() }

// primitive is the function with the given enclosure and derivative.
func primitive(enclose func(interval.Interval) interval.Interval, derivative func(t Series) Series) Function {
	return smooth{enclose, func(x interval.Interval, n int) Series {
		return derivative(Variable(x, n-1)).Integral(enclose(x))
	}}
}

// cyclic is a function whose second derivative is sign times itself.
func cyclic(f, derivative func(interval.Interval) interval.Interval, sign float64) Function {
	return smooth{f, func(x interval.Interval, n int) Series {
		s := Series{N: n}
		s.C[0], s.C[1] = f(x), derivative(x)
		for k := 2; k < n; k++ {
			s.C[k] = s.C[k-2].Scale(sign).Over(k * (k - 1))
		}
		return s
	}}
}

// The elementary functions.
var (
	Sin  = cyclic(interval.Interval.Sin, interval.Interval.Cos, -1)
	Cos  = cyclic(interval.Interval.Cos, func(x interval.Interval) interval.Interval { return x.Sin().Neg() }, -1)
	Sinh = cyclic(interval.Interval.Sinh, interval.Interval.Cosh, 1)
	Cosh = cyclic(interval.Interval.Cosh, interval.Interval.Sinh, 1)
	Exp  = cyclic(interval.Interval.Exp, interval.Interval.Exp, 1)

	Expm1 = primitive(interval.Interval.Expm1, func(t Series) Series { return Exp.Series(t.C[0], t.N) })
	Log   = primitive(interval.Interval.Log, func(t Series) Series { return Recip.Series(t.C[0], t.N) })
	Log1p = primitive(interval.Interval.Log1p, func(t Series) Series { return Recip.Series(t.C[0].Shift(1), t.N) })
	Atan  = primitive(interval.Interval.Atan, func(t Series) Series { return t.Sqr().Shift(1).Power(interval.Point(-1)) })
	Asin  = primitive(interval.Interval.Asin, asinSlope)
	Acos  = primitive(interval.Interval.Acos, func(t Series) Series { return asinSlope(t).Scale(interval.Point(-1)) })
	Erf   = primitive(interval.Interval.Erf, func(t Series) Series {
		return t.Sqr().Scale(interval.Point(-1)).Exp().Scale(interval.TwoOverSqrtPi)
	})

	Tan Function = smooth{interval.Interval.Tan, func(x interval.Interval, n int) Series {
		y := x.Tan()
		return tangent(y, y.Sqr().Shift(1), 2, n)
	}}
	Tanh Function = smooth{interval.Interval.Tanh, func(x interval.Interval, n int) Series {
		return tangent(x.Tanh(), x.Cosh().Recip().Sqr(), -2, n)
	}}

	Recip          = IntegerPower(-1)
	Sqrt  Function = power{interval.Point(0.5), interval.Interval.Sqrt, false}
	Cbrt  Function = power{interval.One.Over(3), interval.Interval.Cbrt, true}
	Abs   Function = smooth{interval.Interval.Abs, absSeries}
)

func asinSlope(t Series) Series {
	return t.Sqr().Scale(interval.Point(-1)).Shift(1).Power(interval.Point(-0.5))
}

// tangent solves y′ = s, s′ = c·y·s: tan for c = 2, and tanh for c = −2.
func tangent(value, slope interval.Interval, c float64, n int) Series {
	y, s := Series{N: n}, Series{}
	y.C[0], s.C[0] = value, slope
	for k := 1; k < n; k++ {
		y.C[k] = s.C[k-1].Over(k)
		s.C[k] = convolve(&y, &s, k-1).Scale(c).Over(k)
	}
	return y
}

func absSeries(x interval.Interval, n int) Series {
	s := Series{N: n}
	s.C[0] = x.Abs()
	switch {
	case x.Lo >= 0 && x.Hi > 0:
		s.C[1] = interval.One
	case x.Hi <= 0 && x.Lo < 0:
		s.C[1] = interval.One.Neg()
	default:
		s.C[1], s.N = interval.Symmetric(1), min(n, 2)
	}
	return s
}

// IntegerPower returns t ↦ tᵖ.
func IntegerPower(p int) Function {
	enclose := func(x interval.Interval) interval.Interval { return x.PowInt(p) }
	return smooth{enclose, func(x interval.Interval, n int) Series {
		s, binomial := Series{N: n}, interval.One
		for k := 0; k < n && !binomial.IsZero(); k++ {
			s.C[k] = binomial.Mul(x.PowInt(p - k))
			binomial = binomial.Scale(float64(p - k)).Over(k + 1)
		}
		return s
	}}
}

// RealPower returns t ↦ tᵖ on t ≥ 0, for a constant that lies in p.
func RealPower(p interval.Interval) Function {
	return power{p, func(x interval.Interval) interval.Interval { return x.Pow(p) }, false}
}

type power struct {
	exponent interval.Interval
	enclose  func(interval.Interval) interval.Interval
	odd      bool // extended to t < 0 by symmetry
}

func (f power) Enclose(x interval.Interval) interval.Interval { return f.enclose(x) }

func (f power) Series(x interval.Interval, n int) Series {
	s := Series{N: 1}
	s.C[0] = f.enclose(x)
	switch {
	case x.Lo > 0 || f.odd && x.Hi < 0:
		// Each term is monotone on either side of 0, so its ends bound it.
		lo, hi := s.C[0], s.C[0]
		if x.Lo != x.Hi {
			lo, hi = f.enclose(interval.Point(x.Lo)), f.enclose(interval.Point(x.Hi))
		}
		for k := 1; k < n; k++ {
			ratio := f.exponent.Shift(float64(1 - k)).Over(k)
			lo, hi = lo.Mul(ratio).Div(interval.Point(x.Lo)), hi.Mul(ratio).Div(interval.Point(x.Hi))
			s.C[k] = lo.Hull(hi)
		}
		s.N = n
	case x.Lo == 0 && !f.odd:
		// At 0 only the derivatives of order below the exponent are bounded.
		binomial := interval.One
		for k := 1; k < n && float64(k) < math.Min(f.exponent.Lo, MaxTerms); k++ {
			binomial = binomial.Mul(f.exponent.Shift(float64(1 - k))).Over(k)
			s.C[k], s.N = binomial.Mul(x.Pow(f.exponent.Shift(float64(-k)))), k+1
		}
	}
	return s.finitePart()
}
