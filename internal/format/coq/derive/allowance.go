package derive

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/witness"
)

// allowance says how far the bounds on smooth neurons may exceed the truth. A witness sets no aims for those, and Coq's searches are
// the quicker the more room they have.
type allowance struct {
	negligible float64 // an error of a wire that does not matter; in the table, as a share of the witness's finest aim
	share      float64 // of any other bound
	neuron     float64 // of a neuron's size
}

// allowances are tried in turn, until the tolerance is met. Most networks have some per cent to spare.
var allowances = []allowance{{2e-2, 2e-2, 3}, {2e-3, 3e-3, 0.25}, {1e-5, 1e-4, 0.01}}

// of returns the allowance for a witness.
func (a allowance) of(w *witness.Witness) allowance {
	finest := math.Inf(1)
	for _, step := range w.Steps {
		if step.Kind == witness.Search {
			finest = min(finest, (step.Hi-step.Lo)*slices.Min(append(slices.Clip(step.Room), 1)))
		}
	}
	if !(0 < finest && finest < math.Inf(1)) {
		finest = 0
	}
	a.negligible *= finest
	return a
}

// around returns the room to leave around a bound of some size, which is to be multiplied by some factor.
func (a allowance) around(size, factor float64) float64 {
	const most = 1e30
	if factor*most <= a.negligible {
		return most
	}
	return max(a.share*size, a.negligible/factor)
}

// rangeOf encloses a function of one variable, to well within the allowance.
func (f *follower) rangeOf(of taylor.Function, x interval.Interval, cuts []float64) (found interval.Interval) {
	const maxCells, cellsPerCut = 4000, 4
	if x.IsFinite() {
		g := formula.NewGraph(1)
		sum := []enclose.Term{{ID: g.Curve(of, 0), Weight: interval.One}}
		goal := enclose.Goal{Tolerance: f.room.share / 4, MaxCells: maxCells + cellsPerCut*len(cuts)}
		found = must(enclose.Range(f.ctx, g, sum, []enclose.Variable{{Range: x, Cuts: cuts}}, goal)).Enclosure
	}
	if !x.IsFinite() || !found.IsFinite() {
		fail("the certificate found no bound on a curve of smooth neurons")
	}
	return found
}
