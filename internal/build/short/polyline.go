package short

import (
	"context"
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// layout is what a polyline's search needs of a format.
type layout interface {
	// cells returns the positions, and the inputs that each must serve. Lo is above Hi where there are none.
	cells() (x []float64, inputs []interval.Interval)
	// before returns what an output may be before its last rounding, in the polyline's units, if it is to end up in allowed.
	before(output int, allowed interval.Interval) interval.Interval
	grids(c corridor) []grid
	network(x []float64, outputs []*polyline) (*network.Network, error)
}

// Polyline builds networks of one input and one hidden layer.
type Polyline struct {
	*Task
	layout layout
	x      []float64
	values [][]interval.Interval // for each output and position, those of the formula; Lo is above Hi outside the domain
}

// mostNeurons limits each output's polyline. Past it, the rounding of so long a sum takes more than the knots gain.
const mostNeurons = 2000

// NewPolyline returns the builder of a task that has one input.
func (t *Task) NewPolyline() *Polyline {
	p := &Polyline{Task: t, layout: &halfLayout{Task: t}}
	if t.Arithmetic().IsInteger() {
		p.layout = t.newIntegerLayout()
	}
	x, cells := p.layout.cells()
	p.x, p.values = x, make([][]interval.Interval, len(t.ranges))
	// A few wide cells may each hold a turn of the formula, and many narrow ones are about straight.
	const evaluations = 1 << 14
	parts, probe := max(evaluations/len(x), 1), t.newProbe()
	for o := range p.values {
		for _, cell := range cells {
			p.values[o] = append(p.values[o], probe.along(cell, o, parts))
		}
	}
	return p
}

// along returns the values of an output at the ends of equal parts of a cell, and where the domain ends within it.
func (p *probe) along(cell interval.Interval, output, parts int) interval.Interval {
	const halvings = 40
	values, point := interval.EmptyHull, []float64{0}
	enter := func(x float64) (inside bool) {
		point[0] = x
		y := p.at(point, output)
		if !math.IsNaN(y) {
			values = values.Hull(interval.Point(y))
		}
		return !math.IsNaN(y)
	}
	if !(cell.Lo <= cell.Hi) {
		return values
	}
	last, wasInside := cell.Lo, enter(cell.Lo)
	for k := 1; k <= parts && cell.Lo < cell.Hi; k++ {
		x := min(cell.Lo+cell.Width()*float64(k)/float64(parts), cell.Hi)
		inside := enter(x)
		for a, b, left := last, x, halvings; inside != wasInside && left > 0; left-- {
			if mid := a/2 + b/2; enter(mid) == wasInside {
				a = mid
			} else {
				b = mid
			}
		}
		last, wasInside = x, inside
	}
	return values
}

// corridor returns that of an output, for a tolerance and the request's side and range.
func (p *Polyline) corridor(output int, tolerance spec.Tolerance) corridor {
	c, required := corridor{x: p.x}, p.Spec.Requirements[output]
	for _, values := range p.values[output] {
		allowed := interval.Entire()
		for _, f := range []float64{values.Lo, values.Hi, min(max(0, values.Lo), values.Hi)} {
			if values.Lo > values.Hi {
				break
			}
			room := tolerance.At(interval.Point(f)).Lo
			margin := sideMargin * min(room, p.ranges[output].Width()*sideMargin)
			around := interval.Interval{Lo: f - room, Hi: f + room}
			switch required.Side {
			case spec.Over:
				around.Lo = f + margin
			case spec.Under:
				around.Hi = f - margin
			}
			within := required.Range.Inner()
			allowed = interval.Interval{Lo: max(allowed.Lo, around.Lo, within.Lo), Hi: min(allowed.Hi, around.Hi, within.Hi)}
		}
		c.allowed = append(c.allowed, p.layout.before(output, allowed))
	}
	return c
}

// sideMargin is the share of a tolerance by which a network keeps clear of the formula, for values that the samples miss.
// A tolerance counts for at most that share of the output's range.
const sideMargin = 0.005

func (p *Polyline) neuronsEach() int {
	if p.Neurons > 0 {
		return p.Neurons / len(p.values)
	}
	return mostNeurons
}

// Within returns a network for a share of the request's tolerances, or nil if it finds none.
func (p *Polyline) Within(ctx context.Context, share float64) (*network.Network, error) {
	var outputs []*polyline
	for o := range p.values {
		c := p.corridor(o, p.Spec.Tolerance(o).Times(share))
		found := c.shortest(p.layout.grids(c), mostNeurons)
		if found == nil || ctx.Err() != nil {
			return nil, ctx.Err()
		}
		outputs = append(outputs, found)
	}
	return p.layout.network(p.x, outputs)
}

// Least returns the network of about the least errors, or nil, and the tolerances that it was built for.
// A relative tolerance keeps its shape, and is only scaled.
func (p *Polyline) Least(ctx context.Context) (*network.Network, []spec.Tolerance, error) {
	const (
		resolution = 1.01
		widest     = 0x1p40 // the ratio of the first tolerance that is tried to the least
	)
	outputs, tolerances := make([]*polyline, len(p.values)), make([]spec.Tolerance, len(p.values))
	for o := range outputs {
		unit := spec.Absolute(1)
		if p.Spec.Tolerance(o).IsRelative() {
			unit = p.Spec.Tolerance(o).Times(1 / p.Spec.Limits()[o])
		}
		fits := 2*p.ranges[o].Width() + p.ranges[o].Mag()*p.Arithmetic().Unit()*8 + p.Arithmetic().Negligible()*p.Arithmetic().Unit()
		for eps, fails := fits, fits/widest; fits > resolution*fails && ctx.Err() == nil; eps = math.Sqrt(fits * fails) {
			c := p.corridor(o, unit.Times(eps))
			if found := c.shortest(p.layout.grids(c), p.neuronsEach()); found != nil {
				fits, outputs[o], tolerances[o] = eps, found, unit.Times(eps)
			} else {
				fails = eps
			}
		}
		if outputs[o] == nil {
			return nil, nil, ctx.Err()
		}
	}
	net, err := p.layout.network(p.x, outputs)
	return net, tolerances, err
}
