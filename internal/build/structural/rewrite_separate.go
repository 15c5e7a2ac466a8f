package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// The limits on multiplying out: in the plan, and in the checker, which expands the factors too.
const maxMonomials, maxExpansion = 48, 2000

// separation is the work of one call of separate.
type separation struct {
	*terms
	splits  [][]formula.ID // each exponential, followed by its factors
	changed bool
	sizes   map[formula.ID]float64
}

// separate rewrites a term as a sum of products of functions of one input, by multiplying out and by
// exp(a+b) = exp(a)·exp(b). The functions of the same input in a product then share a block.
// It returns nil if that would change nothing, or write too much.
func (r *rewriter) separate(id formula.ID) *rewrite {
	s := &separation{terms: r.terms, sizes: map[formula.ID]float64{}}
	if r.final[id] || r.IsConstant(id) || r.base(id) != id && r.ofOneInput(id) || s.expansion(id) > maxExpansion {
		return nil
	}
	var parts []part
	for _, m := range s.multiplyOut(id) {
		term := r.Integer(1)
		if len(m.factors) > 0 {
			gathered := r.factorise(r.multiply(m.factors...))
			m.weight *= gathered.weight
			if len(gathered.factors) > 0 {
				term = r.multiply(gathered.factors...)
			}
		}
		parts = append(parts, part{term, m.weight})
	}
	if !s.changed || len(parts) > maxMonomials || !r.agrees(id, separate) {
		return nil
	}
	reason := byAlgebra()
	reason.Splits = s.splits
	return r.asFinalSum(id, 0, parts, reason)
}

// expansion bounds the number of monomials that the checker will make of a term.
func (s *separation) expansion(id formula.ID) float64 {
	size, known := s.sizes[id]
	switch n := s.Nodes[id]; {
	case known:
	case n.Constant:
		size = 1
	case s.degree(id) > maxDegree:
		size = maxExpansion + 1
	case n.Op == formula.Mul:
		size = s.expansion(n.Args[0]) * s.expansion(n.Args[1])
	case s.IsLinear(id) || n.Op == formula.Div || n.Op == formula.Min || n.Op == formula.Max:
		for _, arg := range n.Args {
			size += s.expansion(arg)
		}
	case s.wholePower(id) > 0:
		size = 1
		for range s.wholePower(id) {
			size *= s.expansion(n.Args[0])
		}
	case n.Op == formula.Power && n.Value.IsInt() && n.Value.Sign() > 0:
		size = maxExpansion + 1
	default:
		size = 1
	}
	s.sizes[id] = size
	return size
}

// byInput gathers a sum's parts into one for each input, with the constant in the first. Parts of several inputs stay alone.
func (s *separation) byInput(id formula.ID) (gathered []part) {
	offset, parts := s.flatten(id)
	var groups grouping
	for _, part := range parts {
		key := part.term
		if s.ofOneInput(key) {
			key = s.base(key)
		}
		groups.add(key, part)
	}
	for _, key := range groups.keys {
		if group := groups.parts[key]; !s.isInput(key) || len(group) == 1 && offset == 0 {
			gathered = append(gathered, group[0])
		} else {
			gathered = append(gathered, part{s.sum(offset, group...), 1})
			offset = 0
		}
	}
	if offset != 0 {
		gathered = append(gathered, part{s.sum(offset), 1})
	}
	return gathered
}

func (s *separation) multiplyOut(id formula.ID) (sum []monomial) {
	switch {
	case s.IsConstant(id):
		return []monomial{{weight: s.ranges.Of(id).Mid()}}
	case s.ofOneInput(id):
	case s.IsLinear(id):
		for _, part := range s.byInput(id) {
			for _, m := range s.multiplyOut(part.term) {
				sum = append(sum, monomial{part.weight * m.weight, m.factors})
			}
		}
		return sum
	case s.isProduct(id):
		second := s.secondFactor(id)
		as, bs := s.multiplyOut(s.args(id)[0]), s.multiplyOut(second)
		s.changed = s.changed || len(as)*len(bs) > 1
		for _, a := range as {
			for _, b := range bs {
				sum = append(sum, monomial{a.weight * b.weight, slices.Concat(a.factors, b.factors)})
			}
		}
		return sum
	case s.op(id) == formula.Exp:
		exponents := s.byInput(s.args(id)[0])
		if len(exponents) < 2 || slices.ContainsFunc(exponents, func(p part) bool { return !s.ofOneInput(p.term) }) {
			break
		}
		split := []formula.ID{id}
		for _, exponent := range exponents {
			split = append(split, s.Apply(formula.Exp, s.sum(0, exponent)))
		}
		s.splits = append(s.splits, split)
		s.changed = true
		return []monomial{{1, split[1:]}}
	}
	return []monomial{{1, []formula.ID{id}}}
}
