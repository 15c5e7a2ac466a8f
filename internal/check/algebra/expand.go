package algebra

import (
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
)

// Expander multiplies out the terms of a graph, which may still grow. It serves one goroutine.
type Expander struct {
	graph       *formula.Graph
	expanded    map[formula.ID]Polynomial
	work, depth int
	probes      []probe // by node
}

// Past these limits a term is taken whole, which is always right.
const (
	maxWork  = 2_000_000 // monomials, over an expander's life
	maxDepth = 50_000    // terms within one another, which take stack
)

// NewExpander returns an expander of a graph's terms.
func NewExpander(g *formula.Graph) *Expander {
	return &Expander{graph: g, expanded: map[formula.ID]Polynomial{}}
}

// Of multiplies a term out. What is not a small polynomial in its arguments stays a factor.
func (e *Expander) Of(id formula.ID) Polynomial {
	p := e.expanded[id]
	if p == nil && e.work < maxWork && e.depth < maxDepth {
		e.depth++
		p = e.expand(id)
		e.depth--
		e.work += len(p)
	}
	if p == nil {
		p = Factor(id)
	}
	e.expanded[id] = p
	return p
}

func (e *Expander) expand(id formula.ID) Polynomial {
	switch node := e.graph.Nodes[id]; {
	case node.Op == formula.Number:
		return Constant(node.Value)
	case weightsOf(&node) != nil:
		sum := Polynomial{}
		e.collect(sum, big.NewRat(1, 1), &node, map[formula.ID]bool{})
		return sum
	case node.Op == formula.Mul:
		return e.Of(node.Args[0]).Times(e.Of(node.Args[1]))
	case node.Op == formula.Div:
		if divisor := e.Of(node.Args[1]).Number(); divisor != nil && divisor.Sign() != 0 {
			return e.Of(node.Args[0]).Times(Constant(new(big.Rat).Inv(divisor)))
		}
	case wholePower(&node) > 0:
		base, product := e.Of(node.Args[0]), Integer(1)
		for range wholePower(&node) / 2 {
			product = product.Times(e.Square(base))
		}
		if wholePower(&node)%2 == 1 {
			product = product.Times(base)
		}
		return product
	}
	return nil
}

// Square returns p². That of a root or an absolute value is written without it.
func (e *Expander) Square(p Polynomial) Polynomial {
	if factors := p.Factors(); len(p) == 1 && len(factors) == 1 {
		node := e.graph.Nodes[factors[0]]
		switch c := p[MonomialOf(factors[0])]; {
		case c != nil && node.Op == formula.Sqrt:
			return e.Of(node.Args[0]).Times(Constant(c).Times(Constant(c)))
		case c != nil && node.Op == formula.Abs:
			p = e.Of(node.Args[0]).Times(Constant(c))
		}
	}
	return p.Times(p)
}

// wholePower returns n for a power with a small whole exponent n > 0, and otherwise 0.
func wholePower(node *formula.Node) int {
	if node.Op == formula.Power {
		if n, whole := formula.SmallInteger(node.Value); whole && n > 0 && n <= maxDegree {
			return n
		}
	}
	return 0
}

// weightsOf returns the weights of a sum's arguments, or nil for any other node.
func weightsOf(node *formula.Node) []float64 {
	switch node.Op {
	case formula.Neg:
		return []float64{-1}
	case formula.Add:
		return []float64{1, 1}
	case formula.Sub:
		return []float64{1, -1}
	}
	return node.Weights
}

// collect adds weight times a sum to dst. It goes straight through the sums within, so that a long chain takes linear work.
// One that it meets again is expanded by itself, so that shared sums do not take exponential work.
func (e *Expander) collect(dst Polynomial, weight *big.Rat, sum *formula.Node, met map[formula.ID]bool) {
	dst.add("", new(big.Rat).Mul(weight, new(big.Rat).SetFloat64(sum.Offset)))
	e.depth++
	for k, w := range weightsOf(sum) {
		id, share := sum.Args[k], new(big.Rat).Mul(weight, new(big.Rat).SetFloat64(w))
		e.work++
		if arg := e.graph.Nodes[id]; (arg.Op == formula.Add || arg.Op == formula.Sub) && !met[id] && e.depth < maxDepth {
			met[id] = true
			e.collect(dst, share, &arg, met)
			continue
		}
		part := e.Of(id).Times(Constant(share))
		if part == nil || e.work > maxWork {
			part = Polynomial{MonomialOf(id): share}
		}
		for m, c := range part {
			dst.add(m, c)
		}
		e.work += len(part)
	}
	e.depth--
}
