package structural

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// These are the planner's estimates of what each join costs. They are fitted to the blocks, and affect only size.

const (
	// A saw-tooth's level cuts into about four pieces with as many neurons, and the pieces grow as tolerance^(−1/2).
	neuronsPerLog    = 2.9
	levelsPerLog     = 0.75
	squareElasticity = neuronsPerLog / 2
	// The pieces that stand for a function whose curvature is not known, times the root of the accuracy.
	typicalPieces = 0.3
)

// sawTooth returns the estimate for so many pieces, in levels that each take some further carriers.
func sawTooth(pieces, carriers float64) recipe {
	logarithm := math.Log(max(pieces, 2))
	levels := max(levelsPerLog*logarithm, 1)
	return recipe{cost: neuronsPerLog*logarithm + carriers*(levels-1), layers: levels, elasticity: squareElasticity + carriers*levelsPerLog/2}
}

// curveOf returns the estimate for a function that a polyline would follow with so many pieces.
func curveOf(pieces float64) recipe {
	const knotsPerRoot, carriers = 0.75, 2
	r := sawTooth(pieces/2, 0)
	knots := knotsPerRoot * math.Cbrt(pieces*pieces)
	r.cost, r.layers, r.elasticity = r.cost+knots+carriers, r.layers+1, r.elasticity+knots/3
	if pieces < r.cost {
		return recipe{cost: pieces, layers: 1, elasticity: pieces / 2}
	}
	return r
}

// operand is a recipe that a join reads. The join multiplies its error, as a share of its size, by gain.
type operand struct {
	*recipe
	gain float64
}

// after returns the estimate of a join together with its operands. Those that are ready early must be carried.
func (own recipe) after(operands ...operand) recipe {
	ready := 0.0
	for _, o := range operands {
		ready = max(ready, o.layers)
	}
	for _, o := range operands {
		if o.span.Lo != o.span.Hi || o.cost != 0 {
			own.cost += o.cost + ready - o.layers
		}
		if o.gain != 1 && o.elasticity > 0 {
			own.cost += o.elasticity * math.Log(o.gain)
		}
		own.elasticity += o.elasticity
	}
	own.layers += ready
	return own
}

// piecesFor returns the pieces of a square on a range of that width, with an error as a share of a size.
func (p *planner) piecesFor(width, size float64) float64 { return width / math.Sqrt(8*p.accuracy*size) }

// spread returns the largest value of a positive range over its least. A range that reaches 0 is cut where it ceases to matter.
func (p *planner) spread(span interval.Interval) float64 {
	return min(span.Mag()/span.Mig(), 1/p.accuracy)
}

func (p *planner) ofFactor(f factor) *recipe {
	power, _ := f.exponent.Float64()
	if power < 0 && f.span.Contains(0) || !f.exponent.IsInt() && !(f.span.Lo >= 0) {
		return impossible
	}
	span := f.span.Pow(interval.Point(power))
	if n, whole := formula.SmallInteger(f.exponent); whole {
		span = f.span.PowInt(n)
	}
	var r recipe
	switch {
	case !span.IsFinite():
		return impossible
	case f.needsBlock:
		r = curveOf(typicalPieces * math.Sqrt(max(math.Abs(power), 1)/p.accuracy))
	case power != 1:
		r = p.power(&recipe{span: f.span}, power, span)
	}
	r.span = span
	return &r
}

// power returns the estimate for a power of a piece, whose values lie in image.
func (p *planner) power(a *recipe, power float64, image interval.Interval) recipe {
	size, spread := image.Mag(), p.spread(a.span)
	// A polyline has ∫√(|f″|/(16·error)) pieces.
	share := 1 - math.Pow(spread, -math.Abs(power)/2)
	if a.span.Lo < 0 && a.span.Hi > 0 {
		share = 1 + math.Pow(min(-a.span.Lo, a.span.Hi)/a.span.Mag(), power/2)
	}
	pieces := math.Sqrt(math.Abs((power-1)/power)/(4*p.accuracy)) * share
	r := curveOf(pieces)
	exact := *impossible
	switch power {
	case 2:
		exact = sawTooth(pieces, 1)
	case -1:
		exact = sawTooth(p.piecesFor(image.Width(), size/a.span.Mag()), 1+scaleCarriers)
	case 0.5:
		exact = p.conic(math.Log(spread) / 2)
	}
	if exact.cost < r.cost {
		r = exact
	}
	// The steepest slope, times the argument's size over the result's.
	r = r.after(operand{a, math.Abs(power) * math.Pow(spread, min(max(1-power, 0), 1))})
	r.span = image
	return r
}

func (p *planner) conic(angle float64) recipe {
	return sawTooth(angle/math.Sqrt(16*p.accuracy), 1)
}

func (p *planner) product(a, b *recipe) recipe {
	// Each square is on [−1,1], is multiplied by the two radii, and gets half of the error.
	r := sawTooth(p.piecesFor(2, a.span.Mag()*b.span.Mag()/(2*a.span.Rad()*b.span.Rad())), 0)
	r.cost, r.elasticity = 2*r.cost, 2*r.elasticity
	return r.after(operand{a, 1}, operand{b, 1})
}

// looseness is about how much the proof overstates the errors that a quotient's two squares pass on.
const looseness = 1.4

func (p *planner) quotient(a, b, w *recipe) recipe {
	if a == impossible || b == impossible {
		return *impossible
	}
	// With a and b scaled to size 1, each square is divided by 4, multiplied by w, and gets half of the error.
	x, y := a.span.Scale(1/a.span.Mag()), b.span.Scale(1/b.span.Mag())
	size := 2 / (w.span.Lo * w.span.Hi)
	r := sawTooth(p.piecesFor(x.Add(y).Div(w.span).Width(), size), 1+scaleCarriers)
	other := sawTooth(p.piecesFor(x.Sub(y).Div(w.span).Width(), size), 0)
	r.cost, r.elasticity = r.cost+other.cost, r.elasticity+other.elasticity
	return r.after(operand{a, looseness}, operand{b, looseness}, operand{w, looseness * p.spread(w.span)})
}

func (p *planner) squareOver(a, w *recipe) recipe {
	if a == impossible {
		return *impossible
	}
	size := a.span.Mag() * a.span.Mag() / (w.span.Lo * w.span.Hi)
	return sawTooth(p.piecesFor(a.span.Div(w.span).Width(), size), 1+scaleCarriers).after(operand{a, 2}, operand{w, p.spread(w.span)})
}

func (p *planner) root(a, b *recipe) recipe {
	if a == impossible || b == impossible {
		return *impossible
	}
	aSpread, bSpread := p.spread(a.span), p.spread(b.span)
	return p.conic(math.Log(aSpread*bSpread)/2).after(operand{a, math.Sqrt(aSpread)}, operand{b, math.Sqrt(bSpread)})
}

// perspective returns the estimate for a homogeneous function of two terms.
func (p *planner) perspective(span interval.Interval) recipe {
	r := curveOf(typicalPieces / math.Sqrt(p.accuracy))
	r.cost, r.span = r.cost+scaleCarriers*r.layers, span
	return r
}
