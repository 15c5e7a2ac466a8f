package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/epsnet/epsnet/network"
)

// Tracing runs the graph on shapes alone. It works out the constants, drops the nodes that only reshape, and
// lists the operations that are left. A value that depends on the input always holds one point after another,
// which no reshaping changes; each operation is checked to treat every point alike and apart.

// anyBatch stands for a batch of any size. It is a prime, so that no other dimension can pass for it.
const anyBatch = 1_000_003

const maxInputs = 1 << 19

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
	operations   []operation
	result       *tensor
	cast         bool // a value changes its precision somewhere
}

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

func trace(graph message, folder string) (*tracer, error) {
	t := &tracer{store: store{folder: folder}, initializers: map[string]message{}, values: map[string]*tensor{}}
	for _, m := range graph.children(graphInitializer) {
		name := m.text(tensorName)
		if t.defines(name) {
			return nil, fmt.Errorf("two tensors are named %.80q", name)
		}
		t.initializers[name] = m
	}
	inputs := slices.DeleteFunc(graph.children(graphInput), func(m message) bool { return t.defines(m.text(valueName)) })
	outputs := graph.children(graphOutput)
	switch {
	case graph.has(graphSparse):
		return nil, errors.New("the graph has sparse initializers, which are not read; export it with dense ones")
	case len(inputs) != 1 || len(outputs) != 1:
		return nil, fmt.Errorf("the graph has %d input and %d output tensors; export it with one of each, of shape [batch, n]", len(inputs), len(outputs))
	}
	if err := t.input(inputs[0]); err != nil {
		return nil, err
	}
	output := outputs[0].text(valueName)
	nodes, err := neededNodes(graph, output)
	if err != nil {
		return nil, err
	}
	for _, n := range nodes {
		if err := t.visit(n); err != nil {
			return nil, n.fault(err)
		}
	}
	if t.result = t.values[output]; t.result == nil || t.result.isConstant() || !t.result.element.isFloat() {
		return nil, fmt.Errorf("the output %.80q is not a number that is computed from the input", output)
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
	if t.batch = max(t.batch, 1); len(x.shape) > 1 {
		t.batch = x.shape[0]
	}
	switch {
	case !description.has(typeShape):
		return errors.New("the input has no shape; export it with the shape [batch, n]")
	case x.shape.count() < 0 || t.width(x) > maxInputs:
		return fmt.Errorf("the input's dimensions are absurd: the limit is %d numbers for each point", maxInputs)
	case x.element == float32s:
		t.precision = network.Float32
	}
	t.inputs, t.values[info.text(valueName)] = int(t.width(x)), x
	return nil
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
			t.values[name] = value
		}
		if name == "" {
			continue
		}
		if args[k] = t.values[name]; args[k] == nil {
			return fmt.Errorf("no earlier node gives its input %.80q: the graph has a cycle, is out of order or lacks a tensor", name)
		}
	}
	result, err := op.trace(t, n, args)
	if err == nil && result.shape.count() < 0 {
		return errors.New("its dimensions are absurd")
	}
	t.values[n.outputs[0]] = result
	return err
}

// record lists an operation whose result has that shape. Its operands must all have the same precision.
func (t *tracer) record(op operation, s shape) (*tensor, error) {
	e := last(op.args).element
	for k, arg := range op.args {
		if condition := op.kind == "Where" && k == 0; condition != (arg.element == bools) || !condition && (arg.element != e || !e.isFloat()) {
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
