package normal

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// alternative is a rule that gives other spellings of a sum. One that is a single monomial is a sum too.
type alternative struct {
	name     string
	variants func(*Speller, sum) []formula.ID
}

// The alternatives for a sum of several monomials, for one that is a divisor, and for a product. Dividing out is apart: see divideOut.
var (
	sumAlternatives = []alternative{
		{ScaleRoot, (*Speller).scaleRoot},
		{"use the conjugate", (*Speller).conjugate},
		{"take out a common factor", (*Speller).commonFactor},
		{"use a common denominator", (*Speller).commonDenominator},
		{"complete a square", (*Speller).completeSquare},
	}
	divisorAlternatives = []alternative{{Rationalise, (*Speller).conjugate}}
	productAlternatives = []alternative{
		{"multiply out", (*Speller).expansion},
		{"divide with a remainder", (*Speller).longDivision},
	}
)

// maxMonomials limits the sums that alternatives read and write. They suit the short sums of published formulas.
const maxMonomials = 12

type variantKey struct {
	term formula.ID
	name string
}

// substitution is one round of alternatives. It replaces the outermost parts for which one is chosen.
type substitution struct {
	*Speller
	pick    Pick
	done    map[formula.ID]formula.ID
	squares map[formula.ID]int // for each input x, the different terms (x−a)² that there are
}

func (s *Speller) newSubstitution(terms []formula.ID, pick Pick) *substitution {
	squares := map[formula.ID]int{}
	for _, id := range s.Cone(terms, nil) {
		if s.op(id) == formula.Power && same(s.Nodes[id].Value, two) {
			squares[s.inputOfLine(s.arg(id))]++
		}
	}
	return &substitution{s, pick, map[formula.ID]formula.ID{}, squares}
}

// inputOfLine returns x for a term a·x + b, and otherwise noCore.
func (s *Speller) inputOfLine(id formula.ID) formula.ID {
	varying, _ := s.splitOffset(s.form(id))
	if len(varying) != 1 {
		return noCore
	}
	m, _ := varying[0].split(s.varies)
	if len(m.factors) != 1 || !same(m.factors[0].exponent, one) || s.op(m.factors[0].base) != formula.Input {
		return noCore
	}
	return m.factors[0].base
}

// shareSquare may multiply out (x−a)², so that all such terms take one block, for x². That suits distances to several centres.
func (s *substitution) shareSquare(m monomial) (expanded formula.ID, ok bool) {
	if len(m.factors) != 1 || !same(m.factors[0].exponent, two) || !s.isSum(m.factors[0].base) {
		return 0, false
	}
	line := m.factors[0].base
	x := s.inputOfLine(line)
	if x == noCore || s.squares[x] < 2 || s.pick(x, ShareSquares, 2) == 0 {
		return 0, false
	}
	return s.plain(s.scale(s.multiplyOut(s.form(line), s.form(line)), number(m.coefficient))), true
}

func (s *substitution) term(id formula.ID) formula.ID {
	result, known := s.done[id]
	switch {
	case known:
		return result
	case s.gaveUp() || s.ofOneInput(id):
		return id
	case s.isCompound(id):
		result = s.sum(id)
	default:
		result = s.withArgs(id, s.term)
	}
	s.done[id] = result
	return result
}

func (s *substitution) sum(id formula.ID) formula.ID {
	q := s.form(id)
	if len(q) > 1 && len(q) <= maxMonomials {
		if variant := s.choose(id, q, sumAlternatives); variant != id {
			return variant
		}
	}
	return s.sumOf(q, s.product)
}

func (s *substitution) product(m monomial) formula.ID {
	if expanded, ok := s.shareSquare(m); ok {
		return expanded
	}
	id := s.productOf(m)
	if variant := s.choose(id, sum{m}, productAlternatives); variant != id {
		return variant
	}
	return s.productOf(replaceBases(m, func(base formula.ID) formula.ID {
		if m.exponentOf(base).Sign() < 0 && s.isSum(base) && !s.ofOneInput(base) && len(s.form(base)) <= maxMonomials {
			if variant := s.choose(base, s.form(base), divisorAlternatives); variant != base {
				return variant
			}
		}
		if divided := s.divideOut(base, m); divided != base {
			return divided
		}
		return s.term(base)
	}))
}

// choose returns the first variant of a term that is picked, or else the term.
func (s *substitution) choose(id formula.ID, q sum, alternatives []alternative) formula.ID {
	for _, rule := range alternatives {
		key := variantKey{id, rule.name}
		variants, known := s.variants[key]
		if !known {
			variants = rule.variants(s.Speller, q)
			s.variants[key] = variants
		}
		if answer := s.pick(id, rule.name, 1+len(variants)); answer > 0 {
			return variants[answer-1]
		}
	}
	return id
}

// divideOut may write a + b, a factor of m, as a·(1 + b/a), which is a function of a ratio. That pays where the a cancels.
// The question is asked of a, so that one answer serves all the sums that have it, as in (a−b)/(a+b).
func (s *substitution) divideOut(base formula.ID, m monomial) formula.ID {
	const maxSummands = 3
	if !s.isSum(base) || len(m.factors) < 2 {
		return base
	}
	q := s.form(base)
	if _, offset := s.splitOffset(q); offset != nil || len(q) > maxSummands || len(s.coresOfSummands(q)) < 2 {
		return base
	}
	for _, summand := range q {
		divisor, _ := summand.split(s.varies)
		mayCancel := slices.ContainsFunc(m.factors, func(f factor) bool { return f.base != base && s.sharesInput(f.base, base) })
		if mayCancel && s.seemsDefined(divisor.inverse()) && s.pick(s.productOf(divisor), "divide out", 2) == 1 {
			return s.factored(q, divisor)
		}
	}
	return base
}

func (s *Speller) sharesInput(a, b formula.ID) bool {
	first, second := s.Cone([]formula.ID{a}, nil), s.Cone([]formula.ID{b}, nil)
	s.work += len(first) + len(second)
	return slices.ContainsFunc(first, func(id formula.ID) bool {
		_, shared := slices.BinarySearch(second, id)
		return shared && s.op(id) == formula.Input
	})
}

// plain returns the term of any sum of monomials, which need not be in normal form.
func (s *Speller) plain(q sum) formula.ID { return s.sumOf(q, s.productOf) }

// factored returns m·(q/m).
func (s *Speller) factored(q sum, m monomial) formula.ID {
	return s.Apply(formula.Mul, s.productOf(m), s.plain(s.scale(q, m.inverse())))
}

// content returns the greatest monomial that divides all those of a sum.
func (s *Speller) content(q sum) monomial {
	content := number(one)
	for _, f := range q[0].factors {
		least := f.exponent
		for _, m := range q {
			if e := m.exponentOf(f.base); e.Sign() != least.Sign() {
				least = new(big.Rat)
			} else if abs(e).Cmp(abs(least)) < 0 {
				least = e
			}
		}
		if least.Sign() != 0 && s.varies(f) {
			content.factors = append(content.factors, factor{f.base, least})
		}
	}
	return content
}

// commonFactor writes a·b + a·c + 1 as a·(b + c) + 1.
func (s *Speller) commonFactor(q sum) []formula.ID {
	varying, offset := s.splitOffset(q)
	if len(varying) < 2 || len(s.content(varying).factors) == 0 {
		return nil
	}
	return []formula.ID{s.Apply(formula.Add, s.factored(varying, s.content(varying)), s.plain(offset))}
}

// commonDenominator writes a/b + c/d as (a·d + c·b)/(b·d).
func (s *Speller) commonDenominator(q sum) []formula.ID {
	common := number(one)
	for _, m := range q {
		for _, f := range m.factors {
			if more := new(big.Rat).Sub(f.exponent, common.exponentOf(f.base)); more.Sign() < 0 && s.varies(f) {
				common = s.times(common, single(f.base, more))
			}
		}
	}
	if common.divides(s.content(q)) {
		return nil
	}
	return []formula.ID{s.factored(q, common)}
}

// expansion multiplies out the sums of several inputs that a product has to small powers.
func (s *Speller) expansion(q sum) []formula.ID {
	const maxPower = 2
	sums, rest := q[0].split(func(f factor) bool {
		n, whole := formula.SmallInteger(f.exponent)
		return whole && n > 0 && n <= maxPower && s.isSum(f.base) && !s.ofOneInput(f.base)
	})
	if len(q[0].factors) < 2 || len(sums.factors) == 0 {
		return nil
	}
	expanded := sum{rest}
	for _, f := range sums.factors {
		for range f.exponent.Num().Int64() {
			if len(expanded)*len(s.form(f.base)) > maxMonomials {
				return nil
			}
			expanded = s.multiplyOut(expanded, s.form(f.base))
		}
	}
	return []formula.ID{s.plain(expanded)}
}

// longDivision writes N/D as Q + R/D, where the remainder R lacks one monomial of D.
// A weighted mean (a·x + b·y)/(a + b) becomes x + b·(y − x)/(a + b).
func (s *Speller) longDivision(q sum) (variants []formula.ID) {
	shortSum := func(exponent *big.Rat) int {
		return slices.IndexFunc(q[0].factors, func(f factor) bool {
			return same(f.exponent, exponent) && s.isSum(f.base) && len(s.form(f.base)) <= maxMonomials
		})
	}
	above, below := shortSum(one), shortSum(minusOne)
	if above < 0 || below < 0 {
		return nil
	}
	n, d := q[0].factors[above].base, q[0].factors[below].base
	_, rest := q[0].split(func(f factor) bool { return f.base == n || f.base == d })
	divisors, _ := s.splitOffset(s.form(d))
	for _, divisor := range divisors {
		multiples := slices.DeleteFunc(slices.Clone(s.form(n)), func(m monomial) bool { return !divisor.divides(m) })
		quotient := s.scale(multiples, divisor.inverse())
		remainder := s.plus(s.form(n), s.scale(s.multiplyOut(quotient, s.form(d)), number(minusOne)))
		if quotient == nil || len(remainder) > len(s.form(n)) {
			continue
		}
		divided := s.plain(quotient)
		if remainder != nil {
			divided = s.Apply(formula.Add, divided, s.Apply(formula.Div, s.factored(remainder, s.content(remainder)), d))
		}
		variants = append(variants, s.Apply(formula.Mul, s.productOf(rest), divided))
	}
	return variants
}
