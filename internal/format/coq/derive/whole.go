package derive

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// IsQuickerWhole reports whether Coq would take longer over a witness than without it. That is so for one smooth layer on one input,
// if a relative tolerance has cut the range into many more cells than a search needs.
func IsQuickerWhole(c *statement.Claim, w *witness.Witness) bool {
	const manyCuts = 64
	isFine := func(p witness.Partition) bool { return len(p.Cuts) > manyCuts }
	return len(c.Inputs) == 1 && len(c.Layers) == 2 && isSmooth(c.Layers[0]) && slices.ContainsFunc(w.Partitions, isFine)
}

// searchWhole bounds the errors of a network of one input by a search on each, with no witness. The checker has proved
// those bounds, so the searches are not rehearsed.
func (d *deriver) searchWhole(goals []goal) {
	const linearDegree, curvedDegree = 3, 7
	cuts, smooth := d.kinks()
	for o, g := range goals {
		d.refresh(g.formula)
		eps, rel := d.claim.Outputs[o].Allowed()
		s, aim := d.searchOf(g.slack, []ID{0}, cuts), interval.Interval{Hi: math.Inf(1)}
		if rel.Sign() == 0 {
			s, aim = d.searchOf(g.err, []ID{0}, cuts), interval.Symmetric(interval.FromRat(eps).Lo)
		}
		s.Degree = linearDegree
		if smooth {
			s.Degree = curvedDegree
		}
		d.Infer(s.Within(aim))
		d.Infer(d.Forward(g.slack))
	}
}

// kinks returns about the inputs at which some neuron meets a break of its activation, and whether any activation is curved.
// It takes each neuron's sum as linear between the kinks of the layers before, which is so if none is.
func (d *deriver) kinks() (cuts []float64, smooth bool) {
	const maxKinks = 100_000
	cuts = []float64{d.Range(0).Lo, d.Range(0).Hi}
	for l, layer := range d.claim.Layers {
		f := sigma.Func(layer.Activation)
		var found []float64
		before := d.sumsAt(cuts[0], l)
		for k := 1; k < len(cuts) && len(found) < maxKinks; k++ {
			after := d.sumsAt(cuts[k], l)
			for i := range after {
				for _, at := range f.Breaks() {
					if share := (at - before[i]) / (after[i] - before[i]); 0 < share && share < 1 {
						found = append(found, cuts[k-1]+share*(cuts[k]-cuts[k-1]))
					}
				}
			}
			before = after
		}
		cuts = slices.Compact(slices.Sorted(slices.Values(append(cuts, found...))))
		smooth = smooth || isSmooth(layer)
	}
	return cuts, smooth
}

// sumsAt returns the sums of one layer's neurons.
func (d *deriver) sumsAt(x float64, last int) (sums []float64) {
	values := []float64{x}
	for _, layer := range d.claim.Layers[:last+1] {
		sums = nil
		for _, n := range layer.Neurons {
			sum := n.Bias
			for _, w := range n.Weights {
				sum += float64(w.Value * values[w.From])
			}
			sums = append(sums, sum)
		}
		values = slices.Clone(sums)
		sigma.Func(layer.Activation).Apply(values)
	}
	return sums
}
