package fit

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// CurveRequest describes a function of one variable, to be matched by one hidden layer.
type CurveRequest struct {
	F      func(t float64) float64 // called only from Lo to Hi
	Lo, Hi float64
	Points []float64 // places that show F's spikes, kinks and singular ends; may be nil
	// Room, if set, is the factor by which the error at t may exceed the tolerance. It is at least 1. Errors are divided by it.
	Room       func(t float64) float64
	Activation sigma.Func
	Precision  network.Precision
	MaxWeight  float64 // limits Weights, Slopes and Biases, but not Offset; 0 means no limit
	Seed       uint64
}

// Sum is Offset + Σ Weights[k]·σ(Slopes[k]·t + Biases[k]).
type Sum struct {
	Offset                  float64
	Weights, Slopes, Biases []float64
	Error                   float64 // the largest distance from F, sampled densely
	Rounding                float64 // an estimate of what the checker adds for running in the precision
}

func (s Sum) total() float64 { return s.Error + s.Rounding }

// MaxCurveNeurons is the most neurons in a Sum.
const MaxCurveNeurons = 640

// Curve fits one function at any tolerance, and remembers its fits. It serves one goroutine.
type Curve struct {
	CurveRequest
	neuronKind
	breaks []float64 // the activation's
	spread float64   // half the range of F
	known  samples   // an even grid, and the request's Points
	random *rand.Rand

	best  map[int]*candidate // by the number of neurons
	tried map[int]float64    // the tolerance for which each size was last started afresh
	asked []float64          // the tolerances searched for
}

// samples holds F at rising points.
type samples struct{ points, values []float64 }

// weightsAt returns the factor on the error at each point, or nil if all are 1.
func (c *Curve) weightsAt(points []float64) (weights []float64) {
	if c.Room == nil {
		return nil
	}
	for _, t := range points {
		weights = append(weights, 1/c.Room(t))
	}
	return weights
}

// weigh multiplies values by weights, which may be nil.
func weigh(values, weights []float64) {
	for i, w := range weights {
		values[i] *= w
	}
}

// candidate is a measured Sum.
type candidate struct {
	Sum
	units []unit
	peaks []float64 // where the error is greatest
}

// NewCurve prepares to fit a function.
func NewCurve(request CurveRequest) *Curve {
	c := &Curve{
		CurveRequest: request,
		neuronKind:   kindOf(request.Activation, request.Precision),
		breaks:       request.Activation.Breaks(),
		random:       rand.New(rand.NewPCG(request.Seed, 1)),
		best:         map[int]*candidate{}, tried: map[int]float64{},
	}
	c.known = c.sample(c.evenPoints(probePoints), c.Points)
	constant := Sum{Error: inf}
	if len(c.known.values) > 0 {
		least, most := slices.Min(c.known.values), slices.Max(c.known.values)
		c.spread = most/2 - least/2
		if c.spread < inf {
			constant = c.measure(nil, []float64{least + c.spread}, c.known).Sum
		}
	}
	c.best[0] = &candidate{Sum: constant}
	return c
}

func (c *Curve) width() float64 { return c.Hi - c.Lo }

// evenPoints returns the ends of so many equal cells.
func (c *Curve) evenPoints(cells int) []float64 { return subdivide([]float64{c.Lo, c.Hi}, cells) }

// leastSpacing keeps slopes finite where two knots coincide.
func (c *Curve) leastSpacing() float64 { return c.width() * 0x1p-100 }

// sample evaluates F at those of the points that lie in the interval.
func (c *Curve) sample(sets ...[]float64) samples {
	points := slices.DeleteFunc(slices.Concat(sets...), func(t float64) bool { return !(c.Lo <= t && t <= c.Hi) })
	slices.Sort(points)
	s := samples{points: slices.Compact(points)}
	for _, t := range s.points {
		s.values = append(s.values, c.F(t))
	}
	return s
}

// Within returns the Sum with the fewest neurons found whose Error and Rounding total at most the tolerance.
// If it finds none, it returns the one with the least total, and false.
func (c *Curve) Within(ctx context.Context, tolerance float64) (Sum, bool) {
	if c.worthSearching(tolerance) {
		// A tolerance under the rounding of F's own values would only waste the search.
		floor := 4 * (c.best[0].Rounding + c.spread*c.roundoff)
		newCurveSearch(ctx, c, max(tolerance, floor)).run()
		if ctx.Err() == nil {
			c.asked = append(c.asked, tolerance)
		}
	}
	found := c.smallest(tolerance)
	if found == nil {
		return c.closest().clone(), false
	}
	return found.clone(), true
}

func (s Sum) clone() Sum {
	s.Weights, s.Slopes, s.Biases = slices.Clone(s.Weights), slices.Clone(s.Slopes), slices.Clone(s.Biases)
	return s
}

// worthSearching reports false if a constant will do, if F is not finite, or if an earlier search has settled the matter.
func (c *Curve) worthSearching(tolerance float64) bool {
	const tighter, looser = 2, 1.1 // within these factors of an earlier tolerance, a new search seldom saves a neuron
	if !(tolerance > 0 && c.best[0].total() > tolerance && c.best[0].total() < inf && c.spread > 0) {
		return false
	}
	met := c.smallest(tolerance) != nil
	return !slices.ContainsFunc(c.asked, func(before float64) bool {
		if met {
			return before <= tighter*tolerance && tolerance <= looser*before
		}
		return tolerance <= before && c.smallest(before) == nil
	})
}

// smallest returns the fit with the fewest neurons that meets the tolerance, or nil.
func (c *Curve) smallest(tolerance float64) *candidate {
	for n := range MaxCurveNeurons + 1 {
		if found := c.best[n]; found != nil && found.total() <= tolerance {
			return found
		}
	}
	return nil
}

// closest returns the fit with the least error.
func (c *Curve) closest() *candidate {
	closest := c.best[0]
	for n := range MaxCurveNeurons + 1 {
		if found := c.best[n]; found != nil && found.total() < closest.total() {
			closest = found
		}
	}
	return closest
}

func (c *Curve) remember(found *candidate) {
	n := len(found.Weights)
	if n <= MaxCurveNeurons && found.total() < inf && (c.best[n] == nil || found.total() < c.best[n].total()) {
		c.best[n] = found
	}
}
