package enclose

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Ranges remembers an enclosure of each term of a graph, which may still grow.
// A term is enclosed from its arguments when it is first asked for.
type Ranges struct {
	graph  *formula.Graph
	ranges []interval.Interval
	known  []bool
}

// NewRanges returns ranges in which every input is unbounded.
func NewRanges(g *formula.Graph) *Ranges { return &Ranges{graph: g} }

// BoxRanges returns ranges over the problem's box, for a graph that extends the problem's.
func BoxRanges(p *formula.Problem, g *formula.Graph) *Ranges {
	r := NewRanges(g)
	outer, _ := Box(p)
	for i, side := range outer {
		r.Narrow(formula.ID(i), side)
	}
	return r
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
		r.ranges[id], r.known[id] = Node(node, args).Intersect(r.normalised(node)), true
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
	switch n := &r.graph.Nodes[id]; {
	case n.Op == formula.Neg:
		terms = []Term{{n.Args[0], minusOne}}
	case n.Op == formula.Add:
		terms = []Term{{n.Args[0], interval.One}, {n.Args[1], interval.One}}
	case n.Op == formula.Sub:
		terms = []Term{{n.Args[0], interval.One}, {n.Args[1], minusOne}}
	case n.Op == formula.Div:
		terms = []Term{{n.Args[0], r.Of(n.Args[1]).Recip()}}
	case n.Op == formula.Mul && r.graph.Nodes[n.Args[0]].Constant:
		terms = []Term{{n.Args[1], r.Of(n.Args[0])}}
	case n.Op == formula.Mul:
		terms = []Term{{n.Args[0], r.Of(n.Args[1])}}
	default:
		offset = interval.Point(n.Offset)
		for k, w := range n.Weights {
			terms = append(terms, Term{n.Args[k], interval.Point(w)})
		}
	}
	return offset, terms
}
