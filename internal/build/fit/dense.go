package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// denseModel is the optimize.Factored model whose terms are the neurons of the last hidden layer, and a constant.
type denseModel struct {
	*task
	shape  hidden
	free   []int           // the shape's entries that are parameters
	pairs  []optimize.Pair // by parameter, once they are needed
	inputs matrix          // a row for each input, then a row of ones
}

// pass holds the values of the last run of any of a task's models. They share it, to spare the allocator.
type pass struct {
	owner        *denseModel
	ran          []float64 // the owner's parameters in that run
	sums, values []matrix  // of each layer, before and after the activation; values end in a row of ones
	rates        []matrix  // the derivatives of an output by each layer's sums
	slopes       matrix
}

func (t *task) model(shape hidden, inputs matrix) *denseModel {
	return &denseModel{task: t, shape: shape, free: t.free(shape), inputs: inputs}
}

// takePass gives the shared pass the model's shape.
func (m *denseModel) takePass() {
	m.owner = m
	for l, layer := range m.shape {
		if l == len(m.sums) {
			m.sums, m.values, m.rates = append(m.sums, matrix{}), append(m.values, matrix{}), append(m.rates, matrix{})
		}
		optimize.Resize(&m.sums[l], layer.Rows, m.inputs.Cols)
		optimize.Resize(&m.values[l], layer.Rows+1, m.inputs.Cols)
		optimize.Resize(&m.rates[l], layer.Rows+1, m.inputs.Cols)
		copy(m.values[l].Row(layer.Rows), m.inputs.Row(m.inputs.Rows-1))
	}
}

// free lists the entries that training may move: all, or in a sparse task the biases and the weights that are not 0.
func (t *task) free(layers hidden) (free []int) {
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

func (m *denseModel) params() []float64 {
	entries, params := m.shape.entries(), make([]float64, len(m.free))
	for j, k := range m.free {
		params[j] = entries[k]
	}
	return params
}

// at returns the layers that have the given parameters.
func (m *denseModel) at(params []float64) hidden {
	entries := m.shape.entries()
	for j, k := range m.free {
		entries[k] = params[j]
	}
	return m.limited(m.shape.with(entries))
}

// source returns what layer l read in the last run, which must have been this model's.
func (m *denseModel) source(l int) matrix {
	if l == 0 {
		return m.inputs
	}
	return m.values[l-1]
}

// forward runs layers of the model's shape, and returns the last one's values. They last until the next run of any model.
func (m *denseModel) forward(layers hidden) matrix {
	if m.owner != m {
		m.takePass()
	}
	m.ran = m.ran[:0]
	for l, layer := range layers {
		kernel.Mul(m.sums[l], layer, m.source(l))
		values := m.values[l].Data[:len(m.sums[l].Data)]
		copy(values, m.sums[l].Data)
		m.batch.Apply(values)
	}
	return m.source(len(layers))
}

// run returns the layers for the parameters, and runs them forward unless that was the last thing done.
func (m *denseModel) run(params []float64) hidden {
	layers := m.at(params)
	if m.owner != m || !slices.Equal(params, m.ran) {
		m.forward(layers)
		m.ran = append(m.ran[:0], params...)
	}
	return layers
}

// Terms takes as a neuron's penalty its rounding error, which it carries through the layers roughly as the checker does.
// A sum of k products errs by k roundings of each, and passes on the errors of what it reads. The activation multiplies
// that by its slope, and adds its own.
func (m *denseModel) Terms(params []float64, values matrix, penalties []float64) {
	const (
		sizePoints = 128 // the first points are spread evenly, so they show a neuron's size
		leastSize  = 0.1 // a neuron that is nearly 0 must not get its weight for free
	)
	layers := m.run(params)
	copy(values.Data, m.source(len(layers)).Data)

	sizes, errors := m.inputSizes, make([]float64, len(m.inputSizes))
	for l, layer := range layers {
		nextSizes, nextErrors := ones(layer.Rows+1), make([]float64, layer.Rows+1)
		for i := range layer.Rows {
			sumError := 0.0
			for j, w := range layer.Row(i) {
				sumError += math.Abs(w) * (errors[j] + float64(layer.Cols)*m.roundoff*sizes[j])
			}
			size := magnitude(m.values[l].Row(i)[:min(m.inputs.Cols, sizePoints)])
			slope := min(m.Activation.Lipschitz(), 2+2*size) // the second holds for RePU, whose slope has no bound
			nextSizes[i], nextErrors[i] = size, sumError*slope+m.absError+m.relError*size
		}
		sizes, errors = nextSizes, nextErrors
	}
	for k := range penalties {
		penalties[k] = errors[k] + (float64(len(penalties))*m.roundoff+m.regularisation)*max(sizes[k], leastSize) + m.weightPenalty
	}
}

// backward is back-propagation, at all points at once. It sets rates to those of Σ coefficients[k]·term k by each
// layer's sums. If influence is not nil, it adds to it the squares of the rates by each layer's values.
func (m *denseModel) backward(layers hidden, coefficients []float64, influence []matrix) {
	kernel.Mul(m.rates[len(layers)-1], kernel.View(len(coefficients), 1, coefficients), asRow(m.inputs.Row(m.inputs.Rows-1)))
	for l, layer := range slices.Backward(layers) {
		rates := kernel.View(layer.Rows, m.inputs.Cols, m.rates[l].Data) // less the row that stands for the ones
		for k := 0; influence != nil && k < len(rates.Data); k++ {
			influence[l].Data[k] += rates.Data[k] * rates.Data[k]
		}
		m.passBack(rates.Data, m.sums[l].Data)
		if l > 0 {
			kernel.MulAT(m.rates[l-1], layer, rates)
		}
	}
}

func (m *denseModel) Factors(params, coefficients []float64) optimize.Factors {
	layers := m.run(params)
	m.backward(layers, coefficients, nil)
	var f optimize.Factors
	next, start := len(m.pairs), 0
	for l, layer := range layers {
		for ; next < len(m.free) && m.free[next] < start+len(layer.Data); next++ {
			k := m.free[next] - start
			m.pairs = append(m.pairs, optimize.Pair{Rate: len(f.Rates) + k/layer.Cols, Source: len(f.Sources) + k%layer.Cols})
		}
		start += len(layer.Data)
		for i := range layer.Rows {
			f.Rates = append(f.Rates, m.rates[l].Row(i))
		}
		for j := range layer.Cols {
			f.Sources = append(f.Sources, m.source(l).Row(j))
		}
	}
	f.Pairs = m.pairs
	return f
}

func (m *denseModel) Derivative(params, coefficients []float64, dst matrix) {
	f := m.Factors(params, coefficients)
	for j, pair := range f.Pairs {
		kernel.Times(dst.Row(j), f.Rates[pair.Rate], f.Sources[pair.Source])
	}
}

// passBack multiplies each rate by the activation's slope at its sum.
func (m *denseModel) passBack(rates, sums []float64) {
	if m.Activation.IsReLU() {
		for p, z := range sums {
			negative := uint64(int64(math.Float64bits(z)) >> 63) // a mask, since a branch here would be mispredicted
			rates[p] = math.Float64frombits(math.Float64bits(rates[p]) &^ negative)
		}
		return
	}
	optimize.Resize(&m.slopes, 2, len(sums))
	m.slopesAt(m.slopes.Row(0), sums, m.slopes.Row(1))
	kernel.Times(rates, rates, m.slopes.Row(0))
}

func (m *denseModel) Work() float64 {
	work := 0.0
	for _, layer := range m.shape {
		work += float64(layer.Rows*m.inputs.Cols) * (activationWork/2 + 2*float64(layer.Cols))
	}
	return work
}

// limited returns the layers with each neuron shrunk until it is within MaxWeight.
func (t *task) limited(layers hidden) hidden {
	if t.MaxWeight == 0 {
		return layers
	}
	layers = layers.with(layers.entries())
	for l, layer := range layers {
		for i := range layer.Rows {
			row := layer.Row(i)
			size := magnitude(row)
			if l == 0 {
				size = magnitude(t.unscaled(row))
			}
			if shrink := t.MaxWeight * (1 - limitMargin) / size; shrink < 1 {
				floats.Scale(shrink, row)
			}
		}
	}
	return layers
}
