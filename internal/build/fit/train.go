package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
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
	return 60<<min(len(t.used), 4) + 4*(len(t.free(layers))+layers.last().Rows)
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
	solver := optimize.NewSolver(m, layers.last().Rows+1, m.params(), on.targets, t.budget)
	solver.Coarse = t.Activation.Hinges() != nil
	return solver, m
}

// train fits the stack by least squares and then, if the goal is in reach, by its worst error. A goal of 0 asks for the least.
func (t *task) train(layers stack, steps int, goal float64) trained {
	solver, m := t.solver(layers, t.lessonFor(layers))
	fit := solver.Descend(steps, goal)
	cost := fit.Cost / math.Sqrt(float64(len(t.base)))
	best := trained{layers: layers, worst: math.Inf(1), cost: cost}
	// Levelling takes the worst error down by about a half, or to about three times the mean.
	inReach := goal == 0 || cost < 0.3*goal || cost < 0.6*goal && fit.Worst < 2.5*goal
	for round := 0; round < 6 && !math.IsInf(fit.Worst, 1); round++ {
		if inReach {
			fit = solver.Level(16, goal*(0.97-0.01*float64(round)))
		}
		net := trained{layers: m.at(fit.Params), output: fit.Coefficients, cost: cost}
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
		solver, m = t.solver(net.layers, t.lessonFor(layers))
		solver.Resume(weights[:size])
		fit = solver.Fit()
	}
	return best
}
