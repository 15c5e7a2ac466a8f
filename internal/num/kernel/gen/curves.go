package main

import (
	"math"
	"strings"
)

// curve is an activation's vector path. Its formula gets a function that loads the argument, which is cheaper
// than holding it in a register. Arguments are clamped where the result has settled, so that nothing overflows.
type curve struct {
	name     string
	inFlight int // vectors at a time: as many as 16 registers allow. With 1, the constants stay in registers.
	formula  func(z func() value) value
}

var curves = []curve{
	{"relu", 4, func(z func() value) value { return z().atLeast(0) }},
	{"leaky-relu", 4, func(z func() value) value {
		x := z()
		return x.max(x.mul(x.parameter()))
	}},
	{"repu:2", 4, func(z func() value) value {
		x := z().atLeast(0)
		return x.mul(x)
	}},
	{"repu:3", 4, func(z func() value) value {
		x := z().atLeast(0)
		return x.mul(x).mul(x)
	}},
	{"sigmoid", 3, func(z func() value) value { return sigmoid(z().exponent()) }},
	{"swish", 3, func(z func() value) value {
		s := sigmoid(z().exponent())
		return s.mul(z().atLeast(-s.largestExponent()))
	}},
	{"tanh", 1, func(z func() value) value {
		x := z()
		if x.e.size == 4 {
			return rationalTanh(x)
		}
		return positiveTanh(x.abs()).timesSign(z())
	}},
	{"elu", 3, func(z func() value) value {
		y := exp(z().atMost(0).atLeast(-40), 1, false)
		left := y.minusOne().div(y.below)
		return z().atLeast(0).addProduct(left, left.parameter())
	}},
	{"softplus", 3, func(z func() value) value {
		b := softplusGap(z())
		return b.add(z().atLeast(0))
	}},
	{"soft-clipping", 2, func(z func() value) value {
		scaled := func(x value) value { return x.mul(x.parameter()) }
		gaps := softplusGap(scaled(z())).sub(softplusGap(scaled(z().plus(-1))))
		return gaps.div(gaps.parameter()).add(z().atLeast(0).atMost(1))
	}},
	{"isru", 4, func(z func() value) value { return isru(z().within(0x1p40)) }},
	{"isrlu", 4, func(z func() value) value { return isru(z().atMost(0).atLeast(-0x1p40)).add(z().atLeast(0)) }},
	{"softsign", 4, func(z func() value) value {
		x := z().within(0x1p60)
		return x.div(x.abs().plus(1))
	}},
	{"sqnl", 4, func(z func() value) value {
		x := z().within(2)
		return x.addProduct(x, x.abs().times(-0.25))
	}},
	{"arctan", 3, func(z func() value) value { return arctan(z().within(0x1p60)) }},
	{"gelu", 2, func(z func() value) value { return geluGap(z().abs()).add(z().atLeast(0)) }},
}

// curve emits the routine of a curve.
func (e *emitter) curve(c curve) string {
	title := strings.ToUpper(c.name[:1]) + strings.NewReplacer("-", "", ":", "").Replace(c.name[1:])
	name := e.begin(title, "z []T, a T")
	z := e.pointer("z")
	body := func(e *emitter) {
		result := c.formula(func() value { return e.value(z, c.inFlight) })
		e.store(result.registers, z)
		e.advance(z, c.inFlight*e.width)
	}
	if c.inFlight == 1 {
		e.holdConstants(body)
	}
	e.repeat("run", e.length("z"), c.inFlight*e.width/e.size, func() { body(e) })
	e.end()
	return name
}

// exponential is scale·above/below, left undivided so that a curve needs only one division.
type exponential struct {
	scale, above, below value
	odd                 value // (above − below)/2, without the cancellation
}

// exp returns e^(k·x), for k = ± a power of two and |k·x| ≤ largestExponent.
//
// With k·x = n·ln 2 + y and |y| ≤ ½ ln 2, it is 2ⁿ·P(y)/P(−y) for the Padé polynomial P. That of degree 6 is off
// by 2e-19, and that of degree 3 by 6e-9. Without exactTail, rounding ln 2 adds a relative error of up to n/4
// roundings, which is harmless where the curve flattens as n grows.
func exp(x value, k float64, exactTail bool) exponential {
	// Adding the shifter rounds to a whole number and leaves it in the low bits, with the exponent's bias added.
	shifter := byPrecision(x.e, 0x1.8p52+1023, 0x1.8p23+127)
	fraction := byPrecision(x.e, 52, 23)
	shifted := x.number(shifter).addProduct(x, x.number(k/math.Ln2))
	n := shifted.plus(-shifter)
	head, tail := float64(math.Ln2), 2.3190468138462996e-17
	if x.e.size == 4 {
		head, tail = float64(float32(math.Ln2)), -1.904654323148236e-9
	}
	r := x.addProduct(n, x.number(-head/k)) // y/k
	if exactTail {
		r = r.addProduct(n, x.number(-tail/k))
	}

	pade := byPrecision(x.e, []float64{665280, 332640, 75600, 10080, 840, 42, 1}, []float64{120, 60, 12, 1})
	var parts [2][]float64
	for j, c := range pade {
		parts[j%2] = append(parts[j%2], c*math.Pow(k, float64(j+1-len(pade))))
	}
	square := r.mul(r)
	odd := square.polynomial(parts[1]...).mul(r)
	even := square.polynomial(parts[0]...)
	return exponential{shifted.shiftBits(fraction), even.add(odd), even.sub(odd), odd}
}

// minusOne returns the numerator of the exponential less 1, which keeps its relative accuracy near 0.
func (y exponential) minusOne() value { return y.odd.add(y.odd).addProduct(y.above, y.scale.plus(-1)) }

// largestExponent leaves room for the Padé polynomial's factor.
func (x value) largestExponent() float64 { return byPrecision(x.e, 690.0, 80) }

func (x value) exponent() value { return x.within(x.largestExponent()) }

// rationalTanh is x·P(x²)/Q(x²), fitted to a least relative error on [0, 8.1], for float32. With its rounding it is
// within 7.4 roundings at every float32. The limit is the first argument at which it gives 1.
func rationalTanh(x value) value {
	x = x.within(7.7329893)
	square := x.mul(x)
	above := square.polynomial(88296.27, 11405.104, 259.7274, 1).mul(x)
	return above.div(square.polynomial(88296.28, 40837.082, 2099.4053, 20.955042, 0.021422721))
}

// positiveTanh is for float64 and x ≥ 0, where nothing cancels and the result cannot pass 1.
//
// With 2x/ln 2 = n + u and |u| ≤ ½, let odd/even = tanh(u·ln 2/2). Then e^(2x) = 2ⁿ·(even + odd)/(even − odd), so
// tanh x = (m + odd)/(m + even) for m = (2ⁿ − 1)/2·(even + odd). The coefficients interpolate u·even/odd at the
// Chebyshev nodes of u², within a relative 5e-18.
func positiveTanh(x value) value {
	x = x.atMost(20)
	shifter, rate := x.number(0x1.8p52+1022), x.number(2/math.Ln2) // as in exp, but for 2ⁿ/2
	shifted := shifter.addProduct(x, rate)
	u := shifter.sub(shifted).addProduct(x, rate)
	square := u.mul(u)
	odd := square.polynomial(65550.99013061202, 874.7432766047971, 1).mul(u)
	even := square.polynomial(189140.17677359065, 10096.72290640831, 43.30054141477767)
	half, sum := shifted.shiftBits(52).plus(-0.5), even.add(odd)
	return odd.addProduct(half, sum).div(even.addProduct(half, sum))
}

func sigmoid(x value) value {
	y := exp(x, -1, true)
	return y.below.div(y.below.addProduct(y.scale, y.above))
}

// softplusGap is softplus less ReLU, log(1+t) for t = e^−|x|. That is 2·atanh(w) for w = t/(2+t) ≤ ⅓.
func softplusGap(x value) value {
	y := exp(x.abs().atMost(x.largestExponent()/2), -1, true)
	t := y.scale.mul(y.above)
	w := t.div(t.addProduct(y.below, x.number(2)))
	return oddSeries(w, 1, byPrecision(x.e, 16, 7)).times(2)
}

// oddSeries sums the first terms of w + sign·w³/3 + w⁵/5 + sign·w⁷/7 + …
func oddSeries(w value, sign float64, terms int) value {
	var c []float64
	for j := 1; j < terms; j++ {
		c = append(c, math.Pow(sign, float64(j))/float64(2*j+1))
	}
	square := w.mul(w)
	return w.addProduct(w, square.polynomial(c...).mul(square))
}

func isru(x value) value { return x.div(x.number(1).addProduct(x, x.mul(x.parameter())).sqrt()) }

// arctan halves the angle of (d, x) twice from d = 1, which leaves a tangent of at most 0.42.
func arctan(x value) value {
	d := x.number(1).addProduct(x, x).sqrt().plus(1)
	d = d.add(x.mul(x).addProduct(d, d).sqrt())
	return oddSeries(x.div(d), -1, byPrecision(x.e, 20, 9)).times(4)
}

// geluGap is GELU less ReLU, −x·Φ(−x), at x = |z|. The polynomials interpolate Φ(−x)·e^(x²/2), as a function
// of 4/(4+x) − ½, at its Chebyshev nodes: for x to 9 within 1e-17, and for x to 6 within 4e-9.
func geluGap(x value) value {
	x = x.atMost(byPrecision(x.e, 9.0, 6))
	coefficients := byPrecision(x.e, []float64{
		0.09441064130196893, 0.34079544309691057, 0.49751702135706116, 0.5736592587020739, 0.4938368656984963,
		0.2717470553982235, 0.032483973180051605, -0.08176817131020686, -0.0479192001755702, 0.02332409031252098,
		0.02933689384848337, -0.009487411839015476, -0.017643191295405057, 0.0068656945123438005,
		0.010861782156356761, -0.007487592221141168, -0.004598652879028553, 0.0070393898348276055,
		-0.0024358925420919723,
	}, []float64{
		0.09441064217444158, 0.34079532286579695, 0.4975165664770804, 0.5736932668882545, 0.49372404592098856,
		0.26991467667273183, 0.04843399730157552, -0.13250683616921985, 0.022204340053078406,
	})
	factor := x.number(4).div(x.plus(4)).plus(-0.5).polynomial(coefficients...).mul(x)
	y := exp(x.mul(x), -0.5, false)
	return factor.mul(y.scale).mul(y.above).div(y.below).neg()
}
