package structural

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// monomial is a constant times factors.
type monomial struct {
	weight  float64
	factors []formula.ID
}

// multiply returns the product of one or more factors.
func (t *terms) multiply(factors ...formula.ID) formula.ID {
	product := factors[0]
	for _, factor := range factors[1:] {
		product = t.Apply(formula.Mul, product, factor)
	}
	return product
}

func (t *terms) power(id formula.ID, n int) formula.ID {
	return t.Power(id, big.NewRat(int64(n), 1))
}

// secondFactor returns b for a·b, and 1/b for a/b.
func (t *terms) secondFactor(id formula.ID) formula.ID {
	if t.op(id) == formula.Div {
		return t.Reciprocal(t.args(id)[1])
	}
	return t.args(id)[1]
}

// factorise splits a product, and multiplies together the factors that have one base, since they can share a block.
func (t *terms) factorise(whole formula.ID) monomial {
	m := monomial{weight: 1}
	place := map[formula.ID]int{} // of each base's factor
	var walk func(id formula.ID)
	walk = func(id formula.ID) {
		switch op, args := t.op(id), t.args(id); {
		case t.IsConstant(id):
			m.weight *= t.ranges.Of(id).Mid()
		case id != whole && t.degree(id) > maxDegree:
			m.factors = append(m.factors, id)
		case op == formula.Neg:
			m.weight = -m.weight
			walk(args[0])
		case op == formula.Div && t.IsLinear(id):
			m.weight /= t.ranges.Of(args[1]).Mid()
			walk(args[0])
		case op == formula.Mul && t.IsLinear(id) || t.isProduct(id):
			walk(args[0])
			walk(t.secondFactor(id))
		default:
			if k, shared := place[t.base(id)]; shared && !t.stepwise {
				m.factors[k] = t.multiply(m.factors[k], id)
				return
			}
			place[t.base(id)] = len(m.factors)
			m.factors = append(m.factors, id)
		}
	}
	walk(whole)
	return m
}

// leaves returns the terms at which the checker should stop when it expands these products.
func (t *terms) leaves(products ...formula.ID) (leaves []formula.ID) {
	seen := map[formula.ID]bool{}
	var walk func(ids ...formula.ID)
	walk = func(ids ...formula.ID) {
		for _, id := range ids {
			if seen[id] || t.IsConstant(id) {
				continue
			}
			seen[id] = true
			switch op := t.op(id); {
			case t.degree(id) > maxDegree && !slices.Contains(products, id):
				leaves = append(leaves, id)
			case op == formula.Div && !t.IsLinear(id):
				walk(t.args(id)[0])
				walk(t.secondFactor(id))
			case t.isMulOrDiv(id) || op == formula.Neg || t.wholePower(id) > 0:
				walk(t.args(id)...)
			default:
				leaves = append(leaves, id)
			}
		}
	}
	walk(products...)
	return leaves
}
