package build

import (
	"errors"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

func holderOptions(t *testing.T, activation string, alpha, eps float64) Options {
	f, err := sigma.Parse(activation)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Demand: spec.Within(eps), Method: "holder", Activation: f, Alpha: alpha}
}

// provedByHolder also holds the proved bound against a sample.
func provedByHolder(t *testing.T, text, box string, o Options) *driver.Result {
	t.Helper()
	r, err := Compile(t.Context(), text, box, o)
	if err != nil {
		t.Fatalf("%s with %v: %v", text, o.Activation, err)
	}
	p, _ := formula.Parse(text, box)
	bound := 0.0
	for _, output := range r.Proof.Outputs {
		bound = max(bound, output.RunBound())
	}
	if seen := sample.Error(p, r.Network); !(seen <= bound+1e-15 && bound <= o.Demand.Tolerances[0].Limit()) {
		t.Errorf("%s with %v: sampled %v, proved %v, eps %v", text, o.Activation, seen, bound, o.Demand.Tolerances[0].Limit())
	}
	return r
}

func TestHolderForEveryActivation(t *testing.T) {
	for _, name := range append(sigma.Names(), "repu:3", "pwl:-1:0,0:0,6:6,7:6") {
		provedByHolder(t, "sin(2*pi*x)", "x=0:1", holderOptions(t, name, 3, 1e-2))
	}
	provedByHolder(t, "sin(2*pi*x)", "x=0:1", holderOptions(t, "repu", 3, 1e-4))
}

func TestHolderTargets(t *testing.T) {
	for _, c := range []struct {
		formula, box, activation string
		alpha, eps               float64
	}{
		{"sin(pi*x)*cos(pi*y)", "x=0:1,y=0:1", "tanh", 3, 1e-2},
		{"abs(x-1/3)^0.5", "x=0:1", "relu", 0.5, 0.05},
		{"sqrt(x-0.1)", "x=0.1:1", "softplus", 0.5, 0.05},
		{"abs(x)^3", "x=-1:1", "relu", 3, 1e-3},
		{"exp(x/50); log(x+200)", "x=-100:pi", "swish", 2.5, 1e-3},
		{"x*y*z+exp(z)", "x=0:1,y=-1:2,z=1:1.5", "relu", 2, 0.3},
		{"exp(x)", "x=0:1", "relu", 8, 1e-7},
		{"sin(x)", "x=0:1", "tanh", 6, 1e-5},
		{"x; 2; 0; 1-x; x^2", "x=0:1", "tanh", 2, 1e-3},
	} {
		t.Run(c.formula, func(t *testing.T) {
			provedByHolder(t, c.formula, c.box, holderOptions(t, c.activation, c.alpha, c.eps))
		})
	}
	o := holderOptions(t, "relu", 3, 0.05)
	o.Precision = network.Float32
	provedByHolder(t, "sin(2*pi*x)", "x=0:1", o)
}

func TestHolderWithUnitWeightsIsWithinLemmaA2(t *testing.T) {
	for _, c := range []struct {
		formula, box string
		alpha, eps   float64
	}{
		{"sin(2*pi*x)", "x=0:1", 3, 1e-4},
		{"sin(2*pi*x)/295", "x=0:1", 3, 1e-4},
		{"100*abs(x-0.3141)", "x=0:1", 1, 0.1},
		{"sin(pi*x)*cos(pi*y)", "x=0:1,y=0:1", 3, 1e-2},
		{"x*y", "x=0:1,y=0:1", 1, 1e-3},
	} {
		o := holderOptions(t, "relu", c.alpha, c.eps)
		o.Limits.MaxWeight = 1
		n := provedByHolder(t, c.formula, c.box, o).Network
		p, _ := formula.Parse(c.formula, c.box)
		target, _ := holder.FromFormula(p, c.alpha)
		s, err := theory.Ball{Inputs: n.Inputs(), Alpha: c.alpha, Radius: target.Norm(t.Context())}.Sufficient(c.eps)
		if err != nil || !(network.Class{Depth: int(s.Depth), Width: int(s.Width), Nonzeros: int(s.Nonzeros), Magnitude: 1}).Contains(n) {
			t.Errorf("%s: %+v is not within %+v (%v)", c.formula, n.Size(), s, err)
		}
	}
	for _, limit := range []float64{0.1, 3} {
		o := holderOptions(t, "leaky-relu", 2, 1)
		o.Limits.MaxWeight = limit
		if size := provedByHolder(t, "50*x^2; -x", "x=-1:2", o).Network.Size(); size.Magnitude > limit {
			t.Errorf("limit %v: %+v", limit, size)
		}
	}
}

func TestHolderRefusals(t *testing.T) {
	for want, c := range map[string]struct {
		formula, box string
		alpha, eps   float64
	}{
		"alpha is 0":            {"x", "x=0:1", 0, 1},
		"alpha is -1":           {"x", "x=0:1", -1, 1},
		"alpha is NaN":          {"x", "x=0:1", math.NaN(), 1},
		"more than 2499 cells":  {"sin(9*x)", "x=0:1", 1, 1e-9},
		"more than 49 cells":    {"sin(9*x*y)", "x=0:1,y=0:1", 2, 1e-6},
		"even one cell":         {"a+b+c+d+f", "a=0:1,b=0:1,c=0:1,d=0:1,f=0:1", 11, 1},
		"no finite derivatives": {"sqrt(x)", "x=0:1", 2, 0.1},
		"cannot hold a grid":    {"x*y", "x=0:1,y=2:2", 2, 0.1},
	} {
		_, err := Compile(t.Context(), c.formula, c.box, holderOptions(t, "relu", c.alpha, c.eps))
		if _, unmet := errors.AsType[*driver.Unmet](err); err == nil || unmet || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want bad input with %q", err, want)
		}
	}
}

func TestHolderUnderTheRoundingFloor(t *testing.T) {
	_, err := Compile(t.Context(), "sin(x)", "x=0:1", holderOptions(t, "sigmoid", 6, 1e-13))
	if _, unmet := errors.AsType[*driver.Unmet](err); !unmet || !strings.Contains(err.Error(), "rounding floor") {
		t.Errorf("got %v", err)
	}
}

func TestLowerBoundNote(t *testing.T) {
	r, err := Compile(t.Context(), "x^2", "x=0:1", Options{Demand: spec.Within(1e-4), Limits: driver.Limits{MaxDepth: 1}})
	if err != nil {
		t.Fatal(err)
	}
	if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, "depth 1 needs at least 35 neurons") || r.Network.Size().Neurons < 35 {
		t.Errorf("%d neurons, with the notes %q", r.Network.Size().Neurons, notes)
	}
}
