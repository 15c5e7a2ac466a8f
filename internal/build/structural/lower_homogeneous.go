package structural

import (
	"cmp"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// lowerHomogeneous returns the node of a term that isHomogeneous.
func (l *lowering) lowerHomogeneous(id formula.ID) *node {
	if squares := l.squaresUnderRoot(id); squares != nil {
		return l.lowerNorm(id, squares)
	}
	return l.perspective(id, l.projectionOf(id))
}

// perspective returns the node of a projected term.
func (l *lowering) perspective(id formula.ID, p *projection) *node {
	u, w := l.lower(p.u), l.lower(p.v)
	if p.mix != 0 {
		w = l.plan.add(&node{kind: sumNode, term: p.w, args: []*node{u, w}, weights: []float64{p.mix, 1}})
		// Written out in u and v, the sides of the sector are plainly not negative.
		below, above := l.SectorSides(p.u, p.w, p.f.span)
		for _, side := range []formula.ID{below, above} {
			l.facts = append(l.facts, circuit.Fact{Kind: witness.Algebra, Term: side, Over: []formula.ID{p.u, p.v}})
		}
	}
	l.tighten(id, nil)
	return l.plan.add(&node{kind: perspectiveNode, term: id, args: []*node{u, w}, function: p.f})
}

// perspectiveIn returns the node of a term that is known to have degree 1 in u and v, neither of which is negative.
func (l *lowering) perspectiveIn(id, u, v formula.ID) *node {
	p := l.project(id, u, v)
	if p == nil {
		l.err = cmp.Or(l.err, l.unbounded(id))
		return l.plan.add(&node{kind: sumNode, term: id}) // any node will do, since the plan is thrown away
	}
	return l.perspective(id, p)
}

// quotient returns the node of a·b/w, for w > 0. It is the difference of two squares over w: with λ to give a and λ·b one size,
//
//	a·b/w = ((a + λ·b)²/w − (a − λ·b)²/w)/(4λ).
//
// The factor b may be nil, for 1.
func (l *lowering) quotient(a, b, w *node) *node {
	numerator, lambda := a.term, l.tighten(a.term, nil).Mag()
	atoms := []formula.ID{a.term, l.Reciprocal(w.term)}
	if b != nil {
		numerator, lambda = l.multiply(a.term, b.term), lambda/l.tighten(b.term, nil).Mag()
		atoms = append(atoms, b.term)
	}
	result := &node{kind: sumNode, term: l.Apply(formula.Div, numerator, w.term)}
	for _, sign := range []float64{1, -1} {
		s := &node{kind: sumNode, term: l.sum(sign*lambda, part{a.term, 1}), args: []*node{a}, weights: []float64{1}, offset: sign * lambda}
		if b != nil {
			s = &node{kind: sumNode, term: l.sum(0, part{a.term, 1}, part{b.term, sign * lambda}), args: []*node{a, b}}
			s.weights = []float64{1, sign * lambda}
		}
		result.args = append(result.args, l.squareOver(l.plan.add(s), w))
		result.weights = append(result.weights, sign/(4*lambda))
	}
	return l.addSum(result, byAlgebra(atoms...))
}

// squareOver returns the node of s²/w, for w > 0.
func (l *lowering) squareOver(s, w *node) *node {
	l.withSign(w.term)
	l.tighten(s.term, nil)
	ratio := l.Apply(formula.Div, s.term, w.term)
	if l.shareInputs(s.term, w.term) {
		l.tighten(ratio, nil)
	}
	sector := l.ranges.Of(ratio).Mul(interval.One.Widen(circuit.ExactError))
	square := &function{span: sector, image: sector.Sqr()}
	return l.plan.add(&node{kind: perspectiveNode, term: squareOver(l.Graph, s.term, w.term), args: []*node{s, w}, function: square, isSquare: true})
}

func (r *rangeFinder) shareInputs(a, b formula.ID) bool {
	ofA := r.inputsOf(a)
	return slices.ContainsFunc(r.inputsOf(b), func(input formula.ID) bool { return slices.Contains(ofA, input) })
}
