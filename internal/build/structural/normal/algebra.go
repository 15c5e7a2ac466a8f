package normal

import (
	"cmp"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
)

// factor is a term to a power other than 0. In a normal form its base is an input, a constant that is not rational,
// a function of normal forms, or a sum. Under a fractional exponent it may also be a product whose factors have no known sign.
type factor struct {
	base     formula.ID
	exponent *big.Rat
}

// monomial is a coefficient times factors, in rising order of their bases. No number or list is ever changed in place.
type monomial struct {
	coefficient *big.Rat
	factors     []factor
}

// sum lists monomials with different factors, in the order of compareFactors.
type sum []monomial

var one, minusOne, half, two = big.NewRat(1, 1), big.NewRat(-1, 1), big.NewRat(1, 2), big.NewRat(2, 1)

func mul(a, b *big.Rat) *big.Rat { return new(big.Rat).Mul(a, b) }
func quo(a, b *big.Rat) *big.Rat { return new(big.Rat).Quo(a, b) }
func neg(a *big.Rat) *big.Rat    { return new(big.Rat).Neg(a) }
func abs(a *big.Rat) *big.Rat    { return new(big.Rat).Abs(a) }
func same(a, b *big.Rat) bool {
	return a == b || a.Num().Cmp(b.Num()) == 0 && a.Denom().Cmp(b.Denom()) == 0
}
func isEven(a *big.Rat) bool    { return a.IsInt() && a.Num().Bit(0) == 0 }
func isHalfOdd(a *big.Rat) bool { return !a.IsInt() && mul(a, two).IsInt() }

func number(c *big.Rat) monomial { return monomial{coefficient: c} }

func single(base formula.ID, exponent *big.Rat) monomial {
	return monomial{one, []factor{{base, exponent}}}
}

// exponentOf returns 0 for a base that the monomial lacks.
func (m monomial) exponentOf(base formula.ID) *big.Rat {
	if at, has := slices.BinarySearchFunc(m.factors, base, func(f factor, id formula.ID) int { return cmp.Compare(f.base, id) }); has {
		return m.factors[at].exponent
	}
	return new(big.Rat)
}

// split returns the factors that pass a test, and the rest with the coefficient.
func (m monomial) split(test func(factor) bool) (passed, rest monomial) {
	passed, rest = number(one), number(m.coefficient)
	for _, f := range m.factors {
		if test(f) {
			passed.factors = append(passed.factors, f)
		} else {
			rest.factors = append(rest.factors, f)
		}
	}
	return passed, rest
}

// scaleExponents multiplies each exponent by r ≠ 0, and drops the coefficient.
func (m monomial) scaleExponents(r *big.Rat) monomial {
	result := number(one)
	for _, f := range m.factors {
		result.factors = append(result.factors, factor{f.base, mul(f.exponent, r)})
	}
	return result
}

// inverse returns 1/m.
func (m monomial) inverse() monomial {
	return monomial{quo(one, m.coefficient), m.scaleExponents(minusOne).factors}
}

// divides reports whether n has each factor of m, to a power of the same sign and at least the same size.
func (m monomial) divides(n monomial) bool {
	return !slices.ContainsFunc(m.factors, func(f factor) bool { return quo(n.exponentOf(f.base), f.exponent).Cmp(one) < 0 })
}

func compareFactors(a, b monomial) int {
	return slices.CompareFunc(a.factors, b.factors, func(f, g factor) int {
		if f.base != g.base || same(f.exponent, g.exponent) {
			return cmp.Compare(f.base, g.base)
		}
		return f.exponent.Cmp(g.exponent)
	})
}

func (q sum) String() string {
	var key strings.Builder
	for _, m := range q {
		key.WriteString("+" + m.coefficient.RatString())
		for _, f := range m.factors {
			key.WriteString("·" + strconv.Itoa(int(f.base)) + "^" + f.exponent.RatString())
		}
	}
	return key.String()
}

// maxBits limits a coefficient or an exponent. It is ample for any product of physical constants.
const maxBits = 1 << 12

// limited returns r, or gives up if it is too long.
func (s *Speller) limited(r *big.Rat) *big.Rat {
	if formula.BitLen(r) > maxBits {
		s.work = maxWork + 1
		return one
	}
	return r
}

// times multiplies monomials, and collects the powers of each base.
func (s *Speller) times(monomials ...monomial) monomial {
	result := number(one)
	var all []factor
	for _, m := range monomials {
		if result.coefficient == one {
			result.coefficient = m.coefficient
		} else if m.coefficient != one {
			result.coefficient = s.limited(mul(result.coefficient, m.coefficient))
		}
		all = append(all, m.factors...)
	}
	s.work += 1 + len(all)
	slices.SortFunc(all, func(f, g factor) int { return cmp.Compare(f.base, g.base) })
	for _, f := range all {
		if last := len(result.factors) - 1; last >= 0 && result.factors[last].base == f.base {
			f.exponent = new(big.Rat).Add(f.exponent, result.factors[last].exponent)
			result.factors = result.factors[:last]
		}
		if f.exponent.Sign() != 0 {
			result.factors = append(result.factors, factor{f.base, s.limited(f.exponent)})
		}
	}
	return result
}

// plus adds sums, and collects like terms.
func (s *Speller) plus(sums ...sum) (result sum) {
	all := slices.Concat(sums...)
	s.work += len(all)
	slices.SortFunc(all, compareFactors)
	for _, m := range all {
		if last := len(result) - 1; last >= 0 && compareFactors(result[last], m) == 0 {
			m.coefficient = s.limited(new(big.Rat).Add(m.coefficient, result[last].coefficient))
			result = result[:last]
		}
		if m.coefficient.Sign() != 0 {
			result = append(result, m)
		}
	}
	return result
}

// scale multiplies each monomial of a sum by m.
func (s *Speller) scale(q sum, m monomial) sum {
	var products sum
	for _, n := range q {
		products = append(products, s.times(m, n))
	}
	return s.plus(products)
}

// multiplyOut returns the product of two sums.
func (s *Speller) multiplyOut(a, b sum) sum {
	var rows []sum
	for _, m := range a {
		rows = append(rows, s.scale(b, m))
	}
	return s.plus(rows...)
}

func (s *Speller) varies(f factor) bool { return !s.IsConstant(f.base) }

// splitOffset returns the monomials of a sum that vary, and those that do not.
func (s *Speller) splitOffset(q sum) (varying, offset sum) {
	for _, m := range q {
		if slices.ContainsFunc(m.factors, s.varies) {
			varying = append(varying, m)
		} else {
			offset = append(offset, m)
		}
	}
	return varying, offset
}

// primitive writes a sum as a constant times the representative of all its multiples, which is the first that was met.
func (s *Speller) primitive(q sum) (scale monomial, representative sum) {
	scale, _ = q[0].split(func(f factor) bool {
		return !s.varies(f) && !slices.ContainsFunc(q, func(m monomial) bool { return !same(m.exponentOf(f.base), f.exponent) })
	})
	if len(scale.factors) > 0 {
		q = s.scale(q, scale.inverse())
	}
	key := s.scale(q, number(quo(one, q[0].coefficient))).String()
	if s.representatives[key] == nil || s.gaveUp() {
		s.representatives[key] = q
	}
	representative = s.representatives[key]
	scale.coefficient = quo(q[0].coefficient, representative[0].coefficient)
	return scale, representative
}

// asFactor returns a sum as one monomial.
func (s *Speller) asFactor(q sum) monomial {
	switch len(q) {
	case 0:
		return number(new(big.Rat))
	case 1:
		return q[0]
	}
	scale, representative := s.primitive(q)
	return s.times(scale, single(s.write(representative), one))
}
