package sigma

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// row is one activation, or one family with a parameter.
type row struct {
	name   string
	usual  float64              // the parameter, if none is given
	needs  string               // says what allows accepts
	allows func(a float64) bool // nil if there is no parameter
	build  func(a float64) *shape
}

type span = interval.Interval

const moderate = "a number from 0.001 to 1000"

func isModerate(a float64) bool { return a >= 0.001 && a <= 1000 }

var rows = []row{
	{name: "relu", build: func(float64) *shape { return relu }},
	{"leaky-relu", 0.01, "between 0 and 1", func(a float64) bool { return a > 0 && a < 1 },
		func(a float64) *shape { return leaky("", a) }},
	{name: "sigmoid", build: func(float64) *shape {
		return &shape{
			value: sigmoid, slope: func(z float64) float64 { return sigmoid(z) * sigmoid(-z) }, lipschitz: 0.25,
			at: sigmoidAt, limits: span{Lo: 0, Hi: 1}, pieces: []expansion{sigmoidSeries},
			square: -2.292432, carrier: -1.316958, graph: operator("Sigmoid"), accuracy: measured(12, 0),
		}
	}},
	{name: "tanh", build: func(float64) *shape {
		return &shape{
			value: math.Tanh, slope: func(z float64) float64 { return 4 * sigmoid(2*z) * sigmoid(-2*z) }, lipschitz: 1,
			at: span.Tanh, limits: interval.Symmetric(1), pieces: []expansion{taylor.Tanh.Series},
			square: 1.146216, graph: operator("Tanh"),
			// PyTorch on Arm's SVE takes (e²ᶻ − 1)/(e²ᶻ + 1), whose error does not shrink with z: it is half that of exp.
			accuracy: measured(8, 24),
		}
	}},
	{"isru", 1, moderate, isModerate, isru},
	{"soft-clipping", 10, moderate, isModerate, func(a float64) *shape {
		return &shape{
			value:     func(z float64) float64 { return min(max(z, 0), 1) + (bump(a*z)-bump(a*(z-1)))/a },
			slope:     func(z float64) float64 { return sigmoid(a*z) - sigmoid(a*(z-1)) },
			lipschitz: interval.Point(a / 4).Tanh().Hi, limits: span{Lo: 0, Hi: 1},
			at: func(z span) span {
				bumps := bumpAt(z.Scale(a)).Sub(bumpAt(z.Shift(-1).Scale(a)))
				return z.Max(span{}).Min(interval.One).Add(bumps.Div(interval.Point(a)))
			},
			pieces: []expansion{func(x span, n int) taylor.Series {
				rise, fall := sigmoidSeries(x.Scale(a), max(n-1, 1)), sigmoidSeries(x.Shift(-1).Scale(a), n-1)
				return rise.Add(fall.Scale(interval.Point(-1))).Stretch(interval.Point(a)).Integral(x)
			}},
			square: softClippingZero(a, 3, -2.3, -1.3), carrier: softClippingZero(a, 2, -1.4, 0),
			graph: func(g *graph, z term) term {
				bumps := g.op("Sub", g.bump(g.times(z, a)), g.bump(g.times(g.with("Sub", z, 1), a)))
				return g.op("Add", g.clip(z, 0, 1), g.with("Div", bumps, a))
			},
			accuracy: measured(20/a, 6),
		}
	}},
	{name: "softplus", build: func(float64) *shape {
		return &shape{
			value: func(z float64) float64 { return max(z, 0) + bump(z) }, slope: sigmoid, lipschitz: 1,
			at: func(z span) span { return z.Max(span{}).Add(bumpAt(z)) }, limits: span{Lo: 0, Hi: unbounded},
			pieces: []expansion{func(x span, n int) taylor.Series { return sigmoidSeries(x, n-1).Integral(x) }},
			square: -1.316958, accuracy: measured(10, 6),
			graph: func(g *graph, z term) term {
				if g.hasAllOperators() {
					return g.op("Softplus", z)
				}
				return g.op("Add", g.op("Relu", z), g.bump(z))
			},
		}
	}},
	{name: "swish", build: func(float64) *shape {
		return &shape{
			value: func(z float64) float64 { return z * sigmoid(z) },
			slope: func(z float64) float64 { return sigmoid(z) * (1 + z*sigmoid(-z)) }, lipschitz: 1.0999,
			at:  func(z span) span { return z.Mul(sigmoidAt(z)) },
			dip: span{Lo: -1.27846455, Hi: -1.27846454}, limits: span{Lo: -0.278464542761074, Hi: unbounded},
			pieces: []expansion{func(x span, n int) taylor.Series { return taylor.Variable(x, n).Mul(sigmoidSeries(x, n)) }},
			tail:   -2.4, // σ′ < 0 and σ″ < 0 below −2.39936
			square: -1.031958, accuracy: measured(0, 20),
			// onnxruntime fuses z·Sigmoid(z) into an operator that it lacks in float64.
			graph: func(g *graph, z term) term {
				return g.op("Div", g.op("Mul", z, g.op("Exp", g.with("Min", z, 0))), g.onePlusDecay(z))
			},
		}
	}},
	{"repu", 2, "a whole number from 2 to 8", func(k float64) bool { return k >= 2 && k <= 8 && k == math.Trunc(k) },
		func(k float64) *shape {
			return &shape{
				value: func(z float64) float64 { return power(max(z, 0), int(k)) },
				slope: func(z float64) float64 { return k * power(max(z, 0), int(k)-1) }, lipschitz: unbounded,
				at: func(z span) span { return z.Max(span{}).PowInt(int(k)) }, limits: span{Lo: 0, Hi: unbounded},
				pieces: []expansion{line(span{}), taylor.IntegerPower(int(k)).Series}, breaks: []float64{0}, smooth: int(k) - 1,
				square: 1, carrier: 1, accuracy: accuracy{rel: k},
				reach: func(huge float64) float64 { return math.Ldexp(1, math.Ilogb(huge)/int(k)) },
				graph: func(g *graph, z term) term {
					base := g.op("Relu", z)
					product := base
					for range int(k) - 1 {
						product = g.op("Mul", product, base)
					}
					return product
				},
			}
		}},
	{"elu", 1, moderate, isModerate, func(a float64) *shape {
		s := linearAboveZero(&shape{
			value: func(z float64) float64 { return a * math.Expm1(z) },
			slope: func(z float64) float64 { return a * math.Exp(z) }, lipschitz: max(a, 1),
			at: func(z span) span { return z.Expm1().Scale(a) }, limits: span{Lo: -a},
			pieces: []expansion{func(x span, n int) taylor.Series { return taylor.Exp.Series(x, n).Scale(interval.Point(a)) }},
		})
		s.square, s.accuracy = -0.5, measured(8*a, 6)
		s.graph = func(g *graph, z term) term {
			if g.hasAllOperators() {
				return g.add(Step{Op: "Elu", Args: []term{z}, Value: a})
			}
			return g.op("Add", g.op("Relu", z), g.times(g.with("Sub", g.op("Exp", g.with("Min", z, 0)), 1), a))
		}
		if a == 1 {
			s.smooth = 1
		}
		return s
	}},
	{"isrlu", 1, moderate, isModerate, func(a float64) *shape {
		s := linearAboveZero(isru(a))
		s.smooth, s.square, s.accuracy = 2, -0.866025/math.Sqrt(a), measured(0, 12)
		s.graph = func(g *graph, z term) term { return g.overRoot(z, g.with("Min", z, 0), a) }
		return s
	}},
	{name: "softsign", build: func(float64) *shape {
		side := func(sign float64) expansion {
			return func(x span, n int) taylor.Series {
				return taylor.IntegerPower(-2).Series(x.Abs().Shift(1), n-1).Stretch(interval.Point(sign)).Integral(x)
			}
		}
		return &shape{
			value: func(z float64) float64 { return z / (1 + math.Abs(z)) },
			slope: func(z float64) float64 { return 1 / ((1 + math.Abs(z)) * (1 + math.Abs(z))) }, lipschitz: 1,
			at: func(z span) span { return z.Div(z.Abs().Shift(1)) }, limits: interval.Symmetric(1),
			pieces: []expansion{side(-1), side(1)}, breaks: []float64{0}, smooth: 1,
			square: 0.25, accuracy: measured(0, 10),
			graph: func(g *graph, z term) term {
				if g.hasAllOperators() {
					return g.op("Softsign", z)
				}
				return g.op("Div", z, g.with("Add", g.op("Abs", z), 1))
			},
		}
	}},
	{name: "sqnl", build: func(float64) *shape {
		side := func(c float64) expansion {
			return func(x span, n int) taylor.Series {
				return taylor.Variable(x, n).Sqr().Scale(interval.Point(c)).Add(taylor.Variable(x, n))
			}
		}
		return &shape{
			value: func(z float64) float64 {
				z = min(max(z, -2), 2)
				return z - z*math.Abs(z)/4
			},
			slope: func(z float64) float64 { return max(1-math.Abs(z)/2, 0) }, lipschitz: 1,
			at: func(z span) span {
				z = z.Max(interval.Point(-2)).Min(interval.Point(2))
				return z.Sub(z.Mul(z.Abs()).Scale(0.25))
			},
			limits: interval.Symmetric(1), breaks: []float64{-2, 0, 2}, smooth: 1,
			pieces: []expansion{line(span{}), side(0.25), side(-0.25), line(span{})},
			square: 1, carrier: 1, accuracy: accuracy{rel: 4},
			graph: func(g *graph, z term) term {
				c := g.clip(z, -2, 2)
				return g.op("Sub", c, g.times(g.op("Mul", c, g.op("Abs", c)), 0.25))
			},
		}
	}},
	{name: "arctan", build: func(float64) *shape {
		return &shape{
			value: math.Atan, slope: func(z float64) float64 { return 1 / (1 + z*z) }, lipschitz: 1,
			at: span.Atan, limits: interval.Symmetric(interval.Pi.Hi / 2), pieces: []expansion{taylor.Atan.Series},
			square: 1, graph: operator("Atan"), accuracy: measured(0, 16),
		}
	}},
	{name: "gelu", build: func(float64) *shape {
		normal := func(z float64) float64 { return math.Erfc(-z/math.Sqrt2) / 2 }
		rootHalf := interval.Point(0.5).Sqrt()
		return &shape{
			value:     func(z float64) float64 { return z * normal(z) },
			slope:     func(z float64) float64 { return normal(z) + z*math.Exp(-z*z/2)/(math.Sqrt2*math.SqrtPi) },
			lipschitz: 1.129, at: func(z span) span { return z.Mul(z.Mul(rootHalf).Neg().Erfc()).Scale(0.5) },
			dip: span{Lo: -0.75179153, Hi: -0.75179152}, limits: span{Lo: -0.169971207479904, Hi: unbounded},
			pieces: []expansion{func(x span, n int) taylor.Series {
				erf := taylor.Erf.Series(x.Mul(rootHalf), n).Stretch(rootHalf)
				return taylor.Variable(x, n).Mul(erf.Shift(1)).Scale(interval.Point(0.5))
			}},
			tail:   -1.42, // σ′ < 0 and σ″ < 0 below −√2
			square: -0.792287,
			// oneDNN's polynomial for AVX-512, which PyTorch uses, is the least accurate kernel that was measured.
			accuracy: measured(64, 10),
			graph: func(g *graph, z term) term {
				erf := g.op("Erf", g.op("Div", z, g.op("Sqrt", g.number(2))))
				return g.times(g.op("Mul", z, g.with("Add", erf, 1)), 0.5)
			},
		}
	}},
}

func sigmoid(z float64) float64 { return 1 / (1 + math.Exp(-z)) }

func power(z float64, k int) float64 {
	product := z
	for range k - 1 {
		product *= z
	}
	return product
}

// softClippingZero returns the z, with a·z between lo and hi, at which the slope's derivative of the given order is 0.
func softClippingZero(a float64, order int, lo, hi float64) float64 {
	derivative := func(x float64) float64 { return sigmoidSeries(interval.Point(x), order+1).C[order].Mid() }
	const halvings = 24 // as many as a float32 has bits
	for range halvings {
		if middle := (lo + hi) / 2; derivative(middle) > derivative(middle-a) {
			lo = middle
		} else {
			hi = middle
		}
	}
	return hi / a
}

func sigmoidAt(z span) span { return z.Neg().Exp().Shift(1).Recip() }

func sigmoidSeries(x span, n int) taylor.Series {
	half := interval.Point(0.5)
	s := taylor.Tanh.Series(x.Scale(0.5), n).Stretch(half).Scale(half)
	s.C[0] = sigmoidAt(x)
	return s
}

// bump is softplus less ReLU, which cannot overflow.
func bump(z float64) float64 { return math.Log1p(math.Exp(-math.Abs(z))) }

func bumpAt(z span) span { return z.Abs().Neg().Exp().Log1p() }

func isru(a float64) *shape {
	root := math.Sqrt(a)
	return &shape{
		value: func(z float64) float64 { return z / math.Hypot(1, root*z) },
		slope: func(z float64) float64 { return power(1/math.Sqrt(1+a*z*z), 3) }, lipschitz: 1,
		at:     func(z span) span { return z.Div(z.Sqr().Scale(a).Shift(1).Sqrt()) },
		limits: interval.Symmetric(interval.Point(a).Sqrt().Recip().Hi),
		pieces: []expansion{func(x span, n int) taylor.Series {
			return taylor.Variable(x, n-1).Sqr().Scale(interval.Point(a)).Shift(1).Power(interval.Point(-1.5)).Integral(x)
		}},
		square: 0.866025 / root, accuracy: measured(0, 12),
		graph: func(g *graph, z term) term { return g.overRoot(z, z, a) },
	}
}

// linearAboveZero returns the activation that is left below 0 and the identity above.
func linearAboveZero(left *shape) *shape {
	return &shape{
		value: func(z float64) float64 { return max(z, 0) + left.value(min(z, 0)) },
		slope: func(z float64) float64 {
			if z > 0 {
				return 1
			}
			return left.slope(z)
		},
		at:        func(z span) span { return z.Max(span{}).Add(left.at(z.Min(span{}))) },
		lipschitz: left.lipschitz, limits: span{Lo: left.limits.Lo, Hi: unbounded},
		pieces: []expansion{left.pieces[0], line(interval.One)}, breaks: []float64{0}, carrier: 1,
	}
}
