package enclose

import (
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Region is what a problem's conditions say of its domain, the part of the box where they all hold. Every < is read as ≤.
// A nil Region is the whole box. It serves one goroutine.
//
// The terms of each condition must be defined wherever the conditions before it hold, which package domain proves.
// So at a point of the domain all are defined, and their enclosures hold.
type Region struct {
	Facts    []Fact // each follows from the conditions
	Expander *algebra.Expander

	problem *formula.Problem
	graph   *formula.Graph
	box     []interval.Interval // contains the domain
	plain   *Ranges             // on the whole box

	readers map[formula.ID][]int    // the small conditions that read each term
	byShape map[algebra.Shape][]int // the facts that have a margin of each shape
	values  map[formula.ID]Set
}

// A search takes account of only a few small conditions, so that the work of many searches stays linear in the size of the problem.
const maxConditionTerms, maxConditionsPerSearch = 100, 16

// NewRegion returns the region of a problem, for a graph that extends the problem's. It is nil if there are no conditions.
func NewRegion(p *formula.Problem, g *formula.Graph) *Region {
	if len(p.Conditions) == 0 {
		return nil
	}
	r := &Region{
		problem: p, graph: g, Expander: algebra.NewExpander(g), plain: BoxRanges(p.Under(nil), g),
		readers: map[formula.ID][]int{}, byShape: map[algebra.Shape][]int{}, values: map[formula.ID]Set{},
	}
	for k, c := range p.Conditions {
		r.Facts = append(r.Facts, r.factOf(c).Conjuncts()...)
		if terms := g.Cone(formula.Compared(c), nil); len(terms) <= maxConditionTerms {
			for _, id := range terms {
				r.readers[id] = append(r.readers[id], k)
			}
		}
	}
	for k, f := range r.Facts {
		r.index(k, f)
	}
	r.box, _ = Box(p)
	for i := range r.box {
		r.box[i], _ = r.Values(formula.ID(i)).Clip(r.box[i])
	}
	for i, side := range r.box {
		if f := r.Over([]formula.ID{formula.ID(i)}); f != nil && side.IsFinite() {
			r.box[i] = side.Intersect(interval.Interval{Lo: f.Edge(side.Lo, side.Hi), Hi: f.Edge(side.Hi, side.Lo)})
		}
	}
	return r
}

// DomainBox returns floats around the problem's domain.
func DomainBox(p *formula.Problem) []interval.Interval {
	if r := NewRegion(p, p.Graph); r != nil {
		return r.box
	}
	outer, _ := Box(p)
	return outer
}

// Over returns a filter of cells whose variables are any terms, or nil if the conditions say nothing of those.
// An input that a condition reads besides them may be anywhere in its range.
func (r *Region) Over(variables []formula.ID) *Filter {
	if r == nil {
		return nil
	}
	var chosen []int
	for _, id := range variables {
		chosen = append(chosen, r.readers[id][:min(len(r.readers[id]), maxConditionsPerSearch)]...)
	}
	if chosen == nil && !slices.ContainsFunc(variables, func(id formula.ID) bool { return r.Values(id) != nil }) {
		return nil
	}
	slices.Sort(chosen)
	var conditions []formula.Condition
	for _, k := range slices.Compact(chosen) {
		conditions = append(conditions, r.problem.Conditions[k])
	}
	return r.Filter(conditions, variables)
}

// Whole returns a filter of cells of the box, which knows every condition.
func (r *Region) Whole() *Filter {
	if r == nil {
		return nil
	}
	return r.Filter(r.problem.Conditions, r.problem.InputIDs())
}

// AsWritten is Whole, but a cell is Inside only if each < holds strictly. A proof may cover more points than it was asked to,
// but a counterexample must be one of those asked for: x = −1 does not meet max(x, 0) > 0, nor does x = 0 meet x > 0.
func (r *Region) AsWritten() *Filter {
	f := r.Whole()
	if f != nil {
		f.written = r.problem.Comparisons()
	}
	return f
}
