package limit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
)

// A branch of an if need only be defined where it is taken, but the checker wants every term to be defined on the whole domain.
// This file extends each branch, without changing it where it is taken. It does so by guarding the argument u of an operation:
//
//	u gives way to            if, wherever the branch is taken,
//	|u|                       u ≥ 0
//	u clipped to [−1, 1]      |u| ≤ 1
//	max(u, c), or min(u, c)   u > c, or u < c
//	max(u, c) if u > 0,
//	  or else min(u, −c)      |u| > c > 0
//
// Each condition is proved, and then the guard equals u there. So if(x>0, sqrt(x), 0) becomes if(x>0, sqrt(|x|), 0).
// The same guard makes x·log(x) into x·log|x|, which has a limit at 0. A branch that is never taken is dropped.
//
// The places where a branch is taken are found with each < read as ≤. That only adds places.
//
// A limit looks at the points nearby, and there the first two guards may differ from u: at x = 0, √x²/x tends to 1, but on −1:0 the
// guarded √|x|²/x tends to −1. So before limits are taken, those guards need their condition on a convex set around the branch
// (convex.go). Every point of the branch is then approached by balls on which no guard changes anything.
// For the same reason, a branch is dropped before limits only if it is never taken on the convex set around the domain.

// The work of one pass. A question to package domain counts as the size of the graph, and more for each condition.
const (
	maxBranchWork = 10_000_000 // a few seconds
	conditionWork = 1000
	visitWork     = 100 // of a term on a branch
)

// extender is one pass over a problem's branches.
type extender struct {
	*formula.Graph
	ctx     context.Context
	problem *formula.Problem // on that graph
	whole   *domain.Prover
	work    int
	fault   error // the first operation that is not shown to be defined where it is taken
	stage   stage
}

// stage says whether limits may yet be taken of what a pass returns.
type stage int

const (
	beforeLimits stage = iota
	afterLimits
)

// branch is the points at which some conditions hold, with the terms that have been extended for them.
type branch struct {
	conditions []formula.Condition
	extended   map[formula.ID]formula.ID
}

// extendBranches returns a problem with equal outputs, and the first fault that is left in a branch.
// The problem must have passed domain.Check but for its outputs.
func extendBranches(ctx context.Context, p *formula.Problem, when stage) (*formula.Problem, error) {
	if !p.MayJump() {
		return p, nil
	}
	deadOn := p
	if when == beforeLimits {
		deadOn = aroundDomain(p)
	}
	pruner := newExtender(ctx, deadOn, when)
	outputs := pruner.Replace(p.Outputs, pruner.withoutDeadBranch)
	e := pruner
	if len(deadOn.Conditions) < len(p.Conditions) {
		e = newExtender(ctx, p.WithGraph(pruner.Graph), when)
	}
	everywhere := branch{extended: map[formula.ID]formula.ID{}}
	for o, id := range outputs {
		outputs[o] = e.extend(id, everywhere)
	}
	e.problem.Outputs = outputs
	return e.problem, e.fault
}

func newExtender(ctx context.Context, p *formula.Problem, when stage) *extender {
	whole := domain.NewProver(ctx, p)
	return &extender{Graph: whole.Graph, ctx: ctx, problem: p.WithGraph(whole.Graph), whole: whole, stage: when}
}

// withoutDeadBranch rebuilds a term, unless it is a Select that takes one branch all over the domain.
func (e *extender) withoutDeadBranch(id formula.ID, args []formula.ID) formula.ID {
	switch {
	case e.Nodes[id].Op != formula.Select || !e.spend(len(e.Cone(args[:1], nil))):
	case e.whole.Nonnegative(e.Apply(formula.Neg, args[0])):
		return args[2]
	case e.whole.Defined(e.Apply(formula.Log, args[0])):
		return args[1]
	}
	return e.On(id, args...)
}

// spend counts some work, and reports whether any is left.
func (e *extender) spend(work int) bool {
	e.work += work
	return e.work <= maxBranchWork && e.whole.GaveUp <= maxGivenUp && e.ctx.Err() == nil
}

// extend returns a term that equals the given one on a branch, and that is defined everywhere if it can make it so.
func (e *extender) extend(id formula.ID, on branch) formula.ID {
	if done, ok := on.extended[id]; ok {
		return done
	}
	if e.whole.Defined(id) {
		return id
	}
	if !e.spend(len(on.conditions) + visitWork) {
		e.fail(fmt.Errorf("the formula has too many branches to show that each is defined where it is taken; "+
			"make %s defined everywhere, with abs(...) or max(..., 0) inside", e.problem.Describe(id)))
		return id
	}
	args := slices.Clone(e.Nodes[id].Args)
	for k, arg := range args {
		if k == 0 || e.Nodes[id].Op != formula.Select {
			args[k] = e.extend(arg, on)
		} else if e.whole.Defined(args[0]) { // or else it cannot serve as a condition
			conditions := append(slices.Clip(on.conditions), e.Sides(args[0])[k-1])
			args[k] = e.extend(arg, branch{conditions, map[formula.ID]formula.ID{}})
		}
	}
	extended := e.On(id, args...)
	if on.conditions != nil && all(args, e.whole.Defined) && !e.whole.Defined(extended) {
		extended = e.guarded(extended, on)
	}
	on.extended[id] = extended
	return extended
}

func (e *extender) fail(err error) {
	if e.fault == nil {
		e.fault = err
	}
}

// check proves that a term is defined on a branch.
func (e *extender) check(id formula.ID, on branch) error { return e.checkIn(e.problem, id, on) }

// isDefinedAround reports whether a term is defined on a convex set around a branch.
func (e *extender) isDefinedAround(id formula.ID, on branch) bool {
	around := aroundDomain(e.problem.Under(slices.Concat(e.problem.Conditions, on.conditions)))
	return e.checkIn(around.Under(nil), id, branch{conditions: around.Conditions}) == nil
}

func (e *extender) checkIn(p *formula.Problem, id formula.ID, on branch) error {
	e.spend(len(e.Nodes) + conditionWork*len(on.conditions))
	err := domain.CheckUnder(e.ctx, p, on.conditions, []formula.ID{id})
	if _, unsettled := errors.AsType[*domain.Unsettled](err); unsettled {
		e.whole.GaveUp++
	}
	return err
}

// guarded returns an operation with a guard on its argument. The arguments must be defined everywhere.
func (e *extender) guarded(id formula.ID, on branch) formula.ID {
	node := e.Nodes[id]
	d, args := node.Domain(), slices.Clone(node.Args)
	x, y := &args[0], &args[len(args)-1]
	err := e.check(id, on)
	if violation, ok := errors.AsType[*domain.Violation](err); ok {
		violation.Mend = "a branch must be defined, or have a limit, wherever it is taken and at its switch: " +
			"move the switch, as in x > 1e-6 for x > 0"
	}
	e.fail(err)
	switch {
	case err != nil: // it may yet have a limit
		if e.stage == beforeLimits && d.Ends == formula.HalfLine(0) && e.isDefinedAround(e.Apply(formula.Sqrt, *x), on) {
			*x = e.Apply(formula.Abs, *x)
		}
	case d.Rule == formula.Closed && e.stage == beforeLimits && !e.isDefinedAround(id, on): // it is left to the later pass
	case d.Rule == formula.Closed && d.Ends == formula.HalfLine(0):
		*x = e.Apply(formula.Abs, *x)
	case d.Rule == formula.Closed:
		*x = e.Apply(formula.Min, e.Apply(formula.Max, *x, e.number(d.Ends.Lo)), e.number(d.Ends.Hi))
	case d.Rule == formula.Open:
		e.raise(x, d.Ends.Lo, on)
	case d.Rule == formula.PowBase:
		if !e.raise(x, 0, on) && (e.stage == afterLimits || e.isDefinedAround(e.Apply(formula.Sqrt, *x), on)) {
			*x = e.Apply(formula.Abs, *x) // a power that is defined has no negative base
			e.raise(y, 0, on)
		}
	case d.Rule == formula.NonzeroDivisor:
		e.keepOffZero(y, on)
	case d.Rule == formula.OffBranchCut:
		_ = e.raise(y, 0, on) || e.keepOffZero(x, on)
	case node.Op == formula.Tan:
		cosine := e.Apply(formula.Cos, *x)
		e.keepOffZero(&cosine, on)
		return e.Apply(formula.Div, e.Apply(formula.Sin, *x), cosine)
	}
	return e.On(id, args...)
}

func (e *extender) number(x float64) formula.ID { return e.Number(new(big.Rat).SetFloat64(x)) }

// floor returns a number between an edge and the values that u takes on a branch. It tries a few, each far nearer to the edge than
// the last, so that the result does not depend on the details of a search.
func (e *extender) floor(u formula.ID, edge float64, on branch) (formula.ID, bool) {
	exceeds := func(c formula.ID) bool {
		return e.check(e.Apply(formula.Log, e.Apply(formula.Sub, u, c)), on) == nil
	}
	if !exceeds(e.number(edge)) {
		return 0, false
	}
	const odd = 23.0 / 32 // so that a floor is seldom just what u reaches, where a search is slow to fail
	for _, bits := range []int{0, 4, 8, 16, 32, 64, 128, 256, 1000} {
		if c := e.Apply(formula.Add, e.number(edge), e.number(math.Ldexp(odd, -bits))); e.spend(0) && exceeds(c) {
			return c, true
		}
	}
	return 0, false
}

// raise guards a term that stays clear above an edge on a branch, and reports whether it could.
func (e *extender) raise(u *formula.ID, edge float64, on branch) bool {
	c, found := e.floor(*u, edge, on)
	if found {
		*u = e.Apply(formula.Max, *u, c)
	}
	return found
}

// keepOffZero guards a term that stays clear of 0 on a branch, and reports whether it could.
func (e *extender) keepOffZero(u *formula.ID, on branch) bool {
	if e.raise(u, 0, on) {
		return true
	}
	lowered := func(c formula.ID) formula.ID { return e.Apply(formula.Min, *u, e.Apply(formula.Neg, c)) }
	if c, found := e.floor(e.Apply(formula.Neg, *u), 0, on); found {
		*u = lowered(c)
		return true
	}
	c, found := e.floor(e.Apply(formula.Abs, *u), 0, on)
	if found {
		*u = e.Apply(formula.Select, *u, e.Apply(formula.Max, *u, c), lowered(c))
	}
	return found
}
