package quant

import (
	"math"
	"math/bits"
)

// Clamp returns the level of the span that is nearest to x.
func (s Span) Clamp(x int64) int32 { return int32(min(max(x, int64(s.Lo)), int64(s.Hi))) }

// Nearest rounds x to nearest with ties to even, and saturates it. It must not be NaN.
func (s Span) Nearest(x float64) int32 {
	return int32(math.RoundToEven(min(max(x, float64(s.Lo)), float64(s.Hi))))
}

// Level returns the level of an input, which must not be NaN. Each operation is in float32, as in ONNX.
func (c Coding) Level(x float32, s Span) int32 {
	return s.Nearest(float64(float32(x-c.Offset) / c.Scale))
}

// Value returns the output that a level stands for. Each operation is in float32, as in ONNX.
func (c Coding) Value(level int32) float32 { return float32(float32(level)*c.Scale) + c.Offset }

// Factor returns the multiplier as factor/2^shift, exactly. In a sealed network the shift is from 0 to 62, and the factor below 2²⁴.
func (n Neuron) Factor() (factor int64, shift int) {
	const digits = 24 // of a float32
	fraction, exponent := math.Frexp(float64(n.Multiplier))
	factor, shift = int64(fraction*(1<<digits)), digits-exponent
	spare := max(min(bits.TrailingZeros64(uint64(factor)), shift), 0)
	return factor >> spare, shift - spare
}

// Sum returns the neuron's sum, given the levels of its sources.
func (n Neuron) Sum(sources []int32) int64 {
	sum := n.Bias
	for _, w := range n.Weights {
		sum += int64(w.Value) * int64(sources[w.From])
	}
	return sum
}

// Rescale returns a sum times the multiplier, rounded to nearest with ties to even.
func (n Neuron) Rescale(sum int64) int64 {
	factor, shift := n.Factor()
	product := sum * factor
	if shift == 0 {
		return product
	}
	odd := product >> shift & 1
	return (product + 1<<(shift-1) - 1 + odd) >> shift
}

// Pass returns what the layer passes on for a level of its own span.
func (l Layer) Pass(level int32) int32 {
	if l.Curve == nil {
		return level
	}
	return l.Curve.table[level-l.Span.Lo]
}

// Runner runs a sealed network. It serves one goroutine, and each result lasts until the next call.
type Runner struct {
	*Network
	levels [][]int32 // of the inputs, and then of each layer
	values []float32
}

// NewRunner returns a runner of a sealed network.
func NewRunner(n *Network) *Runner {
	r := &Runner{Network: n, levels: [][]int32{make([]int32, len(n.Inputs))}, values: make([]float32, len(n.Outputs))}
	for _, layer := range n.Layers {
		r.levels = append(r.levels, make([]int32, len(layer.Neurons)))
	}
	return r
}

// Levels returns the outputs' levels, given those of the inputs, which must be in their span.
func (r *Runner) Levels(inputs []int32) []int32 {
	sources := inputs
	for l, layer := range r.Layers {
		levels := r.levels[l+1]
		for i, neuron := range layer.Neurons {
			levels[i] = layer.Pass(layer.Span.Clamp(neuron.Rescale(neuron.Sum(sources))))
		}
		sources = levels
	}
	return sources
}

// Values returns the outputs at a point. They are all NaN if any input is.
func (r *Runner) Values(point []float32) []float32 {
	for i, x := range point {
		if math.IsNaN(float64(x)) {
			for o := range r.values {
				r.values[o] = x
			}
			return r.values
		}
		r.levels[0][i] = r.Inputs[i].Level(x, r.InputSpan)
	}
	for o, level := range r.Levels(r.levels[0]) {
		r.values[o] = r.Outputs[o].Value(level)
	}
	return r.values
}
