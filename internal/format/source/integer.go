package source

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
)

// Integer code takes and gives codes, and gives exactly the levels of package quant. Nothing in it can overflow, at any codes.
//
//   - An input is saturated to its span, and each neuron's levels are bounded from those of its sources. A sum's reach is the
//     total of its positive terms or of its negative terms, whichever can be larger. That bounds each part of it, in any order,
//     and is at most Neuron.Reach.
//   - A sum has 32 bits if its reach fits them, and 64 otherwise. Each source is converted to that type before it is
//     multiplied, so the width of C's int does not matter.
//   - Rounding adds at most 2^(shift−1) to the sum times its factor. That product has 32 bits if reach·factor + 2^shift fits them.
//     Otherwise it has 64, where a sealed network keeps it below 2⁶² and the shift at most 62.

// rescaler is a function of the generated code that turns a sum of one type into a level.
type rescaler struct{ Name, Type string }

// Integer reports whether the network is int8 or int16.
func (p *program) Integer() bool { return p.integer != nil }

func whole[T int | int32 | int64](x T) string { return strconv.FormatInt(int64(x), 10) }

// plus adds a number to an expression.
func plus(expression string, x int32) string {
	if x == 0 {
		return expression
	}
	return add(expression, whole(x))
}

// setIntegers sets the types and the layers for an integer network.
func (p *program) setIntegers() {
	net := p.integer
	// A level may be as far from 0 as a span is long, so it needs a wider type than a code.
	p.port, p.value, p.sum = int8Type, int16Type, int32Type
	if net.Arithmetic == arith.Int16 {
		p.port, p.value = int16Type, int32Type
	}
	p.load = pattern(p.loadCode("$0"))
	p.store = pattern(p.language.convert(p.port, plus("$0", net.Zero(net.OutputSpan()))))
	var weights []int32
	sources := slices.Repeat([]levels{{net.InputSpan.Lo, net.InputSpan.Hi}}, p.Inputs)
	for l, from := range net.Layers {
		to := layer{activation: p.curve(l)}
		var results []levels
		for _, n := range from.Neurons {
			reach, result := boundNeuron(n, sources, from)
			to.neurons, results = append(to.neurons, p.integerNeuron(n, reach, from.Span)), append(results, result)
			for _, w := range n.Weights {
				weights = append(weights, w.Value)
			}
		}
		p.layers, sources = append(p.layers, to), results
	}
	p.weight = narrowest(weights)
}

// loadCode returns the level of an input's code. The least code is the least level, so only the other end may need saturating.
func (p *program) loadCode(code string) string {
	span, zero := p.integer.InputSpan, p.integer.Zero(p.integer.InputSpan)
	level := plus(p.language.convert(p.value, code), -zero)
	if span.Hi+zero == quant.Codes(p.Arithmetic).Hi {
		return p.language.convert(p.value, level) // C has promoted it to int
	}
	return p.language.convert(p.value, p.language.least(level, whole(span.Hi)))
}

// levels bounds a value of the network, at any codes. Unlike a span, it need not hold 0.
type levels struct{ lo, hi int32 }

// boundNeuron returns the reach of a neuron's sum, and the levels that it can pass on.
func boundNeuron(n quant.Neuron, sources []levels, in quant.Layer) (reach int64, result levels) {
	least, most := n.Bias, n.Bias
	negative, positive := min(n.Bias, 0), max(n.Bias, 0)
	for _, w := range n.Weights {
		a, b := int64(w.Value)*int64(sources[w.From].lo), int64(w.Value)*int64(sources[w.From].hi)
		least, most = least+min(a, b), most+max(a, b)
		negative, positive = negative+min(a, b, 0), positive+max(a, b, 0)
	}
	result = levels{in.Span.Clamp(n.Rescale(least)), in.Span.Clamp(n.Rescale(most))} // both steps keep the order
	if in.Curve != nil {
		result = levels{in.Curve.Span.Lo, in.Curve.Span.Hi}
	}
	return max(positive, -negative), result
}

func (p *program) integerNeuron(from quant.Neuron, reach int64, span quant.Span) neuron {
	factor, shift := from.Factor()
	n := neuron{sum: int32Type, product: int32Type}
	if reach > math.MaxInt32 {
		n.sum, p.sum = int64Type, int64Type
	}
	if reach*factor+1<<shift > math.MaxInt32 {
		n.product = int64Type
	}
	if from.Bias != 0 {
		n.bias = whole(from.Bias)
	}
	for _, w := range from.Weights {
		n.weights = append(n.weights, weight{w.From, whole(w.Value)})
	}
	n.finish = p.rescale(n.sum, n.product, whole(factor), whole(shift), whole(span.Lo), whole(span.Hi))
	return n
}

// rescale returns a call of the rescaler for a type of product. The arguments are the factor, the shift and the ends of the span.
func (p *program) rescale(sum, product numberType, arguments ...string) pattern {
	operand := "$0"
	if sum != product {
		operand = p.language.convert(product, operand)
	}
	return pattern(p.rescaler(product).Name + "(" + operand + ", " + strings.Join(arguments, ", ") + ")")
}

func (p *program) rescaler(product numberType) rescaler {
	return rescaler{p.Private("level" + strings.TrimPrefix(string(product), "int")), p.language.typeName(product)}
}

// useRescaler notes that the code calls the rescaler for a type of product. A floating-point neuron has none.
func (p *program) useRescaler(product numberType) {
	if r := p.rescaler(product); product != "" && !slices.Contains(p.Rescalers, r) {
		p.Rescalers = append(p.Rescalers, r)
	}
}

// writeRescaling adds the tables from which the loops turn a sum into a level.
func (p *program) writeRescaling() {
	var factors, shifts, los, his []int32
	product := int32Type
	for l, layer := range p.integer.Layers {
		los, his = append(los, layer.Span.Lo), append(his, layer.Span.Hi)
		for i, n := range layer.Neurons {
			factor, shift := n.Factor()
			factors, shifts = append(factors, int32(factor)), append(shifts, int32(shift))
			if p.layers[l].neurons[i].product == int64Type {
				product = int64Type
			}
		}
	}
	entry := func(part, comment, index string, entries []int32) string {
		t := p.integerTable(part, comment, entries)
		p.Tables = append(p.Tables, t)
		return p.language.convert(int32Type, t.Name+"["+index+"]")
	}
	p.useRescaler(product)
	p.finish = p.rescale(p.sum, product,
		entry("factors", "Each neuron's factor.", "neuron", factors), entry("shifts", "Each neuron's shift.", "neuron", shifts),
		entry("least", "Each layer's least level.", "layer", los), entry("most", "Each layer's greatest level.", "layer", his))
}

// curve returns the function that gives what layer l passes on, or nil if that is the level itself.
func (p *program) curve(l int) *activation {
	from := p.integer.Layers[l]
	slope, offset, straight := from.Line()
	if straight && slope == 1 && offset == 0 {
		return nil
	}
	a := &activation{Name: p.Private(fmt.Sprint("activation", l+1)), Comment: from.Curve.Activation.String()}
	result := plus(product(whole(slope), p.language.convert(int32Type, "z")), offset)
	if !straight {
		t := p.integerTable(fmt.Sprint("curve", l+1), fmt.Sprintf("What layer %d passes on for each level.", l+1), from.Curve.Table())
		a.tables, result = []table{t}, t.Name+"["+plus("z", -from.Span.Lo)+"]"
	}
	a.Body = []string{p.language.statement("return " + p.language.convert(p.value, result))}
	return a
}

func (p *program) integerTable(part, comment string, values []int32) table {
	entries := make([]string, len(values))
	for k, x := range values {
		entries[k] = whole(x)
	}
	return p.newTable(part, comment, narrowest(values), entries)
}

// narrowest returns the smallest type that holds all the values.
func narrowest(values []int32) numberType {
	var lo, hi int32
	for _, x := range values {
		lo, hi = min(lo, x), max(hi, x)
	}
	switch {
	case lo >= math.MinInt8 && hi <= math.MaxInt8:
		return int8Type
	case lo >= 0 && hi <= math.MaxUint8:
		return uint8Type
	case lo >= math.MinInt16 && hi <= math.MaxInt16:
		return int16Type
	case lo >= 0 && hi <= math.MaxUint16:
		return uint16Type
	}
	return int32Type
}

// coding is what the codes of the inputs, or of the outputs, stand for, as literals.
type coding struct{ Scales, Offsets, Lo, Hi, Zero string }

// InputCoding returns the meaning of the inputs' codes.
func (p *program) InputCoding() coding { return p.coding(p.integer.Inputs, p.integer.InputSpan) }

// OutputCoding returns the same for the outputs.
func (p *program) OutputCoding() coding { return p.coding(p.integer.Outputs, p.integer.OutputSpan()) }

func (p *program) coding(each []quant.Coding, span quant.Span) coding {
	literal := func(x float32) string { return p.language.literal(float64(x), arith.Float32) }
	var scales, offsets []string
	for _, c := range each {
		scales, offsets = append(scales, literal(c.Scale)), append(offsets, literal(c.Offset))
	}
	return coding{
		Scales: strings.Join(scales, ", "), Offsets: strings.Join(offsets, ", "),
		Lo: literal(float32(span.Lo)), Hi: literal(float32(span.Hi)), Zero: whole(p.integer.Zero(span)),
	}
}

// describeCodes returns the lines of the comment that say what the codes stand for.
func (p *program) describeCodes() []string {
	net := p.integer
	lines := []string{"", fmt.Sprintf("x and y hold codes. %s and %s convert them, just as the proof assumes.",
		p.Public("encode"), p.Public("decode"))}
	describe := func(array string, each []quant.Coding, span quant.Span) {
		zero := net.Zero(span)
		for i, c := range each {
			lines = append(lines, fmt.Sprintf("The code %s[%d] is at most %d, and stands for %v + %v * (%s).",
				array, i, span.Hi+zero, c.Offset, c.Scale, plus("code", -zero)))
		}
	}
	describe("x", net.Inputs, net.InputSpan)
	describe("y", net.Outputs, net.OutputSpan())
	return lines
}
