package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/kernel"
	"github.com/epsnet/epsnet/internal/optimize"
	"github.com/epsnet/epsnet/network"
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

func (s stack) params() (params []float64) {
	for _, layer := range s {
		params = append(params, layer.Data...)
	}
	return params
}

// with returns a stack of the same shape that views the parameters.
func (s stack) with(params []float64) stack {
	s = slices.Clone(s)
	for l, layer := range s {
		s[l] = kernel.View(layer.Rows, layer.Cols, params)
		params = params[len(layer.Data):]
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

// deep is the optimize.Model whose terms are the neurons of a stack's last layer, and a constant.
type deep struct {
	*task
	shape  stack
	inputs optimize.Matrix // a row for each input, then a row of ones

	sums, values []optimize.Matrix // of each layer, before and after the activation; values end in a row of ones
}

func (t *task) model(shape stack, inputs optimize.Matrix) *deep {
	m := &deep{task: t, shape: shape, inputs: inputs}
	for _, layer := range shape {
		values := kernel.NewMatrix[float64](layer.Rows+1, inputs.Cols)
		copy(values.Row(layer.Rows), inputs.Row(inputs.Rows-1))
		m.sums, m.values = append(m.sums, kernel.NewMatrix[float64](layer.Rows, inputs.Cols)), append(m.values, values)
	}
	return m
}

// source returns what layer l reads.
func (m *deep) source(l int) optimize.Matrix {
	if l == 0 {
		return m.inputs
	}
	return m.values[l-1]
}

func (m *deep) forward(layers stack) {
	for l, layer := range layers {
		kernel.Mul(m.sums[l], layer, m.source(l))
		values := m.values[l].Data[:len(m.sums[l].Data)]
		copy(values, m.sums[l].Data)
		m.Activation.Apply(values)
	}
}

func (m *deep) Terms(params []float64, values optimize.Matrix, prices []float64) {
	layers := m.limited(m.shape.with(params))
	m.forward(layers)
	copy(values.Data, m.values[len(layers)-1].Data)

	// Each layer's rounding is carried forward, roughly as the checker does it.
	abs, rel := m.Activation.RunError(m.Precision == network.Float32)
	sizes, noises := m.inputSizes, make([]float64, len(m.inputSizes))
	for l, layer := range layers {
		nextSizes, nextNoises := slices.Repeat([]float64{1}, layer.Rows+1), make([]float64, layer.Rows+1)
		for i := range layer.Rows {
			shift := 0.0
			for j, w := range layer.Row(i) {
				shift += math.Abs(w) * (noises[j] + float64(layer.Cols)*m.roundoff*sizes[j])
			}
			lo, hi := extremes(m.values[l].Row(i))
			nextSizes[i] = max(-lo, hi)
			nextNoises[i] = shift*min(m.Activation.Lipschitz(), 2+2*nextSizes[i]) + abs + rel*nextSizes[i]
		}
		sizes, noises = nextSizes, nextNoises
	}
	for k := range prices {
		prices[k] = noises[k] + (float64(len(prices))*m.roundoff+m.thrift)*max(sizes[k], 0.1) + m.weightPrice
	}
}

func extremes(x []float64) (lo, hi float64) {
	lo, hi = x[0], x[0]
	for _, v := range x {
		if v < lo {
			lo = v
		} else if v > hi {
			hi = v
		}
	}
	return lo, hi
}

// Derivative is back-propagation, at all points at once.
func (m *deep) Derivative(params, coefficients []float64, dst optimize.Matrix) {
	layers := m.limited(m.shape.with(params))
	m.forward(layers)
	points, end := m.inputs.Cols, len(params)
	rates := kernel.NewMatrix[float64](layers.last().Rows, points)
	for i := range rates.Rows {
		kernel.Axpy(coefficients[i], m.inputs.Row(m.inputs.Rows-1), rates.Row(i))
	}
	for l, layer := range slices.Backward(layers) {
		end -= len(layer.Data)
		for i := range layer.Rows {
			rate := rates.Row(i)
			for p, z := range m.sums[l].Row(i) {
				rate[p] *= m.Activation.Slope(z)
			}
			for j := range layer.Cols {
				row, source := dst.Row(end + i*layer.Cols + j)[:len(rate)], m.source(l).Row(j)[:len(rate)]
				for p, r := range rate {
					row[p] = r * source[p]
				}
			}
		}
		if l > 0 {
			before := kernel.NewMatrix[float64](layer.Cols, points)
			rates.Rows = layer.Rows // the row that stood for the ones is of no use
			kernel.MulAT(before, layer, rates)
			rates = before
		}
	}
}

func (m *deep) Work() float64 {
	work := 0.0
	for _, layer := range m.shape {
		work += float64(layer.Rows*m.inputs.Cols) * (activationWork/2 + 2*float64(layer.Cols))
	}
	return work
}

// limited returns the layers with each neuron shrunk until it is within MaxWeight.
func (t *task) limited(layers stack) stack {
	if t.MaxWeight == 0 {
		return layers
	}
	layers = layers.with(layers.params())
	for l, layer := range layers {
		for i := range layer.Rows {
			row := layer.Row(i)
			lo, hi := extremes(row)
			if l == 0 {
				lo, hi = extremes(t.unscaled(row))
			}
			if shrink := t.MaxWeight * (1 - 0x1p-20) / max(-lo, hi); shrink < 1 {
				for j := range row {
					row[j] *= shrink
				}
			}
		}
	}
	return layers
}
