package equality

import (
	"maps"
	"math/big"
	"slices"
)

func (p *prover) equal(a, b polynomial) bool { return p.isZero(p.difference(a, b)) }

// isZero reports whether it can show that q is 0 on the whole box.
//
// Take the latest atom a of q that has a definition aⁿ = D, and let l be its least exponent, which is 0 in a monomial without it.
// Each exponent is l + r + n·k, for a whole k ≥ 0 and 0 ≤ r < n. So
//
//	q = aˡ · Σᵣ aʳ·qᵣ,  where qᵣ = Σ Dᵏ·(the monomial without a), over the monomials with that r.
//
// Every power here is defined: l < 0 only if some exponent is, and l or r is a fraction only if some exponent is.
// Hence q = 0 if every qᵣ = 0. Those hold no a, and D brings only earlier atoms, so the recursion ends.
func (p *prover) isZero(q polynomial) bool {
	if len(q) <= 1 || p.gaveUp() {
		return len(q) == 0
	}
	a := q.latestDefined()
	if a == nil {
		return false
	}
	keys := q.keys()
	exponents := make([]*big.Rat, len(keys))
	for i, key := range keys {
		exponents[i] = q[key].exponentOf(a)
	}
	least := slices.MinFunc(exponents, (*big.Rat).Cmp)
	powers := []polynomial{constant(one)} // of D
	parts := map[string]polynomial{}      // by r/n
	for i, key := range keys {
		steps := new(big.Rat).Sub(exponents[i], least)
		steps.Quo(steps, big.NewRat(a.degree, 1))
		k := new(big.Int).Quo(steps.Num(), steps.Denom())
		for p.charge(steps) && big.NewInt(int64(len(powers))).Cmp(k) <= 0 {
			powers = append(powers, p.product(powers[len(powers)-1], a.definition))
		}
		if p.gaveUp() {
			return false
		}
		r := steps.Sub(steps, new(big.Rat).SetInt(k)).RatString()
		if parts[r] == nil {
			parts[r] = polynomial{}
		}
		without := q[key]
		without.factors = slices.DeleteFunc(slices.Clone(without.factors), func(f factor) bool { return f.atom == a })
		p.add(parts[r], one, p.product(without.value(), powers[k.Int64()]))
	}
	return !slices.ContainsFunc(slices.Sorted(maps.Keys(parts)), func(r string) bool { return !p.isZero(parts[r]) })
}

// latestDefined returns the last-made atom of q that has a definition, or nil.
func (q polynomial) latestDefined() (latest *atom) {
	for _, m := range q {
		for _, f := range m.factors {
			if f.degree > 0 && (latest == nil || f.index > latest.index) {
				latest = f.atom
			}
		}
	}
	return latest
}

func (m monomial) exponentOf(a *atom) *big.Rat {
	for _, f := range m.factors {
		if f.atom == a {
			return f.exponent
		}
	}
	return new(big.Rat)
}
