// Package rounding bounds the errors of running a network: in floating point, in float16 (half.go) and in integers (integer.go).
package rounding

import (
	"math"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Neuron bounds the rounding in one neuron's sum, given the ranges of what it reads.
//
// With n non-zero weights a term meets at most n+1 roundings, since zero weights add exact zeros. So the error is at most
// γ·(P+N), where P and N total the positive and the negative terms: see arith.SumError.
// If the sum could overflow, both bounds are +Inf.
//
// The second bound is for a ReLU neuron's output. If N ≥ 2P and γ ≤ ⅓, the computed sum is at most
// P − N + γ(P+N) ≤ 0 but for underflow, and both outputs are 0. Otherwise P+N < 3P.
func Neuron(p network.Precision, neuron network.Neuron, sources []interval.Interval) (sum, rectified float64) {
	return Within(p, neuron, sources, 0, interval.Entire())
}

// Within is Neuron for a sum whose exact value lies in z, and in which each term may meet some further roundings.
func Within(p network.Precision, neuron network.Neuron, sources []interval.Interval, further int, z interval.Interval) (sum, rectified float64) {
	if p == network.Float16 {
		return halfNeuron(neuron, sources, further, z)
	}
	size, positive := math.Abs(neuron.Bias), max(neuron.Bias, 0)
	for _, w := range neuron.Weights {
		term := sources[w.From].Scale(w.Value)
		size, positive = interval.AddUp(size, term.Mag()), interval.AddUp(positive, max(term.Hi, 0))
	}
	roundings := float64(len(neuron.Weights)+1) + float64(further)
	sum = arith.Of(p).SumError(roundings, size)
	// Further roundings may come of sharing a partial sum with the neuron before, so this one must leave that room.
	if math.IsInf(sum, 1) || further > 0 && !(size < arith.Of(p).Largest()/4) {
		return math.Inf(1), math.Inf(1)
	}
	return sum, arith.Of(p).SumError(roundings, min(size, interval.MulUp(3, positive)))
}

// Activation bounds the error of evaluating f at an argument in z. It is +Inf where that could overflow.
func Activation(p network.Precision, f sigma.Func, z interval.Interval) float64 {
	if f.IsIdentity() || f.IsReLU() {
		return 0
	}
	if p == network.Float16 {
		err := HalfActivation(f, z)
		return interval.AddUp(err, storeError(f.Enclose(z).Widen(err).Mag()))
	}
	return activationIn(arith.Of(p), f, z)
}

func activationIn(a arith.Arithmetic, f sigma.Func, z interval.Interval) float64 {
	if reach := f.Reach(a); !(-reach <= z.Lo && z.Hi <= reach) {
		return math.Inf(1)
	}
	abs, rel := f.RunError(a)
	return interval.AddUp(abs, interval.MulUp(rel, f.Enclose(z).Mag()))
}

// Ends bounds, for each input, the distance from an end of the box to that end once rounded. An end may be
// rounded straight to the precision, or to float64 first; both give a rounding of one of the floats around it.
func Ends(problem *formula.Problem, p network.Precision) []float64 {
	ranges := enclose.NewRanges(problem.Graph)
	gaps := make([]float64, len(problem.Box))
	for i, side := range problem.Box {
		for _, id := range []formula.ID{side.Lo, side.Hi} {
			end := ranges.Of(id)
			gaps[i] = max(gaps[i], Rounded(p, end).Sub(end).Mag())
		}
	}
	return gaps
}

// Rounded encloses the numbers of x once they are rounded to a precision. They may reach float16 by way of float32.
func Rounded(p network.Precision, x interval.Interval) interval.Interval {
	rounded := interval.Interval{Lo: p.Round(x.Lo), Hi: p.Round(x.Hi)}
	if p == network.Float16 {
		single := Rounded(network.Float32, x)
		return rounded.Hull(interval.Interval{Lo: p.Round(single.Lo), Hi: p.Round(single.Hi)})
	}
	return rounded
}
