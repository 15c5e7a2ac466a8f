package rounding

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
)

// An integer network's arithmetic is exact, but few runtimes follow it to the letter. An ONNX file describes each step with floats,
// and onnxruntime either runs that description in float32, or sums in integers and rescales through a float32. Either way the
// number that it rounds to a level is slightly off, and near a tie it may get the other level.
//
// This file bounds how far off, in levels. That is called the leeway. The checker allows every level that is nearest to some number
// within the leeway, so its bounds hold for the exact arithmetic and for those runtimes alike. The limits of quant.Seal keep the
// floats from overflow, and from any underflow that matters.

// floatError bounds the error of a float32 expression whose terms total size levels, and each meet so many roundings.
// A kernel may also add the zero point before it rounds to a level, which is one rounding of a code.
func floatError(a arith.Arithmetic, roundings int, size float64) float64 {
	zeroPoint := math.Ldexp(arith.Float32.Unit(), a.IntegerBits()+1)
	return interval.AddUp(arith.Float32.SumError(float64(roundings), size), zeroPoint)
}

// InputLeeway returns the leeway of an input that lies in x. It is rounded to float32, perhaps by way of float64; the offset is
// subtracted; and the result is divided by the scale, or multiplied by its rounded reciprocal.
func InputLeeway(a arith.Arithmetic, c quant.Coding, x interval.Interval) float64 {
	const toFloat32, toLevel = 2, 4
	received := arith.Float32.SumError(toFloat32, interval.DivUp(x.Mag(), float64(c.Scale)))
	return interval.AddUp(received, floatError(a, toLevel, interval.AddUp(InLevels(c, x).Mag(), received)))
}

// InLevels encloses (x − offset)/scale.
func InLevels(c quant.Coding, x interval.Interval) interval.Interval {
	return x.Shift(-float64(c.Offset)).Div(interval.Point(float64(c.Scale)))
}

// Leeway returns that of a sum with so many products that are not 0, whose terms' sizes total size levels.
//
// Each term meets one rounding for each other term that is not 0. Besides, a product's two factors are each scaled, and then
// multiplied. The bias is made a float, and is multiplied by a scale that may be two roundings off. Dividing by the layer's scale
// takes at most two roundings, and the multiplier is within two of the file's true ratio of scales. That is at most eight further
// roundings. Two more cover the checker's own product of the bias and the multiplier, and terms of second order.
func Leeway(a arith.Arithmetic, products int, size float64) float64 {
	return floatError(a, products+10, size)
}

// SumLeeway returns the leeway of a neuron, given the levels that each of its sources may have.
func SumLeeway(a arith.Arithmetic, layer *quant.Layer, neuron quant.Neuron, source func(from int) quant.Span) float64 {
	products, size := 0, max(neuron.Bias, -neuron.Bias)
	for _, w := range neuron.Weights {
		if levels := source(w.From); levels != (quant.Span{}) {
			products++
			size += max(int64(w.Value), -int64(w.Value)) * int64(max(levels.Hi, -levels.Lo))
		}
	}
	inLevels := interval.MulUp(interval.NextUp(float64(size)), float64(neuron.Multiplier))
	leeway := interval.AddUp(Leeway(a, products, inLevels), layer.Leeway)
	if lost := pairLoss(layer, neuron, source); lost > 0 { // the loss is one more term of the sum, and so meets its roundings
		loss := interval.MulUp(interval.NextUp(float64(lost)), float64(neuron.Multiplier))
		leeway = interval.AddUp(leeway, interval.AddUp(loss, Leeway(a, products, loss)))
	}
	return leeway
}

// pairLoss bounds what the sum of a Paired layer's neuron loses to saturation.
//
// On x86 without VNNI, onnxruntime multiplies unsigned codes by signed weights with vpmaddubsw, which adds the products of sources
// 2k and 2k + 1 and saturates the result to 16 bits. All else is exact. So the sum falls by as much as the pairs pass 2¹⁵ − 1,
// and rises by as much as they pass −2¹⁵. Its change is at most the greater of those two totals.
func pairLoss(layer *quant.Layer, neuron quant.Neuron, source func(from int) quant.Span) int64 {
	if !layer.Paired {
		return 0
	}
	var fall, rise, least, most int64
	for k, w := range neuron.Weights {
		levels, zero := source(w.From), int64(layer.PairedZero)
		lo, hi := int64(w.Value)*(int64(levels.Lo)+zero), int64(w.Value)*(int64(levels.Hi)+zero)
		least, most = least+min(lo, hi), most+max(lo, hi)
		if k+1 == len(neuron.Weights) || neuron.Weights[k+1].From/2 != w.From/2 {
			fall, rise = fall+max(most-math.MaxInt16, 0), rise+max(math.MinInt16-least, 0)
			least, most = 0, 0
		}
	}
	return max(fall, rise)
}

// CurveAt encloses what a curve rounds to a level, for some levels of its layer, and returns its leeway there.
// The argument is scaled with one rounding, the activation keeps to its allowance in float32, and the division takes two.
func CurveAt(a arith.Arithmetic, c *quant.Curve, levels quant.Span) (value interval.Interval, leeway float64) {
	z := Levels(levels).Scale(float64(c.In))
	shift := arith.Float32.SumError(1, z.Mag())
	computed := z.Widen(shift)
	off := interval.AddUp(interval.MulUp(c.Activation.LipschitzOn(computed), shift), activationIn(arith.Float32, c.Activation, computed))
	off = interval.DivUp(off, float64(c.Out))
	value = c.Activation.Enclose(z).Div(interval.Point(float64(c.Out)))
	return value, interval.AddUp(off, floatError(a, 2, interval.AddUp(value.Mag(), off)))
}

// Line reports whether every runtime passes on slope·level + offset for each level of a layer.
//
// If the activation has no knot inside the span, its distance from that line is largest at an end. If that stays under half a level
// with the leeway, each level is rounded to the line. The line's ends are entries of the table, so nothing saturates.
func Line(a arith.Arithmetic, layer *quant.Layer) (slope, offset int32, ok bool) {
	slope, offset, ok = layer.Line()
	c := layer.Curve
	if c == nil || !ok {
		return slope, offset, ok
	}
	z := Levels(layer.Span).Scale(float64(c.In))
	hinges := c.Activation.Hinges()
	if hinges == nil || slices.ContainsFunc(hinges.Knots, func(knot float64) bool { return z.Lo < knot && knot < z.Hi }) {
		return 0, 0, false
	}
	_, leeway := CurveAt(a, c, layer.Span)
	for _, end := range []int32{layer.Span.Lo, layer.Span.Hi} {
		value, _ := CurveAt(a, c, quant.Span{Lo: end, Hi: end})
		ok = ok && value.Shift(-float64(layer.Pass(end))).Widen(leeway).Mag() < 0.5
	}
	return slope, offset, ok
}

// Levels returns a span as an interval.
func Levels(s quant.Span) interval.Interval {
	return interval.Interval{Lo: float64(s.Lo), Hi: float64(s.Hi)}
}

// Nearest returns the levels that a number in z may be rounded and saturated to, with ties going either way.
func Nearest(z interval.Interval, within quant.Span) quant.Span {
	z = z.Widen(0.5).Intersect(interval.Entire())
	if !(z.Lo <= z.Hi) {
		return within
	}
	return quant.Span{Lo: within.Nearest(math.Ceil(z.Lo)), Hi: within.Nearest(math.Floor(z.Hi))}
}

// Outputs encloses the outputs that some levels stand for: exactly, or in float32 with or without FMA. All three rise with the level.
func Outputs(c quant.Coding, levels quant.Span) interval.Interval {
	exact := Levels(levels).Scale(float64(c.Scale)).Shift(float64(c.Offset))
	fused := interval.Interval{Lo: arith.Float32.Round(exact.Lo), Hi: arith.Float32.Round(exact.Hi)}
	return exact.Hull(fused).Hull(interval.Interval{Lo: float64(c.Value(levels.Lo)), Hi: float64(c.Value(levels.Hi))})
}

// OutputError bounds the distance of any of those from the exact one.
func OutputError(c quant.Coding, levels quant.Span) float64 {
	product := Levels(levels).Scale(float64(c.Scale)).Mag()
	return arith.Float32.SumError(2, interval.AddUp(product, math.Abs(float64(c.Offset))))
}
