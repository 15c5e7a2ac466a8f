package kernel

import (
	"sync"
	"unsafe"
)

// Scratch is working memory that starts on a cache line. Its contents are arbitrary.
type Scratch[T Float] struct{ Data []T }

const lineBytes = 64

var scratchPools [2]sync.Pool // float32, float64

func sizeOf[T Float]() int { return int(unsafe.Sizeof(T(0))) }

// Borrow returns scratch for n numbers, and allocates only if none that was returned is at hand.
func Borrow[T Float](n int) *Scratch[T] {
	s, ok := scratchPools[sizeOf[T]()/8].Get().(*Scratch[T])
	if !ok {
		s = new(Scratch[T])
	}
	if cap(s.Data) < n {
		s.Data = Aligned[T](n)
	}
	s.Data = s.Data[:n]
	return s
}

// Return gives the scratch back. It must not be used again.
func (s *Scratch[T]) Return() { scratchPools[sizeOf[T]()/8].Put(s) }

// Aligned returns n zeros that start on a cache line.
func Aligned[T Float](n int) []T {
	data := make([]T, n+lineBytes/sizeOf[T]())
	return data[int(-uintptr(unsafe.Pointer(&data[0]))%lineBytes)/sizeOf[T]():][:n]
}
