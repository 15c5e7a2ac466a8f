package equality

import (
	"maps"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
)

// atom is a real function on the box.
type atom struct {
	index int // in the order of making
	sign  int // as prover.sign returns it
	// If degree > 0, the atom to that power equals the definition, which holds only earlier atoms.
	degree     int64
	definition polynomial
	logOf      *monomial // if set, the atom is the logarithm of this, which is positive
}

const unknownSign = 0

// factor is an atom to a power other than 0.
type factor struct {
	*atom
	exponent *big.Rat
}

// monomial is a coefficient times factors, in the order of their atoms. No number is ever changed in place.
type monomial struct {
	coefficient *big.Rat
	factors     []factor
}

// polynomial holds its monomials by their keys. None has the coefficient 0.
type polynomial map[string]monomial

var one, minusOne = big.NewRat(1, 1), big.NewRat(-1, 1)

// atom returns the atom of a name. A name must say all that its function depends on.
func (p *prover) atom(name string, sign int) *atom {
	const bytesPerWork = 8
	p.work += len(name) / bytesPerWork
	a := p.named[name]
	if a == nil {
		a = &atom{index: len(p.named)}
		p.named[name] = a
	}
	if a.sign == unknownSign {
		a.sign = sign
	}
	return a
}

func (a *atom) to(exponent *big.Rat) monomial { return monomial{one, []factor{{a, exponent}}} }

func (a *atom) value() polynomial { return a.to(one).value() }

func constant(c *big.Rat) polynomial { return monomial{coefficient: c}.value() }

func (m monomial) value() polynomial {
	if m.coefficient.Sign() == 0 {
		return polynomial{}
	}
	return polynomial{m.key(): m}
}

// key spells the factors.
func (m monomial) key() string {
	var key strings.Builder
	for _, f := range m.factors {
		key.WriteString("·" + strconv.Itoa(f.index) + "^" + f.exponent.RatString())
	}
	return key.String()
}

func (q polynomial) keys() []string { return slices.Sorted(maps.Keys(q)) }

func (q polynomial) String() string {
	var text strings.Builder
	for _, key := range q.keys() {
		text.WriteString("+" + q[key].coefficient.RatString() + key)
	}
	return "(" + text.String() + ")"
}

func (q polynomial) isNumber() bool {
	_, hasConstant := q[""]
	return len(q) == 0 || len(q) == 1 && hasConstant
}

// charge counts the work of making a number, and reports whether there is work left. Reducing a fraction takes quadratic time.
func (p *prover) charge(r *big.Rat) bool {
	const wordBits, longBits = 64, 1024
	bits := formula.BitLen(r)
	p.work += 1 + bits/wordBits*(1+min(bits/longBits, longBits))
	return !p.gaveUp()
}

// add adds weight·q to dst.
func (p *prover) add(dst polynomial, weight *big.Rat, q polynomial) {
	for key, m := range q {
		if p.gaveUp() {
			return
		}
		sum := new(big.Rat).Mul(weight, m.coefficient)
		if before, has := dst[key]; has {
			sum.Add(sum, before.coefficient)
		}
		p.charge(sum)
		p.work += len(m.factors)
		dst[key] = monomial{sum, m.factors}
		if sum.Sign() == 0 {
			delete(dst, key)
		}
	}
}

func (p *prover) difference(a, b polynomial) polynomial {
	result := polynomial{}
	p.add(result, one, a)
	p.add(result, minusOne, b)
	return result
}

func (p *prover) times(a, b monomial) monomial {
	if p.gaveUp() {
		return a
	}
	product := monomial{coefficient: new(big.Rat).Mul(a.coefficient, b.coefficient)}
	p.charge(product.coefficient)
	all := slices.Concat(a.factors, b.factors)
	slices.SortFunc(all, func(f, g factor) int { return f.index - g.index })
	for _, f := range all {
		if last := len(product.factors) - 1; last >= 0 && product.factors[last].atom == f.atom {
			f.exponent = new(big.Rat).Add(f.exponent, product.factors[last].exponent)
			product.factors = product.factors[:last]
		}
		p.charge(f.exponent)
		if f.exponent.Sign() != 0 {
			product.factors = append(product.factors, f)
		}
	}
	return product
}

// product multiplies out.
func (p *prover) product(a, b polynomial) polynomial {
	result, keys := polynomial{}, b.keys()
	for _, left := range a.keys() {
		for _, right := range keys {
			if p.gaveUp() {
				return nil
			}
			p.add(result, one, p.times(a[left], b[right]).value())
		}
	}
	return result
}

// asFactor returns a polynomial of the given sign as one monomial. A sum becomes an atom, which its multiples share.
func (p *prover) asFactor(q polynomial, sign int) monomial {
	if len(q) == 0 {
		return monomial{coefficient: new(big.Rat)}
	}
	first := q.keys()[0]
	if len(q) == 1 {
		return q[first]
	}
	monic := polynomial{}
	p.add(monic, new(big.Rat).Inv(q[first].coefficient), q)
	name := "sum " + monic.String()
	sum := p.atom(name, unknownSign)
	if p.gaveUp() {
		return q[first]
	}
	if sum.degree == 0 {
		sum.degree, sum.definition = 1, q
	}
	scale := new(big.Rat).Quo(q[first].coefficient, sum.definition[first].coefficient)
	return monomial{scale, p.atom(name, sign*scale.Sign()).to(one).factors}
}
