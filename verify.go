package epsnet

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/spec"
)

// VerifyOptions says what to hold a model against. What it leaves out comes from the model.
type VerifyOptions struct {
	Formula, Box string
	// Where holds conditions in place of the model's. Those go with its box, and are not applied if Box is set.
	Where     []string
	Eps       float64
	OutputEps []float64 // a tolerance for each output, in place of Eps
	// Rel and OutputRel are as in [Options]. If any of these four is set, the model's own tolerance plays no part.
	Rel       float64
	OutputRel []float64
	// Range is as in [Options].
	Range string
	// Progress, if set, is told the share of the box on which the proof is complete.
	Progress func(share float64)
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

// Report is what the checker found. Every figure in it is proved, whatever the verdict.
type Report struct {
	Verdict Verdict
	// Reason says why the verdict is Undecided, or which stated bound or relative tolerance is refuted.
	Reason string
	// Share is the part of the box, from 0 to 1, on which the proof is complete.
	Share   float64
	Outputs []Bounds
	// Ranges takes the place of Outputs if there is no formula.
	Ranges []OutputRange
	// Verdicts has each output's own verdict.
	Verdicts []Verdict
	// Used bounds each output's error as a multiple of its tolerance, if that is relative. It is +Inf for an absolute one.
	Used []float64
	// Through holds what the certificate states of its points, as far as that was proved.
	Through []Through
	// Route is "witness" or "branch and bound".
	Route string

	// These say what the verdict is about. Ideal says that each Eps was held against Bound alone, and not against RunBound.
	Formula, Box            string
	Where                   []string
	InputNames, OutputNames []string
	Ideal                   bool
	Side                    Side
	// Limits has a sentence for each term that is 0/0, 0·∞ or 0⁰ somewhere, and stands for its limit there.
	Limits []string

	// Model is set if [Verify] proved a model's own certificate. It is that model with the claim that was proved, and saving it
	// takes no further proof. For a file of format version 1 its RunBound may be larger than the file's, and its claim Ideal.
	Model *Model
	// Warnings say so when that happens, and what else is amiss in the file.
	Warnings []string
}

// Verify puts a model to the checker. With no options it rechecks all that the model's certificate states.
// With any, it holds Bound against the tolerance; if there is none, Proved means that the error is bracketed to within 10%.
// With a box but no formula, in the options or the model, it gives the outputs' proved Ranges, and decides any Range asked of them.
// When the context's deadline passes, the verdict is Undecided, with the best bounds so far.
// The model is not changed.
func Verify(ctx context.Context, m *Model, o VerifyOptions) (*Report, error) {
	inner, err := m.inner()
	if err := cmp.Or(err, usable(ctx)); err != nil {
		return nil, err
	}
	eps, err := tolerances(o.Eps, o.OutputEps, o.Rel, o.OutputRel)
	ranges, rangeErr := spec.ParseRanges(o.Range)
	if err := cmp.Or(err, rangeErr); err != nil {
		return nil, err
	}
	before := contentsOf(m.Network) // Progress runs the caller's code, which could overwrite the network once it is proved
	request := verify.Request{Formula: o.Formula, Box: o.Box, Where: o.Where, Tolerances: eps, Ranges: ranges, Progress: o.Progress}
	if request.WantsRanges(inner) {
		return verifyRanges(ctx, inner, request)
	}
	found, err := verify.Model(ctx, inner, request)
	if err != nil {
		return nil, classify(err)
	}
	report := &Report{
		Verdict: Verdict(found.Verdict), Reason: found.Reason, Share: found.Share, Route: found.Route, Warnings: found.Warnings,
		Formula: found.Problem.Text, Box: found.Problem.BoxText, Ideal: found.Ideal, Side: Side(found.Side),
		InputNames: found.Problem.InputNames(), OutputNames: slices.Clone(found.Problem.OutputNames),
		Limits: slices.Clone(found.Problem.Limits), Where: found.Problem.Where,
	}
	report.Through = publishThrough(found.Through)
	for _, output := range found.Outputs {
		report.Outputs = append(report.Outputs, publishClaim(output.Claim))
		report.Verdicts = append(report.Verdicts, Verdict(output.Verdict))
		report.Used = append(report.Used, used(output.Weighted, found.Ideal))
	}
	if found.Certified.Model() != nil {
		report.Model = publishCertified(found.Certified)
		report.Model.proved = before
	}
	return report, nil
}

// used returns an output's entry in Report.Used.
func used(proved check.Weighted, ideal bool) float64 {
	switch {
	case !proved.Tolerance.Given():
		return math.Inf(1)
	case ideal:
		return proved.Bound
	}
	return max(proved.Bound, proved.RunBound)
}
