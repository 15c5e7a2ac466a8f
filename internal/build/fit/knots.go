package fit

import (
	"math"
)

// placeKnots puts a neuron on each knot of a mesh, solves for the weights alone, and moves the knots until the
// errors between them agree. It needs no lucky start.
//
// An activation with a break, where its derivative of order p jumps, is like the truncated power max(z, 0)ᵖ there.
// Such neurons span the splines of degree p on the mesh, near enough. One with no break gives steps or bumps that
// overlap, which behave like splines of a high degree.
//
// A spline's error on a cell of width h is about C·hᵖ⁺¹, where C depends on F there. So a cell with the error e should
// become (e/goal)^(1/(p+1)) cells. Those numbers are the masses of a new density, and the next mesh cuts it into cells of
// equal mass. Repeating this evens out the errors, and brings the number of cells to what the goal needs.
func (s *curveSearch) placeKnots() {
	// Gentle slopes come nearer to true splines, but need larger weights, which rounding may forbid.
	const gentle, steep = 0.2, 1
	if !s.arithmetic.Narrow() {
		s.refineKnots(gentle)
	}
	if s.met() == nil {
		s.refineKnots(steep)
	}
}

func (s *curveSearch) refineKnots(steepness float64) {
	const (
		rounds        = 24
		maxBelowFloor = 3 // rounds in which rounding alone exceeds the tolerance; more neurons only raise it
		// Minimax rounds are worth their work once the mesh has settled, and the cost and the worst error are within so many tolerances.
		settledRound, nearCost, nearWorst = 2, 0.7, 3
		lawsonRounds, lawsonAim           = 5, 0.95
		// A fit that misses the tolerance is measured only if it takes the least error to this share.
		progress = 0.7
		// The cells aim for a share of the tolerance, which falls in each late round until a fit meets it.
		firstAim, lateRound, aimDecay = 0.9, 5, 0.85
		tooMany                       = 1.2 // times the most cells: evening out the errors will not save that many
	)
	degree := s.splineDegree()
	most := MaxCurveNeurons - 2*degree
	density := s.densityFor(degree, s.tolerance)
	aim, belowFloor := firstAim, 0
	for round := 0; round < rounds && belowFloor < maxBelowFloor && !s.budget.Spent(); round++ {
		n := min(int(density.mass())+2, most)
		// Once a fit meets the tolerance, go on only for a while, and to save a twentieth of its neurons.
		if met := s.met(); met != nil && (n+degree >= len(met.Weights)*19/20 || round > rounds/2) {
			return
		}
		// The error of a spline of even degree peaks a fifth of the way along a cell, and of an odd one halfway.
		knots := density.divide(n)
		grid := s.sample(subdivide(knots, 5+degree%2))
		m := s.newFit(s.onKnots(knots, degree, steepness), grid, nil, len(s.breaks) == 0)
		fit := m.Fit()
		if fit.Failed() {
			return
		}
		best := fit
		if round >= settledRound && fit.Cost < nearCost*s.tolerance && fit.Worst < nearWorst*s.tolerance {
			best = m.Minimax(lawsonRounds, lawsonAim*s.tolerance)
		}
		if best.Worst < max(s.tolerance, progress*s.closest().total()) {
			s.record(m, best)
		}

		residuals := fit.Residuals.Row(0)
		rounding := fit.Worst - magnitude(residuals)
		if rounding > s.tolerance {
			belowFloor++
		}
		if round >= lateRound && s.met() == nil {
			aim *= aimDecay
		}
		// The cells get what rounding leaves of the tolerance, but it is no use to go far below either.
		room := max(s.tolerance-rounding, s.tolerance/4, rounding/4)
		density = remesh(knots, grid.points, residuals, aim*room, degree)
		if n == most && density.mass() > tooMany*float64(n) {
			return
		}
	}
}

// smoothDegree is the degree of spline that an activation with no break is taken to match.
const smoothDegree = 5

// splineDegree returns the degree of the polynomial pieces whose errors fall as this activation's do.
func (c *Curve) splineDegree() int {
	if len(c.breaks) == 0 {
		return smoothDegree
	}
	return c.Activation.Smoothness() + 1
}

// remesh gives each cell the mass of the cells that it must become to meet the goal.
func remesh(knots, points, residuals []float64, goal float64, degree int) meshDensity {
	const (
		ownShare            = 0.9    // of a cell's error counts, however good its neighbours are
		leastMass, mostMass = 0.7, 3 // the law for the error holds only for a modest change of width
	)
	errors := make([]float64, len(knots)-1)
	k := 0
	for i, t := range points {
		for k < len(errors)-1 && t > knots[k+1] {
			k++
		}
		errors[k] = max(errors[k], math.Abs(residuals[i]))
	}
	density := newMeshDensity(knots[0])
	for k, own := range errors {
		// A cell's error depends on its neighbours too, and following it alone makes the mesh ragged.
		blended := (clampedAt(errors, k-1) + 2*own + clampedAt(errors, k+1)) / 4
		mass := math.Pow(max(blended, ownShare*own)/goal, 1/float64(degree+1))
		density.extend(knots[k+1], clamp(mass, leastMass, mostMass))
	}
	return density
}

// onKnots returns a unit for each inner knot, and some beyond the ends for the polynomial part.
// Each rises toward its nearer end, where it stays small.
func (c *Curve) onKnots(knots []float64, degree int, steepness float64) []unit {
	// With no break, a unit's argument changes by this much from one knot to the next: well under a bend, so that they overlap.
	stride := (0.2 + steepness/4) * c.bend
	var units []unit
	for k := 1; k < len(knots)-1; k++ {
		toEnd := c.Lo - knots[k]
		if c.Hi-knots[k] < -toEnd {
			toEnd = c.Hi - knots[k]
		}
		spacing := (knots[k+1] - knots[k-1]) / 2
		switch {
		case toEnd == 0 || spacing == 0:
		case len(c.breaks) > 0:
			units = append(units, unit{knots[k], steepness * c.bend / toEnd, c.breaks[0]})
		default:
			units = append(units, unit{knots[k], math.Copysign(stride/spacing, toEnd), 0})
		}
	}
	left, right := max(knots[1]-c.Lo, c.leastSpacing()), max(c.Hi-knots[len(knots)-2], c.leastSpacing())
	for j := 0.0; j < float64(degree); j++ {
		if len(c.breaks) > 0 {
			anchor, slope := c.Lo-j*c.width(), c.bend/c.width()/(j+1)
			units = append(units, unit{anchor, slope, c.breaks[0]}, unit{anchor, -slope, c.breaks[0]})
		} else {
			units = append(units, unit{c.Lo - j*left, stride / left, 0}, unit{c.Hi + j*right, -stride / right, 0})
		}
	}
	return units
}
