package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
)

func init() { register(verifyCommand) }

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify NET",
		Short: "Prove or refute how far a network is from a formula",
		Long: `Prove or refute how far a network is from a formula, anywhere in a box.

With no flags, verify rechecks all that the file claims, from its weights.
With --formula, --box, --where, --eps or --rel it holds the error in real arithmetic against the tolerance,
and takes what is missing from the file. With no eps at all, it brackets the error to within 10%.
The file's conditions go with its box: --box drops them, and --where replaces them.
For a network that has no formula, --box alone gives the proved range of each output.`,
		Example: `  epsnet verify net.onnx
  epsnet verify trained.onnx --formula 'x*y' --box x=-1:1,y=-1:1
  epsnet verify trained.onnx --formula 'x*y' --box x=-1:1,y=-1:1 --eps 0.05
  epsnet verify controller.onnx --box x=-1:1,y=-1:1`,
		Args:              oneArgument("a network's file"),
		ValidArgsFunction: completeNetwork,
	}
	readRequest := addRequestFlags(cmd)
	limit := addTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		start := time.Now()
		request, err := readRequest()
		if err != nil {
			return err
		}
		m, err := epsnet.Load(args[0])
		if err != nil {
			return err
		}
		report, err := verifyModel(cmd, m, request, limit)
		if err != nil {
			return err
		}
		if report.Ranges != nil {
			return printRanges(cmd, m, report, start)
		}
		return printReport(cmd, m, report, start)
	}
	return cmd
}

// addRequestFlags adds the flags that say what to hold a network against, and returns their reader.
func addRequestFlags(cmd *cobra.Command) func() (verify.Request, error) {
	var request verify.Request
	flags := cmd.Flags()
	flags.StringVar(&request.Formula, "formula", "", "the formula, with ; between outputs")
	formulaFile := flags.String("formula-file", "", "read the formula from this `file`; - is standard input")
	flags.StringVar(&request.Box, "box", "", "a range for each input, in the network's order: x=0:1,y=-pi:pi")
	addWhere(cmd, &request.Where)
	tolerance := addTolerance(cmd)
	ranges := flags.String("range", "", rangeUsage)
	return func() (verify.Request, error) {
		err := refuseEmpty(cmd, "formula", "formula-file", "box", "range")
		if err != nil {
			return request, err
		}
		if request.Tolerances, err = tolerance.parse(cmd); err != nil {
			return request, err
		}
		if request.Ranges, err = spec.ParseRanges(*ranges); err != nil {
			return request, err
		}
		if *formulaFile != "" && request.Formula != "" {
			return request, errors.New("give --formula or --formula-file, not both")
		} else if *formulaFile != "" {
			if request.Formula, err = readFormula(cmd, *formulaFile); err != nil {
				return request, err
			}
		}
		return request, nil
	}
}

// proving runs a proof under a time limit, with a progress line.
func proving[T any](cmd *cobra.Command, limit *timeout, prove func(context.Context, func(share float64)) (T, error)) (T, error) {
	progress := startProgress(cmd)
	defer progress.stop()
	progress.show("proving")
	show := func(share float64) { progress.show(fmt.Sprintf("proving: %d%% of the box", int(100*share))) }
	report, err := within(cmd.Context(), *limit, func(ctx context.Context) (T, error) { return prove(ctx, show) })
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("nothing was proved within %v (%w); raise --timeout", limit, err)
	}
	return report, err
}

// verifyModel verifies a model, and prints the warnings.
func verifyModel(cmd *cobra.Command, m *epsnet.Model, request verify.Request, limit *timeout) (*epsnet.Report, error) {
	report, err := proving(cmd, limit, func(ctx context.Context, show func(float64)) (*epsnet.Report, error) {
		options := epsnet.VerifyOptions{Formula: request.Formula, Box: request.Box, Where: request.Where, Progress: show}
		options.OutputEps, options.OutputRel = asWritten(request.Tolerances)
		options.Range = strings.Join(each(request.Ranges, func(r spec.Range) string { return cmp.Or(r.String(), ":") }), ",")
		return epsnet.Verify(ctx, m, options)
	})
	if err == nil {
		warn(cmd, report.Warnings...)
	}
	return report, err
}

// loadAndVerify is verifyModel for a command that looks inside the model. A file that has no formula, and is given none, has no report.
func loadAndVerify(cmd *cobra.Command, path string, request verify.Request, limit func() *timeout) (*model.Model, *verify.Report, error) {
	m, err := format.Load(path)
	if err != nil || m.Formula == "" && request.IsEmpty() {
		return m, nil, err
	}
	report, err := proving(cmd, limit(), func(ctx context.Context, show func(float64)) (verify.Report, error) {
		request.Progress = show
		return verify.Model(ctx, m, request)
	})
	warn(cmd, report.Warnings...)
	return m, &report, err
}

// printReport prints a report, and returns its verdict's exit status.
func printReport(cmd *cobra.Command, m *epsnet.Model, r *epsnet.Report, start time.Time) error {
	o := outcomeOf(m, r, start)
	o.figures, o.Reason = worst(r.Verdict.String(), o.Outputs), r.Reason
	err := emit(cmd, o, func(w io.Writer) {
		o.print(w)
		if r.Verdict == epsnet.Proved {
			printRow(w, "checked", fmt.Sprintf("%s by %s in %.2f s", describeProblem(r.Formula, r.Box+describeWhere(r.Where)), r.Route, o.Seconds))
		}
	})
	return cmp.Or[error](err, verdictStatus(r.Verdict))
}
