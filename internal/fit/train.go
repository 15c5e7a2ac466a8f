package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/kernel"
	"github.com/epsnet/epsnet/internal/optimize"
)

// lesson is the points on which one stack is trained.
type lesson struct{ inputs, targets optimize.Matrix }

// lessonFor picks enough points for the stack's parameters, the latest hard ones among them.
func (t *task) lessonFor(layers stack) lesson {
	points := t.lessonSize(layers)
	t.fillPool(points)
	t.hard = t.hard[max(len(t.hard)-points/2, 0):]
	inputs, targets := t.matrices(slices.Concat(t.pool[:points], t.hard))
	return lesson{inputs, targets}
}

func (t *task) lessonSize(layers stack) int {
	return 60<<min(len(t.used), 4) + 4*(len(layers.params())+layers.last().Rows)
}

// affordable reports whether a step on n neurons in so many layers fits in about 300 MB.
func (t *task) affordable(n, depth int) bool {
	params, sources := 0, len(t.used)
	for _, width := range share(n, depth) {
		params, sources = params+width*(sources+1), width
	}
	return params*(6*params+1500)*(len(t.base)+1) < 3.5e7
}

func (t *task) solver(layers stack, on lesson) (*optimize.Solver, *deep) {
	m := t.model(layers, on.inputs)
	return optimize.NewSolver(m, layers.last().Rows+1, layers.params(), on.targets, t.budget), m
}

// train fits the stack by least squares and then, if the goal is in reach, by its worst error. A goal of 0 asks for the least.
func (t *task) train(layers stack, steps int, goal float64) trained {
	solver, _ := t.solver(layers, t.lessonFor(layers))
	fit := solver.Descend(steps, goal)
	cost := fit.Cost / math.Sqrt(float64(len(t.base)))
	best := trained{layers: layers, worst: math.Inf(1), cost: cost}
	for round := 0; round < 6 && !math.IsInf(fit.Worst, 1); round++ {
		inReach := goal == 0 || cost < 0.6*goal
		if inReach {
			fit = solver.Level(16, goal*(0.97-0.01*float64(round)))
		}
		net := trained{layers: t.limited(layers.with(fit.Params)), output: fit.Coefficients, cost: cost}
		lo, hi := extremes(fit.Residuals.Data)
		seen, size := max(-lo, hi), t.lessonSize(layers)
		if inReach {
			net.worst = fit.Worst - seen + t.hunt(net, 8*size, size/12, 0.9*seen)
		} else {
			net.worst = fit.Worst - seen + t.hunt(net, 3*size, size/40, seen)
		}
		gained := net.worst < 0.98*best.worst
		if net.worst < best.worst {
			best = net
		}
		if !inReach || best.worst <= goal || t.budget.Spent() || goal > 0 && fit.Worst > goal*(1.3-0.1*float64(round)) || goal == 0 && !gained {
			break
		}
		weights := solver.Weights()
		solver, _ = t.solver(net.layers, t.lessonFor(layers))
		solver.Resume(weights[:size])
		fit = solver.Fit()
	}
	return best
}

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

// shrink removes the neurons that are least missed, until n are left. Each layer keeps one.
func (t *task) shrink(layers stack, n int) stack {
	on := t.lessonFor(layers)
	for layers.neurons() > max(n, len(layers)) && !t.budget.Spent() {
		solver, m := t.solver(layers, on)
		var best stack
		least := math.Inf(1)
		if last := len(layers) - 1; layers[last].Rows > 1 {
			losses := solver.Losses()[:layers[last].Rows]
			k := max(slices.Index(losses, slices.Min(losses)), 0)
			best, least = layers.without(last, k, nil), math.Sqrt(solver.Fit().Cost*solver.Fit().Cost+losses[k])
		}
		for l := range len(layers) - 1 {
			for k := 0; k < layers[l].Rows && layers[l].Rows > 1; k++ {
				smaller := layers.without(l, k, t.standIn(m.values[l], k))
				if trial, _ := t.solver(smaller, on); best == nil || trial.Fit().Cost < least {
					best, least = smaller, trial.Fit().Cost
				}
			}
		}
		layers = best
	}
	return layers
}

// standIn returns the combination of the other rows that is nearest to row k.
func (t *task) standIn(values optimize.Matrix, k int) []float64 {
	others := kernel.View(values.Rows-1, values.Cols, slices.Concat(values.Data[:k*values.Cols], values.Data[(k+1)*values.Cols:]))
	return optimize.LeastSquares(others, values.Row(k), 1e-3, t.budget)
}
