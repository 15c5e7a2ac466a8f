package replay

import (
	"errors"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// product derives a rule for A·B. If A = a + α and B = b + β, then A·B = a·b + a·β + b·α + α·β.
// The step may name partitions of a·b, of a and of b.
func (s *pass) product(step *witness.ProductStep, by []*partition) error {
	computed, meant := s.ids(step.Computed[:]), s.ids(step.Meant[:])
	whole := s.productOf(step.Meant)
	on, err := s.partitionFor(by, 0, whole)
	onA, errA := s.partitionFor(by, 1, meant[0])
	onB, errB := s.partitionFor(by, 2, meant[1])
	if err := errors.Join(err, errA, errB); err != nil {
		return err
	}
	alpha := s.reduceOn(onA, single(computed[0]).minus(meant[0]))
	beta := s.reduceOn(onB, single(computed[1]).minus(meant[1]))
	s.ranges.Narrow(computed[0], s.ranges.Of(meant[0]).Add(alpha.hull()))
	s.ranges.Narrow(computed[1], s.ranges.Of(meant[1]).Add(beta.hull()))

	alphas, bAlphas := s.timesOtherFactor(alpha, meant[0], meant[1], on)
	betas, aBetas := s.timesOtherFactor(beta, meant[1], meant[0], on)
	rest := uniform(on, interval.Interval{})
	for k := range rest.bounds {
		rest.bounds[k] = aBetas[k].Add(bAlphas[k]).Add(alphas[k].Mul(betas[k]))
	}
	s.learnOn(s.productOf(step.Computed), single(whole), rest)
	return nil
}

// timesOtherFactor takes the profile of α on the cells of a, and encloses α and b·α on each cell of the product a·b.
//
// It goes through the pairs of cells. A pair is impossible if its a times the range of b misses its product.
// Otherwise, where a is not 0, b is the product over a.
func (s *pass) timesOtherFactor(alpha profile, a, b formula.ID, on *partition) (alphas, bAlphas []interval.Interval) {
	other := s.ranges.Of(b)
	if on.cells()*alpha.on.cells() == 1 || !s.charge(on.cells()*alpha.on.cells()) {
		return uniform(on, alpha.hull()).bounds, uniform(on, other.Mul(alpha.hull())).bounds
	}
	alphas, bAlphas = uniform(on, interval.Interval{}).bounds, uniform(on, interval.Interval{}).bounds
	products := s.rangesOn(on, s.graph.Apply(formula.Mul, a, b))
	for i, factor := range s.rangesOn(alpha.on, a) {
		first, last := on.met(factor.Mul(other))
		for k := first; k <= last; k++ {
			cofactor := other
			if factor.Mig() > 0 {
				cofactor = other.Intersect(products[k].Div(factor))
			}
			alphas[k], bAlphas[k] = alphas[k].Hull(alpha.bounds[i]), bAlphas[k].Hull(cofactor.Mul(alpha.bounds[i]))
		}
	}
	return alphas, bAlphas
}
