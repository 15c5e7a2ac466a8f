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
	enclosure profile
}

// variables returns a step's variables with their ranges.
func (s *pass) variables(b *witness.Bisection) (over []enclose.Variable) {
	for _, id := range s.ids(b.Variables) {
		over = append(over, enclose.Variable{ID: id, Range: s.ranges.Of(id)})
	}
	return over
}

// bound encloses a sum of terms of a graph, on each cell of a partition of the first variable. Where the search proves a cell's aim,
// the aim is the result, so that a saved bound depends on the witness and not on the details of the search.
func (s *pass) bound(g *formula.Graph, over []enclose.Variable, b *witness.Bisection, sum []enclose.Term, aims profile) (profile, error) {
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
	region := s.region
	if g != s.graph {
		region = nil
	}
	enclosure := uniform(aims.on, interval.Entire())
	for i, aim := range aims.bounds {
		cell := slices.Clone(over)
		cell[0].Range = aims.on.clip(first.Range, i)
		goal := enclose.Goal{Within: &aim, Tolerance: missedAimMargin, MaxCells: min(b.MaxCells, maxCellSides/len(over))}
		found, err := enclose.RangeIn(s.ctx, region, g, sum, cell, goal)
		if err != nil {
			return enclosure, err
		}
		enclosure.bounds[i] = found.Enclosure.Hull(aim)
	}
	s.searched[b] = searched{over, enclosure}
	return enclosure, nil
}

// search derives term = form + r, with r enclosed by branch and bound. The step may name a partition of its first variable.
func (s *pass) search(step *witness.SearchStep, by []*partition) error {
	id, f := s.terms[step.Term], s.form(step.Form)
	over := s.variables(&step.Bisection)
	on, err := s.partitionFor(by, 0, over[0].ID)
	if err != nil {
		return err
	}
	aims := uniform(on, step.Aim.Shift(step.Form.Offset))
	for i, room := range step.Room[:min(len(step.Room), on.cells())] {
		aims.bounds[i] = step.Aim.Scale(room).Shift(step.Form.Offset)
	}
	rest, err := s.bound(s.graph, over, &step.Bisection, f.minus(id).scaled(-1).terms, aims)
	s.learnOn(id, f, rest)
	return err
}

// narrow tightens a term's range by branch and bound.
func (s *pass) narrow(step *witness.RangeStep) error {
	id := s.terms[step.Term]
	if step.Aim.Encloses(s.ranges.Of(id)) {
		return nil
	}
	enclosure, err := s.bound(s.graph, s.variables(&step.Bisection), &step.Bisection, single(id).terms, uniform(undivided, step.Aim))
	s.ranges.Narrow(id, enclosure.hull())
	return err
}
