package kernel

import (
	"fmt"
	"math/big"
	"slices"
)

// Equation is a polynomial that is 0. The zero value is 0 = 0. See library/Equation.v, whose rules the methods here mirror.
// A rule whose tests would fail in Coq gives 0 = 0 here too.
type Equation struct {
	Polynomial
	node   ID  // if it is that node's definition
	number int // if a step has stored it; else 0
}

// Definition returns the equation of a node that is a polynomial or a ratio.
func (g *Graph) Definition(n ID) Equation {
	switch node := g.Nodes[n]; node.Op {
	case Algebraic:
		return Equation{Polynomial: n.Var().Minus(node.Polynomial), node: n}
	case Ratio:
		s, w := node.Args[0], node.Args[1]
		return Equation{Polynomial: w.Var().Times(n.Var()).Minus(Indicator(w).Times(s.Var())), node: n}
	}
	return Equation{}
}

// store adds the step that applies a rule.
func (p *Proof) store(result Polynomial, rule string, reads ...Equation) Equation {
	if len(result) == 0 {
		return Equation{}
	}
	p.numbers++
	p.steps = append(p.steps, step{text: fmt.Sprintf("Store %d (%s)", p.numbers, rule), stores: p.numbers, reads: reads})
	return Equation{Polynomial: result, number: p.numbers}
}

// Rewriting turns a polynomial into an equal one, by subtracting multiples of equations.
type Rewriting struct {
	Value Polynomial // what it has become

	sum   Polynomial // of the multiples
	parts []string
	reads []Equation
}

// Rewrite starts a rewriting.
func Rewrite(p Polynomial) *Rewriting { return &Rewriting{Value: p} }

// Subtract takes a multiple of an equation from the value.
func (r *Rewriting) Subtract(multiplier Polynomial, e Equation) *Rewriting {
	product := multiplier.Times(e.Polynomial)
	if len(product) == 0 {
		return r
	}
	part := fmt.Sprintf("Times %s %s", multiplier.text(), e.text())
	after := r.sum.Plus(product)
	if multiplier.Number() != nil { // if it cancels a node, Coq can find it, and the certificate is shorter
		for _, m := range e.Polynomial {
			if n, plain := m.Plain(); plain && after.Coefficient(n).Sign() == 0 {
				part = fmt.Sprintf("Cancel %s %s", n.text(), e.text())
			}
		}
	}
	r.Value, r.sum, r.parts, r.reads = r.Value.Minus(product), after, append(r.parts, part), append(r.reads, e)
	return r
}

// Minus takes an equation from the value.
func (r *Rewriting) Minus(e Equation) *Rewriting { return r.Subtract(One, e) }

// Plus adds an equation to the value.
func (r *Rewriting) Plus(e Equation) *Rewriting { return r.Subtract(One.Neg(), e) }

// Eliminate takes a node out of the value by an equation that is linear in it, wherever the value has a whole power of it.
func (r *Rewriting) Eliminate(n ID, e Equation) *Rewriting {
	for e.Coefficient(n).Sign() != 0 {
		var multiplier Polynomial
		for _, m := range r.Value {
			if k := m.Find(n); k >= 0 && m.Factors[k].Count() == 1 {
				multiplier = append(multiplier, m.Without(k)...)
			} else if k >= 0 && m.Factors[k].Count() > 1 {
				multiplier = append(multiplier, m.Without(k).Times(Natural(n, Whole(int64(m.Factors[k].Count()-1))).Polynomial())...)
			}
		}
		if len(multiplier) == 0 {
			break
		}
		r.Subtract(Sum(multiplier).Scale(new(big.Rat).Inv(e.Coefficient(n))), e)
	}
	return r
}

// Conclude returns the equation that the polynomial which a rewriting started from, less its value, is 0.
func (p *Proof) Conclude(r *Rewriting) Equation {
	if len(r.reads) == 1 && r.reads[0].Equal(r.sum) {
		return r.reads[0]
	}
	return p.store(r.sum, "Combine "+List(r.parts), r.reads...)
}

// Multiple returns a multiple of an equation.
func (p *Proof) Multiple(multiplier Polynomial, e Equation) Equation {
	return p.Conclude(Rewrite(nil).Subtract(multiplier, e))
}

// Raise turns left = right, for two monomials, into the same of a signed power of each. The equation must be left − right.
func (p *Proof) Raise(e Equation, left Monomial, odd bool, exponent *big.Rat) (Equation, bool) {
	if len(e.Polynomial) != 2 {
		return Equation{}, false
	}
	first, ok := e.Polynomial[0].Raised(odd, exponent)
	second, okToo := e.Polynomial[1:].Neg()[0].Raised(odd, exponent)
	if !ok || !okToo {
		return Equation{}, false
	}
	raised := p.store(first.Minus(second), fmt.Sprintf("Raise %s %v %s", e.text(), odd, number(exponent)), e)
	if compareMonomials(left, e.Polynomial[0]) != 0 && !odd {
		raised = p.Multiple(One.Neg(), raised)
	}
	return raised, true
}

// Nonzero returns the equation that a node's indicator is 1, if that is known.
func (p *Proof) Nonzero(n ID) (Equation, bool) {
	if _, known := p.nonzero[n]; !known && p.Range(n).Mig() > 0 {
		p.nonzero[n] = p.store(Indicator(n).Minus(One), "Nonzero "+n.text())
	}
	e, known := p.nonzero[n]
	return e, known
}

// NoteNonzero records an equation which says that a node's indicator is 1.
func (p *Proof) NoteNonzero(n ID, e Equation) { p.nonzero[n] = e }

// Sign returns the equation that a node's sign is 1 or −1 times its indicator, if its range shows that.
func (p *Proof) Sign(n ID) (Equation, bool) {
	sign := Factor{n, true, Whole(0)}.Polynomial()
	switch _, known := p.signs[n]; {
	case known:
	case p.Range(n).Lo >= 0:
		p.signs[n] = p.store(sign.Minus(Indicator(n)), "Nonnegative "+n.text())
	case p.Range(n).Hi <= 0:
		p.signs[n] = p.store(sign.Plus(Indicator(n)), "Nonpositive "+n.text())
	}
	e, known := p.signs[n]
	return e, known
}

// IsPositive returns the equation that a node is not 0, if it is known to be above 0.
func (p *Proof) IsPositive(n ID) (Equation, bool) {
	e, nonzero := p.Nonzero(n)
	return e, nonzero && p.Range(n).Lo >= 0
}

// Vanishes returns the equation n = 0, if that is the node's range.
func (p *Proof) Vanishes(n ID) (Equation, bool) {
	if !p.Range(n).IsZero() {
		return Equation{}, false
	}
	return p.Multiple(n.Var(), p.noIndicator(n)), true
}

// noIndicator returns the equation that the indicator of a node with the range 0 is 0. Its sign is both plus and minus that.
func (p *Proof) noIndicator(n ID) Equation {
	sign, half := Factor{n, true, Whole(0)}.Polynomial(), Constant(big.NewRat(1, 2))
	up := p.store(sign.Minus(Indicator(n)), "Nonnegative "+n.text())
	down := p.store(sign.Plus(Indicator(n)), "Nonpositive "+n.text())
	return p.Conclude(Rewrite(nil).Subtract(half.Neg(), up).Subtract(half, down))
}

// Absurd returns the equation 1 = 0, if the present assumptions are known to hold nowhere.
func (p *Proof) Absurd() (Equation, bool) {
	if p.emptied != nil {
		return p.store(One, "Absurd "+p.emptied.text()), true
	}
	n, found := p.zeroAndNot()
	if !found {
		return Equation{}, false
	}
	return p.Conclude(Rewrite(nil).Minus(p.noIndicator(n)).Plus(p.nonzero[n])), true
}

// Congruent returns guard·(m − n) for two nodes with the same operation, given that for each pair of their arguments.
func (p *Proof) Congruent(m, n ID, guard Polynomial, arguments []Equation) Equation {
	if p.Nodes[m].Op == OnCurve {
		arguments = append(slices.Clip(arguments), Equation{})
	}
	rule := fmt.Sprintf("Congruent %s %s %s %s", m.text(), n.text(), guard.text(), listOf(arguments, Equation.text))
	return p.store(guard.Times(m.Var().Minus(n.Var())), rule, arguments...)
}

// Kink returns n − (a + b + |a − b|)/2 for a maximum n of a and b.
func (p *Proof) Kink(n ID) Equation {
	a, b := p.Nodes[n].Args[0], p.Nodes[n].Args[1]
	difference := p.Difference(a, b)
	return p.store(n.Var().Minus(Sum(a.Var(), b.Var(), Abs(difference)).Scale(big.NewRat(1, 2))), "Kink "+n.text()+" "+difference.text())
}

// Choose returns the branch that a selection is known to take, with the equation that says so.
func (p *Proof) Choose(n ID) (branch ID, e Equation, decided bool) {
	args := p.Nodes[n].Args
	strict, positive := p.IsPositive(args[0])
	switch {
	case p.Range(args[0]).Hi <= 0:
		branch = args[2]
	case positive:
		branch = args[1]
	default:
		return 0, Equation{}, false
	}
	return branch, p.store(n.Var().Minus(branch.Var()), "Choose "+n.text()+" "+strict.text(), strict), true
}

// ExpOfSum returns an exponential less a product of powers of others, given that its argument is the like sum of theirs.
func (p *Proof) ExpOfSum(n ID, powers []Factor, argument Equation) Equation {
	product := One
	for _, f := range powers {
		product = product.Times(Factor{f.Node, false, f.Exponent}.Polynomial())
	}
	pair := func(f Factor) string { return fmt.Sprintf("(%s%%positive, %s)", f.Node.text(), number(f.Exponent)) }
	return p.store(n.Var().Minus(product), fmt.Sprintf("ExpOfSum %s %s %s", n.text(), listOf(powers, pair), argument.text()), argument)
}

// Inverse returns n − a, if n is exp(ln a) for a positive a, or ln(exp a).
func (p *Proof) Inverse(n ID) (a ID, e Equation, holds bool) {
	switch outer, inner := p.Nodes[n], p.Nodes[p.Nodes[n].Args[0]]; {
	case outer.Op == Ln && inner.Op == Exp:
		return inner.Args[0], p.store(n.Var().Minus(inner.Args[0].Var()), "LnOfExp "+n.text()), true
	case outer.Op == Exp && inner.Op == Ln:
		if strict, positive := p.IsPositive(inner.Args[0]); positive {
			return inner.Args[0], p.store(n.Var().Minus(inner.Args[0].Var()), "ExpOfLn "+n.text()+" "+strict.text(), strict), true
		}
	}
	return 0, Equation{}, false
}

// PowByLn returns exp(b·ln a), and the equation that a power aᵇ equals it, if a is positive.
func (p *Proof) PowByLn(n ID) (exponential ID, e Equation, holds bool) {
	a, b := p.Nodes[n].Args[0], p.Nodes[n].Args[1]
	strict, positive := p.IsPositive(a)
	if !positive {
		return 0, Equation{}, false
	}
	ln := p.Apply(Ln, a)
	exponent := p.NodeOf(b.Var().Times(ln.Var()))
	exponential = p.Apply(Exp, exponent)
	rule := fmt.Sprintf("PowByLn %s %s %s %s %s", n.text(), exponential.text(), ln.text(), p.Definition(exponent).text(), strict.text())
	return exponential, p.store(n.Var().Minus(exponential.Var()), rule, strict), true
}

// Pythagoras returns sin² + cos² − 1, for two nodes with one argument.
func (p *Proof) Pythagoras(sine, cosine ID) Equation {
	squares := sine.Var().Times(sine.Var()).Plus(cosine.Var().Times(cosine.Var()))
	return p.store(squares.Minus(One), "Pythagoras "+sine.text()+" "+cosine.text())
}

// Turn is an arc tangent, or π for a right angle, which is added or subtracted.
type Turn struct {
	Node  ID
	Added bool
}

// Rise returns the second part of a vector in the direction of a sum of turns. See library/Angle.v.
func (g *Graph) Rise(turns []Turn) (up Polynomial) {
	across := One
	for _, turn := range turns {
		x, y := Polynomial(nil), One
		if node := g.Nodes[turn.Node]; node.Op == Atan {
			x, y = One, node.Args[0].Var()
		}
		if !turn.Added {
			y = y.Neg()
		}
		across, up = across.Times(x).Minus(up.Times(y)), across.Times(y).Plus(up.Times(x))
	}
	return up
}

// Angles returns the equation n = 0 for a sum of turns, given that their rise is 0. The range of n must be less than π in size.
func (p *Proof) Angles(n ID, turns []Turn, level Equation) Equation {
	pair := func(t Turn) string { return fmt.Sprintf("(%s%%positive, %v)", t.Node.text(), t.Added) }
	return p.store(n.Var(), fmt.Sprintf("Angles %s %s %s", n.text(), listOf(turns, pair), level.text()), level)
}
