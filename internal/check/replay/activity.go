package replay

import (
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// A ReLU whose argument is not positive gives exactly 0, in real arithmetic and in a run. It then adds no rounding, and a weight
// on it that differs from the claim does no harm. So a group of ReLUs can follow a function over many powers of ten to a relative
// error: where the function is small, the neurons with large weights are off. This file tells the proof which those are, cell by cell.

// activity bounds the neurons of a group of ReLUs on each cell of a partition.
type activity struct {
	group *witness.Group
	reads profile   // of the value that the group reads
	shift []float64 // for each neuron, a bound on the distance of its argument, as it is summed, from the one claimed
}

// activityOf returns the activity of a group that reads the claimed row, or nil if there is nothing to gain.
func (s *pass) activityOf(g *witness.Group, claimed row, reads profile) *activity {
	layer := s.layers[g.Layer]
	if reads.on.cells() == 1 || !sigma.Func(layer.Activation).IsReLU() || !s.charge(reads.on.cells()*len(g.Slopes)*(1+len(g.Wires))) {
		return nil
	}
	a := &activity{group: g, reads: reads}
	for k, slope := range g.Slopes {
		neuron := layer.Neurons[g.First+k]
		shift := defect(neuron, s.neurons[g.Layer], claimed, slope, g.Biases[k]).Mag()
		if s.running {
			sum, _ := s.run.Hidden(g.Layer, g.First+k, s.neurons[g.Layer], interval.Entire())
			shift = interval.AddUp(shift, sum)
		}
		a.shift = append(a.shift, shift)
	}
	return a
}

// most bounds the argument of neuron k on cell i, both as claimed and as summed.
func (a *activity) most(k, i int) float64 {
	return a.reads.bounds[i].Scale(a.group.Slopes[k]).Shift(a.group.Biases[k]).Widen(a.shift[k]).Hi
}

// narrowNoise narrows the profile of a wire's noise, by leaving out the neurons that are off.
func (a *activity) narrowNoise(p profile, wire *witness.Wire, noise []float64) {
	if a == nil {
		return
	}
	for i := range p.bounds {
		total := 0.0
		for k, w := range wire.Weights {
			if !(a.most(k, i) <= 0) {
				total = interval.AddUp(total, interval.MulUp(max(w, -w), noise[k]))
			}
		}
		p.bounds[i] = p.bounds[i].Intersect(interval.Symmetric(total))
	}
}

// narrowSources narrows the ranges of the values that the next layer reads to what they are on cell i.
func (a *activity) narrowSources(sources []interval.Interval, i int) {
	for k := range a.shift {
		at := a.group.First + k
		sources[at] = sources[at].Intersect(interval.Interval{Hi: max(a.most(k, i), 0)})
	}
}
