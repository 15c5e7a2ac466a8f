package domain

import (
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
)

// This file shows the sign of a term that may jump. Search alone seldom can, since a cell at a switch holds both branches.
//
// Let u read Select(m, a, b). Where m > 0, u equals the same term with a in place of the Select, and elsewhere that with b.
// So what holds of the first wherever m ≥ 0, and of the second wherever m ≤ 0, holds of u. The first case takes in some points
// at which u is not its term. So a failure there refutes nothing, and that term must be shown to be defined anew.

// maxCases limits the cases of one question.
const maxCases = 128

// byCases answers a question about a term that may jump. If the cases do not settle it, a search looks for the place.
func (c *checker) byCases(u formula.ID, ask func(*checker, formula.ID) finding, otherwise func() *search) finding {
	if c.casesLeft != nil { // this is a case itself
		if c.holdsInCases(u, ask, c.casesLeft) {
			return finding{verdict: holds}
		}
		return finding{}
	}
	if c.holdsInCases(u, ask, new(maxCases)) {
		return finding{verdict: holds}
	}
	if s := otherwise(); s != nil {
		return s.run()
	}
	return finding{}
}

// holdsInCases splits at the outermost Select, so that a chain of n takes n+1 cases.
func (c *checker) holdsInCases(u formula.ID, ask func(*checker, formula.ID) finding, left *int) bool {
	g := c.graph
	split := slices.Max(g.Selects(u))
	args := g.Nodes[split].Args
	if !g.IsOfInputs(u) {
		return false
	}
	cone := g.Cone([]formula.ID{u}, nil)
	isOld := func(id formula.ID) bool {
		_, found := slices.BinarySearch(cone, id)
		return found
	}
	for k, side := range g.Sides(args[0]) {
		*left--
		if *left < 0 || c.ctx.Err() != nil {
			return false
		}
		term := g.Substitute(u, split, args[1+k])
		p := c.problem.WithGraph(g).Under(append(slices.Clip(c.problem.Conditions), side))
		in := &checker{ctx: c.ctx, problem: p, graph: g, ranges: enclose.BoxRanges(p, g), casesLeft: left}
		added := slices.DeleteFunc(g.Cone([]formula.ID{term}, nil), isOld)
		if !(in.terms(added) == nil && ask(in, term).verdict == holds) && !in.isEmpty() {
			return false
		}
	}
	return true
}

// isEmpty reports whether the conditions are shown to hold at no point, as they are if they make −1 positive.
func (c *checker) isEmpty() bool {
	return c.searchUnder(c.problem.Conditions, c.graph.Integer(-1), false).run().verdict == holds
}
