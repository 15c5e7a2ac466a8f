package main

func init() { faults = append(faults, profileFaults...) }

const (
	profileFile     = "check/replay/profile.go"
	conditionalFile = "check/replay/conditional.go"
	productFile     = "check/replay/product.go"
	activityFile    = "check/replay/activity.go"
	outputFile      = "check/replay/output.go"
)

// Each of these drops one condition or one error from the rules for error profiles, or one limit on their work.
var profileFaults = []fault{
	{profileFile, "profile: a cell starts at its upper cut", "cell.Lo = p.cuts[i-1]", "cell.Lo = p.cuts[min(i, len(p.cuts)-1)]"},
	{profileFile, "profile: a cell ends at its lower cut", "cell.Hi = p.cuts[i]", "cell.Hi = p.cuts[max(i-1, 0)]"},
	{profileFile, "profile: a cell lacks its upper cut", "!(p.cuts[i] < x.Lo)", "p.cuts[i] > x.Lo"},
	{profileFile, "profile: a cell lacks its lower cut", "return p.cuts[i] > x.Hi", "return p.cuts[i] >= x.Hi"},
	{profileFile, "profile: a hull is of the first cell", "all = all.Hull(x)", "_ = x"},
	{profileFile, "profile: a sum drops its weight", "Add(weight.Mul(x))", "Add(x)"},
	{profileFile, "profile: partitions of equal size are the same", "if p.on == on {", "if p.on.cells() == on.cells() {"},
	{profileFile, "profile: a cell keeps only the last that leads to it", "restated.bounds[k].Hull(p.bounds[i])", "p.bounds[i]"},
	{profileFile, "profile: a cell leads only to the first that it meets", "k <= last; k++", "k <= min(first, last); k++"},
	{profileFile, "profile: one cell stands for all", "uniform(on, p.hull())", "uniform(on, p.bounds[0])"},
	{profileFile, "profile: a partition may be of any term", "on != undivided && on.term != term", "false"},

	{conditionalFile, "profile: a term that is not enclosed is 0", "return c.ranges.Of(id)", "return interval.Interval{}"},
	{conditionalFile, "profile: a rest is read on another partition", "rest.on == c.on;", "rest.on.cells() >= c.on.cells();"},
	{conditionalFile, "profile: a rule has its first cell's rest", "rest.bounds[i]}", "rest.bounds[0]}"},
	{conditionalFile, "profile: a rule has no rest", "sum := f.rest", "sum := interval.Interval{}"},
	{conditionalFile, "profile: a rule has no weights", "term.Weight.Mul(c.of(term.ID, i))", "c.of(term.ID, i)"},
	{conditionalFile, "profile: any term is a ratio", "c.bounded[id] && ", ""},
	{conditionalFile, "profile: a ratio is a quotient where its scale is 0", "c.ranges.Of(of.w).Lo > 0 && ", ""},
	{conditionalFile, "profile: a ratio is turned over", "c.of(of.s, i).Div(c.of(of.w, i))", "c.of(of.w, i).Div(c.of(of.s, i))"},
	{conditionalFile, "profile: a walk ignores the deadline", "c.ctx.Err() != nil", "false"},

	{productFile, "profile: a product's cells may be of any term", "s.partitionFor(by, 0, whole)", "nth(by, 0), error(nil)"},
	{productFile, "profile: a product's other factor is 1", "on.met(factor.Mul(other))", "on.met(factor)"},
	{productFile, "profile: a factor of 0 divides", "factor.Mig() > 0", "true"},
	{productFile, "profile: the other factor is a product", "products[k].Div(factor)", "products[k].Mul(factor)"},
	{productFile, "profile: a product's cell keeps its last gap", "alphas[k].Hull(alpha.bounds[i])", "alpha.bounds[i]"},
	{productFile, "profile: a product's cell keeps its last error", "bAlphas[k].Hull(cofactor.Mul(alpha.bounds[i]))", "cofactor.Mul(alpha.bounds[i])"},
	{productFile, "profile: a plain product drops the other factor", "other.Mul(alpha.hull())", "alpha.hull()"},

	{activityFile, "profile: any activation turns off", "!sigma.Func(layer.Activation).IsReLU()", "sigma.Func(layer.Activation).IsIdentity()"},
	{activityFile, "profile: a defect turns nothing on", "slope, g.Biases[k]).Mag()", "slope, g.Biases[k]).Mag() * 0"},
	{activityFile, "profile: rounding turns nothing on", "interval.AddUp(shift, sum)", "interval.AddUp(shift, 0*sum)"},
	{activityFile, "profile: a neuron that may be off is off", "Widen(a.shift[k]).Hi", "Widen(a.shift[k]).Lo"},
	{activityFile, "profile: a neuron that is barely on is off", "a.most(k, i) <= 0", "a.most(k, i) <= 0.01"},
	{activityFile, "profile: noise cancels between neurons", "max(w, -w)", "w"},
	{activityFile, "profile: a group starts its layer", "a.group.First + k", "k"},
	{activityFile, "profile: a source is as on the first cell", "max(a.most(k, i), 0)", "max(a.most(k, 0), 0)"},

	{outputFile, "profile: an excess is not taken off", "interval.One.Shift(excess).Neg()", "interval.One.Neg()"},
	{outputFile, "profile: an excess is not added back", ".Add(value.Scale(excess))", ""},
	{outputFile, "profile: an output's value lacks its excess", "value.Mul(interval.One.Shift(excess))", "value"},
	{outputFile, "profile: a row's error is left out", "errs.add(interval.One, s.restate(s.rowError(o, row, last), on))", "_ = row"},
	{outputFile, "profile: sources stay narrowed", "slices.Clone(s.neurons[last])", "s.neurons[last]"},
	{outputFile, "profile: an output has its last case's error", "errs[o].Hull(c.Error)", "c.Error"},

	{"check/replay/reduce.go", "profile: a second rule lends its profile", "!known && r.on.cells() > 1", "(known || !known) && r.on.cells() > 1"},
	{"check/replay/reduce.go", "profile: a rule's profile is not charged", "addProfile(weight, rest)", ""},
	{"check/replay/reduce.go", "profile: what all but cancels is not charged", "addProfile(weight, profile{on, s.rangesOn(on, id)})", ""},
	{"check/replay/facts.go", "profile: a search covers one cell", "aims.on.clip(first.Range, i)", "aims.on.clip(first.Range, 0)"},
	{"check/replay/group.go", "profile: a group reads its argument exactly", "Intersect(meant.Add(gaps[t].bounds[i]))", "Intersect(meant)"},
	{"check/replay/group.go", "profile: a group has its first cell's gap", "gap := gaps[t].bounds[i]", "gap := gaps[t].bounds[0]"},
	{"check/replay/group.go", "profile: a slope is taken at the argument alone", "meant.Hull(meant.Add(gap))", "meant"},
	{"check/replay/group.go", "profile: a group ignores the deadline", "\t\t\tif err := s.ctx.Err()", "if err := error(nil)"},
	{perspectiveFile, "profile: a perspective has its first cell's gap in s", "sGaps.bounds[i], wGaps", "sGaps.bounds[0], wGaps"},
	{perspectiveFile, "profile: a perspective has its first cell's gap in w", "wGaps.bounds[i]", "wGaps.bounds[0]"},
	{perspectiveFile, "profile: a slope is taken at the ratio alone", "t.Hull(t.Add(sGap.Sub(t.Mul(wGap)).Div(divisor)))", "t"},
	{perspectiveFile, "profile: a proportion is turned over", "interval.One.Div(r)", "r"},
	{perspectiveFile, "profile: a perspective ignores the deadline", "err := s.ctx.Err()", "err := error(nil)"},
	{"check/replay/algebra.go", "profile: what algebra leaves is lost", "term.Weight.Add(difference[monomialOf(term.ID)])", "term.Weight"},
	{"check/replay/algebra.go", "profile: what algebra leaves counts twice", "delete(difference, monomialOf(term.ID))", ""},
	{"check/replay/ends.go", "profile: the ends may have any number of cases", " || len(parts)*p.cases() > maxCases", ""},

	{"check/replay/load.go", "profile: cuts may fall", " || !slices.IsSorted(named.Cuts)", ""},
	{"check/replay/load.go", "profile: a cut may be NaN", " || !finite(named.Cuts...)", ""},
	{"check/replay/load.go", "profile: there may be any number of cuts", " || len(named.Cuts) > witness.MaxCuts", ""},
	{"check/replay/load.go", "profile: a partition's term may be out of range", "!within(terms, named.Term) || ", ""},
	{"check/replay/load.go", "profile: a step's partition may be out of range", "!within(len(w.Partitions), s.By...) || ", ""},
	{"check/replay/load.go", "profile: room may be infinite", " || !finite(s.Room...)", ""},
	{"check/replay/load.go", "profile: comparisons need not match the outputs", "len(w.Comparisons) != len(w.Outputs) || ", ""},
	{"check/replay/load.go", "profile: a comparison's partition may be out of range", "!within(len(w.Partitions), c.By) || ", ""},
	{"check/replay/load.go", "profile: an excess may be infinite", " || !finite(c.Excess)", ""},
	{"check/replay/load.go", "profile: there may be any number of cells", "cells > maxProfileCells || ", ""},
	{"check/replay/load.go", "profile: there may be any number of cases", " || p.cases() > maxCases", ""},
}
