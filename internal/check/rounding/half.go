package rounding

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// A float16 network sums in float32 or better. It then stores the sum as a float16, or keeps it as it is, as onnxruntime does between
// layers. The same goes for an activation's result. So most of its error is that of storing, which follows the size of the value
// and not that of its terms.

// storeError bounds the error of storing a number of at most some size. It is +Inf if that could overflow.
// A power of two is stored exactly, so the spacing below it serves.
func storeError(size float64) float64 {
	if !(size <= arith.Float16.Largest()) {
		return math.Inf(1)
	}
	return arith.HalfSpacing(interval.NextDown(size)) / 2
}

// Stored encloses the numbers of z, both as they are and rounded to float16. It is unbounded if that could overflow.
func Stored(z interval.Interval) interval.Interval {
	if !(z.Mag() <= arith.Float16.Largest()) {
		return interval.Entire()
	}
	return z.Hull(interval.Interval{Lo: arith.Float16.Round(z.Lo), Hi: arith.Float16.Round(z.Hi)})
}

// HalfSum bounds the error of a float16 neuron's sum before it is stored, and encloses the exact sum. Each further rounding
// stores a part of the sum, or a term, as a float16.
func HalfSum(neuron network.Neuron, sources []interval.Interval, further int) (err float64, exact interval.Interval) {
	exact = interval.Point(neuron.Bias)
	size := exact.Mag()
	for _, w := range neuron.Weights {
		term := sources[w.From].Scale(w.Value)
		exact, size = exact.Add(term), interval.AddUp(size, term.Mag())
	}
	err = arith.Float32.SumError(float64(len(neuron.Weights)+1)+float64(further), size)
	if further > 0 {
		err = interval.AddUp(err, arith.Float16.SumError(float64(further), interval.AddUp(size, err)))
	}
	return err, exact
}

// halfNeuron is Within for float16. Storing keeps the sign, so a ReLU's output is off by no more than the sum was, and the
// storing of a positive sum.
func halfNeuron(neuron network.Neuron, sources []interval.Interval, further int, z interval.Interval) (sum, rectified float64) {
	err, exact := HalfSum(neuron, sources, further)
	computed := exact.Intersect(z).Widen(err)
	sum = interval.AddUp(err, storeError(computed.Mag()))
	if math.IsInf(sum, 1) {
		return sum, sum
	}
	return sum, interval.AddUp(err, storeError(max(computed.Hi, 0)))
}

// HalfActivation bounds the error of an activation in float16 before its result is stored. It is +Inf if no bound is known.
//
// A single operator is computed in float32. A pwl of several is allowed a float16 rounding in each, as sigma's piecesAccuracy counts
// them. That needs constants that are float16 numbers, and slopes and terms that are far from underflow and overflow; a term that
// underflows all the same is off by less than the least normal number.
func HalfActivation(f sigma.Func, z interval.Interval) float64 {
	const farFromLimits = 0x1p12
	switch {
	case f.IsIdentity() || f.IsReLU():
		return 0
	case !RunsInHalf(f):
		return math.Inf(1)
	case operators(f) == 1:
		return activationIn(arith.Float32, f, z)
	}
	abs, rel, _ := f.Allowance()
	corners := f.Corners()
	reach := z.Mag() + max(-corners[0][0], corners[len(corners)-1][0])
	if !(max(reach*max(f.Lipschitz(), 1), abs/rel) <= farFromLimits) {
		return math.Inf(1)
	}
	roundings := interval.AddUp(abs, interval.MulUp(rel, f.Enclose(z).Mag()))
	return interval.AddUp(roundings*arith.Float16.Unit(), float64(len(corners))*arith.Float16.LeastNormal())
}

// RunsInHalf reports whether an activation has a bound in float16.
func RunsInHalf(f sigma.Func) bool {
	const flattest = 0x1p-12
	if !f.FitsIn(arith.Float16) {
		return false
	}
	if operators(f) <= 1 {
		return true
	}
	corners := f.Corners()
	for k := 1; k < len(corners); k++ {
		rise, run := math.Abs(corners[k][1]-corners[k-1][1]), corners[k][0]-corners[k-1][0]
		if rise != 0 && rise < flattest*run || max(rise, run) > arith.Float16.Largest() {
			return false
		}
	}
	return f.Hinges() != nil && len(corners) > 0
}

func operators(f sigma.Func) (count int) {
	for _, step := range f.Graph(arith.Float16)[1:] {
		if step.Op != sigma.Constant {
			count++
		}
	}
	return count
}
