// Package epsnet compiles a formula into a small neural network, and proves how far the network can be
// from the formula anywhere in a box.
//
// [Compile] builds and proves. [Model.Save] and [Load] write and read files, and [Verify] proves a model's
// claim again, or bounds the error of a network from elsewhere. Package [network] runs the result.
// docs/formulas.md gives the language of formulas and boxes, and docs/proof.md what a proof assumes.
//
// A hard problem can take any time, so give the context a deadline. Errors and warnings name an option by its field, as in
// Options.MaxDepth.
package epsnet

import (
	"context"
	"errors"
	"slices"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
)

// Compile returns a network that is proved to meet the options on the box, such as "x=-pi:pi,y=0:2".
// If the context's deadline passes, it returns the smallest proved network so far, or else the context's error.
// If no network is found, the error is an [*UnmetError].
func Compile(ctx context.Context, formula, box string, o Options) (*Model, error) {
	options, err := o.inner()
	if err != nil {
		return nil, err
	} else if err := usable(ctx); err != nil {
		return nil, err
	}
	result, err := build.Compile(ctx, formula, box, options)
	if err != nil {
		return nil, classify(err)
	}
	m := publishResult(result)
	m.integer = options.Integer
	return m, nil
}

func publishResult(r *driver.Result) *Model {
	m := publishCertified(r.Certified())
	m.Notes, m.CutShort = r.Notes, r.CutShort
	m.Report = &Report{
		Verdict: Verdict(r.Proof.Verdict), Reason: r.Proof.Reason, Share: r.Proof.Share, Route: r.Proof.Route,
		Formula: m.Formula, Box: m.Box, InputNames: slices.Clone(m.Inputs), OutputNames: slices.Clone(m.Outputs),
		Ideal: m.Certificate.Ideal, Side: m.Certificate.Side, Limits: slices.Clone(m.origin.Certificate.Limits),
		Where: slices.Clone(m.Where),
	}
	m.Report.Through = slices.Clone(m.Certificate.Through)
	for o, found := range r.Proof.Outputs {
		bounds := m.Certificate.Outputs[o]
		bounds.Bound, bounds.RunBound, bounds.Attained, bounds.At = found.Bound(), found.RunBound(), found.Attained, slices.Clone(found.At)
		m.Report.Used = append(m.Report.Used, used(found.Weighted, m.Report.Ideal))
		m.Report.Outputs = append(m.Report.Outputs, bounds)
		m.Report.Verdicts = append(m.Report.Verdicts, Verdict(found.Verdict))
	}
	return m
}

// usable refuses a context that is nil or cancelled. What a deadline means is for each call to say.
func usable(ctx context.Context) error {
	if ctx == nil {
		return errors.New("the context is nil: pass context.Background()")
	} else if err := ctx.Err(); errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}
