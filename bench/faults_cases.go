package main

func init() { faults = append(faults, casesFaults...) }

// Each of these takes the wrong branch of an if somewhere, or changes a branch where it is taken.
var casesFaults = []fault{
	{"formula/select.go", "a weak comparison is strict", "c.Kind == Comparison && c.Strict", "c.Kind == Comparison"},
	{"formula/graph.go", "a margin of 0 takes the first branch", "g.Nodes[args[0]].Value.Sign() > 0", "g.Nodes[args[0]].Value.Sign() >= 0"},
	{"num/interval/interval.go", "a margin from 0 up takes the first branch", "case x.Lo > 0:\n\t\treturn a", "case x.Lo >= 0:\n\t\treturn a"},
	{"num/interval/interval.go", "an open choice takes one branch", "return a.Hull(b)", "return a"},
	{"num/taylor/select.go", "a model takes the first branch from 0 up", "m.Range.Lo > 0", "m.Range.Lo >= 0"},
	{"num/taylor/select.go", "a model has one branch's remainder", "a.Sub(x, p).Range.Hull(a.Sub(y, p).Range)", "a.Sub(x, p).Range"},
	{"build/jet/jet.go", "an open choice has derivatives", "return Jet{C: make([]interval.Interval, len(x.C))}", "return s.blend(1, y, 0, y)"},
	{"check/domain/cases.go", "each case has the other branch", "args[1+k]", "args[2-k]"},
	{"check/domain/cases.go", "a case that is in doubt is empty", ".run().verdict == holds", ".run().verdict != open"},
	{"check/limit/branch.go", "a branch is extended from the other side", "e.Sides(args[0])[k-1]", "e.Sides(args[0])[2-k]"},
	{"check/limit/branch.go", "the second branch is dropped at a margin of 0", "e.Apply(formula.Log, args[0])", "e.Apply(formula.Sqrt, args[0])"},
	{"check/limit/branch.go", "a logarithm may always take abs", " && e.isDefinedAround(e.Apply(formula.Sqrt, *x), on) {", " {"},
	{"check/limit/branch.go", "a limit may come from beyond a root's edge", " && !e.isDefinedAround(id, on):", " && false:"},
	{"check/limit/branch.go", "a limit may come from a negative base", "e.stage == afterLimits ||", "true ||"},
	{"check/limit/branch.go", "any branch has room for a limit", "around := aroundDomain(", "around := ("},
	{"check/limit/branch.go", "a limit ignores a branch beside the domain", "deadOn = aroundDomain(p)", "deadOn = p"},
	{"check/limit/branch.go", "a floor is believed", "e.spend(0) && exceeds(c)", "e.spend(0)"},
	{"check/equality/cases.go", "the positive case is skipped", "if !holds(Signs{Positive: true}, sides[0]) {", "if false {"},
	{"check/equality/cases.go", "the switch itself is skipped", " && holds(Signs{Zero: true}, sides[1])", ""},
	{"check/equality/cases.go", "a case has the ranges of the other side", "holds(Signs{Positive: true}, sides[0])", "holds(Signs{Positive: true}, sides[1])"},
	{"check/equality/cases.go", "a Select may choose either branch at 0", " && (!may.Zero || node.Op != formula.Select)", ""},
	{"check/equality/cases.go", "a factor of any sign keeps the margin's", "case factor.Lo > 0:", "case factor.Hi > 0 && factor.IsFinite():"},
	{"check/equality/cases.go", "a multiple of the margin is 0 beside the switch", "in.Signs == (Signs{Zero: true})", "in.Zero"},
	{"check/algebra/polynomial.go", "a division may leave a remainder", "if !divides {\n\t\t\treturn nil", "if !divides {\n\t\t\treturn quotient"},
	{"check/replay/identity.go", "a cases step is believed", "if !equality.ProvesByCases(", "if false && !equality.ProvesByCases("},
}
