package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// terms answers questions about the form of terms, and adds new ones to the problem's graph.
type terms struct {
	*formula.Graph
	problem *formula.Problem
	ranges  *enclose.Ranges
	bases   map[formula.ID]formula.ID
	degrees map[formula.ID]int

	stepwise bool                  // see strategy
	reserved func(formula.ID) bool // if set, picks the terms that are not fused into a function or split into factors
}

func newTerms(problem *formula.Problem) *terms {
	return &terms{
		problem: problem, Graph: problem.Graph, ranges: enclose.BoxRanges(problem, problem.Graph),
		bases: map[formula.ID]formula.ID{}, degrees: map[formula.ID]int{},
	}
}

func (t *terms) op(id formula.ID) formula.Op     { return t.Nodes[id].Op }
func (t *terms) args(id formula.ID) []formula.ID { return t.Nodes[id].Args }
func (t *terms) isInput(id formula.ID) bool      { return t.op(id) == formula.Input }
func (t *terms) isMulOrDiv(id formula.ID) bool {
	return t.op(id) == formula.Mul || t.op(id) == formula.Div
}
func (t *terms) isReserved(id formula.ID) bool { return t.reserved != nil && t.reserved(id) }

// ofOneInput reports whether a term is a function of a single input.
func (t *terms) ofOneInput(id formula.ID) bool { return t.isInput(t.base(id)) }

// isProduct reports whether a term is a product or quotient that takes a product node.
func (t *terms) isProduct(id formula.ID) bool {
	return t.isMulOrDiv(id) && !t.IsLinear(id) && t.base(id) == id && !t.isReserved(id)
}

// couplesInputs reports whether the formula is more than a sum of functions of one input each.
func (t *terms) couplesInputs() bool {
	return slices.ContainsFunc(t.Cone(t.problem.Outputs, nil), func(id formula.ID) bool {
		return !t.IsConstant(id) && !t.IsLinear(id) && !t.ofOneInput(id)
	})
}

// varying returns a term's arguments that are not constant.
func (t *terms) varying(id formula.ID) []formula.ID {
	return slices.DeleteFunc(slices.Clone(t.args(id)), t.IsConstant)
}

// base returns the innermost term of which id is a function. That of sin(x+y)·exp(x+y) is x+y, and x+y is its own.
// All that lies between a term and its base is fused into one block.
func (t *terms) base(id formula.ID) formula.ID {
	base, known := t.bases[id]
	if known {
		return base
	}
	base = id
	switch varying := t.varying(id); {
	case len(varying) == 0 || t.stepwise && (len(varying) > 1 || t.wholePower(id) > 2):
	case !t.isMulOrDiv(id) && t.isReserved(id): // whether a product is reserved depends on its base
	case t.stepwise && !t.IsLinear(id):
		base = varying[0]
	case !slices.ContainsFunc(varying, func(arg formula.ID) bool { return t.base(arg) != t.base(varying[0]) }):
		base = t.base(varying[0])
	}
	t.bases[id] = base
	return base
}

// Higher powers and degrees are not written out as products. A product of shared products would otherwise have no end.
const maxWholePower, maxDegree = 32, 64

// wholePower returns n if the term is an n-th power for a small whole n > 0, and otherwise 0.
func (t *terms) wholePower(id formula.ID) int {
	if t.op(id) == formula.Power {
		if n, ok := formula.SmallInteger(t.Nodes[id].Value); ok && n > 0 && n <= maxWholePower {
			return n
		}
	}
	return 0
}

// degree counts a term's factors, with their powers, up to a little over maxDegree.
func (t *terms) degree(id formula.ID) int {
	degree, known := t.degrees[id]
	switch {
	case known || t.IsConstant(id):
	case t.isMulOrDiv(id) || t.op(id) == formula.Neg || t.wholePower(id) > 0:
		for _, arg := range t.args(id) {
			degree += t.degree(arg) * max(t.wholePower(id), 1)
		}
	default:
		degree = 1
	}
	t.degrees[id] = min(degree, maxDegree+1)
	return t.degrees[id]
}

// part is one term of a sum.
type part struct {
	term   formula.ID
	weight float64
}

// flatten writes a term as a constant plus multiples of terms that are not linear.
func (t *terms) flatten(id formula.ID) (offset float64, parts []part) {
	const cancelled = 1e-15 // a weight this far below what went into it is only rounding
	weights, sizes := map[formula.ID]float64{id: 1}, map[formula.ID]float64{id: 1}
	for link := range t.ranges.LinearChain(id, nil) {
		switch weight := weights[link.ID]; {
		case t.IsConstant(link.ID):
			offset += weight * t.ranges.Of(link.ID).Mid()
		case !link.IsLeaf:
			offset += weight * link.Offset.Mid()
			for _, term := range link.Terms {
				weights[term.ID] += weight * term.Weight.Mid()
				sizes[term.ID] += math.Abs(weight * term.Weight.Mid())
			}
		case math.Abs(weight) > cancelled*sizes[link.ID]:
			parts = append(parts, part{link.ID, weight})
		default:
			parts = append(parts, part{link.ID, 0})
		}
	}
	slices.Reverse(parts)
	return offset, parts
}

// sum is the inverse of flatten.
func (t *terms) sum(offset float64, parts ...part) formula.ID {
	var weights []float64
	var ids []formula.ID
	for _, part := range parts {
		weights, ids = append(weights, part.weight), append(ids, part.term)
	}
	return t.Sum(offset, weights, ids)
}

// grouping gathers parts under keys, and keeps the order in which the keys first came.
type grouping struct {
	keys  []formula.ID
	parts map[formula.ID][]part
}

func (g *grouping) add(key formula.ID, p part) {
	if g.parts == nil {
		g.parts = map[formula.ID][]part{}
	}
	if g.parts[key] == nil {
		g.keys = append(g.keys, key)
	}
	g.parts[key] = append(g.parts[key], p)
}
