package claim

import (
	"slices"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func TestALargeNetworkIsFlatOnlyIfItsSlopeIs(t *testing.T) {
	const inputs, width = 100, 50 // one line for each input passes mostWeights
	relu, _ := activation.Parse("relu")
	for slope, want := range map[float64]bool{1: false, 1e-7: true} {
		var sum, mean network.Neuron
		for i := range inputs {
			sum.Weights = append(sum.Weights, network.Weight{From: i, Value: 1})
		}
		for i := range width {
			mean.Weights = append(mean.Weights, network.Weight{From: i, Value: slope / width})
		}
		net, err := network.New(inputs, network.Float64, []network.Layer{
			{Activation: relu, Neurons: slices.Repeat([]network.Neuron{sum}, width)}, {Neurons: []network.Neuron{mean}},
		})
		if err != nil {
			t.Fatal(err)
		}
		m := &model.Model{Network: net, Certificate: &model.Certificate{Outputs: []model.Claim{{Eps: spec.Absolute(2e-5)}}}}
		box := slices.Repeat([]interval.Interval{{Hi: 100}}, inputs)
		if got := TooFlat(m, box, []interval.Interval{{Hi: 100 * inputs * slope}}, 0); got != want {
			t.Errorf("at a slope of %g, TooFlat is %v", slope, got)
		}
	}
}
