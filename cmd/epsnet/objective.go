package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/format/milp"
)

// onlyOutput is the value of an objective's flag that was given without a name.
const onlyOutput = "the only output"

// addObjective gives a command --minimize, --maximize and --negate, which save obeys. The command must have --output.
func addObjective(cmd *cobra.Command) {
	for _, name := range []string{"minimize", "maximize"} {
		cmd.Flags().String(name, "", "in an .lp or .mps file, "+name+" the output with this `name`")
		cmd.Flag(name).NoOptDefVal = onlyOutput
	}
	negate := cmd.Flags().Bool("negate", false, "with --maximize, minimise the output's negative, as CBC and GLPK need in .mps")
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case cmd.Flag("minimize").Changed && cmd.Flag("maximize").Changed:
			return errors.New("a file has one objective: give --minimize or --maximize, not both")
		case *negate && !cmd.Flag("maximize").Changed:
			return errors.New("--negate writes a maximum as a minimum: give --maximize too, or leave it out")
		case objectiveOf(cmd) != nil && !format.IsProgram(cmd.Flag("output").Value.String()):
			return errors.New("only a mixed-integer model has an objective: write one, as in -o net.lp or -o net.mps")
		}
		return nil
	}
}

// objectiveOf returns nil if the command was given no objective.
func objectiveOf(cmd *cobra.Command) *milp.Objective {
	for _, name := range []string{"minimize", "maximize"} {
		if flag := cmd.Flag(name); flag != nil && flag.Changed {
			objective := &milp.Objective{Maximize: name == "maximize", Negate: cmd.Flag("negate").Value.String() == "true"}
			if flag.Value.String() != onlyOutput {
				objective.Output = flag.Value.String()
			}
			return objective
		}
	}
	return nil
}
