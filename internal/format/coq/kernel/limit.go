package kernel

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// This file is the twin of library/Limit.v, and of the rules that use it.

// Series names a tail: a function's Taylor series about a knot z without its first Order terms, over (a − z)^Order.
type Series struct {
	Of    Op
	Order int
}

func (s Series) text() string {
	return fmt.Sprint(strings.TrimPrefix(string(s.Of), "NApply "), " ", s.Order)
}

// TimesLnOf returns the node of a·ln a.
func (g *Graph) TimesLnOf(a ID) ID {
	return g.Add(Node{Op: TimesLn, Args: []ID{a}, Function: taylor.PowerLog{Exponent: interval.One, Logs: 1}})
}

// UnfoldTimesLn returns n − a·ln a.
func (p *Proof) UnfoldTimesLn(n ID) Equation {
	a := p.Nodes[n].Args[0]
	ln := p.Apply(Ln, a)
	return p.store(n.Var().Minus(a.Var().Times(ln.Var())), "TimesLn "+n.text()+" "+ln.text())
}

// companion is the node that the derivatives of f at z need, beside z and f(z).
func (g *Graph) companion(f Op, z ID) ID {
	switch f {
	case Sin:
		return g.Apply(Cos, z)
	case Cos:
		return g.Apply(Sin, z)
	case Atan:
		return g.NodeOf(z.Var().Times(z.Var()).Plus(One))
	}
	return z
}

// AtKnot returns a tail's value at its knot, which is a coefficient of the series. It mirrors exact_derivative.
func (g *Graph) AtKnot(s Series, z ID) (coefficient Polynomial, known bool) {
	value, other := g.Apply(s.Of, z).Var(), g.companion(s.Of, z)
	switch {
	case s.Order == 0 || s.Of == Exp:
		coefficient = value
	case s.Of == Sin:
		coefficient = []Polynomial{value, other.Var(), value.Neg(), other.Var().Neg()}[s.Order%4]
	case s.Of == Cos:
		coefficient = []Polynomial{value, other.Var().Neg(), value.Neg(), other.Var()}[s.Order%4]
	case s.Of == Ln:
		coefficient = Reciprocal(z)
		for k := 1; k < s.Order; k++ {
			coefficient = coefficient.Times(Reciprocal(z)).Scale(Whole(int64(-k)))
		}
	case s.Of == Atan:
		re, im := z.Var().Times(Reciprocal(other)), Reciprocal(other)
		for k := 1; k < s.Order; k++ {
			scale := Reciprocal(other).Scale(Whole(int64(-k)))
			re, im = scale.Times(re.Times(z.Var()).Minus(im)), scale.Times(re.Plus(im.Times(z.Var())))
		}
		coefficient = im
	default:
		return nil, false
	}
	factorial := new(big.Int).MulRange(1, int64(s.Order))
	return coefficient.Scale(new(big.Rat).SetFrac(big.NewInt(1), factorial)), true
}

// Gap returns the node of a tail's argument less its knot.
func (g *Graph) Gap(tail ID) ID { return g.Difference(g.Nodes[tail].Args[1], g.Nodes[tail].Args[0]) }

// Taylor returns the equation that a function is the first terms of its series, plus a power of the gap times its tail.
func (p *Proof) Taylor(n ID) (Equation, bool) {
	node := p.Nodes[n]
	f, z, a := node.Series.Of, node.Args[0], node.Args[1]
	if f == Ln && !(p.Range(z).Lo > 0) {
		return Equation{}, false
	}
	gap, value, whole := p.Gap(n), p.Apply(f, a), n.Var()
	for k := node.Series.Order - 1; k >= 0; k-- {
		coefficient, known := p.AtKnot(Series{f, k}, z)
		if !known {
			return Equation{}, false
		}
		whole = coefficient.Plus(gap.Var().Times(whole))
	}
	return p.store(whole.Minus(value.Var()), fmt.Sprintf("Taylor %v %v %v %v %v", n, gap, value, p.Apply(f, z), p.companion(f, z))), true
}

// RightAngles returns a sine or a cosine less its value, given that its argument is count·π/2.
func (p *Proof) RightAngles(n ID, count int64, argument Equation) Equation {
	sines := []int64{0, 1, 0, -1, 0}
	place := count & 3
	if p.Nodes[n].Op == Cos {
		place++
	}
	rule := fmt.Sprintf("RightAngles %v %v (%d) %s", n, p.Apply(Pi), count, argument.text())
	return p.store(n.Var().Minus(Constant(Whole(sines[place]))), rule, argument)
}

// Assuming runs prove where some nodes are positive. It returns the numbers under which they are not 0, and steps that end in the
// equation that was found. See assume_needs in library/Certificate.v.
func (p *Proof) Assuming(positive []ID, prove func() Equation) (strict []int, steps Branch) {
	if len(positive) == 0 {
		outer := p.state
		p.state = p.branched()
		p.storeAs(assumedNumber, prove())
		steps, p.state = Branch{p.steps}, outer
		return nil, steps
	}
	p.numbers++
	number := p.numbers
	p.under(positive[0], true, number, func() { strict, steps = p.Assuming(positive[1:], prove) })
	return slices.Insert(strict, 0, number), steps
}
