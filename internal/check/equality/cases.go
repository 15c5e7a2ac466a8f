package equality

import (
	"math/big"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// This file proves equalities in two cases: where a margin m is above 0, and where it is not.
//
// Select, abs, min and max each choose by the sign of one term, their gap. In each case, a gap that is m times a factor
// of one sign has a known sign, so the operation can give way to its choice. Each part of the result then equals a part of the
// original at every point of the case. It is therefore defined there, and a proof by algebra holds there.

// Case is the points at which a margin is above 0, or else those at which it is not.
type Case struct {
	Margin   formula.ID
	Positive bool
}

// ProvesByCases is Proves, for each sign of a margin that is defined on the box. It adds terms to the problem's graph.
func ProvesByCases(problem *formula.Problem, ranges *enclose.Ranges, a, b, margin formula.ID) bool {
	for _, positive := range []bool{true, false} {
		terms := Settle(problem.Graph, ranges, &Case{margin, positive}, a, b)
		if terms[0] != terms[1] && !Proves(problem, ranges, terms[0], terms[1]) {
			return false
		}
	}
	return true
}

// Settle returns terms that equal the given ones in a case, with each choice made that the case or the ranges decide.
// A nil case is the whole box. A term whose range is one number becomes that number, as log(1) and 0·x do.
func Settle(g *formula.Graph, ranges *enclose.Ranges, in *Case, roots ...formula.ID) []formula.ID {
	s := &settler{g, ranges, algebra.NewExpander(g), in}
	return g.Replace(roots, func(old formula.ID, args []formula.ID) formula.ID {
		if choice, decided := s.choose(old, args); decided {
			return choice
		}
		id := g.On(old, args...)
		if ranges.Of(id).Width() == 0 {
			return g.Number(new(big.Rat).SetFloat64(ranges.Of(id).Lo))
		}
		return id
	})
}

type settler struct {
	graph    *formula.Graph
	ranges   *enclose.Ranges
	expander *algebra.Expander
	in       *Case
}

// signs says which signs a term may have.
type signs struct{ negative, zero, positive bool }

func (s signs) and(t signs) signs {
	return signs{s.negative && t.negative, s.zero && t.zero, s.positive && t.positive}
}

// choose returns the choice of a term's operation on arguments that equal its own, if it makes one and that is known.
func (s *settler) choose(id formula.ID, args []formula.ID) (formula.ID, bool) {
	g, node := s.graph, s.graph.Nodes[id]
	var above, below formula.ID // the choices for a positive gap and for a negative one
	gap := func(args []formula.ID) formula.ID { return args[0] }
	difference := func(args []formula.ID) formula.ID { return g.Apply(formula.Sub, args...) }
	switch node.Op {
	case formula.Select:
		above, below = args[1], args[2]
	case formula.Abs:
		above, below = args[0], g.Apply(formula.Neg, args[0])
	case formula.Max:
		above, below, gap = args[0], args[1], difference
	case formula.Min:
		above, below, gap = args[1], args[0], difference
	default:
		return id, false
	}
	switch may := s.signsOf(gap(node.Args)).and(s.signsOf(gap(args))); {
	case !may.positive:
		return below, true
	case !may.negative && (!may.zero || node.Op != formula.Select): // for the others, both choices are equal at 0
		return above, true
	}
	return id, false
}

// signsOf returns the signs that a term may have in the case.
func (s *settler) signsOf(id formula.ID) signs {
	x, p := s.ranges.Of(id), s.expander.Of(id)
	may := signs{!(x.Lo >= 0), !(x.Lo > 0 || x.Hi < 0), !(x.Hi <= 0)}
	if c := p.Number(); c != nil {
		return signs{c.Sign() < 0, c.Sign() == 0, c.Sign() > 0}
	}
	if s.in == nil {
		return may
	}
	margin := signs{!s.in.Positive, !s.in.Positive, s.in.Positive}
	switch factor := p.Over(s.expander.Of(s.in.Margin)).Enclose(s.ranges.Of); {
	case factor.Lo > 0:
		return may.and(margin)
	case factor.Hi < 0:
		return may.and(signs{margin.positive, margin.zero, margin.negative})
	}
	return may
}
