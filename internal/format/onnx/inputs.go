package onnx

import (
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// freeSize stands for a dimension that the file leaves open.
const freeSize = -1

// readInputs defines the input tensors. The network's inputs are their entries for one point, one tensor after another.
// If whole is set, they are all one point.
func (t *tracer) readInputs(infos []message, whole bool) error {
	var inputs []*tensor
	for _, info := range infos {
		x, err := declaredInput(info.child(valueType).child(typeTensor))
		if err != nil {
			return fmt.Errorf("the input %.80q %w", info.text(valueName), err)
		}
		inputs = append(inputs, x)
	}
	t.batch = 1
	if !whole {
		var err error
		if t.batch, err = batchOf(inputs); err != nil {
			return err
		}
	}
	t.precision = network.Precision(inputs[0].element.arithmetic())
	for k, x := range inputs {
		axis := slices.Index(x.shape, freeSize)
		if axis >= 0 {
			x.shape[axis] = t.batch
		}
		if x.shape.count() < 0 {
			return errors.New("the input's dimensions are absurd; export it with the shape [batch, n]")
		}
		if t.batch > 1 {
			x.run = x.shape[max(axis, 0)+1:].count()
		}
		first := t.inputs
		t.inputs += int(min(t.width(x), model.MaxNeurons))
		if err := (model.Extent{Inputs: t.inputs}).Check(); err != nil {
			return err
		}
		if x.element != inputs[0].element {
			t.uncovered, t.precision = true, network.Float64
		}
		name := infos[k].text(valueName)
		if t.defines(name) {
			return fmt.Errorf("two tensors are named %.80q", name)
		}
		if len(inputs) > 1 { // the origin 0 stands for all of them
			l, err := t.layoutOf(x)
			if err == nil {
				x, err = t.pick(&node{op: "input", name: name}, x, l, func(i int) int { return first + i })
			}
			if err != nil {
				return err
			}
		}
		t.values[name] = x
	}
	return nil
}

func declaredInput(description message) (*tensor, error) {
	x := &tensor{element: element(description.int(typeElement))}
	switch {
	case !x.element.isFloat():
		return nil, fmt.Errorf("is %v; export the network in float16, float32 or float64", x.element)
	case !description.has(typeShape):
		return nil, errors.New("has no shape; export it with the shape [batch, n]")
	}
	for k, dim := range description.child(typeShape).children(shapeDim) {
		size := dim.int(dimValue)
		if size <= 0 && slices.Contains(x.shape, freeSize) {
			return nil, fmt.Errorf("has no fixed size in dimension %d; only one dimension, the batch, may be free", k+1)
		} else if size <= 0 {
			size = freeSize
		}
		x.shape = append(x.shape, size)
	}
	return x, nil
}

// batchOf returns the number of points in the inputs: any if each has a free dimension, and otherwise the rows that they all have.
func batchOf(inputs []*tensor) (int64, error) {
	isFree := func(x *tensor) bool { return slices.Contains(x.shape, freeSize) }
	switch {
	case !slices.ContainsFunc(inputs, func(x *tensor) bool { return !isFree(x) }):
		return anyBatch, nil
	case slices.ContainsFunc(inputs, isFree):
		return 0, fmt.Errorf("the graph has an input with no batch dimension: %w", errMixes)
	}
	table := slices.IndexFunc(inputs, func(x *tensor) bool { return len(x.shape) > 1 })
	if table < 0 {
		return 1, nil
	}
	rows := inputs[table].shape[0]
	if slices.ContainsFunc(inputs, func(x *tensor) bool { return len(x.shape) == 0 || x.shape[0] != rows }) {
		return 1, nil
	}
	return rows, nil
}
