package claim

import (
	"math"
	"math/rand/v2"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
)

const (
	// LeastEps is the least improvement that CBC seeks by default. HiGHS's absolute gap is a tenth of that.
	LeastEps = 1e-5
	// flatSlope is twice the cost that HiGHS, CBC and GLPK take for 0 by default, their dual tolerance.
	flatSlope = 2e-7
	// flatShare is the share of eps that may be lost in this way. The network's own error may use the rest.
	flatShare = 0.1
)

// An input is sampled along lines across the box, each cut into steps, until the weights evaluated reach a limit.
// Its first line may go further, since a network that is not sampled draws a warning.
const mostLines, steps, mostWeights, mostForOneLine = 8, 256, 100_000_000, 2_000_000_000

// TooFlat reports whether solvers may overlook a change in an output along an input, because its slope is too small.
//
// A presolver may write the objective in terms of the input itself, whatever the scales between them. The input's cost is
// then the network's slope, and a solver stops where that is under its tolerance, however far the slope goes on. So this
// adds up each output's change over the flat steps of a line. Outputs that are too fine for solvers anyway are left out.
func TooFlat(m *model.Model, box, outputs []interval.Interval, input int) bool {
	width := box[input].Hi - box[input].Lo
	allowed := map[int]float64{}
	for o, span := range outputs {
		eps := Accuracy(m, o, span)
		if eps >= LeastEps && flatShare*eps < flatSlope*width {
			allowed[o] = flatShare * eps
		}
	}
	if len(allowed) == 0 {
		return false
	}
	linesWithin := func(weights int) int { return weights / steps / len(box) / (1 + m.Network.Size().Nonzeros) }
	if linesWithin(mostForOneLine) == 0 {
		return true // a network too large to sample may be flat
	}
	random := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, (steps+1)*len(outputs))
	for range min(max(linesWithin(mostWeights), 1), mostLines) {
		if m.Network.Eval(values, line(SamplePoint(random, box), input, box[input])) != nil {
			return true
		}
		for o, limit := range allowed {
			lost := 0.0
			for k := o; k+len(outputs) < len(values); k += len(outputs) {
				if change := math.Abs(values[k+len(outputs)] - values[k]); change < flatSlope*width/steps {
					lost += change
				}
			}
			if lost > limit {
				return true
			}
		}
	}
	return false
}

// line returns steps+1 copies of a point, one after another, in which one input goes across its side.
func line(point []float64, input int, side interval.Interval) []float64 {
	var points []float64
	for k := range steps + 1 {
		point[input] = side.Lo + float64(float64(k)/steps*(side.Hi-side.Lo))
		points = append(points, point...)
	}
	return points
}

// SamplePoint favours the ends of each side and 0, where functions tend to be steepest or flattest.
func SamplePoint(random *rand.Rand, box []interval.Interval) []float64 {
	point := make([]float64, len(box))
	for i, side := range box {
		inside := side.Lo + float64(random.Float64()*(side.Hi-side.Lo))
		choices := []float64{side.Lo, side.Hi, min(max(0, side.Lo), side.Hi), inside, inside, inside}
		point[i] = choices[random.IntN(len(choices))]
	}
	return point
}
