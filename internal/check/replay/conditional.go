package replay

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// rangesOn encloses a term on each cell of a partition.
//
// It is interval arithmetic, with the partition's term confined to one cell at a time. Every equation that holds on the whole box
// holds on the cell, so a term may be enclosed from its arguments, from its rule, or from what it is in proportion to.
// Wherever the walk stops, a term has its range on the whole box. So the choice of where to stop affects only tightness.
func (s *pass) rangesOn(on *partition, id formula.ID) []interval.Interval {
	c := conditioning{pass: s, on: on, root: id, found: map[formula.ID][]interval.Interval{}}
	if on.cells() > 1 && c.visit(id) {
		return c.found[id]
	}
	return uniform(on, s.ranges.Of(id)).bounds
}

// conditioning is one walk of rangesOn.
type conditioning struct {
	*pass
	on       *partition
	root     formula.ID
	found    map[formula.ID][]interval.Interval // nil for a term that is under way, or that the cell says nothing of
	enclosed int
}

// The limits on one walk: the terms that it meets, and those that it encloses cell by cell.
const maxWalked, maxConditioned = 20_000, 500

// of returns the range of a visited term on cell i.
func (c *conditioning) of(id formula.ID, i int) interval.Interval {
	if found := c.found[id]; found != nil {
		return found[i]
	}
	return c.ranges.Of(id)
}

// visit reports whether a term's range depends on the cell, and if so finds it for each.
func (c *conditioning) visit(id formula.ID) bool {
	if found, seen := c.found[id]; seen {
		return found != nil
	}
	c.found[id] = nil
	// The walk stops at the terms of other partitions, which keeps it within one part of the network.
	if len(c.found) > maxWalked || c.partitioned[id] && id != c.root && id != c.on.term || !c.charge(1) {
		return false
	}
	ways := c.waysToEnclose(id)
	if len(ways) == 0 || c.enclosed == maxConditioned || !c.charge(c.on.cells()) {
		return false
	}
	c.enclosed++
	bounds := uniform(c.on, c.ranges.Of(id)).bounds
	for i := range bounds {
		if c.ctx.Err() != nil { // a long sum or curve takes long on each cell
			return false
		}
		for _, enclose := range ways {
			bounds[i] = bounds[i].Intersect(enclose(i))
		}
	}
	c.found[id] = bounds
	return true
}

// waysToEnclose returns those enclosures of a term that depend on the cell.
func (c *conditioning) waysToEnclose(id formula.ID) (ways []func(cell int) interval.Interval) {
	if id == c.on.term {
		return append(ways, func(i int) interval.Interval { return c.on.clip(c.ranges.Of(id), i) })
	}
	node := c.graph.Nodes[id]
	rule, hasRule := c.rules[id]
	// A curve's rule leads to the function that it follows, and its own argument is nearer.
	byRule := hasRule && len(rule.terms) > 0 && node.Op != formula.Curve
	if !byRule && c.visitAll(node.Args...) {
		args := make([]interval.Interval, len(node.Args))
		ways = append(ways, func(i int) interval.Interval {
			for k, arg := range node.Args {
				args[k] = c.of(arg, i)
			}
			return node.Enclose(args)
		})
	}
	rest, profiled := c.profiles[id]
	if profiled = profiled && rest.on == c.on; byRule && c.visitForm(rule) || profiled && node.Op != formula.Curve {
		ways = append(ways, func(i int) interval.Interval {
			if profiled {
				return c.ofForm(form{rule.terms, rest.bounds[i]}, i)
			}
			return c.ofForm(rule, i)
		})
	}
	if multiple, known := c.proportions[id]; known && c.visitForm(multiple) {
		ways = append(ways, func(i int) interval.Interval { return c.ofForm(multiple, i) })
	}
	// Where w > 0, a ratio is s/w.
	if of := c.ratios[id]; c.bounded[id] && c.ranges.Of(of.w).Lo > 0 && c.visitAll(of.s, of.w) {
		ways = append(ways, func(i int) interval.Interval { return c.of(of.s, i).Div(c.of(of.w, i)) })
	}
	return ways
}

// visitAll visits each term, and reports whether any depends on the cell.
func (c *conditioning) visitAll(ids ...formula.ID) (depends bool) {
	for _, id := range ids {
		depends = c.visit(id) || depends
	}
	return depends
}

func (c *conditioning) visitForm(f form) bool {
	var ids []formula.ID
	for _, term := range f.terms {
		ids = append(ids, term.ID)
	}
	return c.visitAll(ids...) && c.charge(len(ids)*c.on.cells())
}

func (c *conditioning) ofForm(f form, i int) interval.Interval {
	sum := f.rest
	for _, term := range f.terms {
		sum = sum.Add(term.Weight.Mul(c.of(term.ID, i)))
	}
	return sum
}
