package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Source is a network of floats that is to be rounded to the task's format.
type Source struct {
	Layers  []network.Layer
	Witness *witness.Witness      // may be nil
	Sums    [][]interval.Interval // the ranges that the witness gives to the neurons' sums, or nil
}

// rounder takes a network to a short format, layer by layer. It follows the samples through both the old network and the new.
// A value of the new one is in units of its own, which are levels for an integer format.
type rounder struct {
	*Task
	tuned    bool
	old, new [][]float64 // for each value that the next layer reads, its samples
	units    []unit      // of the same
}

// unit says that the old network's value is offset + scale·(the new one's).
type unit struct{ scale, offset float64 }

// rangeHeadroom is the share by which a neuron may pass its range in the old network, since the values that it reads are rounded.
const rangeHeadroom = 0.02

// Round returns the source in the task's format, with its witness if it has one. Each weight is rounded to nearest.
func (t *Task) Round(source Source) (*network.Network, *witness.Witness, error) {
	net, scales, err := t.round(source, false)
	if err != nil || source.Witness == nil {
		return net, nil, err
	}
	scaled, _ := source.Witness.Scaled(scales) // it is nil if it does not fit
	return net, scaled, nil
}

// Tune is like Round, but each neuron's weights make up for the rounding of those before them and of the layers before,
// as far as they can on the samples. That gives a smaller error, which only branch and bound can prove.
func (t *Task) Tune(source Source) (*network.Network, error) {
	source.Sums = nil
	net, _, err := t.round(source, true)
	return net, err
}

func (t *Task) round(source Source, tuned bool) (net *network.Network, scales [][]float64, err error) {
	r := t.newRounder(tuned)
	var halves []network.Layer
	var integers []quant.Layer
	var outputs []quant.Coding
	for l, layer := range source.Layers {
		sums, ranges := r.sumsOf(layer)
		if source.Sums != nil {
			for i, proved := range source.Sums[l] {
				if proved.IsFinite() {
					ranges[i] = proved
				}
			}
		}
		var units []unit
		span := quant.Span{}
		switch f := sigma.Func(layer.Activation); {
		case l < len(source.Layers)-1:
			units, span = r.hiddenUnits(f, ranges)
			scales = append(scales, nil)
			for _, u := range units {
				scales[l] = append(scales[l], 1/u.scale)
			}
		case t.Arithmetic().IsInteger():
			for o := range ranges {
				ranges[o] = ranges[o].Hull(t.ranges[o])
			}
			outputs, span = t.outputCodings(ranges)
			units = unitsOf(outputs)
		default:
			units = slices.Repeat([]unit{{scale: 1}}, len(ranges))
		}
		if t.Arithmetic().IsInteger() {
			integers = append(integers, r.integerLayer(layer, sums, units, span))
		} else {
			halves = append(halves, r.halfLayer(layer, sums, units))
		}
		for _, sum := range sums {
			sigma.Func(layer.Activation).Apply(sum)
		}
		r.old, r.units = sums, units
	}
	if t.Arithmetic().IsInteger() {
		net, err = t.seal(integers, outputs)
	} else {
		net, err = network.New(len(t.box), network.Float16, halves)
	}
	return net, scales, err
}

func (t *Task) newRounder(tuned bool) *rounder {
	r := &rounder{Task: t, tuned: tuned, units: slices.Repeat([]unit{{scale: 1}}, len(t.box))}
	if t.Arithmetic().IsInteger() {
		r.units = unitsOf(t.inputs)
	}
	r.old, r.new = make([][]float64, len(t.box)), make([][]float64, len(t.box))
	for k, x := range t.points {
		i, received := k%len(t.box), half(x)
		if t.Arithmetic().IsInteger() {
			received = float64(t.inputs[i].Level(float32(x), t.inputSpan))
		}
		// The old network is given what the new one receives, since no weight can make up for the rounding of an input.
		r.old[i], r.new[i] = append(r.old[i], r.units[i].offset+float64(r.units[i].scale*received)), append(r.new[i], received)
	}
	return r
}

func unitsOf(codings []quant.Coding) (units []unit) {
	for _, c := range codings {
		units = append(units, unit{float64(c.Scale), float64(c.Offset)})
	}
	return units
}

// sumsOf returns the samples of each sum in a layer of the old network, and their ranges.
func (r *rounder) sumsOf(layer network.Layer) (sums [][]float64, ranges []interval.Interval) {
	for _, neuron := range layer.Neurons {
		sum, hull := apply(neuron, r.old), interval.EmptyHull
		for _, z := range sum {
			hull = interval.Interval{Lo: min(hull.Lo, z), Hi: max(hull.Hi, z)}
		}
		sums, ranges = append(sums, sum), append(ranges, hull)
	}
	return sums, ranges
}

func apply(neuron network.Neuron, sources [][]float64) []float64 {
	sums := slices.Repeat([]float64{neuron.Bias}, len(sources[0]))
	for _, w := range neuron.Weights {
		for k, x := range sources[w.From] {
			sums[k] += float64(w.Value * x)
		}
	}
	return sums
}

// hiddenUnits scales each ReLU to fill its span, or in float16 by a power of two to be near 1. Other activations keep their scale.
func (r *rounder) hiddenUnits(f sigma.Func, ranges []interval.Interval) (units []unit, span quant.Span) {
	const faintest = 0x1p-10 // a ReLU that is seldom on is scaled for this share of its sum's range
	for _, z := range ranges {
		top := max(z.Hi, faintest*z.Mag()) * (1 + rangeHeadroom)
		switch {
		case !f.IsReLU() || !(top > 0):
			units = append(units, unit{scale: 1})
		case r.Arithmetic().IsInteger():
			units = append(units, unit{scale: top / float64(r.topLevel())})
		default:
			units = append(units, unit{scale: math.Ldexp(1, math.Ilogb(top))})
		}
	}
	if r.Arithmetic().IsInteger() {
		span.Hi = r.topLevel()
	}
	return units, span
}

// inUnits returns a neuron of the old network, and the samples of its sum, in the units of the new.
func (r *rounder) inUnits(neuron network.Neuron, sums []float64, to unit) (network.Neuron, []float64) {
	row, targets := network.Neuron{Bias: neuron.Bias - to.offset}, make([]float64, len(sums))
	for _, w := range neuron.Weights {
		row.Bias += float64(w.Value * r.units[w.From].offset)
		row.Weights = append(row.Weights, network.Weight{From: w.From, Value: w.Value * r.units[w.From].scale / to.scale})
	}
	row.Bias /= to.scale
	for k, z := range sums {
		targets[k] = (z - to.offset) / to.scale
	}
	return row, targets
}

func (r *rounder) halfLayer(old network.Layer, sums [][]float64, units []unit) network.Layer {
	layer, tuner := network.Layer{Activation: old.Activation}, r.newTuner()
	var next [][]float64
	for i, neuron := range old.Neurons {
		row, targets := r.inUnits(neuron, sums[i], units[i])
		row = tuner.round(tuner.refit(row, targets), targets, half)
		row.Bias = half(row.Bias)
		values := apply(row, r.new)
		for k, z := range values {
			values[k] = half(sigma.Func(old.Activation).Value(half(z)))
		}
		layer.Neurons, next = append(layer.Neurons, row), append(next, values)
	}
	r.new = next
	return layer
}

func (r *rounder) integerLayer(old network.Layer, sums [][]float64, units []unit, span quant.Span) quant.Layer {
	layer, tuner, limit := quant.Layer{Span: span}, r.newTuner(), float64(r.weightLimit())
	var next [][]float64
	for i, neuron := range old.Neurons {
		row, targets := r.inUnits(neuron, sums[i], units[i])
		row = tuner.refit(row, targets)
		multiplier := r.multiplierOf(row)
		row = tuner.round(row, targets, func(w float64) float64 { return min(max(math.Round(w/multiplier), -limit), limit) * multiplier })
		rounded := quant.Neuron{Bias: int64(math.Round(row.Bias / multiplier)), Multiplier: float32(multiplier)}
		for _, w := range row.Weights {
			rounded.Weights = append(rounded.Weights, quant.Weight{From: w.From, Value: int32(math.Round(w.Value / multiplier))})
		}
		row.Bias = float64(rounded.Bias) * multiplier
		values := apply(row, r.new)
		for k, z := range values {
			values[k] = float64(span.Nearest(z))
		}
		layer.Neurons, next = append(layer.Neurons, rounded), append(next, values)
	}
	r.new = next
	return layer
}

// multiplierOf returns the multiplier, of those that let a neuron's weights and bias fit, whose multiples are nearest to the weights.
func (r *rounder) multiplierOf(row network.Neuron) (best float64) {
	const (
		tries    = 48      // each is a step larger
		leastOne = 0x1p-30 // for a neuron that hardly varies
	)
	largest, least := 0.0, math.Inf(1)
	for _, w := range row.Weights {
		largest = max(largest, math.Abs(w.Value))
	}
	room := math.Abs(row.Bias)
	if !r.Activation.IsReLU() { // seal then moves the bias, by as much as a span for the neuron and for each source
		room += float64(r.topLevel()) * (1 + largest*float64(len(row.Weights)))
	}
	first := max(largest/float64(r.weightLimit()), room/(math.MaxInt32/2), leastOne)
	step := max(1/float64(r.weightLimit()), math.Ldexp(2, -quant.ShortDigits))
	for k := range tries {
		multiplier := roundUp(first/(1-step*float64(k)), quant.ShortDigits)
		total := 0.0
		for _, w := range row.Weights {
			total += math.Abs(math.Remainder(w.Value, multiplier))
		}
		if total < least || k == 0 {
			best, least = multiplier, total
		}
	}
	return best
}
