package fit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// measure turns units and their coefficients, the offset last, into a Sum, and finds its error.
func (c *Curve) measure(units []unit, coefficients []float64, dense samples) *candidate {
	found := &candidate{Sum: Sum{Offset: coefficients[len(units)]}}
	var weights []float64
	for k, u := range units {
		w := coefficients[k]
		if w == 0 {
			continue
		}
		found.units, weights = append(found.units, u), append(weights, w)
		// A weight over the limit is shared among copies of its neuron.
		copies := 1.0
		if c.MaxWeight > 0 && math.Abs(w) > c.MaxWeight {
			copies = min(math.Ceil(math.Abs(w)/c.MaxWeight*(1+limitMargin)), MaxCurveNeurons+1)
		}
		for range int(copies) {
			found.Weights = append(found.Weights, w/copies)
			found.Slopes = append(found.Slopes, u.slope)
			found.Biases = append(found.Biases, u.at(0))
		}
	}
	n := len(found.Weights)
	found.Rounding = float64(n+2) * c.roundoff * math.Abs(found.Offset)
	for k, u := range found.units {
		rounding, _ := c.rounding(u, n)
		found.Rounding += math.Abs(weights[k]) * rounding
	}
	errorsAt := func(s samples) []float64 {
		errors, values := slices.Clone(s.values), make([]float64, len(s.points))
		for k, u := range found.units {
			c.evaluate(values, u, s.points)
			kernel.Axpy(-weights[k], values, errors)
		}
		for i := range errors {
			errors[i] = math.Abs(errors[i] - found.Offset)
		}
		weigh(errors, c.weightsAt(s.points))
		return errors
	}
	found.Error, found.peaks = c.highestPeaks(c.withBends(dense, found.units), errorsAt)
	if math.IsNaN(found.total()) {
		found.Error, found.Rounding = inf, 0
	}
	return found
}

// withBends adds points around each unit that bends between two samples, where a fit could hide a spike.
func (c *Curve) withBends(dense samples, units []unit) samples {
	const (
		reach           = 4            // in gaps between samples: a wider bend shows in the samples, and the new points go no farther
		nearest, growth = 0x1p-40, 1.4 // their distances grow geometrically, from a quarter of the bend or this share of a gap
	)
	var more []float64
	for _, u := range units {
		for _, z := range append([]float64{0}, c.breaks...) {
			centre, width := u.anchor+(z-u.shift)/u.slope, c.bend/math.Abs(u.slope)
			i, _ := slices.BinarySearch(dense.points, centre)
			i = clamp(i, 1, len(dense.points)-1)
			gap := dense.points[i] - dense.points[i-1]
			more = append(more, centre)
			for step := max(width/4, gap*nearest); width < reach*gap && step < reach*gap; step *= growth {
				more = append(more, centre-step, centre+step)
			}
		}
	}
	extra := c.sample(more)
	var merged samples
	for len(dense.points)+len(extra.points) > 0 {
		next := &dense
		if len(dense.points) == 0 || len(extra.points) > 0 && extra.points[0] < dense.points[0] {
			next = &extra
		}
		merged.points, merged.values = append(merged.points, next.points[0]), append(merged.values, next.values[0])
		next.points, next.values = next.points[1:], next.values[1:]
	}
	return merged
}

// highestPeaks finds the highest peaks of the error among the samples, and closes in on the top of each.
func (c *Curve) highestPeaks(s samples, errorsAt func(samples) []float64) (worst float64, places []float64) {
	const (
		mostPeaks, rounds, parts = 48, 4, 4 // each round cuts the two cells beside a top into parts
		highShare                = 0.6      // of the worst sample: a lower peak will not overtake it
		flat                     = 1.002    // a top within this factor of its neighbours is found
	)
	type peak struct{ left, top, right, height float64 }
	var peaks []peak
	errors := errorsAt(s)
	worst = slices.Max(errors)
	for i, height := range errors {
		if height > highShare*worst && height >= max(clampedAt(errors, i-1), clampedAt(errors, i+1)) {
			peaks = append(peaks, peak{clampedAt(s.points, i-1), s.points[i], clampedAt(s.points, i+1), height})
		}
	}
	sortBy(peaks, func(p peak) float64 { return -p.height })
	for _, p := range peaks[:min(len(peaks), mostPeaks)] {
		for range rounds {
			near := c.sample(subdivide([]float64{p.left, p.top, p.right}, parts))
			errors := errorsAt(near)
			i := argMax(errors)
			p = peak{clampedAt(near.points, i-1), near.points[i], clampedAt(near.points, i+1), slices.Max(errors)}
			if p.height < flat*min(clampedAt(errors, i-1), clampedAt(errors, i+1)) {
				break
			}
		}
		worst = max(worst, p.height)
		places = append(places, p.top)
	}
	return worst, places
}
