package kernel

import "math"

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
func Mul[T Float](c, a, b Matrix[T]) { multiply(c.operand(), a.operand(), b.operand(), false) }

// MulAT sets c = aᵀ·b.
func MulAT[T Float](c, a, b Matrix[T]) {
	multiply(c.operand(), a.operand().transposed(), b.operand(), false)
}

// MulBT sets c = a·bᵀ.
func MulBT[T Float](c, a, b Matrix[T]) {
	multiply(c.operand(), a.operand(), b.operand().transposed(), false)
}

// Gram sets g = jᵀ·j, both triangles, in about half the time of MulAT.
func Gram[T Float](g, j Matrix[T]) {
	multiply(g.operand(), j.operand().transposed(), j.operand(), true)
	for i := range g.Rows {
		for k := range i {
			g.Data[i*g.Stride+k] = g.Data[k*g.Stride+i]
		}
	}
}

// operand is a matrix with entry (i, j) at data[i*down+j*across].
type operand[T Float] struct {
	rows, cols, down, across int
	data                     []T
}

func (m Matrix[T]) operand() operand[T] {
	if min(m.Rows, m.Cols) < 0 || m.Rows > 0 && m.Cols > 0 && (m.Stride < m.Cols || len(m.Data) < (m.Rows-1)*m.Stride+m.Cols) {
		panic("kernel: a matrix does not fit its storage")
	}
	return operand[T]{m.Rows, m.Cols, m.Stride, 1, m.Data}
}

func (m operand[T]) transposed() operand[T] {
	return operand[T]{m.cols, m.rows, m.across, m.down, m.data}
}

// part returns the block at (i, j), cut off where the matrix ends.
func (m operand[T]) part(i, j, rows, cols int) operand[T] {
	return operand[T]{min(rows, m.rows-i), min(cols, m.cols-j), m.down, m.across, m.data[i*m.down+j*m.across:]}
}

// copyTo copies m to rows that are stride apart.
func (m operand[T]) copyTo(dst []T, stride int) {
	for i := range m.rows {
		row, src := dst[i*stride:][:m.cols], m.data[i*m.down:]
		if m.across == 1 {
			copy(row, src)
			continue
		}
		for j := range row {
			row[j] = src[j*m.across]
		}
	}
}

// packed returns a copy of m in scratch, with zeros after each row up to the given width.
func (m operand[T]) packed(scratch []T, width int) operand[T] {
	if m.cols < width {
		clear(scratch[:m.rows*width])
	}
	m.copyTo(scratch, width)
	return operand[T]{m.rows, width, width, 1, scratch}
}

// A block of a stays in the second-level cache while panels of b pass through the first.
const cacheRows, cacheDepth = 256, 128

// multiply sets c = a·b. With upper set it may leave out what is below the diagonal.
func multiply[T Float](c, a, b operand[T], upper bool) {
	if c.rows != a.rows || a.cols != b.rows || b.cols != c.cols {
		panic("kernel: the shapes of a product do not agree")
	}
	if c.cols == 0 {
		return
	}
	for i := range c.rows {
		clear(c.data[i*c.down:][:c.cols])
	}
	r := activeRoutines[T]()
	panel := panelVectors * r.lanes
	scratch := Borrow[T]((cacheRows + cacheDepth) * panel)
	defer scratch.Return()
	for k := 0; k < a.cols; k += cacheDepth {
		for i := 0; i < c.rows; i += cacheRows {
			for j := 0; j < c.cols; j += panel {
				rows := cacheRows
				if upper {
					rows = min(rows, j+panel-i)
				}
				if rows > 0 {
					r.addProduct(c.part(i, j, rows, panel), a.part(i, k, rows, cacheDepth), b.part(k, j, cacheDepth, panel), scratch.Data)
				}
			}
		}
	}
}

// addProduct adds a·b to c, which is at most one panel wide. A ragged panel goes through padded copies.
func (r *routines[T]) addProduct(c, a, b operand[T], scratch []T) {
	width := (c.cols + r.lanes - 1) / r.lanes * r.lanes
	sums := c
	if width != c.cols {
		sums = c.packed(scratch[cacheDepth*width:], width)
	}
	if width != c.cols || b.across != 1 {
		b = b.packed(scratch, width)
	}
	kind := width/r.lanes - 1
	whole := c.rows - c.rows%blockRows
	floor := T(math.Inf(-1))
	r.blockPanels[kind](sums.data, a.data, b.data, nil, whole, width, a.cols, sums.down, a.down, a.across, b.down, floor)
	if whole < c.rows {
		r.rowPanels[kind](sums.data[whole*sums.down:], a.data[whole*a.down:], b.data, nil,
			c.rows-whole, width, a.cols, sums.down, a.down, a.across, b.down, floor)
	}
	if width != c.cols {
		sums.part(0, 0, c.rows, c.cols).copyTo(c.data, c.down)
	}
}
