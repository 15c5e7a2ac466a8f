package structural

import (
	"testing"

	"github.com/epsnet/epsnet/internal/num/interval"
)

func TestSamplesComeNearARangeFromInside(t *testing.T) {
	b := newBuilder(t, "x*y-x*y*y+(z-0.3)^2", "x=0:1,y=0:1,z=0:1", "relu", 0)
	truth, id := interval.Interval{Hi: 0.74}, b.problem.Outputs[0]
	if seen := b.sampler.of(id); !truth.Widen(1e-12).Encloses(seen) || !seen.Widen(1e-4).Encloses(truth) {
		t.Errorf("got %v, want a little less than %v", seen, truth)
	}
}

func TestIndependentPartsNeedNoSearchOverAllInputs(t *testing.T) {
	b := newBuilder(t, "(x-x^2)*(y-y^2)*z", "x=0:1,y=0:1,z=1:2", "relu", 0)
	truth := interval.Interval{Hi: 0.125}
	got := b.newRangeFinder(t.Context(), []float64{1e-3}).tighten(b.problem.Outputs[0], nil)
	if !got.Encloses(truth) || !truth.Widen(0.01).Encloses(got) || b.searches.work != 0 {
		t.Errorf("got %v for work of %d, want a little more than %v for none", got, b.searches.work, truth)
	}
}

func TestOnlyATrialGuessesRanges(t *testing.T) {
	b := newBuilder(t, "exp(x*y-sin(x+y))", "x=0:1,y=0:1", "relu", 0)
	d := draft{eps: []float64{1e-3}, strategy: fused, mayGuess: true}
	if !b.planFor(t.Context(), &d).guessed || b.searches.work != 0 {
		t.Error("a trial searched for a range in two variables")
	}
	d.mayGuess = false
	if b.planFor(t.Context(), &d).guessed || b.searches.work == 0 {
		t.Error("a plan that is to be proved kept its guess")
	}
}
