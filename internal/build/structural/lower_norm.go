package structural

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// A norm √(Σ cₖ·tₖ²) is built two terms at a time, as √(c·|a|² + d·|b|²), which is homogeneous in |a| and |b|.
// No square is ever computed, so no error meets the root's infinite slope at 0.

// square is weight·of², with a positive weight.
type square struct {
	weight *big.Rat
	of     formula.ID
}

// sumOfSquares is the squares, plus a constant that is not negative.
type sumOfSquares struct {
	squares  []square
	constant *big.Rat
}

// squaresUnderRoot returns the sum of which a term is the root, or an odd power of the root. It returns nil unless that is a sum of
// squares of terms with at least two bases.
func (r *rewriter) squaresUnderRoot(id formula.ID) *sumOfSquares {
	const maxSquares = 64 // beyond, the root's argument is seldom near 0, and the squares can share their layers
	n := r.Nodes[id]
	if n.Op != formula.Sqrt && (n.Op != formula.Power || n.Value.Denom().Cmp(big.NewInt(2)) != 0) {
		return nil
	}
	sum := &sumOfSquares{constant: new(big.Rat)}
	visits := 0
	var add func(term formula.ID, weight *big.Rat) bool
	add = func(term formula.ID, weight *big.Rat) bool {
		visits++
		n := r.Nodes[term]
		scaled := func(by *big.Rat) *big.Rat { return new(big.Rat).Mul(weight, by) }
		switch {
		case visits > 4*maxSquares:
			return false
		case n.Op == formula.Number:
			sum.constant.Add(sum.constant, scaled(n.Value))
			return true
		case n.Op == formula.Add:
			return add(n.Args[0], weight) && add(n.Args[1], weight)
		case n.Op == formula.Mul && r.op(n.Args[0]) == formula.Number:
			return add(n.Args[1], scaled(r.Nodes[n.Args[0]].Value))
		case n.Op == formula.Mul && r.op(n.Args[1]) == formula.Number:
			return add(n.Args[0], scaled(r.Nodes[n.Args[1]].Value))
		case n.Op == formula.Div && r.op(n.Args[1]) == formula.Number:
			return add(n.Args[0], scaled(new(big.Rat).Inv(r.Nodes[n.Args[1]].Value)))
		case r.wholePower(term) == 2 && weight.Sign() > 0 && !r.IsConstant(term):
			sum.squares = append(sum.squares, square{weight, n.Args[0]})
			return true
		}
		return false
	}
	if !add(n.Args[0], big.NewRat(1, 1)) || sum.constant.Sign() < 0 || len(sum.squares) < 2 || r.base(n.Args[0]) != n.Args[0] {
		return nil
	}
	return sum
}

// lowerNorm joins the two lengths that are ready first, until one is left. The term is then a function of that one.
func (l *lowering) lowerNorm(id formula.ID, sum *sumOfSquares) *node {
	var lengths []square
	for _, s := range sum.squares {
		switch span := l.signed(s.of); {
		case span.Hi <= 0:
			s.of = l.Apply(formula.Neg, s.of)
		case span.Lo < 0:
			s.of = l.Apply(formula.Abs, s.of)
		}
		lengths = append(lengths, s)
	}
	termOf := func(s square) formula.ID { return l.multiply(l.Number(s.weight), l.power(s.of, 2)) }
	for len(lengths) > 1 {
		slices.SortStableFunc(lengths, func(a, b square) int { return cmp.Compare(l.lower(a.of).height, l.lower(b.of).height) })
		a, b := lengths[0], lengths[1]
		root := l.Apply(formula.Sqrt, l.Apply(formula.Add, termOf(a), termOf(b)))
		if l.lowered[root] == nil {
			l.bases[root] = root
			l.lowered[root] = l.perspectiveIn(root, a.of, b.of)
		}
		lengths = append(lengths[2:], square{big.NewRat(1, 1), root})
	}
	length, outer := lengths[0].of, l.Nodes[id]
	exponent := big.NewRat(1, 2)
	if outer.Op == formula.Power {
		exponent = outer.Value
	}
	switch whole := l.Power(l.Apply(formula.Add, l.power(length, 2), l.Number(sum.constant)), exponent); {
	case sum.constant.Sign() != 0:
		return l.equate(id, 1, l.lowerFunction(whole, length), byIdentity(whole))
	case outer.Op == formula.Power && exponent.Cmp(big.NewRat(1, 2)) != 0:
		power := l.Power(length, new(big.Rat).Add(exponent, exponent))
		return l.equate(id, 1, l.lowerFunction(power, length), byIdentity(power))
	}
	return l.equate(id, 1, l.lowered[length], byIdentity(length))
}
