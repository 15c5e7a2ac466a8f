package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/show/study"
)

func init() { register(studyCommand) }

var studies []func() *cobra.Command

// registerStudy adds a subcommand of study, which newStudy completes.
func registerStudy(build func() *cobra.Command) { studies = append(studies, build) }

func studyCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "study NAME",
		Short:   "Measure the theory's rates, as a table, CSV and a plot",
		Example: "  epsnet study regression --alpha 1 --csv risk.csv --plot risk.svg",
		Args:    cobra.ArbitraryArgs,
	}
	var names []string
	for _, build := range studies {
		sub := build()
		cmd.AddCommand(sub)
		names = append(names, sub.Name())
	}
	cmd.RunE = func(*cobra.Command, []string) error {
		return fmt.Errorf("name a study, one of: %s; see epsnet study --help", strings.Join(names, ", "))
	}
	return cmd
}

// newStudy gives a study's command its --csv, --plot and --timeout flags, and prints and saves what measure returns.
func newStudy(cmd *cobra.Command, measure func(ctx context.Context, show func(stage string)) (*study.Result, error)) *cobra.Command {
	csvPath := cmd.Flags().String("csv", "", "write the measurements to this CSV file")
	plotPath := cmd.Flags().String("plot", "", "draw the plot in this .svg or .png file")
	limit := addOptionalTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		image, err := plot.FormatOf(*plotPath)
		if *plotPath != "" && err != nil {
			return err
		}
		for _, path := range []string{*csvPath, *plotPath} {
			if path == "" {
				continue
			} else if err := format.CheckWritable(path); err != nil {
				return err
			}
		}
		line := startProgress(cmd)
		result, err := before(cmd.Context(), limit.start(cmd), "the study", func(ctx context.Context) (*study.Result, error) {
			return measure(ctx, line.show)
		})
		line.stop()
		if err != nil {
			return err
		}
		err = saveAll(cmd, rendering{*csvPath, result.Data.WriteCSV},
			rendering{*plotPath, func(w io.Writer) error { return result.Figure.Write(w, image) }})
		// The table is printed even if its files failed, so that the work is not lost. emit's buffer cannot fail.
		return cmp.Or(err, emit(cmd, result, func(w io.Writer) { _ = result.WriteText(w) }))
	}
	return cmd
}
