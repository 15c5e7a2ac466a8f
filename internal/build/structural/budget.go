package structural

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The budget pass shares each output's tolerance among the nodes.
//
// Let node i err by eᵢ, at a cost cᵢ(eᵢ), and let its error reach the output multiplied by gᵢ, its gain. The aim is the least
// Σ cᵢ with Σ gᵢ·eᵢ = eps. At the optimum −cᵢ′(eᵢ) = λ·gᵢ for a single λ, so gᵢ·eᵢ = −eᵢ·cᵢ′(eᵢ)/λ. That is, each node's share
// of eps is in proportion to its elasticity −e·c′(e): the cost that it gains when its tolerance falls by a factor of e.
//
// A gain is a product of the slopes of the blocks between a node and the output, and an elasticity is known only once the
// block is built. So the pass goes from the outputs back to the inputs, and has each block built as it gets there. All that lies
// above a node is then known, and what a block does not use goes to those still to come. The elasticities are those of the
// last draft, or a guess. A node that feeds several outputs takes the least of its shares.
//
// A gain depends on the node's value: exp(−t) hardly feels an error in t where t is large. So each block's argument is cut into
// cells (partition.go), and gains, tolerances and errors are reckoned cell by cell, as the checker will (gain.go, ledger.go).
// A node's share bounds the largest product of its gain and its error. Where the gain is low, its block has room to err by more.

// choice is how one node is built. A function or a product with no block is taken as a constant.
type choice struct {
	used      bool    // its value reaches an output
	allowance float64 // its share of the tolerance, as an error of its own value, where that share is least
	headroom  float64 // a bound on its error, with those of the nodes before it; it may be +Inf
	blocks    []*circuit.Block
	cuts      circuit.Cuts      // of its partition
	factors   [2]circuit.Factor // of a product
}

// budgeting is one run of the pass.
type budgeting struct {
	*draft
	*ledger
	maker    *blockMaker
	maxDepth int
}

// A node is not let off by more than this share of its range's radius, however low its gain. More would save little,
// and the squares of a product would have to cover it.
const maxHeadroom = 0.03

func (b *Builder) budget(ctx context.Context, d *draft) error {
	const guessedElasticity = 3 // about that of a product's two squares
	if d.elasticity == nil {
		d.elasticity = slices.Repeat([]float64{guessedElasticity}, len(d.plan.nodes))
	}
	for o := len(d.plan.gains); o < len(b.weightings); o++ {
		d.plan.gains = append(d.plan.gains, b.weightings[o].gainOn(d.plan.ranges.Of(d.plan.outputs[o].term), d.style.fineness))
	}
	d.claims = slices.Repeat([]float64{1}, len(d.plan.nodes))
	for retries := 0; ; retries++ {
		err := b.shareOut(ctx, d)
		short, isShort := errors.AsType[*shortOfJump](err)
		if !isShort {
			return err
		}
		if err := d.raiseClaim(short, retries); err != nil {
			return err
		}
	}
}

// shareOut goes through the nodes once.
func (b *Builder) shareOut(ctx context.Context, d *draft) error {
	d.choices = make([]choice, len(d.plan.nodes))
	s := budgeting{d, newLedger(d.plan, d.eps, d.weight), &b.blockMaker, b.maxDepth}
	for _, n := range slices.Backward(d.plan.nodes) {
		err := s.choose(n, &d.choices[n.index])
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	d.expected = s.spent
	if b.isRelative {
		d.rounding = s.roundingShare()
	}
	return nil
}

// weight is the elasticity by which a node gets its share.
func (d *draft) weight(n *node) float64 {
	switch n.kind {
	case functionNode, perspectiveNode:
		return d.elasticity[n.index] * d.claims[n.index]
	case productNode:
		return d.elasticity[n.index] * d.claims[n.index] * d.style.productShare
	}
	return 0
}

func (s *budgeting) choose(n *node, c *choice) error {
	weight, span := s.weight(n), s.plan.ranges.Of(n.term)
	c.used = !math.IsInf(s.allowance(n, 1, span), 1)
	c.allowance, c.headroom = s.allowance(n, weight, span), s.mostHeadroom(n)
	limits := circuit.Limits{Depth: math.MaxInt32, LayerCarriers: s.style.layerCarriers}
	if s.maxDepth > 0 && n.needsBlock() {
		// The layers that are left go evenly to the blocks on the longest path below, rounded up.
		limits.Depth = max((s.maxDepth-s.above[n.index]+n.height-1)/n.height, 1)
	}
	switch {
	case !c.used:
		s.spendEverywhere(n, weight, span, 0)
	case !n.needsBlock():
		s.passThroughSum(n)
	case span.Rad() <= c.allowance:
		s.spendEverywhere(n, weight, span, span.Rad())
	case s.shortfall(n, c) > 1:
		return &shortOfJump{n, s.shortfall(n, c)}
	case n.kind == productNode:
		return s.chooseProduct(n, c, limits)
	case n.kind == perspectiveNode:
		return s.choosePerspective(n, c, limits)
	default:
		return s.chooseFunction(n, c, limits)
	}
	return nil
}

func (s *budgeting) passThroughSum(n *node) {
	before, after := interval.Point(n.offset), make([]interval.Interval, len(n.args)+1) // the ranges of the other terms
	for k, arg := range slices.Backward(n.args) {
		after[k] = after[k+1].Add(s.plan.ranges.Of(arg.term).Scale(n.weights[k]))
	}
	for k, arg := range n.args {
		s.passOn(n, arg, 0, func(g gain) gain { return g.throughSum(n.weights[k], before.Add(after[k+1])) })
		before = before.Add(s.plan.ranges.Of(arg.term).Scale(n.weights[k]))
	}
}

// partitionFor returns the k-th partition of a node. It is made in the first draft, and serves the later ones, whose gains are much alike.
// If needed is false, it has one cell.
func (s *budgeting) partitionFor(
	n *node, k int, needed bool, span interval.Interval, measure func(interval.Interval) measures, value func(interval.Interval) interval.Interval,
) *partition {
	if !needed || s.style.fineness == undivided {
		return undivided.partitionOf(span, measure, value)
	}
	if n.partitions[k] == nil {
		n.partitions[k] = s.style.fineness.partitionOf(span, measure, value)
	}
	return n.partitions[k]
}

func (s *budgeting) tooLarge(n *node, tolerance float64) error {
	remedy := "raise Options.Eps or shrink the box"
	if s.maxDepth > 0 {
		remedy = "raise Options.Eps or Options.MaxDepth, or shrink the box"
	}
	return unmet("%s would have to be within %.2g, which no block of a workable size reaches; %s",
		s.plan.problem.Describe(n.term), tolerance, remedy)
}

func printBudget(d *draft, w io.Writer) {
	for i, c := range d.choices {
		if d.plan.nodes[i].needsBlock() {
			fmt.Fprintf(w, "    n%d may err by %.3g\n", i, c.allowance)
		}
	}
}
