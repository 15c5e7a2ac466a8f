package limit

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
)

// This file shows that two terms are equal almost everywhere. It writes both out in the operations that package equality
// knows, by rules that each hold almost everywhere, and asks that package.

// areEqual reports whether two terms that are defined almost everywhere are equal almost everywhere.
func (t *taker) areEqual(a, b formula.ID) bool {
	w := &writer{taker: t, written: map[formula.ID]formula.ID{}, logs: map[formula.ID]formula.ID{}}
	a, b = w.write(a), w.write(b)
	return !w.failed && equality.Proves(t.problem, t.prover.Ranges, a, b)
}

// continuous lists the operations that are continuous wherever they pass the domain check. With any other, T′ need not be a limit.
var continuous = slices.Concat(entire, analyticInside, analyticOffZero, arcs, []formula.Op{
	formula.Input, formula.Number, formula.Pi, formula.E, formula.Atan2, formula.Min, formula.Max, formula.Activation,
})

// writer writes terms out.
type writer struct {
	*taker
	written, logs map[formula.ID]formula.ID
	failed        bool
}

func (w *writer) write(id formula.ID) formula.ID {
	result, done := w.written[id]
	if done {
		return result
	}
	node, x, _ := w.operation(id)
	switch f := node.Removable.(type) {
	case *formula.Difference:
		for _, knot := range f.Knots {
			w.require(w.isSeldomZero(w.lessKnot(x, knot)) || w.isNowhereConstant(x))
		}
		quotient, ok := w.quotient(f.Of, f.Knots, x)
		w.require(ok)
		result = w.write(quotient)
	case *formula.PowerLog:
		w.require(w.isSeldomZero(x))
		result = w.Apply(formula.Mul, w.Power(w.write(x), f.Power), w.Power(w.logOfSize(w.write(x)), big.NewRat(int64(f.Logs), 1)))
	default:
		w.require(slices.Contains(continuous, node.Op))
		result = w.writeOperation(w.onArgs(id, w.write))
	}
	w.written[id] = result
	return result
}

func (w *writer) require(condition bool) { w.failed = w.failed || !condition }

// writeOperation writes out an operation whose arguments are written out.
func (w *writer) writeOperation(id formula.ID) formula.ID {
	node, x, _ := w.operation(id)
	if value, isExact := w.prover.Exact(id); isExact {
		return w.Knot(value)
	}
	switch node.Op {
	case formula.E:
		return w.Apply(formula.Exp, w.Integer(1))
	case formula.Tan:
		return w.Apply(formula.Div, w.write(w.Apply(formula.Sin, x)), w.write(w.Apply(formula.Cos, x)))
	case formula.Expm1:
		return w.Apply(formula.Sub, w.Apply(formula.Exp, x), w.Integer(1))
	case formula.Log:
		return w.logOfSize(x)
	case formula.Log1p:
		return w.logOfSize(w.Apply(formula.Add, w.Integer(1), x))
	}
	return id
}

// logOfSize returns log|x|, as a sum over the factors of x. Where x is defined and is not 0, so is each of them.
func (w *writer) logOfSize(id formula.ID) formula.ID {
	log, done := w.logs[id]
	if done {
		return log
	}
	switch node, x, y := w.operation(id); {
	case node.Op == formula.Mul:
		log = w.Apply(formula.Add, w.logOfSize(x), w.logOfSize(y))
	case node.Op == formula.Div:
		log = w.Apply(formula.Sub, w.logOfSize(x), w.logOfSize(y))
	case node.Op == formula.Neg || node.Op == formula.Abs:
		log = w.logOfSize(x)
	case node.Op == formula.Sqrt:
		log = w.Apply(formula.Div, w.logOfSize(x), w.Integer(2))
	case node.Op == formula.Power && node.Value.Sign() != 0:
		log = w.Apply(formula.Mul, w.Number(node.Value), w.logOfSize(x))
	case (node.Op == formula.Add || node.Op == formula.Sub) && w.hasPole(y): // x ± a/b is (x·b ± a)/b
		_, a, b := w.operation(y)
		log = w.logOfSize(w.Apply(formula.Div, w.Apply(node.Op, w.Apply(formula.Mul, x, b), a), b))
	default:
		log = w.exactly(w.Apply(formula.Log, w.Apply(formula.Abs, id)))
	}
	w.logs[id] = log
	return log
}

func (w *writer) hasPole(id formula.ID) bool {
	return w.Nodes[id].Op == formula.Div && !w.prover.Defined(id)
}

// exactly returns a term's value if that is a known constant, and otherwise the term.
func (t *taker) exactly(id formula.ID) formula.ID {
	if value, isExact := t.prover.Exact(id); isExact {
		return t.Knot(value)
	}
	return id
}

// quotient returns the divided difference f[z₁, …, zₙ, x] by its definition. That is defined unless x is a knot.
func (t *taker) quotient(f formula.Node, knots []formula.Knot, x formula.ID) (formula.ID, bool) {
	values, ok := t.atKnots(f, knots)
	if !ok {
		return x, false
	}
	quotient := t.Rebuild(f, x)
	for j, knot := range knots {
		quotient = t.Apply(formula.Div, t.Apply(formula.Sub, quotient, values[j]), t.lessKnot(x, knot))
	}
	return quotient, true
}

// atKnots returns f[z₁], f[z₁, z₂], … as constant terms. Equal knots must be neighbours, and f must be smooth at each.
// It fills the usual table, in which the difference of j+1 equal knots is f⁽ʲ⁾/j! there.
func (t *taker) atKnots(f formula.Node, knots []formula.Knot) (values []formula.ID, ok bool) {
	const variable = 0 // any input will do
	var zs, column []formula.ID
	for _, knot := range knots {
		zs, column = append(zs, t.Knot(knot)), append(column, t.exactly(t.Rebuild(f, t.Knot(knot))))
	}
	coefficients := []formula.ID{t.Rebuild(f, variable)}
	for j := 1; j <= len(knots); j++ {
		values = append(values, column[0])
		for i := range len(knots) - j {
			if zs[i] != zs[i+j] {
				column[i] = t.exactly(t.Apply(formula.Div, t.Apply(formula.Sub, column[i+1], column[i]), t.Apply(formula.Sub, zs[i+j], zs[i])))
				continue
			}
			if len(coefficients) == j {
				slope, known := t.derivative(coefficients[j-1], variable)
				if !known {
					return nil, false
				}
				coefficients = append(coefficients, t.Apply(formula.Div, slope, t.Integer(int64(j))))
			}
			column[i] = t.exactly(t.substitute(coefficients[j], variable, zs[i]))
		}
	}
	return values, all(values, t.prover.Defined)
}

// substitute returns a term with a value in the place of an input.
func (t *taker) substitute(root, input, value formula.ID) formula.ID {
	now := map[formula.ID]formula.ID{}
	for _, id := range t.Cone([]formula.ID{root}, nil) {
		now[id] = t.onArgs(id, func(arg formula.ID) formula.ID { return now[arg] })
		if id == input {
			now[id] = value
		}
	}
	return now[root]
}

// derivative differentiates a term in one input. It knows the operations that slopeOf does, sums and products, and constant divisors.
func (t *taker) derivative(root, input formula.ID) (formula.ID, bool) {
	slopes := map[formula.ID]formula.ID{}
	times := func(a, b formula.ID) formula.ID {
		if zero := t.Integer(0); a == zero || b == zero {
			return zero
		}
		return t.Apply(formula.Mul, a, b)
	}
	for _, id := range t.Cone([]formula.ID{root}, nil) {
		switch node, x, y := t.operation(id); {
		case id == input:
			slopes[id] = t.Integer(1)
		case node.Constant:
			slopes[id] = t.Integer(0)
		case slices.Contains([]formula.Op{formula.Neg, formula.Add, formula.Sub}, node.Op):
			slopes[id] = t.onArgs(id, func(arg formula.ID) formula.ID { return slopes[arg] })
		case node.Op == formula.Mul:
			slopes[id] = t.Apply(formula.Add, times(slopes[x], y), times(x, slopes[y]))
		case node.Op == formula.Div && t.IsConstant(y):
			slopes[id] = t.Apply(formula.Div, slopes[x], y)
		default:
			outer, known := t.slopeOf(id)
			if !known {
				return root, false
			}
			slopes[id] = times(outer, slopes[x])
		}
	}
	return slopes[root], true
}

// slopeOf returns f′(x), for a term f(x).
func (t *taker) slopeOf(id formula.ID) (formula.ID, bool) {
	node, x, _ := t.operation(id)
	one := t.Integer(1)
	square := func(a formula.ID) formula.ID { return t.Apply(formula.Mul, a, a) }
	ofPower := func(p *big.Rat) formula.ID {
		if p.Sign() == 0 {
			return t.Integer(0)
		}
		return t.Apply(formula.Mul, t.Number(p), t.Power(x, new(big.Rat).Sub(p, big.NewRat(1, 1))))
	}
	switch node.Op {
	case formula.Sin:
		return t.Apply(formula.Cos, x), true
	case formula.Cos:
		return t.Apply(formula.Neg, t.Apply(formula.Sin, x)), true
	case formula.Tan:
		return t.Apply(formula.Add, one, square(id)), true
	case formula.Sinh:
		return t.Apply(formula.Cosh, x), true
	case formula.Cosh:
		return t.Apply(formula.Sinh, x), true
	case formula.Tanh:
		return t.Apply(formula.Sub, one, square(id)), true
	case formula.Exp, formula.Expm1:
		return t.Apply(formula.Exp, x), true
	case formula.Log:
		return t.Reciprocal(x), true
	case formula.Log1p:
		return t.Reciprocal(t.Apply(formula.Add, one, x)), true
	case formula.Atan:
		return t.Reciprocal(t.Apply(formula.Add, one, square(x))), true
	case formula.Asin:
		return t.Reciprocal(t.Apply(formula.Sqrt, t.Apply(formula.Sub, one, square(x)))), true
	case formula.Acos:
		return t.Apply(formula.Neg, t.Reciprocal(t.Apply(formula.Sqrt, t.Apply(formula.Sub, one, square(x))))), true
	case formula.Erf:
		height := t.Apply(formula.Div, t.Integer(2), t.Apply(formula.Sqrt, t.Apply(formula.Pi)))
		return t.Apply(formula.Mul, height, t.Apply(formula.Exp, t.Apply(formula.Neg, square(x)))), true
	case formula.Sqrt, formula.Cbrt:
		degree := map[formula.Op]int64{formula.Sqrt: 2, formula.Cbrt: 3}[node.Op]
		return t.Apply(formula.Div, t.Apply(formula.Mul, id, t.Reciprocal(x)), t.Integer(degree)), true
	case formula.Power:
		return ofPower(node.Value), true
	}
	return id, false
}
