package main

import (
	"bytes"
	"context"
	"io"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
)

// writing is locked before an early exit, which then leaves no temporary file behind.
var writing = &format.Writing

// save writes a model, whose claim the checker must have just proved, and prints the format's warnings.
// After an interrupt it writes nothing.
func save(cmd *cobra.Command, path string, m *model.Model) error {
	return saveUnder(cmd.Context(), cmd, path, m)
}

// saveUnder is save, which a cancellation of ctx also stops.
func saveUnder(ctx context.Context, cmd *cobra.Command, path string, m *model.Model) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	warnings, err := format.Export(ctx, path, m, format.Options{Objective: objectiveOf(cmd), Proved: true})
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
