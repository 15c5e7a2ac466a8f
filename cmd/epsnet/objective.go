package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
)

// onlyOutput is the value of an objective's flag that was given without a name.
const onlyOutput = "the only output"

// addObjective gives a command --minimize, --maximize and --negate, which exportModel obeys. The command must have --output.
func addObjective(cmd *cobra.Command) {
	for _, name := range []string{"minimize", "maximize"} {
		cmd.Flags().String(name, "", "in an .lp or .mps file, "+name+" the output with this `name`")
		cmd.Flag(name).NoOptDefVal = onlyOutput
	}
	negate := cmd.Flags().Bool("negate", false, "with --maximize, minimise the output's negative, as CBC and GLPK need in .mps")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		minimize, maximize := cmd.Flag("minimize").Changed, cmd.Flag("maximize").Changed
		switch {
		case minimize && maximize:
			return errors.New("a file has one objective: give --minimize or --maximize, not both")
		case *negate && !maximize:
			return errors.New("--negate writes a maximum as a minimum: give --maximize too, or leave it out")
		case (minimize || maximize) && format.UseOf(cmd.Flag("output").Value.String()) != format.Program:
			return errors.New("only a mixed-integer model has an objective: write one, as in -o net.lp or -o net.mps")
		}
		return nil
	}
}

// objectiveOf returns the objective that the flags give to a network with these outputs.
func objectiveOf(cmd *cobra.Command, outputs []string) (epsnet.ExportOptions, error) {
	options := epsnet.ExportOptions{Negate: cmd.Flag("negate").Value.String() == "true"}
	flag, field := cmd.Flag("minimize"), &options.Minimize
	if cmd.Flag("maximize").Changed {
		flag, field = cmd.Flag("maximize"), &options.Maximize
	}
	if !flag.Changed {
		return options, nil
	}
	objective := milp.Objective{Maximize: flag.Name == "maximize", Output: strings.TrimPrefix(flag.Value.String(), onlyOutput)}
	output, err := objective.Find(outputs)
	*field = outputs[output]
	return options, err
}
