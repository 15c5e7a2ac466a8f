package derive

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// prover derives that two nodes are equal, in the way of check/equality but with an equation for each step.
//
// Each node is given a value: a polynomial in atoms, with fractions as exponents. An atom is an input, a function of other values,
// or a sum that is kept whole as a factor. Sums are multiplied out only when two values are compared (zero.go).
type prover struct {
	*deriver
	values      map[ID]value
	definitions map[ID]definition // of some atoms
	sums        []ID              // the atoms that are sums
	functions   []ID              // the atoms that are functions
	distinct    []ID              // the nodes whose values are their own
	probes      map[ID]interval.Interval
	work        int
	inExponent  bool // cancelLogarithms is under way
}

// value is a polynomial, with the equation that it is its node's.
type value struct {
	Polynomial
	equation Equation
}

// definition is the equation atom^degree − (a polynomial in earlier atoms).
type definition struct {
	equation Equation
	degree   int64
	rank     int // in the order of making
}

func (d *deriver) newProver() *prover {
	return &prover{deriver: d, values: map[ID]value{}, definitions: map[ID]definition{}, probes: map[ID]interval.Interval{}}
}

// equal returns the equation a − b, if it finds it.
func (p *prover) equal(a, b ID) (Equation, bool) {
	second := p.value(b)
	r := kernel.Rewrite(a.Var().Minus(b.Var())).Minus(p.value(a).equation).Plus(second.equation)
	if !p.reduceToZero(r) && !p.cancelIndicators(r) && !p.cancelLogarithms(r) && !p.cancelAngles(r) {
		return Equation{}, false
	}
	return p.Conclude(r), true
}

func (p *prover) conclude(r *Rewriting) value {
	p.orderSigns(r)
	p.dropIndicators(r)
	return value{r.Value, p.Conclude(r)}
}

func atom(n ID) value { return value{Polynomial: n.Var()} }

// value returns a polynomial that equals a node: that of an earlier node, if the two prove equal.
func (p *prover) value(n ID) value {
	const maxCompared = 4 // different nodes seldom agree at the probe, unless they overflow or vanish there
	if v, known := p.values[n]; known {
		return v
	}
	p.values[n] = p.evaluate(n)
	if p.values[n].Number() != nil {
		return p.values[n]
	}
	alike := slices.DeleteFunc(slices.Clone(p.distinct), func(other ID) bool { return !p.mayEqual(n, other) })
	for _, other := range alike[:min(len(alike), maxCompared)] {
		if e, equal := p.equal(n, other); equal {
			p.values[n] = p.through(n, e, other)
			return p.values[n]
		}
	}
	p.distinct = append(p.distinct, n)
	return p.values[n]
}

// through returns the value of n, given the equation n − other.
func (p *prover) through(n ID, e Equation, other ID) value {
	return p.conclude(kernel.Rewrite(n.Var()).Minus(e).Minus(p.value(other).equation))
}

func (p *prover) evaluate(n ID) value {
	p.refresh(n)
	if e, vanishes := p.Vanishes(n); vanishes {
		return value{nil, e}
	}
	switch p.Nodes[n].Op {
	case kernel.Input:
		return p.input(n)
	case kernel.Algebraic:
		return p.expand(n, p.Definition(n))
	case kernel.Max:
		p.showSign(p.Difference(p.Nodes[n].Args[0], p.Nodes[n].Args[1]))
		if larger, e, decided := p.larger(n); decided {
			return p.through(n, e, larger)
		}
		return p.expand(n, p.Kink(n))
	case kernel.Select:
		p.showSign(p.Nodes[n].Args[0])
		if branch, e, decided := p.Choose(n); decided {
			return p.through(n, e, branch)
		}
	case kernel.Pow:
		p.showSign(p.Nodes[n].Args[0])
		if exponential, e, positive := p.PowByLn(n); positive {
			return p.through(n, e, exponential)
		}
	case kernel.Exp:
		return p.exp(n)
	case kernel.Ln:
		return p.ln(n)
	case kernel.Sin, kernel.Cos:
		return p.wave(n)
	case kernel.TimesLn:
		return p.expand(n, p.UnfoldTimesLn(n))
	case kernel.Tail:
		return p.tail(n)
	case kernel.Pi, kernel.Ratio:
		return atom(n)
	}
	return p.function(n)
}

// input gives an input whose two ends are one term the value of that. Its two margins are then each other's negatives.
func (p *prover) input(n ID) value {
	if e, solved := p.solutions[n]; solved {
		return p.expand(n, e)
	}
	lower, upper := p.claim.Domain[2*n], p.claim.Domain[2*n+1]
	if p.lower(lower.Less) != p.lower(upper.Greater) {
		return atom(n)
	}
	above, below := p.lower(lower.Margin()), p.lower(upper.Margin())
	p.Infer(kernel.Solve(above, p.Conclude(kernel.Rewrite(nil).Minus(p.Definition(above)).Minus(p.Definition(below)))))
	vanishes, _ := p.Vanishes(above)
	return p.through(n, p.Conclude(kernel.Rewrite(nil).Minus(vanishes).Plus(p.Definition(above))), p.lower(lower.Less))
}

// showSign passes the sign of a node's value on to its range, and derives that it is not 0 if no factor is.
func (p *prover) showSign(n ID) {
	found := p.asFactor(n)
	if len(found.equation.Polynomial) == 0 {
		return
	}
	p.solve(n, found.equation)
	if _, known := p.Nonzero(n); !known {
		p.nonzeroByMonomial(n, found.equation)
	}
}

// expand returns the value of a node that an equation writes as a polynomial.
func (p *prover) expand(n ID, e Equation) value {
	r := kernel.Rewrite(n.Var()).Minus(e)
	for _, m := range r.Value {
		varying := slices.DeleteFunc(slices.Clone(m.Factors), func(f Factor) bool { return p.value(f.Node).Number() != nil })
		replaceFactors(r, m, func(f Factor) Equation {
			if f.Count() == 1 && len(varying) <= 1 {
				return p.value(f.Node).equation
			}
			return p.power(f)
		})
	}
	return p.conclude(r)
}

// replaceFactors rewrites each factor of one of the value's monomials, by an equation factor − replacement.
func replaceFactors(r *Rewriting, m Monomial, equationOf func(Factor) Equation) {
	done := kernel.Constant(m.Coefficient)
	for k, f := range m.Factors {
		e := equationOf(f)
		r.Subtract(done.Times(productOf(m.Factors[k+1:])), e)
		done = done.Times(f.Polynomial().Minus(e.Polynomial))
	}
}

// power returns the equation that writes a power of a node as one monomial in atoms.
func (p *prover) power(f Factor) Equation {
	base := p.asFactor(f.Node)
	switch {
	case f.Count() == 1 || len(base.equation.Polynomial) == 0:
		return base.equation
	case len(base.Polynomial) == 0: // a signed power of 0 is 0
		return p.Multiple(Factor{Node: f.Node, Odd: !f.Odd, Exponent: new(big.Rat).Sub(f.Exponent, kernel.Whole(1))}.Polynomial(), base.equation)
	case !f.Exponent.IsInt():
		base = p.withPrimes(f.Node, base)
	}
	e, _ := p.Raise(base.equation, f.Node.Var()[0], f.Odd, f.Exponent)
	return e
}

// withPrimes writes the coefficient of a node's monomial as powers of atoms: its small prime factors, and what is left above and below.
func (p *prover) withPrimes(n ID, v value) value {
	const largestPrime = 100
	m := v.Polynomial[0]
	primes := kernel.One
	split := func(whole *big.Int, exponent int64) {
		take := func(divisor *big.Int) {
			atom := p.NodeOf(kernel.Constant(new(big.Rat).SetInt(divisor)))
			p.define(atom, p.Definition(atom), 1)
			primes = primes.Times(kernel.Natural(atom, kernel.Whole(exponent)).Polynomial())
		}
		for divisor := big.NewInt(2); divisor.Int64() <= largestPrime && whole.BitLen() > 1; {
			if quotient, rest := new(big.Int).QuoRem(whole, divisor, new(big.Int)); rest.Sign() == 0 {
				take(divisor)
				whole = quotient
			} else {
				divisor = big.NewInt(divisor.Int64() + 1)
			}
		}
		if whole.BitLen() > 1 {
			take(whole)
		}
	}
	split(new(big.Int).Abs(m.Coefficient.Num()), 1)
	split(m.Coefficient.Denom(), -1)
	size := kernel.Rewrite(primes)
	replaceFactors(size, primes[0], func(f Factor) Equation {
		e, _ := p.Raise(p.Definition(f.Node), f.Node.Var()[0], f.Odd, f.Exponent)
		return e
	})
	rest := productOf(m.Factors).Scale(kernel.Whole(int64(-m.Coefficient.Sign())))
	r := kernel.Rewrite(n.Var()).Minus(v.equation).Subtract(rest, p.Conclude(size))
	return value{r.Value, p.Conclude(r)}
}

func (p *prover) define(atom ID, e Equation, degree int64) {
	if _, known := p.definitions[atom]; !known {
		p.definitions[atom] = definition{e, degree, len(p.definitions)}
	}
}

// asFactor returns a node's value as one monomial at most. A sum becomes an atom, which its multiples share.
func (p *prover) asFactor(n ID) value {
	v := p.value(n)
	if len(v.Polynomial) <= 1 {
		return v
	}
	for _, sum := range p.sums {
		if found, isMultiple := p.asMultiple(n, sum); isMultiple {
			p.solve(sum, found.equation)
			return found
		}
	}
	p.sums = append(p.sums, n)
	p.define(n, v.equation, 1)
	return atom(n)
}

// asMultiple returns a node's value as a monomial times a sum that is an atom, if it is that.
func (p *prover) asMultiple(n, sum ID) (value, bool) {
	own, other := p.value(n), p.value(sum)
	if len(own.Polynomial) != len(other.Polynomial) {
		return value{}, false
	}
	for _, m := range other.Polynomial {
		ratio := own.Polynomial[0].Over(m)
		r := kernel.Rewrite(n.Var()).Minus(own.equation).Subtract(ratio.Neg(), other.equation)
		p.orderSigns(r)
		if p.dropIndicators(r); len(r.Value) == 1 {
			return value{r.Value, p.Conclude(r)}, true
		}
	}
	return value{}, false
}

// mayEqual compares two nodes at one point. It only picks what to try.
func (p *prover) mayEqual(a, b ID) bool {
	const closeness = 1e-9
	var at func(n ID) interval.Interval
	at = func(n ID) interval.Interval {
		if _, known := p.probes[n]; !known && p.Nodes[n].Op == kernel.Input {
			_, share := math.Modf(math.Sqrt(float64(2*n) + math.Pi))
			p.probes[n] = interval.Point(p.Range(n).Lo + float64(share*p.Range(n).Width()))
		} else if node := p.Nodes[n]; !known && node.Function != nil {
			p.probes[n] = node.Function.Enclose(at(node.Args[len(node.Args)-1]))
		} else if !known {
			p.probes[n] = p.Nodes[n].Bound()(at)
		}
		return p.probes[n]
	}
	return at(a).Widen(closeness * at(a).Mag()).Sub(at(b)).Contains(0)
}

// function returns an earlier atom with the same operation on equal arguments, or else makes the node an atom.
func (p *prover) function(n ID) value {
	node := p.Nodes[n]
	for _, arg := range node.Args {
		p.value(arg)
	}
	for _, other := range p.functions {
		if other == n {
			return atom(n)
		}
		if p.Nodes[other].Op != node.Op || p.Nodes[other].Curve != node.Curve || p.Nodes[other].Series != node.Series {
			continue
		}
		var arguments []Equation
		for k, arg := range node.Args {
			if pair := p.Nodes[other].Args[k]; p.value(arg).Equal(p.value(pair).Polynomial) || p.mayEqual(arg, pair) {
				if e, equal := p.equal(arg, pair); equal {
					arguments = append(arguments, e)
				}
			}
		}
		if len(arguments) == len(node.Args) {
			return value{other.Var(), p.Congruent(n, other, kernel.One, arguments)}
		}
	}
	p.functions = append(p.functions, n)
	if node.Op == kernel.Sin {
		cosine := p.Apply(kernel.Cos, node.Args[0])
		r := kernel.Rewrite(n.Var().Times(n.Var())).Minus(p.Pythagoras(n, cosine))
		p.define(n, p.Conclude(r.Eliminate(cosine, p.value(cosine).equation)), 2)
	}
	return atom(n)
}

// exp writes exp(Σ cᵢ·mᵢ) as Π exp(mᵢ)^cᵢ. Sums of logarithms are multiplied out first, and where mᵢ is a logarithm,
// its exponential is the argument of that.
func (p *prover) exp(n ID) value {
	arg := p.Nodes[n].Args[0]
	sum := kernel.Rewrite(arg.Var()).Minus(p.value(arg).equation)
	for _, atom := range slices.Backward(p.sums) {
		if slices.ContainsFunc(p.value(atom).Variables(), func(a ID) bool { return p.Nodes[a].Op == kernel.Ln }) {
			sum.Eliminate(atom, p.definitions[atom].equation)
		}
	}
	var powers []Factor
	for _, m := range sum.Value {
		exponent := p.Term(productOf(m.Factors))
		if _, plain := m.Plain(); !plain {
			sum.Subtract(kernel.Constant(m.Coefficient).Neg(), p.Definition(exponent))
		}
		powers = append(powers, Factor{Node: p.Apply(kernel.Exp, exponent), Exponent: m.Coefficient})
	}
	r := kernel.Rewrite(n.Var()).Minus(p.ExpOfSum(n, powers, p.Conclude(sum)))
	replaceFactors(r, r.Value[0], func(f Factor) Equation {
		p.refresh(f.Node)
		inner, e, inverts := p.Inverse(f.Node)
		if !inverts {
			return Equation{}
		}
		raised, _ := p.Raise(e, f.Node.Var()[0], f.Odd, f.Exponent)
		f.Node = inner
		return p.Conclude(kernel.Rewrite(nil).Minus(raised).Minus(p.power(f)))
	})
	return p.conclude(r)
}

// ln writes the logarithm of a monomial as a sum S of logarithms of atoms, by showing that the argument is exp S.
func (p *prover) ln(n ID) value {
	arg := p.Nodes[n].Args[0]
	p.showSign(arg)
	v := p.asFactor(arg)
	if _, positive := p.IsPositive(arg); !positive || len(v.Polynomial) != 1 {
		return p.function(n)
	}
	var sum Polynomial
	for _, f := range p.withPrimes(arg, v).Polynomial[0].Factors {
		size := f.Node
		if !(p.refresh(size).Lo >= 0) {
			size = p.NodeOf(kernel.Abs(size))
		}
		if p.Nodes[size].Op == kernel.Exp {
			sum = sum.Plus(p.Nodes[size].Args[0].Var().Scale(f.Exponent))
			continue
		}
		logarithm := p.Apply(kernel.Ln, size)
		p.refresh(logarithm)
		p.values[logarithm], sum = atom(logarithm), sum.Plus(logarithm.Var().Scale(f.Exponent))
	}
	if sum.Equal(n.Var()) {
		return atom(n)
	}
	total := p.NodeOf(sum)
	exponential := p.Apply(kernel.Exp, total)
	e, equal := p.equal(arg, exponential)
	if !equal {
		return p.function(n)
	}
	same := p.Apply(kernel.Ln, exponential)
	_, inverse, _ := p.Inverse(same)
	return p.through(n, p.Conclude(kernel.Rewrite(nil).Minus(p.Congruent(n, same, kernel.One, []Equation{e})).Minus(inverse)), total)
}
