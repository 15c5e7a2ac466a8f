package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/combine"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
)

func init() { register(combineCommand) }

func combineCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "combine OPERATION A [B] -o NET",
		Short: "Make a network from others: concatenate, parallel, sum, or convert to another activation",
		Long: `Run the network calculus on files. The result keeps the box, but claims nothing:
merging two affine maps rounds their product. epsnet verify can hold it against a formula.`,
		Example: `  epsnet combine concatenate square.json saw.json -o both.json
  epsnet combine sum square.json saw.json -o sum.json
  epsnet combine convert saw.json --activation leaky-relu:0.1 -o leaky.json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return errors.New("name an operation, one of: concatenate, parallel, sum, convert; see epsnet combine --help")
		},
	}
	var sparse, shared bool
	var activationName string
	concatenate := newCombination("concatenate A B", "x -> A(B(x)): B acts first", 2,
		func(_ context.Context, m []*model.Model) (combine.Result, error) {
			return combine.Concatenate(m[0], m[1], sparse)
		})
	concatenate.Flags().BoolVar(&sparse, "sparse", false, "put a layer of ReLUs between the two, so that no weight changes")
	parallel := newCombination("parallel A B", "(x, y) -> (A(x), B(y)), or with --shared x -> (A(x), B(x))", 2,
		func(ctx context.Context, m []*model.Model) (combine.Result, error) {
			return combine.Parallel(ctx, m[0], m[1], shared)
		})
	parallel.Flags().BoolVar(&shared, "shared", false, "let both read the same inputs")
	sum := newCombination("sum A B", "x -> A(x) + B(x)", 2,
		func(ctx context.Context, m []*model.Model) (combine.Result, error) {
			return combine.Sum(ctx, m[0], m[1])
		})
	convert := newCombination("convert A", "x -> A(x), with another piecewise-linear activation in place of ReLU (Lemma A1)", 1,
		func(ctx context.Context, m []*model.Model) (combine.Result, error) {
			if activationName == "" {
				return combine.Result{}, errors.New("name the new activation, as in --activation leaky-relu:0.1")
			}
			f, err := parseNonlinear(activationName)
			if err != nil {
				return combine.Result{}, err
			}
			return combine.Convert(ctx, m[0], activation.Activation(f))
		})
	convert.Flags().StringVar(&activationName, "activation", "", "leaky-relu, or any pwl activation")
	cmd.AddCommand(concatenate, parallel, sum, convert)
	return cmd
}

// combination is the result of combine.
type combination struct {
	Operation string   `json:"operation"`
	Parts     []sizes  `json:"parts"`
	Inputs    []string `json:"inputs"`
	Outputs   []string `json:"outputs"`
	Box       string   `json:"box,omitempty"`
	sizes
	Notes []string `json:"notes"`
	File  string   `json:"file"`
}

// newCombination makes the command of an operation on so many files.
func newCombination(use, meaning string, files int, run func(context.Context, []*model.Model) (combine.Result, error)) *cobra.Command {
	cmd := &cobra.Command{Use: use + " -o NET", Short: meaning, ValidArgsFunction: completeNetwork}
	cmd.Args = func(_ *cobra.Command, args []string) error {
		if len(args) != files {
			return fmt.Errorf("%s takes %s; see epsnet combine %[1]s --help", cmd.Name(), counted(files, "network file"))
		}
		return nil
	}
	path := cmd.Flags().StringP("output", "o", "", "save the network in this `file`")
	limit := addOptionalTimeout(cmd)
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *path == "" {
			return errors.New("combine needs a file to write, as in -o net.json")
		}
		models, err := loadParts(cmd, args)
		if err := cmp.Or(err, format.CheckPath(*path)); err != nil {
			return err
		}
		made, err := before(cmd.Context(), limit.start(cmd), "the combination", func(ctx context.Context) (combine.Result, error) {
			return run(ctx, models)
		})
		if err == nil {
			err = save(cmd, *path, verify.Unclaimed(made.Model))
		}
		if err != nil {
			return err
		}
		m := made.Model.Named()
		c := combination{
			Operation: cmd.Name(), Parts: each(models, func(m *model.Model) sizes { return sizesOf(m.Network) }),
			Inputs: m.Inputs, Outputs: m.Outputs, Box: m.Box, sizes: sizesOf(m.Network), Notes: append([]string{}, made.Notes...), File: *path,
		}
		return emit(cmd, c, func(w io.Writer) { c.print(w, meaning) })
	}
	return cmd
}

func loadParts(cmd *cobra.Command, paths []string) (models []*model.Model, err error) {
	for _, path := range paths {
		m, err := format.Load(path)
		if err != nil {
			return nil, err
		}
		warn(cmd, m.Warnings...)
		if slices.ContainsFunc(m.Slack, func(s model.Slack) bool { return s.Relative > 0 }) {
			warn(cmd, fmt.Sprintf("some factors of %s had to be rounded, so the result differs from it by that rounding", path))
		}
		models = append(models, m)
	}
	return models, nil
}

func (c combination) print(w io.Writer, meaning string) {
	fmt.Fprintf(w, "%s: %s\n", c.Operation, meaning)
	for k, part := range c.Parts {
		printRow(w, string("AB"[k]), part.String())
	}
	printRow(w, "result", c.sizes.String())
	for _, note := range c.Notes {
		printRow(w, "note", note)
	}
	printRow(w, "wrote", fmt.Sprintf("%s, with %s and %s, and no claim", c.File, counted(len(c.Inputs), "input"), counted(len(c.Outputs), "output")))
}
