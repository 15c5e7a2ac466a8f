package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/plot"
	"github.com/epsnet/epsnet/internal/report"
	"github.com/epsnet/epsnet/internal/verify"
)

func init() { register(reportCommand) }

// reported is the result of report.
type reported struct {
	File    string `json:"file"`
	Verdict string `json:"verdict,omitempty"` // if there is a formula
}

func reportCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "report NET -o OUT",
		Short: "Show a network, its error and its proof, as a page or a plot",
		Long: `Write one self-contained .html page about a network, or its main plot alone as .svg or .png.

The claim is checked first, as by verify, whose flags and exit status apply. The page is written
whatever the verdict, and states it. For a fitted network it shows predictions against held-out rows.`,
		Example: `  epsnet report net.onnx -o report.html
  epsnet report net.onnx -o error.png
  epsnet report trained.onnx --formula 'x*y' --box x=-1:1,y=-1:1 -o report.html`,
		Args:              oneArgument("a network's file"),
		ValidArgsFunction: completeNetwork,
	}
	output := cmd.Flags().StringP("output", "o", "", "the .html, .svg or .png `file` to write")
	readRequest := addRequestFlags(cmd)
	limit := addTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		write, err := reportWriter(*output)
		if err != nil {
			return err
		}
		request, err := readRequest()
		if err != nil {
			return err
		}
		m, err := format.Load(args[0])
		if err != nil {
			return err
		}
		page, result, status := report.Report{Name: filepath.Base(args[0]), Model: m}, reported{File: *output}, exitStatus(exitDone)
		if m.Formula != "" || request.Formula != "" || request.Box != "" || len(request.Eps) > 0 {
			var found verify.Report
			if found, err = check(cmd, m, request, limit); err != nil {
				return err
			}
			page.Check, result.Verdict, status = &found, found.Verdict.String(), verdictStatus(found.Verdict)
		}
		if err := saveAll(cmd, rendering{*output, func(w io.Writer) error { return write(page, w) }}); err != nil {
			return err
		}
		return cmp.Or[error](emit(cmd, result, func(w io.Writer) {
			fmt.Fprintln(w, "wrote", *output)
			fmt.Fprintln(w, page.Summary())
		}), status)
	}
	return cmd
}

// reportWriter picks the form of a report by the extension of its file, and checks that the file can be written.
func reportWriter(path string) (func(report.Report, io.Writer) error, error) {
	write := report.Report.WritePage
	switch image, err := plot.FormatOf(path); {
	case path == "":
		return nil, errors.New("report needs a file to write, as in -o report.html")
	case err == nil:
		write = func(r report.Report, w io.Writer) error { return r.WritePlot(w, image) }
	case !strings.EqualFold(filepath.Ext(path), ".html") && !strings.EqualFold(filepath.Ext(path), ".htm"):
		return nil, fmt.Errorf("cannot write a report to %s: end the name in .html, .svg or .png", path)
	}
	return write, format.CheckWritable(path)
}
