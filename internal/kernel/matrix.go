// Package kernel holds the inner loops of evaluation and fitting. Each runs on the calling goroutine.
// Operands of the wrong shape are a bug, and panic.
package kernel

// Float is a precision.
type Float interface{ float32 | float64 }

// Matrix is a row-major matrix, or a view of part of one: entry (i, j) is Data[i*Stride+j].
type Matrix[T Float] struct {
	Rows, Cols, Stride int
	Data               []T
}

// NewMatrix returns a matrix of zeros.
func NewMatrix[T Float](rows, cols int) Matrix[T] { return View(rows, cols, make([]T, rows*cols)) }

// View returns the matrix held in the first rows·cols entries of data.
func View[T Float](rows, cols int, data []T) Matrix[T] {
	return Matrix[T]{rows, cols, cols, data[:rows*cols]}
}

// Row returns row i, which shares the matrix's storage.
func (m Matrix[T]) Row(i int) []T { return m.Data[i*m.Stride:][:m.Cols] }

// Mul sets c = a·b. In every product, c must not overlap a or b, and long rows of c are the fastest.
func Mul[T Float](c, a, b Matrix[T]) {
	for i := range c.Rows {
		clear(c.Row(i))
		for k, w := range a.Row(i) {
			Axpy(w, b.Row(k), c.Row(i))
		}
	}
}

// MulAT sets c = aᵀ·b.
func MulAT[T Float](c, a, b Matrix[T]) {
	for i := range c.Rows {
		clear(c.Row(i))
		for k := range a.Rows {
			Axpy(a.Row(k)[i], b.Row(k), c.Row(i))
		}
	}
}

// MulBT sets c = a·bᵀ.
func MulBT[T Float](c, a, b Matrix[T]) {
	for i := range c.Rows {
		for j := range c.Cols {
			c.Row(i)[j] = Dot(a.Row(i), b.Row(j))
		}
	}
}

// Gram sets g = jᵀ·j, both triangles, in about half the time of MulAT.
func Gram[T Float](g, j Matrix[T]) { MulAT(g, j, j) }

// Dot returns Σ x[i]·y[i].
func Dot[T Float](x, y []T) (sum T) {
	for i := range x {
		sum += x[i] * y[i]
	}
	return sum
}

// Axpy adds a·x to y.
func Axpy[T Float](a T, x, y []T) {
	for i := range x {
		y[i] += a * x[i]
	}
}
