package verify

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
)

// WantsRanges reports whether there is no formula to hold a model against, but a domain on which to bound its outputs.
func (r Request) WantsRanges(m *model.Model) bool {
	return r.Formula == "" && m.Formula == "" && len(r.Tolerances) == 0 && !r.IsEmpty() && (r.Box != "" || m.Box != "")
}

// Ranges encloses a model's outputs on the request's domain, and decides any ranges that it demands of them.
// An output is its own error against the formula 0, so the result's Error and RunError are the enclosures.
func Ranges(ctx context.Context, m *model.Model, request Request) (*formula.Problem, check.Result, error) {
	if err := m.Consistent(); err != nil {
		return nil, check.Result{}, err
	}
	request.Formula = strings.Join(slices.Repeat([]string{"0"}, m.Network.Outputs()), ";")
	problem, err := problemOf(m, request)
	if err != nil {
		return nil, check.Result{}, err
	}
	problem.OutputNames = slices.Clone(m.Named().Outputs)
	s, err := spec.New(problem, spec.Demand{Ranges: request.Ranges, Ideal: true})
	if err != nil {
		return nil, check.Result{}, err
	}
	subject := check.Subject{Problem: problem, Network: m.Network, Slack: m.Slack}
	result, err := check.Check(ctx, subject, check.Goal{Requirements: s.Requirements, Extremes: true, Progress: request.Progress})
	return problem, result, err
}

// LooseRanges warns of the outputs whose proved range is much wider than the values that were found.
func LooseRanges(problem *formula.Problem, result check.Result) []string {
	var loose []string
	for o, output := range result.Outputs {
		const rounding = 1e-5 // of the size: a gap this small may be all from an import's slack
		gap := max(output.Least.Value-output.Error.Lo, output.Error.Hi-output.Greatest.Value)
		if gap > 2*check.ExtremesGap*(output.Greatest.Value-output.Least.Value)+rounding*output.Error.Mag() {
			loose = append(loose, problem.OutputNames[o])
		}
	}
	if loose == nil || result.Verdict != check.Proved {
		return nil
	}
	return []string{fmt.Sprintf("the work ran out before the range of %.200s was tight: it holds, but the true one may be narrower; "+
		"use a smaller box, or ask for the range that you need with VerifyOptions.Range", strings.Join(loose, ", "))}
}
