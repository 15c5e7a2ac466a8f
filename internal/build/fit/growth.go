package fit

import (
	"math"
	"slices"
)

// growth is the first phase of a size search: a network of each depth that is still in the running, all of one size.
type growth struct {
	nets        []trained // the best first
	size, depth int       // their neurons, and the greatest depth that has joined
	// The size at which the cost last made progress, and that cost.
	progressSize int
	progressCost float64
}

// growEachDepth grows the networks until one is accepted or no more growth is worth trying. It returns the best, if there is any.
func (s *sizeSearch) growEachDepth(goal float64) (best trained, found bool) {
	for !s.done() {
		n, worthTrying := s.nextSize()
		if !worthTrying {
			break
		}
		s.Report("fitting %d neurons", n)
		s.growTo(n, goal)
		s.levelLeaders(goal)
		for k := range s.nets {
			s.note(s.nets[k])
			if s.accept(&s.nets[k]) {
				return s.nets[k], true
			}
		}
	}
	if len(s.nets) == 0 {
		return trained{}, false
	}
	return s.nets[0], true
}

// nextSize returns the size to grow to, and reports whether that is worth trying.
func (s *sizeSearch) nextSize() (int, bool) {
	const (
		stallMargin = 24 // growth has stalled, on rounding or on MaxWeight, if it doubles the size and adds this without progress
		// A step goes to the size that seems to be needed, but adds from a sixteenth to two fifths.
		slowestGrowth, fastestGrowth = 16, 1.4
	)
	if s.size == 0 {
		return 1, true
	}
	n, leader := s.size, s.nets[0]
	needed := s.predictSize(n, min(leader.worst, s.worstPerCost()*leader.cost))
	if s.proved != nil || n >= s.Neurons || n > 2*s.progressSize+stallMargin || s.Rival && s.outOfReach(n, needed) {
		return 0, false
	}
	if !s.Spec.HasTolerance() {
		needed = inf
	}
	n = clamp(int(min(fastestGrowth*float64(n), needed)), n+1+n/slowestGrowth, s.Neurons)
	return n, s.fitsInMemory(n, len(leader.hidden))
}

// growTo brings each network to n neurons by least squares, and drops those that have fallen behind.
func (s *sizeSearch) growTo(n int, goal float64) {
	const progress = 0.9 // of the cost
	count := len(s.nets)
	// A depth joins once each layer can be wider than the input.
	if s.depth < s.MaxDepth && (s.depth == 0 || n >= (s.depth+1)*(len(s.used)+1)) {
		s.depth++
		count++
	}
	nets := s.sideBySide(count, func(t *task, k int) trained {
		var layers hidden
		if k < len(s.nets) {
			layers = t.grow(s.nets[k].hidden, n)
		} else {
			layers = t.randomLayers(evenWidths(n, s.depth))
		}
		return t.descend(t.bestStart(layers), t.fullSteps(layers), goal)
	})
	sortBy(nets, func(net trained) float64 { return net.cost })
	leader := nets[0]
	s.size = n
	s.nets = slices.DeleteFunc(nets, func(net trained) bool { return net.cost/leader.cost > s.allowedLag(n, len(net.hidden)) })
	if s.progressSize == 0 || leader.cost < progress*s.progressCost {
		s.progressCost, s.progressSize = leader.cost, n
	}
}

// levelLeaders levels the networks that have the goal in reach and are close to the best.
func (s *sizeSearch) levelLeaders(goal float64) {
	const closeShare = 1.15 // of the leader's cost
	leaders := 0
	for _, net := range s.nets {
		if !net.inReach(goal) || net.cost > closeShare*s.nets[0].cost {
			break
		}
		leaders++
	}
	if leaders > 0 {
		copy(s.nets, s.sideBySide(leaders, func(t *task, k int) trained { return t.level(s.nets[k], goal) }))
	}
}

// allowedLag returns how many times the leader's cost a network of n neurons may have, and stay in the search.
// A deep network starts slowly and overtakes late, but each one that is kept takes more work as the size grows.
func (s *sizeSearch) allowedLag(n, depth int) float64 {
	switch {
	case n >= 48: // the order no longer changes
		return 1
	case n >= 30: // only a close second can overtake
		return 1.25
	case n >= 6*(depth+1): // the layers are wide enough to show what the depth can do
		return 2
	case n >= 3*depth*(len(s.used)+1)/2: // they are half as wide again as when the depth joined
		return 4
	}
	return inf
}

// worstPerCost returns the ratio of the worst error to the cost that levelling leaves, as a rule.
// The corners of hinges, and the gaps between samples, count for more with each input.
func (s *sizeSearch) worstPerCost() float64 {
	const usual, perInput = 2.8, 0.7
	if !s.piecewiseLinear {
		return usual
	}
	return usual + perInput*float64(max(len(s.used)-2, 0))
}

// outOfReach reports whether growing from n neurons to those needed looks beyond the limits, or to cost more than it saves.
func (s *sizeSearch) outOfReach(n int, needed float64) bool {
	const workExponent = 3 // the work of a search grows as this power of the size
	if needed > s.predictionSlack(n)*float64(s.Neurons) {
		return true
	}
	worth := s.Work
	if s.optional() {
		worth = worthOf(1-needed/float64(s.Neurons), s.Work)
	}
	return s.budget.Used > 2*probeWork && s.budget.Used*math.Pow(needed/float64(n), workExponent) > worth
}

// predictionSlack returns the factor by which the size that n neurons predict may prove too large.
func (s *sizeSearch) predictionSlack(n int) float64 {
	switch inputs := len(s.used); {
	case n <= 2:
		return inf
	case n <= inputs+1: // too few to bend along every input
		return 2.5
	case n <= 2*(inputs+1): // no deep network has joined for long
		return 1.45
	case s.budget.Used < 2*probeWork: // the deep ones have yet to show what they can do
		return 1.25
	}
	return 1
}
