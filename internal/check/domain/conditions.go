package domain

import (
	"context"
	"fmt"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file holds what changes when conditions cut the domain out of the box. The domain need not be connected then, and a cell
// may have points outside it at which terms are undefined. So no argument may move from one point to another, unless all
// between them is proved to be in the domain.

// CheckUnder proves that some terms, and all that they read, are defined at every point of a problem's domain where some further
// conditions hold too. Each < is read as ≤. There may be no such point. The problem's graph must hold the terms and the conditions.
// The terms of the conditions, the problem's included, must be known to be defined where the conditions before them hold.
func CheckUnder(ctx context.Context, p *formula.Problem, conditions []formula.Condition, terms []formula.ID) error {
	return newChecker(ctx, p.Under(slices.Concat(p.Conditions, conditions))).terms(p.Graph.Cone(terms, nil))
}

// checkConditions proves that each condition is defined where those before it hold, and that all hold at some point.
func checkConditions(ctx context.Context, p *formula.Problem) error {
	onBox := newChecker(ctx, p.Under(nil))
	for k, condition := range p.Conditions {
		terms := formula.Compared(condition)
		if onBox.terms(p.Graph.Cone(terms, nil)) == nil {
			continue
		}
		switch err := CheckUnder(ctx, p.Under(nil), p.Conditions[:k], terms).(type) {
		case nil:
		case *Violation:
			err.Term += " in a condition"
			err.Mend = "put a condition that leaves that point out before this one"
			return err
		default:
			return err
		}
	}
	if len(p.Conditions) == 0 || hasFloatPoint(p) {
		return ctx.Err()
	}
	// A search for the sign of −1 ends at a point of the domain, or else shows that there is none.
	c := newChecker(ctx, p)
	found := c.searchUnder(p.Conditions, c.graph.Integer(-1), false).run()
	switch {
	case ctx.Err() != nil || found.verdict == fails:
		return ctx.Err()
	case found.verdict == holds:
		return &Violation{Term: "the domain", Cause: "is empty: no point of the box meets the conditions",
			Mend: "check the direction of each comparison, or widen the box"}
	}
	return &Unsettled{Term: "the domain", Place: found.place, mayBeEmpty: true}
}

// hasFloatPoint reports whether a quick search finds a point that is proved to be in the domain.
func hasFloatPoint(p *formula.Problem) bool {
	anchor := enclose.NewProjector(p).Anchor()
	cell, inner := enclose.Box(p)
	for i, x := range anchor {
		if inner[i].Contains(x) {
			cell[i] = interval.Point(x)
		}
	}
	return anchor != nil && enclose.NewRegion(p, p.Graph).Whole().Place(cell) == enclose.Inside
}

// linked returns the conditions that share an input with a term, directly or through one another.
// The others cannot change which values the term takes, since the domain is a product of the two parts.
func (c *checker) linked(u formula.ID) (conditions []formula.Condition) {
	all := c.problem.Conditions
	if len(all) == 0 {
		return nil
	}
	readers := map[formula.ID][]int{}
	inputs := make([][]formula.ID, len(all))
	for k, condition := range all {
		inputs[k] = c.inputsOf(formula.Compared(condition)...)
		for _, id := range inputs[k] {
			readers[id] = append(readers[id], k)
		}
	}
	chosen := make([]bool, len(all))
	for pending := c.inputsOf(u); len(pending) > 0; pending = pending[1:] {
		for _, k := range readers[pending[0]] {
			if !chosen[k] {
				chosen[k], pending = true, append(pending, inputs[k]...)
			}
		}
		delete(readers, pending[0])
	}
	for k, condition := range all {
		if chosen[k] {
			conditions = append(conditions, condition)
		}
	}
	return conditions
}

func (c *checker) inputsOf(terms ...formula.ID) []formula.ID {
	return slices.DeleteFunc(c.graph.Cone(terms, nil), func(id formula.ID) bool { return c.graph.Nodes[id].Op != formula.Input })
}

// holdsOnBox reports whether u is defined and has its sign on the whole box. There the search can end on faces and corners.
func (c *checker) holdsOnBox(u formula.ID, strict bool) bool {
	onBox := newChecker(c.ctx, c.problem.Under(nil).WithGraph(c.graph))
	return onBox.terms(c.graph.Cone([]formula.ID{u}, nil)) == nil && onBox.prove(u, strict).verdict == holds
}

// nonzeroInParts shows that u has no zero in a domain that may have several parts, with a sign for each.
func (c *checker) nonzeroInParts(u formula.ID) finding {
	if values := c.ranges.Region().Values(u); values != nil && values.Within(interval.Interval{}) == nil {
		return finding{verdict: holds}
	}
	notPositive := c.prove(u, true)
	if notPositive.verdict == holds || notPositive.verdict == fails && notPositive.value.IsZero() {
		return notPositive
	}
	notNegative := c.prove(c.graph.Apply(formula.Neg, u), true)
	if notNegative.verdict == holds || notNegative.verdict == fails && notNegative.value.IsZero() {
		return notNegative
	}
	found := c.prove(c.graph.Apply(formula.Abs, u), true)
	if found.verdict == open && notPositive.verdict == fails && notNegative.verdict == fails {
		s := c.newSearch(u, true)
		if zero := s.crossingPoint(notNegative.point, notPositive.point); s.placeOf(zero) == enclose.Inside {
			return finding{verdict: fails, place: s.describe(zero, "near")}
		}
	}
	return found
}

// Contains reports whether a point of the box is proved to meet the conditions of a problem that has passed Check.
// The cell contains the point. Each coordinate that is known as a fraction is given as one, and the others are nil.
func Contains(p *formula.Problem, cell []interval.Interval, fractions []*big.Rat) bool {
	if len(p.Conditions) == 0 {
		return true
	}
	c := newChecker(context.Background(), p)
	s := c.searchUnder(p.Conditions, c.graph.Integer(0), false)
	var point []coordinate
	for _, id := range s.inputs {
		x := &number{near: cell[id]}
		if fractions[id] != nil {
			x = rational(fractions[id])
		}
		point = append(point, x)
	}
	return s.placeOf(point) == enclose.Inside
}

// placeOf places a point of the box by exact arithmetic, as far as that goes.
func (s *search) placeOf(point []coordinate) enclose.Place {
	if place := s.filter.Place(cell{point, point}.sides()); place != enclose.Unplaced {
		return place
	}
	values := s.valuesAt(point)
	for _, condition := range s.conditions { // in order, since each may be undefined where an earlier one fails
		comparisons := condition.Comparisons()
		place, _ := enclose.Decide(condition, func(k int) interval.Interval {
			return s.evaluate(s.graph.Cone([]formula.ID{s.graph.Margin(comparisons[k])}, nil), values).near
		})
		if place != enclose.Inside {
			return place
		}
	}
	return enclose.Inside
}

// mendUnder says how to fix a violation in a problem with conditions.
func mendUnder(p *formula.Problem) string {
	const mend = "tighten the conditions or the box so that they leave that point out"
	if slices.ContainsFunc(p.Comparisons(), func(c formula.Condition) bool { return c.Strict }) {
		return fmt.Sprint(mend, " (< is read as <=, so leave a gap, as in x >= 1e-6 for x > 0)")
	}
	return mend
}
