package short

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/build/sample"
)

// Scales are chosen from samples, and whatever lies beyond their range saturates. So the samples must reach the extremes:
// the corners of the box, where most neurons have theirs, and each output's peaks, which scattered points miss.

const (
	sampleCount      = 4096
	faceShare        = 0.05 // of the scattered samples, about so many lie on each face of the box
	mostCornerInputs = 8    // with more, only some of the corners are taken
	mostClimbed      = 16   // outputs; the work would grow as their square

	// A climb tries so many points around its best, at each of several distances. Each distance is half of the last.
	climbTries, climbRounds = 32, 14
)

// takeSamples fills in the points and their values, and widens the ranges to hold those.
func (t *Task) takeSamples() {
	random, p := rand.New(rand.NewPCG(t.Seed, 3)), t.newProbe()
	point := make([]float64, len(t.box))
	for k := range sampleCount {
		for i, side := range t.box {
			point[i] = min(max(side.Lo+side.Width()*((1+2*faceShare)*random.Float64()-faceShare), side.Lo), side.Hi)
		}
		if p.projector.Scatter(point, k) {
			p.keep(point)
		}
	}
	for k := range 1 << min(len(t.box), mostCornerInputs) {
		for i, side := range t.box {
			point[i] = side.Lo
			if k>>(i%mostCornerInputs)&1 == 1 {
				point[i] = side.Hi
			}
		}
		if p.projector.Pull(point) {
			p.keep(point)
		}
	}
	if len(t.points) == 0 {
		return
	}
	for o := range min(len(t.ranges), mostClimbed) {
		p.keep(p.climb(random, o, 1))
		p.keep(p.climb(random, o, -1))
	}
}

// keep makes a point of the domain a sample, unless floats cannot work out the formula there, as at a limit.
func (p *probe) keep(point []float64) {
	p.eval(p.value, point)
	if slices.ContainsFunc(p.value, func(y float64) bool { return math.IsNaN(y) || math.IsInf(y, 0) }) {
		return
	}
	p.points, p.values = append(p.points, point...), append(p.values, p.value...)
	for o, y := range p.value {
		p.ranges[o] = sample.Including(p.ranges[o], y)
	}
}

// climb returns a point where an output, times a sign, is about greatest. It starts from the best sample.
func (p *probe) climb(random *rand.Rand, output int, sign float64) []float64 {
	var best []float64
	height := math.Inf(-1)
	for k := 0; k*len(p.box) < len(p.points); k++ {
		if y := sign * p.values[k*len(p.ranges)+output]; y > height {
			best, height = p.points[k*len(p.box):][:len(p.box)], y
		}
	}
	best = slices.Clone(best)
	trial := slices.Clone(best)
	for k := range climbRounds * climbTries {
		for i, side := range p.box {
			step := math.Ldexp(side.Width()*(random.Float64()-0.5), -k/climbTries)
			trial[i] = min(max(best[i]+step, side.Lo), side.Hi)
		}
		if !p.projector.Pull(trial) {
			continue
		}
		if y := sign * p.at(trial, output); y > height {
			copy(best, trial)
			height = y
		}
	}
	return best
}
