package main

import (
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/learn/table"
)

// openTable opens a file, or standard input for "-", and gives its name for messages.
func openTable(cmd *cobra.Command, path string) (io.ReadCloser, string, error) {
	if path == "-" {
		return io.NopCloser(cmd.InOrStdin()), "standard input", nil
	}
	file, err := os.Open(path)
	return file, path, err
}

// decimalMark is the value of a --decimal flag.
type decimalMark table.Mark

func addDecimal(cmd *cobra.Command) *decimalMark {
	mark := new(decimalMark)
	cmd.Flags().Var(mark, "decimal", "the decimal mark, point or comma, where the file's numbers leave it in doubt")
	completeFlag(cmd, "decimal", "point", "comma")
	return mark
}

func (d *decimalMark) Set(text string) error {
	mark, err := table.ParseMark(text)
	*d = decimalMark(mark)
	return err
}

func (d *decimalMark) String() string {
	return map[table.Mark]string{table.Point: "point", table.Comma: "comma"}[table.Mark(*d)]
}

func (d *decimalMark) Type() string { return "mark" }
