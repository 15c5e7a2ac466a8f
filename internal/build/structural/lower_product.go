package structural

import (
	"cmp"
	"maps"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// lowerProduct multiplies the factors that are ready first, which keeps the network shallow.
func (l *lowering) lowerProduct(id formula.ID) *node {
	if l.hinged {
		if n := l.lowerMonomial(id); n != nil {
			return n
		}
	}
	m := l.factorise(id)
	var factors []*node
	for _, factor := range m.factors {
		factors = append(factors, l.lower(factor))
	}
	for len(factors) > 1 {
		slices.SortStableFunc(factors, func(a, b *node) int { return cmp.Or(cmp.Compare(a.height, b.height), cmp.Compare(a.term, b.term)) })
		factors = append(factors[2:], l.product(factors[0], factors[1]))
	}
	return l.equate(id, m.weight, factors[0], byAlgebra(l.leaves(id)...))
}

func (l *lowering) product(a, b *node) *node {
	if a.term > b.term {
		a, b = b, a
	}
	term := l.multiply(a.term, b.term)
	if a.term == b.term {
		return l.lower(term)
	}
	key := [2]formula.ID{a.term, b.term}
	if l.products[key] == nil {
		l.ranges.Narrow(term, l.tighten(a.term, nil).Mul(l.tighten(b.term, nil)))
		l.products[key] = l.plan.add(&node{kind: productNode, term: term, args: []*node{a, b}})
	}
	return l.products[key]
}

// regroup takes common factors out of a sum of products, since a·b + a·c costs twice as much as a·(b+c).
// It is greedy: the factor that most products have goes first.
func (l *lowering) regroup(products []part) (parts []part) {
	monomials := make([]monomial, len(products))
	users := map[formula.ID][]int{} // the products that have each factor
	for k, product := range products {
		monomials[k] = l.factorise(product.term)
		for _, factor := range slices.Compact(slices.Sorted(slices.Values(monomials[k].factors))) {
			users[factor] = append(users[factor], k)
		}
	}
	taken := make([]bool, len(products))
	common := slices.SortedFunc(maps.Keys(users), func(a, b formula.ID) int {
		return cmp.Or(cmp.Compare(len(users[b]), len(users[a])), cmp.Compare(a, b))
	})
	for _, factor := range common {
		group := slices.DeleteFunc(users[factor], func(k int) bool { return taken[k] || len(monomials[k].factors) < 2 })
		if len(group) < 2 {
			continue
		}
		var whole, rest []part
		var ids []formula.ID
		for _, k := range group {
			m := monomials[k]
			at := slices.Index(m.factors, factor)
			others := slices.Concat(m.factors[:at], m.factors[at+1:])
			taken[k] = true
			whole, ids = append(whole, products[k]), append(ids, products[k].term)
			rest = append(rest, part{l.multiply(others...), products[k].weight * m.weight})
		}
		id := l.sum(0, whole...)
		l.final[id] = true
		if l.lowered[id] == nil {
			product := l.product(l.lower(factor), l.lower(l.sum(0, rest...)))
			l.lowered[id] = l.equate(id, 1, product, byAlgebra(l.leaves(ids...)...))
		}
		parts = append(parts, part{id, 1})
	}
	for k, product := range products {
		if !taken[k] {
			parts = append(parts, product)
		}
	}
	return parts
}
