package structural

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// lowerJoin reduces an operation on several variables to sums, functions and products.
func (l *lowering) lowerJoin(id formula.ID) *node {
	args := l.args(id)
	a, b := args[0], args[len(args)-1]
	switch l.op(id) {
	case formula.Min, formula.Max:
		// With the excess max(a−b, 0), the larger is b + excess and the smaller is a − excess.
		excess := l.Excess(a, b)
		other := l.Apply(formula.Add, b, excess)
		if l.op(id) == formula.Min {
			other = l.Apply(formula.Sub, a, excess)
		}
		return l.equate(id, 1, l.lower(other), byAlgebra(a, b, excess))
	case formula.Select:
		return l.lowerSelect(id)
	case formula.Power:
		// Only the stepwise strategy comes here. It squares repeatedly.
		k := l.wholePower(id)
		other := l.lower(l.power(l.power(a, k/2), 2))
		if k == 3 {
			other = l.lower(l.power(a, 2))
		}
		if k%2 == 1 {
			other = l.product(other, l.lower(a))
		}
		return l.equate(id, 1, other, byAlgebra(a))
	case formula.Pow:
		l.tighten(b, func(proved, seen interval.Interval) bool { return proved.Lo > seen.Lo/2 || seen.Lo <= 0 })
		exponent := l.keepOffZero(b)
		if l.signed(a).Lo > 0 {
			return l.lowerIdentical(id, l.PowByLog(a, b))
		}
		// The logarithm needs a positive base, so a is raised to a floor below which the power is negligible.
		const leastFloor, greatestFloor = 1e-300, 0.5
		level := math.Pow(l.negligible/max(l.ranges.Of(id).Mag(), 1), 1/math.Abs(exponent.Lo))
		floor := l.Number(new(big.Rat).SetFloat64(min(max(level, leastFloor), greatestFloor)))
		return l.lowerIdentical(id, l.PowByLog(l.Apply(formula.Max, a, floor), b), floor)
	case formula.Atan2:
		// The quotient is better behaved in the half-plane that the range lies deepest in.
		up, across := l.signed(a), l.signed(b)
		switch {
		case up.Mig() > 0 && up.Mig() > across.Lo:
			return l.lowerIdentical(id, l.UprightAngle(a, b, int64(math.Copysign(1, up.Lo))))
		case across.Lo > 0:
			return l.lowerIdentical(id, l.RightAngle(a, b))
		case across.Hi < 0 && up.Lo >= 0:
			return l.lowerIdentical(id, l.LeftAngle(a, b))
		case across.Lo < 0 && up.Lo >= 0: // conditions must have cut out the origin
			return l.lowerIdentical(id, l.UpperAngle(a, b))
		}
		return l.lowerIdentical(id, l.DoubledAngle(a, b))
	}
	return l.lowerProduct(id)
}

// signed lowers a term and returns its range, tight enough to show its sign if it has one.
func (l *lowering) signed(id formula.ID) interval.Interval {
	l.lower(id)
	return l.withSign(id)
}

// lowerIdentical lowers a term as the first of the others, by one of the checker's identities.
func (l *lowering) lowerIdentical(id formula.ID, others ...formula.ID) *node {
	return l.equate(id, 1, l.lower(others[0]), byIdentity(others...))
}
