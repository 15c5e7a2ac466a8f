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
// With conditions, "everywhere" and "the box" mean a convex set around the domain (convex.go).
//
// Only this file and the three named above are trusted. The others search for T′, and may guess: zeros.go finds where a divisor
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
	maxSteps     = 200       // for one part of a sum
	maxWork      = 3_000_000 // terms visited, in all the steps together
	maxAdded     = 500_000   // terms added to the graph
	maxGivenUp   = 12        // searches for a sign that use up their work, which takes a good part of a second
	maxZerosEach = 64        // places tried for one fault
)

// Take returns a problem that has passed domain.Check, and whose outputs are the limits of p's, with their branches extended.
// Otherwise the error is that of package domain, for a place at which no limit was found.
func Take(ctx context.Context, p *formula.Problem) (*formula.Problem, error) {
	if !p.MayJump() {
		return takeLimits(ctx, p)
	}
	boxAlone := *p
	boxAlone.Outputs = nil
	if err := domain.Check(ctx, &boxAlone); err != nil {
		return nil, err
	}
	p, _ = extendBranches(ctx, p, beforeLimits) // a fault may yet have a limit
	taken, err := takeLimits(ctx, p)
	if !MayMend(err) && (err != nil || len(p.Conditions) == 0) {
		return taken, err
	}
	// What reads a limit can be guarded only now, and a branch be dropped that is taken just outside the domain.
	taken, err = extendBranches(ctx, cmp.Or(taken, p), afterLimits)
	if err == nil {
		err = domain.Check(ctx, taken)
	}
	return taken, cmp.Or(ctx.Err(), err)
}

// takeLimits returns p itself if it passes domain.Check.
func takeLimits(ctx context.Context, p *formula.Problem) (*formula.Problem, error) {
	err := domain.Check(ctx, p)
	if !MayMend(err) {
		return p, err
	}
	boxAlone := *p
	boxAlone.Outputs = nil
	if err := domain.Check(ctx, &boxAlone); err != nil {
		return nil, err
	}
	t := newTaker(ctx, aroundDomain(p))
	outputs := t.mendAll(p.Outputs)
	if slices.Equal(outputs, p.Outputs) {
		return nil, cmp.Or(ctx.Err(), err)
	}
	taken := p.WithGraph(t.Graph)
	taken.Outputs, taken.Limits = outputs, t.notes
	return taken, domain.Check(ctx, taken)
}

// MayMend reports whether an error says that a formula is not shown to be defined, so that Take may help.
func MayMend(err error) bool {
	_, violated := errors.AsType[*domain.Violation](err)
	_, unsettled := errors.AsType[*domain.Unsettled](err)
	return violated || unsettled
}

// taker is one problem under way.
type taker struct {
	*formula.Graph
	ctx     context.Context
	problem *formula.Problem // on that graph
	prover  *domain.Prover
	zeros   map[formula.ID][]equation // by faulty term
	work    int
	given   int // how many terms the problem came with

	thinness
	guesser
	noter
}

func newTaker(ctx context.Context, p *formula.Problem) *taker {
	prover := domain.NewProver(ctx, p)
	t := &taker{Graph: prover.Graph, ctx: ctx, problem: p.WithGraph(prover.Graph), prover: prover}
	t.given, t.zeros = len(t.Nodes), map[formula.ID][]equation{}
	t.thinness = thinness{known: map[question]bool{}}
	t.guesser = newGuesser(t.problem)
	t.noter = noter{madeUp: map[formula.ID]bool{}, noted: map[formula.Span]bool{}}
	return t
}

// mendAll returns terms that equal the given ones almost everywhere, with as many faults removed as it can.
// It tries each part of a sum by itself first, so that a long sum takes linear work. So it does with the parts that cannot jump.
func (t *taker) mendAll(roots []formula.ID) (mended []formula.ID) {
	cone, isPart := t.Cone(roots, nil), map[formula.ID]bool{}
	isSum := func(id formula.ID) bool { return t.Nodes[id].Op == formula.Add || t.Nodes[id].Op == formula.Sub }
	for _, id := range cone {
		for _, arg := range t.Nodes[id].Args {
			isPart[arg] = isPart[arg] || isSum(id) && !isSum(arg) || t.Nodes[id].MayJump && !t.Nodes[arg].MayJump
		}
	}
	for _, id := range roots {
		isPart[id] = true
	}
	now := map[formula.ID]formula.ID{}
	for _, id := range cone {
		now[id] = t.rebuilt(id, now)
		if isPart[id] {
			now[id] = t.mend(now[id])
		}
	}
	for _, id := range roots {
		mended = append(mended, now[id])
	}
	return mended
}

// mend removes a term's faults in turn, until none is left or one stays.
func (t *taker) mend(root formula.ID) formula.ID {
	for range maxSteps {
		if !t.spend() {
			break
		}
		faulty, found := t.prover.Fault(root)
		if !found || !t.isDefinedAlmostEverywhere(faulty) {
			break
		}
		mended := t.without(root, faulty)
		if mended == root {
			break
		}
		root = mended
	}
	return root
}

// spend counts one unit of work, and reports whether any is left.
func (t *taker) spend() bool {
	t.work++
	return t.work <= maxWork && len(t.Nodes) <= t.given+maxAdded && t.prover.GaveUp <= maxGivenUp && t.ctx.Err() == nil
}

// without looks for a term that does without a faulty part of the root. If it finds none, it returns the root.
func (t *taker) without(root, faulty formula.ID) formula.ID {
	for _, at := range t.zerosOf(faulty) {
		mended, replaced := t.replace(root, t.newExpansion(at))
		if len(replaced) > 0 && !slices.Contains(t.Cone([]formula.ID{mended}, nil), faulty) {
			t.note(replaced)
			return mended
		}
	}
	return root
}

// replace puts in each term that an expansion proposes for a part of the root, if the rule allows that. It lists those parts.
func (t *taker) replace(root formula.ID, e *expansion) (mended formula.ID, replaced []formula.ID) {
	now := map[formula.ID]formula.ID{}
	for _, id := range t.Cone([]formula.ID{root}, nil) {
		if !t.spend() {
			return root, nil
		}
		term := t.rebuilt(id, now)
		if other, found := e.propose(term); found && t.sameAlmostEverywhere(term, other) {
			t.attribute(other, term)
			replaced, term = append(replaced, term), other
		}
		now[id] = term
	}
	return now[root], replaced
}

// rebuilt returns a term on the present forms of its arguments.
func (t *taker) rebuilt(id formula.ID, now map[formula.ID]formula.ID) formula.ID {
	term := t.onArgs(id, func(arg formula.ID) formula.ID { return now[arg] })
	if t.Nodes[term].Op != t.Nodes[id].Op && !t.isDefinedAlmostEverywhere(id) {
		return id // a power whose exponent has become a number may have a wider domain, as x¹ has beside x^(y/y)
	}
	t.inherit(term, id)
	return term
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
