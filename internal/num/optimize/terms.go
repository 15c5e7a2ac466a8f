package optimize

import "github.com/epsnet/epsnet/internal/num/kernel"

// Gain returns the fall in the squared cost if a term with these values and this penalty were added.
// With v the part of the new term that the others cannot express, and r the residual, that is (v·r)²/(v·v).
func (s *Solver) Gain(values []float64, penalty float64) (gain float64) {
	n := len(s.current.penalties)
	column := make([]float64, len(values)+n)
	v := s.unexplained(column, values)
	s.budget.Used += float64(4 * n * (len(values) + callWork))
	for o := range s.targets.Rows {
		overlap := kernel.Dot(v, s.current.rotated.Row(o)[n:])
		gain += overlap * overlap
	}
	return gain / (kernel.Dot(v, v) + penalty*penalty*float64(n)/2)
}

// unexplained returns the part of the weighted values that no term can express, in the basis Q.
// It is a view of column, which has room for the points and the terms.
func (s *Solver) unexplained(column, values []float64) []float64 {
	s.weigh(column, values)
	s.current.factors.rotate(column)
	return column[len(s.current.penalties):]
}

// Losses returns, for each term k, the rise in the squared cost if it alone were removed: cₖ²/(R⁻¹R⁻ᵀ)ₖₖ.
func (s *Solver) Losses() []float64 {
	n := len(s.current.penalties)
	losses, diagonal, column := make([]float64, n), make([]float64, n), make([]float64, n)
	for j := range n {
		clear(column)
		column[j] = 1
		s.current.factors.backSubstitute(column[:j+1])
		for k, v := range column {
			diagonal[k] += v * v
		}
	}
	for o := range s.targets.Rows {
		for k, c := range s.current.Coefficients.Row(o) {
			losses[k] += c * c / diagonal[k]
		}
	}
	return losses
}
