package export

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/format/omlt"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// A solver's tolerances are absolute, near 1e-6, and OMLT hands it each neuron in the network's own units.
const (
	// A network is well scaled if no neuron is larger than wellScaled, nor any weight on a neuron under smallNeuron.
	wellScaled, smallNeuron = 0x1p12, 0x1p-4
	// leastWeight keeps a neuron's weights well above the 1e-9 at which a solver drops a coefficient.
	leastWeight = 0x1p-16
)

// homogeneous reports whether σ(c·z) = c·σ(z) for c > 0 in every layer: ReLU, leaky ReLU and the identity.
func homogeneous(layers []network.Layer) bool {
	return !slices.ContainsFunc(layers, func(layer network.Layer) bool {
		f := sigma.Func(layer.Activation)
		offZero := func(knot float64) bool { return knot != 0 }
		return f.Hinges() == nil || f.Value(0) != 0 || slices.ContainsFunc(f.Hinges().Knots, offZero)
	})
}

// forBigM returns the model to write for programs that build a big-M model from a network's weights, and warnings.
// That is c itself, unless it is a ReLU or leaky ReLU network with uneven scales. Then it is the balanced
// network, provided that the checker proves c's claim of it: the function is the same, but underflow is not quite.
func forBigM(ctx context.Context, c verify.Certified) (verify.Certified, []string, error) {
	m := c.Model().Named()
	layers := m.Network.Layers()
	box, err := claim.Box(m)
	if err != nil || !homogeneous(layers) || arith.Of(m.Network.Precision()).Short() {
		return c, nil, nil
	}
	sums, err := c.Sums(ctx, box)
	if err != nil {
		return c, nil, err
	}
	var warnings []string
	even := isWellScaled(layers, sums)
	if !even {
		if balanced, ok := provedBalance(ctx, m, sums); ok {
			c, even = balanced, true
			warnings = append(warnings, fmt.Sprintf("the file's neurons are rescaled by powers of two, for solvers: "+
				"the function and its bounds are the same, and the weights are up to %.3g", c.Model().Network.Size().Magnitude))
		}
	}
	if warning := omlt.ScaleWarning(m, box, sums[len(sums)-1], even); warning != "" {
		warnings = append(warnings, warning)
	}
	return c, warnings, ctx.Err()
}

func provedBalance(ctx context.Context, m *model.Model, sums [][]interval.Interval) (verify.Certified, bool) {
	balanced := balance(m, sums)
	if balanced == nil {
		return verify.Certified{}, false
	}
	c, _, err := verify.Recheck(ctx, balanced)
	return c, err == nil
}

// balance returns a model with the same function whose neurons are near 1 in size, or nil if it finds none.
//
// Each neuron is multiplied by a power of two, and the weights that read it are divided by that, which changes no digit.
// No weight or bias grows past the largest that there was, so a limit on their size still holds.
func balance(m *model.Model, sums [][]interval.Interval) *model.Model {
	layers := m.Network.Layers()
	limit := m.Network.Size().Magnitude
	scales, exact := rescale(layers, sums, m.Network)
	changed := slices.ContainsFunc(slices.Concat(scales...), func(scale float64) bool { return scale != 1 })
	net, err := network.New(m.Network.Inputs(), m.Network.Precision(), layers)
	if !exact || !changed || err != nil || net.Size().Magnitude > limit {
		return nil
	}
	balanced := *m
	balanced.Network = net
	if m.Witness != nil {
		var fits bool
		balanced.Witness, fits = m.Witness.Scaled(scales)
		if !fits {
			return nil
		}
	}
	return &balanced
}

// isWellScaled looks for a large neuron, or a large weight on a small one. A small neuron that is read by small weights does no harm.
func isWellScaled(layers []network.Layer, sums [][]interval.Interval) bool {
	for l, layer := range layers[1:] {
		if slices.ContainsFunc(sums[l], func(sum interval.Interval) bool { return sum.Mag() > wellScaled }) {
			return false
		}
		for _, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				if math.Abs(w.Value) > wellScaled && sums[l][w.From].Mag() < smallNeuron {
					return false
				}
			}
		}
	}
	return true
}

// rescale changes the layers in place, and returns each neuron's factor. It is not exact if a number leaves the precision's range.
func rescale(layers []network.Layer, sums [][]interval.Interval, original *network.Network) (scales [][]float64, exact bool) {
	p, limit := original.Precision(), original.Size().Magnitude
	exact = true
	multiply := func(x *float64, by float64) {
		product := p.Round(*x * by)
		exact = exact && product/by == *x
		*x = product
	}
	before := slices.Repeat([]float64{1}, original.Inputs())
	for l, layer := range layers {
		own := slices.Repeat([]float64{1}, len(layer.Neurons))
		for i := range layer.Neurons {
			neuron := &layer.Neurons[i]
			if l < len(layers)-1 {
				own[i] = factorFor(*neuron, before, sums[l][i].Mag(), limit)
			}
			multiply(&neuron.Bias, own[i])
			for k, w := range neuron.Weights {
				multiply(&neuron.Weights[k].Value, own[i]/before[w.From])
			}
		}
		scales, before = append(scales, own), own
	}
	return scales, exact
}

// factorFor returns the power of two that brings a neuron of some size near 1, as far as its weights allow.
// before has the factors of the values that it reads.
func factorFor(neuron network.Neuron, before []float64, size, limit float64) float64 {
	if !(size > 0 && size <= math.MaxFloat64) || len(neuron.Weights) == 0 {
		return 1
	}
	largest := 0.0
	for _, w := range neuron.Weights {
		largest = max(largest, math.Abs(w.Value)/before[w.From])
	}
	factor := min(max(1/size, leastWeight/largest), limit/max(largest, math.Abs(neuron.Bias)))
	return math.Ldexp(1, math.Ilogb(factor))
}
