package build

import (
	"context"
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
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

// oneSided has a method build for a little under half the tolerance, and proposes that network moved to the demanded side.
func (s *search) oneSided(ctx context.Context, run method) error {
	half := s.under(s.For(s.Spec.With(spec.Either, func(_ int, eps spec.Tolerance) spec.Tolerance { return eps.Times(halfShare) })))
	centred, err := half.Outcome(ctx, run(half, ctx))
	if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
		return &driver.Unmet{Reason: "keeping to one side takes a network within half of eps, and " + unmet.Reason}
	} else if err != nil {
		return err
	}
	candidate, err := s.moved(centred)
	if err != nil {
		return err
	}
	last, stop := driver.Overtime(ctx)
	defer stop()
	result, err := s.Propose(last, candidate)
	if err != nil {
		return err
	}
	if !result.Proved() {
		return &driver.Unmet{Reason: "the network could not be proved to keep to one side within eps; raise Options.Eps"}
	}
	result.Notes = centred.Notes
	return nil
}

// moved shifts each output's bias, and its witness with it, so that the proved error lies on the demanded side.
func (s *search) moved(centred *driver.Result) (c driver.Candidate, err error) {
	c = driver.Candidate{Method: centred.Method, Witness: centred.Witness}
	layers := centred.Network.Layers()
	for o, output := range centred.Proof.Outputs {
		bias := &layers[len(layers)-1].Neurons[o].Bias
		margin := marginShare*centred.Judged(o) + marginRoundings*s.Arithmetic().Unit()*math.Abs(*bias) + leastMargin
		shift := margin - output.Error.Lo
		if s.Spec.Side() == spec.Under {
			shift = -margin - output.Error.Hi
		}
		*bias += shift
		if c.Witness != nil {
			c.Witness.Outputs[o].Offset += shift
		}
		if !s.Spec.HasTolerance() {
			c.Aim = append(c.Aim, spec.Requirement{Real: spec.Finite().AtMost(movedShare*output.Bound() + leastAim), Side: s.Spec.Side()})
		}
	}
	c.Network, err = network.New(centred.Network.Inputs(), s.Precision, layers)
	return c, err
}
