package fit

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// unit is the neuron σ(slope·(t − anchor) + shift). The anchor lies where the neuron bends, so that
// a change of slope does not also move it.
type unit struct{ anchor, slope, shift float64 }

func (u unit) at(t float64) float64 { return u.slope*(t-u.anchor) + u.shift }

// limited returns u with its slope and bias within MaxWeight, bending at the same place.
func (c *Curve) limited(u unit) unit {
	if size := max(math.Abs(u.slope), math.Abs(u.at(0))); c.MaxWeight > 0 && size > c.MaxWeight {
		shrink := c.MaxWeight / size * (1 - 0x1p-20)
		u.slope, u.shift = u.slope*shrink, u.shift*shrink
	}
	return u
}

// noise estimates the rounding that each unit of a neuron's output weight brings to a sum of n neurons,
// as the checker will bound it. It also returns the neuron's largest value.
func (c *Curve) noise(u unit, n int) (noise, size float64) {
	f, roundoff := c.Activation, arith.Of(c.Precision).Unit()
	lo, hi := min(u.at(c.Lo), u.at(c.Hi)), max(u.at(c.Lo), u.at(c.Hi))
	if reach := f.Reach(arith.Of(c.Precision)); max(-lo, hi) > reach/2 {
		return math.Inf(1), 0
	}
	steepest := 0.0
	for _, z := range [...]float64{lo, hi, 0, 0.5, -c.bend, 1.5 * c.bend} {
		z = min(max(z, lo), hi)
		size, steepest = max(size, math.Abs(f.Value(z))), max(steepest, math.Abs(f.Slope(z)))
	}
	// Two roundings in the argument's sum, and one in its weights when a builder folds them into a layer.
	shift := 3 * roundoff * (math.Abs(u.slope)*max(-c.Lo, c.Hi) + math.Abs(u.at(0)))
	abs, rel := f.RunError(arith.Of(c.Precision))
	return steepest*shift + abs + (rel+float64(n+2)*roundoff)*size, size
}

// shallow is the optimize.Model of a sum of units and a constant, which is the last term.
// Each unit has two parameters: the logarithm of its slope's growth, and its shift's.
type shallow struct {
	curve  *Curve
	start  []unit
	points []float64
	fixed  bool    // the units have no parameters
	thrift float64 // a price on weights beyond their rounding, since large ones cancel and are slow to prove
}

func (m *shallow) unit(params []float64, k int) unit {
	u := m.start[k]
	if m.fixed {
		return m.curve.limited(u)
	}
	return m.curve.limited(unit{u.anchor, u.slope * math.Exp(params[2*k]), u.shift + m.curve.bend*params[2*k+1]})
}

// units returns the units for the parameters, each anchored afresh.
func (m *shallow) units(params []float64) []unit {
	units := make([]unit, len(m.start))
	for k := range units {
		u := m.unit(params, k)
		anchor := min(max(u.anchor-u.shift/u.slope, m.curve.Lo), m.curve.Hi)
		units[k] = unit{anchor, u.slope, u.at(anchor)}
	}
	return units
}

func (m *shallow) price(u unit) float64 {
	noise, size := m.curve.noise(u, len(m.start))
	return min(noise, 1e100) + m.thrift*min(max(size, m.curve.bend/10), 10*m.curve.bend) + m.curve.weightPrice
}

func (m *shallow) Terms(params []float64, values optimize.Matrix, prices []float64) {
	n := len(m.start)
	for k := range n {
		u := m.unit(params, k)
		m.curve.respond(values.Row(k), u, m.points)
		prices[k] = m.price(u)
	}
	for i := range m.points {
		values.Row(n)[i] = 1
	}
	prices[n] = float64(n+2) * arith.Of(m.curve.Precision).Unit() / 16 // a large offset is no fault of the fit
}

func (m *shallow) Derivative(params, coefficients []float64, dst optimize.Matrix) {
	for k := range m.start {
		u, bySlope, byShift := m.unit(params, k), dst.Row(2*k), dst.Row(2*k+1)
		for i, t := range m.points {
			run := u.slope * (t - u.anchor)
			rate := coefficients[k] * m.curve.Activation.Slope(run+u.shift)
			bySlope[i], byShift[i] = rate*run, rate*m.curve.bend
		}
	}
}

func (m *shallow) Work() float64 { return activationWork * float64(len(m.start)*(len(m.points)+12)) }

// activationWork is the cost of one value or slope of an activation, in the units of optimize.Budget.
const activationWork = 150

// respond writes the unit's value at each point to dst.
func (c *Curve) respond(dst []float64, u unit, points []float64) {
	for i, t := range points {
		dst[i] = u.at(t)
	}
	c.batch.Apply(dst)
}

// solver starts a fit of the units to the samples.
func (m *shallow) solver(values []float64, budget *optimize.Budget) *optimize.Solver {
	n := len(m.start)
	var params []float64
	if !m.fixed {
		params = make([]float64, 2*n)
	}
	return optimize.NewSolver(m, n+1, params, kernel.View(1, len(values), values), budget)
}
