package replay

import (
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// region is a part of the box, with a bound for each input on how far the network receives it from its true value.
type region struct {
	problem *formula.Problem
	gaps    []float64
}

// maxRegions limits the passes of runError. It lets four inputs have both ends rounded.
const maxRegions = 81

// runError encloses each output's error as the network runs, given its error in real arithmetic.
//
// A run receives each input exactly, or else the input is an end of its side and is received rounded. One pass covers
// all of that if it lets every input be off by the gap of its ends. But this charges the gap at the steepest slope on the
// whole side, which for log(x) on 1e-300:0.1 is 1e300. Where rounding dominates, the cases are therefore also
// replayed one by one. Every run falls under one of them, so the hull of their bounds is an enclosure too.
func (p *proof) runError(ctx context.Context, ideal []interval.Interval) ([]interval.Interval, error) {
	whole := region{p.problem, rounding.Ends(p.problem, p.precision)}
	errs, _, err := p.replay(ctx, whole, true)
	if err != nil || !anyTwiceAsLarge(errs, ideal) {
		return errs, err
	}
	var hull []interval.Interval
	for _, part := range p.splitAtEnds(whole) {
		found, _, err := p.replay(ctx, part, true)
		if err != nil || !anyTwiceAsLarge(errs, found) {
			return errs, nil // the cases gain little, and the first bound stands
		}
		for o := range hull {
			found[o] = found[o].Hull(hull[o])
		}
		hull = found
	}
	for o := range hull {
		errs[o] = errs[o].Intersect(hull[o])
	}
	return errs, nil
}

func anyTwiceAsLarge(a, b []interval.Interval) bool {
	for o := range a {
		if a[o].Mag() > 2*b[o].Mag() {
			return true
		}
	}
	return false
}

// splitAtEnds returns regions that cover every run, or none if no end is rounded. Each input is either on its whole side
// with no gap, or at one end that is rounded. Inputs past the limit on regions keep both the whole side and the gap.
func (p *proof) splitAtEnds(whole region) []region {
	regions := []region{whole}
	for i, side := range p.problem.Box {
		if whole.gaps[i] == 0 || 3*len(regions) > maxRegions {
			continue
		}
		var split []region
		for _, r := range regions {
			split = append(split, r.with(i, side.Lo, side.Hi))
			for _, end := range []formula.ID{side.Lo, side.Hi} {
				atEnd := r.with(i, end, end)
				atEnd.gaps[i] = rounding.Ends(atEnd.problem, p.precision)[i]
				if atEnd.gaps[i] != 0 {
					split = append(split, atEnd)
				}
			}
		}
		regions = split
	}
	if len(regions) == 1 {
		return nil
	}
	return regions
}

// with returns a copy in which input i runs between the given ends, and has no gap.
func (r region) with(i int, lo, hi formula.ID) region {
	problem, gaps := *r.problem, slices.Clone(r.gaps)
	problem.Box = slices.Clone(problem.Box)
	problem.Box[i].Lo, problem.Box[i].Hi = lo, hi
	gaps[i] = 0
	return region{&problem, gaps}
}
