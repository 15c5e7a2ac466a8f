package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// No block errs by less than half of its function's jump, whatever it costs. A node whose share of the tolerance is less than
// that gets a higher claim on it, and the budget starts again.

const (
	jumpMargin   = 1.02 // a block needs this many times half of a jump, since it is built a little inside its tolerance
	claimGrowth  = 1.3  // beyond the shortfall, since a share grows more slowly than its claim
	claimRetries = 16
)

// jump is a place at which a function jumps, with the least error of any block there.
type jump struct{ at, floor float64 }

// jumpsOf returns those of a function of a base, but for the ones in its gaps.
func (l *lowering) jumpsOf(f *function, id, base formula.ID) (jumps []jump) {
	for found := range sample.JumpsOver(l.ctx, l.Graph, id, base, f.span) {
		if at := found.At[0]; !f.isInGap(interval.Point(at)) {
			jumps = append(jumps, jump{at, found.Values.Width() / 2})
		}
	}
	return jumps
}

// follows reports whether a block's error allows for each jump. A kind of block that works from samples may have missed one.
func (f *function) follows(b *circuit.Block) bool {
	return !slices.ContainsFunc(f.jumps, func(j jump) bool {
		if b.Room == nil {
			return b.TotalError() < j.floor
		}
		return b.TotalError()*b.Room.Max(interval.Point(j.at)) < j.floor
	})
}

// shortfall returns how many times its share a node needs for a jump. At 1 or less it has enough.
func (s *budgeting) shortfall(n *node, c *choice) (most float64) {
	isStep := func(arg *node) bool {
		return arg.kind == functionNode && slices.ContainsFunc(arg.function.jumps, func(j jump) bool {
			return j.floor > maxHeadroom*arg.function.image.Rad()
		})
	}
	switch {
	case n.kind == productNode && slices.ContainsFunc(n.args, isStep): // no factor may err so much, so the product must be a constant
		return jumpMargin * s.plan.ranges.Of(n.term).Rad() / c.allowance
	case n.kind == functionNode:
		for _, j := range n.function.jumps {
			value := interval.Point(n.function.at(j.at)).Widen(2 * j.floor)
			most = max(most, jumpMargin*j.floor/s.allowance(n, s.weight(n), value))
		}
	}
	return most
}

// shortOfJump is the error of a node that needs so many times its share.
type shortOfJump struct {
	node      *node
	shortfall float64
}

func (*shortOfJump) Error() string { return "a jump needs a larger share of the tolerance" }

// raiseClaim gives a node a higher claim, or returns why that is of no use.
func (d *draft) raiseClaim(short *shortOfJump, retries int) error {
	if retries == claimRetries || math.IsInf(short.shortfall, 1) {
		p := d.plan.problem
		return unmet("a part of the formula jumps at a switch by more than its share of the tolerance (%s); cut a gap there with Options.Where, "+
			"raise Options.Eps, or write what is continuous with min and max", p.Describe(slices.Max(p.Graph.Selects(short.node.term))))
	}
	d.claims[short.node.index] *= claimGrowth * short.shortfall
	return nil
}
