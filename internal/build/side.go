package build

import (
	"context"
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
	"gonum.org/v1/gonum/floats"
)

// A network within eps/2 of the formula, moved up by its proved error, is above the formula and within eps of it.
// These constants leave room for proving the moved network afresh.
const (
	halfShare = 0.49
	// The network is moved further by this share of its bound, by a few roundings of its bias, and by a trifle in case both are 0.
	marginShare, marginRoundings, leastMargin = 0.02, 4, 1e-30
	// A scaled network that needed branch and bound gets so many times the cells that it took.
	movedBoxesFactor = 100
	// With no tolerance, the moved network aims at this multiple of the first one's bound.
	movedShare, leastAim = 2.1, 1e-29
)

// oneSided has a method build for a little under half the tolerance, and proposes that network moved to the demanded side.
func (s *search) oneSided(ctx context.Context, run method) error {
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
		return errWrongSide
	}
	result.Notes = centred.Notes
	return nil
}

// moved shifts each output's bias, and its witness with it, so that the proved error lies on the demanded side.
func (s *search) moved(centred *driver.Result) (c driver.Candidate, err error) {
	c = driver.Candidate{Method: centred.Method, Witness: centred.Witness}
	layers := centred.Network.Layers()
	for o, output := range centred.Proof.Outputs {
		if output.Weighted.Tolerance.Given() {
			s.scaleToSide(&layers[len(layers)-1].Neurons[o], c.Witness, o, output.Weighted)
			c.MaxBoxes = max(movedBoxesFactor*centred.Proof.Boxes, c.MaxBoxes)
			continue
		}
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

// scaleToSide moves an output by its proved error under a relative tolerance, u·(eps + rel·|f|). The formula keeps one sign,
// so that is a shift and a scaling. The scaling enlarges the error too, by its factor 1 + δ, so the move must be that much larger.
// The witness may be nil.
func (s *search) scaleToSide(neuron *network.Neuron, w *witness.Witness, o int, proved check.Weighted) {
	eps, rel := proved.Tolerance.Coefficients()
	used := (1+marginShare)*s.Spec.Judged(proved.Bound, proved.RunBound) + marginRoundings*s.Arithmetic().Unit()/rel.Hi
	if s.Spec.Side() == spec.Under {
		used = -used
	}
	step := used * rel.Hi * math.Copysign(1, s.sampled[o].Mid())
	factor := 1 / (1 - step)
	shift := factor * used * eps.Hi
	neuron.Bias = factor*neuron.Bias + shift
	for k := range neuron.Weights {
		neuron.Weights[k].Value *= factor
	}
	if w == nil || len(w.Comparisons) == 0 {
		return
	}
	floats.Scale(factor, w.Outputs[o].Weights)
	w.Outputs[o].Offset = factor*w.Outputs[o].Offset + shift
	w.Comparisons[o].Excess = factor - 1
}
