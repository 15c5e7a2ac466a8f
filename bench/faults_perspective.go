package main

func init() { faults = append(faults, perspectiveFaults...) }

const (
	perspectiveFile = "check/replay/perspective.go"
	homogeneousFile = "formula/homogeneous.go"
)

// Each of these drops one condition or one error from the rules for perspectives.
var perspectiveFaults = []fault{
	{perspectiveFile, "any term takes a ratio step", "!isRatio || ", "!isRatio && false || "},
	{perspectiveFile, "a ratio takes two steps", "s.bounded[tau] || ", ""},
	{perspectiveFile, "a sector's ends may be equal", "sector.Lo < sector.Hi", "sector.Lo <= sector.Hi"},
	{perspectiveFile, "a sector has no lower side", "s.ranges.Of(below).Lo >= 0", "below >= 0"},
	{perspectiveFile, "a sector has no upper side", "s.ranges.Of(above).Lo >= 0", "above >= 0"},
	{perspectiveFile, "a quotient's scale may be negative", "s.ranges.Of(of.w).Lo > 0 && ", ""},
	{perspectiveFile, "a quotient may leave its sector", " && sector.Encloses(s.ranges.Of(s.graph.Apply(formula.Div, of.s, of.w)))", ""},
	{perspectiveFile, "a ratio's scale is at least 1", "interval.Interval{Hi: math.Inf(1)}", "interval.Interval{Lo: 1, Hi: math.Inf(1)}"},
	{perspectiveFile, "a ratio times its scale is the scale", "single(of.s)", "single(of.w)"},

	{perspectiveFile, "a homogeneous step's scale may be negative", "!(s.ranges.Of(w).Lo >= 0) || ", ""},
	{perspectiveFile, "a homogeneous step's form may have a constant", " || step.Form.Offset != 0", ""},
	{perspectiveFile, "a ratio serves before its step", "s.bounded[t] && ", ""},
	{perspectiveFile, "a ratio serves under any scale", " && of.w == w", ""},
	{perspectiveFile, "a term need not be homogeneous", "if !ok {", "if !ok && false {"},
	{perspectiveFile, "a difference narrows the scale", "len(f.terms) == 0 && ", ""},
	{perspectiveFile, "the scale is narrowed by a product", "s.ranges.Of(id).Div(r)", "s.ranges.Of(id).Mul(r)"},
	{perspectiveFile, "the remainder is not scaled", "r.Mul(scale)", "r.Widen(0 * scale.Lo)"},

	{perspectiveFile, "the breaks below add no slope", "hinge.Slope = hinge.Slope.Add(all.Jumps[j])", ""},
	{perspectiveFile, "the breaks below are no limit", "room.Lo = max(room.Lo, knot)", ""},
	{perspectiveFile, "the breaks above are no limit", "room.Hi = min(room.Hi, knot)", ""},
	{perspectiveFile, "the break has no jump", "hinge.Jumps[0] = hinge.Jumps[0].Add(all.Jumps[j])", ""},
	{perspectiveFile, "a group's scale may be negative", "!(meant.Lo >= 0)", "false"},
	{perspectiveFile, "a neuron's range leaves out the gap in s", ".Add(sGap.Scale(slope))", ""},
	{perspectiveFile, "a neuron's range leaves out the gap in w", ".Add(wGap.Scale(bias))", ""},
	{perspectiveFile, "a neuron's range leaves out the break", ".Shift(a)", ""},
	{perspectiveFile, "a curve may be of any term", " || s.graph.Nodes[curveID].Args[0] != t", ""},
	{perspectiveFile, "a port holds its wire's constant", "s.define(g, wire, 0, noise)", "s.define(g, wire, wire.Offset, noise)"},
	{perspectiveFile, "the computed scale is never negative", "!(scales[i].Add(wGap).Lo >= 0))", "false)"},
	{perspectiveFile, "moving a knot is not scaled", "interval.Symmetric(curve.slack()).Mul(computed)", "interval.Symmetric(curve.slack())"},
	{perspectiveFile, "the gap in s is not passed on", "sGap.Mul(alongS)", "alongS.Scale(0)"},
	{perspectiveFile, "the gap in w is not passed on", "wGap.Mul(alongW)", "alongW.Scale(0)"},
	{perspectiveFile, "a perspective's neurons have no noise", ".Widen(wireNoise)", ".Widen(0 * wireNoise)"},
	{perspectiveFile, "a port keeps its multiple of s", ".add(sPorts.scaled(-wire.Linear))", ""},
	{perspectiveFile, "a port keeps its multiple of w", ".add(wPorts.scaled(-wire.Offset))", ""},
	{perspectiveFile, "the activation is 0 at its break", "valueAtBreak.Scale(weight)", "valueAtBreak.Scale(0 * weight)"},

	{"check/replay/load.go", "a perspective's activation may be smooth", "ok = hinged && ", "ok = (hinged || ok) && "},
	{"check/replay/load.go", "a perspective's break may be infinite", "finite(scaled.Break) && ", ""},
	{"check/replay/load.go", "a perspective's terms may be out of range", " && within(terms, scaled.Ratio, scaled.Scale)", ""},
	{"check/replay/load.go", "a perspective's form may be malformed", " && !malformed(scaled.Reads)", ""},
	{"check/replay/load.go", "a perspective's ratio may have one argument", `t.Op == "ratio" && len(args) == 2`, `t.Op == "ratio"`},
	{"check/replay/curve.go", "a perspective's curve has every break", "_, hinges, _ = atBreak(f, g.Perspective.Break)", ""},

	{homogeneousFile, "the ratio has degree 1", "homogeneous{0, new(big.Rat)}", "homogeneous{0, degreeOne}"},
	{homogeneousFile, "a scale's constant is dropped", "n.Op == Sum && n.Offset == 0 && len", "n.Op == Sum && len"},
	{homogeneousFile, "a scale's third part is dropped", "len(n.Args) == 2", "len(n.Args) >= 2"},
	{homogeneousFile, "a scale's first part is the numerator", " && n.Args[0] == s", ""},
	{homogeneousFile, "a scale's second weight is 1", " && n.Weights[1] == 1", ""},
	{homogeneousFile, "a scale's second part has the wrong sign", "{-n.Weights[0]}", "{n.Weights[0]}"},
	{homogeneousFile, "any degree will do", "found.degree.Cmp(degreeOne) != 0", "found.degree == nil"},
	{homogeneousFile, "another input is a constant", "op == Input || op == Unknown", "op == Unknown"},
	{homogeneousFile, "a wire is a constant", "op == Input || op == Unknown", "op == Input"},
	{homogeneousFile, "only the first argument needs degree 0", "alike && (first.Sign() == 0 || op == Atan2)", "first.Sign() == 0 || alike && op == Atan2"},
	{homogeneousFile, "any angle has degree 0", "alike && (first.Sign() == 0 || op == Atan2)", "alike && first.Sign() == 0 || op == Atan2"},
	{homogeneousFile, "a product has its first degree", "degree.Add(first, last)", "degree.Set(first)"},
	{homogeneousFile, "a quotient has its first degree", "degree.Sub(first, last)", "degree.Set(first)"},
	{homogeneousFile, "a power keeps its degree", "degree.Mul(first, n.Value)", "degree.Set(first)"},
	{homogeneousFile, "a root keeps its degree", "big.NewRat(1, 2)", "degreeOne"},
	{homogeneousFile, "a cube root halves its degree", "big.NewRat(1, 3)", "big.NewRat(1, 2)"},
	{homogeneousFile, "a sum may mix degrees", "case alike && (op == Neg", "case (op == Neg"},
	{homogeneousFile, "any function keeps a degree", "op == Neg ||", "op >= Neg && op < Sum ||"},
	{homogeneousFile, "a sum may have a constant", "op == Sum && n.Offset == 0):", "op == Sum):"},
	{homogeneousFile, "a sector's lower side is turned", "{1, -sector.Lo}", "{1, sector.Lo}"},
}
