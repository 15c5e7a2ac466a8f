// Package algebra multiplies terms out exactly. A polynomial has rational coefficients, and its factors are terms of a graph.
// It equals its term wherever that is defined.
package algebra

import (
	"cmp"
	"encoding/binary"
	"maps"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Monomial is a product of terms: their IDs as four bytes each, in rising order, repeated by their powers. The empty one is 1.
type Monomial string

const factorBytes = 4

// MonomialOf returns the product of some terms.
func MonomialOf(factors ...formula.ID) Monomial {
	var bytes []byte
	for _, id := range slices.Sorted(slices.Values(factors)) {
		bytes = binary.BigEndian.AppendUint32(bytes, uint32(id))
	}
	return Monomial(bytes)
}

// Factors returns a monomial's terms, in rising order.
func (m Monomial) Factors() (factors []formula.ID) {
	for ; m != ""; m = m[factorBytes:] {
		factors = append(factors, formula.ID(binary.BigEndian.Uint32([]byte(m[:factorBytes]))))
	}
	return factors
}

// Over returns m/divisor, if that is a monomial.
func (m Monomial) Over(divisor Monomial) (Monomial, bool) {
	factors := m.Factors()
	for _, id := range divisor.Factors() {
		k := slices.Index(factors, id)
		if k < 0 {
			return "", false
		}
		factors = slices.Delete(factors, k, k+1)
	}
	return MonomialOf(factors...), true
}

// Polynomial has no coefficient that is 0. Nil stands for one that was too large to work out, and any operation on it gives nil.
type Polynomial map[Monomial]*big.Rat

// The limits on a product.
const (
	maxDegree   = 8
	maxProducts = 256 // of monomials, unless one side is a number
	maxBits     = 1 << 14
)

// Constant returns the polynomial of a number.
func Constant(c *big.Rat) Polynomial {
	p := Polynomial{}
	p.add("", c)
	return p
}

// Integer returns the polynomial of a whole number.
func Integer(n int64) Polynomial { return Constant(big.NewRat(n, 1)) }

// Factor returns a term, taken whole.
func Factor(id formula.ID) Polynomial { return Polynomial{MonomialOf(id): big.NewRat(1, 1)} }

func (p Polynomial) add(m Monomial, c *big.Rat) {
	if old := p[m]; old != nil {
		c = new(big.Rat).Add(c, old)
	}
	p[m] = c
	if c.Sign() == 0 {
		delete(p, m)
	}
}

// Number returns the polynomial's value if it has no factors, or else nil.
func (p Polynomial) Number() *big.Rat {
	switch {
	case p == nil || len(p) > 1:
		return nil
	case len(p) == 0:
		return new(big.Rat)
	}
	return p[""]
}

// PlusProduct returns p + q·r.
func (p Polynomial) PlusProduct(q, r Polynomial) Polynomial {
	if p == nil || q == nil || r == nil || q.Number() == nil && r.Number() == nil && len(q)*len(r) > maxProducts {
		return nil
	}
	sum := maps.Clone(p)
	for m, c := range q {
		for n, d := range r {
			if len(m)+len(n) > maxDegree*factorBytes || formula.BitLen(c, d) > maxBits {
				return nil
			}
			sum.add(MonomialOf((m + n).Factors()...), new(big.Rat).Mul(c, d))
		}
	}
	return sum
}

// Times returns p·q.
func (p Polynomial) Times(q Polynomial) Polynomial { return Polynomial{}.PlusProduct(p, q) }

// Minus returns p − q.
func (p Polynomial) Minus(q Polynomial) Polynomial { return p.PlusProduct(Integer(-1), q) }

// Neg returns −p.
func (p Polynomial) Neg() Polynomial { return Polynomial{}.Minus(p) }

// Over returns p/q if it finds that q divides p, or else nil. At each step of the long division, p = quotient·q + left.
func (p Polynomial) Over(q Polynomial) Polynomial {
	const maxSteps = 32
	leading := func(p Polynomial) Monomial {
		return slices.MaxFunc(p.Monomials(), func(a, b Monomial) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) })
	}
	quotient, left := Polynomial{}, p
	for step := 0; step < maxSteps && len(left) > 0 && len(q) > 0; step++ {
		top, divisor := leading(left), leading(q)
		lower, divides := top.Over(divisor)
		if !divides {
			return nil
		}
		part := Polynomial{lower: new(big.Rat).Quo(left[top], q[divisor])}
		quotient, left = quotient.Minus(part.Neg()), left.PlusProduct(part.Neg(), q)
	}
	if left == nil || len(left) > 0 {
		return nil
	}
	return quotient
}

// Monomials returns the polynomial's, in a fixed order.
func (p Polynomial) Monomials() []Monomial { return slices.Sorted(maps.Keys(p)) }

// Factors returns the terms that the polynomial reads, in rising order.
func (p Polynomial) Factors() (all []formula.ID) {
	for m := range p {
		all = append(all, m.Factors()...)
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// Split writes p as rest + slope·t, where rest is free of t.
func (p Polynomial) Split(t formula.ID) (rest, slope Polynomial) {
	if p == nil {
		return nil, nil
	}
	rest, slope = Polynomial{}, Polynomial{}
	for m, c := range p {
		if lower, divides := m.Over(MonomialOf(t)); divides {
			slope[lower] = c
		} else {
			rest[m] = c
		}
	}
	return rest, slope
}

// Enclose encloses the polynomial, given enclosures of its factors.
func (p Polynomial) Enclose(factor func(formula.ID) interval.Interval) (sum interval.Interval) {
	if p == nil {
		return interval.Entire()
	}
	for _, m := range p.Monomials() {
		product := interval.FromRat(p[m])
		for factors := m.Factors(); len(factors) > 0; {
			power, _ := slices.BinarySearch(factors, factors[0]+1)
			product, factors = product.Mul(factor(factors[0]).PowInt(power)), factors[power:]
		}
		sum = sum.Add(product)
	}
	return sum
}
