package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
)

// takesFormula is the annotation of a command whose argument is a formula.
const takesFormula = "formula"

// protectFormula moves a formula that begins with a minus sign behind "--", where it is not read as flags.
func protectFormula(root *cobra.Command, args []string) []string {
	cmd, _, err := root.Find(args)
	if err != nil || cmd.Annotations[takesFormula] == "" {
		return args
	}
	cmd.InitDefaultHelpFlag()
	formula := -1
	for i := slices.Index(args, cmd.Name()) + 1; i < len(args); i++ {
		name, _, joined := strings.Cut(strings.TrimLeft(args[i], "-"), "=")
		flag := cmd.Flag(name)
		if len(name) == 1 && !strings.HasPrefix(args[i], "--") {
			flag = cmd.Flags().ShorthandLookup(name)
		}
		switch {
		case args[i] == "--" && i+1 < len(args) && strings.HasPrefix(args[i+1], "-"):
			// Flags may follow the formula, although "--" usually ends them.
			return slices.Concat(args[:i], args[i+2:], args[i:i+2])
		case !strings.HasPrefix(args[i], "-") || args[i] == "--":
			return args
		case flag != nil && (len(name) == 1 || strings.HasPrefix(args[i], "--")):
			if !joined && flag.NoOptDefVal == "" {
				i++
			}
		case formula < 0 && !strings.HasPrefix(args[i], "--"):
			formula = i
		}
	}
	if formula < 0 {
		return args
	}
	return slices.Concat(args[:formula], args[formula+1:], []string{"--", args[formula]})
}

// asksForJSON reads the arguments themselves, so that an error in parsing them is reported as JSON too.
func asksForJSON(args []string) bool {
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

// oneArgument demands exactly one argument, which the message calls what.
func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) == 0:
			return fmt.Errorf("%s needs %s; see %s --help", cmd.Name(), what, cmd.CommandPath())
		case len(args) > 1:
			return fmt.Errorf("%s takes only %s, but %q follows %q; put quotes around text that has spaces", cmd.Name(), what, args[1], args[0])
		}
		return nil
	}
}

// completeNetwork completes the name of a file that holds a network.
func completeNetwork(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	var extensions []cobra.Completion
	for _, extension := range format.Extensions(true) {
		extensions = append(extensions, extension[1:])
	}
	return extensions, cobra.ShellCompDirectiveFilterFileExt
}

// completeFlag offers a flag's values to the shell.
func completeFlag(cmd *cobra.Command, name string, values ...string) {
	if err := cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(values, cobra.ShellCompDirectiveNoFileComp)); err != nil {
		panic(err) // the command has no such flag
	}
}

// timeout is the value of a --timeout flag. Zero means none.
type timeout time.Duration

func addTimeout(cmd *cobra.Command, usual time.Duration) *timeout {
	t := timeout(usual)
	cmd.Flags().Var(&t, "timeout", "stop after this long, as in 90s or 5m; 0 for no limit")
	return &t
}

func (t *timeout) Set(text string) error {
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	d, err := time.ParseDuration(text)
	if err != nil || d < 0 {
		return fmt.Errorf("give a time such as 90s or 5m")
	}
	*t = timeout(d)
	return nil
}

func (t *timeout) String() string { return fmt.Sprintf("%gs", time.Duration(*t).Seconds()) }

func (t *timeout) Type() string { return "duration" }

func (t *timeout) context(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	if *t == 0 {
		return context.WithCancel(cmd.Context())
	}
	return context.WithTimeout(cmd.Context(), time.Duration(*t))
}
