package network_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/network"
)

// networkToRun draws a float32 network in which each neuron reads source 0, and any other with the given chance.
func networkToRun(t testing.TB, random *rand.Rand, name string, density float64, sizes ...int) *network.Network {
	f, err := activation.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	layers := make([]network.Layer, len(sizes)-1)
	for l := range layers {
		for range sizes[l+1] {
			neuron := network.Neuron{Bias: random.NormFloat64() / 4}
			for from := range sizes[l] {
				if from == 0 || random.Float64() < density {
					neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: random.NormFloat64() / 4})
				}
			}
			layers[l].Neurons = append(layers[l].Neurons, neuron)
		}
		if l+1 < len(layers) {
			layers[l].Activation = f
		}
	}
	n, err := network.New(sizes[0], network.Float32, layers)
	if err != nil {
		t.Fatal(err)
	}
	return n
}

func pointsToRun(random *rand.Rand, n int) (double []float64, single []float32) {
	for range n {
		x := float32(random.NormFloat64())
		double, single = append(double, float64(x)), append(single, x)
	}
	return double, single
}

func runByHand(layers []network.Layer, x []float64) []float64 {
	for _, layer := range layers {
		var y []float64
		for _, neuron := range layer.Neurons {
			sum := neuron.Bias
			for _, w := range neuron.Weights {
				sum += w.Value * x[w.From]
			}
			y = append(y, layer.Activation.Value(sum))
		}
		x = y
	}
	return x
}

func TestEvalAgreesWithTheDefinition(t *testing.T) {
	for set := range kernel.EachSet() {
		random := rand.New(rand.NewPCG(2, 3))
		for trial := range 60 {
			in, out, count := 1+random.IntN(5), 1+random.IntN(5), trial*trial/8
			name := []string{"relu", "tanh", "elu:0.5", "pwl:-1:0,0:0,1:1,2:1", "identity"}[trial%5]
			n := networkToRun(t, random, name, []float64{0.1, 0.9, 1}[trial%3], in, 1+random.IntN(30), 1+random.IntN(30), out)
			double, single := pointsToRun(random, count*in)
			got, got32, layers := make([]float64, count*out), make([]float32, count*out), n.Layers()
			if err, err32 := n.Eval(got, double), n.Eval32(got32, single); err != nil || err32 != nil {
				t.Fatal(err, err32)
			}
			for p := range count {
				for i, want := range runByHand(layers, double[p*in:][:in]) {
					if k := p*out + i; !(math.Abs(got[k]-want) < 1e-13 && math.Abs(float64(got32[k])-want) < 1e-5) {
						t.Fatalf("%s, trial %d, point %d: got %v and %v, want %v", set, trial, p, got[k], got32[k], want)
					}
				}
			}
		}
	}
}

func TestEvalGivesAPointTheSameBitsInAnyBatch(t *testing.T) {
	random := rand.New(rand.NewPCG(4, 5))
	const count = 6001 // enough to be shared among cores
	points, _ := pointsToRun(random, 2*count)
	for set := range kernel.EachSet() {
		n := networkToRun(t, random, "tanh", 1, 2, 33, 33, 2)
		var results [3][2 * count]float64
		var callers sync.WaitGroup
		for i, batch := range []int{1, 77, count} {
			callers.Go(func() {
				for from := 0; from < 2*count; from += 2 * batch {
					to := min(from+2*batch, 2*count)
					if err := n.Eval(results[i][from:to], points[from:to]); err != nil {
						t.Error(err)
					}
				}
			})
		}
		callers.Wait()
		if results[0] != results[1] || results[0] != results[2] {
			t.Errorf("%s: the results depend on the batch", set)
		}
	}
}

func TestEvalKeepsNaNToItsOwnPoint(t *testing.T) {
	for set := range kernel.EachSet() {
		for _, density := range []float64{0.1, 1} {
			random := rand.New(rand.NewPCG(6, 7))
			n := networkToRun(t, random, "relu", density, 1, 9, 9, 1)
			points, _ := pointsToRun(random, 200)
			points[3], points[199] = math.NaN(), math.NaN()
			got := make([]float64, len(points))
			if err := n.Eval(got, points); err != nil {
				t.Fatal(err)
			}
			if !slices.EqualFunc(got, points, func(y, x float64) bool { return math.IsNaN(x) == math.IsNaN(y) }) {
				t.Errorf("%s, density %v: got %v", set, density, got)
			}
		}
	}
}

func TestEvalRefusesWrongLengths(t *testing.T) {
	n := networkToRun(t, rand.New(rand.NewPCG(1, 1)), "relu", 1, 2, 3, 3)
	for _, c := range []struct {
		dst, points int
		want        string
	}{{3, 3, "each point needs 2"}, {5, 4, "give it 6"}, {7, 4, "give it 6"}, {1, 0, "give it 0"}} {
		for _, err := range []error{
			n.Eval(make([]float64, c.dst), make([]float64, c.points)), n.Eval32(make([]float32, c.dst), make([]float32, c.points)),
		} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%d numbers for %d: got %v, want %q", c.dst, c.points, err, c.want)
			}
		}
	}
}

func TestEvalOfOnePointDoesNotAllocate(t *testing.T) {
	n := networkToRun(t, rand.New(rand.NewPCG(1, 1)), "tanh", 1, 2, 32, 32, 1)
	double, single := make([]float64, 3), make([]float32, 3)
	// The race detector makes pools drop some of what they are given, so the least of many runs is taken.
	least := math.Inf(1)
	for range 200 {
		least = min(least, testing.AllocsPerRun(1, func() {
			if n.Eval(double[2:], double[:2]) != nil || n.Eval32(single[2:], single[:2]) != nil {
				t.Error("Eval failed")
			}
		}))
	}
	if least != 0 {
		t.Errorf("%v allocations", least)
	}
}
