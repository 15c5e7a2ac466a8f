package formula_test

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

const inputS, inputW, inputT formula.ID = 0, 1, 2

// graphOf parses a formula in s, w, their ratio t, and a further input.
func graphOf(t *testing.T, text string) (*formula.Graph, formula.ID) {
	t.Helper()
	p, err := formula.Parse(text, "s=1:2,w=1:2,t=1:2,other=1:2")
	if err != nil {
		t.Fatal(err)
	}
	return p.Graph, p.Outputs[0]
}

// dehomogenise reports whether a term is seen as scale·g(s/scale). If it is, the two must agree at some points.
func dehomogenise(t *testing.T, g *formula.Graph, term, scale formula.ID) bool {
	t.Helper()
	view := formula.NewRatioView(g, inputT, scale)
	view.SetNumerator(inputS)
	reduced, ok := view.OverScale([]formula.Term{{ID: term, Weight: interval.Point(3)}})
	if !ok {
		return false
	}
	inputs := []formula.ID{inputS, inputW, inputT}
	ofRatio := view.Reduced.Evaluator([]formula.ID{reduced[0].ID}, []formula.ID{0})
	for _, at := range [][2]float64{{0.3, 5}, {7, 0.4}} {
		w := g.Evaluator([]formula.ID{scale}, inputs).First(at[0], at[1], 0)
		want := 3 * g.Evaluator([]formula.ID{term}, inputs).First(at[0], at[1], at[0]/w)
		if got := w * reduced[0].Weight.Mid() * ofRatio.First(at[0]/w); !(math.Abs(got-want) <= 1e-12*math.Abs(want)) {
			t.Errorf("at %v the view gives %v for %v", at, got, want)
		}
	}
	return true
}

func TestTermsOfDegreeOneAreDehomogenised(t *testing.T) {
	for _, text := range []string{
		"s", "w", "-s", "s+w", "s-2*w", "abs(s-w)", "min(s,w)", "max(s,w)", "s^2/w", "s*w/(s+w)", "s^-1*w^2", "sqrt(s*w)", "hypot(s,w)",
		"cbrt(-s*w^2)", "s^0.3*w^0.7", "s*log(s/w)", "w*atan2(s^2,s*w)", "w*sin(t)", "pi*s^0*w", "w*t^(s/w)", "w*gelu(t+1)",
	} {
		if g, term := graphOf(t, text); !dehomogenise(t, g, term, inputW) {
			t.Errorf("%s is not seen to have degree 1", text)
		}
	}
}

func TestOtherTermsAreRefused(t *testing.T) {
	for _, text := range []string{
		"1", "t", "s*w", "s/w", "s^2", "sqrt(s)", "cbrt(s)", "cbrt(s*w)", "s+1", "1+s", "s+s*w", "max(s,1)", "sin(s)", "gelu(s)", "s^w",
		"w*sin(s)", "w*atan2(s,1)", "w*atan2(1,s)", "atan2(s,w)", "w*other", "w*(t+s)", "w*t^s",
	} {
		if g, term := graphOf(t, text); dehomogenise(t, g, term, inputW) {
			t.Errorf("%s is given degree 1", text)
		}
	}

	g, _ := graphOf(t, "s")
	for name, term := range map[string]formula.ID{
		"a sum with a constant": g.Sum(1, []float64{1, 2}, []formula.ID{inputS, inputW}),
		"a multiple of a wire":  g.Apply(formula.Mul, inputW, g.Unknown()),
	} {
		if dehomogenise(t, g, term, inputW) {
			t.Errorf("%s is given degree 1", name)
		}
	}
}

// If the scale is k·s + u, then u has degree 1 too. No other sum says that.
func TestThePartsOfAScale(t *testing.T) {
	g, term := graphOf(t, "sqrt(s*w)")
	square := g.Apply(formula.Mul, inputS, inputS)
	for name, c := range map[string]struct {
		scale formula.ID
		seen  bool
	}{
		"k·s + u":      {g.Sum(0, []float64{0.25, 1}, []formula.ID{inputS, inputW}), true},
		"k·s + u + 1":  {g.Sum(1, []float64{0.25, 1}, []formula.ID{inputS, inputW}), false},
		"k·s + 2·u":    {g.Sum(0, []float64{0.25, 2}, []formula.ID{inputS, inputW}), false},
		"k·s² + u":     {g.Sum(0, []float64{0.25, 1}, []formula.ID{square, inputW}), false},
		"k·s + u + s²": {g.Sum(0, []float64{0.25, 1, 1}, []formula.ID{inputS, inputW, square}), false},
	} {
		if seen := dehomogenise(t, g, term, c.scale); seen != c.seen {
			t.Errorf("under the scale %s, seen is %v", name, seen)
		}
	}
}

func TestTheSidesOfASector(t *testing.T) {
	g, _ := graphOf(t, "s")
	below, above := g.SectorSides(inputS, inputW, interval.Interval{Lo: 2, Hi: 5})
	for side, want := range map[formula.ID]float64{below: 7 - 2*3, above: 5*3 - 7} {
		if got := g.Evaluator([]formula.ID{side}, []formula.ID{inputS, inputW}).First(7, 3); got != want {
			t.Errorf("at s = 7 and w = 3, a side is %v and not %v", got, want)
		}
	}
}
