package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/num/decimal"
)

func wantsJSON(cmd *cobra.Command) bool { return cmd.Flag("json").Value.String() == "true" }

// emit prints a command's result: the object under --json, and otherwise what text writes.
func emit[T any](cmd *cobra.Command, object T, text func(w io.Writer)) error {
	if wantsJSON(cmd) {
		return writeJSON(cmd.OutOrStdout(), object)
	}
	var lines strings.Builder
	text(&lines)
	_, err := io.WriteString(cmd.OutOrStdout(), printable(lines.String()))
	return err
}

func writeJSON[T any](w io.Writer, object T) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(object)
}

func warn(cmd *cobra.Command, warnings ...string) {
	for _, warning := range warnings {
		fmt.Fprintln(cmd.ErrOrStderr(), "epsnet: warning:", printable(withFlags(warning)))
	}
}

// printable keeps a file's control characters away from the terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' && r != '\t' {
			return ' '
		}
		return r
	}, text)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// shortened puts a text on one line, and cuts a long one short.
func shortened(text string) string {
	const most = 100
	letters := []rune(strings.Join(strings.Fields(text), " "))
	if len(letters) > most {
		return string(letters[:most-3]) + "..."
	}
	return string(letters)
}

func describeProblem(formula, box string) string { return shortened(formula + " on " + box) }

// finite is a number that is null in JSON if it is not finite.
type finite float64

func (x finite) MarshalJSON() ([]byte, error) { return jsonNumber(float64(x), decimal.Exact) }

func jsonNumber(x float64, text func(float64) string) ([]byte, error) {
	if !(math.Abs(x) <= math.MaxFloat64) {
		return []byte("null"), nil
	}
	return []byte(text(x)), nil
}

// watchedWriter remembers whether it was written to, and the first failure.
type watchedWriter struct {
	io.Writer
	written bool
	err     error
}

func (w *watchedWriter) Write(data []byte) (int, error) {
	n, err := w.Writer.Write(data)
	w.written, w.err = true, cmp.Or(w.err, err)
	return n, err
}
