package onnx

import (
	"errors"
	"strings"
)

// operator says how one kind of node is traced.
type operator struct {
	least, most int    // inputs
	attributes  string // those that it may have
	trace       func(t *tracer, n *node, args []*tensor) (*tensor, error)
}

var operators = func() map[string]operator {
	all := map[string]operator{
		"Gemm":               {2, 3, "alpha beta transA transB", (*tracer).gemm},
		"MatMul":             {2, 2, "", (*tracer).matMul},
		"BatchNormalization": {5, 5, "epsilon momentum spatial training_mode", (*tracer).normalization},
		"ai.onnx.ml.Scaler":  {1, 1, "offset scale", (*tracer).scaler},
		"Clip":               {1, 3, "min max", (*tracer).clip},
		"LeakyRelu":          {1, 1, "alpha", (*tracer).entrywise},
		"Elu":                {1, 1, "alpha", (*tracer).entrywise},
		"Gelu":               {1, 1, "approximate", (*tracer).gelu},
		"Where":              {3, 3, "", (*tracer).entrywise},

		"Constant":  {0, 0, "value value_float value_floats value_int value_ints", (*tracer).constant},
		"Identity":  {1, 1, "", (*tracer).dropout},
		"Dropout":   {1, 3, "ratio seed", (*tracer).dropout},
		"Cast":      {1, 1, "to saturate round_mode", (*tracer).convert},
		"CastLike":  {2, 2, "saturate round_mode", (*tracer).convert},
		"Flatten":   {1, 1, "axis", (*tracer).flatten},
		"Reshape":   {2, 2, "allowzero", (*tracer).reshape},
		"Squeeze":   {1, 2, "axes", (*tracer).squeeze},
		"Unsqueeze": {1, 2, "axes", (*tracer).unsqueeze},
		"Transpose": {1, 1, "perm", (*tracer).transpose},
		"Shape":     {1, 1, "start end", (*tracer).shapeOf},
		"Gather":    {2, 2, "axis", (*tracer).gather},
		"Concat":    {1, maxRank, "axis", (*tracer).concat},
	}
	for _, op := range strings.Fields("Relu Tanh Sigmoid Softplus Softsign Atan Erf Exp Log Sqrt Abs Neg") {
		all[op] = operator{1, 1, "", (*tracer).entrywise}
	}
	for _, op := range strings.Fields("Add Sub Mul Div Min Max PRelu Greater") {
		all[op] = operator{2, 2, "", (*tracer).entrywise}
	}
	return all
}()

var errUnsupported = errors.New("this operator is not supported; the network must be a chain of affine maps and entrywise activations")
