package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Parts makes the stages and blocks that need no fitting, for one activation and precision.
type Parts struct {
	Activation sigma.Func
	Precision  network.Precision
	Cost       cost.Cost
	// CarrierError is the error that a smooth carrier may make, as a share of its range, before it takes more neurons.
	CarrierError float64
	// MaxWeight, if set, limits the output weights of smooth squares and carriers.
	MaxWeight float64
	// Ideal says that the rounding of a run does not count.
	Ideal bool

	stencils map[[2]int][]stencil // by power and pairs
}

// Hinged reports whether the activation is piecewise linear. If not, it is called smooth.
func (p *Parts) Hinged() bool { return p.Activation.Hinges() != nil }

// Limits says how a block may trade depth for cost.
type Limits struct {
	Depth         int     // the most layers
	LayerCarriers float64 // the carriers that the rest of the network is taken to need in each further layer
	InPerspective bool
}

// Price is a block's cost with that of its depth. It is +Inf for a block that is nil or too deep.
func (p *Parts) Price(b *Block, limits Limits) float64 {
	if b == nil || b.Depth() > limits.Depth {
		return math.Inf(1)
	}
	shape := b.Shape()
	if limits.InPerspective {
		shape.Joints = len(shape.Stages)
	}
	return p.Cost.Of(shape) + p.Cost.OfDepth(b.Depth(), limits.LayerCarriers)
}

// ExactError is the error allowed for a construction that is exact but for the rounding of its weights, as a share of its size.
const ExactError = 0x1p-48

// MaxKnots is the most neurons in one stage.
const MaxKnots = 200_000

// Polylines returns the stage whose curve c passes through the points (xs[i], ys[c][i]).
// The activation must be piecewise linear.
//
// The hinges point away from the piece on which the first curve is flattest. A steep end then needs no
// large terms that cancel, and a flat piece needs no linear part.
func (p *Parts) Polylines(xs []float64, ys ...[]float64) Stage {
	const (
		flat      = 0x1p-50 // a rise below this share of the value is rounding
		overshoot = 1.5     // the argument may leave its range by half the width before it meets another break
	)
	slope := func(y []float64, i int) float64 { return (y[i+1] - y[i]) / (xs[i+1] - xs[i]) }
	pieces, base := len(xs)-1, 0
	for i := range pieces {
		if math.Abs(slope(ys[0], i)) < math.Abs(slope(ys[0], base)) {
			base = i
		}
	}
	var s Stage
	for _, y := range ys {
		c := Curve{Linear: slope(y, base), Range: interval.Interval{Lo: slices.Min(y), Hi: slices.Max(y)}}
		c.Outline = Outline{xs, y}
		if math.Abs(y[base+1]-y[base]) <= flat*math.Abs(y[base]) {
			c.Linear = 0
		}
		anchor := base
		if math.Abs(xs[base+1]) < math.Abs(xs[base]) {
			anchor++
		}
		c.Offset = y[anchor] - c.Linear*xs[anchor]
		for i := range pieces {
			c.Lipschitz = max(c.Lipschitz, math.Abs(slope(y, i)))
			c.Intercept = max(c.Intercept, math.Abs(y[i]-slope(y, i)*xs[i]))
		}
		s.Curves = append(s.Curves, c)
	}

	// Near its break a, σ(z) = σ(a) + left·(z−a) + jump·relu(z−a). The argument is scaled to stay near it.
	b := p.bestBreak()
	scale := 1.0
	if width := xs[pieces] - xs[0]; !math.IsInf(b.room, 1) {
		scale = math.Exp2(math.Floor(math.Log2(b.room / (overshoot * width))))
	}
	for i := 1; i < pieces; i++ {
		direction := 1.0
		if i <= base {
			direction = -1
		}
		s.Slopes, s.Biases = append(s.Slopes, direction*scale), append(s.Biases, b.at-direction*scale*xs[i])
		for k, y := range ys {
			c := &s.Curves[k]
			bend := (slope(y, i) - slope(y, i-1)) / b.jump
			c.Weights = append(c.Weights, bend/scale)
			c.Linear -= bend * b.left * direction
			c.Offset += bend * (b.left*direction*xs[i] - p.Activation.Value(b.at)/scale)
		}
	}
	return s
}

// hinge is a break of the activation: its place, the slope to its left, the change of slope, and the distance to the next break.
type hinge struct{ at, left, jump, room float64 }

// bestBreak returns the break with the largest change of slope for the room around it.
func (p *Parts) bestBreak() (best hinge) {
	const ampleRoom = 1e6 // more is no better
	h := p.Activation.Hinges()
	slope, bestMerit := h.Slope.Mid(), 0.0
	for j, knot := range h.Knots {
		room := math.Inf(1)
		for k, other := range h.Knots {
			if k != j && !h.Jumps[k].IsZero() {
				room = min(room, math.Abs(other-knot))
			}
		}
		if merit := h.Jumps[j].Mig() * min(room, ampleRoom); merit > bestMerit {
			best, bestMerit = hinge{knot, slope, h.Jumps[j].Mid(), room}, merit
		}
		slope += h.Jumps[j].Mid()
	}
	return best
}

// A carrier serves a little more than its span, since that is an estimate: one such part of its width, and this share of its size.
const carrierMarginPart, carrierFloor = 16, 0x1p-20

// carrier returns a stage whose one curve is t itself on the span, and has no linear part.
// With hinges it is one neuron, shifted so that the whole span lies on the steeper side of a break.
func (p *Parts) carrier(span interval.Interval) Stage {
	if !p.Hinged() {
		return p.smoothCarrier(span)
	}
	b := p.bestBreak()
	margin := span.Width()/carrierMarginPart + carrierFloor*span.Mag()
	lo, hi := span.Lo-margin, span.Hi+margin
	if span.Lo >= 0 && span.Lo <= span.Width() {
		lo = 0
	}
	scale, slope := 1.0, b.left+b.jump
	if !math.IsInf(b.room, 1) && hi > lo {
		scale = math.Exp2(math.Floor(math.Log2(b.room / (hi - lo))))
	}
	if math.Abs(b.left) > math.Abs(slope) {
		scale, slope = -scale, b.left
	}
	weight := 1 / (scale * slope)
	return Stage{
		Slopes: []float64{scale}, Biases: []float64{b.at - scale*lo},
		Curves: []Curve{{Weights: []float64{weight}, Offset: lo - weight*p.Activation.Value(b.at)}},
	}
}

// Break returns the argument at which the neurons of Polylines bend.
func (p *Parts) Break() float64 { return p.bestBreak().at }
