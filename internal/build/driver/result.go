package driver

import (
	"context"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Result is a candidate with what the checker found of it: a builder's feedback, and in the end the answer.
type Result struct {
	Network *network.Network // it differs from the candidate's if it was rescaled to the limit on weights
	Witness *witness.Witness
	Method  string
	Proof   check.Result
	// Notes are sentences for the user, such as a lower bound on the size.
	Notes []string
	// CutShort is set if the context's deadline ended the search, so that a better network may exist.
	CutShort bool

	spec    *spec.Spec
	checked *verify.Checked
	planned verify.Certified // set by ProvePlan
}

// Proved reports whether the checker proved what the candidate aimed at.
func (r *Result) Proved() bool { return r.Proof.Verdict == check.Proved }

// Refuted reports whether the checker found a point at which the candidate misses its aim.
func (r *Result) Refuted() bool { return r.Proof.Verdict == check.Refuted }

// Counterexamples returns those points, for the outputs that have one.
func (r *Result) Counterexamples() [][]float64 {
	var points [][]float64
	for _, output := range r.Proof.Outputs {
		if output.Verdict == check.Refuted && output.At != nil {
			points = append(points, output.At)
		}
	}
	return points
}

// Judged returns the bound of one output that is held against its limit in Spec.Limits.
// For a relative tolerance, it is that limit times the share of the tolerance that is used.
func (r *Result) Judged(output int) float64 {
	found := r.Proof.Outputs[output]
	if found.Weighted.Tolerance.Given() {
		return r.spec.Limits()[output] * r.spec.Judged(found.Weighted.Bound, found.Weighted.RunBound)
	}
	return r.spec.Judged(found.Bound(), found.RunBound())
}

// Worst returns the largest judged bound.
func (r *Result) Worst() float64 {
	worst := 0.0
	for o := range r.Proof.Outputs {
		worst = max(worst, r.Judged(o))
	}
	return worst
}

// MissFactor returns the largest ratio of a judged bound to its tolerance.
func (r *Result) MissFactor() float64 {
	factor := 0.0
	for o, limit := range r.spec.Limits() {
		factor = max(factor, r.Judged(o)/limit)
	}
	return factor
}

// Certified returns the network with its certificate. That states a tolerance only where it is met.
func (r *Result) Certified() verify.Certified {
	if r.planned.Program() != nil {
		return r.planned
	}
	return r.checked.Certify(r.spec, r.Method)
}

// ProvePlan has a plan for the same formula proved. If that succeeds, Certified carries its program.
func (r *Result) ProvePlan(ctx context.Context, whole []bool, plan *mip.Plan) (err error) {
	r.planned, err = r.Certified().WithPlan(ctx, whole, plan)
	return err
}

// Weakened is Certified with a claim about real arithmetic alone, whose bound and tolerance are at least those given.
func (r *Result) Weakened(bound, eps float64) verify.Certified {
	return r.checked.Weakened(r.Method, bound, eps)
}

// Model returns the model of Certified.
func (r *Result) Model() *model.Model { return r.Certified().Model() }

// Unmet reports that no network was found that meets a request.
type Unmet struct {
	Reason string
	// Nearest is the checked network that came nearest, or nil.
	Nearest *Result
	// OverLimit says that a network was built, but is over one of the Limits.
	OverLimit bool
}

func (e *Unmet) Error() string { return e.Reason }
