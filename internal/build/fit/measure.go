package fit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/kernel"
)

// measure turns units and their coefficients, the offset last, into a Sum, and finds its error.
func (c *Curve) measure(units []unit, coefficients []float64, dense samples) *candidate {
	found := &candidate{Sum: Sum{Offset: coefficients[len(units)]}}
	var weights []float64
	for k, u := range units {
		if w := coefficients[k]; w != 0 {
			found.units, weights = append(found.units, u), append(weights, w)
			// A weight over the limit is shared among copies of its neuron.
			copies := 1.0
			if c.MaxWeight > 0 && math.Abs(w) > c.MaxWeight {
				copies = min(math.Ceil(math.Abs(w)/c.MaxWeight*(1+0x1p-20)), MaxCurveNeurons+1)
			}
			for range int(copies) {
				found.Weights, found.Slopes, found.Biases = append(found.Weights, w/copies), append(found.Slopes, u.slope), append(found.Biases, u.at(0))
			}
		}
	}
	n := len(found.Weights)
	found.Rounding = float64(n+2) * arith.Of(c.Precision).Unit() * math.Abs(found.Offset)
	for k, u := range found.units {
		noise, _ := c.noise(u, n)
		found.Rounding += math.Abs(weights[k]) * noise
	}
	errorsAt := func(s samples) []float64 {
		errors, response := slices.Clone(s.values), make([]float64, len(s.points))
		for k, u := range found.units {
			c.respond(response, u, s.points)
			kernel.Axpy(-weights[k], response, errors)
		}
		for i := range errors {
			errors[i] = math.Abs(errors[i] - found.Offset)
		}
		return errors
	}
	if found.Error, found.peaks = c.climb(c.withBends(dense, found.units), errorsAt); math.IsNaN(found.total()) {
		found.Error, found.Rounding = math.Inf(1), 0
	}
	return found
}

// withBends adds points around each unit that bends between two samples, where a fit could hide a spike.
func (c *Curve) withBends(dense samples, units []unit) samples {
	var more []float64
	for _, u := range units {
		for _, z := range append([]float64{0}, c.Activation.Breaks()...) {
			centre, width := u.anchor+(z-u.shift)/u.slope, c.bend/math.Abs(u.slope)
			i, _ := slices.BinarySearch(dense.points, centre)
			i = min(max(i, 1), len(dense.points)-1)
			gap := dense.points[i] - dense.points[i-1]
			more = append(more, centre)
			for step := max(width/4, gap*0x1p-40); width < 4*gap && step < 4*gap; step *= 1.4 {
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

// climb finds the highest peaks of the error among the samples, and closes in on the top of each.
func (c *Curve) climb(s samples, errorsAt func(samples) []float64) (worst float64, places []float64) {
	const mostPeaks, rounds = 48, 4
	type peak struct{ left, top, right, height float64 }
	var peaks []peak
	errors := errorsAt(s)
	worst = slices.Max(errors)
	for i, height := range errors {
		before, after := max(i-1, 0), min(i+1, len(errors)-1)
		if height > 0.6*worst && height >= errors[before] && height >= errors[after] {
			peaks = append(peaks, peak{s.points[before], s.points[i], s.points[after], height})
		}
	}
	slices.SortStableFunc(peaks, func(a, b peak) int { return cmp.Compare(b.height, a.height) })
	for _, p := range peaks[:min(len(peaks), mostPeaks)] {
		for range rounds {
			near := c.sample(subdivide([]float64{p.left, p.top, p.right}, 4))
			errors := errorsAt(near)
			height := slices.Max(errors)
			i := max(slices.Index(errors, height), 0)
			settled := height < 1.002*errors[max(i-1, 0)] && height < 1.002*errors[min(i+1, len(errors)-1)]
			if p = (peak{near.points[max(i-1, 0)], near.points[i], near.points[min(i+1, len(errors)-1)], height}); settled {
				break
			}
		}
		worst, places = max(worst, p.height), append(places, p.top)
	}
	return worst, places
}
