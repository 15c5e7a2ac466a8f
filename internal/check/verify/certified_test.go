package verify

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// checkedChord returns the chord of x², whose error lies between 0 and ¼, with bounds that are within 10% of that.
func checkedChord(t *testing.T) *Checked {
	m := chord(t, 1)
	p, err := formula.Parse(m.Formula, m.Box)
	if err != nil {
		t.Fatal(err)
	}
	c, err := Check(t.Context(), check.Subject{Problem: p, Network: m.Network}, check.Goal{})
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestOnlyWhatIsMetIsCertified(t *testing.T) {
	c := checkedChord(t)
	found := c.Result().Outputs[0]
	if !(found.Bound() < found.RunBound()) {
		t.Fatalf("rounding adds nothing to %v", found.Bound())
	}
	ideal := func(eps float64) spec.Demand {
		return spec.Demand{Tolerances: spec.Within(eps).Tolerances, Ideal: true}
	}
	for name, test := range map[string]struct {
		demand        spec.Demand
		meets, hasEps bool
	}{
		"a loose tolerance":            {spec.Within(0.3), true, true},
		"a tight one":                  {spec.Within(0.2), false, false},
		"a tight one, in the reals":    {ideal(0.2), false, false},
		"no room for rounding":         {spec.Within(found.Bound()), false, false},
		"the same, in real arithmetic": {ideal(found.Bound()), true, true},
		"the wrong side":               {spec.Demand{Tolerances: spec.Within(0.3).Tolerances, Side: spec.Under}, false, true},
	} {
		s, err := spec.New(c.subject.Problem, test.demand)
		if err != nil {
			t.Fatal(err)
		}
		certificate := c.Certify(s, "").Model().Certificate
		claim := certificate.Outputs[0]
		if c.Meets(s) != test.meets || claim.Eps.Given() != test.hasEps || certificate.Side != spec.Either {
			t.Errorf("%s: met is %v, and the certificate is %+v", name, c.Meets(s), certificate)
		}
		if claim.Bound < found.Bound() || claim.RunBound < found.RunBound() {
			t.Errorf("%s: %+v is below what was proved, %+v", name, claim, found)
		}
	}
}

func TestAWeakenedClaimIsNeverStronger(t *testing.T) {
	c := checkedChord(t)
	for _, asked := range [][2]float64{{0.1, 0.1}, {0.5, 0.1}, {0.1, 0.5}} {
		claim := c.Weakened("", asked[0], asked[1]).Model().Certificate.Outputs[0]
		if claim.Bound < max(0.25, asked[0]) || claim.Eps.Limit() < max(claim.Bound, asked[1]) || !math.IsInf(claim.RunBound, 1) {
			t.Errorf("asked for %v, it claims %+v", asked, claim)
		}
	}
}

func TestACallerCannotChangeWhatIsCertified(t *testing.T) {
	c := checkedChord(t)
	c.Result().Outputs[0].Error.Hi = 0
	certified := c.Weakened("", 0, 0)
	certified.Model().Certificate.Outputs[0].Bound = 0
	if bound := certified.Model().Certificate.Outputs[0].Bound; bound < 0.25 {
		t.Errorf("the bound has become %v", bound)
	}
}

func TestAClaimThatIsNotProvedIsNotCertified(t *testing.T) {
	m := chord(t, 1)
	if Unclaimed(m).Model().Certificate != nil || m.Certificate == nil {
		t.Error("Unclaimed must drop the certificate from a copy")
	}
	m.Certificate.Outputs[0].Attained = 0.2501
	if report, err := Model(t.Context(), m, Request{}); err != nil || report.Verdict != check.Undecided || report.Certified.Model() != nil {
		t.Errorf("got %v and %v, with the model %v", report.Verdict, err, report.Certified.Model())
	}
}

func TestARunMustMeetItsToleranceOnBothSides(t *testing.T) {
	r := spec.Requirement{Run: spec.Absolute(1)}
	for _, err := range []interval.Interval{{Lo: -2}, {Hi: 2}, {Lo: math.NaN()}} {
		if r.MetInRun(err) {
			t.Errorf("%v meets a tolerance of 1", err)
		}
	}
}
