package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/internal/num/optimize"
)

// batchPoints is the number of points that are run together: few enough that their values stay in the cache.
const batchPoints = 192

// errorGauge measures one network's error, a batch of points at a time.
type errorGauge struct {
	*denseModel
	net     trained
	batch   trainingSet // for samples that are not laid out yet
	outputs matrix
}

func (t *task) gaugeFor(net trained) *errorGauge {
	batch := t.emptySet(batchPoints)
	return &errorGauge{&denseModel{task: t, shape: net.hidden, inputs: batch.inputs}, net, batch, optimize.NewMatrix(len(t.base), batchPoints)}
}

// appendErrors appends the largest error of any output at each point of a batch.
func (g *errorGauge) appendErrors(errors []float64, batch trainingSet) []float64 {
	g.inputs = batch.inputs
	kernel.Mul(g.outputs, g.net.output, g.forward(g.net.hidden))
	kernel.Axpy(-1, batch.targets.Data, g.outputs.Data)
	g.budget.Used += g.Work()
	first := len(errors)
	errors = append(errors, make([]float64, batchPoints)...)
	for o := range g.outputs.Rows {
		for p, e := range g.outputs.Row(o) {
			errors[first+p] = max(errors[first+p], math.Abs(e))
		}
	}
	return errors
}

// appendErrorsAt is appendErrors for any number of samples.
func (g *errorGauge) appendErrorsAt(errors []float64, samples []sample) []float64 {
	for chunk := range slices.Chunk(samples, batchPoints) {
		g.batch.fill(chunk)
		errors = g.appendErrors(errors, g.batch)[:len(errors)+len(chunk)]
	}
	return errors
}

// peak is a sample at which the error is higher than nearby.
type peak struct {
	sample
	height float64
}

// searchEffort says how hard findPeaks looks.
type searchEffort struct {
	points int // the even samples that it starts from
	peaks  int
	climbs int // the steps from each start
}

// These searches are for a network that trains on so many even samples. A rough one steers growth, and a usual one feeds
// levelling. A thorough one comes before a proof, which costs far more if it is refuted.
func roughSearch(size int) searchEffort { return searchEffort{3 * size, size / 40, 6} }
func usualSearch(size int) searchEffort { return searchEffort{14 * size, size / 12, 12} }

// A random step finds the way along a ridge less often with each input, so a thorough search takes more of them.
func thoroughSearch(size, inputs int) searchEffort {
	return searchEffort{24 * size, size / 6, 4 * max(inputs*inputs, 4)}
}

// findPeaks returns the highest peaks of the error that it can find, the highest last.
//
// It evaluates the even samples and the extra ones. The worst of them would all lie on one peak, so it splits them
// into groups and starts from the worst of each. From there it climbs, by random steps in opposite pairs that get ever shorter.
func (t *task) findPeaks(net trained, extra []sample, effort searchEffort) []peak {
	const lastStep = 0.1 // of the first, which is the samples' spacing
	gauge := t.gaugeFor(net)
	batches := t.evenBatches(effort.points)
	errors := make([]float64, 0, (len(batches)+1)*batchPoints+len(extra))
	for _, batch := range batches {
		errors = gauge.appendErrors(errors, batch)
	}
	even := t.evenSamples(len(errors))
	errors = gauge.appendErrorsAt(errors, extra)

	peaks := make([]peak, effort.peaks)
	for k := range peaks {
		first, end := k*len(errors)/len(peaks), (k+1)*len(errors)/len(peaks)
		p := first + argMax(errors[first:end])
		if p < len(even) {
			peaks[k] = peak{even[p].clone(), errors[p]}
		} else {
			peaks[k] = peak{extra[p-len(even)].clone(), errors[p]}
		}
	}

	trials := make([]sample, 2*len(peaks))
	for k := range trials {
		trials[k] = even[0].clone()
	}
	spacing := 2 * math.Pow(float64(len(even)), -1/float64(len(t.used)))
	for climb := range effort.climbs {
		step := spacing * math.Pow(lastStep, float64(climb)/float64(effort.climbs))
		for k, top := range peaks {
			ahead, behind := trials[2*k], trials[2*k+1]
			for i, x := range top.inputs {
				move := step * t.random.NormFloat64()
				ahead.inputs[i], behind.inputs[i] = x+move, x-move
			}
			t.evaluate(ahead)
			t.evaluate(behind)
		}
		for p, height := range gauge.appendErrorsAt(errors[:0], trials) {
			if top := &peaks[p/2]; height > top.height {
				top.height = height
				top.sample, trials[p] = trials[p], top.sample
			}
		}
	}
	sortBy(peaks, func(p peak) float64 { return p.height })
	return peaks
}

// confirmedPeaks is findPeaks with the hard samples. If the error seems to be within the goal, it makes a thorough search too.
func (t *task) confirmedPeaks(net trained, effort searchEffort, goal float64) []peak {
	peaks := t.findPeaks(net, t.hard, effort)
	if highest(peaks) <= goal {
		return t.findPeaks(net, above(peaks, -1), thoroughSearch(t.pointsFor(net.hidden), len(t.used)))
	}
	return peaks
}

// highest returns the height of the last of findPeaks' peaks.
func highest(peaks []peak) float64 { return peaks[len(peaks)-1].height }

// above returns the samples of the peaks that are higher than the threshold.
func above(peaks []peak, threshold float64) (samples []sample) {
	for _, top := range peaks {
		if top.height > threshold {
			samples = append(samples, top.sample)
		}
	}
	return samples
}
