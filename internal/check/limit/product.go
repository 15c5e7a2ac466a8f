package limit

import (
	"maps"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// product is a coefficient times powers of terms. It is never changed in place.
type product struct {
	coefficient *big.Rat
	powers      map[formula.ID]*big.Rat // none is 0
}

var zero, one, minusOne = new(big.Rat), big.NewRat(1, 1), big.NewRat(-1, 1)

func number(c *big.Rat) product { return product{coefficient: c} }

func powerOf(id formula.ID, exponent *big.Rat) product {
	if exponent.Sign() == 0 {
		return number(one)
	}
	return product{one, map[formula.ID]*big.Rat{id: exponent}}
}

func (p product) isZero() bool { return p.coefficient.Sign() == 0 }

func (p product) exponent(id formula.ID) *big.Rat {
	if e := p.powers[id]; e != nil {
		return e
	}
	return zero
}

func (p product) times(q product) product {
	result := product{new(big.Rat).Mul(p.coefficient, q.coefficient), map[formula.ID]*big.Rat{}}
	if result.isZero() {
		return result
	}
	maps.Copy(result.powers, p.powers)
	for id, e := range q.powers {
		result.powers[id] = new(big.Rat).Add(e, p.exponent(id))
		if result.powers[id].Sign() == 0 {
			delete(result.powers, id)
		}
	}
	return result
}

// inverse returns 1/p, for a p that is not 0.
func (p product) inverse() product {
	result := product{new(big.Rat).Inv(p.coefficient), map[formula.ID]*big.Rat{}}
	for id, e := range p.powers {
		result.powers[id] = new(big.Rat).Neg(e)
	}
	return result
}

// split returns the factors that a test picks, and the rest, which has the coefficient.
func (p product) split(picks func(formula.ID) bool) (picked, rest product) {
	picked, rest = product{one, map[formula.ID]*big.Rat{}}, product{p.coefficient, map[formula.ID]*big.Rat{}}
	for _, id := range p.factors() {
		if picks(id) {
			picked.powers[id] = p.powers[id]
		} else {
			rest.powers[id] = p.powers[id]
		}
	}
	return picked, rest
}

// asFactor returns a term as a product of one factor, or of none if it is a number.
func (t *taker) asFactor(id formula.ID) product {
	if node := &t.Nodes[id]; node.Op == formula.Number {
		return number(node.Value)
	}
	return powerOf(id, one)
}

// term writes a product as one quotient.
func (t *taker) term(p product) formula.ID {
	above, below := t.Number(p.coefficient), t.Integer(1)
	for _, id := range p.factors() {
		factor, size := id, new(big.Rat).Abs(p.powers[id])
		if size.Cmp(one) != 0 {
			factor = t.Power(id, size)
		}
		if p.powers[id].Sign() > 0 {
			above = t.times(above, factor)
		} else {
			below = t.times(below, factor)
		}
	}
	if t.isNumber(below, 1) {
		return above
	}
	return t.Apply(formula.Div, above, below)
}

// groupedTerm is term, but keeps together the factors that read only what the limits among them do. So U·A·b/g(a/b) has b/g(a/b)
// as a part, and a builder can make that as one block.
func (t *taker) groupedTerm(p product) formula.ID {
	limits, _ := p.split(func(id formula.ID) bool { return t.Nodes[id].Op == formula.Limit })
	read := t.Cone(limits.factors(), nil)
	group, rest := p.split(func(id formula.ID) bool { _, has := slices.BinarySearch(read, id); return has })
	if len(group.powers) < 2 {
		return t.term(p)
	}
	return t.times(t.term(rest), t.term(group))
}

// factors returns a product's terms, in a fixed order.
func (p product) factors() []formula.ID { return slices.Sorted(maps.Keys(p.powers)) }
