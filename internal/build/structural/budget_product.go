package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// chooseProduct gives half of the node's share to each of its two squares.
func (s *budgeting) chooseProduct(n *node, c *choice, limits circuit.Limits) error {
	const finest = 0x1p-50 // for a square on [−1,1], a few roundings
	span := s.plan.ranges.Of(n.term)
	inexact := n.args[0].height+n.args[1].height > 0
	whole := s.partitionFor(n, 2, inexact && s.isProfiled(n), span, func(x interval.Interval) measures {
		return measures{1 / s.headroom(n, x)}
	}, itself)
	c.cuts = whole.cuts
	var factors [2]*factorGain
	for k := range n.args {
		factors[k] = s.newFactorGain(n, k, whole)
		c.factors[k] = s.factor(n.args[k], slices.Max(factors[k].headroom))
		c.factors[k].Cuts = factors[k].cuts
	}
	scale := c.factors[0].Radius * c.factors[1].Radius
	weight := s.weight(n) / 2
	layers := 0
	s.elasticity[n.index] = 0
	for range 2 {
		tolerance := max(s.allowance(n, weight, span)/scale, finest)
		square := s.maker.square(tolerance, limits)
		if square == nil {
			return s.tooLarge(n, tolerance*scale)
		}
		c.blocks = append(c.blocks, square)
		layers = max(layers, square.Depth())
		s.spendEverywhere(n, weight, span, scale*square.TotalError())
		s.elasticity[n.index] += s.maker.elasticity(square)
	}
	for k, arg := range n.args {
		// The product of the two errors is charged by taking the other factor as it is computed, with its error.
		widening := 1 + slices.Min(factors[1-k].headroom)*errorShare/factors[k].other.Mag()
		if n.args[1-k].height == 0 {
			widening = 1
		}
		s.passOn(n, arg, layers, func(g gain) gain { return factors[k].through(g, min(widening, maxWidening)) })
	}
	return nil
}

const (
	errorShare  = 0.7 // of all that is left to give out; one factor seldom gets more
	maxWidening = 1.5 // a factor as computed is at most this much larger than it should be
)

// factorGain passes a product's gain on to one factor, whose error is multiplied by the other.
type factorGain struct {
	*partition                   // of the factor
	whole      *partition        // of the product
	other      interval.Interval // the other factor's range
	headroom   []float64         // the most that the factor may be off, by cell
	raised     []float64         // by cell, the factor on the gain that keeps the headroom within maxHeadroom
}

func (s *budgeting) newFactorGain(n *node, k int, whole *partition) *factorGain {
	span := s.plan.ranges.Of(n.args[k].term)
	f := &factorGain{whole: whole, other: s.plan.ranges.Of(n.args[1-k].term)}
	if n.args[k].height == 0 {
		f.whole = &partition{cells: []interval.Interval{interval.Entire()}}
	}
	gains := f.onWhole(func(x interval.Interval) float64 { return 1 / s.headroom(n, x) })
	floor := min(1/(maxHeadroom*span.Rad()), f.on(span, gains))
	f.partition = s.partitionFor(n, k, n.args[k].height > 0, span, func(x interval.Interval) measures {
		return measures{max(f.on(x, gains), floor)}
	}, f.other.Mul)
	for _, cell := range f.cells {
		gain := max(f.on(cell, gains), leastSlope)
		f.headroom, f.raised = append(f.headroom, 1/max(gain, floor)), append(f.raised, max(floor/gain, 1))
	}
	return f
}

// onWhole returns a gain's value on each cell of the product.
func (f *factorGain) onWhole(gain func(interval.Interval) float64) (gains []float64) {
	for _, cell := range f.whole.cells {
		gains = append(gains, gain(cell))
	}
	return gains
}

// on returns the factor's gain where it lies in x, given the product's. As in the checker, the other factor is then the product over x.
func (f *factorGain) on(x interval.Interval, gains []float64) (most float64) {
	first, last := f.whole.cuts.Met(x.Mul(f.other))
	for k := first; k <= last; k++ {
		cofactor := f.other.Mag()
		if x.Mig() > 0 {
			cofactor = min(cofactor, f.whole.cells[k].Mag()/x.Mig())
		}
		most = max(most, gains[k]*cofactor)
	}
	return most
}

func (f *factorGain) through(g gain, widening float64) gain {
	gains := f.onWhole(g.on)
	table := &circuit.Table{Cuts: f.cuts}
	for i, cell := range f.cells {
		table.Values = append(table.Values, max(f.on(cell, gains), leastSlope)*f.raised[i]*widening)
	}
	return gainFrom(table)
}

// factor returns the range on which the squares must serve a factor. They see it as computed, which may be off by its headroom.
func (s *budgeting) factor(arg *node, headroom float64) circuit.Factor {
	const (
		roundings = 1e3
		// Centring narrows a range, but adds a term that must be carried. It is a must for a range so many radii from 0,
		// and pointless for one whose middle is within this share of its radius.
		farFromZero, nearZero = 8, 0.005
	)
	span, room := s.plan.ranges.Of(arg.term), 0.0
	if arg.height > 0 {
		room = min(errorShare*headroom, span.Rad()/2)
	}
	span = span.Widen(room + roundings*arith.Of(s.maker.parts.Precision).Unit()*span.Mag())
	if !s.style.centred && span.Mag() < farFromZero*span.Rad() || math.Abs(span.Mid()) < nearZero*span.Rad() {
		return circuit.Factor{Radius: span.Mag()}
	}
	return circuit.Factor{Centre: span.Mid(), Radius: span.Rad()}
}
