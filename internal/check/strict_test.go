package check

import (
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// The network is 0, and the formula is 0 just where x ≥ 0. Read with ≤ for <, each condition also lets in some x < 0.
func TestACounterexampleMeetsStrictConditionsStrictly(t *testing.T) {
	for where, want := range map[string]Verdict{
		"max(x,0)>0": Undecided, "not (max(x,0)<=0)": Undecided, "x*(x+1)^2>0": Undecided, "x>0 or x<-1": Undecided,
		"max(x,0)>=0": Refuted, "x>0 or x<=-1": Refuted, "x>-1": Refuted,
	} {
		s := subjectOf(t, "x", "x=-1:1", network.Float64, dense("identity", []float64{0, 0}))
		var err error
		if s.Problem, err = formula.Parse("min(x,0)", s.Problem.BoxText, where); err != nil {
			t.Fatal(err)
		}
		result := check(t, s, Goal{Requirements: require([]float64{0.99}, nil, spec.Either), MaxBoxes: 200})
		if result.Verdict != want {
			t.Errorf("where %s: %+v, want %v", where, result, want)
		}
		if _, counts := Attained(s, 0, []float64{-1}); counts != (want == Refuted && where != "x>-1") {
			t.Errorf("where %s: x = -1 counts: %v", where, counts)
		}
	}
}
