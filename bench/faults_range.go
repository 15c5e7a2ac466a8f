package main

func init() { faults = append(faults, rangeFaults...) }

const (
	rangeFile    = "check/range.go"
	throughFile  = "check/through.go"
	constantFile = "formula/constant.go"
)

// Each of these drops one condition from the proof of a range, or of the error at a point.
var rangeFaults = []fault{
	{constantFile, "range: a constant may have a comment", `strings.Contains(text, "#")`, `strings.Contains(text, "##")`},
	{constantFile, "range: text may follow a constant", " || p.peek().kind != endToken", ""},
	{constantFile, "range: a constant may be infinite", "!values[id].IsFinite() || ", ""},
	{constantFile, "range: a constant may divide by 0", "return y.Mig() > 0", "return true"},
	{constantFile, "range: a constant may be a negative number's root", "d.Ends.Encloses(x)", "true"},
	{constantFile, "range: a constant may be 0 to any power", " && y.Lo > 0", ""},
	{"spec/range.go", "range: the lower end is rounded down", "Lo: lo.Hi,", "Lo: lo.Lo,"},
	{"spec/range.go", "range: the upper end is rounded up", "Hi: hi.Lo}", "Hi: hi.Hi}"},
	{"spec/range.go", "range: a value that may be inside refutes", "x.Lo > r.outer.Hi", "x.Hi > r.inner.Hi"},
	{"spec/requirement.go", "range: real arithmetic is not held to it", "allowed.Intersect(r.Range.Inner())", "allowed"},
	{"spec/requirement.go", "range: a run is not held to it", " && r.AllowedInRun().Encloses(err)", ""},

	{rangeFile, "range: it is the first output's", "ofOutputs[o])", "ofOutputs[0*o])"},
	{rangeFile, "range: a clamp has no slack", "l.slack != (model.Slack{})", "false && l.slack != (model.Slack{})"},
	{rangeFile, "range: a clamp has no bias", "interval.Point(neuron.Bias)", "interval.Point(0)"},
	{rangeFile, "range: a clamp's weights are positive", "Scale(w.Value)", "Scale(math.Abs(w.Value))"},
	{rangeFile, "range: a clamp does not round down", "Lo: -sumError(below)", "Lo: -sumError(0)"},
	{rangeFile, "range: a clamp does not round up", "Hi: sumError(above)", "Hi: sumError(0)"},
	{rangeFile, "range: a clamp's activation is exact", "rounding.Activation(precision, f, sum)", "min(0, rounding.Activation(precision, l.activation, sum))"},
	{rangeFile, "range: a clamp runs in real arithmetic", "s.clampedRanges(true)", "s.clampedRanges(false)"},
	{rangeFile, "range: a clamp cannot overflow", "inRun[o] = interval.Entire()", ""},
	{rangeFile, "range: a run has the real values", "s.known[k].bound, s.known[k].runBound", "s.known[k].bound, s.known[k].bound"},
	{rangeFile, "range: an output is proved by its error", "output.Verdict = Undecided", ""},
	{"check/relative.go", "range: bounds meet it in real arithmetic alone", " && onValue.MetInRun(o.RunValues)", ""},
	{"check/check.go", "range: a witness's run has the real cases", "OutputOf(bounds.RunCases[o])", "OutputOf(bounds.Cases[o])"},
	{"check/noise.go", "range: a value has no noise", "p.noise, p.noise)", "p.noise, make([]float64, s.outputs))"},
	{"check/replay/output.go", "range: only the last case counts", "hull.Hull(c.Output)", "c.Output"},
	{"check/replay/output.go", "range: an output has no excess", "err.Add(value.Mul(interval.One.Shift(excess)))", "err.Add(value)"},

	{throughFile, "through: a point may be just outside the box", "outer, inner := enclose.Box(p)", "outer, _ := enclose.Box(p)\ninner := outer"},
	{throughFile, "through: any side's end will do", "x.ID != side.Hi", "x.ID != side.Hi && x.ID != p.Box[len(p.Box)-1].Hi"},
	{throughFile, "through: an input may have two values", `case values[i] != "":`, "case false:"},
	{throughFile, "through: a point may miss the conditions", "!domain.Contains(p, point.Cell, point.exact)", "!domain.Contains(p, point.Cell, point.exact) && false"},
	{throughFile, "through: only the last output counts", "max(worst, err.Mag())", "err.Mag()"},
	{throughFile, "through: the least error is stated", "err.Mag()", "err.Mig()"},

	{"model/certificate.go", "range: a certificate's is not proved", ", Range: claim.Range}", "}"},
	{"model/check.go", "range: version 1 may state one", " || c.Range.Given()", ""},
	{"model/check.go", "through: version 1 may state a point", " || m.Certificate.Through != nil", ""},
	{"check/verify/verify.go", "range: a request for one is ignored", " && len(r.Ranges) == 0", ""},
	{"check/verify/verify.go", "through: a stated bound is believed", " && found[k] <= through.Bound", ""},
	{"check/verify/certified.go", "range: it is stated unproved", "output.Meets(spec.Requirement{Range: within})", "true"},
}
