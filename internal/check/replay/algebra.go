package replay

import (
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// monomial is a product of atoms: their IDs as four bytes each, in rising order, repeated by their powers.
type monomial string

// polynomial gives each monomial's coefficient.
type polynomial map[monomial]interval.Interval

const (
	atomBytes = 4 // in a monomial

	// The limits on one algebra step, so that a short witness cannot ask for much time or memory.
	maxDegree       = 1024
	maxProducts     = 2_000_000
	maxNesting      = 10_000 // of products within one another, which take stack
	bytesPerProduct = 32     // a long monomial counts as one more product for each so many bytes
)

// algebra derives term = form + r by expanding their difference, and bounding what does not cancel by its range.
func (s *pass) algebra(step *witness.AlgebraStep) error {
	f := s.form(step.Form)
	e := &expander{pass: s, done: map[formula.ID]polynomial{}}
	for _, id := range s.ids(step.Atoms) {
		e.done[id] = atom(id)
	}
	for _, split := range step.Splits {
		if err := e.split(s.ids(split)); err != nil {
			return err
		}
	}
	difference := polynomial{"": f.rest.Neg()}
	for _, term := range f.minus(s.terms[step.Term]).terms {
		e.add(difference, term.Weight.Neg(), e.expand(term.ID))
	}
	if e.work > maxProducts {
		return errors.New("the polynomial is too large")
	}
	if len(s.witness.Comparisons) > 0 {
		// What is left of one of the form's own terms joins its weight. It then stays in proportion, as a relative tolerance needs.
		for k, term := range f.terms {
			f.terms[k].Weight = term.Weight.Add(difference[monomialOf(term.ID)])
			delete(difference, monomialOf(term.ID))
		}
	}
	for _, m := range slices.Sorted(maps.Keys(difference)) {
		bound := difference[m]
		for ; m != ""; m = m[atomBytes:] {
			id := formula.ID(binary.BigEndian.Uint32([]byte(m[:atomBytes])))
			bound = bound.Mul(s.ranges.Of(id))
		}
		f.rest = f.rest.Add(bound)
	}
	s.learn(s.terms[step.Term], f)
	return nil
}

func atom(id formula.ID) polynomial {
	return polynomial{monomialOf(id): interval.One}
}

func monomialOf(atom formula.ID) monomial {
	return monomial(binary.BigEndian.AppendUint32(nil, uint32(atom)))
}

// expander multiplies terms out, and remembers each result.
type expander struct {
	*pass
	done  map[formula.ID]polynomial
	work  int
	depth int
}

func (e *expander) add(dst polynomial, weight interval.Interval, p polynomial) {
	for m, c := range p {
		if !e.charge(m) {
			return
		}
		dst[m] = dst[m].Add(c.Mul(weight))
	}
}

// charge counts the work of one monomial. Once it reports false, the expansion is incomplete and the step is an error.
func (e *expander) charge(m monomial) bool {
	e.work += 1 + len(m)/bytesPerProduct
	if len(m) > atomBytes*maxDegree {
		e.work = maxProducts + 1
	}
	return e.work <= maxProducts
}

func (e *expander) multiply(p, q polynomial) polynomial {
	product := polynomial{}
	if e.work+len(p)*len(q) > maxProducts {
		e.work = maxProducts + 1
		return product
	}
	for _, left := range slices.Sorted(maps.Keys(p)) {
		for b, c := range q {
			var merged []byte
			a := left
			for a != "" && b != "" {
				if b[:atomBytes] < a[:atomBytes] {
					a, b = b, a
				}
				merged = append(merged, a[:atomBytes]...)
				a = a[atomBytes:]
			}
			m := monomial(merged) + a + b
			if !e.charge(m) {
				return product
			}
			product[m] = product[m].Add(p[left].Mul(c))
		}
	}
	return product
}

// split takes the first exponential as a product of the others: exp(c) = exp(c − Σ aₖ)·Π exp(aₖ).
func (e *expander) split(exponentials []formula.ID) error {
	var excess form
	product := polynomial{"": interval.One}
	for k, id := range exponentials {
		if e.graph.Nodes[id].Op != formula.Exp {
			return errors.New("it splits a term that is not an exponential")
		}
		if exponent := e.graph.Nodes[id].Args[0]; k == 0 {
			excess = single(exponent)
		} else {
			excess = excess.minus(exponent)
			product = e.multiply(product, atom(id))
		}
	}
	e.done[exponentials[0]] = e.multiply(product, polynomial{"": e.reduce(excess, false).Exp()})
	return nil
}

func (e *expander) expand(id formula.ID) polynomial {
	p, ok := e.done[id]
	if !ok && e.depth >= maxNesting {
		e.work = maxProducts + 1
	} else if !ok {
		e.depth++
		p = e.expandNode(id)
		e.depth--
		e.done[id] = p
	}
	return p
}

// expandLinear expands a linear term without writing out its partial sums, which would take quadratic work.
func (e *expander) expandLinear(id formula.ID) polynomial {
	result := polynomial{}
	weights := map[formula.ID]interval.Interval{id: interval.One}
	isExpanded := func(id formula.ID) bool { return e.done[id] != nil }
	for link := range e.ranges.LinearChain(id, isExpanded) {
		if !e.charge("") {
			break
		}
		weight := weights[link.ID]
		if link.IsLeaf {
			e.add(result, weight, e.expand(link.ID))
			continue
		}
		result[""] = result[""].Add(link.Offset.Mul(weight))
		e.work += len(link.Terms)
		for _, term := range link.Terms {
			weights[term.ID] = weights[term.ID].Add(term.Weight.Mul(weight))
		}
	}
	return result
}

// expandNode knows sums, products, whole powers, a/b = a·b⁻¹, and max(a, b) = b + max(a−b, 0) = a + b − min(a, b).
// Any other term is an atom, and so is b⁻¹ or max(a−b, 0) if the witness holds no such term.
func (e *expander) expandNode(id formula.ID) polynomial {
	node, result := &e.graph.Nodes[id], polynomial{}
	switch {
	case node.Constant:
		return polynomial{"": e.ranges.Of(id)}
	case e.graph.IsLinear(id):
		return e.expandLinear(id)
	case node.Op == formula.Mul:
		return e.multiply(e.expand(node.Args[0]), e.expand(node.Args[1]))
	case node.Op == formula.Div:
		if inverse, ok := e.graph.FindReciprocal(node.Args[1]); ok {
			return e.multiply(e.expand(node.Args[0]), e.expand(inverse))
		}
	case node.Op == formula.Power:
		if n, whole := formula.SmallInteger(node.Value); whole && n >= 0 && n <= maxDegree {
			result[""] = interval.One
			for range n {
				result = e.multiply(result, e.expand(node.Args[0]))
			}
			return result
		}
	case node.Op == formula.Max || node.Op == formula.Min:
		if excess, ok := e.graph.FindExcess(node.Args[0], node.Args[1]); ok {
			base, sign := node.Args[1], interval.One
			if node.Op == formula.Min {
				base, sign = node.Args[0], sign.Neg()
			}
			e.add(result, interval.One, e.expand(base))
			e.add(result, sign, atom(excess))
			return result
		}
	}
	return atom(id)
}
