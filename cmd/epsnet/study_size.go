package main

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/show/study"
)

func init() {
	registerStudy(approximationStudy)
	registerStudy(depthStudy)
}

func checkTolerances(eps []float64) error {
	if i := slices.IndexFunc(eps, func(e float64) bool { return !(e > 0 && e <= math.MaxFloat64) }); i >= 0 {
		return fmt.Errorf("--eps has %v: give positive numbers, as in 1e-2,1e-4", eps[i])
	}
	return nil
}

func approximationStudy() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "approximation",
		Short: "Size against tolerance, by method and activation, with fitted and predicted exponents",
		Long: `Measure size against tolerance, by method and activation, and fit the exponents.
The target has a kink that makes its smoothness exactly --alpha, unless --formula gives another.`,
		Example: "  epsnet study approximation --dim 2 --alpha 3 --csv sizes.csv --plot sizes.svg",
		Args:    cobra.NoArgs,
	}
	var a study.Approximation
	flags := cmd.Flags()
	flags.IntVar(&a.Inputs, "dim", 1, "the dimension d, from 1 to 3")
	flags.Float64Var(&a.Alpha, "alpha", 2, "the order of smoothness")
	flags.StringVar(&a.Formula, "formula", "", "study this formula")
	flags.StringVar(&a.Box, "box", "", "the formula's box")
	flags.Float64SliceVar(&a.Eps, "eps", nil, "the tolerances; by default a range that suits the target")
	flags.StringSliceVar(&a.Methods, "method", []string{"holder", "structural"}, "the methods of compile")
	names := flags.StringArray("activation", []string{"relu,tanh"}, "the activations; give a pwl one in a flag of its own")
	cmd.MarkFlagsRequiredTogether("formula", "box")
	cmd.MarkFlagsMutuallyExclusive("formula", "dim")
	return newStudy(cmd, func(ctx context.Context, show func(string)) (*study.Result, error) {
		for _, list := range *names {
			parts := strings.Split(list, ",")
			if strings.HasPrefix(list, "pwl:") {
				parts = []string{list}
			}
			for _, name := range parts {
				f, err := parseNonlinear(name)
				if err != nil {
					return nil, err
				}
				a.Activations = append(a.Activations, f)
			}
		}
		if err := checkTolerances(a.Eps); err != nil {
			return nil, err
		}
		a.Show = show
		return a.Run(ctx)
	})
}

func depthStudy() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "depth",
		Short:   "Deep ReLU networks against shallow ones, with the proved lower bound",
		Example: "  epsnet study depth --plot depth.svg\n  epsnet study depth --formula 'sin(x)' --box x=0:pi --max-depth 1,3",
		Args:    cobra.NoArgs,
	}
	var d study.Depth
	flags := cmd.Flags()
	flags.StringVar(&d.Formula, "formula", "x^2", "a formula of one input")
	flags.StringVar(&d.Box, "box", "x=0:1", "the input's range")
	flags.Float64SliceVar(&d.Eps, "eps", nil, "the tolerances; by default each power of ten from 1e-2 to 1e-8")
	flags.IntSliceVar(&d.Limits, "max-depth", []int{1, 2, 3, 0}, "the limits on depth; 0 is none")
	return newStudy(cmd, func(ctx context.Context, show func(string)) (*study.Result, error) {
		if err := checkTolerances(d.Eps); err != nil {
			return nil, err
		} else if len(d.Eps) == 0 {
			d.Eps = []float64{1e-2, 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8}
		}
		d.Show = show
		return d.Run(ctx)
	})
}
