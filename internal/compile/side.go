package compile

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/fit"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/network"
)

// oneSided builds for a little under half the tolerance, moves each output by its proved error, and proves the result afresh.
func oneSided(ctx context.Context, r *request) (*Result, error) {
	half := *r
	half.Side, half.Eps = proof.Either, slices.Clone(r.Eps)
	for o := range half.Eps {
		half.Eps[o] *= 0.49
	}
	centred, err := builders[r.Method](ctx, &half)
	if unmet := (*UnmetError)(nil); errors.As(err, &unmet) {
		return nil, &UnmetError{Reason: "keeping to one side takes a network within half of eps, and " + unmet.Reason}
	} else if err != nil {
		return nil, err
	}

	m := centred.Model
	layers := m.Network.Layers()
	for o, output := range centred.Proof.Outputs {
		bias := &layers[len(layers)-1].Neurons[o].Bias
		margin := 0.02*r.judged(output) + 4*arith.Of(r.Precision).Unit()*math.Abs(*bias) + 1e-30
		shift := margin - output.Error.Lo
		if r.Side == proof.Under {
			shift = -margin - output.Error.Hi
		}
		if *bias += shift; m.Witness != nil {
			m.Witness.Outputs[o].Offset += shift
		}
	}
	net, err := network.New(m.Network.Inputs(), r.Precision, layers)
	if err != nil {
		return nil, err
	}
	subject, goal := proof.Subject{Problem: r.problem, Network: net, Witness: m.Witness}, r.goal()
	if goal.WitnessOnly = m.Witness != nil; r.Eps == nil {
		for _, output := range centred.Proof.Outputs {
			goal.Eps = append(goal.Eps, 2.1*output.Bound()+1e-29)
		}
	}
	last, stop := fit.Overtime(ctx)
	defer stop()
	proved, err := prove(last, subject, goal)
	switch size := net.Size(); {
	case err != nil:
		return nil, err
	case proved.Verdict != proof.Proved:
		return nil, &UnmetError{Reason: "the network could not be proved to keep to one side within eps; raise --eps"}
	case r.MaxWeight > 0 && size.Magnitude > r.MaxWeight:
		return nil, &UnmetError{Reason: "keeping to one side takes a bias above --max-weight; raise it"}
	}
	result := r.certify(m.Method, subject, proved)
	result.CutShort, result.Notes = centred.CutShort, centred.Notes
	return result, nil
}
