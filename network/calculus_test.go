package network_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// dice draws ReLU networks and points of small whole numbers, on which all arithmetic is exact.
type dice struct{ *rand.Rand }

func (d dice) whole() float64 { return float64(d.IntN(5) - 2) }

func (d dice) point(size int) []float64 {
	x := make([]float64, size)
	for i := range x {
		x[i] = d.whole()
	}
	return x
}

func (d dice) network(inputs, depth, outputs int) *network.Network {
	layers, sources := make([]network.Layer, depth+1), inputs
	for l := range layers {
		width := outputs
		if l < depth {
			width, layers[l].Activation = 1+d.IntN(4), activation.ReLU()
		}
		for range width {
			neuron := network.Neuron{Bias: d.whole()}
			for from := range sources {
				neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: d.whole()})
			}
			layers[l].Neurons = append(layers[l].Neurons, neuron)
		}
		sources = width
	}
	return built(network.New(inputs, network.Float64, layers))
}

func built(n *network.Network, err error) *network.Network {
	if err != nil {
		panic(err)
	}
	return n
}

// realise follows the definition of a network's function.
func realise(n *network.Network, x []float64) []float64 {
	for _, layer := range n.Layers() {
		var next []float64
		for _, neuron := range layer.Neurons {
			z := neuron.Bias
			for _, w := range neuron.Weights {
				z += w.Value * x[w.From]
			}
			next = append(next, layer.Activation.Value(z))
		}
		x = next
	}
	return x
}

func allNeurons(n *network.Network) (total int) {
	for _, width := range n.Widths() {
		total += width
	}
	return total
}

func mapNonzeros(n *network.Network, l int) (weights, biases int) {
	for _, neuron := range n.Layers()[l].Neurons {
		if neuron.Bias != 0 {
			biases++
		}
	}
	return len(n.Support()[l]), biases
}

func TestConcatenation(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(1, 1))}
	for trial := range 500 {
		between := 1 + d.IntN(3)
		inner, outer := d.network(1+d.IntN(3), d.IntN(4), between), d.network(between, d.IntN(4), 1+d.IntN(3))
		merged, sparse := built(network.Concatenate(outer, inner)), built(network.SparseConcatenate(outer, inner))
		x := d.point(inner.Inputs())
		if want := realise(outer, realise(inner, x)); !slices.Equal(realise(merged, x), want) || !slices.Equal(realise(sparse, x), want) {
			t.Fatalf("trial %d: merged %v, sparse %v, want %v", trial, realise(merged, x), realise(sparse, x), want)
		}
		a, b := outer.Size(), inner.Size()
		firstWeights, firstBiases := mapNonzeros(outer, 0)
		lastWeights, lastBiases := mapNonzeros(inner, b.Depth)
		most := a.Nonzeros + b.Nonzeros + outer.Widths()[1]*(inner.Widths()[b.Depth]+1) - firstWeights - firstBiases - lastWeights - lastBiases
		if s := merged.Size(); s.Depth != a.Depth+b.Depth || allNeurons(merged) != allNeurons(outer)+allNeurons(inner)-2*between || s.Nonzeros > most {
			t.Fatalf("trial %d: %+v after %+v gives %+v", trial, a, b, s)
		}
		exact := a.Nonzeros + b.Nonzeros + firstWeights + lastWeights + lastBiases
		if s := sparse.Size(); s.Depth != a.Depth+b.Depth+1 || allNeurons(sparse) != allNeurons(outer)+allNeurons(inner) || s.Nonzeros != exact || s.Magnitude != max(a.Magnitude, b.Magnitude) {
			t.Fatalf("trial %d: %+v sparsely after %+v gives %+v", trial, a, b, s)
		}
	}
}

func TestParallelAndSum(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(2, 2))}
	for trial := range 500 {
		inputs, depth, outputs := 1+d.IntN(3), d.IntN(4), 1+d.IntN(3)
		a, b, other := d.network(inputs, depth, outputs), d.network(inputs, depth, outputs), d.network(1+d.IntN(3), depth, 1+d.IntN(3))
		x, y := d.point(inputs), d.point(other.Inputs())

		apart := built(network.Parallel(a, other))
		if !slices.Equal(realise(apart, slices.Concat(x, y)), slices.Concat(realise(a, x), realise(other, y))) ||
			apart.Size().Nonzeros != a.Size().Nonzeros+other.Size().Nonzeros || allNeurons(apart) != allNeurons(a)+allNeurons(other) {
			t.Fatalf("trial %d: Parallel is wrong", trial)
		}
		shared := built(network.ParallelShared(a, b))
		if !slices.Equal(realise(shared, x), slices.Concat(realise(a, x), realise(b, x))) || shared.Size().Width > a.Size().Width+b.Size().Width ||
			shared.Size().Nonzeros != a.Size().Nonzeros+b.Size().Nonzeros || allNeurons(shared) != allNeurons(a)+allNeurons(b)-inputs {
			t.Fatalf("trial %d: ParallelShared is wrong", trial)
		}
		sum := built(network.Sum(a, b, a))
		for o, got := range realise(sum, x) {
			if want := 2*realise(a, x)[o] + realise(b, x)[o]; got != want {
				t.Fatalf("trial %d: output %d of Sum is %v, want %v", trial, o, got, want)
			}
		}
		if s := sum.Size(); s.Depth != depth || s.Neurons != 2*a.Size().Neurons+b.Size().Neurons || s.Nonzeros > 2*a.Size().Nonzeros+b.Size().Nonzeros {
			t.Fatalf("trial %d: Sum has size %+v", trial, s)
		}
	}
}

func TestReLUIdentityAndPad(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(3, 3))}
	for trial := range 100 {
		values, depth := 1+d.IntN(4), 1+d.IntN(5)
		identity, x := built(network.Identity(values, depth, activation.ReLU(), 0, network.Float64)), d.point(values)
		want := network.Size{Depth: depth, Width: 2 * values, Neurons: 2 * values * depth, Nonzeros: 2 * values * (depth + 1), Magnitude: 1}
		if !slices.Equal(realise(identity, x), x) || identity.Size() != want {
			t.Fatalf("trial %d: size %+v, want %+v; %v gives %v", trial, identity.Size(), want, x, realise(identity, x))
		}
		n := d.network(values, 1, 2)
		if padded := built(n.Pad(depth, activation.ReLU(), 0)); padded.Size().Depth != depth || !slices.Equal(realise(padded, x), realise(n, x)) {
			t.Fatalf("trial %d: Pad is wrong", trial)
		}
	}
}

func TestApproximateIdentity(t *testing.T) {
	for _, name := range append(sigma.Names()[1:], "repu:5", "elu:3", "pwl:-1:0,0:0,6:6,7:6", "pwl:0:0,0.1:0,0.2:1,0.3:1") {
		a, err := activation.Parse(name)
		if err != nil {
			t.Fatal(err)
		}
		for precision, tolerance := range []float64{network.Float64: 1e-5, network.Float32: 0.05} {
			n := built(network.Identity(1, 3, a, 10, network.Precision(precision)))
			if s := n.Size(); s.Depth != 3 || s.Width != 1 {
				t.Errorf("%s: size %+v", name, s)
			}
			for x := -10.0; x <= 10; x += 0.625 {
				if got := realise(n, []float64{x})[0]; !(math.Abs(got-x) <= tolerance) {
					t.Fatalf("%s in %v: %v gives %v", name, n.Precision(), x, got)
				}
			}
		}
	}
}

func TestClassAndSupport(t *testing.T) {
	n := built(network.Identity(1, 2, activation.ReLU(), 0, network.Float64))
	if !(network.Class{Depth: 2, Width: 2, Nonzeros: 6, Magnitude: 1}).Contains(n) {
		t.Error("the network is not in the class of its own size")
	}
	for _, m := range [][4]float64{{1, 2, 6, 1}, {2, 1, 6, 1}, {2, 2, 5, 1}, {2, 2, 6, 0.99}, {2, 2, 6, math.NaN()}} {
		c := network.Class{Depth: int(m[0]), Width: int(m[1]), Nonzeros: int(m[2]), Magnitude: m[3]}
		if c.Contains(n) {
			t.Errorf("the network is in %+v", c)
		}
	}
	if want := [][]network.Edge{{{}, {To: 1}}, {{}, {From: 1, To: 1}}, {{}, {From: 1}}}; !slices.EqualFunc(n.Support(), want, slices.Equal) {
		t.Errorf("support %v, want %v", n.Support(), want)
	}
}

func TestCalculusRefusesMismatches(t *testing.T) {
	d := dice{rand.New(rand.NewPCG(4, 4))}
	tanh, _ := activation.Parse("tanh")
	n := d.network(2, 1, 1)
	refused := func(want string) func(*network.Network, error) {
		return func(_ *network.Network, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want an error with %q", err, want)
			}
		}
	}
	refused("takes 2 inputs")(network.Concatenate(n, n))
	refused("takes 2 inputs")(network.SparseConcatenate(n, n))
	refused("empty")(network.Concatenate(n, nil))
	refused("no network")(network.Sum())
	refused("Pad")(network.Parallel(n, d.network(2, 2, 1)))
	refused("inputs")(network.ParallelShared(n, d.network(3, 1, 1)))
	refused("outputs")(network.Sum(n, d.network(2, 1, 2)))
	refused("one activation")(network.Parallel(n, built(network.Identity(1, 1, tanh, 1, network.Float64))))
	refused("one precision")(network.Parallel(n, built(network.Identity(1, 1, activation.ReLU(), 1, network.Float32))))
	refused("radius")(network.Identity(1, 1, tanh, 0, network.Float64))
	refused("too large")(network.Identity(1<<30, 1<<30, tanh, 1, network.Float64))
	refused("own depth")(n.Pad(0, tanh, 1))
}

// Degrees multiply: three layers of squares give x⁸, not a degree of 6.
func TestPolynomialDegreesMultiply(t *testing.T) {
	repu, _ := activation.Parse("repu")
	pass := []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}
	square := built(network.New(1, network.Float64, []network.Layer{{Neurons: pass, Activation: repu}, {Neurons: pass}}))
	if got := realise(built(network.Concatenate(square, built(network.Concatenate(square, square)))), []float64{2})[0]; got != 256 {
		t.Errorf("got %v", got)
	}
}
