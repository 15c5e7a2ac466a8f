package derive

import (
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// These rewrite to 0 what is left of a difference when algebra is done with it. Each reports whether it has.

// cancelIndicators takes a sum that would be 0 if no node were, and searches to show that none is.
func (p *prover) cancelIndicators(r *Rewriting) bool {
	var plain []Polynomial
	var indicated []ID
	for _, m := range r.Value {
		product := kernel.Constant(m.Coefficient)
		for _, f := range m.Factors {
			if f.Polynomial().Equal(kernel.Indicator(f.Node)) {
				indicated = append(indicated, f.Node)
			} else {
				product = product.Times(f.Polynomial())
			}
		}
		plain = append(plain, product)
	}
	if len(kernel.Sum(plain...)) > 0 {
		return false
	}
	for _, n := range indicated {
		p.showNonzero(n)
	}
	p.dropIndicators(r)
	return len(r.Value) == 0
}

// cancelLogarithms takes a sum of logarithms, and shows that its exponential is that of 0.
func (p *prover) cancelLogarithms(r *Rewriting) bool {
	isLogarithm := func(m Monomial) bool {
		n, plain := m.Plain()
		return plain && p.Nodes[n].Op == kernel.Ln
	}
	if p.inExponent || !slices.ContainsFunc(r.Value, isLogarithm) {
		return false
	}
	p.inExponent = true
	defer func() { p.inExponent = false }()
	sum, zero := p.NodeOf(r.Value), p.NodeOf(nil)
	left, right := p.Apply(kernel.Exp, sum), p.Apply(kernel.Exp, zero)
	e, equal := p.equal(left, right)
	if !equal {
		return false
	}
	left, right = p.Apply(kernel.Ln, left), p.Apply(kernel.Ln, right)
	_, leftIsSum, _ := p.Inverse(left)
	_, rightIsZero, _ := p.Inverse(right)
	r.Plus(p.Definition(sum)).Plus(leftIsSum).Minus(p.Congruent(left, right, kernel.One, []Equation{e}))
	r.Minus(rightIsZero).Minus(p.Definition(zero))
	return true
}

// cancelAngles takes a sum of arc tangents and right angles, which covers the spellings of atan2.
// Algebra shows that the sum is a multiple of π, and a rough search that it is less than π in size.
func (p *prover) cancelAngles(r *Rewriting) bool {
	const belowPi, maxCells = 3, 500
	turns, found := p.turnsOf(r.Value)
	if !found {
		return false
	}
	rise, zero := p.NodeOf(p.Rise(turns)), p.NodeOf(nil)
	e, level := p.equal(rise, zero)
	sum := p.NodeOf(r.Value)
	aim, inputs := interval.Symmetric(belowPi), p.inputsOf(sum)
	if level && !aim.Encloses(p.refresh(sum)) && len(inputs) > 0 {
		p.search(p.searchOf(sum, inputs, nil), nil, []interval.Interval{aim}, maxCells)
	}
	if !level || !aim.Encloses(p.Range(sum)) {
		return false
	}
	riseIsZero := p.Conclude(kernel.Rewrite(nil).Minus(e).Minus(p.Definition(zero)).Plus(p.Definition(rise)))
	r.Plus(p.Definition(sum)).Minus(p.Angles(sum, turns, riseIsZero))
	return true
}

// turnsOf writes a polynomial as a sum of a few turns.
func (p *prover) turnsOf(sum Polynomial) (turns []kernel.Turn, found bool) {
	const mostRepeats = 4
	for _, m := range sum {
		n, plain := m.Plain()
		count := m.Coefficient
		if plain && p.Nodes[n].Op == kernel.Pi {
			count = m.Polynomial().Scale(kernel.Whole(2))[0].Coefficient
		} else if !plain || p.Nodes[n].Op != kernel.Atan {
			return nil, false
		}
		if !count.IsInt() || size(count) > mostRepeats {
			return nil, false
		}
		turns = append(turns, slices.Repeat([]kernel.Turn{{Node: n, Added: count.Sign() > 0}}, int(size(count)))...)
	}
	return turns, len(sum) > 1
}
