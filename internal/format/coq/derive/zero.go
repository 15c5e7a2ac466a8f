package derive

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
)

// reduceToZero tries to rewrite a polynomial in atoms to 0, as check/equality/zero.go does.
//
// It takes the atoms that have a definition aⁿ = D, the latest first. Let l be an atom's least exponent. Each aⁿ above aˡ is replaced by D,
// which leaves exponents from l to below l + n. Those are compared as they stand.
func (p *prover) reduceToZero(r *Rewriting) bool {
	const maxWork = 200_000 // monomials, which Coq takes some seconds over
	done := map[ID]bool{}
	for {
		p.orderSigns(r)
		p.dropIndicators(r)
		defined := slices.DeleteFunc(r.Value.Variables(), func(a ID) bool { return p.definitions[a].degree == 0 || done[a] })
		if len(r.Value) <= 1 || len(defined) == 0 {
			return len(r.Value) == 0
		}
		latest := slices.MaxFunc(defined, func(a, b ID) int { return p.definitions[a].rank - p.definitions[b].rank })
		done[latest] = true
		least := leastExponent(r.Value, latest)
		if least.Sign() < 0 {
			p.addIndicator(r, latest)
		}
		for p.lowerExponents(r, latest, least) {
			if p.work += len(r.Value); p.work > maxWork {
				return false
			}
		}
	}
}

func exponentOf(m Monomial, n ID) *big.Rat {
	if k := m.Find(n); k >= 0 {
		return m.Factors[k].Exponent
	}
	return kernel.Whole(0)
}

func leastExponent(p Polynomial, n ID) *big.Rat {
	return exponentOf(slices.MinFunc(p, func(a, b Monomial) int { return exponentOf(a, n).Cmp(exponentOf(b, n)) }), n)
}

// addIndicator gives the monomials that lack an atom its 0th power, if it is not 0.
func (p *prover) addIndicator(r *Rewriting, atom ID) {
	if nonzero, known := p.showNonzero(atom); known {
		r.Subtract(slices.DeleteFunc(slices.Clone(r.Value), func(m Monomial) bool { return m.Find(atom) >= 0 }).Neg(), nonzero)
	}
}

// lowerExponents replaces one aⁿ in each monomial that has one above the least power, and reports whether any had.
func (p *prover) lowerExponents(r *Rewriting, atom ID, least *big.Rat) bool {
	d := p.definitions[atom]
	var multiplier Polynomial
	for _, m := range r.Value {
		k := m.Find(atom)
		lowered := new(big.Rat).Sub(exponentOf(m, atom), kernel.Whole(d.degree))
		if k < 0 || lowered.Cmp(least) < 0 {
			continue
		}
		f := Factor{Node: atom, Odd: m.Factors[k].Odd != (d.degree%2 == 1), Exponent: lowered}
		if f.Polynomial().Equal(kernel.Indicator(atom)) && least.Sign() == 0 {
			multiplier = append(multiplier, m.Without(k)...)
		} else {
			multiplier = append(multiplier, m.Without(k).Times(f.Polynomial())...)
		}
	}
	r.Subtract(kernel.Sum(multiplier), d.equation)
	p.orderSignsOf(r, atom)
	return len(multiplier) > 0
}

// equalByCases is equal, for each sign of some margins if need be: the given ones, and then those of the two nodes.
func (d *deriver) equalByCases(a, b ID, margins []ID) (Equation, bool) {
	const maxSplits = 200
	for _, n := range d.Cone([]ID{a, b}, d.isOpaque) {
		for _, m := range d.switchesOf(n) {
			if !slices.Contains(margins, m) {
				margins = append(slices.Clip(margins), m)
			}
		}
	}
	splits := 0
	var prove func(margins []ID) (Equation, bool)
	prove = func(margins []ID) (Equation, bool) {
		p := d.newProver()
		if !d.IsImpossible() {
			p.assumeMargins()
		}
		if absurd, impossible := d.Absurd(); impossible {
			return d.Multiple(a.Var().Minus(b.Var()), absurd), true
		}
		if e, equal := p.equal(a, b); equal || splits == maxSplits {
			return e, equal
		}
		splits++
		if len(margins) == 0 {
			return p.byKnots(b, func() (Equation, bool) { return prove(nil) })
		}
		m := margins[0]
		return d.Cases(m, func() (Equation, bool) {
			defer d.assumeSide(m)()
			if _, positive := d.IsPositive(m); positive {
				return prove(margins[1:])
			}
			if e, equal := prove(margins[1:]); equal {
				return e, true
			}
			// Where m ≤ 0, the sign of −m parts m < 0 from m = 0.
			opposite := d.NodeOf(m.Var().Neg())
			return d.Cases(opposite, func() (Equation, bool) {
				defer d.assumeSide(opposite)()
				d.nonzeroByFactors(m)
				return prove(margins[1:])
			})
		})
	}
	return prove(margins)
}

// switchesOf returns the nodes whose signs decide how a node is worked out: a selection's margin, and the factors that can make a power's base 0.
func (d *deriver) switchesOf(n ID) []ID {
	switch node := d.Nodes[n]; {
	case node.Op == kernel.Select:
		return node.Args[:1]
	case node.Op == kernel.Pow && d.refresh(node.Args[0]).Contains(0):
		return slices.DeleteFunc(d.newProver().asFactor(node.Args[0]).Variables(), func(a ID) bool { return d.refresh(a).Mig() > 0 })
	}
	return nil
}

// assumeMargins makes atoms of the margins that are assumed, the latest first. One that is 0 gives an input a value, if it is linear in one.
func (p *prover) assumeMargins() {
	assumed := p.margins[2*len(p.claim.Inputs):]
	for _, m := range slices.Backward(assumed) {
		if vanishes, isZero := p.Vanishes(m); isZero {
			p.pin(p.Conclude(kernel.Rewrite(nil).Minus(vanishes).Plus(p.Conclude(p.expandLinear(m)))))
		}
	}
	for _, m := range slices.Backward(assumed) {
		p.showSign(m)
		p.noteFactors(m)
	}
}

// pin solves a linear equation for its last node that has no value yet.
func (p *prover) pin(e Equation) {
	for _, n := range slices.Backward(e.Variables()) {
		if _, known := p.values[n]; !known && !p.IsConstant(n) && e.Coefficient(n).Sign() != 0 {
			p.values[n] = p.expand(n, p.Multiple(kernel.Constant(new(big.Rat).Inv(e.Coefficient(n))), e))
			return
		}
	}
}
