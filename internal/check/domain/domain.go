// Package domain proves that a formula is defined at every real point of its box.
//
// Terms are taken in order, arguments first. Each operation's row names a rule for its domain, and every rule comes down to
// signs: u > 0, u ≥ 0, or u ≠ 0, which for a continuous u on a connected box is one strict sign or the other.
//
// The hard case is an argument that touches the edge of the domain, as 1−x² does in sqrt(1−x²) on −1:1. An enclosure in floats
// is rounded outwards, so it dips below 0 on every cell that holds such a point, however small. A sign is therefore tried
// in four ways, each of which is a proof by itself:
//
//  1. Plain intervals on the whole box, which settle most terms.
//  2. Completing squares in rationals, for a zero inside the box, such as that of x²−2xy+y² (squares.go).
//  3. Branch and bound, on cells whose ends are known exactly. Where the term is monotone in a variable, a face stands for
//     its cell, so the search ends at single points (sign.go).
//  4. Exact arithmetic on those cells and points, in rationals and rational multiples of π (exact.go).
//
// With conditions, all this is asked only of the domain (conditions.go), and algebra may show that they imply a sign (implied.go).
// A term that may jump is taken case by case (cases.go).
//
// A point with the wrong sign makes a Violation. If the work runs out with neither a proof nor such a point, the term is Unsettled.
package domain

import (
	"context"
	"fmt"
	"math/big"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Violation is a term that is undefined, or jumps, somewhere in the box.
type Violation struct{ Term, Cause, Place, Mend string }

func (v *Violation) Error() string {
	return fmt.Sprintf("%s %s%s; %s", v.Term, v.Cause, v.Place, v.Mend)
}

// Unsettled is a term that could be shown neither to be defined on the box, nor not to be.
type Unsettled struct {
	Term, Place string
	mayBeEmpty  bool // it is not a term that is in doubt, but whether the domain has a point
}

func (u *Unsettled) Error() string {
	if u.mayBeEmpty {
		return fmt.Sprintf("cannot settle whether any point of the box meets the conditions, as one may%s; loosen them a little", u.Place)
	}
	return fmt.Sprintf("cannot settle whether %s is defined%s; shrink the box a little, "+
		"or write the argument so that its sign is plain, as with abs(...) or max(..., 0)", u.Term, u.Place)
}

// Check proves that the box's ends are defined and in order, that the domain has a point, and that the outputs are defined on it.
func Check(ctx context.Context, p *formula.Problem) error {
	c := newChecker(ctx, p.Under(nil))
	for _, side := range p.Box {
		if err := c.terms(c.graph.Cone([]formula.ID{side.Lo, side.Hi}, nil)); err != nil {
			return err
		}
		if c.exactEnd(side.Lo).equals(c.exactEnd(side.Hi)) || side.Lo == side.Hi {
			continue
		}
		if c.prove(c.graph.Apply(formula.Sub, side.Hi, side.Lo), false).verdict != holds {
			return &Violation{Term: "the range of " + side.Name, Cause: "runs backwards, or its ends are too close to tell",
				Mend: "put the lower end first"}
		}
	}
	if len(p.Conditions) > 0 {
		if err := checkConditions(ctx, p); err != nil {
			return err
		}
		c = newChecker(ctx, p)
	}
	return c.terms(c.graph.Cone(p.Outputs, nil))
}

// CheckAdded proves that further terms are defined, for a problem that has passed Check.
func CheckAdded(ctx context.Context, p *formula.Problem, terms []formula.ID) error {
	known := map[formula.ID]bool{}
	for _, id := range p.Terms() {
		known[id] = true
		if node := &p.Graph.Nodes[id]; node.Op == formula.Div {
			if inverse, ok := p.Graph.FindReciprocal(node.Args[1]); ok {
				known[inverse] = true
			}
		}
	}
	var added []formula.ID
	for _, id := range p.Graph.Cone(terms, nil) {
		if !known[id] {
			added = append(added, id)
		}
	}
	return newChecker(ctx, p).terms(added)
}

// CheckNonzero proves that a term is never 0, for a problem that has passed Check. Its errors give only the place.
func CheckNonzero(ctx context.Context, p *formula.Problem, term formula.ID) error {
	switch found := newChecker(ctx, p).nonzero(term); {
	case ctx.Err() != nil || found.verdict == holds:
		return ctx.Err()
	case found.verdict == open:
		return &Unsettled{Place: found.place}
	default:
		return &Violation{Place: found.place}
	}
}

type checker struct {
	ctx     context.Context
	problem *formula.Problem
	graph   *formula.Graph
	ranges  *enclose.Ranges

	casesLeft *int // set if the problem is one case of a question: see cases.go
}

func newChecker(ctx context.Context, p *formula.Problem) *checker {
	g := p.Graph.Clone()
	return &checker{ctx: ctx, problem: p, graph: g, ranges: enclose.BoxRanges(p, g)}
}

// terms checks nodes in rising order, so that each one's arguments are already known to be defined.
func (c *checker) terms(ids []formula.ID) error {
	for _, id := range ids {
		node := c.graph.Nodes[id] // a copy, since the graph grows
		if len(node.Args) == 0 {
			continue
		}
		domain := node.Domain()
		found := c.inDomain(domain, node.Args[0], node.Args[len(node.Args)-1])
		if err := c.ctx.Err(); err != nil {
			return err
		}
		if found.verdict == holds {
			c.ranges.Narrow(node.Args[0], domain.Closure())
			continue
		}
		extended := c.problem.WithGraph(c.graph)
		term := extended.Describe(id)
		if column := extended.Column(id); column > 0 {
			term += fmt.Sprintf(" (formula, column %d)", column)
		}
		if found.verdict == open {
			return &Unsettled{Term: term, Place: found.place}
		}
		if len(c.problem.Conditions) > 0 {
			domain.Mend = mendUnder(c.problem)
		}
		return &Violation{term, domain.Cause, found.place, domain.Mend}
	}
	return c.ctx.Err()
}

// inDomain shows that an operation's first argument x and its last argument y are in its domain.
// A rule that it does not know stays open.
func (c *checker) inDomain(d formula.Domain, x, y formula.ID) finding {
	switch d.Rule {
	case formula.Everywhere:
		return finding{verdict: holds}
	case formula.Closed, formula.Open:
		return c.betweenEnds(x, d.Ends, d.Rule == formula.Open)
	case formula.NonzeroDivisor:
		return c.nonzero(y)
	case formula.NonzeroCosine:
		return c.nonzero(c.graph.Apply(formula.Cos, x))
	case formula.PowBase:
		return c.prove(x, c.prove(y, true).verdict != holds)
	case formula.OffBranchCut:
		return c.angle(x, y)
	}
	return finding{}
}

// betweenEnds shows that x lies between two ends, of which either may be infinite.
func (c *checker) betweenEnds(x formula.ID, ends interval.Interval, strict bool) finding {
	g, found := c.graph, finding{verdict: holds}
	if hi := new(big.Rat).SetFloat64(ends.Hi); hi != nil {
		found = c.prove(g.Apply(formula.Sub, g.Number(hi), x), strict)
	}
	shift := new(big.Rat).SetFloat64(-ends.Lo)
	switch {
	case found.verdict != holds || shift == nil:
		return found
	case shift.Sign() != 0:
		x = g.Apply(formula.Add, g.Number(shift), x)
	}
	return c.prove(x, strict)
}

// angle shows that atan2(y, x) is defined and continuous.
func (c *checker) angle(y, x formula.ID) finding {
	g := c.graph
	// Only the origin and the negative x axis have neither x > 0 nor y ≠ 0.
	clearance := g.Apply(formula.Max, x, g.Apply(formula.Abs, y))
	found := c.prove(clearance, true)
	if found.verdict == holds {
		return found
	}
	// The angle on that axis is π, so it may be reached from above.
	if c.prove(y, false).verdict == holds {
		return c.prove(g.Apply(formula.Max, y, g.Apply(formula.Abs, x)), true)
	}
	if found.verdict == open && found.point != nil && c.newSearch(clearance, true).crossesCut(y, x, found.point) {
		found.verdict = fails
	}
	return found
}

// nonzero shows that u has no zero. If it is continuous and the box is connected, it must keep one sign.
func (c *checker) nonzero(u formula.ID) finding {
	if c.ranges.Of(u).Mig() > 0 {
		return finding{verdict: holds}
	}
	switch node := c.graph.Nodes[u]; {
	case node.Op == formula.Exp || node.Op == formula.Cosh:
		return finding{verdict: holds}
	case node.Op == formula.Power && node.Value.Sign() != 0, node.Op == formula.Neg, node.Op == formula.Abs,
		node.Op == formula.Sqrt, node.Op == formula.Cbrt, node.Op == formula.Div:
		return c.nonzero(node.Args[0])
	case node.Op == formula.Mul:
		if found := c.nonzero(node.Args[0]); found.verdict != holds {
			return found
		}
		return c.nonzero(node.Args[1])
	}
	if c.graph.Nodes[u].MayJump {
		return c.byCases(u, (*checker).nonzero, func() *search { return c.newSearch(c.graph.Apply(formula.Abs, u), true) })
	}
	if len(c.linked(u)) > 0 {
		return c.nonzeroInParts(u)
	}
	s := c.newSearch(u, true)
	if s != nil && s.at(s.root.centre()).Hi < 0 {
		s = c.newSearch(c.graph.Apply(formula.Neg, u), true)
	}
	if s == nil {
		return finding{}
	}
	found := s.run()
	if found.verdict == fails && found.value.Hi < 0 && s.at(s.root.centre()).Lo > 0 {
		found.place = s.crossing(s.root.centre(), found.point)
	} else if found.verdict == fails && found.value != (interval.Interval{}) {
		// The centre's sign is in doubt: u may be just 0 there, or negative throughout.
		found = finding{place: s.describe(s.root.centre(), "near")}
		if other := c.newSearch(c.graph.Apply(formula.Neg, u), true).run(); other.verdict != open {
			found.verdict = other.verdict
		}
	}
	return found
}
