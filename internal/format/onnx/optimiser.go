package onnx

import (
	"slices"

	"github.com/epsnet/epsnet/internal/sigma"
)

// optimiserChanges reports whether onnxruntime's default optimiser may turn the operations into ones that
// the run-time assumptions do not cover. docs/runtimes.md goes through its passes. Three kinds matter here:
//
//   - NoopElimination drops a scalar factor that is 1, or a summand that is 0, once rounded to float32.
//   - MatMulScaleFusion moves a scalar factor into a MatMul beside it, as a float32. The product may then
//     also overflow or underflow where the file's order would not.
//   - ConvMulFusion and ConvAddFusion fold the constants that follow a Conv into its weights and its bias.
//
// Moves may be dropped, or put elsewhere, so the operations on both sides of one count as neighbours.
func optimiserChanges(operations []operation) bool {
	type maker struct{ scaling, matMul, conv bool }
	makers := make([]maker, 1+len(operations)) // of each value, by its origin
	for k, op := range operations {
		var before maker
		for _, arg := range op.args {
			if m := makers[arg.origin]; arg.varies() {
				before = maker{before.scaling || m.scaling, before.matMul || m.matMul, before.conv || m.conv}
			}
		}
		arithmetic := slices.Contains([]string{"Add", "Sub", "Mul", "Div"}, op.kind)
		switch neutral, constant, ok := op.withScalar(); {
		case ok && sigma.PassesFor(neutral, constant):
			return true
		case ok && constant == float64(neutral), op.kind == moveKind:
			makers[k+1] = before // dropping it is harmless, but makes its neighbours meet
		case before.scaling && op.is("MatMul"), before.matMul && op.scales():
			return true
		case before.conv && arithmetic && slices.ContainsFunc(op.args, (*tensor).isConstant):
			return true
		default:
			makers[k+1] = maker{op.scales(), op.is("MatMul"), op.is("Conv")}
		}
	}
	return false
}

// is reports whether an operation is the linear map of that operator.
func (op operation) is(operator string) bool { return op.kind == linearKind && op.op == operator }

// withScalar returns the scalar constant that an operation adds, subtracts, multiplies or divides by, and the constant that would
// do nothing.
func (op operation) withScalar() (neutral float32, constant float64, ok bool) {
	candidates := op.args
	switch op.kind {
	case "Add":
	case "Mul":
		neutral = 1
	case "Sub":
		candidates = op.args[1:]
	case "Div":
		neutral, candidates = 1, op.args[1:]
	default:
		return 0, 0, false
	}
	for _, arg := range candidates {
		if arg.isUniform() {
			return neutral, arg.at(0), true
		}
	}
	return 0, 0, false
}

// scales reports whether an operation multiplies or divides by a scalar, which the graph may work out from constants.
func (op operation) scales() bool {
	return (op.kind == "Mul" || op.kind == "Div") && slices.ContainsFunc(op.args, func(arg *tensor) bool {
		return arg.isUniform() || arg.fixed
	})
}
