package limit

import (
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The rule for limits needs a domain that is connected, and that has balls near each of its points. A box does, and so does any
// convex set that holds a ball. Conditions can give a domain that does not: x/|x| has no limit on the line x = 0, and x + |x| is
// analytic where |x| ≥ 1, though constant on one half. So limits are taken on a convex set around the domain.

// aroundDomain returns the problem with only its convex conditions, or with none if those are not shown to leave a ball.
func aroundDomain(p *formula.Problem) *formula.Problem {
	g := p.Graph.Clone()
	s := &shapes{g, enclose.NewRanges(g), map[formula.ID]shape{}}
	convex := p.Under(slices.DeleteFunc(slices.Clone(p.Conditions), func(c formula.Condition) bool {
		return c.Kind != formula.Comparison || !s.of(g.Margin(c)).concave
	}))
	// The margins are continuous, so they are positive on a ball around a point at which they are.
	at := rangesAt(p, g, enclose.NewProjector(convex).Anchor())
	for _, c := range convex.Conditions {
		if !(at.Of(g.Margin(c)).Lo > 0) {
			return p.Under(nil)
		}
	}
	return convex
}

// IsSolid reports whether a problem's domain is shown to be itself the convex set on which limits are taken.
func IsSolid(p *formula.Problem) bool { return len(aroundDomain(p).Conditions) == len(p.Conditions) }

// rangesAt returns the ranges at a point of the box. Where a coordinate is missing or not in the box, the whole side stands for it.
func rangesAt(p *formula.Problem, g *formula.Graph, point []float64) *enclose.Ranges {
	at := enclose.NewRanges(g)
	outer, inner := enclose.Box(p)
	for i, side := range outer {
		if i < len(point) && inner[i].Contains(point[i]) {
			side = interval.Point(point[i])
		}
		at.Narrow(formula.ID(i), side)
	}
	return at
}

// shape says what is known of a term that is defined everywhere. An affine one is both convex and concave.
type shape struct{ convex, concave bool }

type shapes struct {
	graph     *formula.Graph
	constants *enclose.Ranges
	known     map[formula.ID]shape
}

// of knows sums with constant weights, even powers and absolute values of affine terms, maxima and minima, and exponentials.
func (s *shapes) of(id formula.ID) shape {
	result, done := s.known[id]
	if done {
		return result
	}
	switch node := s.graph.Nodes[id]; {
	case node.Constant || node.Op == formula.Input:
		result = shape{true, true}
	case s.graph.IsLinear(id):
		result = shape{true, true}
		_, terms := s.constants.Linear(id)
		for _, term := range terms {
			part := s.of(term.ID)
			if term.Weight.Hi < 0 {
				part = shape{part.concave, part.convex}
			} else if !(term.Weight.Lo > 0) {
				part = shape{}
			}
			result = shape{result.convex && part.convex, result.concave && part.concave}
		}
	case node.Op == formula.Abs, node.Op == formula.Power && node.Value.IsInt() && node.Value.Sign() > 0 && node.Value.Num().Bit(0) == 0:
		result.convex = s.of(node.Args[0]) == shape{true, true}
	case node.Op == formula.Exp:
		result.convex = s.of(node.Args[0]).convex
	case node.Op == formula.Max:
		result.convex = s.of(node.Args[0]).convex && s.of(node.Args[1]).convex
	case node.Op == formula.Min:
		result.concave = s.of(node.Args[0]).concave && s.of(node.Args[1]).concave
	}
	s.known[id] = result
	return result
}
