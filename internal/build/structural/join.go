package structural

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// lowerJoin reduces an operation on several variables to sums, functions and products.
func (p *plan) lowerJoin(id formula.ID) *node {
	g, n := p.graph, p.graph.Nodes[id]
	a, b := n.Args[0], n.Args[len(n.Args)-1]
	switch n.Op {
	case formula.Min, formula.Max:
		excess := g.Excess(a, b)
		other := g.Apply(formula.Add, b, excess)
		if n.Op == formula.Min {
			other = g.Apply(formula.Sub, a, excess)
		}
		return p.as(id, 1, p.lower(other), circuit.Fact{Kind: witness.Algebra, Over: []formula.ID{a, b, excess}})
	case formula.Power:
		k := p.wholePower(id)
		other := p.lower(g.Power(g.Power(a, big.NewRat(int64(k/2), 1)), big.NewRat(2, 1)))
		if k == 3 {
			other = p.lower(g.Power(a, big.NewRat(2, 1)))
		}
		if k%2 == 1 {
			other = p.product(other, p.lower(a))
		}
		return p.as(id, 1, other, circuit.Fact{Kind: witness.Algebra, Over: []formula.ID{a}})
	case formula.Pow:
		exponent := p.tighten(b, func(proved, seen interval.Interval) bool { return proved.Lo > seen.Lo/2 || seen.Lo <= 0 })
		if p.signed(a).Lo > 0 {
			return p.identical(id, g.PowByLog(a, b))
		}
		floor := g.Number(new(big.Rat).SetFloat64(min(max(math.Pow(p.tolerance/max(p.ranges.Of(id).Mag(), 1), 1/math.Abs(exponent.Lo)), 1e-300), 0.5)))
		return p.identical(id, g.PowByLog(g.Apply(formula.Max, a, floor), b), floor)
	case formula.Atan2:
		// The quotient is better behaved in the half-plane that the range lies deepest in.
		switch up, across := p.signed(a), p.signed(b); {
		case up.Mig() > 0 && up.Mig() > across.Lo:
			return p.identical(id, g.UprightAngle(a, b, int64(math.Copysign(1, up.Lo))))
		case across.Lo > 0:
			return p.identical(id, g.RightAngle(a, b))
		case across.Hi < 0 && up.Lo >= 0:
			return p.identical(id, g.LeftAngle(a, b))
		}
		return p.identical(id, g.DoubledAngle(a, b))
	}
	return p.lowerProduct(id)
}

// signed returns a term's range, tight enough to show its sign if it has one.
func (p *plan) signed(id formula.ID) interval.Interval {
	p.lower(id)
	return p.tighten(id, func(proved, seen interval.Interval) bool { return proved.Mig() > 0 || seen.Mig() <= 1e-12*seen.Mag() })
}

// identical lowers a term as the first of the others, by one of the checker's identities.
func (p *plan) identical(id formula.ID, others ...formula.ID) *node {
	return p.as(id, 1, p.lower(others[0]), circuit.Fact{Kind: witness.Identity, Over: others})
}
