package taylor_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
)

func TestInterpolantsContainActivations(t *testing.T) {
	for seed := range oracle.Cases(400) {
		r := oracle.NewRandom(seed)
		f, _ := sigma.Parse(oracle.Pick(r, sigma.Names()...))
		cell := make([]interval.Interval, 1+r.IntN(3))
		for v := range cell {
			cell[v] = interval.Point(r.NormFloat64()).Widen(oracle.Pick(r, 1, 0.3, 0.05, 0.005))
		}
		text := fmt.Sprintf("(%v)*x", oracle.Pick(r, 0.7, -2, 20))
		text += []string{"", "-y", "+y-0.3*z"}[len(cell)-1] + oracle.Pick(r, "", "", "+0.1*sin(3*x)")
		order := 1 + r.IntN(taylor.MaxOrder-len(cell)+1)
		m, _ := modelOf(t, text, cell, oracle.Pick(r, 1, order))
		arena := taylor.NewArena(taylor.SpaceOf(len(cell), order))
		m.model = arena.Interpolate(arena.NewTable(f), m.model)
		for range 8 {
			point := r.Point(cell)
			argument, _ := oracle.Formula(m.problem, point)
			want := oracle.Activation(f)(argument[0])
			if !oracle.Near(want, m.model.Range, 1) || !oracle.Near(oracle.Difference(want, m.polynomial(point)), interval.Symmetric(m.model.Err), 1+math.Abs(oracle.Float(want))) {
				t.Fatalf("%v(%s) on %v, order %d: the polynomial is %.17g ± %g, and misses %.17g at %v", f, text, cell, order, m.polynomial(point), m.model.Err, want, point)
			}
		}
	}
}

func TestInterpolationBeatsTaylor(t *testing.T) {
	arena := taylor.NewArena(taylor.SpaceOf(1, 6))
	x := arena.Variable(0, interval.Interval{Lo: 0, Hi: 0.5})
	if interpolated, expanded := arena.Interpolate(arena.NewTable(taylor.Tanh), x).Err, arena.Compose(taylor.Tanh, x).Err; !(interpolated < expanded/60) {
		t.Errorf("the remainders are %g and %g", interpolated, expanded)
	}
}

// lopsided has true enclosures whose middles are far from its values.
type lopsided struct{ taylor.Function }

func (f lopsided) Enclose(x interval.Interval) interval.Interval {
	return f.Function.Enclose(x).Add(interval.Interval{Hi: 1e-3})
}

func TestAnInterpolantAllowsForTheWidthOfItsValues(t *testing.T) {
	arena := taylor.NewArena(taylor.SpaceOf(1, 6))
	m := arena.Interpolate(arena.NewTable(lopsided{taylor.Tanh}), arena.Variable(0, interval.Symmetric(0.25)))
	if !(math.Abs(m.C[0]) <= m.Err && m.Err < 0.1) {
		t.Errorf("tanh 0 is put at %v ± %v", m.C[0], m.Err)
	}
}
