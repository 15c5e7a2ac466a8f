package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/format/chain"
)

// These operators are linear maps of one value. Each becomes a list of sums, one for each entry of its result.

// linearMap gives the terms of each sum.
type linearMap struct {
	terms int
	row   func(i int) chain.Row
}

// recordLinear lists a linear map of x. The constants are those that it multiplies x by.
func (t *tracer) recordLinear(n *node, m linearMap, l layout, x *tensor, constants ...*tensor) (*tensor, error) {
	if err := checkElements(append(constants, x)); err != nil {
		return nil, err
	}
	return t.append(operation{node: n, kind: linearKind, args: []*tensor{x}, linear: m}, x.element, l)
}

func (t *tracer) matMul(n *node, args []*tensor) (*tensor, error) {
	a, b := args[0], args[1]
	if len(a.shape) == 0 || len(b.shape) == 0 {
		return nil, errors.New("it cannot multiply a scalar")
	}
	// A vector is a row on the left and a column on the right, and its new axis is dropped afterwards.
	if len(a.shape) == 1 {
		a = a.reshaped(shape{1, a.shape[0]})
	}
	if len(b.shape) == 1 {
		b = b.reshaped(shape{b.shape[0], 1})
	}
	y, err := t.product(n, a, b)
	if err != nil {
		return nil, err
	}
	dims := slices.Clone(y.shape)
	if len(args[0].shape) == 1 {
		dims = slices.Delete(dims, len(dims)-2, len(dims)-1)
	}
	if len(args[1].shape) == 1 {
		dims = dims[:len(dims)-1]
	}
	return y.reshaped(dims), nil
}

// product lists x·W or W·x, for a stack of matrices x and one constant matrix W.
func (t *tracer) product(n *node, a, b *tensor) (*tensor, error) {
	x, w, summed := a, b, int64(-1) // the axis of x that is summed over
	if a.isConstant() {
		x, w, summed = b, a, -2
	}
	if !x.varies() || !w.isConstant() || w.shape[:len(w.shape)-2].count() != 1 {
		return nil, errors.New("it must multiply the network's values by a constant matrix")
	}
	l, err := t.layoutOf(x)
	if err != nil {
		return nil, err
	}
	l = l.padded(len(w.shape))
	axis, err := t.checkAxis(l, summed)
	if err != nil {
		return nil, err
	}
	terms, sums := int(w.shape[len(w.shape)-2]), int(last(w.shape))
	termStride, sumStride := sums, 1
	if a.isConstant() {
		terms, sums, termStride, sumStride = sums, terms, 1, sums
	}
	if int64(terms) != l.dims[axis] || sums == 0 {
		return nil, fmt.Errorf("its matrix is for %d inputs and %d outputs, but it receives %d numbers", terms, sums, l.dims[axis])
	}
	step := int(l.dims[axis+1:].count())
	l.dims[axis] = int64(sums)
	return t.recordLinear(n, linearMap{terms, func(i int) chain.Row {
		first, sum := i/step/sums*terms*step+i%step, i/step%sums
		return func(k int) (int, float64) { return first + k*step, w.at(k*termStride + sum*sumStride) }
	}}, l, x, w)
}

// gemm is α·A·B + β·C. A constant C becomes the operation's second argument.
func (t *tracer) gemm(n *node, args []*tensor) (*tensor, error) {
	if a := args[0]; a.varies() && len(a.shape) != 2 && len(a.shape) > 0 && n.int("transA", 0) == 0 {
		// MATLAB has written this, for what its fully connected layer does.
		args[0] = a.reshaped(shape{t.batch, t.width(a)})
		t.warn(fmt.Sprintf("no runtime will load the file: node %.80q is a Gemm of a tensor with %d axes, "+
			"which was read as one row for each point", n.name, len(a.shape)))
	}
	for k, name := range []string{"transA", "transB"} {
		var err error
		if len(args[k].shape) != 2 {
			return nil, errors.New("its first two operands must be matrices")
		} else if n.int(name, 0) != 0 {
			if args[k], err = t.permute(n, args[k], 1, 0); err != nil {
				return nil, err
			}
		}
	}
	y, err := t.product(n, args[0], args[1])
	if err != nil || args[2] == nil {
		return y, err
	}
	operands, l, err := t.align(n, y, args[2])
	switch {
	case err != nil:
		return nil, err
	case operands[0] != y || len(l.dims) > 2:
		return nil, fmt.Errorf("its third operand, of shape %v, does not fit the product", args[2].shape)
	case args[2].isConstant():
		return y, t.addBias(y, operands[1])
	case n.float("beta", 1) != 1:
		return nil, errors.New("its beta must be 1, since its third operand is not a constant")
	}
	return t.record(operation{node: n, kind: "Add", args: operands}, l)
}

// addBias gives the linear map that made y a constant for each of its sums.
func (t *tracer) addBias(y, bias *tensor) error {
	op := &t.operations[y.origin-1]
	op.args = append(op.args, bias)
	return checkElements(op.args)
}

// reduce sums over some axes. They are an attribute before opset 13 for ReduceSum, and before opset 18 for ReduceMean.
func (t *tracer) reduce(n *node, args []*tensor) (*tensor, error) {
	x := args[0]
	axes, axesErr := n.ints("axes", args[1])
	l, err := t.layoutOf(x)
	switch err := errors.Join(axesErr, err); {
	case err != nil:
		return nil, err
	case !x.varies():
		return nil, errUnfolded
	case len(axes) == 0 && n.int("noop_with_empty_axes", 0) != 0:
		return x, nil
	case len(axes) == 0:
		for axis := range l.dims {
			axes = append(axes, int64(axis))
		}
	}
	whole, summed, named := slices.Clone(l.dims), slices.Repeat(shape{1}, len(l.dims)), make([]bool, len(l.dims))
	for _, a := range axes {
		axis, err := t.checkAxis(l, a)
		if err != nil {
			return nil, err
		}
		summed[axis], l.dims[axis], named[axis] = whole[axis], 1, true
	}
	first, offset := l.dims.walk(0, whole.strides()), summed.walk(0, whole.strides())
	y, err := t.recordLinear(n, linearMap{int(summed.count()), func(i int) chain.Row {
		return func(k int) (int, float64) { return first(i) + offset(k), 1 }
	}}, l, x)
	if err != nil || n.int("keepdims", 1) != 0 {
		return y, err
	}
	return y.reshaped(y.shape.without(named)), nil
}
