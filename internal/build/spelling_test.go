package build_test

import (
	"fmt"
	"testing"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
)

// formulaToRespell draws what the normal form and its alternatives change. Its operands take either sign, or both.
func formulaToRespell(r oracle.Random) (text, box string) {
	operand := func(input string) string {
		return fmt.Sprintf(oracle.Pick(r, "%s", "%s", "%s", "(2-%s)", "(-%s)", "exp(%s)", "abs(%s)"), input)
	}
	shape := oracle.Pick(r,
		"sqrt(%s^2*%s^4)*%s", "(%s*%s)^0.2*%s", "%[1]s*%[2]s*%[3]s/%[1]s^3", "1/(sqrt(%s^2+%s)-%[1]s)+%[3]s", "(%s*%s+%s*2)/(%[1]s+%[3]s)",
		"sqrt(%[1]s^2+%[2]s^2-2*%[1]s*%[2]s*cos(%[3]s)+0.1)", "%s/(exp(%[1]s/%[2]s)-1)*%[3]s", "exp(%s)*exp(-%s)/exp(%s)",
		"abs(%[1]s)^(%[3]s^2+1)/(abs(%[2]s)^(%[3]s^2+1)+abs(%[1]s)^(%[3]s^2+1))", "exp(-(%[1]s-1)^2-%[2]s)+(%[1]s+1)^2*%[3]s",
		"%[1]s^2+cos(12*%[1]s)+%[2]s*%[3]s", "log(%s*%s/%s)")
	return fmt.Sprintf(shape, operand("x"), operand("y"), operand("z")), r.Box(3)
}

func TestNoFalseProofOfSpellings(t *testing.T) {
	const usual = 12
	tally := population{draw: formulaToRespell, families: []string{"relu", "softplus", "leaky-relu"}}.audit(t, usual)
	if tally.Count("cases compiled") >= usual/2 && tally.Count("steps of kind identity") == 0 {
		t.Error("no formula was respelt")
	}
}

// Each row needs the rewriting that it names to stay within its neurons, in every spelling.
func TestTheSpellingDoesNotDecideTheSize(t *testing.T) {
	for _, c := range []struct {
		name, box string
		eps       float64
		neurons   int
		spellings []string
	}{
		{"normal form", "x=1:2,y=0:1", 1e-3, 56, []string{"(x*y)^0.2", "x^0.2*y^0.2"}},
		{"fixed inputs", "k=100:100,E=2000:2000,T=300:500", 1e-3, 13, []string{"k*exp(-E/T)", "100/exp(2000/T)"}},
		{"conjugate", "a=1:100,c=1:2", 0.2, 62, []string{"1/(sqrt(a^2+c)-a)", "(sqrt(a^2+c)+a)/c"}},
		{"remainder", "a=1:5,b=1:5,x=1:5,y=1:5", 0.004, 32, []string{"(a*x+b*y)/(a+b)", "x+b*(y-x)/(b+a)"}},
		{"logarithms", "a=1:5,b=1:5,c=1:5,d=1:5,f=1:5", 1e-3, 90, []string{"exp(-a*b*c/(d*f))", "1/exp(a/d*b/f*c)"}},
		{"floor", "x=0:10,K=1:3,n=1:4", 0.01, 85, []string{"(x/K)^n/(1+(x/K)^n)"}},
		{"apart", "x=-5:5", 0.04, 34, []string{"x^2-10*cos(2*pi*x)"}},
	} {
		for _, text := range c.spellings {
			result, err := build.Compile(t.Context(), text, c.box, build.Options{Demand: spec.Within(c.eps), Method: "structural"})
			if err != nil {
				t.Errorf("%s: %v", text, err)
			} else if neurons := result.Network.Size().Neurons; neurons > c.neurons {
				t.Errorf("%s: %s takes %d neurons, want at most %d", c.name, text, neurons, c.neurons)
			}
		}
	}
}
