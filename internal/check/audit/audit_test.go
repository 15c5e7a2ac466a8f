package audit_test

import (
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/audit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

const eps = 0.01

// trial is a proved network, with the points that were chosen for it.
type trial struct {
	subject  check.Subject
	runBound float64
	points   [][]float64
}

func newTrial(t *testing.T, text, box, activation string, precision network.Precision) trial {
	t.Helper()
	f, err := sigma.Parse(activation)
	if err != nil {
		t.Fatal(err)
	}
	result, err := build.Compile(t.Context(), text, box, build.Options{Demand: spec.Within(eps), Activation: f, Precision: precision, Method: "structural"})
	if err != nil {
		t.Fatal(err)
	}
	problem, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	claim := result.Model().Certificate.Outputs[0]
	subject := check.Subject{Problem: problem, Network: result.Network}
	points, err := audit.Points(t.Context(), subject, [][]float64{claim.At}, 200)
	if err != nil {
		t.Fatal(err)
	}
	return trial{subject, claim.RunBound, points}
}

// audit runs the network at the points, and passes each value through a runtime's fault.
func (c trial) audit(t *testing.T, fault func(point []float64, value float64) float64) *audit.Audit {
	t.Helper()
	a, err := audit.New(c.subject, []float64{c.runBound})
	if err != nil {
		t.Fatal(err)
	}
	value := make([]float64, 1)
	for line, point := range c.points {
		if err := sample.Run(c.subject.Network, value, point); err != nil {
			t.Fatal(err)
		}
		a.Add(line, point, []float64{fault(point, value[0])})
	}
	return a
}

func TestASoundRuntimePasses(t *testing.T) {
	for _, activation := range []string{"relu", "pwl:-1:0.2,0.1:0.2,1.1:1.2", "tanh", "gelu"} {
		for _, precision := range []network.Precision{network.Float32, network.Float64} {
			// No end of this box is a float, and the last side holds none.
			c := newTrial(t, "sqrt(x-0.1)*sin(y)+z", "x=0.1:0.7,y=-pi:pi,z=0.3:0.3", activation, precision)
			a := c.audit(t, func(_ []float64, value float64) float64 { return value })
			if o := a.Outputs[0]; a.Rows < 150 || a.Outside > 0 || o.Error.Count > 0 || o.Drift.Count > 0 || o.Error.Distance < eps/100 {
				t.Errorf("%s in %v: %d rows, %d outside, %+v", activation, precision, a.Rows, a.Outside, o)
			}
		}
	}
}

func TestFaultyRuntimesAreFound(t *testing.T) {
	c := newTrial(t, "x^2", "x=0:1", "relu", network.Float64)
	rounded := c.audit(t, func(_ []float64, value float64) float64 { return float64(float32(value)) }).Outputs[0]
	if rounded.Error.Count > 0 || rounded.Drift.Count == 0 {
		t.Errorf("a runtime in float32 keeps the bound and breaks the assumptions, but: %+v", rounded)
	}
	for name, wrong := range map[string]float64{"a wrong value": 1 + 1.01*c.runBound, "NaN": math.NaN(), "infinity": math.Inf(-1)} {
		found := c.audit(t, func(point []float64, value float64) float64 {
			if point[0] == 1 {
				return wrong
			}
			return value
		}).Outputs[0].Error
		if found.Count != 1 || found.At[0] != 1 {
			t.Errorf("%s at the corner: %+v", name, found)
		}
	}
}

func TestPointsStraddleEachKink(t *testing.T) {
	c := newTrial(t, "abs(x-0.3)+abs(x-0.71)", "x=0:1", "relu", network.Float64)
	for _, kink := range []float64{0.3, 0.71} {
		if !slices.ContainsFunc(c.points, func(point []float64) bool { return math.Abs(point[0]-kink) < 1e-9 }) {
			t.Errorf("no point is at %v", kink)
		}
	}
}

func TestRowsOutsideTheBoxShowNothing(t *testing.T) {
	c := newTrial(t, "x^2", "x=0:1", "relu", network.Float32)
	a, err := audit.New(c.subject, []float64{c.runBound})
	if err != nil {
		t.Fatal(err)
	}
	for _, x := range []float64{-1e-9, 1.001, 1e300} {
		a.Add(1, []float64{x}, []float64{7})
	}
	if a.Rows != 0 || a.Outside != 3 || a.Outputs[0].Error.Count != 0 {
		t.Errorf("%+v", a)
	}
}
