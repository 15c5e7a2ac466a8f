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

// blend is the curve of an activation that is not piecewise linear.
type blend struct {
	f     sigma.Func
	group *witness.Group
	wire  witness.Wire
}

func (b *blend) slack() float64 { return 0 }

// cuts puts each break in a sliver of its own, since its exact place is not a float.
func (b *blend) cuts() []float64 {
	var cuts []float64
	for k, slope := range b.group.Slopes {
		for _, at := range b.f.Breaks() {
			sliver := interval.Point(at).Shift(-b.group.Biases[k]).Widen(0x1p-48 * (math.Abs(at) + math.Abs(b.group.Biases[k])))
			sliver = sliver.Div(interval.Point(slope))
			cuts = append(cuts, sliver.Lo, sliver.Hi)
		}
	}
	slices.Sort(cuts)
	return cuts
}

func (b *blend) Enclose(x interval.Interval) interval.Interval {
	sum := x.Scale(b.wire.Linear).Shift(b.wire.Offset)
	for k, c := range b.wire.Weights {
		sum = sum.Add(b.f.Enclose(x.Scale(b.group.Slopes[k]).Shift(b.group.Biases[k])).Scale(c))
	}
	return sum
}

func (b *blend) Series(x interval.Interval, n int) taylor.Series {
	sum := taylor.Variable(x, n).Scale(interval.Point(b.wire.Linear)).Shift(b.wire.Offset)
	for k, c := range b.wire.Weights {
		slope := b.group.Slopes[k]
		sum = sum.Add(b.f.Series(x.Scale(slope).Shift(b.group.Biases[k]), n).Stretch(interval.Point(slope)).Scale(interval.Point(c)))
	}
	return sum
}

func (b *blend) tightRange(ctx context.Context, x interval.Interval) interval.Interval {
	return rangeOf(ctx, b, x, b.cuts())
}

func (b *blend) drift(ctx context.Context, x interval.Interval, distance, scale float64) float64 {
	crude := interval.MulUp(slopeOf{b}.Enclose(x).Mag(), distance)
	if crude <= scale/4 {
		return crude
	}
	return min(crude, interval.MulUp(rangeOf(ctx, slopeOf{b}, x, b.cuts()).Mag(), distance))
}

func rangeOf(ctx context.Context, f taylor.Function, x interval.Interval, cuts []float64) interval.Interval {
	g := formula.NewGraph(1)
	found, err := enclose.Range(ctx, g, single(g.Curve(f, 0)).terms, []enclose.Variable{{Range: x, Cuts: cuts}},
		enclose.Goal{Tolerance: 0.02, MaxCells: 400 + 4*len(cuts)})
	if err != nil {
		return interval.Entire()
	}
	return found.Enclosure
}

// slopeOf is a blend's derivative. At a kink its enclosure covers both sides.
type slopeOf struct{ *blend }

func (s slopeOf) Enclose(x interval.Interval) interval.Interval { return s.Series(x, 1).C[0] }

func (s slopeOf) Series(x interval.Interval, n int) taylor.Series {
	if series := s.blend.Series(x, min(n+1, taylor.MaxTerms)); series.N > 1 {
		return series.Derivative()
	}
	return taylor.Constant(interval.Entire(), 1)
}
