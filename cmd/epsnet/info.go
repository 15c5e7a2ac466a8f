package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/big"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

func init() { register(infoCommand) }

// description is the result of info.
type description struct {
	Inputs  []string `json:"inputs"`
	Outputs []string `json:"outputs"`
	Formula string   `json:"formula,omitempty"`
	Box     string   `json:"box,omitempty"`
	Where   []string `json:"where,omitempty"`
	Method  string   `json:"method"`
	sizes
	Widths      []int      `json:"widths"`
	Activations []string   `json:"activations"`      // of each hidden layer
	Pieces      *big.Int   `json:"pieces,omitempty"` // on the box, for one input and piecewise-linear layers
	Witness     bool       `json:"witness"`
	Stated      *statement `json:"stated,omitempty"`
	Task        model.Task `json:"task,omitempty"`

	uncounted bool
}

// statement is a certificate that has not been checked, so it has no verdict.
type statement struct {
	figures
	Outputs []figures `json:"outputs"`
	Ideal   bool      `json:"ideal"`
	Side    string    `json:"side,omitempty"`
	Through []through `json:"through,omitempty"`
}

func infoCommand() *cobra.Command {
	var box string
	cmd := &cobra.Command{
		Use:               "info NET",
		Short:             "Show a network's sizes, and what its file states",
		Long:              "Show a network's sizes, and what its file states. It checks nothing: verify does that.",
		Example:           "  epsnet info net.onnx\n  epsnet info net.onnx --json",
		Args:              oneArgument("a network's file"),
		ValidArgsFunction: completeNetwork,
		RunE: func(cmd *cobra.Command, args []string) error {
			m, err := format.Load(args[0])
			if err != nil {
				return err
			}
			warn(cmd, m.Warnings...)
			if c := m.Certificate; c != nil && c.Version1 && slices.ContainsFunc(m.Network.Layers(), hasWiderAllowance) {
				warn(cmd, "the file's run_bound allows its activation a smaller error than is assumed now; "+
					"epsnet verify gives the present one")
			}
			d := describe(m)
			d.Pieces, err = theory.Pieces(m.Network, cmp.Or(box, m.Box))
			d.uncounted = errors.Is(err, theory.ErrTooManyPieces)
			if box != "" && err != nil && !d.uncounted {
				return err
			}
			return emit(cmd, d, d.print)
		},
	}
	cmd.Flags().StringVar(&box, "box", "", "count a one-input network's linear pieces on this range, not on the file's")
	return cmd
}

func hasWiderAllowance(l network.Layer) bool {
	return sigma.Func(l.Activation).Version1() != sigma.Func(l.Activation)
}

func describe(m *model.Model) description {
	d := description{
		Inputs: m.Inputs, Outputs: m.Outputs, Formula: m.Formula, Box: m.Box, Where: m.Where, Method: cmp.Or(m.Method, "imported"),
		sizes: sizesOf(m.Network), Widths: m.Network.Widths(), Witness: m.Witness != nil,
	}
	layers := m.Network.Layers()
	d.Activations = each(layers[:len(layers)-1], func(l network.Layer) string { return l.Activation.String() })
	if m.Fitted != nil {
		d.Task = m.Fitted.Task
	}
	if c := m.Certificate; c != nil {
		d.Stated = &statement{Ideal: c.Ideal, Side: c.Side.String()}
		for i, claim := range c.Outputs {
			d.Stated.Outputs = append(d.Stated.Outputs, statedFigures(m.Outputs[i], "", boundsOf(claim)))
		}
		d.Stated.Through = each(c.Through, func(t model.Through) through { return throughOf(epsnet.Through(t)) })
		d.Stated.figures = worst("", d.Stated.Outputs)
	}
	return d
}

func (d description) print(w io.Writer) {
	fmt.Fprintln(w, d.sizes)
	printRow(w, "layers", shortened(strings.ReplaceAll(strings.Trim(fmt.Sprint(d.Widths), "[]"), " ", "-")))
	if slices.ContainsFunc(d.Activations, func(name string) bool { return name != d.Activations[0] }) {
		printRow(w, "hidden", shortened(strings.Join(d.Activations, ", ")))
	}
	if d.Pieces != nil {
		printRow(w, "pieces", d.Pieces.String())
	} else if d.uncounted {
		printRow(w, "pieces", "too many to count exactly")
	}
	printRow(w, "inputs", shortened(strings.Join(d.Inputs, ", ")))
	printRow(w, "outputs", shortened(strings.Join(d.Outputs, ", ")))
	where := formula.WhereText(d.Where)
	for _, row := range [][2]string{{"formula", d.Formula}, {"box", d.Box}, {"where", where}, {"method", d.Method}, {"task", string(d.Task)}} {
		if row[1] != "" {
			printRow(w, row[0], shortened(row[1]))
		}
	}
	if s := d.Stated; s != nil {
		fmt.Fprintln(w, "the file states the following, which epsnet verify can check:")
		if len(s.Outputs) == 1 && s.Eps.given() {
			metBy := map[bool]string{true: ", met by bound", false: ", met by run_bound"}
			if s.Rel != 0 {
				metBy = map[bool]string{true: ", met in real arithmetic", false: ", met as it runs"}
			}
			printRow(w, "eps", s.toleranceText()+metBy[s.Ideal])
		}
		if s.Side != "" {
			printRow(w, "side", s.Side)
		}
		printFigures(w, s.Outputs, d.Inputs, d.Precision)
		printThrough(w, s.Through)
	}
}
