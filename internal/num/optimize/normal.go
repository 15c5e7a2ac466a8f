package optimize

import (
	"github.com/epsnet/epsnet/internal/num/kernel"
)

// A step needs the normal equations of the projected problem: JᵀJ and Jᵀr. There are two ways to form them.
//
// The careful way projects each row of the weighted derivative D, by the reflections of the terms' factorisation.
//
// The quick way projects nothing. With Q an orthonormal basis of the weighted terms, JᵀJ = DᵀD − (QᵀD)ᵀ(QᵀD). The residual r is
// already orthogonal to the terms, so Jᵀr = Dᵀr. One Gram matrix, of r, Q and D together, therefore holds all that is needed.
// The subtraction loses digits, so this serves only while the damping is large beside that loss.

// workspace holds the large matrices of one step. Of gram, only the upper triangle is set.
type workspace struct {
	derivative, gram, joint, cholesky, basis, panel Matrix
	double                                          jacobian[float64]
	single                                          jacobian[float32]
	spare                                           []*state // of solvers that were released
}

// linearise sets gram to JᵀJ, and returns Jᵀr.
func (s *Solver) linearise() []float64 {
	const (
		// The quick way errs by these shares of the diagonal of DᵀD.
		singleNoise, doubleNoise = 2e-6, 4e-15
	)
	p := len(s.current.Params)
	Resize(&s.gram, p, p)
	model, factored := s.model.(Factored)
	if factored && s.LowPrecision {
		gradient, _ := lineariseQuickly(s, &s.single, model, singleNoise)
		return gradient
	}
	if factored && !s.careful {
		gradient, noise := lineariseQuickly(s, &s.double, model, doubleNoise)
		s.careful = !(noise < s.damping)
		if !s.careful {
			return gradient
		}
	}
	return s.lineariseCarefully()
}

func (s *Solver) lineariseCarefully() []float64 {
	at := s.current
	n, m, p := len(at.penalties), s.targets.Cols, len(at.Params)
	Resize(&s.derivative, p, m)
	projected := &s.double.rows
	Resize(projected, p, kernel.Padded[float64](m))
	s.budget.Used += float64(s.targets.Rows) * (s.model.Work() + float64(p*(m+callWork))*float64(4*n+p/2+40))
	clear(s.gram.Data)
	gradient, column := make([]float64, p), make([]float64, m+n)
	for o := range s.targets.Rows {
		s.model.Derivative(at.Params, at.Coefficients.Row(o), s.derivative)
		for j := range p {
			row := s.unexplained(column, s.derivative.Row(j))
			gradient[j] += kernel.Dot(row, at.rotated.Row(o)[n:])
			copy(projected.Row(j), row)
			clear(projected.Row(j)[m:])
		}
		kernel.AddRowGram(s.gram, *projected)
	}
	return gradient
}

// jacobian holds the rows of one Gram matrix, in the precision in which it is formed.
type jacobian[T kernel.Float] struct {
	rows, rates, sources kernel.Matrix[T]
}

// lineariseQuickly is the quick way. It adds its relative noise to the diagonal, which keeps the matrix definite,
// and also returns the most that it added.
func lineariseQuickly[T kernel.Float](s *Solver, j *jacobian[T], model Factored, noise float64) (gradient []float64, added float64) {
	at := s.current
	n, p := len(at.penalties), len(at.Params)
	roots := s.rootWeights
	length, first := kernel.Padded[T](len(roots)), 1+n // the rows of D come after r and Q
	Resize(&j.rows, first+p, length)
	Resize(&s.joint, first+p, first+p)
	Resize(&s.cholesky, p, p) // free until the step is solved
	Resize(&s.basis, n, s.targets.Cols)
	at.factors.divide(s.basis, at.terms)
	for k := range n {
		convertScaled(j.rows.Row(1+k), s.basis.Row(k), roots)
	}

	clear(s.gram.Data)
	gradient = make([]float64, p)
	for o := range s.targets.Rows {
		convertScaled(j.rows.Row(0), at.Residuals.Row(o), roots)
		factors := model.Factors(at.Params, at.Coefficients.Row(o))
		Resize(&j.rates, len(factors.Rates), length)
		for k, rates := range factors.Rates {
			convertScaled(j.rates.Row(k), rates, roots)
		}
		if o == 0 {
			Resize(&j.sources, len(factors.Sources), length)
			for k, sources := range factors.Sources {
				convert(j.sources.Row(k), sources)
			}
		}
		for k, pair := range factors.Pairs {
			kernel.Times(j.rows.Row(first+k), j.rates.Row(pair.Rate), j.sources.Row(pair.Source))
		}
		clear(s.joint.Data)
		kernel.AddRowGram(s.joint, j.rows)

		kernel.Axpy(1, s.joint.Row(0)[first:], gradient)
		overlaps := Matrix{Rows: n, Cols: p, Stride: s.joint.Stride, Data: s.joint.Data[s.joint.Stride+first:]}
		kernel.MulAT(s.cholesky, overlaps, overlaps)
		for k := range p {
			row, whole := s.gram.Row(k)[k:], s.joint.Row(first + k)[first+k:]
			kernel.Axpy(1, whole, row)
			kernel.Axpy(-1, s.cholesky.Row(k)[k:], row)
			row[0] += noise * whole[0]
			added = max(added, noise*whole[0])
		}
		s.budget.Used += s.model.Work() + quickWork[T](first+p, len(factors.Rates)+len(factors.Sources)+n, length)
	}
	return gradient, added
}

// quickWork is the measured cost of the quick way for one target, by the rows of its Gram matrix, those converted, and their length.
func quickWork[T kernel.Float](rows, converted, length int) float64 {
	const perProduct, perEntry, perConverted = 3, 30, 12 // the first is for a whole run of the vector kernels
	runs := length / kernel.Padded[T](1)
	return float64(rows*rows*(perProduct*runs*2+perEntry) + perConverted*converted*length)
}

// convert writes the values to dst, and zeros after them.
func convert[T kernel.Float](dst []T, values []float64) {
	clear(dst[len(values):])
	dst = dst[:len(values)]
	for i, value := range values {
		dst[i] = T(value)
	}
}

// convertScaled is convert with each value times its scale.
func convertScaled[T kernel.Float](dst []T, values, scales []float64) {
	clear(dst[len(values):])
	dst, scales = dst[:len(values)], scales[:len(values)]
	for i, value := range values {
		dst[i] = T(scales[i] * value)
	}
}
