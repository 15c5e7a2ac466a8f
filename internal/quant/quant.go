// Package quant defines integer networks: their data, and the arithmetic by which they run. docs/devices.md gives the same in prose.
//
// Every value inside such a network is a whole number, called a level. A device stores a level as a code, which is the level
// plus a zero point, so that it fits a signed 8-bit or 16-bit integer. From the inputs' codes to the outputs' codes, a run takes
// only integer products, sums, shifts and comparisons.
package quant

import (
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Network is a chain of integer layers, with the meaning of its inputs and outputs. It must not change once it is sealed.
type Network struct {
	Arithmetic arith.Arithmetic // Int8 or Int16
	Inputs     []Coding
	InputSpan  Span
	Layers     []Layer // the last gives the outputs
	Outputs    []Coding
}

// Coding says that a level stands for the number Offset + Scale·level.
type Coding struct{ Scale, Offset float32 }

// Span is the levels from Lo to Hi. It holds 0, and no more levels than the format has codes.
type Span struct{ Lo, Hi int32 }

// Layer is a set of neurons whose levels saturate at the ends of one span. With Lo = 0, that is a ReLU.
type Layer struct {
	Neurons []Neuron
	Span    Span
	Curve   *Curve // may be nil
	// Leeway is how much further, in levels, the file that the layer was read from lets a runtime stray before it rounds.
	Leeway float64
	// Paired says that a runtime may take that file's products in pairs, and saturate each pair's sum to 16 bits. It then multiplies
	// the weights by unsigned codes, each of which is a source's level plus PairedZero.
	Paired     bool
	PairedZero uint8
}

// Neuron has the level Multiplier·(Bias + Σ Value·source), rounded to nearest with ties to even, and then saturated.
type Neuron struct {
	Weights    []Weight // by rising From, and none is 0
	Bias       int64
	Multiplier float32
}

// Weight is the factor on the level of one neuron of the layer before, or of one input.
type Weight struct {
	From  int
	Value int32
}

// Curve is an activation other than ReLU. It replaces each level of a layer by Activation(In·level)/Out, rounded and saturated.
type Curve struct {
	Activation sigma.Func
	In, Out    float32
	Span       Span

	table []int32 // for each level of the layer's own span
}

// Codes returns the least and the greatest code of an integer format.
func Codes(a arith.Arithmetic) Span {
	half := int32(1) << (a.IntegerBits() - 1)
	return Span{-half, half - 1}
}

// Zero returns the zero point of a span: a level plus that is its code. The span's least level has the least code.
func (n *Network) Zero(s Span) int32 { return Codes(n.Arithmetic).Lo - s.Lo }

// Result returns the span of the levels that the layer passes on.
func (l Layer) Result() Span {
	if l.Curve != nil {
		return l.Curve.Span
	}
	return l.Span
}

// Sources returns the span of the levels that layer l reads.
func (n *Network) Sources(l int) Span {
	if l == 0 {
		return n.InputSpan
	}
	return n.Layers[l-1].Result()
}

// OutputSpan returns the span of the outputs' levels.
func (n *Network) OutputSpan() Span { return n.Sources(len(n.Layers)) }

// Reach bounds the size of a neuron's sum, and of any part of it, whatever the levels of its sources within a span.
// In a sealed network it is below 2³¹ for int8, and its product with the neuron's Factor is below 2⁶².
func (n Neuron) Reach(sources Span) int64 {
	reach := max(n.Bias, -n.Bias)
	for _, w := range n.Weights {
		reach += max(int64(w.Value), -int64(w.Value)) * int64(max(sources.Hi, -sources.Lo))
	}
	return reach
}

// Table returns the curve's result for each level of its layer's span, from the least. The network must be sealed.
func (c *Curve) Table() []int32 { return c.table }

// Line reports whether a layer passes on slope·level + offset for each level, as it does with no curve.
func (l Layer) Line() (slope, offset int32, ok bool) {
	if l.Curve == nil {
		return 1, 0, true
	}
	table := l.Curve.table
	if len(table) > 1 {
		slope = table[1] - table[0]
	}
	for k, level := range table {
		if int64(level) != int64(table[0])+int64(slope)*int64(k) {
			return 0, 0, false
		}
	}
	return slope, table[-l.Span.Lo], true
}

// LargestWeight returns the largest size of a weight.
func (n *Network) LargestWeight() (largest int32) {
	for _, layer := range n.Layers {
		for _, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				largest = max(largest, w.Value, -w.Value)
			}
		}
	}
	return largest
}
