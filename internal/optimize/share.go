package optimize

import (
	"runtime"
	"sync"

	"github.com/epsnet/epsnet/internal/kernel"
)

// leastShare is the work, as Budget counts it, that is worth waking another core for.
const leastShare = 3e6

// Share calls do on runs that cover 0 to n, on as many cores as the work deserves.
// The result must not depend on where the runs are cut.
func Share(work float64, n int, do func(first, end int)) {
	parts := max(min(runtime.GOMAXPROCS(0), n, int(work/leastShare)), 1)
	var others sync.WaitGroup
	for k := 1; k < parts; k++ {
		others.Go(func() { do(k*n/parts, (k+1)*n/parts) })
	}
	do(0, n/parts)
	others.Wait()
}

// upperGram sets the upper triangle of g to that of aᵀ·a, in four blocks of about equal work.
func upperGram[T kernel.Float](g, a kernel.Matrix[T]) {
	block := func(m kernel.Matrix[T], row, rows, first, end int) kernel.Matrix[T] {
		return kernel.Matrix[T]{Rows: rows, Cols: end - first, Stride: m.Stride, Data: m.Data[row*m.Stride+first:]}
	}
	const panel = 24 // of the kernels, in either precision
	n := a.Cols
	if n < 3*panel {
		kernel.Gram(g, a)
		return
	}
	half := (n + panel) / (2 * panel) * panel
	Share(float64(a.Rows*n*n), 4, func(first, end int) {
		for k := first; k < end; k++ {
			if from, to := k/2*half, half+k/2*(n-half); k%2 == 0 {
				kernel.Gram(block(g, from, to-from, from, to), block(a, 0, a.Rows, from, to))
			} else {
				from, to = k/2*half/2, (k/2+1)*half/2
				kernel.MulAT(block(g, from, to-from, half, n), block(a, 0, a.Rows, from, to), block(a, 0, a.Rows, half, n))
			}
		}
	})
}
