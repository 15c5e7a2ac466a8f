package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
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
	found := -1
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
		case found < 0 && !strings.HasPrefix(args[i], "--"):
			found = i
		}
	}
	if found < 0 {
		return args
	}
	return slices.Concat(args[:found], args[found+1:], []string{"--", args[found]})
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
			return fmt.Errorf("%s takes only %s, but %q follows %q; put quotes around text that has spaces",
				cmd.Name(), what, args[1], args[0])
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

// parseNonlinear reads an activation to build with. The builders would take the identity for their default.
func parseNonlinear(name string) (sigma.Func, error) {
	f, err := sigma.Parse(name)
	if err == nil && f.IsIdentity() {
		err = errors.New("the identity cannot serve as an activation; choose one such as relu or tanh")
	}
	return f, cmp.Or(err, f.CheckBuildable())
}

// readFormula returns the text of a file, or of standard input for "-".
func readFormula(cmd *cobra.Command, path string) (string, error) {
	source := cmd.InOrStdin()
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return "", fmt.Errorf("--formula-file: %w", err)
		}
		defer file.Close()
		source = file
	}
	text, err := format.ReadText(source, formula.MaxLength)
	if err == nil && strings.TrimSpace(text) == "" {
		err = errors.New("there is no formula in it")
	}
	if err != nil {
		return "", fmt.Errorf("--formula-file %s: %w", path, err)
	}
	return strings.TrimRight(text, " \t\r\n"), nil
}

// refuseEmpty reports a flag that was given with no text, as an unset shell variable leaves it.
func refuseEmpty(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := cmd.Flag(name); flag.Changed && strings.TrimSpace(flag.Value.String()) == "" {
			return fmt.Errorf("--%s is empty; give it a value or leave it out", name)
		}
	}
	return nil
}
