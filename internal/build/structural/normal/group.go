package normal

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// Grouping turns a normal form into the term to build. One block computes all that is a function of one term, so the terms
// with one core must be written as functions of the very same term.

// grouping is one run of that stage.
type grouping struct {
	*Speller
	pick   Pick
	done   map[formula.ID]formula.ID
	powers map[*ray][]*big.Rat       // of each ray, those that the formula has
	norms  map[formula.ID]formula.ID // for a core that is a sum, a positive multiple whose root the formula takes

	viaLogarithms map[formula.ID]bool // the exponentials that stand for products
}

func (s *Speller) newGrouping(terms []formula.ID, pick Pick) *grouping {
	g := &grouping{s, pick, map[formula.ID]formula.ID{}, map[*ray][]*big.Rat{}, map[formula.ID]formula.ID{}, map[formula.ID]bool{}}
	met := map[formula.ID]bool{}
	for _, id := range terms {
		g.survey(id, met)
	}
	return g
}

// survey notes the powers of rays, and the roots of sums, within a term.
func (g *grouping) survey(id formula.ID, met map[formula.ID]bool) {
	if met[id] || g.IsConstant(id) {
		return
	}
	met[id] = true
	if !g.isCompound(id) {
		for _, arg := range g.Nodes[id].Args {
			g.survey(arg, met)
		}
		return
	}
	for _, m := range g.form(id) {
		m, _ = m.split(g.varies)
		if len(m.factors) > 1 {
			r, k := g.rayOf(m)
			g.powers[r] = append(g.powers[r], k)
		}
		for _, f := range m.factors {
			g.survey(f.base, met)
			if isHalfOdd(f.exponent) && g.isSumOfSquares(f.base) {
				g.norms[g.core(f.base)] = f.base
			}
		}
	}
}

func (g *grouping) isSumOfSquares(id formula.ID) bool {
	isSquare := func(m monomial) bool {
		varying, _ := m.split(g.varies)
		return m.coefficient.Sign() > 0 && len(varying.factors) > 0 && isSquare(varying)
	}
	return g.isSum(id) && !slices.ContainsFunc(g.form(id), func(m monomial) bool { return !isSquare(m) })
}

// isSquare reports whether all of a monomial's exponents are even.
func isSquare(m monomial) bool {
	return !slices.ContainsFunc(m.factors, func(f factor) bool { return !isEven(f.exponent) })
}

// term groups the term of a normal form.
func (g *grouping) term(id formula.ID) formula.ID {
	grouped, known := g.done[id]
	switch {
	case known:
		return grouped
	case g.IsConstant(id) || g.gaveUp():
		return id
	case g.isCompound(id):
		grouped = g.sum(g.form(id))
	default:
		grouped = g.function(g.withArgs(id, g.term))
	}
	g.done[id] = grouped
	return grouped
}

// function writes a power of two variables as an exponential, which the functions of it can then join.
func (g *grouping) function(id formula.ID) formula.ID {
	args := g.Nodes[id].Args
	if g.op(id) != formula.Pow || slices.ContainsFunc(args, g.IsConstant) || args[0] == args[1] || g.strictSign(args[0]) <= 0 {
		return id
	}
	return g.PowByLog(args[0], args[1])
}

// sum writes a sum as an offset plus a multiple of its representative.
func (g *grouping) sum(q sum) formula.ID {
	varying, offset := g.splitOffset(q)
	if len(varying) < 2 {
		return g.sumOf(q, g.monomial)
	}
	scale, representative := g.primitive(varying)
	inner := g.sumOf(g.gatherSums(representative), g.monomial)
	// Beside a norm, its sum of squares is written as the norm's square.
	if radicand, has := g.norms[g.write(representative)]; has {
		size, _ := g.primitive(g.form(radicand))
		scale, inner = g.times(scale, size.inverse()), g.Power(g.Apply(formula.Sqrt, g.radicand(radicand)), two)
	}
	return g.sumOf(append(offset, g.times(scale, single(inner, one))), g.productOf)
}

func (g *grouping) radicand(id formula.ID) formula.ID { return g.sumOf(g.form(id), g.monomial) }

// base groups a factor's base.
func (g *grouping) base(f factor) factor {
	if !g.isSum(f.base) || g.norms[g.core(f.base)] != f.base {
		return factor{g.term(f.base), f.exponent}
	}
	return factor{g.Apply(formula.Sqrt, g.radicand(f.base)), mul(f.exponent, two)}
}

// monomial groups factors that vary, as a power of their ray's variable if they can be.
func (g *grouping) monomial(m monomial) formula.ID {
	if len(g.coresOfFactors(m)) > 1 {
		if power, ok := g.powerOfRay(g.rayOf(m)); ok {
			return g.productOf(monomial{one, []factor{power}})
		}
	}
	return g.product(m)
}

// powerOfRay returns the k-th power of a ray's unit as a power of its variable: the one power of the unit that is computed.
func (g *grouping) powerOfRay(r *ray, k *big.Rat) (power factor, ok bool) {
	choices := g.variables(r)
	if len(choices) == 0 {
		return power, false
	}
	chosen := choices[g.pick(r.id, "power of a product", len(choices))]
	variable, exponent := r.unit.scaleExponents(chosen), quo(k, chosen)
	if !exponent.IsInt() && !g.allNonnegative(variable) {
		return power, false
	}
	return factor{g.product(variable), exponent}, true
}

// maxUnitExponent keeps a fitted law, such as x^0.758·y^0.49, from being computed as a root of x^379·y^245.
var maxUnitExponent = big.NewRat(12, 1)

// variables lists the powers of a ray's unit that may be its variable: the unit, turned as the formula first has it; that first power
// itself; and the reciprocal of a quotient.
func (g *grouping) variables(r *ray) (choices []*big.Rat) {
	if g.powers[r] == nil {
		return nil
	}
	first := g.powers[r][0]
	unit := big.NewRat(int64(first.Sign()), 1)
	if !g.allNonnegative(r.unit) {
		for _, k := range g.powers[r] {
			if !k.IsInt() {
				unit = k
			}
		}
	}
	if slices.ContainsFunc(r.unit.factors, func(f factor) bool { return abs(f.exponent).Cmp(maxUnitExponent) > 0 }) {
		unit = first
	}
	candidates := []*big.Rat{unit, first}
	if slices.ContainsFunc(r.unit.factors, func(f factor) bool { return f.exponent.Sign() != unit.Sign() }) {
		candidates = append(candidates, neg(unit))
	}
	for _, k := range candidates {
		isNew := !slices.ContainsFunc(choices, func(other *big.Rat) bool { return same(k, other) })
		if isNew && (same(k, first) || g.seemsDefined(r.unit.scaleExponents(k))) {
			choices = append(choices, k)
		}
	}
	return choices
}

func (s *Speller) allNonnegative(m monomial) bool {
	return !slices.ContainsFunc(m.factors, func(f factor) bool { return f.exponent.IsInt() && !s.isNonnegative(f.base) })
}

func (s *Speller) seemsDefined(m monomial) bool {
	return !slices.ContainsFunc(m.factors, func(f factor) bool {
		return f.exponent.Sign() < 0 && s.strictSign(f.base) == 0 || !f.exponent.IsInt() && !s.isNonnegative(f.base)
	})
}

// bundle is the factors of a product that have one core, with their bases grouped.
type bundle struct {
	core    formula.ID
	factors []factor
}

// product groups a monomial's factors by their cores, and multiplies them or adds their logarithms.
func (g *grouping) product(m monomial) formula.ID {
	id := g.productOf(m)
	var bundles []bundle
	place := map[formula.ID]int{}
	add := func(core formula.ID, f factor) {
		if _, has := place[core]; !has {
			place[core] = len(bundles)
			bundles = append(bundles, bundle{core: core})
		}
		bundles[place[core]].factors = append(bundles[place[core]].factors, f)
	}
	for _, core := range g.coresOfFactors(m) {
		if r := g.rays[core]; r != nil && !g.gaveUp() {
			if power, rest, ok := g.absorb(id, m, r); ok {
				add(core, power)
				m = rest
			}
		}
	}
	for _, f := range m.factors {
		add(g.core(f.base), g.base(f))
	}
	var factors []factor
	for _, b := range g.throughLogarithms(id, bundles) {
		if len(b.factors) > 1 {
			b.factors = []factor{{g.productOf(monomial{one, b.factors}), one}}
		}
		factors = append(factors, b.factors...)
	}
	return g.productOf(monomial{one, g.gatherPowers(factors)})
}

// absorb may move a power of a ray into the function of it that a monomial has: x·f(x/z) = z·(t·f(t)) for t = x/z.
// Each power on offer cancels one of the monomial's factors. The first leaves the fewest.
func (g *grouping) absorb(id formula.ID, m monomial, r *ray) (power factor, rest monomial, ok bool) {
	const maxOffers = 4
	type offer struct {
		k    *big.Rat
		rest monomial
	}
	offers := []offer{{new(big.Rat), m}}
	for _, f := range r.unit.factors {
		k := quo(m.exponentOf(f.base), f.exponent)
		if slices.ContainsFunc(offers, func(o offer) bool { return same(o.k, k) }) {
			continue
		}
		rest := g.times(m, r.unit.scaleExponents(neg(k)))
		moved, _ := rest.split(func(f factor) bool { return r.unit.exponentOf(f.base).Sign() != 0 })
		if g.seemsDefined(moved) && g.seemsDefined(r.unit.scaleExponents(k)) {
			offers = append(offers, offer{k, rest})
		}
	}
	slices.SortStableFunc(offers, func(a, b offer) int { return cmp.Compare(len(a.rest.factors), len(b.rest.factors)) })
	chosen := offers[g.pick(id, "absorb factors into a function", min(len(offers), maxOffers))]
	if chosen.k.Sign() == 0 {
		return power, m, false
	}
	power, ok = g.powerOfRay(r, chosen.k)
	return power, chosen.rest, ok
}

// throughLogarithms may replace the bundles that keep their signs by one exponential. Their errors are then relative, and they
// take one block each and no product. That pays where they are many, or span powers of ten, or where a function of the result follows.
func (g *grouping) throughLogarithms(id formula.ID, bundles []bundle) (result []bundle) {
	var signed []bundle
	for _, b := range bundles {
		if len(bundles) > 1 && !slices.ContainsFunc(b.factors, func(f factor) bool { return g.strictSign(f.base) == 0 }) {
			signed = append(signed, b)
		} else {
			result = append(result, b)
		}
	}
	if len(signed) < 2 || g.pick(id, Logarithms, 2) == 0 {
		return bundles
	}
	var logarithms sum
	sign := one
	for _, b := range signed {
		if len(signed) > 2 && g.op(b.core) != formula.Input && g.pick(b.core, "keep out of logarithms", 2) == 1 {
			result = append(result, b)
			continue
		}
		for _, f := range b.factors {
			if g.strictSign(f.base) < 0 {
				f.base = g.Apply(formula.Neg, f.base)
				if !isEven(f.exponent) {
					sign = neg(sign)
				}
			}
			logarithms = append(logarithms, monomial{f.exponent, single(g.logarithm(f.base), one).factors})
		}
	}
	exponential := single(g.Apply(formula.Exp, g.sumOf(logarithms, g.productOf)), one)
	exponential.coefficient = sign
	g.viaLogarithms[exponential.factors[0].base] = true
	return append(result, bundle{id, []factor{{g.productOf(exponential), one}}})
}

// logarithm undoes an exponential of the formula's own. That of a ray's variable stays, to join the other functions of the variable.
func (g *grouping) logarithm(id formula.ID) formula.ID {
	if g.op(id) == formula.Exp && !g.viaLogarithms[id] {
		return g.arg(id)
	}
	return g.Apply(formula.Log, id)
}

// gatherPowers may take factors with exponents of one size to that power together: m·ω²·x² = m·(ω·x)².
func (g *grouping) gatherPowers(factors []factor) []factor {
	const maxFactors = 16 // each takes a pass over the rest
	if len(factors) > maxFactors {
		return factors
	}
	for _, first := range factors {
		k := first.exponent
		alike, rest := monomial{one, factors}.split(func(f factor) bool { return same(abs(f.exponent), abs(k)) })
		if same(abs(k), one) || len(alike.factors) < 2 || len(rest.factors) == 0 {
			continue
		}
		if slices.ContainsFunc(alike.factors, func(f factor) bool { return f.exponent.Sign() > 0 }) {
			k = abs(k)
		}
		inner := g.productOf(alike.scaleExponents(quo(one, k)))
		if g.pick(inner, "gather equal powers", 2) == 1 {
			factors = append(rest.factors, factor{inner, k})
		}
	}
	return factors
}
