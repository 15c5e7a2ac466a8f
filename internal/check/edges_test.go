package check

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Each test here has a case in which one small part of a bound is most of it.

func TestEachSourceOfRoundingReachesTheRunBound(t *testing.T) {
	x, slope, bias := float32(1000003), float32(0.1), float32(-100000)
	cancelled := float64(float32(x*slope) + bias) // about 0.005 from the exact sum
	sum := func(name string) []network.Layer {
		return []network.Layer{dense(name, row{float64(bias), float64(slope)}), dense("identity", row{0, 1})}
	}
	for name, c := range map[string]struct {
		x      string
		layers []network.Layer
		slack  []model.Slack
		runsTo float64
	}{
		"an end that rounds to 0":    {"1e-46", single("relu", 1e38, 1), nil, 0},
		"a sum":                      {"1000003", sum("relu"), nil, cancelled},
		"a sum, in a steep function": {"1000003", sum("pwl:-1:0,0:0,1:1024"), nil, 1024 * cancelled},
		"an activation's own error":  {"-20", single("sigmoid", 1, 1), nil, 5 * 0x1p-24},
		"the roundings of an import": {"1", single("relu", 1, 1), []model.Slack{{Roundings: 100}, {}}, 1 + 90*0x1p-24},
	} {
		s := subjectOf(t, "0", "x="+c.x+":"+c.x, network.Float32, c.layers...)
		s.Slack = c.slack
		if out := check(t, s, Goal{}).Outputs[0]; out.Error.Contains(c.runsTo) || !out.RunError.Contains(c.runsTo) || !out.RunError.IsFinite() {
			t.Errorf("%s: a run may give %v, and the result is %+v", name, c.runsTo, out)
		}
	}
}

func TestTheCheckersOwnRoundingIsCounted(t *testing.T) {
	// In float64, ½ + 10¹⁶ − 10¹⁶ is 0.
	s := subjectOf(t, "0", "x=0.5:0.5", network.Float64, dense("relu", row{1e16, 1}), dense("identity", row{-1e16, 1}))
	if out := check(t, s, Goal{}).Outputs[0]; !out.Error.Contains(0.5) {
		t.Errorf("an error of ½ gives %+v", out)
	}
}

func TestSlackCanExplainAnErrorAway(t *testing.T) {
	s := subjectOf(t, "1.005*x", "x=1:2", network.Float64, single("relu", 1, 1)...)
	s.Slack = []model.Slack{{Relative: 0.01}, {}}
	if out := check(t, s, Goal{Requirements: require(row{1e-3}, nil, spec.Either), MaxBoxes: 10}).Outputs[0]; out.Verdict != Undecided || out.Attained != 0 {
		t.Errorf("the true weight may be 1.005, but the result is %+v", out)
	}
}

func TestASideIsNotProvedForWantOfACounterexample(t *testing.T) {
	const spike = "(0.1-1/cosh(1e9*(x-0.3137)))"
	for side, text := range map[spec.Side]string{spec.Under: "x+" + spike, spec.Over: "x-" + spike} {
		s := subjectOf(t, text, "x=0:1", network.Float64, single("relu", 1, 1)...)
		if r := check(t, s, Goal{Requirements: require(row{10}, nil, side), MaxBoxes: 1}); r.Verdict != Undecided {
			t.Errorf("%s on side %d gives %+v", text, side, r)
		}
	}
}

func TestCellsOfAFullFrontierAreNotLost(t *testing.T) {
	in, err := newInstance(subjectOf(t, "1/cosh(1e9*(x-0.3137))", "x=0:1", network.Float64, single("relu", 1, 0)...))
	if err != nil {
		t.Fatal(err)
	}
	l := newState(in, Goal{Requirements: require(row{0.5}, nil, spec.Either), MaxBoxes: 9})
	s := newBisection(l, newCounterexampleSearch(l))
	s.open.capacity = 0
	if err := s.run(t.Context()); err != nil || len(s.open.overflow) == 0 {
		t.Fatalf("%d cells overflowed: %v", len(s.open.overflow), err)
	}
	if bound := l.known[0].bound; !bound.Encloses(interval.Interval{Lo: -1, Hi: -math.SmallestNonzeroFloat64}) {
		t.Errorf("a spike of −1 is put in %v", bound)
	}
}
