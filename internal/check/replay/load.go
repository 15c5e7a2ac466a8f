package replay

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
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
	witness   *witness.Witness

	graph    *formula.Graph
	terms    []formula.ID
	portIDs  map[formula.ID]formula.ID // for each wire, the node of its port
	isPort   map[formula.ID]bool
	rank     []int
	curves   map[*witness.Wire]curve
	searched map[int]searched // by step; the second pass reuses what it can
}

func load(ctx context.Context, problem *formula.Problem, net *network.Network, w *witness.Witness) (*proof, error) {
	p := &proof{
		problem: problem, layers: net.Layers(), precision: net.Precision(), witness: w, graph: problem.Graph.Clone(),
		portIDs: map[formula.ID]formula.ID{}, isPort: map[formula.ID]bool{}, searched: map[int]searched{},
		curves: map[*witness.Wire]curve{},
	}
	if err := p.validate(); err != nil {
		return nil, fmt.Errorf("witness: %w", err)
	}
	for i := range problem.Box {
		p.terms = append(p.terms, formula.ID(i))
	}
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
	p.order()
	return p, nil
}

func (p *proof) newWire() formula.ID {
	wire, port := p.graph.Unknown(), p.graph.Unknown()
	p.portIDs[wire], p.isPort[port] = port, true
	return wire
}

func finite(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(x float64) bool { return !(math.Abs(x) <= math.MaxFloat64) })
}

func within(indices []int, count int) bool {
	return !slices.ContainsFunc(indices, func(i int) bool { return i < 0 || i >= count })
}

// maxVariables is the most terms that a search may range over.
const maxVariables = 200

func (p *proof) validate() error {
	w := p.witness
	terms := 2*len(p.problem.Box) + len(w.Terms)
	sound := func(f witness.Form) bool {
		return len(f.Terms) == len(f.Weights) && within(f.Terms, terms) && finite(f.Weights...) && finite(f.Offset)
	}
	if len(w.Outputs) != len(p.problem.Outputs) || slices.ContainsFunc(w.Outputs, func(f witness.Form) bool { return !sound(f) }) {
		return errors.New("its outputs are malformed")
	}
	for i, g := range w.Groups {
		n := len(g.Slopes)
		ok := g.Layer >= 0 && g.Layer < len(p.layers)-1 && g.First >= 0 && g.First <= len(p.layers[g.Layer].Neurons)-n &&
			len(g.Biases) == n && finite(g.Slopes...) && !slices.Contains(g.Slopes, 0) && finite(g.Biases...) && sound(g.Reads)
		for _, wire := range g.Wires {
			ok = ok && len(wire.Weights) == n && finite(wire.Weights...) && finite(wire.Linear, wire.Offset) && within([]int{wire.Term, wire.Curve}, terms)
		}
		if !ok {
			return fmt.Errorf("group %d is malformed, or does not fit the network", i+1)
		}
	}
	for i, s := range w.Steps {
		ok := within([]int{s.Term}, terms) && sound(s.Form) && within(s.Over, terms) && finite(s.Lo, s.Hi) &&
			finite(s.Span...) && (len(s.Span) == 0 || len(s.Span) == 2) && finite(s.Cuts...) && finite(slices.Concat(s.Grid...)...)
		for _, split := range s.Splits {
			ok = ok && len(split) >= 2 && within(split, terms)
		}
		switch s.Kind {
		case witness.Neurons:
			ok = ok && within([]int{s.Group}, len(w.Groups))
		case witness.Identity:
			ok = ok && (len(s.Over) == 1 || len(s.Over) == 2)
		case witness.Product:
			ok = ok && len(s.Over) == 4
		case witness.Search, witness.Range:
			ok = ok && len(s.Over) >= 1 && len(s.Over) <= maxVariables
		}
		if !ok {
			return fmt.Errorf("step %d is malformed", i+1)
		}
	}
	return nil
}

func (p *proof) ids(terms []int) []formula.ID {
	ids := make([]formula.ID, len(terms))
	for k, term := range terms {
		ids[k] = p.terms[term]
	}
	return ids
}

func (p *proof) enter(t *witness.Term) (formula.ID, error) {
	if !within(t.Args, len(p.terms)) {
		return 0, errors.New("it reads a term that does not come before it")
	}
	args := p.ids(t.Args)
	switch op, known := formula.OpNamed(t.Op); {
	case t.Op == "wire":
		return p.newWire(), nil
	case !known:
	case op.Arity() == len(args):
		return p.graph.Apply(op, args...), nil
	case op == formula.Sum && len(t.Weights) == len(args) && finite(t.Weights...) && finite(t.Offset):
		return p.graph.Sum(t.Offset, t.Weights, args), nil
	case op == formula.Number && ratio(t.Value) != nil:
		return p.graph.Number(ratio(t.Value)), nil
	case len(args) != 1:
	case op == formula.Power && ratio(t.Value) != nil:
		return p.graph.Power(args[0], ratio(t.Value)), nil
	case op == formula.Activation:
		f, err := sigma.Parse(t.Value)
		return p.graph.Activate(f, args[0]), err
	case op == formula.Curve && within([]int{t.Group}, len(p.witness.Groups)):
		if g := &p.witness.Groups[t.Group]; within([]int{t.Wire}, len(g.Wires)) {
			wire := &g.Wires[t.Wire]
			if p.curves[wire] == nil {
				p.curves[wire] = p.curveOf(g, wire)
			}
			return p.graph.Curve(p.curves[wire], args[0]), nil
		}
	}
	return 0, fmt.Errorf("the operation %.20q is unknown or malformed", t.Op)
}

func ratio(text string) *big.Rat {
	if len(text) > 20000 || strings.Trim(text, "-/0123456789") != "" {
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

// factors returns the nodes of a product step's two products.
func (p *proof) factors(step *witness.Step) (actual, ideal formula.ID) {
	over := p.ids(step.Over)
	return p.graph.Apply(formula.Mul, over[0], over[1]), p.graph.Apply(formula.Mul, over[2], over[3])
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
	for _, g := range p.witness.Groups {
		for _, wire := range g.Wires {
			if port, ok := p.portIDs[p.terms[wire.Term]]; ok {
				link(p.terms[wire.Term], p.terms[wire.Curve])
				for _, source := range p.ids(g.Reads.Terms) {
					link(port, p.portIDs[source])
				}
			}
		}
	}
	for i := range p.witness.Steps {
		switch step := &p.witness.Steps[i]; step.Kind {
		case witness.Search, witness.Algebra:
			link(p.terms[step.Term], p.ids(step.Form.Terms)...)
		case witness.Identity:
			link(p.terms[step.Term], p.terms[step.Over[0]])
		case witness.Product:
			link(p.factors(step))
		}
	}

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
