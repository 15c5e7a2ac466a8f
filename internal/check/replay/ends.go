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

// maxRegions limits the passes of runCases. It lets four inputs have both ends rounded.
const maxRegions = 81

// runCases encloses each output's error as the network runs, given its error in real arithmetic.
//
// A run receives each input exactly, or else the input is an end of its side and is received rounded. One pass covers
// all of that if it lets every input be off by the gap of its ends. But this charges the gap at the steepest slope on the
// whole side, which for log(x) on 1e-300:0.1 is 1e300. Where rounding dominates, the cases are therefore also
// replayed one by one. Every run falls under one of them, so together they are an enclosure too.
func (p *proof) runCases(ctx context.Context, ideal []interval.Interval) ([][]Case, error) {
	whole := region{p.problem, rounding.Ends(p.problem, p.precision)}
	cases, _, err := p.replay(ctx, whole, true)
	errs := errorsOf(cases)
	if err != nil || !anyTwiceAsLarge(errs, ideal) {
		return cases, err
	}
	parts := p.splitAtEnds(whole)
	if len(parts) == 0 || len(parts)*p.cases() > maxCases {
		return cases, nil
	}
	byParts := make([][]Case, len(cases))
	for _, part := range parts {
		found, _, err := p.replay(ctx, part, true)
		if err != nil || !anyTwiceAsLarge(errs, errorsOf(found)) {
			return cases, nil // the parts gain little, and the first bound stands
		}
		for o := range byParts {
			byParts[o] = append(byParts[o], found[o]...)
		}
	}
	for o := range byParts {
		for k, c := range byParts[o] {
			byParts[o][k].Error = c.Error.Intersect(errs[o])
		}
	}
	return byParts, nil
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
