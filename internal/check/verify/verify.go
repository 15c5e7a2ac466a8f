// Package verify puts a model to the checker: either its own claim, or a formula and a tolerance from elsewhere.
package verify

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
)

// Request says what to hold a model against. What it leaves out comes from the model.
// With no formula, box, condition or eps, the model's whole certificate is rechecked.
type Request struct {
	Formula, Box string
	Where        []string            // conditions in place of the model's, which go with its box and are dropped with that
	Tolerances   []spec.Tolerance    // one tolerance, or one for each output
	Ranges       []spec.Range        // likewise
	Progress     func(share float64) // may be nil
}

// Report is the answer. Every figure in it comes from the checker, and none from the model's certificate.
type Report struct {
	Verdict check.Verdict
	Reason  string  // why the verdict is Undecided, or which stated bound is refuted
	Route   string  // how the bounds were found
	Share   float64 // the share of the box on which the goal is proved
	Problem *formula.Problem
	Outputs []Output

	OwnClaim bool            // the model's certificate was rechecked
	Ideal    bool            // eps was held against Bound, and not against RunBound
	Side     spec.Side       // the side that was demanded
	Through  []model.Through // those of the certificate's that were proved

	// Certified holds the model if its own claim was proved, with that claim as a new file should state it.
	Certified Certified
	Warnings  []string

	proved *model.Certificate // that claim
}

// Output is what was proved of one output.
type Output struct {
	model.Claim
	Verdict  check.Verdict
	Weighted check.Weighted
}

// Model decides the request. Its errors are bad input, those of package domain, and cancellation.
// A deadline gives Undecided.
func Model(ctx context.Context, m *model.Model, request Request) (Report, error) {
	if err := m.Consistent(); err != nil {
		return Report{}, err
	}
	report, err := decide(ctx, m, request)
	report.Warnings = slices.Concat(m.Warnings, report.Warnings)
	if len(m.Where) > 0 && request.Box != "" && len(request.Where) == 0 {
		dropped := fmt.Sprintf("the network's own conditions (%.200s) go with its own box, and were not applied", formula.WhereText(m.Where))
		report.Warnings = append(report.Warnings, dropped)
		if err != nil && ctx.Err() == nil {
			err = fmt.Errorf("%w (%s)", err, dropped)
		}
	}
	if err == nil && report.proved != nil {
		certified := *m
		certified.Certificate = report.proved
		report.Certified = Certified{model: &certified, problem: report.Problem}
	}
	return report, err
}

// IsEmpty reports whether the request leaves everything to the model.
func (r Request) IsEmpty() bool {
	return r.Formula == "" && r.Box == "" && len(r.Where) == 0 && len(r.Tolerances) == 0 && len(r.Ranges) == 0
}

func decide(ctx context.Context, m *model.Model, request Request) (Report, error) {
	problem, err := problemOf(m, request)
	if err != nil {
		return Report{}, err
	}
	if !problem.MayJump() {
		report, err := decideOn(ctx, m, problem, request)
		if !limit.MayMend(err) { // so a formula that is defined everywhere has its domain checked only once
			return report, err
		}
	}
	switch taken, err := limit.Take(ctx, problem); {
	case err == nil:
		problem = taken
	case !errors.Is(err, context.DeadlineExceeded): // past the deadline, the checker reports that it is undecided
		return Report{}, err
	}
	return decideOn(ctx, m, problem, request)
}

func decideOn(ctx context.Context, m *model.Model, problem *formula.Problem, request Request) (Report, error) {
	subject := check.Subject{Problem: problem, Network: m.Network, Slack: m.Slack, Witness: m.Witness}
	switch c := m.Certificate; {
	case c == nil || !request.IsEmpty():
	case c.Version1:
		return recheckVersion1(ctx, subject, c, request.Progress)
	default:
		return recheck(ctx, subject, c, request.Progress)
	}
	demand := spec.Demand{Tolerances: request.Tolerances, Ranges: request.Ranges}
	demand.Ideal = !arith.Of(m.Network.Precision()).Short() // a short format's rounding is too large to leave out
	if len(demand.Tolerances) == 0 {
		demand.Tolerances = m.Certificate.Tolerances()
	}
	s, err := spec.New(problem, demand)
	if err != nil {
		return Report{}, err
	}
	result, err := check.Check(ctx, subject, check.Goal{Requirements: s.Requirements, Progress: request.Progress})
	if err != nil {
		return Report{}, err
	}
	report := newReport(problem, result, func(o int) model.Claim { return model.Claim{Eps: s.Tolerance(o), Range: s.Requirements[o].Range} })
	report.Ideal = demand.Ideal
	return report, nil
}

func problemOf(m *model.Model, request Request) (*formula.Problem, error) {
	text, box := cmp.Or(request.Formula, m.Formula), cmp.Or(request.Box, m.Box)
	switch {
	case text == "" && box == "":
		return nil, errors.New("the network has no formula and box of its own; " +
			"give them, as in VerifyOptions.Formula 'x*y' VerifyOptions.Box x=0:1,y=0:1")
	case text == "":
		return nil, errors.New("the network has no formula of its own; give one, as in VerifyOptions.Formula 'x*y'")
	case box == "":
		return nil, errors.New("the network has no box of its own; give one, as in VerifyOptions.Box x=0:1,y=0:1")
	}
	where := request.Where
	if len(where) == 0 && request.Box == "" {
		where = m.Where
	}
	problem, err := formula.Parse(text, box, where...)
	if err != nil {
		return nil, err
	}
	switch inputs, outputs := m.Network.Inputs(), m.Network.Outputs(); {
	case len(problem.Box) != inputs:
		return nil, fmt.Errorf("the number of inputs is %d in the box and %d in the network; "+
			"give a range for each, in the network's order", len(problem.Box), inputs)
	case len(problem.Outputs) != outputs:
		return nil, fmt.Errorf("the number of outputs is %d in the formula and %d in the network; "+
			"give an expression for each, with ; between them", len(problem.Outputs), outputs)
	}
	// Inputs are matched by their place. They may be renamed, but a name in another place is surely a slip.
	for i, side := range problem.Box {
		if place := slices.Index(m.Inputs, side.Name); place >= 0 && m.Inputs[i] != side.Name {
			return nil, fmt.Errorf("%s is input %d of the box, but input %d of the network; write the box in the order %.200s",
				side.Name, i+1, place+1, strings.Join(m.Inputs, ","))
		}
	}
	return problem, nil
}

// newReport returns a result, with the tolerance and the range that were asked of each output.
func newReport(problem *formula.Problem, result check.Result, asked func(output int) model.Claim) Report {
	r := Report{Verdict: result.Verdict, Reason: result.Reason, Route: result.Route, Share: result.Share, Problem: problem, Ideal: true}
	for i, o := range result.Outputs {
		claim := asked(i)
		claim.Bound, claim.RunBound, claim.Attained, claim.At = o.Bound(), o.RunBound(), o.Attained, o.At
		r.Outputs = append(r.Outputs, Output{claim, o.Verdict, o.Weighted})
	}
	return r
}

// recheck proves all that a certificate states: the tolerance, the side, both bounds and the attained error.
func recheck(ctx context.Context, subject check.Subject, c *model.Certificate, progress func(float64)) (Report, error) {
	result, err := check.Check(ctx, subject, check.Goal{Requirements: c.Requirements(), Through: c.Points(), Progress: progress})
	if err != nil {
		return Report{}, err
	}
	r := newReport(subject.Problem, result, func(o int) model.Claim { return c.Outputs[o] })
	r.OwnClaim, r.Ideal, r.Side = true, c.Ideal, c.Side
	for i, stated := range c.Outputs {
		if reason := r.Outputs[i].judge(subject, i, stated); reason != "" && (r.Reason == "" || r.Outputs[i].Verdict == check.Refuted) {
			r.Reason = fmt.Sprintf("for %s, the certificate %s", subject.Problem.OutputNames[i], reason)
		}
	}
	r.Verdict = overall(r.Outputs)
	r.judgeThrough(c.Through, result.Through)
	if r.Verdict == check.Undecided && slices.ContainsFunc(subject.Slack, func(s model.Slack) bool { return s.Uncovered }) {
		r.Reason += "; a runtime may compute this file's graph in a way that no run_bound covers, so compile it again"
	}
	if r.Verdict == check.Proved {
		r.proved = c.Clone()
		r.proved.Limits = subject.Problem.Limits
		for i, output := range r.Outputs {
			if output.At == nil { // no point of this box is known, so the stated one is not shown to be in it
				r.proved.Outputs[i].Attained, r.proved.Outputs[i].At = 0, nil
			}
		}
	}
	if c.Tolerances() == nil && r.Verdict == check.Proved {
		return r, r.bracket(ctx, subject, progress)
	}
	return r, nil
}

// judge amends an output's verdict where the checker's goal was not the whole statement, and says what is wrong with that.
func (o *Output) judge(subject check.Subject, index int, stated model.Claim) string {
	switch {
	case o.Verdict == check.Refuted && !stated.Eps.Ceiling().MetBy(o.Attained):
	case o.Verdict == check.Refuted && o.Attained > stated.Bound:
		return fmt.Sprintf("states the bound %s, which is false", decimal.Exact(stated.Bound))
	case o.Verdict == check.Refuted && o.Attained > stated.RunBound:
		// Rounding might happen to cancel the error at that point, so this is no refutation.
		o.Verdict = check.Undecided
		return fmt.Sprintf("states the run_bound %s, which is below the error in real arithmetic", decimal.Exact(stated.RunBound))
	case o.Verdict == check.Proved && len(stated.At) > 0:
		switch attained, inside := check.Attained(subject, index, stated.At); {
		case !inside:
			o.Verdict = check.Undecided
			if len(subject.Problem.Conditions) > 0 {
				return "states an error at a point that is not shown to be in the domain"
			}
			return "states an error at a point outside the box"
		case !(attained >= stated.Attained):
			o.Verdict = check.Undecided
			return fmt.Sprintf("states that the error reaches %s at its point, where only %s is shown",
				decimal.Exact(stated.Attained), decimal.Down(attained, 6))
		}
	}
	return ""
}

// judgeThrough holds the errors that a certificate states at its points against those that were found.
func (r *Report) judgeThrough(stated []model.Through, found []float64) {
	for k, through := range stated {
		if k < len(found) && found[k] <= through.Bound {
			r.Through = append(r.Through, through)
		} else if r.Verdict == check.Proved {
			r.Verdict = check.Undecided
			r.Reason = fmt.Sprintf("the certificate states an error of at most %s at %.100s, which is not shown", decimal.Exact(through.Bound), through.At)
		}
	}
}

func overall(outputs []Output) check.Verdict {
	for _, verdict := range []check.Verdict{check.Refuted, check.Undecided} {
		if slices.ContainsFunc(outputs, func(o Output) bool { return o.Verdict == verdict }) {
			return verdict
		}
	}
	return check.Proved
}

// bracketBoxes limits the work of bracket, which in many dimensions could not end.
const bracketBoxes = 200_000

// bracket narrows a proved report that has no tolerance towards a gap of 10%.
func (r *Report) bracket(ctx context.Context, subject check.Subject, progress func(float64)) error {
	if !slices.ContainsFunc(r.Outputs, func(o Output) bool { return o.Bound > 1.09*o.Attained }) {
		return nil
	}
	result, err := check.Check(ctx, subject, check.Goal{MaxBoxes: bracketBoxes, Progress: progress})
	for i, found := range result.Outputs {
		o := &r.Outputs[i]
		if found.Bound() < o.Bound {
			o.Bound, r.Route = found.Bound(), result.Route
		}
		o.RunBound = min(o.RunBound, found.RunBound())
		if found.Attained > o.Attained {
			o.Attained, o.At = found.Attained, found.At
		}
	}
	return err
}
