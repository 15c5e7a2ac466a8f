// Package enclose bounds the terms of a formula with intervals and Taylor models.
//
// Every enclosure holds at the points where the terms are defined, and says nothing of the others.
// Package domain proves that there are no others in the domain: the box, or the part of it where a problem's conditions hold.
package enclose

import (
	"iter"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Ranges remembers an enclosure of each term of a graph, which may still grow.
// A term is enclosed from its arguments when it is first asked for.
type Ranges struct {
	graph  *formula.Graph
	ranges []interval.Interval
	known  []bool
	region *Region
}

// NewRanges returns ranges in which every input is unbounded.
func NewRanges(g *formula.Graph) *Ranges { return &Ranges{graph: g} }

// BoxRanges returns ranges over the problem's domain, for a graph that extends the problem's.
func BoxRanges(p *formula.Problem, g *formula.Graph) *Ranges {
	r := NewRanges(g)
	r.region = NewRegion(p, g)
	outer, _ := Box(p)
	if r.region != nil {
		outer = r.region.box
	}
	for i, side := range outer {
		r.Narrow(formula.ID(i), side)
	}
	return r
}

// Region returns that of the problem whose ranges these are.
func (r *Ranges) Region() *Region { return r.region }

// Box returns floats around the problem's box, and floats within it. An inner side with Lo > Hi is empty.
func Box(p *formula.Problem) (outer, inner []interval.Interval) {
	ranges := NewRanges(p.Graph)
	for _, side := range p.Box {
		lo, hi := ranges.Of(side.Lo), ranges.Of(side.Hi)
		outer = append(outer, interval.Interval{Lo: lo.Lo, Hi: hi.Hi})
		inner = append(inner, interval.Interval{Lo: lo.Hi, Hi: hi.Lo})
	}
	return outer, inner
}

// Of encloses a term.
func (r *Ranges) Of(id formula.ID) interval.Interval {
	for int(id) >= len(r.known) {
		r.known, r.ranges = append(r.known, false), append(r.ranges, interval.Interval{})
	}
	if !r.known[id] {
		node := &r.graph.Nodes[id]
		args := make([]interval.Interval, len(node.Args))
		for k, arg := range node.Args {
			args[k] = r.Of(arg)
		}
		r.ranges[id], r.known[id] = node.Enclose(args).Intersect(r.normalised(node)), true
		r.ranges[id], _ = r.region.Values(id).Clip(r.ranges[id])
	}
	return r.ranges[id]
}

// Narrow records that a term also lies in x.
func (r *Ranges) Narrow(id formula.ID, x interval.Interval) {
	narrowed := r.Of(id).Intersect(x)
	r.ranges[id] = narrowed
}

// Linear returns a linear node as offset + Σ terms.
func (r *Ranges) Linear(id formula.ID) (offset interval.Interval, terms []Term) {
	return r.graph.Nodes[id].Linear(r.graph.IsConstant, r.Of)
}

// Link is one node of a linear chain: Offset + Σ Terms, or a leaf.
type Link struct {
	ID     formula.ID
	IsLeaf bool
	Offset interval.Interval
	Terms  []Term
}

// LinearChain yields a term and all that it reads through linear nodes, each once. The leaves are the constants,
// the terms that are not linear, and those that stop accepts; stop may be nil.
//
// The order is by falling ID, so a node comes after all that read it. A caller that hands each node's weight on to its
// Terms therefore knows the whole weight of a node when it meets it, and need not write out any partial sum.
func (r *Ranges) LinearChain(id formula.ID, stop func(formula.ID) bool) iter.Seq[Link] {
	return func(yield func(Link) bool) {
		for pending := []formula.ID{id}; len(pending) > 0; {
			top := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			link := Link{ID: top, IsLeaf: r.graph.Nodes[top].Constant || !r.graph.IsLinear(top) || stop != nil && stop(top)}
			if !link.IsLeaf {
				link.Offset, link.Terms = r.Linear(top)
			}
			if !yield(link) {
				return
			}
			for _, term := range link.Terms {
				if at, found := slices.BinarySearch(pending, term.ID); !found {
					pending = slices.Insert(pending, at, term.ID)
				}
			}
		}
	}
}
