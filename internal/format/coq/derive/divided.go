package derive

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// dividedDifference takes one knot at a time. If 1/Π(t − z) has the partial fractions Σ c/(t − z)ᵏ, then the divided difference at all
// the knots is Σ c·f[z, …, z, t], with z taken k times.
func (d *deriver) dividedDifference(f *formula.Difference, t ID) ID {
	const maxKnots = 12 // the fractions cancel more and more, and each is modelled by itself
	if len(f.Knots) > maxKnots {
		fail("no certificate was found for a quotient with over %d limits; make the box smaller", maxKnots)
	}
	var knots []ID
	for _, k := range f.Knots {
		knot := kernel.Constant(k.Fraction)
		if k.OfPi {
			knot = knot.Times(d.Apply(kernel.Pi).Var())
		}
		knots = append(knots, d.Term(knot))
	}
	var sum Polynomial
	for _, z := range slices.Compact(slices.Clone(knots)) {
		by, difference := &divider{d, t, z, map[ID]ID{t: z}, map[ID]Polynomial{t: kernel.One}}, d.apply(f.Of, t)
		quotient, beyond := difference, d.beyondTails(f.Of, t, z)
		for _, c := range slices.Backward(d.partialFractions(knots, z)) {
			if beyond != nil {
				quotient = d.NodeOf(d.Difference(quotient, by.atKnot(difference)).Var().Times(kernel.Reciprocal(d.Difference(t, z))))
			}
			difference = d.Term(by.slope(difference))
			part := difference
			if beyond != nil && len(c) > 0 {
				part = d.Apply(kernel.Select, d.NodeOf(beyond), quotient, difference)
			}
			sum = sum.Plus(c.Times(part.Var()))
		}
	}
	return d.Term(d.gathered(sum))
}

// beyondTails returns what is positive where a divided difference is better taken as a plain quotient, or nil if that is nowhere.
// That of tanh is one huge exponential over another, which on a long range needs very many cells.
func (d *deriver) beyondTails(f formula.Node, t, z ID) Polynomial {
	const longRange, reach = 8, 2
	if f.Op != formula.Tanh || d.refresh(t).Mag() <= longRange {
		return nil
	}
	return kernel.Abs(d.Difference(t, z)).Minus(kernel.Constant(kernel.Whole(reach)))
}

// gathered gives each product of varying nodes one coefficient, so that a search does not work out the constants in every cell.
func (d *deriver) gathered(p Polynomial) (sum Polynomial) {
	var products, coefficients []Polynomial
	for _, m := range p {
		constant, varying := kernel.Constant(m.Coefficient), kernel.One
		for _, f := range m.Factors {
			if d.IsConstant(f.Node) {
				constant = constant.Times(f.Polynomial())
			} else {
				varying = varying.Times(f.Polynomial())
			}
		}
		if k := slices.IndexFunc(products, varying.Equal); k >= 0 {
			coefficients[k] = coefficients[k].Plus(constant)
		} else {
			products, coefficients = append(products, varying), append(coefficients, constant)
		}
	}
	for k, c := range coefficients {
		if c.Number() == nil {
			c = d.Term(c).Var()
		}
		sum = sum.Plus(c.Times(products[k]))
	}
	return sum
}

// partialFractions returns the series about z of 1/Π(t − other), over the other knots, with as many terms as z is repeated.
func (d *deriver) partialFractions(knots []ID, z ID) []Polynomial {
	others := slices.DeleteFunc(slices.Clone(knots), func(knot ID) bool { return knot == z })
	series := make([]Polynomial, len(knots)-len(others))
	series[0] = kernel.One
	for _, other := range others {
		var before Polynomial
		for k := range series {
			series[k] = series[k].Minus(before).Times(kernel.Reciprocal(d.Difference(z, other)))
			before = series[k]
		}
	}
	return series
}

// divider takes divided differences of the nodes that are functions of t, at one knot.
type divider struct {
	*deriver
	t, knot ID
	atKnots map[ID]ID
	slopes  map[ID]Polynomial
}

func (v *divider) varies(n ID) bool { return slices.Contains(v.Cone([]ID{n}, nil), v.t) }

// atKnot returns a node's value where t is the knot.
func (v *divider) atKnot(n ID) ID {
	if _, known := v.atKnots[n]; known {
		return v.atKnots[n]
	}
	switch node := v.Nodes[n]; {
	case !v.varies(n):
		v.atKnots[n] = n
	case node.Op == kernel.Algebraic:
		var sum Polynomial
		for _, m := range node.Polynomial {
			sum = sum.Plus(v.productAtKnot(m.Factors).Scale(m.Coefficient))
		}
		v.atKnots[n] = v.Term(sum)
	case node.Op == kernel.Tail:
		coefficient, known := v.AtKnot(node.Series, node.Args[0])
		if !known {
			fail("no certificate was found for a limit of so high an order")
		}
		v.atKnots[n] = v.Term(coefficient)
	default:
		v.atKnots[n] = v.Apply(node.Op, v.atKnot(node.Args[0]))
	}
	return v.atKnots[n]
}

func (v *divider) productAtKnot(factors []Factor) Polynomial {
	factors = slices.Clone(factors)
	for k := range factors {
		factors[k].Node = v.atKnot(factors[k].Node)
	}
	return productOf(factors)
}

// slope returns a node less its value at the knot, over t less the knot. It follows the rules of derivatives.
func (v *divider) slope(n ID) (slope Polynomial) {
	if slope, known := v.slopes[n]; known || !v.varies(n) {
		return slope
	}
	switch node := v.Nodes[n]; node.Op {
	case kernel.Algebraic:
		for _, m := range node.Polynomial {
			// With the divisors last this is the quotient rule, whose terms cancel less than those of the other orders.
			factors := slices.Clone(m.Factors)
			slices.SortStableFunc(factors, func(a, b Factor) int { return b.Exponent.Sign() - a.Exponent.Sign() })
			for k, f := range factors {
				others := v.productAtKnot(factors[:k]).Times(productOf(factors[k+1:]))
				slope = slope.Plus(v.slopeOfFactor(f).Times(others).Scale(m.Coefficient))
			}
		}
	case kernel.Tail:
		slope = v.tail(kernel.Series{Of: node.Series.Of, Order: node.Series.Order + 1}, node.Args[1])
	default:
		slope = v.tail(kernel.Series{Of: node.Op, Order: 1}, node.Args[0])
	}
	if slope = v.gathered(slope); len(slope) > 1 {
		slope = v.NodeOf(slope).Var()
	}
	v.slopes[n] = slope
	return slope
}

// tail returns that of a function of the node a, times the slope of a.
func (v *divider) tail(s kernel.Series, a ID) Polynomial {
	z, of := v.atKnot(a), formula.Node{Op: formulaOps[s.Of]}
	if of.Function() == nil {
		fail("no certificate was found for a limit of one of the formula's functions")
	}
	f := taylor.NewDivided(of.Function(), []taylor.Knot{{At: v.refresh(z), Times: s.Order}})
	if f == nil {
		fail("no certificate was found for a limit at the edge of a function's domain")
	}
	return v.Add(kernel.Node{Op: kernel.Tail, Args: []ID{z, a}, Series: s, Function: inexact{f}}).Var().Times(v.slope(a))
}

// inexact is a function whose values are known only to a rounding. The checker knows that sin(x)/x is at most 1, but Coq's search
// only closes in on that, so a rehearsal must not meet an aim that has no room.
type inexact struct{ taylor.Function }

func blurred(x interval.Interval) interval.Interval {
	return interval.Interval{Lo: interval.NextDown(x.Lo), Hi: interval.NextUp(x.Hi)}
}

func (f inexact) Enclose(x interval.Interval) interval.Interval {
	return blurred(f.Function.Enclose(x))
}

func (f inexact) Series(x interval.Interval, n int) taylor.Series {
	s := f.Function.Series(x, n)
	s.C[0] = blurred(s.C[0])
	return s
}

// slopeOfFactor writes a^(p/q) as rᵖ, where a is r^q. Both powers less their values at the knot are multiples of r less its own.
func (v *divider) slopeOfFactor(f Factor) Polynomial {
	const longest, fewRoots = 64, 3
	p, small := formula.SmallInteger(new(big.Rat).SetInt(f.Exponent.Num()))
	q, smallToo := formula.SmallInteger(new(big.Rat).SetInt(f.Exponent.Denom()))
	switch {
	case !v.varies(f.Node):
		return nil
	case f.Exponent.Sign() < 0:
		inverse := Factor{Node: f.Node, Odd: f.Odd, Exponent: new(big.Rat).Neg(f.Exponent)}
		return v.slopeOfFactor(inverse).Times(f.Polynomial()).Times(v.productAtKnot([]Factor{f})).Neg()
	case (!smallToo || q > fewRoots) && v.refresh(f.Node).Lo > 0:
		return v.slope(v.Apply(kernel.Exp, v.NodeOf(v.Apply(kernel.Ln, f.Node).Var().Scale(f.Exponent))))
	case !small || !smallToo || p > longest || q > deepestRoot:
		fail("no certificate was found for a limit through the power %s; if its base reaches 0, keep it above that", f.Exponent.RatString())
	}
	root := Factor{Node: f.Node, Odd: q%2 == 1, Exponent: big.NewRat(1, int64(q))}
	cofactor := func(count int) (sum Polynomial) {
		for k := range count {
			sum = sum.Plus(powerOf(root.Polynomial(), k).Times(powerOf(v.productAtKnot([]Factor{root}), count-1-k)))
		}
		return sum
	}
	if q == 1 {
		return cofactor(p).Times(v.slope(f.Node))
	}
	return cofactor(p).Times(v.slope(f.Node)).Times(kernel.Reciprocal(v.NodeOf(cofactor(q))))
}
