package milp

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// band says where a proof allows the formula's value f to be, around the value g of the program's sum.
type band struct {
	errors interval.Interval // holds f − g
	// If rel is not 0, |f − g| ≤ eps + rel·|f| too.
	eps, rel float64
}

// band returns an output's band, or nil if none is wanted. The program's sum is within drift of the network.
func (s subject) band(o int, drift float64) *band {
	if !s.banded {
		return nil
	}
	claim := s.Certificate.Outputs[o]
	errors := interval.Symmetric(claim.Bound)
	switch s.Certificate.Side {
	case spec.Over:
		errors.Hi = 0
	case spec.Under:
		errors.Lo = 0
	}
	if s.direct != nil { // a product's rows already admit its true value
		errors = s.direct.Outputs[o].Nearest.Neg()
	}
	b := &band{errors: errors.Widen(drift)}
	if claim.Eps.IsRelative() {
		eps, rel := claim.Eps.Coefficients()
		b.eps, b.rel = interval.AddUp(eps.Hi, drift), rel.Hi
	}
	return b
}

// bandReach bounds how far a feasible output of a relaxation can be from the formula.
func (s subject) bandReach(o int) float64 {
	drift := s.graph.Outputs[o].Drift
	gap := s.band(o, drift).errors
	if s.direct != nil {
		return s.direct.Outputs[o].Error.Widen(drift).Add(gap).Mag()
	}
	return gap.Width()
}

// around encloses f where g lies in a span.
//
// From g − f ≤ eps + rel·|f| it follows that f + rel·|f| ≥ g − eps. The left side rises with f, since rel < 1, so f is at least
// (g − eps)/(1 + rel) or (g − eps)/(1 − rel), by its sign. The upper end is found in the same way.
func (b band) around(span interval.Interval) interval.Interval {
	f := span.Add(b.errors)
	if b.rel == 0 || b.rel >= 1 {
		return f
	}
	return f.Intersect(span.Widen(b.eps).Div(interval.Point(1).Widen(b.rel)))
}

// addBand returns a variable for f − g, in the unit of the variable y that counts f. The span holds f.
func (p *Program) addBand(number int, b band, y int, span interval.Interval, s scale) int {
	id := fmt.Sprint(".", number)
	gap := p.continuous("gap"+id, b.errors.Lo/s.unit, b.errors.Hi/s.unit)
	if b.rel == 0 {
		return gap
	}
	size, constant := p.addSize(id, b, y, span, s)
	allowed := interval.AddUp(b.eps, interval.MulUp(b.rel, constant)) / s.unit
	var terms []term
	for _, t := range size {
		terms = append(terms, term{t.variable, -b.rel * t.weight})
	}
	p.require("above"+id, atMost, allowed, append([]term{{gap, 1}}, terms...)...)
	p.require("below"+id, atMost, allowed, append([]term{{gap, -1}}, terms...)...)
	return gap
}

// addSize returns terms and a constant for which unit·Σ terms + constant is at least |f|, and not much more.
//
// If f is at least −c, then |f| ≤ f + 2c, and likewise on the other side. That serves while rel·2c is small beside eps.
// Otherwise f takes both signs in earnest, and a binary splits it into its two parts.
func (p *Program) addSize(id string, b band, y int, span interval.Interval, s scale) (terms []term, constant float64) {
	const widening = 0.25 // of eps
	below, above := max(-span.Lo, 0), max(span.Hi, 0)
	if beyond := 2 * min(below, above); b.rel*beyond <= widening*b.eps {
		sign := 1.0
		if above < below {
			sign = -1
		}
		return []term{{y, sign}}, interval.AddUp(beyond, sign*s.origin)
	}
	f := linear{constant: exact(s.origin), terms: []term{{y, s.unit}}}
	size := linear{constant: exact(0)}
	p.addIncrements(".0"+id, []float64{span.Lo, 0, span.Hi}, f, s.unit)(&size, []float64{below / s.unit, 0, above / s.unit})
	return size.terms, 0
}
