package algebra

import (
	"math/big"
	"math/rand/v2"

	"github.com/epsnet/epsnet/internal/formula"
)

// This file guesses, in constant time for each term, which terms are worth multiplying out and comparing. No conclusion rests on it.

// Shape is the same for t and for a·t + b, where a and b are constants and a is not 0. Other terms seldom share one.
// It is (t₂−t₀)/(t₁−t₀) modulo a prime, for the values of t at three choices of random numbers for the factors.
type Shape uint64

const prime = 1<<31 - 1

// probe holds a term's three values.
type probe [3]uint64

func (a probe) plusProduct(b, c probe) probe {
	for k := range a {
		a[k] = (a[k] + b[k]*c[k]) % prime
	}
	return a
}

func (a probe) times(b probe) probe { return probe{}.plusProduct(a, b) }

func repeated(x uint64) probe { return probe{x, x, x} }

// inverse is by Fermat's little theorem. That of 0 is 0.
func inverse(x uint64) uint64 {
	result := uint64(1)
	for n := prime - 2; n > 0; n, x = n/2, x*x%prime {
		if n%2 == 1 {
			result = result * x % prime
		}
	}
	return result
}

func probeOfNumber(r *big.Rat) probe {
	residue := func(n *big.Int) uint64 { return new(big.Int).Mod(n, big.NewInt(prime)).Uint64() }
	return repeated(residue(r.Num()) * inverse(residue(r.Denom())) % prime)
}

func (a probe) shape() Shape {
	return Shape((a[2] + prime - a[0]) * inverse((a[1]+prime-a[0])%prime) % prime)
}

// ShapeOfTerm returns a term's shape, without multiplying it out.
func (e *Expander) ShapeOfTerm(id formula.ID) Shape { return e.probeOf(id).shape() }

// ShapeOf returns a polynomial's shape.
func (e *Expander) ShapeOf(p Polynomial) Shape {
	var sum probe
	for m, c := range p {
		product := repeated(1)
		for _, id := range m.Factors() {
			product = product.times(e.probeOf(id))
		}
		sum = sum.plusProduct(product, probeOfNumber(c))
	}
	return sum.shape()
}

func (e *Expander) probeOf(id formula.ID) probe {
	for int(id) >= len(e.probes) {
		e.probes = append(e.probes, e.nextProbe())
	}
	return e.probes[id]
}

// nextProbe mirrors expand, for the first node that has no probe yet.
func (e *Expander) nextProbe() probe {
	node := &e.graph.Nodes[len(e.probes)]
	arg := func(k int) probe { return e.probes[node.Args[k]] }
	switch {
	case node.Op == formula.Number:
		return probeOfNumber(node.Value)
	case weightsOf(node) != nil:
		sum := probeOfNumber(new(big.Rat).SetFloat64(node.Offset))
		for k, w := range weightsOf(node) {
			sum = sum.plusProduct(arg(k), probeOfNumber(new(big.Rat).SetFloat64(w)))
		}
		return sum
	case node.Op == formula.Mul:
		return arg(0).times(arg(1))
	case node.Op == formula.Div && e.graph.IsConstant(node.Args[1]):
		return arg(0).times(repeated(inverse(arg(1)[0])))
	case wholePower(node) > 0:
		base, product, n := &e.graph.Nodes[node.Args[0]], repeated(1), wholePower(node)
		square := arg(0).times(arg(0))
		if base.Op == formula.Sqrt {
			square = e.probes[base.Args[0]]
		} else if base.Op == formula.Abs {
			square = e.probes[base.Args[0]].times(e.probes[base.Args[0]])
		}
		for range n / 2 {
			product = product.times(square)
		}
		if n%2 == 1 {
			product = product.times(arg(0))
		}
		return product
	}
	random := rand.NewPCG(uint64(len(e.probes)), 1)
	if node.Constant {
		return repeated(random.Uint64() % prime)
	}
	return probe{random.Uint64() % prime, random.Uint64() % prime, random.Uint64() % prime}
}
