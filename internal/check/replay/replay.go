// Package replay checks a witness, and derives from it bounds on a network's error.
//
// Branch and bound on a whole network takes exponential time in its inputs. A built network, though, is made of small
// parts that each follow a function of one value. The witness says where those parts are and how they join, so that each
// can be bounded alone. It speaks of three kinds of real function on the box:
//
//   - A term is an expression of the inputs. The formula's own terms and the witness's share one graph, in which equal
//     terms are one node. Nothing else ties a witness to its formula.
//   - A port is a weighted sum of the neurons of a group: a run of one layer's neurons that all read the same value s.
//     The next layer's rows are linear forms in ports.
//   - A wire is a port plus a multiple of s. It follows a curve, which is a known function of s. A layer cannot read s itself,
//     which is why the two differ: s comes through on another wire, a carrier, or cancels.
//
// The checker keeps two kinds of fact, both true at every point of the box: a range for each of those functions, and rules
// "p = Σ c·q + r", in which each c and r lies in a known interval. The steps of the witness say which facts to derive, never
// what is true. A neurons step ties a group's wires to their curves, from the saved weights (group.go). The other steps
// tie curves to terms, and terms to one another (facts.go, product.go, algebra.go, identity.go). A group may also read a second
// value that scales its biases (perspective.go). A rule's r may have an interval for each range of some term's value (profile.go).
//
// At the end each output is a form of ports. Its formula is subtracted, and the rules are substituted until all cancels
// but their remainders (reduce.go). Their sum encloses the error. A wrong witness gives a wide interval or an error.
//
// If the problem has conditions, "the box" means its domain throughout. No step needs that to be a box, or connected: each holds
// point by point. The conditions only narrow the ranges that a pass starts from, and let a search drop cells.
//
// That is one pass, for real arithmetic. A second adds each neuron's rounding to its distance from its curve, and gives
// the error of a run (ends.go).
package replay

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Bounds is what a witness proves.
type Bounds struct {
	Error    []interval.Interval // for each output, contains N − f in real arithmetic
	RunError []interval.Interval // the same with N run in its own precision
	// Cases and RunCases say the same in more detail. For each output, every point of the box falls under one of its cases.
	Cases, RunCases [][]Case
	// Sums[l][i] contains the argument of neuron i of layer l, in real arithmetic. It is unbounded if no group claims it.
	Sums [][]interval.Interval
}

// Check replays a witness. The formula must be known to be defined on the box, and the network must have
// the formula's inputs and outputs.
func Check(ctx context.Context, p *formula.Problem, net *network.Network, w *witness.Witness) (*Bounds, error) {
	if net.HasSkips() {
		return nil, errors.New("a witness does not cover skip connections")
	}
	proof, err := load(ctx, p, net, w)
	if err != nil {
		return nil, err
	}
	var bounds Bounds
	if arith.Of(proof.precision).IsInteger() { // its rounding is part of the network, so there is only the pass of a run
		bounds.Cases, bounds.Sums, err = proof.replay(ctx, region{p, proof.run.Gaps(p)}, true)
		bounds.Error = errorsOf(bounds.Cases)
		bounds.RunCases, bounds.RunError = bounds.Cases, bounds.Error
		return &bounds, err
	}
	exact := region{p, make([]float64, len(p.Box))}
	bounds.Cases, bounds.Sums, err = proof.replay(ctx, exact, false)
	if err != nil {
		return nil, err
	}
	bounds.Error = errorsOf(bounds.Cases)
	bounds.RunCases, err = proof.runCases(ctx, bounds.Error)
	if err != nil {
		return nil, err
	}
	bounds.RunError = errorsOf(bounds.RunCases)
	return &bounds, nil
}

// pass is one replay, of the network in real arithmetic or as it runs.
type pass struct {
	*proof
	ctx     context.Context
	running bool
	ranges  *enclose.Ranges
	rules   map[formula.ID]form
	ports   map[formula.ID]*port // by wire
	bounded map[formula.ID]bool  // the ratios that have had their step

	profiles    map[formula.ID]profile // of the rests of some rules
	proportions map[formula.ID]form    // a scale as a multiple of another term; unlike a rule, it is never substituted
	profileWork int

	// neurons[l] holds the range of each value that layer l reads; it is unbounded until a group claims it.
	neurons [][]interval.Interval
	sums    [][]interval.Interval // as in Bounds
}

func (p *proof) replay(ctx context.Context, on region, running bool) (cases [][]Case, sums [][]interval.Interval, err error) {
	s := &pass{
		proof: p, ctx: ctx, running: running, ranges: enclose.BoxRanges(on.problem, p.graph),
		rules: map[formula.ID]form{}, ports: map[formula.ID]*port{}, bounded: map[formula.ID]bool{},
		profiles: map[formula.ID]profile{}, proportions: map[formula.ID]form{},
	}
	s.receiveInputs(on.gaps)
	for i, step := range p.steps {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		if err := s.infer(step, p.partitionsOf(p.witness.Steps[i])); err != nil {
			return nil, nil, fmt.Errorf("witness step %d (%.20s): %w", i+1, p.witness.Steps[i].Kind, err)
		}
	}
	cases, err = s.outputs()
	return cases, s.sums, err
}

// receiveInputs starts the wires, each within its gap of its input.
func (s *pass) receiveInputs(gaps []float64) {
	inputs := len(s.problem.Box)
	s.neurons = [][]interval.Interval{make([]interval.Interval, inputs)}
	for i, gap := range gaps {
		wire := s.terms[inputs+i]
		s.learn(wire, single(formula.ID(i)).plus(interval.Symmetric(gap)))
		s.learn(s.portIDs[wire], single(wire))
		s.ports[wire] = &port{first: i, weights: []float64{1}}
		s.neurons[0][i] = s.ranges.Of(wire)
	}
	for _, layer := range s.layers {
		unclaimed := interval.Unbounded(len(layer.Neurons))
		s.neurons, s.sums = append(s.neurons, unclaimed), append(s.sums, slices.Clone(unclaimed))
	}
}

// infer derives the facts of one step, on the partitions that it names.
func (s *pass) infer(step witness.Inference, by []*partition) error {
	switch step := step.(type) {
	case *witness.NeuronsStep:
		return s.group(step.Group, nth(by, 0))
	case *witness.SearchStep:
		return s.search(step, by)
	case *witness.RangeStep:
		return s.narrow(step)
	case *witness.AlgebraStep:
		return s.algebra(step)
	case *witness.IdentityStep:
		return s.identity(step)
	case *witness.CasesStep:
		return s.cases(step)
	case *witness.RatioStep:
		return s.ratio(step)
	case *witness.HomogeneousStep:
		return s.homogeneous(step, nth(by, 0))
	case *witness.ProductStep:
		return s.product(step, by)
	}
	return errors.New("this version does not know that kind of step")
}
