package network

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
)

// maxIdentityNeurons limits an identity's values times its depth.
const maxIdentityNeurons = 1 << 20

// Identity returns a network of the given depth that passes so many values through.
//
// With ReLU it is exact on all reals, with two neurons a value, and ignores radius. With another activation
// it takes one neuron a value, on a stretch where σ is straight or nearly so, and serves values up to radius
// in size. Its error is then not proved: it is about the rounding of σ, divided by the length of that stretch.
func Identity(values, depth int, a activation.Activation, radius float64, precision Precision) (*Network, error) {
	f := sigma.Func(a)
	switch {
	case precision == Int8 || precision == Int16:
		return nil, errInteger
	case values < 1 || depth < 0:
		return nil, fmt.Errorf("an identity of %d values and depth %d: it needs at least one value, and a depth of 0 or more",
			values, depth)
	case values > maxIdentityNeurons/max(depth, 1):
		return nil, fmt.Errorf("an identity of %d values and depth %d is too large: their product may be at most %d",
			values, depth, maxIdentityNeurons)
	case depth == 0 || f.IsIdentity():
		return New(values, precision, slices.Repeat([]Layer{diagonal(values, 1, 0, activation.Activation{})}, depth+1))
	case f.IsReLU():
		return New(values, precision, reluIdentity(values, depth, precision).layers)
	case !(radius >= 1e-20 && radius <= 1e20):
		return nil, fmt.Errorf("the radius is %v: an identity of %v needs a bound on the values, from 1e-20 to 1e20", radius, a)
	}
	t, h := straightest(f, precision)
	step := h / math.Exp2(math.Ceil(math.Log2(radius)))
	slope, level := f.Slope(t), f.Value(t)
	layers := []Layer{diagonal(values, step, t, a)}
	for range depth - 1 {
		layers = append(layers, diagonal(values, 1/slope, t-level/slope, a))
	}
	return New(values, precision, append(layers, diagonal(values, 1/(step*slope), -level/(step*slope), activation.Activation{})))
}

// straightest returns the t and h for which (σ(t+hx) − σ(t))/(h·σ′(t)) is nearest to x on [−1,1], by
// sampling, and allowing for a few roundings in σ and its argument.
func straightest(f sigma.Func, precision Precision) (t, h float64) {
	const roundings, longestStep, spacing = 8, 64.0, 0.125
	rounding := roundings * arith.Of(precision).Unit()
	centres := []float64{0, 0.5, 1, 2, 2 * longestStep} // the last is far out on a straight tail
	for k, at := range f.Breaks() {
		centres = append(centres, at-1, at+1, precision.Round((at+f.Breaks()[max(k-1, 0)])/2))
	}
	least := math.Inf(1)
	for _, centre := range centres {
		slope, level := f.Slope(centre), f.Value(centre)
		for step := longestStep; step > rounding; step /= 2 {
			worst := 0.0
			for x := -1.0; x <= 1; x += spacing {
				worst = max(worst, math.Abs((f.Value(centre+step*x)-level)/(step*slope)-x))
			}
			worst += rounding * (math.Abs(centre) + (1+math.Abs(level))/math.Abs(slope)) / step
			if worst < least {
				least, t, h = worst, centre, step
			}
		}
	}
	return t, h
}

func diagonal(size int, weight, bias float64, a activation.Activation) Layer {
	neurons := make([]Neuron, size)
	for i := range neurons {
		neurons[i] = Neuron{[]Weight{{i, weight}}, bias}
	}
	return Layer{Neurons: neurons, Activation: a}
}

// reluIdentity is [I; −I], then I for each further layer, then [I, −I].
func reluIdentity(values, depth int, precision Precision) *Network {
	split, join := diagonal(values, 1, 0, activation.ReLU()), diagonal(values, 1, 0, activation.Activation{})
	split.Neurons = append(split.Neurons, diagonal(values, -1, 0, activation.ReLU()).Neurons...)
	for i := range join.Neurons {
		join.Neurons[i].Weights = append(join.Neurons[i].Weights, Weight{values + i, -1})
	}
	layers := []Layer{split}
	for range depth - 1 {
		layers = append(layers, diagonal(2*values, 1, 0, activation.ReLU()))
	}
	return &Network{inputs: values, precision: precision, layers: append(layers, join)}
}
