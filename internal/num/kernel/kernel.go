// Package kernel holds the inner loops of evaluation and fitting. Each runs on the calling goroutine.
// Operands of the wrong shape are a bug, and panic.
//
// The loops exist in plain Go and, on amd64, for AVX2 and AVX-512. The widest set that the processor has is used,
// unless EPSNET_KERNELS names a narrower one: go or avx2. The two vector sets do the same operations in the same
// order. The plain one may differ from them by rounding, since it need not fuse a product with its sum.
package kernel

import (
	"iter"
	"os"
	"slices"
)

//go:generate go run -C gen . ..

// Float is a precision.
type Float interface{ float32 | float64 }

const (
	blockRows    = 4             // rows of a product that are summed together
	tallRows     = 2 * blockRows // the same, in a panel of one vector
	panelVectors = 3             // the widest panel of columns
	bundleRows   = 3             // the most rows of a sparse map that are summed together
	tileVectors  = 12            // a wide tile's row
	runBytes     = 128           // dot, axpy and times take whole runs
)

// The routines check nothing: their callers in this package answer for every length.
type (
	// panelFunc sets c[i,j] = max(bias[i] + Σₖ a[i,k]·b[k,j], floor) for i < rows, j < cols and k < depth.
	// Its own panel's width must divide cols.
	// With a nil bias the sum starts from c[i,j]. Entry a[i,k] is a[i*aRow+k*aColumn]. NaN passes the floor.
	panelFunc[T Float] func(c, a, b, bias []T, rows, cols, depth, cStride, aRow, aColumn, bStride int, floor T)

	// sparseFunc sets row i of the tile dst to max(bias[i] + Σₖ weight·(row sources[k] of src), floor).
	// Rows come in bundles that read the same sources. For each, shapes holds the number of rows and of sources,
	// and weights holds the rows' weights for one source after another.
	sparseFunc[T Float] func(dst, src, bias, weights []T, sources, shapes []uint32, floor T)
)

// curve applies an activation with parameter a to z, which holds a multiple of some number of vectors.
type curve[T Float] struct {
	name    string
	vectors int
	apply   func(z []T, a T)
}

// routines are one instruction set's loops in one precision.
type routines[T Float] struct {
	lanes                    int                        // numbers in a vector
	blockPanels, rowPanels   [panelVectors]panelFunc[T] // by width; the first need rows to be a multiple of blockRows
	tallPanel                panelFunc[T]               // needs rows to be a multiple of tallRows
	narrowSparse, wideSparse sparseFunc[T]
	dot                      func(x, y []T) T
	axpy                     func(a T, x, y []T)
	dots                     dotsFunc[T]
	times                    func(dst, x, y []T)
	curves                   []curve[T] // in the same order in every set that has them
}

type instructionSet struct {
	name    string
	float64 routines[float64]
	float32 routines[float32]
	addRows func(dst, src []float32, terms []RowTerm, width, dstStride, srcStride int)
	spin    func(rounds int) // does tileVectors multiply-adds of vectors in each round

	// adam takes whole runs.
	adam func(w, g, m, v, mask []float32, gain1, gain2, shrink, rate, epsilon, limit, nudge float32)
}

var (
	available = append([]*instructionSet{&plain}, vectorSets()...) // narrowest first
	active    *instructionSet
)

func init() { active = choose(available, os.Getenv("EPSNET_KERNELS")) }

// choose returns the named set, or else the widest. A vector set that disagrees with the one below it is passed over,
// since the wider sets have had less use.
func choose(sets []*instructionSet, name string) *instructionSet {
	i := slices.IndexFunc(sets, func(set *instructionSet) bool { return set.name == name })
	if i < 0 {
		i = len(sets) - 1
	}
	for i > 1 && !agree(sets[i-1], sets[i]) {
		i--
	}
	return sets[i]
}

func activeRoutines[T Float]() *routines[T] {
	if r, ok := any(&active.float64).(*routines[T]); ok {
		return r
	}
	return any(&active.float32).(*routines[T])
}

// Name returns the instruction set in use: "go", "avx2" or "avx512".
func Name() string { return active.name }

// Spin does nothing but multiply-adds, to measure the processor's peak rate. It returns how many operations
// in float64 that came to; a vector holds twice as many in float32. It is 0 without a vector set.
func Spin(rounds int) int {
	if active.spin == nil {
		return 0
	}
	active.spin(rounds)
	return 2 * rounds * tileVectors * active.float64.lanes
}

// EachSet puts each instruction set of this processor in use in turn, plain Go first, and yields its name.
// It is for tests: no other goroutine may be running a kernel.
func EachSet() iter.Seq[string] {
	return func(yield func(string) bool) {
		defer func(set *instructionSet) { active = set }(active)
		for _, active = range available {
			if !yield(active.name) {
				return
			}
		}
	}
}
