// Command epsnet compiles a formula into a small neural network and proves its worst-case error.
//
// Each command has one file, which calls register in its init function.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"
)

var commands []func() *cobra.Command

// register adds a command. Its RunE prints through emit, and its error picks the exit status: see statusOf.
func register(build func() *cobra.Command) { commands = append(commands, build) }

func main() {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	// The signals stay caught, so that a second one cannot cut a write short.
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	context.AfterFunc(ctx, func() {
		// A command that waits for input cannot notice the context.
		time.Sleep(time.Second)
		writing.Lock()
		os.Exit(exitInterrupted)
	})
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "epsnet",
		Short: "Compile a formula into a small neural network, and prove its worst-case error",
		Long: `epsnet compiles a formula into a small neural network, and proves how far the
network can be from the formula, anywhere in a box.

Exit status: 0 done or proved, 1 refuted or tolerance not met, 2 bad input, 3 undecided.`,
		Example: `  epsnet compile 'sin(x)*exp(-y^2)' --box x=-pi:pi,y=-2:2 --eps 1e-4 -o net.onnx
  epsnet verify net.onnx`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.PersistentFlags().Bool("json", false, "print the result as one JSON object")
	root.PersistentFlags().Bool("progress", false, "print progress to stderr as whole lines, for another program to read")
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if bad, ok := errors.AsType[*strconv.NumError](err); ok && errors.Is(bad, strconv.ErrSyntax) {
			reason := "it must be a whole number"
			if bad.Func == "ParseFloat" {
				reason = "it must be a plain number, such as 1e-4"
			} else if bad.Func == "ParseBool" {
				reason = "it must be true or false"
			}
			err = errors.New(strings.Replace(err.Error(), bad.Error(), reason, 1))
		}
		return fmt.Errorf("%w; see %s --help", err, cmd.CommandPath())
	})
	for _, build := range commands {
		root.AddCommand(build())
	}
	return root
}

func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root, out := newRoot(), &watchedWriter{Writer: stdout}
	root.SetIn(stdin)
	root.SetOut(out)
	root.SetErr(stderr)
	root.SetArgs(protectFormula(root, args))
	err := root.ExecuteContext(ctx)
	if status, printed := errors.AsType[exitStatus](err); out.err == nil && (err == nil || printed) {
		return int(status)
	}
	if out.err != nil {
		err = fmt.Errorf("cannot write the result: %w", out.err)
	}
	status, message := statusOf(err), messageOf(err)
	if status == exitInterrupted {
		message = "interrupted"
	}
	fmt.Fprintln(stderr, "epsnet:", printable(message))
	if asksForJSON(args) && !out.written {
		object := struct {
			Verdict string `json:"verdict,omitempty"`
			Error   string `json:"error"`
		}{Error: message}
		if status == exitUndecided {
			object.Verdict = "undecided"
		}
		_ = writeJSON(out, object) // the error is on stderr already
	}
	return status
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
