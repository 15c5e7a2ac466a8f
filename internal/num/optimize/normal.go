package optimize

import "github.com/epsnet/epsnet/internal/num/kernel"

// workspace holds the large matrices of one step.
type workspace struct {
	derivative, jacobian, gram, cholesky, basis, panel Matrix
	coarseRows, coarseGram                             kernel.Matrix[float32]
}

// linearise forms the normal equations of the projected problem, and returns their right-hand side.
func (s *Solver) linearise() []float64 {
	at := s.now
	n, m, p := len(at.prices), s.targets.Cols, len(at.Params)
	s.derivative, s.gram, s.cholesky = resize(s.derivative, p, m), resize(s.gram, p, p), resize(s.cholesky, p, p)
	s.budget.Used += float64(s.targets.Rows) * (s.model.Work() + float64(p*(m+callWork))*float64(4*n+p/2+40))
	if s.Coarse {
		return s.lineariseCoarsely()
	}
	s.jacobian = resize(s.jacobian, s.targets.Rows*m, p)
	gradient, column := make([]float64, p), make([]float64, m+n)
	for o := range s.targets.Rows {
		s.model.Derivative(at.Params, at.Coefficients.Row(o), s.derivative)
		for j := range p {
			s.weigh(column, s.derivative.Row(j))
			at.factors.rotate(column)
			gradient[j] += kernel.Dot(column[n:], at.rotated.Row(o)[n:])
			copy(s.derivative.Row(j), column[n:])
		}
		transpose(s.jacobian.Data[o*m*p:], s.derivative)
	}
	kernel.Gram(s.gram, s.jacobian)
	return gradient
}

// transpose moves four rows at a time, so that it writes whole runs of a cache line.
func transpose(dst []float64, a Matrix) {
	const tile = 64
	for first := 0; first < a.Cols; first += tile {
		last, j := min(first+tile, a.Cols), 0
		for ; j+4 <= a.Rows; j += 4 {
			w, x, y, z := a.Row(j)[first:last], a.Row(j + 1)[first:last], a.Row(j + 2)[first:last], a.Row(j + 3)[first:last]
			for i := range w {
				run := dst[(first+i)*a.Rows+j:][:4]
				run[0], run[1], run[2], run[3] = w[i], x[i], y[i], z[i]
			}
		}
		for ; j < a.Rows; j++ {
			for i, v := range a.Row(j)[first:last] {
				dst[(first+i)*a.Rows+j] = v
			}
		}
	}
}

// lineariseCoarsely takes the Gram matrix of the weighted derivatives D together with an orthonormal basis Q of the
// terms. That of the projected problem is DᵀD − (QᵀD)ᵀ(QᵀD). The gradient stays in float64, so the fit has the same minima.
func (s *Solver) lineariseCoarsely() []float64 {
	const (
		negligible = 0.03 // of the mean weight: such a point hardly bends the cost
		noise      = 2e-6 // of the diagonal: enough to keep the matrix definite after rounding
	)
	at := s.now
	n, m, p := len(at.prices), s.targets.Cols, len(at.Params)
	var points []int
	var roots []float64
	for i, root := range s.roots {
		if root*root*float64(m) > negligible {
			points, roots = append(points, i), append(roots, root)
		}
	}
	s.basis = resize(s.basis, n, m)
	at.factors.divide(s.basis, at.terms)
	width := (p + n + 7) / 8 * 8 // whole vectors
	s.coarseRows, s.coarseGram = resize(s.coarseRows, len(points), width), resize(s.coarseGram, width, width)
	for i := range points {
		clear(s.coarseRows.Row(i)[p+n:])
	}
	gather(s.coarseRows, p, s.basis, points, roots)

	gradient, pull := make([]float64, p), make([]float64, m)
	overlaps := kernel.NewMatrix[float64](n*s.targets.Rows, p)
	for o := range s.targets.Rows {
		s.model.Derivative(at.Params, at.Coefficients.Row(o), s.derivative)
		for i, root := range s.roots {
			pull[i] = root * root * at.Residuals.Row(o)[i]
		}
		for j := range p {
			gradient[j] += kernel.Dot(s.derivative.Row(j), pull)
		}
		gather(s.coarseRows, 0, s.derivative, points, roots)
		kernel.Gram(s.coarseGram, s.coarseRows)
		for k := range n {
			for j, v := range s.coarseGram.Row(p + k)[:p] {
				overlaps.Row(o*n + k)[j] = float64(v)
			}
		}
		if o == 0 {
			clear(s.gram.Data)
		}
		for j := range p {
			row := s.gram.Row(j)
			for k, v := range s.coarseGram.Row(j)[:p] {
				row[k] += float64(v)
			}
		}
	}
	for j := range p {
		s.gram.Row(j)[j] *= 1 + noise
	}
	kernel.Gram(s.cholesky, overlaps)
	kernel.Axpy(-1, s.cholesky.Data, s.gram.Data)
	return gradient
}

// gather writes the chosen columns of a, each times its scale, as rows of dst from the given column on.
func gather(dst kernel.Matrix[float32], column int, a Matrix, chosen []int, scales []float64) {
	const tile = 64
	for first := 0; first < len(chosen); first += tile {
		chosen, j := chosen[first:min(first+tile, len(chosen))], 0
		scales := scales[first:][:len(chosen)]
		for ; j+4 <= a.Rows; j += 4 {
			w := a.Row(j)
			x, y, z := a.Row(j + 1)[:len(w)], a.Row(j + 2)[:len(w)], a.Row(j + 3)[:len(w)]
			for i, from := range chosen {
				run, scale := dst.Data[(first+i)*dst.Stride+column+j:][:4], scales[i]
				run[0], run[1], run[2], run[3] = float32(scale*w[from]), float32(scale*x[from]), float32(scale*y[from]), float32(scale*z[from])
			}
		}
		for ; j < a.Rows; j++ {
			for i, from := range chosen {
				dst.Data[(first+i)*dst.Stride+column+j] = float32(scales[i] * a.Row(j)[from])
			}
		}
	}
}
