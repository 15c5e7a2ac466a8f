package fit

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// stack is the hidden layers of a dense network on inputs scaled to −1:1. A layer has a row for
// each neuron: its weights, then its bias.
type stack []optimize.Matrix

func (s stack) neurons() (n int) {
	for _, layer := range s {
		n += layer.Rows
	}
	return n
}

func (s stack) last() optimize.Matrix { return s[len(s)-1] }

// entries lists all weights and biases.
func (s stack) entries() (entries []float64) {
	for _, layer := range s {
		entries = append(entries, layer.Data...)
	}
	return entries
}

// with returns a stack of the same shape that views the entries.
func (s stack) with(entries []float64) stack {
	s = slices.Clone(s)
	for l, layer := range s {
		s[l] = kernel.View(layer.Rows, layer.Cols, entries)
		entries = entries[len(layer.Data):]
	}
	return s
}

// adding returns the stack with one more neuron in layer l, which the next layer ignores.
func (s stack) adding(l int, row []float64) stack {
	s = slices.Clone(s)
	s[l] = kernel.View(s[l].Rows+1, s[l].Cols, slices.Concat(s[l].Data, row))
	if l+1 < len(s) {
		next := s[l+1]
		var data []float64
		for i := range next.Rows {
			data = append(append(data, next.Row(i)[:next.Cols-1]...), 0, next.Row(i)[next.Cols-1])
		}
		s[l+1] = kernel.View(next.Rows, next.Cols+1, data)
	}
	return s
}

// without returns the stack less neuron k of layer l. The next layer reads the stand-in instead: a
// weight for each neuron that is left, then a constant.
func (s stack) without(l, k int, standIn []float64) stack {
	s = slices.Clone(s)
	s[l] = kernel.View(s[l].Rows-1, s[l].Cols, slices.Concat(s[l].Data[:k*s[l].Cols], s[l].Data[(k+1)*s[l].Cols:]))
	if l+1 < len(s) {
		next := s[l+1]
		s[l+1] = kernel.NewMatrix[float64](next.Rows, next.Cols-1)
		for i := range next.Rows {
			copy(s[l+1].Row(i), slices.Concat(next.Row(i)[:k], next.Row(i)[k+1:]))
			kernel.Axpy(next.Row(i)[k], standIn, s[l+1].Row(i))
		}
	}
	return s
}
