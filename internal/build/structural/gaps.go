package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// A domain's conditions may cut gaps out of the range of a function's argument, as |x| ≥ 0.1 does around the pole of 1/x.
// A block may do anything there. So the function is continued across each gap in a way that is cheap to follow, and the blocks
// need know nothing of it. The checker's search drops the gaps.

// bridged returns f, but for a line across each gap. If smooth is set it is a cubic, which starts with the slopes of f as far as it
// can without leaving the line by much.
func bridged(f func(float64) float64, span interval.Interval, gaps []interval.Interval, smooth bool) func(float64) float64 {
	const (
		step    = 1e-6 // for a slope, as a share of the gap
		maxBend = 4    // of a slope from the line's, across the gap, in sizes of f at the ends
	)
	type bridge struct{ from, to, fromBend, toBend float64 }
	bridges := make([]bridge, len(gaps))
	for k, gap := range gaps {
		b, h := bridge{from: f(gap.Lo), to: f(gap.Hi)}, step*gap.Width()
		switch {
		case gap.Lo == span.Lo:
			b.from = b.to
		case gap.Hi == span.Hi:
			b.to = b.from
		case smooth:
			most := maxBend * max(math.Abs(b.from), math.Abs(b.to))
			bend := func(slope float64) float64 { return min(max(slope-(b.to-b.from), -most), most) }
			b.fromBend, b.toBend = bend((b.from-f(gap.Lo-h))/step), bend((f(gap.Hi+h)-b.to)/step)
		}
		bridges[k] = b
	}
	return func(t float64) float64 {
		k := slices.IndexFunc(gaps, func(gap interval.Interval) bool { return gap.Contains(t) })
		if k < 0 {
			return f(t)
		}
		b, s := bridges[k], (t-gaps[k].Lo)/(gaps[k].Hi-gaps[k].Lo)
		return b.from + s*(b.to-b.from) + s*(1-s)*((1-s)*b.fromBend-s*b.toBend)
	}
}

// stretches returns the function's range, cut at the ends of its gaps.
func (f *function) stretches() (cells []interval.Interval) {
	from := f.span.Lo
	for _, gap := range f.gaps {
		for _, end := range []float64{gap.Lo, gap.Hi} {
			if from < end && end < f.span.Hi {
				cells, from = append(cells, interval.Interval{Lo: from, Hi: end}), end
			}
		}
	}
	return append(cells, interval.Interval{Lo: from, Hi: f.span.Hi})
}

func (f *function) isInGap(x interval.Interval) bool {
	return slices.ContainsFunc(f.gaps, func(gap interval.Interval) bool { return gap.Encloses(x) })
}

// cornersBesideGaps returns the corners of a piecewise-linear function once it is bridged, or nil for any other.
func (f *function) cornersBesideGaps() []float64 {
	if f.corners == nil {
		return nil
	}
	corners := slices.DeleteFunc(slices.Clone(f.corners), func(x float64) bool { return f.isInGap(interval.Point(x)) })
	for _, gap := range f.gaps {
		corners = append(corners, gap.Lo, gap.Hi)
	}
	return slices.Compact(slices.Sorted(slices.Values(corners)))
}
