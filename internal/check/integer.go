package check

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// For an integer network, N is the staircase that package quant defines, so its rounding is part of N and a run adds no noise.
// Errors at a point are those of that arithmetic. Enclosures on a cell also allow each rounding its leeway (package rounding).
//
// Branch and bound works as for any network, with two changes. Each value is known both as an affine form and as a span of levels.
// Its rounding is one more symbol of the form, unless the span has a single level: then it is that constant. And a cell holds
// the levels of its inputs beside their sides, and is cut between levels for as long as it can be. So large cells are settled by
// forms, and where the bound is tight the search comes down to enumerating single codes.

// integers is what an instance holds of an integer network.
type integers struct {
	*quant.Network
	inputClamp sigma.Func
	steps      []integerStep // for each layer
}

type integerStep struct {
	clamp, curveClamp sigma.Func // to the spans of the layer and of its curve
	whole             []bool     // the neuron's weights and bias, times its multiplier, are whole numbers
	straight          bool       // the layer passes on slope·level + offset
	slope, offset     float64
}

// takeIntegers makes the layers those of an integer network before each rounding, with levels as their units.
func (in *instance) takeIntegers(n *quant.Network) {
	in.integers, in.layers = &integers{Network: n, inputClamp: clampTo(n.InputSpan)}, nil
	for l, from := range n.Layers {
		slope, offset, straight := rounding.Line(n.Arithmetic, &n.Layers[l])
		step := integerStep{clamp: clampTo(from.Span), curveClamp: clampTo(from.Result()), straight: straight}
		step.slope, step.offset = float64(slope), float64(offset)
		var rows []network.Neuron
		for _, neuron := range from.Neurons {
			_, shift := neuron.Factor()
			row, bits := network.Neuron{Bias: float64(neuron.Bias) * float64(neuron.Multiplier)}, neuron.Bias
			for _, w := range neuron.Weights { // each product has at most 49 bits, and is exact
				row.Weights = append(row.Weights, network.Weight{From: w.From, Value: float64(w.Value) * float64(neuron.Multiplier)})
				bits |= int64(w.Value)
			}
			rows, step.whole = append(rows, row), append(step.whole, bits&(1<<shift-1) == 0)
		}
		in.layers, in.integers.steps = append(in.layers, layer{neurons: rows}), append(in.integers.steps, step)
	}
}

// clampTo returns saturation to a span. That of a single level is never used.
func clampTo(s quant.Span) sigma.Func {
	f, _ := sigma.Clip(float64(s.Lo), float64(s.Hi))
	return f
}

// inputLevels returns the levels that input i may have on a side, and its leeway there.
func (n *integers) inputLevels(i int, side interval.Interval) (levels quant.Span, leeway float64) {
	leeway = rounding.InputLeeway(n.Arithmetic, n.Inputs[i], side)
	return rounding.Nearest(rounding.InLevels(n.Inputs[i], side).Widen(leeway), n.InputSpan), leeway
}

// levelsOn returns the levels that the inputs may have on a cell. Its own levels may be nil.
func (n *integers) levelsOn(sides []interval.Interval, own []quant.Span) []quant.Span {
	levels := make([]quant.Span, len(sides))
	for i, side := range sides {
		levels[i], _ = n.inputLevels(i, side)
		if own != nil { // if the two have none in common, the cell has no point, and any level will do
			levels[i] = quant.Span{Lo: own[i].Clamp(int64(levels[i].Lo)), Hi: own[i].Clamp(int64(levels[i].Hi))}
		}
	}
	return levels
}

// singleLevels returns one of those for each input, or nil for a network of floats.
func (n *integers) singleLevels(sides []interval.Interval, own []quant.Span) []quant.Span {
	if n == nil {
		return nil
	}
	levels := n.levelsOn(sides, own)
	for i := range levels {
		levels[i].Hi = levels[i].Lo
	}
	return levels
}

// cut returns the halves of a cell along one input. If that has several levels, each half takes some of them, and every point
// that may be given one of those. So the sides overlap by the leeway.
func (n *integers) cut(c cell, v int, at float64) (below, above cell) {
	below, above = c, c
	below.sides, above.sides = enclose.Halves(c.sides, v, at)
	if n == nil {
		return below, above
	}
	levels := n.levelsOn(c.sides, c.levels)
	below.levels, above.levels = levels, slices.Clone(levels)
	if levels[v].Lo == levels[v].Hi {
		return below, above
	}
	last := levels[v].Lo + (levels[v].Hi-levels[v].Lo)/2
	below.levels[v].Hi, above.levels[v].Lo = last, last+1
	side, coding := c.sides[v], n.Inputs[v]
	_, leeway := n.inputLevels(v, side)
	border := interval.Point(float64(last) + 0.5).Widen(leeway).Scale(float64(coding.Scale)).Shift(float64(coding.Offset))
	below.sides[v].Hi, above.sides[v].Lo = max(min(border.Hi, side.Hi), side.Lo), min(max(border.Lo, side.Lo), side.Hi)
	return below, above
}

// runIntegers is affine.run for an integer network, given the forms of the inputs.
func (a *affine) runIntegers(cell []interval.Interval, sources, results []form) []form {
	n, levels := a.integers, a.integers.levelsOn(cell, a.levels)
	for i, c := range n.Inputs {
		_, leeway := n.inputLevels(i, cell[i])
		sources[i].transform(interval.Point(float64(c.Scale)).Recip(), rounding.InLevels(c, interval.Interval{}))
		a.round(&sources[i], interval.AddUp(0.5, leeway), levels[i], n.InputSpan, n.inputClamp)
	}
	for l, layer := range a.layers {
		columns, next := a.used, make([]quant.Span, len(layer.neurons))
		for i, row := range layer.neurons {
			results[i].combine(row, sources, model.Slack{}, columns)
			next[i] = a.roundNeuron(&results[i], l, i, levels)
		}
		sources, results, levels = results, sources, next
	}
	for o, c := range n.Outputs {
		y := &sources[o]
		if levels[o].Lo == levels[o].Hi {
			value := rounding.Outputs(c, levels[o])
			y.reset(value.Mid(), value.Rad(), 1)
		} else {
			y.transform(interval.Point(float64(c.Scale)), interval.Point(float64(c.Offset)).Widen(rounding.OutputError(c, levels[o])))
		}
		a.pad(y)
	}
	return sources[:a.outputs]
}

// roundNeuron turns the form of a neuron's rescaled sum into that of the level that it passes on, and returns that level's span.
// A whole number is rounded to itself, if the leeway is under half a level.
func (a *affine) roundNeuron(z *form, l, i int, sources []quant.Span) quant.Span {
	layer, step := &a.integers.Layers[l], &a.integers.steps[l]
	neuron := layer.Neurons[i]
	least, most := neuron.Bias, neuron.Bias
	for _, w := range neuron.Weights {
		lo, hi := int64(w.Value)*int64(sources[w.From].Lo), int64(w.Value)*int64(sources[w.From].Hi)
		least, most = least+min(lo, hi), most+max(lo, hi)
	}
	plain := interval.Interval{Lo: interval.NextDown(float64(least)), Hi: interval.NextUp(float64(most))}.Scale(float64(neuron.Multiplier))
	leeway := rounding.SumLeeway(a.integers.Arithmetic, layer, neuron, func(from int) quant.Span { return sources[from] })
	levels, noise := rounding.Nearest(plain.Intersect(z.bound()).Widen(leeway), layer.Span), interval.AddUp(0.5, leeway)
	if step.whole[i] && leeway < 0.5 {
		noise = 0
	}
	a.round(z, noise, levels, layer.Span, step.clamp)

	switch curve := layer.Curve; {
	case curve == nil:
	case step.straight:
		z.transform(interval.Point(step.slope), interval.Point(step.offset))
		lo, hi := layer.Pass(levels.Lo), layer.Pass(levels.Hi)
		levels = quant.Span{Lo: min(lo, hi), Hi: max(lo, hi)}
	default:
		value, leeway := rounding.CurveAt(a.integers.Arithmetic, curve, levels)
		z.transform(interval.Point(float64(curve.In)), interval.Interval{})
		a.bend(z, curve.Activation, rounding.Levels(levels).Scale(float64(curve.In)))
		z.transform(interval.Point(float64(curve.Out)).Recip(), interval.Interval{})
		levels = rounding.Nearest(value.Widen(leeway), curve.Span)
		a.round(z, interval.AddUp(0.5, leeway), levels, curve.Span, step.curveClamp)
	}
	return levels
}

// round replaces z by a level, which is known to lie in levels. That is z moved by at most noise, and then clamped to a span.
func (a *affine) round(z *form, noise float64, levels, span quant.Span, clamp sigma.Func) {
	if known := rounding.Levels(levels); !(known.Rad() > noise && z.bound().IsFinite()) {
		z.reset(known.Mid(), 0, 1)
		a.addNoise(z, known.Rad())
		return
	}
	a.addNoise(z, noise)
	// A level short of an end shows that the clamp did nothing there.
	x := z.bound()
	if levels.Lo > span.Lo {
		x.Lo = max(x.Lo, float64(levels.Lo))
	}
	if levels.Hi < span.Hi {
		x.Hi = min(x.Hi, float64(levels.Hi))
	}
	switch {
	case rounding.Levels(span).Encloses(x):
	case span.Lo == 0 && x.Hi <= float64(span.Hi):
		a.bend(z, sigma.ReLU(), x)
	default:
		a.bend(z, clamp, x)
	}
}

// pad gives a form that was made a constant its coefficients for the variables again.
func (a *affine) pad(z *form) {
	z.c = append(z.c, make([]float64, max(1+len(a.variables)-len(z.c), 0))...)
}

// bend is activate for such a form.
func (a *affine) bend(z *form, f sigma.Func, x interval.Interval) {
	a.pad(z)
	a.activate(z, f, x)
}

// addNoise lets z be off by a further radius.
func (a *affine) addNoise(z *form, radius float64) {
	if radius == 0 || a.used == a.columns {
		z.err = interval.AddUp(z.err, radius)
		return
	}
	influence := a.influence[a.used*len(a.variables):][:len(a.variables)]
	for v := range influence {
		influence[v] = 0
		if 1+v < len(z.c) && z.spread > 0 {
			influence[v] = math.Abs(z.c[1+v]) / z.spread
		}
	}
	a.addSymbol(z, radius)
	z.measure()
}

// transform replaces f by gain·f + shift. Each coefficient meets one rounding, and the constant two.
func (f *form) transform(gain, shift interval.Interval) {
	size := interval.AddUp(math.Abs(f.c[0]), f.spread)
	for k := range f.c {
		f.c[k] = float64(f.c[k] * gain.Mid())
	}
	f.c[0] += shift.Mid()
	rounded := float64(2 * unitRoundoff * (float64(gain.Mag()*size) + shift.Mag()))
	f.err = interval.Inflate(float64(gain.Mag()*f.err) + float64(gain.Rad()*size) + shift.Rad() + rounded)
	f.measure()
}

// valuesWithin encloses the outputs at a point of a cell, in the defined arithmetic. An input's level rises with it.
func (n *integers) valuesWithin(cell []interval.Interval) (values []ball) {
	levels, known := make([]int32, len(cell)), true
	for i, side := range cell {
		known = known && side.IsFinite()
		if known {
			levels[i] = n.Inputs[i].Level(float32(side.Lo), n.InputSpan)
			known = levels[i] == n.Inputs[i].Level(float32(side.Hi), n.InputSpan)
		}
	}
	for o, level := range quant.NewRunner(n.Network).Levels(levels) {
		value := interval.Point(float64(n.Outputs[o].Value(level)))
		if !known {
			value = rounding.Outputs(n.Outputs[o], n.OutputSpan())
		}
		values = append(values, newBall(value))
	}
	return values
}

// saturated encloses each output at all inputs whatever.
func (n *integers) saturated() (values []interval.Interval) {
	for _, c := range n.Outputs {
		values = append(values, rounding.Outputs(c, n.OutputSpan()))
	}
	return values
}
