package structural

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/cases"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/build/structural/normal"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Builder builds networks for one problem, at any tolerance. It remembers its plans and blocks between calls.
type Builder struct {
	// Trace, if set, is sent the cost of each strategy, and the result of each pass for the best draft.
	Trace io.Writer

	blockMaker
	problem    *formula.Problem // on a copy of the graph, which all plans extend, so that a term has one name in all of them
	original   int              // the number of terms in the formula itself
	maxDepth   int
	weightings []weighting // by output; nil if the outputs' values play no part
	isRelative bool

	plans     []*plan
	speller   *normal.Speller
	sampler   *rangeSampler
	splitter  *cases.Splitter
	functions map[string]*function
	undefined map[formula.ID]error // see checkDomain
	searches  *searchCache

	missed            bool // a candidate was not proved
	avoided           map[*plan]bool
	perspectiveMisses int
}

// NewBuilder returns a builder. The formula must be defined on its box. A maxDepth of 0 means no limit.
func NewBuilder(problem *formula.Problem, parts *circuit.Parts, maxDepth int, seed uint64) *Builder {
	problem = problem.WithGraph(problem.Graph.Clone())
	sampler := newRangeSampler(problem)
	return &Builder{
		blockMaker: blockMaker{parts: parts, seed: seed}, problem: problem, original: len(problem.Graph.Nodes), maxDepth: maxDepth,
		speller: newSpeller(problem, sampler), sampler: sampler, splitter: cases.New(problem, sampler.guess),
		functions: map[string]*function{}, searches: &searchCache{found: map[searchKey]enclose.Found{}},
		undefined: map[formula.ID]error{}, avoided: map[*plan]bool{},
	}
}

// Candidate is a network that is yet to be proved.
type Candidate struct {
	Network  *network.Network
	Witness  *witness.Witness
	Expected []float64 // for each output, the bound that the builder expects, without carriers
	plan     *plan
}

// Missed tells the builder by what factor a candidate's proved bound exceeded the tolerance.
// It reports whether the builder will now reckon its errors otherwise, so that the same target is worth another try.
func (b *Builder) Missed(c *Candidate, factor float64) (tryAgain bool) {
	const (
		clearMiss = 1.3 // a smaller one is mended by a smaller target
		hopeless  = 100 // with hinges, which round little, such a miss is the fault of the plan
	)
	b.trace("the proof misses by a factor of %.3g\n", factor)
	before := b.fineness()
	b.missed = b.missed || factor > clearMiss
	if factor > hopeless && b.parts.Hinged() {
		b.avoided[c.plan] = true
	}
	if factor > clearMiss && c.plan.hasPerspective() {
		b.perspectiveMisses++
	}
	// Elsewhere a miss is most often rounding, which only another target mends.
	roundsLittle := b.parts.Hinged() && b.parts.Precision == network.Float64
	return roundsLittle && b.fineness() != before
}

// Build returns the cheapest network that it finds for a tolerance on each output.
// Relative is the least of the tolerances as a share of its output's size.
func (b *Builder) Build(ctx context.Context, eps []float64, relative float64) (*Candidate, error) {
	const carriersPerTolerance = 200 // so many smooth carriers would use up the tolerance, in which they have no share
	b.parts.CarrierError = relative / carriersPerTolerance
	best, err := b.bestDraft(ctx, b.searchStrategies(ctx, eps))
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	if b.Trace != nil {
		b.trace("strategy %s wins, for errors of %.3g, in style %+v\n", best.plan.describe(best.strategy), eps, best.style)
		best.print(b.Trace)
	}
	return b.emit(best)
}

// score is a draft's cost. With a smooth activation each layer magnifies the rounding of the last, so after a miss depth counts too.
func (b *Builder) score(d *draft) float64 {
	const (
		avoidedFactor = 1e6 // such a plan wins only if there is no other
		// A perspective must stay near one break of the activation under every scale, which can magnify its rounding.
		maxPerspectiveMisses = 2
	)
	switch {
	case b.avoided[d.plan] || b.perspectiveMisses >= maxPerspectiveMisses && !b.parts.Activation.Rescalable() && d.plan.hasPerspective():
		return avoidedFactor * (d.layout.Cost() + 1)
	case b.parts.Hinged() || !b.missed:
		return d.layout.Cost() * max(d.rounding, 1)
	}
	return d.layout.Cost() * float64(d.layout.Depth()*d.layout.Depth())
}

// fineness says how closely errors are to follow values. After a miss of an absolute tolerance they do not,
// since one bound for each is easier to foresee.
func (b *Builder) fineness() fineness {
	switch {
	case b.isRelative:
		return b.finenessForRelative()
	case b.missed:
		return undivided
	}
	return coarse
}

// style is one way of settling the trade-offs that only the finished layout can judge.
type style struct {
	layerCarriers float64 // the carriers that a further layer is taken to need
	productShare  float64 // the factor on the products' shares of the tolerance, since squares come in few sizes
	centred       bool    // factors are always centred, not only where they are far from 0
	fineness      fineness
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

func (b *Builder) firstStyle() style {
	return style{layerCarriers: 1, productShare: 1, centred: b.parts.Hinged(), fineness: b.fineness()}
}

// bestStyle varies a draft's style one trade-off at a time, and keeps each change that lowers the cost.
func (b *Builder) bestStyle(ctx context.Context, best *draft) *draft {
	const maxVariedNeurons = 20_000 // larger drafts are too slow to make again
	if best.hasLongStage() {
		return best
	}
	for _, change := range b.variations(best.plan) {
		if best.layout.Neurons() > maxVariedNeurons {
			break
		}
		varied := *best
		change(&varied.style)
		// A style that is declined just does not win.
		if other, err := b.runPasses(ctx, varied); err == nil && other.layout.Cost() < best.layout.Cost() {
			best = other
		}
	}
	return best
}

func (b *Builder) trace(format string, args ...any) {
	if b.Trace != nil {
		fmt.Fprintf(b.Trace, format, args...)
	}
}
