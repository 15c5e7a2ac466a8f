package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// The logarithm of a product of positive factors takes one block for each, and no product. That of a sum of exponentials
// takes no exponential, which suits softmax.

// splitLogarithm takes one step such as log(a·b) = log a + log b.
func (r *rewriter) splitLogarithm(id formula.ID) *rewrite {
	if !r.isSplitLogarithm(id) {
		return nil
	}
	split, _ := r.SplitLog(r.args(id)[0])
	return &rewrite{to: split, reason: byIdentity(split)}
}

// splittable lists the operations whose logarithm can be had from those of their arguments.
var splittable = []formula.Op{formula.Add, formula.Mul, formula.Div, formula.Pow, formula.Sqrt, formula.Power}

// isSplitLogarithm reports whether a term is a logarithm of several variables that is to be taken apart.
func (r *rewriter) isSplitLogarithm(id formula.ID) bool {
	if r.op(id) != formula.Log || r.IsConstant(id) {
		return false
	}
	arg := r.args(id)[0]
	op, mustBePositive := r.op(arg), r.args(arg)
	switch {
	case op == formula.Pow:
		mustBePositive = mustBePositive[:1]
	case op == formula.Exp:
		mustBePositive = nil
	case !slices.Contains(splittable, op):
		return false
	}
	baseOp := r.op(r.base(arg))
	if !slices.Contains(splittable, baseOp) {
		return false
	}
	name := splitLogarithm
	if op == formula.Add || baseOp == formula.Add {
		name = splitLogOfASum
	}
	return r.agrees(id, name) && !slices.ContainsFunc(mustBePositive, func(arg formula.ID) bool { return !r.isPositive(arg) })
}
