package structural

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// rangeSampler guesses the ranges of terms from their values at some points. That takes a thousandth of the time of a proof.
type rangeSampler struct {
	problem   *formula.Problem
	box       []interval.Interval
	projector *enclose.Projector
	known     map[formula.ID]interval.Interval
}

func newRangeSampler(problem *formula.Problem) *rangeSampler {
	return &rangeSampler{problem, enclose.DomainBox(problem), enclose.NewProjector(problem), map[formula.ID]interval.Interval{}}
}

// of returns about the least and greatest values of a term. It takes the best of some corners and inner points, and climbs from there.
func (s *rangeSampler) of(id formula.ID) interval.Interval {
	const points = 128
	if hull, sampled := s.known[id]; sampled {
		return hull
	}
	g := s.problem.Graph
	inputs := slices.DeleteFunc(g.Cone([]formula.ID{id}, nil), func(id formula.ID) bool { return g.Nodes[id].Op != formula.Input })
	// In more inputs, moving points into the domain would take quadratic work. A guess on the box is only wider.
	const maxProjectedInputs = 16
	var projector *enclose.Projector
	if s.projector != nil && len(s.box) <= maxProjectedInputs {
		projector, inputs = s.projector, s.problem.InputIDs()
	}
	evaluator, x := g.Evaluator([]formula.ID{id}, inputs), make([]float64, len(inputs))
	// A point is given by its share of each side.
	at := func(shares []float64) float64 {
		for i, input := range inputs {
			x[i] = (1-shares[i])*s.box[input].Lo + shares[i]*s.box[input].Hi
		}
		projector.Pull(x)
		return evaluator.First(x...)
	}
	random := rand.New(rand.NewPCG(1, 2))
	hull := interval.EmptyHull
	shares, lowest, highest := make([]float64, len(x)), make([]float64, len(x)), make([]float64, len(x))
	for k := range points {
		for i := range shares {
			shares[i] = random.Float64()
			if k%2 == 0 {
				shares[i] = math.Round(shares[i])
			}
		}
		value := at(shares)
		if value < hull.Lo {
			hull.Lo = value
			copy(lowest, shares)
		}
		if value > hull.Hi {
			hull.Hi = value
			copy(highest, shares)
		}
	}
	hull = interval.Interval{Lo: -climb(func(shares []float64) float64 { return -at(shares) }, lowest), Hi: climb(at, highest)}
	if !(hull.Lo <= hull.Hi) {
		hull = interval.Entire()
	}
	s.known[id] = hull
	return hull
}

// climb returns the greatest value that it finds by moving a point of the unit cube along the axes, in steps that halve.
func climb(f func([]float64) float64, point []float64) float64 {
	const leastStep = 0x1p-12
	best := f(point)
	for step := 1.0; step >= leastStep; step /= 2 {
		for i, from := range point {
			for _, to := range [...]float64{max(from-step, 0), min(from+step, 1)} {
				kept := point[i]
				if to == from {
					continue
				}
				point[i] = to
				if value := f(point); value > best {
					best = value
				} else {
					point[i] = kept
				}
			}
		}
	}
	return best
}

// guess returns the range that a search would about prove: a little more than the samples, but with their sign if that is clear.
func (s *rangeSampler) guess(id formula.ID) interval.Interval {
	const (
		margin   = 0.002 // as a share of the width
		signRoom = 0.98
	)
	seen := s.of(id)
	guess := seen.Widen(margin * seen.Width())
	switch {
	case !seen.IsFinite():
		return interval.Entire()
	case !isClearOfZero(seen):
	case seen.Lo > 0:
		guess.Lo = max(guess.Lo, signRoom*seen.Lo)
	default:
		guess.Hi = min(guess.Hi, signRoom*seen.Hi)
	}
	return guess
}

// isClearOfZero reports whether some values stay so far from 0 that a search in several variables may prove their sign.
func isClearOfZero(seen interval.Interval) bool {
	const clearance = 1e-6 // as a share of their size
	return seen.Mig() > clearance*seen.Mag()
}
