package structural

import (
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// A Select that is a function of one term is part of that term's block. This file has any other written with min and max,
// by package cases.

// The limits on splitting. They affect only size and time.
const (
	maxLifted    = 4    // margins tried for one term that is not a Select
	maxLiftTerms = 2000 // in such a term
	spareSplits  = 32   // in one plan, beyond one for each term of the formula; nested cases can multiply
)

// lowerSelect returns the node of a Select in several variables.
func (l *lowering) lowerSelect(id formula.ID) *node {
	var found *rewrite
	if len(l.Inputs(id)) > 1 { // in one input, only the stepwise strategy comes here, and it could not win
		found = l.splitAt(id, l.args(id)[0])
	}
	if found == nil {
		l.fail(unmet("%s could not be written with min and max; write it so, or use Options.Method fit", l.problem.Describe(id)))
		return l.plan.add(&node{kind: sumNode, term: id}) // any node will do, since the plan is thrown away
	}
	found.rule, found.from = intoCases, id
	l.plan.rewrites = append(l.plan.rewrites, found)
	return l.equate(id, 1, l.lower(found.to), found.reason)
}

// joinJumps splits a continuous term that would be built from parts that jump, as sign(x−y)·(x²−y²) would.
func (r *rewriter) joinJumps(id formula.ID) *rewrite {
	if !r.Nodes[id].MayJump || r.IsConstant(id) || r.base(id) != id || r.op(id) == formula.Select {
		return nil
	}
	if len(r.Cone([]formula.ID{id}, nil)) > maxLiftTerms {
		return nil
	}
	tried := 0
	for _, piece := range r.ingredients(id) {
		selects := r.Selects(piece)
		for _, choice := range slices.Backward(selects[max(len(selects)-maxLifted, 0):]) {
			margin := r.args(choice)[0]
			if tried == maxLifted || r.splitter.IsStep(choice) || r.splitter.IsContinuous(piece, margin) {
				continue
			}
			tried++
			if r.splitter.IsContinuous(id, margin) {
				return r.splitAt(id, margin)
			}
		}
	}
	return nil
}

// readsJump reports whether a term in several variables reads a Select that jumps. Of many it looks at only a few.
func (r *rewriter) readsJump(id formula.ID) bool {
	if !r.Nodes[id].MayJump || r.base(id) != id {
		return false
	}
	selects := r.Selects(id)
	return slices.ContainsFunc(selects[:min(len(selects), maxLifted)], func(choice formula.ID) bool {
		return !r.splitter.IsContinuous(choice, r.args(choice)[0])
	})
}

// ingredients returns the terms that would each get a node on the way to a term.
func (r *rewriter) ingredients(id formula.ID) (pieces []formula.ID) {
	switch {
	case r.isProduct(id):
		return r.factorise(id).factors
	case !r.IsLinear(id):
		return r.args(id)
	}
	var byBase grouping
	_, parts := r.flatten(id)
	for _, part := range parts {
		byBase.add(r.base(part.term), part)
	}
	for _, base := range byBase.keys {
		pieces = append(pieces, r.sum(0, byBase.parts[base]...))
	}
	return pieces
}

// splitAt returns the spelling of a term without the Selects of one margin that the strategy picks, or nil.
func (r *rewriter) splitAt(id, margin formula.ID) *rewrite {
	r.splits++
	if r.splits > r.original+spareSplits {
		return nil
	}
	to, found := r.splitter.Split(r.ctx, id, margin, func(answers int) int { return r.pick(id, intoCases, answers) })
	if !found {
		return nil
	}
	return &rewrite{to: to, reason: circuit.Fact{Kind: witness.Cases, Over: []formula.ID{to, margin}}}
}
