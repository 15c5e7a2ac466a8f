package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// These operators compute entry by entry on values that depend on the input, and so become operations.

// checkElements makes sure that operands have one precision.
func checkElements(args []*tensor) error {
	for _, arg := range args {
		if e := last(args).element; arg.element != e || !e.isFloat() {
			return fmt.Errorf("it works on %v and %v; all must be float32, or all float64", arg.element, e)
		}
	}
	return nil
}

// record lists an entrywise operation on aligned operands.
func (t *tracer) record(op operation, l layout) (*tensor, error) {
	operands, e := op.args, last(op.args).element
	if op.kind == "Where" && operands[0].element == bools {
		operands = operands[1:]
	} else if op.kind == "Greater" {
		e = bools
	}
	if err := checkElements(operands); err != nil {
		return nil, err
	}
	return t.append(op, e, l)
}

func (t *tracer) entrywise(n *node, args []*tensor) (*tensor, error) {
	op := operation{node: n, kind: n.op, args: args}
	switch n.op {
	case "LeakyRelu":
		op.alpha = n.float("alpha", float64(float32(0.01)))
	case "Elu":
		op.alpha = n.float("alpha", 1)
	}
	return t.alignAndRecord(op)
}

func (t *tracer) alignAndRecord(op operation) (*tensor, error) {
	switch {
	case slices.ContainsFunc(op.args, (*tensor).varies):
	case !last(op.args).element.isFloat():
		return t.onIntegers(op.node, op.args)
	default:
		return t.onConstants(op)
	}
	aligned, l, err := t.align(op.node, op.args...)
	if err != nil {
		return nil, err
	}
	op.args = aligned
	return t.record(op, l)
}

// binary is entrywise, but for opset 6. There, the second operand's shape may match the first's from an axis on, and not at its end.
func (t *tracer) binary(n *node, args []*tensor) (*tensor, error) {
	if n.has("axis") && t.opset > 6 {
		return nil, errors.New(`its attribute "axis" belongs to opset 6`)
	}
	if n.has("axis") && n.int("broadcast", 0) != 0 && args[1].shape.count() != 1 {
		axis := n.int("axis", 0)
		after := int64(len(args[0].shape)-len(args[1].shape)) - axis
		if axis < 0 || after < 0 {
			return nil, errors.New("its axis is out of range")
		}
		args[1] = args[1].reshaped(slices.Concat(args[1].shape, slices.Repeat(shape{1}, int(after))))
	}
	if n.op == "Pow" {
		return t.power(n, args[0], args[1])
	}
	return t.entrywise(n, args)
}

// power takes a square for the product that runtimes compute. The exponent's type may differ from the base's.
func (t *tracer) power(n *node, x, exponent *tensor) (*tensor, error) {
	k := 0.0
	if exponent.isConstant() && exponent.shape.count() == 1 && !exponent.fromShape {
		k = exponent.at(0)
	}
	if !(k >= 2 && k <= 8 && k == math.Trunc(k)) {
		return nil, errors.New("its exponent must be one whole number from 2 to 8")
	}
	x = x.reshaped(layout{dims: x.shape, axis: -1}.padded(len(exponent.shape)).dims)
	if k == 2 {
		return t.alignAndRecord(operation{node: n, kind: "Mul", args: []*tensor{x, x}})
	}
	return t.alignAndRecord(operation{node: n, kind: "Pow", args: []*tensor{x, scalar(x.element, k)}})
}

// extreme takes Min or Max two at a time, which is exact.
func (t *tracer) extreme(n *node, args []*tensor) (y *tensor, err error) {
	y = args[0]
	for _, arg := range args[1:] {
		if y, err = t.entrywise(n, []*tensor{y, arg}); err != nil {
			return nil, err
		}
	}
	return y, nil
}

// prelu reads the slopes of opset 6, which does not say how they are broadcast, as one for each channel.
func (t *tracer) prelu(n *node, args []*tensor) (*tensor, error) {
	x, slopes := args[0], args[1]
	if t.opset == 6 && len(x.shape) > 2 && len(slopes.shape) == 1 && slopes.shape[0] > 1 {
		if slopes.shape[0] != x.shape[1:].count() {
			return nil, errors.New("opset 6 does not say which axis its slopes belong to; export it with a later one")
		}
		args[1] = slopes.reshaped(x.shape[1:])
	}
	return t.entrywise(n, args)
}

// onConstants does not fold, which would round: a pwl activation works out its slopes in the graph.
func (t *tracer) onConstants(op operation) (*tensor, error) {
	if slices.ContainsFunc(op.args, func(arg *tensor) bool { return len(arg.shape) > 0 }) {
		return nil, errUnfolded
	}
	// If a slope's rise is left to the run, its width becomes a divisor of its own, which is dropped if it is near 1.
	t.uncovered = t.uncovered || slices.ContainsFunc(op.args, func(arg *tensor) bool { return arg.unfolded })
	result, err := t.record(op, layout{axis: -1})
	if err == nil {
		result.fixed = true
	}
	return result, err
}

func (t *tracer) gelu(n *node, args []*tensor) (*tensor, error) {
	kind, known := map[string]string{"none": "Gelu", "tanh": tanhGeluKind}[n.text("approximate", "none")]
	if !known {
		return nil, errors.New(`its attribute approximate must be "none" or "tanh"`)
	}
	return t.alignAndRecord(operation{node: n, kind: kind, args: args})
}

func (t *tracer) clip(n *node, args []*tensor) (*tensor, error) {
	for k, name := range []string{"min", "max"} {
		if args[k+1] == nil {
			args[k+1] = scalar(args[0].element, n.float(name, math.Inf(2*k-1)))
		}
	}
	return t.entrywise(n, args)
}

// scaler is scikit-learn's (x − offset)·scale.
func (t *tracer) scaler(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	for _, step := range [][2]string{{"Sub", "offset"}, {"Mul", "scale"}} {
		a, present := n.attribute(step[1], holdsFloats)
		if !present {
			return nil, fmt.Errorf("it has no %s", step[1])
		}
		c, part := floats(a), *n
		if count := c.shape.count(); count != 1 && (len(x.shape) > 2 || count != last(x.shape)) { // a Scaler does not broadcast
			return nil, fmt.Errorf("its %s must be one number, or one for each column of a table", step[1])
		}
		c.element, part.op = x.element, step[0]
		var err error
		if x, err = t.entrywise(&part, []*tensor{x, c}); err != nil {
			return nil, err
		}
	}
	return t.to(x, float32s)
}

func floats(attribute message) *tensor {
	data := attribute.joined(attributeFloats, protowire.Fixed32Type)
	return &tensor{element: float32s, shape: shape{int64(len(data) / 4)}, at: entries(float32s, data)}
}

func (t *tracer) normalization(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	switch {
	case n.int("training_mode", 0) != 0 || t.opset == 6 && n.int("is_test", 0) == 0:
		return nil, errTraining
	case !x.varies() || len(x.shape) < 2:
		return nil, errors.New("it must read values that have channels")
	}
	channels := slices.Concat(x.shape[1:2], slices.Repeat(shape{1}, len(x.shape)-2))
	for k, c := range args[1:] {
		if !c.isConstant() || c.shape.count() != channels[0] {
			return nil, fmt.Errorf("its statistics must be constants for %d channels", channels[0])
		}
		args[k+1] = c.reshaped(channels)
	}
	return t.entrywise(n, args)
}
