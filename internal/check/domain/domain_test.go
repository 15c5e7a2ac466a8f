package domain_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func check(t *testing.T, text, box string) (*formula.Problem, error) {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	return p, domain.Check(context.Background(), p)
}

const square = "x=-1:1,y=-1:1"

func TestViolationsNameTheTermAndThePlace(t *testing.T) {
	for _, c := range []struct{ term, box, place string }{
		{"log(x)", "x=0:1", "at x = 0"},
		{"1/x", "x=-1:1", "at x = 0"},
		{"sqrt(x)", "x=-1:1", "at x = -1"},
		{"sin(x)/x", "x=-1:1", "at x = 0"},
		{"tan(x)", "x=0:2", "near x = 1.570796"},
		{"tan(x)", "x=0:pi/2", "at x = 1.570796"},
		{"1/(x-1/3)", "x=0:1", "x = 0.3333333"},
		{"1/(x^2-2)", "x=0:2", "near x = 1.414214"},
		{"1/(x-0.3)^2", "x=0:1", "x = 0.3"},
		{"1/(x^2-0.6*x+0.09)", "x=0:1", "x = 0.3"},
		{"1/(x^2+y^2)", square, "at x = 0, y = 0"},
		{"log(exp(x*y)-0.5)", square, "x = "},
		{"1/(x^2+y^2)", "x=-1:2,y=-0.3:5", "at x = 0, y = 0"},
		{"1/(1-cos(x))", "x=-1:2", "at x = 0"},
		{"1/(1+cos(x))", "x=0:4", "x = 3.14159"},
		{"1/sin(x)", "x=1:pi", "at x = 3.141593"},
		{"1/(x-y)", "x=0:1,y=0.5:3", "x = "},
		{"1/(x-pi)", "x=0:2*pi", "x = 3.141593"},
		{"1/(x-x)", "x=0:1", "x = "},
		{"log(abs(x-1/3))", "x=0:1", "x = 0.3333333"},
		{"log((x-1/3)^2)", "x=0:1", "x = 0.3333333"},
		{"1/hypot(x-1/3,y)", square, "x = 0.3333333"},
		{"sqrt(x-0.1)", "x=0.09999999999999999999:1", "at x = 0.1"},
		{"sqrt(1-x^2)", "x=-1:1.00000000000000000001", "at x = 1"},
		{"sqrt(1-x^2-y^2)", square, "x = "},
		{"sqrt(x^2-2.001*x*y+y^2)", square, "x = "},
		{"sqrt(x*y)", square, "x = "},
		{"sqrt(a^2+b^2-2.001*a*b*cos(c))", "a=1:2,b=1:2,c=0:pi", "c = 0"},
		{"asin(x)", "x=0:1.5", "x = 1.5"},
		{"sqrt(1.2-sqrt(x))", "x=1:2", "x = "},
		{"acos(x)", "x=-1.5:0", "x = -1.5"},
		{"1/(exp(x)*y)", square, "y = 0"},
		{"log1p(x)", "x=-1:0", "at x = -1"},
		{"x^-0.5", "x=0:1", "at x = 0"},
		{"x^(1/3)", "x=-1:1", "at x = -1"},
		{"x^y", "x=0:1,y=0:1", "x = 0"},
		{"atan2(y,x)", square, "y = 0"},
		{"atan2(y,x)", "x=0:1,y=0:1", "at x = 0, y = 0"},
		{"atan2(y,x)", "x=-2:-1,y=-1:1", "y = 0"},
		{"atan2(y,x)", "x=-2:-1,y=-1:0", "y = 0"},
		{"atan2(y-1/3,x)", "x=-2:-1,y=-1:1", "y = 0.3333333"},
		{"atan2(y^2-2,x)", "x=-2:1,y=0:2", "y = 1.414214"},
		{"atan2(sin(x),cos(x))", "x=0:4", "x = 3.141593"},
		{"1/0", "x=0:1", ""},
		{"log(sin(pi))", "x=0:1", ""},
	} {
		_, err := check(t, "2+"+c.term, c.box)
		if v, ok := errors.AsType[*domain.Violation](err); !ok || !strings.HasPrefix(v.Term, c.term) || !strings.Contains(v.Place, c.place) {
			t.Errorf("%s on %s: got %v; want a violation %s", c.term, c.box, err, c.place)
		}
	}
}

func TestEdgesOfDomainsAreSettled(t *testing.T) {
	for _, c := range [][2]string{
		{"sqrt(1-x^2)", "x=-1:1"}, {"sqrt(x-0.1)", "x=0.1:1"}, {"sqrt(x*(1-x))", "x=0:1"}, {"sqrt(x-x^2)", "x=0:1"},
		{"sqrt(0.01-x^2)", "x=-0.1:0.1"}, {"sqrt(x^2+y^2)", square}, {"(x^2)^(1/3)", "x=-1:1"}, {"asin(x/3)", "x=-3:3"},
		{"acos(cos(x))", "x=-7:7"}, {"sqrt(1-cos(x))", "x=-7:7"}, {"sqrt(log(x))", "x=1:2"}, {"sqrt(sin(x))", "x=0:pi"},
		{"sqrt(cos(x))", "x=-pi/2:pi/2"}, {"sqrt(sin(pi*x))", "x=0:1"}, {"sqrt(abs(x))", "x=-1:1"}, {"x^y", "x=0:1,y=1:2"},
		{"1/(x^2+x*y+y^2+0.1)", square}, {"1/cosh(1000*x)^6", "x=-1:1"}, {"sqrt(b^2-4*a*c)", "a=0.5:1,b=3:5,c=-1:2"},
		{"sqrt(b^2-4*a*c)", "a=0.5:1,b=2:5,c=-1:1"}, {"sqrt(1-x^2/9-y^2/16)", "x=-1.8:1.8,y=-3.2:3.2"},
		{"atan2(y,x)", "y=0.1:1,x=-1:1"}, {"atan2(y,x)", "y=-1:-0.1,x=-1:1"}, {"atan2(y,x)", "y=-1:1,x=0.1:1"},
		{"atan2(y,x)", "y=0:1,x=-2:-1"}, {"atan2(sin(x),cos(x))", "x=-3:3"}, {"atan2(sin(x),cos(x))", "x=0:pi"},
		{"sqrt(x-0.1)", "x=0.1:0.1"}, {"1/x", "x=pi:pi"}, {"1/x", "x=1e-300:1e300"}, {"tan(x)", "x=-1.57:1.57"},
		{"log(1+exp(x))", "x=-2000:2000"}, {"1/exp(x)", "x=-2000:2000"}, {"log(x^2-2*x+1.000001)", "x=-5:5"},
		{"sqrt(exp(x)-1)", "x=0:1"}, {"sqrt(1-exp(-x^2))", "x=-1:1"}, {"sqrt(x-sin(x))", "x=0:3"},
		{"sqrt(x-y)", "x=0.3:1,y=0:0.3"},
		{"t=a*b*c-d*f*g*h; 1/(sqrt(t^2+1)-t)", "a=1:4,b=1:4,c=1:4,d=0:3,f=1:3,g=1:3,h=1:3"},
		{"sqrt(((x-y)^2+(y-z)^2+(z-x)^2)/2)", square + ",z=-1:1"}, {"sqrt(x^2+y^2+z^2-x*y-y*z-z*x)", square + ",z=-1:1"},
		{"sqrt(x^2-2*x+1)", "x=0:3"}, {"sqrt(x^2+x*y+y^2)", square},
		{"sqrt(x^2-2*x*y+y^2)", square}, {"sqrt(1-sin(x)^2)", "x=0:7"}, {"sqrt(1-x^1.5)", "x=0:1"},
		{"sqrt(a^2+b^2-2*a*b*cos(c))", "a=1:2,b=1:2,c=0:pi"},
		{"asin(sqrt(sin(x)^2*cos(y)^2))", square}, {"sqrt(1-(x/0.3)^2)", "x=-0.3:0.3"},
	} {
		if _, err := check(t, c[0], c[1]); err != nil {
			t.Errorf("%s on %s: %v", c[0], c[1], err)
		}
	}
}

func TestWhatCannotBeSettledIsNotPassed(t *testing.T) {
	for _, c := range [][2]string{
		{"sqrt(sin(x)^2+cos(x)^2-1-1e-30)", "x=1:2"}, {"1/(x^4-4*x^2+4)", "x=0:2"},
		{"atan2(y^2-2,x^2-3)", "x=sqrt(3):2,y=sqrt(2):2"}, {"atan2(-(y^2-2)^2,x)", "x=-2:-1,y=0:2"},
	} {
		if _, err := check(t, c[0], c[1]); err == nil {
			t.Errorf("%s on %s passed", c[0], c[1])
		}
	}
}

func TestBoxEndsAreComparedExactly(t *testing.T) {
	for _, box := range []string{"x=0.10000000000000000001:0.1", "x=sqrt(-1e-30):1"} {
		if _, err := check(t, "x", box); err == nil {
			t.Errorf("%s passed", box)
		}
	}
}

func TestOnlyQuadraticsThatAreNeverNegativePass(t *testing.T) {
	for seed := range oracle.Cases(100) {
		// The square (a·x + b·y + c)², written out, is 0 at a point of the box. Any less of it is negative there.
		r := oracle.NewRandom(seed)
		a, b, c := 1+r.IntN(5), r.IntN(11)-5, r.IntN(3)-1
		less := oracle.Pick(r, "0", "0", "0.01", "0.01*(1+x^2)", "0.01*(y+2)")
		text := fmt.Sprintf("sqrt(%d*x^2+%d*y*y+%d+2*(%d*x*y+%d*x+y*%d)-%s)", a*a, b*b, c*c, a*b, a*c, b*c, less)
		if _, err := check(t, text, square); (err == nil) != (less == "0") {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestAFormulaThatPassesIsDefinedAtSampledPoints(t *testing.T) {
	passed, unsettled, cases := 0, 0, oracle.Cases(500)
	for seed := range cases {
		r := oracle.NewRandom(seed)
		inputs := 1 + r.IntN(2)
		p, err := check(t, r.Formula(inputs, 1+r.IntN(3)), r.Box(inputs))
		if _, open := errors.AsType[*domain.Unsettled](err); open {
			unsettled++
			t.Log(p.Text, p.BoxText, err)
		}
		if err != nil {
			continue
		}
		passed++
		_, inner := enclose.Box(p)
		for i := range 12 {
			point := r.Point(inner)
			for v, x := range point {
				if round := math.Round(2*x) / 2; i%2 == 0 && inner[v].Contains(round) {
					point[v] = round
				}
			}
			if _, err := oracle.Formula(p, point); errors.Is(err, oracle.ErrUndefined) {
				t.Fatalf("%s on %s passed, but at %v %v", p.Text, p.BoxText, point, err)
			}
		}
	}
	if passed < cases/2 || unsettled > cases/50 {
		t.Errorf("of %d formulas, %d passed and %d are unsettled", cases, passed, unsettled)
	}
}
