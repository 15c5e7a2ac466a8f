package replay

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// proof is a witness whose numbers are finite and whose references are in range, with its terms entered
// in a copy of the formula's graph. Equal terms share a node there, which is what ties the two together.
type proof struct {
	problem   *formula.Problem
	layers    []network.Layer
	precision network.Precision
	run       rounding.Run
	witness   *witness.Witness
	steps     []witness.Inference

	graph    *formula.Graph
	region   *enclose.Region           // of the whole problem, since a search of one pass may serve another
	plain    *enclose.Ranges           // which no step narrows, so that a proof by cases does not depend on the steps before it
	terms    []formula.ID              // the node of each of the witness's terms
	portIDs  map[formula.ID]formula.ID // for each wire, the node of its port
	isPort   map[formula.ID]bool
	ratios   map[formula.ID]quotient // for each ratio, what it is the ratio of
	rank     []int                   // of each node: see order
	curves   map[*witness.Wire]curve
	searched map[*witness.Bisection]searched // so that a later pass can reuse what it can

	partitions  []*partition
	partitioned map[formula.ID]bool // their terms
}

type quotient struct{ s, w formula.ID }

func load(ctx context.Context, problem *formula.Problem, net *network.Network, w *witness.Witness) (*proof, error) {
	run, err := rounding.Of(net)
	if err != nil {
		return nil, err
	}
	p := &proof{
		problem: problem, layers: run.Layers(), run: run, precision: net.Precision(), witness: w, graph: problem.Graph.Clone(),
		portIDs: map[formula.ID]formula.ID{}, isPort: map[formula.ID]bool{}, searched: map[*witness.Bisection]searched{},
		curves: map[*witness.Wire]curve{}, ratios: map[formula.ID]quotient{}, partitioned: map[formula.ID]bool{},
	}
	if err := p.validate(net.Widths()[1:len(p.layers)]); err != nil {
		return nil, fmt.Errorf("witness: %w", err)
	}
	p.terms = problem.InputIDs()
	for range problem.Box {
		p.terms = append(p.terms, p.newWire())
	}
	for k := range w.Terms {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		id, err := p.enter(&w.Terms[k])
		if err != nil {
			return nil, fmt.Errorf("witness term %d: %w", len(p.terms), err)
		}
		p.terms = append(p.terms, id)
	}
	if err := domain.CheckAdded(ctx, problem.WithGraph(p.graph), p.terms); err != nil {
		// This is no fault of the user's formula, so its type is not passed on.
		return nil, errors.Join(ctx.Err(), fmt.Errorf("witness: %v", err))
	}
	for _, named := range w.Partitions {
		p.partitions = append(p.partitions, &partition{p.terms[named.Term], named.Cuts})
		p.partitioned[p.terms[named.Term]] = true
	}
	p.order()
	p.region = enclose.NewRegion(problem, p.graph)
	return p, nil
}

func (p *proof) partitionsOf(step witness.Step) (by []*partition) {
	for _, k := range step.By {
		by = append(by, p.partitions[k])
	}
	return by
}

func (p *proof) newWire() formula.ID {
	wire, port := p.graph.Unknown(), p.graph.Unknown()
	p.portIDs[wire], p.isPort[port] = port, true
	return wire
}

func finite(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
}

// within reports whether every index is that of one of count items.
func within(count int, indices ...int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= count })
}

// validate checks the shape of all but the terms, which enter checks, and types the steps.
// A step's numbers must be finite and in range even in a field that its kind does not use.
func (p *proof) validate(hiddenWidths []int) error {
	w := p.witness
	terms := 2*len(p.problem.Box) + len(w.Terms)
	malformed := func(f witness.Form) bool {
		return len(f.Terms) != len(f.Weights) || !within(terms, f.Terms...) || !finite(f.Weights...) || !finite(f.Offset)
	}
	if len(w.Outputs) != len(p.problem.Outputs) || slices.ContainsFunc(w.Outputs, malformed) {
		return errors.New("its outputs are malformed")
	}
	for i, g := range w.Groups {
		ok := g.Fits(hiddenWidths) && finite(g.Slopes...) && !slices.Contains(g.Slopes, 0) && finite(g.Biases...) && !malformed(g.Reads)
		for _, wire := range g.Wires {
			ok = ok && finite(wire.Weights...) && finite(wire.Linear, wire.Offset) && within(terms, wire.Term, wire.Curve)
		}
		if scaled := g.Perspective; ok && scaled != nil {
			hinged := sigma.Func(p.layers[g.Layer].Activation).Hinges() != nil
			ok = hinged && finite(scaled.Break) && within(terms, scaled.Ratio, scaled.Scale) && !malformed(scaled.Reads)
		}
		if !ok {
			return fmt.Errorf("group %d is malformed, or does not fit the network", i+1)
		}
	}
	for i, s := range w.Steps {
		step := s.Typed()
		ok := step != nil && within(terms, s.Term) && within(terms, s.Over...) && !malformed(s.Form) &&
			finite(s.Lo, s.Hi) && finite(s.Span...) && finite(s.Cuts...) && finite(slices.Concat(s.Grid...)...) &&
			(len(s.Span) == 0 || len(s.Span) == 2) && (s.Kind != witness.Neurons || within(len(w.Groups), s.Group))
		for _, split := range s.Splits {
			ok = ok && len(split) >= 2 && within(terms, split...)
		}
		if !ok {
			return fmt.Errorf("step %d is malformed", i+1)
		}
		p.steps = append(p.steps, step)
	}
	return p.validatePartitions(terms)
}

// These limit memory: the intervals that the profiles of one pass hold, and the cases of all outputs together.
const maxProfileCells, maxCases = 20_000_000, 2_000_000

// validatePartitions checks the partitions, and the steps' use of them.
func (p *proof) validatePartitions(terms int) error {
	w := p.witness
	for i, named := range w.Partitions {
		if !within(terms, named.Term) || len(named.Cuts) > witness.MaxCuts || !finite(named.Cuts...) || !slices.IsSorted(named.Cuts) {
			return fmt.Errorf("partition %d is malformed", i+1)
		}
	}
	for i, c := range w.Comparisons {
		if len(w.Comparisons) != len(w.Outputs) || !within(len(w.Partitions), c.By) || !finite(c.Excess) {
			return fmt.Errorf("comparison %d is malformed, or there is not one for each output", i+1)
		}
	}
	cells := 0
	for i, s := range w.Steps {
		if !within(len(w.Partitions), s.By...) || !finite(s.Room...) {
			return fmt.Errorf("step %d is malformed", i+1)
		}
		if len(s.By) == 0 {
			continue
		}
		profiles := 1
		if s.Kind == witness.Neurons {
			profiles += len(w.Groups[s.Group].Wires)
		}
		cells += profiles * len(w.Partitions[s.By[0]].Cuts)
	}
	if cells > maxProfileCells || p.cases() > maxCases {
		return errors.New("its error profiles have too many cells")
	}
	return nil
}

// cases counts those that one pass gives, over all outputs.
func (p *proof) cases() int {
	count := len(p.witness.Outputs)
	for _, c := range p.witness.Comparisons {
		count += len(p.witness.Partitions[c.By].Cuts)
	}
	return count
}

func (p *proof) ids(terms []int) []formula.ID {
	ids := make([]formula.ID, len(terms))
	for k, term := range terms {
		ids[k] = p.terms[term]
	}
	return ids
}

// enter adds one of the witness's terms to the graph.
func (p *proof) enter(t *witness.Term) (formula.ID, error) {
	if !within(len(p.terms), t.Args...) {
		return 0, errors.New("it reads a term that does not come before it")
	}
	args := p.ids(t.Args)
	switch op, known := formula.OpNamed(t.Op); {
	case t.Op == "wire":
		return p.newWire(), nil
	case t.Op == "ratio" && len(args) == 2:
		tau := p.graph.Unknown()
		p.ratios[tau] = quotient{args[0], args[1]}
		return tau, nil
	case !known:
	case op.Arity() == len(args):
		return p.graph.Apply(op, args...), nil
	case op == formula.Sum && len(t.Weights) == len(args) && finite(t.Weights...) && finite(t.Offset):
		return p.graph.Sum(t.Offset, t.Weights, args), nil
	case op == formula.Number && fraction(t.Value) != nil:
		return p.graph.Number(fraction(t.Value)), nil
	case len(args) != 1:
	case op == formula.Power && fraction(t.Value) != nil:
		return p.graph.Power(args[0], fraction(t.Value)), nil
	case op == formula.Activation:
		f, err := sigma.Parse(t.Value)
		return p.graph.Activate(f, args[0]), err
	case op == formula.Limit:
		if f, ok := formula.ParseRemovable(t.Value, fraction); ok {
			return p.graph.Limit(f, args[0]), nil
		}
	case op == formula.Curve && within(len(p.witness.Groups), t.Group):
		if g := &p.witness.Groups[t.Group]; within(len(g.Wires), t.Wire) {
			wire := &g.Wires[t.Wire]
			if p.curves[wire] == nil {
				p.curves[wire] = p.curveOf(g, wire)
			}
			return p.graph.Curve(p.curves[wire], args[0]), nil
		}
	}
	return 0, fmt.Errorf("the operation %.20q is unknown or malformed", t.Op)
}

// fraction reads p/q, or returns nil. It takes no exponent, with which a short text could spell a huge number.
func fraction(text string) *big.Rat {
	const maxLength = 20_000 // several times that of any number in a formula
	if len(text) > maxLength || strings.Trim(text, "-/0123456789") != "" {
		return nil
	}
	value, _ := new(big.Rat).SetString(text)
	return value
}

func (p *proof) form(f witness.Form) form {
	result := form{rest: interval.Point(f.Offset)}
	for k, term := range f.Terms {
		result.terms = append(result.terms, enclose.Term{ID: p.terms[term], Weight: interval.Point(f.Weights[k])})
	}
	return result
}

// productOf returns the node of the product of two terms.
func (p *proof) productOf(factors [2]int) formula.ID {
	return p.graph.Apply(formula.Mul, p.ids(factors[:])...)
}

// order ranks the nodes so that every rule that the witness can give leads to lower ranks.
// Only tightness depends on it: reduce never follows a rule upwards.
func (p *proof) order() {
	leads := map[formula.ID][]formula.ID{}
	link := func(from formula.ID, to ...formula.ID) { leads[from] = append(leads[from], to...) }
	inputs := len(p.problem.Box)
	for i := range inputs {
		link(p.terms[inputs+i], formula.ID(i))
	}
	for wire, port := range p.portIDs {
		link(port, wire)
	}
	for _, tau := range slices.Sorted(maps.Keys(p.ratios)) {
		link(p.graph.Apply(formula.Mul, p.ratios[tau].w, tau), p.ratios[tau].s)
	}
	for _, g := range p.witness.Groups {
		if scaled := g.Perspective; scaled != nil {
			link(p.productOf([2]int{scaled.Scale, scaled.Ratio})) // this only gives the node a rank
		}
		for _, wire := range g.Wires {
			if port, ok := p.portIDs[p.terms[wire.Term]]; ok {
				meant, reads := p.terms[wire.Curve], g.Reads.Terms
				if scaled := g.Perspective; scaled != nil {
					meant = p.productOf([2]int{scaled.Scale, wire.Curve})
					reads = slices.Concat(reads, scaled.Reads.Terms)
				}
				link(p.terms[wire.Term], meant)
				for _, source := range p.ids(reads) {
					link(port, p.portIDs[source])
				}
			}
		}
	}
	for _, step := range p.steps {
		switch step := step.(type) {
		case *witness.SearchStep:
			link(p.terms[step.Term], p.ids(step.Form.Terms)...)
		case *witness.HomogeneousStep:
			link(p.terms[step.Term], p.ids(step.Form.Terms)...)
		case *witness.AlgebraStep:
			link(p.terms[step.Term], p.ids(step.Form.Terms)...)
		case *witness.IdentityStep:
			link(p.terms[step.Term], p.terms[step.Equal])
		case *witness.CasesStep:
			link(p.terms[step.Term], p.terms[step.Equal])
		case *witness.ProductStep:
			link(p.productOf(step.Computed), p.productOf(step.Meant))
		}
	}

	// A depth-first search numbers each node after all that it leads to. The mark −1 breaks a cycle.
	p.rank = make([]int, len(p.graph.Nodes))
	next := 0
	var visit func(id formula.ID)
	visit = func(id formula.ID) {
		if p.rank[id] != 0 {
			return
		}
		p.rank[id] = -1
		if p.graph.IsLinear(id) {
			link(id, p.graph.Nodes[id].Args...)
		}
		for _, lower := range leads[id] {
			visit(lower)
		}
		next++
		p.rank[id] = next
	}
	for id := range p.graph.Nodes {
		visit(formula.ID(id))
	}
}
