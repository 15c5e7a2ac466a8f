package fit

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// hidden is the hidden layers of a dense network on inputs scaled to −1:1. A layer has a row for
// each neuron: its weights, then its bias.
type hidden []matrix

func (h hidden) neurons() (n int) {
	for _, layer := range h {
		n += layer.Rows
	}
	return n
}

func (h hidden) lastWidth() int { return h[len(h)-1].Rows }

// entries lists all weights and biases.
func (h hidden) entries() (entries []float64) {
	for _, layer := range h {
		entries = append(entries, layer.Data...)
	}
	return entries
}

// with returns layers of the same shape that view the entries.
func (h hidden) with(entries []float64) hidden {
	h = slices.Clone(h)
	for l, layer := range h {
		h[l] = kernel.View(layer.Rows, layer.Cols, entries)
		entries = entries[len(layer.Data):]
	}
	return h
}

// adding returns the layers with one more neuron in layer l, which the next layer ignores.
func (h hidden) adding(l int, row []float64) hidden {
	h = slices.Clone(h)
	h[l] = kernel.View(h[l].Rows+1, h[l].Cols, slices.Concat(h[l].Data, row))
	if l+1 < len(h) {
		next := h[l+1]
		var data []float64
		for i := range next.Rows {
			data = append(data, next.Row(i)...)
			data = slices.Insert(data, len(data)-1, 0) // before the bias
		}
		h[l+1] = kernel.View(next.Rows, next.Cols+1, data)
	}
	return h
}

// without returns the layers less neuron k of layer l. The next layer reads the replacement instead: a
// weight for each neuron that is left, then a constant.
func (h hidden) without(l, k int, replacement []float64) hidden {
	h = slices.Clone(h)
	h[l] = kernel.View(h[l].Rows-1, h[l].Cols, slices.Concat(h[l].Data[:k*h[l].Cols], h[l].Data[(k+1)*h[l].Cols:]))
	if l+1 < len(h) {
		next := h[l+1]
		h[l+1] = optimize.NewMatrix(next.Rows, next.Cols-1)
		for i := range next.Rows {
			copy(h[l+1].Row(i), slices.Concat(next.Row(i)[:k], next.Row(i)[k+1:]))
			kernel.Axpy(next.Row(i)[k], replacement, h[l+1].Row(i))
		}
	}
	return h
}
