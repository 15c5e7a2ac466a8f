package short

import (
	"math"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/spec"
)

// plainWaste is how much coarser a scale may be for the sake of the usual form: one scale for all values, and no offset.
const plainWaste = 1.07

// topLevel returns the number of steps in a span, and weightLimit the largest weight.
func (t *Task) topLevel() int32    { return 1<<t.Arithmetic().IntegerBits() - 1 }
func (t *Task) weightLimit() int32 { return quant.Codes(t.Arithmetic()).Hi }

// codings returns levels that cover each range, up to half a step past the outer ones.
// If requirements are given, no level lies outside their ranges.
func (t *Task) codings(ranges []interval.Interval, requirements []spec.Requirement) ([]quant.Coding, quant.Span) {
	count := float64(t.topLevel()) + 1
	var hull interval.Interval
	for _, r := range ranges {
		hull = hull.Hull(r)
	}
	below := 0.0 // levels under 0
	if hull.Lo < 0 {
		below = min(math.Floor(count*-hull.Lo/hull.Width()), count-1)
	}
	plain := quant.Coding{Scale: scaleOf(max(-hull.Lo/(below+0.5), hull.Hi/(count-below-0.5)))}
	span := quant.Span{Lo: -int32(below), Hi: t.topLevel() - int32(below)}

	var plains, shifted []quant.Coding
	for k, r := range ranges {
		own := quant.Coding{Scale: scaleOf(r.Width() / count)}
		own.Offset = float32(r.Mid() + r.Width()/count/2)
		if r.Width() == 0 { // a step is then about the rounding of float32
			own.Scale = scaleOf(r.Mag() * t.Arithmetic().Unit())
		}
		shifted = append(shifted, own)
		inRange := requirements == nil || requirements[k].Range.Inner().Encloses(rounding.Outputs(plain, span))
		if inRange && float64(plain.Scale) <= plainWaste*float64(own.Scale) {
			plains = append(plains, plain)
		}
	}
	if len(plains) == len(ranges) {
		return plains, span
	}
	return shifted, quant.Codes(t.Arithmetic())
}

const float32Digits = 24

// scaleOf returns a scale of at least x.
func scaleOf(x float64) float32 {
	return float32(roundUp(max(x, 4*quant.LeastScale), float32Digits))
}

// roundUp returns the least number of so many binary digits that is at least x, which must be positive.
func roundUp(x float64, digits int) float64 {
	fraction, exponent := math.Frexp(x)
	return math.Ldexp(math.Ceil(math.Ldexp(fraction, digits)), exponent-digits)
}

// outputCodings returns levels for outputs that have about these values. To keep to one side, they must reach past them.
func (t *Task) outputCodings(values []interval.Interval) ([]quant.Coding, quant.Span) {
	const spareSteps = 2
	var ranges []interval.Interval
	for o, r := range values {
		if t.Spec.Side() != spec.Either {
			r = r.Widen(spareSteps * r.Width() / float64(t.topLevel()))
		}
		ranges = append(ranges, r.Intersect(t.Spec.Requirements[o].Range.Inner()))
	}
	return t.codings(ranges, t.Spec.Requirements)
}
