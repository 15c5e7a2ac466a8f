package epsnet

import (
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
)

// OutputRange is what was proved of the values of one output on a domain. An end that is not bounded is infinite.
type OutputRange struct {
	Lo, Hi       float64 // the output lies between these, in real arithmetic
	RunLo, RunHi float64 // and between these as the network runs in its own precision

	// The output is at most Least at the point LeastAt, and at least Greatest at GreatestAt.
	// So the true range reaches that far. A point is nil if none of the domain is known.
	Least, Greatest     float64
	LeastAt, GreatestAt []float64
}

func verifyRanges(ctx context.Context, m *model.Model, request verify.Request) (*Report, error) {
	problem, found, err := verify.Ranges(ctx, m, request)
	if err != nil {
		return nil, classify(err)
	}
	report := &Report{
		Verdict: Verdict(found.Verdict), Reason: found.Reason, Share: found.Share, Route: found.Route,
		Box: problem.BoxText, Where: problem.Where, InputNames: problem.InputNames(), OutputNames: problem.OutputNames, Ideal: true,
		Warnings: slices.Concat(m.Warnings, verify.LooseRanges(problem, found)),
	}
	for _, o := range found.Outputs {
		exact, running := o.Error.Intersect(o.Values), o.RunError.Intersect(o.RunValues)
		report.Verdicts = append(report.Verdicts, Verdict(o.Verdict))
		report.Ranges = append(report.Ranges, OutputRange{
			Lo: exact.Lo, Hi: exact.Hi, RunLo: running.Lo, RunHi: running.Hi,
			Least: o.Least.Value, Greatest: o.Greatest.Value, LeastAt: o.Least.At, GreatestAt: o.Greatest.At,
		})
	}
	return report, nil
}
