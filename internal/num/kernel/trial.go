package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
)

// agree reports whether two vector sets give the same bits from every routine, on a fixed input.
// No other goroutine may be running a kernel.
func agree(a, b *instructionSet) bool {
	defer func(set *instructionSet) { active = set }(active)
	trial := func(set *instructionSet) []uint64 {
		active = set
		return slices.Concat(tryRoutines[float64](), tryRoutines[float32](), tryTraining())
	}
	return slices.Equal(trial(a), trial(b))
}

// trialPoints is a multiple of every tile's.
const trialPoints = 192

func trialNumbers[T Float](n int) []T {
	random, x := rand.New(rand.NewPCG(1, uint64(n))), make([]T, n)
	for i := range x {
		x[i] = T(8*random.Float64() - 4)
	}
	return x
}

func appendBits[T Float](bits []uint64, x ...T) []uint64 {
	for _, number := range x {
		bits = append(bits, math.Float64bits(float64(number)))
	}
	return bits
}

func tryRoutines[T Float]() (bits []uint64) {
	x, y := trialNumbers[T](trialPoints), trialNumbers[T](trialPoints+1)
	Axpy(0.3, x, y)
	bits = appendBits(bits, append(y, Dot(x, y))...)
	Times(y, x, y)
	g := NewMatrix[float64](dotsDown, dotsDown)
	AddRowGram(g, View(dotsDown, trialPoints/dotsDown, y))
	bits = appendBits(bits, g.Data...)
	for i := range activeRoutines[T]().curves {
		copy(y, x)
		Curve[T]{i + 1}.Apply(y[:trialPoints], 0.5)
		bits = appendBits(bits, y...)
	}
	for _, cols := range []int{8, 16, 24, 32, 48} { // every width of panel, in every set
		c := NewMatrix[T](blockRows+1, cols)
		Mul(c, View(c.Rows, 3, x), View(3, cols, x))
		bits = appendBits(bits, c.Data...)
	}
	narrow, wide := Tiles[T]()
	for _, counts := range [][]uint32{{1, 2, 2, 3, 3, 3}, slices.Repeat([]uint32{tallRows}, tallRows+blockRows+1)} {
		s := Sparse[T]{Columns: tallRows, Bias: x[:len(counts)], Counts: counts}
		for _, count := range counts {
			for k := range count {
				s.Sources = append(s.Sources, k)
			}
		}
		s.Weights = x[:len(s.Sources)]
		a := NewAffine(s, true)
		bits = appendBits(appendBits(bits, tryAffine(a, narrow)...), tryAffine(a, wide)...)
	}
	return bits
}

// tryAffine returns results in an order that does not depend on the tile.
func tryAffine[T Float](a *Affine[T], tile int) []T {
	points := View(a.columns, trialPoints, trialNumbers[T](a.columns*trialPoints))
	results := NewMatrix[T](len(a.bias), trialPoints)
	src, dst := NewMatrix[T](points.Rows, tile), NewMatrix[T](results.Rows, tile)
	for j := 0; j < trialPoints; j += tile {
		points.operand().part(0, j, points.Rows, tile).copyTo(src.Data, tile)
		a.Apply(dst.Data, src.Data, tile)
		dst.operand().copyTo(results.Data[j:], trialPoints)
	}
	return results.Data
}

func tryTraining() []uint64 {
	m := View(5, 2*RowQuantum, trialNumbers[float32](5*2*RowQuantum))
	AddRows(m, m, []RowTerm{{0, 1, 0.3}, {1, 4, -2}})
	Scale(m.Row(3), m.Row(3))
	Adam(m.Row(0), m.Row(1), m.Row(2), m.Row(3), m.Row(4),
		&AdamStep{Gain1: 0.1, Gain2: 0.01, Shrink: 0.9, Rate: 0.3, Epsilon: 0.01, Limit: 3, Nudge: 0.001})
	return appendBits(nil, m.Data...)
}
