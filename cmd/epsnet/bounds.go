package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/theory"
)

func init() { register(newBounds) }

func newBounds() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bounds",
		Short: "Compute sizes, covering numbers, rates and lower bounds from the theory",
		Long: `Compute sizes, covering numbers, rates and lower bounds from the theory.
Depth counts hidden layers, and logarithms are natural. docs/theory.md gives each statement.`,
		Example: `  epsnet bounds size --dim 2 --alpha 3 --radius 130 --eps 1e-2
  epsnet bounds covering --depth 3 --width 20 --nonzeros 500 --magnitude 2 --delta 0.01
  epsnet bounds lower 'sin(x)' --box x=0:pi --eps 1e-6 --depth 2`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newSizeBounds(), newCoveringBounds(), newRateBounds(), newRiskBounds(), newPieceBounds(), newLowerBounds())
	return cmd
}

// vacuity says why a bound tells nothing, or is "". In JSON it is the field "vacuous", true or absent.
type vacuity string

func (v vacuity) MarshalJSON() ([]byte, error) { return json.Marshal(v != "") }

func (v vacuity) print(w io.Writer) {
	if v != "" {
		fmt.Fprintln(w, "vacuous:", v)
	}
}

type sizeBounds struct {
	WidthExponent     float64 `json:"width_exponent"`
	MagnitudeExponent float64 `json:"magnitude_exponent"`
	Grid              float64 `json:"grid"`
	Nodes             float64 `json:"nodes"`
	Bits              float64 `json:"bits"`
	Depth             float64 `json:"depth"`
	Width             float64 `json:"width"`
	Nonzeros          float64 `json:"nonzeros"`
	Magnitude         float64 `json:"magnitude"`
	Error             float64 `json:"error"`
	Vacuous           vacuity `json:"vacuous,omitempty"`
}

// require marks flags that have no default.
func require(cmd *cobra.Command, names ...string) {
	for _, name := range names {
		if err := cmd.MarkFlagRequired(name); err != nil {
			panic(err) // the command has no such flag
		}
	}
}

func newSizeBounds() *cobra.Command {
	var ball theory.Ball
	var eps float64
	cmd := &cobra.Command{
		Use:     "size",
		Short:   "Sizes that suffice for a whole Hölder ball (Theorem 1, Lemma A2)",
		Example: "  epsnet bounds size --dim 2 --alpha 3 --radius 130 --eps 1e-2",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := ball.Sufficient(eps)
			if err != nil {
				return err
			}
			orders, err := theory.ApproximationOrders(ball.Inputs, ball.Alpha)
			if err != nil {
				return err
			}
			b := sizeBounds{
				WidthExponent: orders.Width, MagnitudeExponent: orders.Magnitude, Grid: s.Grid, Nodes: s.Nodes, Bits: s.Bits,
				Depth: s.Depth, Width: s.Width, Nonzeros: s.Nonzeros, Magnitude: 1, Error: s.Error,
			}
			if eps >= ball.Radius {
				b.Vacuous = "eps is not below the radius, so the constant 0 already meets it; lower --eps"
			}
			return emit(cmd, b, func(w io.Writer) {
				fmt.Fprintf(w, "Theorem 1, for any activation of its two classes, up to constants:\n  depth log(1/eps), width eps^-%.4g, "+
					"non-zeros eps^-%.4[1]g log(1/eps), magnitude eps^-%.4g\n", orders.Width, orders.Magnitude)
				fmt.Fprintf(w, "  a grid of %.15g cells a side puts the local Taylor sum within eps/2\n", s.Grid)
				fmt.Fprintf(w, "Lemma A2, for ReLU, at M = %.15g and m = %.15g:\n  depth %.15g, width %.15g, non-zeros %.15g, "+
					"magnitude 1, error %s\n", s.Nodes, s.Bits, s.Depth, s.Width, s.Nonzeros, decimal.Up(s.Error, 3))
				b.Vacuous.print(w)
			})
		},
	}
	cmd.Flags().IntVar(&ball.Inputs, "dim", 1, "the dimension d")
	cmd.Flags().Float64Var(&ball.Alpha, "alpha", 0, "the order of smoothness")
	cmd.Flags().Float64Var(&ball.Radius, "radius", 1, "a bound R on the Hölder norm")
	cmd.Flags().Float64Var(&eps, "eps", 0, "the error to reach")
	require(cmd, "alpha", "eps")
	return cmd
}
