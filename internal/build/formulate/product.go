package formulate

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
)

// factorRoom is the share of what is left of a tolerance that the factors' errors may take. Those errors also widen the factors'
// ranges, which takes the rest.
const factorRoom = 0.95

// product drafts a term as a product in digits, if it is one.
func (p *planner) product(id formula.ID, tolerance float64) *draft {
	factors, ok := mip.Factors(p.graph, id)
	if !ok || p.graph.IsConstant(factors[0]) {
		return nil
	}
	expanded := 0
	if p.fitness(factors[1]) > p.fitness(factors[0]) {
		expanded = 1
	}
	var nonlinear []int
	for k, factor := range factors {
		if len(p.nonlinearLeaves(factor)) > 0 {
			nonlinear = append(nonlinear, k)
		}
	}
	left := tolerance
	digits, isWhole := p.wholeDigits(factors[expanded])
	if !isWhole {
		// With no digit the error is a quarter of the product of the widths, and each digit halves it.
		coarsest := p.span(factors[0]).Width() * p.span(factors[1]).Width() / 4
		needed := math.Ceil(math.Log2(coarsest / tolerance * float64(1+len(nonlinear))))
		if !(needed <= mip.MaxDigits) {
			return nil
		}
		digits = int(max(needed, 0))
		left -= math.Ldexp(coarsest, -digits)
	}
	d := emptyDraft()
	for _, k := range nonlinear {
		share := factorRoom * left / float64(len(nonlinear)) / p.span(factors[1-k]).Mag()
		if d = d.join(p.term(factors[k], share)); d == nil {
			return nil
		}
	}
	if d.hasGrid() && !isWhole {
		d.effort += looseEffort
	}
	if !isWhole {
		d.effort += float64(digitEffort * digits)
	}
	d.parts[id] = part{product: mip.Product{Expanded: expanded, Digits: digits}, tolerance: tolerance}
	return d
}

// fitness ranks a factor for being written in digits. Best is an integer input with few values, then a linear term.
// Among those, one that many products share is better.
func (p *planner) fitness(factor formula.ID) float64 {
	if digits, isWhole := p.wholeDigits(factor); isWhole {
		return float64(2 + mip.MaxDigits - digits)
	}
	if len(p.nonlinearLeaves(factor)) > 0 {
		return 0
	}
	return 2 - 1/float64(1+p.uses[factor])
}
