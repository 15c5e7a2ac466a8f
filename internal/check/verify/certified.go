package verify

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
)

// Certified is a model whose certificate, if it has one, the checker has proved. Only this package can make one,
// and only a Certified can be written to a file. The zero value holds no model.
type Certified struct {
	model   *model.Model
	problem *formula.Problem // set if there is a certificate
	program *mip.Program     // see WithPlan
}

// Unclaimed returns a model without any certificate that it has.
func Unclaimed(m *model.Model) Certified {
	bare := *m
	bare.Certificate = nil
	return Certified{model: &bare}
}

// Recheck proves a model's certificate, if it has one. It is an error if that fails. The warnings are those of the Report.
func Recheck(ctx context.Context, m *model.Model) (c Certified, warnings []string, err error) {
	if m.Certificate == nil {
		return Unclaimed(m), nil, nil
	}
	report, err := Model(ctx, m, Request{})
	if err == nil && report.Verdict != check.Proved {
		err = fmt.Errorf("the file would state the model's claim, which is %v; verify the model to see why", report.Verdict)
	}
	return report.Certified, report.Warnings, err
}

// Model returns a copy of the model and of its certificate, or nil for the zero value.
func (c Certified) Model() *model.Model {
	if c.model == nil {
		return nil
	}
	m := *c.model
	m.Certificate = m.Certificate.Clone()
	m.Where = slices.Clone(m.Where)
	return &m
}

// Problem returns the formula that was proved, with any limits taken. It is nil if there is no certificate. It must not be changed.
func (c Certified) Problem() *formula.Problem { return c.problem }

// Checked is a network with what the checker found of it.
type Checked struct {
	subject check.Subject
	result  check.Result
	through []string // the points of the result's Through
}

// Check runs the checker on a network that has no certificate yet. Its errors are those of check.Check.
func Check(ctx context.Context, subject check.Subject, goal check.Goal) (*Checked, error) {
	result, err := check.Check(ctx, subject, goal)
	if err != nil {
		return nil, err
	}
	return &Checked{subject, result, slices.Clone(goal.Through)}, nil
}

// Result returns a copy of the checker's report.
func (c *Checked) Result() check.Result {
	result := c.result
	result.Outputs = slices.Clone(result.Outputs)
	return result
}

// Meets reports whether the bounds that were found meet a spec, whatever the checker was aiming at.
func (c *Checked) Meets(s *spec.Spec) bool {
	for o, output := range c.result.Outputs {
		if !output.Meets(s.Requirements[o]) {
			return false
		}
	}
	return true
}

// Certify returns the model of a network that a method made. Its certificate states the bounds that were found,
// and those of the spec's tolerances and its side that they meet.
func (c *Checked) Certify(s *spec.Spec, method string) Certified {
	certificate := &model.Certificate{Ideal: s.Ideal, Side: s.Side(), Limits: c.subject.Problem.Limits}
	for o, output := range c.result.Outputs {
		eps := s.Tolerance(o)
		if required := s.Requirements[o]; !output.Meets(spec.Requirement{Real: required.Real, Run: required.Run}) {
			eps = spec.Tolerance{}
		}
		if !(spec.Requirement{Side: s.Side()}).MetInReal(output.Error) {
			certificate.Side = spec.Either
		}
		claim := model.Claim{Eps: eps, Bound: model.Stated(output.Bound(), eps), RunBound: model.Stated(output.RunBound(), eps)}
		if within := s.Requirements[o].Range; output.Meets(spec.Requirement{Range: within}) {
			claim.Range = within
		}
		if output.At != nil { // a certificate states an attained error only with its point
			claim.Attained, claim.At = output.Attained, output.At
		}
		certificate.Outputs = append(certificate.Outputs, claim)
	}
	for k, bound := range c.result.Through {
		if stated := model.Stated(bound, spec.Tolerance{}); !math.IsInf(stated, 1) {
			certificate.Through = append(certificate.Through, model.Through{At: c.through[k], Bound: stated})
		}
	}
	p := c.subject.Problem
	return Certified{problem: p, model: &model.Model{
		Network: c.subject.Network, Witness: c.subject.Witness, Slack: c.subject.Slack, Method: method, Certificate: certificate,
		Inputs: p.InputNames(), Outputs: p.OutputNames, Formula: p.Text, Box: p.BoxText, Where: p.Where,
	}}
}

// Weakened returns a model that claims less than Certify's: only that the error in real arithmetic is within a bound and
// a tolerance. Each is the one given, unless that is below what was proved.
func (c *Checked) Weakened(method string, bound, eps float64) Certified {
	certified := c.Certify(&spec.Spec{Ideal: true, Requirements: make([]spec.Requirement, len(c.result.Outputs))}, method)
	for o, output := range c.result.Outputs {
		claim := &certified.model.Certificate.Outputs[o]
		claim.Bound, claim.RunBound = max(output.Bound(), bound), math.Inf(1)
		claim.Eps = spec.Absolute(max(claim.Bound, eps))
	}
	return certified
}
