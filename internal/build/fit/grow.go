package fit

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// randomNeuron returns a row that bends near a point, across a random direction.
func (t *task) randomNeuron(source optimize.Matrix, point int) []float64 {
	row, sums := make([]float64, source.Rows), make([]float64, source.Cols)
	for j := range source.Rows - 1 {
		row[j] = t.random.NormFloat64()
		kernel.Axpy(row[j], source.Row(j), sums)
	}
	lo, hi := extremes(sums)
	reach, bend := 4.0, 0.0
	if breaks := t.Activation.Breaks(); t.Activation.Hinges() != nil {
		if bend = breaks[t.random.IntN(len(breaks))]; len(breaks) > 1 {
			reach = (breaks[len(breaks)-1] - breaks[0]) * math.Exp(t.random.NormFloat64()/2)
		}
	} else {
		reach, bend = 3*t.bend*math.Exp(0.7*t.random.NormFloat64()), t.bend*t.random.NormFloat64()/2
	}
	scale := reach / max(hi-lo, 1e-3)
	for j := range row {
		row[j] *= scale
	}
	row[len(row)-1] = bend - scale*sums[point]
	return row
}

// seed returns a random stack with the given widths.
func (t *task) seed(widths []int) stack {
	t.fillPool(256)
	source, _ := t.matrices(t.pool[:256])
	inputs := source
	var layers stack
	for l, width := range widths {
		var data []float64
		for range width {
			data = append(data, t.randomNeuron(source, t.random.IntN(source.Cols))...)
		}
		layers = append(layers, kernel.View(width, source.Rows, data))
		m := t.model(layers, inputs)
		m.forward(layers)
		source = m.values[l]
	}
	return layers
}

// share splits n neurons among the layers.
func share(n, depth int) []int {
	widths := make([]int, depth)
	for k := range n {
		widths[k%depth]++
	}
	return widths
}

// grow adds neurons until there are n, each to the narrowest layer. In the last layer it picks the most useful of
// some random ones; in another, training finds the use.
func (t *task) grow(layers stack, n int) stack {
	const choices = 12
	on := t.lessonFor(layers)
	var solver *optimize.Solver
	var m *deep
	for added := 0; layers.neurons() < n && !t.budget.Spent(); added++ {
		l := 0
		for k, layer := range layers {
			if layer.Rows < layers[l].Rows {
				l = k
			}
		}
		// A wide layer gains several neurons between solutions.
		if len(layers) > 1 || added%(1+layers[0].Rows/24) == 0 {
			solver, m = t.solver(layers, on)
		}
		source, residuals := m.source(l), solver.Fit().Residuals
		var best []float64
		bestGain, response := 0.0, kernel.NewMatrix[float64](1, source.Cols)
		for range choices {
			row := t.randomNeuron(source, t.troubledPoint(residuals))
			kernel.Mul(response, kernel.View(1, len(row), row), source)
			t.Activation.Apply(response.Data)
			t.budget.Used += float64(source.Cols) * (activationWork + 4*float64(source.Rows))
			if gain := solver.Gain(response.Data, t.thrift+t.weightPrice); best == nil || gain > bestGain {
				best, bestGain = row, gain
			}
		}
		layers = layers.adding(l, best)
	}
	return layers
}

// troubledPoint returns the worst of a few random points.
func (t *task) troubledPoint(residuals optimize.Matrix) int {
	worst := t.random.IntN(len(residuals.Data))
	for range 4 {
		if p := t.random.IntN(len(residuals.Data)); math.Abs(residuals.Data[p]) > math.Abs(residuals.Data[worst]) {
			worst = p
		}
	}
	return worst % residuals.Cols
}
