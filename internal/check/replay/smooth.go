package replay

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// These affect only how tight the bounds on a smooth curve are.
const (
	sliverShare    = 0x1p-48 // of the numbers that place a break: a few dozen roundings
	rangeTolerance = 0.02    // a range may exceed the values seen by this share
	rangeCells     = 400     // the work of finding a range, with cellsPerCut more for each cut
	cellsPerCut    = 4
)

// smoothCurve is the curve of an activation that is not piecewise linear.
type smoothCurve struct {
	f     sigma.Func
	group *witness.Group
	wire  witness.Wire
}

func (s *smoothCurve) slack() float64 { return 0 }

// cuts puts each break in a sliver of its own, since its exact place is not a float.
func (s *smoothCurve) cuts() []float64 {
	var cuts []float64
	for k, slope := range s.group.Slopes {
		for _, at := range s.f.Breaks() {
			bias := s.group.Biases[k]
			sliver := interval.Point(at).Shift(-bias).Widen(sliverShare * (math.Abs(at) + math.Abs(bias))).Div(interval.Point(slope))
			cuts = append(cuts, sliver.Lo, sliver.Hi)
		}
	}
	slices.Sort(cuts)
	return cuts
}

func (s *smoothCurve) Enclose(x interval.Interval) interval.Interval {
	sum := x.Scale(s.wire.Linear).Shift(s.wire.Offset)
	for k, c := range s.wire.Weights {
		sum = sum.Add(s.f.Enclose(x.Scale(s.group.Slopes[k]).Shift(s.group.Biases[k])).Scale(c))
	}
	return sum
}

func (s *smoothCurve) Series(x interval.Interval, n int) taylor.Series {
	sum := taylor.Variable(x, n).Scale(interval.Point(s.wire.Linear)).Shift(s.wire.Offset)
	for k, c := range s.wire.Weights {
		slope := s.group.Slopes[k]
		sum = sum.Add(s.f.Series(x.Scale(slope).Shift(s.group.Biases[k]), n).Stretch(interval.Point(slope)).Scale(interval.Point(c)))
	}
	return sum
}

func (s *smoothCurve) tightRange(ctx context.Context, x interval.Interval) interval.Interval {
	return rangeOf(ctx, s, x, s.cuts())
}

func (s *smoothCurve) variation(ctx context.Context, x interval.Interval, distance, scale float64) float64 {
	crude := interval.MulUp(slopeOf{s}.Enclose(x).Mag(), distance)
	if crude <= scale/4 { // too small a part of the wire's error to be worth a search
		return crude
	}
	return min(crude, interval.MulUp(rangeOf(ctx, slopeOf{s}, x, s.cuts()).Mag(), distance))
}

func rangeOf(ctx context.Context, f taylor.Function, x interval.Interval, cuts []float64) interval.Interval {
	g := formula.NewGraph(1)
	found, err := enclose.Range(ctx, g, single(g.Curve(f, 0)).terms, []enclose.Variable{{Range: x, Cuts: cuts}},
		enclose.Goal{Tolerance: rangeTolerance, MaxCells: rangeCells + cellsPerCut*len(cuts)})
	if err != nil {
		return interval.Entire()
	}
	return found.Enclosure
}

// slopeOf is a smoothCurve's derivative. At a kink its enclosure covers both sides.
type slopeOf struct{ *smoothCurve }

func (d slopeOf) Enclose(x interval.Interval) interval.Interval { return d.Series(x, 1).C[0] }

func (d slopeOf) Series(x interval.Interval, n int) taylor.Series {
	if series := d.smoothCurve.Series(x, min(n+1, taylor.MaxTerms)); series.N > 1 {
		return series.Derivative()
	}
	return taylor.Constant(interval.Entire(), 1)
}
