package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
)

func init() { register(verifyCommand) }

func verifyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "verify NET",
		Short: "Prove or refute how far a network is from a formula",
		Long: `Prove or refute how far a network is from a formula, anywhere in a box.

With no flags, verify rechecks all that the file claims, from its weights.
With --formula, --box or --eps it holds the bound in real arithmetic against eps,
and takes what is missing from the file. With no eps at all, it brackets the error to within 10%.`,
		Example: `  epsnet verify net.onnx
  epsnet verify trained.onnx --formula 'x*y' --box x=-1:1,y=-1:1
  epsnet verify trained.onnx --formula 'x*y' --box x=-1:1,y=-1:1 --eps 0.05`,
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
		m, err := format.Load(args[0])
		if err != nil {
			return err
		}
		report, err := runChecker(cmd, m, request, limit)
		if err != nil {
			return err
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
	eps := flags.String("eps", "", "the `tolerance`: one number, or one for each output")
	return func() (verify.Request, error) {
		err := refuseEmpty(cmd, "formula", "formula-file", "box")
		if err != nil {
			return request, err
		}
		if request.Tolerances, err = parseTolerances(cmd, *eps); err != nil {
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

// runChecker runs the checker, with a progress line.
func runChecker(cmd *cobra.Command, m *model.Model, request verify.Request, limit *timeout) (verify.Report, error) {
	progress := startProgress(cmd)
	progress.show("proving")
	request.Progress = func(share float64) { progress.show(fmt.Sprintf("proving: %d%% of the box", int(100*share))) }
	report, err := within(cmd.Context(), *limit, func(ctx context.Context) (verify.Report, error) { return verify.Model(ctx, m, request) })
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("nothing was proved within %v (%w); raise --timeout", limit, err)
	}
	progress.stop()
	warn(cmd, report.Warnings...)
	return report, err
}

// printReport prints a report, and returns its verdict's exit status.
func printReport(cmd *cobra.Command, m *model.Model, r verify.Report, start time.Time) error {
	o := outcome{
		Inputs: r.Problem.InputNames(), Ideal: r.Ideal, Side: r.Side.String(), Route: r.Route, Share: r.Share, Reason: r.Reason,
		Method: cmp.Or(m.Method, "imported"), sizes: sizesOf(m.Network), Seconds: secondsSince(start),
		Assumes: rounding.Assumptions(m.Network), Warnings: r.Warnings,
	}
	for i, output := range r.Outputs {
		o.Outputs = append(o.Outputs, figuresOf(r.Problem.OutputNames[i], output.Verdict.String(), output.Claim))
	}
	o.figures = worst(r.Verdict.String(), o.Outputs)
	err := emit(cmd, o, func(w io.Writer) {
		o.print(w)
		if r.Verdict == check.Proved {
			printRow(w, "checked", fmt.Sprintf("%s by %s in %.2f s", describeProblem(r.Problem.Text, r.Problem.BoxText), r.Route, o.Seconds))
		}
	})
	return cmp.Or[error](err, verdictStatus(r.Verdict))
}
