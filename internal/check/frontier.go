package check

import "container/heap"

// frontier holds the cells that are still open. It gives out the worst first, which finds the largest error early and
// keeps the bound so far low. Once full, it works depth first, so that its memory stays bounded.
type frontier struct {
	worstFirst cellHeap
	overflow   []cell
	capacity   int
}

func (f *frontier) len() int { return len(f.worstFirst) + len(f.overflow) }

func (f *frontier) push(c cell) {
	if len(f.worstFirst) < f.capacity {
		heap.Push(&f.worstFirst, c)
	} else {
		f.overflow = append(f.overflow, c)
	}
}

func (f *frontier) pop() cell {
	if last := len(f.overflow) - 1; last >= 0 {
		c := f.overflow[last]
		f.overflow = f.overflow[:last]
		return c
	}
	return heap.Pop(&f.worstFirst).(cell)
}

type cellHeap []cell

func (h cellHeap) Len() int      { return len(h) }
func (h cellHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *cellHeap) Push(c any)   { *h = append(*h, c.(cell)) }

func (h cellHeap) Less(i, j int) bool {
	return h[i].excess > h[j].excess || h[i].excess == h[j].excess && h[i].share > h[j].share
}

func (h *cellHeap) Pop() any {
	last := len(*h) - 1
	c := (*h)[last]
	*h = (*h)[:last]
	return c
}
