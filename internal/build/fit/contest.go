package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
)

// contest grows a network of each depth side by side, and drops the depths that fall behind. Its constants are empirical.
type contest struct {
	*task
	goal     float64 // the sampled error at which a proof is tried
	nearest  trained // the least error so far
	proved   *driver.Result
	obstacle string // why the last candidate was not proved
	doubts   int    // proofs that were left undecided
	fault    error
}

func (c *contest) over() bool { return c.budget.Spent() || c.fault != nil || c.doubts >= 3 }

// enough returns the size from which a network is of no use. Shrinking that runs out of work can leave one so large.
func (c *contest) enough() int {
	if c.proved != nil {
		return c.proved.Network.Size().Neurons
	}
	return c.Neurons + 1
}

// climb grows the networks until one is proved or the size is at its limit. It returns them, the best first.
func (c *contest) climb(goal float64) []trained {
	var tracks []trained
	mark, markSize := math.Inf(1), 0 // the cost and the size when the cost last fell by a tenth
	for n, joined := 1, 0; !c.over(); {
		for k, track := range tracks {
			if c.over() {
				break
			}
			if tracks[k] = c.improve(c.grow(track.layers, n), goal); c.prove(&tracks[k]) {
				return tracks[k : k+1]
			}
		}
		// A depth joins once each layer can be wider than the input.
		if joined < c.MaxDepth && (joined == 0 || n >= (joined+1)*(len(c.used)+1)) {
			joined++
			tracks = append(tracks, c.improve(c.seed(share(n, joined)), goal))
			if last := len(tracks) - 1; c.prove(&tracks[last]) {
				return tracks[last:]
			}
		}
		slices.SortStableFunc(tracks, func(a, b trained) int { return cmp.Compare(a.cost, b.cost) })
		leader := tracks[0]
		c.Report("fitting %d neurons", n)
		tracks = slices.DeleteFunc(tracks, func(t trained) bool {
			behind := t.cost / leader.cost
			return n >= 3*len(t.layers)*(len(c.used)+1)/2 && behind > 4 || n >= 6*(len(t.layers)+1) && behind > 2 || n >= 30 && behind > 1.25 || n >= 48 && behind > 1
		})
		needed := c.foresee(n, min(leader.worst, 3.3*leader.cost))
		if leader.cost < 0.9*mark {
			mark, markSize = leader.cost, n
		}
		stuck := n > 2*markSize+24 // on rounding, or on MaxWeight
		if n == c.Neurons || stuck || c.Rival && c.hopeless(n, needed) {
			break
		}
		if !c.Spec.HasTolerance() {
			needed = math.Inf(1)
		}
		n = min(max(n+1+n/16, int(min(1.4*float64(n), needed))), c.Neurons)
		if !c.affordable(n, len(leader.layers)) {
			break
		}
	}
	return tracks
}

// probeWork is a little work: enough to see how a search is going.
const probeWork = 5e8

// hopeless reports whether growing from n neurons to those needed looks beyond the limits.
// The first few neurons say little, so they get the benefit of the doubt.
func (c *contest) hopeless(n int, needed float64) bool {
	if c.budget.Used < 2*probeWork {
		return n > 2 && needed > 2.5*float64(c.Neurons)
	}
	return needed > float64(c.Neurons) || c.budget.Used*math.Pow(needed/float64(n), 2.5) > c.Work
}

// foresee guesses the size that would meet the tolerance, from the error that n neurons reach.
func (c *contest) foresee(n int, excess float64) float64 {
	if !c.Spec.HasTolerance() {
		excess /= c.ToBeat
	}
	rate := 4.0
	if c.Activation.Hinges() != nil {
		rate = 2
	}
	return float64(n) * math.Pow(excess, 1/rate)
}

// improve trains the layers. Small networks stick in poor minima, and are cheap, so they also get fresh starts.
func (c *contest) improve(layers stack, goal float64) trained {
	if params := len(layers.entries()); params < 120 {
		on := c.lessonFor(layers)
		least, shape := math.Inf(1), layers
		for k := range 3 {
			start := shape
			if k > 0 {
				start = c.seed(share(shape.neurons(), len(shape)))
			}
			solver, m := c.solver(start, on)
			if fit := solver.Descend(12, 0); fit.Cost < least {
				layers, least = m.at(fit.Params), fit.Cost
			}
		}
	}
	net := c.train(layers, 40, goal)
	if layers.neurons() <= c.Neurons && (net.worst < c.nearest.worst || c.nearest.layers == nil && net.worst < math.Inf(1)) {
		c.nearest = net
	}
	return net
}

// swap trades the least useful neurons for new ones, which lets a fit leave a poor minimum.
func (c *contest) swap(net trained, goal float64) trained {
	n := net.layers.neurons()
	larger := c.train(c.grow(net.layers, n+1+n/10), 15, math.SmallestNonzeroFloat64)
	return c.improve(c.shrink(larger.layers, n), goal)
}

func (c *contest) minimiseSize() {
	if c.fitCurve() {
		return
	}
	tracks := c.climb(c.goal)
	if len(tracks) == 0 || c.proved == nil && (tracks[0].worst > 2 || tracks[0].layers.neurons() < c.Neurons) {
		return
	}
	c.polish(tracks[0])
}

// polish looks for a smaller network near the given one. It may take a few times the work of getting here.
func (c *contest) polish(net trained) {
	c.budget.Limit = min(c.budget.Limit, 3*c.budget.Used+4*probeWork)
	patience := 3
	if net.layers.neurons() <= 16 {
		patience = 8 // luck counts for more in a small network, and tries are cheap
	}
	for swaps := 0; swaps < patience && !c.over(); {
		n, enough := net.layers.neurons(), c.enough()
		switch {
		case n >= enough && n == len(net.layers):
			return
		case n >= enough:
			fewer := min(max(int(c.foresee(n, net.worst)), n*4/5), n-1-n/16)
			net, swaps = c.improve(c.shrink(net.layers, fewer), c.goal), 0
		case n+1 < enough && (swaps > 0 || net.worst > 1.3):
			net, swaps = c.improve(c.grow(net.layers, (n+enough)/2), c.goal), 0
		default:
			if other := c.swap(net, c.goal); other.worst < net.worst || other.cost < net.cost {
				net = other
			}
			swaps++
		}
		c.Report("fitting %d neurons", net.layers.neurons())
		c.prove(&net)
	}
}

func (c *contest) minimiseError() {
	limit := c.budget.Limit
	c.budget.Limit = limit * 0.7
	tracks := c.climb(math.SmallestNonzeroFloat64)
	c.budget.Limit = min(limit, 3*c.budget.Used+4*probeWork)
	if len(tracks) > 0 && (!c.Rival || c.nearest.worst < 2*c.ToBeat) {
		net := c.improve(tracks[0].layers, 0)
		for failures := 0; failures < 4 && !c.over(); failures++ {
			if other := c.swap(net, 0); other.worst < 0.98*net.worst {
				net, failures = other, -1
			}
		}
	}
	// Nothing is proved until now, so a deadline must leave time for that.
	ctx, stop := driver.Overtime(c.budget.Context)
	defer stop()
	asked := c.budget.Context
	c.budget.Context = ctx
	c.proved = c.bracket(c.nearest)
	c.budget.Context = asked
}
