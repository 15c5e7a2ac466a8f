// Package structural builds a network by following a formula's structure.
//
// It is a line of passes, which this file lists. Builder runs them under the strategies that search.go proposes, and in several
// styles, and keeps the cheapest result. All of that is heuristic. What it claims goes into a witness, for the checker to prove.
// docs/structural.md defines the terms.
package structural

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
)

// pass is one step from a formula to a layout. It lives in the file of its name.
type pass struct {
	name  string
	run   func(*Builder, context.Context, *draft) error
	print func(*draft, io.Writer)
}

// passes lists the passes in order. Two have no run of their own, because a neighbour must call them piece by piece:
//
//   - lower calls rewrite on each term that it meets. Lowering makes new terms, which may be rewritten in turn,
//     and whether a rewriting applies depends on the ranges that have been found so far.
//   - budget calls block on each node. The error that a block leaves unused, and its slope, decide the tolerances of the next.
//
// Neither calls back. Rewrite turns a term into an equal one, and block turns a function and a tolerance into neurons.
var passes = []pass{
	{"rewrite", nil, printRewrites},
	{"lower", (*Builder).lower, printNodes},
	{"budget", (*Builder).budget, printBudget},
	{"block", nil, printBlocks},
	{"lay out", (*Builder).layOut, printLayout},
}

// draft is one run of the passes: what they are given, and what each has made.
type draft struct {
	eps      []float64 // by output
	strategy strategy
	style    style
	mayGuess bool // ranges in several variables may be sampled, which is enough to estimate the cost

	plan *plan // from rewrite and lower

	choices    []choice  // from budget and block, by node
	elasticity []float64 // by node; the drafts of one plan share it, so that each learns from the last
	claims     []float64 // by node, a factor on its elasticity: see budget_jump.go
	expected   []float64 // by output, the error that the blocks add up to
	rounding   float64   // under relative tolerances, an estimate of the rounding as a multiple of eps; else 0

	circuit *circuit.Circuit // from lay out
	outputs []circuit.Value
	layout  *circuit.Layout
}

// runPasses completes a copy of the draft.
func (b *Builder) runPasses(ctx context.Context, d draft) (*draft, error) {
	for _, pass := range passes {
		if pass.run == nil {
			continue
		}
		if err := pass.run(b, ctx, &d); err != nil {
			return nil, err
		}
	}
	return &d, nil
}

// hasLongStage reports whether some block is so long that it is slow to make, and that no style changes the draft's cost much.
func (d *draft) hasLongStage() bool {
	const knots = 1000
	return slices.ContainsFunc(d.choices, func(c choice) bool { return c.blocks != nil && len(c.blocks[0].Stage.Slopes) > knots })
}

// print writes the result of each pass.
func (d *draft) print(w io.Writer) {
	for _, pass := range passes {
		fmt.Fprintf(w, "  %s\n", pass.name)
		pass.print(d, w)
	}
}
