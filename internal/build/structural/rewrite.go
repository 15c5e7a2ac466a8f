package structural

import (
	"fmt"
	"io"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
)

// The rewrite pass replaces a term by an equal one that may be cheaper to build. It makes terms, and no nodes.

// rewritings are the rules, in the order of trying. Each has a file rewrite_*.go. It returns nil for a term that it leaves alone,
// and where it applies it asks whether it should.
var rewritings = []struct {
	name  string
	apply func(*rewriter, formula.ID) *rewrite
}{
	{intoCases, (*rewriter).joinJumps},
	{splitLogarithm, (*rewriter).splitLogarithm},
	{asRidges, (*rewriter).sumOfRidges},
	{separate, (*rewriter).separate},
}

// rewrite says that one term equals another.
type rewrite struct {
	rule     string
	from, to formula.ID
	reason   circuit.Fact // the kind of step by which the checker can see it
}

// byAlgebra is the reason for an equality that shows when both sides are expanded as polynomials in the atoms.
func byAlgebra(atoms ...formula.ID) circuit.Fact {
	return circuit.Fact{Kind: witness.Algebra, Over: atoms}
}

// byIdentity is the reason for an equality that is on the checker's list. The first term is the other side.
func byIdentity(ids ...formula.ID) circuit.Fact {
	return circuit.Fact{Kind: witness.Identity, Over: ids}
}

// rewriter applies the rewritings that a strategy agrees to.
type rewriter struct {
	*rangeFinder
	*picker
	homogeneity
	final   map[formula.ID]bool // the terms that are not to be multiplied out or regrouped again
	atomsOf map[formula.ID][]formula.ID
	readers map[formula.ID]int // see survey
	joined  map[formula.ID]bool
	splits  int // into cases, so far
}

func newRewriter(ranges *rangeFinder, how strategy) *rewriter {
	r := &rewriter{
		rangeFinder: ranges, picker: &picker{strategy: how, asked: map[question]bool{}},
		final: map[formula.ID]bool{}, atomsOf: map[formula.ID][]formula.ID{},
	}
	r.stepwise = r.agrees(everyTerm, stepwise)
	r.reserved = func(id formula.ID) bool {
		return r.isHomogeneous(id) || !r.stepwise && (r.isSplitLogarithm(id) || r.isApart(id))
	}
	return r
}

// rewrite returns the result of the first rewriting that applies to a term, or nil.
func (r *rewriter) rewrite(id formula.ID) *rewrite {
	if r.stepwise {
		return nil // the rules gather the functions of one term, which would only be taken apart again
	}
	rules := rewritings
	if r.readsJump(id) {
		rules = rules[:1] // the others would part a jump from the factor that closes it
	}
	for _, rule := range rules {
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
