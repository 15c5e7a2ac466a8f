package derive

import (
	"github.com/epsnet/epsnet/internal/format/coq/kernel"
)

// orderSigns gives each power of a node whose sign is known its natural form, so that |x| and x are one monomial where x ≥ 0.
func (d *deriver) orderSigns(r *Rewriting) {
	for _, n := range r.Value.Variables() {
		d.orderSignsOf(r, n)
	}
}

func (d *deriver) orderSignsOf(r *Rewriting, n ID) {
	var multiplier Polynomial
	for _, m := range r.Value {
		if k := m.Find(n); k >= 0 && m.Factors[k].Odd != kernel.Natural(n, m.Factors[k].Exponent).Odd {
			multiplier = append(multiplier, m)
		}
	}
	if len(multiplier) == 0 {
		return
	}
	d.refresh(n)
	// The equation is sign ∓ indicator, and the product of the sign with itself is the indicator.
	if e, known := d.Sign(n); known {
		r.Subtract(multiplier.Times(Factor{Node: n, Odd: true, Exponent: kernel.Whole(0)}.Polynomial()), e)
	}
}

// larger returns the argument that a maximum is known to equal, with the equation that says so.
func (d *deriver) larger(n ID) (larger ID, e Equation, decided bool) {
	args := d.Nodes[n].Args
	difference := d.Difference(args[0], args[1])
	switch x := d.refresh(difference); {
	case x.Lo >= 0:
		larger = args[0]
	case x.Hi <= 0:
		larger = args[1]
	default:
		return 0, Equation{}, false
	}
	r := kernel.Rewrite(n.Var()).Minus(d.Kink(n))
	d.orderSignsOf(r, difference)
	return larger, d.Conclude(r.Eliminate(difference, d.Definition(difference))), true
}

// dropIndicators leaves out those of the nodes that are known not to be 0.
func (d *deriver) dropIndicators(r *Rewriting) {
	for _, n := range r.Value.Variables() {
		var multiplier Polynomial
		for _, m := range r.Value {
			if k := m.Find(n); k >= 0 && m.Factors[k].Polynomial().Equal(kernel.Indicator(n)) {
				multiplier = multiplier.Plus(m.Without(k))
			}
		}
		if len(multiplier) == 0 {
			continue
		}
		d.refresh(n)
		if e, known := d.Nonzero(n); known {
			r.Subtract(multiplier, e)
		}
	}
}
