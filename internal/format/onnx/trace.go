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

// Tracing runs the graph on shapes alone. It works out the constants, drops the nodes that only reshape, and lists the operations
// that are left, as they act on one point (layout.go). Then layers.go turns those into neurons.

// anyBatch stands for a batch of any size. It is a prime, so that no other dimension can pass for it.
const anyBatch = 1_000_003

// operation is what a node does to values that depend on the input.
type operation struct {
	*node
	kind  string    // the operator in its usual spelling, or one of the kinds below
	args  []*tensor // with omitted ones filled in. Those of an entrywise operation have an entry for each of the result's, or just one.
	width int       // the result's entries, for one point

	alpha  float64                // of LeakyRelu and Elu
	linear linearMap              // of linearKind, whose arguments are a value and perhaps a bias
	from   func(i int) (k, j int) // of moveKind: entry i of the result is entry j of argument k
}

// The kinds of operation that are not operators.
const linearKind, moveKind, tanhGeluKind = "linear", "move", "Gelu by tanh"

type tracer struct {
	store
	initializers map[string]message
	values       map[string]*tensor
	opset        int64
	batch        int64
	entries      int64 // counted against maxTraced
	inputs       int
	precision    network.Precision
	nodes        []*node // those on which the output depends
	operations   []operation
	warnings     []string
	outputs      []*tensor
	overridable  map[string]bool // the initializers that are inputs too
	// uncovered says that a value changes its precision somewhere, or that a runtime may fold only part of an activation's constants.
	uncovered bool
}

// trace reads a graph as a function of one row of a batch. If it has none, it is read as a function of its whole input.
func trace(graph message, folder string, opset int64) (*tracer, error) {
	t, err := traceBatch(graph, folder, opset, false)
	if errors.Is(err, errMixes) {
		reason := err
		if t, err = traceBatch(graph, folder, opset, true); err == nil {
			t.warn(fmt.Sprintf("%v, so the whole input is read as one point of %d numbers, with any free dimension as 1", reason, t.inputs))
		}
	}
	return t, err
}

func traceBatch(graph message, folder string, opset int64, whole bool) (*tracer, error) {
	t := &tracer{store: store{folder: folder}, opset: opset, initializers: map[string]message{}, values: map[string]*tensor{}}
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
	case len(inputs) == 0 || len(outputs) == 0:
		return nil, fmt.Errorf("the graph has %d input and %d output tensors; export it with at least one of each", len(inputs), len(outputs))
	}
	err := t.readInputs(inputs, whole)
	if err != nil {
		return nil, err
	}
	if t.nodes, err = neededNodes(graph, outputs); err != nil {
		return nil, err
	}
	for _, n := range t.nodes {
		if err := t.visit(n); err != nil {
			return nil, n.fault(err)
		}
	}
	for _, info := range outputs {
		y := t.values[info.text(valueName)]
		if y == nil || !y.varies() || !y.element.isFloat() {
			return nil, fmt.Errorf("the output %.80q is not a number that is computed from the input", info.text(valueName))
		}
		if declared := element(info.child(valueType).child(typeTensor).int(typeElement)); declared != 0 && declared != y.element {
			t.warn(fmt.Sprintf("no runtime will load the file: its output is declared as %v but is %v; export it again", declared, y.element))
		}
		t.outputs = append(t.outputs, y)
	}
	return t, nil
}

// maxWarnings is few, since a file's oddities tend to repeat.
const maxWarnings = 3

func (t *tracer) warn(text string) {
	t.warnings = append(t.warnings[:min(len(t.warnings), maxWarnings-1)], text)
}

func (t *tracer) defines(name string) bool {
	_, initialized := t.initializers[name]
	return initialized || t.values[name] != nil
}

// maxTraced limits the entries of all values for one point, since a small file can describe huge ones.
const maxTraced = 1 << 24

func (t *tracer) charge(entries int64) error {
	if t.entries += entries; t.entries > maxTraced {
		return fmt.Errorf("the graph's values have more than %d entries in all, which is the limit; use a smaller network", maxTraced)
	}
	return nil
}

// append lists an operation, and returns its result.
func (t *tracer) append(op operation, e element, l layout) (*tensor, error) {
	switch count := l.dims.count(); {
	case count < 0:
		return nil, errAbsurd
	case count == 0:
		return nil, errEmpty
	case count > model.MaxNeurons:
		return nil, model.Extent{Neurons: model.MaxNeurons + 1}.Check()
	}
	op.width = int(l.dims.count())
	t.operations = append(t.operations, op)
	y := &tensor{element: e, shape: slices.Clone(l.dims), origin: len(t.operations)}
	if l.axis >= 0 {
		y.run = l.within * l.dims[l.axis+1:].count()
		y.shape[l.axis] *= t.batch
	}
	if y.shape.count() < 0 {
		return nil, errAbsurd
	}
	cost := op.width * len(op.args)
	if op.kind == moveKind {
		cost = op.width + len(op.args)
	}
	return y, t.charge(int64(cost))
}

// width returns how many numbers a value holds for each point.
func (t *tracer) width(x *tensor) int64 { return x.shape.count() / t.batch }

func (t *tracer) visit(n *node) error {
	op, known := operators[n.op]
	required, room := op.least, op.most
	if op.most == variadic {
		required, room = len(n.inputs), len(n.inputs)
	}
	switch {
	case !known:
		return errUnsupported
	case len(n.inputs) < op.least || len(n.inputs) > op.most || slices.Contains(n.inputs[:required], ""):
		return fmt.Errorf("it cannot have %d inputs", len(n.inputs))
	case len(n.outputs) > 1 && n.op != "Dropout" && n.op != "Split":
		return errors.New("it has several outputs; export the network in evaluation mode")
	}
	for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
		if !slices.Contains(strings.Fields(op.attributes), name) {
			return fmt.Errorf("its attribute %.40q is not supported", name)
		}
	}
	args := make([]*tensor, room)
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
			return fmt.Errorf("no earlier node gives its input %.80q: the graph has a cycle or lacks a tensor", name)
		}
		if args[k].rankVaries {
			return fmt.Errorf("it reads a Squeeze with no axes, which also drops a batch of one: %w", errMixes)
		}
	}
	unfolded := slices.ContainsFunc(args, func(arg *tensor) bool { return arg != nil && !arg.folds() })
	first, err := op.trace(t, n, args)
	if err != nil {
		return err
	}
	if n.results == nil {
		n.results = []*tensor{first}
	}
	for k, result := range n.results {
		switch name := n.outputs[k]; {
		case name == "" || t.defines(name):
			return fmt.Errorf("its output %.80q has no name of its own", name)
		case result.shape.count() < 0:
			return errAbsurd
		}
		result = result.reshaped(result.shape) // a copy, since it may be one of the arguments
		result.unfolded = result.unfolded || unfolded
		t.values[n.outputs[k]] = result
	}
	return nil
}
