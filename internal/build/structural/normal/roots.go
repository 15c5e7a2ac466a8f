package normal

import (
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// cancellation is a sum such as √(a² + c) − a, whose parts nearly cancel because their squares do.
type cancellation struct {
	radicand   formula.ID
	multiplier monomial // of the root
	others     sum
	gap        sum // the square of the root's monomial less that of the others
}

// cancellationIn returns nil if a sum is no cancellation.
func (s *Speller) cancellationIn(q sum) *cancellation {
	isRootOfSum := func(f factor) bool { return same(f.exponent, half) && s.varies(f) && s.isSum(f.base) }
	at := slices.IndexFunc(q, func(m monomial) bool { return slices.ContainsFunc(m.factors, isRootOfSum) })
	if at < 0 {
		return nil
	}
	radical, multiplier := q[at].split(isRootOfSum)
	if len(radical.factors) > 1 {
		return nil
	}
	radicand, others := radical.factors[0].base, slices.Concat(q[:at], q[at+1:])
	rootSquared := s.scale(s.form(radicand), s.power(multiplier, two))
	// The square of the others may stand in the radicand as it is, or multiplied out.
	for _, square := range []sum{s.raise(others, two), s.multiplyOut(others, others)} {
		gap := s.plus(rootSquared, s.scale(square, number(minusOne)))
		if gap != nil && (len(gap) < len(rootSquared) || len(gap) < len(square)) {
			return &cancellation{radicand, multiplier, others, gap}
		}
	}
	return nil
}

// conjugate writes √(a² + c) − a as c/(√(a² + c) + a).
func (s *Speller) conjugate(q sum) []formula.ID {
	found := s.cancellationIn(q)
	if found == nil || s.strictSign(s.plain(found.gap)) == 0 {
		return nil
	}
	root := s.productOf(s.times(found.multiplier, single(found.radicand, half)))
	return []formula.ID{s.Apply(formula.Div, s.plain(found.gap), s.Apply(formula.Sub, root, s.plain(found.others)))}
}

// scaleRoot writes √(a² + c) − a as √c·(√(t² + 1) − t), which has one function, of t = a/√c. Each step is plain to the prover:
// the radicand becomes c·(radicand/c), and the next normal form splits the root and cancels.
func (s *Speller) scaleRoot(q sum) []formula.ID {
	found := s.cancellationIn(q)
	if found == nil || len(found.gap) > 1 || len(s.form(found.radicand)) > 2 {
		return nil
	}
	c, _ := s.times(found.gap[0], s.power(found.multiplier, neg(two))).split(s.varies)
	if len(c.factors) == 0 || !s.allNonnegative(c) || !s.seemsDefined(c.inverse()) {
		return nil
	}
	inverseRoot := c.scaleExponents(neg(half))
	root := s.Apply(formula.Sqrt, s.factored(s.form(found.radicand), c))
	first := s.Apply(formula.Mul, root, s.productOf(s.times(found.multiplier, inverseRoot)))
	second := s.productOf(s.times(s.asFactor(found.others), inverseRoot))
	return []formula.ID{s.Apply(formula.Div, s.Apply(formula.Add, first, second), s.productOf(inverseRoot))}
}

// completeSquare writes c·m² + m·L + R as c·(m + L/2c)² + R − L²/4c, if that has fewer summands. With 1 − cos² = sin²,
// it turns the law of cosines a² + b² − 2ab·cos γ into (a − b·cos γ)² + (b·sin γ)², whose root is a norm.
func (s *Speller) completeSquare(q sum) (variants []formula.ID) {
	const maxVariants = 2
	for at, leading := range q {
		square, c := leading.split(s.varies)
		if len(square.factors) == 0 || !isSquare(square) || len(variants) == maxVariants {
			continue
		}
		m := square.scaleExponents(half)
		var linear, rest sum
		for _, n := range slices.Concat(q[:at], q[at+1:]) {
			if m.divides(n) && !square.divides(n) {
				linear = append(linear, n)
			} else {
				rest = append(rest, n)
			}
		}
		shift := s.scale(linear, s.times(number(two), c, m).inverse())
		rest = s.pythagoras(s.plus(rest, s.scale(s.multiplyOut(shift, shift), s.times(number(minusOne), c))))
		if linear != nil && len(rest)+1 < len(q) && len(s.coresOfSummands(q)) > 1 {
			completed := s.Apply(formula.Mul, s.productOf(c), s.Power(s.plain(s.plus(sum{m}, shift)), two))
			variants = append(variants, s.Apply(formula.Add, completed, s.plain(rest)))
		}
	}
	return variants
}

// pythagoras writes k − k·cos² as k·sin² within a sum, and likewise for k − k·sin².
func (s *Speller) pythagoras(q sum) sum {
	partners := map[formula.Op]formula.Op{formula.Cos: formula.Sin, formula.Sin: formula.Cos}
	for _, m := range q {
		for _, f := range m.factors {
			partner, has := partners[s.op(f.base)]
			if !has || !same(f.exponent, two) {
				continue
			}
			k := s.times(m, single(f.base, neg(two)))
			squares := sum{single(f.base, two), single(s.Apply(partner, s.arg(f.base)), two)}
			zero := s.plus(sum{k}, s.scale(squares, s.times(k, number(minusOne))))
			if shorter := s.plus(q, zero); len(shorter) < len(q) {
				return s.pythagoras(shorter)
			}
		}
	}
	return q
}
