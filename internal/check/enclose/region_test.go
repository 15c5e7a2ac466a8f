package enclose_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func problemWhere(t *testing.T, text, box string, where ...string) *formula.Problem {
	t.Helper()
	p, err := formula.Parse(text, box, where...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func searchIn(t *testing.T, p *formula.Problem, ranges *enclose.Ranges, id formula.ID, variables []formula.ID, cells int) interval.Interval {
	t.Helper()
	var over []enclose.Variable
	for _, v := range variables {
		over = append(over, enclose.Variable{ID: v, Range: ranges.Of(v)})
	}
	found, err := enclose.RangeIn(t.Context(), ranges.Region(), p.Graph, []enclose.Term{{ID: id, Weight: interval.One}}, over, enclose.Goal{MaxCells: cells})
	if err != nil {
		t.Fatal(err)
	}
	return found.Enclosure
}

// All that is derived from conditions must hold at each point of the domain, and a point must be placed on the right side.
func TestRegionsHoldTheirPoints(t *testing.T) {
	var tally oracle.Tally
	oracle.Seeds(t, 150, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		inputs := 1 + r.IntN(3)
		condition, term := r.Condition(inputs)
		text := fmt.Sprintf("%[1]s; 2-%[1]s/3; exp(%[1]s)+x; sin(3*x); abs(%[1]s)^2+sqrt(abs(x))^3", term)
		p := problemWhere(t, text, r.Box(inputs), condition)
		ranges := enclose.BoxRanges(p, p.Graph)
		searched := map[formula.ID]interval.Interval{
			p.Outputs[2]: searchIn(t, p, ranges, p.Outputs[2], p.InputIDs(), 12),
			p.Outputs[3]: searchIn(t, p, ranges, p.Outputs[3], []formula.ID{0}, 12),
			p.Outputs[1]: searchIn(t, p, ranges, p.Outputs[1], p.Outputs[:1], 12),
		}
		_, inner := enclose.Box(p)
		filter, projector, terms := ranges.Region().Whole(), enclose.NewProjector(p), p.Terms()
		for k := range 12 {
			point := r.Point(inner)
			pulled := k%2 == 0 && projector.Pull(point)
			var cell []interval.Interval
			for _, x := range point {
				cell = append(cell, interval.Point(x))
			}
			inside, place := oracle.InDomain(p, oracle.Numbers(point)), filter.Place(cell)
			if inside && place == enclose.Outside || !inside && (pulled || place == enclose.Inside) {
				t.Fatalf("seed %d: %s is %v at %v, which has the place %d", seed, condition, inside, point, place)
			}
			values, err := oracle.Terms(p.Graph, terms, oracle.Numbers(point))
			if !inside || err != nil {
				continue
			}
			tally.Add("points")
			for i, id := range terms {
				bound, wasSearched := searched[id]
				if !oracle.Near(values[i], ranges.Of(id), 1) || wasSearched && !oracle.Near(values[i], bound, 1) {
					t.Fatalf("seed %d: where %s, %s is %.17g at %v, not in %v and %v", seed, condition, p.Describe(id), values[i], point, ranges.Of(id), bound)
				}
			}
		}
	})
	if tally.Count("points") == 0 {
		t.Error("no point was in its domain")
	}
}

func TestConditionsNarrowRanges(t *testing.T) {
	for _, c := range []struct {
		term, where string
		lo, hi      float64
	}{
		{"1-y-x", "x+y<=1", 0, 5}, {"(2*y+2*x)/3", "abs(x+y)<=1.5", -1, 1}, {"x", "x^2+y^2<=1", -1, 1}, {"y*y+x^2", "1<=hypot(x,y)<=1.5", 1, 2.25},
		{"x-y", "x>=y+3 or y-1<=x<=y", -1, 4}, {"x", "exp(x)>=1", 0, 2}, {"(x+y)^2-2*x*y", "x^2+y^2<=pi", -2 * math.Pi, math.Pi},
	} {
		p := problemWhere(t, c.term, "x=-2:2,y=-2:2", c.where)
		if got := enclose.BoxRanges(p, p.Graph).Of(p.Outputs[0]); !(math.Abs(got.Lo-c.lo)+math.Abs(got.Hi-c.hi) < 1e-9) {
			t.Errorf("where %s, %s is in %v", c.where, c.term, got)
		}
	}
	// The greatest value lies on the boundary. Dropping cells alone would need thousands to come so near.
	p := problemWhere(t, "x*y", "x=0:1,y=0:1", "x+y<=0.9")
	if got := searchIn(t, p, enclose.BoxRanges(p, p.Graph), p.Outputs[0], p.InputIDs(), 300); !(0.2025 <= got.Hi && got.Hi < 0.20252) {
		t.Errorf("x*y is in %v", got)
	}
}
