package piecewise_test

import (
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// The neurons read a·s + b·w, where s = x − y and w = 0.3·x + 0.7·y.
func TestAFanNeedsItsHintToBeTrue(t *testing.T) {
	for _, c := range []struct {
		name   string
		lo     float64 // of both inputs
		hinted float64 // the middle neuron's b, which is 0.1
		first  int
		parts  int
	}{
		{"a fan", 1, 0.1, 0, 1},
		{"a fan with its apex", 0, 0.1, 0, 1},
		{"a scale of both signs", -1, 0.1, 0, 3},
		{"a false hint", 1, 0.11, 0, 3},
		{"a hint past the layer", 1, 0.1, 1, 3},
	} {
		for _, name := range []string{"relu", "leaky-relu:0.1"} {
			r := oracle.NewRandom(1)
			f, _ := activation.Parse(name)
			slopes, hidden, output := []float64{-1, 1, 1}, network.Layer{Activation: f}, network.Neuron{Bias: 2}
			for k, b := range []float64{-0.4, 0.1, -0.6} {
				weights := []network.Weight{{Value: slopes[k] + 0.3*b}, {From: 1, Value: -slopes[k] + 0.7*b}}
				hidden.Neurons = append(hidden.Neurons, network.Neuron{Weights: weights})
				output.Weights = append(output.Weights, network.Weight{From: k, Value: r.NormFloat64()})
			}
			net, err := network.New(2, network.Float64, []network.Layer{hidden, {Neurons: []network.Neuron{output}}})
			if err != nil {
				t.Fatal(err)
			}
			hint := witness.Group{First: c.first, Slopes: slopes, Biases: []float64{-0.4, c.hinted, -0.6}, Perspective: &witness.Perspective{}}
			box := []interval.Interval{{Lo: c.lo, Hi: 5}, {Lo: c.lo, Hi: 4}}
			g := graphOf(t, piecewise.Subject{Network: net, Box: box, Witness: &witness.Witness{Groups: []witness.Group{hint}}})
			if len(g.Parts) != c.parts {
				t.Errorf("%s, %s: there are %d parts, not %d", c.name, name, len(g.Parts), c.parts)
			}
			requireWithinDrift(t, r, g, net)
			requireWithinDrift(t, r, g, net)
		}
	}
}
