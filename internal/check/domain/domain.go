// Package domain proves that a formula is defined at every real point of its box.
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
type Unsettled struct{ Term, Place string }

func (u *Unsettled) Error() string {
	return fmt.Sprintf("cannot settle whether %s is defined%s; shrink the box a little, "+
		"or write the argument so that its sign is plain, as with abs(...) or max(..., 0)", u.Term, u.Place)
}

// Check proves that the box's ends are defined and in order, and that the outputs are defined on the box.
func Check(ctx context.Context, p *formula.Problem) error {
	c := newChecker(ctx, p)
	for _, side := range p.Box {
		if err := c.terms(c.graph.Cone([]formula.ID{side.Lo, side.Hi}, nil)); err != nil {
			return err
		}
		if c.exactEnd(side.Lo).equals(c.exactEnd(side.Hi)) || side.Lo == side.Hi {
			continue
		}
		if c.prove(c.graph.Apply(formula.Sub, side.Hi, side.Lo), false).verdict != holds {
			return &Violation{Term: "the range of " + side.Name, Cause: "runs backwards, or its ends are too close to tell", Mend: "put the lower end first"}
		}
	}
	return c.terms(c.graph.Cone(p.Outputs, nil))
}

// CheckAdded proves that further terms are defined, for a problem that has passed Check.
func CheckAdded(ctx context.Context, p *formula.Problem, terms []formula.ID) error {
	known := map[formula.ID]bool{}
	for _, id := range p.Graph.Cone(p.Outputs, nil) {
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

type checker struct {
	ctx     context.Context
	problem *formula.Problem
	graph   *formula.Graph
	ranges  *enclose.Ranges
}

func newChecker(ctx context.Context, p *formula.Problem) *checker {
	g := p.Graph.Clone()
	return &checker{ctx, p, g, enclose.BoxRanges(p, g)}
}

// terms checks nodes in rising order, so that each one's arguments are already known to be defined and continuous.
func (c *checker) terms(ids []formula.ID) error {
	for _, id := range ids {
		found, cause, mend := c.term(id)
		if err := c.ctx.Err(); err != nil {
			return err
		}
		if found.verdict == holds {
			node := c.graph.Nodes[id]
			if len(node.Args) > 0 {
				c.ranges.Narrow(node.Args[0], enclose.Domain(&node))
			}
			continue
		}
		extended := c.problem.WithGraph(c.graph)
		term := extended.Describe(id)
		if column := extended.Column(id); column > 0 {
			term += fmt.Sprintf(" (formula, column %d)", column)
		}
		if found.verdict == open {
			return &Unsettled{term, found.place}
		}
		return &Violation{term, cause, found.place, mend}
	}
	return nil
}

const (
	avoid    = "change the box so that it leaves that point out"
	dividing = "divides by zero"
)

func (c *checker) term(id formula.ID) (found finding, cause, mend string) {
	g, node := c.graph, c.graph.Nodes[id]
	if len(node.Args) == 0 {
		return finding{verdict: holds}, "", ""
	}
	x, y := node.Args[0], node.Args[len(node.Args)-1]
	switch node.Op {
	case formula.Div:
		return c.nonzero(y), dividing, avoid
	case formula.Tan:
		return c.nonzero(g.Apply(formula.Cos, x)), "has a pole", avoid
	case formula.Sqrt:
		return c.prove(x, false), "takes the root of a negative number", "shrink the box, or use abs(...) or max(..., 0) inside"
	case formula.Log:
		return c.prove(x, true), "takes the logarithm of zero or less", avoid
	case formula.Log1p:
		return c.prove(g.Apply(formula.Add, g.Integer(1), x), true), "takes the logarithm of zero or less", avoid
	case formula.Asin, formula.Acos:
		if found = c.prove(g.Apply(formula.Sub, g.Integer(1), x), false); found.verdict == holds {
			found = c.prove(g.Apply(formula.Add, g.Integer(1), x), false)
		}
		return found, "has an argument beyond ±1", "shrink the box"
	case formula.Power:
		p, whole := formula.SmallInteger(node.Value)
		switch {
		case whole && p < 0:
			return c.nonzero(x), dividing, avoid
		case !whole && node.Value.Sign() < 0:
			return c.prove(x, true), "takes a negative power of zero or less", avoid
		case !whole:
			return c.prove(x, false), "takes a fractional or huge power of a negative number", "shrink the box, or use abs(...) or cbrt(...)"
		}
	case formula.Pow:
		return c.prove(x, c.prove(y, true).verdict != holds), "has a base of zero or less", avoid
	case formula.Atan2:
		return c.angle(x, y), "is undefined or jumps", "keep the box off the origin and the negative x axis"
	}
	return finding{verdict: holds}, "", ""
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

// nonzero shows that u has no zero. It is continuous and the box is connected, so it must keep one sign.
func (c *checker) nonzero(u formula.ID) finding {
	if c.ranges.Of(u).Mig() > 0 {
		return finding{verdict: holds}
	}
	switch node := c.graph.Nodes[u]; {
	case node.Op == formula.Exp || node.Op == formula.Cosh:
		return finding{verdict: holds}
	case node.Op == formula.Power && node.Value.Cmp(new(big.Rat)) != 0, node.Op == formula.Neg, node.Op == formula.Abs,
		node.Op == formula.Sqrt, node.Op == formula.Cbrt, node.Op == formula.Div:
		return c.nonzero(node.Args[0])
	case node.Op == formula.Mul:
		if found := c.nonzero(node.Args[0]); found.verdict != holds {
			return found
		}
		return c.nonzero(node.Args[1])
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
