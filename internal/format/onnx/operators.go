package onnx

import (
	"errors"
	"strings"
)

// operator says how one kind of node is traced.
type operator struct {
	least, most int    // inputs; most is variadic if there is no limit
	attributes  string // those that it may have
	trace       func(t *tracer, n *node, args []*tensor) (*tensor, error)
}

const variadic = maxFields

var operators = func() map[string]operator {
	all := map[string]operator{
		"Gemm":               {2, 3, "alpha beta transA transB broadcast", (*tracer).gemm},
		"MatMul":             {2, 2, "", (*tracer).matMul},
		"Conv":               {2, 3, "auto_pad dilations group kernel_shape pads strides", (*tracer).conv},
		"ReduceSum":          {1, 2, "axes keepdims noop_with_empty_axes", (*tracer).reduce},
		"ReduceMean":         {1, 2, "axes keepdims noop_with_empty_axes", (*tracer).reduce},
		"Sum":                {1, variadic, "", (*tracer).entrywise},
		"Min":                {1, variadic, "", (*tracer).extreme},
		"Max":                {1, variadic, "", (*tracer).extreme},
		"BatchNormalization": {5, 5, "epsilon momentum spatial training_mode is_test", (*tracer).normalization},
		"ai.onnx.ml.Scaler":  {1, 1, "offset scale", (*tracer).scaler},
		"Clip":               {1, 3, "min max", (*tracer).clip},
		"LeakyRelu":          {1, 1, "alpha", (*tracer).entrywise},
		"Elu":                {1, 1, "alpha", (*tracer).entrywise},
		"Celu":               {1, 1, "alpha", (*tracer).entrywise},
		"Selu":               {1, 1, "alpha gamma", (*tracer).entrywise},
		"HardSigmoid":        {1, 1, "alpha beta", (*tracer).entrywise},
		"PRelu":              {2, 2, "", (*tracer).prelu},
		"Gelu":               {1, 1, "approximate", (*tracer).gelu},
		"Where":              {3, 3, "", (*tracer).entrywise},

		"Constant":  {0, 0, "value value_float value_floats value_int value_ints", (*tracer).constant},
		"Identity":  {1, 1, "", (*tracer).dropout},
		"Dropout":   {1, 3, "ratio seed is_test", (*tracer).dropout},
		"Cast":      {1, 1, "to saturate round_mode", (*tracer).convert},
		"CastLike":  {2, 2, "saturate round_mode", (*tracer).convert},
		"Flatten":   {1, 1, "axis", (*tracer).flatten},
		"Reshape":   {2, 2, "allowzero", (*tracer).reshape},
		"Squeeze":   {1, 2, "axes", (*tracer).squeeze},
		"Unsqueeze": {1, 2, "axes", (*tracer).unsqueeze},
		"Transpose": {1, 1, "perm", (*tracer).transpose},
		"Shape":     {1, 1, "start end", (*tracer).shapeOf},
		"Gather":    {2, 2, "axis", (*tracer).gather},
		"Concat":    {1, variadic, "axis", (*tracer).concat},
		"GatherND":  {2, 2, "batch_dims", (*tracer).gatherND},
		"Tile":      {2, 2, "", (*tracer).tile},
		"Pad":       {1, 3, "mode pads value", (*tracer).pad},
		"Size":      {1, 1, "", (*tracer).size},
		"Slice":     {1, 5, "starts ends axes", (*tracer).slice},
		"Split":     {1, 2, "axis split num_outputs", (*tracer).split},
		"Expand":    {2, 2, "", (*tracer).expand},

		"ConstantOfShape":                  {1, 1, "value", (*tracer).constantOfShape},
		"ai.onnx.ml.ArrayFeatureExtractor": {2, 2, "", (*tracer).extractFeatures},
	}
	for _, op := range strings.Fields("Relu Tanh Sigmoid Softplus Softsign Atan Erf Exp Log Sqrt Abs Neg Sin Cos HardSwish Mish") {
		all[op] = operator{1, 1, "", (*tracer).entrywise}
	}
	for _, op := range strings.Fields("Add Sub Mul Div Pow Greater Equal") {
		all[op] = operator{2, 2, "axis broadcast", (*tracer).binary}
	}
	return all
}()

var errUnsupported = errors.New("this operator is not supported; the network must be made of affine maps and entrywise activations")
