package normal

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// The normal form of a term is a sum of monomials with exact rational coefficients and exponents. In it:
//
//   - like terms and like powers are collected, so brackets and order do not count, and q·r/r³ is q/r²;
//   - a power or a root of a product is taken factor by factor, as far as the signs allow;
//   - the exponentials of a monomial are merged, and so are its powers with one exponent;
//   - a sum within a product stays whole, and sums that are multiples of one another share one term;
//   - an input that the box fixes is its constant.

// normal returns the term of a term's normal form.
func (s *Speller) normal(id formula.ID) formula.ID { return s.write(s.form(id)) }

// form returns a term's normal form.
func (s *Speller) form(id formula.ID) sum {
	q, known := s.forms[id]
	if !known {
		q = sum{single(id, one)}
		if !s.gaveUp() {
			q = s.read(id)
		}
		s.forms[id] = q
	}
	return q
}

func (s *Speller) read(id formula.ID) sum {
	node := s.Nodes[id]
	operand := func(k int) monomial { return s.asFactor(s.form(node.Args[k])) }
	switch op := node.Op; {
	case op == formula.Number:
		return s.plus(sum{number(node.Value)})
	case op == formula.Input && s.box[node.Input].Lo == s.box[node.Input].Hi:
		return s.form(s.box[node.Input].Lo)
	case op == formula.Add || op == formula.Sub || op == formula.Neg:
		return s.plus(s.summands(nil, id, one, map[formula.ID]bool{})...)
	case op == formula.Mul:
		return s.settle(s.times(operand(0), operand(1)))
	case op == formula.Div:
		return s.settle(s.times(operand(0), s.power(operand(1), minusOne)))
	case op == formula.Power:
		return s.raise(s.form(node.Args[0]), node.Value)
	case op == formula.Sqrt:
		return s.raise(s.form(node.Args[0]), half)
	case op == formula.Cbrt && s.isNonnegative(node.Args[0]):
		return s.raise(s.form(node.Args[0]), big.NewRat(1, 3))
	}
	applied := s.withArgs(id, s.normal)
	if s.op(applied) != node.Op && node.Op != formula.Input {
		return s.form(applied) // an exponent has turned out to be a number
	}
	return s.settle(single(applied, one))
}

// summands appends the parts of a chain of sums, without making the form of each link, which would take quadratic work.
func (s *Speller) summands(parts []sum, id formula.ID, sign *big.Rat, met map[formula.ID]bool) []sum {
	node := s.Nodes[id]
	_, known := s.forms[id]
	if known || met[id] || node.Op != formula.Add && node.Op != formula.Sub && node.Op != formula.Neg {
		return append(parts, s.scale(s.form(id), number(sign)))
	}
	met[id] = true
	for k, arg := range node.Args {
		if node.Op != formula.Add && k == len(node.Args)-1 {
			sign = neg(sign)
		}
		parts = s.summands(parts, arg, sign, met)
	}
	return parts
}

// raise returns qʳ. A sum under a root keeps its scale, which gives it its sign.
func (s *Speller) raise(q sum, r *big.Rat) sum {
	if len(q) > 1 && !r.IsInt() {
		return sum{single(s.write(q), r)}
	}
	return s.settle(s.power(s.asFactor(q), r))
}

// power returns mʳ, which must be defined.
func (s *Speller) power(m monomial, r *big.Rat) monomial {
	switch {
	case r.Sign() == 0:
		return number(one)
	case m.coefficient.Sign() == 0:
		return m
	case !r.IsInt():
		return s.root(m, r)
	}
	count, small := formula.SmallInteger(abs(r))
	if !small || count > maxBits/formula.BitLen(m.coefficient) {
		s.work = maxWork + 1
		return m
	}
	e := big.NewInt(int64(count))
	c := new(big.Rat).SetFrac(new(big.Int).Exp(m.coefficient.Num(), e, nil), new(big.Int).Exp(m.coefficient.Denom(), e, nil))
	if r.Sign() < 0 {
		c.Inv(c)
	}
	return monomial{c, m.scaleExponents(r).factors}
}

// root returns mʳ for a fractional r. The factors whose signs are not known stay together under it.
func (s *Speller) root(m monomial, r *big.Rat) monomial {
	unsigned := number(big.NewRat(int64(m.coefficient.Sign()), 1))
	var parts []monomial
	if size := abs(m.coefficient); !same(size, one) {
		parts = append(parts, single(s.Number(size), r))
	}
	for _, f := range m.factors {
		exponent := mul(f.exponent, r)
		switch {
		case !f.exponent.IsInt() || s.isNonnegative(f.base) || isEven(f.exponent) && isEven(exponent):
			parts = append(parts, single(f.base, exponent))
		case s.ranges.Of(f.base).Hi <= 0:
			parts = append(parts, single(s.write(s.scale(s.form(f.base), number(minusOne))), exponent))
			if !isEven(f.exponent) {
				unsigned.coefficient = neg(unsigned.coefficient)
			}
		case isEven(f.exponent):
			parts = append(parts, single(s.Apply(formula.Abs, f.base), exponent))
		default:
			unsigned.factors = append(unsigned.factors, f)
		}
	}
	if len(unsigned.factors) > 0 {
		parts = append(parts, single(s.write(s.settle(unsigned)), r))
	}
	return s.times(parts...)
}

// settle brings a product of normal forms back to the normal form.
func (s *Speller) settle(m monomial) sum {
	if m.coefficient.Sign() == 0 {
		return nil
	}
	m = s.mergePowers(s.mergeExponentials(m))
	// What stood under a root may now have a whole exponent, and then is taken apart again.
	whole, rest := m.split(func(f factor) bool { return f.exponent.IsInt() && s.isCompound(f.base) })
	for _, f := range whole.factors {
		rest = s.times(rest, s.power(s.asFactor(s.form(f.base)), f.exponent))
	}
	varying, constant := rest.split(s.varies)
	if len(varying.factors) == 1 && same(varying.factors[0].exponent, one) && s.isSum(varying.factors[0].base) {
		return s.scale(s.form(varying.factors[0].base), constant)
	}
	return s.plus(sum{rest})
}

// isCompound reports whether the term of a normal form is a number, a sum or a product.
func (s *Speller) isCompound(id formula.ID) bool {
	switch s.op(id) {
	case formula.Number, formula.Add, formula.Sub, formula.Neg, formula.Mul, formula.Div, formula.Power, formula.Sqrt:
		return true
	}
	return false
}

func (s *Speller) isSum(id formula.ID) bool { return s.isCompound(id) && len(s.form(id)) > 1 }

// mergeExponentials writes exp(a)ᵖ·exp(b)^q as exp(p·a + q·b), and takes each multiple of a logarithm out of that as a power.
func (s *Speller) mergeExponentials(m monomial) monomial {
	exponentials, rest := m.split(func(f factor) bool { return s.op(f.base) == formula.Exp && s.varies(f) })
	var parts []sum
	for _, f := range exponentials.factors {
		parts = append(parts, s.scale(s.form(s.arg(f.base)), number(f.exponent)))
	}
	var exponent sum
	for _, n := range s.plus(parts...) {
		if len(n.factors) == 1 && s.op(n.factors[0].base) == formula.Log && same(n.factors[0].exponent, one) {
			rest = s.times(rest, s.asFactor(s.raise(s.form(s.arg(n.factors[0].base)), n.coefficient)))
		} else {
			exponent = append(exponent, n)
		}
	}
	if exponent == nil {
		return rest
	}
	return s.times(rest, single(s.Apply(formula.Exp, s.write(exponent)), one))
}

// mergePowers writes (aᵇ)ᵖ·(cᵇ)^q as (aᵖ·c^q)ᵇ, for whole p and q.
func (s *Speller) mergePowers(m monomial) monomial {
	isPow := func(f factor) bool { return s.op(f.base) == formula.Pow && f.exponent.IsInt() }
	for _, first := range m.factors {
		if !isPow(first) || s.gaveUp() {
			continue
		}
		s.work += len(m.factors)
		b := s.Nodes[first.base].Args[1]
		powers, rest := m.split(func(f factor) bool { return isPow(f) && s.Nodes[f.base].Args[1] == b })
		if len(powers.factors) < 2 {
			continue
		}
		base := number(one)
		for _, f := range powers.factors {
			base = s.times(base, s.power(s.asFactor(s.form(s.arg(f.base))), f.exponent))
		}
		m = s.times(rest, single(s.Apply(formula.Pow, s.write(s.settle(base)), b), one))
	}
	return m
}

// write returns the term of a normal form.
func (s *Speller) write(q sum) formula.ID {
	id := s.sumOf(q, s.productOf)
	if _, known := s.forms[id]; !known {
		s.forms[id] = q
	}
	return id
}

// sumOf adds up monomials. Product gives the term for the factors of each that vary.
func (s *Speller) sumOf(q sum, product func(monomial) formula.ID) formula.ID {
	total := s.Integer(0)
	for k, m := range q {
		varying, constant := m.split(s.varies)
		term := s.productOf(constant)
		switch {
		case len(varying.factors) == 0:
		case len(constant.factors) == 0 && same(constant.coefficient, one):
			term = product(varying)
		default:
			term = s.Apply(formula.Mul, term, product(varying))
		}
		if k > 0 {
			term = s.Apply(formula.Add, total, term)
		}
		total = term
	}
	return total
}

// productOf returns a monomial as a numerator over a denominator. Its bases may be any terms, in any order.
func (s *Speller) productOf(m monomial) formula.ID {
	s.work += len(m.factors)
	var above, below []formula.ID
	if !same(m.coefficient, one) {
		above = append(above, s.Number(m.coefficient))
	}
	for _, f := range m.factors {
		if f.exponent.Sign() > 0 {
			above = append(above, s.powerOf(f.base, f.exponent))
		} else {
			below = append(below, s.powerOf(f.base, neg(f.exponent)))
		}
	}
	switch {
	case below == nil:
		return s.multiply(above)
	case above == nil:
		return s.Reciprocal(s.multiply(below))
	}
	return s.Apply(formula.Div, s.multiply(above), s.multiply(below))
}

func (s *Speller) multiply(terms []formula.ID) formula.ID {
	if terms == nil {
		return s.Integer(1)
	}
	product := terms[0]
	for _, term := range terms[1:] {
		product = s.Apply(formula.Mul, product, term)
	}
	return product
}

// powerOf returns base to a positive power. A power of the root of a sum shows that root, which may be a norm.
func (s *Speller) powerOf(base formula.ID, exponent *big.Rat) formula.ID {
	switch {
	case same(exponent, one):
		return base
	case same(exponent, half):
		return s.Apply(formula.Sqrt, base)
	case isHalfOdd(exponent) && s.op(base) == formula.Add:
		return s.Power(s.Apply(formula.Sqrt, base), mul(exponent, two))
	}
	return s.Power(base, exponent)
}

// replaceBases returns the monomial with another term for each base. The result is only fit for productOf.
func replaceBases(m monomial, replace func(formula.ID) formula.ID) monomial {
	m.factors = slices.Clone(m.factors)
	for k, f := range m.factors {
		m.factors[k].base = replace(f.base)
	}
	return m
}
