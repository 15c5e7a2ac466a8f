package build_test

import (
	"context"
	"errors"
	"math"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
)

const (
	spikes = "1/cosh(10*(x-0.2))^2+1/cosh(100*(x-0.4))^4+1/cosh(1000*(x-0.6))^6"
	cubic  = "3.0375e-7*x^3-0.0016875*x^2+3.09375*x+3750"
)

func within(eps float64) build.Options { return build.Options{Demand: spec.Within(eps)} }

func TestHardCasesAreProved(t *testing.T) {
	for _, c := range []struct {
		text, box string
		eps       float64
		neurons   int       // the most allowed, if not 0
		at        []float64 // a point that sampling would miss
	}{
		{text: spikes, box: "x=0:1", eps: 0.01, at: []float64{0.6}},
		{text: "min(max(x,0.5),0.75)", box: "x=0:1", eps: 1e-9, neurons: 2},
		{text: "3*x-y+1", box: "x=0:1,y=0:1", eps: 1e-9, neurons: 2},
		{text: "2*pi", box: "x=0:1", eps: 1e-9, neurons: 2},
		{text: "x^2", box: "x=0:1,unused=-5:5", eps: 1e-3},
		{text: "sqrt(abs(x))", box: "x=-1:1", eps: 1e-3, at: []float64{0}},
		{text: "sqrt(1-x^2)", box: "x=-1:1", eps: 1e-3, at: []float64{-1}},
		{text: "1/(x^2+x*y+y^2+0.1)", box: "x=-1:1,y=-1:1", eps: 0.01, at: []float64{0, 0}},
		{text: "sin(-pi+t)+sin(-pi-t)", box: "t=0:1", eps: 1e-6, neurons: 2},
		{text: cubic, box: "x=0:5000", eps: 1},
		{text: "sin(x)", box: "x=0:100", eps: 1e-4},
	} {
		t.Run(c.text, func(t *testing.T) {
			s, result, err := compiled(mustParse(t, c.text, c.box), within(c.eps))
			if err != nil {
				t.Fatal(err)
			}
			goal := check.Goal{Requirements: require([]float64{c.eps}, []float64{c.eps}, spec.Either)}
			if err := audit(oracle.NewRandom(0), s, goal, result.Proof); err != nil || result.Proof.Verdict != check.Proved {
				t.Errorf("%v: %v", result.Proof.Verdict, err)
			}
			if got := s.Network.Size().Neurons; c.neurons > 0 && got > c.neurons {
				t.Errorf("%d neurons, want at most %d", got, c.neurons)
			}
			if c.at != nil {
				if err := auditPoint(s, result.Proof, oracle.Numbers(c.at), true); err != nil {
					t.Error(err)
				}
			}
		})
	}
}

func TestVeryManyPeriodsAreProved(t *testing.T) {
	for _, c := range []struct {
		text, box, activation string
		eps                   float64
		neurons               int
	}{
		{"sin(x)", "x=0:1e5", "relu", 0.01, 50},
		{"cos(x)", "x=-600:600", "tanh", 0.05, 26},
	} {
		options := within(c.eps)
		var err error
		if options.Activation, err = sigma.Parse(c.activation); err != nil {
			t.Fatal(err)
		}
		s, result, err := compiled(mustParse(t, c.text, c.box), options)
		if err != nil {
			t.Fatalf("%s: %v", c.text, err)
		}
		goal := check.Goal{Requirements: require([]float64{c.eps}, []float64{c.eps}, spec.Either)}
		if err := audit(oracle.NewRandom(0), s, goal, result.Proof); err != nil || !result.Proved() || s.Network.Size().Neurons > c.neurons {
			t.Errorf("%s: %v with %d neurons: %v", c.text, result.Proof.Verdict, s.Network.Size().Neurons, err)
		}
	}
}

func TestAToleranceBelowRoundingIsDeclined(t *testing.T) {
	_, _, err := compiled(mustParse(t, cubic, "x=0:5000"), within(1e-12))
	if _, unmet := errors.AsType[*driver.Unmet](err); !unmet || !strings.Contains(err.Error(), "rounding") {
		t.Errorf("got %v", err)
	}
}

func TestUndefinedFormulasAreRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"log(x)", "x=0:1", "x = 0"}, {"1/x", "x=-1:1", "x = 0"}, {"tan(x)", "x=0:2", "x = 1.570796"}, {"sqrt(x)", "x=-1:1", "x = -1"},
	} {
		_, _, err := compiled(mustParse(t, c[0], c[1]), within(0.01))
		if v, ok := errors.AsType[*domain.Violation](err); !ok || !strings.Contains(v.Term, c[0]) || !strings.Contains(v.Place, c[2]) {
			t.Errorf("%s on %s: got %v", c[0], c[1], err)
		}
	}
}

func TestSpellingDoesNotChangeTheNetwork(t *testing.T) {
	plain, _, plainErr := compiled(mustParse(t, "sin(x)^2-pi*x", "x=0:1"), within(1e-3))
	pasted, _, pastedErr := compiled(mustParse(t, "SIN(x)**2 − π×x", "x = 0 : 1"), within(1e-3))
	if err := errors.Join(plainErr, pastedErr); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(plain.Network.Layers(), pasted.Network.Layers()) {
		t.Error("the networks differ")
	}
}

func TestTheResultIsTheSameOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var results [][]any
	for _, cores := range []int{1, 2, 7} {
		runtime.GOMAXPROCS(cores)
		s, result, err := compiled(mustParse(t, "sin(x)*exp(-y^2);x/(2+y^2)", "x=-pi:pi,y=-2:2"), within(5e-2))
		if err != nil {
			t.Fatal(err)
		}
		results = append(results, []any{s.Network.Layers(), s.Witness, result.Model().Certificate})
		if !reflect.DeepEqual(results[0], results[len(results)-1]) {
			t.Errorf("the result on %d cores differs from that on one", cores)
		}
	}
}

func TestEditsThatMakeTheClaimFalseAreRefuted(t *testing.T) {
	const text, box, eps = "sin(x)*y", "x=0:3,y=1:2", 0.01
	s, _, err := compiled(mustParse(t, text, box), within(eps))
	if err != nil {
		t.Fatal(err)
	}
	layers := s.Network.Layers()
	layers[0].Neurons[0].Weights[0].Value += math.Copysign(1, layers[0].Neurons[0].Weights[0].Value)
	for name, c := range map[string]struct {
		subject check.Subject
		eps     float64
	}{
		"weight":  {withLayers(s, layers), eps},
		"formula": {withProblem(s, text+"+exp(-1e8*(x-0.6)^2)", box), eps},
		"box":     {withProblem(s, text, "x=0:5,y=1:2"), eps},
		"bound":   {s, eps / 10},
	} {
		goal := check.Goal{Requirements: require([]float64{c.eps}, nil, spec.Either)}
		result, err := check.Check(context.Background(), c.subject, goal)
		if err == nil {
			err = audit(oracle.NewRandom(0), c.subject, goal, result)
		}
		if err != nil || result.Verdict != check.Refuted {
			t.Errorf("with the %s edited: %v, %v", name, result.Verdict, err)
		}
	}
}
