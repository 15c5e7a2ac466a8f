package onnx

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// A quantised graph is read as an integer network. It must be a chain: each node reads constants and the result of the one before.
// That value goes through the stages below. Whatever onnxruntime's optimiser may turn into other arithmetic is refused.

type stage int

const (
	asInput       stage = iota // floats, before the first QuantizeLinear
	asCodes                    // after a QuantizeLinear
	asLevels                   // after its DequantizeLinear
	asSums                     // after a product or a sum with constants, which a QuantizeLinear makes a layer
	asActivations              // after an activation of levels, which a QuantizeLinear makes a curve
	asOutput                   // floats, after the last DequantizeLinear and a Mul or an Add
)

// quantiser is the arguments of a QuantizeLinear or a DequantizeLinear of the value.
type quantiser struct {
	scale float32
	zero  int32
	codes element
}

func (q quantiser) span() quant.Span {
	return quant.Span{Lo: codeRanges[q.codes][0] - q.zero, Hi: codeRanges[q.codes][1] - q.zero}
}

type quantisedReader struct {
	store
	initializers map[string]message
	constants    map[string]*constant
	hinted       []sigma.Func // the activations that the file names
	warnings     []string
	extent       model.Extent

	net     quant.Network
	current string // the name of the value
	stage   stage
	width   int
	coded   quantiser // of the last codes
	pending           // what the next QuantizeLinear rounds
	scaled  bool      // the inputs have been divided
}

func isQuantised(graph message) bool {
	return slices.ContainsFunc(graph.children(graphNode), func(n message) bool { return n.text(nodeOp) == "QuantizeLinear" })
}

// decodeQuantised is decode for a quantised graph.
func decodeQuantised(graph message, folder string, properties []native.Property, hints []string) (*model.Model, error) {
	n, warnings, err := readQuantised(graph, folder, hints)
	if err != nil {
		return nil, err
	}
	m, err := native.FromProperties(n, properties)
	if err != nil {
		return nil, fmt.Errorf("metadata: %w", err)
	}
	m.Warnings = append(m.Warnings, warnings...)
	return m, nil
}

// readQuantised returns the network of a quantised graph, and warnings.
func readQuantised(graph message, folder string, hints []string) (*network.Network, []string, error) {
	r := &quantisedReader{store: store{folder: folder}, initializers: map[string]message{}, constants: map[string]*constant{}}
	for _, hint := range hints {
		f, _ := sigma.Parse(hint) // one that is unknown is the identity, which no node spells
		r.hinted = append(r.hinted, f)
	}
	for _, m := range graph.children(graphInitializer) {
		if r.defines(m.text(tensorName)) {
			return nil, nil, fmt.Errorf("two tensors are named %.80q", m.text(tensorName))
		}
		r.initializers[m.text(tensorName)] = m
	}
	inputs := slices.DeleteFunc(graph.children(graphInput), func(m message) bool { return r.defines(m.text(valueName)) })
	outputs := graph.children(graphOutput)
	if len(inputs) != 1 || len(outputs) != 1 || graph.has(graphSparse) {
		return nil, nil, errors.New("a quantised graph must have one input and one output, of shape [batch, n], and dense weights")
	}
	if err := r.input(inputs[0]); err != nil {
		return nil, nil, err
	}
	nodes, err := neededNodes(graph, outputs)
	if err == nil {
		nodes, err = r.takeConstants(nodes)
	}
	for used := 0; err == nil && len(nodes) > 0; nodes = nodes[used:] {
		if used, err = r.visit(nodes); err != nil {
			return nil, nil, nodes[0].fault(err)
		}
		r.current = nodes[used-1].outputs[0]
	}
	if err == nil {
		err = r.finish(outputs[0].text(valueName))
	}
	if err != nil {
		return nil, nil, err
	}
	sealed, err := quant.Seal(r.net)
	if err != nil {
		return nil, nil, err
	}
	n, err := network.Quantisation(sealed).Network()
	return n, r.warnings, err
}

func (r *quantisedReader) defines(name string) bool {
	_, initialized := r.initializers[name]
	return initialized || r.constants[name] != nil
}

func (r *quantisedReader) input(info message) error {
	description := info.child(valueType).child(typeTensor)
	var dims shape
	for _, dim := range description.child(typeShape).children(shapeDim) {
		dims = append(dims, dim.int(dimValue))
	}
	if element(description.int(typeElement)) != float32s || len(dims) < 2 || last(dims) <= 0 || dims[1:].count() != last(dims) {
		return errors.New("the input of a quantised graph must be float32, of shape [batch, n]; export it so")
	}
	r.current, r.width, r.net.Arithmetic = info.text(valueName), int(min(last(dims), math.MaxInt32)), arith.Int8
	r.extent.Inputs = r.width
	if err := r.extent.Check(); err != nil {
		return err
	}
	r.net.Inputs = slices.Repeat([]quant.Coding{{Scale: 1}}, r.width)
	return nil
}

// quantisedAttributes lists the attributes that each operator may have, apart from the activations.
var quantisedAttributes = map[string]string{
	"QuantizeLinear": "axis saturate", "DequantizeLinear": "axis", "Gemm": "alpha beta transA transB", "QGemm": "alpha transA transB",
	"MatMul": "", "QLinearMatMul": "", "Add": "", "QLinearAdd": "", "Sub": "", "Mul": "", "Div": "", "Identity": "", "Flatten": "axis",
	"QLinearLeakyRelu": "alpha", "QLinearSigmoid": "", "Gelu": "approximate", "Constant": "value",
}

// takeConstants works out the nodes that read only constants, and returns the others. No two results may have one name.
func (r *quantisedReader) takeConstants(nodes []*node) (rest []*node, err error) {
	named := map[string]bool{"": true, r.current: true}
	for _, n := range nodes {
		if op := strings.TrimPrefix(n.op, "com.microsoft."); strings.HasPrefix(op, "Q") || op == "DequantizeLinear" {
			n.op = op
		}
		if len(n.outputs) != 1 || named[n.outputs[0]] || r.defines(n.outputs[0]) {
			return nil, n.fault(errors.New("it must have one output, with a name of its own"))
		}
		named[n.outputs[0]] = true
		for _, name := range slices.Sorted(maps.Keys(n.attributes)) {
			if allowed, listed := quantisedAttributes[n.op]; listed && !slices.Contains(strings.Fields(allowed), name) {
				return nil, n.fault(fmt.Errorf("its attribute %.40q is not supported", name))
			}
		}
		// A pwl's graph works out its slopes, and GELU's its √2.
		ofActivation := (n.op == "Sub" || n.op == "Div") && len(n.inputs) == 2 || n.op == "Sqrt" && len(n.inputs) == 1
		if ofActivation || slices.ContainsFunc(n.inputs, func(name string) bool { return name != "" && !r.defines(name) }) {
			rest = append(rest, n)
		} else if r.constants[n.outputs[0]], err = r.fold(n); err != nil {
			return nil, n.fault(err)
		}
	}
	return rest, nil
}

var errQuantised = errors.New("it is not supported at this place in a quantised graph, which must be a chain of Gemm or MatMul nodes " +
	"and single activations, with each result quantised")

// visit reads the first of the nodes, or an activation that starts with it. It returns how many it has read.
func (r *quantisedReader) visit(nodes []*node) (used int, err error) {
	n := nodes[0]
	if f, length := r.activationAt(nodes); length > 0 {
		return length, r.activate(f)
	}
	inputs := slices.Clone(n.inputs)
	switch { // the value goes first
	case len(inputs) == 2 && (n.op == "Add" || n.op == "Mul") && inputs[1] == r.current:
		slices.Reverse(inputs)
	case len(inputs) > 5 && n.op == "QLinearAdd" && inputs[3] == r.current:
		inputs = slices.Concat(inputs[3:6], inputs[:3], inputs[6:])
	}
	if len(inputs) == 0 || inputs[0] != r.current {
		return 0, errQuantised
	}
	args, err := r.arguments(inputs[1:])
	if err != nil {
		return 0, err
	}
	switch n.op {
	case "Identity":
	case "Flatten":
		if n.int("axis", 1) != 1 {
			err = errQuantised
		}
	case "QuantizeLinear":
		err = r.quantise(args[0], args[1])
	case "DequantizeLinear":
		err = r.dequantise(args[0], args[1])
	case "Gemm", "MatMul":
		err = r.multiply(n, args[0], args[1])
	case "Add":
		if slices.ContainsFunc(nodes[1:], func(n *node) bool { return n.op != "Identity" }) {
			err = r.add(args[0])
		} else {
			err = r.code(n.op, args[0])
		}
	case "Sub", "Div", "Mul":
		err = r.code(n.op, args[0])
	default:
		err = r.fused(n, args)
	}
	return 1, err
}

// fused reads an operator that stands for a DequantizeLinear, another operator and a QuantizeLinear.
func (r *quantisedReader) fused(n *node, args []*constant) error {
	if _, listed := quantisedAttributes[n.op]; !listed {
		return errQuantised
	}
	if err := r.dequantise(args[0], args[1]); err != nil {
		return err
	}
	var err error
	rest := args[2:]
	switch n.op {
	case "QLinearSigmoid", "QLinearLeakyRelu":
		err = r.activate(namedActivation(strings.TrimPrefix(n.op, "QLinear"), n))
	case "QLinearAdd":
		err, rest = r.add(dequantised(rest[0], rest[1], rest[2], -1)), rest[3:]
	case "QLinearMatMul":
		err, rest = r.multiply(n, dequantised(rest[0], rest[1], rest[2], 1), nil), rest[3:]
	case "QGemm":
		weights := dequantised(rest[0], rest[1], rest[2], 1-n.int("transB", 0))
		if err = r.multiply(n, weights, nil); err == nil && rest[3] != nil {
			err = r.addSums(rest[3])
		}
		rest = rest[4:]
	default:
		err = errQuantised
	}
	if err != nil {
		return err
	}
	return r.quantise(rest[0], rest[1])
}

func quantiserOf(scale, zero *constant) (quantiser, error) {
	q := quantiser{codes: uint8s}
	if !scale.isPlain(float32s) || scale.shape.count() != 1 || zero != nil && (!zero.isPlain(zero.element) || zero.shape.count() != 1) {
		return q, errors.New("a value must have one float32 scale and one zero point; only weights may have one for each neuron")
	}
	if zero != nil {
		q.zero, q.codes = int32(zero.at(0)), zero.element
	}
	if _, known := codeRanges[q.codes]; !known {
		return q, fmt.Errorf("its codes are %v; quantise to 8 or 16 bits", q.codes)
	}
	q.scale = float32(scale.at(0))
	return q, checkScale(q.scale)
}

func checkScale(scale float32) error {
	if !quant.IsScale(scale) {
		return fmt.Errorf("it has the scale %v, but a scale must be from %.1g to %.1g", scale, quant.LeastScale, quant.MostScale)
	}
	return nil
}

func (r *quantisedReader) dequantise(scale, zero *constant) error {
	q, err := quantiserOf(scale, zero)
	switch {
	case err != nil:
		return err
	case r.stage != asCodes:
		return errQuantised
	case q.scale != r.coded.scale || q.zero != r.coded.zero:
		return errors.New("its scale or zero point is not that of the codes which it reads")
	}
	r.stage = asLevels
	return nil
}

// errRequantised is for two roundings in a row. onnxruntime replaces them by one, with a scale of its own.
var errRequantised = errors.New("it quantises a value again with another scale or zero point, which onnxruntime merges with the first; " +
	"give both the same")

func (r *quantisedReader) quantise(scale, zero *constant) error {
	q, err := quantiserOf(scale, zero)
	if err != nil {
		return err
	}
	if elementSizes[q.codes] > 1 {
		r.net.Arithmetic = arith.Int16
	}
	switch r.stage {
	case asInput:
		if r.scaled && q.scale != 1 {
			return errQuantised
		}
		for i := range r.net.Inputs {
			r.net.Inputs[i].Scale *= q.scale
		}
		r.net.InputSpan, err = r.clipped(q)
	case asLevels:
		if q != r.coded {
			err = errRequantised
		}
	case asSums:
		err = r.endLayer(q)
	case asActivations:
		err = r.endCurve(q)
	default:
		err = errQuantised
	}
	r.stage, r.coded, r.pending = asCodes, q, pending{}
	return err
}

// code reads an operator of floats that is part of the inputs' or the outputs' coding.
func (r *quantisedReader) code(op string, by *constant) error {
	if !by.isPlain(float32s) || !by.isRow(r.width) || r.clip != nil {
		return errQuantised
	}
	switch {
	case op == "Sub" && r.stage == asInput && !r.scaled && !slices.ContainsFunc(r.net.Inputs, func(c quant.Coding) bool { return c.Offset != 0 }):
		for i := range r.net.Inputs {
			r.net.Inputs[i].Offset = float32(by.entry(i))
		}
	case op == "Div" && r.stage == asInput && !r.scaled:
		for i := range r.net.Inputs {
			r.net.Inputs[i].Scale, r.scaled = float32(by.entry(i)), true
		}
	case op == "Mul" && r.stage == asLevels && r.coded.scale == 1:
		r.takeOutputs()
		for o := range r.net.Outputs {
			r.net.Outputs[o].Scale = float32(by.entry(o))
		}
	case op == "Add" && (r.stage == asLevels || r.stage == asOutput):
		r.takeOutputs()
		for o := range r.net.Outputs {
			r.net.Outputs[o].Offset = float32(by.entry(o))
		}
	default:
		return errQuantised
	}
	return nil
}

func (r *quantisedReader) takeOutputs() {
	if r.stage == asLevels {
		r.stage, r.net.Outputs = asOutput, slices.Repeat([]quant.Coding{{Scale: r.coded.scale}}, r.width)
	}
}

func (r *quantisedReader) finish(output string) error {
	if r.takeOutputs(); r.current != output || r.stage != asOutput {
		return errors.New("the output of a quantised graph must come from a DequantizeLinear; quantise its last result too")
	}
	return nil
}
