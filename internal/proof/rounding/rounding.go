// Package rounding bounds the errors of running a network in floating point.
package rounding

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/proof/enclose"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Unit returns the largest relative error of one rounding.
func Unit(p network.Precision) float64 {
	if p == network.Float32 {
		return 0x1p-24
	}
	return 0x1p-53
}

// limits returns the least normal number and the largest finite one.
func limits(p network.Precision) (tiny, huge float64) {
	if p == network.Float32 {
		return 0x1p-126, math.MaxFloat32
	}
	return 0x1p-1022, math.MaxFloat64
}

// Neuron bounds the rounding in one neuron's sum, given the ranges of what it reads.
//
// With n non-zero weights, in any order and with or without FMA, a term meets at most k = n+1 roundings, so the
// error is at most γ·(P+N), where γ = k·u/(1−k·u) and P and N total the positive and the negative terms. Zero
// weights add exact zeros. Each of the 2k operations may also underflow, by less than the least normal number.
// If a partial sum could overflow, both bounds are +Inf.
//
// The second bound is for a ReLU neuron's output. If N ≥ 2P and γ ≤ ⅓, the computed sum is at most
// P − N + γ(P+N) ≤ 0 but for underflow, and both outputs are 0. Otherwise P+N < 3P.
func Neuron(p network.Precision, neuron network.Neuron, sources []interval.Interval) (sum, rectified float64) {
	return Folded(p, neuron, sources, 0)
}

// Folded is Neuron for a sum in which each term may meet some further roundings.
func Folded(p network.Precision, neuron network.Neuron, sources []interval.Interval, further int) (sum, rectified float64) {
	size, positive := math.Abs(neuron.Bias), max(neuron.Bias, 0)
	for _, w := range neuron.Weights {
		term := sources[w.From].Scale(w.Value)
		size, positive = interval.AddUp(size, term.Mag()), interval.AddUp(positive, max(term.Hi, 0))
	}
	k := float64(len(neuron.Weights)+1) + float64(further)
	gamma := interval.DivUp(k*Unit(p), interval.AddDown(1, -k*Unit(p)))
	tiny, huge := limits(p)
	if !(k*Unit(p) < 0.2 && size < huge/2) {
		return math.Inf(1), math.Inf(1)
	}
	bound := func(size float64) float64 { return interval.AddUp(interval.MulUp(gamma, size), 4*k*tiny) }
	return bound(size), bound(min(size, interval.MulUp(3, positive)))
}

// Activation bounds the error of evaluating f at an argument in z. It is +Inf where that could overflow.
func Activation(p network.Precision, f sigma.Func, z interval.Interval) float64 {
	if f.IsIdentity() || f.IsReLU() {
		return 0
	}
	if reach := f.Reach(p == network.Float32); !(-reach <= z.Lo && z.Hi <= reach) {
		return math.Inf(1)
	}
	abs, rel := f.RunError(p == network.Float32)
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
			rounded := interval.Interval{Lo: p.Round(end.Lo), Hi: p.Round(end.Hi)}
			gaps[i] = max(gaps[i], rounded.Sub(end).Mag())
		}
	}
	return gaps
}
