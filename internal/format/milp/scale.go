package milp

import (
	"math"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/interval"
)

// scale says how a variable counts a quantity, which is origin + unit·variable. A solver's tolerances are absolute,
// so each variable should vary by about 1. The unit is a power of two, which changes no digit of a weight.
type scale struct{ origin, unit float64 }

var unscaled = scale{0, 1}

const (
	// A quantity whose range has a width between these keeps its own unit.
	leastWidth, mostWidth = 0.25, 256
	// leastShare keeps a row's coefficients moderate where its terms nearly cancel.
	leastShare = 0x1p-16
	// leastSize keeps a unit and its reciprocal within the floats.
	leastSize = 0x1p-900
)

// scaleFor returns the scale of a quantity that lies in span, and is a sum whose terms vary by at most largestTerm.
func scaleFor(span interval.Interval, largestTerm float64) scale {
	s, size := unscaled, largestTerm*leastShare
	if !claim.IsPoint(span) {
		size = max(size, span.Hi-span.Lo)
	}
	if claim.IsOffset(span) {
		s.origin = span.Lo
	}
	if size > leastSize && (size < leastWidth || size > mostWidth) {
		_, exponent := math.Frexp(size)
		s.unit = math.Ldexp(1, exponent)
	}
	return s
}

// scaled adds the variable that counts a quantity in span. Its bounds are rounded outwards.
func (p *Program) scaled(name string, span interval.Interval, s scale) int {
	moved := span.Shift(-s.origin)
	return p.continuous(name, moved.Lo/s.unit, moved.Hi/s.unit)
}

// link requires named = origin + unit·scaled. The lesser coefficient is 1, since solvers drop small ones.
func (p *Program) link(name string, named, scaled int, s scale) {
	by := max(1, 1/s.unit)
	p.require(name, equal, s.origin*by, term{named, by}, term{scaled, -s.unit * by})
}

// inputBounds returns the bounds of a named input, whose scaled variable holds it to its side of the box.
//
// Presolvers fix a variable whose bounds are close, and drop a user's constraint that is close to a bound: in GLPK,
// within 1e-3 + 1e-6·|bound|. So the bounds of a narrow input stand well clear of its side.
func inputBounds(side interval.Interval) interval.Interval {
	const clearance, narrow = 8, 256 // in units of that distance
	distance := 1e-3 + float64(1e-6*side.Mag())
	if claim.IsPoint(side) || side.Hi-side.Lo >= narrow*distance {
		return side
	}
	return side.Widen(math.Ldexp(clearance, math.Ilogb(distance)+1))
}
