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

	ladders map[[2]int][]gadget
}

// Hinged reports whether the activation is piecewise linear. If not, it is called smooth.
func (p *Parts) Hinged() bool { return p.Activation.Hinges() != nil }

// Limits says how a block may trade depth for cost.
type Limits struct {
	Depth         int     // the most layers
	LayerCarriers float64 // the carriers that the rest of the network is taken to need in each further layer
}

// Price is a block's cost with that of its depth. It is +Inf for a block that is nil or too deep.
func (p *Parts) Price(b *Block, limits Limits) float64 {
	if b == nil || b.Depth() > limits.Depth {
		return math.Inf(1)
	}
	return p.Cost.Of(b.Shape()) + p.Cost.OfDepth(b.Depth(), limits.LayerCarriers)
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
		if math.Abs(y[base+1]-y[base]) <= 0x1p-50*math.Abs(y[base]) {
			c.Linear = 0
		}
		anchor := base
		if math.Abs(xs[base+1]) < math.Abs(xs[base]) {
			anchor++
		}
		c.Offset = y[anchor] - c.Linear*xs[anchor]
		for i := range pieces {
			c.Lipschitz = max(c.Lipschitz, math.Abs(slope(y, i)))
		}
		s.Curves = append(s.Curves, c)
	}

	// Near its break a, σ(z) = σ(a) + left·(z−a) + jump·relu(z−a). The argument is scaled to stay near it.
	at, left, jump, room := p.bestBreak()
	scale := 1.0
	if width := xs[pieces] - xs[0]; !math.IsInf(room, 1) {
		scale = math.Exp2(math.Floor(math.Log2(room / (1.5 * width))))
	}
	for i := 1; i < pieces; i++ {
		direction := 1.0
		if i <= base {
			direction = -1
		}
		s.Slopes, s.Biases = append(s.Slopes, direction*scale), append(s.Biases, at-direction*scale*xs[i])
		for k, y := range ys {
			c, bend := &s.Curves[k], (slope(y, i)-slope(y, i-1))/jump
			c.Weights = append(c.Weights, bend/scale)
			c.Linear -= bend * left * direction
			c.Offset += bend * (left*direction*xs[i] - p.Activation.Value(at)/scale)
		}
	}
	return s
}

// bestBreak returns the break with the largest change of slope for the room around it.
func (p *Parts) bestBreak() (at, left, jump, room float64) {
	h := p.Activation.Hinges()
	slope, best := h.Slope.Mid(), 0.0
	for j, knot := range h.Knots {
		gap := math.Inf(1)
		for k, other := range h.Knots {
			if k != j && !h.Jumps[k].IsZero() {
				gap = min(gap, math.Abs(other-knot))
			}
		}
		if merit := h.Jumps[j].Mig() * min(gap, 1e6); merit > best {
			at, left, jump, room, best = knot, slope, h.Jumps[j].Mid(), gap, merit
		}
		slope += h.Jumps[j].Mid()
	}
	return at, left, jump, room
}

// carrier returns a stage whose one curve is t itself on the span, and has no linear part.
func (p *Parts) carrier(span interval.Interval) Stage {
	if !p.Hinged() {
		return p.smoothCarrier(span)
	}
	at, left, jump, room := p.bestBreak()
	margin := span.Width()/16 + 0x1p-20*span.Mag()
	lo, hi := span.Lo-margin, span.Hi+margin
	if span.Lo >= 0 && span.Lo <= span.Width() {
		lo = 0
	}
	scale, slope := 1.0, left+jump
	if !math.IsInf(room, 1) && hi > lo {
		scale = math.Exp2(math.Floor(math.Log2(room / (hi - lo))))
	}
	if math.Abs(left) > math.Abs(slope) {
		scale, slope = -scale, left
	}
	weight := 1 / (scale * slope)
	return Stage{
		Slopes: []float64{scale}, Biases: []float64{at - scale*lo},
		Curves: []Curve{{Weights: []float64{weight}, Offset: lo - weight*p.Activation.Value(at)}},
	}
}

// Break returns the argument at which the neurons of Polylines bend.
func (p *Parts) Break() float64 {
	at, _, _, _ := p.bestBreak()
	return at
}
