package onnx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/network"
)

// These operators make constants, or give numbers another shape or type.

// maxDerivations limits the nodes between a stored constant and its use, since each slows every read.
const maxDerivations = 8

var (
	errDerived  = errors.New("a constant passes through too many nodes; export the network with constant folding")
	errUnfolded = errors.New("it computes on constants alone; export the network with constant folding")
	errTraining = errors.New("it is in training mode; export the network in evaluation mode")
	errAbsurd   = errors.New("its dimensions are absurd")
	errEmpty    = errors.New("its result has no entries")
)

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

func (t *tracer) dropout(n *node, args []*tensor) (*tensor, error) {
	if training := last(args); len(args) == 3 && training != nil &&
		!(training.isConstant() && training.shape.count() == 1 && training.at(0) == 0) {
		return nil, errTraining
	}
	if t.opset == 6 && n.op == "Dropout" && n.int("is_test", 0) == 0 {
		return nil, errTraining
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
	case x.element == int64s && e == int32s:
		values, err := x.reshaped(shape{x.shape.count()}).integers()
		if err == nil && slices.ContainsFunc(values, func(v int64) bool { return v != int64(int32(v)) }) {
			err = errors.New("its integers do not fit in int32")
		}
		return &y, err
	case !e.isFloat() || x.fromShape || !x.isConstant() && !x.element.isFloat():
		return nil, fmt.Errorf("a cast from %v to %v is not supported here; keep to floats", x.element, e)
	case !x.isConstant():
		t.uncovered, t.precision = true, network.Float64
	case x.derivations >= maxDerivations:
		return nil, errDerived
	case e != float64s:
		y.derivations++
		y.at = func(i int) float64 {
			if value := x.at(i); e == float16s && value != float64(float32(value)) {
				return math.NaN() // a runtime may round it twice
			} else if x.element.isFloat() || math.Abs(value) < 1<<53 {
				return e.arithmetic().Round(value)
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
		if x.varies() && t.batch == anyBatch {
			return nil, errMixes // the shape may be that for one point
		}
		return nil, errors.New("the new shape does not hold the same number of entries")
	}
	return x.reshaped(dims), nil
}

// squeeze drops the named axes, or else all of size 1. A free batch may be of that size too.
func (t *tracer) squeeze(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	named, err := n.ints("axes", args[1])
	switch {
	case err != nil:
		return nil, err
	case named != nil && len(named) == 0 && slices.Contains(x.shape, 1):
		return nil, errors.New("its list of axes is empty, on which runtimes differ; name the axes")
	case len(named) == 0:
		y := x.reshaped(slices.DeleteFunc(slices.Clone(x.shape), func(size int64) bool { return size == 1 }))
		y.rankVaries = slices.ContainsFunc(x.shape, t.followsBatch)
		return y, nil
	}
	dropped := make([]bool, len(x.shape))
	for _, axis := range named {
		switch axis = axisOf(axis, len(x.shape)); {
		case axis < 0 || axis >= int64(len(x.shape)):
			return nil, errors.New("its axis is out of range")
		case t.followsBatch(x.shape[axis]):
			return nil, errMixes
		case x.shape[axis] != 1:
			return nil, fmt.Errorf("it drops an axis of size %d, which must be 1", x.shape[axis])
		}
		dropped[axis] = true
	}
	return x.reshaped(x.shape.without(dropped)), nil
}

func (t *tracer) unsqueeze(n *node, args []*tensor) (*tensor, error) {
	named, err := n.ints("axes", args[1])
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

func (t *tracer) size(_ *node, args []*tensor) (*tensor, error) {
	return shapeList([]int64{args[0].shape.count()}).reshaped(nil), nil
}

func (t *tracer) constantOfShape(n *node, args []*tensor) (*tensor, error) {
	value := scalar(float32s, 0)
	if a, present := n.attribute("value", holdsTensor); present {
		var err error
		if value, err = t.tensor(a.child(attributeTensor)); err != nil || value.shape.count() != 1 {
			return nil, cmp.Or(err, errors.New("its value must be one number"))
		}
	}
	return filled(args[0], value)
}

// filled returns the constant of the given dimensions that has one value everywhere.
func filled(dims, value *tensor) (*tensor, error) {
	s, err := dims.integers()
	if err != nil || shape(s).count() < 0 {
		return nil, cmp.Or(err, errAbsurd)
	}
	y := scalar(value.element, value.at(0))
	y.shape, y.filled = s, true
	return y, nil
}

// onIntegers works out a size, as exporters do to split a tensor or to expand one.
func (t *tracer) onIntegers(n *node, args []*tensor) (*tensor, error) {
	rule, known := integerRules[n.op]
	args, l, err := t.align(n, args...)
	if err != nil || !known || l.dims.count() > maxShort || slices.ContainsFunc(args, func(arg *tensor) bool { return !arg.isConstant() }) {
		return nil, cmp.Or(err, errUnfolded)
	}
	y := &tensor{element: last(args).element, shape: l.dims}
	values := make([]float64, l.dims.count())
	for i := range values {
		var operands [3]float64
		for k, arg := range args {
			operands[k], y.fromShape = arg.vector()(i), y.fromShape || arg.fromShape
		}
		a, b := operands[0], operands[1]
		// Only a multiple of the batch's size can be told from a plain number afterwards.
		if (t.followsBatch(int64(a)) || t.followsBatch(int64(b))) && n.op != "Mul" && n.op != "Where" && (n.op != "Equal" || a*b > 0) {
			return nil, errMixes
		}
		values[i] = rule(a, b, operands[2])
		if limit := math.Ldexp(1, int(min(8*elementSizes[y.element]-1, 48))); !(max(math.Abs(a), math.Abs(b), math.Abs(values[i])) < limit) {
			return nil, errAbsurd
		}
	}
	if n.op == "Equal" {
		y.element = bools
	}
	return y.withEntries(values), nil
}

// integerRules are exact in float64 for numbers below 2⁴⁸.
var integerRules = map[string]func(a, b, c float64) float64{
	"Add":   func(a, b, _ float64) float64 { return a + b },
	"Sub":   func(a, b, _ float64) float64 { return a - b },
	"Mul":   func(a, b, _ float64) float64 { return a * b },
	"Div":   func(a, b, _ float64) float64 { return math.Trunc(a / b) },
	"Equal": func(a, b, _ float64) float64 { return 1 - min(math.Abs(a-b), 1) },
	"Where": func(a, b, c float64) float64 {
		if a != 0 {
			return b
		}
		return c
	},
}
