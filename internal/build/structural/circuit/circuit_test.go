package circuit

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

var hinged = []string{"relu", "leaky-relu:0.1", "pwl:-1:0,0:0,1:1,2:1"}

var anyDepth = Limits{Depth: 99, LayerCarriers: 1}

func partsFor(t *testing.T, activation string) *Parts {
	t.Helper()
	f, err := sigma.Parse(activation)
	if err != nil {
		t.Fatal(err)
	}
	return &Parts{Activation: f, CarrierError: 1e-7}
}

func circuitFor(t *testing.T, text, box string, parts *Parts) (*formula.Problem, *Circuit) {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	sides, _ := enclose.Box(p)
	return p, New(p.Graph, sides, parts)
}

func emit(t *testing.T, c *Circuit, outputs ...Value) (*network.Network, *witness.Witness) {
	t.Helper()
	net, w, err := c.Lay(outputs, 50).Emit()
	if err != nil {
		t.Fatal(err)
	}
	return net, w
}

// proved returns the bound that the checker finds for the first output.
func proved(t *testing.T, p *formula.Problem, net *network.Network, w *witness.Witness) float64 {
	t.Helper()
	bounds, err := replay.Check(t.Context(), p, net, w)
	if err != nil {
		t.Fatal(err)
	}
	return bounds.RunError[0].Mag()
}

func (s Stage) at(f sigma.Func, curve int, t float64) float64 {
	c := s.Curves[curve]
	y := c.Offset + c.Linear*t
	for k, w := range c.Weights {
		y += w * f.Value(s.Slopes[k]*t+s.Biases[k])
	}
	return y
}

func TestPolylinesPassThroughTheirPoints(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, activation := range hinged {
		parts := partsFor(t, activation)
		for knots := 2; knots < 12; knots++ {
			xs, ys := []float64{10 * random.NormFloat64()}, [][]float64{{0}, {1}}
			for len(xs) < knots {
				xs = append(xs, xs[len(xs)-1]+0.1+random.Float64())
				ys[0], ys[1] = append(ys[0], random.NormFloat64()), append(ys[1], random.NormFloat64())
			}
			s := parts.Polylines(xs, ys...)
			if len(s.Slopes) != knots-2 {
				t.Errorf("%s: %d neurons for %d points", activation, len(s.Slopes), knots)
			}
			for curve, y := range ys {
				for i, x := range xs {
					if got := s.at(parts.Activation, curve, x); !(math.Abs(got-y[i]) < 1e-11) {
						t.Fatalf("%s: curve %d is %v at %v, not %v", activation, curve, got, x, y[i])
					}
				}
			}
		}
	}
}

func TestCarriersPassTheirSpanOn(t *testing.T) {
	for _, activation := range append([]string{"tanh", "softplus", "gelu"}, hinged...) {
		parts := partsFor(t, activation)
		for _, span := range []interval.Interval{{Lo: -1, Hi: 1}, {Lo: 0, Hi: 50}, {Lo: -1001, Hi: -1000}, {Lo: 3, Hi: 3}} {
			s := parts.carrier(span)
			for _, x := range []float64{span.Lo, span.Mid(), span.Hi} {
				if got := s.at(parts.Activation, 0, x); s.Curves[0].Linear != 0 || !(math.Abs(got-x) <= 1e-7*span.Mag()) {
					t.Errorf("%s on %v: %v is carried as %v", activation, span, x, got)
				}
			}
		}
	}
}

func TestBalancedRadicesHaveTheLeastSum(t *testing.T) {
	for pieces := 2; pieces < 150; pieces++ {
		least := math.MaxInt
		for a := 2; a < 9; a++ {
			for b := 2; b < 9; b++ {
				least = min(least, a+b+max((pieces+a*b-1)/(a*b), 2))
			}
		}
		if r := balancedRadices(float64(pieces), 3); product(r) < float64(pieces) || r[0]+r[1]+r[2] != least {
			t.Errorf("for %d pieces, got %v; the least sum is %d", pieces, r, least)
		}
	}
}

func TestSquaresAreProvedWithinTheirToleranceAndDepth(t *testing.T) {
	for _, activation := range append([]string{"tanh", "softplus"}, hinged...) {
		parts := partsFor(t, activation)
		for _, limits := range []Limits{{Depth: 1}, {Depth: 2}, anyDepth} {
			for _, tolerance := range []float64{0.1, 1e-4} {
				p, c := circuitFor(t, "x^2", "x=-1:2", parts)
				block := parts.Square(interval.Interval{Lo: -1, Hi: 2}, tolerance, limits)
				net, w := emit(t, c, c.Apply(block, c.Input(0), p.Outputs[0]))
				if bound := proved(t, p, net, w); !(bound <= 1.01*tolerance) || net.Size().Depth > limits.Depth {
					t.Errorf("%s within %v and %+v: proved %v at depth %d", activation, tolerance, limits, bound, net.Size().Depth)
				}
			}
		}
	}
}

func TestABlockThatIsTooDeepHasNoPrice(t *testing.T) {
	parts := partsFor(t, "relu")
	block := parts.sawTooth(unit, []int{3, 4})
	if price := parts.Price(block, Limits{Depth: 2, LayerCarriers: 5}); price != 3+4+5 {
		t.Errorf("radices 3 and 4, with five carriers past the second layer, have the price %v", price)
	}
	if !math.IsInf(parts.Price(block, Limits{Depth: 1}), 1) || parts.Square(unit, 1e-15, Limits{Depth: 1}) != nil {
		t.Error("one layer must not serve for two, nor hold more than MaxKnots")
	}
}

// productOf returns a circuit for x·y, with its value.
func productOf(t *testing.T, parts *Parts) (*formula.Problem, *Circuit, Value) {
	p, c := circuitFor(t, "x*y", "x=100:104,y=-1:1", parts)
	square := parts.Square(unit, 1e-4, anyDepth)
	return p, c, c.Product(Factor{c.Input(0), 102, 2.001, nil}, Factor{c.Input(1), 0, 1.001, nil}, square, square, nil)
}

func TestAProductIsProvedWithinItsExpectedError(t *testing.T) {
	for _, activation := range append([]string{"softplus"}, hinged...) {
		p, c, v := productOf(t, partsFor(t, activation))
		net, w := emit(t, c, v)
		if bound := proved(t, p, net, w); !(bound <= 1.05*v.Error && v.Error < 5e-4) {
			t.Errorf("%s: proved %v, expected %v", activation, bound, v.Error)
		}
	}
}

func TestAbsIsProvedForEachKindOfTail(t *testing.T) {
	for _, activation := range []string{"relu", "softplus", "tanh", "repu"} {
		parts := partsFor(t, activation)
		p, c := circuitFor(t, "abs(x)", "x=-1:1", parts)
		net, w := emit(t, c, c.Abs(parts.Magnitude(0.01, 1), c.Input(0), unit))
		if bound := proved(t, p, net, w); !(bound <= 0.01) {
			t.Errorf("%s: proved %v", activation, bound)
		}
	}
}

func TestTermsOfOneSumShareACarrier(t *testing.T) {
	parts := partsFor(t, "relu")
	p, c := circuitFor(t, "x^2; y+2*z; z-y; 3*z", "x=-1:1,y=0:1,z=0:1", parts)
	square := c.Apply(parts.sawTooth(unit, []int{3, 3, 3}), c.Input(0), p.Outputs[0])
	inputs := []Value{square, c.Input(1), c.Input(2)}
	sum := func(weights ...float64) Value { return c.Combine(0, weights, inputs) }
	for _, test := range []struct {
		outputs  []Value
		carriers int
	}{
		{[]Value{sum(1, 1, 2)}, 1},
		{[]Value{sum(1, 0, 0), sum(0, 1, 2), sum(0, 2, 4)}, 2},
		{[]Value{sum(1, 0, 0), sum(0, 1, 2), sum(0, -1, 1), sum(0, 0, 3)}, 3},
	} {
		layers := c.Lay(test.outputs, 0).Layers()
		if last := layers[len(layers)-1]; len(layers) != 3 || last.Carriers != test.carriers || !slices.Equal(last.Stages, []int{2}) {
			t.Errorf("%d outputs are laid out as %v, want %d carriers in the last of 3 layers", len(test.outputs), layers, test.carriers)
		}
	}
}

func TestLimitedWeightsKeepTheProof(t *testing.T) {
	parts := partsFor(t, "leaky-relu:0.1")
	p, c, v := productOf(t, parts)
	net, w := emit(t, c, v)
	for _, limit := range []float64{10, 1, 0.3} {
		limited, limitedWitness, err := LimitWeights(net, w, parts.Activation, limit)
		if err != nil {
			t.Fatal(err)
		}
		if bound := proved(t, p, limited, limitedWitness); limited.Size().Magnitude > limit || !(bound <= 1.05*v.Error) {
			t.Errorf("within %v: weights up to %v, and a bound of %v", limit, limited.Size().Magnitude, bound)
		}
	}
	if _, _, err := LimitWeights(net, w, parts.Activation, MinWeightLimit/2); err == nil {
		t.Error("too small a limit was accepted")
	}
	if _, _, err := LimitWeights(net, w, partsFor(t, "tanh").Activation, 1); err == nil {
		t.Error("tanh was rescaled")
	}
}
