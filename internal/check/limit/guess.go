package limit

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// guesser tells what a term seems to be from its enclosures at a few points. It uses no plain floats, so every machine guesses alike.
type guesser struct {
	probes []*enclose.Ranges // each holds at one point of the domain, which takesTwoValues relies on
}

const (
	probeCount     = 12   // enough that some lie in a domain that fills only a part of the box
	maxDenominator = 1000 // of a fraction that a constant is taken for
	tight          = 1e-9 // the widest enclosure that may stand for one number, as a share of its size or of 1
)

func newGuesser(p *formula.Problem) guesser {
	var g guesser
	const inset = 0.6 // of the way from a point of the domain to its boundary, where terms tend to vanish
	outer, _ := enclose.Box(p)
	projector, filter := enclose.NewProjector(p), enclose.NewRegion(p, p.Graph).Whole()
	for k := range probeCount {
		point, cell := make([]float64, len(outer)), make([]interval.Interval, len(outer))
		for i, side := range outer {
			_, share := math.Modf(float64(float64(k+1) * math.Sqrt(float64(2*i)+math.Pi)))
			point[i] = side.Lo + float64(share*side.Width())
		}
		projector.Move(point, inset)
		at := rangesAt(p, p.Graph, point)
		for i := range cell {
			cell[i] = at.Of(formula.ID(i))
		}
		if filter.Place(cell) == enclose.Inside {
			g.probes = append(g.probes, at)
		}
	}
	return g
}

// seemingValue returns the simple number that a term seems to equal everywhere.
func (g guesser) seemingValue(id formula.ID) (formula.Knot, bool) {
	common, seen := interval.Entire(), 0
	for _, probe := range g.probes {
		x := probe.Of(id)
		if !x.IsFinite() {
			continue
		}
		common, seen = interval.Interval{Lo: max(common.Lo, x.Lo), Hi: min(common.Hi, x.Hi)}, seen+1
		if common.Lo > common.Hi {
			return formula.Knot{}, false
		}
	}
	if seen < 2 || !common.Contains(0) && common.Width() > tight*common.Mag() {
		return formula.Knot{}, false
	}
	for _, knot := range simplestIn(common) {
		if knot.Fraction.Denom().Cmp(big.NewInt(maxDenominator)) <= 0 {
			return knot, true
		}
	}
	return formula.Knot{}, false
}

// simplestIn returns the simplest fraction in an interval, and the simplest fraction of π.
func simplestIn(x interval.Interval) []formula.Knot {
	if x.Contains(0) {
		return []formula.Knot{{Fraction: new(big.Rat)}}
	}
	between := func(x interval.Interval) *big.Rat {
		return simplestBetween(new(big.Rat).SetFloat64(x.Lo), new(big.Rat).SetFloat64(x.Hi))
	}
	return []formula.Knot{{Fraction: between(x)}, {Fraction: between(x.Div(interval.Pi)), OfPi: true}}
}

// simplestBetween returns a fraction from lo to hi with the least denominator, by continued fractions.
func simplestBetween(lo, hi *big.Rat) *big.Rat {
	whole := new(big.Rat).SetInt(new(big.Int).Div(hi.Num(), hi.Denom()))
	if whole.Cmp(lo) >= 0 {
		return whole
	}
	inverse := func(r *big.Rat) *big.Rat { return new(big.Rat).Inv(new(big.Rat).Sub(r, whole)) }
	rest := simplestBetween(inverse(hi), inverse(lo))
	return rest.Add(whole, rest.Inv(rest))
}
