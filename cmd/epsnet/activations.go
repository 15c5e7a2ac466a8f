package main

import (
	"fmt"
	"io"
	"math"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/sigma"
)

func init() { register(activationsCommand) }

// activationList is the result of activations.
type activationList struct {
	Activations []activationFacts `json:"activations"`
}

type activationFacts struct {
	Name      string       `json:"name"`
	Class     string       `json:"class"`
	Lipschitz finite       `json:"lipschitz"`
	Expansion finite       `json:"expansion_point"`
	Float64   assumedError `json:"float64"`
	Float32   assumedError `json:"float32"`
}

// assumedError is the error abs + rel·|σ(z)| that run_bound allows for one evaluation.
type assumedError struct {
	Abs         float64 `json:"abs"`
	Rel         float64 `json:"rel"`
	OnnxRuntime bool    `json:"onnxruntime"` // it has kernels for the exported graph
}

func activationsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "activations [NAME...]",
		Short: "List the activations, or describe the named ones",
		Long: "List the activations, each with its class, a Lipschitz constant, the point about which it is expanded to\n" +
			"make a square, and the error that run_bound assumes of one evaluation with result y. There u is the\n" +
			"unit roundoff: 2^-53 in float64, 2^-24 in float32.\n\n" +
			"A parameter follows a colon. pwl:X:Y,X:Y,... joins three or more points, and continues the end pieces.",
		Example:   "  epsnet activations\n  epsnet activations soft-clipping:4 pwl:-1:0,0:0,6:6,7:6",
		ValidArgs: sigma.Names(),
		Args:      cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error {
			if len(names) == 0 {
				names = sigma.Names()
			}
			var list activationList
			for _, name := range names {
				f, err := sigma.Parse(name)
				if err != nil {
					return err
				}
				list.Activations = append(list.Activations, factsOf(f))
			}
			return emit(cmd, list, list.print)
		},
	}
}

func factsOf(f sigma.Func) activationFacts {
	facts := activationFacts{Name: f.String(), Class: f.Class().String(), Lipschitz: finite(f.Lipschitz()), Expansion: finite(math.NaN())}
	if f.Class() == sigma.LocallyQuadratic {
		square, _ := f.Expansion()
		facts.Expansion = finite(square)
	}
	facts.Float64.Abs, facts.Float64.Rel = f.RunError(arith.Float64)
	facts.Float32.Abs, facts.Float32.Rel = f.RunError(arith.Float32)
	facts.Float64.OnnxRuntime, facts.Float32.OnnxRuntime = f.RunsInFloat64(), true
	return facts
}

func (l activationList) print(w io.Writer) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "name\tclass\tLipschitz\texpansion point\tassumed error\tin onnxruntime")
	for _, a := range l.Activations {
		lipschitz, expansion, precisions := "none", "-", "float32 only"
		if !math.IsInf(float64(a.Lipschitz), 1) {
			lipschitz = decimal.Up(float64(a.Lipschitz), 5)
		}
		if !math.IsNaN(float64(a.Expansion)) {
			expansion = fmt.Sprintf("%.7g", a.Expansion)
		}
		if a.Float64.OnnxRuntime {
			precisions = "float32, float64"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\n", a.Name, a.Class, lipschitz, expansion, inRoundoffs(a.Float64), precisions)
	}
	table.Flush()
}

// inRoundoffs writes a float64 error in units of its roundoff, leaving out the allowance for underflow.
func inRoundoffs(e assumedError) string {
	abs, rel := e.Abs*0x1p53, e.Rel*0x1p53
	switch {
	case abs < 1e-9 && rel == 0:
		return "0"
	case abs < 1e-9:
		return fmt.Sprintf("%.4gu|y|", rel)
	case rel == 0:
		return fmt.Sprintf("%.4gu", abs)
	}
	return fmt.Sprintf("%.4gu + %.4gu|y|", abs, rel)
}
