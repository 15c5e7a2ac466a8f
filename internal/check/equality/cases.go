package equality

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// This file proves equalities case by case, on the sign of a margin m.
//
// Select, abs, min and max each choose by the sign of one term, their gap. In each case, a gap that is m times a factor
// of one sign has a known sign, so the operation can give way to its choice. Where m = 0, any multiple of m can give way to 0.
// Each part of the result then equals a part of the original at every point of the case. It is therefore defined there,
// and a proof by algebra holds there.

// Signs says which signs a term may have.
type Signs struct{ Negative, Zero, Positive bool }

func (s Signs) and(t Signs) Signs {
	return Signs{s.Negative && t.Negative, s.Zero && t.Zero, s.Positive && t.Positive}
}

// Case is the points at which a margin has one of some signs.
type Case struct {
	Margin formula.ID
	Signs
}

// ProvesByCases is Proves, for each sign of a margin that is defined on the box. It adds terms to the problem's graph.
func ProvesByCases(problem *formula.Problem, ranges *enclose.Ranges, a, b, margin formula.ID) bool {
	g := problem.Graph
	if !g.IsOfInputs(margin) {
		return false
	}
	holdsWith := func(ranges *enclose.Ranges, signs Signs) bool {
		terms := Settle(g, ranges, &Case{margin, signs}, a, b)
		return terms[0] == terms[1] || Proves(problem, ranges, terms[0], terms[1])
	}
	// The ranges on one side of the margin decide more, but take longer to find.
	holds := func(signs Signs, side formula.Condition) bool {
		return holdsWith(ranges, signs) || holdsWith(enclose.BoxRanges(problem.Under(append(slices.Clip(problem.Conditions), side)), g), signs)
	}
	sides := g.Sides(margin)
	if !holds(Signs{Positive: true}, sides[0]) {
		return false
	}
	return holds(Signs{Negative: true, Zero: true}, sides[1]) || holds(Signs{Negative: true}, sides[1]) && holds(Signs{Zero: true}, sides[1])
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
		if in != nil && in.Signs == (Signs{Zero: true}) && s.expander.Of(id).Over(s.expander.Of(in.Margin)) != nil {
			return g.Integer(0)
		}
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
	case !may.Positive:
		return below, true
	case !may.Negative && (!may.Zero || node.Op != formula.Select): // for the others, both choices are equal at 0
		return above, true
	}
	return id, false
}

// signsOf returns the signs that a term may have in the case.
func (s *settler) signsOf(id formula.ID) Signs {
	x, p := s.ranges.Of(id), s.expander.Of(id)
	may := Signs{!(x.Lo >= 0), !(x.Lo > 0 || x.Hi < 0), !(x.Hi <= 0)}
	if c := p.Number(); c != nil {
		return Signs{c.Sign() < 0, c.Sign() == 0, c.Sign() > 0}
	}
	if s.in == nil {
		return may
	}
	switch factor := p.Over(s.expander.Of(s.in.Margin)).Enclose(s.ranges.Of); {
	case factor.Lo > 0:
		return may.and(s.in.Signs)
	case factor.Hi < 0:
		return may.and(Signs{s.in.Positive, s.in.Zero, s.in.Negative})
	}
	return may
}
