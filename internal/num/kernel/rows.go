package kernel

// RowTerm says to add Factor times row From of one matrix to row To of another.
type RowTerm struct {
	To, From uint32
	Factor   float32
}

// RowQuantum divides the widths for which AddRows has a vector path.
const RowQuantum = 16

// AddRows carries out the terms in order. dst and src may be the same matrix. It is many calls of Axpy,
// without their overhead, which exceeds the work on short rows.
func AddRows(dst, src Matrix[float32], terms []RowTerm) {
	to, from := dst.operand(), src.operand()
	if to.cols != from.cols {
		panic("kernel: the rows differ in length")
	}
	for _, t := range terms {
		if uint(t.To) >= uint(to.rows) || uint(t.From) >= uint(from.rows) {
			panic("kernel: a term names a row that does not exist")
		}
	}
	add := active.addRows
	if to.cols%RowQuantum != 0 {
		add = plainAddRows
	}
	add(to.data, from.data, terms, to.cols, to.down, from.down)
}

func plainAddRows(dst, src []float32, terms []RowTerm, width, dstStride, srcStride int) {
	for _, t := range terms {
		plainAxpy(t.Factor, src[int(t.From)*srcStride:][:width], dst[int(t.To)*dstStride:][:width])
	}
}

// Scale multiplies each y[i] by x[i]. y must be at least as long as x.
func Scale(x, y []float32) { Times(y, x, y) }
