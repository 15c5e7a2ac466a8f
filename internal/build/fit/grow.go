package fit

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// grow adds neurons until there are n, each to the narrowest layer.
//
// A new neuron must not undo what is trained, and should start where it can help. So its readers begin with a weight of 0
// on it, and it is the best of some random neurons that bend where the error is large. They are ranked by how much the
// cost would fall if the output layer could read them. That is exact in the last layer; in another, training finds the use.
func (t *task) grow(layers hidden, n int) hidden {
	const (
		choices   = 12
		wideLayer = 24 // for each so many neurons, a single layer gains one more between two solutions
	)
	set := t.trainingSetFor(layers)
	var m denseFit
	for added := 0; layers.neurons() < n && !t.budget.Spent(); added++ {
		l := 0
		for k, layer := range layers {
			if layer.Rows < layers[l].Rows {
				l = k
			}
		}
		if len(layers) > 1 || added%(1+layers[0].Rows/wideLayer) == 0 {
			m.release()
			m = t.newFit(layers, set)
		}
		source := m.source(l)
		var best []float64
		var bestGain float64
		for range choices {
			row := t.randomNeuron(source, t.highErrorPoint(m.Fit().Residuals))
			values := product(asRow(row), source).Data
			t.batch.Apply(values)
			t.budget.Used += float64(source.Cols) * (activationWork + 4*float64(source.Rows))
			if gain := m.Gain(values, t.regularisation+t.weightPenalty); best == nil || gain > bestGain {
				best, bestGain = row, gain
			}
		}
		layers = layers.adding(l, best)
	}
	m.release()
	return layers
}

// highErrorPoint returns the worst of a few random points.
func (t *task) highErrorPoint(residuals matrix) int {
	const draws = 5
	errors := residuals.Data
	worst := t.random.IntN(len(errors))
	for range draws - 1 {
		if p := t.random.IntN(len(errors)); math.Abs(errors[p]) > math.Abs(errors[worst]) {
			worst = p
		}
	}
	return worst % residuals.Cols
}

// hingeSpan is the width of the range of a ReLU neuron's argument. Any would give the same function, but the solver
// wants weights of about 1.
const hingeSpan = 4.0

// randomNeuron returns a row that bends near a point, across a random direction.
func (t *task) randomNeuron(source matrix, point int) []float64 {
	const (
		smoothSpan, spanScatter = 3, 0.7 // a smooth neuron's argument spans so many bends, times a log-normal factor
		leastSpread             = 1e-3   // sources that hardly vary must not get huge weights
	)
	row, sums := make([]float64, source.Rows), make([]float64, source.Cols)
	for j := range source.Rows - 1 {
		row[j] = t.random.NormFloat64()
		kernel.Axpy(row[j], source.Row(j), sums)
	}
	span, atPoint := hingeSpan, 0.0 // of the argument
	if breaks := t.Activation.Breaks(); t.piecewiseLinear {
		atPoint = breaks[t.random.IntN(len(breaks))]
		if len(breaks) > 1 {
			span = (breaks[len(breaks)-1] - breaks[0]) * math.Exp(t.random.NormFloat64()/2)
		}
	} else {
		span = smoothSpan * t.bend * math.Exp(spanScatter*t.random.NormFloat64())
		atPoint = t.bend * t.random.NormFloat64() / 2
	}
	lo, hi := extremes(sums)
	scale := span / max(hi-lo, leastSpread)
	floats.Scale(scale, row)
	row[len(row)-1] = atPoint - scale*sums[point]
	return row
}

// randomLayers returns layers of the given widths, whose neurons all bend inside the box.
func (t *task) randomLayers(widths []int) (layers hidden) {
	for _, width := range widths {
		source := t.probe(layers)
		var data []float64
		for range width {
			data = append(data, t.randomNeuron(source, t.random.IntN(source.Cols))...)
		}
		layers = append(layers, kernel.View(width, source.Rows, data))
	}
	return layers
}

// probe returns what one more layer would read, at a few even samples.
func (t *task) probe(layers hidden) matrix {
	return t.model(layers, t.trainingSetOf(t.evenSamples(probePoints)).inputs).forward(layers)
}

// evenWidths splits n neurons among the layers.
func evenWidths(n, depth int) []int {
	widths := make([]int, depth)
	for k := range n {
		widths[k%depth]++
	}
	return widths
}
