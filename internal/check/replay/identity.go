package replay

import (
	"errors"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// identity derives that a term equals one of its known spellings, or any term that exact algebra shows it to equal.
// Both are defined on the box.
// A floor η raises the base of pow(a, b) to at least η; that changes it only where both sides lie in [0, η^b].
func (s *pass) identity(step *witness.IdentityStep) error {
	g, id, other := s.graph, s.terms[step.Term], s.terms[step.Equal]
	node := g.Nodes[id]
	var rest interval.Interval
	holds := false
	switch node.Op {
	case formula.Atan2:
		y, x := node.Args[0], node.Args[1]
		holds = other == g.DoubledAngle(y, x) ||
			s.ranges.Of(x).Lo > 0 && other == g.RightAngle(y, x) ||
			s.ranges.Of(x).Hi < 0 && s.ranges.Of(y).Lo >= 0 && other == g.LeftAngle(y, x) ||
			s.ranges.Of(y).Lo >= 0 && other == g.UpperAngle(y, x) ||
			s.ranges.Of(y).Lo > 0 && other == g.UprightAngle(y, x, 1) ||
			s.ranges.Of(y).Hi < 0 && other == g.UprightAngle(y, x, -1)
	case formula.Mul, formula.Div, formula.Sqrt, formula.Power:
		holds = other == g.ExpOfLog(id)
	case formula.Log:
		split, ok := g.SplitLog(node.Args[0])
		holds = ok && other == split
	case formula.Pow:
		a, b := node.Args[0], node.Args[1]
		holds = other == g.PowByLog(a, b)
		if step.Floor != nil {
			eta := s.terms[*step.Floor]
			floor := s.ranges.Of(eta)
			holds = floor.Lo > 0 && s.ranges.Of(b).Lo > 0 && other == g.PowByLog(g.Apply(formula.Max, a, eta), b)
			rest = interval.Symmetric(floor.Pow(s.ranges.Of(b)).Hi)
		}
	}
	if !holds && step.Floor == nil {
		holds = equality.Proves(s.problem.WithGraph(g), s.ranges, id, other)
	}
	if !holds {
		return errors.New("the two terms are not known to be equal")
	}
	s.learn(id, single(other).plus(rest))
	return nil
}

// cases derives that a term equals another, by exact algebra on each side of a margin.
func (s *pass) cases(step *witness.CasesStep) error {
	const maxAdded = 2_000_000 // terms that all the steps may add to the graph, which limits their memory
	if len(s.graph.Nodes) > len(s.rank)+maxAdded {
		return errors.New("the cases have too many terms")
	}
	id, other := s.terms[step.Term], s.terms[step.Equal]
	if s.plain == nil {
		s.plain = enclose.BoxRanges(s.problem, s.graph)
	}
	if !equality.ProvesByCases(s.problem.WithGraph(s.graph), s.plain, id, other, s.terms[step.Margin]) {
		return errors.New("the two terms are not known to be equal in both cases")
	}
	s.learn(id, single(other))
	return nil
}
