package fit

import (
	"math"
	"slices"
)

// errorsAt returns the largest error of any output at each sample.
func (t *task) errorsAt(net trained, samples []sample) []float64 {
	const batch = 192 // points whose values stay in the cache
	set := t.trainingSetOf(samples[:min(len(samples), batch)])
	m := t.model(net.hidden, set.inputs)
	errors := make([]float64, 0, len(samples))
	for chunk := range slices.Chunk(samples, batch) {
		set.fill(chunk)
		outputs := product(net.output, m.forward(net.hidden))
		t.budget.Used += m.Work()
		for p, s := range chunk {
			worst := 0.0
			for o, target := range s.targets {
				worst = max(worst, math.Abs(outputs.Row(o)[p]-target))
			}
			errors = append(errors, worst)
		}
	}
	return errors
}

// sampledMaxError returns the largest error that it can find.
//
// It evaluates so many even samples, and the hard ones. The worst of them would all lie on one peak, so it splits them
// into groups and starts from the worst of each. From there it climbs, by random steps in opposite pairs that get
// ever shorter. The peaks that end above the threshold become hard samples, the highest last.
func (t *task) sampledMaxError(net trained, points, groups int, threshold float64) float64 {
	const rounds, stepDecay = 12, 0.82 // the step falls from the samples' spacing to a tenth of it
	type peak struct {
		sample
		height float64
	}
	samples := slices.Concat(t.evenSamples(points), t.hard)
	errors := t.errorsAt(net, samples)
	var peaks []peak
	for k := range groups {
		first, end := k*len(samples)/groups, (k+1)*len(samples)/groups
		p := first + argMax(errors[first:end])
		peaks = append(peaks, peak{samples[p], errors[p]})
	}
	step := 2 * math.Pow(float64(points), -1/float64(len(t.used)))
	for range rounds {
		var trials []sample
		for _, top := range peaks {
			ahead, behind := slices.Clone(top.inputs), slices.Clone(top.inputs)
			for k := range ahead {
				move := step * t.random.NormFloat64()
				ahead[k] += move
				behind[k] -= move
			}
			trials = append(trials, t.sampleAt(ahead), t.sampleAt(behind))
		}
		for p, height := range t.errorsAt(net, trials) {
			if height > peaks[p/2].height {
				peaks[p/2] = peak{trials[p], height}
			}
		}
		step *= stepDecay
	}
	sortBy(peaks, func(p peak) float64 { return p.height })
	worst := 0.0
	for _, top := range peaks {
		worst = max(worst, top.height)
		if top.height > threshold {
			t.hard = append(t.hard, top.sample)
		}
	}
	return worst
}
