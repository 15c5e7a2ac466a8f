package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
	"gonum.org/v1/gonum/floats"
)

// A range and the points to pass through are met after the fact. A method builds for a share of the tolerance, the network's last
// layer is adjusted, and the result is proved afresh. If the adjustment takes too much of the tolerance, the share falls.
//
//   - To pass through points, a few weights of each output change (through.go).
//   - To keep to a range, a network of ReLUs gains a clamp. Any other has its outputs drawn in from the ends (range.go).

// constraintShares are the shares of the tolerance that are tried in turn. An adjustment often costs as much as the error that it mends.
var constraintShares = []float64{0.98, 0.7, 0.48, 0.24, 0.1, 0.03}

// constrained runs a method, and proposes its network once that is adjusted to the range and the points.
func (s *search) constrained(ctx context.Context, run method) error {
	points, err := s.pointsThrough()
	if err := cmp.Or(err, s.refuseExceededRange(), s.refuseTouchingEnd(points)); err != nil {
		return err
	}
	failure := ""
	for _, share := range s.sharesToTry() {
		inner := s.under(s.For(s.Spec.Unconstrained(share)))
		built, err := inner.Outcome(ctx, inner.toSide(ctx, run))
		if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
			reason := fmt.Sprintf("meeting the range or the points takes a network within %g times the tolerance, and %s", share, unmet.Reason)
			return &driver.Unmet{Reason: reason}
		} else if err != nil {
			return err
		}
		last, stop := driver.Overtime(ctx)
		failure, err = s.adjustAndPropose(last, built, points)
		stop()
		if err != nil || s.Best() != nil {
			return err
		}
	}
	return &driver.Unmet{Reason: failure}
}

// sharesToTry leaves out those that are unlikely to be enough.
func (s *search) sharesToTry() []float64 {
	switch {
	case !s.Spec.HasTolerance():
		return constraintShares[:1]
	case s.nearsRange() && !s.mayClamp():
		return constraintShares[2:]
	case len(s.Spec.Through) > 0:
		return constraintShares
	}
	return slices.Concat(constraintShares[:1], constraintShares[2:4])
}

// adjustAndPropose tries the adjustments from the cheapest on. If none is proved, it says why.
func (s *search) adjustAndPropose(ctx context.Context, built *driver.Result, points []check.Point) (failure string, err error) {
	try := func(before, after func(*adjusted)) (*driver.Result, error) {
		a := s.newAdjusted(built)
		before(a)
		passes := a.passThrough(points)
		after(a)
		if !passes {
			failure = "no change to the last layer takes the network through all the points; give fewer, or set them further apart"
			return nil, nil
		}
		result, err := a.propose(ctx)
		if unmet, over := errors.AsType[*driver.Unmet](err); over {
			failure = unmet.Reason
			return nil, nil
		} else if err == nil && !result.Proved() {
			failure = "no network was proved to meet the range and the points within the tolerance (" +
				cmp.Or(result.Proof.Reason, "the error grows too large") + "); widen Options.Range or raise Options.Eps"
		}
		return result, err
	}
	nothing := func(*adjusted) {}
	plain, err := try(nothing, nothing)
	if err != nil || plain == nil || plain.Proved() {
		return failure, err
	}
	breaches := s.breachesOf(plain)
	if !slices.ContainsFunc(breaches, func(b breach) bool { return b.below || b.above }) {
		return failure, nil
	}
	if s.mayClamp() {
		_, err = try(func(a *adjusted) { a.mayScale = false }, func(a *adjusted) { a.clamp(breaches) })
	}
	if err == nil && s.Best() == nil {
		_, err = try(func(a *adjusted) { a.drawIn(breaches) }, nothing)
	}
	return failure, err
}

// adjusted is a copy of a proved network and of its witness, whose outputs are being changed.
type adjusted struct {
	*search
	built    *driver.Result
	layers   []network.Layer
	witness  *witness.Witness // may be nil
	mayScale bool
}

func (s *search) newAdjusted(built *driver.Result) *adjusted {
	return &adjusted{search: s, built: built, layers: built.Network.Layers(), witness: built.Witness.Clone(), mayScale: true}
}

func (a *adjusted) output(o int) *network.Neuron { return &a.layers[len(a.layers)-1].Neurons[o] }

// transform replaces an output y by factor·y + shift.
func (a *adjusted) transform(o int, factor, shift float64) {
	neuron := a.output(o)
	neuron.Bias = factor*neuron.Bias + shift
	for k := range neuron.Weights {
		neuron.Weights[k].Value *= factor
	}
	if w := a.witness; w != nil {
		floats.Scale(factor, w.Outputs[o].Weights)
		w.Outputs[o].Offset = factor*w.Outputs[o].Offset + shift
		if len(w.Comparisons) > 0 {
			w.Comparisons[o].Excess = factor*(1+w.Comparisons[o].Excess) - 1
		}
	}
}

// propose has the adjusted network proved. With no tolerance, any finite bound will do for one that has a witness.
func (a *adjusted) propose(ctx context.Context) (*driver.Result, error) {
	const boxesFactor = 100 // a network that needed branch and bound beside its witness gets so many times the cells that it took
	net, err := network.New(a.built.Network.Inputs(), a.Precision, a.layers)
	if err != nil {
		return nil, &driver.Unmet{Reason: err.Error()}
	}
	c := driver.Candidate{Method: a.built.Method, Network: net, Witness: a.witness}
	if a.witness != nil {
		c.MaxBoxes = boxesFactor * a.built.Proof.Boxes
	}
	if !a.Spec.HasTolerance() {
		c.Aim = slices.Clone(a.Spec.Requirements)
		for o, found := range a.built.Proof.Outputs {
			c.Aim[o].Real = spec.Finite().AtMost(movedShare*float64(1+len(a.Spec.Through))*found.Bound() + leastAim)
		}
	}
	result, err := a.Propose(ctx, c)
	if err == nil {
		result.Notes = a.built.Notes
	}
	return result, err
}
