package derive

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// ratio derives that s = w·τ, and the range of τ: from the two sides of its sector, or as a quotient if w is positive.
func (f *follower) ratio(step *witness.RatioStep) {
	tau := f.term(step.Term)
	s, w := f.Nodes[tau].Args[0], f.Nodes[tau].Args[1]
	below, above := f.Sides(tau, step.Sector.Hi)
	f.refresh(below)
	f.refresh(above)
	numerator, bySides := f.Sector(tau, step.Sector.Hi)
	if bySides {
		f.solve(w, f.Conclude(kernel.Rewrite(nil).Minus(f.Definition(below)).Minus(f.Definition(above))))
	} else {
		nonzero, positive := f.IsPositive(w)
		if !positive {
			fail("no certificate was found that a ratio lies in its sector")
		}
		numerator = f.Conclude(kernel.Rewrite(nil).Minus(f.Definition(tau)).Subtract(s.Var(), nonzero))
		quotient := f.NodeOf(s.Var().Times(kernel.Reciprocal(w)))
		r := kernel.Rewrite(nil).Subtract(kernel.Reciprocal(w), numerator).Subtract(tau.Var().Neg(), nonzero).Plus(f.Definition(quotient))
		f.solve(tau, f.Conclude(r))
	}
	f.ratios[tau] = numerator
	product := f.product(w, tau)
	f.learn(product, rule{equation: f.Conclude(kernel.Rewrite(product.Var()).Minus(f.Definition(product)).Minus(numerator))})
}

// view writes nodes as a power of a scale w ≥ 0 times a function of a variable t. See formula/homogeneous.go.
type view struct {
	*deriver
	w       ID
	scaled  map[ID]scaled
	clipped map[ID]bool
}

// scaled says that a node is w^degree times the reduced node. With the degree 0, that holds only where w is not 0, so both sides of
// the equation have the indicator of w as a factor.
type scaled struct {
	reduced  ID
	degree   *big.Rat
	equation Equation
}

func (f *follower) viewOf(t, w ID) *view {
	if v := f.views[[2]ID{t, w}]; v != nil {
		return v
	}
	one := f.NodeOf(kernel.One)
	v := &view{f.deriver, w, map[ID]scaled{t: {t, kernel.Whole(0), Equation{}}}, map[ID]bool{}}
	v.scaled[w] = scaled{one, kernel.Whole(1), f.Multiple(w.Var().Neg(), f.Definition(one))}
	if numerator, bounded := f.ratios[t]; bounded && f.Nodes[t].Args[1] == w {
		s := f.Nodes[t].Args[0]
		v.scaled[s] = scaled{t, kernel.Whole(1), f.Multiple(kernel.One.Neg(), numerator)}
		// If w = k·s + u, then u = w·(1 − k·t).
		k := kernel.Constant(f.Nodes[w].Polynomial.Coefficient(s))
		if rest := f.Nodes[w].Polynomial.Minus(k.Times(s.Var())); len(k) > 0 && len(rest.Variables()) == 1 && rest.Equal(rest.Variables()[0].Var()) {
			reduced := f.NodeOf(kernel.One.Minus(k.Times(t.Var())))
			r := kernel.Rewrite(rest).Plus(f.Definition(w)).Subtract(k, numerator).Subtract(w.Var().Neg(), f.Definition(reduced))
			v.scaled[rest.Variables()[0]] = scaled{reduced, kernel.Whole(1), f.Conclude(r)}
		}
	}
	f.views[[2]ID{t, w}] = v
	return v
}

// homogeneous follows check/replay/perspective.go.
func (f *follower) homogeneous(step *witness.HomogeneousStep, on *Partition) {
	t, w, n := f.term(step.Variables[0]), f.term(step.Scale), f.term(step.Term)
	f.refresh(w)
	r := f.remainder(n, f.form(step.Form), on)
	f.showRoots(r)
	found := f.viewOf(t, w).of(r)
	if found.degree.Cmp(kernel.Whole(1)) != 0 {
		fail("no certificate was found that a term is homogeneous")
	}
	f.search(f.searchOf(found.reduced, []ID{t}, step.Cuts[0]), nil, []interval.Interval{step.Aim}, step.MaxCells)
	if len(step.Form.Terms) == 0 && f.Range(found.reduced).Lo > 0 {
		proportion := f.Conclude(kernel.Rewrite(nil).Minus(found.equation).Plus(f.Definition(r)))
		f.solve(w, proportion)
		f.addWay(w, proportion, n)
	}
	f.rangesOn(on, w)
	f.settle(r, found.equation)
	f.learn(n, rule{equation: f.Definition(r)})
}

func (v *view) of(n ID) scaled {
	if _, known := v.scaled[n]; !known {
		v.scaled[n] = v.derive(n)
		if _, t, isLimit := v.limitAt(n); isLimit && v.of(t).degree.Sign() == 0 {
			v.calls[v.scaled[n].reduced] = call{v.calls[n].of, []ID{v.of(t).reduced}}
		}
	}
	return v.scaled[n]
}

func (v *view) derive(n ID) scaled {
	node := v.Nodes[n]
	if node.Op == kernel.Input || node.Op == kernel.Ratio {
		fail("no certificate was found that a term is homogeneous")
	}
	if !slices.ContainsFunc(node.Reads(), func(a ID) bool { return v.of(a).reduced != a }) {
		return scaled{n, kernel.Whole(0), Equation{}}
	}
	if node.Op == kernel.Algebraic {
		return v.ofPolynomial(n, v.Definition(n), func(p Polynomial) (ID, Equation) {
			reduced := v.NodeOf(p)
			return reduced, v.Definition(reduced)
		})
	}
	reduced := node
	reduced.Args = nil
	var arguments []Equation
	for _, arg := range node.Args {
		reduced.Args, arguments = append(reduced.Args, v.of(arg).reduced), append(arguments, v.of(arg).equation)
	}
	other := v.Add(reduced)
	switch {
	case !slices.ContainsFunc(node.Args, func(a ID) bool { return v.of(a).degree.Sign() != 0 }):
		return scaled{other, kernel.Whole(0), v.Congruent(n, other, kernel.Indicator(v.w), arguments)}
	case node.Op != kernel.Max:
		fail("no certificate was found that a term is homogeneous")
	}
	return v.ofPolynomial(n, v.Kink(n), func(Polynomial) (ID, Equation) { return other, v.Kink(other) })
}

// ofPolynomial takes a node that an equation writes as a polynomial. Given the reduced polynomial, name returns its node and its equation.
func (v *view) ofPolynomial(n ID, definition Equation, name func(Polynomial) (ID, Equation)) scaled {
	value := n.Var().Minus(definition.Polynomial)
	var degree *big.Rat
	var reduced Polynomial
	for _, m := range value {
		own, product := new(big.Rat), kernel.Constant(m.Coefficient)
		for _, f := range m.Factors {
			if f.IsRoot() {
				v.clip(f.Node)
			}
			own.Add(own, new(big.Rat).Mul(f.Exponent, v.of(f.Node).degree))
			product = product.Times(Factor{Node: v.of(f.Node).reduced, Odd: f.Odd, Exponent: f.Exponent}.Polynomial())
		}
		if degree != nil && own.Cmp(degree) != 0 {
			fail("no certificate was found that a term is homogeneous")
		}
		degree, reduced = own, reduced.Plus(product)
	}
	guard := kernel.One
	if degree.Sign() == 0 {
		guard = kernel.Indicator(v.w)
	}
	r := kernel.Rewrite(guard.Times(n.Var())).Subtract(guard, definition)
	for _, m := range value {
		v.replace(r, guard, m)
	}
	other, otherDefinition := name(reduced)
	v.orderSignsOf(r, v.w)
	r.Subtract(kernel.Natural(v.w, degree).Polynomial().Neg(), otherDefinition)
	if !r.Value.Equal(kernel.Natural(v.w, degree).Polynomial().Times(other.Var())) {
		fail("no certificate was found that a term is homogeneous")
	}
	return scaled{other, degree, v.Conclude(r)}
}

// clip gives a node that is not negative a reduced node that is not either, even for values of t that the domain never has.
// The checker's search takes a root as 0 there.
func (v *view) clip(n ID) {
	if v.of(n).degree.Sign() == 0 || v.refresh(v.of(n).reduced).Lo >= 0 || !(v.Range(n).Lo >= 0) || v.clipped[n] {
		return
	}
	positivePart := v.NodeOf(n.Var().Plus(kernel.Abs(n)).Scale(big.NewRat(1, 2)))
	found := v.of(positivePart)
	r := kernel.Rewrite(positivePart.Var()).Minus(v.Definition(positivePart))
	v.orderSignsOf(r, n)
	found.equation = v.Conclude(kernel.Rewrite(nil).Minus(found.equation).Plus(v.Conclude(r)))
	v.scaled[n], v.clipped[n] = found, true
}

// replace writes each factor of guard·m by its reduced node. Those of degree 0 come last, when the product holds the w that they need.
func (v *view) replace(r *Rewriting, guard Polynomial, m Monomial) {
	factors := slices.Clone(m.Factors)
	isFlat := func(f Factor) int { return 1 - max(v.of(f.Node).degree.Sign(), -v.of(f.Node).degree.Sign()) }
	slices.SortStableFunc(factors, func(a, b Factor) int { return isFlat(a) - isFlat(b) })
	done := guard.Scale(m.Coefficient)
	for k, f := range factors {
		found, left := v.of(f.Node), f.Node.Var()
		if found.degree.Sign() == 0 {
			left = left.Times(kernel.Indicator(v.w))
		}
		e, replaced := found.equation, f.Polynomial()
		if found.reduced != f.Node {
			if f.Count() != 1 {
				e, _ = v.Raise(e, left[0], f.Odd, f.Exponent)
			}
			left, _ = left[0].Raised(f.Odd, f.Exponent)
			r.Subtract(done.Times(productOf(factors[k+1:])), e)
			replaced = left.Minus(e.Polynomial)
		}
		done = done.Times(replaced)
	}
}

func productOf(factors []Factor) Polynomial {
	product := kernel.One
	for _, f := range factors {
		product = product.Times(f.Polynomial())
	}
	return product
}
