// Package kernel is the Go twin of the Coq library: its polynomials, its graph and its steps, with float64 intervals for ranges.
//
// A Proof takes the steps that Coq will take, and writes them down. So the exporter knows what each step gives, leaves out those that
// give nothing, and can decline a network whose certificate would fail. Nothing here is trusted, since Coq checks every step again.
package kernel

import (
	"cmp"
	"math/big"
	"slices"
)

// ID names a node of a Graph.
type ID int

// Factor is sign(x)^Odd · |x|^Exponent for a node x, and 0 where x is 0. See library/Power.v.
type Factor struct {
	Node     ID
	Odd      bool
	Exponent *big.Rat
}

// Monomial is a coefficient times factors, in the order of their nodes. No number is ever changed in place.
type Monomial struct {
	Coefficient *big.Rat
	Factors     []Factor
}

// Polynomial holds its monomials in the library's order. None has the coefficient 0.
type Polynomial []Monomial

// Whole returns a whole number.
func Whole(n int64) *big.Rat { return big.NewRat(n, 1) }

// Exact returns a finite float.
func Exact(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// One is the constant 1.
var One = Constant(Whole(1))

// Constant returns a polynomial with no variable.
func Constant(c *big.Rat) Polynomial { return Monomial{Coefficient: c}.Polynomial() }

// Var returns a node as a polynomial.
func (n ID) Var() Polynomial { return Natural(n, Whole(1)).Polynomial() }

// Natural returns the power of a node that is its ordinary one for a whole exponent.
func Natural(n ID, exponent *big.Rat) Factor {
	return Factor{n, exponent.IsInt() && exponent.Num().Bit(0) == 1, exponent}
}

// Indicator is 1 where a node is not 0, and 0 where it is.
func Indicator(n ID) Polynomial { return Natural(n, Whole(0)).Polynomial() }

// Reciprocal returns 1 over a node.
func Reciprocal(n ID) Polynomial { return Natural(n, Whole(-1)).Polynomial() }

// Abs returns the absolute value of a node.
func Abs(n ID) Polynomial { return Factor{n, false, Whole(1)}.Polynomial() }

// Polynomial returns the factor alone.
func (f Factor) Polynomial() Polynomial { return Polynomial{{Whole(1), []Factor{f}}} }

// Count returns n if the factor is the product of n ≥ 1 copies of its node, and otherwise 0.
func (f Factor) Count() int {
	const maxCount = 1024
	if !f.Exponent.IsInt() || f.Exponent.Sign() <= 0 || f.Exponent.Cmp(Whole(maxCount)) > 0 || f.Odd != Natural(f.Node, f.Exponent).Odd {
		return 0
	}
	return int(f.Exponent.Num().Int64())
}

// IsRoot reports whether the factor is a power that a formula defines only where its node is not negative.
func (f Factor) IsRoot() bool { return !f.Odd && !f.Exponent.IsInt() }

// Polynomial returns the monomial alone.
func (m Monomial) Polynomial() Polynomial {
	if m.Coefficient.Sign() == 0 {
		return nil
	}
	return Polynomial{m}
}

// Without returns the monomial less its k-th factor.
func (m Monomial) Without(k int) Polynomial {
	return Polynomial{{m.Coefficient, slices.Concat(m.Factors[:k], m.Factors[k+1:])}}
}

// Find returns the place of a node's factor, or −1.
func (m Monomial) Find(n ID) int {
	return slices.IndexFunc(m.Factors, func(f Factor) bool { return f.Node == n })
}

// Plain returns the node that the monomial is a multiple of, if it is.
func (m Monomial) Plain() (ID, bool) {
	if len(m.Factors) != 1 || m.Factors[0].Count() != 1 {
		return 0, false
	}
	return m.Factors[0].Node, true
}

func compareFactors(a, b Factor) int {
	if a.Node != b.Node {
		return cmp.Compare(a.Node, b.Node)
	}
	switch {
	case a.Odd && !b.Odd:
		return 1
	case b.Odd && !a.Odd:
		return -1
	}
	return a.Exponent.Cmp(b.Exponent)
}

func compareMonomials(a, b Monomial) int {
	return slices.CompareFunc(a.Factors, b.Factors, compareFactors)
}

func (m Monomial) times(other Monomial) Monomial {
	product := Monomial{Coefficient: new(big.Rat).Mul(m.Coefficient, other.Coefficient)}
	all := slices.Concat(m.Factors, other.Factors)
	slices.SortFunc(all, func(a, b Factor) int { return cmp.Compare(a.Node, b.Node) })
	for _, f := range all {
		if last := len(product.Factors) - 1; last >= 0 && product.Factors[last].Node == f.Node {
			before := product.Factors[last]
			product.Factors[last] = Factor{f.Node, f.Odd != before.Odd, new(big.Rat).Add(f.Exponent, before.Exponent)}
		} else {
			product.Factors = append(product.Factors, f)
		}
	}
	return product
}

// Sum adds polynomials up.
func Sum(parts ...Polynomial) (sum Polynomial) {
	all := slices.Concat(parts...)
	slices.SortFunc(all, compareMonomials)
	for _, m := range all {
		if last := len(sum) - 1; last >= 0 && compareMonomials(sum[last], m) == 0 {
			m.Coefficient, sum = new(big.Rat).Add(sum[last].Coefficient, m.Coefficient), sum[:last]
		}
		if m.Coefficient.Sign() != 0 {
			sum = append(sum, m)
		}
	}
	return sum
}

// Plus returns p + q.
func (p Polynomial) Plus(q Polynomial) Polynomial { return Sum(p, q) }

// Minus returns p − q.
func (p Polynomial) Minus(q Polynomial) Polynomial { return Sum(p, q.Neg()) }

// Neg returns −p.
func (p Polynomial) Neg() Polynomial { return p.Scale(Whole(-1)) }

// Scale returns c·p.
func (p Polynomial) Scale(c *big.Rat) Polynomial { return p.Times(Constant(c)) }

// Times returns p·q.
func (p Polynomial) Times(q Polynomial) Polynomial {
	var products Polynomial
	for _, a := range p {
		for _, b := range q {
			products = append(products, a.times(b))
		}
	}
	return Sum(products)
}

// Equal reports whether two polynomials are the same.
func (p Polynomial) Equal(q Polynomial) bool {
	return slices.EqualFunc(p, q, func(a, b Monomial) bool { return compareMonomials(a, b) == 0 && a.Coefficient.Cmp(b.Coefficient) == 0 })
}

// Number returns the value of a polynomial with no variable, or nil for any other.
func (p Polynomial) Number() *big.Rat {
	switch {
	case len(p) == 0:
		return Whole(0)
	case len(p) == 1 && len(p[0].Factors) == 0:
		return p[0].Coefficient
	}
	return nil
}

// Coefficient returns that of the monomial which is just the node.
func (p Polynomial) Coefficient(n ID) *big.Rat {
	if k, found := slices.BinarySearchFunc(p, n.Var()[0], compareMonomials); found {
		return p[k].Coefficient
	}
	return Whole(0)
}

// Ratio returns c if p = c·q and neither is 0, and otherwise nil.
func (p Polynomial) Ratio(q Polynomial) *big.Rat {
	if len(p) == 0 || len(p) != len(q) {
		return nil
	}
	if c := new(big.Rat).Quo(p[0].Coefficient, q[0].Coefficient); p.Equal(q.Scale(c)) {
		return c
	}
	return nil
}

// Variables returns the nodes of a polynomial, in rising order.
func (p Polynomial) Variables() (nodes []ID) {
	for _, m := range p {
		for _, f := range m.Factors {
			nodes = append(nodes, f.Node)
		}
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// Raised returns a signed power of a monomial. Its coefficient must be 1 in size, unless the exponent is whole.
func (m Monomial) Raised(odd bool, exponent *big.Rat) (Polynomial, bool) {
	const maxExponent = 4096 // of a coefficient, which keeps it short
	size := new(big.Rat).Abs(m.Coefficient)
	if size.Cmp(Whole(1)) != 0 {
		count := new(big.Int).Abs(exponent.Num())
		if !exponent.IsInt() || count.Cmp(big.NewInt(maxExponent)) > 0 {
			return nil, false
		}
		size.SetFrac(new(big.Int).Exp(size.Num(), count, nil), new(big.Int).Exp(size.Denom(), count, nil))
		if exponent.Sign() < 0 {
			size.Inv(size)
		}
	}
	if odd && m.Coefficient.Sign() < 0 {
		size.Neg(size)
	}
	raised := Monomial{Coefficient: size}
	for _, f := range m.Factors {
		raised.Factors = append(raised.Factors, Factor{f.Node, f.Odd && odd, new(big.Rat).Mul(f.Exponent, exponent)})
	}
	return Polynomial{raised}, true
}

// Over returns the quotient of two monomials, without the factors that cancel.
func (m Monomial) Over(divisor Monomial) Polynomial {
	inverse, _ := divisor.Raised(true, Whole(-1))
	quotient := m.times(inverse[0])
	quotient.Factors = slices.DeleteFunc(quotient.Factors, func(f Factor) bool { return f.Exponent.Sign() == 0 })
	return quotient.Polynomial()
}

// Divide returns a quotient and a remainder with p = quotient·divisor + remainder. It divides by the divisor's largest monomial,
// in the order of the exponents of the nodes from the first on, wherever that leaves whole powers.
func (p Polynomial) Divide(divisor Polynomial) (quotient, remainder Polynomial) {
	const maxSteps = 1000
	if divisor.Number() != nil {
		return nil, p
	}
	lead := slices.MaxFunc(divisor, compareDegrees)
	for steps := 0; len(p) > 0 && steps < maxSteps; steps++ {
		m := slices.MaxFunc(p, compareDegrees).Polynomial()
		part := m[0].Over(lead)
		if !slices.ContainsFunc(part[0].Factors, func(f Factor) bool { return f.Count() == 0 }) && part.Times(lead.Polynomial()).Equal(m) {
			quotient, p = quotient.Plus(part), p.Minus(part.Times(divisor))
		} else {
			remainder, p = remainder.Plus(m), p.Minus(m)
		}
	}
	return quotient, remainder.Plus(p)
}

func compareDegrees(a, b Monomial) int {
	return slices.CompareFunc(a.Factors, b.Factors, func(f, g Factor) int {
		return cmp.Or(cmp.Compare(g.Node, f.Node), f.Exponent.Cmp(g.Exponent))
	})
}
