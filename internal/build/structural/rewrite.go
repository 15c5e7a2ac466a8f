package structural

import (
	"fmt"
	"io"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// The rewrite pass replaces a term by an equal one that may be cheaper to build. It makes terms, and no nodes.

// rewriting is a rule. Each has a file rewrite_*.go, and strategies list those that they apply.
type rewriting struct {
	name string
	// apply returns nil for a term that the rule leaves alone. It sets the rewriter's changed.
	apply func(*rewriter, formula.ID) *rewrite
	// reserves, if set, picks the terms that must reach apply whole: they are not fused into a function or split into factors.
	reserves func(*rewriter, formula.ID) bool
}

var (
	splitLogarithm   = rewriting{name: "split a logarithm", apply: (*rewriter).splitLogarithm}
	throughLogarithm = rewriting{"go through the logarithm", (*rewriter).throughLogarithm, (*rewriter).needsOnlyLogarithms}
	separate         = rewriting{name: "separate the inputs", apply: (*rewriter).separate}
	sumOfRidges      = rewriting{name: "write as ridges", apply: (*rewriter).sumOfRidges}
)

// rewrite says that one term equals another.
type rewrite struct {
	rule      string
	from, to  formula.ID
	reason    circuit.Fact // the kind of step by which the checker can see it
	outermost bool         // the last operation of to must be a block of its own
}

// byAlgebra is the reason for an equality that shows when both sides are expanded as polynomials in the atoms.
func byAlgebra(atoms ...formula.ID) circuit.Fact {
	return circuit.Fact{Kind: witness.Algebra, Over: atoms}
}

// byIdentity is the reason for an equality that is on the checker's list. The first term is the other side.
func byIdentity(ids ...formula.ID) circuit.Fact {
	return circuit.Fact{Kind: witness.Identity, Over: ids}
}

// rewriter applies a strategy's rewritings.
type rewriter struct {
	*rangeFinder
	strategy *strategy
	homogeneity
	changed bool                // see plan
	final   map[formula.ID]bool // the terms that are not to be multiplied out or regrouped again
	atomsOf map[formula.ID][]formula.ID
}

func newRewriter(ranges *rangeFinder, how *strategy) *rewriter {
	r := &rewriter{rangeFinder: ranges, strategy: how, final: map[formula.ID]bool{}, atomsOf: map[formula.ID][]formula.ID{}}
	r.stepwise = how.stepwise
	r.reserved = func(id formula.ID) bool {
		reserves := func(rule rewriting) bool { return rule.reserves != nil && rule.reserves(r, id) }
		return r.isHomogeneous(id) || slices.ContainsFunc(how.rewritings, reserves)
	}
	return r
}

// pick settles a question on how to build a term, which has so many answers. Answer 0 is the one that is most often best.
func (r *rewriter) pick(_ formula.ID, _ string, _ int) int { return 0 }

// rewrite returns the result of the first rewriting that applies to a term, or nil.
func (r *rewriter) rewrite(id formula.ID) *rewrite {
	for _, rule := range r.strategy.rewritings {
		if found := rule.apply(r, id); found != nil {
			found.rule, found.from = rule.name, id
			return found
		}
	}
	return nil
}

// asFinalSum rewrites a term as a sum that is not rewritten again.
func (r *rewriter) asFinalSum(id formula.ID, offset float64, parts []part, reason circuit.Fact) *rewrite {
	sum := r.sum(offset, parts...)
	r.changed = true
	r.final[id], r.final[sum] = true, true
	for _, part := range parts {
		r.final[part.term] = true
	}
	if sum == id {
		return nil
	}
	return &rewrite{to: sum, reason: reason}
}

func printRewrites(d *draft, w io.Writer) {
	for _, r := range d.plan.rewrites {
		fmt.Fprintf(w, "    %s: %s = %s\n", r.rule, d.plan.spell(r.from, spelledDepth), d.plan.spell(r.to, spelledDepth))
	}
}
