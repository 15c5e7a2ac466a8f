package structural

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Builder builds networks for one problem, at any tolerance. It remembers its plans and blocks between calls.
type Builder struct {
	// Trace, if set, is sent the result of each pass, for the best draft of each strategy.
	Trace io.Writer

	blockMaker
	problem  *formula.Problem
	maxDepth int
	plans    map[*strategy]*plan
	searches searchCache
	missed   bool // a candidate was not proved
	avoided  map[*strategy]bool
}

// NewBuilder returns a builder. The formula must be defined on its box. A maxDepth of 0 means no limit.
func NewBuilder(problem *formula.Problem, parts *circuit.Parts, maxDepth int, seed uint64) *Builder {
	return &Builder{
		blockMaker: blockMaker{parts: parts, seed: seed}, problem: problem, maxDepth: maxDepth,
		plans: map[*strategy]*plan{}, searches: searchCache{}, avoided: map[*strategy]bool{},
	}
}

// Candidate is a network that is yet to be proved.
type Candidate struct {
	Network  *network.Network
	Witness  *witness.Witness
	Expected []float64 // for each output, the bound that the builder expects, without carriers
	strategy *strategy
}

// Missed tells the builder by what factor a candidate's proved bound exceeded the tolerance.
func (b *Builder) Missed(c *Candidate, factor float64) {
	const (
		clearMiss = 1.3 // a smaller one is mended by a smaller target
		hopeless  = 100 // with hinges, which round little, such a miss is the fault of the strategy
	)
	b.missed = b.missed || factor > clearMiss
	if factor > hopeless && b.parts.Hinged() {
		b.avoided[c.strategy] = true
	}
}

// Build returns the cheapest network that it finds for a tolerance on each output.
// Relative is the least of the tolerances as a share of its output's size.
func (b *Builder) Build(ctx context.Context, eps []float64, relative float64) (*Candidate, error) {
	const carriersPerTolerance = 200 // so many smooth carriers would use up the tolerance, in which they have no share
	b.parts.CarrierError = relative / carriersPerTolerance
	b.ceiling = math.Inf(1)
	best, err := b.bestDraft(ctx, fused, eps)
	known := standing{coupled: newTerms(b.problem).couplesInputs(), missed: b.missed}
	if p := b.plans[fused]; p != nil {
		known.blocks = p.blocks()
	}
	for _, how := range strategies {
		if err == nil {
			b.ceiling = best.layout.Cost()
			known.size = b.parts.Cost.InNeurons(b.ceiling)
			if b.avoided[how] || !how.worthTrying(known) {
				continue
			}
		}
		other, otherErr := b.bestDraft(ctx, how, eps)
		if otherErr == nil && (err != nil || b.score(other) < b.score(best)) {
			best, err = other, nil
		}
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	return b.emit(best)
}

// score is a draft's cost. With a smooth activation each layer magnifies the rounding of the last, so after a miss depth counts too.
func (b *Builder) score(d *draft) float64 {
	if b.parts.Hinged() || !b.missed {
		return d.layout.Cost()
	}
	return d.layout.Cost() * float64(d.layout.Depth()*d.layout.Depth())
}

// style is one way of settling the trade-offs that only the finished layout can judge.
type style struct {
	layerCarriers float64 // the carriers that a further layer is taken to need
	productShare  float64 // the factor on the products' shares of the tolerance, since squares come in few sizes
	centred       bool    // factors are always centred, not only where they are far from 0
}

// variations lists the changes of style that may help a plan. The first changes nothing, but has the elasticities of a first draft.
func (b *Builder) variations(p *plan) []func(*style) {
	changes := []func(*style){func(*style) {}}
	if slices.ContainsFunc(p.nodes, func(n *node) bool { return n.kind == productNode }) {
		changes = append(changes, func(s *style) { s.centred = !s.centred })
		for _, share := range []float64{1.5, 0.65} {
			changes = append(changes, func(s *style) { s.productShare = share })
		}
	}
	if b.parts.Hinged() {
		for _, carriers := range []float64{0.2, 2, 5} {
			changes = append(changes, func(s *style) { s.layerCarriers = carriers })
		}
	}
	return changes
}

// bestDraft varies the style one trade-off at a time, and keeps each change that lowers the cost.
func (b *Builder) bestDraft(ctx context.Context, how *strategy, eps []float64) (*draft, error) {
	const (
		maxVariedNeurons = 20_000 // larger drafts are too slow to make again
		maxGain          = 1.5    // no style brings a draft down by more than this factor
	)
	first := style{layerCarriers: 1, productShare: 1, centred: b.parts.Hinged()}
	best, err := b.runPasses(ctx, draft{eps: eps, strategy: how, style: first})
	if err != nil {
		b.trace("strategy %s is declined: %v\n", how.name, err)
		return nil, err
	}
	for _, change := range b.variations(best.plan) {
		if best.layout.Neurons() > maxVariedNeurons || best.layout.Cost() > maxGain*b.ceiling {
			break
		}
		varied := *best
		change(&varied.style)
		// A style that is declined just does not win.
		if other, err := b.runPasses(ctx, varied); err == nil && other.layout.Cost() < best.layout.Cost() {
			best = other
		}
	}
	if b.Trace != nil {
		b.trace("strategy %s, for errors of %.3g, in style %+v\n", how.name, eps, best.style)
		best.print(b.Trace)
	}
	return best, ctx.Err()
}

func (b *Builder) trace(format string, args ...any) {
	if b.Trace != nil {
		fmt.Fprintf(b.Trace, format, args...)
	}
}
