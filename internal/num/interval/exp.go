package interval

import "math"

// ln 2 is split so that its head times any binary exponent is exact.
const ln2Head = 0x1.62e42feep-1

var (
	ln2Tail = around(math.Ln2 - ln2Head)
	// TwoOverSqrtPi encloses 2/√π.
	TwoOverSqrtPi = around(2 / math.SqrtPi)
	positive      = Interval{0, math.Inf(1)}
	unit          = Interval{-1, 1}
)

// Exp encloses eˣ.
func (x Interval) Exp() Interval { return x.rising(expAt) }

// expAt uses eˣ = 2ᵏ·eʳ with r = x − k·ln 2.
func expAt(x float64) Interval {
	switch {
	case x < -746: // eˣ is below the least float
		return Interval{0, math.SmallestNonzeroFloat64}
	case x > 710: // eˣ is above the largest
		return Interval{math.MaxFloat64, math.Inf(1)}
	}
	k := math.Round(x / math.Ln2)
	r := Point(x).Sub(Point(ln2Head).Scale(k)).Sub(ln2Tail.Scale(k))
	half := int(k) / 2 // 2ᵏ itself may overflow
	return r.Mul(expSeries.at(r)).Shift(1).Scale(math.Ldexp(1, half)).Scale(math.Ldexp(1, int(k)-half))
}

// Expm1 encloses eˣ−1.
func (x Interval) Expm1() Interval { return x.rising(expm1At) }

func expm1At(x float64) Interval {
	if math.Abs(x) <= expSeries.limit {
		return expSeries.at(Point(x)).Scale(x)
	}
	return expAt(x).Shift(-1)
}

// Log encloses ln x.
func (x Interval) Log() Interval {
	if !(x.Hi > 0) {
		return Entire()
	}
	return x.rising(logAt)
}

// logAt uses ln x = k·ln 2 + 2·atanh((m−1)/(m+1)) with x = 2ᵏ·m.
func logAt(x float64) Interval {
	switch {
	case x <= 0:
		return Interval{math.Inf(-1), -math.MaxFloat64}
	case x > math.MaxFloat64:
		return positive
	}
	m, k := math.Frexp(x)
	if m < 0.7071 { // about √½, which centres m on 1
		m, k = 2*m, k-1
	}
	near := twiceAtanh(Point(m).Shift(-1).Div(Point(m).Shift(1)))
	return near.Add(ln2Tail.Scale(float64(k))).Add(Point(ln2Head).Scale(float64(k)))
}

func twiceAtanh(s Interval) Interval { return s.Mul(atanhSeries.at(s.Sqr())).Scale(2) }

// Log1p encloses ln(1+x).
func (x Interval) Log1p() Interval {
	if !(x.Hi > -1) {
		return Entire()
	}
	return x.rising(func(t float64) Interval {
		if math.Abs(t) < 0.3 { // (t/(t+2))² is within the series' limit
			return twiceAtanh(Point(t).Div(Point(t).Shift(2)))
		}
		return Interval{AddDown(t, 1), AddUp(t, 1)}.rising(logAt)
	})
}

// Pow encloses xʸ where x > 0, or x = 0 and y > 0.
func (x Interval) Pow(y Interval) Interval {
	switch {
	case !(x.Hi >= 0):
		return Entire()
	case x.Hi == 0:
		return Interval{}
	}
	return x.rising(logAt).Mul(y).Exp()
}

// Cbrt encloses the real cube root.
func (x Interval) Cbrt() Interval {
	return x.rising(func(t float64) Interval {
		if guess := Point(math.Cbrt(t)); guess.PowInt(3) == Point(t) {
			return guess
		}
		root := Interval{math.Abs(t), math.Abs(t)}.Pow(fraction(1, 3))
		if t < 0 {
			return root.Neg()
		}
		return root
	})
}

// odd extends an enclosure on t ≥ 0 to all t.
func odd(at func(float64) Interval, t float64) Interval {
	if t < 0 {
		return at(-t).Neg()
	}
	return at(t)
}

// Sinh encloses sinh x.
func (x Interval) Sinh() Interval {
	return x.rising(func(t float64) Interval { return expm1At(t).Sub(expm1At(-t)).Scale(0.5) })
}

// Cosh encloses cosh x.
func (x Interval) Cosh() Interval {
	return x.Abs().rising(func(t float64) Interval { return expAt(t).Add(expAt(-t)).Scale(0.5).Max(One) })
}

// Tanh encloses tanh x.
func (x Interval) Tanh() Interval {
	return x.rising(func(t float64) Interval { return odd(tanhAt, t) })
}

func tanhAt(t float64) Interval {
	e := expm1At(-2 * t)
	return e.Neg().Div(e.Shift(2)).Min(One)
}

// Erf encloses the error function.
func (x Interval) Erf() Interval {
	return x.rising(func(t float64) Interval { return odd(erfAt, t) })
}

// Erfc encloses 1 − erf x, with a small relative width in the tail.
func (x Interval) Erfc() Interval {
	return x.Neg().rising(func(t float64) Interval {
		if -t > erfTail {
			return erfcTailAt(-t)
		}
		return odd(erfAt, t).Shift(1)
	})
}

// erfTail is where the continued fraction takes over from the series.
const erfTail = 2.5

// erfAt uses erf t = (2/√π)·e^(−t²)·Σ t·(2t²)ᵏ/(2k+1)!!, whose terms are positive.
func erfAt(t float64) Interval {
	if t > erfTail {
		return One.Sub(erfcTailAt(t))
	}
	square := Point(t).Sqr()
	term, sum := One, One
	// Once k > 2t² the terms at least halve, so the tail is at most the last term kept.
	for k := 1; float64(k) <= 2*square.Hi+1 || term.Hi > 0x1p-56; k++ {
		term = term.Mul(square).Scale(2).Over(2*k + 1)
		sum = sum.Add(term)
	}
	return sum.Add(Interval{0, term.Hi}).Scale(t).Mul(square.Neg().Exp()).Mul(TwoOverSqrtPi)
}

// erfcTailAt uses Laplace's continued fraction √π·e^(t²)·erfc t = 1/(t + ½/(t + 1/(t + (3/2)/(t + …)))).
// Whatever is cut off is at least t, so any depth gives an enclosure. This one makes it about as narrow as rounding allows.
func erfcTailAt(t float64) Interval {
	if t > 28 { // erfc t is below the least float
		return Interval{0, math.SmallestNonzeroFloat64}
	}
	rest := Interval{t, math.Inf(1)}
	for k := 10 + int(260/(t*t)); k > 0; k-- {
		rest = Point(float64(k) / 2).Div(rest).Shift(t)
	}
	return Point(t).Sqr().Neg().Exp().Mul(TwoOverSqrtPi).Scale(0.5).Div(rest)
}
