package fit

import (
	"math"
	"slices"
)

// starts returns fresh placements of n units.
func (s *search) starts(n int) [][]unit {
	starts := [][]unit{s.even(n, 0.3, 1), s.even(n, 0.7, -1), s.graded(n, 0.5), s.graded(n, 1.2)}
	if place, width := s.density.finest(); width < (s.Hi-s.Lo)/100 {
		starts = append(starts, s.nested(n, place, 0), s.nested(n, place, -1))
	} else {
		starts = append(starts, s.even(n, 0.5, 1), s.scattered(n))
	}
	return starts
}

// even spaces the units equally, a little beyond the ends. Steepness is the change of a unit's argument from
// one centre to the next, in bends.
func (s *search) even(n int, steepness, direction float64) []unit {
	units := make([]unit, n)
	width := s.Hi - s.Lo
	spacing := 1.2 * width / float64(n)
	for k := range units {
		centre := s.Lo - 0.1*width + spacing*(float64(k)+0.4+0.2*s.random.Float64())
		units[k] = unit{centre, direction * s.bend * max(steepness/spacing, 1.4/width), 0}
	}
	return units
}

// graded puts the units where the density asks, each as steep as its neighbours are near.
func (s *search) graded(n int, steepness float64) []unit {
	units := make([]unit, n)
	marks := s.density.divide(2 * n)
	direction := 1.0
	if marks[n]-s.Lo < s.Hi-marks[n] {
		direction = -1
	}
	for k := range units {
		spacing := max(marks[2*k+2]-marks[2*k], (s.Hi-s.Lo)*0x1p-100)
		units[k] = unit{marks[2*k+1], direction * s.bend * steepness / spacing, 0}
	}
	return units
}

// nested centres all units on a singular place, with slopes that grow geometrically and crowd at the gentle end.
func (s *search) nested(n int, place, shift float64) []unit {
	_, finest := s.density.finest()
	reach, direction := s.Hi-place, -1.0
	if place-s.Lo > reach {
		reach, direction = place-s.Lo, 1
	}
	// Few neurons cannot reach the finest scale.
	depth := min(math.Log(reach/finest), 6*math.Sqrt(float64(n)))
	units := make([]unit, n)
	for k := range units {
		slope := 0.7 / reach * math.Exp(depth*(1-math.Sqrt((float64(k)+0.5)/float64(n))))
		units[k] = unit{place, direction * s.bend * slope, shift * s.bend}
	}
	return units
}

func (s *search) scattered(n int) []unit {
	units := make([]unit, n)
	for k := range units {
		units[k] = s.randomUnit(s.density.at((float64(k)+s.random.Float64())/float64(n)), (s.Hi-s.Lo)/float64(n))
	}
	return units
}

// randomUnit bends near the place, over a distance of about the scale.
func (s *search) randomUnit(place, scale float64) unit {
	slope := s.bend / scale * math.Exp(s.random.NormFloat64()-0.5)
	return unit{place, math.Copysign(slope, s.random.NormFloat64()), s.bend * s.random.NormFloat64() / 2}
}

// resized returns n units: the given ones, less the least useful or with the most useful of some random ones.
func (s *search) resized(units []unit, n int, grid samples) []unit {
	units = slices.Clone(units)
	for len(units) != n {
		model := s.model(units, grid)
		solver := model.solver(grid.values, s.budget)
		if len(units) > n {
			losses := solver.Losses()[:len(units)]
			// Of many units several go at once, but no near neighbours, since each may be why the other is not missed.
			for range min(len(units)-n, 1+len(units)/24) {
				k := max(slices.Index(losses, slices.Min(losses)), 0)
				for j := max(k-3, 0); j < min(k+4, len(losses)); j++ {
					losses[j] = math.Inf(1)
				}
				units, losses = slices.Delete(units, k, k+1), slices.Delete(losses, k, k+1)
			}
			continue
		}
		const choices = 16
		residuals, response := solver.Fit().Residuals.Row(0), make([]float64, len(grid.points))
		worst := 0
		for i, r := range residuals {
			if math.Abs(r) > math.Abs(residuals[worst]) {
				worst = i
			}
		}
		var best unit
		bestGain := -1.0
		for k := range choices {
			i, reach := worst, 1<<(k/2)
			if k%2 == 1 {
				i = s.random.IntN(len(grid.points))
			}
			scale := (grid.points[min(i+reach, len(grid.points)-1)] - grid.points[max(i-reach, 0)]) / 2
			u := s.limited(s.randomUnit(grid.points[i], scale))
			s.respond(response, u, grid.points)
			if gain := solver.Gain(response, model.price(u)); gain > bestGain || k == 0 {
				best, bestGain = u, gain
			}
		}
		s.budget.Used += activationWork * choices * float64(len(response))
		units = append(units, best)
	}
	return units
}
