// Package neurons proves a range for each neuron of a piecewise-linear network.
//
// Intervals alone grow exponentially with depth. So the box is cut into cells, and on each cell every value is
// enclosed by an affine form in the inputs, which keeps the cancellation between neurons. Ranges that are already
// proved, such as a witness's, clip the forms.
package neurons

import (
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

const (
	maxWork    = 20_000_000 // interval products
	maxCells   = 4096       // more tighten the ranges little
	neuronWork = 10         // of an activation, in interval products
)

// Sums returns, for each layer and neuron, an interval that contains its activation's argument at every point of
// the box, in real arithmetic. known is nil, or has that shape and meaning. Each activation must have Hinges.
func Sums(ctx context.Context, net *network.Network, box []interval.Interval, known [][]interval.Interval) ([][]interval.Interval, error) {
	s := &propagation{layers: net.Layers(), known: known, tracked: len(box)}
	size := net.Size()
	work := size.Nonzeros + neuronWork*size.Neurons + len(box)
	if work > maxWork/(s.tracked+1) {
		s.tracked = 0
	}
	for _, layer := range s.layers {
		s.hull = append(s.hull, slices.Repeat([]interval.Interval{interval.EmptyHull}, len(layer.Neurons)))
	}
	cells := min(maxCells, maxWork/work/(s.tracked+1))
	return s.hull, s.visit(ctx, slices.Clone(box), 0, cells)
}

type propagation struct {
	layers      []network.Layer
	known, hull [][]interval.Interval
	tracked     int // the inputs that forms follow: all, or none if that would take too long
}

// form is a value on a cell: Σ slopes[i]·tᵢ + rest, where tᵢ in [−1, 1] is input i's place in the cell.
type form struct {
	slopes      []interval.Interval
	rest, whole interval.Interval // whole contains the value
}

// visit halves the cell along each side in turn, into at most the given number of parts.
func (s *propagation) visit(ctx context.Context, cell []interval.Interval, side, parts int) error {
	if parts < 2 {
		s.propagate(cell)
		return ctx.Err()
	}
	whole := cell[side]
	defer func() { cell[side] = whole }()
	middle := min(max(whole.Mid(), whole.Lo), whole.Hi)
	for _, half := range []interval.Interval{{Lo: whole.Lo, Hi: middle}, {Lo: middle, Hi: whole.Hi}} {
		cell[side] = half
		if err := s.visit(ctx, cell, (side+1)%len(cell), parts/2); err != nil {
			return err
		}
	}
	return nil
}

func (s *propagation) propagate(cell []interval.Interval) {
	values := s.zeros(len(cell))
	for i, side := range cell {
		values[i].rest, values[i].whole = side, side
		if i < s.tracked {
			values[i].rest, values[i].slopes[i] = interval.Point(side.Mid()), interval.Point(side.Shift(-side.Mid()).Mag())
		}
	}
	for l, layer := range s.layers {
		next := s.zeros(len(layer.Neurons))
		for i, neuron := range layer.Neurons {
			z := &next[i]
			z.sum(neuron, values)
			if s.known != nil {
				z.whole = z.whole.Intersect(s.known[l][i])
			}
			s.hull[l][i] = s.hull[l][i].Hull(z.whole)
			z.activate(sigma.Func(layer.ActivationOf(i)))
		}
		values = next
	}
}

func (s *propagation) zeros(n int) []form {
	forms, slopes := make([]form, n), make([]interval.Interval, n*s.tracked)
	for i := range forms {
		forms[i].slopes = slopes[i*s.tracked:][:s.tracked]
	}
	return forms
}

func (z *form) sum(neuron network.Neuron, values []form) {
	z.rest, z.whole = interval.Point(neuron.Bias), interval.Point(neuron.Bias)
	for _, w := range neuron.Weights {
		x := &values[w.From]
		z.rest, z.whole = z.rest.Add(x.rest.Scale(w.Value)), z.whole.Add(x.whole.Scale(w.Value))
		for j, slope := range x.slopes {
			z.slopes[j] = z.slopes[j].Add(slope.Scale(w.Value))
		}
	}
	span := z.rest
	for _, slope := range z.slopes {
		span = span.Widen(slope.Mag())
	}
	z.whole = z.whole.Intersect(span)
}

// activate uses σ(z) = c·z + (σ(z) − c·z), which holds for any c. The second term is piecewise linear, so its
// extremes lie at the ends of z's range or at knots. It is narrowest when c is the slope of the chord.
func (z *form) activate(f sigma.Func) {
	if f.IsIdentity() {
		return
	}
	span := z.whole
	z.whole = f.Enclose(span)
	c := (f.Value(span.Hi) - f.Value(span.Lo)) / (span.Hi - span.Lo)
	if !interval.Point(c).IsFinite() || !span.IsFinite() {
		clear(z.slopes)
		z.rest = z.whole
		return
	}
	gapAt := func(t float64) interval.Interval { return f.Enclose(interval.Point(t)).Sub(interval.Point(t).Scale(c)) }
	gap := gapAt(span.Lo).Hull(gapAt(span.Hi))
	for _, knot := range f.Hinges().Knots {
		if span.Contains(knot) {
			gap = gap.Hull(gapAt(knot))
		}
	}
	z.rest = z.rest.Scale(c).Add(gap)
	for j, slope := range z.slopes {
		z.slopes[j] = slope.Scale(c)
	}
}
