package piecewise_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/neurons"
	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

func number(x float64) *big.Float { return new(big.Float).SetPrec(1000).SetFloat64(x) }

// evaluate returns a graph's outputs to 1,000 bits. It fails if an argument is outside its knots.
func evaluate(t *testing.T, g *piecewise.Graph, x []float64) (outputs []*big.Float) {
	t.Helper()
	type place struct {
		piece       int
		left, right *big.Float // the weights
	}
	var places []place
	value := func(f piecewise.Form) *big.Float {
		total := number(f.Constant)
		add := func(a *big.Float, b float64) { total.Add(total, number(0).Mul(a, number(b))) }
		for _, w := range f.Inputs {
			add(number(x[w.From]), w.Value)
		}
		for _, term := range f.Terms {
			at := places[term.Part]
			add(at.left, term.Values[at.piece])
			add(at.right, term.Values[at.piece+1])
		}
		return total
	}
	for _, p := range g.Parts {
		argument, scale := value(p.Argument), number(1)
		if p.Scale != nil {
			scale = value(*p.Scale)
		}
		beyond := func(k int) *big.Float { return number(0).Sub(argument, number(0).Mul(scale, number(p.Knots[k]))) }
		piece := 0
		for piece < p.Pieces()-1 && beyond(piece+1).Sign() > 0 {
			piece++
		}
		right := number(0).Quo(beyond(piece), number(0).Sub(number(p.Knots[piece+1]), number(p.Knots[piece])))
		left := number(0).Sub(scale, right)
		if least := number(-1e-200); left.Cmp(least) < 0 || right.Cmp(least) < 0 || scale.Cmp(number(1)) > 0 {
			t.Fatalf("at %v the argument %g, with the scale %g, is outside the knots %v", x, argument, scale, p.Knots)
		}
		places = append(places, place{piece, left, right})
	}
	for _, f := range g.Outputs {
		outputs = append(outputs, value(f))
	}
	return outputs
}

// requireWithinDrift compares a graph with its network at corners and random points.
func requireWithinDrift(t *testing.T, r oracle.Random, g *piecewise.Graph, net *network.Network) {
	t.Helper()
	for range 12 {
		var x []float64
		for _, side := range g.Box {
			x = append(x, min(side.Lo+(side.Hi-side.Lo)*oracle.Pick(r, 0, 1, r.Float64(), r.Float64(), r.Float64()), side.Hi))
		}
		want := oracle.Layers(net.Layers(), oracle.Numbers(x))
		for o, got := range evaluate(t, g, x) {
			if gap, _ := got.Sub(got, want[o]).Float64(); !(math.Abs(gap) <= g.Outputs[o].Drift+1e-60) {
				t.Fatalf("at %v output %d is off by %g, and its drift is %g", x, o, gap, g.Outputs[o].Drift)
			}
		}
	}
}

// randomNetwork has layers whose neurons come in groups that nearly read one value. Some have a fixed sign, or nearly share a knot.
func randomNetwork(t *testing.T, r oracle.Random, inputs int) *network.Network {
	f, _ := activation.Parse(oracle.Pick(r, "relu", "relu", "leaky-relu:0.1", "pwl:-2:1,-1:0,0:0.5,0.3:2,1:0.7"))
	var layers []network.Layer
	for width, depth := inputs, 1+r.IntN(3); len(layers) <= depth; width = len(layers[len(layers)-1].Neurons) {
		layer := network.Layer{Activation: f}
		for range 1 + r.IntN(3) {
			var direction []float64
			for range width {
				direction = append(direction, oracle.Pick(r, 0, 1, 2*r.Float64()-1, 2*r.Float64()-1))
			}
			for range 1 + r.IntN(4) {
				slope := oracle.Pick(r, 1, -1, 2*r.Float64()-1)
				neuron := network.Neuron{Bias: slope * oracle.Pick(r, 0.3, 0.3+1e-16, 50, r.NormFloat64(), r.NormFloat64())}
				for from, weight := range direction {
					neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: slope * weight * oracle.Pick(r, 1, 1, 1+1e-14)})
				}
				layer.Neurons = append(layer.Neurons, neuron)
			}
		}
		layers = append(layers, layer)
	}
	layers[len(layers)-1].Activation = activation.Activation{}
	net, err := network.New(inputs, network.Float64, layers)
	if err != nil {
		t.Fatal(err)
	}
	return net
}

func graphOf(t *testing.T, s piecewise.Subject) *piecewise.Graph {
	t.Helper()
	var err error
	if s.Sums, err = neurons.Sums(t.Context(), s.Network, s.Box, s.Sums); err != nil {
		t.Fatal(err)
	}
	g, err := piecewise.Of(t.Context(), s)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func TestAGraphIsWithinItsDriftOfTheNetwork(t *testing.T) {
	shared := 0
	for seed := range oracle.Cases(25) {
		r := oracle.NewRandom(seed)
		box := []interval.Interval{{Lo: -1, Hi: 2}, {Lo: 0.3, Hi: oracle.Pick(r, 0.3, 1.7)}}[:1+r.IntN(2)]
		net := randomNetwork(t, r, len(box))
		g := graphOf(t, piecewise.Subject{Network: net, Box: box})
		requireWithinDrift(t, r, g, net)
		for _, f := range g.Outputs {
			if f.Drift > 1e-8 {
				t.Errorf("seed %d: the drift is %g", seed, f.Drift)
			}
		}
		for _, p := range g.Parts {
			if p.Pieces() > 2 && net.Layers()[0].Activation.String() == "relu" {
				shared++
			}
		}
	}
	if shared == 0 {
		t.Error("no neurons shared a curve")
	}
}
