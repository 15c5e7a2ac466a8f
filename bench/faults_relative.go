package main

func init() { faults = append(faults, relativeFaults...) }

const (
	relativeFile  = "check/relative.go"
	toleranceFile = "spec/relative.go"
)

// Each of these drops one condition from the proof of a relative tolerance.
var relativeFaults = []fault{
	{toleranceFile, "relative: a share is rounded up", "return Absolute(rel.Lo), nil", "return Absolute(rel.Hi), nil"},
	{toleranceFile, "relative: a percentage is a tenth", "big.NewRat(1, 100)", "big.NewRat(1, 10)"},
	{toleranceFile, "relative: a decimal is its float", "Hi: interval.NextUp(x)", "Hi: x"},
	{toleranceFile, "relative: a negative formula allows less", "rel.Mul(f.Abs())", "rel.Mul(f)"},
	{toleranceFile, "relative: a smaller absolute part covers", " && t.absolute >= other.absolute", ""},
	{toleranceFile, "relative: a smaller share covers", " && t.relative >= other.relative", ""},
	{toleranceFile, "relative: no proof at all is covered", " && other.IsRelative()", ""},
	{toleranceFile, "relative: a ceiling is forgotten", "return Absolute(t.ceiling)", "return Finite()"},
	{"spec/tolerance.go", "relative: a ceiling is met everywhere", "min(t.absolute, t.ceiling)", "t.ceiling"},
	{"spec/tolerance.go", "relative: a stated bound sets no ceiling", "t.ceiling = min(t.ceiling, bound)", ""},
	{"spec/requirement.go", "relative: a run may have another share", "!(r.Run.Covers(r.Real) && r.Real.Covers(r.Run))", "false"},
	{"spec/requirement.go", "relative: the side is forgotten", "r.Run.Ceiling(), Side: r.Side}", "r.Run.Ceiling()}"},
	{"model/check.go", "relative: version 1 may state a share", "c.Eps.IsRelative()", "false"},

	{relativeFile, "relative: any bound meets a share", " && bound <= 1", ""},
	{relativeFile, "relative: any proof covers a share", "t.Covers(o.Weighted.Tolerance) && ", ""},
	{relativeFile, "relative: a run meets what real arithmetic does", "r.Run, o.Weighted.RunBound", "r.Run, o.Weighted.Bound"},
	{relativeFile, "relative: twice the tolerance is allowed", "spec.Absolute(1)", "spec.Absolute(2)"},
	{relativeFile, "relative: a run is not held to it", "within.Run = within.Real", ""},
	{relativeFile, "relative: it is the first output's", "weighted{o, r.Real}", "weighted{0 * o, r.Real}"},
	{relativeFile, "relative: the formula may be 0", "!r.Real.IsRelative() || eps.Given()", "true || eps.Given()"},
	{relativeFile, "relative: a formula that may be 0 is not", "violation.Cause, violation.Place = \"may be 0\", found.Place", "_ = found\ncontinue"},
	{relativeFile, "relative: a point is weighted by the first output", "At(values[w.output])", "At(values[0])"},
	{relativeFile, "relative: a cell is weighted by the first output", "f := values[w.output]", "f := values[0]"},
	{relativeFile, "relative: a cell's formula keeps its sign", "[]taylor.Model{size})", "[]taylor.Model{f, size}[:1])"},
	{relativeFile, "relative: a cell has no absolute part", "a.Combine(eps, ", "a.Combine(eps.Scale(0), "},
	{relativeFile, "relative: a cell's error is not weighted", "a.Div(errs[w.output], allowed)", "[]taylor.Model{errs[w.output], allowed}[0]"},
	{relativeFile, "relative: a run has no weighted noise", "append(noise, err.Mag())", "append(noise, err.Mig())"},
	{relativeFile, "relative: only the last case counts", "hull.Hull(c.Error.Div(w.tolerance.At(c.Value)))", "c.Error.Div(w.tolerance.At(c.Value))"},
	{relativeFile, "relative: a case has its largest value", "At(c.Value)", "At(interval.Point(c.Value.Mag()))"},
	{relativeFile, "relative: the run bound is the real one", "s.known[o].runBound.Mag()", "s.known[o].bound.Mag()"},
	{relativeFile, "relative: a weighted error is given as attained", "s.errorsAt(point.at)[w.output].Mig()", "point.err.Mig()"},
	{relativeFile, "relative: an output is proved by its ceiling", "output.Verdict = Undecided", ""},
	{"check/check.go", "relative: a witness's run has the real cases", "bounds.RunCases[w.output]", "bounds.Cases[w.output]"},
}
