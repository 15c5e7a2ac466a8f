package fit

import (
	"context"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/network"
)

// Rival is a search for a smaller network than the driver's best, which must meet a tolerance. It proves nothing until it
// is told to, so that of several rivals only the winner pays for a proof.
type Rival struct {
	search *sizeSearch // nil if the formula cannot be fitted
	last   func()      // runs the last search again
}

// worthOf returns how much of the work it is worth spending to save a share of the neurons.
func worthOf(saving, work float64) float64 {
	const (
		fullSaving = 0.5           // is worth all of it
		leastWork  = 8 * probeWork // any saving is worth this
	)
	return min(work, max(work*saving/fullSaving, leastWork))
}

// NewRival prepares a search. It does no training.
func NewRival(ctx context.Context, request Request) *Rival {
	request.Rival = true
	search, _ := newSizeSearch(ctx, request) // a rival that cannot start just does not win
	return &Rival{search: search}
}

// Grow searches as Network does, while it looks likely to succeed within so many neurons. It can go on under another limit.
func (r *Rival) Grow(neurons int) {
	if s := r.search; s != nil && neurons > 0 {
		s.Neurons, s.budget.Limit = min(neurons, MaxNeurons), s.Work
		r.last = s.growAndPolish
		r.last()
	}
}

// Prune searches as the function of that name does.
func (r *Rival) Prune(built *network.Network) {
	if r.search != nil {
		r.last = func() { r.search.pruneAndPolish(built) }
		r.last()
	}
}

// Neurons returns the size of the smallest network that seems to meet the tolerance, or the given size if that is less.
func (r *Rival) Neurons(most int) int {
	if r.search == nil || len(r.search.unproved) == 0 {
		return most
	}
	return min(r.search.sizeToBeat(), most)
}

// Prove returns the smallest of its networks that it can prove, if that beats the driver's best. Otherwise it returns nil.
func (r *Rival) Prove() *driver.Result {
	if r.search == nil {
		return nil
	}
	r.search.proveSmallest(r.last)
	return r.search.proved
}
