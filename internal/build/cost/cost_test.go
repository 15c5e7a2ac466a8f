package cost

import (
	"math"
	"testing"
)

func TestEachMeasureAgreesWithItself(t *testing.T) {
	for kind, m := range measures {
		for _, neurons := range []float64{1, 7, 300} {
			const step = 1e-4
			if got := Cost(kind).LargestStage(m.stage(neurons)); math.Abs(got-neurons) > 1e-9*neurons {
				t.Errorf("cost %d: the price of %v neurons buys %v", kind, neurons, got)
			}
			slope := (m.stage(neurons+step) - m.stage(neurons-step)) / (2 * step)
			if got := Cost(kind).Elasticity(neurons, 1); math.Abs(got-slope) > 1e-6 {
				t.Errorf("cost %d: a neuron beyond %v is said to cost %v, not %v", kind, neurons, got, slope)
			}
		}
	}
}

func TestNeuronsCountCarriers(t *testing.T) {
	shape := Shape{Stages: []int{3}, Carriers: 1}
	shape.Add(Shape{Stages: []int{2, 2}, Carriers: 2})
	if Neurons.Of(shape) != 10 || Neurons.OfDepth(3, 2) != 4 || Neurons.OfDepth(0, 2) != 0 {
		t.Errorf("%v costs %v, and three layers with two carriers %v", shape, Neurons.Of(shape), Neurons.OfDepth(3, 2))
	}
}
