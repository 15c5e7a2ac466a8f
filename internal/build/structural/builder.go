// Package structural builds a network by following a formula's structure.
//
// It rewrites the formula as sums, functions of one term and products of two; shares the tolerance out
// among them; builds each as the smallest block that it knows; and lays them out as a chain.
// All of that is heuristic. What it claims goes into a witness, for the checker to prove.
package structural

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Builder builds networks for one problem, at any tolerance. It remembers its blocks between calls.
type Builder struct {
	problem  *formula.Problem
	parts    *circuit.Parts
	maxDepth int
	seed     uint64
	plans    map[strategy]*plan
	squares  []attempt
	searches map[rangeSearch]enclose.Found
	ceiling  float64 // the neurons of the best draft so far; no block need be larger
	missed   bool    // a candidate was not proved
	avoided  map[strategy]bool
}

// NewBuilder returns a builder. The formula must be defined on its box. A maxDepth of 0 means no limit.
func NewBuilder(problem *formula.Problem, parts *circuit.Parts, maxDepth int, seed uint64) *Builder {
	return &Builder{
		problem: problem, parts: parts, maxDepth: maxDepth, seed: seed, plans: map[strategy]*plan{}, avoided: map[strategy]bool{},
		searches: map[rangeSearch]enclose.Found{},
	}
}

// Candidate is a network that is yet to be proved.
type Candidate struct {
	Network  *network.Network
	Witness  *witness.Witness
	Expected []float64 // for each output, the bound that the builder expects, without carriers
	how      strategy
}

// Missed tells the builder by what factor a candidate's proved bound exceeded the tolerance.
func (b *Builder) Missed(c *Candidate, factor float64) {
	if b.missed = b.missed || factor > 1.3; factor > 100 && c.how != fused && b.parts.Activation.Hinges() != nil {
		b.avoided[c.how] = true
	}
}

// draft is a circuit with its layout.
type draft struct {
	circuit *circuit.Circuit
	outputs []circuit.Value
	layout  *circuit.Layout
	neurons int
	how     strategy
}

// Build returns the smallest network that it finds for a tolerance on each output.
// Relative is the least of the tolerances as a share of its output's size.
func (b *Builder) Build(ctx context.Context, eps []float64, relative float64) (*Candidate, error) {
	b.parts.CarrierError = relative / 200
	b.ceiling = math.Inf(1)
	best, err := b.bestDraft(ctx, fused, eps)
	for _, how := range []strategy{separated, ridged, logarithmic, logSums, stepwise} {
		if err == nil {
			if b.ceiling = float64(best.neurons); !b.mayPay(how, best.neurons) {
				continue
			}
		}
		if other, otherErr := b.bestDraft(ctx, how, eps); otherErr == nil && (err != nil || b.cost(other) < b.cost(best)) {
			best, err = other, nil
		}
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return b.emit(best)
}

// emit lays a draft out with more care, and writes its network and its witness.
func (b *Builder) emit(d *draft) (*Candidate, error) {
	layout := d.circuit.Lay(d.outputs, min(400_000/(d.neurons+1)/(d.layout.Depth()+1), 400))
	c := &Candidate{how: d.how}
	for _, v := range d.outputs {
		c.Expected = append(c.Expected, v.Error)
	}
	var err error
	if c.Network, c.Witness, err = layout.Emit(); err != nil {
		return nil, &driver.Unmet{Reason: fmt.Sprintf("the weights do not fit %v (%v); rescale the formula or its inputs", b.parts.Precision, err)}
	}
	return c, nil
}

// cost is a draft's size. With a smooth activation each layer magnifies the rounding of the last, so after a miss depth counts too.
func (b *Builder) cost(d *draft) float64 {
	if b.parts.Activation.Hinges() != nil || !b.missed {
		return float64(d.neurons)
	}
	return float64(d.neurons) * float64(d.layout.Depth()*d.layout.Depth())
}

// mayPay reports whether a strategy is worth its time, beside a network of so many neurons.
func (b *Builder) mayPay(how strategy, neurons int) bool {
	switch {
	case b.avoided[how]:
		return false
	case how == separated:
		return neurons > 24 || b.missed
	case how.takesLogs():
		return neurons > 40
	case how == ridged:
		return neurons > 4
	}
	// Giving each operation a block wins only against very large ones.
	blocks := 0
	for _, n := range b.plans[fused].nodes {
		if n.kind == functionNode || n.kind == productNode {
			blocks++
		}
	}
	return neurons > 60*max(blocks, 2)
}

// bestDraft tries the styles one trade-off at a time.
func (b *Builder) bestDraft(ctx context.Context, how strategy, eps []float64) (*draft, error) {
	p := b.plans[how]
	if p == nil {
		var err error
		if p, err = b.newPlan(ctx, how, slices.Min(eps)/100); err != nil {
			return nil, err
		}
		b.plans[how] = p
	}
	if how != fused && how != stepwise && !p.changed {
		return nil, &driver.Unmet{Reason: "the strategy changes nothing"}
	}
	for _, n := range p.outputs {
		if b.maxDepth > 0 && n.height > b.maxDepth {
			return nil, &driver.Unmet{Reason: fmt.Sprintf("the formula nests %d functions and products, and each takes a layer, so the structural method "+
				"cannot keep to --max-depth %d; allow at least %d", n.height, b.maxDepth, n.height)}
		}
	}

	elasticity := slices.Repeat([]float64{3}, len(p.nodes))
	hinged := b.parts.Activation.Hinges() != nil
	var best *draft
	chosen := style{layerCost: 1, greed: 1, centred: hinged}
	try := func(st style) error {
		choices, err := b.share(p, eps, st, elasticity)
		if err != nil {
			return err
		}
		if d := b.assemble(p, choices); best == nil || d.neurons < best.neurons {
			best, chosen = d, st
		}
		return nil
	}
	if err := try(chosen); err != nil {
		return nil, err
	}
	changes := []func(*style){func(*style) {}}
	if slices.ContainsFunc(p.nodes, func(n *node) bool { return n.kind == productNode }) {
		changes = append(changes, func(s *style) { s.centred = !s.centred }, func(s *style) { s.greed = 1.5 }, func(s *style) { s.greed = 0.65 })
	}
	if hinged {
		changes = append(changes, func(s *style) { s.layerCost = 0.2 }, func(s *style) { s.layerCost = 2 }, func(s *style) { s.layerCost = 5 })
	}
	for _, change := range changes {
		if best.neurons > 20_000 || float64(best.neurons) > 1.5*b.ceiling {
			break
		}
		st := chosen
		change(&st)
		_ = try(st) // a style that is declined just does not win
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return best, nil
}

// assemble builds the circuit of the choices.
func (b *Builder) assemble(p *plan, choices []choice) *draft {
	box, _ := enclose.Box(b.problem)
	c := circuit.New(p.graph, box, b.parts)
	for _, f := range p.facts {
		c.State(f)
	}
	values := make([]circuit.Value, len(p.nodes))
	for i, n := range p.nodes {
		var args []circuit.Value
		for _, arg := range n.args {
			args = append(args, values[arg.index])
		}
		switch choice := choices[i]; {
		case n.kind == inputNode:
			values[i] = c.Input(int(n.term))
		case n.kind == sumNode:
			values[i] = c.Combine(n.offset, n.weights, args)
		case choice.blocks == nil:
			span := p.ranges.Of(n.term)
			values[i] = c.Combine(span.Mid(), nil, nil)
			if values[i].Error = span.Rad(); choice.used {
				c.State(circuit.Fact{Kind: witness.Search, Term: n.term, Offset: span.Mid(), Over: []formula.ID{n.term}})
			}
		case n.kind == functionNode:
			values[i] = c.Apply(choice.blocks[0], args[0], n.term)
		default:
			choice.factors[0].Value, choice.factors[1].Value = args[0], args[1]
			values[i] = c.Product(choice.factors[0], choice.factors[1], choice.blocks[0], choice.blocks[1])
		}
		values[i].Term = n.term
	}
	d := &draft{circuit: c, how: p.strategy}
	for _, n := range p.outputs {
		d.outputs = append(d.outputs, values[n.index])
	}
	d.layout = c.Lay(d.outputs, 0)
	d.neurons = d.layout.Neurons()
	return d
}
