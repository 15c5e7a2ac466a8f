package main

func init() { faults = append(faults, limitFaults...) }

// Each of these gives a formula a limit that it does not have, or encloses a function with a limit wrongly.
var limitFaults = []fault{
	{"check/limit/limit.go", "the last formula is not checked", "return taken, domain.Check(ctx, taken)", "return taken, nil"},
	{"check/limit/limit.go", "a proposal is believed", "found && t.sameAlmostEverywhere(term, other)", "found"},
	{"check/limit/limit.go", "the old term may be undefined anywhere", "return t.isDefinedAlmostEverywhere(a) && ", "return "},
	{"check/limit/limit.go", "the new term may be undefined anywhere", " && t.isDefinedAlmostEverywhere(b)", ""},
	{"check/limit/limit.go", "a power's domain may widen", " && !t.isDefinedAlmostEverywhere(id) {", " && false {"},
	{"check/limit/thin.go", "a divisor may vanish anywhere", "\t\t\treturn t.isSeldomZero(edge)", "\t\t\treturn true"},
	{"check/limit/thin.go", "a logarithm's argument may be negative", "t.isNonnegative(edge) && t.isSeldomZero(edge)", "t.isSeldomZero(edge)"},
	{"check/limit/thin.go", "a logarithm's argument may vanish anywhere", " && t.isSeldomZero(edge)", ""},
	{"check/limit/thin.go", "a root's argument may be negative", "return hasEdge && t.isNonnegative(edge)\n", "return true\n"},
	{"check/limit/thin.go", "one factor's zeros count", "t.isSeldomZero(x) && t.isSeldomZero(y)", "t.isSeldomZero(x) || t.isSeldomZero(y)"},
	{"check/limit/thin.go", "a term that varies is analytic", "t.takesTwoValues(id) && t.isAnalytic(id)", "t.takesTwoValues(id)"},
	{"check/limit/thin.go", "an analytic term varies", "t.takesTwoValues(id) && t.isAnalytic(id)", "t.isAnalytic(id)"},
	{"check/limit/thin.go", "a root is analytic at 0", "node.Op) && t.prover.Nonzero(x)", "node.Op)"},
	{"check/limit/thin.go", "0 times a term varies", " && t.prover.Nonzero(y)", ""},
	{"check/limit/thin.go", "terms that vary cannot cancel", "return t.IsConstant(y) && t.isNowhereConstant(x)", "return t.isNowhereConstant(x)"},
	{"check/limit/equal.go", "a quotient may be written out at its knot", "return !w.failed && ", "return "},
	{"check/limit/equal.go", "a quotient's logarithm is a sum", "formula.Sub, w.logOfSize(x), w.logOfSize(y)", "formula.Add, w.logOfSize(x), w.logOfSize(y)"},
	{"check/limit/equal.go", "any operation is continuous", "w.require(slices.Contains(continuous, node.Op))", ""},
	{"check/limit/equal.go", "a coefficient lacks its factorial", "t.Integer(int64(j))", "t.Integer(1)"},
	{"check/limit/equal.go", "tanh has the slope of tan", "t.Apply(formula.Sub, one, square(id))", "t.Apply(formula.Add, one, square(id))"},
	{"check/equality/equality.go", "all limits are one function", `" ", node.Removable, args`, `" ", args`},
	{"formula/graph.go", "all limits share a node", "append(key, n.Removable.String()...)", "append(key, 0)"},
	{"formula/removable.go", "a divided difference is defined everywhere", "return d.Of.Domain()", "return allReals"},
	{"num/taylor/divided.go", "the series has no remainder", "min(wide.N, n), wide.C[last]", "min(wide.N, n), s.C[last]"},
	{"num/taylor/divided.go", "the remainder is taken away from the knot", "x.Hull(near.At)", "x"},
	{"num/taylor/divided.go", "the mean is taken away from the knots", "x.Hull(d.hull)", "x"},
	{"num/taylor/divided.go", "a divided difference is monotone", "s.N == 2 && s.C[1].Mig() > 0", "s.N == 2"},
	{"num/taylor/powerlog.go", "t·log t has no least value", "turn.Hi >= x.Lo && turn.Lo <= x.Hi", "turn.Hi < 0"},
	{"num/taylor/powerlog.go", "t·(log t)² does not turn at 1", "if x.Contains(1) {", "if false {"},
	{"num/taylor/powerlog.go", "t·log|t| is even", "left = left.Neg()", "left = left.Abs()"},
	{"num/taylor/powerlog.go", "√t·log t has a slope at 0", "x.Mig() > 0 || p.Lo > 0", "x.Mig() > 0 || p.Lo > -1"},
}
