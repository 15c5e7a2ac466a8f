package neurons

import (
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

func TestSumsContainTheTruth(t *testing.T) {
	for seed := range oracle.Cases(24) {
		r := oracle.NewRandom(seed)
		box := make([]interval.Interval, 1+r.IntN(3))
		for i := range box {
			box[i].Lo = r.NormFloat64()
			box[i].Hi = box[i].Lo + oracle.Pick(r, 0, 1e-9, 1, 5)
		}
		layers, sources := make([]network.Layer, 2+r.IntN(3)), len(box)
		for l := range layers {
			for range 1 + r.IntN(4) {
				neuron := network.Neuron{Bias: r.NormFloat64()}
				for from := range sources {
					neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: r.NormFloat64()})
				}
				layers[l].Neurons = append(layers[l].Neurons, neuron)
			}
			if sources = len(layers[l].Neurons); l+1 < len(layers) {
				layers[l].Activation, _ = activation.Parse(oracle.Pick(r, "relu", "leaky-relu:0.1", "pwl:-1:1,0:0,0.3:1,1:0.7", "identity"))
			}
		}
		net, err := network.New(len(box), network.Float64, layers)
		if err != nil {
			t.Fatal(err)
		}
		sums, err := Sums(t.Context(), net, box, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 40 {
			point := r.Point(box)
			values := oracle.Numbers(point)
			for l, layer := range layers {
				for i, z := range oracle.Layers([]network.Layer{{Neurons: layer.Neurons}}, values) {
					if !oracle.Within(z, sums[l][i]) {
						t.Fatalf("seed %d, at %v: layer %d, neuron %d is %v, outside %v", seed, point, l, i, z, sums[l][i])
					}
				}
				values = oracle.Layers(layers[l:l+1], values)
			}
		}
	}
}

// Each layer folds [0, 1] onto itself, where intervals would double it.
func TestSumsStayTightWithDepth(t *testing.T) {
	weights := []network.Weight{{From: 0, Value: 1}}
	var layers []network.Layer
	for range 10 {
		layers = append(layers, network.Layer{Activation: activation.ReLU(), Neurons: []network.Neuron{{Weights: weights}, {Weights: weights, Bias: -0.5}}})
		weights = []network.Weight{{From: 0, Value: 2}, {From: 1, Value: -4}}
	}
	net, err := network.New(1, network.Float64, append(layers, network.Layer{Neurons: []network.Neuron{{Weights: weights}}}))
	if err != nil {
		t.Fatal(err)
	}
	sums, err := Sums(t.Context(), net, []interval.Interval{{Hi: 1}}, nil)
	if err != nil || !(interval.Interval{Lo: -1e-9, Hi: 1 + 1e-9}).Encloses(sums[10][0]) {
		t.Errorf("got %v, %v; want [0, 1]", sums[10], err)
	}
}
