package sample

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

const (
	rangePoints = 200
	// overhang is how far past each face of the box the points are drawn before they are pulled in, so that some land on it.
	overhang = 0.1
)

// Points returns a small sample of the domain, with some points on the faces of its box.
func Points(p *formula.Problem) (points [][]float64) {
	lo, hi := enclose.Sides(p)
	projector, random := enclose.NewProjector(p), rand.New(rand.NewPCG(1, 1))
	x := slices.Clone(lo)
	for k := range rangePoints {
		projector.Scatter(x, k)
		points = append(points, slices.Clone(x))
		for i := range x {
			share := min(max((1+2*overhang)*random.Float64()-overhang, 0), 1)
			x[i] = lo[i]*(1-share) + hi[i]*share
		}
	}
	return points
}

// Ranges returns the range of each output's finite values on that sample, or 0 if it has none.
func Ranges(p *formula.Problem) []interval.Interval {
	return rangesOf(p, func(value float64) float64 { return value })
}

// Sizes is Ranges for the outputs' absolute values.
func Sizes(p *formula.Problem) []interval.Interval { return rangesOf(p, math.Abs) }

func rangesOf(p *formula.Problem, measure func(float64) float64) []interval.Interval {
	evaluator, values := p.Evaluator(), make([]float64, len(p.Outputs))
	empty := interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}
	ranges := slices.Repeat([]interval.Interval{empty}, len(values))
	for _, x := range Points(p) {
		evaluator.Eval(values, x)
		for o, value := range values {
			ranges[o] = Including(ranges[o], measure(value))
		}
	}
	for o := range ranges {
		if ranges[o] == empty {
			ranges[o] = interval.Interval{}
		}
	}
	return ranges
}

// Including returns the hull of a range and a value, if that is finite.
func Including(x interval.Interval, value float64) interval.Interval {
	if math.Abs(value) <= math.MaxFloat64 {
		return x.Hull(interval.Point(value))
	}
	return x
}
