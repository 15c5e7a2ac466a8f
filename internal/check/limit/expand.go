package limit

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// This file proposes the T′ of the rule. Nothing in it is trusted.
//
// Given an equation pivot = value, let u be the difference of its sides, and call the set where u = 0 the place. Each term is
// written exactly as a sum of products uᵖ·(log|u|)ᵐ·R, where R is finite at the place. The power p is the product's order.
// The key step takes u out of a term that vanishes at the place. It works on the term's rise, which is the term less its value
// at the place, and goes from the inside out:
//
//	rise of a·b  = (rise of a)·b + a₀·(rise of b)
//	rise of f(a) = (rise of a)·f[a₀, a]
//
// Here a₀ is the value of a at the place, and f[a₀, a] a divided difference. If what is left still vanishes, the step is repeated.
// So sin x = x·sin[0, x], and x − sin x = −x³·sin[0, 0, 0, x]. The powers of u then cancel in a quotient. A term has a limit
// if no product is left with a negative order, or with a logarithm and the order 0.

// expansion expands terms about one place.
type expansion struct {
	*taker
	equation
	u, size formula.ID // size is |u|, which is u itself if that is not negative
	rising  *big.Rat   // the pivot is its value plus this multiple of u, which is ±1

	// The logarithm in a sum of products is that of this product, whose order is 1. Keeping the formula's own makes T′ simpler.
	logOf     *product
	logOfTerm formula.ID

	values   map[formula.ID]formula.ID
	rises    map[formula.ID]product
	expanded map[formula.ID]byLogs
	depth    int
	failed   bool // the present proposal has met something that it cannot expand
}

// byLogs is a sum: entry m is multiplied by the m-th power of the logarithm.
type byLogs []product

// singular stands for the value at the place of a term that has none.
const singular formula.ID = -1

const (
	maxDepth = 400 // of terms within one another, which also ends the repeated steps on a term that is 0 throughout
	maxPower = 64  // a higher one is not multiplied out
)

func (t *taker) newExpansion(at equation) *expansion {
	e := &expansion{taker: t, equation: at, u: t.minus(at.pivot, at.value), rising: one, values: map[formula.ID]formula.ID{}}
	if opposite := t.minus(at.value, at.pivot); !t.isNonnegative(e.u) && t.isNonnegative(opposite) {
		e.u, e.rising = opposite, minusOne
	}
	e.size = t.abs(e.u)
	return e
}

func (t *taker) abs(id formula.ID) formula.ID {
	if t.isNonnegative(id) {
		return id
	}
	return t.Apply(formula.Abs, id)
}

// propose returns a term that is finite at the place, for one that is not.
func (e *expansion) propose(id formula.ID) (formula.ID, bool) {
	if e.valueOf(id) != singular {
		return id, false
	}
	e.rises, e.expanded, e.logOf, e.failed = map[formula.ID]product{}, map[formula.ID]byLogs{}, nil, false
	other := e.finite(e.expand(id))
	return other, !e.failed && e.valueOf(other) != singular
}

func (e *expansion) fail() product {
	e.failed = true
	return number(one)
}

// valueOf returns a term's value at the place, as a term, or singular. That is the term itself if it does not read the pivot.
func (e *expansion) valueOf(id formula.ID) formula.ID {
	if id == e.pivot {
		return e.value
	}
	value, known := e.values[id]
	if known {
		return value
	}
	value = singular
	if all(e.Nodes[id].Args, func(arg formula.ID) bool { return e.valueOf(arg) != singular }) {
		value = e.onArgs(id, e.valueOf)
	}
	if value != singular && value != id {
		value = e.simplified(value)
	}
	e.values[id] = value
	return value
}

// simplified returns the number that a term seems to be, or singular if it seems to be nowhere defined, or else the term.
func (e *expansion) simplified(id formula.ID) formula.ID {
	node, _, y := e.operation(id)
	if edge, ok := e.edgeOf(id); ok && node.Domain().Rule != formula.Closed && e.isNumber(e.guessed(edge), 0) {
		return singular
	}
	if node.Op == formula.Power && node.Value.Sign() == 0 && e.isNumber(y, 0) {
		return singular // this was a term to the power of another, and both vanish
	}
	if f, isDifference := node.Removable.(*formula.Difference); isDifference {
		id = e.differenceAt(id, f, y)
	}
	return e.guessed(id)
}

// differenceAt returns a divided difference at a constant in plain operations, so that its exact value shows.
func (e *expansion) differenceAt(id formula.ID, f *formula.Difference, x formula.ID) formula.ID {
	if knot, isExact := e.prover.Exact(x); isExact {
		if values, ok := e.atKnots(f.Of, formula.SortKnots(append(slices.Clone(f.Knots), knot))); ok {
			return values[len(values)-1]
		}
	}
	return id
}

func (t *taker) guessed(id formula.ID) formula.ID {
	if value, isExact := t.prover.Exact(id); isExact {
		return t.Knot(value)
	}
	if value, ok := t.seemingValue(id); ok {
		return t.Knot(value)
	}
	return id
}

// order returns the power of u in a product.
func (e *expansion) order(p product) *big.Rat {
	if e.size == e.u {
		return p.exponent(e.u)
	}
	return new(big.Rat).Add(p.exponent(e.u), p.exponent(e.size))
}

func (e *expansion) isOfU(id formula.ID) bool { return id == e.u || id == e.size }

// finite writes a sum of products as a term. It fails if one of them has no limit at the place.
func (e *expansion) finite(sum byLogs) formula.ID {
	total := e.Integer(0)
	for logs, p := range sum {
		if p.isZero() {
			continue
		}
		if logs > 0 {
			p = e.withLogs(p, logs)
		}
		total = e.plus(total, e.groupedTerm(e.withoutPole(p)))
	}
	return total
}

// withoutPole rewrites the powers of u and |u| in a product so that neither is negative.
func (e *expansion) withoutPole(p product) product {
	_, rest := p.split(e.isOfU)
	order, ofU := e.order(p), p.exponent(e.u)
	switch {
	case order.Sign() < 0:
	case e.size == e.u || ofU.Sign() >= 0 && p.exponent(e.size).Sign() >= 0:
		return p
	case ofU.Num().Bit(0) == 0:
		return rest.times(powerOf(e.size, order))
	case order.Cmp(one) >= 0:
		return rest.times(powerOf(e.u, one)).times(powerOf(e.size, new(big.Rat).Sub(order, one)))
	}
	return e.fail()
}

// withLogs returns p times a power of the logarithm. With w for the logarithm's argument, that is wᵖ·(log|w|)ᵐ, times p/wᵖ.
func (e *expansion) withLogs(p product, logs int) product {
	order := e.order(p)
	if e.size != e.u && p.exponent(e.u).Num().Bit(0) == 1 && order.Cmp(one) > 0 {
		order = one // the sign of u must stay, and only a whole power keeps it
	}
	f := formula.NewPowerLog(order, logs)
	if f == nil {
		return e.fail()
	}
	w, product := e.logOfTerm, *e.logOf
	if e.size != e.u && p.exponent(e.u).Num().Bit(0) == 0 {
		w, product = e.abs(w), e.absolute(product)
	}
	return p.times(e.raised(product, new(big.Rat).Neg(order))).times(e.asFactor(e.Limit(f, w)))
}

// absolute returns |p|.
func (e *expansion) absolute(p product) product {
	_, rest := p.split(e.isOfU)
	result := number(new(big.Rat).Abs(rest.coefficient)).times(powerOf(e.size, e.order(p)))
	for _, id := range rest.factors() {
		result = result.times(powerOf(e.abs(id), rest.powers[id]))
	}
	return result
}

// raised returns pʳ. For a fraction r, p must not be negative.
func (e *expansion) raised(p product, r *big.Rat) product {
	if p.isZero() {
		return e.fail()
	}
	if !r.IsInt() {
		p = e.absolute(p)
	}
	result := e.asFactor(e.exactly(e.Apply(formula.Pow, e.Number(p.coefficient), e.Number(r))))
	if p.coefficient.Cmp(one) == 0 {
		result = number(one)
	}
	for id, exponent := range p.powers {
		result = result.times(powerOf(id, new(big.Rat).Mul(exponent, r)))
	}
	return result
}

// enter counts a level of depth, and reports whether to go on. It is paired with leave.
func (e *expansion) enter() bool {
	e.depth++
	e.failed = e.failed || e.depth > maxDepth || !e.spend()
	return !e.failed
}

func (e *expansion) leave() { e.depth-- }

// factored is expand, for a term that has no logarithm.
func (e *expansion) factored(id formula.ID) product {
	sum := e.expand(id)
	if len(sum) > 1 {
		return e.fail()
	}
	return sum[0]
}

// expand writes a term as a sum of products.
func (e *expansion) expand(id formula.ID) byLogs {
	defer e.leave()
	if !e.enter() {
		return byLogs{number(one)}
	}
	if e.expanded[id] == nil {
		e.expanded[id] = e.expandOperation(id)
	}
	return e.expanded[id]
}

func (e *expansion) expandOperation(id formula.ID) byLogs {
	value := e.valueOf(id)
	node, x, y := e.operation(id)
	exponent := map[formula.Op]*big.Rat{formula.Power: node.Value, formula.Sqrt: big.NewRat(1, 2), formula.Cbrt: big.NewRat(1, 3)}[node.Op]
	switch op := node.Op; {
	case op == formula.Power && exponent.Cmp(one) == 0:
		return e.expand(x)
	case value == id || value != singular && !e.isNumber(value, 0):
		return byLogs{e.asFactor(id)}
	case id == e.pivot:
		return byLogs{e.rise(id)}
	case op == formula.Neg:
		return e.multiply(byLogs{number(minusOne)}, e.expand(x))
	case op == formula.Mul:
		return e.multiply(e.expand(x), e.expand(y))
	case op == formula.Div:
		return e.multiply(e.expand(x), byLogs{e.raised(e.factored(y), minusOne)})
	case op == formula.Abs:
		return byLogs{e.absolute(e.factored(x))}
	case exponent != nil && len(e.expand(x)) == 1:
		return byLogs{e.raised(e.factored(x), exponent)}
	case exponent != nil && isSmallWhole(exponent):
		return e.expand(e.multipliedOut(x, exponent))
	case value != singular:
		return byLogs{e.rise(id)}
	case op == formula.Add:
		return e.addAll(e.expand(x), e.expand(y))
	case op == formula.Sub:
		return e.addAll(e.expand(x), e.expand(e.Apply(formula.Neg, y)))
	case op == formula.Tan:
		return e.expand(e.Apply(formula.Div, e.Apply(formula.Sin, x), e.Apply(formula.Cos, x)))
	case op == formula.Log:
		return e.logarithm(x)
	case op == formula.Log1p:
		return e.logarithm(e.Apply(formula.Add, e.Integer(1), x))
	case op == formula.Pow:
		return byLogs{e.asFactor(e.Apply(formula.Exp, e.finite(e.expand(e.Apply(formula.Mul, y, e.Apply(formula.Log, x))))))}
	}
	return byLogs{e.fail()}
}

func isSmallWhole(r *big.Rat) bool {
	n, whole := formula.SmallInteger(r)
	return whole && 0 < n && n <= maxPower
}

// multipliedOut returns xⁿ as x·xⁿ⁻¹, for a small whole n.
func (e *expansion) multipliedOut(x formula.ID, n *big.Rat) formula.ID {
	if n.Cmp(one) == 0 {
		return x
	}
	return e.Apply(formula.Mul, x, e.Power(x, new(big.Rat).Sub(n, one))) // x·x would become x² again
}

// logarithm expands log x. If x has the order q, that is q·log|w| + log|x/w^q|.
func (e *expansion) logarithm(x formula.ID) byLogs {
	p := e.factored(x)
	order := e.order(p)
	if p.isZero() {
		return byLogs{e.fail()}
	}
	if e.logOf == nil && order.Cmp(one) == 0 && e.size == e.u {
		e.logOf, e.logOfTerm = &p, x
	} else if e.logOf == nil {
		u := powerOf(e.u, one)
		e.logOf, e.logOfTerm = &u, e.u
	}
	rest := e.absolute(p).times(e.raised(e.absolute(*e.logOf), new(big.Rat).Neg(order)))
	log := e.guessed(e.Apply(formula.Log, e.term(rest)))
	return byLogs{e.factored(log), number(order)}
}

func (e *expansion) multiply(a, b byLogs) byLogs {
	result := byLogs{number(zero)}
	for i, p := range a {
		row := slices.Repeat(byLogs{number(zero)}, i)
		for _, q := range b {
			row = append(row, p.times(q))
		}
		result = e.addAll(result, row)
	}
	if len(result) > maxPower {
		return byLogs{e.fail()}
	}
	return result
}

func (e *expansion) addAll(a, b byLogs) byLogs {
	if len(a) < len(b) {
		a, b = b, a
	}
	sum := slices.Clone(a)
	for m, p := range b {
		sum[m] = e.add(sum[m], p)
	}
	for len(sum) > 1 && sum[len(sum)-1].isZero() {
		sum = sum[:len(sum)-1]
	}
	return sum
}

// add returns p + q. It takes out the lower power of u and the factors that both have, and then expands the sum that is left.
func (e *expansion) add(p, q product) product {
	switch {
	case p.isZero():
		return q
	case q.isZero():
		return p
	case e.order(q).Cmp(e.order(p)) < 0:
		p, q = q, p
	}
	common, _ := p.split(func(id formula.ID) bool { return e.isOfU(id) || p.exponent(id).Cmp(q.exponent(id)) == 0 })
	part := func(p product) formula.ID { return e.term(e.withoutPole(p.times(common.inverse()))) }
	return common.times(e.factored(e.guessed(e.Apply(formula.Add, part(p), part(q)))))
}

// rise returns a term less its value at the place, which must be finite.
func (e *expansion) rise(id formula.ID) product {
	defer e.leave()
	if !e.enter() {
		return number(one)
	}
	if _, known := e.rises[id]; !known {
		e.rises[id] = e.riseOfOperation(id)
	}
	return e.rises[id]
}

func (e *expansion) riseOfOperation(id formula.ID) product {
	value := e.valueOf(id)
	node, x, y := e.operation(id)
	isRoot := slices.Contains([]formula.Op{formula.Power, formula.Sqrt, formula.Cbrt, formula.Abs}, node.Op)
	switch op := node.Op; {
	case id == e.pivot:
		return number(e.rising).times(powerOf(e.u, one))
	case value == id:
		return number(zero)
	case value == singular:
		return e.fail()
	case e.isNumber(value, 0) && (isRoot || op == formula.Mul || op == formula.Div):
		return e.factored(id)
	case op == formula.Neg:
		return e.rise(x).times(number(minusOne))
	case op == formula.Add:
		return e.add(e.rise(x), e.rise(y))
	case op == formula.Sub:
		return e.add(e.rise(x), e.rise(y).times(number(minusOne)))
	case op == formula.Mul:
		return e.add(e.rise(x).times(e.factored(y)), e.asFactor(e.valueOf(x)).times(e.rise(y)))
	case op == formula.Div: // a/b − a₀/b₀ = (rise of a − (a₀/b₀)·rise of b)/b
		return e.add(e.rise(x), e.rise(y).times(e.asFactor(value)).times(number(minusOne))).times(e.raised(e.asFactor(y), minusOne))
	case op == formula.Pow:
		return e.rise(e.PowByLog(x, y))
	case len(node.Args) != 1:
		return e.fail()
	}
	return e.riseOfFunction(id, node, x)
}

// riseOfFunction returns the rise of a term f(x). If x is no simple number at the place, f must have a law that moves x to one.
func (e *expansion) riseOfFunction(id formula.ID, f formula.Node, x formula.ID) product {
	at := e.valueOf(x)
	knot, isExact := e.prover.Exact(at)
	scaled := func(change formula.ID) product { return e.asFactor(e.valueOf(id)).times(e.rise(change)) }
	switch op := f.Op; {
	case op == formula.Power && isSmallWhole(f.Value) && (!isExact || f.Value.Cmp(big.NewRat(2, 1)) <= 0):
		return e.rise(e.multipliedOut(x, f.Value))
	case op == formula.Power && f.Value.Sign() < 0 && f.Value.IsInt():
		return e.rise(e.Apply(formula.Div, e.Integer(1), e.Power(x, new(big.Rat).Neg(f.Value))))
	case op == formula.Abs && e.isNonnegative(x):
		return e.rise(x)
	case isExact:
		knots := []formula.Knot{knot}
		if inner, isDifference := f.Removable.(*formula.Difference); isDifference {
			f, knots = inner.Of, append(knots, inner.Knots...)
		}
		if difference := formula.NewDifference(f, knots); difference != nil {
			return e.rise(x).times(e.factored(e.Limit(difference, x)))
		}
	case op == formula.Exp:
		return scaled(e.Rebuild(f, e.minus(x, at)))
	case op == formula.Log:
		return e.rise(e.Rebuild(f, e.Apply(formula.Div, x, at)))
	case op == formula.Power || op == formula.Sqrt:
		return scaled(e.Rebuild(f, e.Apply(formula.Div, x, at)))
	}
	return e.fail()
}
