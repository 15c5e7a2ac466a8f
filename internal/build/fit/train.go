package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/optimize"
)

// trainingSet lays samples out with a column for each. A row of ones follows the inputs, for the biases.
type trainingSet struct{ inputs, targets matrix }

// emptySet returns a set of so many points, all at the centre with targets of 0.
func (t *task) emptySet(points int) trainingSet {
	set := trainingSet{optimize.NewMatrix(len(t.used)+1, points), optimize.NewMatrix(len(t.base), points)}
	copy(set.inputs.Row(len(t.used)), ones(points))
	return set
}

func (t *task) trainingSetOf(samples []sample) trainingSet {
	set := t.emptySet(len(samples))
	set.fill(samples)
	return set
}

// fill overwrites the first columns.
func (set trainingSet) fill(samples []sample) {
	for k := range set.inputs.Rows - 1 {
		row := set.inputs.Row(k)
		for p, s := range samples {
			row[p] = s.inputs[k]
		}
	}
	for o := range set.targets.Rows {
		row := set.targets.Row(o)
		for p, s := range samples {
			row[p] = s.targets[o]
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

// release ends the use of a fit, which may be the zero value.
func (m denseFit) release() {
	if m.Solver != nil {
		m.Release()
	}
}

// trained is a whole network: hidden layers, and the output layer that was solved for them.
type trained struct {
	hidden
	output matrix
	worst  float64 // the largest error found, with the estimated rounding
	cost   float64 // the root mean square error of an output, before any levelling
}

// clearlyBeats reports whether the worst error is less by more than the noise of sampling.
func (net trained) clearlyBeats(other trained) bool { return net.worst < 0.98*other.worst }

// leastSquares takes up to so many steps. It returns the layers that they reach, with only their cost, and the fit.
func (t *task) leastSquares(layers hidden, steps int, goal float64) (trained, denseFit) {
	m := t.newFit(layers, t.trainingSetFor(layers))
	fit := m.Descend(steps, goal)
	return trained{hidden: m.at(fit.Params), worst: inf, cost: fit.Cost / math.Sqrt(float64(len(t.base)))}, m
}

// fullSteps returns enough least-squares steps for a network to converge after it has grown or shrunk.
// A few smooth neurons can gain digits for much longer, as their weights come to cancel, and their steps are cheap.
func (t *task) fullSteps(layers hidden) int {
	const usual, patient, fewEntries = 32, 96, 24
	if !t.piecewiseLinear && len(layers.entries()) <= fewEntries {
		return patient
	}
	return usual
}

// train fits the layers by least squares and then, if the goal is in reach, by their worst error.
func (t *task) train(layers hidden, steps int, goal float64) trained {
	net := t.descend(layers, steps, goal)
	if net.inReach(goal) {
		return t.level(net, goal)
	}
	return net
}

// descend fits the layers by least squares. The worst error is only a rough figure, unless it meets the goal.
func (t *task) descend(layers hidden, steps int, goal float64) trained {
	net, m := t.leastSquares(layers, steps, goal)
	fit := m.Fit()
	m.release()
	if fit.Failed() {
		return net
	}
	net.output = fit.Coefficients
	seen := magnitude(fit.Residuals.Data)
	rounding := fit.Worst - seen
	peaks := t.confirmedPeaks(net, roughSearch(t.pointsFor(layers)), goal-rounding)
	t.hard = append(t.hard, above(peaks, seen)...)
	net.worst = max(highest(peaks), seen) + rounding
	return net
}

// bestStart returns the layers or a random start of their size, whichever does better in a few steps.
// Small networks stick in poor minima, and are cheap. Larger ones are returned as they are.
func (t *task) bestStart(layers hidden) hidden {
	const fewParams, trialSteps = 120, 12
	if len(layers.entries()) >= fewParams {
		return layers
	}
	set := t.trainingSetFor(layers)
	starts := []hidden{layers, t.randomLayers(evenWidths(layers.neurons(), len(layers)))}
	least := inf
	for _, start := range starts {
		m := t.newFit(start, set)
		if fit := m.Descend(trialSteps, 0); fit.Cost < least {
			layers, least = m.at(fit.Params), fit.Cost
		}
		m.release()
	}
	return layers
}

// improve trains the layers in full, from the best start.
func (t *task) improve(layers hidden, goal float64) trained {
	return t.train(t.bestStart(layers), t.fullSteps(layers), goal)
}

// inReach reports whether levelling may bring the worst error to the goal.
func (net trained) inReach(goal float64) bool {
	const leastWorstPerCost = 2 // that levelling leaves, as a rule
	return net.worst < inf && (goal == leastError || leastWorstPerCost*net.cost < goal)
}
