// Package piecewise rewrites a piecewise-linear network as a few parts, each a broken line in one value, which is the shape
// that mixed-integer solvers do best with.
//
// Neurons of one layer whose sums are multiples of one value become one part, and neurons of fixed sign become none.
// Knots and values must be rounded to floats on the way, so each Form carries a proved bound on how far that has moved it.
package piecewise

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// Graph is a function of the inputs. A part reads only the inputs and the parts before it.
type Graph struct {
	Box     []interval.Interval
	Parts   []Part
	Outputs []Form
}

// Part places a value among knots. It has a weight for each knot. The weights are not negative, at most two are positive,
// and those are neighbours. They are fixed by
//
//	Σ weight[k]·Knots[k] = Argument,  Σ weight[k] = 1.
//
// That is a curve. In a fan the weights sum to a Scale between 0 and 1, so its Terms are of degree 1 in Argument and Scale.
type Part struct {
	Layer, Neuron int       // the place of its first neuron, from 0
	Knots         []float64 // at least two, rising
	Argument      Form
	Scale         *Form // nil for a curve

	total interval.Interval // holds the sum of the weights
}

// Pieces counts the stretches between the knots.
func (p *Part) Pieces() int { return len(p.Knots) - 1 }

// Form is a constant plus multiples of the inputs plus terms. It stands for a quantity of the network, and is within
// Drift of that wherever the neurons' sums are in their ranges.
type Form struct {
	Constant float64
	Inputs   []network.Weight
	Terms    []Term // each on another part
	Drift    float64
}

// Term is Σ weight[k]·Values[k], for the weights of one part.
type Term struct {
	Part   int
	Values []float64
}

// Range encloses a form's values on the box.
func (g *Graph) Range(f Form) interval.Interval {
	span := interval.Point(f.Constant)
	for _, w := range f.Inputs {
		span = span.Add(g.Box[w.From].Scale(w.Value))
	}
	for _, t := range f.Terms {
		span = span.Add(hull(t.Values).Mul(g.Parts[t.Part].total))
	}
	return span
}

func hull(values []float64) interval.Interval {
	span := interval.Point(values[0])
	for _, value := range values {
		span = span.Hull(interval.Point(value))
	}
	return span
}

// IsFinite reports whether no number of the graph has overflowed. One that has makes a drift or a range infinite.
func (g *Graph) IsFinite() bool {
	finite := func(f Form) bool { return g.Range(f).Widen(f.Drift).IsFinite() }
	for _, p := range g.Parts {
		if !hull(p.Knots).IsFinite() || !finite(p.Argument) || p.Scale != nil && !finite(*p.Scale) {
			return false
		}
	}
	return !slices.ContainsFunc(g.Outputs, func(f Form) bool { return !finite(f) })
}
