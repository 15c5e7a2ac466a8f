package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/network"
)

// placeKnots is the search that needs no luck: it puts a neuron on each knot of a mesh, solves for the weights
// alone, and moves the knots until the errors between them agree. An activation with a break spans the
// splines on that mesh, near enough; one without gives bumps that overlap.
func (s *search) placeKnots() {
	// Gentle slopes come nearer to true splines, but need larger weights, which rounding may forbid.
	if s.Precision == network.Float64 {
		s.refineKnots(0.2)
	}
	if s.smallest(s.tolerance) == nil {
		s.refineKnots(1)
	}
}

func (s *search) refineKnots(steepness float64) {
	const rounds = 24
	degree := s.splineDegree()
	most := MaxCurveNeurons - 2*degree
	density, aim := s.survey(degree, s.tolerance), 0.9
	for round, drowned := 0, 0; round < rounds && drowned < 3 && !s.budget.Spent(); round++ {
		n := min(int(density.mass())+2, most)
		if met := s.smallest(s.tolerance); met != nil && (n+degree >= len(met.Weights)*19/20 || round > rounds/2) {
			return
		}
		// The error of a spline of even degree peaks a fifth of the way along a cell, and of an odd one halfway.
		knots := density.divide(n)
		grid := s.sample(subdivide(knots, 5+degree%2))
		model := &shallow{curve: s.Curve, start: s.onKnots(knots, degree, steepness), points: grid.points, fixed: true}
		if len(s.Activation.Breaks()) == 0 {
			model.thrift = s.thrift
		}
		solver := model.solver(grid.values, s.budget)
		fit := solver.Fit()
		if math.IsInf(fit.Worst, 1) {
			return
		}
		best := fit
		if round >= 2 && fit.Cost < 0.7*s.tolerance && fit.Worst < 3*s.tolerance {
			best = solver.Level(5, 0.95*s.tolerance)
		}
		if best.Worst < max(s.tolerance, 0.7*s.closest().total()) {
			s.record(model, best)
		}

		residuals := fit.Residuals.Row(0)
		price := fit.Worst - max(slices.Max(residuals), -slices.Min(residuals))
		if price > s.tolerance {
			drowned++ // by rounding, which more neurons only raise
		}
		if round >= 5 && s.smallest(s.tolerance) == nil {
			aim *= 0.85
		}
		density = remesh(knots, grid.points, residuals, aim*max(s.tolerance-price, s.tolerance/4, price/4), degree)
		if n == most && density.mass() > 1.2*float64(n) {
			return
		}
	}
}

// splineDegree returns the degree of the polynomial pieces whose errors fall as this activation's do.
func (c *Curve) splineDegree() int {
	if len(c.Activation.Breaks()) == 0 {
		return 5
	}
	return c.Activation.Smoothness() + 1
}

// remesh gives each cell the mass of the cells that it must become to meet the goal.
func remesh(knots, points, residuals []float64, goal float64, degree int) ruler {
	errors := make([]float64, len(knots)-1)
	k := 0
	for i, t := range points {
		for k < len(errors)-1 && t > knots[k+1] {
			k++
		}
		errors[k] = max(errors[k], math.Abs(residuals[i]))
	}
	density := newRuler(knots[0])
	for k, own := range errors {
		// A cell's error depends on its neighbours too, and following it alone makes the mesh ragged.
		blended := (errors[max(k-1, 0)] + 2*own + errors[min(k+1, len(errors)-1)]) / 4
		mass := math.Pow(max(blended, 0.9*own)/goal, 1/float64(degree+1))
		density.extend(knots[k+1], min(max(mass, 0.7), 3))
	}
	return density
}

// onKnots returns a unit for each inner knot, and some beyond the ends for the polynomial part.
// Each rises toward its nearer end, where it stays small.
func (c *Curve) onKnots(knots []float64, degree int, steepness float64) []unit {
	overlap := 0.2 + steepness/4
	var units []unit
	breaks, width := c.Activation.Breaks(), c.Hi-c.Lo
	for k := 1; k < len(knots)-1; k++ {
		toEnd := c.Lo - knots[k]
		if c.Hi-knots[k] < -toEnd {
			toEnd = c.Hi - knots[k]
		}
		switch spacing := (knots[k+1] - knots[k-1]) / 2; {
		case toEnd == 0 || spacing == 0:
		case len(breaks) > 0:
			units = append(units, unit{knots[k], steepness * c.bend / toEnd, breaks[0]})
		default:
			units = append(units, unit{knots[k], math.Copysign(overlap*c.bend/spacing, toEnd), 0})
		}
	}
	for j := range degree {
		if len(breaks) > 0 {
			slope := c.bend / width / float64(j+1)
			units = append(units, unit{c.Lo - float64(j)*width, slope, breaks[0]}, unit{c.Lo - float64(j)*width, -slope, breaks[0]})
		} else {
			left, right := knots[1]-c.Lo, c.Hi-knots[len(knots)-2]
			left, right = max(left, width*0x1p-100), max(right, width*0x1p-100)
			units = append(units, unit{c.Lo - float64(j)*left, overlap * c.bend / left, 0}, unit{c.Hi + float64(j)*right, -overlap * c.bend / right, 0})
		}
	}
	return units
}
