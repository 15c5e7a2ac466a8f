package structural

import (
	"cmp"
	"maps"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

func (p *plan) isProduct(id formula.ID) bool {
	op := p.graph.Nodes[id].Op
	return (op == formula.Mul || op == formula.Div) && !p.graph.IsLinear(id) && p.base(id) == id && !p.byLogs(id)
}

// monomial is a constant times factors, no two of which are functions of the same term.
type monomial struct {
	weight  float64
	factors []formula.ID
}

// maxDegree stops a product of shared products from being written out without end.
const maxDegree = 64

// degree counts a term's factors, with their powers, up to a little over maxDegree.
func (p *plan) degree(id formula.ID) int {
	degree, known := p.degrees[id]
	if known {
		return degree
	}
	switch n := p.graph.Nodes[id]; {
	case n.Constant:
	case n.Op == formula.Mul || n.Op == formula.Div || n.Op == formula.Neg || p.wholePower(id) > 0:
		for _, arg := range n.Args {
			degree += p.degree(arg) * max(p.wholePower(id), 1)
		}
	default:
		degree = 1
	}
	p.degrees[id] = min(degree, maxDegree+1)
	return p.degrees[id]
}

// factorise splits a product, and multiplies together the factors that can share a block.
func (p *plan) factorise(id formula.ID) monomial {
	g, m := p.graph, monomial{weight: 1}
	place := map[formula.ID]int{}
	whole := id
	var walk func(id formula.ID)
	walk = func(id formula.ID) {
		switch n := g.Nodes[id]; {
		case n.Constant:
			m.weight *= p.ranges.Of(id).Mid()
		case id != whole && p.degree(id) > maxDegree:
			m.factors = append(m.factors, id)
		case n.Op == formula.Neg:
			m.weight = -m.weight
			walk(n.Args[0])
		case n.Op == formula.Div && g.IsLinear(id):
			m.weight /= p.ranges.Of(n.Args[1]).Mid()
			walk(n.Args[0])
		case n.Op == formula.Mul && g.IsLinear(id) || p.isProduct(id):
			walk(n.Args[0])
			if n.Op == formula.Div {
				walk(g.Reciprocal(n.Args[1]))
			} else {
				walk(n.Args[1])
			}
		default:
			if k, shared := place[p.base(id)]; shared && p.strategy != stepwise {
				m.factors[k] = g.Apply(formula.Mul, m.factors[k], id)
				return
			}
			place[p.base(id)], m.factors = len(m.factors), append(m.factors, id)
		}
	}
	walk(id)
	return m
}

// leaves returns the terms at which the checker should stop when it expands these products.
func (p *plan) leaves(products ...formula.ID) []formula.ID {
	var leaves []formula.ID
	seen := map[formula.ID]bool{}
	var walk func(id formula.ID)
	walk = func(id formula.ID) {
		n := p.graph.Nodes[id]
		if seen[id] || n.Constant {
			return
		}
		seen[id] = true
		switch {
		case p.degree(id) > maxDegree && !slices.Contains(products, id):
			leaves = append(leaves, id)
		case n.Op == formula.Mul || n.Op == formula.Neg || p.wholePower(id) > 0 || n.Op == formula.Div && p.graph.IsLinear(id):
			for _, arg := range n.Args {
				walk(arg)
			}
		case n.Op == formula.Div:
			walk(n.Args[0])
			walk(p.graph.Reciprocal(n.Args[1]))
		default:
			leaves = append(leaves, id)
		}
	}
	for _, id := range products {
		walk(id)
	}
	return leaves
}

func (p *plan) lowerProduct(id formula.ID) *node {
	m := p.factorise(id)
	var factors []*node
	for _, factor := range m.factors {
		factors = append(factors, p.lower(factor))
	}
	return p.as(id, m.weight, p.productOf(factors), circuit.Fact{Kind: witness.Algebra, Over: p.leaves(id)})
}

// productOf multiplies the factors that are ready first, which keeps the network shallow.
func (p *plan) productOf(factors []*node) *node {
	for len(factors) > 1 {
		slices.SortStableFunc(factors, func(a, b *node) int { return cmp.Or(cmp.Compare(a.height, b.height), cmp.Compare(a.term, b.term)) })
		factors = append(factors[2:], p.product(factors[0], factors[1]))
	}
	return factors[0]
}

func (p *plan) product(a, b *node) *node {
	if a.term > b.term {
		a, b = b, a
	}
	term, key := p.graph.Apply(formula.Mul, a.term, b.term), [2]formula.ID{a.term, b.term}
	if a.term == b.term {
		return p.lower(term)
	}
	if p.products[key] == nil {
		p.ranges.Narrow(term, p.tighten(a.term, nil).Mul(p.tighten(b.term, nil)))
		p.products[key] = p.add(&node{kind: productNode, term: term, args: []*node{a, b}})
	}
	return p.products[key]
}

// regroup takes common factors out of a sum of products, since a·b + a·c costs half as much as a·(b+c).
func (p *plan) regroup(products []part) (parts []part) {
	monomials, users := make([]monomial, len(products)), map[formula.ID][]int{}
	for k, product := range products {
		monomials[k] = p.factorise(product.term)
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
		var terms []formula.ID
		for _, k := range group {
			others := slices.Clone(monomials[k].factors)
			others = slices.Delete(others, slices.Index(others, factor), slices.Index(others, factor)+1)
			taken[k], whole, terms = true, append(whole, products[k]), append(terms, products[k].term)
			rest = append(rest, part{p.multiply(others), products[k].weight * monomials[k].weight})
		}
		id := p.sum(0, whole)
		p.rewritten[id] = true
		if p.lowered[id] == nil {
			product := p.product(p.lower(factor), p.lower(p.sum(0, rest)))
			p.lowered[id] = p.as(id, 1, product, circuit.Fact{Kind: witness.Algebra, Over: p.leaves(terms...)})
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
