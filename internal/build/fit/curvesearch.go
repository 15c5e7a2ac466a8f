package fit

import (
	"context"
	"math"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// curveSearch looks for the fewest neurons at one tolerance. It has two ways to fit.
//
// A free fit moves every neuron's place and slope. With a smooth activation its error can fall exponentially in the number of
// neurons, but it has many poor local minima, and a step's work grows as the cube of that number. A fit on knots (knots.go)
// fixes the neurons on a mesh and solves for the weights alone. It is reliable at any size, but its error falls only as a power.
//
// The search has three stages, each with its own work:
//
//  1. If the activation has a break, fit on knots. That is often the best there is, and it caps the sizes worth trying.
//  2. Try free fits of rising sizes, each from the last one and from fresh starts. If the activation has no break and these
//     all miss the tolerance, fall back on knots.
//  3. Remove neurons from the smallest fit that meets the tolerance, for as long as a free fit of the rest still does.
//
// Every fit that is measured goes into the Curve's table of the best fit of each size, from which the answer is read.
type curveSearch struct {
	*Curve
	tolerance float64
	budget    *optimize.Budget
	density   meshDensity
	dense     samples   // on which fits are measured
	hard      []float64 // places where a fit was worse than its grid showed
}

// manyUnits is the size past which fresh starts cost more than they gain.
const manyUnits = 24

func newCurveSearch(ctx context.Context, c *Curve, tolerance float64) *curveSearch {
	const (
		loosest       = 100 // the mesh shows F to one part in so many, even if the tolerance is looser
		pointsPerCell = 12  // twice the extrema of the error of a polynomial on that cell
	)
	c.regularisation = regularisationShare * tolerance / c.spread
	if c.MaxWeight > 0 {
		c.weightPenalty = weightPenaltyShare * tolerance / c.MaxWeight
	}
	density := c.densityFor(smoothDegree, min(tolerance, c.spread/loosest+0x1p-1000)) // never 0
	return &curveSearch{
		Curve: c, tolerance: tolerance, budget: &optimize.Budget{Context: ctx}, density: density,
		dense: c.sample(c.known.points, subdivide(density.ends, pointsPerCell)),
	}
}

// met returns the smallest fit so far that meets the tolerance, or nil.
func (s *curveSearch) met() *candidate { return s.smallest(s.tolerance) }

func (s *curveSearch) run() {
	const (
		knotWork, growWork, pruneWork = 2e10, 6e9, 4e9
		// At these shares of the spread, an error or a tolerance is near rounding. More work seldom gets past that.
		tinyError, tinyTolerance = 1e-8, 1e-9
	)
	stage := func(work float64, run func()) {
		s.budget.Limit = s.budget.Used + work
		run()
	}
	if len(s.breaks) > 0 {
		stage(knotWork, s.placeKnots)
	}
	stage(growWork, s.tryRisingSizes)
	if len(s.breaks) == 0 && s.met() == nil {
		work := knotWork
		if s.closest().total() < tinyError*s.spread {
			work /= 10
		}
		stage(work, s.placeKnots)
	}
	work := pruneWork
	if s.tolerance < tinyTolerance*s.spread {
		work /= 4
	}
	stage(work, s.prune)
}

// tryRisingSizes makes ever larger free fits, until one is enough or more neurons stop helping.
func (s *curveSearch) tryRisingSizes() {
	const (
		largest = 100 // past this a free fit is too slow
		// A size stalls unless it takes the error to this share of the last, or the fit is still too rough to show F's shape.
		maxStalls, progress, roughShare = 4, 0.8, 10
		// The error's order of convergence is measured from the last early size, once the sizes are far enough apart.
		earlySize, lateSize = 5, 9
		alwaysWorthTrying   = 40 // neurons, or a third of what the knots took
		// The size grows by a share, which rises with each factor of e that the error has yet to fall.
		leastGrowth, growthPerFactor, mostGrowth = 0.05, 0.06, 0.5
		penaltyGrowth                            = 1.5
	)
	toBeat := MaxCurveNeurons
	if met := s.met(); met != nil {
		toBeat = len(met.Weights)
	}
	last, early := s.best[0], s.best[0]
	stalls := 0
	for n := 1; n < min(toBeat, largest) && stalls < maxStalls && !s.budget.Spent(); {
		found := s.fitSize(n, last)
		if found == nil {
			return
		}
		total := found.total()
		if total <= s.tolerance {
			// Where MaxWeight has forced copies of neurons, more distinct ones with smaller weights may be fewer in all.
			toBeat = min(toBeat, len(found.Weights))
			s.weightPenalty *= penaltyGrowth
			n++
			continue
		}
		excess := total / s.tolerance
		if n <= earlySize {
			early = found
		} else if n >= lateSize && len(s.breaks) > 0 {
			// With a break the error may fall only as a power of n, and then the knots have done as well.
			order := math.Log(early.total()/total) / math.Log(float64(n)/float64(max(len(early.units), 1)))
			needed := float64(n) * math.Pow(excess, 1/max(order, float64(s.splineDegree()+2)))
			if needed > float64(max(alwaysWorthTrying, toBeat/3)) {
				return
			}
		}
		stalls++
		if total < progress*last.total() || found.Error > s.spread/roughShare {
			stalls = 0
		}
		if total < last.total() || len(last.units) < n/2 {
			last = found
		}
		n += max(1, int(float64(n)*min(mostGrowth, growthPerFactor*math.Log(excess)+leastGrowth)))
	}
}

// prune removes neurons from the smallest fit: an eighth of them at a time, and half as many after each failure.
func (s *curveSearch) prune() {
	const largest, largestSpline = 150, 48 // past these a free fit is too slow, or gains too little on the knots
	met := s.met()
	if met == nil || len(met.units) > largest || len(met.units) > largestSpline && len(s.breaks) > 0 {
		return
	}
	drop := max(len(met.units)/8, 1)
	for drop > 0 && drop < len(met.units) && !s.budget.Spent() {
		s.fitSize(len(met.units)-drop, met)
		if smaller := s.met(); len(smaller.Weights) < len(met.Weights) {
			met = smaller
		} else {
			drop /= 2
		}
	}
}

// fitSize makes a free fit of n neurons, from several fresh starts and from a fit of another size.
func (s *curveSearch) fitSize(n int, other *candidate) *candidate {
	const (
		sameTolerance = 4   // within this factor, the fresh starts would end where they did before
		nearMiss      = 2   // tolerances: a known fit that is worse is not worth more steps
		steepness     = 0.6 // of the one fresh start that a large fit gets
	)
	before, known := s.tried[n], s.best[n]
	fresh := before < s.tolerance/sameTolerance || before > sameTolerance*s.tolerance
	growing := len(other.units) < n
	if known != nil && !fresh && growing && known.total() > nearMiss*s.tolerance {
		return known
	}
	grid := s.grid(n)
	starts := [][]unit{s.resized(other.units, n, grid)}
	if known != nil {
		starts = append(starts, known.units)
	}
	if n > manyUnits && growing {
		starts = append(starts, s.graded(n, steepness))
	} else if n <= manyUnits && fresh {
		starts = append(starts, s.starts(n)...)
		s.tried[n] = s.tolerance
	}
	var fits []*curveFit
	for _, start := range starts {
		fits = append(fits, s.freeFit(start, grid))
	}
	return s.finish(s.bestOf(fits))
}

// bestOf picks a fit by successive halving: all take some steps, the worse half is dropped, and the steps double.
func (s *curveSearch) bestOf(fits []*curveFit) *curveFit {
	const (
		firstSteps, winnerSteps = 4, 20
		promising, extraSteps   = 10, 100 // a winner whose cost is within so many tolerances gets these steps more
	)
	goal := gridAim * s.tolerance
	for steps := firstSteps; len(fits) > 1; steps *= 2 {
		for _, m := range fits {
			if m.Descend(steps, goal).Worst <= goal {
				return m
			}
		}
		sortBy(fits, func(m *curveFit) float64 { return m.Fit().Cost })
		fits = fits[:(len(fits)+1)/2]
	}
	if fits[0].Descend(winnerSteps, goal).Cost < promising*s.tolerance {
		fits[0].Descend(extraSteps, goal)
	}
	return fits[0]
}

// gridAim is the share of the tolerance that a fit aims for on its grid. The error between the points is a little larger.
const gridAim = 0.98

// finish runs minimax rounds if the tolerance is in reach, and measures the fit. Where that is worse than its grid
// showed, the grid gains the worst places and the fit goes on, with a lower aim. It returns nil if the fit is not finite.
func (s *curveSearch) finish(m *curveFit) (best *candidate) {
	const (
		rounds, lawsonRounds, steps = 4, 40, 5
		aimStep                     = 0.02
		// If the true error is this many times the grid's, later grids get the highest peaks too.
		poorGrid, keptPeaks = 1.3, 4
		veryPoorGrid        = 2 // and then even a fit that misses on its grid goes on
	)
	for round := range rounds {
		fit := m.Fit()
		if fit.Cost < s.tolerance {
			fit = m.Minimax(lawsonRounds, (gridAim-aimStep*float64(round))*s.tolerance)
		}
		if fit.Failed() {
			break
		}
		found := s.record(m, fit)
		total := found.total()
		if best == nil || total < best.total() {
			best = found
		}
		if total <= s.tolerance || fit.Worst > s.tolerance && total < veryPoorGrid*fit.Worst || s.budget.Spent() {
			break
		}
		if total > poorGrid*fit.Worst {
			s.hard = append(s.hard, found.peaks[:min(len(found.peaks), keptPeaks)]...)
		}
		m = s.freeFit(m.units(fit.Params), s.sample(m.points, found.peaks))
		m.Descend(steps, 0)
	}
	return best
}

// record measures a fit, on at least twice the points of its grid, and remembers it.
func (s *curveSearch) record(m *curveFit, fit optimize.Fit) *candidate {
	const pointsPerPeak = 20 // what closing in on one takes, as a rule
	dense := s.dense
	if len(dense.points) < 2*len(m.points) {
		dense = s.sample(dense.points, subdivide(m.points, 2))
	}
	found := s.measure(m.units(fit.Params), fit.Coefficients.Row(0), dense)
	s.budget.Used += activationWork * float64((len(m.start)+2)*(len(dense.points)+pointsPerPeak*len(found.peaks)))
	s.remember(found)
	return found
}

// grid returns the points on which to fit n neurons. Most follow the density, and crowd toward the ends, halfway to
// Chebyshev's points. The mesh's own points, the hard places and a few even ones are added.
func (s *curveSearch) grid(n int) samples {
	const perNeuron, spare, spareEven = 7, 24, 8 // a neuron has three unknowns, and each swing of the error needs two points
	points := make([]float64, perNeuron*n+spare)
	for i := range points {
		share := float64(i) / float64(len(points)-1)
		points[i] = s.density.at((share + chebyshev(math.Pi*share)) / 2)
	}
	ends := s.density.ends
	if len(ends) > 2*len(points) {
		ends = nil
	}
	return s.sample(points, ends, s.hard, s.evenPoints(n+spareEven))
}
