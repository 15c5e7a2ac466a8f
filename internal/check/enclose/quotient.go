package enclose

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// normalised encloses a quotient t/√s in which s contains t², as a layer norm or a unit vector does. Plain intervals
// pair the largest t with the least s. It returns the whole line for any other node.
func (r *Ranges) normalised(node *formula.Node) interval.Interval {
	if node.Op != formula.Div || r.graph.Nodes[node.Args[1]].Op != formula.Sqrt {
		return interval.Entire()
	}
	t, s := node.Args[0], r.graph.Nodes[node.Args[1]].Args[0]
	bound := r.overRoot(t, s)
	if r.graph.IsLinear(t) {
		// A gain is typed as g*t/sqrt(s), which is (g·t)/√s.
		if offset, terms := r.Linear(t); offset.IsZero() && len(terms) == 1 {
			bound = bound.Intersect(r.overRoot(terms[0].ID, s).Mul(terms[0].Weight))
		}
	}
	return bound
}

// overRoot encloses t/√s.
//
// Let s ≥ c·t² + d with c > 0 and d ≥ 0, and let |t| ≤ M. Where t ≠ 0, |t|/√s ≤ 1/√(c + d/t²) ≤ 1/√(c + d/M²).
func (r *Ranges) overRoot(t, s formula.ID) interval.Interval {
	found := r.squareIn(s, t, map[formula.ID]squarePlus{})
	c, d, most := found.weight.Lo, found.rest.Lo, r.Of(t).Mag()
	if !(c > 0 && d >= 0 && most > 0) {
		return interval.Entire()
	}
	least := interval.AddDown(c, interval.DivDown(d, interval.MulUp(most, most)))
	return interval.Symmetric(interval.Point(least).Sqrt().Recip().Hi)
}

// squarePlus is weight·t² + rest, for some reals of the two intervals.
type squarePlus struct{ weight, rest interval.Interval }

// squareIn writes a term as a multiple of t² and a rest, by following its sums.
func (r *Ranges) squareIn(id, t formula.ID, done map[formula.ID]squarePlus) squarePlus {
	sum, known := done[id]
	switch node := &r.graph.Nodes[id]; {
	case known:
	case isSquare(node, t):
		sum.weight = interval.One
	case node.Constant || !r.graph.IsLinear(id):
		sum.rest = r.Of(id)
	default:
		offset, terms := r.Linear(id)
		sum.rest = offset
		for _, term := range terms {
			part := r.squareIn(term.ID, t, done)
			sum = squarePlus{sum.weight.Add(part.weight.Mul(term.Weight)), sum.rest.Add(part.rest.Mul(term.Weight))}
		}
	}
	done[id] = sum
	return sum
}

func isSquare(node *formula.Node, t formula.ID) bool {
	if node.Op != formula.Power || node.Args[0] != t {
		return false
	}
	n, whole := formula.SmallInteger(node.Value)
	return whole && n == 2
}
