package sigma

import (
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// Files of format version 1 were made with narrower allowances, and with one graph that onnxruntime changes.
// This file holds what is needed to read them.

// Version1 returns f with the allowance that a certificate of version 1 assumes. The result is equal to no other Func,
// unless the allowance is the same as f's.
func (f Func) Version1() Func {
	if !f.get().accuracy.measured {
		return f
	}
	old := *f.shape
	switch family, _, _ := strings.Cut(old.name, ":"); family {
	case "tanh":
		old.accuracy = measured(0, 16)
	case "gelu":
		old.accuracy = measured(8, 5)
	default:
		old.accuracy = measured(old.accuracy.abs/2, old.accuracy.rel/2)
	}
	return Func{&old}
}

// Version1Exceeded reports whether a runtime has been seen to exceed the allowance of Version1.
func (f Func) Version1Exceeded(a arith.Arithmetic) bool {
	return a == arith.Float32 && f.String() == "gelu"
}

// Version1Graph is Graph as files of version 1 have it. The two differ for a float64 pwl with a slope very near 1.
func (f Func) Version1Graph(a arith.Arithmetic) []Step {
	return f.spell(&graph{arithmetic: a, version1: true})
}
