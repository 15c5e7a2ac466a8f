// Package equality proves that two terms are equal at every point of a box, by exact algebra.
//
// Both terms, and so all their parts, must be known to be defined on the whole box. Each part is given a value: a polynomial
// with rational coefficients and rational exponents in atoms. An atom is a real function on the box: an input, a function of other
// values, or a sum that is kept whole as a factor. Every value equals its term at every point, and keeps two conditions:
//
//	(N) an atom with a negative exponent is nowhere 0 on the box;
//	(F) an atom with a fractional exponent is nowhere negative.
//
// With 0⁰ = 1, these give aᵖ·a^q = aᵖ⁺^q, so monomials multiply by adding exponents, and the product keeps both conditions.
// The rules for powers, exponentials and roots are derived in power.go. Any other function is an atom, the same one for the same
// operation on the same values.
//
// Nothing is multiplied out until two values are compared, and then only what does not cancel as it stands (zero.go).
// Parts are compared as they are met, if they agree at one point of the box, and take one value if they prove equal. So f(a) and
// f(b) are one atom when a = b. That point only picks what to compare, and no conclusion rests on it.
//
// Nothing here needs the set of points to be a box. If the terms are defined on only a part of it, the proof holds on that part.
//
// The prover is incomplete, and its work is limited. A false result says only that it found no proof.
package equality

import (
	"fmt"
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Proves reports whether a = b on the problem's box. The problem's graph must hold both, and the ranges must be true on its box.
// It does best if b is the one whose roots are taken factor by factor, since the signs of the factors then show first.
func Proves(problem *formula.Problem, ranges *enclose.Ranges, a, b formula.ID) bool {
	p := &prover{
		problem: problem, ranges: ranges, probe: probe(problem), values: map[formula.ID]polynomial{},
		alike: map[float64][]polynomial{}, summed: map[formula.ID]bool{}, named: map[string]*atom{},
	}
	second := p.value(b)
	return p.equal(p.value(a), second) && !p.gaveUp()
}

// prover is the state of one proof.
type prover struct {
	problem *formula.Problem
	ranges  *enclose.Ranges
	probe   *enclose.Ranges // at one point

	values map[formula.ID]polynomial
	alike  map[float64][]polynomial // the values so far, by about what they are at the probe
	summed map[formula.ID]bool      // the sums that have been taken apart within a larger one
	named  map[string]*atom
	work   int
	depth  int // of the terms that are being given their values, within one another
}

// maxWork limits a proof to a fraction of a second. A unit is about one factor, or one machine word of a number.
const maxWork = 1_000_000

// maxDepth keeps the recursion within the stack. A witness can nest a million terms.
const maxDepth = 10_000

// descend counts one more level of terms, and gives up past the limit. Each call is paired with one of ascend.
func (p *prover) descend() {
	p.depth++
	if p.depth > maxDepth {
		p.giveUp()
	}
}

func (p *prover) ascend() { p.depth-- }

// gaveUp reports whether the work has run out. From then on the values mean nothing, and the proof fails.
func (p *prover) gaveUp() bool { return p.work > maxWork }

func (p *prover) giveUp() polynomial {
	p.work = maxWork + 1
	return nil
}

// probe returns the ranges at a point of the box that is special in no way.
func probe(problem *formula.Problem) *enclose.Ranges {
	at := enclose.NewRanges(problem.Graph)
	box, _ := enclose.Box(problem)
	for i, side := range box {
		_, share := math.Modf(math.Sqrt(float64(2*i) + math.Pi))
		at.Narrow(formula.ID(i), interval.Point(side.Lo+float64(share*side.Width())))
	}
	return at
}

// roughly returns the leading bits of a term at the probe, which rounding seldom reaches.
func (p *prover) roughly(id formula.ID) float64 {
	const bits = 24
	x := p.probe.Of(id)
	if !x.IsFinite() || x.Contains(0) {
		return 0
	}
	fraction, exponent := math.Frexp(x.Mid())
	return math.Ldexp(math.Round(math.Ldexp(fraction, bits)), exponent-bits)
}

// value returns a polynomial that equals a term: that of an earlier term, if the two prove equal.
func (p *prover) value(id formula.ID) polynomial {
	const maxCompared = 4 // different terms seldom agree at the probe, unless they overflow or vanish there
	value, known := p.values[id]
	if known || p.gaveUp() {
		return value
	}
	p.work++
	p.descend()
	value = p.evaluate(id)
	p.ascend()
	key := p.roughly(id)
	for _, earlier := range p.alike[key] {
		if p.equal(value, earlier) {
			p.values[id] = earlier
			return earlier
		}
	}
	if len(p.alike[key]) < maxCompared {
		p.alike[key] = append(p.alike[key], value)
	}
	p.values[id] = value
	return value
}

// evaluate makes a term's value from those of its arguments.
func (p *prover) evaluate(id formula.ID) polynomial {
	node := p.problem.Graph.Nodes[id]
	switch node.Op {
	case formula.Number:
		return constant(node.Value)
	case formula.Add, formula.Sub, formula.Neg, formula.Sum:
		sum := polynomial{}
		p.collect(sum, one, node)
		return sum
	case formula.Input:
		if side := p.problem.Box[node.Input]; side.Lo == side.Hi {
			return p.value(side.Lo)
		}
		return p.atom(fmt.Sprint("input ", node.Input), p.sign(id)).value()
	case formula.Unknown, formula.Curve:
		return p.giveUp() // a wire is no function on the box, and a curve has no name
	}
	var args []polynomial
	for _, arg := range node.Args {
		args = append(args, p.value(arg))
	}
	if p.gaveUp() {
		return nil
	}
	factor := func(k int) monomial { return p.asFactor(args[k], p.sign(node.Args[k])) }
	switch op := node.Op; {
	case op == formula.Mul && (args[0].isNumber() || args[1].isNumber()):
		return p.product(args[0], args[1])
	case op == formula.Mul:
		return p.times(factor(0), factor(1)).value()
	case op == formula.Div && args[1].isNumber():
		return p.product(args[0], p.power(factor(1), minusOne).value())
	case op == formula.Div:
		return p.times(factor(0), p.power(factor(1), minusOne)).value()
	case op == formula.Power:
		return p.power(factor(0), node.Value).value()
	case op == formula.Sqrt:
		return p.power(factor(0), big.NewRat(1, 2)).value()
	case op == formula.Cbrt && p.sign(node.Args[0]) > 0:
		return p.power(factor(0), big.NewRat(1, 3)).value()
	case op == formula.Abs:
		return p.absolutePower(factor(0), one).value()
	case op == formula.Pow:
		return p.pow(factor(0), factor(1)).value()
	case op == formula.Exp:
		return p.exp(args[0]).value()
	case op == formula.Log:
		of := factor(0)
		log := p.atom("log "+of.value().String(), p.sign(id))
		log.logOf = &of
		return log.value()
	case op == formula.Sin:
		cosine := p.atom(p.name(formula.Node{Op: formula.Cos}, args), unknownSign).value()
		sine := p.atom(p.name(node, args), p.sign(id))
		sine.degree, sine.definition = 2, p.difference(constant(one), p.product(cosine, cosine))
		return sine.value()
	}
	return p.atom(p.name(node, args), p.sign(id)).value()
}

// name spells an operation on some values.
func (p *prover) name(node formula.Node, args []polynomial) string {
	if node.Op == formula.Activation {
		return fmt.Sprint(node.Op, " ", node.Activation, args)
	}
	if node.Op == formula.Limit {
		return fmt.Sprint(node.Op, " ", node.Removable, args)
	}
	return fmt.Sprint(node.Op, args)
}

// collect adds weight times a sum to dst. It goes straight through the sums within, so that a long chain takes linear work.
// One that it meets again is given a value, so that shared sums do not take exponential work.
func (p *prover) collect(dst polynomial, weight *big.Rat, sum formula.Node) {
	weights := map[formula.Op][]float64{formula.Add: {1, 1}, formula.Sub: {1, -1}, formula.Neg: {-1}, formula.Sum: sum.Weights}[sum.Op]
	p.add(dst, weight, constant(new(big.Rat).SetFloat64(sum.Offset)))
	for k, id := range sum.Args {
		share := new(big.Rat).SetFloat64(weights[k])
		share.Mul(share, weight)
		arg := p.problem.Graph.Nodes[id]
		if (arg.Op == formula.Add || arg.Op == formula.Sub) && !p.summed[id] && p.charge(share) {
			p.summed[id] = true
			p.descend()
			p.collect(dst, share, arg)
			p.ascend()
		} else {
			p.add(dst, share, p.value(id))
		}
	}
}

// sign returns 1 for a term that is known to be nowhere negative, −1 for one that is nowhere positive, or else unknownSign.
func (p *prover) sign(id formula.ID) int {
	switch x := p.ranges.Of(id); {
	case x.Lo >= 0:
		return 1
	case x.Hi <= 0:
		return -1
	}
	return unknownSign
}
