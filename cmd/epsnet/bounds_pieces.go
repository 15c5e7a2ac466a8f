package main

import (
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/theory"
)

const maxCountedDepth = 10000

func newPieceBounds() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "pieces",
		Short:   "The most linear pieces of a one-input architecture (Lemma 1.11)",
		Example: "  epsnet bounds pieces --depth 4 --width 3\n  epsnet bounds pieces --width 8,4,2 --activation leaky-relu",
		Args:    cobra.NoArgs,
	}
	widths := cmd.Flags().IntSlice("width", nil, "the width of every hidden layer, or a list with one for each")
	depth, name := cmd.Flags().Int("depth", 1, "hidden layers"), cmd.Flags().String("activation", "relu", "a piecewise-linear activation")
	require(cmd, "width")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		switch {
		case *depth < 1 || *depth > maxCountedDepth:
			return fmt.Errorf("--depth is %d: give 1 to %d", *depth, maxCountedDepth)
		case len(*widths) == 1:
			*widths = slices.Repeat(*widths, *depth)
		case cmd.Flags().Changed("depth") && *depth != len(*widths):
			return fmt.Errorf("--depth is %d, but --width lists %d layers: leave --depth out", *depth, len(*widths))
		}
		a, err := activation.Parse(*name)
		if err != nil {
			return err
		}
		most, err := theory.MostPieces(*widths, a)
		if err != nil {
			return err
		}
		return emit(cmd, map[string]*big.Int{"pieces": most}, func(w io.Writer) { fmt.Fprintf(w, "at most %v linear pieces\n", most) })
	}
	return cmd
}

// lowerBounds holds what the given flags allow.
type lowerBounds struct {
	Constant float64  `json:"constant"`
	Pieces   *int64   `json:"pieces,omitempty"`
	Neurons  *int64   `json:"neurons,omitempty"`
	Depth    *int     `json:"depth,omitempty"`
	Error    *float64 `json:"error,omitempty"`
	Vacuous  vacuity  `json:"vacuous,omitempty"`
}

func (b lowerBounds) vacuity() vacuity {
	switch {
	case b.Constant == 0:
		return "no curvature of the formula was proved on this box, so these bounds rule out no network"
	case b.Pieces != nil && *b.Pieces <= 1:
		return "every function has at least 1 piece, so this eps rules out no network; lower --eps"
	case b.Error != nil && *b.Error == 0:
		return "the least error is too small to tell from 0; lower --depth or --width"
	}
	return ""
}

func newLowerBounds() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "lower FORMULA",
		Short: "Proved limits on every ReLU network for a formula of one input (Lemma 1.15, Proposition 1.14)",
		Example: `  epsnet bounds lower 'sin(x)' --box x=0:pi --eps 1e-6 --depth 2   # the fewest neurons
  epsnet bounds lower 'x^2' --box x=0:1 --eps 1e-6 --width 3       # the least depth
  epsnet bounds lower 'x^2' --box x=0:1 --depth 4 --width 3        # the least error`,
		Args:        oneArgument("a formula"),
		Annotations: map[string]string{takesFormula: "yes"},
	}
	box, eps := cmd.Flags().String("box", "", "the input's range, as in x=0:1"), cmd.Flags().Float64("eps", 0, "the error to reach")
	depth, width := cmd.Flags().Int("depth", 0, "the most hidden layers"), cmd.Flags().Int("width", 0, "the most neurons in a layer")
	require(cmd, "box")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		for k, value := range []float64{*eps, float64(*depth), float64(*width)} {
			if flag := []string{"eps", "depth", "width"}[k]; cmd.Flags().Changed(flag) && !(value > 0 && value < math.MaxFloat64) {
				return fmt.Errorf("--%s is %v: give a positive number", flag, value)
			}
		}
		curvature, err := theory.NewCurvature(cmd.Context(), args[0], *box)
		if err != nil {
			return err
		}
		b, above := lowerBounds{Constant: curvature.Constant()}, math.Nextafter(*eps, math.Inf(1)) // the decimal may be above its float
		lines := []string{fmt.Sprintf("a function of p linear pieces errs by at least %s/p^2", decimal.Down(b.Constant, 4))}
		if *eps > 0 {
			b.Pieces = new(curvature.LeastPieces(above))
			lines = append(lines, fmt.Sprintf("an error of %g needs at least %s", *eps, counted(int(*b.Pieces), "piece")))
		}
		if *eps > 0 && *depth > 0 {
			b.Neurons = new(curvature.LeastNeurons(*depth, above))
			lines = append(lines, fmt.Sprintf("at depth %d, that takes at least %s", *depth, counted(int(*b.Neurons), "ReLU neuron")))
		}
		if *eps > 0 && *width > 0 {
			b.Depth = new(curvature.LeastDepth(*width, above))
			lines = append(lines, fmt.Sprintf("at width %d, that takes at least %s", *width, counted(*b.Depth, "hidden layer")))
		}
		if *depth > 0 && *width > 0 {
			b.Error = new(curvature.LeastError(*depth, *width))
			lines = append(lines, fmt.Sprintf("a ReLU network of depth %d and width %d errs by at least %s",
				*depth, *width, decimal.Down(*b.Error, 4)))
		}
		b.Vacuous = b.vacuity()
		return emit(cmd, b, func(w io.Writer) {
			for _, line := range lines {
				fmt.Fprintln(w, "proved:", line)
			}
			b.Vacuous.print(w)
		})
	}
	return cmd
}
