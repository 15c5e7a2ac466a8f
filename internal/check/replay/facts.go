package replay

import (
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

const (
	maxCellSides    = 4_000_000 // limits one search's cells times its variables, and so its memory
	missedAimMargin = 0.002     // a search whose aim is false stops within this share of the values that it has seen
)

// searched is an enclosure, with the ranges over which it holds.
type searched struct {
	over      []enclose.Variable
	enclosure interval.Interval
}

// bound encloses a sum of terms, over the ranges of a step's variables.
func (s *pass) bound(b *witness.Bisection, sum []enclose.Term, aim interval.Interval) (interval.Interval, error) {
	var over []enclose.Variable
	for _, id := range s.ids(b.Variables) {
		over = append(over, enclose.Variable{ID: id, Range: s.ranges.Of(id)})
	}
	return s.boundIn(s.graph, over, b, sum, aim)
}

// boundIn is bound in any graph. Where the search proves the aim, the aim is the
// result, so that a saved bound depends on the witness and not on the details of the search.
func (s *pass) boundIn(
	g *formula.Graph, over []enclose.Variable, b *witness.Bisection, sum []enclose.Term, aim interval.Interval,
) (interval.Interval, error) {
	covers := func(a, b enclose.Variable) bool { return a.Range.Encloses(b.Range) }
	if before, ok := s.searched[b]; ok && slices.EqualFunc(before.over, over, covers) {
		return before.enclosure, nil
	}
	first := &over[0]
	if b.Span != nil {
		first.Range = first.Range.Hull(*b.Span)
	}
	for v := range min(len(b.Cuts), len(over)) {
		over[v].Cuts = slices.Clone(b.Cuts[v])
	}
	var roots, variables []formula.ID
	for _, v := range over {
		variables = append(variables, v.ID)
	}
	for _, term := range sum {
		roots = append(roots, term.ID)
	}
	for _, id := range g.Cone(roots, variables) {
		if node := &g.Nodes[id]; node.Op == formula.Curve && node.Args[0] == first.ID {
			first.Cuts = append(first.Cuts, node.Curve.(curve).cuts()...)
		}
	}
	for _, v := range over {
		slices.Sort(v.Cuts)
	}
	goal := enclose.Goal{Within: &aim, Tolerance: missedAimMargin, MaxCells: min(b.MaxCells, maxCellSides/len(over))}
	found, err := enclose.Range(s.ctx, g, sum, over, goal)
	if err != nil {
		return interval.Entire(), err
	}
	s.searched[b] = searched{over, found.Enclosure.Hull(aim)}
	return s.searched[b].enclosure, nil
}

// search derives term = form + r, with r enclosed by branch and bound.
func (s *pass) search(step *witness.SearchStep) error {
	id, f := s.terms[step.Term], s.form(step.Form)
	rest, err := s.bound(&step.Bisection, f.minus(id).scaled(-1).terms, step.Aim.Shift(step.Form.Offset))
	s.learn(id, form{f.terms, rest})
	return err
}

// narrow tightens a term's range by branch and bound.
func (s *pass) narrow(step *witness.RangeStep) error {
	id := s.terms[step.Term]
	if step.Aim.Encloses(s.ranges.Of(id)) {
		return nil
	}
	enclosure, err := s.bound(&step.Bisection, single(id).terms, step.Aim)
	s.ranges.Narrow(id, enclosure)
	return err
}

// product derives a rule for A·B. If A = a + α and B = b + β, then A·B = a·b + a·β + b·α + α·β.
func (s *pass) product(step *witness.ProductStep) {
	computed, meant := s.ids(step.Computed[:]), s.ids(step.Meant[:])
	alpha := s.reduce(single(computed[0]).minus(meant[0]), false)
	beta := s.reduce(single(computed[1]).minus(meant[1]), false)
	a, b := s.ranges.Of(meant[0]), s.ranges.Of(meant[1])
	s.ranges.Narrow(computed[0], a.Add(alpha))
	s.ranges.Narrow(computed[1], b.Add(beta))
	s.learn(s.productOf(step.Computed), single(s.productOf(step.Meant)).plus(a.Mul(beta).Add(b.Mul(alpha)).Add(alpha.Mul(beta))))
}
