package enclose

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Term is one part of a weighted sum.
type Term = formula.Term

// Variable is a term that a search takes as free within a range.
type Variable struct {
	ID    formula.ID
	Range interval.Interval
	Cuts  []float64 // in rising order; a cell is split at these first
}

// Goal says when a search may stop. It affects only how tight the result is.
type Goal struct {
	// Within, if set, is an enclosure that is good enough.
	Within *interval.Interval
	// Tolerance is how far, as a share of their spread, the enclosure may exceed the values seen.
	Tolerance float64
	MaxCells  int
}

// Found is the result of a search.
type Found struct {
	Enclosure interval.Interval // proved
	Seen      interval.Interval // about the least and greatest values met; it proves nothing
	Cells     int
}

// Order returns a degree of Taylor model that suits so many variables.
func Order(variables int) int {
	if variables < len(orders) {
		return orders[variables]
	}
	return 1
}

// orders falls with the number of variables, since a model of order k in n of them has (n+k)!/(n!·k!) coefficients.
var orders = []int{1, 6, 6, 5, 4, 3, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2}

// These affect only the work and the tightness of a search.
const (
	refineParts = 24 // into which a cell's polynomial may be bisected alone
	hintAspect  = 64 // a side that is this many times thinner than another is not halved again

	// A target leaves room for rounding: so many widths of the enclosure at a point, and a share of the values.
	pointWidths   = 64
	roundingShare = 0x1p-46

	// A model is all rounding if halving left most of its remainder, which is tiny beside its terms and is most of its bound.
	stalledShare  = 0.95
	tinyRemainder = 1e-11
	flatWidth     = 2.5 // in remainders; a constant polynomial gives 2
)

// Range encloses a weighted sum of terms by branch and bound. However the work ends, the cells that were
// accepted and those left over cover the variables' ranges, so the hull of their bounds is an enclosure.
func Range(ctx context.Context, g *formula.Graph, sum []Term, over []Variable, goal Goal) (Found, error) {
	return RangeIn(ctx, nil, g, sum, over, goal)
}

// RangeIn is Range for the points of a region of the same graph. It drops the cells that hold none, and if that is all
// of them the enclosure is interval.EmptyHull.
func RangeIn(ctx context.Context, r *Region, g *formula.Graph, sum []Term, over []Variable, goal Goal) (Found, error) {
	s, err := newSearch(r, g, sum, over, goal)
	if err != nil {
		return Found{}, err
	}
	queue := []cell{{s.whole, interval.Entire(), math.Inf(1)}}
	enclosure := interval.EmptyHull
	for ; len(queue) > 0; queue = queue[1:] {
		if s.cells%64 == 0 && ctx.Err() != nil { // asking takes a lock, so not for every cell
			return Found{}, ctx.Err()
		}
		c := queue[0]
		v, at := s.visit(&c)
		if v < 0 {
			enclosure = enclosure.Hull(c.bound)
			continue
		}
		below, above := Halves(c.sides, v, at)
		queue = append(queue, cell{below, c.bound, c.err}, cell{above, c.bound, c.err})
	}
	if !(enclosure.Lo <= enclosure.Hi) && (r == nil || enclosure != interval.EmptyHull) {
		enclosure = interval.Entire()
	}
	return Found{enclosure, s.seen, s.cells}, nil
}

// cell is a part of the variables' ranges. It starts with its parent's bound and remainder.
type cell struct {
	sides []interval.Interval
	bound interval.Interval // contains the sum
	err   float64           // the remainder of its model
}

// visit may tighten a cell's bound. It returns the variable to split and where, or −1 if the bound is to stand.
func (s *search) visit(c *cell) (variable int, at float64) {
	if s.cells >= max(s.goal.MaxCells, 1) {
		return -1, 0
	}
	// A cell with a cut in it is split unseen. In one variable that is free, since n cuts make only n+1 cells.
	// In more it counts as work, and the whole is looked at first in case that is enough.
	variable, at = s.cutOf(c.sides)
	if variable >= 0 && len(s.over) == 1 {
		return variable, at
	}
	s.cells++
	if variable >= 0 && s.cells > 1 {
		return variable, at
	}
	var defined bool
	c.sides = s.filter.Clip(c.sides)
	c.bound, defined = s.bound(c.sides, c.bound)
	switch {
	case !defined || s.target().Encloses(c.bound):
		return -1, 0
	case s.isAllRounding(c.err):
		s.roundingFloor = s.roundingFloor.Hull(c.bound.Widen(s.last.Err / 8)) // its neighbours' rounding differs a little
		return -1, 0
	}
	c.err = s.last.Err
	if variable >= 0 {
		return variable, at
	}
	return s.splitOf(c.sides)
}

type search struct {
	goal    Goal
	over    []Variable
	whole   []interval.Interval
	weights []interval.Interval
	program *Program
	filter  *Filter
	arena   *taylor.Arena
	terms   []taylor.Model
	values  []interval.Interval

	cells         int
	last          taylor.Model // of the sum on the last cell
	seen          interval.Interval
	roundingFloor interval.Interval // what rounding has forced into the result, so that other cells need do no better
	pointWidth    float64           // the least width of the sum's enclosure at a point, which no splitting can beat
}

func newSearch(r *Region, g *formula.Graph, sum []Term, over []Variable, goal Goal) (*search, error) {
	s := &search{
		goal: goal, over: over, seen: interval.EmptyHull, roundingFloor: interval.EmptyHull,
		arena: taylor.NewArena(taylor.SpaceOf(len(over), Order(len(over)))),
		terms: make([]taylor.Model, len(sum)), values: make([]interval.Interval, len(sum)),
	}
	var roots, variables []formula.ID
	for _, term := range sum {
		roots, s.weights = append(roots, term.ID), append(s.weights, term.Weight)
	}
	for _, v := range over {
		variables, s.whole = append(variables, v.ID), append(s.whole, v.Range)
	}
	var err error
	s.program, err = NewProgram(g, roots, variables)
	if err == nil {
		s.program.Confine(r)
		s.filter = r.Over(variables)
	}
	return s, err
}

// target is what a cell's bound must lie in.
func (s *search) target() interval.Interval {
	margin := float64(s.goal.Tolerance*max(s.seen.Hi-s.seen.Lo, 0)) + float64(pointWidths*s.pointWidth) +
		float64(roundingShare*min(s.seen.Mag(), s.last.Range.Mag(), math.MaxFloat64))
	target := interval.Interval{Lo: s.seen.Lo - margin, Hi: s.seen.Hi + margin}
	if within := s.goal.Within; within != nil {
		if !(s.seen.Lo < within.Lo) {
			target.Lo = within.Lo
		}
		if !(s.seen.Hi > within.Hi) {
			target.Hi = within.Hi
		}
	}
	return target.Hull(s.roundingFloor)
}

// see records a value that lies in the given interval, at the end that claims least.
func (s *search) see(value interval.Interval) {
	s.seen = interval.Interval{Lo: min(s.seen.Lo, value.Hi), Hi: max(s.seen.Hi, value.Lo)}
}

// bound encloses the sum on a cell. If it is defined nowhere there, or the cell is outside the region, the bound is empty.
func (s *search) bound(sides []interval.Interval, inherited interval.Interval) (bound interval.Interval, defined bool) {
	if s.holdsExactly(sides) {
		return *s.goal.Within, true
	}
	if !s.program.ModelsOn(s.arena, s.terms, sides) {
		return interval.EmptyHull, false
	}
	boundary, meets := s.filter.Boundary(s.arena, s.program.Variables(len(sides)))
	if !meets {
		return interval.EmptyHull, false
	}
	m := boundary.Narrow(s.arena, s.arena.Combine(interval.Interval{}, s.weights, s.terms).Within(inherited))
	s.last = m
	if s.goal.Within == nil {
		s.seeCorners(sides, m)
	}
	bound, lowest, highest := s.arena.Refine(m, s.target(), refineParts)
	for _, met := range []taylor.Extreme{lowest, highest} {
		if s.seemsInside(sides, met.At) {
			s.see(bound)
			s.see(interval.Point(met.Value).Widen(m.Err))
		}
	}
	return bound, true
}

// seemsInside reports whether a point of a cell, in scaled variables, may be in the region.
func (s *search) seemsInside(sides []interval.Interval, scaled []float64) bool {
	if s.filter == nil {
		return true
	}
	point := make([]interval.Interval, len(sides))
	for v, side := range sides {
		point[v] = interval.Point(side.Mid() + float64(scaled[v]*side.Rad()))
	}
	return s.filter.Place(point) != Outside
}

// holdsExactly reports whether the goal is a single value, and the sum has that value all over a cell in one variable.
// A Taylor model cannot show this, since it always allows for rounding. An affine sum has it if both ends do.
func (s *search) holdsExactly(sides []interval.Interval) bool {
	want := s.goal.Within
	if want == nil || want.Lo != want.Hi || len(sides) != 1 || !sides[0].IsFinite() || !s.program.affineOn(sides) {
		return false
	}
	for _, end := range []float64{sides[0].Lo, sides[0].Hi} {
		if sum, defined := s.sumOn([]interval.Interval{interval.Point(end)}); !defined || !want.Encloses(sum) {
			return false
		}
	}
	return true
}

// sumOn encloses the sum by plain intervals, which keep an exact result exact.
func (s *search) sumOn(sides []interval.Interval) (sum interval.Interval, defined bool) {
	if !s.program.Intervals(s.values, sides) {
		return interval.EmptyHull, false
	}
	for k, value := range s.values {
		sum = sum.Add(value.Mul(s.weights[k]))
	}
	return sum, true
}

// isAllRounding reports whether the last cell's model, in one variable, is all rounding, which halving does not shrink.
func (s *search) isAllRounding(parentErr float64) bool {
	size := 0.0
	for k, term := range s.terms {
		size += float64(term.Range.Mag() * s.weights[k].Mag())
	}
	err := s.last.Err
	return len(s.over) == 1 && err > stalledShare*parentErr && err < tinyRemainder*size && s.last.Bound().Width() < flatWidth*err
}

// seeCorners looks at the two corners to which the slope points, where a monotone term has its extremes.
func (s *search) seeCorners(sides []interval.Interval, m taylor.Model) {
	corner := make([]interval.Interval, len(sides))
	for _, sign := range []float64{-1, 1} {
		for v, side := range sides {
			corner[v] = interval.Point(side.Lo)
			if sign*m.C[1+v] > 0 || m.C[1+v] == 0 && sign > 0 {
				corner[v] = interval.Point(side.Hi)
			}
		}
		if !s.pullIn(corner, sides) {
			continue
		}
		if sum, defined := s.sumOn(corner); defined {
			s.see(sum)
			if sum.IsFinite() && (s.pointWidth == 0 || sum.Width() < s.pointWidth) {
				s.pointWidth = sum.Width()
			}
		}
	}
}

// pullIn moves a corner that is outside the region along its cell's diagonal, to the boundary. It reports false if it finds none.
func (s *search) pullIn(corner, sides []interval.Interval) bool {
	const halvings = 12
	if s.filter.Place(corner) != Outside {
		return true
	}
	outside := slices.Clone(corner)
	isOutside := func(share float64) bool {
		for v, side := range sides {
			corner[v] = interval.Point(outside[v].Lo + float64(2*share*(side.Mid()-outside[v].Lo)))
		}
		return s.filter.Place(corner) == Outside
	}
	share := 1.0
	if isOutside(share) {
		return false
	}
	for k := 1; k <= halvings; k++ {
		if nearer := share - math.Ldexp(1, -k); !isOutside(nearer) {
			share = nearer
		}
	}
	return !isOutside(share)
}

// cutOf returns the middle one of the cuts inside a cell, or −1.
func (s *search) cutOf(sides []interval.Interval) (variable int, at float64) {
	for v, side := range sides {
		cuts := s.over[v].Cuts
		first, _ := slices.BinarySearch(cuts, interval.NextUp(side.Lo))
		end, _ := slices.BinarySearch(cuts, side.Hi)
		if first < end {
			if at := cuts[(first+end)/2]; side.Lo < at && at < side.Hi {
				return v, at
			}
		}
	}
	return -1, 0
}

// splitOf prefers the variable with most curvature, if the model is accurate enough to show which that is.
func (s *search) splitOf(sides []interval.Interval) (variable int, at float64) {
	hint := -1
	if len(sides) > 1 && s.last.Err < s.last.Range.Width()/4 {
		hint = s.last.Heaviest(2)
	}
	return Split(sides, s.whole, hint)
}

// Split chooses where to halve a cell: along the hinted variable, unless that side is already far
// thinner than another, and otherwise along the side that is widest for its range. It returns −1 if no side can be halved.
func Split(sides, whole []interval.Interval, hint int) (variable int, at float64) {
	share := func(v int) float64 {
		if mid := sides[v].Mid(); sides[v].IsFinite() && sides[v].Lo < mid && mid < sides[v].Hi {
			return max(sides[v].Rad()/whole[v].Rad(), math.SmallestNonzeroFloat64)
		}
		return 0
	}
	variable, widest := -1, 0.0
	for v := range sides {
		if share(v) > widest {
			variable, widest = v, share(v)
		}
	}
	if variable < 0 {
		return -1, 0
	}
	if hint >= 0 && share(hint) > widest/hintAspect {
		variable = hint
	}
	return variable, sides[variable].Mid()
}

// Halves returns the two parts of a cell that is cut in one variable.
func Halves(sides []interval.Interval, variable int, at float64) (below, above []interval.Interval) {
	below, above = slices.Clone(sides), slices.Clone(sides)
	below[variable].Hi, above[variable].Lo = at, at
	return below, above
}
