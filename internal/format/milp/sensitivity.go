package milp

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// The sampling of sensitivity stops at whichever comes first.
const maxSamples, maxSampledWeights = 256, 20_000_000

// sensitivity estimates how far an output moves for each unit by which a binary variable is off a whole number.
//
// A binary that is off by t lets its neuron's value stray by up to t times the width of its sum's range, and the output
// moves by its derivative in that value. The result is the largest such product at sampled points. It is no bound.
func sensitivity(ctx context.Context, net *network.Network, box []interval.Interval, sums [][]interval.Interval, output int) float64 {
	layers, random, largest := net.Layers(), rand.New(rand.NewPCG(1, 1)), 0.0
	samples := min(maxSamples, maxSampledWeights/(1+net.Size().Nonzeros)/net.Outputs())
	for ; samples > 0 && ctx.Err() == nil; samples-- {
		slopes := slopesAt(layers, claim.SamplePoint(random, box))
		derivatives := make([]float64, net.Outputs())
		derivatives[output] = 1
		for l := len(layers) - 1; l > 0; l-- {
			before := make([]float64, len(layers[l-1].Neurons))
			for i, neuron := range layers[l].Neurons {
				for _, w := range neuron.Weights {
					before[w.From] += float64(derivatives[i] * slopes[l][i] * w.Value)
				}
			}
			for i, span := range sums[l-1] {
				if bends(sigma.Func(layers[l-1].Activation), span) {
					largest = max(largest, math.Abs(before[i])*(span.Hi-span.Lo))
				}
			}
			derivatives = before
		}
	}
	return largest
}

// slopesAt returns the slope of each neuron's activation at a point.
func slopesAt(layers []network.Layer, values []float64) [][]float64 {
	slopes := make([][]float64, len(layers))
	for l, layer := range layers {
		f, next := sigma.Func(layer.Activation), make([]float64, len(layer.Neurons))
		for i, neuron := range layer.Neurons {
			sum := neuron.Bias
			for _, w := range neuron.Weights {
				sum += float64(w.Value * values[w.From])
			}
			next[i], slopes[l] = f.Value(sum), append(slopes[l], f.Slope(sum))
		}
		values = next
	}
	return slopes
}

// bends reports whether an activation has a knot inside the span.
func bends(f sigma.Func, span interval.Interval) bool {
	return slices.ContainsFunc(f.Hinges().Knots, func(knot float64) bool { return span.Lo < knot && knot < span.Hi })
}
