package fit

import (
	"math"
	"slices"
)

// starts returns fresh placements of n units. No one kind suits every function, so they differ in spacing and steepness.
// Steepness is the change of a unit's argument from one centre to the next, in bends.
func (s *curveSearch) starts(n int) [][]unit {
	const singular = 100 // a cell that is so many times narrower than the interval marks a singular place
	starts := [][]unit{s.even(n, 0.3, 1), s.even(n, 0.7, -1), s.graded(n, 0.5), s.graded(n, 1.2)}
	if place, width := s.density.finest(); width < s.width()/singular {
		return append(starts, s.nested(n, place, width, 0), s.nested(n, place, width, -1))
	}
	return append(starts, s.even(n, 0.5, 1), s.scattered(n))
}

// even spaces the units equally, a little beyond the ends.
func (s *curveSearch) even(n int, steepness, direction float64) []unit {
	const (
		overhang   = 0.1 // of the interval, at each end
		jitter     = 0.2 // of the spacing, to break the symmetry
		leastBends = 1.4 // across the interval: gentler units are nearly linear, and so nearly alike
	)
	units := make([]unit, n)
	spacing := (1 + 2*overhang) * s.width() / float64(n)
	for k := range units {
		centre := s.Lo - overhang*s.width() + spacing*(float64(k)+(1-jitter)/2+jitter*s.random.Float64())
		units[k] = unit{centre, direction * s.bend * max(steepness/spacing, leastBends/s.width()), 0}
	}
	return units
}

// graded puts the units where the density asks, each as steep as its neighbours are near.
func (s *curveSearch) graded(n int, steepness float64) []unit {
	units := make([]unit, n)
	marks := s.density.divide(2 * n)
	direction := 1.0
	if marks[n]-s.Lo < s.Hi-marks[n] {
		direction = -1
	}
	for k := range units {
		spacing := max(marks[2*k+2]-marks[2*k], s.leastSpacing())
		units[k] = unit{marks[2*k+1], direction * s.bend * steepness / spacing, 0}
	}
	return units
}

// nested centres all units on a singular place, with slopes that grow geometrically and crowd at the gentle end.
func (s *curveSearch) nested(n int, place, finest, shift float64) []unit {
	const (
		gentlest = 0.7 // bends between the place and the farther end
		// The slopes span at most exp(depthRate·√n), as the poles of the best rational approximations to a root do.
		depthRate = 6
	)
	reach, direction := s.Hi-place, -1.0
	if place-s.Lo > reach {
		reach, direction = place-s.Lo, 1
	}
	depth := min(math.Log(reach/finest), depthRate*math.Sqrt(float64(n)))
	units := make([]unit, n)
	for k := range units {
		slope := gentlest / reach * math.Exp(depth*(1-math.Sqrt((float64(k)+0.5)/float64(n))))
		units[k] = unit{place, direction * s.bend * slope, shift * s.bend}
	}
	return units
}

// scattered puts a random unit in each of n cells of equal mass.
func (s *curveSearch) scattered(n int) []unit {
	units := make([]unit, n)
	for k := range units {
		units[k] = s.randomUnit(s.density.at((float64(k)+s.random.Float64())/float64(n)), s.width()/float64(n))
	}
	return units
}

// randomUnit bends near the place, over a distance of about the scale.
func (s *curveSearch) randomUnit(place, scale float64) unit {
	slope := s.bend / scale * math.Exp(s.random.NormFloat64()-0.5)
	return unit{place, math.Copysign(slope, s.random.NormFloat64()), s.bend * s.random.NormFloat64() / 2}
}

// resized returns n units: the given ones, less the least useful or with the most useful of some random ones.
func (s *curveSearch) resized(units []unit, n int, grid samples) []unit {
	units = slices.Clone(units)
	for len(units) != n {
		m := s.freeFit(units, grid)
		if len(units) > n {
			units = withoutLeastUseful(units, m.Losses()[:len(units)], min(len(units)-n, 1+len(units)/manyUnits))
		} else {
			units = append(units, s.mostUseful(m))
		}
	}
	return units
}

// withoutLeastUseful deletes count units, but no near neighbours, since each may be why the other is not missed.
func withoutLeastUseful(units []unit, losses []float64, count int) []unit {
	const near = 3
	for range count {
		k := argMin(losses)
		for j := max(k-near, 0); j <= min(k+near, len(losses)-1); j++ {
			losses[j] = inf
		}
		units, losses = slices.Delete(units, k, k+1), slices.Delete(losses, k, k+1)
	}
	return units
}

// mostUseful returns the random unit that would lower a fit's cost most. At each of several widths, which double,
// it tries one at the worst point and one anywhere.
func (s *curveSearch) mostUseful(m *curveFit) (best unit) {
	const choices = 16
	residuals, values := m.Fit().Residuals.Row(0), make([]float64, len(m.points))
	worst := 0
	for i, r := range residuals {
		if math.Abs(r) > math.Abs(residuals[worst]) {
			worst = i
		}
	}
	var bestGain float64
	for k := range choices {
		i, reach := worst, 1<<(k/2)
		if k%2 == 1 {
			i = s.random.IntN(len(m.points))
		}
		scale := (clampedAt(m.points, i+reach) - clampedAt(m.points, i-reach)) / 2
		u := s.limited(s.randomUnit(m.points[i], scale))
		s.evaluate(values, u, m.points)
		weigh(values, m.weights)
		if gain := m.Gain(values, m.penalty(u)); k == 0 || gain > bestGain {
			best, bestGain = u, gain
		}
	}
	s.budget.Used += activationWork * choices * float64(len(values))
	return best
}
