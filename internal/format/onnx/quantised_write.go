package onnx

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
)

// An integer network is written in the usual form: floats come in and go out, each value passes through a QuantizeLinear and a
// DequantizeLinear, and each layer is a Gemm of dequantised weights.
//
// In int8 all codes are written unsigned, weights too. On x86 without VNNI, onnxruntime multiplies by signed weights with an
// instruction that saturates, and it has no such fault with unsigned ones.

// The first versions that have 16-bit codes.
const irVersion16, opset16 = 10, 21

// multiplierOf returns the multiplier that a neuron's three scales stand for. It is the float32 that onnxruntime works out, unless
// a number of few digits, as epsnet's builders choose, is within one rounding of the true ratio. Either is within two roundings.
func multiplierOf(source, weight, result float32) float32 {
	ratio := float64(source) * float64(weight) / float64(result)
	fraction, exponent := math.Frexp(ratio)
	short := math.Ldexp(math.Round(math.Ldexp(fraction, quant.ShortDigits)), exponent-quant.ShortDigits)
	if math.Abs(short-ratio) <= arith.Float32.Unit()*ratio {
		return float32(short)
	}
	return float32(source*weight) / result
}

// weightScale undoes multiplierOf. It prefers a scale from which onnxruntime gets just that multiplier too.
func weightScale(source, multiplier, result float32) (scale float32, ok bool) {
	nearest := math.Float32bits(float32(float64(multiplier) * float64(result) / float64(source)))
	for _, step := range []int32{0, 1, -1, 2, -2} {
		s := math.Float32frombits(uint32(int32(nearest) + step))
		if !quant.IsScale(s) || multiplierOf(source, s, result) != multiplier {
			continue
		}
		if float32(source*s)/result == multiplier {
			return s, true
		}
		if !ok {
			scale, ok = s, true
		}
	}
	return scale, ok
}

var errScales = errors.New("no float32 scales give one of the network's multipliers; save to .json")

// quantisedWriter writes an integer network.
type quantisedWriter struct {
	*writer
	*quant.Network
	codes element
	least int32 // code of that type
}

// encodeQuantised is Encode for an integer network. The reader refuses whatever onnxruntime may turn into other arithmetic,
// so a file is written only if it reads back.
func encodeQuantised(m *model.Model, n *quant.Network) (data []byte, warnings []string, err error) {
	// With scales of 1, a weight's scale is just its multiplier, and no Clip of a layer is too fine to be kept.
	for _, ends := range [][2]float32{{commonScale(n.Inputs), commonScale(n.Outputs)}, {1, 1}} {
		w := writer{element: float32s}
		if err = w.quantised(n, ends[0], ends[1]); err != nil {
			continue
		}
		if data, warnings, err = w.finish(m); err != nil {
			continue
		}
		if _, err = Decode(data, ""); err == nil {
			return data, warnings, nil
		}
		err = fmt.Errorf("its ONNX graph could not be read back (%w); save to .json", err)
	}
	return nil, nil, err
}

// quantised writes the graph of an integer network. The codes of its inputs get the first scale, and those of its outputs the last.
func (w *writer) quantised(n *quant.Network, first, last float32) error {
	q := quantisedWriter{w, n, uint8s, 0}
	if n.Arithmetic == arith.Int16 {
		q.codes, q.least = int16s, math.MinInt16
		w.irVersion, w.opset = irVersion16, opset16
	}
	return q.graph(first, last)
}

// commonScale returns the scale that all codings have, or else 1.
func commonScale(codings []quant.Coding) float32 {
	if slices.ContainsFunc(codings, func(c quant.Coding) bool { return c.Scale != codings[0].Scale }) {
		return 1
	}
	return codings[0].Scale
}

// graph gives the inputs' and outputs' codes these scales. Where that is not their own, and for offsets, there are nodes of floats.
func (q quantisedWriter) graph(first, last float32) error {
	offset, scale := func(c quant.Coding) float32 { return c.Offset }, func(c quant.Coding) float32 { return c.Scale }
	current := q.entrywise("Sub", "input.shifted", "input", q.Inputs, offset, 0)
	current = q.entrywise("Div", "input.scaled", current, q.Inputs, scale, first)
	current, unit := q.pair("input.coded", current, first, q.InputSpan), first
	for l, layer := range q.Layers {
		name, result := fmt.Sprint("layer", l+1), unit
		if layer.Curve != nil {
			result = layer.Curve.In
		} else if l == len(q.Layers)-1 {
			result = last
		}
		sum, err := q.gemm(name, current, l, unit, result)
		if err != nil {
			return err
		}
		current, unit = q.pair(name+".coded", sum, result, layer.Span), result
		if c := layer.Curve; c != nil {
			current, unit = q.pair(name+".curved", q.activation(current, c.Activation), c.Out, c.Span), c.Out
		}
	}
	if unit != 1 && unit != commonScale(q.Outputs) {
		return errors.New("its last activation and its outputs have different scales, which ONNX cannot hold; save to .json")
	}
	current = q.entrywise("Mul", "output.scaled", current, q.Outputs, scale, unit)
	q.node("Identity", "output", []string{q.entrywise("Add", "output.shifted", current, q.Outputs, offset, 0)})
	return checkNodes(q.nodeCount)
}

// entrywise applies an operator with one part of each coding, unless all those have the value that makes it needless.
func (q quantisedWriter) entrywise(op, name, input string, codings []quant.Coding, part func(quant.Coding) float32, needless float32) string {
	var values []float64
	for _, c := range codings {
		values = append(values, float64(part(c)))
	}
	if !slices.ContainsFunc(values, func(x float64) bool { return x != float64(needless) }) {
		return input
	}
	return q.node(op, name, []string{input, q.vector(name+".by", float32s, values)})
}

func (q quantisedWriter) vector(name string, e element, values []float64) string {
	return q.typed(name, e, shape{int64(len(values))}, func(set func(int, float64)) {
		for i, x := range values {
			set(i, x)
		}
	})
}

func (q quantisedWriter) scalar(name string, e element, x float64) string {
	return q.typed(name, e, nil, func(set func(int, float64)) { set(0, x) })
}

// pair rounds a value to the levels of a span. One that has fewer levels than there are codes needs a Clip too.
func (q quantisedWriter) pair(name, input string, scale float32, span quant.Span) string {
	if codes := quant.Codes(q.Arithmetic); span.Hi-span.Lo < codes.Hi-codes.Lo {
		input = q.node("Clip", name+".clipped", []string{input,
			q.scalar(name+".least", float32s, float64(scale)*float64(span.Lo)), q.scalar(name+".most", float32s, float64(scale)*float64(span.Hi))})
	}
	scaleName, zeroName := q.scalar(name+".scale", float32s, float64(scale)), q.scalar(name+".zero", q.codes, float64(q.least-span.Lo))
	codes := q.node("QuantizeLinear", name+".codes", []string{input, scaleName, zeroName})
	return q.node("DequantizeLinear", name, []string{codes, scaleName, zeroName})
}

// gemm writes the sums of layer l, whose sources and results have the given scales.
func (q quantisedWriter) gemm(name, input string, l int, source, result float32) (string, error) {
	neurons, sources, codes := q.Layers[l].Neurons, len(q.Inputs), quant.Codes(q.Arithmetic)
	if l > 0 {
		sources = len(q.Layers[l-1].Neurons)
	}
	zero := float64(q.least - codes.Lo)
	var scales, biases, biasScales []float64
	for i, neuron := range neurons {
		tooLarge := func(w quant.Weight) bool { return w.Value < codes.Lo || w.Value > codes.Hi }
		if neuron.Bias != int64(int32(neuron.Bias)) || slices.ContainsFunc(neuron.Weights, tooLarge) {
			return "", fmt.Errorf("neuron %d of layer %d has a weight or a bias that is too large for ONNX; save to .json", i+1, l+1)
		}
		scale, ok := weightScale(source, neuron.Multiplier, result)
		if !ok {
			return "", errScales
		}
		scales, biases, biasScales = append(scales, float64(scale)), append(biases, float64(neuron.Bias)), append(biasScales, float64(source*scale))
	}
	dequantise := func(name, codes string, scales []float64, e element, zero float64) string {
		zeros := q.vector(name+".zero", e, slices.Repeat([]float64{zero}, len(neurons)))
		return q.node("DequantizeLinear", name, []string{codes, q.vector(name+".scale", float32s, scales), zeros}, intAttribute("axis", 0))
	}
	matrix := q.typed(name+".weight.codes", q.codes, shape{int64(len(neurons)), int64(sources)}, func(set func(int, float64)) {
		for i, neuron := range neurons {
			for j := range sources {
				set(i*sources+j, zero)
			}
			for _, w := range neuron.Weights {
				set(i*sources+w.From, zero+float64(w.Value))
			}
		}
	})
	weights := dequantise(name+".weight", matrix, scales, q.codes, zero)
	bias := dequantise(name+".bias", q.vector(name+".bias.codes", int32s, biases), biasScales, int32s, 0)
	return q.node("Gemm", name, []string{input, weights, bias}, intAttribute("transB", 1)), nil
}
