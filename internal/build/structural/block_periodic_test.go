package structural

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check/replay"
)

func TestFindPeriod(t *testing.T) {
	for _, c := range []struct {
		formula, box string
		spacing      float64 // 0 if there is none
	}{
		{"sin(x)", "x=0:200", math.Pi},
		{"exp(cos(3*x+1))", "x=-1e5:-99000", math.Pi / 3},
		{"abs(sin(x))", "x=-100:100", math.Pi / 2},
		{"sin(x)", "x=0:20", 0},
		{"sin(x^2)", "x=0:20", 0},
		{"exp(sin(x)+sin(2*x))", "x=0:200", 0},
		{"sin(x+exp(-1e4*(x-150)^2))", "x=0:200", 0},
	} {
		_, d := lowered(t, c.formula, c.box, fused, 0.01)
		p, _ := d.plan.outputs[0].function.findPeriod(0.01)
		if !(math.Abs(p.spacing-c.spacing) <= 1e-12) {
			t.Errorf("%s on %s: the axes are %v apart, want %v", c.formula, c.box, p.spacing, c.spacing)
		}
	}
}

func TestManyPeriodsAreProvedWithFewNeurons(t *testing.T) {
	for _, c := range []struct {
		formula, box, activation string
		eps                      float64
		maxDepth, neurons        int
	}{
		{"sin(x)", "x=0:2000", "relu", 1e-3, 0, 42},
		{"1/(2+cos(3*x+1))^2", "x=-100:100", "leaky-relu", 1e-2, 0, 30},
		{"sin(x*y)", "x=0:30,y=0:30", "relu", 0.05, 0, 52},
		{"cos(x)", "x=-150:150", "tanh", 0.05, 0, 22},
		{"cos(x)", "x=-50:50", "softplus", 0.05, 2, 18},
		{"exp(sin(x))", "x=0:80", "tanh", 0.05, 0, 20},
	} {
		p, built, err := build(t, c.formula, c.box, c.activation, c.eps, c.maxDepth)
		if err != nil {
			t.Fatalf("%s with %s: %v", c.formula, c.activation, err)
		}
		if size := built.Network.Size(); size.Neurons > c.neurons || c.maxDepth > 0 && size.Depth > c.maxDepth {
			t.Errorf("%s with %s: %d neurons at depth %d, want at most %d", c.formula, c.activation, size.Neurons, size.Depth, c.neurons)
		}
		bounds, err := replay.Check(t.Context(), p, built.Network, built.Witness)
		if err != nil || !(bounds.RunError[0].Mag() <= c.eps) {
			t.Errorf("%s with %s: the witness proves %v, not %v (%v)", c.formula, c.activation, bounds, c.eps, err)
		}
	}
}
