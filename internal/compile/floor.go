package compile

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/num/arith"
)

// floorRoundings is how many roundings of an output's size a network can be expected to err by, at the least.
const floorRoundings = 16

// drowned reports whether an output's tolerance is only a few roundings of its size.
func (r *request) drowned(o int) bool {
	return r.Eps[o] < floorRoundings*arith.Of(r.Precision).Unit()*r.sampled[o].Mag()
}

// drownsInRounding reports whether any tolerance is drowned, so that no fit can reach it.
func (r *request) drownsInRounding() bool {
	for o := range r.Eps {
		if r.drowned(o) {
			return true
		}
	}
	return false
}

// including returns the hull of a range and a value, if that is finite.
func including(x interval.Interval, value float64) interval.Interval {
	if math.Abs(value) <= math.MaxFloat64 {
		return x.Hull(interval.Point(value))
	}
	return x
}

// sampleRanges returns the range of each output's finite values on a sample, or 0 if it has none.
func sampleRanges(p *formula.Problem) []interval.Interval {
	lo, hi := p.Ranges()
	evaluator, random := p.Evaluator(), rand.New(rand.NewPCG(1, 1))
	values, x := make([]float64, len(p.Outputs)), slices.Clone(lo)
	empty := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	ranges := slices.Repeat([]interval.Interval{empty}, len(values))
	for range 200 {
		evaluator.Eval(values, x)
		for o, value := range values {
			ranges[o] = including(ranges[o], value)
		}
		for i := range x {
			share := min(max(1.2*random.Float64()-0.1, 0), 1)
			x[i] = lo[i]*(1-share) + hi[i]*share
		}
	}
	for o := range ranges {
		if ranges[o] == empty {
			ranges[o] = interval.Interval{}
		}
	}
	return ranges
}
