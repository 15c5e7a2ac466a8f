package quant

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
)

func TestRescaleRoundsTheExactProductToEven(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 20000 {
		factor := 1 + random.Int64N(1<<random.IntN(24))
		n := Neuron{Multiplier: float32(math.Ldexp(float64(factor), -random.IntN(30)))}
		sum := random.Int64N(2<<random.IntN(36)) * int64(1-2*random.IntN(2))
		exact := new(big.Rat).SetFloat64(float64(n.Multiplier))
		got := n.Rescale(sum)
		gap := exact.Mul(exact, big.NewRat(sum, 1)).Sub(exact, big.NewRat(got, 1))
		if side := gap.Abs(gap).Cmp(big.NewRat(1, 2)); side > 0 || side == 0 && got%2 != 0 {
			t.Fatalf("%d times %v gives %d", sum, n.Multiplier, got)
		}
	}
}

// tent is about min(x, 1−x) on 0:1.
func tent() Network {
	return Network{
		Arithmetic: arith.Int8, Inputs: []Coding{{Scale: 1.0 / 254}}, InputSpan: Span{0, 255}, Outputs: []Coding{{Scale: 1.0 / 254}},
		Layers: []Layer{
			{Span: Span{0, 255}, Neurons: []Neuron{{[]Weight{{0, 1}}, 0, 1}, {[]Weight{{0, 1}}, -127, 1}}},
			{Span: Span{0, 255}, Neurons: []Neuron{{[]Weight{{0, 32}, {1, -64}}, 0, 1.0 / 32}}},
		},
	}
}

func TestRun(t *testing.T) {
	sealed, err := Seal(tent())
	if err != nil {
		t.Fatal(err)
	}
	runner := NewRunner(Of(sealed))
	for x, want := range map[float32]int32{-5: 0, 0.1: 25, 0.5: 127, 0.9: 25, 7: 0} {
		if got := runner.Values([]float32{x})[0]; got != runner.Outputs[0].Value(want) {
			t.Errorf("at %v it gives %v, not level %d", x, got, want)
		}
	}
	if got := runner.Values([]float32{float32(math.NaN())})[0]; !math.IsNaN(float64(got)) {
		t.Errorf("NaN gives %v", got)
	}
}

func TestSealRefuses(t *testing.T) {
	for want, damage := range map[string]func(n *Network){
		"could overflow":  func(n *Network) { n.Layers[1].Neurons[0].Weights[0].Value = 1 << 24 },
		"must include 0":  func(n *Network) { n.Layers[0].Span = Span{1, 9} },
		"at most 256":     func(n *Network) { n.InputSpan = Span{-1, 255} },
		"must rise":       func(n *Network) { n.Layers[1].Neurons[0].Weights[1].From = 2 },
		"multiplier is":   func(n *Network) { n.Layers[0].Neurons[0].Multiplier = -1 },
		"needs a shift":   func(n *Network) { n.Layers[0].Neurons[0].Multiplier = 1e-30 },
		"has the scale":   func(n *Network) { n.Outputs[0].Scale = 0 },
		"its activation":  func(n *Network) { n.Layers[0].Curve = &Curve{Activation: sigma.ReLU()} },
		"and each output": func(n *Network) { n.Outputs = nil },
	} {
		n := tent()
		damage(&n)
		if _, err := Seal(n); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, not %v", want, err)
		}
	}
}
