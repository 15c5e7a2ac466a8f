package structural

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/arith"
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

// choice is how one node is built. A function or a product with no block is taken as a constant.
type choice struct {
	used      bool    // its value reaches an output
	allowance float64 // its share of the tolerance, as an error of its own value
	blocks    []*circuit.Block
	factors   [2]circuit.Factor // of a product
}

// ledger keeps the accounts of the budget. It knows nothing of blocks.
type ledger struct {
	left    []float64         // by output, the error still to give out
	waiting []float64         // by output, the elasticity of the nodes still to come
	gain    []map[int]float64 // by node and output
	above   []int             // by node, the layers between it and the outputs
}

func newLedger(p *plan, eps []float64, elasticity func(*node) float64) *ledger {
	l := &ledger{left: slices.Clone(eps), waiting: make([]float64, len(eps)), above: make([]int, len(p.nodes))}
	for range p.nodes {
		l.gain = append(l.gain, map[int]float64{})
	}
	for o, n := range p.outputs {
		l.gain[n.index][o]++
	}
	for _, n := range slices.Backward(p.nodes) {
		for o := range l.gain[n.index] {
			l.waiting[o] += elasticity(n)
		}
		for _, arg := range n.args {
			l.passOn(n, arg, 0, 0) // this only marks the outputs that arg feeds
		}
	}
	return l
}

// allowance returns the error that a node may make with so much of the elasticity. It is +Inf for an unused node.
func (l *ledger) allowance(n *node, elasticity float64) float64 {
	least := math.Inf(1)
	for o, gain := range l.gain[n.index] {
		if gain > 0 {
			least = min(least, max(l.left[o], 0)*min(elasticity/l.waiting[o], 1)/gain)
		}
	}
	return least
}

// spend books a node's error, and takes its elasticity off what is waiting.
func (l *ledger) spend(n *node, elasticity, err float64) {
	const (
		leastLeft    = 1e-3 // a block that overspends must not starve the rest; the checker's bound will tell
		leastWaiting = 1e-9 // it is a divisor
	)
	for o, gain := range l.gain[n.index] {
		l.left[o] = max(l.left[o]-gain*err, l.left[o]*leastLeft)
		l.waiting[o] = max(l.waiting[o]-elasticity, leastWaiting)
	}
}

// passOn records that a node multiplies an argument's error by at most slope, and takes so many layers.
func (l *ledger) passOn(n, arg *node, slope float64, layers int) {
	for o, gain := range l.gain[n.index] {
		l.gain[arg.index][o] += gain * slope
	}
	l.above[arg.index] = max(l.above[arg.index], l.above[n.index]+layers)
}

// budgeting is one run of the pass.
type budgeting struct {
	*draft
	*ledger
	maker    *blockMaker
	maxDepth int
}

func (b *Builder) budget(ctx context.Context, d *draft) error {
	const guessedElasticity = 3 // about that of a product's two squares
	if d.elasticity == nil {
		d.elasticity = slices.Repeat([]float64{guessedElasticity}, len(d.plan.nodes))
	}
	d.choices = make([]choice, len(d.plan.nodes))
	s := budgeting{d, newLedger(d.plan, d.eps, d.weight), &b.blockMaker, b.maxDepth}
	for _, n := range slices.Backward(d.plan.nodes) {
		err := s.choose(n, &d.choices[n.index])
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	return nil
}

// weight is the elasticity by which a node gets its share.
func (d *draft) weight(n *node) float64 {
	switch n.kind {
	case functionNode, perspectiveNode:
		return d.elasticity[n.index]
	case productNode:
		return d.elasticity[n.index] * d.style.productShare
	}
	return 0
}

func (s *budgeting) choose(n *node, c *choice) error {
	weight, span := s.weight(n), s.plan.ranges.Of(n.term)
	c.used = !math.IsInf(s.allowance(n, 1), 1)
	c.allowance = s.allowance(n, weight)
	limits := circuit.Limits{Depth: math.MaxInt32, LayerCarriers: s.style.layerCarriers}
	if s.maxDepth > 0 && n.needsBlock() {
		// The layers that are left go evenly to the blocks on the longest path below, rounded up.
		limits.Depth = max((s.maxDepth-s.above[n.index]+n.height-1)/n.height, 1)
	}
	switch {
	case !c.used:
		s.spend(n, weight, 0)
	case !n.needsBlock():
		for k, arg := range n.args {
			s.passOn(n, arg, math.Abs(n.weights[k]), 0)
		}
	case span.Rad() <= c.allowance:
		s.spend(n, weight, span.Rad())
	case n.kind == productNode:
		return s.chooseProduct(n, c, limits)
	default:
		return s.chooseFunction(n, c, limits)
	}
	return nil
}

func (s *budgeting) tooLarge(n *node, tolerance float64) error {
	remedy := "raise Options.Eps or shrink the box"
	if s.maxDepth > 0 {
		remedy = "raise Options.Eps or Options.MaxDepth, or shrink the box"
	}
	return unmet("%s would have to be within %.2g, which no block of a workable size reaches; %s",
		s.plan.problem.Describe(n.term), tolerance, remedy)
}

// chooseFunction also serves a perspective, whose block is for a function of its ratio.
func (s *budgeting) chooseFunction(n *node, c *choice, limits circuit.Limits) error {
	const (
		finest     = 0x1p-46                            // as a share of the function's size; its samples are no more accurate
		leastSlope = math.SmallestNonzeroFloat64 * 1e30 // so that the argument of a flat block still counts as used
		// A block that uses less than one such part of its tolerance is as good as exact, and next time gets next to nothing.
		exactPart, exactElasticity = 100, 1e-3
	)
	scale := s.plan.scaleOf(n).Hi
	tolerance := max(c.allowance/scale, finest*n.function.image.Mag())
	if n.kind == perspectiveNode {
		limits.LayerCarriers += scaleCarriers
	}
	block := s.maker.blockFor(s.plan, n, tolerance, limits)
	if block == nil {
		return s.tooLarge(n, tolerance*scale)
	}
	c.blocks = []*circuit.Block{block}
	s.spend(n, s.weight(n), scale*block.TotalError())
	s.passOn(n, n.args[0], max(block.Lipschitz(), leastSlope), block.Depth())
	if n.kind == perspectiveNode {
		s.passOn(n, n.args[1], max(block.ScaleLipschitz(), leastSlope), block.Depth())
	}
	s.elasticity[n.index] = s.maker.elasticity(block)
	if block.TotalError() < tolerance/exactPart {
		s.elasticity[n.index] = exactElasticity
	}
	return nil
}

// chooseProduct gives half of the node's share to each of its two squares.
func (s *budgeting) chooseProduct(n *node, c *choice, limits circuit.Limits) error {
	const (
		finest      = 0x1p-50 // for a square on [−1,1], a few roundings
		maxWidening = 1.5     // a factor as computed is at most this much larger than it should be
	)
	for k := range n.args {
		c.factors[k] = s.factor(n, k)
	}
	scale := c.factors[0].Radius * c.factors[1].Radius
	weight := s.weight(n) / 2
	layers := 0
	s.elasticity[n.index] = 0
	for range 2 {
		tolerance := max(s.allowance(n, weight)/scale, finest)
		square := s.maker.square(tolerance, limits)
		if square == nil {
			return s.tooLarge(n, tolerance*scale)
		}
		c.blocks = append(c.blocks, square)
		layers = max(layers, square.Depth())
		s.spend(n, weight, scale*square.TotalError())
		s.elasticity[n.index] += s.maker.elasticity(square)
	}
	// By the product rule, each factor's error is multiplied by the size of the other.
	for k, arg := range n.args {
		other := c.factors[1-k]
		s.passOn(n, arg, min(math.Abs(other.Centre)+other.Radius, maxWidening*s.otherFactorSize(n, k)), layers)
	}
	return nil
}

func (s *budgeting) otherFactorSize(n *node, k int) float64 {
	return s.plan.ranges.Of(n.args[1-k].term).Mag()
}

// factor returns the range on which the squares must serve a product's k-th factor. They see it as computed, with its error.
func (s *budgeting) factor(n *node, k int) circuit.Factor {
	const (
		errorShare = 0.7 // of all that is left to give out; one factor seldom gets more
		roundings  = 1e3
		// Centring narrows a range, but adds a term that must be carried. It is a must for a range so many radii from 0,
		// and pointless for one whose middle is within this share of its radius.
		farFromZero, nearZero = 8, 0.005
	)
	span, room := s.plan.ranges.Of(n.args[k].term), 0.0
	if n.args[k].height > 0 {
		room = min(errorShare*s.allowance(n, math.Inf(1))/s.otherFactorSize(n, k), span.Rad()/2)
	}
	span = span.Widen(room + roundings*arith.Of(s.maker.parts.Precision).Unit()*span.Mag())
	if !s.style.centred && span.Mag() < farFromZero*span.Rad() || math.Abs(span.Mid()) < nearZero*span.Rad() {
		return circuit.Factor{Radius: span.Mag()}
	}
	return circuit.Factor{Centre: span.Mid(), Radius: span.Rad()}
}

func printBudget(d *draft, w io.Writer) {
	for i, c := range d.choices {
		if d.plan.nodes[i].needsBlock() {
			fmt.Fprintf(w, "    n%d may err by %.3g\n", i, c.allowance)
		}
	}
}
