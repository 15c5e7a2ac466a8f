package milp

import (
	"math"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// scale says how a variable counts a quantity, which is origin + unit·variable. A solver's tolerances are absolute,
// so each variable should vary by a moderate amount. The unit is a power of two, which changes no digit of a weight.
type scale struct{ origin, unit float64 }

var unscaled = scale{0, 1}

const (
	// A quantity whose range has a width between these keeps its own unit.
	leastWidth, mostWidth = 0.25, 256
	// Any other gets a width between scaledWidth and half that. With 1 here, solvers failed more often.
	scaledWidth = 64
	// leastShare keeps a row's coefficients moderate where its terms nearly cancel.
	leastShare = 0x1p-16
	// leastSize keeps a unit and its reciprocal within the floats.
	leastSize = 0x1p-900
)

// widthFloor returns a power of two that every variable should be about as wide as, given the inputs.
//
// A presolver may put a named input in the place of its scaled variable. Its coefficients are then about a neuron's
// width over the input's, and they must stay well above the 1e-9 at which they are dropped.
func widthFloor(box []interval.Interval) float64 {
	const leastRatio, mostFloor = 0x1p-20, 0x1p13
	widest := leastSize
	for _, side := range box {
		widest = max(widest, side.Hi-side.Lo)
	}
	return min(math.Ldexp(leastRatio, math.Ilogb(widest)), mostFloor)
}

// scaleFor returns the scale of a quantity that lies in span, and is a sum whose terms vary by at most largestTerm.
func (p *Program) scaleFor(span interval.Interval, largestTerm float64) scale {
	s, size := unscaled, largestTerm*leastShare
	if !claim.IsPoint(span) {
		size = max(size, span.Hi-span.Lo)
	}
	if claim.IsOffset(span) {
		s.origin = span.Lo
	}
	if size > leastSize && (size < max(leastWidth, p.widthFloor) || size > mostWidth) {
		_, exponent := math.Frexp(size)
		s.unit = math.Ldexp(1, exponent) / max(scaledWidth, p.widthFloor)
	}
	return s
}

// shortestPiece is well clear of solvers' tolerances. GLPK's presolver ignores a change of under 1e-3 in a bound,
// and so would leave a much shorter piece open.
const shortestPiece = 0x1p-3

// pieceUnit shrinks the unit of a sum that crosses knots until its shortest piece is long enough, within reason.
func pieceUnit(unit float64, knots []float64) float64 {
	const widest, negligible = 0x1p14, 0x1p-24
	width := knots[len(knots)-1] - knots[0]
	for j, end := range knots[1:] {
		length := end - knots[j]
		for length > max(negligible*width, leastSize) && length < shortestPiece*unit && 2*width <= widest*unit {
			unit /= 2
		}
	}
	return unit
}

// scaled adds the variable that counts a quantity in span. Its bounds are rounded outwards.
func (p *Program) scaled(name string, span interval.Interval, s scale) int {
	moved := span.Shift(-s.origin)
	return p.continuous(name, moved.Lo/s.unit, moved.Hi/s.unit)
}

// link returns the row named = origin + unit·scaled. A small unit is divided out, since solvers drop small coefficients.
// A large one is shared between the two, so that rounding in the row's terms stays under the solvers' tolerance.
func link(name string, named, scaled int, s scale) row {
	by := 1 / s.unit
	if s.unit > 1 {
		by = math.Ldexp(1, -math.Ilogb(s.unit)/2)
	}
	return row{name, []term{{named, by}, {scaled, -s.unit * by}}, equal, s.origin * by}
}

// linkInput ties a named input to its scaled variable. Presolvers use an equation of two variables to eliminate the
// scaled one, which undoes the scaling. For a large unit that does harm, so the equation is written as two inequalities.
func (p *Program) linkInput(name string, named, scaled int, s scale) {
	const largeUnit = 0x1p10
	r := link(name, named, scaled, s)
	if s.unit < largeUnit {
		p.rows = append(p.rows, r)
		return
	}
	p.require(name+".low", atLeast, r.limit, r.terms...)
	p.require(name+".high", atMost, r.limit, r.terms...)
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
