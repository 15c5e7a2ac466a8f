package kernel

import (
	"runtime"
	"sync"
)

// A dotsFunc takes the products of so many rows with so many others at once.
const dotsDown, dotsAcross = 3, 4

// dotsFunc sets sums[i*dotsAcross+j] to the dot product of xi and yj. The rows have the length of x0, which is a whole
// number of cache lines. lanes is scratch, of one line for each sum.
type dotsFunc[T Float] func(sums, lanes, x0, x1, x2, y0, y1, y2, y3 []T)

// Padded returns the least length of n or more that AddRowGram takes, and on which Times is quickest.
func Padded[T Float](n int) int {
	run := runBytes / sizeOf[T]()
	return (n + run - 1) / run * run
}

// AddRowGram adds m·mᵀ to g, on and above the diagonal. It may change the entries below. The rows' length must be Padded.
// A large job is shared among the cores. Each entry is summed by one of them, so their number does not change the result.
func AddRowGram[T Float](g Matrix[float64], m Matrix[T]) {
	const sharedProducts = 1 << 27 // some milliseconds: a smaller job is not worth waking a core for
	if g.operand().rows != m.operand().rows || g.Cols != g.Rows || m.Cols != Padded[T](m.Cols) {
		panic("kernel: the shapes of a Gram matrix do not agree")
	}
	if m.Cols == 0 {
		return
	}
	workers := min(1+int(int64(m.Rows)*int64(m.Rows)*int64(m.Cols)/sharedProducts), runtime.GOMAXPROCS(0))
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { addGramTiles(g, m, worker, workers) })
	}
	addGramTiles(g, m, 0, workers)
	group.Wait()
}

// addGramTiles does the work of AddRowGram for one in so many tiles of g's columns.
func addGramTiles[T Float](g Matrix[float64], m Matrix[T], firstTile, every int) {
	// A few rows of a strip stay in the first-level cache, while a tile of it passes by from the second.
	const stripBytes, tileRows = 6144, 12 * dotsAcross
	strips := (m.Cols*sizeOf[T]() + stripBytes - 1) / stripBytes
	width := Padded[T]((m.Cols + strips - 1) / strips)
	scratch := Borrow[T](dotsDown * dotsAcross * (1 + lineBytes/sizeOf[T]()))
	defer scratch.Return()
	clear(scratch.Data) // or the trial of a faulty set could find the sums of a sound one
	for k := 0; k < m.Cols && m.Rows > 0; k += width {
		strip := Matrix[T]{m.Rows, min(width, m.Cols-k), m.Stride, m.Data[k:]}
		for first := firstTile * tileRows; first < m.Rows; first += every * tileRows {
			addGramTile(g, strip, first, min(first+tileRows, m.Rows), scratch.Data)
		}
	}
}

// addGramTile does the work of AddRowGram for the columns of g from first to end.
func addGramTile[T Float](g Matrix[float64], m Matrix[T], first, end int, scratch []T) {
	dots := activeRoutines[T]().dots
	lanes, sums := scratch[:len(scratch)-dotsDown*dotsAcross], scratch[len(scratch)-dotsDown*dotsAcross:]
	row := func(i int) []T { return m.Row(min(i, end-1)) } // a ragged block repeats the last row
	for i := 0; i < end; i += dotsDown {
		x0, x1, x2 := row(i), row(i+1), row(i+2)
		for j := max(first, i); j < end; j += dotsAcross {
			dots(sums, lanes, x0, x1, x2, row(j), row(j+1), row(j+2), row(j+3))
			for down := range min(dotsDown, end-i) {
				entries := g.Data[(i+down)*g.Stride+j:][:min(dotsAcross, end-j)]
				for across := range entries {
					entries[across] += float64(sums[down*dotsAcross+across])
				}
			}
		}
	}
}

func plainDots[T Float](sums, _, x0, x1, x2, y0, y1, y2, y3 []T) {
	for i, x := range [dotsDown][]T{x0, x1, x2} {
		var s0, s1, s2, s3 T
		for k, v := range x {
			s0, s1, s2, s3 = s0+v*y0[k], s1+v*y1[k], s2+v*y2[k], s3+v*y3[k]
		}
		copy(sums[i*dotsAcross:], []T{s0, s1, s2, s3})
	}
}
