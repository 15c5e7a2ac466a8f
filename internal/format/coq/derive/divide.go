package derive

import (
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
)

// boundByDivision tries to show that a polynomial is not negative, where it touches 0 on the domain's edge and so no search can.
// It writes it as margin·quotient + remainder, for a margin of the domain, and goes on with the quotient. So on 0:1, x − x² is x·(1 − x).
func (d *deriver) boundByDivision(n ID) {
	const maxDivisions = 200
	left := maxDivisions
	var divide func(n ID) bool
	divide = func(n ID) bool {
		for _, margin := range slices.Backward(d.margins) {
			if left--; d.refresh(n).Lo >= 0 || left < 0 {
				break
			}
			if d.Range(margin).Lo >= 0 {
				d.divideBy(n, margin, divide)
			}
		}
		return d.Range(n).Lo >= 0
	}
	divide(n)
}

// divideBy bounds a node by its quotient and its remainder, if neither is negative.
func (d *deriver) divideBy(n, margin ID, isNonnegative func(quotient ID) bool) {
	r, divisor := d.multipliedOut(n), d.multipliedOut(margin)
	quotient, remainder := r.Value.Divide(divisor.Value)
	if len(quotient) == 0 {
		return
	}
	q, rest := d.NodeOf(quotient), d.NodeOf(remainder)
	if d.refresh(rest).Lo >= 0 && isNonnegative(q) {
		r.Subtract(quotient.Neg(), d.Conclude(divisor)).Subtract(margin.Var().Neg(), d.Definition(q)).Plus(d.Definition(rest))
		d.solve(n, d.Conclude(r))
	}
}

// squareMargin adds a margin with no root, for one that is a + b where only b has a square root. That is (a + b)·|a − b|.
func (d *deriver) squareMargin(margin ID) {
	sum := d.multipliedOut(margin)
	hasRoot := func(m Monomial) bool { return slices.ContainsFunc(m.Factors, Factor.IsRoot) }
	k := slices.IndexFunc(sum.Value, hasRoot)
	if k < 0 || slices.ContainsFunc(sum.Value[k+1:], hasRoot) {
		return
	}
	difference := sum.Value.Minus(sum.Value[k : k+1].Scale(kernel.Whole(2)))
	if d.refresh(d.NodeOf(difference)).Hi <= 0 {
		difference = difference.Neg()
	}
	size := d.NodeOf(difference)
	r := kernel.Rewrite(margin.Var().Times(size.Var())).Subtract(size.Var(), d.Conclude(sum)).Subtract(sum.Value, d.Definition(size))
	d.orderSigns(r)
	squared := d.NodeOf(r.Value)
	if d.solve(squared, d.Conclude(r.Plus(d.Definition(squared)))); d.Range(squared).Lo >= 0 {
		d.margins = append(d.margins, squared)
	}
}

// multipliedOut writes a node in those that are no polynomials.
func (d *deriver) multipliedOut(n ID) *Rewriting {
	const maxMonomials = 200
	r := kernel.Rewrite(n.Var())
	for _, part := range slices.Backward(d.Cone([]ID{n}, d.isOpaque)) {
		if d.removeFractions(r); d.Nodes[part].Op == kernel.Algebraic && !d.opaque[part] && len(r.Value) <= maxMonomials {
			r.Eliminate(part, d.Definition(part))
		}
	}
	return r
}

// removeFractions turns each whole power of a fraction's node into a coefficient.
func (d *deriver) removeFractions(r *Rewriting) {
	for _, n := range r.Value.Variables() {
		if node := d.Nodes[n]; node.Op != kernel.Algebraic || node.Polynomial.Number() == nil {
			continue
		}
		for _, m := range r.Value {
			if k := m.Find(n); k >= 0 && m.Factors[k].Exponent.IsInt() {
				r.Subtract(m.Without(k), d.constantEquation(m.Factors[k]))
			}
		}
	}
}
