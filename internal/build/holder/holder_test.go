package holder

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
)

func targetOf(t *testing.T, text, box string, alpha float64) *Target {
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	target, err := FromFormula(p, alpha)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func errorOn(t *testing.T, g *Grid) float64 {
	if _, err := g.Within(t.Context(), []float64{1e9}); err != nil {
		t.Fatal(err)
	}
	return g.Error[0]
}

func TestLocalTaylorSumHasTheRateOfAlpha(t *testing.T) {
	target := targetOf(t, "sin(2*pi*x)", "x=0:1", 3)
	for cells, want := range map[int]float64{16: 9.7e-4, 32: 1.2e-4, 64: 1.5e-5} {
		g := target.Grid(cells)
		if got := errorOn(t, g); math.Abs(got/want-1) > 0.03 || got > g.Assumed(294.8) {
			t.Errorf("%d cells: error %v, want %v", cells, got, want)
		}
	}
}

func TestCoarsestSkipsNoGrid(t *testing.T) {
	// Only a grid with a node on the kink is exact, and its neighbours are not.
	g, err := targetOf(t, "abs(x-5/7)", "x=0:1", 1).Coarsest(t.Context(), 1, []float64{1e-9}, nil)
	if err != nil || g == nil || g.Cells != 7 {
		t.Errorf("got %+v, %v", g, err)
	}
}

func TestNorm(t *testing.T) {
	const pi = math.Pi
	for _, c := range []struct {
		formula, box string
		alpha, norm  float64
	}{
		{"sin(2*pi*x)", "x=0:1", 3, 1 + 2*pi + 4*pi*pi + 8*pi*pi*pi},
		{"sin(x)", "x=0:2*pi", 3, 1 + 2*pi + 4*pi*pi + 8*pi*pi*pi},
		{"sin(pi*x)*cos(pi*y)", "x=0:1,y=0:1", 3, 1 + 2*pi + 3*pi*pi + 3*pi*pi*pi},
		{"abs(x-0.5)", "x=0:1", 1, 1.5},
		{"3*x", "x=0:1", 0.5, 6},
		{"abs(x-0.5)", "x=0:1", 2, math.Inf(1)},
		{"sqrt(x)", "x=0:1", 1, math.Inf(1)},
	} {
		if got := targetOf(t, c.formula, c.box, c.alpha).Norm(t.Context()); !(got >= c.norm && got <= 1.01*c.norm) {
			t.Errorf("%s at alpha %v: norm %v, want %v", c.formula, c.alpha, got, c.norm)
		}
	}
}
