package check

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// noiseOn bounds, for each output, the distance between the running network and the real one on a cell.
// The running one's inputs may be off by gaps.
//
// If each source is off by at most e, a neuron's exact sum of the running values is off by Σ|w|·e. Rounding that
// sum adds to it; the activation multiplies it by its Lipschitz constant and adds its own error. Slack ρ makes
// each true weight at most 1+ρ times the stored one. An overflow anywhere may spread as a NaN, so it voids every bound.
func (a *affine) noiseOn(cell []interval.Interval, gaps []float64) []float64 {
	if a.integers != nil {
		return make([]float64, a.outputs)
	}
	a.run(cell)
	void := slices.Repeat([]float64{math.Inf(1)}, a.outputs)
	precision, errs := a.net.Precision(), gaps
	sources := make([]interval.Interval, len(cell))
	for i, side := range cell {
		sources[i] = side.Widen(gaps[i])
		if !sources[i].IsFinite() {
			return void
		}
	}
	for l, layer := range a.layers {
		growth := interval.AddUp(1, layer.slack.Relative)
		next, values := make([]float64, len(layer.neurons)), make([]interval.Interval, len(layer.neurons))
		for i, neuron := range layer.neurons {
			f := layer.activationOf(i)
			inherited, plain := 0.0, layer.slack.Around(neuron.Bias)
			for _, w := range neuron.Weights {
				inherited = interval.AddUp(inherited, interval.MulUp(math.Abs(w.Value), errs[w.From]))
				plain = plain.Add(layer.slack.Around(w.Value).Mul(sources[w.From]))
			}
			further, exact := layer.slack.Roundings, a.arguments[l][i].Widen(inherited)
			if precision == network.Float16 && layer.slack.Relative > 0 { // the true sum may be stored with a wider spacing
				further, exact = further+1, interval.Entire()
			}
			own, rectified := rounding.Within(precision, neuron, sources, further, exact)
			err := interval.MulUp(growth, interval.AddUp(inherited, own))
			z := a.arguments[l][i].Intersect(plain.Widen(interval.MulUp(growth, inherited))).Widen(err) // holds both arguments
			if f.IsReLU() && layer.slack == (model.Slack{}) {
				err = interval.AddUp(inherited, rectified)
			}
			activation := rounding.Activation(precision, f, z)
			next[i] = interval.AddUp(interval.MulUp(f.LipschitzOn(z), err), activation)
			values[i] = f.Enclose(z).Widen(activation)
			if layer.slack.Uncovered || !(max(err, next[i]) <= math.MaxFloat64) {
				return void
			}
		}
		errs, sources = next, values
	}
	return errs
}

const (
	noiseWork           = 3e5      // the operations, and
	maxNoiseCells       = 64       // the most cells, to spend on the noise
	weightedNoiseFactor = 16       // on both, since a weighted error needs cells at each scale of the formula
	negligibleNoise     = 0.01     // as a share of the error seen
	leastError          = 0x1p-500 // stands for an error of 0 in that share
)

// boundNoise enters each output's noise. It halves the noisiest cell until the noise is negligible.
// No absolute tolerance plays a part, so a run bound that was once proved can be proved again.
func (s *state) boundNoise(ctx context.Context, a *affine) {
	type part struct {
		cell   []interval.Interval
		noise  []float64
		weight float64
	}
	gaps := rounding.Ends(s.problem, s.net.Precision())
	program := s.program()
	measure := func(cell []interval.Interval) part {
		if s.filter.Place(cell) == enclose.Outside {
			return part{cell: cell, noise: make([]float64, len(s.known))}
		}
		p := part{cell: cell, noise: s.appendWeightedNoise(program, a.noiseOn(cell, gaps), cell)}
		p.noise = appendRanged(s.instance, p.noise, p.noise)
		for o, noise := range p.noise {
			p.weight = max(p.weight, noise/max(s.known[o].attained(), leastError))
		}
		return p
	}
	parts := []part{measure(s.around)}
	cells := min(noiseWork/s.work(), maxNoiseCells)
	if len(s.weighted) > 0 {
		cells *= weightedNoiseFactor
	}
	for len(parts) < cells && ctx.Err() == nil {
		worst := 0
		for k, p := range parts {
			if p.weight > parts[worst].weight {
				worst = k
			}
		}
		v, at := enclose.Split(parts[worst].cell, s.around, -1)
		if v < 0 || parts[worst].weight < negligibleNoise {
			break
		}
		below, above := enclose.Halves(parts[worst].cell, v, at)
		parts[worst] = measure(below)
		parts = append(parts, measure(above))
	}
	for o := range s.known {
		noise := 0.0
		for _, p := range parts {
			noise = max(noise, p.noise[o])
		}
		s.known[o].noise = noise
		s.known[o].narrow(interval.Entire(), interval.Entire())
	}
}
