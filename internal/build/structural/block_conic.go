package structural

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A conic block computes the root of a quadratic, such as √t, √(1+t²) or √(t·(1−t)), with neurons that grow only as the
// logarithm of the tolerance. As a perspective it gives √(u²+v²) and √(u·v).
//
// Let N(s, w) = w·f(s/w). Its square is a quadratic form, so the curve N = 1 is an ellipse or a hyperbola. In suitable coordinates
// that is (cos θ, sin θ) or (cosh θ, sinh θ), and θ is called the angle. Such a curve is made of mirror images of its own arcs: two arcs
// of equal angle are mapped onto each other by a linear map that keeps N.
//
// So cut the range at r + 1 knots of equal angle θ, and map each piece linearly onto the one sector between (−1, 1) and (1, 1), with the
// knots going to its two sides in turn. The point (tₖ, 1) has N = f(tₖ), so it goes to (±f(tₖ), f(tₖ)). Both coordinates are polylines on
// the same knots, which one stage gives. On the new sector,
//
//	N(s, w)² = (1+c)/2·w² + (1−c)/2·s², where c is cos θ or cosh θ.
//
// That is again the perspective of a root of a quadratic, with an angle r times smaller, and the next level treats it in the same way.
// The last level takes w itself, scaled a little, for N. That errs by a relative θ²/16.

// arc is a root of a quadratic on a range.
type arc struct {
	at         func(t float64) float64 // positive
	lo, hi     float64
	angle      float64
	hyperbolic bool
}

const (
	// A level's ratio may leave ±1 by this much. That is far more than rounding moves it, even where f is tiny beside its largest value.
	sectorMargin = 1e-4
	// A wider hyperbolic piece would bring a zero of N within about 50 margins of the sector.
	maxHyperbolicAngle = 6
)

// conic returns a conic block, if the function is plus or minus the root of a quadratic.
func conic(r blockRequest) *circuit.Block { return conicUpTo(r, r.image.Mag()) }

// conicUpTo is conic, given a bound on N. For a perspective, that is a multiple of the bound on the scale, as the tolerance is.
func conicUpTo(r blockRequest, size float64) *circuit.Block {
	const (
		liftShare  = 0.08 // of the tolerance: a root that falls below it is lifted to it, since the angle to a zero is infinite
		proofShare = 0.01
	)
	if r.limits.Depth < 2 || !isRootOfQuadratic(r.at, r.span, r.image.Mag()) {
		return nil
	}
	lift := liftShare * r.tolerance
	if min(math.Abs(r.at(r.span.Lo)), math.Abs(r.at(r.span.Hi))) > lift {
		lift = 0
	}
	whole := newArc(func(t float64) float64 { return math.Hypot(r.at(t), lift) }, r.span.Lo, r.span.Hi)
	const roomForFolds = 1.005 // for the margins of the sectors
	left := (1-proofShare)*r.tolerance - lift
	errorSize := r.overRoom(size, func(cell interval.Interval) float64 { return r.imageOf(cell).Mag() + lift })
	pieces := roomForFolds * whole.angle / math.Sqrt(16*left/errorSize)
	limits := r.limits
	limits.LayerCarriers++
	radices := r.parts.Radices(pieces, limits)
	if !(pieces > 2) || len(radices) < 2 {
		return nil
	}
	for whole.hyperbolic && whole.angle > maxHyperbolicAngle*float64(radices[0]) {
		radices[0]++
	}
	slack := proofShare * r.tolerance / float64(len(radices))
	for range 2 { // θ²/16 is too low for wide pieces, so that they may fall short
		b := whole.block(r.parts, radices, size+r.tolerance, slack/errorSize/2)
		b.Error, b.Room = lift+slack, r.room
		b.Tail.Relief = size / errorSize
		b.Tail.Weight = math.Copysign(1, r.at(r.span.Mid()))
		if b.TotalError() <= r.tolerance {
			return b
		}
		radices[len(radices)-1]++
	}
	return nil
}

// isRootOfQuadratic reports whether f keeps one sign, and its square is a quadratic.
func isRootOfQuadratic(f func(float64) float64, span interval.Interval, size float64) bool {
	middle := f(span.Mid())
	changesSign := func(share float64) bool { return !(f(span.Lo+share*(span.Hi-span.Lo))*middle > 0) }
	square := func(t float64) float64 { return math.Pow(f(t), 2) }
	return isQuadratic(square, span, size*size) && !slices.ContainsFunc(irregularShares, changesSign)
}

// isQuadratic reports whether f, of about the given size, lies on one parabola at some probes.
func isQuadratic(f func(float64) float64, span interval.Interval, size float64) bool {
	const noise = 1e-12 // as a share of the size
	at := func(share float64) float64 { return f(span.Lo + share*(span.Hi-span.Lo)) }
	first, middle, last := at(0), at(0.5), f(span.Hi)
	return !slices.ContainsFunc(irregularShares, func(u float64) bool {
		parabola := 2*(u-0.5)*(u-1)*first - 4*u*(u-1)*middle + 2*u*(u-0.5)*last
		return !(math.Abs(at(u)-parabola) <= noise*size)
	})
}

// irregularShares are probes along a range, at no simple fractions of it.
var irregularShares = []float64{0.013, 0.137, 0.291, 0.443, 0.619, 0.787, 0.971}

// newArc finds the angle between the ends. Its cosine is the form's inner product of the two ends, once each is scaled to N = 1.
// The product comes from the value halfway, by polarisation.
func newArc(at func(float64) float64, lo, hi float64) arc {
	first, middle, last := at(lo), at(lo/2+hi/2), at(hi)
	cosine := (2*middle*middle - (first*first+last*last)/2) / (first * last)
	if cosine > 1 {
		return arc{at, lo, hi, math.Acosh(cosine), true}
	}
	return arc{at, lo, hi, math.Acos(cosine), false}
}

func (a arc) sine(angle float64) float64 {
	if a.hyperbolic {
		return math.Sinh(angle)
	}
	return math.Sin(angle)
}

// knot returns the point at a share of the angle. It is a mean of the ends, so it is accurate however near to one it lies.
func (a arc) knot(share float64) float64 {
	toLo, toHi := a.sine((1-share)*a.angle)/a.at(a.lo), a.sine(share*a.angle)/a.at(a.hi)
	return (toLo*a.lo + toHi*a.hi) / (toLo + toHi)
}

// block builds one level and those after it. N is at most size times the bound on the level's scale.
// Each level may lose the slack in its proof, as a share of that bound.
func (a arc) block(parts *circuit.Parts, radices []int, size, slack float64) *circuit.Block {
	const (
		cellsPerPiece = 3000  // a piece may span many powers of ten
		valuesMargin  = 0.002 // so that the range of the next arc is quick to prove
	)
	r := radices[0]
	xs := []float64{a.lo}
	for k := 1; k < r; k++ {
		xs = append(xs, a.knot(float64(k)/float64(r)))
	}
	xs = append(xs, a.hi)
	// With the piece's angle θ, (1−c)/2 is sin²(θ/2) or −sinh²(θ/2).
	bend := math.Pow(a.sine(a.angle/float64(r)/2), 2)
	if a.hyperbolic {
		bend = -bend
	}
	middle := math.Sqrt(1 - bend) // N over w, in the middle of a piece; at a knot it is 1
	last := len(radices) == 1
	var zigzag, chord []float64
	for k, t := range xs {
		zigzag, chord = append(zigzag, a.at(t)*float64(2*(k%2)-1)), append(chord, a.at(t))
		if last {
			chord[k] *= (1 + middle) / 2
		}
	}
	b := &circuit.Block{Error: slack, Cells: cellsPerPiece * r}
	if last {
		b.Stage = parts.Polylines(xs, chord)
		b.Error += math.Abs(1-middle) / (1 + middle) * b.Stage.Curves[0].Range.Hi
		return b
	}
	b.Stage = parts.Polylines(xs, zigzag, chord)
	sector := interval.Symmetric(1 + sectorMargin)
	next := arc{
		at: func(t float64) float64 { return math.Sqrt(1 - bend + bend*t*t) }, lo: sector.Lo, hi: sector.Hi,
		angle: 2 * a.halfAngleAt(sector.Hi, bend), hyperbolic: a.hyperbolic,
	}
	values := interval.Point(middle).Hull(interval.Point(next.at(sector.Hi))).Mul(interval.One.Widen(valuesMargin))
	b.Tail = &circuit.Tail{
		Block: next.block(parts, radices[1:], values.Lo*(1+slack), slack), Weight: 1, Carriers: 1,
		Ratio: sector, Scale: size / values.Lo, Values: values,
		Term: func(g *formula.Graph, s, w formula.ID) formula.ID {
			two := big.NewRat(2, 1)
			square := g.Sum(0, []float64{1 - bend, bend}, []formula.ID{g.Power(w, two), g.Power(s, two)})
			return g.Apply(formula.Sqrt, g.Apply(formula.Abs, square)) // with abs, it is plainly defined
		},
	}
	return b
}

// halfAngleAt returns the angle between 0 and t on the arc √(1 − bend + bend·t²).
func (a arc) halfAngleAt(t, bend float64) float64 {
	tangent := t * math.Sqrt(math.Abs(bend)/(1-bend))
	if a.hyperbolic {
		return math.Atanh(tangent)
	}
	return math.Atan(tangent)
}
