package limit

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// This file shows that a term is defined almost everywhere. Without that, (x−x)/(x−x) would equal 1 wherever it is defined,
// and max(x, 0)/max(x, 0) would be given a value at x = −1.
//
// A union of two thin sets is thin. So it is enough that each operation, wherever its arguments are defined, fails only where
// some term is 0, and that the zeros of that term are thin. A function that is analytic on the box, and takes two values,
// takes each value on a thin set only.

// thinness remembers the answers of this file.
type thinness struct{ known map[question]bool }

type question struct {
	property property
	term     formula.ID
}

type property int

const (
	definedAlmostEverywhere property = iota
	seldomZero
	nonnegative
	nowhereConstant
	analytic
)

// remember returns the answer to a question, and works it out only once.
func (t *taker) remember(p property, id formula.ID, answer func(node formula.Node, x, y formula.ID) bool) bool {
	holds, known := t.known[question{p, id}]
	if !known {
		holds = t.spend() && answer(t.operation(id))
		t.known[question{p, id}] = holds
	}
	return holds
}

func all(ids []formula.ID, holds func(formula.ID) bool) bool {
	return !slices.ContainsFunc(ids, func(id formula.ID) bool { return !holds(id) })
}

// isDefinedAlmostEverywhere reports whether a term is defined and continuous outside a thin set.
// The other properties of this file are asked only of such terms, and speak of the points outside that set.
func (t *taker) isDefinedAlmostEverywhere(id formula.ID) bool {
	return t.remember(definedAlmostEverywhere, id, func(node formula.Node, x, y formula.ID) bool {
		if t.prover.Defined(id) {
			return true
		}
		if !all(node.Args, t.isDefinedAlmostEverywhere) {
			return false
		}
		edge, hasEdge := t.edgeOf(id)
		switch node.Domain().Rule {
		case formula.Everywhere:
			return true
		case formula.NonzeroDivisor, formula.NonzeroCosine:
			return t.isSeldomZero(edge)
		case formula.Open, formula.PowBase:
			return hasEdge && t.isNonnegative(edge) && t.isSeldomZero(edge)
		case formula.Closed:
			return hasEdge && t.isNonnegative(edge)
		}
		return false
	})
}

// edgeOf returns the term that must be nonzero, positive or nonnegative for an operation to be defined, if there is just one.
func (t *taker) edgeOf(id formula.ID) (formula.ID, bool) {
	node, x, y := t.operation(id)
	switch d := node.Domain(); {
	case d.Rule == formula.NonzeroDivisor:
		return y, true
	case d.Rule == formula.NonzeroCosine:
		return t.Apply(formula.Cos, x), true
	case d.Ends == formula.HalfLine(0):
		return x, true
	case d.Ends == formula.HalfLine(-1):
		return t.Apply(formula.Add, t.Integer(1), x), true
	}
	return 0, false
}

// isNonnegative reports whether a term is at least 0.
func (t *taker) isNonnegative(id formula.ID) bool {
	return t.remember(nonnegative, id, func(node formula.Node, _, _ formula.ID) bool {
		if t.prover.Ranges.Of(id).Lo >= 0 || t.prover.Nonnegative(id) {
			return true
		}
		keepsSign := slices.Contains([]formula.Op{formula.Add, formula.Mul, formula.Div, formula.Power}, node.Op)
		return keepsSign && all(node.Args, t.isNonnegative)
	})
}

// isSeldomZero reports whether a term is 0 on a thin set at most.
func (t *taker) isSeldomZero(id formula.ID) bool {
	return t.remember(seldomZero, id, func(node formula.Node, x, y formula.ID) bool {
		switch op := node.Op; {
		case t.prover.Ranges.Of(id).Mig() > 0 || op == formula.Exp || t.isNowhereConstant(id):
			return true
		case op == formula.Mul:
			return t.isSeldomZero(x) && t.isSeldomZero(y)
		case slices.Contains([]formula.Op{formula.Div, formula.Neg, formula.Abs, formula.Sqrt, formula.Power, formula.Pow}, op):
			return t.isSeldomZero(x)
		case op == formula.Add && t.isNonnegative(x) && t.isNonnegative(y) && (t.isSeldomZero(x) || t.isSeldomZero(y)):
			return true
		}
		return t.prover.Nonzero(id)
	})
}

// isNowhereConstant reports whether a term is constant on no ball, so that it takes each value on a thin set.
// That passes from a term to a function of it which is itself constant on no interval.
func (t *taker) isNowhereConstant(id formula.ID) bool {
	return t.remember(nowhereConstant, id, func(node formula.Node, x, y formula.ID) bool {
		if t.takesTwoValues(id) && t.isAnalytic(id) {
			return true
		}
		if t.IsConstant(x) {
			x, y = y, x
		}
		switch op := node.Op; {
		case op == formula.Add || op == formula.Sub:
			return t.IsConstant(y) && t.isNowhereConstant(x)
		case op == formula.Mul || op == formula.Div:
			return t.IsConstant(y) && t.prover.Nonzero(y) && t.isNowhereConstant(x)
		case op == formula.Power:
			return node.Value.Sign() != 0 && t.isNowhereConstant(x)
		}
		_, isPowerLog := node.Removable.(*formula.PowerLog)
		isCurved := isPowerLog || slices.Contains(slices.Concat(entire, analyticInside, analyticOffZero, arcs), node.Op)
		return len(node.Args) == 1 && isCurved && t.isNowhereConstant(x)
	})
}

// Where some operations are analytic: everywhere, on all of a domain that is open, or there but for a first argument of 0, or of ±1.
var (
	entire = []formula.Op{
		formula.Neg, formula.Add, formula.Sub, formula.Mul, formula.Sin, formula.Cos, formula.Atan,
		formula.Sinh, formula.Cosh, formula.Tanh, formula.Exp, formula.Expm1, formula.Erf,
	}
	analyticInside  = []formula.Op{formula.Div, formula.Tan, formula.Log, formula.Log1p}
	analyticOffZero = []formula.Op{formula.Sqrt, formula.Cbrt, formula.Abs, formula.Power, formula.Pow}
	arcs            = []formula.Op{formula.Asin, formula.Acos}
)

// isAnalytic reports whether a term is analytic on the whole box. A divided difference is so wherever its operation is.
func (t *taker) isAnalytic(id formula.ID) bool {
	return t.remember(analytic, id, func(node formula.Node, x, _ formula.ID) bool {
		if !t.prover.Defined(id) || !all(node.Args, t.isAnalytic) {
			return false
		}
		if d, isDifference := node.Removable.(*formula.Difference); isDifference {
			node = d.Of
		}
		switch op := node.Op; {
		case t.IsConstant(id) || op == formula.Input || slices.Contains(entire, op) || slices.Contains(analyticInside, op):
			return true
		case op == formula.Power && node.Value.IsInt():
			return true
		}
		return slices.Contains(analyticOffZero, node.Op) && t.prover.Nonzero(x)
	})
}

// takesTwoValues reports whether a term's enclosures at two points of the box have no value in common.
func (t *taker) takesTwoValues(id formula.ID) bool {
	for _, a := range t.probes {
		for _, b := range t.probes {
			if a.Of(id).Hi < b.Of(id).Lo {
				return true
			}
		}
	}
	return false
}
