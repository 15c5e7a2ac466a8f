package kernel

import (
	"math"
	"runtime"
	"slices"
	"testing"
)

func TestAddRowGramMatchesItsDefinition(t *testing.T) {
	for set := range EachSet() {
		testAddRowGram[float64](t, set, 1e-13)
		testAddRowGram[float32](t, set, 1e-5)
	}
}

func testAddRowGram[T Float](t *testing.T, set string, tolerance float64) {
	for _, rows := range []int{0, 1, 2, 5, 13, 48, 53} {
		for _, cols := range []int{0, Padded[T](1), Padded[T](100), Padded[T](1700)} {
			m := Matrix[T]{rows, cols, cols + 3, trialNumbers[T](rows * (cols + 3))}
			g := NewMatrix[float64](rows, rows)
			AddRowGram(g, m)
			AddRowGram(g, m)
			for i := range rows {
				for j := i; j < rows; j++ {
					want, size := 0.0, 0.0
					for k, x := range m.Row(i) {
						term := 2 * float64(x) * float64(m.Row(j)[k])
						want, size = want+term, size+math.Abs(term)
					}
					if got := g.Row(i)[j]; !(math.Abs(got-want) <= tolerance*size) {
						t.Fatalf("%s, %d by %d: entry (%d, %d) is %v, want %v", set, rows, cols, i, j, got, want)
					}
				}
			}
		}
	}
}

func TestTimesIsExactAtEveryLength(t *testing.T) {
	for set := range EachSet() {
		for n := range 70 {
			x, y, dst := trialNumbers[float64](n), trialNumbers[float64](n+1), make([]float64, n+1)
			Times(dst, x, y)
			for i := range x {
				if dst[i] != x[i]*y[i] || dst[n] != 0 {
					t.Fatalf("%s: entry %d of %d is %v, want %v", set, i, n, dst[i], x[i]*y[i])
				}
			}
		}
	}
}

func TestAddRowGramIsTheSameOnAnyNumberOfCores(t *testing.T) {
	const rows, cols = 301, 4096 // enough for three workers
	m := View(rows, cols, trialNumbers[float32](rows*cols))
	on := func(cores int) []float64 {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		g := NewMatrix[float64](rows, rows)
		AddRowGram(g, m)
		return g.Data
	}
	if !slices.Equal(on(1), on(3)) {
		t.Error("one core and three give different sums")
	}
}
