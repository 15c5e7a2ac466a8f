package replay

import (
	"errors"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// maxCellSides limits one search's cells times its variables, and so its memory.
const maxCellSides = 4_000_000

// searched is an enclosure, with the ranges over which it holds.
type searched struct {
	over      []enclose.Variable
	enclosure interval.Interval
}

// bound encloses a sum of terms for step i. Where the search proves the step's aim, the aim is the
// result, so that a saved bound depends on the witness and not on the details of the search.
func (s *pass) bound(i int, sum []enclose.Term, aim interval.Interval) (interval.Interval, error) {
	step := &s.witness.Steps[i]
	var over []enclose.Variable
	var roots []formula.ID
	for _, id := range s.ids(step.Over) {
		over = append(over, enclose.Variable{ID: id, Range: s.ranges.Of(id)})
	}
	if before, ok := s.searched[i]; ok && slices.EqualFunc(before.over, over, func(a, b enclose.Variable) bool { return a.Range.Encloses(b.Range) }) {
		return before.enclosure, nil
	}
	if len(step.Span) == 2 {
		over[0].Range = over[0].Range.Hull(interval.Interval{Lo: step.Span[0], Hi: step.Span[1]})
	}
	over[0].Cuts = slices.Clone(step.Cuts)
	for v, cuts := range step.Grid[:min(len(step.Grid), len(over)-1)] {
		over[v+1].Cuts = slices.Sorted(slices.Values(cuts))
	}
	for _, term := range sum {
		roots = append(roots, term.ID)
	}
	for _, id := range s.graph.Cone(roots, s.ids(step.Over)) {
		if node := &s.graph.Nodes[id]; node.Op == formula.Curve && node.Args[0] == over[0].ID {
			over[0].Cuts = append(over[0].Cuts, node.Curve.(curve).cuts()...)
		}
	}
	slices.Sort(over[0].Cuts)
	goal := enclose.Goal{Within: &aim, Tolerance: 0.002, MaxCells: min(step.Cells, maxCellSides/len(over))}
	found, err := enclose.Range(s.ctx, s.graph, sum, over, goal)
	if err != nil {
		return interval.Entire(), err
	}
	s.searched[i] = searched{over, found.Enclosure.Hull(aim)}
	return s.searched[i].enclosure, nil
}

// search derives term = form + r, with r enclosed by branch and bound.
func (s *pass) search(i int) error {
	step := &s.witness.Steps[i]
	f := s.form(step.Form)
	rest, err := s.bound(i, f.minus(s.terms[step.Term]).scaled(-1).terms, interval.Interval{Lo: step.Lo, Hi: step.Hi}.Shift(step.Form.Offset))
	s.learn(s.terms[step.Term], form{f.terms, rest})
	return err
}

// narrow tightens a term's range by branch and bound.
func (s *pass) narrow(i int) error {
	step := &s.witness.Steps[i]
	id, aim := s.terms[step.Term], interval.Interval{Lo: step.Lo, Hi: step.Hi}
	if aim.Encloses(s.ranges.Of(id)) {
		return nil
	}
	enclosure, err := s.bound(i, single(id).terms, aim)
	s.ranges.Narrow(id, enclosure)
	return err
}

// product derives a rule for A·B. If A = a + α and B = b + β, then A·B = a·b + a·β + b·α + α·β.
func (s *pass) product(step *witness.Step) {
	over := s.ids(step.Over)
	alpha, beta := s.reduce(single(over[0]).minus(over[2]), false), s.reduce(single(over[1]).minus(over[3]), false)
	a, b := s.ranges.Of(over[2]), s.ranges.Of(over[3])
	s.ranges.Narrow(over[0], a.Add(alpha))
	s.ranges.Narrow(over[1], b.Add(beta))
	actual, ideal := s.factors(step)
	s.learn(actual, single(ideal).plus(a.Mul(beta).Add(b.Mul(alpha)).Add(alpha.Mul(beta))))
}

// identity derives term = Over[0], for a term in one of its known spellings. Both are defined on the box.
// With Over[1] = η, the base of pow is raised to at least η; that changes it only where both sides lie in [0, η^b].
func (s *pass) identity(step *witness.Step) error {
	g, id, over := s.graph, s.terms[step.Term], s.ids(step.Over)
	node, other := g.Nodes[id], over[0]
	var rest interval.Interval
	holds := false
	switch node.Op {
	case formula.Atan2:
		y, x := node.Args[0], node.Args[1]
		holds = other == g.DoubledAngle(y, x) || s.ranges.Of(x).Lo > 0 && other == g.RightAngle(y, x) ||
			s.ranges.Of(x).Hi < 0 && s.ranges.Of(y).Lo >= 0 && other == g.LeftAngle(y, x) ||
			s.ranges.Of(y).Lo > 0 && other == g.UprightAngle(y, x, 1) || s.ranges.Of(y).Hi < 0 && other == g.UprightAngle(y, x, -1)
	case formula.Mul, formula.Div, formula.Sqrt, formula.Power:
		holds = other == g.ExpOfLog(id)
	case formula.Log:
		split, ok := g.SplitLog(node.Args[0])
		holds = ok && other == split
	case formula.Pow:
		a, b := node.Args[0], node.Args[1]
		if holds = other == g.PowByLog(a, b); len(over) == 2 {
			floor := s.ranges.Of(over[1])
			holds = floor.Lo > 0 && s.ranges.Of(b).Lo > 0 && other == g.PowByLog(g.Apply(formula.Max, a, over[1]), b)
			rest = interval.Symmetric(floor.Pow(s.ranges.Of(b)).Hi)
		}
	}
	if !holds {
		return errors.New("the two terms are not known to be equal")
	}
	s.learn(id, single(other).plus(rest))
	return nil
}
