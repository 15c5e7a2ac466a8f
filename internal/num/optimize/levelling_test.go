package optimize

import (
	"math"
	"testing"
)

// The best quadratics miss x³ on −1:1 by 1/4, and 2x³ by 1/2. Least squares misses the second by about 4/5.
func TestLevellingNearsTheMinimaxErrorAsThePointsChange(t *testing.T) {
	monomial := func(c float64, k int) func(float64) float64 {
		return func(t float64) float64 { return c * power(t, k) }
	}
	solverOn := func(count int) *Solver {
		points := evenly(count, -1, 1)
		terms := tabulate(points, monomial(1, 0), monomial(1, 1), monomial(1, 2))
		return NewSolver(fixedTerms{terms, 1e-14}, 3, nil, tabulate(points, monomial(1, 3), monomial(2, 3)), ample(t))
	}
	first := solverOn(101)
	l := first.Level(first.Fit().Coefficients)
	before := l.Worst
	for q := 4; q <= 64; q += 2 {
		l.MoveTo(solverOn(101 + 4*q))
		l.Step(q)
	}
	if before < 0.76 || l.Worst < 0.5 || l.Worst > 0.52 {
		t.Errorf("the worst error went from %v to %v", before, l.Worst)
	}
}

func TestLevellingMovesTheParameters(t *testing.T) {
	points := evenly(70, 0, 3)
	s := NewSolver(decays(points), 1, []float64{1}, tabulate(points, func(t float64) float64 { return 2 * math.Exp(-2*t) }), ample(t))
	l := s.Level(s.Fit().Coefficients)
	for range 40 {
		l.Step(4)
	}
	if !(math.Abs(l.Params[0]-2) < 1e-3 && l.Worst < 1e-3) {
		t.Errorf("the rate is %v, with an error of %v", l.Params[0], l.Worst)
	}
}
