package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
	"gonum.org/v1/gonum/floats"
)

// finestTolerance is the least tolerance of a block, as a share of its function's size. Its samples are no more accurate.
const finestTolerance = 0x1p-46

// leastSlope makes the argument of a flat block still count as used.
const leastSlope = math.SmallestNonzeroFloat64 * 1e30

// chooseFunction builds a function's block, with room on the cells of its argument where its gain is low.
func (s *budgeting) chooseFunction(n *node, c *choice, limits circuit.Limits) error {
	f, arg := n.function, n.args[0]
	widest := maxHeadroom * f.span.Rad() // of the argument's error
	p := s.partitionFor(n, 0, s.isProfiled(n) || arg.height > 0, f.span, func(x interval.Interval) (m measures) {
		m[0] = 1 / s.headroom(n, f.imageOf(x))
		if arg.height > 0 {
			m[1] = max(m[0]*f.steepness(x), 1/widest)
		}
		return m
	}, f.imageOf)

	allowances := make([]float64, len(p.cells))
	for i, value := range p.values {
		allowances[i] = max(s.allowance(n, s.weight(n), value), finestTolerance*value.Mag())
	}
	tolerance := slices.Min(allowances)
	block := s.maker.blockFor(s.plan, n, tolerance, roomFor(p.cuts, allowances, tolerance), limits)
	if block == nil {
		return s.tooLarge(n, tolerance)
	}
	errs, slopes := make([]float64, len(p.cells)), make([]float64, len(p.cells))
	for i := range errs {
		errs[i] = block.TotalError() * block.Room.RoomOn(i)
	}
	s.take(n, c, block, tolerance, p, errs)
	for i, cell := range p.cells {
		slopes[i] = max(block.Lipschitz(), leastSlope)
		if len(p.cells) > 1 {
			slopes[i] = min(slopes[i], slopeNear(block, cell, widest, s.headroom(n, p.values[i])))
		}
	}
	s.passOnByCell(n, arg, block.Depth(), p.cuts, p.values, slopes)
	return nil
}

// roomFor returns the allowances as multiples of the tolerance, or nil if they hardly differ.
func roomFor(cuts circuit.Cuts, allowances []float64, tolerance float64) *circuit.Table {
	const (
		leastUseful, mostRoom = 1.1, 1e200
		keptBits              = 6 // so that the witness is short
	)
	room := &circuit.Table{Cuts: cuts}
	for _, allowance := range allowances {
		fraction, exponent := math.Frexp(min(allowance/tolerance, mostRoom))
		room.Values = append(room.Values, math.Ldexp(math.Floor(math.Ldexp(fraction, keptBits+1)), exponent-keptBits-1))
	}
	if !(slices.Max(room.Values) > leastUseful) {
		return nil
	}
	return room
}

// slopeNear returns the slope at which an error in a block's argument is charged, where the argument is meant to lie in a cell.
//
// The checker takes the steepest slope between the meant argument and the computed one. Suppose that those are at most d apart.
// Charging no less than headroom/d keeps the budget from allowing more, and so the slope within d of the cell will do.
// This tries a few d, up to the widest.
func slopeNear(block *circuit.Block, cell interval.Interval, widest, headroom float64) float64 {
	const shrink = 4
	least := math.Inf(1)
	for d := widest; headroom/d < least; d /= shrink {
		slope := block.Slope(cell.Widen(d))
		least = min(least, max(slope, headroom/d))
		if d < cell.Width()/shrink { // a smaller d changes the slope little
			break
		}
	}
	return least
}

// take books a node's block, which errs by errs[i] on cell i of its partition.
func (s *budgeting) take(n *node, c *choice, block *circuit.Block, tolerance float64, p *partition, errs []float64) {
	// A block that uses less than one such part of its tolerance is as good as exact, and next time gets next to nothing.
	const exactPart, exactElasticity = 100, 1e-3
	c.blocks, c.cuts = []*circuit.Block{block}, p.cuts
	s.spend(n, s.weight(n), p.values, errs)
	s.elasticity[n.index] = s.maker.elasticity(block)
	if block.TotalError() < tolerance/exactPart {
		s.elasticity[n.index] = exactElasticity
	}
}

// choosePerspective builds the block for a function of s/w. Its error is multiplied by w, so the cells are those of w.
func (s *budgeting) choosePerspective(n *node, c *choice, limits circuit.Limits) error {
	f, span := n.function, s.plan.ranges.Of(n.term)
	numerator, scale := s.plan.ranges.Of(n.args[0].term), s.plan.scaleOf(n)
	ratios := func(w interval.Interval) interval.Interval {
		if !(scale.Lo > 0) {
			return f.span
		}
		return f.span.Intersect(numerator.Div(w))
	}
	value := func(w interval.Interval) interval.Interval {
		if n.isSquare {
			return span.Intersect(numerator.Sqr().Div(w))
		}
		return span.Intersect(f.proved().Mul(w))
	}
	p := s.partitionFor(n, 0, s.isProfiled(n) || n.args[1].height > 0, scale, func(w interval.Interval) (m measures) {
		gain := 1 / s.headroom(n, value(w))
		m[0] = gain * w.Hi
		if n.args[1].height > 0 {
			m[1] = gain * ratios(w).Mag()
		}
		return m
	}, value)

	// A conic block's error is in proportion to the perspective itself, which on a cell may be larger beside w than it is at its peak.
	excess := max(f.image.Mag()*scale.Hi/span.Mag(), 1)
	if n.isSquare {
		excess = 1
	}
	sizes, tolerance := make([]float64, len(p.cells)), math.Inf(1)
	for i, w := range p.cells {
		sizes[i] = min(excess*w.Hi, scale.Hi)
		tolerance = min(tolerance, s.allowance(n, s.weight(n), p.values[i])/sizes[i])
	}
	tolerance = max(tolerance, finestTolerance*f.image.Mag())
	limits.LayerCarriers += scaleCarriers
	block := s.maker.blockFor(s.plan, n, tolerance, nil, limits)
	if block == nil {
		return s.tooLarge(n, tolerance*scale.Hi)
	}
	floats.Scale(block.TotalError(), sizes)
	s.take(n, c, block, tolerance, p, sizes)

	const ratioMargin = 0.02 // for the errors of s and w, as a share of the sector
	alongS, alongW := make([]float64, len(p.cells)), make([]float64, len(p.cells))
	for i, w := range p.cells {
		near := ratios(w).Widen(ratioMargin * f.span.Width())
		floor := min(s.headroom(n, p.values[i])/(maxHeadroom*w.Hi), block.ScaleSlope(interval.Entire()))
		alongS[i], alongW[i] = max(block.Slope(near), leastSlope), max(block.ScaleSlope(near), floor, leastSlope)
	}
	s.passOn(n, n.args[0], block.Depth(), func(g gain) (worst gain) {
		for i, value := range p.values {
			worst.uniform = max(worst.uniform, g.on(value)*alongS[i])
		}
		return worst
	})
	s.passOnByCell(n, n.args[1], block.Depth(), p.cuts, p.values, alongW)
	return nil
}
