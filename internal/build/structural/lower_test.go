package structural

import (
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

func TestNodesComputeTheirTermsWithinTheirRanges(t *testing.T) {
	for _, c := range []struct {
		strategy, formula   string
		functions, products int // a perspective counts as a product
	}{
		{"fused", "2*x-y+1", 0, 0},
		{"fused", "sin(x)*exp(x)+x^2", 1, 0},
		{"fused", "sin(x+y)*exp(y+x)", 1, 0},
		{"fused", "x*y+x*z", 0, 1},
		{"fused", "x*y-y*x", 0, 0},
		{"fused", "x^2/y", 0, 1},
		{"fused", "x*z/y", 0, 2},
		{"fused", "x*y/(x+y)", 0, 1},
		{"fused", "sqrt(x^2+y^2+z^2)", 0, 2},
		{"fused", "max(x,y,z)", 2, 0},
		{"fused", "x^y", 2, 1},
		{"fused", "atan2(y,x)", 2, 1},
		{"stepwise", "sin(exp(x))", 2, 0},
		{"stepwise", "x^5", 2, 1},
		{"separated", "x*exp(x+y)", 2, 1},
		{"ridges", "x^2+2*x*y+y^2", 1, 0},
		{"logarithms", "x*y/z", 4, 0},
	} {
		_, d := lowered(t, c.formula, "x=1:2,y=1:3,z=2:3", strategyNamed[c.strategy], 1e-3)
		count := map[nodeKind]int{}
		for _, n := range d.plan.nodes {
			count[n.kind]++
			ids := []formula.ID{n.term}
			for _, arg := range n.args {
				ids = append(ids, arg.term)
			}
			for _, row := range samples(d.plan.problem, ids...) {
				if got := n.valueAt(row); !near(got, row[0]) || !d.plan.ranges.Of(n.term).Widen(1e-12).Contains(got) {
					t.Fatalf("%s: node %d gives %v for %v, in %v", c.formula, n.index, got, row[0], d.plan.ranges.Of(n.term))
				}
			}
		}
		if count[functionNode] != c.functions || count[productNode]+count[perspectiveNode] != c.products {
			t.Errorf("%s on %s: got %v, want %d functions and %d products", c.strategy, c.formula, count, c.functions, c.products)
		}
	}
}

// valueAt computes a node from the values of its own term, which only an input reads, and of its arguments.
func (n *node) valueAt(row []float64) float64 {
	switch n.kind {
	case inputNode:
		return row[0]
	case functionNode:
		return n.function.at(row[1])
	case productNode:
		return row[1] * row[2]
	case perspectiveNode:
		if n.isSquare {
			return row[1] * row[1] / row[2]
		}
		return row[2] * n.function.at(row[1]/row[2])
	}
	sum := n.offset
	for k, weight := range n.weights {
		sum += weight * row[k+1]
	}
	return sum
}

func TestFunctionsOfOneShapeAndRangeAreShared(t *testing.T) {
	_, d := lowered(t, "sin(x); sin(y); sin(z)", "x=0:1,y=0:1,z=0:2", fused, 1e-3)
	if out := d.plan.outputs; out[0].function != out[1].function || out[0].function == out[2].function {
		t.Error("only sin(x) and sin(y) must share a function")
	}
}

func TestATightenedRangeBecomesAFact(t *testing.T) {
	b := newBuilder(t, "x*y-x*y*y", "x=0:1,y=0:1", "relu", 0)
	r, id := b.newRangeFinder(t.Context(), []float64{1e-3}), b.problem.Outputs[0]
	truth := interval.Interval{Hi: 0.25}
	if got := r.tighten(id, nil); !got.Encloses(truth) || !truth.Widen(0.01).Encloses(got) {
		t.Errorf("got %v, want a little more than %v", got, truth)
	}
	if len(r.facts) != 1 || r.facts[0].Term != id || !slices.Equal(r.facts[0].Over, []formula.ID{0, 1}) {
		t.Errorf("got the facts %+v", r.facts)
	}
}
