package check

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// A goal may ask for the extremes of the error on both sides, and not for its size. Against the formula 0, those are the ranges
// of the network's outputs. Nothing here bounds anything: it only says when branch and bound may stop.

// Extreme is a value that the error is proved to reach or pass, at a point of the domain. At is nil if no point is known.
type Extreme struct {
	Value float64
	At    []float64
}

const (
	// ExtremesGap is how far each bound may lie beyond the values attained, as a share of the distance between those.
	ExtremesGap = 0.01
	// extremesWork is the operations, some seconds' worth, after which any finite bounds will do.
	extremesWork                       = 4e10
	minExtremesCells, maxExtremesCells = 64, 200_000
)

func (s *state) wantsExtremes(o int) bool {
	r := s.goal.Requirements[o]
	return s.goal.Extremes && o < s.outputs && !r.Real.Given() && r.Side == spec.Either
}

// allowedExtremes returns bounds that are tight enough.
func (s *state) allowedExtremes(o int) interval.Interval {
	out := &s.known[o]
	attained := interval.Point(-out.extremes[0].value.Lo).Hull(interval.Point(out.extremes[1].value.Lo))
	if s.boxes >= s.extremesCells || !attained.IsFinite() {
		return interval.Symmetric(math.MaxFloat64)
	}
	return attained.Widen(max(ExtremesGap*attained.Width(), roundingLevel*out.pointWidth))
}

// limitExtremes sets the cells to spend, given the coefficients that each of the network's values has on a cell.
func (s *state) limitExtremes(coefficients int) {
	s.extremesCells = int(min(max(extremesWork/float64(s.work())/float64(coefficients), minExtremesCells), maxExtremesCells))
}

func (s *state) extremesOf(o int) (least, greatest Extreme) {
	var found [2]Extreme
	for k, point := range s.known[o].extremes {
		found[k].Value = signs[k] * point.value.Lo
		if s.impreciseSide() < 0 {
			found[k].At = slices.Clone(point.at)
		}
	}
	return found[0], found[1]
}

// coefficients is about how many a value has on a cell. A product of two Taylor models costs several times that.
func (w *worker) coefficients() int {
	const perProduct = 8
	if w.plan.weights != nil {
		return perProduct * w.arena.Size()
	}
	return w.affine.columns
}
