// Package limit gives a formula its limits. Where it is 0/0, 0·∞ or 0⁰, it finds an equal formula that is defined there.
//
// A set is thin if its closure holds no ball, as a point or a line in a plane. "Almost everywhere" means outside a thin set.
// The rule is this. Suppose that
//
//  1. a term T and a term T′ are both defined almost everywhere (thin.go),
//  2. T = T′ wherever both are defined (equal.go), and
//  3. T′ is defined and continuous everywhere (package domain).
//
// Then at every point, T′ is the limit of T. A formula may need several such steps, of which only the last must meet condition 3.
//
// T′ may use two kinds of continuous function that a formula's text cannot: divided differences, such as sin(t)/t, and
// tᵖ·(log|t|)ᵐ. See formula.Removable. So everything after this package sees an ordinary formula that is defined everywhere.
//
// Only this file and the two named above are trusted. The others search for T′, and may guess: zeros.go finds where a divisor
// vanishes, and expand.go takes the vanishing factor out of each term there.
package limit

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
)

// The limits on the search. Each step removes one fault, or several that lie at one place.
const (
	maxSteps     = 2000
	maxWork      = 20_000_000 // terms visited, in all the steps together
	maxAdded     = 300_000    // terms added to the graph
	maxGivenUp   = 12         // searches for a sign that use up their work, which takes a good part of a second
	maxZerosEach = 64         // places tried for one fault
)

// Take returns a problem that has passed domain.Check, and whose outputs are the limits of p's. That is p itself if it passes.
// Otherwise the error is that of package domain, for a place at which no limit was found.
func Take(ctx context.Context, p *formula.Problem) (*formula.Problem, error) {
	err := domain.Check(ctx, p)
	if !MayMend(err) {
		return p, err
	}
	boxAlone := *p
	boxAlone.Outputs = nil
	if err := domain.Check(ctx, &boxAlone); err != nil {
		return nil, err
	}
	t := newTaker(ctx, p)
	steps := 0
	for steps < maxSteps && t.removeFirstFault() {
		steps++
	}
	if steps == 0 {
		return nil, cmp.Or(ctx.Err(), err)
	}
	taken := p.WithGraph(t.Graph)
	taken.Outputs, taken.Limits = t.outputs, t.notes
	return taken, domain.Check(ctx, taken)
}

// MayMend reports whether an error says that a formula is not shown to be defined, so that Take may help.
func MayMend(err error) bool {
	_, violated := errors.AsType[*domain.Violation](err)
	_, unsettled := errors.AsType[*domain.Unsettled](err)
	return violated || unsettled
}

// taker is one problem under way. Its outputs equal the problem's almost everywhere.
type taker struct {
	*formula.Graph
	ctx     context.Context
	problem *formula.Problem // on that graph
	prover  *domain.Prover
	outputs []formula.ID
	work    int
	given   int // how many terms the problem came with

	thinness
	guesser
	noter
}

func newTaker(ctx context.Context, p *formula.Problem) *taker {
	prover := domain.NewProver(ctx, p)
	t := &taker{Graph: prover.Graph, ctx: ctx, problem: p.WithGraph(prover.Graph), prover: prover, outputs: p.Outputs}
	t.given = len(t.Nodes)
	t.thinness = thinness{known: map[question]bool{}}
	t.guesser = newGuesser(t.problem)
	t.noter = noter{madeUp: map[formula.ID]bool{}, noted: map[formula.Span]bool{}}
	return t
}

// removeFirstFault reports whether the outputs had a fault, and are now rid of it.
func (t *taker) removeFirstFault() bool {
	for _, id := range t.outputs {
		if faulty, found := t.prover.Fault(id); found {
			return t.isDefinedAlmostEverywhere(faulty) && t.remove(faulty)
		}
	}
	return false
}

// spend counts one unit of work, and reports whether any is left.
func (t *taker) spend() bool {
	t.work++
	return t.work <= maxWork && len(t.Nodes) <= t.given+maxAdded && t.prover.GaveUp <= maxGivenUp && t.ctx.Err() == nil
}

// remove looks for outputs that do without a faulty term, and reports whether it found some.
func (t *taker) remove(faulty formula.ID) bool {
	for _, at := range t.zerosOf(faulty) {
		outputs, replaced := t.replace(t.newExpansion(at))
		if outputs != nil && !slices.Contains(t.Cone(outputs, nil), faulty) {
			t.note(replaced)
			t.outputs = outputs
			return true
		}
	}
	return false
}

// replace returns the outputs with each term replaced for which an expansion proposes another, if the rule allows that.
// It lists the terms that were replaced. The outputs are nil if the work ran out.
func (t *taker) replace(e *expansion) (outputs, replaced []formula.ID) {
	now := map[formula.ID]formula.ID{}
	for _, id := range t.Cone(t.outputs, nil) {
		if !t.spend() {
			return nil, nil
		}
		term := t.onArgs(id, func(arg formula.ID) formula.ID { return now[arg] })
		t.inherit(term, id)
		if other, found := e.propose(term); found && t.sameAlmostEverywhere(term, other) {
			t.attribute(other, term)
			replaced, term = append(replaced, term), other
		}
		now[id] = term
	}
	for _, id := range t.outputs {
		outputs = append(outputs, now[id])
	}
	return outputs, replaced
}

// sameAlmostEverywhere is conditions 1 and 2 of the rule.
func (t *taker) sameAlmostEverywhere(a, b formula.ID) bool {
	return t.isDefinedAlmostEverywhere(a) && t.isDefinedAlmostEverywhere(b) && t.areEqual(a, b)
}

// onArgs returns a term's operation on other arguments.
func (t *taker) onArgs(id formula.ID, other func(arg formula.ID) formula.ID) formula.ID {
	node := t.Nodes[id]
	args := make([]formula.ID, len(node.Args))
	for k, arg := range node.Args {
		args[k] = other(arg)
	}
	if slices.Equal(args, node.Args) {
		return id
	}
	return t.Rebuild(node, args...)
}

// operation returns a term's node, and its first and last argument.
func (t *taker) operation(id formula.ID) (node formula.Node, x, y formula.ID) {
	node = t.Nodes[id]
	if len(node.Args) > 0 {
		x, y = node.Args[0], node.Args[len(node.Args)-1]
	}
	return node, x, y
}

// lessKnot returns x − z.
func (t *taker) lessKnot(x formula.ID, z formula.Knot) formula.ID {
	if z.Fraction.Sign() == 0 {
		return x
	}
	return t.Apply(formula.Sub, x, t.Knot(z))
}
