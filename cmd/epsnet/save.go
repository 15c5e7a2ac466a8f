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
)

// writing is locked before an early exit, which then leaves no temporary file behind.
var writing = &format.Writing

// save writes a gadget or an estimator, and prints the format's warnings. After an interrupt it writes nothing.
func save(cmd *cobra.Command, path string, c verify.Certified) error {
	warnings, err := export.Save(cmd.Context(), path, c, nil)
	warn(cmd, warnings...)
	return err
}

// exportModel writes a model with the command's objective, and prints the format's warnings.
func exportModel(ctx context.Context, cmd *cobra.Command, path string, m *epsnet.Model) error {
	options, err := objectiveOf(cmd, m.Outputs)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	warnings, err := m.Export(ctx, path, options)
	warn(cmd, warnings...)
	return err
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
