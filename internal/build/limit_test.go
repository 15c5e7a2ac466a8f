package build_test

import (
	"fmt"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// formulaWithLimit draws a formula that is 0/0, 0·∞ or 0⁰ in its box, often within a larger one.
func formulaWithLimit(r oracle.Random) (text, box string) {
	u, box := oracle.Pick(r, "x", "(2*x)", "(x-y)", "(x*y)", "(x-0.3)", "sin(x)"), "x=-1:1.5,y=0.5:1"
	shape := oracle.Pick(r, "sin(%[1]s)/%[1]s", "(1-cos(%[1]s))/%[1]s^2", "%[1]s/(exp(%[1]s)-1)", "1/tanh(%[1]s)-1/%[1]s",
		"%[1]s*log(abs(%[1]s))", "((1+y)^%[1]s-1)/%[1]s", "atan(y*%[1]s)/%[1]s")
	if r.IntN(3) == 0 {
		u, box = oracle.Pick(r, "x", "(x/y)", "(x*y)"), "x=0:1.5,y=0.5:1"
		shape = oracle.Pick(r, "x*log(%[1]s)", "%[1]s^%[1]s", "x^2*log(%[1]s)^2", "(%[1]s+0.5-y)/log((%[1]s+0.5)/y)")
	}
	return fmt.Sprintf(oracle.Pick(r, "%s", "%s", "y*(%s)", "exp(%s)-y"), fmt.Sprintf(shape, u)), box
}

func TestNoFalseProofOfLimits(t *testing.T) {
	population{draw: formulaWithLimit, families: families}.audit(t, 6)
}

func TestTheLogMeanIsSmallAndBothRoutesProveIt(t *testing.T) {
	result, err := build.Compile(t.Context(), "(a-b)/log(a/b)", "a=5:100,b=5:100", build.Options{Demand: spec.Within(0.1), Method: "structural"})
	if err != nil {
		t.Fatal(err)
	}
	m := result.Model()
	if neurons := m.Network.Size().Neurons; neurons > 25 || len(m.Certificate.Limits) != 1 {
		t.Errorf("%d neurons, and the limits %q", neurons, m.Certificate.Limits)
	}
	for _, route := range []string{check.ByWitness, "branch and bound"} {
		report, err := verify.Model(t.Context(), m, verify.Request{Tolerances: []spec.Tolerance{spec.Absolute(0.12)}})
		if err != nil || report.Verdict != check.Proved || report.Route != route || len(report.Problem.Limits) != 1 {
			t.Errorf("by %s: %v by %s, %v", route, report.Verdict, report.Route, err)
		}
		m.Witness = nil
	}
}
