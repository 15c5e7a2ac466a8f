package main

func init() { faults = append(faults, conditionFaults...) }

// Each of these takes a set for convex that is not, or a point for one of the domain that is not.
var conditionFaults = []fault{
	{"check/limit/convex.go", "a negative weight keeps a shape", "part = shape{part.concave, part.convex}", "_ = part"},
	{"check/limit/convex.go", "a weight in doubt is positive", "!(term.Weight.Lo > 0)", "false"},
	{"check/limit/convex.go", "an odd power is convex", " && node.Value.Num().Bit(0) == 0", ""},
	{"check/limit/convex.go", "a square of any term is convex", "s.of(node.Args[0]) == shape{true, true}", "true"},
	{"check/limit/convex.go", "an exponential of any term is convex", "result.convex = s.of(node.Args[0]).convex\n", "result.convex = true\n"},
	{"check/limit/convex.go", "one convex argument makes a maximum so", ".convex && s.of(node.Args[1]).convex", ".convex || s.of(node.Args[1]).convex"},
	{"check/limit/convex.go", "one concave argument makes a minimum so", ".concave && s.of(node.Args[1])", ".concave || s.of(node.Args[1])"},
	{"check/enclose/region.go", "a counterexample may read < as ≤", "f.written = r.problem.Comparisons()", "f.written = nil"},
}
