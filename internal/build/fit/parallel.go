package fit

import (
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// sideBySide trains several networks at once, each on a goroutine and a copy of the task of its own.
//
// The copies share nothing that changes, each may use all the work that is left, and their results are taken in order.
// So the number of cores changes nothing. The task keeps the hard samples of the network with the least error.
func (t *task) sideBySide(count int, train func(own *task, k int) trained) []trained {
	nets := make([]trained, count)
	if count == 1 {
		nets[0] = train(t, 0)
		return nets
	}
	for len(t.copies) < count {
		t.copies = append(t.copies, &task{workspace: t.newWorkspace()})
	}
	var group sync.WaitGroup
	for k, own := range t.copies[:count] {
		own.setting = t.setting
		own.random = rand.New(rand.NewPCG(t.random.Uint64(), 0))
		own.budget.Context, own.budget.Used, own.budget.Limit = t.budget.Context, 0, t.budget.Limit-t.budget.Used
		own.even, own.batches, own.hard = slices.Clip(t.even), slices.Clip(t.batches), slices.Clone(t.hard)
		group.Go(func() { nets[k] = train(own, k) })
	}
	group.Wait()

	best := 0
	for k, own := range t.copies[:count] {
		t.budget.Used += own.budget.Used
		t.even, t.batches = longer(t.even, own.even), longer(t.batches, own.batches)
		if nets[k].worst < nets[best].worst {
			best = k
		}
	}
	t.hard = t.copies[best].hard
	return nets
}

// newWorkspace returns one with no samples, work or random numbers.
func (s *setting) newWorkspace() workspace {
	return workspace{budget: &optimize.Budget{}, formula: s.problem.Evaluator(), projector: enclose.NewProjector(s.problem)}
}

func longer[T sample | trainingSet](a, b []T) []T {
	if len(b) > len(a) {
		return b
	}
	return a
}
