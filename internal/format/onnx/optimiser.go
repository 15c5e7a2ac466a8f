package onnx

import (
	"slices"

	"github.com/epsnet/epsnet/internal/sigma"
)

// optimiserChanges reports whether onnxruntime's default optimiser may turn the operations into ones that
// the run-time assumptions do not cover. docs/runtimes.md goes through its passes. Two of them matter here:
//
//   - NoopElimination drops a scalar factor that is 1, or a summand that is 0, once rounded to float32.
//   - MatMulScaleFusion moves a scalar factor into a MatMul beside it, as a float32. The product may then
//     also overflow or underflow where the file's order would not.
func optimiserChanges(operations []operation) bool {
	var kept []operation
	for _, op := range operations {
		neutral, constant, ok := op.withScalar()
		switch {
		case ok && sigma.PassesFor(neutral, constant):
			return true
		case ok && constant == float64(neutral):
			// It is dropped, which is harmless but makes its neighbours meet.
		default:
			kept = append(kept, op)
		}
	}
	for k := 1; k < len(kept); k++ {
		if kept[k-1].scales() && kept[k].op == "MatMul" || kept[k-1].op == "MatMul" && kept[k].scales() {
			return true
		}
	}
	return false
}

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
		if arg.isConstant() && arg.shape.count() == 1 {
			return neutral, arg.at(0), true
		}
	}
	return 0, 0, false
}

// scales reports whether an operation multiplies or divides by a scalar, which the graph may work out from constants.
func (op operation) scales() bool {
	return (op.kind == "Mul" || op.kind == "Div") && slices.ContainsFunc(op.args, func(arg *tensor) bool {
		return (arg.isConstant() || arg.fixed) && arg.shape.count() == 1
	})
}
