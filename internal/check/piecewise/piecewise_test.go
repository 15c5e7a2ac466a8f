package piecewise_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/check/neurons"
	"github.com/epsnet/epsnet/internal/check/piecewise"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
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

// The two knots are merged, and nothing else is rounded.
func TestAMovedKnotIsInTheDrift(t *testing.T) {
	hinge := func(knot float64) network.Neuron {
		return network.Neuron{Weights: []network.Weight{{Value: 1}}, Bias: -knot}
	}
	relu, _ := activation.Parse("relu")
	sum := network.Neuron{Weights: []network.Weight{{Value: 1}, {From: 1, Value: 1}}}
	net, err := network.New(1, network.Float64, []network.Layer{
		{Neurons: []network.Neuron{hinge(1), hinge(1 + 0x1p-51)}, Activation: relu}, {Neurons: []network.Neuron{sum}}})
	if err != nil {
		t.Fatal(err)
	}
	g := graphOf(t, piecewise.Subject{Network: net, Box: []interval.Interval{{Hi: 2}}})
	if len(g.Parts) != 1 || g.Parts[0].Pieces() != 2 {
		t.Fatalf("the parts are %+v", g.Parts)
	}
	requireWithinDrift(t, oracle.NewRandom(1), g, net)
}

// The networks are built for a solver, so they have long curves, saw-teeth and fans.
func TestNoFalseProofOfMergedNeurons(t *testing.T) {
	var tally oracle.Tally
	oracle.Seeds(t, 6, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		text, box := r.Formula(2, 2), r.Box(2)
		if seed%2 == 0 {
			text, box = r.Homogeneous("x", "y", 1), oracle.Pick(r, "x=1:3,y=0.5:2", "x=0:1,y=0:2", "x=0.1:9,y=2:3")
		}
		f, _ := activation.Parse(oracle.Pick(r, "relu", "relu", "leaky-relu:0.1"))
		result, err := build.Compile(t.Context(), text, box, build.Options{Demand: spec.Within(oracle.Pick(r, 0.03, 0.003)),
			Activation: sigma.Func(f), Cost: "binaries", Method: "structural"})
		if err != nil {
			return
		}
		s := piecewise.Subject{Network: result.Network, Witness: result.Model().Witness}
		if s.Box, err = claim.Box(result.Model()); err == nil {
			s.Sums, err = result.Certified().Sums(t.Context(), s.Box)
		}
		if err != nil {
			t.Fatal(err)
		}
		g := graphOf(t, s)
		requireWithinDrift(t, r, g, s.Network)
		for _, p := range g.Parts {
			tally.Add(map[bool]string{true: "curve", false: "fan"}[p.Scale == nil])
		}
	})
	t.Log(&tally)
	if tally.Count("curve") == 0 || tally.Count("fan") == 0 {
		t.Errorf("a kind of part was not tested: %v", &tally)
	}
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

// The knot cuts only 1e-13 off its neuron's range, as rounding does off a carrier's, but the whole output depends on it.
func TestAKnotNearTheEndOfItsRangeIsKeptIfItMatters(t *testing.T) {
	relu, _ := activation.Parse("relu")
	steep := []network.Weight{{Value: 1e13}}
	net, err := network.New(1, network.Float64, []network.Layer{
		{Activation: relu, Neurons: []network.Neuron{{Weights: steep}, {Weights: steep, Bias: -1}}},
		{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: 1}, {From: 1, Value: -1}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	box := []interval.Interval{{Hi: 1}}
	sums, err := neurons.Sums(t.Context(), net, box, nil)
	if err != nil {
		t.Fatal(err)
	}
	g, err := piecewise.Of(t.Context(), piecewise.Subject{Network: net, Box: box, Sums: sums})
	if err != nil {
		t.Fatal(err)
	}
	requireWithinDrift(t, oracle.NewRandom(1), g, net)
	if drift := g.Outputs[0].Drift; !(drift < 0.01) {
		t.Errorf("a step of 1 drifts by %v", drift)
	}
}
