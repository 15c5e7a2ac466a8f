package onnx

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// The versions that onnxruntime, OMLT, gurobi-machinelearning and Marabou all load.
const irVersion, opset = 8, 17

// activationsKey names the property that lists the activations, so that a reader knows which graphs to look for.
const activationsKey = "epsnet.activations"

// Encode returns the file of a named model.
func Encode(m *model.Model) (data []byte, warnings []string, err error) {
	if integer := quant.Of(m.Network.Quantisation()); integer != nil {
		return encodeQuantised(m, integer)
	}
	w := writer{element: elements[arith.Of(m.Network.Precision())]}
	layers, sources, current := m.Network.Layers(), m.Network.Inputs(), "input"
	for l, layer := range layers {
		name := fmt.Sprint("layer", l+1)
		if l == len(layers)-1 {
			name = "output"
		}
		current, sources = w.layer(name, current, sources, layer), len(layer.Neurons)
		if f := sigma.Func(layer.Activation); w.element == float16s && !f.FitsIn(arith.Float16) {
			return nil, nil, fmt.Errorf("the activation %.60v has constants that float16 does not hold; save to .json", f)
		}
		if err := checkNodes(w.nodeCount); err != nil {
			return nil, nil, err
		}
	}
	return w.finish(m)
}

// finish returns the file of a model whose graph has been written.
func (w *writer) finish(m *model.Model) (data []byte, warnings []string, err error) {
	var activations []string
	for _, layer := range m.Network.Layers() {
		f := sigma.Func(layer.Activation)
		if f.IsIdentity() || slices.Contains(activations, f.String()) {
			continue
		}
		activations = append(activations, f.String())
		if w.element == float64s && !f.RunsInFloat64() {
			warnings = append(warnings, fmt.Sprintf("onnxruntime cannot run %v in float64; "+
				"to run it there, make the network with Options.Precision float32", f))
		}
	}
	if w.dense > model.MaxFileSize {
		return nil, nil, fmt.Errorf("ONNX stores weights densely, which would take %d MiB, and the limit is %d MiB; "+
			"save to .json, which is sparse", w.dense>>20, model.MaxFileSize>>20)
	}

	// The file's own operations now define the network, so slack has nothing to describe.
	exact := *m
	exact.Slack = nil
	properties, err := native.Properties(&exact)
	if err != nil {
		return nil, nil, err
	}
	properties = append(properties, native.Property{Key: activationsKey, Value: strings.Join(activations, " ")})
	return w.model(m.Network, properties), warnings, nil
}

// elements gives the ONNX type of the inputs and outputs in each number format.
var elements = []element{arith.Float64: float64s, arith.Float32: float32s, arith.Float16: float16s, arith.Int16: float32s, arith.Int8: float32s}

// arithmetic returns the number format of an element that is a float.
func (e element) arithmetic() arith.Arithmetic { return arith.Arithmetic(slices.Index(elements, e)) }

type writer struct {
	element          element
	irVersion, opset int // 0 for the usual ones
	nodes            encoded
	nodeCount        int
	initializers     []initializer
	dense            int64
}

// initializer is a tensor whose entries are written last, straight into the file's bytes.
type initializer struct {
	element element
	head    encoded
	size    int
	fill    func(set func(i int, x float64))
}

func (w *writer) constant(name string, dims shape, fill func(set func(i int, x float64))) string {
	return w.typed(name, w.element, dims, fill)
}

func (w *writer) typed(name string, e element, dims shape, fill func(set func(i int, x float64))) string {
	size := dims.count() * elementSizes[e]
	var t encoded
	for _, dim := range dims {
		t = t.int(tensorDims, int(dim))
	}
	t = t.int(tensorType, int(e)).text(tensorName, name).begin(tensorRaw, int(size))
	head := append(encoded{}.begin(graphInitializer, len(t)+int(size)), t...)
	w.initializers, w.dense = append(w.initializers, initializer{e, head, int(size), fill}), w.dense+size
	return name
}

func (w *writer) node(op, output string, inputs []string, attributes ...encoded) string {
	var n encoded
	for _, input := range inputs {
		n = n.text(nodeInput, input)
	}
	n = n.text(nodeOutput, output).text(nodeName, output+"/"+op).text(nodeOp, op)
	for _, attribute := range attributes {
		n = n.child(nodeAttribute, attribute)
	}
	w.nodes, w.nodeCount = w.nodes.child(graphNode, n), w.nodeCount+1
	return output
}

func floatAttribute(name string, value float64) encoded {
	return encoded{}.text(attributeName, name).float(attributeFloat, value).int(attributeType, holdsFloat)
}

func intAttribute(name string, value int) encoded {
	return encoded{}.text(attributeName, name).int(attributeInt, value).int(attributeType, holdsInt)
}

func (w *writer) layer(name, input string, sources int, layer network.Layer) string {
	activated := len(layer.Neurons) - layer.Skips
	values := w.activation(w.affine(name, input, sources, layer.Neurons[:activated]), sigma.Func(layer.Activation))
	if layer.Skips == 0 {
		return values
	}
	skipping := w.affine(name+".skip", input, sources, layer.Neurons[activated:])
	return w.node("Concat", name+".all", []string{values, skipping}, intAttribute("axis", 1))
}

func (w *writer) affine(name, input string, sources int, neurons []network.Neuron) string {
	weights := w.constant(name+".weight", shape{int64(len(neurons)), int64(sources)}, func(set func(int, float64)) {
		for i, n := range neurons {
			for _, weight := range n.Weights {
				set(i*sources+weight.From, weight.Value)
			}
		}
	})
	biases := w.constant(name+".bias", shape{int64(len(neurons))}, func(set func(int, float64)) {
		for i, n := range neurons {
			set(i, n.Bias)
		}
	})
	return w.node("Gemm", name, []string{input, weights, biases}, floatAttribute("alpha", 1), floatAttribute("beta", 1),
		intAttribute("transB", 1))
}

func (w *writer) activation(input string, f sigma.Func) string {
	names := []string{input}
	for k, step := range f.Graph(w.element.arithmetic())[1:] {
		name := fmt.Sprintf("%s.activation%d", input, k+1)
		var args []string
		for _, arg := range step.Args {
			args = append(args, names[arg])
		}
		switch step.Op {
		case sigma.Constant:
			w.constant(name, nil, func(set func(int, float64)) { set(0, step.Value) })
		case "LeakyRelu", "Elu":
			w.node(step.Op, name, args, floatAttribute("alpha", step.Value))
		default:
			w.node(step.Op, name, args)
		}
		names = append(names, name)
	}
	return last(names)
}

// batchOf describes a tensor with any number of rows.
func (w *writer) batchOf(name string, width int) encoded {
	dims := encoded{}.child(shapeDim, encoded{}.text(dimName, "N")).child(shapeDim, encoded{}.int(dimValue, width))
	tensor := encoded{}.int(typeElement, int(w.element)).child(typeShape, dims)
	return encoded{}.text(valueName, name).child(valueType, encoded{}.child(typeTensor, tensor))
}

// model puts the opset last. It is required, so that a file cut short between two fields is not taken for whole.
func (w *writer) model(n *network.Network, properties []native.Property) []byte {
	graph := w.nodes.text(graphName, "epsnet").child(graphInput, w.batchOf("input", n.Inputs())).child(graphOutput,
		w.batchOf("output", n.Outputs()))
	size := len(graph)
	for _, t := range w.initializers {
		size += len(t.head) + t.size
	}
	var tail encoded
	for _, p := range properties {
		tail = tail.child(modelMetadata, encoded{}.text(entryKey, p.Key).text(entryValue, p.Value))
	}
	tail = tail.child(modelOpset, encoded{}.text(opsetDomain, "").int(opsetVersion, cmp.Or(w.opset, opset)))

	head := encoded{}.int(modelIRVersion, cmp.Or(w.irVersion, irVersion)).text(modelProducer, "epsnet").begin(modelGraph, size)
	out := append(append(make([]byte, 0, len(head)+size+len(tail)), head...), graph...)
	for _, t := range w.initializers {
		out = append(out, t.head...)
		data := out[len(out) : len(out)+t.size]
		t.fill(func(i int, x float64) { t.element.put(data, i, x) })
		out = out[:len(out)+t.size]
	}
	return append(out, tail...)
}
