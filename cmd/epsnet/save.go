package main

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/export"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
)

// writing is locked before an early exit, which then leaves no temporary file behind.
var writing = &format.Writing

// save writes a gadget or an estimator, and prints the format's warnings. After an interrupt it writes nothing.
func save(cmd *cobra.Command, path string, c verify.Certified) error {
	warnings, err := export.Save(cmd.Context(), path, c, milp.Options{})
	warn(cmd, warnings...)
	return err
}

// exportModel writes a model as the command's flags say, and prints the format's warnings.
// It returns the size of a mixed-integer model, and nil for any other file.
func exportModel(ctx context.Context, cmd *cobra.Command, path string, m *epsnet.Model) (*programSummary, error) {
	options, err := exportOptionsOf(cmd, m.Outputs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if format.UseOf(path) == format.Program {
		options.Summary = &epsnet.ProgramSummary{}
	}
	warnings, err := m.Export(ctx, path, options)
	warn(cmd, warnings...)
	return summaryOf(options.Summary), err
}

// rendering is a file other than a model. Without a path, it is not wanted.
type rendering struct {
	path  string
	write func(io.Writer) error
}

// saveAll writes all the files, or none.
func saveAll(cmd *cobra.Command, renderings ...rendering) error {
	var files []format.File
	for _, r := range renderings {
		if r.path == "" {
			continue
		}
		var data bytes.Buffer
		if err := r.write(&data); err != nil {
			return err
		}
		files = append(files, format.File{Path: r.path, Data: data.Bytes()})
	}
	return format.WriteFiles(cmd.Context(), files...)
}
