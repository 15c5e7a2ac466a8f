package structural

import (
	"iter"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A monomial is a product of powers of terms. It can be put together in many ways, whose costs differ by a factor of two:
// a·b/c is one quotient, or a product, a reciprocal and another product. This file finds the cheapest by dynamic programming.
//
// A subproblem is a piece: the product of a subset of the factors, raised to one of a few exponents. A piece is made from smaller
// ones by one of the joins below, or is a power of the same subset with another exponent. Its cost is estimated from ranges alone,
// on the assumption that every node must be equally accurate beside its own size. The estimates are in neurons, and follow the blocks.

// join is a way to make a piece.
type join int

const (
	asFactor      join = iota // a power of one factor
	asProduct                 // a·b
	asQuotient                // a·b/w, or a/w
	asSquareOver              // a²/w
	asRoot                    // √(a·b)
	asPower                   // a power of another piece
	asPerspective             // the piece is homogeneous in two terms
	asBuilt                   // another monomial has made it
)

// factor is a term raised to an exponent.
type factor struct {
	term       formula.ID
	exponent   *big.Rat
	span       interval.Interval // of the term
	needsBlock bool              // the term is a function of another, so that it takes a block at any exponent
}

// piece names the product of a set of factors, one bit each, raised to the exponent with that number.
type piece struct {
	set      uint
	exponent int
}

// recipe is the best way found to make a piece.
type recipe struct {
	join    join
	a, b, w piece // those that the join has; the others have an empty set

	span       interval.Interval
	cost       float64
	layers     float64
	elasticity float64 // the cost that it gains if it must be e times as accurate
}

// planner finds the recipes of one monomial.
type planner struct {
	factors   []factor
	exponents []*big.Rat
	accuracy  float64 // the error that a node may make, as a share of its size
	// special returns asPerspective or asBuilt if that applies to a piece, and otherwise asFactor.
	special func(piece) join

	values       []float64   // of the exponents
	joined, best [][]*recipe // by exponent and set: without and with a last power
}

// maxPlannedFactors limits the planner's work, which grows fourfold with each factor.
const maxPlannedFactors = 7

func newPlanner(factors []factor, accuracy float64, special func(piece) join) *planner {
	p := &planner{factors: factors, accuracy: accuracy, special: special}
	candidates := []*big.Rat{big.NewRat(1, 1), big.NewRat(1, 2), big.NewRat(2, 1)}
	for _, f := range factors {
		candidates = append(candidates, new(big.Rat).Inv(f.exponent)) // which leaves that factor as it is
	}
	for _, e := range candidates {
		if value, _ := e.Float64(); p.numberOf(value) < 0 {
			p.exponents, p.values = append(p.exponents, e, new(big.Rat).Neg(e)), append(p.values, value, -value)
		}
	}
	for range p.values {
		p.joined, p.best = append(p.joined, make([]*recipe, 1<<len(factors))), append(p.best, make([]*recipe, 1<<len(factors)))
	}
	return p
}

// numberOf returns the number of an exponent, or −1.
func (p *planner) numberOf(exponent float64) int { return slices.Index(p.values, exponent) }

// whole returns the piece that is the monomial itself.
func (p *planner) whole() piece { return piece{1<<len(p.factors) - 1, 0} }

// powers yields the factors of a piece, each with its own exponent times the piece's.
func (p *planner) powers(of piece) (powers []factor) {
	for i, f := range p.factors {
		if of.set&(1<<i) != 0 {
			f.exponent = new(big.Rat).Mul(f.exponent, p.exponents[of.exponent])
			powers = append(powers, f)
		}
	}
	return powers
}

// impossible is the recipe of a piece that is not defined.
var impossible = &recipe{cost: math.Inf(1)}

// recipeOf returns the best recipe of a piece.
func (p *planner) recipeOf(of piece) *recipe {
	if of.exponent < 0 {
		return impossible
	}
	if found := p.best[of.exponent][of.set]; found != nil {
		return found
	}
	best := p.joinedRecipe(of)
	for e := range p.exponents {
		if best == impossible || e == of.exponent || bits.OnesCount(of.set) == 1 {
			continue
		}
		inner := piece{of.set, e}
		power := p.values[of.exponent] / p.values[e]
		if a := p.joinedRecipe(inner); a.cost < best.cost && (power == math.Trunc(power) || p.notNegative(of.set)) {
			r := p.power(a, power, best.span)
			r.join, r.a = asPower, inner
			if r.cost < best.cost {
				best = &r
			}
		}
	}
	p.best[of.exponent][of.set] = best
	return best
}

func (p *planner) notNegative(set uint) bool {
	for i, f := range p.factors {
		if set&(1<<i) != 0 && !(f.span.Lo >= 0) {
			return false
		}
	}
	return true
}

// joinedRecipe returns the best recipe of a piece that does not end with a power of another piece.
func (p *planner) joinedRecipe(of piece) *recipe {
	if p.joined[of.exponent][of.set] == nil {
		p.joined[of.exponent][of.set] = p.tryJoins(of)
	}
	return p.joined[of.exponent][of.set]
}

func (p *planner) tryJoins(of piece) *recipe {
	if bits.OnesCount(of.set) == 1 {
		return p.ofFactor(p.powers(of)[0])
	}
	lowest := of.set & -of.set
	span := interval.One
	var divisors uint // the factors with a negative exponent
	for set := of.set; set != 0; set &= set - 1 {
		one := p.joinedRecipe(piece{set & -set, of.exponent})
		if one == impossible {
			return impossible
		}
		span = span.Mul(one.span)
		if float64(p.factors[bits.TrailingZeros(set)].exponent.Sign())*p.values[of.exponent] < 0 {
			divisors |= set & -set
		}
	}
	best := recipe{cost: math.Inf(1)}
	consider := func(r recipe, how join, a, b, w piece) {
		if r.cost < best.cost {
			best = r
			best.join, best.a, best.b, best.w = how, a, b, w
		}
	}
	switch how := p.special(of); how {
	case asBuilt:
		return &recipe{join: how, span: span}
	case asPerspective:
		consider(p.perspective(span), how, piece{}, piece{}, piece{})
	}
	value := p.values[of.exponent]
	for set := range properSubsets(of.set) {
		if set&lowest == 0 {
			continue // the other order is the same
		}
		a, b := piece{set, of.exponent}, piece{of.set &^ set, of.exponent}
		consider(p.product(p.recipeOf(a), p.recipeOf(b)), asProduct, a, b, piece{})
		if doubled := p.numberOf(2 * value); p.notNegative(of.set) {
			a.exponent, b.exponent = doubled, doubled
			consider(p.root(p.recipeOf(a), p.recipeOf(b)), asRoot, a, b, piece{})
		}
	}
	for set := divisors; set != 0; set = (set - 1) & divisors {
		w, above := piece{set, p.numberOf(-value)}, of.set&^set
		if above == 0 || !(p.recipeOf(w).span.Lo > 0) {
			continue
		}
		alone, halved := piece{above, of.exponent}, piece{above, p.numberOf(value / 2)}
		consider(p.quotient(p.recipeOf(alone), &recipe{span: interval.One}, p.recipeOf(w)), asQuotient, alone, piece{}, w)
		consider(p.squareOver(p.recipeOf(halved), p.recipeOf(w)), asSquareOver, halved, piece{}, w)
		for set := range properSubsets(above) {
			if a, b := (piece{set, of.exponent}), (piece{above &^ set, of.exponent}); set&(above&-above) != 0 {
				consider(p.quotient(p.recipeOf(a), p.recipeOf(b), p.recipeOf(w)), asQuotient, a, b, w)
			}
		}
	}
	if !(best.cost < math.Inf(1)) {
		return impossible
	}
	best.span = span
	return &best
}

// properSubsets yields the subsets of a set, but for itself and the empty one.
func properSubsets(of uint) iter.Seq[uint] {
	return func(yield func(uint) bool) {
		for set := (of - 1) & of; set != 0 && yield(set); set = (set - 1) & of {
		}
	}
}
