package equality

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// power returns mʳ, which must be defined on the box.
//
// Let m = c·Π aᵢ^eᵢ. For a whole r, mʳ = cʳ·Π aᵢ^(r·eᵢ). Any other r is defined only where m ≥ 0, so there mʳ = |m|ʳ.
// For r < 0, m is nowhere 0, so no aᵢ with eᵢ > 0 is 0 anywhere. Those are the atoms whose exponents turn negative, so (N) holds.
func (p *prover) power(m monomial, r *big.Rat) monomial {
	switch {
	case r.Sign() == 0:
		return monomial{coefficient: one}
	case m.coefficient.Sign() == 0:
		return m
	case !r.IsInt():
		if len(m.factors) == 1 && m.factors[0].exponent.Cmp(one) == 0 && m.factors[0].sign == unknownSign {
			m.factors[0].sign = m.coefficient.Sign() // since c·a ≥ 0
		}
		return p.absolutePower(m, r)
	}
	result := monomial{coefficient: p.wholePower(m.coefficient, r)}
	for _, f := range m.factors {
		f.exponent = new(big.Rat).Mul(f.exponent, r)
		if p.charge(f.exponent) {
			result.factors = append(result.factors, f)
		}
	}
	return result
}

// wholePower returns cⁿ, for c ≠ 0.
func (p *prover) wholePower(c, n *big.Rat) *big.Rat {
	const maxBits = 1 << 16
	if n.Sign() < 0 {
		c = new(big.Rat).Inv(c)
	}
	count, small := formula.SmallInteger(new(big.Rat).Abs(n))
	if p.gaveUp() || !small || count > maxBits/formula.BitLen(c) {
		p.giveUp()
		return one
	}
	e := big.NewInt(int64(count))
	result := new(big.Rat).SetFrac(new(big.Int).Exp(c.Num(), e, nil), new(big.Int).Exp(c.Denom(), e, nil))
	p.charge(result)
	return result
}

// absolutePower returns |m|ʳ = |c|ʳ·Π |aᵢ|^(r·eᵢ), for r = 1 or else r ≠ 0 and c ≠ 0.
// Its atoms are nowhere negative, so (F) holds.
func (p *prover) absolutePower(m monomial, r *big.Rat) monomial {
	result := monomial{coefficient: new(big.Rat).Abs(m.coefficient)}
	if r.Cmp(one) != 0 {
		result = p.constantPower(result.coefficient, r)
	}
	for _, f := range m.factors {
		result = p.times(result, p.absolute(f.atom).to(new(big.Rat).Mul(f.exponent, r)))
	}
	return result
}

// absolute returns the atom |a|. It is −a if a is nowhere positive, and in any case its square is a².
func (p *prover) absolute(a *atom) *atom {
	if a.sign > 0 {
		return a
	}
	abs := p.atom("abs "+a.value().String(), 1)
	abs.degree, abs.definition = 2, a.to(big.NewRat(2, 1)).value()
	if a.sign < 0 {
		abs.degree, abs.definition = 1, monomial{minusOne, a.to(one).factors}.value()
	}
	return abs
}

// constantPower returns cʳ for c > 0, with an atom for each small prime factor, and one for what is left above and below.
func (p *prover) constantPower(c, r *big.Rat) monomial {
	const largestDivisor = 100 // enough for the ratio of two multiples of one sum, as formulas have them
	result := monomial{coefficient: one}
	take := func(n *big.Int, exponent *big.Rat) {
		number := p.atom("number "+n.String(), 1)
		number.degree, number.definition = 1, constant(new(big.Rat).SetInt(n))
		result = p.times(result, number.to(exponent))
	}
	split := func(n *big.Int, exponent *big.Rat) {
		for d := int64(2); d <= largestDivisor && n.BitLen() > 1 && p.charge(c); {
			if quotient, rest := new(big.Int).QuoRem(n, big.NewInt(d), new(big.Int)); rest.Sign() == 0 {
				take(big.NewInt(d), exponent)
				n = quotient
			} else {
				d++
			}
		}
		if n.BitLen() > 1 {
			take(n, exponent)
		}
	}
	split(c.Num(), r)
	split(c.Denom(), new(big.Rat).Neg(r))
	return result
}

// pow returns uᵇ, where at each point either u > 0, or u = 0 and b > 0.
//
// Write u = |u| = Π aᵢ^eᵢ, in atoms that are nowhere negative. Then uᵇ = Π (aᵢᵇ)^eᵢ. Each aᵢᵇ is defined, since where aᵢ = 0
// so is u, and then b > 0. It is nowhere negative, and is 0 only where aᵢ is, so (N) and (F) hold.
func (p *prover) pow(u, b monomial) monomial {
	if len(b.factors) == 0 || b.coefficient.Sign() == 0 {
		return p.power(u, b.coefficient)
	}
	if u.coefficient.Sign() == 0 {
		return u
	}
	result := monomial{coefficient: one}
	atoms := p.times(p.constantPower(new(big.Rat).Abs(u.coefficient), one), p.absolutePower(monomial{one, u.factors}, one))
	exponent := b.value().String()
	for _, f := range atoms.factors {
		if !p.gaveUp() {
			result = p.times(result, p.atom("pow "+f.value().String()+exponent, 1).to(f.exponent))
		}
	}
	return result
}

// exp returns exp(Σ cᵢ·mᵢ) = Π exp(mᵢ)^cᵢ, whose atoms are positive. A monomial b·log u gives uᵇ instead.
func (p *prover) exp(sum polynomial) monomial {
	result := monomial{coefficient: one}
	for _, key := range sum.keys() {
		m := sum[key]
		at := slices.IndexFunc(m.factors, func(f factor) bool { return f.logOf != nil && f.exponent.Cmp(one) == 0 })
		switch {
		case p.gaveUp():
		case at < 0:
			result = p.times(result, p.atom("exp "+key, 1).to(m.coefficient))
		default:
			b := monomial{m.coefficient, slices.Concat(m.factors[:at], m.factors[at+1:])}
			result = p.times(result, p.pow(*m.factors[at].logOf, b))
		}
	}
	return result
}
