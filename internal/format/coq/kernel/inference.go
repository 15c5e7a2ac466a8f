package kernel

import (
	"fmt"
	"math/big"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Inference bounds one node by the ranges of others. See library/Inference.v.
type Inference struct {
	Target ID
	bound  func(Ranges) interval.Interval
	text   string
	reads  []Equation
}

// Forward bounds a node by its own operation.
func (g *Graph) Forward(n ID) Inference {
	return Inference{Target: n, bound: g.Nodes[n].Bound(), text: "Forward " + n.text()}
}

// Solve bounds a node by an equation that is linear in it.
func Solve(n ID, e Equation) Inference {
	var cofactor Polynomial
	for _, m := range e.Polynomial {
		if k := m.Find(n); k >= 0 && m.Factors[k].Count() == 1 {
			cofactor = append(cofactor, m.Without(k)...)
		}
	}
	divisor, rest := cofactor.Bound(), cofactor.Times(n.Var()).Minus(e.Polynomial).Bound()
	return Inference{n, func(ranges Ranges) interval.Interval {
		if by := divisor(ranges); by.Mig() > 0 {
			return rest(ranges).Div(by)
		}
		return interval.Entire()
	}, fmt.Sprintf("Solve %s %s", n.text(), e.text()), []Equation{e}}
}

// Sides returns the nodes s − lo·w and hi·w − s of a ratio whose sector runs from its apex value to hi.
func (g *Graph) Sides(ratio ID, hi float64) (below, above ID) {
	node := g.Nodes[ratio]
	s, w := node.Args[0].Var(), node.Args[1].Var()
	return g.NodeOf(s.Minus(w.Scale(node.Apex))), g.NodeOf(w.Scale(Exact(hi)).Minus(s))
}

// Sector bounds a ratio, and returns w·ratio − s, if neither of its sides is negative.
func (p *Proof) Sector(ratio ID, hi float64) (Equation, bool) {
	below, above := p.Sides(ratio, hi)
	if !(p.Range(below).Lo >= 0 && p.Range(above).Lo >= 0) {
		return Equation{}, false
	}
	node := p.Nodes[ratio]
	fields := fmt.Sprintf("%s %s %s %s", ratio.text(), number(Exact(hi)), below.text(), above.text())
	sector := interval.Interval{Lo: interval.FromRat(node.Apex).Lo, Hi: hi}
	p.Infer(Inference{Target: ratio, bound: func(Ranges) interval.Interval { return sector }, text: "Sector " + fields})
	return p.store(node.Args[1].Var().Times(ratio.Var()).Minus(node.Args[0].Var()), "Numerator "+fields), true
}

// Neuron is a node max(z, 0), with an equation that writes z as about its hinge's argument.
type Neuron struct {
	Node     ID
	Argument Equation
}

// Hinges returns the node of a curve less the same sum with neurons in place of its hinges, and the inference that bounds that.
func (p *Proof) Hinges(computed ID, neurons []Neuron) Inference {
	node := p.Nodes[computed]
	s, w := node.Args[0].Var(), node.Polynomial
	parts := []Polynomial{s.Scale(node.Curve.Linear), w.Scale(node.Curve.Offset)}
	var weights, defects []interval.Interval
	var reads []Equation
	for k, h := range node.Curve.Hinges {
		claimed := s.Minus(w.Scale(Exact(h.Knot))).Scale(Exact(h.Slope))
		defect := p.Nodes[neurons[k].Node].Args[0].Var().Minus(claimed).Minus(neurons[k].Argument.Polynomial)
		weights, defects = append(weights, interval.FromRat(h.Weight)), append(defects, defect.Bound()(p.Range))
		parts, reads = append(parts, neurons[k].Node.Var().Scale(h.Weight)), append(reads, neurons[k].Argument)
	}
	n, scale := p.NodeOf(computed.Var().Minus(Sum(parts...))), w.Bound()
	pair := func(n Neuron) string { return fmt.Sprintf("(%s%%positive, %s)", n.Node.text(), n.Argument.text()) }
	return Inference{n, func(ranges Ranges) (sum interval.Interval) {
		s, w := ranges(node.Args[0]), scale(ranges)
		for k, h := range node.Curve.Hinges {
			if claimed := s.Sub(w.Scale(h.Knot)).Scale(h.Slope); !(claimed.Hi <= 0 && claimed.Add(defects[k]).Hi <= 0) {
				sum = sum.Add(weights[k].Mul(defects[k].Neg().Hull(interval.Interval{})))
			}
		}
		return sum
	}, fmt.Sprintf("Hinges %s %s %s", n.text(), computed.text(), listOf(neurons, pair)), reads}
}

// Shift returns the node of a curve at the computed values less scale times it at the meant ratio t, and the inference that
// bounds that. The nodes ds and dw must be s − scale·t and w − scale, and the scale must be known not to be negative.
func (g *Graph) Shift(computed, meant ID, scale Polynomial, ds, dw ID) Inference {
	n, size := g.NodeOf(computed.Var().Minus(scale.Times(meant.Var()))), scale.Bound()
	return Inference{Target: n, bound: func(ranges Ranges) interval.Interval {
		return g.Nodes[meant].Curve.shift(ranges(g.Nodes[meant].Args[0]), size(ranges), ranges(ds), ranges(dw))
	}, text: fmt.Sprintf("Shift %s %s %s %s %s %s", n.text(), computed.text(), meant.text(), scale.text(), ds.text(), dw.text())}
}

// Search is a branch and bound for Coq to run. A Proof does not repeat it, but takes its aim as met.
type Search struct {
	Target    ID
	Variables []ID
	Cuts      []float64 // of the first variable, rising
	Program   []ID      // the nodes to model, each after those that it reads
	Degree    int
}

func (s Search) text(aim string) string {
	cut := func(x float64) string { return number(new(big.Rat).SetFloat64(x)) }
	return fmt.Sprintf("Search %s %s %d %s %s %s %s",
		s.Target.text(), aim, s.Degree, s.Variables[0].text(), listOf(s.Cuts, cut), nodeList(s.Variables[1:]), nodeList(s.Program))
}

// Within returns the search as an inference.
func (s Search) Within(aim interval.Interval) Inference {
	return Inference{Target: s.Target, bound: func(Ranges) interval.Interval { return aim }, text: s.text(aimText(aim))}
}
