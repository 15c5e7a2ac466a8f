package replay

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sort"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
)

// curve is the function of one variable that a wire follows. It is defined on all reals.
type curve interface {
	taylor.Function
	// slack bounds its distance from Offset + Linear·t + Σ Weights[k]·σ(Slopes[k]·t + Biases[k]).
	slack() float64
	// cuts lists, in rising order, the points at which it is not smooth.
	cuts() []float64
	// tightRange encloses its values on x.
	tightRange(ctx context.Context, x interval.Interval) interval.Interval
	// variation bounds its change over a distance within x. A bound near scale is tight enough.
	variation(ctx context.Context, x interval.Interval, distance, scale float64) float64
}

func (p *proof) curveOf(g *witness.Group, wire *witness.Wire) curve {
	f := sigma.Func(p.layers[g.Layer].Activation)
	if hinges := f.Hinges(); hinges != nil {
		if g.Perspective != nil {
			_, hinges, _ = atBreak(f, g.Perspective.Break)
		}
		return newPolyline(hinges, g, wire)
	}
	return &smoothCurve{f, g, *wire}
}

// polyline is the curve of a piecewise-linear activation. Piece i lies between knots i−1 and i.
type polyline struct {
	knots           []float64
	slopes, offsets []interval.Interval
	moved           float64
}

// newPolyline writes c·relu(α·t + β − a) as c·|α|·relu(±(t − τ)), with τ = (a − β)/α. Where τ is not a float
// it is moved to one, which changes the hinge by at most c·|α| times the distance.
func newPolyline(f *sigma.Hinges, g *witness.Group, wire *witness.Wire) *polyline {
	type hinge struct {
		knot   float64
		weight interval.Interval
		rising bool
	}
	var hinges []hinge
	p := &polyline{}
	slope, offset := interval.Point(wire.Linear), interval.Point(wire.Offset)
	for k, c := range wire.Weights {
		alpha, beta := g.Slopes[k], g.Biases[k]
		slope = slope.Add(f.Slope.Scale(alpha).Scale(c))
		offset = offset.Add(f.Slope.Scale(beta).Add(f.Offset).Scale(c))
		for j, a := range f.Knots {
			knot := interval.Point(a).Shift(-beta).Div(interval.Point(alpha))
			weight := f.Jumps[j].Scale(math.Abs(alpha)).Scale(c)
			p.moved = interval.AddUp(p.moved, interval.MulUp(weight.Mag(), knot.Rad()))
			if !weight.IsZero() {
				hinges = append(hinges, hinge{knot.Mid(), weight, alpha > 0})
			}
		}
	}
	slices.SortStableFunc(hinges, func(a, b hinge) int { return cmp.Compare(a.knot, b.knot) })

	// Rising hinges are summed from the left and falling ones from the right, so that no steep one has to cancel.
	n := len(hinges)
	p.slopes, p.offsets = make([]interval.Interval, n+1), make([]interval.Interval, n+1)
	for i := n - 1; i >= 0; i-- {
		p.slopes[i], p.offsets[i] = p.slopes[i+1], p.offsets[i+1]
		if h := hinges[i]; !h.rising {
			p.slopes[i], p.offsets[i] = p.slopes[i].Sub(h.weight), p.offsets[i].Add(h.weight.Scale(h.knot))
		}
	}
	for i := range n + 1 {
		p.slopes[i], p.offsets[i] = p.slopes[i].Add(slope), p.offsets[i].Add(offset)
		if i == n {
			break
		}
		h := hinges[i]
		p.knots = append(p.knots, h.knot)
		if h.rising {
			slope, offset = slope.Add(h.weight), offset.Sub(h.weight.Scale(h.knot))
		}
	}
	return p
}

func (p *polyline) slack() float64 { return p.moved }

func (p *polyline) cuts() []float64 { return p.knots }

// pieces returns the first and last piece that x meets, in more than a point unless x is one.
func (p *polyline) pieces(x interval.Interval) (first, last int) {
	first = sort.Search(len(p.knots), func(i int) bool { return p.knots[i] > x.Lo })
	last = sort.SearchFloat64s(p.knots, x.Hi)
	return min(first, last), max(first, last)
}

func (p *polyline) Enclose(x interval.Interval) interval.Interval {
	if !(x.Lo <= x.Hi) {
		return interval.Entire()
	}
	first, last := p.pieces(x)
	hull := interval.EmptyHull
	for i := first; i <= last; i++ {
		part := x
		if i > first {
			part.Lo = p.knots[i-1]
		}
		if i < last {
			part.Hi = p.knots[i]
		}
		hull = hull.Hull(part.Mul(p.slopes[i]).Add(p.offsets[i]))
	}
	return hull
}

func (p *polyline) Series(x interval.Interval, n int) taylor.Series {
	first, last := p.pieces(x)
	s := taylor.Constant(p.Enclose(x), n)
	s.C[1] = p.slopes[first]
	for i := first + 1; i <= last; i++ {
		s.C[1], s.N = s.C[1].Hull(p.slopes[i]), min(n, 2)
	}
	return s
}

func (p *polyline) tightRange(_ context.Context, x interval.Interval) interval.Interval {
	return p.Enclose(x)
}

func (p *polyline) variation(_ context.Context, x interval.Interval, distance, _ float64) float64 {
	return interval.MulUp(p.Series(x, 2).C[1].Mag(), distance)
}
