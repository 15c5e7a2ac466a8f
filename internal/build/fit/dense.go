package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// deep is the optimize.Model whose terms are the neurons of a stack's last layer, and a constant.
type deep struct {
	*task
	shape  stack
	free   []int           // the shape's entries that are parameters
	inputs optimize.Matrix // a row for each input, then a row of ones

	sums, values []optimize.Matrix // of each layer, before and after the activation; values end in a row of ones
	rates        []optimize.Matrix
	ran          []float64 // the parameters that sums and values are for
}

func (t *task) model(shape stack, inputs optimize.Matrix) *deep {
	m := &deep{task: t, shape: shape, free: t.free(shape), inputs: inputs}
	for _, layer := range shape {
		values := kernel.NewMatrix[float64](layer.Rows+1, inputs.Cols)
		copy(values.Row(layer.Rows), inputs.Row(inputs.Rows-1))
		m.sums, m.values = append(m.sums, kernel.NewMatrix[float64](layer.Rows, inputs.Cols)), append(m.values, values)
	}
	return m
}

// free lists the entries that training may move: all, or in a sparse task the biases and the weights that are not 0.
func (t *task) free(layers stack) (free []int) {
	first := 0
	for _, layer := range layers {
		for k, w := range layer.Data {
			if !t.sparse || w != 0 || k%layer.Cols == layer.Cols-1 {
				free = append(free, first+k)
			}
		}
		first += len(layer.Data)
	}
	return free
}

func (m *deep) params() []float64 {
	entries, params := m.shape.entries(), make([]float64, len(m.free))
	for j, k := range m.free {
		params[j] = entries[k]
	}
	return params
}

// at returns the stack that has the given parameters.
func (m *deep) at(params []float64) stack {
	entries := m.shape.entries()
	for j, k := range m.free {
		entries[k] = params[j]
	}
	return m.limited(m.shape.with(entries))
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
	layers := m.at(params)
	m.forward(layers)
	m.ran = append(m.ran[:0], params...)
	copy(values.Data, m.values[len(layers)-1].Data)

	// Each layer's rounding is carried forward, roughly as the checker does it.
	abs, rel := m.Activation.RunError(arith.Of(m.Precision))
	sizes, noises := m.inputSizes, make([]float64, len(m.inputSizes))
	for l, layer := range layers {
		nextSizes, nextNoises := slices.Repeat([]float64{1}, layer.Rows+1), make([]float64, layer.Rows+1)
		for i := range layer.Rows {
			shift := 0.0
			for j, w := range layer.Row(i) {
				shift += math.Abs(w) * (noises[j] + float64(layer.Cols)*m.roundoff*sizes[j])
			}
			lo, hi := extremes(m.values[l].Row(i)[:min(m.inputs.Cols, 128)]) // the first points are spread evenly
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

// backward is back-propagation, at all points at once. It sets rates to those of Σ coefficients[k]·term k by each
// layer's sums. If influence is not nil, it adds to it the squares of the rates by each layer's values.
func (m *deep) backward(layers stack, coefficients []float64, influence []optimize.Matrix) {
	for _, values := range m.values[len(m.rates):] {
		m.rates = append(m.rates, kernel.NewMatrix[float64](values.Rows, values.Cols))
	}
	ones := kernel.View(1, m.inputs.Cols, m.inputs.Row(m.inputs.Rows-1))
	kernel.Mul(m.rates[len(layers)-1], kernel.View(len(coefficients), 1, coefficients), ones)
	for l, layer := range slices.Backward(layers) {
		rates := kernel.View(layer.Rows, m.inputs.Cols, m.rates[l].Data) // less the row that stands for the ones
		for k := 0; influence != nil && k < len(rates.Data); k++ {
			influence[l].Data[k] += rates.Data[k] * rates.Data[k]
		}
		if m.passBack(rates.Data, m.sums[l].Data); l > 0 {
			kernel.MulAT(m.rates[l-1], layer, rates)
		}
	}
}

func (m *deep) Derivative(params, coefficients []float64, dst optimize.Matrix) {
	layers := m.at(params)
	if !slices.Equal(params, m.ran) {
		m.forward(layers)
		m.ran = append(m.ran[:0], params...)
	}
	m.backward(layers, coefficients, nil)
	next, start := 0, 0
	for l, layer := range layers {
		for ; next < len(m.free) && m.free[next] < start+len(layer.Data); next++ {
			k := m.free[next] - start
			multiply(dst.Row(next), m.rates[l].Row(k/layer.Cols), m.source(l).Row(k%layer.Cols))
		}
		start += len(layer.Data)
	}
}

// passBack multiplies each rate by the activation's slope at its sum.
func (m *deep) passBack(rates, sums []float64) {
	if m.Activation.IsReLU() {
		for p, z := range sums {
			rates[p] = math.Float64frombits(math.Float64bits(rates[p]) &^ uint64(int64(math.Float64bits(z))>>63)) // a branch here would be mispredicted
		}
		return
	}
	for p, z := range sums {
		rates[p] *= m.Activation.Slope(z)
	}
}

func multiply(dst, x, y []float64) {
	for ; len(dst) >= 4 && len(x) >= 4 && len(y) >= 4; dst, x, y = dst[4:], x[4:], y[4:] {
		dst[0], dst[1], dst[2], dst[3] = x[0]*y[0], x[1]*y[1], x[2]*y[2], x[3]*y[3]
	}
	for p := range dst {
		dst[p] = x[p] * y[p]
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
	layers = layers.with(layers.entries())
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
