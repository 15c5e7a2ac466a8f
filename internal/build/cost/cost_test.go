package cost

import (
	"math"
	"testing"
)

func TestEachMeasureAgreesWithItself(t *testing.T) {
	for kind, m := range measures {
		for _, neurons := range []float64{1, 7, 300} {
			// Binaries rise in steps, one for each doubling of the pieces, so their inverse is only a bound.
			got, isExact := Cost(kind).LargestStage(m.stage(neurons)), Cost(kind) != Binaries
			if got < neurons*(1-1e-9) || isExact && got > neurons*(1+1e-9) {
				t.Errorf("cost %d: the price of %v neurons buys %v", kind, neurons, got)
			}
			const parts = 1000
			added, step := 0.0, (neurons+1)/parts
			for k := range parts {
				added += Cost(kind).Elasticity(neurons+(float64(k)+0.5)*step, step)
			}
			if want := m.stage(2*neurons+1) - m.stage(neurons); math.Abs(added-want) > 1e-6*want {
				t.Errorf("cost %d: doubling the pieces of %v neurons is said to cost %v, not %v", kind, neurons, added, want)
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
