package onnx

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// Tracing runs the graph on shapes alone. It works out the constants, drops the nodes that only reshape, and
// lists the operations that are left. A value that depends on the input always holds one point after another,
// which no reshaping changes; each operation is checked to treat every point alike and apart.

// anyBatch stands for a batch of any size. It is a prime, so that no other dimension can pass for it.
const anyBatch = 1_000_003

// operation is arithmetic on values that depend on the input.
type operation struct {
	*node
	kind  string    // the operator, in its usual spelling
	args  []*tensor // with omitted ones filled in
	alpha float64   // of LeakyRelu and Elu
}

type tracer struct {
	store
	initializers map[string]message
	values       map[string]*tensor
	batch        int64
	inputs       int
	precision    network.Precision
	nodes        []*node // those on which the output depends
	operations   []operation
	warnings     []string
	result       *tensor
	overridable  map[string]bool // the initializers that are inputs too
	// uncovered says that a value changes its precision somewhere, or that a runtime may fold only part of an activation's constants.
	uncovered bool
}

func trace(graph message, folder string) (*tracer, error) {
	t := &tracer{store: store{folder: folder}, initializers: map[string]message{}, values: map[string]*tensor{}}
	for _, m := range graph.children(graphInitializer) {
		name := m.text(tensorName)
		if t.defines(name) {
			return nil, fmt.Errorf("two tensors are named %.80q", name)
		}
		t.initializers[name] = m
	}
	t.overridable = map[string]bool{}
	for _, m := range graph.children(graphInput) {
		t.overridable[m.text(valueName)] = true
	}
	inputs := slices.DeleteFunc(graph.children(graphInput), func(m message) bool { return t.defines(m.text(valueName)) })
	outputs := graph.children(graphOutput)
	switch {
	case graph.has(graphSparse):
		return nil, errors.New("the graph has sparse initializers, which are not read; export it with dense ones")
	case len(inputs) != 1 || len(outputs) != 1:
		return nil, fmt.Errorf("the graph has %d input and %d output tensors; export it with one of each, of shape [batch, n]",
			len(inputs), len(outputs))
	}
	if err := t.input(inputs[0]); err != nil {
		return nil, err
	}
	output := outputs[0].text(valueName)
	var err error
	if t.nodes, err = neededNodes(graph, output); err != nil {
		return nil, err
	}
	for _, n := range t.nodes {
		if err := t.visit(n); err != nil {
			return nil, n.fault(err)
		}
	}
	t.result = t.values[output]
	if t.result == nil || t.result.isConstant() || !t.result.element.isFloat() {
		return nil, fmt.Errorf("the output %.80q is not a number that is computed from the input", output)
	}
	if declared := element(outputs[0].child(valueType).child(typeTensor).int(typeElement)); declared != 0 && declared != t.result.element {
		t.warnings = append(t.warnings, fmt.Sprintf("no runtime will load the file: its output is declared as %v but is %v; "+
			"export it again", declared, t.result.element))
	}
	return t, nil
}

func (t *tracer) defines(name string) bool {
	_, initialized := t.initializers[name]
	return initialized || t.values[name] != nil
}

func (t *tracer) input(info message) error {
	description := info.child(valueType).child(typeTensor)
	x := &tensor{element: element(description.int(typeElement))}
	if !x.element.isFloat() {
		return fmt.Errorf("the input is %v; export the network in float32 or float64", x.element)
	}
	for k, dim := range description.child(typeShape).children(shapeDim) {
		size := dim.int(dimValue)
		if size <= 0 && k > 0 {
			return fmt.Errorf("the input's dimension %d has no fixed size; only the first, the batch, may be free", k+1)
		} else if size <= 0 {
			size, t.batch = anyBatch, anyBatch
		}
		x.shape = append(x.shape, size)
	}
	t.batch = max(t.batch, 1)
	if len(x.shape) > 1 {
		t.batch = x.shape[0]
	}
	switch {
	case !description.has(typeShape):
		return errors.New("the input has no shape; export it with the shape [batch, n]")
	case x.shape.count() < 0:
		return errors.New("the input's dimensions are absurd; export it with the shape [batch, n]")
	}
	t.precision = network.Precision(x.element.arithmetic())
	t.inputs, t.values[info.text(valueName)] = int(t.width(x)), x
	return model.Extent{Inputs: t.inputs}.Check()
}

// width returns how many numbers a value holds for each point.
func (t *tracer) width(x *tensor) int64 { return x.shape.count() / t.batch }

func (t *tracer) visit(n *node) error {
	op, known := operators[n.op]
	switch {
	case !known:
		return errUnsupported
	case len(n.inputs) < op.least || len(n.inputs) > op.most || slices.Contains(n.inputs[:op.least], ""):
		return fmt.Errorf("it cannot have %d inputs", len(n.inputs))
	case len(n.outputs) > 1 && n.op != "Dropout":
		return errors.New("it has several outputs; export the network in evaluation mode")
	case n.outputs[0] == "" || t.defines(n.outputs[0]):
		return fmt.Errorf("its output %.80q has no name of its own", n.outputs[0])
	}
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		if !slices.Contains(strings.Fields(op.attributes), name) {
			return fmt.Errorf("its attribute %.40q is not supported", name)
		}
	}
	args := make([]*tensor, op.most)
	for k, name := range n.inputs {
		if stored, initialized := t.initializers[name]; initialized && t.values[name] == nil {
			value, err := t.tensor(stored)
			if err != nil {
				return fmt.Errorf("tensor %.80q: %w", name, err)
			}
			value.unfolded = t.overridable[name]
			t.values[name] = value
		}
		if name == "" {
			continue
		}
		args[k] = t.values[name]
		if args[k] == nil {
			return fmt.Errorf("no earlier node gives its input %.80q: the graph has a cycle, is out of order or lacks a tensor", name)
		}
	}
	result, err := op.trace(t, n, args)
	if err == nil && result.shape.count() < 0 {
		return errors.New("its dimensions are absurd")
	}
	if err == nil && slices.ContainsFunc(args, func(arg *tensor) bool { return arg != nil && !arg.folds() }) {
		result = result.reshaped(result.shape) // a copy, since it may be one of the arguments
		result.unfolded = true
	}
	t.values[n.outputs[0]] = result
	return err
}
