package main

func init() { faults = append(faults, sourceFaults...) }

// Each of these lets generated code leave the arithmetic for which its run bound is proved.
var sourceFaults = []fault{
	{"format/source/integer.go", "every sum fits 32 bits", "if reach > math.MaxInt32 {", "if false {"},
	{"format/source/integer.go", "a product fits if its sum does", "if reach*factor+1<<shift > math.MaxInt32 {", "if reach > math.MaxInt32 {"},
	{"format/source/integer.go", "only positive terms overflow", "return max(positive, -negative), result", "return positive, result"},
	{"format/source/integer.go", "a neuron is at its least level", "in.Span.Clamp(n.Rescale(most))", "in.Span.Clamp(n.Rescale(least))"},
	{"format/source/integer.go", "a curve keeps a neuron's levels", "if in.Curve != nil {", "if false {"},
	{"format/source/integer.go", "every input code is in its span", "if span.Hi+zero == quant.Codes(p.Arithmetic).Hi {", "if true {"},
	{"format/source/integer.go", "every curve is a line", "if !straight {", "if false {"},
	{"format/source/go_template.go", "ties round down", " + level>>shift&1)", ")"},
	{"format/source/go_template.go", "float16 has no subnormals", "(127 - 14) << 23,", "(127 - 24) << 23,"},
	{"format/source/straight.go", "a float16 sum may be regrouped", "if p.Half() || len(terms)", "if len(terms)"},
	{"format/source/straight.go", "a shared sum keeps its sign", `return k, "-"`, `return k, ""`},
	{"format/source/float.go", "a lone product may be fused", "if from.Bias == 0 && len(from.Weights) == 1", "if false && len(from.Weights) == 1"},
	{"format/source/float.go", "an activation may be fused", "if !f.IsReLU() {", "if false {"},
}
