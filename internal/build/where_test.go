package build_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// whereMark parts a drawn box from its condition.
const whereMark = " where "

// formulaWithCondition draws a function of a term that the condition bounds, which often needs that to be defined.
func formulaWithCondition(r oracle.Random) (text, box string) {
	inputs := 1 + r.IntN(3)
	condition, term := r.Condition(inputs)
	text = fmt.Sprintf(oracle.Pick(r, "1/%s", "sqrt(%s)", "sqrt(1-%s)", "log(%s)", "exp(2*%s)", "x*%s", "acos(%s)"), term)
	if r.IntN(2) == 0 {
		text += "+" + r.Formula(inputs, 1)
	}
	return text, r.Box(inputs) + whereMark + condition
}

func TestNoFalseProofUnderConditions(t *testing.T) {
	population{draw: formulaWithCondition, families: families}.audit(t, 5)
}

func TestConditionsMakeNetworksSmaller(t *testing.T) {
	neurons := func(where ...string) int {
		result, err := build.Compile(t.Context(), "exp(3*(x+y))", "x=0:1,y=0:1", build.Options{Demand: spec.Within(0.01), Method: "structural", Where: where})
		if err != nil || result.Proof.Route != check.ByWitness {
			t.Fatal(result, err)
		}
		return result.Network.Size().Neurons
	}
	if cut, whole := neurons("x+y<=1"), neurons(); 2*cut > whole {
		t.Errorf("%d neurons on half the box, and %d on all of it", cut, whole)
	}
}

func TestEachMethodKeepsToTheDomain(t *testing.T) {
	for _, c := range [][4]string{
		{"structural", "-x*log(x)-y*log(y)-(1-x-y)*log(1-x-y)", "x=0:1,y=0:1", "x+y<=1"}, {"structural", "tan(x)", "x=0:3", "abs(cos(x))>=0.1"},
		{"structural", "abs(x)/x", "x=-1:1", "x<=-0.01 or x>=0.01"}, {"fit", "1/x", "x=-1:1", "abs(x)>=0.5"}, {"holder", "x^2", "x=0:1", "x<=0.5"},
		{"structural", "atan2(y,x)", "x=-2:2,y=0:2", "hypot(x,y)>=1"},
	} {
		options := build.Options{Demand: spec.Within(0.05), Method: c[0], Alpha: 2, Where: c[3:]}
		if _, err := build.Compile(t.Context(), c[1], c[2], options); err != nil {
			t.Errorf("%s where %s, by %s: %v", c[1], c[3], c[0], err)
		}
	}
}

func TestARelativeToleranceFollowsASignThatChangesAcrossAGap(t *testing.T) {
	options := build.Options{Where: []string{"abs(x)>=0.5"}}
	options.Demand.Tolerances = []spec.Tolerance{spec.Tolerance{}.Plus(spec.Absolute(0.05))}
	if _, err := build.Compile(t.Context(), "y/x", "x=-1:1,y=1:2", options); err != nil {
		t.Error(err)
	}
	options.Where = nil
	if _, err := build.Compile(t.Context(), "exp(x)", "x=-800:1", options); err == nil || !strings.Contains(err.Error(), "add an absolute part") {
		t.Errorf("a formula that underflows: %v", err)
	}
}

func TestLimitsAreNotTakenOnThinOrSeparateParts(t *testing.T) {
	for text, where := range map[string]string{
		"x/abs(x)": "0<=x<=0", "abs(x)/x": "x^3>=0 or x<=-0.5", "(abs(x)+x)/(abs(x)+x)": "abs(x)>=0.1", "(abs(x)-x)/(abs(x)-x)": "x>=0.1",
		"sin(abs(x)-x)/(abs(x)-x)": "x>=0.1", "sin(x+abs(x))/(x+abs(x))": "x<=-0.1",
		"(x+abs(x))/(x+abs(x))": "x^2>=0.01", "(x+sqrt(x^2))/(x+sqrt(x^2))": "max(x,-x)>=0.1",
	} {
		p, err := formula.Parse(text, "x=-1:1", where)
		if err == nil {
			_, err = limit.Take(t.Context(), p)
		}
		if err == nil || !strings.Contains(err.Error(), "divides by zero") {
			t.Errorf("%s where %s: %v", text, where, err)
		}
	}
}
