package check

import (
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// The network is 0, so the error is the formula, whose greatest size in the domain is known.
func TestBranchAndBoundKeepsToTheDomain(t *testing.T) {
	for _, c := range []struct {
		text, where string
		greatest    float64
	}{
		{"x*y", "x+y<=1", 0.25}, {"sqrt(1-x-y)*x", "x+y<=1", 0.384900179459750}, {"1/(x-y)", "abs(x-y)>=0.1", 10},
		{"x", "x<=y^2", 1}, // only the condition reads y
		{"exp(-1e9*((x-0.3)^2+(y-0.699)^2))+exp(-99*((x-0.9)^2+(y-0.9)^2))*9", "x+y<=1", 1},
		{"x+y", "x<=0.25 and y<=0.5 or x<=0.5 and y<=0.125", 0.75},
	} {
		s := subjectOf(t, "x", "x=0:1,y=0:1", network.Float64, dense("identity", []float64{0, 0, 0}))
		var err error
		if s.Problem, err = formula.Parse(c.text, s.Problem.BoxText, c.where); err != nil {
			t.Fatal(err)
		}
		for factor, want := range map[float64]Verdict{1.01: Proved, 0.99: Refuted} {
			result := check(t, s, Goal{Requirements: require([]float64{factor * c.greatest}, nil, spec.Either), MaxBoxes: 20_000})
			out := result.Outputs[0]
			if result.Verdict != want || out.Bound() < c.greatest || !oracle.InDomain(s.Problem, oracle.Numbers(out.At)) {
				t.Errorf("%s where %s, at %v times its size: %+v", c.text, c.where, factor, result)
			}
		}
	}
}

func TestAPointOutsideTheDomainShowsNothing(t *testing.T) {
	s := subjectOf(t, "x", "x=0:1,y=0:1", network.Float64, dense("identity", []float64{0, 0, 0}))
	s.Problem, _ = formula.Parse("x", s.Problem.BoxText, "x+y<=1")
	runs, err := NewRuns(s)
	if err != nil {
		t.Fatal(err)
	}
	for y, want := range map[float64]bool{0.25: true, 0.25 + 0x1p-54: false} {
		_, attained := Attained(s, 0, []float64{0.75, y})
		if _, covered := runs.At([]float64{0.75, y}); attained != want || covered != want {
			t.Errorf("at y = %v: %v and %v", y, attained, covered)
		}
	}
	s.Problem, _ = formula.Parse("x", s.Problem.BoxText, "1/3<=x<=1/3")
	if out := check(t, s, Goal{MaxBoxes: 50}).Outputs[0]; out.At != nil || out.Attained != 0 {
		t.Errorf("no float is in the domain, yet %+v", out)
	}
}

func TestAPointToPassThroughMayLieOnTheBoundary(t *testing.T) {
	p, _ := formula.Parse("x", "z=0:1,x=0:1,y=0:1", "x+y<=1")
	for text, want := range map[string]bool{"z=1,x=0.1,y=0.9": true, "z=0,x=0.1,y=0.9+1e-30": false, "z=0,x=pi/4,y=0.5": false} {
		if _, err := ParsePoint(p, text); (err == nil) != want {
			t.Errorf("%s: %v", text, err)
		}
	}
}
