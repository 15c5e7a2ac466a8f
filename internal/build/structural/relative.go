package structural

import (
	"math"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// Under a relative tolerance, an output's errors are reckoned against its limit: the error that is allowed where it is least.
// Elsewhere more is allowed, so they count for less. That is a gain which depends on the output's value, like any other.

// weighting is an output's tolerance, with its limit, and the range that the network will be adjusted to.
type weighting struct {
	tolerance spec.Tolerance
	limit     float64
	later     spec.Range
}

// Weigh tells the builder of a spec's relative tolerances and later ranges. The errors given to Build are held against the spec's Limits.
func (b *Builder) Weigh(s *spec.Spec) {
	if !s.IsRelative() && s.Later == nil {
		return
	}
	b.isRelative = s.IsRelative()
	for o, limit := range s.Limits() {
		b.weightings = append(b.weightings, weighting{tolerance: s.Tolerance(o), limit: limit})
		if s.Later != nil {
			b.weightings[o].later = s.Later[o]
		}
	}
}

// finenessForRelative follows a tolerance over many powers of ten. With one input, that decides the knots, and costs little time.
func (b *Builder) finenessForRelative() fineness {
	if len(b.problem.Box) == 1 {
		return fineness{variation: 0.03, maxCells: 1000}
	}
	return fineness{variation: 0.1, maxCells: 64, widest: 0.3}
}

// tightenOutput narrows an output's range until the least error that it allows is about the true one,
// and until it hardly passes the range that is demanded.
func (r *rangeFinder) tightenOutput(id formula.ID, w weighting) {
	if allowed := w.later.Inner().Widen(r.negligible); !allowed.Encloses(r.ranges.Of(id)) {
		r.tighten(id, func(proved, seen interval.Interval) bool {
			return allowed.Hull(seen.Widen(r.negligible)).Encloses(proved)
		})
	}
	if w.tolerance.IsRelative() {
		r.tighten(id, func(proved, seen interval.Interval) bool {
			return w.tolerance.At(proved).Lo >= w.tolerance.At(seen).Lo/2
		})
	}
}

// gainOn returns the gain of an output's error, on the cells of a partition of its range.
func (w weighting) gainOn(span interval.Interval, f fineness) *circuit.Table {
	gainOn := func(x interval.Interval) float64 {
		if !w.tolerance.IsRelative() {
			return 1
		}
		if span.Lo < 0 && span.Hi > 0 { // the output may skip the values near 0, across a gap in the domain
			return min(w.limit/w.tolerance.At(x).Lo, 1)
		}
		return min(w.limit/w.tolerance.At(x).Lo, math.MaxFloat64)
	}
	p := f.partitionOf(span, func(x interval.Interval) measures { return measures{gainOn(x)} }, itself)
	table := &circuit.Table{Cuts: p.cuts}
	for _, cell := range p.cells {
		table.Values = append(table.Values, gainOn(cell))
	}
	return table
}

// blockRounding estimates the rounding that the checker charges to a block, as a share of its largest value.
func (m *blockMaker) blockRounding() float64 {
	const roundings = 64 // empirical
	return roundings * arith.Of(m.parts.Precision).Unit()
}

// roundsLocally reports whether a block's rounding follows its value, and not its largest value. That takes one layer of ReLUs.
func (m *blockMaker) roundsLocally(b *circuit.Block) bool {
	return m.parts.Activation.IsReLU() && b.Room != nil && b.Depth() == 1 && b.Span == nil && b.Squares == nil && b.Tail == nil
}

// roundingShare estimates the largest share of a tolerance that one node's rounding takes. A formula that spans many powers
// of ten must be built so that its large values first appear in the last layer, as they do when that is an exponential.
func (s *budgeting) roundingShare() (most float64) {
	for i, n := range s.plan.nodes {
		blocks := s.choices[i].blocks
		if blocks == nil || s.above[i] == 0 && s.maker.roundsLocally(blocks[0]) {
			continue
		}
		span := s.plan.ranges.Of(n.term)
		for o, g := range s.gains[i] {
			most = max(most, s.maker.blockRounding()*span.Mag()*g.on(span)/s.eps[o])
		}
	}
	return most
}
