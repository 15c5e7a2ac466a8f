package onnx

import (
	"math"
	"reflect"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

func (g *graph) filled(name string, e element, dims shape, x float64) string {
	return g.typed(name, e, dims, func(set func(int, float64)) {
		for i := range int(dims.count()) {
			set(i, x)
		}
	})
}

// coded rounds a value to signed codes with the zero point 0.
func (g *graph) coded(output, input string, e element, scale float64) {
	by := " " + g.tensor(output+".scale", nil, scale) + " " + g.filled(output+".zero", e, nil, 0)
	g.op("QuantizeLinear", output+".codes", input+by)
	g.op("DequantizeLinear", output, output+".codes"+by)
}

func (g *graph) codes(name string, e element, dims shape, code, scale float64) string {
	g.op("DequantizeLinear", name, g.filled(name+".codes", e, dims, code)+" "+g.tensor(name+".scale", nil, scale))
	return name
}

// sums takes the input through codes of that scale and a Gemm.
func (g *graph) sums(output string, scale, bias float64) {
	g.coded("in", "input", int8s, scale)
	g.op("Gemm", output, "in "+g.codes("weights", int8s, shape{2, 2}, 3, 1)+" "+g.codes("bias", int32s, shape{2}, bias, scale))
}

func (g *graph) clip(output, input string, end float64) {
	g.op("Clip", output, input+" "+g.tensor(output+".lo", nil, -end)+" "+g.tensor(output+".hi", nil, end))
}

// Each graph is read with one value of its parameter. With the other, onnxruntime may compute something else.
func TestWhatOnnxruntimeRunsOtherwiseIsRefused(t *testing.T) {
	for _, c := range []struct {
		cause     string
		good, bad float64
		build     func(g *graph, x float64)
	}{
		{"drops the Clip", 0x1p-26, 0x1p-30, func(g *graph, scale float64) {
			g.sums("z", scale, 0)
			g.clip("clipped", "z", 50*scale)
			g.coded("output", "clipped", int8s, scale)
		}},
		{"drops the Clip", 0x1p-26, 0x1p-30, func(g *graph, scale float64) {
			g.sums("z", scale, 0)
			g.coded("levels", "z", int8s, scale)
			g.clip("clipped", "levels", 50*scale)
			g.coded("output", "clipped", int8s, scale)
		}},
		{"overflow 32 bits", 1 << 30, math.MaxInt32 - 5, func(g *graph, bias float64) {
			g.sums("z", 1, bias)
			g.coded("levels", "z", int8s, 1<<23)
			g.op("MatMul", "wide", "levels "+g.codes("long", int16s, shape{2, 2}, 1, 1))
			g.coded("output", "wide", int16s, 1<<23)
		}},
		{"onnxruntime overflows", 0x1p-10, 0x1p-25, func(g *graph, scale float64) {
			g.coded("in", "input", int8s, 1)
			g.op("Add", "z", "in "+g.codes("row", int8s, shape{2}, 5, 1))
			g.coded("output", "z", int8s, scale)
		}},
		{"onnxruntime overflows", 4, 1, func(g *graph, bytes float64) { // only an Add of 8-bit codes has that kernel
			g.coded("in", "input", int8s, 1)
			g.op("Add", "z", "in "+g.codes("row", map[float64]element{1: int8s, 4: int32s}[bytes], shape{2}, 5, 1))
			g.coded("output", "z", int8s, 0x1p-25)
		}},
	} {
		if _, err := Decode(file(func(g *graph) { c.build(g, c.good) }), ""); err != nil {
			t.Errorf("at %v: %v", c.good, err)
		}
		if _, err := Decode(file(func(g *graph) { c.build(g, c.bad) }), ""); err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("at %v got %v, want %s", c.bad, err, c.cause)
		}
	}
}

func TestOnlyAGraphThatReadsBackIsWritten(t *testing.T) {
	encode := func(scale float32, curve *quant.Curve) (*network.Network, []byte, error) {
		copying := []quant.Neuron{{Weights: []quant.Weight{{Value: 1}}, Multiplier: 1}}
		ports := []quant.Coding{{Scale: scale}}
		sealed, err := quant.Seal(quant.Network{
			Arithmetic: arith.Int8, Inputs: ports, InputSpan: quant.Codes(arith.Int8), Outputs: ports,
			Layers: []quant.Layer{{Neurons: copying, Span: quant.Codes(arith.Int8), Curve: curve}, {Neurons: copying, Span: quant.Span{Lo: -9, Hi: 9}}},
		})
		if err != nil {
			t.Fatal(err)
		}
		n, _ := network.Quantisation(sealed).Network()
		data, _, err := Encode(&model.Model{Network: n, Inputs: []string{"x"}, Outputs: []string{"y"}})
		return n, data, err
	}
	// At the network's own scale, the Clip of the last layer would be dropped.
	n, data, err := encode(0x1p-32, nil)
	if err != nil {
		t.Fatal(err)
	}
	if m, err := Decode(data, ""); err != nil || !reflect.DeepEqual(m.Network.Quantisation(), n.Quantisation()) {
		t.Errorf("a network of tiny scales does not read back: %v", err)
	}
	for _, name := range sigma.Names() {
		f, err := sigma.Parse(name)
		if err != nil || f.IsIdentity() { // a family needs a parameter
			continue
		}
		if _, _, err := encode(1, &quant.Curve{Activation: f, In: 0.03125, Out: 0.0625, Span: quant.Span{Lo: -100, Hi: 155}}); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	// This Relu would be dropped, and the roundings on its two sides merged.
	_, _, err = encode(1, &quant.Curve{Activation: sigma.ReLU(), In: 1, Out: 0.75, Span: quant.Span{Hi: 255}})
	if err == nil || !strings.Contains(err.Error(), "save to .json") {
		t.Errorf("two roundings in a row give %v", err)
	}
}
