package formula

import (
	"fmt"
	"math"
	"slices"
)

// This file holds Select, the one operation that can jump. Select(m, a, b) is a where its margin m is above 0, and b elsewhere.
// if and sign are written with it.
//
// Like any operation, it is defined only where all its arguments are. A formula's text asks less of a branch,
// so package check/limit first extends each branch to the points where it is not taken.

// If returns the term that is a where a condition holds, and b elsewhere.
// Each comparison is needed only where those before it leave the result open.
func (g *Graph) If(c Condition, a, b ID) ID {
	switch {
	case c.Kind == Comparison && c.Strict:
		return g.Apply(Select, g.Margin(c), a, b)
	case c.Kind != All: // its opposite is a strict comparison, or joins its parts by "and"
		return g.If(c.Not(), b, a)
	}
	for _, part := range slices.Backward(c.Parts) {
		a = g.If(part, a, b)
	}
	return a
}

// signOf returns 1, 0 or −1.
func signOf(g *Graph, x ID) ID {
	return g.Apply(Select, x, g.Integer(1), g.Apply(Select, g.Apply(Neg, x), g.Integer(-1), g.Integer(0)))
}

// Sides returns the conditions m ≥ 0 and m ≤ 0. A Select with the margin m takes each branch only where one of them holds.
func (g *Graph) Sides(m ID) [2]Condition {
	zero := g.Integer(0)
	return [2]Condition{{Less: zero, Greater: m}, {Less: m, Greater: zero}}
}

// Selects returns the Selects that some terms are or read, in rising order. A term that has none is continuous where it is defined.
func (g *Graph) Selects(roots ...ID) []ID {
	if !slices.ContainsFunc(roots, func(id ID) bool { return g.Nodes[id].MayJump }) {
		return nil
	}
	return slices.DeleteFunc(g.Cone(roots, nil), func(id ID) bool { return g.Nodes[id].Op != Select })
}

// MayJump reports whether any output reads a Select.
func (p *Problem) MayJump() bool {
	return slices.ContainsFunc(p.Outputs, func(id ID) bool { return p.Graph.Nodes[id].MayJump })
}

// DescribeMargin returns the text of a Select's margin, up to its sign. The margin of a comparison has none of its own.
func (p *Problem) DescribeMargin(id ID) string {
	node := p.Graph.Nodes[id]
	side := func(k int) string {
		switch arg := p.Graph.Nodes[node.Args[k]]; {
		case arg.Op == Number && arg.Value.Sign() >= 0:
			return fmt.Sprint(p.Graph.Value(node.Args[k]))
		case k == 1 && arg.Op != Input:
			return "(" + p.Describe(node.Args[k]) + ")"
		}
		return p.Describe(node.Args[k])
	}
	switch node.Op {
	case Neg:
		return side(0)
	case Sub:
		return side(0) + " - " + side(1)
	}
	return p.Describe(id)
}

// Replace rebuilds some terms from the inputs up. Each part gives way to what change makes of it and of its new arguments.
func (g *Graph) Replace(roots []ID, change func(old ID, args []ID) ID) []ID {
	now := map[ID]ID{}
	newOf := func(ids []ID) []ID {
		ids = slices.Clone(ids)
		for k, id := range ids {
			ids[k] = now[id]
		}
		return ids
	}
	for _, id := range g.Cone(roots, nil) {
		now[id] = change(id, newOf(g.Nodes[id].Args))
	}
	return newOf(roots)
}

// Substitute returns a term with another in place of one of its parts.
func (g *Graph) Substitute(root, part, by ID) ID {
	return g.Replace([]ID{root}, func(old ID, args []ID) ID {
		if old == part {
			return by
		}
		return g.On(old, args...)
	})[0]
}

// On returns a term's operation on the given arguments. If that is a new term, it has the same place in the text.
func (g *Graph) On(id ID, args ...ID) ID {
	if slices.Equal(args, g.Nodes[id].Args) {
		return id
	}
	rebuilt := g.Rebuild(g.Nodes[id], args...)
	if node := &g.Nodes[rebuilt]; node.Span == (Span{}) && len(node.Args) > 0 {
		node.Span = g.Nodes[id].Span
	}
	return rebuilt
}

func selectFloat(m, a, b float64) float64 {
	switch {
	case m > 0:
		return a
	case m <= 0:
		return b
	}
	return math.NaN()
}

var ifSpellings = []string{"if", "ifelse", "where"}

// conditional reads the brackets of if(condition, a, b).
func (p *parser) conditional(name token) ID {
	open := p.take()
	c := p.condition()
	var branches []ID
	for p.accept(",") {
		branches = append(branches, p.expression())
	}
	p.close(open)
	if p.err != nil || len(branches) != 2 {
		return p.wrongArguments(name, function{most: 3, usage: "condition, a, b"}, 1+len(branches))
	}
	return p.graph.If(c, branches[0], branches[1])
}
