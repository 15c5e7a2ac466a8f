package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/sigma"
	"gonum.org/v1/gonum/floats"
)

// straightLine returns a block with no neurons, if a line is near enough. It fits one parabola, and takes its chord moved by half the sag.
func straightLine(r blockRequest) *circuit.Block {
	const margin, proofPart = 1.01, 1000 // for what the probes miss, and the part of the tolerance that the proof may lose
	c := r.resolve(r.tolerance)
	s := fitSpline(c, r.tolerance, 1)
	if s == nil {
		return nil
	}
	width := r.span.Hi - r.span.Lo
	sag := s.bends[0] * width * width / 4
	err, room := s.err+math.Abs(sag)/2, r.tolerance/proofPart
	if !(margin*err+room <= r.tolerance) {
		return nil
	}
	slope := (s.ys[1] - s.ys[0]) / (s.xs[1] - s.xs[0])
	line := circuit.Curve{Linear: slope, Offset: s.ys[0] - slope*s.xs[0] - sag/2, Lipschitz: math.Abs(slope)}
	return &circuit.Block{Stage: circuit.Stage{Curves: []circuit.Curve{line}}, Error: err + room, Cells: proofCells(0, len(c.points))}
}

// fittedLayer returns a fitted block for a smooth activation. It has one layer, unless the function has many periods.
func fittedLayer(r blockRequest) *circuit.Block {
	uniform := r
	uniform.room = nil
	if block := foldedByCosines(uniform); block != nil {
		return block
	}
	return oneLayer(r)
}

// fitter fits a function within some room, which may be nil, and remembers its fits.
type fitter struct {
	*fit.Curve
	room *circuit.Table
}

// fitterFor returns a fitter, and the share of the tolerance at which its room keeps within the request's.
// Fits are slow, so one whose room is roughly right is used again, and a little room is not used at all.
func (r blockRequest) fitterFor(c curve) (f fitter, share float64) {
	const leastUseful, leastShare, mostUnused = 8, 0.7, 3
	if r.room.MostRoom() < leastUseful {
		r.room = nil
	}
	for _, f := range r.fitters {
		switch {
		case f.room == nil && r.room == nil:
			return f, 1
		case f.room != nil && r.room != nil && slices.Equal(f.room.Cuts, r.room.Cuts):
			ratios := floats.DivTo(make([]float64, len(r.room.Values)), r.room.Values, f.room.Values)
			if share := slices.Min(ratios); share >= leastShare && slices.Max(ratios) <= mostUnused {
				return f, share
			}
		}
	}
	request := fit.CurveRequest{
		F: c.at, Lo: r.span.Lo, Hi: r.span.Hi, Points: c.points,
		Activation: r.parts.Activation, Precision: r.parts.Precision, MaxWeight: r.parts.MaxWeight, Seed: r.seed,
	}
	if r.room != nil {
		c = c.within(r.room)
		request.Points, request.Room = c.points, c.roomAt
	}
	r.fitters = append(r.fitters, fitter{fit.NewCurve(request), r.room})
	return r.fitters[len(r.fitters)-1], 1
}

// oneLayer returns a block of one fitted layer: the nearest miss, if none is within the tolerance.
func oneLayer(r blockRequest) *circuit.Block {
	const (
		errorMargin, slopeMargin = 1.015, 1.04 // for what the samples miss
		// The checker's own arithmetic loses a small part of what a run would: in the block's proof, and in the rest of the chain.
		proofPart, idealPart = 100, 8
	)
	c := r.resolve(r.tolerance)
	f, share := r.fitterFor(c)
	sum, _ := f.Within(r.ctx, share*r.tolerance/errorMargin)
	if len(sum.Weights) == 0 || !(sum.Error < math.Inf(1)) {
		return nil
	}
	block := &circuit.Block{
		Error: errorMargin*sum.Error + sum.Rounding/proofPart, Rounding: sum.Rounding, Cells: proofCells(len(sum.Weights), len(c.points)),
	}
	block.Room = f.room
	if r.parts.Ideal {
		block.Rounding /= idealPart
	}
	curve := circuit.Curve{Weights: sum.Weights, Offset: sum.Offset, Range: r.image.Widen(block.Error * f.room.MostRoom())}
	for i, t := range c.points {
		for _, t := range []float64{t, t/2 + c.points[max(i-1, 0)]/2} {
			slope := 0.0
			for k, w := range sum.Weights {
				slope += w * sum.Slopes[k] * r.parts.Activation.Slope(sum.Slopes[k]*t+sum.Biases[k])
			}
			curve.Lipschitz = max(curve.Lipschitz, slopeMargin*math.Abs(slope))
		}
	}
	curve.Outline = outlineOf(sum, r.parts.Activation, c)
	block.Stage = circuit.Stage{Slopes: sum.Slopes, Biases: sum.Biases, Curves: []circuit.Curve{curve}}
	return block
}

// outlineOf follows a fitted sum through the curve's points and evenly spaced ones, and a little beyond the ends.
func outlineOf(sum fit.Sum, f sigma.Func, c curve) (o circuit.Outline) {
	const evenPieces, beyond = 256, 8
	lo, hi := c.ends()
	o.Xs = slices.Clone(c.points)
	for k := -beyond; k <= evenPieces+beyond; k++ {
		o.Xs = append(o.Xs, lo+(hi-lo)*(float64(k)+0.37)/evenPieces) // the offset keeps these off the curve's own
	}
	slices.Sort(o.Xs)
	o.Xs = slices.Compact(o.Xs)
	for _, t := range o.Xs {
		y := sum.Offset
		for k, w := range sum.Weights {
			y += w * f.Value(sum.Slopes[k]*t+sum.Biases[k])
		}
		o.Ys = append(o.Ys, y)
	}
	return o
}
