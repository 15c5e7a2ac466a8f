package structural

import (
	"cmp"
	"fmt"
	"math"
	"math/big"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
)

// lowerMonomial builds a product of powers as the planner advises, however it is bracketed. It returns nil if there is no plan,
// or if the checker would not see that the plan gives the term.
func (l *lowering) lowerMonomial(id formula.ID) *node {
	constant, factors := l.powersIn(id)
	if len(factors) < 2 || len(factors) > maxPlannedFactors {
		return nil
	}
	if l.pieces == nil {
		l.pieces = map[string]*node{}
	}
	m := &monomialLowering{lowering: l}
	m.planner = newPlanner(factors, l.accuracyOf(len(factors)), m.special)
	whole := m.recipeOf(m.whole())
	if whole == impossible || l.agrees(id, inOrder) {
		return nil
	}
	planned := m.termOf(m.whole(), whole)
	scaled := l.multiply(append(constant, planned)...)
	if scaled != id && !equality.Proves(l.problem, l.ranges, id, scaled) {
		return nil
	}
	n := m.build(m.whole(), whole)
	if len(constant) > 0 {
		n = l.equate(scaled, l.Value(l.multiply(constant...)), n, byAlgebra(planned))
	}
	return l.equate(id, 1, n, byIdentity(scaled))
}

// accuracyOf guesses the error that each node of a monomial may make, as a share of its size. The plan depends on it only a little.
func (l *lowering) accuracyOf(factors int) float64 {
	const coarsest, finest, negligiblePart = 1e-2, 1e-12, 100
	share := negligiblePart * l.negligible / l.ranges.Of(l.problem.Outputs[0]).Mag()
	if !(share > finest) {
		share = math.Sqrt(coarsest * finest) // the output's range is not known yet
	}
	return min(share, coarsest) / float64(factors-1)
}

// powersIn splits a product into its constants, and powers of terms with different bases.
func (r *rangeFinder) powersIn(whole formula.ID) (constant []formula.ID, factors []factor) {
	var walk func(id formula.ID, exponent *big.Rat)
	walk = func(id formula.ID, exponent *big.Rat) {
		n := r.Nodes[id]
		times := func(by *big.Rat) *big.Rat { return new(big.Rat).Mul(exponent, by) }
		// Below a root, a product comes apart only if no part is negative.
		splits := func() bool {
			return exponent.IsInt() || !slices.ContainsFunc(n.Args, func(arg formula.ID) bool { return !(r.ranges.Of(arg).Lo >= 0) })
		}
		switch {
		case n.Constant:
			constant = append(constant, r.raised(id, exponent))
		case id != whole && (r.degree(id) > maxDegree || r.isReserved(id) && !r.isMulOrDiv(id)) || formula.BitLen(exponent) > maxExponentBits:
			factors = append(factors, factor{term: id, exponent: exponent})
		case n.Op == formula.Neg && exponent.IsInt():
			walk(r.Integer(-1), exponent)
			walk(n.Args[0], exponent)
		case n.Op == formula.Mul && splits():
			walk(n.Args[0], exponent)
			walk(n.Args[1], exponent)
		case n.Op == formula.Div && splits():
			walk(n.Args[0], exponent)
			walk(n.Args[1], times(big.NewRat(-1, 1)))
		case n.Op == formula.Power && splits():
			walk(n.Args[0], times(n.Value))
		case n.Op == formula.Sqrt:
			walk(n.Args[0], times(big.NewRat(1, 2)))
		default:
			factors = append(factors, factor{term: id, exponent: exponent})
		}
	}
	walk(whole, big.NewRat(1, 1))
	factors = r.merged(factors)
	if len(factors) > maxPlannedFactors {
		return constant, factors
	}
	for k := range factors {
		f := &factors[k]
		f.span = r.withSign(f.term)
		if f.span.Hi < 0 && f.exponent.IsInt() { // so that it can be a divisor
			constant = append(constant, r.raised(r.Integer(-1), f.exponent))
			f.term, f.span = r.Apply(formula.Neg, f.term), f.span.Neg()
		}
		_, parts := r.flatten(f.term)
		f.needsBlock = slices.ContainsFunc(parts, func(p part) bool { return p.term != r.base(p.term) }) && r.base(f.term) != f.term
	}
	return constant, factors
}

// maxExponentBits keeps a tower of powers from being taken apart without end.
const maxExponentBits = 128

// merged adds the exponents of equal terms, and multiplies together the factors that have one base, since they can share a block.
func (t *terms) merged(factors []factor) (merged []factor) {
	slices.SortStableFunc(factors, func(a, b factor) int {
		return cmp.Or(cmp.Compare(t.base(a.term), t.base(b.term)), cmp.Compare(a.term, b.term))
	})
	var distinct []factor
	for _, f := range factors {
		if last := len(distinct) - 1; last >= 0 && distinct[last].term == f.term {
			distinct[last].exponent = new(big.Rat).Add(distinct[last].exponent, f.exponent)
		} else {
			distinct = append(distinct, f)
		}
	}
	for _, f := range distinct {
		switch last := len(merged) - 1; {
		case f.exponent.Sign() == 0:
		case last >= 0 && t.base(merged[last].term) == t.base(f.term):
			product := t.multiply(t.raised(merged[last].term, merged[last].exponent), t.raised(f.term, f.exponent))
			merged[last] = factor{term: product, exponent: big.NewRat(1, 1)}
		default:
			merged = append(merged, f)
		}
	}
	return merged
}

// raised returns a power of a term, which is the term itself for an exponent of 1.
func (t *terms) raised(id formula.ID, exponent *big.Rat) formula.ID {
	if exponent.Cmp(big.NewRat(1, 1)) == 0 {
		return id
	}
	return t.Power(id, exponent)
}

// monomialLowering turns a planner's recipes into terms and nodes.
type monomialLowering struct {
	*lowering
	*planner
}

// key spells a piece, so that another monomial can find its node.
func (m *monomialLowering) key(of piece) (key string) {
	for _, f := range m.powers(of) {
		key += fmt.Sprint(f.term, "^", f.exponent, " ")
	}
	return key
}

// asWritten returns a piece as a plain product of powers.
func (m *monomialLowering) asWritten(of piece) formula.ID {
	var powers []formula.ID
	for _, f := range m.powers(of) {
		powers = append(powers, m.raised(f.term, f.exponent))
	}
	return m.multiply(powers...)
}

func (m *monomialLowering) special(of piece) join {
	const maxHomogeneous = 3 // factors; with more it is rare, and the search is slow
	switch {
	case len(m.pieces) > 0 && m.pieces[m.key(of)] != nil:
		return asBuilt
	case of.exponent == 0 && of != m.whole() && bits.OnesCount(of.set) <= maxHomogeneous && m.projectionOf(m.asWritten(of)) != nil:
		return asPerspective
	}
	return asFactor
}

// operands returns the recipes that a recipe reads, in the order a, b, w. Those that it lacks are nil.
func (m *monomialLowering) operands(r *recipe) (recipes [3]*recipe) {
	for k, of := range []piece{r.a, r.b, r.w} {
		switch {
		case of.set == 0:
		case r.join == asPower:
			recipes[k] = m.joinedRecipe(of)
		default:
			recipes[k] = m.recipeOf(of)
		}
	}
	return recipes
}

// termOf returns the term that a recipe computes.
func (m *monomialLowering) termOf(of piece, r *recipe) formula.ID {
	operands := m.operands(r)
	a := func() formula.ID { return m.termOf(r.a, operands[0]) }
	b := func() formula.ID { return m.termOf(r.b, operands[1]) }
	w := func() formula.ID { return m.termOf(r.w, operands[2]) }
	switch r.join {
	case asProduct:
		return m.multiply(a(), b())
	case asQuotient:
		if r.b.set == 0 {
			return m.Apply(formula.Div, a(), w())
		}
		return m.Apply(formula.Div, m.multiply(a(), b()), w())
	case asSquareOver:
		return squareOver(m.Graph, a(), w())
	case asRoot:
		return m.Apply(formula.Sqrt, m.multiply(a(), b()))
	case asPower:
		return m.Power(a(), new(big.Rat).Quo(m.exponents[of.exponent], m.exponents[r.a.exponent]))
	case asBuilt:
		return m.pieces[m.key(of)].term
	}
	return m.asWritten(of)
}

// build returns the node of a recipe's term.
func (m *monomialLowering) build(of piece, r *recipe) *node {
	term := m.termOf(of, r)
	if n := m.lowered[term]; n != nil {
		return n
	}
	var args [3]*node
	for k, operand := range m.operands(r) {
		if operand != nil {
			args[k] = m.build([]piece{r.a, r.b, r.w}[k], operand)
		}
	}
	a, b, w := args[0], args[1], args[2]
	var n *node
	if r.join != asFactor && r.join != asPower {
		m.bases[term] = term
	}
	switch r.join {
	case asProduct:
		n = m.lowering.product(a, b)
	case asQuotient:
		n = m.lowering.quotient(a, b, w)
	case asSquareOver:
		n = m.lowering.squareOver(a, w)
	case asRoot:
		n = m.perspectiveIn(term, a.term, b.term)
	case asPower:
		n = m.lowerFunction(term, a.term)
	case asPerspective:
		n = m.lowering.perspective(term, m.projectionOf(term))
	default:
		n = m.lower(term)
	}
	m.lowered[term] = n
	if r.join != asFactor {
		m.pieces[m.key(of)] = n
	}
	return n
}
