// Package driver stands between the builders and the checker.
//
// A builder proposes one candidate network after another. For each, the driver applies the limits on size, has the checker
// prove it, keeps it if it is the best so far, and hands back what the checker found. The builder uses that feedback to
// choose its next candidate. Builders never call the checker, and nothing that they say of a network is believed.
// However a search ends, even by a deadline, its outcome is the driver's best network.
package driver

import (
	"context"
	"errors"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Driver serves one request.
type Driver struct {
	Request
	best *Result
}

// New returns a driver that has no network yet.
func New(r Request) *Driver { return &Driver{Request: r} }

// For returns a new driver for the same request with another spec. What it finds counts here only once it is adopted.
func (d *Driver) For(s *spec.Spec) *Driver {
	r := d.Request
	r.Spec = s
	return New(r)
}

// Candidate is a network that a builder proposes.
type Candidate struct {
	Method  string
	Network *network.Network
	// The checker tries the Witness, if there is one, and then branch and bound on at most MaxBoxes cells.
	// If that is 0, there is no such search after a witness, and no limit without one.
	Witness  *witness.Witness
	MaxBoxes int
	// Aim is what the checker should try to prove of each output, if that is not what the spec requires.
	// An output with no tolerance has its error bracketed.
	Aim []spec.Requirement
	// ProveOverLimits asks for feedback even on a network that is over the limits.
	ProveOverLimits bool
}

// Propose checks a candidate. A network that misses its aim is no error, unless the context ended the proof early.
// One that is over the limits is an *Unmet, which holds the network if it was proved.
func (d *Driver) Propose(ctx context.Context, c Candidate) (*Result, error) {
	if err := d.rescale(&c); err != nil {
		return nil, err
	}
	breach := d.breach(c.Network)
	if breach != "" && !c.ProveOverLimits {
		return nil, &Unmet{Reason: breach, OverLimit: true}
	}
	result, err := d.prove(ctx, c)
	switch {
	case err != nil:
		return nil, err
	case !result.Proved() && ctx.Err() != nil:
		return nil, ctx.Err()
	case result.Proved() && breach != "":
		return nil, &Unmet{Reason: breach, OverLimit: true, Nearest: result}
	}
	d.keep(result)
	return result, nil
}

// rescale brings a candidate's weights within the limit, where that can be done without changing its function or losing its proof.
func (d *Driver) rescale(c *Candidate) (err error) {
	if d.AllowWeights(c.Network) || c.Witness == nil || !d.Activation.Rescalable() {
		return nil
	}
	c.Network, c.Witness, err = circuit.LimitWeights(c.Network, c.Witness, d.Activation, d.MaxWeight)
	if err != nil {
		return &Unmet{Reason: err.Error()}
	}
	if d.MaxDepth > 0 && c.Network.Size().Depth > d.MaxDepth {
		return &Unmet{Reason: d.breach(c.Network)}
	}
	return nil
}

func (d *Driver) prove(ctx context.Context, c Candidate) (*Result, error) {
	d.Report("proving %d neurons", c.Network.Size().Neurons)
	goal := check.Goal{Requirements: c.Aim, Through: d.Spec.Through, WitnessOnly: c.Witness != nil && c.MaxBoxes == 0, MaxBoxes: c.MaxBoxes}
	if c.Aim == nil {
		goal.Requirements = d.Spec.Requirements
	}
	checked, err := verify.Check(ctx, check.Subject{Problem: d.Spec.Problem, Network: c.Network, Witness: c.Witness}, goal)
	if err != nil {
		return nil, err
	}
	return &Result{Network: c.Network, Witness: c.Witness, Method: c.Method, Proof: checked.Result(), spec: d.Spec, checked: checked}, nil
}

// Adopt takes over what a driver from For has found, as if it had been proposed here, and returns it.
func (d *Driver) Adopt(found *Result) *Result {
	adopted := *found
	adopted.spec = d.Spec
	d.keep(&adopted)
	return &adopted
}

// keep makes a result the best if it meets the spec and beats the best so far: in cost or, with no tolerance to meet, in error.
func (d *Driver) keep(r *Result) {
	if !r.Proved() || !r.checked.Meets(d.Spec) {
		return
	}
	score := (*Result).Worst
	if d.Spec.HasTolerance() {
		score = func(r *Result) float64 { return d.Cost.OfNetwork(r.Network) }
	}
	if d.best == nil || score(r) < score(d.best) {
		d.best = r
	}
}

// Best returns the best network so far that meets the request, or nil.
func (d *Driver) Best() *Result { return d.best }

// Outcome returns the answer to the request, given the error with which the search ended. Only a cancellation discards the best network.
func (d *Driver) Outcome(ctx context.Context, err error) (*Result, error) {
	switch {
	case errors.Is(ctx.Err(), context.Canceled):
		return nil, ctx.Err()
	case d.best == nil && err == nil:
		return nil, &Unmet{Reason: "no network was proved to meet the request"}
	case d.best == nil:
		return nil, err
	}
	d.best.CutShort = ctx.Err() != nil
	return d.best, nil
}
