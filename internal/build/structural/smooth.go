package structural

import (
	"context"
	"math"

	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
)

// fitted returns a one-layer block for a smooth activation: the nearest miss, if none is within the tolerance.
func (b *Builder) fitted(ctx context.Context, f *function, tolerance float64) *circuit.Block {
	c := f.resolve(tolerance)
	if s := fitSpline(c, tolerance, 1); s != nil {
		// A line takes no neurons.
		if sag := s.bends[0] * (f.span.Hi - f.span.Lo) * (f.span.Hi - f.span.Lo) / 4; 1.01*(s.err+math.Abs(sag)/2)+tolerance/1000 <= tolerance {
			slope := (s.ys[1] - s.ys[0]) / (s.xs[1] - s.xs[0])
			line := circuit.Curve{Linear: slope, Offset: s.ys[0] - slope*s.xs[0] - sag/2, Lipschitz: math.Abs(slope)}
			return &circuit.Block{Stage: circuit.Stage{Curves: []circuit.Curve{line}}, Error: s.err + math.Abs(sag)/2 + tolerance/1000, Cells: proofCells(0, len(c.points))}
		}
	}
	if f.fitter == nil {
		f.fitter = fit.NewCurve(fit.CurveRequest{
			F: f.at, Lo: f.span.Lo, Hi: f.span.Hi, Points: c.points,
			Activation: b.parts.Activation, Precision: b.parts.Precision, MaxWeight: b.parts.MaxWeight, Seed: b.seed,
		})
	}
	const margin = 1.015 // for what the fitter's samples miss
	sum, _ := f.fitter.Within(ctx, tolerance/margin)
	if len(sum.Weights) == 0 || !(sum.Error < math.Inf(1)) {
		return nil
	}
	block := &circuit.Block{Error: margin*sum.Error + sum.Rounding/100, Rounding: sum.Rounding, Cells: proofCells(len(sum.Weights), len(c.points))}
	if b.parts.Ideal {
		block.Rounding /= 8
	}
	curve := circuit.Curve{Weights: sum.Weights, Offset: sum.Offset, Range: f.image.Widen(block.Error)}
	for i, t := range c.points {
		for _, t := range []float64{t, t/2 + c.points[max(i-1, 0)]/2} {
			slope := 0.0
			for k, w := range sum.Weights {
				slope += w * sum.Slopes[k] * b.parts.Activation.Slope(sum.Slopes[k]*t+sum.Biases[k])
			}
			curve.Lipschitz = max(curve.Lipschitz, 1.04*math.Abs(slope))
		}
	}
	block.Stage = circuit.Stage{Slopes: sum.Slopes, Biases: sum.Biases, Curves: []circuit.Curve{curve}}
	return block
}
