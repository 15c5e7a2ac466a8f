package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/network"
)

// integerLayout has a position for each level of the input, and measures the polyline in levels of the output.
// A hidden neuron is a whole multiple of the input's distance from its knot, so it is never rounded. The output's multiplier is
// a power of two, which is a shift.
type integerLayout struct {
	*Task
	outputs    []quant.Coding
	outputSpan quant.Span
}

func (t *Task) newIntegerLayout() *integerLayout {
	l := &integerLayout{Task: t}
	l.outputs, l.outputSpan = t.outputCodings(t.ranges)
	return l
}

func (l *integerLayout) cells() (x []float64, inputs []interval.Interval) {
	leeway := rounding.InputLeeway(l.Arithmetic(), l.inputs[0], l.box[0])
	for level := l.inputSpan.Lo; level <= l.inputSpan.Hi; level++ {
		x, inputs = append(x, float64(level)), append(inputs, l.cellOf(0, level, leeway))
	}
	return x, inputs
}

// before lets the sum pass an end of the span freely, since it saturates there.
func (l *integerLayout) before(output int, allowed interval.Interval) interval.Interval {
	c, span := l.outputs[output], l.outputSpan
	level := func(y float64) int32 { return span.Nearest((y - float64(c.Offset)) / float64(c.Scale)) }
	lo, hi := level(allowed.Lo), level(allowed.Hi)
	if rounding.Outputs(c, quant.Span{Lo: lo, Hi: lo}).Lo < allowed.Lo {
		lo++
	}
	if rounding.Outputs(c, quant.Span{Lo: hi, Hi: hi}).Hi > allowed.Hi {
		hi--
	}
	if lo > hi {
		return interval.EmptyHull
	}
	sums := interval.Interval{Lo: float64(lo) - 0.5 + tieMargin, Hi: float64(hi) + 0.5 - tieMargin}
	if lo == span.Lo {
		sums.Lo = math.Inf(-1)
	}
	if hi == span.Hi {
		sums.Hi = math.Inf(1)
	}
	return sums
}

// tieMargin keeps a sum off a tie between levels, by more than most leeways in int8.
const tieMargin = 0x1p-9

// grids has several shifts. A long one gives fine slopes, but a sharp bend then takes more than one neuron.
func (l *integerLayout) grids(c corridor) (grids []grid) {
	bits := l.Arithmetic().IntegerBits()
	for shift := bits - 2; shift >= 0; shift -= bits / 4 {
		grids = append(grids, integerGrid{l, c, math.Ldexp(1, -shift)})
	}
	return grids
}

// integerGrid has slopes that are multiples of a unit.
type integerGrid struct {
	*integerLayout
	corridor corridor
	unit     float64
}

func (g integerGrid) allowsKnot(int) bool { return true }

// gain returns the multiple of the input that a hinge's neurons must add up to, for its weight to fit.
func (g integerGrid) gain(weight float64) float64 {
	return max(math.Ceil(math.Abs(weight)/g.unit/float64(g.weightLimit())), 1)
}

func (g integerGrid) weight(within interval.Interval) (float64, bool) {
	step := g.unit * g.gain(middle(within))
	w, ok := multipleIn(within, step)
	return w, ok && math.Mod(w, g.unit*g.gain(w)) == 0
}

func (g integerGrid) bias(within interval.Interval) (float64, bool) {
	b, ok := multipleIn(within, g.unit)
	return b, ok && math.Abs(b/g.unit) < math.MaxInt32/2
}

func multipleIn(within interval.Interval, step float64) (float64, bool) {
	x := math.Round(middle(within)/step) * step
	if x < within.Lo {
		x += step
	} else if x > within.Hi {
		x -= step
	}
	return x, within.Contains(x)
}

// mostGain returns the largest gain of one neuron. It must not saturate, and its leeway must stay under half a level.
func (g integerGrid) mostGain(h hinge) float64 {
	length := h.at
	if h.direction > 0 {
		length = len(g.corridor.x) - 1 - h.at
	}
	most := g.weightLimit()
	if g.Arithmetic() == arith.Int16 {
		most = 2
	}
	return float64(min(g.topLevel()/int32(max(length, 1)), most))
}

func (g integerGrid) neurons(h hinge) int { return int(math.Ceil(g.gain(h.weight) / g.mostGain(h))) }

// noise follows rounding.SumLeeway.
func (g integerGrid) noise(p *polyline) []float64 {
	sizes := g.corridor.sumOf(math.Abs(p.bias), p.hinges, func(h hinge) float64 { return math.Abs(h.weight) })
	terms := make([]int, len(sizes))
	for _, h := range p.hinges {
		for k := h.at + h.direction; g.corridor.has(k); k += h.direction {
			terms[k]++
		}
	}
	most := 1
	for _, h := range p.hinges {
		most = max(most, g.neurons(h))
	}
	for k, size := range sizes {
		if !g.Activation.IsReLU() { // a neuron that is off may pass on a level other than 0
			terms[k] = len(p.hinges)
		}
		sizes[k] = rounding.Leeway(g.Arithmetic(), terms[k]*most, size) - tieMargin
	}
	return sizes
}

func (l *integerLayout) network(x []float64, outputs []*polyline) (*network.Network, error) {
	hidden, last := quant.Layer{Span: quant.Span{Hi: l.topLevel()}}, quant.Layer{Span: l.outputSpan}
	for _, p := range outputs {
		g := p.grid.(integerGrid)
		output := quant.Neuron{Bias: int64(p.bias / g.unit), Multiplier: float32(g.unit)}
		slices.SortStableFunc(p.hinges, func(a, b hinge) int { return a.at - b.at })
		for _, h := range p.hinges {
			weight := int32(h.weight / g.unit / g.gain(h.weight))
			for left := g.gain(h.weight); left > 0; left -= g.mostGain(h) {
				slope := int32(min(left, g.mostGain(h))) * int32(h.direction)
				output.Weights = append(output.Weights, quant.Weight{From: len(hidden.Neurons), Value: weight})
				hidden.Neurons = append(hidden.Neurons,
					quant.Neuron{Weights: []quant.Weight{{Value: slope}}, Bias: -int64(slope) * int64(x[h.at]), Multiplier: 1})
			}
		}
		last.Neurons = append(last.Neurons, output)
	}
	layers := []quant.Layer{hidden, last}
	if len(hidden.Neurons) == 0 {
		layers = layers[1:]
	}
	return l.seal(layers, l.outputs)
}
