package build_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/theory"
)

// formulaWithCases draws a formula that is continuous at its switches, or jumps by less than any tolerance that is drawn.
func formulaWithCases(r oracle.Random) (text, box string) {
	m := oracle.Pick(r, "x", "(x-0.5)", "(x-y)", "(y-2*x)", "(x*y-0.25)", "sin(3*x)")
	shape := oracle.Pick(r, "if(M>0,M,0)", "if(M>=0,sqrt(M),M)", "sign(M)*M^2", "if(M<0,exp(M)-1,y*M)", "if(M<=0,y,y+M^2+1e-5)",
		"if(M>0 and y>0,M*y,0)", "if(abs(M)<=0.5,M^2,abs(M)-0.25)", "sign(M)*max(abs(M)-y^2,0)", "if(M>0.25,log(4*M),0)")
	return fmt.Sprintf(oracle.Pick(r, "%s", "%s", "y*(%s)", "sin(%s)-y"), strings.ReplaceAll(shape, "M", m)), "x=-1:1.5,y=-0.5:1"
}

func TestNoFalseProofOfCases(t *testing.T) {
	population{draw: formulaWithCases, families: []string{"relu", "relu", "leaky-relu", "tanh", "relu"}}.audit(t, 5)
}

func structurally(t *testing.T, text, box string, eps float64, where ...string) (*model.Model, error) {
	result, err := build.Compile(t.Context(), text, box, build.Options{Demand: spec.Within(eps), Where: where, Method: "structural"})
	if err != nil {
		return nil, err
	}
	return result.Model(), nil
}

func TestCasesAreAsSmallAsMinAndMax(t *testing.T) {
	for _, c := range [][3]string{
		{"if(x>0,sqrt(x),0)", "sqrt(max(x,0))", "x=-1:1"},
		{"if(x<1,x,if(x<3,1+2*(x-1),5+3*(x-3)))", "x+max(x-1,0)+max(x-3,0)", "x=0:5"},
		{"k*sign(q)*q^2", "k*q*abs(q)", "q=-1:1,k=1:2"},
		{"if(d<g,g*d-d^2/2,g^2/2)", "g^2/2-max(g-d,0)^2/2", "d=0:3,g=0:2"},
		{"if(x>y,x-y,0)*z", "max(x-y,0)*z", "x=0:1,y=0:1,z=1:2"},
		{"if(x>y,sqrt(x-y),-sqrt(y-x))", "sqrt(max(x-y,0))-sqrt(max(-(x-y),0))", "x=0:1,y=0:1"},
		{"sign(x-y)*(x^2-y^2)", "abs(x-y)*(x+y)", "x=-1:1,y=-1:1"},
	} {
		var neurons [2]int
		for k, text := range c[:2] {
			m, err := structurally(t, text, c[2], 0.03)
			if err != nil || m.Witness == nil {
				t.Fatalf("%s: %v", text, err)
			}
			neurons[k] = m.Network.Size().Neurons
		}
		if neurons[0] > neurons[1]+2 {
			t.Errorf("%s takes %d neurons, and %s %d", c[0], neurons[0], c[1], neurons[1])
		}
	}
}

func TestAJumpIsRefusedUnlessItIsCoveredOrCutOut(t *testing.T) {
	const box = "x=-1:1,y=1:2"
	for text, want := range map[string]string{
		"sign(x)": "jumps by 2 at x = 0,", "sign(x)^2": "jumps by 1 at x = 0,", "if(x<0.3,0,0.021)": "jumps by 0.021 at x = 0.3,",
		"if(x>-1,0,1)": "jumps by 1 at x = -1,", "if(2*x>y,y,0)": "'abs(2*x - y) >= ",
	} {
		_, err := structurally(t, text, box, 0.01)
		if _, refused := errors.AsType[*domain.Violation](err); !refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
	for _, c := range [][]string{
		{"if(x<0.3,0,0.019)+x^2"}, {"if(x<0.3,0,0.015)+x*y"}, {"if(2*x>y,2*x-y+0.005*y,0)"}, {"if(x>=-1,0,1)"}, {"sign(x)*abs(x)^0.2"},
		{"sign(x)", "abs(x)>=0.01"}, {"if(2*x>y,y,0)", "abs(2*x-y)>=0.1"},
	} {
		if _, err := structurally(t, c[0], box, 0.01, c[1:]...); err != nil {
			t.Errorf("%s: %v", c, err)
		}
	}
}

// The network is 0 everywhere, and has no witness.
func TestTheValueAtASwitchCounts(t *testing.T) {
	m, err := structurally(t, "0", "x=0:1", 0.1)
	if err != nil {
		t.Fatal(err)
	}
	m.Witness = nil
	for text, want := range map[string]check.Verdict{
		"if(x<0,1,0)": check.Proved, "if(x<=0,1,0)": check.Refuted, "if(x>1,1,0)": check.Proved, "if(x>=1,1,0)": check.Refuted,
		"1-sign(x)": check.Refuted, "1-sign(x-0.5)^2": check.Refuted, "if(x>0.3,0.09,-0.09)": check.Proved,
		"if(x>0.3,0.11,-0.09)": check.Refuted, "if(x>0.3,0.09,-0.11)": check.Refuted, "if(0.3<x<0.3000001,1,0)": check.Refuted,
	} {
		report, err := verify.Model(t.Context(), m, verify.Request{Formula: text, Tolerances: []spec.Tolerance{spec.Absolute(0.1)}})
		if err != nil || report.Verdict != want {
			t.Errorf("%s is %v (%v), want %v", text, report.Verdict, err, want)
		}
	}
}

// Each piece is curved, but all are so short that a constant is within 0.001.
func TestCurvatureDoesNotCrossASwitch(t *testing.T) {
	text := "0"
	for k := range 20 {
		text = fmt.Sprintf("if(x>=%d/20,(x-%[1]d/20-1/40)^2,%s)", k, text)
	}
	curvature, err := theory.NewCurvature(t.Context(), text, "x=0:1")
	if err != nil || curvature.LeastPieces(0.001) != 1 || curvature.LeastPieces(1e-6) < 20 {
		t.Errorf("%d and %d pieces, %v", curvature.LeastPieces(0.001), curvature.LeastPieces(1e-6), err)
	}
}
