package optimize

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// workspace holds the large matrices of one step.
type workspace struct {
	derivative, jacobian, gram, cholesky, basis, panel Matrix
	rows32, gram32                                     kernel.Matrix[float32]
}

// linearise sets gram to JᵀJ for the projected problem, and returns Jᵀr.
func (s *Solver) linearise() []float64 {
	at := s.current
	n, m, p := len(at.penalties), s.targets.Cols, len(at.Params)
	resize(&s.derivative, p, m)
	resize(&s.gram, p, p)
	s.budget.Used += float64(s.targets.Rows) * (s.model.Work() + float64(p*(m+callWork))*float64(4*n+p/2+40))
	gradient := make([]float64, p)
	if s.LowPrecision {
		s.linearise32(gradient, n, m, p)
		return gradient
	}
	resize(&s.jacobian, s.targets.Rows*m, p)
	column, points := make([]float64, m+n), make([]int, m)
	for i := range points {
		points[i] = i
	}
	for o := range s.targets.Rows {
		s.model.Derivative(at.Params, at.Coefficients.Row(o), s.derivative)
		for j := range p {
			projected := s.unexplained(column, s.derivative.Row(j))
			gradient[j] += kernel.Dot(projected, at.rotated.Row(o)[n:])
			copy(s.derivative.Row(j), projected)
		}
		transpose(s.jacobian.Data[o*m*p:], p, s.derivative, points, slices.Repeat([]float64{1}, m))
	}
	kernel.Gram(s.gram, s.jacobian)
	return gradient
}

// linearise32 does the work of linearise in float32, for n terms, m points and p parameters.
//
// It projects nothing. One product gives the Gram matrix of the weighted derivatives D together with an orthonormal
// basis Q of the terms, and then JᵀJ = DᵀD − (QᵀD)ᵀ(QᵀD). The gradient stays in float64, so the fit has the same minima.
func (s *Solver) linearise32(gradient []float64, n, m, p int) {
	const (
		negligible = 0.03 // of the mean weight: such a point hardly affects the cost
		noise      = 2e-6 // of the diagonal: enough to keep the matrix definite after rounding
	)
	at := s.current
	var points []int
	var roots []float64
	for i, root := range s.rootWeights {
		if root*root*float64(m) > negligible {
			points, roots = append(points, i), append(roots, root)
		}
	}
	resize(&s.basis, n, m)
	at.factors.divide(s.basis, at.terms)
	width := (p + n + 7) / 8 * 8 // whole vectors
	resize(&s.rows32, len(points), width)
	resize(&s.gram32, width, width)
	for i := range points {
		clear(s.rows32.Row(i)[p+n:])
	}
	transpose(s.rows32.Data[p:], width, s.basis, points, roots)

	clear(s.gram.Data)
	weightedResiduals := make([]float64, m)
	overlaps := NewMatrix(n*s.targets.Rows, p)
	for o := range s.targets.Rows {
		s.model.Derivative(at.Params, at.Coefficients.Row(o), s.derivative)
		for i, root := range s.rootWeights {
			weightedResiduals[i] = root * root * at.Residuals.Row(o)[i]
		}
		for j := range p {
			gradient[j] += kernel.Dot(s.derivative.Row(j), weightedResiduals)
		}
		transpose(s.rows32.Data, width, s.derivative, points, roots)
		kernel.Gram(s.gram32, s.rows32)
		for k := range n {
			for j, v := range s.gram32.Row(p + k)[:p] {
				overlaps.Row(o*n + k)[j] = float64(v)
			}
		}
		for j := range p {
			row := s.gram.Row(j)
			for k, v := range s.gram32.Row(j)[:p] {
				row[k] += float64(v)
			}
		}
	}
	for j := range p {
		s.gram.Row(j)[j] *= 1 + noise
	}
	resize(&s.cholesky, p, p) // free until the step is solved
	kernel.Gram(s.cholesky, overlaps)
	kernel.Axpy(-1, s.cholesky.Data, s.gram.Data)
}

// transpose writes the chosen columns of a, each times its scale, as rows of dst that are a stride apart.
// It works in tiles that stay in the cache, and on four rows at a time, so that it writes whole runs.
func transpose[T kernel.Float](dst []T, stride int, a Matrix, chosen []int, scales []float64) {
	const tile = 64
	for first := 0; first < len(chosen); first += tile {
		chosen := chosen[first:min(first+tile, len(chosen))]
		scales := scales[first:][:len(chosen)]
		j := 0
		for ; j+4 <= a.Rows; j += 4 {
			w := a.Row(j)
			x, y, z := a.Row(j + 1)[:len(w)], a.Row(j + 2)[:len(w)], a.Row(j + 3)[:len(w)]
			for i, from := range chosen {
				run, scale := dst[(first+i)*stride+j:][:4], scales[i]
				run[0], run[1], run[2], run[3] = T(scale*w[from]), T(scale*x[from]), T(scale*y[from]), T(scale*z[from])
			}
		}
		for ; j < a.Rows; j++ {
			for i, from := range chosen {
				dst[(first+i)*stride+j] = T(scales[i] * a.Row(j)[from])
			}
		}
	}
}
