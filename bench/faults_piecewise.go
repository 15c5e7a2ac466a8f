package main

func init() { faults = append(faults, piecewiseFaults...) }

// Each of these lets a network's graph of curves and fans, or a file that holds it, stray further from the network than is said.
var piecewiseFaults = []fault{
	{"check/piecewise/group.go", "neurons read exactly one value", "interval.AddUp(g.residual, interval.MulUp(", "interval.AddUp(0, interval.MulUp("},
	{"check/piecewise/group.go", "an argument has no drift", "math.Abs(g.slope), p.Argument.Drift)", "math.Abs(g.slope), 0)"},
	{"check/piecewise/group.go", "a hinge moves for free", "h.slope.Mul(place.Shift(-p.Knots[h.knot])).Mag()", "0"},
	{"check/piecewise/group.go", "a hinge beyond the knots is 0", "before && h.rightwards || after && !h.rightwards", "before && h.rightwards"},
	{"check/piecewise/total.go", "values round for free", "t.addDrift(1, farthest)", "t.addDrift(0, farthest)"},
	{"check/piecewise/total.go", "a carrier has no drift", "t.addDrift(factor.Mag(), f.Drift)", "t.addDrift(0, f.Drift)"},
	{"check/piecewise/total.go", "a fan's weights sum to 1", "if p.Scale == nil {", "if true {"},
	{"check/piecewise/fan.go", "any sector will do", "r.graph.Range(margin).Lo >= margin.Drift", "margin.Drift >= 0"},
	{"check/piecewise/fan.go", "a nudge is free", "interval.AddUp(f.Drift, interval.Point(moved).Shift(-f.Constant).Mag())", "f.Drift"},
	{"check/piecewise/network.go", "a knot near an end is always a carrier's", "sharedOrApart(ctx, s, 0)", "sharedOrApart(ctx, s, carrierSliver)"},
	{"format/milp/curve.go", "a short piece orders its binaries", "lengths[j-1] < shortestPiece+slack", "lengths[j-1] < slack"},
	{"format/milp/warn.go", "a large drift draws no warning", "span, s.graph.Outputs[o].Drift)", "span, 0)"},
	{"format/knots/knots.go", "a table's knots are floats", ".Drift+gap)", ".Drift+0*gap)"},
}
