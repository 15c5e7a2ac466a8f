package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/theory"
)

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

type rateBounds struct {
	WidthExponent float64 `json:"width_exponent"`
	RiskExponent  float64 `json:"risk_exponent"`
	Depth         float64 `json:"depth"`
	Width         float64 `json:"width"`
	Nonzeros      float64 `json:"nonzeros"`
	Risk          float64 `json:"risk"`
	Vacuous       vacuity `json:"vacuous,omitempty"`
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
		b := rateBounds{
			WidthExponent: r.WidthExponent, RiskExponent: r.RiskExponent, Depth: r.Depth, Width: r.Width, Nonzeros: r.Nonzeros,
			Risk: r.Risk,
		}
		if r.Risk >= 1 {
			b.Vacuous = "at this n the order of the excess risk is not below 1, which needs no data; only the exponents say anything"
		}
		return emit(cmd, b, func(w io.Writer) {
			fmt.Fprintf(w, "%s gives orders only; the values take each constant as 1, at n = %d:\n", theorem, samples)
			fmt.Fprintf(w, "  depth        log n = %.4g\n  width        %s = %.4g\n", r.Depth, fmt.Sprintf(width, r.WidthExponent), r.Width)
			fmt.Fprintf(w, "  non-zeros    width * log n = %.4g\n  excess risk  %s = %.4g\n",
				r.Nonzeros, fmt.Sprintf(risk, r.RiskExponent), r.Risk)
			b.Vacuous.print(w)
		})
	}
	return cmd
}

type riskBounds struct {
	Approximation finite  `json:"approximation"`
	Estimation    finite  `json:"estimation"`
	Delta         finite  `json:"delta"`
	Vacuous       vacuity `json:"vacuous,omitempty"`
}

// riskVacuity compares a bound with what holds without any data.
func riskVacuity(r theory.Risk, classify bool, radius float64) vacuity {
	advice := "raise --samples, or take a smaller class"
	if r.Approximation > r.Estimation {
		advice = "lower --eps"
	}
	switch sum := r.Approximation + r.Estimation; {
	case classify && max(r.Approximation, r.Estimation) >= 1:
		return vacuity("no classifier's excess error is above 1; " + advice)
	case !classify && sum >= radius*radius:
		return vacuity(fmt.Sprintf("the sum is %.4g, and predicting 0 has a squared error of at most radius^2 = %.4g; %s",
			sum, radius*radius, advice))
	}
	return ""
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
		b := riskBounds{finite(r.Approximation), finite(r.Estimation), finite(r.Delta), riskVacuity(r, classify, *radius)}
		return emit(cmd, b, func(w io.Writer) {
			fmt.Fprintf(w, "%s\n  approximation  %.4g\n  estimation     %.4g (covering at %.3g)\n",
				claim, r.Approximation, r.Estimation, r.Delta)
			b.Vacuous.print(w)
		})
	}
	return cmd
}
