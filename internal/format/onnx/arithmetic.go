package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
)

// These operators compute on values that depend on the input, and so become operations.

// record lists an operation whose result has that shape. Its operands must all have the same precision.
func (t *tracer) record(op operation, s shape) (*tensor, error) {
	e := last(op.args).element
	for k, arg := range op.args {
		if condition := op.kind == "Where" && k == 0; condition != (arg.element == bools) ||
			!condition && (arg.element != e || !e.isFloat()) {
			return nil, fmt.Errorf("it works on %v and %v; all must be float32, or all float64", arg.element, e)
		}
	}
	if op.kind == "Greater" {
		e = bools
	}
	t.operations = append(t.operations, op)
	return &tensor{element: e, shape: s, origin: len(t.operations)}, nil
}

// broadcast returns the shape of x combined with a constant that is one number, or one for each of a point's.
func (t *tracer) broadcast(x, c *tensor) (shape, error) {
	dims := trimmed(c.shape)
	if len(dims) > 0 && (dims.count() != t.width(x) || len(dims) > len(x.shape) || !slices.Equal(dims, x.shape[len(x.shape)-len(dims):])) {
		return nil, fmt.Errorf("its constant of shape %v does not fit the %d numbers that it receives for each point", c.shape, t.width(x))
	}
	return slices.Concat(slices.Repeat(shape{1}, max(len(c.shape)-len(x.shape), 0)), x.shape), nil
}

func (t *tracer) entrywise(n *node, args []*tensor) (*tensor, error) {
	first := slices.IndexFunc(args, func(arg *tensor) bool { return !arg.isConstant() && !arg.fixed })
	if first < 0 {
		return t.onConstants(n, args)
	}
	x := args[first]
	for _, arg := range args {
		if !arg.isConstant() && !arg.fixed {
			if !slices.Equal(trimmed(arg.shape), trimmed(x.shape)) {
				return nil, errors.New("it joins values of different shapes, so the network is not a plain chain")
			}
			if len(arg.shape) > len(x.shape) {
				x = x.reshaped(arg.shape)
			}
			continue
		}
		s, err := t.broadcast(x, arg)
		if err != nil {
			return nil, err
		}
		x = x.reshaped(s)
	}
	op := operation{node: n, kind: n.op, args: args}
	switch n.op {
	case "LeakyRelu":
		op.alpha = n.float("alpha", float64(float32(0.01)))
	case "Elu":
		op.alpha = n.float("alpha", 1)
	}
	return t.record(op, x.shape)
}

// onConstants does not fold, which would round: a pwl activation works out its slopes in the graph.
func (t *tracer) onConstants(n *node, args []*tensor) (*tensor, error) {
	if slices.ContainsFunc(args, func(arg *tensor) bool { return len(arg.shape) > 0 }) {
		return nil, errors.New("it computes on constants alone; export the network with constant folding")
	}
	// If a slope's rise is left to the run, its width becomes a divisor of its own, which is dropped if it is near 1.
	t.uncovered = t.uncovered || slices.ContainsFunc(args, func(arg *tensor) bool { return arg.unfolded })
	result, err := t.record(operation{node: n, kind: n.op, args: args}, nil)
	if err == nil {
		result.fixed = true
	}
	return result, err
}

func (t *tracer) gelu(n *node, args []*tensor) (*tensor, error) {
	if a, present := n.attribute("approximate", holdsString); present && a.text(attributeString) != "none" {
		return nil, errors.New("the tanh approximation of GELU is not supported; use the exact one")
	}
	return t.entrywise(n, args)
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

// product checks x·W, where W has a row for each of a point's numbers, and returns its shape.
func (t *tracer) product(x, w *tensor) (shape, error) {
	switch {
	case x.isConstant() || !w.isConstant() || len(x.shape) == 0 || len(w.shape) != 2:
		return nil, errors.New("it must multiply the network's values by a constant matrix")
	case last(x.shape) != t.width(x) || w.shape[0] != t.width(x) || w.shape[1] == 0:
		return nil, fmt.Errorf("its matrix is for %d inputs and %d outputs, but it receives %d numbers for each point, in rows of %d",
			w.shape[0], w.shape[1], t.width(x), last(x.shape))
	}
	return append(slices.Clone(x.shape[:len(x.shape)-1]), w.shape[1]), nil
}

func (t *tracer) matMul(n *node, args []*tensor) (*tensor, error) {
	x, w := args[0], args[1]
	if x.isConstant() && len(x.shape) == 2 && len(w.shape) == 1 {
		x, w = w, transposed(x)
	}
	column := w.isConstant() && len(w.shape) == 1
	if column {
		w = w.reshaped(shape{w.shape[0], 1})
	}
	s, err := t.product(x, w)
	if err != nil {
		return nil, err
	}
	if column {
		s = s[:len(s)-1]
	}
	return t.record(operation{node: n, kind: "Gemm", args: []*tensor{x, w}}, s)
}

func (t *tracer) gemm(n *node, args []*tensor) (*tensor, error) {
	if n.int("transA", 0) != 0 || len(args[0].shape) != 2 {
		return nil, errors.New("its first operand must have a row for each point, and not be transposed")
	}
	if n.int("transB", 0) != 0 && args[1].isConstant() && len(args[1].shape) == 2 {
		args[1] = transposed(args[1])
	}
	s, err := t.product(args[0], args[1])
	switch bias := args[2]; {
	case err != nil:
	case bias == nil:
		args = args[:2]
	case !bias.isConstant() || len(bias.shape) > 2:
		err = errors.New("its bias must be a constant vector")
	default:
		_, err = t.broadcast(&tensor{shape: s}, bias)
	}
	if err != nil {
		return nil, err
	}
	return t.record(operation{node: n, kind: "Gemm", args: args}, s)
}

func (t *tracer) normalization(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	switch {
	case n.int("training_mode", 0) != 0:
		return nil, errors.New("it is in training mode; export the network in evaluation mode")
	case x.isConstant() || len(x.shape) < 2 || x.shape[0] != t.batch || x.shape[1] != t.width(x):
		return nil, errors.New("it must have one channel for each of a point's numbers")
	}
	for _, c := range args[1:] {
		if !c.isConstant() || c.shape.count() != t.width(x) {
			return nil, fmt.Errorf("its statistics must be constants for %d channels", t.width(x))
		}
	}
	return t.record(operation{node: n, kind: n.op, args: args}, x.shape)
}
