package optimize

import (
	"math"

	"github.com/epsnet/epsnet/internal/kernel"
)

// Matrix is a row-major matrix of float64.
type Matrix = kernel.Matrix[float64]

// resize returns a matrix of the given shape, in m's storage if that is large enough. Its entries are arbitrary.
func resize(m Matrix, rows, cols int) Matrix {
	if cap(m.Data) < rows*cols {
		return kernel.NewMatrix[float64](rows, cols)
	}
	return kernel.View(rows, cols, m.Data[:rows*cols])
}

// qr is a Householder factorisation of a matrix whose columns are stored as rows. Row k holds column k
// of R above the diagonal, and then the vector v of the k-th reflection I − v·vᵀ.
//
// The matrix ends in a diagonal block, the ridge, so column k is zero past its first points+k+1 entries,
// and the reflections keep it so.
type qr struct {
	columns  Matrix
	diagonal []float64
}

func (f *qr) reflect(k int, x []float64) {
	end := f.columns.Cols - f.columns.Rows + k + 1
	v, x := f.columns.Row(k)[k:end], x[k:end]
	kernel.Axpy(-kernel.Dot(v, x), v, x)
}

func (f *qr) factorise() {
	const panel = 8 // columns that share one pass over the earlier reflections, to spare the cache
	n := f.columns.Rows
	f.diagonal = f.diagonal[:0]
	for first := 0; first < n; first += panel {
		last := min(first+panel, n)
		for k := range last {
			if k >= first {
				f.makeReflection(k)
			}
			for j := max(first, k+1); j < last; j++ {
				f.reflect(k, f.columns.Row(j))
			}
		}
	}
}

func (f *qr) makeReflection(k int) {
	v := f.columns.Row(k)[k:]
	norm := math.Copysign(math.Sqrt(kernel.Dot(v, v)), v[0])
	v[0] += norm
	scale := 1 / math.Sqrt(norm*v[0])
	for i := range v {
		v[i] *= scale
	}
	f.diagonal = append(f.diagonal, -norm)
}

// rotate multiplies x by Qᵀ. What follows its first entries, one per column, is the part that no column explains.
func (f *qr) rotate(x []float64) {
	for k := range f.columns.Rows {
		f.reflect(k, x)
	}
}

// backSubstitute solves R·y = x in place, for the leading len(x) columns.
func (f *qr) backSubstitute(x []float64) {
	for k := len(x) - 1; k >= 0; k-- {
		x[k] /= f.diagonal[k]
		kernel.Axpy(-x[k], f.columns.Row(k)[:k], x[:k])
	}
}

// solveDamped solves (g + damping·I)·x = b in place by Cholesky's method, with l as scratch.
// It reports false if the matrix is not positive definite.
func solveDamped(l, g Matrix, damping float64, x []float64) bool {
	for i := range g.Rows {
		row, given := l.Row(i), g.Row(i)
		for j := range i {
			other := l.Row(j)
			row[j] = (given[j] - kernel.Dot(row[:j], other[:j])) / other[j]
		}
		pivot := given[i] + damping - kernel.Dot(row[:i], row[:i])
		if !(pivot > 0) {
			return false
		}
		row[i] = math.Sqrt(pivot)
		x[i] = (x[i] - kernel.Dot(row[:i], x[:i])) / row[i]
	}
	for i := g.Rows - 1; i >= 0; i-- {
		x[i] /= l.Row(i)[i]
		kernel.Axpy(-x[i], l.Row(i)[:i], x[:i])
	}
	return true
}
