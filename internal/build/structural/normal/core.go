package normal

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// The core of a normal form is the innermost value of which it is a function, however it must be bracketed to show that.
// It is an input, a function of several values, a sum up to scale and offset, or a monomial up to a power.
// So v/c is the core of √(1 − v²/c²), and x+y that of x + y + sin(2x+2y). Each core is named by one term.

// noCore is the core of a constant.
const noCore formula.ID = -1

// ray is the powers of a product of several factors.
type ray struct {
	id   formula.ID // the term of unit
	unit monomial   // the power whose exponents are whole and have no common divisor, with the first positive
}

// rayOf writes the factors of a monomial as the k-th power of a ray's unit.
func (s *Speller) rayOf(m monomial) (r *ray, k *big.Rat) {
	above, below := new(big.Int), big.NewInt(1)
	for _, f := range m.factors {
		above.GCD(nil, nil, above, f.exponent.Num())
		common := new(big.Int).GCD(nil, nil, below, f.exponent.Denom())
		below.Mul(below, f.exponent.Denom()).Quo(below, common)
	}
	k = new(big.Rat).SetFrac(above, below)
	if m.factors[0].exponent.Sign() < 0 {
		k.Neg(k)
	}
	unit := m.scaleExponents(quo(one, k))
	id := s.productOf(unit)
	if s.rays[id] == nil {
		s.rays[id] = &ray{id, unit}
	}
	return s.rays[id], k
}

// core returns the core of the term of a normal form.
func (s *Speller) core(id formula.ID) formula.ID {
	core, known := s.cores[id]
	switch {
	case known:
		return core
	case s.IsConstant(id):
		core = noCore
	case s.isCompound(id):
		core = s.coreOfSum(s.form(id))
	default:
		var cores []formula.ID
		for _, arg := range s.Nodes[id].Args {
			cores = append(cores, s.core(arg))
		}
		core = id
		if cores = distinct(cores); len(cores) == 1 {
			core = cores[0]
		}
	}
	s.cores[id] = core
	return core
}

// distinct sorts the cores of some terms that vary, and drops repeats.
func distinct(cores []formula.ID) []formula.ID {
	slices.Sort(cores)
	return slices.DeleteFunc(slices.Compact(cores), func(core formula.ID) bool { return core == noCore })
}

func (s *Speller) coresOfFactors(m monomial) (cores []formula.ID) {
	for _, f := range m.factors {
		cores = append(cores, s.core(f.base))
	}
	return distinct(cores)
}

func (s *Speller) coresOfSummands(q sum) (cores []formula.ID) {
	for _, m := range q {
		cores = append(cores, s.coreOfProduct(m))
	}
	return distinct(cores)
}

func (s *Speller) coreOfProduct(m monomial) formula.ID {
	m, _ = m.split(s.varies)
	cores := s.coresOfFactors(m)
	switch len(cores) {
	case 0:
		return noCore
	case 1:
		return cores[0]
	}
	for _, core := range cores {
		if s.rays[core] == nil || s.gaveUp() {
			continue
		}
		s.work += len(m.factors)
		_, rest := m.split(func(f factor) bool { return s.core(f.base) == core })
		if len(rest.factors) < 2 {
			continue
		}
		if other, _ := s.rayOf(rest); other.id == core {
			return core
		}
	}
	r, _ := s.rayOf(m)
	return r.id
}

func (s *Speller) coreOfSum(q sum) formula.ID {
	varying, _ := s.splitOffset(q)
	switch cores := s.coresOfSummands(s.gatherSums(varying)); len(cores) {
	case 0:
		return noCore
	case 1:
		return cores[0]
	}
	_, representative := s.primitive(varying)
	return s.write(representative)
}

// gatherSums brackets the monomials of a sum that make up the core of others, as x+y in x + y + sin(x+y).
// The result is no normal form, since it has sums as summands.
func (s *Speller) gatherSums(q sum) sum {
	const maxSummands = 32 // each core takes a pass over the sum
	if len(q) > maxSummands {
		return q
	}
	for _, core := range s.coresOfSummands(q) {
		if s.rays[core] != nil || !s.isSum(core) {
			continue
		}
		inner := s.form(core)
		at := slices.IndexFunc(q, func(m monomial) bool { return compareFactors(m, inner[0]) == 0 })
		if at < 0 {
			continue
		}
		scale := quo(q[at].coefficient, inner[0].coefficient)
		if rest := s.plus(q, s.scale(inner, number(neg(scale)))); len(rest) == len(q)-len(inner) {
			q = append(rest, monomial{scale, single(core, one).factors})
		}
	}
	return q
}

// ofOneInput reports whether the term of a normal form is a constant, or a function of a single input.
func (s *Speller) ofOneInput(id formula.ID) bool {
	return s.core(id) == noCore || s.op(s.core(id)) == formula.Input
}
