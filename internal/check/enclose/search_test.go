package enclose_test

import (
	"context"
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func parse(t *testing.T, text, box string) (*formula.Problem, []enclose.Variable) {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	var over []enclose.Variable
	outer, _ := enclose.Box(p)
	for v, side := range outer {
		over = append(over, enclose.Variable{ID: formula.ID(v), Range: side})
	}
	return p, over
}

func whole(p *formula.Problem) []enclose.Term {
	return []enclose.Term{{ID: p.Outputs[0], Weight: interval.One}}
}

func TestRangesContainTheValuesHoweverTheSearchEnds(t *testing.T) {
	for seed := range oracle.Cases(600) {
		r := oracle.NewRandom(seed)
		inputs := 1 + r.IntN(3)
		p, over := parse(t, r.Formula(inputs, 1+r.IntN(3)), r.Box(inputs))
		if side := over[0].Range; r.IntN(3) == 0 {
			over[0].Cuts = []float64{side.Lo, side.Lo + side.Rad()/3, side.Mid(), side.Hi + 1}
		}
		goal := enclose.Goal{Tolerance: oracle.Pick(r, 0, 1e-3, 0.2), MaxCells: oracle.Pick(r, 0, 2, 9, 60)}
		if r.IntN(3) == 0 {
			goal.Within = &interval.Interval{Lo: r.NormFloat64() - 1, Hi: r.NormFloat64() + 1}
		}
		found, err := enclose.Range(context.Background(), p.Graph, whole(p), over, goal)
		if err != nil {
			t.Fatal(err)
		}
		plain := enclose.BoxRanges(p, p.Graph).Of(p.Outputs[0])
		outer, _ := enclose.Box(p)
		for range 10 {
			point := r.Point(outer)
			if want, err := oracle.Formula(p, point); err == nil && !(oracle.Near(want[0], found.Enclosure, 1) && oracle.Near(want[0], plain, 1)) {
				t.Fatalf("%s on %s: %v or %v misses %.17g at %v", p.Text, p.BoxText, found.Enclosure, plain, want[0], point)
			}
		}
	}
}

func TestRangeIsTight(t *testing.T) {
	for _, c := range []struct {
		text, box string
		lo, hi    float64
	}{
		{"x*(1-x)", "x=0:1", 0, 0.25},
		{"sin(x)+cos(x)", "x=0:100", -math.Sqrt2, math.Sqrt2},
		{"sqrt(1-x^2)", "x=-1:1", 0, 1},
		{"1/cosh(1000*(x-0.6))^6", "x=0:1", 0, 1},
		{"abs(x-0.3)-max(x,0.6)", "x=0:1", -0.6, -0.3},
		{"1/(x^2+x*y+y^2+0.1)", "x=-1:1,y=-1:1", 1 / 3.1, 10},
		{"x*y*z-x", "x=0:1,y=-1:1,z=1:2", -3, 1},
	} {
		p, over := parse(t, c.text, c.box)
		found, err := enclose.Range(context.Background(), p.Graph, whole(p), over, enclose.Goal{Tolerance: 1e-3, MaxCells: 5000})
		want := interval.Interval{Lo: c.lo, Hi: c.hi}
		if err != nil || !found.Enclosure.Widen(1e-14).Encloses(want) || !want.Widen(1.1e-3*want.Width()).Encloses(found.Enclosure) {
			t.Errorf("%s: found %v, %v; want %v", c.text, found, err, want)
		}
	}
}

func TestRangeRefusesMissingVariablesAndStopsWhenCancelled(t *testing.T) {
	p, over := parse(t, "x*y", "x=0:1,y=0:1")
	ctx, cancel := context.WithCancel(context.Background())
	if _, err := enclose.Range(ctx, p.Graph, whole(p), over[:1], enclose.Goal{}); err == nil {
		t.Error("y was not given, yet there is a range")
	}
	cancel()
	if _, err := enclose.Range(ctx, p.Graph, whole(p), over, enclose.Goal{}); err != context.Canceled {
		t.Errorf("got %v", err)
	}
}

func TestBoxesAreRoundedOutwardsAndInwards(t *testing.T) {
	p, _ := parse(t, "x", "x=0.1:0.3,y=-pi:e,z=1e-400:1/3")
	outer, inner := enclose.Box(p)
	for v, side := range p.Box {
		ends, _ := oracle.Terms(p.Graph, []formula.ID{side.Lo, side.Hi}, nil)
		if !oracle.Within(ends[0], interval.Interval{Lo: outer[v].Lo, Hi: inner[v].Lo}) || !oracle.Within(ends[1], interval.Interval{Lo: inner[v].Hi, Hi: outer[v].Hi}) {
			t.Errorf("%.20g is not between %v and %v", ends, inner[v], outer[v])
		}
	}
}
