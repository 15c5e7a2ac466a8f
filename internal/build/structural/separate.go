package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// The limits on multiplying out: in the plan, and in the checker, which expands the factors too.
const (
	maxMonomials = 48
	maxExpansion = 2000
)

// separation rewrites a term as a sum of products of one-variable functions, by multiplying out and by
// exp(a+b) = exp(a)·exp(b). The functions of one variable in a product then share a block.
type separation struct {
	*plan
	splits  [][]formula.ID // each exponential, followed by its factors
	changed bool
	sizes   map[formula.ID]float64
}

// lowerSeparated returns nil if separating would change nothing, or write too much.
func (p *plan) lowerSeparated(id formula.ID) *node {
	s := &separation{plan: p, sizes: map[formula.ID]float64{}}
	if p.rewritten[id] || p.graph.Nodes[id].Constant || p.base(id) != id && p.graph.Nodes[p.base(id)].Op == formula.Input || s.expansion(id) > maxExpansion {
		return nil
	}
	var parts []part
	for _, m := range s.multiplyOut(id) {
		term := p.graph.Integer(1)
		if len(m.factors) > 0 {
			gathered := p.factorise(p.multiply(m.factors))
			if m.weight *= gathered.weight; len(gathered.factors) > 0 {
				term = p.multiply(gathered.factors)
			}
		}
		parts = append(parts, part{term, m.weight})
	}
	if !s.changed || len(parts) > maxMonomials {
		return nil
	}
	other := p.sum(0, parts)
	p.rewritten[id], p.rewritten[other], p.changed = true, true, true
	for _, part := range parts {
		p.rewritten[part.term] = true
	}
	if other == id {
		return nil
	}
	return p.as(id, 1, p.lower(other), circuit.Fact{Kind: witness.Algebra, Splits: s.splits})
}

func (p *plan) multiply(factors []formula.ID) formula.ID {
	product := factors[0]
	for _, factor := range factors[1:] {
		product = p.graph.Apply(formula.Mul, product, factor)
	}
	return product
}

// expansion bounds the number of monomials that the checker will make of a term.
func (s *separation) expansion(id formula.ID) float64 {
	size, known := s.sizes[id]
	if known {
		return size
	}
	switch n := s.graph.Nodes[id]; {
	case n.Constant:
		size = 1
	case s.degree(id) > maxDegree:
		size = maxExpansion + 1
	case n.Op == formula.Mul:
		size = s.expansion(n.Args[0]) * s.expansion(n.Args[1])
	case s.graph.IsLinear(id) || n.Op == formula.Div || n.Op == formula.Min || n.Op == formula.Max:
		for _, arg := range n.Args {
			size += s.expansion(arg)
		}
	case n.Op == formula.Power && n.Value.IsInt() && n.Value.Sign() > 0:
		if size = maxExpansion + 1; s.wholePower(id) > 0 {
			size = 1
			for range s.wholePower(id) {
				size *= s.expansion(n.Args[0])
			}
		}
	default:
		size = 1
	}
	s.sizes[id] = size
	return size
}

// byBase gathers a sum's parts into one term for each base, with the constant in the first.
func (s *separation) byBase(id formula.ID) (terms []part) {
	offset, parts := s.flatten(id)
	var bases []formula.ID
	groups := map[formula.ID][]part{}
	for _, part := range parts {
		base := s.base(part.term)
		if s.graph.Nodes[base].Op != formula.Input {
			base = part.term
		}
		if groups[base] == nil {
			bases = append(bases, base)
		}
		groups[base] = append(groups[base], part)
	}
	for _, base := range bases {
		if group := groups[base]; s.graph.Nodes[base].Op != formula.Input || len(group) == 1 && offset == 0 {
			terms = append(terms, group[0])
		} else {
			terms, offset = append(terms, part{s.sum(offset, group), 1}), 0
		}
	}
	if offset != 0 {
		terms = append(terms, part{s.graph.Sum(offset, nil, nil), 1})
	}
	return terms
}

func (s *separation) multiplyOut(id formula.ID) (sum []monomial) {
	n := s.graph.Nodes[id]
	switch {
	case n.Constant:
		return []monomial{{weight: s.ranges.Of(id).Mid()}}
	case s.graph.Nodes[s.base(id)].Op == formula.Input:
	case s.graph.IsLinear(id):
		for _, part := range s.byBase(id) {
			for _, m := range s.multiplyOut(part.term) {
				sum = append(sum, monomial{part.weight * m.weight, m.factors})
			}
		}
		return sum
	case s.isProduct(id):
		right := n.Args[1]
		if n.Op == formula.Div {
			right = s.graph.Reciprocal(right)
		}
		as, bs := s.multiplyOut(n.Args[0]), s.multiplyOut(right)
		s.changed = s.changed || len(as)*len(bs) > 1
		for _, a := range as {
			for _, b := range bs {
				sum = append(sum, monomial{a.weight * b.weight, slices.Concat(a.factors, b.factors)})
			}
		}
		return sum
	case n.Op == formula.Exp:
		parts := s.byBase(n.Args[0])
		if len(parts) < 2 || slices.ContainsFunc(parts, func(p part) bool { return s.graph.Nodes[s.base(p.term)].Op != formula.Input }) {
			break
		}
		var factors []formula.ID
		for _, exponent := range parts {
			factors = append(factors, s.graph.Apply(formula.Exp, s.sum(0, []part{exponent})))
		}
		s.splits, s.changed = append(s.splits, slices.Concat([]formula.ID{id}, factors)), true
		return []monomial{{1, factors}}
	}
	return []monomial{{1, []formula.ID{id}}}
}
