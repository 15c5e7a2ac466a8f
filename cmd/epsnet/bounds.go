package main

import (
	"errors"
	"fmt"
	"io"
	"math"
	"math/big"
	"slices"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/decimal"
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
			return emit(cmd, map[string]float64{
				"width_exponent": orders.Width, "magnitude_exponent": orders.Magnitude, "grid": s.Grid, "nodes": s.Nodes, "bits": s.Bits,
				"depth": s.Depth, "width": s.Width, "nonzeros": s.Nonzeros, "magnitude": 1, "error": s.Error,
			}, func(w io.Writer) {
				fmt.Fprintf(w, "Theorem 1, for any activation of its two classes, up to constants:\n  depth log(1/eps), width eps^-%.4g, non-zeros eps^-%.4[1]g log(1/eps), magnitude eps^-%.4g\n", orders.Width, orders.Magnitude)
				fmt.Fprintf(w, "  a grid of %.15g cells a side puts the local Taylor sum within eps/2\n", s.Grid)
				fmt.Fprintf(w, "Lemma A2, for ReLU, at M = %.15g and m = %.15g:\n  depth %.15g, width %.15g, non-zeros %.15g, magnitude 1, error %s\n", s.Nodes, s.Bits, s.Depth, s.Width, s.Nonzeros, decimal.Up(s.Error, 3))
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

// addSieve adds the flags of a class of networks. The function that it returns reads them.
func addSieve(cmd *cobra.Command) func() (theory.Sieve, error) {
	var s theory.Sieve
	cmd.Flags().IntVar(&s.Inputs, "dim", 1, "the dimension d")
	cmd.Flags().IntVar(&s.Class.Depth, "depth", 0, "the most hidden layers, L")
	cmd.Flags().IntVar(&s.Class.Width, "width", 0, "the most neurons in a layer, N")
	cmd.Flags().IntVar(&s.Class.Nonzeros, "nonzeros", 0, "the most non-zero weights and biases, S")
	cmd.Flags().Float64Var(&s.Class.Magnitude, "magnitude", 1, "the largest weight or bias, B")
	name := cmd.Flags().String("activation", "relu", "a Lipschitz activation")
	require(cmd, "depth", "width", "nonzeros")
	return func() (_ theory.Sieve, err error) {
		s.Activation, err = activation.Parse(*name)
		return s, err
	}
}

func newCoveringBounds() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "covering",
		Short:   "The covering number of a class of networks (Proposition 1, corrected)",
		Example: "  epsnet bounds covering --depth 3 --width 20 --nonzeros 500 --magnitude 2 --delta 0.01 --activation tanh",
		Args:    cobra.NoArgs,
	}
	readSieve, delta := addSieve(cmd), cmd.Flags().Float64("delta", 0, "the radius of each ball, in the sup norm on the unit cube")
	require(cmd, "delta")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		sieve, err := readSieve()
		if err != nil {
			return err
		}
		entropy, err := sieve.LogCovering(*delta)
		if err != nil {
			return err
		}
		sensitivity, _ := sieve.LogSensitivity() // LogCovering has met its errors
		return emit(cmd, map[string]finite{"log_covering": finite(entropy), "log_sensitivity": finite(sensitivity)}, func(w io.Writer) {
			fmt.Fprintf(w, "the logarithm of the covering number at %g is at most %s\n", *delta, decimal.Up(entropy, 6))
			fmt.Fprintf(w, "moving every parameter by h moves the output by at most h*exp(%s)\n", decimal.Up(sensitivity, 6))
		})
	}
	return cmd
}

// addTask adds the flags of a learning problem. The function that it returns reports whether that is classification.
func addTask(cmd *cobra.Command, samples *int, noise *float64) func() (bool, error) {
	task := cmd.Flags().String("task", "regression", "regression or classification")
	cmd.Flags().IntVar(samples, "samples", 0, "the number of samples, n")
	cmd.Flags().Float64Var(noise, "q", 0, "for classification, Tsybakov's noise exponent q; may be inf")
	completeFlag(cmd, "task", "regression", "classification")
	require(cmd, "samples")
	return func() (bool, error) {
		switch {
		case *task != "regression" && *task != "classification":
			return false, fmt.Errorf("unknown task %q: use regression or classification", *task)
		case *task == "regression" && cmd.Flags().Changed("q"):
			return false, errors.New("--q belongs to classification: add --task classification")
		}
		return *task == "classification", nil
	}
}

func newRateBounds() *cobra.Command {
	var samples int
	var noise float64
	cmd := &cobra.Command{
		Use:     "rate",
		Short:   "The class of networks and the rate of learning (Theorems 2 and 3)",
		Example: "  epsnet bounds rate --dim 2 --alpha 3 --samples 100000 --task classification --q 1",
		Args:    cobra.NoArgs,
	}
	inputs, alpha := cmd.Flags().Int("dim", 1, "the dimension d"), cmd.Flags().Float64("alpha", 0, "the order of smoothness")
	classifies := addTask(cmd, &samples, &noise)
	require(cmd, "alpha")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		classify, err := classifies()
		if err != nil {
			return err
		}
		theorem, width, risk := "Theorem 2", "n^%.4g", "n^-%.4g log^3 n"
		r, err := theory.RegressionRate(*inputs, *alpha, samples)
		if classify {
			theorem, width, risk = "Theorem 3", "(n/log^3 n)^%.4g", "(n/log^3 n)^-%.4g"
			r, err = theory.ClassificationRate(*inputs, *alpha, noise, samples)
		}
		if err != nil {
			return err
		}
		return emit(cmd, map[string]float64{
			"width_exponent": r.WidthExponent, "risk_exponent": r.RiskExponent, "depth": r.Depth, "width": r.Width, "nonzeros": r.Nonzeros, "risk": r.Risk,
		}, func(w io.Writer) {
			fmt.Fprintf(w, "%s gives orders only; the values take each constant as 1, at n = %d:\n", theorem, samples)
			fmt.Fprintf(w, "  depth        log n = %.4g\n  width        %s = %.4g\n", r.Depth, fmt.Sprintf(width, r.WidthExponent), r.Width)
			fmt.Fprintf(w, "  non-zeros    width * log n = %.4g\n  excess risk  %s = %.4g\n", r.Nonzeros, fmt.Sprintf(risk, r.RiskExponent), r.Risk)
		})
	}
	return cmd
}

func newRiskBounds() *cobra.Command {
	var samples int
	var noise float64
	cmd := &cobra.Command{
		Use:     "risk",
		Short:   "The excess risk of a class, split into approximation and estimation (Lemmas A4 and A5)",
		Example: "  epsnet bounds risk --depth 2 --width 10 --nonzeros 100 --eps 0.01 --samples 1000000000",
		Args:    cobra.NoArgs,
	}
	readSieve, classifies := addSieve(cmd), addTask(cmd, &samples, &noise)
	eps := cmd.Flags().Float64("eps", 0, "the least error in the class; for classification, its least excess hinge risk")
	radius := cmd.Flags().Float64("radius", 1, "for regression, a bound on the size of the function")
	gap := cmd.Flags().Float64("gap", 0, "for regression, how far training stays above the least loss")
	require(cmd, "eps")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		sieve, err := readSieve()
		if err != nil {
			return err
		}
		classify, err := classifies()
		if err != nil {
			return err
		}
		claim := "Lemma A4: the expected squared error is at most the sum of"
		r, err := sieve.RegressionRisk(samples, *radius, *eps, *gap)
		if classify {
			claim = "Lemma A5: the excess error is at most an unstated constant times the larger of"
			r, err = sieve.ClassificationRisk(samples, noise, *eps)
		}
		if err != nil {
			return err
		}
		return emit(cmd, map[string]finite{"approximation": finite(r.Approximation), "estimation": finite(r.Estimation), "delta": finite(r.Delta)}, func(w io.Writer) {
			fmt.Fprintf(w, "%s\n  approximation  %.4g\n  estimation     %.4g (covering at %.3g)\n", claim, r.Approximation, r.Estimation, r.Delta)
		})
	}
	return cmd
}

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
			lines = append(lines, fmt.Sprintf("a ReLU network of depth %d and width %d errs by at least %s", *depth, *width, decimal.Down(*b.Error, 4)))
		}
		return emit(cmd, b, func(w io.Writer) {
			for _, line := range lines {
				fmt.Fprintln(w, "proved:", line)
			}
		})
	}
	return cmd
}
