package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// errors returns the largest error of any output at each sample.
func (t *task) errors(net trained, samples []sample) (errors []float64) {
	inputs, targets := t.matrices(samples[:min(len(samples), 192)])
	m, outputs := t.model(net.layers, inputs), kernel.NewMatrix[float64](targets.Rows, targets.Cols)
	errors = make([]float64, 0, len(samples))
	for chunk := range slices.Chunk(samples, inputs.Cols) {
		layOut(inputs, targets, chunk)
		m.forward(net.layers)
		t.budget.Used += m.Work()
		kernel.Mul(outputs, net.output, m.values[len(net.layers)-1])
		for p := range chunk {
			worst := 0.0
			for o := range targets.Rows {
				worst = max(worst, math.Abs(outputs.Row(o)[p]-targets.Row(o)[p]))
			}
			errors = append(errors, worst)
		}
	}
	return errors
}

// hunt returns the largest error that it can find. It climbs from the worst of the first so many points of the
// pool, and keeps the places where the error ends above the known level.
func (t *task) hunt(net trained, points, climbers int, known float64) float64 {
	t.fillPool(points)
	samples := slices.Concat(t.pool[:points], t.hard)
	errors := t.errors(net, samples)
	// One from each stretch of the pool, since the very worst points would all share a peak.
	var tops []sample
	var heights []float64
	for k := range climbers {
		from, end := k*len(samples)/climbers, (k+1)*len(samples)/climbers
		p := from + max(slices.Index(errors[from:end], slices.Max(errors[from:end])), 0)
		tops, heights = append(tops, samples[p]), append(heights, errors[p])
	}
	step := 2 * math.Pow(float64(points), -1/float64(len(t.used)))
	for range 12 {
		var trials []sample
		for _, top := range tops {
			there, back := slices.Clone(top.inputs), slices.Clone(top.inputs)
			for k := range there {
				move := step * t.random.NormFloat64()
				there[k], back[k] = there[k]+move, back[k]-move
			}
			trials = append(trials, t.sampleAt(there), t.sampleAt(back))
		}
		for p, height := range t.errors(net, trials) {
			if height > heights[p/2] {
				tops[p/2], heights[p/2] = trials[p], height
			}
		}
		step *= 0.82
	}
	order := make([]int, climbers)
	for k := range order {
		order[k] = k
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(heights[a], heights[b]) })
	for _, k := range order {
		if heights[k] > known {
			t.hard = append(t.hard, tops[k])
		}
	}
	return slices.Max(heights)
}
