package main

func init() { faults = append(faults, importFaults...) }

const (
	chainFile  = "format/chain/chain.go"
	valuesFile = "format/chain/values.go"
	placeFile  = "format/chain/layout.go"
	movesFile  = "format/onnx/moves.go"
)

// Each of these gives an imported graph another meaning, or a run bound that it has no right to.
var importFaults = []fault{
	{"format/onnx/layers.go", "import: a bias joins neurons that something else reads", "readers[k+1] > 1 {", "readers[k+1] > 2 {"},
	{"format/onnx/layers.go", "import: an activation's argument has one reader fewer", "readers[found.argument]++", "readers[found.argument] = 1"},
	{"format/onnx/layers.go", "import: the optimiser changes nothing", "slack[0].Uncovered = true", "slack[0].Uncovered = false"},
	{"format/onnx/compound.go", "import: HardSwish's sixth is a float", "c.Shift(chain.All(0.5))\n\t\tc.Loosen(looseConstants)", "c.Shift(chain.All(0.5))"},
	{"format/onnx/spellings.go", "import: Softplus above 20 has too little slack", "Relative: 1.04e-10", "Relative: 1.03e-10"},
	{"format/onnx/spellings.go", "import: Softplus above 50 has no slack", "Relative: 3.86e-24", ""},
	{"format/onnx/optimiser.go", "import: a move parts a factor from its MatMul", ", op.kind == moveKind:", ":"},
	{"format/onnx/optimiser.go", "import: nothing is folded into a Conv", "case before.conv &&", "case false && before.conv &&"},
	{"format/onnx/layout.go", "import: rows may be sliced", "int(axis) == l.axis || ", ""},
	{"format/onnx/layout.go", "import: rows may meet columns", " || arg.varies() && !joint.holdsPointsLike(layouts[k])", ""},
	{"format/onnx/shapes.go", "import: a Squeeze keeps the rows' axis", "case t.followsBatch(x.shape[axis]):\n\t\t\treturn nil, errMixes", "case t.followsBatch(x.shape[axis]):\n\t\t\tcontinue"},
	{"format/onnx/trace.go", "import: a batch of one is never squeezed", "if args[k].rankVaries {", "if false {"},
	{"format/onnx/arithmetic.go", "import: a Scaler broadcasts", "count != 1 && (", "count < 0 && ("},
	{movesFile, "import: a slice may end at the number of rows", "[]int64{start, end, step}, t.followsBatch", "[]int64{step}, t.followsBatch"},
	{movesFile, "import: the first row stands for all", " && end >= whole[axisOf(named, len(whole))]", " && len(whole) > 0"},
	{chainFile, "import: a reader owes no slack", "wider(b.slack, source.onward)", "wider(b.slack, model.Slack{Roundings: source.onward.Roundings})"},
	{chainFile, "import: slack goes to the newest block", "b := c.owners[c.current.numbers[0]]\n\t\tb.slack", "b := c.blocks[len(c.blocks)-1]\n\t\tb.slack"},
	{chainFile, "import: a constant is never fused with a product", "{ return b.unbiased }", "{ return false }"},
	{valuesFile, "import: a skip connection is never fused with a product", "bool { return true }", "bool { return false }"},
	{valuesFile, "import: a product of values has a run bound", "model.Slack{Uncovered: true}", "model.Slack{}"},
	{placeFile, "import: a layer has its last block's slack", "wider(slack[l], b.slack)", "b.slack"},
	{placeFile, "import: two activations share a layer", "b.Activation == other.Activation ||", "true ||"},
	{"check/affine.go", "skips: affine forms activate every neuron", "layer.activationOf(i)", "layer.activation"},
	{"check/cell.go", "skips: Taylor models activate every neuron", "layer.activationOf(i)", "layer.activation"},
	{"check/noise.go", "skips: the noise passes through the activation", "layer.activationOf(i)", "layer.activation"},
	{"check/point.go", "skips: a point activates every neuron", "l.activationOf(i)", "l.activation"},
	{rangeFile, "skips: a clamp holds every neuron", "l.activationOf(i)", "l.activation"},
	{"sigma/sigma.go", "a sine lies between its values at the ends", "case s.oscillates:", "case false:"},
}
