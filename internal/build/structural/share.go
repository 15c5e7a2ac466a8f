package structural

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// style is one way of settling the trade-offs that only the finished layout can judge.
type style struct {
	layerCost float64 // the carriers that a further layer is taken to cost
	greed     float64 // the factor on the squares' shares, which round to few sizes
	centred   bool    // factors are always centred, not only where they are far from 0
}

// choice is how one node is built. A function or a product with no block is taken as a constant.
type choice struct {
	blocks  []*circuit.Block
	factors [2]circuit.Factor
	used    bool
}

// sharing gives out the tolerance, from the outputs back to the inputs.
//
// The neurons are fewest when each block's share of an output's error is in proportion to its elasticity.
// By the time a block is built, all that lies between it and the outputs is, so the factor by which its
// error reaches each output is known. What a block does not use goes to the blocks still to come.
type sharing struct {
	*Builder
	plan       *plan
	style      style
	left       []float64         // by output, the error still to give out
	waiting    []float64         // by output, the elasticity of the blocks still to come
	reach      []map[int]float64 // by node and output, the factor on its error
	below      []int             // by node, the layers between it and the outputs
	elasticity []float64         // by node; updated as blocks are built
}

func (b *Builder) share(p *plan, eps []float64, st style, elasticity []float64) ([]choice, error) {
	s := &sharing{
		Builder: b, plan: p, style: st, left: slices.Clone(eps), waiting: make([]float64, len(eps)),
		reach: make([]map[int]float64, len(p.nodes)), below: make([]int, len(p.nodes)), elasticity: elasticity,
	}
	for i := range s.reach {
		s.reach[i] = map[int]float64{}
	}
	for o, n := range p.outputs {
		s.reach[n.index][o]++
	}
	for _, n := range slices.Backward(p.nodes) {
		for o := range s.reach[n.index] {
			s.waiting[o] += s.weight(n)
			for _, arg := range n.args {
				s.reach[arg.index][o] += 0
			}
		}
	}
	choices := make([]choice, len(p.nodes))
	for _, n := range slices.Backward(p.nodes) {
		if err := p.ctx.Err(); err != nil {
			return nil, err
		}
		if err := s.choose(n, &choices[n.index]); err != nil {
			return nil, err
		}
	}
	return choices, nil
}

func (s *sharing) weight(n *node) float64 {
	switch n.kind {
	case functionNode:
		return s.elasticity[n.index]
	case productNode:
		return s.elasticity[n.index] * s.style.greed
	}
	return 0
}

// allowance returns the error that a node may make with so much of the elasticity. It is +Inf for an unused node.
func (s *sharing) allowance(n *node, weight float64) float64 {
	least := math.Inf(1)
	for o, factor := range s.reach[n.index] {
		if factor > 0 {
			least = min(least, max(s.left[o], 0)*min(weight/s.waiting[o], 1)/factor)
		}
	}
	return least
}

func (s *sharing) spend(n *node, weight, err float64) {
	for o, factor := range s.reach[n.index] {
		// A block that overspends must not starve the rest; the checker's bound will tell.
		s.left[o], s.waiting[o] = max(s.left[o]-factor*err, s.left[o]*1e-3), max(s.waiting[o]-weight, 1e-9)
	}
}

func (s *sharing) pass(n, arg *node, factor float64, layers int) {
	for o, reach := range s.reach[n.index] {
		s.reach[arg.index][o] += reach * factor
	}
	s.below[arg.index] = max(s.below[arg.index], s.below[n.index]+layers)
}

func (s *sharing) choose(n *node, c *choice) error {
	weight, span := s.weight(n), s.plan.ranges.Of(n.term)
	if c.used = !math.IsInf(s.allowance(n, 1), 1); !c.used {
		s.spend(n, weight, 0)
		return nil
	}
	if n.kind == inputNode || n.kind == sumNode {
		for k, arg := range n.args {
			s.pass(n, arg, math.Abs(n.weights[k]), 0)
		}
		return nil
	}
	if span.Rad() <= s.allowance(n, weight) {
		s.spend(n, weight, span.Rad())
		return nil
	}
	limits := circuit.Limits{Depth: math.MaxInt32, LayerCost: s.style.layerCost}
	if s.maxDepth > 0 {
		limits.Depth = max((s.maxDepth-s.below[n.index]+n.height-1)/n.height, 1)
	}
	if n.kind == functionNode {
		return s.chooseFunction(n, c, limits)
	}
	return s.chooseProduct(n, c, limits)
}

func (s *sharing) tooLarge(n *node, tolerance float64) error {
	mend := "raise --eps or shrink the box"
	if s.maxDepth > 0 {
		mend = "raise --eps or --max-depth, or shrink the box"
	}
	return &driver.Unmet{Reason: fmt.Sprintf("%s would have to be within %.2g, which no block of a workable size reaches; %s", s.problem.WithGraph(s.plan.graph).Describe(n.term), tolerance, mend)}
}

func (s *sharing) chooseFunction(n *node, c *choice, limits circuit.Limits) error {
	weight := s.weight(n)
	tolerance := max(s.allowance(n, weight), 0x1p-46*n.function.image.Mag())
	block := s.block(s.plan.ctx, n.function, tolerance, limits)
	if block == nil {
		return s.tooLarge(n, tolerance)
	}
	c.blocks = []*circuit.Block{block}
	s.spend(n, weight, block.TotalError())
	s.pass(n, n.args[0], max(block.Lipschitz(), math.SmallestNonzeroFloat64*1e30), block.Depth())
	if s.elasticity[n.index] = s.Builder.elasticity(block); block.TotalError() < tolerance/100 {
		s.elasticity[n.index] = 1e-3
	}
	return nil
}

func (s *sharing) chooseProduct(n *node, c *choice, limits circuit.Limits) error {
	spans := [2]interval.Interval{s.plan.ranges.Of(n.args[0].term), s.plan.ranges.Of(n.args[1].term)}
	for k, arg := range n.args {
		// The squares see the factor as computed. It cannot err by more than all that is left to give out.
		span, room := spans[k], 0.0
		if arg.height > 0 {
			room = min(0.7*s.allowance(n, math.Inf(1))/spans[1-k].Mag(), span.Rad()/2)
		}
		span = span.Widen(room + 1e3*arith.Of(s.parts.Precision).Unit()*span.Mag())
		c.factors[k] = circuit.Factor{Centre: span.Mid(), Radius: span.Rad()}
		if !s.style.centred && span.Mag() < 8*span.Rad() || math.Abs(span.Mid()) < 0.005*span.Rad() {
			c.factors[k] = circuit.Factor{Radius: span.Mag()}
		}
	}
	scale, weight, layers := c.factors[0].Radius*c.factors[1].Radius, s.weight(n)/2, 0
	s.elasticity[n.index] = 0
	for range 2 {
		tolerance := max(s.allowance(n, weight)/scale, 0x1p-50)
		square := s.square(tolerance, limits)
		if square == nil {
			return s.tooLarge(n, tolerance*scale)
		}
		c.blocks, layers = append(c.blocks, square), max(layers, square.Depth())
		s.spend(n, weight, scale*square.TotalError())
		s.elasticity[n.index] += s.Builder.elasticity(square)
	}
	for k, arg := range n.args {
		other := c.factors[1-k]
		s.pass(n, arg, min(math.Abs(other.Centre)+other.Radius, 1.5*spans[1-k].Mag()), layers)
	}
	return nil
}

// square returns a block for t² on [−1,1].
func (b *Builder) square(tolerance float64, limits circuit.Limits) *circuit.Block {
	for _, a := range b.squares {
		if a.limits == limits && tolerance <= a.tolerance && a.block.TotalError() <= tolerance {
			return a.block
		}
	}
	block := b.parts.Square(interval.Symmetric(1), tolerance, limits)
	if block != nil && len(b.squares) < 256 {
		b.squares = append(b.squares, attempt{tolerance, limits, block})
	}
	return block
}
