package jet

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func parse(t *testing.T, text string) *formula.Problem {
	p, err := formula.Parse(text, "x=0:1,y=0:1")
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// A Taylor polynomial of degree 4 is right only if it errs by about the fifth power of the step.
func TestPolynomialFollowsFormula(t *testing.T) {
	space := NewSpace(2, 4)
	for _, text := range []string{"sin(x*y)/(1+x^2)", "x^y-tanh(-x)", "atan2(y,x)+atan2(x,y-1)", "max(x,y^2)*min(x,exp(y))", "gelu(x-y)*sqrt(x)+abs(x-y)^1.5"} {
		p := parse(t, text)
		j := space.Of(p, []interval.Interval{interval.Point(0.75), interval.Point(0.5)})[0]
		sum := 0.0
		for k, m := range space.Indices {
			sum += j.C[k].Mid() * math.Pow(0.002, float64(m[0])) * math.Pow(-0.003, float64(m[1]))
		}
		if want := p.Evaluator().First(0.752, 0.497); j.Order != 4 || !(math.Abs(sum-want) < 1e-10) {
			t.Errorf("%s: order %d, polynomial %v, formula %v", text, j.Order, sum, want)
		}
		wide := space.Of(p, []interval.Interval{{Lo: 0.7, Hi: 0.8}, {Lo: 0.45, Hi: 0.55}})[0]
		for k := range j.C {
			if !wide.C[k].Widen(1e-12).Contains(j.C[k].Mid()) {
				t.Errorf("%s: coefficient %v is %v at a point, but %v around it", text, space.Indices[k], j.C[k], wide.C[k])
			}
		}
	}
}

func TestOrderStopsAtKinksAndPoles(t *testing.T) {
	cell := []interval.Interval{{Lo: 0, Hi: 1}, {Lo: 0, Hi: 1}}
	for text, want := range map[string]int{"abs(x-0.3)": 1, "max(x,y)": 1, "sqrt(x)": 0, "softsign(x-0.5)": 2, "x*y": 3} {
		if got := NewSpace(2, 3).Of(parse(t, text), cell)[0].Order; got != want {
			t.Errorf("%s: order %d, want %d", text, got, want)
		}
	}
}
