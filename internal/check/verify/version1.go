package verify

import (
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// recheckVersion1 rechecks a certificate of format version 1, whose run bounds allow each activation a smaller error than is assumed now.
//
// The certificate must hold under the allowances that it was made with, or else it was never true. The run bounds that are
// reported, though, are derived under the present ones. Where such a bound passes eps, the claim stands in real arithmetic alone.
// But if a runtime is known to exceed the old allowance, the claim that eps is met may well be false, and it is left undecided.
func recheckVersion1(ctx context.Context, subject check.Subject, c *model.Certificate, progress func(float64)) (Report, error) {
	c = c.Clone()
	c.Version1 = false
	old, exceeded, err := withVersion1Allowances(subject)
	if err != nil {
		return Report{}, err
	}
	if old.Network == subject.Network {
		return recheck(ctx, subject, c, progress)
	}
	report, err := recheck(ctx, old, c, progress)
	if err != nil {
		return Report{}, err
	}
	if report.Verdict != check.Proved {
		for i := range report.Outputs {
			report.Outputs[i].RunBound = math.Inf(1) // it rests on the old allowances
		}
		return report, nil
	}

	goal := check.Goal{WitnessOnly: report.Route == check.ByWitness, Progress: progress}
	// If the old allowance is exceeded the verdict depends on the run bound, so that is worth a search.
	searchRun := exceeded && !c.Ideal
	goal.WitnessOnly = goal.WitnessOnly && !searchRun
	for i, required := range c.Requirements() {
		aim := spec.Requirement{Real: required.Real}
		if searchRun {
			aim.Run = c.Outputs[i].Eps
		}
		goal.Requirements = append(goal.Requirements, aim)
	}
	present, err := check.Check(ctx, subject, goal)
	if err != nil {
		return Report{}, err
	}
	restated := report.proved
	for i, stated := range c.Outputs {
		output, name := &report.Outputs[i], subject.Problem.OutputNames[i]
		output.RunBound = present.Outputs[i].RunBound()
		missesEps := !c.Ideal && !stated.Eps.MetBy(output.RunBound)
		if output.RunBound <= stated.RunBound && !missesEps {
			continue
		}
		restated.Outputs[i].RunBound = model.Stated(output.RunBound, stated.Eps)
		change := fmt.Sprintf("for %s, the file's run_bound of %s allows the activation too small an error; it is now %s",
			name, decimal.Exact(stated.RunBound), decimal.Up(output.RunBound, 4))
		switch {
		case !missesEps:
			report.Warnings = append(report.Warnings, change+"; export the file to bring it up to date")
		case exceeded:
			output.Verdict, report.Verdict, report.proved = check.Undecided, check.Undecided, nil
			report.Reason = change + ", which is more than eps; compile it again"
		default:
			report.Ideal, restated.Ideal = true, true
			report.Warnings = append(report.Warnings,
				change+", so eps is met in real arithmetic only; compile it again to meet eps as it runs")
		}
	}
	return report, nil
}

// withVersion1Allowances returns the subject itself if no allowance has changed. It also reports whether one was seen to be exceeded.
func withVersion1Allowances(subject check.Subject) (old check.Subject, exceeded bool, err error) {
	net := subject.Network
	layers, changed := net.Layers(), false
	for l, layer := range layers {
		f := sigma.Func(layer.Activation)
		former := f.Version1()
		layers[l].Activation = activation.Activation(former)
		changed = changed || former != f
		exceeded = exceeded || f.Version1Exceeded(arith.Of(net.Precision()))
	}
	if changed {
		subject.Network, err = network.New(net.Inputs(), net.Precision(), layers)
	}
	return subject, exceeded, err
}
