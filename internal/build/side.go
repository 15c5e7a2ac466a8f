package build

import (
	"context"
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/spec"
)

// A network within eps/2 of the formula, moved up by its proved error, is above the formula and within eps of it.
// These constants leave room for proving the moved network afresh.
const (
	halfShare = 0.49
	// The network is moved further by this share of its bound, by a few roundings of its bias, and by a trifle in case both are 0.
	marginShare, marginRoundings, leastMargin = 0.02, 4, 1e-30
	// With no tolerance, the moved network aims at this multiple of the first one's bound.
	movedShare, leastAim = 2.1, 1e-29
)

// toSide runs a method. If a side is demanded, the method builds for a little under half the tolerance, and its network is moved there.
func (s *search) toSide(ctx context.Context, run method) error {
	if s.Spec.Side() == spec.Either {
		return run(s, ctx)
	}
	shares := []float64{halfShare}
	if s.Spec.IsRelative() {
		shares = relativeShares
	}
	for _, share := range shares {
		if err := s.buildAndMove(ctx, run, share); err != errWrongSide {
			return err
		}
	}
	return &driver.Unmet{Reason: errWrongSide.Error()}
}

// relativeShares are tried in turn. A witness knows the formula's value only to within a cell, so scaling costs more than its share.
var relativeShares = []float64{0.47, 0.4, 0.2}

var errWrongSide = errors.New("the network could not be proved to keep to one side within eps; raise Options.Eps")

func (s *search) buildAndMove(ctx context.Context, run method, share float64) error {
	half := s.under(s.For(s.Spec.With(spec.Either, func(o int, eps spec.Tolerance) spec.Tolerance {
		if absolute, _ := eps.Parts(); s.sampled[o].Contains(0) && absolute.Given() {
			eps = absolute // no multiple of a formula that changes sign keeps to one side of it
		}
		return eps.Times(share)
	})))
	centred, err := half.Outcome(ctx, run(half, ctx))
	if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
		return &driver.Unmet{Reason: "keeping to one side takes a network within half of eps, and " + unmet.Reason}
	} else if err != nil {
		return err
	}
	a := s.newAdjusted(centred)
	for o := range s.sampled {
		a.moveToSide(o)
	}
	last, stop := driver.Overtime(ctx)
	defer stop()
	result, err := a.propose(last)
	if err == nil && !result.Proved() {
		return errWrongSide
	}
	return err
}

// moveToSide moves an output, so that its proved error lies on the demanded side.
//
// Under a relative tolerance that error is u·(eps + rel·|f|). The formula keeps one sign, so the move is a shift and a scaling.
// The scaling enlarges the error too, by its own factor, so the move must be that much larger.
func (a *adjusted) moveToSide(o int) {
	found, unit, direction := a.built.Proof.Outputs[o], a.Arithmetic().Unit(), 1.0
	if a.Spec.Side() == spec.Under {
		direction = -1
	}
	if !found.Weighted.Tolerance.Given() {
		margin := marginShare*a.built.Judged(o) + marginRoundings*unit*math.Abs(a.output(o).Bias) + leastMargin
		a.transform(o, 1, direction*(margin-found.Error.Scale(direction).Lo))
		return
	}
	eps, rel := found.Weighted.Tolerance.Coefficients()
	used := direction * ((1+marginShare)*a.Spec.Judged(found.Weighted.Bound, found.Weighted.RunBound) + marginRoundings*unit/rel.Hi)
	factor := 1 / (1 - used*rel.Hi*math.Copysign(1, a.sampled[o].Mid()))
	a.transform(o, factor, factor*used*eps.Hi)
}
