package structural

import (
	"context"
	"math"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
)

// block returns the cheapest block that is within the tolerance of f, or nil.
func (b *Builder) block(ctx context.Context, f *function, tolerance float64, limits circuit.Limits) *circuit.Block {
	for _, a := range f.built {
		if a.limits == limits && tolerance <= a.tolerance && (a.block == nil || a.block.TotalError() <= tolerance) {
			return a.block
		}
	}
	var found *circuit.Block
	if b.parts.Activation.Hinges() == nil {
		found = b.fitted(ctx, f, tolerance)
	} else {
		found = b.hinged(f, tolerance, limits)
	}
	if found != nil || math.IsInf(b.ceiling, 1) {
		f.built = append(f.built, attempt{tolerance, limits, found})
	}
	return found
}

func cheaper(limits circuit.Limits, a, b *circuit.Block) *circuit.Block {
	if limits.Cost(b) < limits.Cost(a) {
		return b
	}
	return a
}

// hinged tries each construction for a piecewise-linear activation, on the function and on its fold.
func (b *Builder) hinged(f *function, tolerance float64, limits circuit.Limits) *circuit.Block {
	var best *circuit.Block
	if f.corners != nil {
		if best = exact(b.parts, f.at, f.corners); len(best.Stage.Slopes) <= 2 {
			return best
		}
	}
	c := f.resolve(tolerance)
	if f.mirror == nil {
		f.mirror = findMirror(c, f.image.Mag())
	}
	if m, inner := f.mirror, limits; len(m.folds) > 0 && len(m.folds) < limits.Depth && m.err < tolerance/8 {
		inner.Depth -= len(m.folds)
		half := b.unfolded(m.half, tolerance-2*m.err, b.ceiling, inner)
		best = cheaper(limits, best, m.around(b.parts, half, len(c.points)))
	}
	return cheaper(limits, best, b.unfolded(c, tolerance, min(limits.Cost(best), b.ceiling), limits))
}

// unfolded returns the cheaper of a polyline and a piecewise quadratic. It need not look above the ceiling.
func (b *Builder) unfolded(c curve, tolerance, ceiling float64, limits circuit.Limits) *circuit.Block {
	pieces := c.chordPieces(tolerance)
	most := min(ceiling, 2*pieces+20)
	// Where depth is allowed, a polyline longer than the longest spline means that the tolerance is out of reach.
	longest := float64(maxSplineKnots)
	if limits.Depth == 1 {
		most, longest = 1, circuit.MaxKnots/2
	}
	best := quadratic(b.parts, c, tolerance, most, limits)
	// The estimate is rough for few pieces and at kinks.
	if pieces < 1.5*min(ceiling, limits.Cost(best), longest)+20 {
		if line := polyline(b.parts, c, tolerance); limits.Cost(line) <= limits.Cost(best) {
			return line
		}
	}
	return best
}

// elasticity is about how many neurons a block gains when its tolerance falls by a factor of e.
func (b *Builder) elasticity(block *circuit.Block) float64 {
	knots := float64(len(block.Stage.Slopes))
	switch {
	case b.parts.Activation.Hinges() == nil:
		return 0.3 + knots/8
	case block.Span != nil:
		return (knots + 1) / 2
	case len(block.Squares) == 0:
		return (knots + 0.5) / 2
	}
	total := knots / 3
	for _, square := range block.Squares {
		total += b.elasticity(square.Block)
	}
	return total
}
