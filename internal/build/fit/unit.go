package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// unit is the neuron σ(slope·(t − anchor) + shift). The anchor lies where the neuron bends, so that
// a change of slope does not also move it.
type unit struct{ anchor, slope, shift float64 }

func (u unit) at(t float64) float64 { return u.slope*(t-u.anchor) + u.shift }

// limited returns u with its slope and bias within MaxWeight, bending at the same place.
func (c *Curve) limited(u unit) unit {
	if size := max(math.Abs(u.slope), math.Abs(u.at(0))); c.MaxWeight > 0 && size > c.MaxWeight {
		shrink := c.MaxWeight / size * (1 - limitMargin)
		u.slope, u.shift = u.slope*shrink, u.shift*shrink
	}
	return u
}

// rounding estimates the rounding that each unit of a neuron's output weight brings to a sum of n neurons,
// as the checker will bound it. It also returns the neuron's largest value.
func (c *Curve) rounding(u unit, n int) (rounding, size float64) {
	f := c.Activation
	lo, hi := min(u.at(c.Lo), u.at(c.Hi)), max(u.at(c.Lo), u.at(c.Hi))
	if max(-lo, hi) > f.Reach(c.arithmetic)/2 {
		return inf, 0
	}
	steepest := 0.0
	// The activations are largest and steepest at an end, or near one of these places.
	for _, z := range [...]float64{lo, hi, 0, 0.5, -c.bend, 1.5 * c.bend} {
		z = clamp(z, lo, hi)
		size = max(size, math.Abs(f.Value(z)))
		steepest = max(steepest, math.Abs(f.Slope(z)))
	}
	// Two roundings in the argument's sum, and one in its weights when a builder folds them into a layer.
	argumentError := 3 * c.roundoff * (math.Abs(u.slope)*max(-c.Lo, c.Hi) + math.Abs(u.at(0)))
	return steepest*argumentError + c.absError + (c.relError+float64(n+2)*c.roundoff)*size, size
}

// curveFit is the optimize.Model of a sum of units and a constant, which is the last term, with the solver that fits it.
// A free unit has two parameters, both 0 at the start: the logarithm of its slope's growth, and its shift's change in bends.
type curveFit struct {
	*Curve
	*optimize.Solver
	start       []unit
	points      []float64
	weights     []float64 // of the points; it may be nil
	regularised bool
	roughSlopes bool // differences are accurate enough
}

// freeFit starts a fit in which the units move.
func (s *curveSearch) freeFit(start []unit, grid samples) *curveFit {
	return s.newFit(start, grid, make([]float64, 2*len(start)), true)
}

// newFit starts a fit to the grid. With no parameters, the units are fixed.
func (s *curveSearch) newFit(start []unit, grid samples, params []float64, regularised bool) *curveFit {
	const roughTolerance = 1e-7 // of the spread: a thousand times the error of a difference
	m := &curveFit{Curve: s.Curve, start: start, points: grid.points, regularised: regularised}
	m.roughSlopes = s.tolerance > roughTolerance*s.spread && len(s.breaks) == 0
	m.weights = s.weightsAt(grid.points)
	targets := slices.Clone(grid.values)
	weigh(targets, m.weights)
	m.Solver = optimize.NewSolver(m, len(start)+1, params, asRow(targets), s.budget)
	return m
}

func (m *curveFit) unit(params []float64, k int) unit {
	u := m.start[k]
	if len(params) > 0 {
		u.slope *= math.Exp(params[2*k])
		u.shift += m.bend * params[2*k+1]
	}
	return m.limited(u)
}

// units returns the units for the parameters, each anchored afresh.
func (m *curveFit) units(params []float64) []unit {
	units := make([]unit, len(m.start))
	for k := range units {
		u := m.unit(params, k)
		anchor := clamp(u.anchor-u.shift/u.slope, m.Lo, m.Hi)
		units[k] = unit{anchor, u.slope, u.at(anchor)}
	}
	return units
}

func (m *curveFit) penalty(u unit) float64 {
	const sizeRange = 10 // a neuron's size counts only within this factor of the bend
	penalty, size := m.rounding(u, len(m.start))
	penalty = min(penalty, huge)
	if m.regularised {
		penalty += m.regularisation * clamp(size, m.bend/sizeRange, sizeRange*m.bend)
	}
	return penalty + m.weightPenalty
}

func (m *curveFit) Terms(params []float64, values matrix, penalties []float64) {
	n := len(m.start)
	for k := range n {
		u := m.unit(params, k)
		m.evaluate(values.Row(k), u, m.points)
		weigh(values.Row(k), m.weights)
		penalties[k] = m.penalty(u)
	}
	copy(values.Row(n), ones(len(m.points)))
	weigh(values.Row(n), m.weights)
	penalties[n] = float64(n+2) * m.roundoff / 16 // discounted, since the fit cannot avoid a large offset
}

func (m *curveFit) Derivative(params, coefficients []float64, dst matrix) {
	for k := range m.start {
		u := m.unit(params, k)
		bySlope, byShift := dst.Row(2*k), dst.Row(2*k+1)
		m.slopesOf(byShift, u, bySlope)
		weigh(byShift, m.weights)
		for i, t := range m.points {
			rate := coefficients[k] * byShift[i]
			bySlope[i], byShift[i] = rate*u.slope*(t-u.anchor), rate*m.bend
		}
	}
}

// slopesOf writes the activation's slope in a unit at each point to dst. The scratch has the same length.
func (m *curveFit) slopesOf(dst []float64, u unit, scratch []float64) {
	for i, t := range m.points {
		dst[i] = u.at(t)
	}
	if m.roughSlopes {
		m.slopesAt(dst, dst, scratch)
		return
	}
	for i, z := range dst {
		dst[i] = m.Activation.Slope(z)
	}
}

func (m *curveFit) Work() float64 {
	const penaltyCalls = 12 // of the activation, in rounding
	return activationWork * float64(len(m.start)*(len(m.points)+penaltyCalls))
}

// evaluate writes the unit's value at each point to dst.
func (c *Curve) evaluate(dst []float64, u unit, points []float64) {
	for i, t := range points {
		dst[i] = u.at(t)
	}
	c.batch.Apply(dst)
}
