package enclose

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Filter tells how cells lie to a domain, by some of its conditions. A nil Filter has none. It serves one goroutine.
type Filter struct {
	all     formula.Condition
	program *Program            // of the two sides of each comparison
	values  []Set               // for each variable
	others  []interval.Interval // the ranges of the inputs that the conditions read besides the variables
	written []formula.Condition // the comparisons, if Inside is to heed which are strict

	cell, sides           []interval.Interval
	variables, sideModels []taylor.Model
}

// Filter returns a filter by some of the region's conditions, for cells whose variables are the given terms.
func (r *Region) Filter(conditions []formula.Condition, variables []formula.ID) *Filter {
	roots := formula.Compared(conditions...)
	f := &Filter{
		all:   formula.Condition{Kind: formula.All, Parts: conditions},
		sides: make([]interval.Interval, len(roots)), sideModels: make([]taylor.Model, len(roots)),
	}
	isVariable := map[formula.ID]bool{}
	for _, id := range variables {
		f.values, isVariable[id] = append(f.values, r.Values(id)), true
	}
	variables = slices.Clone(variables)
	for _, id := range r.graph.Cone(roots, variables) {
		if r.graph.Nodes[id].Op == formula.Input && !isVariable[id] {
			variables, f.others = append(variables, id), append(f.others, r.box[id])
		}
	}
	f.program, _ = NewProgram(r.graph, roots, variables) // a condition reads only inputs, and those are all variables now
	return f
}

// Place is how a cell lies to a filter's conditions.
type Place int

// The places, in rising order of how much holds.
const (
	Outside  Place = iota // the cell has no point of the domain
	Unplaced              // neither of the others is shown
	Inside                // the conditions hold all over the cell
)

// Place places a cell by plain intervals.
func (f *Filter) Place(cell []interval.Interval) Place {
	if f == nil {
		return Inside
	}
	for v, set := range f.values {
		if _, meets := set.Clip(cell[v]); !meets {
			return Outside
		}
	}
	f.cell = append(append(f.cell[:0], cell...), f.others...)
	if !f.program.Intervals(f.sides, f.cell) {
		return Outside
	}
	place, _ := Decide(f.all, func(k int) interval.Interval {
		margin := f.sides[2*k+1].Sub(f.sides[2*k])
		if f.written != nil && f.written[k].Strict && margin.Lo == 0 {
			return interval.Entire()
		}
		return margin
	})
	return place
}

// Decide places a cell, given an enclosure on it of each comparison's margin: its greater side less its lesser. They are numbered
// from left to right. It also returns the comparisons in doubt that hold at each point of the cell where the condition does.
func Decide(c formula.Condition, margin func(k int) interval.Interval) (Place, []int) {
	next := 0
	var decide func(c formula.Condition) (Place, []int)
	decide = func(c formula.Condition) (Place, []int) {
		if c.Kind == formula.Comparison {
			next++
			switch x := margin(next - 1); {
			case x.Hi < 0:
				return Outside, nil
			case x.Lo >= 0:
				return Inside, nil
			}
			return Unplaced, []int{next - 1}
		}
		least, most, possible := Inside, Outside, 0
		var binding []int
		for _, part := range c.Parts {
			place, own := decide(part)
			least, most = min(least, place), max(most, place)
			if place != Outside {
				binding, possible = append(binding, own...), possible+1
			}
		}
		switch {
		case c.Kind == formula.All:
			return least, binding
		case possible == 1:
			return most, binding
		}
		return most, nil
	}
	return decide(c)
}

// Clip returns a cell without the ends of its sides that hold no value of the variables in the domain.
func (f *Filter) Clip(cell []interval.Interval) []interval.Interval {
	if f == nil {
		return cell
	}
	cell = slices.Clone(cell)
	for v, set := range f.values {
		cell[v], _ = set.Clip(cell[v])
	}
	return cell
}

// Edge is for a filter in one variable. It returns a value between two, as near to the second as it can,
// such that the domain has no point from the first up to but short of it.
func (f *Filter) Edge(from, to float64) float64 {
	const trials = 128 // enough for a step to halve down to rounding, with a move for each halving
	step := to/2 - from/2
	if f.Place([]interval.Interval{interval.Point(from)}) != Outside {
		return from
	}
	for range trials {
		next := min(max(from+step, min(from, to)), max(from, to))
		if f.Place([]interval.Interval{interval.Point(from).Hull(interval.Point(next))}) == Outside {
			from = next
		} else {
			step /= 2
		}
	}
	return from
}

// Boundary holds models of terms that are at least 0 at the points of the domain in one cell.
type Boundary []taylor.Model

// Boundary returns that of a cell, given a model of each variable. It reports false if the cell is outside the domain.
func (f *Filter) Boundary(a *taylor.Arena, variables []taylor.Model) (Boundary, bool) {
	if f == nil {
		return nil, true
	}
	f.cell = f.cell[:0]
	for _, m := range variables {
		f.cell = append(f.cell, m.Range)
	}
	if place := f.Place(f.cell); place != Unplaced {
		return nil, place == Inside
	}
	f.variables = append(f.variables[:0], variables...)
	for _, x := range f.others {
		f.variables = append(f.variables, a.Constant(x))
	}
	if !f.program.Models(a, f.sideModels, f.variables) {
		return nil, false
	}
	var margins, boundary Boundary
	place, binding := Decide(f.all, func(k int) interval.Interval {
		margins = append(margins, a.Sub(f.sideModels[2*k+1], f.sideModels[2*k]))
		return margins[k].Range
	})
	for _, k := range binding {
		boundary = append(boundary, margins[k])
	}
	return boundary, place != Outside
}

// Narrow returns a model whose range need hold only at the cell's points of the domain.
//
// There each margin g is at least 0, so m ≥ m − Σ λ·g and m ≤ m + Σ μ·g for any λ, μ ≥ 0. With multipliers that cancel the slope of m
// across the boundary, the bound is loose by the square of the cell's width, and not by the width itself.
func (b Boundary) Narrow(a *taylor.Arena, m taylor.Model) taylor.Model {
	below, above := m, m
	shifted := func(m, g taylor.Model, by float64) taylor.Model {
		if by == 0 {
			return m
		}
		return a.Combine(interval.Interval{}, []interval.Interval{interval.One, interval.Point(by)}, []taylor.Model{m, g})
	}
	for _, g := range b {
		below = shifted(below, g, -multiplier(a.Variables(), below, g, 1))
		above = shifted(above, g, multiplier(a.Variables(), above, g, -1))
	}
	return m.Within(interval.Interval{Lo: below.Range.Lo, Hi: above.Range.Hi})
}

// multiplier returns the λ ≥ 0 that makes the least value of the linear part of sign·m − λ·g greatest.
// That value is concave in λ, and bends where a slope of the difference is 0.
func multiplier(variables int, m, g taylor.Model, sign float64) float64 {
	type bend struct{ at, fall float64 }
	var bends []bend
	gain := -g.C[0] - g.Err
	for v := 1; v <= variables; v++ {
		if at := sign * m.C[v] / g.C[v]; at > 0 && at <= math.MaxFloat64 {
			bends, gain = append(bends, bend{at, 2 * math.Abs(g.C[v])}), gain+math.Abs(g.C[v])
		} else {
			gain -= math.Abs(g.C[v])
		}
	}
	slices.SortFunc(bends, func(a, b bend) int { return cmp.Compare(a.at, b.at) })
	best := 0.0
	for _, b := range bends {
		if gain > 0 {
			best, gain = b.at, gain-b.fall
		}
	}
	return best
}
