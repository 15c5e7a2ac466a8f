package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
)

// sizeSearch looks for the fewest neurons that meet a tolerance, or for the least error at a given size.
//
// A large network that is trained from random weights wastes many of its neurons. So the search starts from one neuron,
// and alternates between adding a few where the error is large and training them all. Which depth is best depends on
// the formula, so it grows a network of each depth side by side, at equal sizes, and drops those that fall behind.
//
// Growth passes the best size in a jump, and leaves neurons that were useful only early on. So once a network is proved,
// polish removes neurons and trains again. If that misses the tolerance it tries swaps: it adds some neurons and then
// removes as many, which lets a fit leave a poor local minimum.
type sizeSearch struct {
	*task
	goal      float64 // the sampled error at which a proof is tried
	closest   trained // the least error so far
	proved    *driver.Result
	obstacle  string // why the last candidate was not proved
	undecided int    // proofs that reached no verdict
	err       error  // from the checker; it ends the search
}

const (
	firstGoal    = 0.985 // leaves room for what the samples miss, and for the proof to close
	maxUndecided = 3     // each uses all the work that a proof may have

	// Two goals that no fit reaches. With the first, train runs minimax rounds for as long as they gain. With the second it runs none.
	leastError       = 0
	leastSquaresOnly = math.SmallestNonzeroFloat64

	// probeWork is a little work: enough to see how a search is going.
	probeWork = 5e8
)

func (s *sizeSearch) done() bool {
	return s.budget.Spent() || s.err != nil || s.undecided >= maxUndecided
}

// sizeToBeat returns the size from which a network is of no use. Shrinking that runs out of work can leave one so large.
func (s *sizeSearch) sizeToBeat() int {
	if s.proved != nil {
		return s.proved.Network.Size().Neurons
	}
	return s.Neurons + 1
}

func (s *sizeSearch) minimiseSize() {
	const nearMiss = 2 // tolerances: swaps may still bring such a network of the largest size within one
	if s.fitCurve() {
		return
	}
	nets := s.growEachDepth(s.goal)
	if len(nets) == 0 || s.proved == nil && (nets[0].worst > nearMiss || nets[0].neurons() < s.Neurons) {
		return
	}
	s.polish(nets[0])
}

func (s *sizeSearch) minimiseError() {
	const (
		growthShare = 0.7 // of the work; the rest is kept for swaps
		nearMiss    = 2   // times the error to beat: swaps gain no more than that
		patience    = 4   // swaps in a row that gain nothing
	)
	limit := s.budget.Limit
	s.budget.Limit *= growthShare
	nets := s.growEachDepth(leastSquaresOnly)
	s.limitPolishing(limit)
	if len(nets) > 0 && (!s.Rival || s.closest.worst < nearMiss*s.ToBeat) {
		net := s.improve(nets[0].hidden, leastError)
		for failures := 0; failures < patience && !s.done(); {
			failures++
			if other := s.swap(net, leastError); other.clearlyBeats(net) {
				net, failures = other, 0
			}
		}
	}
	// Nothing is proved until now, so a deadline must leave time for that.
	asked := s.budget.Context
	overtime, stop := driver.Overtime(asked)
	defer stop()
	s.budget.Context = overtime
	s.proved = s.bracket(s.closest)
	s.budget.Context = asked
}

// limitPolishing allows a few times the work done so far, within the limit.
func (s *sizeSearch) limitPolishing(limit float64) {
	const factor, leastWork = 3, 4 * probeWork
	s.budget.Limit = min(limit, factor*s.budget.Used+leastWork)
}

// growEachDepth grows the networks until one is proved or the size is at its limit. It returns them, the best first.
func (s *sizeSearch) growEachDepth(goal float64) (nets []trained) {
	const (
		worstPerCost = 3.3 // what minimax rounds would leave, as a rule
		// Growth has stalled, on rounding or on MaxWeight, if it doubles the size and adds a margin without this progress in the cost.
		progress, stallMargin = 0.9, 24
		// A step goes to the size that seems to be needed, but adds from a sixteenth to two fifths.
		slowestGrowth, fastestGrowth = 16, 1.4
	)
	progressCost, progressSize := inf, 0
	n, depth := 1, 0
	for !s.done() {
		for k := 0; k < len(nets) && !s.done(); k++ {
			nets[k] = s.improve(s.grow(nets[k].hidden, n), goal)
			if s.prove(&nets[k]) {
				return nets[k : k+1]
			}
		}
		// A depth joins once each layer can be wider than the input.
		if depth < s.MaxDepth && (depth == 0 || n >= (depth+1)*(len(s.used)+1)) {
			depth++
			net := s.improve(s.randomLayers(evenWidths(n, depth)), goal)
			if s.prove(&net) {
				return []trained{net}
			}
			nets = append(nets, net)
		}
		sortBy(nets, func(net trained) float64 { return net.cost })
		leader := nets[0]
		s.Report("fitting %d neurons", n)
		nets = slices.DeleteFunc(nets, func(net trained) bool { return net.cost/leader.cost > s.allowedLag(n, len(net.hidden)) })

		needed := s.predictSize(n, min(leader.worst, worstPerCost*leader.cost))
		if leader.cost < progress*progressCost {
			progressCost, progressSize = leader.cost, n
		}
		if n == s.Neurons || n > 2*progressSize+stallMargin || s.Rival && s.outOfReach(n, needed) {
			break
		}
		if !s.Spec.HasTolerance() {
			needed = inf
		}
		n = clamp(int(min(fastestGrowth*float64(n), needed)), n+1+n/slowestGrowth, s.Neurons)
		if !s.fitsInMemory(n, len(leader.hidden)) {
			break
		}
	}
	return nets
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

// outOfReach reports whether growing from n neurons to those needed looks beyond the limits.
func (s *sizeSearch) outOfReach(n int, needed float64) bool {
	const (
		earlySlack   = 2.5 // the first few neurons say little, so their prediction must be this far over the limit
		workExponent = 2.5 // the work of a search grows as this power of the size
	)
	if s.budget.Used < 2*probeWork {
		return n > 2 && needed > earlySlack*float64(s.Neurons)
	}
	return needed > float64(s.Neurons) || s.budget.Used*math.Pow(needed/float64(n), workExponent) > s.Work
}

// predictSize guesses the size that would meet the tolerance or beat ToBeat, from the error that n neurons reach.
// It takes the error to fall as n⁻² for a piecewise-linear activation, and as n⁻⁴ for a smooth one.
func (s *sizeSearch) predictSize(n int, worst float64) float64 {
	if !s.Spec.HasTolerance() {
		worst /= s.ToBeat
	}
	order := 4.0
	if s.piecewiseLinear {
		order = 2
	}
	return float64(n) * math.Pow(worst, 1/order)
}

// improve trains the layers. Small networks stick in poor minima, and are cheap, so they first compete with random starts.
func (s *sizeSearch) improve(layers hidden, goal float64) trained {
	const (
		fewParams, randomStarts = 120, 2
		trialSteps, fullSteps   = 12, 40 // enough to rank the starts, and to converge
	)
	if len(layers.entries()) < fewParams {
		set := s.trainingSetFor(layers)
		starts := []hidden{layers}
		for range randomStarts {
			starts = append(starts, s.randomLayers(evenWidths(layers.neurons(), len(layers))))
		}
		least := inf
		for _, start := range starts {
			m := s.newFit(start, set)
			if fit := m.Descend(trialSteps, 0); fit.Cost < least {
				layers, least = m.at(fit.Params), fit.Cost
			}
		}
	}
	net := s.train(layers, fullSteps, goal)
	if net.neurons() <= s.Neurons && (net.worst < s.closest.worst || s.closest.hidden == nil && net.worst < inf) {
		s.closest = net
	}
	return net
}

// swap trades the least useful neurons for new ones.
func (s *sizeSearch) swap(net trained, goal float64) trained {
	const oneIn, steps = 10, 15 // of the neurons is traded, after enough steps for the new ones to find a use
	n := net.neurons()
	larger := s.train(s.grow(net.hidden, n+1+n/oneIn), steps, leastSquaresOnly)
	return s.improve(s.shrink(larger.hidden, n), goal)
}

// polish looks for a smaller network near the given one.
func (s *sizeSearch) polish(net trained) {
	const (
		fewNeurons = 16  // up to here luck counts for more, and swaps are cheap
		swapReach  = 1.3 // tolerances: a larger error needs more neurons
	)
	s.limitPolishing(s.budget.Limit)
	patience := 3 // swaps at one size
	if net.neurons() <= fewNeurons {
		patience = 8
	}
	for swaps := 0; swaps < patience && !s.done(); {
		n, toBeat := net.neurons(), s.sizeToBeat()
		switch {
		case n >= toBeat && n == len(net.hidden):
			return
		case n >= toBeat:
			fewer := clamp(int(s.predictSize(n, net.worst)), n*4/5, n-1-n/16) // drop from a sixteenth to a fifth
			net = s.improve(s.shrink(net.hidden, fewer), s.goal)
			swaps = 0
		case n+1 < toBeat && (swaps > 0 || net.worst > swapReach):
			net = s.improve(s.grow(net.hidden, (n+toBeat)/2), s.goal)
			swaps = 0
		default:
			if other := s.swap(net, s.goal); other.worst < net.worst || other.cost < net.cost {
				net = other
			}
			swaps++
		}
		s.Report("fitting %d neurons", net.neurons())
		s.prove(&net)
	}
}
