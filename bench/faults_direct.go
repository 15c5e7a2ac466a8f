package main

func init() { faults = append(faults, directFaults...) }

// Each of these lets a direct model stray from its formula, or cuts off points of its box.
var directFaults = []fault{
	{"check/direct/direct.go", "the tolerance is not checked", "!required.MetInReal(output.Error) || ", ""},
	{"check/direct/direct.go", "a range is taken as met", "Side: required.Side}", "Side: required.Side, Range: required.Range}"},
	{"check/direct/direct.go", "the error has the wrong sign", "value.offset.Neg().Shift(origin)", "value.offset.Shift(-origin)"},
	{"check/direct/direct.go", "a span ignores the error", "w.ranges.Of(id).Sub(s.offset)", "w.ranges.Of(id).Shift(-s.offset.Mid())"},
	{"check/direct/direct.go", "a sum loses the play of its terms", "other.play.Mul(factor)", "other.play.Scale(0)"},
	{"check/direct/direct.go", "every model admits the true value", "value.firm.Neg().Shift(origin)", "interval.Interval{}"},
	{"check/direct/cell.go", "an axis has no error", "a.offset.Shift(a.knots[knot])", "interval.Point(a.offset.Mid() + a.knots[knot])"},
	{"check/direct/product.go", "the expanded factor's error is lost", ".Add(fromA).Add(fromB)", ".Add(fromA.Scale(0)).Add(fromB)"},
	{"check/direct/cut.go", "a cut's limit is believed", "cut.Limit = found.Enclosure.Lo", "cut.Limit = max(cut.Limit, found.Enclosure.Lo)"},
	{"check/direct/cut.go", "a cut's sign is lost", "interval.Point(cut.Sign)", "interval.One"},
	{"check/direct/product.go", "the remainder errs half as much", "interval.Symmetric(0.25)", "interval.Symmetric(0.125)"},
	{"check/direct/product.go", "a factor's error is lost", ".Add(fromA).Add(fromB)", ".Add(fromA).Add(fromB.Scale(0))"},
	{"check/direct/product.go", "a digit's product may exceed the factor", `w.name("under", k), 0,`, `w.name("under", k), 1,`},
	{"check/direct/product.go", "an integer lacks a digit", "bits.Len(uint(bounds.Width()))", "bits.Len(uint(bounds.Width() - 1))"},
	{"check/direct/grid.go", "the code is not Gray's", "(piece ^ piece>>1) >> bit", "piece >> bit"},
	{"check/direct/grid.go", "an axis lacks a binary", "bits.Len(uint(lastPiece))", "bits.Len(uint(lastPiece / 2))"},
	{"check/direct/grid.go", "a grid's error has the wrong sign", "excess.Neg().Shift(base)", "excess.Shift(base)"},
	{"check/direct/cell.go", "one side of the error is enough", "done[0] && done[1]", "done[0] || done[1]"},
	{"check/direct/cell.go", "one half of a box is enough", "depth+1) && c.bound(above", "depth+1) || c.bound(above"},
	{"check/direct/cell.go", "one corner is enough", "range c.corners {\n\t\theight", "range c.corners[:1] {\n\t\theight"},
	{"check/direct/cell.go", "an integer skips values", "interval.AddDown(knot, 1)", "interval.AddDown(knot, 2)"},
	{"check/direct/cell.go", "every axis is whole", "w.wholeColumn(a.sum) && a.terms[0].Weight == 1", "true"},
}
