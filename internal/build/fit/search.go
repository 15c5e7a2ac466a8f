package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// search looks for the fewest neurons at one tolerance. Its constants are empirical.
type search struct {
	*Curve
	tolerance float64
	budget    *optimize.Budget
	thrift    float64
	density   ruler
	dense     samples   // on which fits are measured
	trouble   []float64 // places where a fit was worse than its grid showed
}

// manyUnits is the size past which a race of fresh starts costs more than it gains.
const manyUnits = 24

// The work allowed to each stage.
const (
	ladderWork = 6e9
	knotWork   = 2e10
	pruneWork  = 4e9
)

func newSearch(c *Curve, tolerance float64, budget *optimize.Budget) *search {
	s := &search{Curve: c, tolerance: tolerance, budget: budget, thrift: 1e-5 * tolerance / c.spread}
	s.density = c.survey(5, min(tolerance, c.spread/100+0x1p-1000))
	s.dense = c.sample(c.known.points, subdivide(s.density.ends, 12))
	if c.MaxWeight > 0 {
		c.weightPrice = 0.02 * tolerance / c.MaxWeight
	}
	return s
}

func (s *search) run() {
	stage := func(work float64, run func()) {
		s.budget.Limit = s.budget.Used + work
		run()
	}
	splines := len(s.Activation.Breaks()) > 0
	if splines {
		stage(knotWork, s.placeKnots)
	}
	stage(ladderWork, s.climbLadder)
	if !splines && s.smallest(s.tolerance) == nil {
		work := knotWork
		if s.closest().total() < 1e-8*s.spread {
			work /= 10 // the ladder has met rounding, and many more neurons seldom get past it
		}
		stage(work, s.placeKnots)
	}
	if s.tolerance < 1e-9*s.spread {
		stage(pruneWork/4, s.prune)
	} else {
		stage(pruneWork, s.prune)
	}
}

// climbLadder tries ever larger sizes, until one is enough or more neurons stop helping.
func (s *search) climbLadder() {
	ceiling := MaxCurveNeurons
	if met := s.smallest(s.tolerance); met != nil {
		ceiling = len(met.Weights)
	}
	last, early, stalls := s.best[0], s.best[0], 0
	for n := 1; n < min(ceiling, 100) && stalls < 4 && !s.budget.Spent(); {
		found := s.attempt(n, last)
		if found == nil {
			return
		}
		if found.total() <= s.tolerance {
			// Where MaxWeight has forced copies of neurons, more distinct ones with smaller weights may be fewer in all.
			ceiling, n = min(ceiling, len(found.Weights)), n+1
			s.weightPrice *= 1.5
			continue
		}
		excess := found.total() / s.tolerance
		if n <= 5 {
			early = found
		} else if n >= 9 && len(s.Activation.Breaks()) > 0 {
			// With a break the error may fall only as a power of n, and then the knots have done as well.
			pace := math.Log(early.total()/found.total()) / math.Log(float64(n)/float64(max(len(early.units), 1)))
			if float64(n)*math.Pow(excess, 1/max(pace, float64(s.splineDegree()+2))) > float64(max(40, ceiling/3)) {
				return
			}
		}
		if stalls++; found.total() < 0.8*last.total() || found.Error > s.spread/10 {
			stalls = 0
		}
		if found.total() < last.total() || len(last.units) < n/2 {
			last = found
		}
		n += max(1, int(float64(n)*min(0.5, 0.06*math.Log(excess)+0.05)))
	}
}

// prune removes neurons from the smallest fit for as long as the rest can make up for them.
func (s *search) prune() {
	met := s.smallest(s.tolerance)
	if met == nil || len(met.units) > 150 || len(met.units) > 48 && len(s.Activation.Breaks()) > 0 {
		return
	}
	for drop := max(len(met.units)/8, 1); drop > 0 && drop < len(met.units) && !s.budget.Spent(); {
		s.attempt(len(met.units)-drop, met)
		if smaller := s.smallest(s.tolerance); len(smaller.Weights) < len(met.Weights) {
			met = smaller
		} else {
			drop /= 2
		}
	}
}

// attempt fits n neurons, from several fresh starts and from a fit of another size. It returns the best fit of that size.
func (s *search) attempt(n int, other *candidate) *candidate {
	before, known := s.tried[n], s.best[n]
	fresh := before < s.tolerance/4 || before > 4*s.tolerance
	if known != nil && !fresh && known.total() > 2*s.tolerance && len(other.units) < n {
		return known
	}
	grid := s.grid(n)
	starts := [][]unit{s.resized(other.units, n, grid)}
	if known != nil {
		starts = append(starts, known.units)
	}
	if n > manyUnits && len(other.units) < n {
		starts = append(starts, s.graded(n, 0.6))
	} else if fresh && n <= manyUnits {
		starts, s.tried[n] = append(starts, s.starts(n)...), s.tolerance
	}

	// The starts race: after each lap, the worse half drop out.
	type runner struct {
		model  *shallow
		solver *optimize.Solver
	}
	var runners []runner
	for _, start := range starts {
		model := s.model(start, grid)
		runners = append(runners, runner{model, model.solver(grid.values, s.budget)})
	}
	goal := 0.98 * s.tolerance
	for steps := 4; len(runners) > 1; steps *= 2 {
		for _, r := range runners {
			if r.solver.Descend(steps, goal).Worst <= goal {
				return s.finish(r.model, r.solver)
			}
		}
		slices.SortStableFunc(runners, func(a, b runner) int { return cmp.Compare(a.solver.Fit().Cost, b.solver.Fit().Cost) })
		runners = runners[:(len(runners)+1)/2]
	}
	if winner := runners[0].solver; winner.Descend(20, goal).Cost < 10*s.tolerance {
		winner.Descend(100, goal)
	}
	return s.finish(runners[0].model, runners[0].solver)
}

// finish levels the error if the tolerance is in reach, and measures the fit. Where that is worse
// than its grid showed, the grid gains the worst places and the fit goes on.
func (s *search) finish(model *shallow, solver *optimize.Solver) (best *candidate) {
	for round := range 4 {
		fit := solver.Fit()
		if fit.Cost < s.tolerance {
			fit = solver.Level(40, (0.98-0.02*float64(round))*s.tolerance)
		}
		if math.IsInf(fit.Worst, 1) {
			break
		}
		found := s.record(model, fit)
		if best == nil || found.total() < best.total() {
			best = found
		}
		if found.total() <= s.tolerance || fit.Worst > s.tolerance && found.total() < 2*fit.Worst || s.budget.Spent() {
			break
		}
		if found.total() > 1.3*fit.Worst {
			s.trouble = append(s.trouble, found.peaks[:min(len(found.peaks), 4)]...)
		}
		grid := s.sample(model.points, found.peaks)
		model = s.model(model.units(fit.Params), grid)
		solver = model.solver(grid.values, s.budget)
		solver.Descend(5, 0)
	}
	return best
}

func (s *search) model(start []unit, grid samples) *shallow {
	return &shallow{curve: s.Curve, start: start, points: grid.points, thrift: s.thrift}
}

func (s *search) record(model *shallow, fit optimize.Fit) *candidate {
	n := len(model.start)
	dense := s.dense
	if len(dense.points) < 2*len(model.points) {
		dense = s.sample(dense.points, subdivide(model.points, 2))
	}
	found := s.measure(model.units(fit.Params), fit.Coefficients.Row(0), dense)
	s.budget.Used += activationWork * float64((n+2)*(len(dense.points)+20*len(found.peaks)))
	s.remember(found)
	return found
}

// grid returns the points on which to fit n neurons. They crowd toward the ends, as Chebyshev's do.
func (s *search) grid(n int) samples {
	count := 7*n + 24
	points := make([]float64, count)
	for i := range points {
		share := float64(i) / float64(count-1)
		points[i] = s.density.at((share + (1-math.Cos(math.Pi*share))/2) / 2)
	}
	ends := s.density.ends
	if len(ends) > 2*count {
		ends = nil
	}
	return s.sample(points, ends, s.trouble, subdivide([]float64{s.Lo, s.Hi}, n+8))
}
