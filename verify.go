package epsnet

import (
	"cmp"
	"context"
	"errors"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
)

// VerifyOptions says what to hold a model against. What it leaves out comes from the model.
type VerifyOptions struct {
	Formula, Box string
	Eps          float64
	OutputEps    []float64 // a tolerance for each output, in place of Eps
}

// Verdict is the checker's answer.
type Verdict int

// The verdicts. The zero value is Undecided.
const (
	Undecided Verdict = iota
	Proved
	Refuted
)

// String returns "undecided", "proved" or "refuted".
func (v Verdict) String() string {
	if v != Proved && v != Refuted {
		v = Undecided
	}
	return check.Verdict(v).String()
}

// Report is what [Verify] found. Every figure in it is proved, whatever the verdict.
type Report struct {
	Verdict Verdict
	// Reason says why the verdict is Undecided, or which stated bound is refuted.
	Reason string
	// Share is the part of the box, from 0 to 1, on which the proof is complete.
	Share   float64
	Outputs []Bounds
}

// Verify puts a model to the checker. With no options it rechecks all that the model's certificate states.
// With any, it holds Bound against the tolerance; if there is none, Proved means that the error is bracketed to within 10%.
// When the context's deadline passes, the verdict is Undecided, with the best bounds so far.
// The model is not changed.
func Verify(ctx context.Context, m *Model, o VerifyOptions) (*Report, error) {
	inner, err := m.inner()
	if err := cmp.Or(err, usable(ctx)); err != nil {
		return nil, err
	}
	if cmp.Or(o.Formula, m.Formula) == "" || cmp.Or(o.Box, m.Box) == "" {
		return nil, errors.New("there is no formula and box to hold the network against: set Formula and Box in the options")
	}
	eps, err := tolerances(o.Eps, o.OutputEps)
	if err != nil {
		return nil, err
	}
	found, err := verify.Model(ctx, inner, verify.Request{Formula: o.Formula, Box: o.Box, Tolerances: eps})
	if err != nil {
		return nil, classify(err)
	}
	report := &Report{Verdict: Verdict(found.Verdict), Reason: found.Reason, Share: found.Share}
	for _, output := range found.Outputs {
		report.Outputs = append(report.Outputs, publishClaim(output.Claim))
	}
	return report, nil
}
