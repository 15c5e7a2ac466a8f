package build_test

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

const (
	layerNorm    = "m=(a+b+c+d)/4; (a-m)/sqrt(((a-m)^2+(b-m)^2+(c-m)^2+(d-m)^2)/4+1e-5)"
	layerNormBox = "a=-4:4,b=-4:4,c=-4:4,d=-4:4"
)

func structuralIn(precision network.Precision, eps float64) build.Options {
	return build.Options{Demand: spec.Within(eps), Precision: precision, Method: "structural"}
}

func TestSteepEndsAndLooseTolerancesAreProved(t *testing.T) {
	for _, c := range []struct {
		text, box string
		options   build.Options
		constant  bool
	}{
		{text: "asin(x)", box: "x=-1:1", options: structuralIn(network.Float32, 1e-3)},
		{text: "acos(x)", box: "x=-1:1", options: structuralIn(network.Float32, 1e-3)},
		{text: "sqrt(1-x^2)", box: "x=-1:1", options: structuralIn(network.Float32, 1e-3)},
		{text: "log(20)+log(x)+3*log(1-x)", box: "x=1e-40:1-1e-9", options: structuralIn(network.Float64, 0.05)},
		{text: "log(x)-log(y)", box: "x=1e-12:0.1,y=1e-12:0.3", options: structuralIn(network.Float32, 0.1)},
		{text: layerNorm, box: layerNormBox, options: structuralIn(network.Float32, 2), constant: true},
		{text: "x/sqrt(x*x+y*y+1e-9)", box: "x=-1:1,y=-1:1", options: structuralIn(network.Float64, 1), constant: true},
		{text: "sin(x*y)+5; x", box: "x=0:2,y=0:9", options: structuralIn(network.Float64, 1.01), constant: true},
	} {
		t.Run(c.text, func(t *testing.T) {
			s, result, err := compiled(mustParse(t, c.text, c.box), c.options)
			if err != nil {
				t.Fatal(err)
			}
			eps := slices.Repeat(epsOf(c.options), s.Network.Outputs())
			err = errors.Join(audit(oracle.NewRandom(0), s, check.Goal{Requirements: require(eps, eps, spec.Either)}, result.Proof),
				verifyFile(filepath.Join(t.TempDir(), "net.json"), result.Certified()))
			if err != nil {
				t.Error(err)
			}
			if neurons := s.Network.Size().Neurons; c.constant && neurons > 0 {
				t.Errorf("%d neurons, where a constant will do", neurons)
			}
		})
	}
}

func TestAHopelessMissNamesFloat64AndOffersNoNetwork(t *testing.T) {
	_, err := build.Compile(t.Context(), layerNorm, layerNormBox, structuralIn(network.Float32, 0.01))
	unmet, ok := errors.AsType[*driver.Unmet](err)
	if !ok || unmet.Nearest != nil || !strings.Contains(unmet.Reason, "use Options.Precision float64, in which") {
		t.Errorf("got %v", err)
	}
}

func TestAPointIsGivenOnlyIfItIsKnownToBeInTheBox(t *testing.T) {
	for box, known := range map[string]bool{"x=sin(1e20):sin(1e20)": false, "x=0.1:0.1": true, "x=sin(1)/3:sin(1)/3": true} {
		result, err := build.Compile(t.Context(), "x^2", box, within(0.6))
		if err != nil {
			t.Fatal(err)
		}
		if at := result.Model().Certificate.Outputs[0].At; (at != nil) != known {
			t.Errorf("on %s the point is %v", box, at)
		}
		if err := verifyFile(filepath.Join(t.TempDir(), "net.json"), result.Certified()); err != nil {
			t.Error(err)
		}
	}
}

// expiring is a context whose deadline passes when it is told to.
type expiring struct {
	context.Context
	expired atomic.Bool
}

func (e *expiring) Err() error {
	if e.expired.Load() {
		return context.DeadlineExceeded
	}
	return nil
}

func TestADeadlineKeepsTheBestNetworkSoFar(t *testing.T) {
	eps := []float64{0.05}
	for name, c := range map[string]struct {
		options build.Options
		stage   string // the deadline passes at the first stage with this start that follows a stage starting with after
		after   string
	}{
		"pruning":            {build.Options{Demand: spec.Within(0.002)}, "pruning", "proving"},
		"a rival fit":        {build.Options{Demand: spec.Within(eps...)}, "fitting", "proving"},
		"fitting":            {build.Options{Demand: spec.Within(eps...), Method: "fit"}, "fitting", "proving"},
		"structural at size": {build.Options{Limits: driver.Limits{Neurons: 30}}, "trying", "proving"},
		"fitting at size":    {build.Options{Limits: driver.Limits{Neurons: 30}, Method: "fit"}, "fitting 3", "fitting"},
	} {
		for _, side := range []spec.Side{spec.Either, spec.Over} {
			ctx, armed := &expiring{Context: context.Background()}, false
			c.options.Demand.Side = side
			c.options.Progress = func(stage string) {
				if armed && strings.HasPrefix(stage, c.stage) {
					ctx.expired.Store(true)
				}
				armed = armed || strings.HasPrefix(stage, c.after)
			}
			result, err := build.Compile(ctx, "sin(x)*y", "x=0:2,y=0:1", c.options)
			if err != nil || !result.CutShort || result.Proof.Verdict != check.Proved {
				t.Errorf("%s, side %d: got %+v, %v", name, side, result, err)
			} else if err := overstepped(c.options, result); err != nil {
				t.Errorf("%s, side %d: %v", name, side, err)
			}
		}
	}
}

func TestOneSideKeepsTheBuildersNotes(t *testing.T) {
	options := build.Options{Demand: spec.Within(0.05), Method: "holder", Alpha: 2}
	options.Demand.Side = spec.Under
	result, err := build.Compile(t.Context(), "x^2", "x=0:1", options)
	if err != nil || !strings.Contains(strings.Join(result.Notes, "\n"), "Hölder norm") {
		t.Errorf("got %+v, %v", result, err)
	}
}
