// Package formulate proposes mixed-integer programs that stand for a formula directly. It splits each output into terms, shares the
// tolerance among them, and gives each the part that a solver should find easiest: a grid, or a product in digits.
// It samples and guesses. Package check/direct proves the result.
package formulate

import (
	"context"
	"maps"
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Request says what to plan for.
type Request struct {
	Problem    *formula.Problem
	Whole      []bool    // which inputs take only whole values
	Tolerances []float64 // one for each output
	// Aim is the share of a grid's tolerance that its sampled error may take. The rest is room for the proof.
	Aim float64
}

// A solver's effort is counted in vertices of a grid. These weights come from timing HiGHS.
const (
	digitEffort = 4
	// looseEffort is for a product with a grid as a factor. Its relaxation is weak, so one larger grid solves sooner.
	looseEffort = 2000
)

const (
	// maxSamples limits the evaluations of terms for one plan to a few seconds' worth.
	maxSamples = 20_000_000
	// maxNodes limits the formula, since each term that is planned walks all that it reads.
	maxNodes = 5000
	// maxTerms limits the terms that are planned, counting each attempt.
	maxTerms = 2000
	// roundingRoom is the share of a tolerance that the parts may take.
	roundingRoom = 1 - 1e-6
)

// part is a grid or a product, with the tolerance that it was made for.
type part struct {
	grid      *mip.Grid // nil for a product
	product   mip.Product
	tolerance float64
}

// draft holds the parts that some term needs. A nil draft is a failure.
type draft struct {
	parts  map[formula.ID]part
	effort float64
}

func emptyDraft() *draft { return &draft{parts: map[formula.ID]part{}} }

// join adds another draft's parts. Of two for one term, the more accurate stays.
func (d *draft) join(other *draft) *draft {
	if d == nil || other == nil {
		return nil
	}
	for id, p := range other.parts {
		if old, has := d.parts[id]; !has || p.tolerance < old.tolerance {
			d.parts[id] = p
		}
	}
	d.effort += other.effort
	return d
}

func (d *draft) hasGrid() bool {
	return slices.ContainsFunc(slices.Collect(maps.Values(d.parts)), func(p part) bool { return p.grid != nil })
}

type planner struct {
	Request
	ctx         context.Context
	graph       *formula.Graph
	ranges      *enclose.Ranges
	uses        map[formula.ID]int // how many products each term is a factor of
	samplesLeft int
	termsLeft   int
}

// Plan returns a plan that should meet the request, or nil if it finds none within its limits,
// or if the formula is a sum of curves.
func Plan(ctx context.Context, r Request) *mip.Plan {
	graph := mip.GraphOf(r.Problem)
	p := &planner{Request: r, ctx: ctx, graph: graph, ranges: enclose.BoxRanges(r.Problem, graph), uses: map[formula.ID]int{},
		samplesLeft: maxSamples, termsLeft: maxTerms}
	for _, id := range graph.Cone(r.Problem.Outputs, nil) {
		if node := graph.Nodes[id]; node.Op == formula.Mul && !graph.IsLinear(id) {
			p.uses[node.Args[0]]++
			p.uses[node.Args[1]]++
		}
	}
	if len(graph.Nodes) > maxNodes || !slices.ContainsFunc(r.Problem.Outputs, p.gains) {
		return nil
	}
	all := emptyDraft()
	for o, id := range r.Problem.Outputs {
		if all = all.join(p.term(id, r.Tolerances[o]*roundingRoom)); all == nil {
			return nil
		}
	}
	return p.finish(all)
}

// gains reports whether an output has a term that is more than a curve, or is a curve in an integer with few values.
// A network serves as well for other curves.
func (p *planner) gains(id formula.ID) bool {
	const fewValues = 256
	isFew := func(axis formula.ID) bool {
		return p.isInput(axis) && p.Whole[axis] && p.span(axis).Width() <= fewValues
	}
	return slices.ContainsFunc(p.nonlinearLeaves(id), func(leaf formula.Term) bool {
		axes := p.axesOf(leaf.ID)
		return len(axes) > 1 || slices.ContainsFunc(axes, isFew)
	})
}

// finish gives the products that expand one term the same digits, which they then share.
func (p *planner) finish(d *draft) *mip.Plan {
	plan := &mip.Plan{Grids: map[formula.ID]*mip.Grid{}, Products: map[formula.ID]mip.Product{}}
	expanded := func(id formula.ID) formula.ID {
		factors, _ := mip.Factors(p.graph, id)
		return factors[d.parts[id].product.Expanded]
	}
	digits := map[formula.ID]int{}
	for id, part := range d.parts {
		if part.grid == nil {
			digits[expanded(id)] = max(digits[expanded(id)], part.product.Digits)
		}
	}
	for id, part := range d.parts {
		if part.grid == nil {
			plan.Products[id] = mip.Product{Expanded: part.product.Expanded, Digits: digits[expanded(id)]}
		} else {
			plan.Grids[id] = part.grid
		}
	}
	return plan
}

// term drafts a term from its arguments, and as one grid, and keeps the easier.
func (p *planner) term(id formula.ID, tolerance float64) *draft {
	leaves := p.nonlinearLeaves(id)
	if len(leaves) == 0 {
		return emptyDraft()
	}
	p.termsLeft--
	if p.termsLeft < 0 || p.ctx.Err() != nil {
		return nil
	}
	var best *draft
	if p.graph.IsLinear(id) {
		best = p.sum(leaves, tolerance)
		if len(leaves) == 1 {
			return best
		}
	} else {
		best = p.product(id, tolerance)
	}
	most := mip.MaxVertices
	if best != nil {
		most = min(most, int(best.effort)-1)
	}
	if grid := p.grid(id, tolerance, most); grid != nil {
		return &draft{map[formula.ID]part{id: {grid: grid, tolerance: tolerance}}, float64(len(grid.Values))}
	}
	return best
}

// leaves returns the inputs and the nonlinear terms of which a term is a weighted sum.
func (p *planner) leaves(id formula.ID) []formula.Term {
	var leaves []formula.Term
	weights := map[formula.ID]interval.Interval{id: interval.One}
	for link := range p.ranges.LinearChain(id, nil) {
		if link.IsLeaf && !p.graph.IsConstant(link.ID) {
			leaves = append(leaves, formula.Term{ID: link.ID, Weight: weights[link.ID]})
		}
		for _, term := range link.Terms {
			weights[term.ID] = weights[term.ID].Add(term.Weight.Mul(weights[link.ID]))
		}
	}
	return leaves
}

func (p *planner) isInput(id formula.ID) bool { return int(id) < len(p.Whole) }

func (p *planner) nonlinearLeaves(id formula.ID) []formula.Term {
	return slices.DeleteFunc(p.leaves(id), func(leaf formula.Term) bool { return p.isInput(leaf.ID) })
}

// sum gives the same share of the tolerance to each term that cannot be exact.
func (p *planner) sum(leaves []formula.Term, tolerance float64) *draft {
	inexact := 0
	for _, leaf := range leaves {
		if !p.isExact(leaf.ID) {
			inexact++
		}
	}
	all := emptyDraft()
	for _, leaf := range leaves {
		if all = all.join(p.term(leaf.ID, tolerance/float64(max(inexact, 1))/leaf.Weight.Mag())); all == nil {
			return nil
		}
	}
	return all
}

// wholeDigits returns how many digits a term has, if it is a linear function of one integer input.
func (p *planner) wholeDigits(id formula.ID) (digits int, ok bool) {
	leaves := p.leaves(id)
	if len(leaves) != 1 || !p.isInput(leaves[0].ID) || !p.Whole[leaves[0].ID] {
		return 0, false
	}
	width := p.span(leaves[0].ID).Width()
	return bits.Len(uint(min(width, 1<<mip.MaxDigits))), width < 1<<mip.MaxDigits
}

// isExact reports whether a term is the product of an integer input and a linear term.
func (p *planner) isExact(id formula.ID) bool {
	node := p.graph.Nodes[id]
	if node.Op != formula.Mul {
		return false
	}
	_, first := p.wholeDigits(node.Args[0])
	_, second := p.wholeDigits(node.Args[1])
	return (first || second) && len(p.nonlinearLeaves(node.Args[0]))+len(p.nonlinearLeaves(node.Args[1])) == 0
}

// span returns the range of a term. That of an integer input has whole ends.
func (p *planner) span(id formula.ID) interval.Interval {
	span := p.ranges.Of(id)
	if p.isInput(id) && p.Whole[id] {
		return interval.Interval{Lo: math.Ceil(span.Lo), Hi: math.Floor(span.Hi)}
	}
	return span
}
