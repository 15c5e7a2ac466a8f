package main

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/show/report"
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
		deadline := limit.start(cmd)
		image, err := reportFormat(*output)
		if err != nil {
			return err
		}
		request, err := readRequest()
		if err != nil {
			return err
		}
		drawing := min(time.Duration(*limit)/drawingShare, maxDrawing)
		m, found, err := loadAndVerify(cmd, args[0], request, func() *timeout { return deadline.forProof(drawing) })
		if err != nil {
			return err
		}
		page := report.Report{Name: filepath.Base(args[0]), Model: m, Check: found}
		result, status := reported{File: *output}, exitStatus(exitDone)
		if found != nil {
			result.Verdict, status = found.Verdict.String(), verdictStatus(epsnet.Verdict(found.Verdict))
		}
		data, err := render(cmd, page, image, deadline)
		if err != nil {
			return err
		}
		if err := format.WriteFiles(cmd.Context(), format.File{Path: *output, Data: data}); err != nil {
			return err
		}
		return cmp.Or[error](emit(cmd, result, func(w io.Writer) {
			fmt.Fprintln(w, "wrote", *output)
			fmt.Fprintln(w, page.Summary())
		}), status)
	}
	return cmd
}

// Under --timeout the proof leaves a quarter of the time for the plots, up to what those of a large network take.
const (
	drawingShare = 4
	maxDrawing   = 10 * time.Second
)

// render returns the image, or the page if there is no image format. A page whose plots take too long goes without them.
func render(cmd *cobra.Command, page report.Report, image plot.Format, d deadline) ([]byte, error) {
	draw := func(page report.Report) ([]byte, error) {
		var data bytes.Buffer
		var err error
		if image == "" {
			err = page.WritePage(&data)
		} else {
			err = page.WritePlot(&data, image)
		}
		return data.Bytes(), err
	}
	data, err := before(cmd.Context(), d, "the plot", func(context.Context) ([]byte, error) { return draw(page) })
	if image != "" || !errors.Is(err, context.DeadlineExceeded) {
		return data, err
	}
	warn(cmd, "the time ran out, so the page has no plots; raise --timeout")
	plain := page
	plain.OutOfTime = true
	return draw(plain)
}

// reportFormat returns the image format that a file's extension names, or "" for a page. It checks that the file can be written.
func reportFormat(path string) (plot.Format, error) {
	image, err := plot.FormatOf(path)
	switch {
	case path == "":
		return "", errors.New("report needs a file to write, as in -o report.html")
	case err != nil && !strings.EqualFold(filepath.Ext(path), ".html") && !strings.EqualFold(filepath.Ext(path), ".htm"):
		return "", fmt.Errorf("cannot write a report to %s: end the name in .html, .svg or .png", path)
	}
	return image, format.CheckWritable(path)
}
