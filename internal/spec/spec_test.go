package spec

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
)

// The float 0.1 is above one tenth, and the float before it is below.
func TestAToleranceIsItsExactDecimal(t *testing.T) {
	parsed, parseErr := ParseTolerance("0.1")
	written, err := Written(0.1)
	if parseErr != nil || err != nil || parsed != written || parsed.String() != "0.1" || parsed.Float() != 0.1 {
		t.Fatalf("got %v, %v and %v, %v", parsed, parseErr, written, err)
	}
	if parsed.MetBy(0.1) || !parsed.MetBy(interval.NextDown(0.1)) || parsed.MetBy(math.NaN()) {
		t.Error("it is met by the wrong bounds")
	}
	if parsed.RefutedBy(0.1) || !parsed.RefutedBy(interval.NextUp(0.1)) || parsed.RefutedBy(math.NaN()) {
		t.Error("it is refuted by the wrong errors")
	}
}

func TestWhatMeetsAndRefutesARequirement(t *testing.T) {
	one, nan := Absolute(1), math.NaN()
	for _, c := range []struct {
		requirement  Requirement
		lo, hi       float64
		met, refuted bool
	}{
		{Requirement{Real: one}, -1, 1, true, false},
		{Requirement{Real: one}, 0.5, 2, false, false},
		{Requirement{Real: one}, -3, -2, false, true},
		{Requirement{Real: one}, nan, nan, false, false},
		{Requirement{}, -1e300, 1e300, true, false},
		{Requirement{}, 0, math.Inf(1), false, false},
		{Requirement{Real: one, Side: Over}, 0, 1, true, false},
		{Requirement{Real: one, Side: Over}, -0.1, 0, false, false},
		{Requirement{Real: one, Side: Over}, -0.2, -0.1, false, true},
		{Requirement{Real: one, Side: Under}, 0, 0.1, false, false},
		{Requirement{Side: Under}, 0.1, 0.2, false, true},
	} {
		err := interval.Interval{Lo: c.lo, Hi: c.hi}
		if met, refuted := c.requirement.MetInReal(err), c.requirement.RefutedBy(err); met != c.met || refuted != c.refuted {
			t.Errorf("%+v with the error %v: met %v, refuted %v", c.requirement, err, met, refuted)
		}
	}
}

func TestARunMustMeetTheToleranceUnlessItIsIdeal(t *testing.T) {
	problem, err := formula.Parse("x; 2*x", "x=0:1")
	if err != nil {
		t.Fatal(err)
	}
	for _, ideal := range []bool{false, true} {
		demand := Within(1)
		demand.Ideal = ideal
		s, err := New(problem, demand)
		if err != nil || s.Requirements[1].MetInRun(interval.Symmetric(2)) != ideal || (s.Judged(1, 2) == 1) != ideal {
			t.Errorf("ideal %v: %+v, %v", ideal, s, err)
		}
	}
	for _, demand := range []Demand{Within(1, 1, 1), Within(0), Within(math.NaN()), {Side: 3}} {
		if _, err := New(problem, demand); err == nil {
			t.Errorf("%+v is accepted", demand)
		}
	}
}
