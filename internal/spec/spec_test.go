package spec

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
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

func TestAToleranceIsNeverPrintedAsLessThanItsLimit(t *testing.T) {
	for k := 1; k < 1000; k++ {
		eps := float64(k) / 1000
		if written, _ := Written(eps); written.Float() != eps {
			t.Errorf("%v comes back as %v", eps, written.Float())
		}
		if printed, _ := Written(Absolute(eps).Float()); !printed.MetBy(eps) {
			t.Errorf("the float %v is printed as %v, which is less", eps, printed)
		}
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

func TestAToleranceIsRoundedDownAndPrintsAsTyped(t *testing.T) {
	for _, text := range []string{"1e-4", "0.1", "0.3", "0.25", "0.2499", "1e-12", "3", "1e22", "1e23", "1.23456789e-7"} {
		eps, err := ParseTolerance(text)
		exact, _ := new(big.Rat).SetString(text)
		below := func(x float64) bool { return new(big.Rat).SetFloat64(x).Cmp(exact) <= 0 }
		if err != nil || !below(eps.Limit()) || below(interval.NextUp(eps.Limit())) || eps.String() != text {
			t.Errorf("%s gives %v, %v, which prints as %v", text, eps.Limit(), err, eps)
		}
	}
	for _, text := range []string{"", "0", "-1", "nan", "inf", "1e-400", "1e400", "1/3", "0x1p-3"} {
		if eps, err := ParseTolerance(text); err == nil {
			t.Errorf("%q is read as %v", text, eps)
		}
	}
}
