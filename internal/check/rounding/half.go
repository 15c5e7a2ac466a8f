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
// A single operator is computed in float32. A pwl of several may store the result of each.
func HalfActivation(f sigma.Func, z interval.Interval) float64 {
	switch {
	case f.IsIdentity() || f.IsReLU():
		return 0
	case !f.FitsIn(arith.Float16):
		return math.Inf(1)
	case operators(f) == 1:
		return activationIn(arith.Float32, f, z)
	case f.Hinges() == nil:
		return math.Inf(1)
	}
	var values []inexact
	for _, step := range f.Graph(arith.Float16) {
		var args []inexact
		for _, arg := range step.Args {
			args = append(args, values[arg].stored())
		}
		values = append(values, applyStep(step, z, args))
	}
	return values[len(values)-1].err
}

// inexact is a value whose true result lies in exact, and whose computed one is within err of that.
type inexact struct {
	exact interval.Interval
	err   float64
}

// stored lets a value be stored. That moves it by no more than the width of all that it may be before and after.
func (x inexact) stored() inexact {
	computed := x.exact.Widen(x.err)
	return inexact{x.exact, interval.AddUp(x.err, min(storeError(computed.Mag()), Stored(computed).Width()))}
}

// applyStep does one step of a pwl's graph in float32. Min, Max and Clip round nothing, and move no two points further apart.
func applyStep(step sigma.Step, z interval.Interval, args []inexact) inexact {
	var y inexact
	switch step.Op {
	case sigma.Input:
		return inexact{exact: z}
	case sigma.Constant:
		return inexact{exact: interval.Point(step.Value)}
	case "Min":
		return inexact{args[0].exact.Min(args[1].exact), max(args[0].err, args[1].err)}
	case "Max":
		return inexact{args[0].exact.Max(args[1].exact), max(args[0].err, args[1].err)}
	case "Clip":
		return inexact{args[0].exact.Max(args[1].exact).Min(args[2].exact), max(args[0].err, args[1].err, args[2].err)}
	case "Add":
		y = inexact{args[0].exact.Add(args[1].exact), interval.AddUp(args[0].err, args[1].err)}
	case "Sub":
		y = inexact{args[0].exact.Sub(args[1].exact), interval.AddUp(args[0].err, args[1].err)}
	case "Mul": // a′b′ − ab = (a′ − a)·b′ + a·(b′ − b)
		a, b := args[0], args[1]
		y = inexact{a.exact.Mul(b.exact), interval.AddUp(interval.MulUp(a.err, b.exact.Widen(b.err).Mag()), interval.MulUp(a.exact.Mag(), b.err))}
	case "Div": // a′/b′ − a/b = ((a′ − a) − (a/b)·(b′ − b))/b′
		a, b := args[0], args[1]
		y.exact = a.exact.Div(b.exact)
		y.err = interval.Symmetric(interval.AddUp(a.err, interval.MulUp(y.exact.Mag(), b.err))).Div(b.exact.Widen(b.err)).Mag()
	default:
		return inexact{interval.Entire(), math.Inf(1)}
	}
	y.err = interval.AddUp(y.err, arith.Float32.SumError(1, y.exact.Widen(y.err).Mag()))
	if !(y.err >= 0) {
		y.err = math.Inf(1)
	}
	return y
}

func operators(f sigma.Func) (count int) {
	for _, step := range f.Graph(arith.Float16)[1:] {
		if step.Op != sigma.Constant {
			count++
		}
	}
	return count
}
