package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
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
		fmt.Fprintln(cmd.ErrOrStderr(), "epsnet: warning:", printable(warning))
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

// writing is held while a file is replaced, so that an interrupt leaves no temporary file behind.
var writing sync.Mutex

// save writes a model, whose claim the checker must have just proved, and prints the format's warnings.
// After an interrupt it writes nothing.
func save(cmd *cobra.Command, path string, m *model.Model) error {
	writing.Lock()
	defer writing.Unlock()
	if err := cmd.Context().Err(); err != nil {
		return err
	}
	warnings, err := format.Export(cmd.Context(), path, m, format.Options{Objective: objectiveOf(cmd), Proved: true})
	warn(cmd, warnings...)
	return err
}

// finite is a number that is null in JSON if it is not finite.
type finite float64

func (x finite) MarshalJSON() ([]byte, error) { return jsonNumber(float64(x), decimal.Exact) }

func jsonNumber(x float64, text func(float64) string) ([]byte, error) {
	if !(math.Abs(x) <= math.MaxFloat64) {
		return []byte("null"), nil
	}
	return []byte(text(x)), nil
}

// sizes is the part of a result that describes a network. Its String is one line.
type sizes struct {
	Activation string  `json:"activation"`
	Precision  string  `json:"precision"`
	Depth      int     `json:"depth"`
	Width      int     `json:"width"`
	Neurons    int     `json:"neurons"`
	Nonzeros   int     `json:"nonzeros"`
	Magnitude  float64 `json:"magnitude"`
}

func sizesOf(n *network.Network) sizes {
	var names []string
	for _, layer := range n.Layers() {
		if name := layer.Activation.String(); name != "identity" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	s := n.Size()
	return sizes{cmp.Or(strings.Join(names, " "), "identity"), n.Precision().String(), s.Depth, s.Width, s.Neurons, s.Nonzeros, s.Magnitude}
}

func (s sizes) String() string {
	shape := "affine, with no hidden layer"
	if s.Depth > 0 {
		neurons := counted(s.Neurons, s.Activation+" neuron")
		if strings.ContainsAny(s.Activation, " ,") {
			neurons = fmt.Sprintf("%s (%s)", counted(s.Neurons, "neuron"), shortened(s.Activation))
		}
		shape = fmt.Sprintf("%s in %s, width %d", neurons, counted(s.Depth, "hidden layer"), s.Width)
	}
	return fmt.Sprintf("%s; %s up to %s; %s", shape, counted(s.Nonzeros, "non-zero weight"), decimal.Up(s.Magnitude, 3), s.Precision)
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// progress is one line on stderr that is rewritten as work goes on. It is silent unless stderr is a terminal.
// Its methods are safe from many goroutines.
type progress struct {
	mu       sync.Mutex
	terminal io.Writer // nil if there is none, or once stopped
	stage    string
	shown    int // the length of the line on the screen
}

// startProgress starts the line. Call stop before printing anything else.
func startProgress(cmd *cobra.Command) *progress {
	p := &progress{stage: "working"}
	file, ok := cmd.ErrOrStderr().(*os.File)
	if !ok || !isTerminal(file) {
		return p
	}
	p.terminal = file
	go func(start time.Time) {
		for range time.Tick(200 * time.Millisecond) {
			if !p.draw(time.Since(start)) {
				return
			}
		}
	}(time.Now())
	return p
}

func isTerminal(file *os.File) bool {
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}

func (p *progress) draw(elapsed time.Duration) (running bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil {
		line := fmt.Sprintf("%.64s (%.0f s)", printable(p.stage), elapsed.Seconds())
		fmt.Fprintf(p.terminal, "\r%-*s", p.shown, line)
		p.shown = len(line)
	}
	return p.terminal != nil
}

func (p *progress) show(stage string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.stage = stage
}

// stop clears the line. It may be called twice.
func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.terminal != nil && p.shown > 0 {
		fmt.Fprintf(p.terminal, "\r%*s\r", p.shown, "")
	}
	p.terminal = nil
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
