package domain

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/algebra"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// This file shows by algebra that conditions imply u ≥ 0. Search cannot if u is 0 all along the domain's boundary,
// as p² − q² is where p ≥ q. A polynomial p is at least 0 at a point of the domain if any of these is so:
//
//   - Intervals show it.
//   - p = q·g + r for the margin g of a fact, with q ≥ 0 and r ≥ 0. For a fact with "or", that must be so in each case.
//   - p has a factor a/b of degree n, where b keeps one sign, and |b|ⁿ·p ≥ 0. That is a polynomial in a and b.
//   - p = c·(f(a) − f(b)) for an increasing f, and c·(a − b) ≥ 0.
//
// The rules are applied to a limited depth, and with limited work.

const (
	maxImplications = 3    // rules within one another
	maxAttempts     = 3000 // polynomials looked at
	maxLeads        = 4    // the monomials of a margin to divide by
	maxQuotient     = 16   // steps of one division
	maxSides        = 8    // a polynomial in more factors is not divided by the sides of the box
)

type implication struct {
	*checker
	*algebra.Expander
	attempts int
}

// isImplied reports whether it can show that u ≥ 0 on the domain. Each part of u must be known to be defined there.
func (c *checker) isImplied(u formula.ID) bool {
	region := c.ranges.Region()
	for depth := 1; depth <= maxImplications; depth++ {
		s := &implication{checker: c, Expander: region.Expander}
		if p := s.Of(u); s.nonNegative(p, slices.Concat(region.Facts, s.sidesOf(p)), depth) {
			return true
		}
	}
	return false
}

// sidesOf returns the facts that the box gives of a polynomial's inputs. Unlike their ranges, these are exact.
func (s *implication) sidesOf(p algebra.Polynomial) (facts []enclose.Fact) {
	factors := p.Factors()
	for _, f := range s.ranges.Region().Facts {
		if len(factors) <= maxSides {
			factors = slices.Compact(slices.Sorted(slices.Values(append(factors, f.Margin.Factors()...))))
		}
	}
	for _, id := range factors[:min(len(factors), maxSides)] {
		if s.graph.Nodes[id].Op == formula.Input {
			x, side := s.Of(id), s.problem.Box[id]
			facts = append(facts, enclose.Fact{Margin: x.Minus(s.Of(side.Lo))}, enclose.Fact{Margin: s.Of(side.Hi).Minus(x)})
		}
	}
	return facts
}

// nonNegative reports whether it can show that p ≥ 0 at the points of the domain where the facts are true.
func (s *implication) nonNegative(p algebra.Polynomial, facts []enclose.Fact, depth int) bool {
	s.attempts++
	switch bound := p.Enclose(s.ranges.Of); {
	case bound.Lo >= 0:
		return true
	case p == nil || bound.Hi < 0 || depth == 0 || s.attempts > maxAttempts || s.ctx.Err() != nil:
		return false
	}
	for _, simpler := range []algebra.Polynomial{s.withoutQuotient(p), s.withoutIncreasing(p)} {
		if simpler != nil && s.nonNegative(simpler, facts, depth-1) {
			return true
		}
	}
	for k, f := range facts {
		if f.Kind == formula.Comparison && s.byDivision(p, f.Margin, facts, depth-1) {
			return true
		}
		failsIn := func(part enclose.Fact) bool {
			return !s.nonNegative(p, slices.Concat(part.Conjuncts(), facts[:k], facts[k+1:]), depth-1)
		}
		if f.Kind == formula.Any && !slices.ContainsFunc(f.Parts, failsIn) {
			return true
		}
	}
	return false
}

// byDivision divides p by a margin g, with each of some monomials of g as the leading one. Wherever it stops, p = q·g + r exactly.
func (s *implication) byDivision(p, g algebra.Polynomial, facts []enclose.Fact, depth int) bool {
	leads := slices.DeleteFunc(g.Monomials(), func(m algebra.Monomial) bool { return m == "" })
	for _, lead := range leads[:min(len(leads), maxLeads)] {
		q, r := algebra.Polynomial{}, p
		for range maxQuotient {
			monomials := r.Monomials()
			k := slices.IndexFunc(monomials, func(m algebra.Monomial) bool { _, divides := m.Over(lead); return divides })
			if k < 0 || s.attempts > maxAttempts {
				break
			}
			lower, _ := monomials[k].Over(lead)
			step := algebra.Polynomial{lower: new(big.Rat).Quo(r[monomials[k]], g[lead])}
			q, r = q.Minus(step.Neg()), r.PlusProduct(step.Neg(), g)
		}
		if len(q) > 0 && s.nonNegative(r, facts, depth) && s.nonNegative(q, facts, depth) {
			return true
		}
	}
	return false
}

// withoutQuotient returns |b|ⁿ·p, for the first factor a/b of p whose divisor keeps one sign, or nil.
func (s *implication) withoutQuotient(p algebra.Polynomial) algebra.Polynomial {
	for _, t := range p.Factors() {
		node := s.graph.Nodes[t]
		if node.Op != formula.Div {
			continue
		}
		a, b := s.Of(node.Args[0]), s.Of(node.Args[1])
		if divisor := s.ranges.Of(node.Args[1]); divisor.Hi < 0 {
			a, b = a.Neg(), b.Neg()
		} else if !(divisor.Lo > 0) {
			continue
		}
		// With p = Σ cₖ·tᵏ, this is Horner's rule for Σ cₖ·aᵏ·bⁿ⁻ᵏ.
		cleared, power := algebra.Polynomial{}, algebra.Integer(1)
		for len(p) > 0 {
			var coefficient algebra.Polynomial
			coefficient, p = p.Split(t)
			cleared, power = cleared.Times(b).PlusProduct(coefficient, power), power.Times(a)
		}
		return cleared
	}
	return nil
}

// withoutIncreasing returns c·(a − b) if p is c·(f(a) − f(b)) for an increasing f, or nil.
// The second term may be a value such as 1ᵖ or log 1.
func (s *implication) withoutIncreasing(p algebra.Polynomial) algebra.Polynomial {
	factors := p.Factors()
	if len(factors) == 0 || len(factors) > 2 || p[algebra.MonomialOf(factors[0])] == nil {
		return nil
	}
	f, c := s.graph.Nodes[factors[0]], algebra.Constant(p[algebra.MonomialOf(factors[0])])
	b, atB := algebra.Integer(1), algebra.Integer(1)
	switch {
	case f.Op == formula.Sqrt, f.Op == formula.Cbrt, f.Op == formula.Power && f.Value.Sign() > 0 && !f.Value.IsInt():
	case f.Op == formula.Log:
		atB = algebra.Integer(0)
	case f.Op == formula.Exp:
		b = algebra.Integer(0)
	default:
		return nil
	}
	if len(factors) == 2 {
		other := s.graph.Nodes[factors[1]]
		if other.Op != f.Op || f.Op == formula.Power && other.Value.Cmp(f.Value) != 0 {
			return nil
		}
		b, atB = s.Of(other.Args[0]), algebra.Factor(factors[1])
	}
	if left := p.Minus(algebra.Factor(factors[0]).Minus(atB).Times(c)); left == nil || len(left) > 0 {
		return nil
	}
	return s.Of(f.Args[0]).Minus(b).Times(c)
}
