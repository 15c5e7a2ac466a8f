package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/show/study"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func init() { register(gadgetCommand) }

type gadgetBuilder func(order int, o construct.Options) (*construct.Gadget, error)

func gadgetCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "gadget NAME",
		Short: "Build a textbook network: the saw-tooth, the square, a product and so on",
		Long: `Build a network of the textbook proofs. Its file holds its formula and box.
The error is proved where the checker can do that quickly, and is otherwise sampled.
docs/theory.md says what the order of each gadget means.`,
		Example: `  epsnet gadget sawtooth --order 5 -o saw.json
  epsnet gadget square --eps 1e-6 -o square.onnx
  epsnet gadget square --order 3 --plot sums.png
  epsnet gadget abs --activation tanh --order 20 -o abs.json`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name a gadget; epsnet gadget --help lists them")
		},
	}
	var powers, node []int
	var grid int
	monomial := newGadget("monomial", "A product of powers on the unit cube", "order",
		func(order int, o construct.Options) (*construct.Gadget, error) {
			return construct.Monomial(powers, order, o)
		})
	monomial.Flags().IntSliceVar(&powers, "powers", []int{2, 1}, "the power of each input")
	basis := newGadget("basis", "The local basis function of one node of a grid on the unit cube", "order",
		func(order int, o construct.Options) (*construct.Gadget, error) {
			return construct.LocalBasis(grid, node, order, o)
		})
	basis.Flags().IntVar(&grid, "grid", 4, "the cells along each axis")
	basis.Flags().IntSliceVar(&node, "node", []int{1}, "the node's place along each axis, from 0 to the grid")
	cmd.AddCommand(
		newGadget("sawtooth", "The hat composed with itself, with 2^order pieces on 0:1", "teeth", construct.Sawtooth),
		newGadget("square", "x^2, from saw-teeth on 0:1 or from a second difference on -1:1", "order", construct.Square),
		newGadget("product", "x*y on the square -1:1", "order", construct.Product),
		newGadget("identity", "x on -1:1, through any number of layers", "depth", construct.Identity),
		newGadget("abs", "abs(x) on -1:1", "order", construct.Abs),
		newGadget("relu", "max(x, 0) on -1:1", "order", construct.ReLU),
		newGadget("sqrt", "sqrt(x) on 0:2", "order", construct.Sqrt),
		monomial, basis, oneNeuronCommand(),
	)
	return cmd
}

// gadgetResult has a verdict of proved only if the checker gave one.
type gadgetResult struct {
	Gadget  string `json:"gadget"`
	Order   int    `json:"order"`
	Formula string `json:"formula"`
	Box     string `json:"box"`
	Verdict string `json:"verdict"`
	Reason  string `json:"reason,omitempty"`

	Bound    *upperBound `json:"bound"`
	Attained *lowerBound `json:"attained"`
	Sampled  finite      `json:"sampled_error"`
	sizes
	File string `json:"file,omitempty"`
	Plot string `json:"plot,omitempty"`
}

// constructionFigures has the gadgets that --plot can draw.
var constructionFigures = map[string]func(study.Construction, int) ([]plot.Figure, error){"sawtooth": study.Sawteeth, "square": study.Squares}

const usualGadgetEps = "1e-3"

// newGadget makes a gadget's command. Its number is an "order" of accuracy, which --eps can choose, or sets its "teeth" or "depth".
func newGadget(name, short, number string, makeOrder gadgetBuilder) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short, Args: cobra.NoArgs, Example: "  epsnet gadget " + name + " -o net.json"}
	flags := cmd.Flags()
	path := flags.StringP("output", "o", "", "save the network in this `file`")
	activationName := flags.String("activation", "relu", "the activation")
	precisionName := flags.String("precision", "float64", "float64 or float32")
	var order int
	var epsText string
	switch number {
	case "teeth":
		flags.IntVar(&order, "order", 3, "how many hats are composed")
	case "depth":
		flags.IntVar(&order, "depth", 1, "hidden layers")
	default:
		flags.IntVar(&order, "order", 0, "the order of accuracy")
		flags.StringVar(&epsText, "eps", usualGadgetEps, "take the lowest order that meets this `tolerance`")
		cmd.MarkFlagsMutuallyExclusive("order", "eps")
	}
	var plotPath string
	draw := constructionFigures[name]
	if draw != nil {
		flags.StringVar(&plotPath, "plot", "", fmt.Sprintf("draw the orders up to this one, or up to %d, in this .svg or .png `file`",
			study.MostOrdersDrawn))
	}
	limit := addOptionalTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a, activationErr := parseNonlinear(*activationName)
		precision, precisionErr := network.ParsePrecision(*precisionName)
		err := cmp.Or(activationErr, precisionErr)
		if err == nil && *path != "" {
			err = format.CheckPath(*path)
		}
		image, imageErr := plot.FormatOf(plotPath)
		if err == nil && plotPath != "" {
			err = cmp.Or(imageErr, format.CheckWritable(plotPath))
		}
		if err != nil {
			return err
		}
		ofOrder := func(order int) (*construct.Gadget, error) {
			return makeOrder(order, construct.Options{Activation: activation.Activation(a), Precision: precision})
		}
		if flags.Changed("order") {
			epsText = ""
		}
		progress := startProgress(cmd)
		g, err := before(cmd.Context(), limit.start(cmd), "the gadget", func(ctx context.Context) (*build.Gadget, error) {
			return makeGadget(ctx, order, epsText, ofOrder)
		})
		progress.stop()
		if err == nil && *path != "" {
			err = save(cmd, *path, g.Certified)
		}
		if err == nil {
			err = saveAll(cmd, rendering{plotPath, func(w io.Writer) error {
				figures, err := draw(ofOrder, g.Order)
				if err != nil {
					return err
				}
				return plot.WriteRow(w, image, figures...)
			}})
		}
		if err != nil {
			return err
		}
		return printGadget(cmd, g, *path, plotPath)
	}
	return cmd
}

func makeGadget(ctx context.Context, order int, epsText string, makeOrder build.GadgetOfOrder) (*build.Gadget, error) {
	if epsText != "" {
		eps, err := spec.ParseTolerance(epsText)
		if err != nil {
			return nil, fmt.Errorf("--eps: %w", err)
		}
		return build.GadgetWithin(ctx, makeOrder, eps)
	}
	g, err := makeOrder(order)
	if err != nil {
		return nil, err
	}
	return build.CheckGadget(ctx, g, order, spec.Tolerance{})
}

func printGadget(cmd *cobra.Command, g *build.Gadget, path, plotPath string) error {
	m := g.Certified.Model()
	r := gadgetResult{
		Gadget: cmd.Name(), Order: g.Order, Formula: m.Formula, Box: m.Box, Verdict: epsnet.Undecided.String(), Reason: g.Reason,
		Sampled: finite(g.Sampled), sizes: sizesOf(m.Network), File: path, Plot: plotPath,
	}
	bound := "none proved: " + g.Reason
	if m.Certificate != nil {
		f := statedFigures("", "", boundsOf(m.Certificate.Outputs[0]))
		r.Verdict, r.Bound, r.Attained = epsnet.Proved.String(), &f.Bound, &f.Attained
		bound = f.Bound.beside(f.Eps) + " in real arithmetic, proved"
	}
	return emit(cmd, r, func(w io.Writer) {
		fmt.Fprintf(w, "%s of order %d: %s\n", r.Gadget, r.Order, describeProblem(m.Formula, m.Box))
		printRow(w, "bound", bound)
		printRow(w, "sampled", fmt.Sprintf("%.4g, the largest error seen when run in %s", g.Sampled, r.Precision))
		printRow(w, "network", r.sizes.String())
		if path != "" {
			printRow(w, "wrote", path)
		}
		if plotPath != "" {
			printRow(w, "drew", plotPath)
		}
	})
}
