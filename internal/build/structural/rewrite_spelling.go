package structural

import (
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/normal"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
)

// Before anything is lowered, package normal respells the outputs. This file asks it, and ties its results to the formula.

var errNotEqual = unmet("the checker would not see that a new spelling equals the formula")

// newSpeller returns nil if the formula couples no inputs, since a function of one input is one block however it is spelt.
func newSpeller(problem *formula.Problem, sampler *rangeSampler) *normal.Speller {
	if !newTerms(problem).couplesInputs() {
		return nil
	}
	return normal.New(problem, sampler.guess)
}

// respell returns for each output a chain of equal terms, from the output to the term to build.
func (r *rewriter) respell(speller *normal.Speller) (chains [][]formula.ID) {
	if speller != nil && !r.agrees(everyTerm, asWritten) {
		chains = speller.Spell(r.problem.Outputs, r.pick)
	}
	if chains == nil {
		for _, id := range r.problem.Outputs {
			chains = append(chains, []formula.ID{id})
		}
	}
	return chains
}

// checkDomain returns an error unless the checker will find a plan's new spellings to be defined. The speller only guesses at signs.
func (b *Builder) checkDomain(ctx context.Context, p *plan) error {
	for _, id := range p.spellings {
		err, checked := b.undefined[id]
		if !checked {
			err = domain.CheckAdded(ctx, p.problem, []formula.ID{id})
		}
		if ctx.Err() == nil {
			b.undefined[id] = err
		}
		if err != nil {
			return unmet("a new spelling may not be defined: %v", err)
		}
	}
	return nil
}

// isKnownUndefined reports whether checkDomain has already failed on one of a plan's spellings.
func (b *Builder) isKnownUndefined(p *plan) bool {
	return slices.ContainsFunc(p.spellings, func(id formula.ID) bool { return b.undefined[id] != nil })
}

// tie returns the node of a chain's first term, given that of its last. It takes the longest steps that the checker can follow.
func (l *lowering) tie(chain []formula.ID, n *node) *node {
	// The checker keeps one rule for each term, so one that has a node already cannot be given another.
	nodeOf := func(id formula.ID) int {
		return slices.IndexFunc(l.plan.nodes, func(n *node) bool { return n.term == id })
	}
	if len(chain) == 1 {
		return n
	}
	if at := nodeOf(chain[0]); at >= 0 {
		return l.plan.nodes[at]
	}
	last := chain[len(chain)-1]
	for k, id := range chain[:len(chain)-1] {
		if nodeOf(id) < 0 && equality.Proves(l.problem, l.ranges, id, last) {
			l.plan.rewrites = append(l.plan.rewrites, &rewrite{rule: "respell", from: id, to: last})
			l.plan.spellings = append(l.plan.spellings, last)
			return l.tie(chain[:k+1], l.equate(id, 1, n, byIdentity(last)))
		}
	}
	l.fail(errNotEqual)
	return n
}
