package audit

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

const (
	// candidatesPerPoint is how many random points are ranked for each one that is kept.
	candidatesPerPoint = 32
	// rankingWork limits the candidates times the network's weights, to some seconds.
	rankingWork = 20_000_000
	// halvings takes a segment of the box down to neighbouring floats.
	halvings = 54
	// segmentsPerPoint limits the search for a segment along which some neuron crosses a break.
	segmentsPerPoint = 8
)

// chooser draws points of the network's precision that a run bound speaks of.
type chooser struct {
	net       *network.Network
	layers    []network.Layer
	runs      *check.Runs
	lo, hi    []float64
	projector *enclose.Projector
	random    *rand.Rand
}

// Points returns up to count different points at which a runtime is most likely to break a run bound. They are, in about equal numbers:
//
//   - the given worst points, and corners and faces of the box, where values are largest and inputs may round outwards;
//   - points at which the network is furthest from the formula, so that the bound has least to spare;
//   - points at which the assumptions allow most rounding;
//   - points at which a neuron is at 0 or at a break of its activation, where kernels change their method or lose digits;
//   - points all over the box, some at very small distances from 0, to sweep each activation's range.
func Points(ctx context.Context, subject check.Subject, worst [][]float64, count int) ([][]float64, error) {
	runs, err := check.NewRuns(subject)
	if err != nil {
		return nil, err
	}
	c := &chooser{net: subject.Network, layers: subject.Network.Layers(), runs: runs, random: rand.New(rand.NewPCG(1, 1))}
	c.lo, c.hi = enclose.Sides(subject.Problem)
	c.projector = enclose.NewProjector(subject.Problem)
	share := count / 5

	points := slices.Clone(worst)
	for range share {
		points = append(points, c.onFace())
	}
	mostError, mostNoise, err := c.ranked(ctx, share)
	if err != nil {
		return nil, err
	}
	points = slices.Concat(points, mostError, mostNoise)
	for try, found := 0, 0; try < segmentsPerPoint*share && found < share && ctx.Err() == nil; try++ {
		pair := c.aroundBreak()
		points, found = append(points, pair...), found+len(pair)
	}
	points = c.distinct(points)
	for range count - len(points) {
		points = append(points, c.scattered())
	}
	points = c.distinct(points)
	return points[:min(len(points), count)], ctx.Err()
}

// distinct rounds the points, and drops those that come twice or that the claim does not cover. It keeps their order.
func (c *chooser) distinct(points [][]float64) [][]float64 {
	var kept, sorted [][]float64
	for _, point := range points {
		if len(point) != len(c.lo) {
			continue
		}
		point = c.rounded(point)
		place, seen := slices.BinarySearchFunc(sorted, point, slices.Compare)
		if _, covered := c.runs.At(point); covered && !seen {
			kept, sorted = append(kept, point), slices.Insert(sorted, place, point)
		}
	}
	return kept
}

// rounded returns a point of the precision near the given one, and in the domain if it can.
func (c *chooser) rounded(point []float64) []float64 {
	rounded := c.roundedInBox(point)
	// Rounding may take a point of the boundary outside again, so it is drawn in by ever more.
	for inset := 0x1p-50; inset < 1 && !c.projector.Holds(rounded); inset *= 16 {
		rounded = slices.Clone(point)
		c.projector.Move(rounded, 1-inset)
		rounded = c.roundedInBox(rounded)
	}
	return rounded
}

func (c *chooser) roundedInBox(point []float64) []float64 {
	rounded := make([]float64, len(point))
	for i, x := range point {
		rounded[i] = c.net.Precision().Round(min(max(x, c.lo[i]), c.hi[i]))
	}
	return rounded
}

// scattered returns a uniform point, except that a quarter of the coordinates are on a logarithmic scale about the value nearest to 0.
func (c *chooser) scattered() []float64 {
	const octaves = 40 // well past the 24 bits of a float32
	point := make([]float64, len(c.lo))
	for i := range point {
		share := c.random.Float64()
		point[i] = c.lo[i]*(1-share) + c.hi[i]*share
		if c.random.IntN(4) == 0 {
			origin := min(max(0, c.lo[i]), c.hi[i])
			point[i] = origin + math.Ldexp(point[i]-origin, -c.random.IntN(octaves))
		}
	}
	if c.projector != nil {
		c.projector.Scatter(point, c.random.IntN(math.MaxInt32))
	}
	return c.rounded(point)
}

// onFace returns a point with most of its coordinates at an end.
func (c *chooser) onFace() []float64 {
	point := c.scattered()
	for i, x := range point {
		point[i] = []float64{c.lo[i], c.hi[i], c.lo[i], c.hi[i], x}[c.random.IntN(5)]
	}
	return point
}

// ranked returns the random points with the largest errors, and those with the most noise, with an equal number for each output.
func (c *chooser) ranked(ctx context.Context, count int) (mostError, mostNoise [][]float64, err error) {
	type candidate struct {
		point []float64
		run   check.Run
	}
	var candidates []candidate
	for range min(candidatesPerPoint*count, count+rankingWork/(1+c.net.Size().Nonzeros)) {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		point := c.scattered()
		if run, covered := c.runs.At(point); covered {
			candidates = append(candidates, candidate{point, run})
		}
	}
	outputs := min(c.net.Outputs(), count)
	best := func(score func(check.Run) float64) (points [][]float64) {
		slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(score(b.run), score(a.run)) })
		for _, candidate := range candidates[:min(count/outputs, len(candidates))] {
			points = append(points, candidate.point)
		}
		return points
	}
	for o := range outputs {
		mostError = append(mostError, best(func(r check.Run) float64 { return r.Network[o].Sub(r.Formula[o]).Mag() })...)
		mostNoise = append(mostNoise, best(func(r check.Run) float64 { return r.Noise[o] })...)
	}
	return mostError, mostNoise, nil
}

// aroundBreak returns two points, close together, between which a random neuron crosses 0 or a break of its activation.
// It bisects a random segment, and returns nothing if the neuron is on one side at both ends.
func (c *chooser) aroundBreak() [][]float64 {
	l := c.random.IntN(len(c.layers))
	neuron := c.random.IntN(len(c.layers[l].Neurons))
	levels := append([]float64{0}, sigma.Func(c.layers[l].Activation).Breaks()...)
	level := levels[c.random.IntN(len(levels))]
	above := func(point []float64) bool { return c.sums(point, l)[neuron] > level }

	a, b := c.scattered(), c.scattered()
	side := above(a)
	if above(b) == side {
		return nil
	}
	for range halvings {
		middle := make([]float64, len(a))
		for i := range middle {
			middle[i] = c.net.Precision().Round(a[i]/2 + b[i]/2)
		}
		if above(middle) == side {
			a = middle
		} else {
			b = middle
		}
	}
	return [][]float64{a, b}
}

// sums returns the arguments of the activations of one layer.
func (c *chooser) sums(point []float64, layer int) []float64 {
	values := point
	for l, current := range c.layers[:layer+1] {
		next := make([]float64, len(current.Neurons))
		for i, neuron := range current.Neurons {
			next[i] = neuron.Bias
			for _, w := range neuron.Weights {
				next[i] += w.Value * values[w.From]
			}
		}
		if l < layer {
			sigma.Func(current.Activation).Apply(next[:len(next)-current.Skips])
		}
		values = next
	}
	return values
}
