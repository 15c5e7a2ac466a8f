package fit

import (
	"math"
	"slices"
)

// The course of levelling. The power of the norm rises through the early rounds, which take a few steps each. The late ones
// mostly mend gaps, so they take a single step: more would open new ones.
const (
	earlyRounds, allRounds = 7, 22
	earlySteps             = 3
	firstPower, lastPower  = 4, 12
)

// level lowers a network's worst error, until it meets the goal or looks unlikely to.
//
// A fit for the worst error pushes that error into the gaps between the training points. So in each round the peaks of the
// error are searched for, and join the training points. The norm starts near least squares and stays well short of the
// largest error, since a high power fits the points and not the formula.
func (t *task) level(start trained, goal float64) trained {
	if start.worst <= goal {
		return start
	}
	return t.levelFrom(0, start, goal)
}

// repair levels a network again, after the hard samples have gained a point that it misses.
func (t *task) repair(net trained, goal float64) trained {
	net.worst = inf
	return t.levelFrom(earlyRounds, net, goal)
}

func (t *task) levelFrom(firstRound int, start trained, goal float64) trained {
	const keptShare = 0.5 // of the worst error on the training points: a lower peak does not join them
	best, size := start, t.pointsFor(start.hidden)
	m := t.newFit(start.hidden, t.trainingSetFor(start.hidden))
	fit := m.Level(start.output)
	var history []float64 // the least error after each round
	for round := firstRound; round < allRounds; round++ {
		steps := 1
		if round < earlyRounds {
			steps = earlySteps
		}
		for range steps {
			fit.Step(min(firstPower+round/2*2, lastPower))
		}
		net := trained{hidden: m.at(fit.Params), output: fit.Coefficients, cost: start.cost}
		seen := magnitude(fit.Residuals.Data)
		rounding := fit.Worst - seen
		peaks := t.confirmedPeaks(net, usualSearch(size), goal-rounding)
		net.worst = max(highest(peaks), seen) + rounding
		if net.worst < best.worst || round == firstRound && net.worst < inf { // the start's figure was rough
			best = net
		}
		history = append(history, best.worst)
		t.hard = append(worstSamples(t.hard, fit.Residuals, size), above(peaks, keptShare*seen)...)
		if best.worst <= goal || t.budget.Spent() || levellingIsFutile(history, fit.Worst, goal) {
			break
		}
		m = t.newFit(net.hidden, t.trainingSetOf(slices.Concat(t.evenSamples(size), t.hard)))
		fit.MoveTo(m.Solver)
	}
	m.release()
	return best
}

// levellingIsFutile reports whether more rounds look wasted, from the least error after each and the last one's on its own points.
func levellingIsFutile(history []float64, onPoints, goal float64) bool {
	const (
		// The error on the points may be so many times the goal after the first round. The excess shrinks by a factor in each.
		firstExcess, excessDecay = 0.9, 0.75
		patience, progress       = 7, 0.98 // so many rounds must take the error to this share
	)
	last := len(history) - 1
	if last >= patience && history[last] > progress*history[last-patience] {
		return true
	}
	allowed := firstExcess * math.Pow(excessDecay, float64(last))
	return goal != leastError && onPoints > (1+allowed)*goal
}

// worstSamples returns up to so many of the samples that have the largest residuals, the largest last.
// Their residuals are the last columns.
func worstSamples(samples []sample, residuals matrix, most int) []sample {
	if len(samples) <= most {
		return samples
	}
	peaks := make([]peak, len(samples))
	for k, s := range samples {
		peaks[k].sample = s
		for o := range residuals.Rows {
			r := residuals.Row(o)[residuals.Cols-len(samples)+k]
			peaks[k].height = max(peaks[k].height, r, -r)
		}
	}
	sortBy(peaks, func(p peak) float64 { return p.height })
	return above(peaks[len(peaks)-most:], -1)
}
