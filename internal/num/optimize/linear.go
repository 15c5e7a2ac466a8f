package optimize

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// Matrix is a row-major matrix of float64.
type Matrix = kernel.Matrix[float64]

// NewMatrix returns a matrix of zeros.
func NewMatrix(rows, cols int) Matrix { return kernel.NewMatrix[float64](rows, cols) }

// Resize gives m a shape, and leaves its entries arbitrary. New storage has room to spare, since fits grow.
func Resize[T kernel.Float](m *kernel.Matrix[T], rows, cols int) {
	size := rows * cols
	if cap(m.Data) < size {
		m.Data = kernel.Aligned[T](size + size/2)
	}
	*m = kernel.View(rows, cols, m.Data[:size])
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
	floats.Scale(1/math.Sqrt(norm*v[0]), v)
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

// divide sets dst to the terms times R⁻¹. Once weighted, its rows are the columns of Q.
func (f *qr) divide(dst, terms Matrix) {
	for k := range dst.Rows {
		clear(dst.Row(k))
		kernel.Axpy(1/f.diagonal[k], terms.Row(k), dst.Row(k))
		for j, r := range f.columns.Row(k)[:k] {
			kernel.Axpy(-r/f.diagonal[k], dst.Row(j), dst.Row(k))
		}
	}
}

// solveDamped solves (gram + damping·I)·x = b in place, by way of Cholesky's UᵀU.
// It reports false if the matrix is not positive definite.
func (w *workspace) solveDamped(damping float64, x []float64) bool {
	const panel = 8 // rows that take all earlier ones off in one product
	n := w.gram.Rows
	Resize(&w.cholesky, n, n)
	u := w.cholesky
	for first := 0; first < n; first += panel {
		rows := min(panel, n-first)
		Resize(&w.panel, rows, n-first)
		earlier := Matrix{Rows: first, Cols: n - first, Stride: n, Data: u.Data[first:]}
		abovePanel := earlier
		abovePanel.Cols = rows
		kernel.MulAT(w.panel, abovePanel, earlier)
		for i := first; i < first+rows; i++ {
			row := u.Row(i)[i:]
			copy(row, w.gram.Row(i)[i:])
			kernel.Axpy(-1, w.panel.Row(i - first)[i-first:], row)
			for k := first; k < i; k++ {
				kernel.Axpy(-u.Row(k)[i], u.Row(k)[i:], row)
			}
			row[0] += damping
			if !(row[0] > 0) {
				return false
			}
			floats.Scale(1/math.Sqrt(row[0]), row)
			x[i] /= row[0]
			kernel.Axpy(-x[i], row[1:], x[i+1:])
		}
	}
	for i := n - 1; i >= 0; i-- {
		x[i] = (x[i] - kernel.Dot(u.Row(i)[i+1:], x[i+1:])) / u.Row(i)[i]
	}
	return true
}
