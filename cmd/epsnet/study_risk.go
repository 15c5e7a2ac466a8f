package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/show/study"
	"github.com/epsnet/epsnet/internal/sigma"
)

func init() {
	registerStudy(func() *cobra.Command {
		return riskStudy(&study.Simulation{}, &cobra.Command{
			Use:     "regression",
			Short:   "Simulate the excess risk of least squares against the number of rows",
			Example: "  epsnet study regression --alpha 0.5 --activation tanh --csv risk.csv --plot risk.svg",
		})
	})
	registerStudy(func() *cobra.Command {
		s := &study.Simulation{Classify: true}
		cmd := riskStudy(s, &cobra.Command{
			Use:     "classification",
			Short:   "Simulate the excess error of the hinge classifier against the number of rows",
			Example: "  epsnet study classification --alpha 1 --q 1 --plot risk.svg",
		})
		cmd.Flags().Float64Var(&s.Noise, "q", 1, "Tsybakov's noise exponent")
		return cmd
	})
}

func riskStudy(s *study.Simulation, cmd *cobra.Command) *cobra.Command {
	cmd.Args = cobra.NoArgs
	flags := cmd.Flags()
	flags.Float64Var(&s.Alpha, "alpha", 1, "the truth's smoothness, which also sets the sizes")
	flags.IntVar(&s.Inputs, "dim", 1, "the number of inputs, 1 or 2")
	flags.IntVar(&s.Repeats, "repeats", 0, "the number of truths to draw (default: enough for a standard error near 0.03)")
	flags.IntVar(&s.MaxRows, "max-rows", 0, "samples double from 256 rows to this (default: 16384, or 8192 with two inputs)")
	flags.Uint64Var(&s.Seed, "seed", 0, "the seed of the simulation")
	flags.BoolVar(&s.NoControl, "no-control", false, "leave out the network that is frozen in size")
	name := flags.String("activation", "relu", "any Lipschitz activation")
	completeFlag(cmd, "activation", sigma.Names()...)
	return newStudy(cmd, func(ctx context.Context, show func(string)) (result *study.Result, err error) {
		if s.Activation, err = sigma.Parse(*name); err != nil {
			return nil, err
		}
		risks, err := s.Run(ctx, func(done, total int) { show(fmt.Sprintf("fitted %d of %d samples", done, total)) })
		if err != nil {
			return nil, err
		}
		return risks.Result(), nil
	})
}
