package fit

import (
	"math"

	"github.com/epsnet/epsnet/internal/build/driver"
)

// sizeSearch looks for the fewest neurons that meet a tolerance, or for the least error at a given size.
//
// A large network that is trained from random weights wastes many of its neurons. So the search starts from one neuron,
// and alternates between adding a few where the error is large and training them all. Which depth is best depends on
// the formula, so it grows a network of each depth side by side, at equal sizes, and drops those that fall behind.
//
// Growth passes the best size in a jump, and leaves neurons that were useful only early on. So once a network meets the tolerance,
// polish removes neurons and trains again. If that misses the tolerance it tries swaps: it adds some neurons and then
// removes as many, which lets a fit leave a poor local minimum.
type sizeSearch struct {
	*task
	growth
	goal      float64   // the sampled error at which a proof is tried
	closest   trained   // the least error so far
	unproved  []trained // accepted on their sampled error, the smallest last
	proved    *driver.Result
	obstacle  string // why the last candidate was not proved
	undecided int    // proofs that reached no verdict
	err       error  // from the checker; it ends the search
}

const (
	firstGoal    = 0.985 // leaves room for what the samples miss, and for the proof to close
	maxUndecided = 3     // each uses all the work that a proof may have

	// Two goals that no fit reaches. With the first, train levels for as long as that gains. With the second it does not level.
	leastError       = 0
	leastSquaresOnly = math.SmallestNonzeroFloat64

	// probeWork is a little work: enough to see how a search is going.
	probeWork = 5e8
)

// optional reports whether this is a rival to a network that meets the tolerance. Its work is then weighed against what it saves.
func (s *sizeSearch) optional() bool {
	return s.Rival && s.Spec.HasTolerance() && s.driver.Best() != nil
}

// halted reports whether neither training nor proving may go on.
func (s *sizeSearch) halted() bool {
	return s.budget.Context.Err() != nil || s.err != nil || s.undecided >= maxUndecided
}

func (s *sizeSearch) done() bool { return s.budget.Spent() || s.halted() }

// goalWithRoom returns the sampled error at which a proof is first tried. With hinges in more than three inputs the
// samples miss more, and a proof takes seconds, so a refuted one costs more than the room does.
func (t *task) goalWithRoom() float64 {
	const fewInputs, manyInputsGoal = 3, 0.94
	if t.piecewiseLinear && len(t.used) > fewInputs {
		return manyInputsGoal
	}
	return firstGoal
}

// sizeToBeat returns the size from which a network is of no use. Shrinking that runs out of work can leave one so large.
func (s *sizeSearch) sizeToBeat() int {
	if last := len(s.unproved) - 1; last >= 0 {
		return s.unproved[last].neurons()
	}
	if s.proved != nil {
		return s.proved.Network.Size().Neurons
	}
	return s.Neurons + 1
}

func (s *sizeSearch) minimiseSize() {
	s.growAndPolish()
	s.proveSmallest(s.growAndPolish)
}

func (s *sizeSearch) growAndPolish() {
	if s.fitCurve() {
		return
	}
	net, found := s.growEachDepth(s.goal)
	accepted := s.sizeToBeat() <= s.Neurons
	if accepted || found && s.nearMiss(net) {
		s.polish(net)
	}
}

// nearMiss reports whether a network has the largest size that is of use, and swaps may still bring it within the tolerance.
func (s *sizeSearch) nearMiss(net trained) bool {
	const swapsAreWorth = 1.42 // times the neurons, at most
	n := net.neurons()
	if s.optional() && n+1 < s.driver.Best().Network.Size().Neurons {
		return false // the limit is only that of one turn
	}
	return n == s.Neurons && s.predictSize(n, net.worst) <= swapsAreWorth*float64(n)
}

func (s *sizeSearch) minimiseError() {
	const (
		growthShare = 0.7 // of the work; the rest is kept for swaps
		nearMiss    = 2   // times the error to beat: swaps gain no more than that
		patience    = 2   // pairs of swaps in a row that gain nothing
	)
	limit := s.budget.Limit
	s.budget.Limit *= growthShare
	net, found := s.growEachDepth(leastSquaresOnly)
	s.limitPolishing(limit)
	if found && (!s.Rival || s.closest.worst < nearMiss*s.ToBeat) {
		net = s.improve(net.hidden, leastError)
		s.note(net)
		for failures := 0; failures < patience && !s.done(); {
			failures++
			if other := s.bestSwap(net, leastError); other.clearlyBeats(net) {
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

// limitPolishing ends the work at a few times what growth took, within the limit. A rival gets less, since there is an answer already.
func (s *sizeSearch) limitPolishing(limit float64) {
	const usualFactor, rivalFactor, leastWork = 3, 1.3, 7 * probeWork
	factor := float64(usualFactor)
	if s.optional() {
		factor = rivalFactor
	}
	s.budget.Limit = min(limit, factor*s.budget.Used+leastWork)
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

// note remembers the network with the least error.
func (s *sizeSearch) note(net trained) {
	if net.neurons() <= s.Neurons && (net.worst < s.closest.worst || s.closest.hidden == nil && net.worst < inf) {
		s.closest = net
	}
}

// bestSwap trades the least useful neurons for new ones. It tries that twice, side by side, and returns the better result.
func (s *sizeSearch) bestSwap(net trained, goal float64) trained {
	const oneIn, steps = 10, 15 // of the neurons is traded, after enough steps for the new ones to find a use
	n, tries := net.neurons(), 2
	if !s.fitsInMemory(n*3/2, len(net.hidden)) { // which would take what two of this size do, and more
		tries = 1
	}
	nets := s.sideBySide(tries, func(t *task, _ int) trained {
		larger := t.descend(t.grow(net.hidden, n+1+n/oneIn), steps, leastSquaresOnly)
		return t.improve(t.shrink(larger.hidden, n), goal)
	})
	sortBy(nets, func(net trained) float64 { return net.worst })
	s.note(nets[0])
	return nets[0]
}

// polish looks for a smaller network near the given one.
func (s *sizeSearch) polish(net trained) {
	const (
		fewNeurons = 16  // up to here luck counts for more, and swaps are cheap
		swapReach  = 1.3 // tolerances: a larger error needs more neurons
	)
	s.limitPolishing(s.budget.Limit)
	patience := 1 // pairs of swaps at one size
	if net.neurons() <= fewNeurons {
		patience = 4
	} else if s.optional() && s.sizeToBeat() <= s.Neurons {
		patience = 0 // it has won, and swaps would double its work to save a neuron or two
	}
	for swaps := 0; !s.done(); {
		n, toBeat := net.neurons(), s.sizeToBeat()
		switch {
		case n >= toBeat && n == len(net.hidden):
			return
		case n >= toBeat:
			fewer := clamp(int(s.predictSize(n, net.worst)), n*4/5, n-1-n/16) // drop from a sixteenth to a fifth
			net = s.improve(s.shrink(net.hidden, fewer), s.goal)
			swaps = 0
		case n+1 < toBeat && (swaps >= min(patience, 1) || net.worst > swapReach):
			net = s.improve(s.grow(net.hidden, (n+toBeat)/2), s.goal)
			swaps = 0
		case swaps == patience:
			return
		default:
			if other := s.bestSwap(net, s.goal); other.worst < net.worst || other.cost < net.cost {
				net = other
			}
			swaps++
		}
		s.Report("fitting %d neurons", net.neurons())
		s.note(net)
		s.accept(&net)
	}
}
