package domain

import (
	"maps"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// This file shows by algebra that a term such as x²−xy+y² is never negative. Search cannot: every cell
// around a zero inside the box has an enclosure that dips below it.

// monomial is a product of terms, in falling order and padded with unity.
type monomial [4]formula.ID

const unity formula.ID = -1

func monomialOf(factors ...formula.ID) monomial {
	factors = append(factors, unity, unity, unity, unity)
	slices.Sort(factors)
	slices.Reverse(factors)
	return monomial(factors)
}

func (m monomial) factors() []formula.ID {
	return slices.DeleteFunc(m[:], func(id formula.ID) bool { return id == unity })
}

// polynomial has no zero coefficients.
type polynomial map[monomial]*big.Rat

func (p polynomial) add(m monomial, c *big.Rat) {
	if old := p[m]; old != nil {
		c = new(big.Rat).Add(c, old)
	}
	p[m] = c
	if c.Sign() == 0 {
		delete(p, m)
	}
}

func constant(c *big.Rat) polynomial {
	p := polynomial{}
	p.add(monomialOf(), c)
	return p
}

// maxMonomials limits the polynomial of one term.
const maxMonomials = 64

// plusProduct returns p + q·r, or nil if that is too large.
func (p polynomial) plusProduct(q, r polynomial) polynomial {
	sum := polynomial{}
	maps.Copy(sum, p)
	for m, c := range q {
		for n, d := range r {
			factors := append(m.factors(), n.factors()...)
			if len(factors) > len(m) || formula.BitLen(c, d) > maxBits {
				return nil
			}
			sum.add(monomialOf(factors...), new(big.Rat).Mul(c, d))
		}
	}
	if len(sum) > maxMonomials {
		return nil
	}
	return sum
}

// expand multiplies a term out. What is not a small polynomial in its arguments stays a factor.
func (c *checker) expand(u formula.ID) polynomial {
	one, minusOne := big.NewRat(1, 1), constant(big.NewRat(-1, 1))
	expanded := map[formula.ID]polynomial{}
	for _, id := range c.graph.Cone([]formula.ID{u}, nil) {
		node := &c.graph.Nodes[id]
		var x, y, p polynomial
		if len(node.Args) > 0 {
			x, y = expanded[node.Args[0]], expanded[node.Args[len(node.Args)-1]]
		}
		switch op := node.Op; {
		case op == formula.Number:
			p = constant(node.Value)
		case op == formula.Neg:
			p = p.plusProduct(minusOne, x)
		case op == formula.Add:
			p = x.plusProduct(constant(one), y)
		case op == formula.Sub:
			p = x.plusProduct(minusOne, y)
		case op == formula.Mul, op == formula.Power && node.Value.Cmp(big.NewRat(2, 1)) == 0:
			p = p.plusProduct(x, y)
		case op == formula.Div && len(y) == 1 && y[monomialOf()] != nil:
			p = p.plusProduct(x, constant(new(big.Rat).Inv(y[monomialOf()])))
		}
		if p == nil {
			p = polynomial{monomialOf(id): one}
		}
		expanded[id] = p
	}
	return expanded[u]
}

// maxFixed is the most factors that are put at the ends of their ranges. Each doubles the work.
const maxFixed = 2

func (c *checker) isSumOfSquares(u formula.ID) bool { return c.neverNegative(c.expand(u), maxFixed) }

// neverNegative may first fix up to depth factors. A polynomial that is linear in a factor, such as the
// cosine in a²+b²−2ab·cos γ, is least at an end of that factor's range.
func (c *checker) neverNegative(p polynomial, depth int) bool {
	if p.completesSquares() {
		return true
	}
	for _, factor := range p.factors() {
		if ends := spanOf(c.ranges.Of(factor)); depth > 0 && ends.lo != nil {
			if rest, slope, linear := p.split(factor); linear {
				lo, hi := rest.plusProduct(slope, constant(ends.lo)), rest.plusProduct(slope, constant(ends.hi))
				return lo != nil && hi != nil && c.neverNegative(lo, depth-1) && c.neverNegative(hi, depth-1)
			}
		}
	}
	return false
}

func (p polynomial) factors() (all []formula.ID) {
	for m := range p {
		all = append(all, m.factors()...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// split writes p as rest + slope·t, where rest is free of t, and reports whether slope is too.
func (p polynomial) split(t formula.ID) (rest, slope polynomial, linear bool) {
	rest, slope = polynomial{}, polynomial{}
	for m, c := range p {
		if k := slices.Index(m[:], t); k >= 0 {
			slope[monomialOf(slices.Delete(m.factors(), k, k+1)...)] = c
		} else {
			rest[m] = c
		}
	}
	return rest, slope, !slices.Contains(slope.factors(), t)
}

// completesSquares removes one factor t at a time: for a > 0, a·t² + b·t + rest ≥ rest − b²/4a.
func (p polynomial) completesSquares() bool {
	for _, t := range p.factors() {
		rest, b, _ := p.split(t)
		if len(b) == 0 {
			continue
		}
		a := b[monomialOf(t)]
		delete(b, monomialOf(t))
		if a == nil || a.Sign() < 0 || slices.Contains(b.factors(), t) {
			return false
		}
		scaled := polynomial{}.plusProduct(b, constant(new(big.Rat).Quo(big.NewRat(-1, 4), a)))
		p = rest.plusProduct(scaled, b)
		if p == nil || scaled == nil {
			return false
		}
	}
	return len(p) == 0 || p[monomialOf()].Sign() > 0
}
