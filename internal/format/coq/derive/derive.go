// Package derive turns a claim and its witness into a certificate for the Coq library.
//
// It follows the argument of check/replay, step for step, in the library's smaller logic. There, every quantity is a node of one graph,
// and all that is known is ranges and exact equations. So each remainder of the checker becomes a node of its own, which an equation
// ties to the rest, and each error profile becomes that node's ranges in the cells of a partition.
//
// Nothing here is trusted. A mistake makes a file that Coq rejects.
package derive

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/format/coq/statement"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// These are the words of every step, so they go without their package's name.
type (
	ID         = kernel.ID
	Factor     = kernel.Factor
	Monomial   = kernel.Monomial
	Polynomial = kernel.Polynomial
	Equation   = kernel.Equation
	Rewriting  = kernel.Rewriting
	Partition  = kernel.Partition
)

// deriver is one certificate under way.
type deriver struct {
	*kernel.Proof
	ctx   context.Context
	claim *statement.Claim

	lowered  map[*statement.Term]ID
	calls    map[ID]call // the nodes that stand for functions of the statement
	opaque   map[ID]bool // the nodes whose ranges do not come from those that they read
	margins  []ID        // the nodes that are assumed not to be negative
	branches int         // how many assumptions on a margin's sign are in force

	triedRoots map[ID]bool // see showRoots

	neurons   [][]neuron
	rules     map[ID]rule
	ways      map[ID][]way             // further ways to bound a node in a cell
	cellsOf   map[ID]*Partition        // of each remainder that has a profile
	cutUp     map[ID]bool              // the nodes that have a partition
	linear    map[ID]Equation          // see linearEquation
	solutions map[ID]Equation          // of some inputs, in the present case of a proof
	aimedAt   map[ID]interval.Interval // for each removable function, the range of its argument at its last search
	smooth    map[ID]*curveNode        // the curves of smooth neurons
}

// failure ends a derivation. attempt recovers it, so that the many small steps need not each return an error.
type failure struct{ error }

func fail(format string, args ...any) { panic(failure{fmt.Errorf(format, args...)}) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(failure{err})
	}
	return value
}

// attempt runs f, and returns the reason if it fails.
func attempt(ctx context.Context, f func()) (err error) {
	defer func() {
		switch reason := recover().(type) {
		case nil:
		case failure:
			err = errors.Join(ctx.Err(), reason.error)
		default:
			panic(reason)
		}
	}()
	f()
	return nil
}

func newDeriver(ctx context.Context, c *statement.Claim) *deriver {
	d := &deriver{
		Proof: kernel.NewProof(len(c.Inputs)), ctx: ctx, claim: c, lowered: map[*statement.Term]ID{}, calls: map[ID]call{}, opaque: map[ID]bool{},
		triedRoots: map[ID]bool{},
		rules:      map[ID]rule{}, ways: map[ID][]way{}, cellsOf: map[ID]*Partition{}, cutUp: map[ID]bool{}, linear: map[ID]Equation{},
		solutions: map[ID]Equation{}, aimedAt: map[ID]interval.Interval{}, smooth: map[ID]*curveNode{},
	}
	d.assumeDomain()
	return d
}

// Certificate returns Coq's definitions of a certificate for a claim, the last of which is named found. The checker must have accepted
// the witness, for the given problem: the claim's, with its limits taken. With no witness, the network must have one input.
func Certificate(ctx context.Context, c *statement.Claim, checked *formula.Problem, w *witness.Witness) (text string, err error) {
	for _, room := range allowances {
		text, err = certificate(ctx, c, checked, w, room)
		if err == nil || ctx.Err() != nil || w == nil || !slices.ContainsFunc(c.Layers, isSmooth) {
			break
		}
	}
	return text, err
}

func certificate(ctx context.Context, c *statement.Claim, checked *formula.Problem, w *witness.Witness, room allowance) (text string, err error) {
	err = attempt(ctx, func() {
		d := newDeriver(ctx, c)
		d.lowerNetwork()
		var goals []goal
		for o, meant := range must(c.Terms(checked.Graph, checked.Outputs, c.Inputs)) {
			if len(checked.Limits) == 0 {
				meant = c.Outputs[o].Formula
			}
			goals = append(goals, d.goalOf(o, meant))
		}
		if w != nil {
			d.followWitness(w, checked, goals, room)
		} else {
			d.searchWhole(goals)
		}
		text = d.write(goals)
	})
	return text, err
}

// goal is what must be shown of one output: that the slack, the error allowed less the size of the error, is not negative.
// Its formula is the claim's, with any limits taken.
type goal struct{ network, formula, err, slack ID }

func (d *deriver) goalOf(o int, meant *statement.Term) goal {
	output := d.claim.Outputs[o]
	g := goal{network: d.neurons[len(d.neurons)-1][o].value, formula: d.lower(meant)}
	g.err = d.quantity(g.network.Var().Minus(g.formula.Var()))
	eps, rel := output.Allowed()
	g.slack = d.quantity(kernel.Sum(kernel.Constant(eps), kernel.Abs(g.formula).Scale(rel), kernel.Abs(g.err).Neg()))
	return g
}

// quantity adds a node whose range will not come from those that it reads.
func (d *deriver) quantity(p Polynomial) ID {
	n := d.Fresh(kernel.Node{Op: kernel.Algebraic, Polynomial: p})
	d.opaque[n] = true
	return n
}

func (d *deriver) write(goals []goal) string {
	var w kernel.Writer
	var outputs, conditions, layers []string
	for o, g := range goals {
		if !(d.Range(g.slack).Lo >= 0) {
			fail("the certificate bounds the error of %s by %.4g, which does not meet its tolerance",
				d.claim.Problem.OutputNames[o], d.Range(g.err).Mag())
		}
		written, defined := d.claim.Outputs[o].Formula, &w
		if d.claim.Outputs[o].WhereDefined {
			defined = nil
		}
		place := d.placeOf(written, defined)
		outputs = append(outputs, fmt.Sprintf("OutputAt %s %v %v %v %s", place, g.formula, g.err, g.slack, d.equalWhereDefined(written, g.formula, &w)))
	}
	for _, c := range d.claim.Domain {
		conditions = append(conditions, d.placeOf(c.Margin(), nil))
	}
	for l, layer := range d.neurons {
		var places []string
		for _, n := range layer {
			places = append(places, fmt.Sprintf("NeuronAt %v %s", n.sum, d.placeOf(n.term, nil)))
		}
		layers = append(layers, fmt.Sprint("layer_places_", l, "_"))
		w.Define(layers[l], "neuron_place", places)
	}
	w.Define("all_conditions", "place", conditions)
	w.Define("all_outputs", "output_place", outputs)
	last := fmt.Sprintf("Definition found := Certificate all_nodes all_conditions %s (steps all_steps) all_outputs.", kernel.List(layers))
	return strings.Join([]string{w.Finish(d.Proof), last}, "")
}
