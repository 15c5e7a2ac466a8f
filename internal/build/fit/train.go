package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// trainingSet lays samples out with a column for each. A row of ones follows the inputs, for the biases.
type trainingSet struct{ inputs, targets matrix }

func (t *task) trainingSetOf(samples []sample) trainingSet {
	set := trainingSet{optimize.NewMatrix(len(t.used)+1, len(samples)), optimize.NewMatrix(len(t.base), len(samples))}
	set.fill(samples)
	return set
}

// fill overwrites the first columns.
func (set trainingSet) fill(samples []sample) {
	for p, s := range samples {
		for k, x := range s.inputs {
			set.inputs.Row(k)[p] = x
		}
		set.inputs.Row(len(s.inputs))[p] = 1
		for o, y := range s.targets {
			set.targets.Row(o)[p] = y
		}
	}
}

// trainingSetFor takes enough even samples for the layers, and then up to half as many of the latest hard ones.
func (t *task) trainingSetFor(layers hidden) trainingSet {
	points := t.pointsFor(layers)
	t.hard = t.hard[max(len(t.hard)-points/2, 0):]
	return t.trainingSetOf(slices.Concat(t.evenSamples(points), t.hard))
}

// pointsFor returns the number of even samples: some that show the formula, and a few for each unknown, against overfitting.
func (t *task) pointsFor(layers hidden) int {
	const base, doublings, perUnknown = 60, 4, 4 // the base doubles with each of the first inputs
	return base<<min(len(t.used), doublings) + perUnknown*(len(t.free(layers))+layers.lastWidth())
}

// fitsInMemory reports whether a step on n neurons in so many layers is within the limit. Most of it is the Jacobian.
func (t *task) fitsInMemory(n, depth int) bool {
	const maxFloats = 3.5e7 // about 300 MB
	params, sources := 0, len(t.used)
	for _, width := range evenWidths(n, depth) {
		params += width * (sources + 1)
		sources = width
	}
	points := 6*params + 1500 // about what trainingSetFor takes at most
	return params*points*(len(t.base)+1) < maxFloats
}

// denseFit is a model with the solver that fits it.
type denseFit struct {
	*denseModel
	*optimize.Solver
}

func (t *task) newFit(layers hidden, set trainingSet) denseFit {
	m := t.model(layers, set.inputs)
	solver := optimize.NewSolver(m, layers.lastWidth()+1, m.params(), set.targets, t.budget)
	solver.LowPrecision = t.piecewiseLinear
	return denseFit{m, solver}
}

// trained is a whole network: hidden layers, and the output layer that was solved for them.
type trained struct {
	hidden
	output matrix
	worst  float64 // the largest error found, with the estimated rounding
	cost   float64 // the root mean square error of an output, before any minimax rounds
}

// clearlyBeats reports whether the worst error is less by more than the noise of sampling.
func (net trained) clearlyBeats(other trained) bool { return net.worst < 0.98*other.worst }

// leastSquares takes up to so many steps. It returns the layers that they reach, with only their cost, and the fit.
func (t *task) leastSquares(layers hidden, steps int, goal float64) (trained, denseFit) {
	m := t.newFit(layers, t.trainingSetFor(layers))
	fit := m.Descend(steps, goal)
	return trained{hidden: m.at(fit.Params), cost: fit.Cost / math.Sqrt(float64(len(t.base)))}, m
}

// train fits the layers by least squares and then, if the goal is in reach, by their worst error.
//
// A minimax fit pushes its error into the gaps between the training points. So each round searches for the peaks of the
// error, adds them to the training set, and goes on from the weights that the even samples had reached.
func (t *task) train(layers hidden, steps int, goal float64) trained {
	const (
		rounds, lawsonRounds = 6, 16
		// Lawson's rounds take the worst error to about three times the cost, or else down by a little over half.
		sureCost, likelyCost, likelyWorst = 0.3, 0.6, 2.5
		// The aim on the training points is under the goal, and more so each round, to allow for the gaps.
		firstAim, aimStep = 0.97, 0.01
		// A round is given up if even the training points miss the goal by this factor, which also falls.
		firstSlack, slackStep = 1.3, 0.1
	)
	start, m := t.leastSquares(layers, steps, goal)
	fit, cost, size := m.Fit(), start.cost, t.pointsFor(layers)
	best := trained{hidden: layers, worst: inf, cost: cost}
	inReach := goal == leastError || cost < sureCost*goal || cost < likelyCost*goal && fit.Worst < likelyWorst*goal
	for round := 0.0; round < rounds && !fit.Failed(); round++ {
		if inReach {
			fit = m.Minimax(lawsonRounds, goal*(firstAim-aimStep*round))
		}
		net := trained{hidden: m.at(fit.Params), output: fit.Coefficients, cost: cost}
		seen := magnitude(fit.Residuals.Data)
		net.worst = fit.Worst - seen // the rounding
		if inReach {
			// A candidate gets a thorough search, which also keeps the peaks that are nearly the highest.
			net.worst += t.sampledMaxError(net, 8*size, size/12, 0.9*seen)
		} else {
			// Any other needs only a rough figure, to steer its growth.
			net.worst += t.sampledMaxError(net, 3*size, size/40, seen)
		}
		giveUp := fit.Worst > goal*(firstSlack-slackStep*round)
		if goal == leastError {
			giveUp = !net.clearlyBeats(best)
		}
		if net.worst < best.worst {
			best = net
		}
		if !inReach || giveUp || best.worst <= goal || t.budget.Spent() {
			break
		}
		weights := m.Weights()[:size]
		m = t.newFit(net.hidden, t.trainingSetFor(layers))
		m.Resume(weights)
		fit = m.Fit()
	}
	return best
}
