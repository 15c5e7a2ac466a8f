package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// By logarithms, a product of positive factors takes one block for each and one exponential. Its errors
// are then relative, which is far cheaper than squares where the factors span several powers of ten.

// splitLogarithm takes one step such as log(a·b) = log a + log b.
func (r *rewriter) splitLogarithm(id formula.ID) *rewrite {
	if r.op(id) != formula.Log || !r.splitsUnderLog(r.args(id)[0]) {
		return nil
	}
	arg := r.args(id)[0]
	split, _ := r.SplitLog(arg)
	// Until a sum is split, the strategy for sums only repeats the one before it.
	r.changed = r.changed || !r.strategy.logsOfSums || r.op(arg) == formula.Add
	return &rewrite{to: split, reason: byIdentity(split)}
}

// throughLogarithm writes a product, or a power of one, as the exponential of its logarithm.
func (r *rewriter) throughLogarithm(id formula.ID) *rewrite {
	if r.op(id) == formula.Log || !r.needsOnlyLogarithms(id) {
		return nil
	}
	exp := r.ExpOfLog(id)
	return &rewrite{to: exp, reason: byIdentity(exp), outermost: true}
}

// needsOnlyLogarithms reports whether a term can be had from the logarithms of its arguments, without the arguments themselves.
func (r *rewriter) needsOnlyLogarithms(id formula.ID) bool {
	switch args := r.args(id); r.op(id) {
	case formula.Mul, formula.Div:
		return r.base(id) == id && r.splitsUnderLog(id)
	case formula.Log:
		return r.splitsUnderLog(args[0])
	case formula.Sqrt, formula.Power:
		return r.op(r.base(args[0])) != formula.Add && r.splitsUnderLog(args[0]) && r.isPositive(args[0])
	}
	return false
}

// splittable lists the operations whose logarithm can be had from those of their arguments.
var splittable = []formula.Op{formula.Add, formula.Mul, formula.Div, formula.Pow, formula.Sqrt, formula.Power}

// splitsUnderLog reports whether the logarithm of a term of several variables can be taken apart.
func (r *rewriter) splitsUnderLog(id formula.ID) bool {
	op, mustBePositive := r.op(id), r.args(id)
	switch {
	case op == formula.Pow:
		mustBePositive = mustBePositive[:1]
	case op == formula.Exp:
		mustBePositive = nil
	case !slices.Contains(splittable, op):
		return false
	}
	baseOp := r.op(r.base(id))
	isSum := op == formula.Add || baseOp == formula.Add
	if r.IsConstant(id) || isSum && !r.strategy.logsOfSums || !slices.Contains(splittable, baseOp) {
		return false
	}
	return !slices.ContainsFunc(mustBePositive, func(arg formula.ID) bool { return !r.isPositive(arg) })
}
