package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/network"
)

// These operators make constants, or move numbers about without changing them.

// maxDerivations limits the nodes between a stored constant and its use, since each slows every read.
const maxDerivations = 8

var errDerived = errors.New("a constant passes through too many nodes; export the network with constant folding")

// trimmed drops a shape's leading ones, which broadcasting ignores.
func trimmed(s shape) shape {
	for len(s) > 0 && s[0] == 1 {
		s = s[1:]
	}
	return s
}

func (t *tracer) constant(n *node, _ []*tensor) (*tensor, error) {
	if len(n.attributes) != 1 {
		return nil, errors.New("it must have exactly one value")
	}
	if a, present := n.attribute("value", holdsTensor); present {
		return t.tensor(a.child(attributeTensor))
	}
	if a, present := n.attribute("value_floats", holdsFloats); present {
		return floats(a), nil
	}
	if a, present := n.attribute("value_ints", holdsInts); present {
		return list(a.ints(attributeInts)), nil
	}
	if a, present := n.attribute("value_int", holdsInt); present {
		return scalar(int64s, float64(a.int(attributeInt))), nil
	}
	return scalar(float32s, n.float("value_float", 0)), nil
}

func (t *tracer) dropout(_ *node, args []*tensor) (*tensor, error) {
	if training := last(args); len(args) == 3 && training != nil &&
		!(training.isConstant() && training.shape.count() == 1 && training.at(0) == 0) {
		return nil, errors.New("it is in training mode; export the network in evaluation mode")
	}
	return args[0], nil
}

func (t *tracer) convert(n *node, args []*tensor) (*tensor, error) {
	if n.op == "CastLike" {
		return t.to(args[0], args[1].element)
	}
	return t.to(args[0], element(n.int("to", 0)))
}

// to converts a tensor. In real arithmetic a cast between floats changes nothing in a value that depends on the input.
func (t *tracer) to(x *tensor, e element) (*tensor, error) {
	y := *x
	y.element = e
	switch {
	case e == x.element, x.element == int32s && e == int64s:
	case !e.isFloat() || x.fromShape || !x.isConstant() && !x.element.isFloat():
		return nil, fmt.Errorf("a cast from %v to %v is not supported here; keep to float32 and float64", x.element, e)
	case !x.isConstant():
		t.uncovered, t.precision = true, network.Float64
	case x.derivations == maxDerivations:
		return nil, errDerived
	case e == float32s:
		y.derivations++
		y.at = func(i int) float64 {
			if value := x.at(i); x.element.isFloat() || math.Abs(value) < 1<<53 {
				return float64(float32(value))
			}
			return math.NaN() // it has been rounded once already
		}
	}
	return &y, nil
}

// axisOf counts a negative axis from the end.
func axisOf(axis int64, rank int) int64 {
	if axis < 0 {
		return axis + int64(rank)
	}
	return axis
}

func (t *tracer) flatten(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	axis := axisOf(n.int("axis", 1), len(x.shape))
	if axis < 0 || axis > int64(len(x.shape)) {
		return nil, errors.New("its axis is out of range")
	}
	return x.reshaped(shape{x.shape[:axis].count(), x.shape[axis:].count()}), nil
}

func (t *tracer) reshape(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	dims, err := args[1].integers()
	if err != nil {
		return nil, err
	}
	for k := range min(len(dims), len(x.shape)) {
		if dims[k] == 0 && n.int("allowzero", 0) == 0 {
			dims[k] = x.shape[k]
		}
	}
	if free := slices.Index(dims, -1); free >= 0 {
		dims[free] = 1
		dims[free] = x.shape.count() / max(shape(dims).count(), 1)
	}
	if shape(dims).count() != x.shape.count() {
		return nil, errors.New("the new shape does not hold the same number of entries")
	}
	return x.reshaped(dims), nil
}

// axes returns the axes of Squeeze or Unsqueeze, which are an attribute before opset 13.
func axes(n *node, input *tensor) ([]int64, error) {
	if a, present := n.attribute("axes", holdsInts); present {
		input = list(a.ints(attributeInts))
	}
	if input == nil {
		return nil, nil
	}
	return input.integers()
}

func (t *tracer) squeeze(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	named, err := axes(n, args[1])
	var dims shape
	for k, dim := range x.shape {
		chosen := len(named) == 0 || slices.ContainsFunc(named, func(axis int64) bool { return axisOf(axis, len(x.shape)) == int64(k) })
		if !chosen || dim != 1 {
			dims = append(dims, dim)
		}
	}
	return x.reshaped(dims), err
}

func (t *tracer) unsqueeze(n *node, args []*tensor) (*tensor, error) {
	named, err := axes(n, args[1])
	dims := slices.Clone(args[0].shape)
	for k := range named {
		named[k] = axisOf(named[k], len(dims)+len(named))
	}
	slices.Sort(named)
	for _, axis := range named {
		if axis < 0 || axis > int64(len(dims)) {
			return nil, errors.New("its axis is out of range")
		}
		dims = slices.Insert(dims, int(axis), 1)
	}
	return args[0].reshaped(dims), err
}

func transposed(w *tensor) *tensor {
	rows, columns := int(w.shape[0]), int(w.shape[1])
	y := w.reshaped(shape{w.shape[1], w.shape[0]})
	y.at = func(i int) float64 { return w.at(i%rows*columns + i/rows) }
	y.derivations++
	return y
}

func (t *tracer) transpose(n *node, args []*tensor) (*tensor, error) {
	a, present := n.attribute("perm", holdsInts)
	switch w := args[0]; {
	case !w.isConstant() || len(w.shape) != 2 || present && !slices.Equal(a.ints(attributeInts), []int64{1, 0}):
		return nil, errors.New("it is supported only to swap the axes of a constant matrix")
	case w.derivations == maxDerivations:
		return nil, errDerived
	}
	return transposed(args[0]), nil
}

func shapeList(dims []int64) *tensor {
	x := list(dims)
	x.fromShape = true
	return x
}

func (t *tracer) shapeOf(n *node, args []*tensor) (*tensor, error) {
	dims := args[0].shape
	place := func(name string, usual int) int64 {
		return min(max(axisOf(n.int(name, int64(usual)), len(dims)), 0), int64(len(dims)))
	}
	start := place("start", 0)
	return shapeList(dims[start:max(start, place("end", len(dims)))]), nil
}

func (t *tracer) gather(_ *node, args []*tensor) (*tensor, error) {
	from, err := args[0].integers()
	if err != nil {
		return nil, err
	}
	picks, err := args[1].integers()
	for k, index := range picks {
		index = axisOf(index, len(from))
		if index < 0 || index >= int64(len(from)) {
			return nil, errors.New("its index is out of range")
		}
		picks[k] = from[index]
	}
	return shapeList(picks).reshaped(args[1].shape), err
}

func (t *tracer) concat(n *node, args []*tensor) (*tensor, error) {
	if len(n.inputs) == 1 {
		return args[0], nil
	}
	var joined []int64
	for _, arg := range args[:len(n.inputs)] {
		part, err := arg.integers()
		if err != nil {
			return nil, err
		}
		joined = append(joined, part...)
	}
	return shapeList(joined), nil
}
