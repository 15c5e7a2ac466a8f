package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
)

func init() { register(exportCommand) }

// exported is the result of export.
type exported struct {
	File    string `json:"file"`
	Verdict string `json:"verdict,omitempty"` // of the certificate, if there is one
	sizes
	*programSummary
}

func exportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export NET -o OUT",
		Short: "Write a network in another format",
		Long: `Write a network in the format that OUT's extension names: ` + strings.Join(format.Extensions(false), " ") + `

If the file makes a claim, export proves it first, and writes nothing unless it holds.`,
		Example: `  epsnet export net.json -o net.onnx
  epsnet export net.onnx -o net.c
  epsnet export net.onnx -o net.lp --maximize`,
		Args:              oneArgument("a network's file"),
		ValidArgsFunction: completeNetwork,
	}
	output := cmd.Flags().StringP("output", "o", "", "the `file` to write")
	box := cmd.Flags().String("box", "", "the inputs' `ranges`, for a network that has none, as in x=0:1,y=-2:2")
	addProgramFlags(cmd)
	limit := addTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		start, deadline := time.Now(), limit.start(cmd)
		if *output == "" {
			return errors.New("export needs a file to write, as in -o net.onnx")
		}
		if err := format.CheckPath(*output); err != nil {
			return err
		}
		m, err := epsnet.Load(args[0])
		if err != nil {
			return err
		}
		if *box != "" {
			if err := giveBox(m, *box); err != nil {
				return err
			}
		}
		result := exported{File: *output, sizes: sizesOf(m.Network)}
		if m.Certificate != nil {
			report, err := verifyModel(cmd, m, verify.Request{}, deadline.forProof(0))
			if err != nil {
				return err
			}
			if report.Verdict != epsnet.Proved {
				fmt.Fprintf(cmd.ErrOrStderr(), "epsnet: %s was not written, because the claim in %s is %v\n",
					*output, args[0], report.Verdict)
				return printReport(cmd, m, report, start)
			}
			result.Verdict, m = report.Verdict.String(), report.Model
		} else {
			warn(cmd, m.Notes...) // on how the file was read, which the new one will not show
		}
		result.programSummary, err = before(cmd.Context(), deadline, "the export", func(ctx context.Context) (*programSummary, error) {
			return exportModel(ctx, cmd, *output, m)
		})
		if err != nil {
			return err
		}
		return emit(cmd, result, func(w io.Writer) {
			fmt.Fprintf(w, "wrote %s: %v\n", *output, result.sizes)
			result.programSummary.print(w)
			if result.Verdict != "" {
				fmt.Fprintln(w, "its claim was checked again, and is proved")
			}
		})
	}
	return cmd
}

// giveBox sets the box of a model that has none, and names its inputs after it unless a table has named them.
func giveBox(m *epsnet.Model, box string) error {
	if m.Box != "" {
		return fmt.Errorf("the network has its own box, %.200s; leave out --box", m.Box)
	}
	problem, err := formula.ParseBox(box)
	if err != nil {
		return err
	}
	m.Box = box
	if _, err := claim.Box(&model.Model{Network: m.Network, Box: box}); err != nil {
		return err
	}
	for i, name := range problem.InputNames() {
		if place := slices.Index(m.Inputs, name); place >= 0 && m.Inputs[i] != name {
			return fmt.Errorf("%s is input %d of the box, but input %d of the network; write the box in the network's order",
				name, i+1, place+1)
		}
	}
	if m.Method != estimateMethod {
		m.Inputs = problem.InputNames()
	}
	return nil
}
