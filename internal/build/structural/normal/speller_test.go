package normal

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

const box = "a=1:2,b=1:3,c=2:3,k=2:2,x=-1:2,y=-2:1"

func newSpeller(t *testing.T, text, box string) (*Speller, *formula.Problem) {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	return New(p, func(formula.ID) interval.Interval { return interval.Entire() }), p
}

// agreeTo says yes to one question, and gives the first answer to the rest.
func agreeTo(name string) Pick {
	return func(_ formula.ID, question string, answers int) int {
		if question == name {
			return min(1, answers-1)
		}
		return 0
	}
}

func last(chain []formula.ID) formula.ID { return chain[len(chain)-1] }

// checkValues fails unless the terms of a chain agree at some points of the box.
func checkValues(t *testing.T, p *formula.Problem, chain []formula.ID) {
	t.Helper()
	r := oracle.NewRandom(0)
	sides, _ := enclose.Box(p)
	for range 10 {
		at := enclose.NewRanges(p.Graph)
		for i, side := range sides {
			at.Narrow(formula.ID(i), interval.Point(side.Lo+r.Float64()*side.Width()).Intersect(side))
		}
		for step, id := range chain {
			// Both enclose the true value, however badly either rounds.
			if want, got := at.Of(chain[0]), at.Of(id); math.Max(want.Lo, got.Lo) > math.Min(want.Hi, got.Hi) {
				t.Fatalf("%s on %s: step %d gives %v for %v", p.Text, p.BoxText, step, got, want)
			}
		}
	}
}

func TestEqualFormulasGetOneSpelling(t *testing.T) {
	for _, text := range []string{
		"1-a-b; 1-(b+a)",
		"a*b*c; c*(a*b)",
		"a*x/a^3; x/a^2",
		"(a*b)^0.2; a^0.2*b^0.2",
		"sqrt(x^2*a); abs(x)*sqrt(a)",
		"exp(x)*exp(y); exp(y+x)",
		"exp(2*log(a)+x); a^2*exp(x)",
		"a^x/b^x; (a/b)^x",
		"x*(2*a+2*b)/(a+b)*y; 2*x*y",
		"k*x*exp(-k*y); 2*x*exp(-2*y)",
	} {
		s, p := newSpeller(t, text, box)
		chains := s.Spell(p.Outputs, agreeTo(""))
		if last(chains[0]) != last(chains[1]) {
			t.Errorf("%s: the two are spelt differently", text)
		}
		checkValues(t, p, chains[0])
	}
}

// Each row has a formula, and then one whose normal form the alternative must give.
func TestAlternatives(t *testing.T) {
	for _, c := range []struct{ question, text string }{
		{"take out a common factor", "a*x+a*y+1; a*(x+y)+1"},
		{"use a common denominator", "1/a+1/b; (a+b)/(a*b)"},
		{"multiply out", "a*(x+b/a); a*x+b"},
		{"divide with a remainder", "(a*x+b*y)/(a+b); x+b*(y-x)/(a+b)"},
		{"divide out", "a/(a+b); 1/(1+b/a)"},
		{"complete a square", "a^2+b^2-2*a*b*cos(x); (a-b*cos(x))^2+(b*sin(x))^2"},
		{Rationalise, "1/(sqrt(x^2+c)-x); (sqrt(x^2+c)+x)/c"},
		{ScaleRoot, "sqrt(x^2+c)-x; sqrt(c)*(sqrt(x^2/c+1)-x/sqrt(c))"},
		{ShareSquares, "(x-1)^2+y+exp((x+2)^2+a); x^2-2*x+1+y+exp(x^2+4*x+4+a)"},
	} {
		s, p := newSpeller(t, c.text, box)
		want, plain := s.normal(p.Outputs[1]), s.normal(p.Outputs[0])
		chain := s.Spell(p.Outputs[:1], agreeTo(c.question))[0]
		if plain == want || !slices.Contains(chain, want) {
			t.Errorf("%q does not turn the first of %s into the second", c.question, c.text)
		}
		checkValues(t, p, chain)
		for k := range chain[1:] {
			if !equality.Proves(p, s.ranges, chain[k], chain[k+1]) {
				t.Errorf("%s: step %d is not proved", c.text, k+1)
			}
		}
	}
}

// Each row has a formula, and then a term that must be the only way in which its spelling reads the inputs.
func TestGroupingShowsTheOneVariable(t *testing.T) {
	for _, c := range []struct{ question, text string }{
		{"", "sqrt(1-a^2/(9*c^2))+a/c; a/c"},
		{"", "x+y+sin(2*x+2*y); 2*x+2*y"},
		{"", "a/b/(exp(a/b)-1); a/b"},
		{Logarithms, "tanh(a*b); log(a)+log(b)"},
	} {
		s, p := newSpeller(t, c.text, box)
		spelt := last(s.Spell(p.Outputs[:1], agreeTo(c.question))[0])
		if slices.ContainsFunc(s.Cone([]formula.ID{spelt}, p.Outputs[1:]), func(id formula.ID) bool { return s.op(id) == formula.Input }) {
			t.Errorf("the first of %s is not spelt as a function of the second", c.text)
		}
	}
}

func TestAnyAnswersKeepTheValue(t *testing.T) {
	changed := 0
	const seeds = 300
	for seed := range seeds {
		r := oracle.NewRandom(seed)
		text := r.Formula(3, 2) + oracle.Pick(r, "*", "+", "/") + "(" + r.Formula(3, 2) + ")"
		s, p := newSpeller(t, text, r.Box(3))
		if domain.Check(t.Context(), p) != nil {
			continue
		}
		for _, chain := range s.Spell(p.Outputs, func(_ formula.ID, _ string, answers int) int { return r.IntN(answers) }) {
			checkValues(t, p, chain)
			changed += min(len(chain)-1, 1)
		}
	}
	if changed < seeds/4 {
		t.Errorf("only %d formulas were respelt", changed)
	}
}

func TestEnormousNumbersAreGivenUp(t *testing.T) {
	s, p := newSpeller(t, strings.Repeat("(", 6)+"3*a*b"+strings.Repeat(")^1000", 6), box)
	if s.Spell(p.Outputs, agreeTo("")) != nil {
		t.Error("a coefficient of 10^18 digits was accepted")
	}
}
