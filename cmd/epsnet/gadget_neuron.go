package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/big"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/spec"
)

type neuronResult struct {
	Verdict      string     `json:"verdict"`
	Bound        upperBound `json:"bound"`
	Bias         string     `json:"bias"` // as text, since no JSON reader keeps a number this long
	Bits         int        `json:"bits"`
	Coefficients []string   `json:"coefficients"`
	Value        string     `json:"value,omitempty"`
}

func oneNeuronCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "one-neuron FORMULA",
		Short: "Any formula in x on 0:1, by one neuron with a huge bias (Theorem 1.9)",
		Long: `Approximate a formula in x on 0:1 by the one neuron sigma(x + bias), where sigma is a fixed
activation that lists every rational polynomial. No float can hold the bias, so no file is written.`,
		Example:     "  epsnet gadget one-neuron 'sin(2*pi*x)' --eps 1e-2 --at 0.25",
		Args:        oneArgument("a formula"),
		Annotations: map[string]string{takesFormula: "yes"},
	}
	epsText := cmd.Flags().String("eps", usualGadgetEps, "the `tolerance`")
	at := cmd.Flags().String("at", "", "also evaluate the neuron, exactly, at this `number`")
	limit := addOptionalTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		eps, err := spec.ParseTolerance(*epsText)
		if err != nil {
			return fmt.Errorf("--eps: %w", err)
		}
		x, err := formula.ParseNumber(cmp.Or(*at, "0"))
		if err != nil || x.Sign() < 0 || x.Cmp(big.NewRat(1, 1)) > 0 {
			return fmt.Errorf("--at is %q: give a decimal from 0 to 1", *at)
		}
		n, err := before(cmd.Context(), limit.start(cmd), "the gadget", func(ctx context.Context) (*construct.Neuron, error) {
			return construct.OneNeuron(ctx, args[0], eps.Limit())
		})
		if errors.Is(err, construct.ErrDegree) {
			return &driver.Unmet{Reason: err.Error()}
		} else if err != nil {
			return err
		}
		r := neuronResult{Verdict: epsnet.Proved.String(), Bound: upperBound(n.Bound), Bias: n.Bias.String(), Bits: n.Bias.BitLen()}
		for _, c := range n.Coefficients {
			r.Coefficients = append(r.Coefficients, c.RatString())
		}
		value := n.Eval(x)
		if *at != "" {
			r.Value = value.RatString()
		}
		return emit(cmd, r, func(w io.Writer) {
			fmt.Fprintf(w, "proved: sigma(x + bias) is within %s of the formula on 0:1\n", r.Bound.beside(tolerance(eps.Limit())))
			printRow(w, "bias", fmt.Sprintf("%s (%s)", r.Bias, counted(r.Bits, "bit")))
			printRow(w, "polynomial", fmt.Sprintf("degree %d, from the constant up: %s",
				len(r.Coefficients)-1, shortened(strings.Join(r.Coefficients, ", "))))
			if *at != "" {
				printRow(w, "value", fmt.Sprintf("%s, about %s", r.Value, value.FloatString(12)))
			}
		})
	}
	return cmd
}
