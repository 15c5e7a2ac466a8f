package structural

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// The lower pass turns terms into the nodes of a plan, from the outputs down to the inputs. Each term is first offered to the
// rewrite pass. Otherwise it is an input, a sum, a function of its base (lower_function.go), or an operation that joins
// several variables (lower_join.go, lower_product.go). Equal terms get one node.

// lowering is a plan in the making.
type lowering struct {
	*rewriter
	plan      plan
	lowered   map[formula.ID]*node
	products  map[[2]formula.ID]*node
	functions map[string]*function // by shape; all plans share them
	err       error
}

// lower gives a draft the plan of its strategy.
func (b *Builder) lower(ctx context.Context, d *draft) error {
	d.plan = b.planFor(ctx, d)
	if d.plan.err != nil {
		return d.plan.err
	}
	for _, n := range d.plan.outputs {
		if b.maxDepth > 0 && n.height > b.maxDepth {
			return unmet("the formula nests %d functions and products, and each takes a layer, so the structural method "+
				"cannot keep to Options.MaxDepth %d; allow at least %d", n.height, b.maxDepth, n.height)
		}
	}
	return nil
}

func unmet(format string, args ...any) error {
	return &driver.Unmet{Reason: fmt.Sprintf(format, args...)}
}

// planFor returns the plan of a draft's strategy. That is made once, and serves every later tolerance.
func (b *Builder) planFor(ctx context.Context, d *draft) *plan {
	for _, p := range slices.Backward(b.plans) { // a proved plan comes after its guess
		if p.decisions.follow(d.strategy) && (d.mayGuess || !p.guessed) {
			return p
		}
	}
	r := newRewriter(b.newRangeFinder(ctx, d.eps), d.strategy)
	r.mayGuess = d.mayGuess
	l := &lowering{
		rewriter: r, plan: plan{problem: r.problem, ranges: r.ranges},
		lowered: map[formula.ID]*node{}, products: map[[2]formula.ID]*node{}, functions: b.functions,
	}
	chains := r.respell(b.speller)
	var spelt []formula.ID
	for _, chain := range chains {
		spelt = append(spelt, chain[len(chain)-1])
	}
	r.survey(spelt)
	for _, id := range spelt {
		l.plan.outputs = append(l.plan.outputs, l.lower(id))
	}
	for o, chain := range chains {
		if l.err == nil && b.weightings != nil {
			l.tightenOutput(chain[len(chain)-1], b.weightings[o])
		}
		if l.err == nil {
			l.plan.outputs[o] = l.tie(chain, l.plan.outputs[o])
		}
	}
	l.plan.facts, l.plan.decisions, l.plan.guessed = r.facts, r.decisions, r.guessed
	l.plan.err = cmp.Or(ctx.Err(), l.err)
	if ctx.Err() == nil {
		b.plans = append(b.plans, &l.plan)
	}
	return &l.plan
}

// fail records why the plan cannot be finished, unless there is an earlier reason.
func (l *lowering) fail(err error) { l.err = cmp.Or(l.err, err) }

// lower returns the node that computes a term.
func (l *lowering) lower(id formula.ID) *node {
	n := l.lowered[id]
	if n != nil {
		return n
	}
	rewritten := l.rewrite(id)
	switch {
	case rewritten != nil:
		l.plan.rewrites = append(l.plan.rewrites, rewritten)
		n = l.equate(id, 1, l.lower(rewritten.to), rewritten.reason)
	case l.ctx.Err() != nil || l.err != nil:
		return l.plan.add(&node{kind: sumNode, term: id}) // any node will do, since the plan is thrown away
	case l.isHomogeneous(id):
		n = l.lowerHomogeneous(id)
	case l.isInput(id):
		n = l.plan.add(&node{kind: inputNode, term: id})
	case l.IsConstant(id) || l.IsLinear(id):
		n = l.lowerSum(id)
	case l.base(id) != id:
		n = l.lowerWithFloor(id)
		if n == nil {
			n = l.lowerFunction(id, l.base(id))
		}
	case !l.stepwise && l.isApart(id):
		n = l.lowerApart(id)
	default:
		n = l.lowerJoin(id)
	}
	l.lowered[id] = n
	return n
}

// lowerSum fuses the terms that are functions of one base into one block, and regroups the products.
func (l *lowering) lowerSum(id formula.ID) *node {
	offset, parts := l.flatten(id)
	sum := &node{kind: sumNode, term: id, offset: offset}
	add := func(n *node, weight float64) {
		sum.args, sum.weights = append(sum.args, n), append(sum.weights, weight)
	}
	var atoms []formula.ID
	var byBase grouping
	var products []part
	for _, part := range parts {
		atoms = append(atoms, part.term)
		switch base := l.base(part.term); {
		case part.weight == 0:
		case base != part.term:
			byBase.add(base, part)
		case l.isProduct(part.term) && l.joinJumps(part.term) == nil:
			products = append(products, part)
		default:
			add(l.lower(part.term), part.weight)
		}
	}
	for _, base := range byBase.keys {
		if group := byBase.parts[base]; len(group) == 1 {
			add(l.lower(group[0].term), group[0].weight)
		} else {
			add(l.lowerFunction(l.sum(0, group...), base), 1)
		}
	}
	for _, part := range l.regroup(products) {
		add(l.lower(part.term), part.weight)
	}
	if len(sum.args) == 1 && sum.args[0].term == id {
		return sum.args[0]
	}
	return l.addSum(sum, byAlgebra(atoms...))
}

// addSum adds a sum node, with the fact that its term equals that sum of its arguments' terms. The fact comes with only its reason set.
func (l *lowering) addSum(sum *node, f circuit.Fact) *node {
	f.Term, f.Weights, f.Offset = sum.term, sum.weights, sum.offset
	bound := interval.Point(sum.offset).Add(f.Aim)
	for k, arg := range sum.args {
		f.Terms = append(f.Terms, arg.term)
		bound = bound.Add(l.ranges.Of(arg.term).Scale(sum.weights[k]))
	}
	leaves := f.Over
	if f.Kind == witness.Search {
		leaves = nil // it expands nothing
	} else if leaves == nil && f.Kind == witness.Algebra {
		leaves = l.Cone([]formula.ID{sum.term}, nil)
	}
	for _, leaf := range leaves {
		l.tightenIfLoose(leaf, bound.Mag())
	}
	if !l.IsConstant(sum.term) {
		l.facts = append(l.facts, f)
		l.ranges.Narrow(sum.term, bound)
	}
	return l.plan.add(sum)
}

// equate returns the node of a term that equals weight times another node, for the given reason.
func (l *lowering) equate(id formula.ID, weight float64, other *node, reason circuit.Fact) *node {
	if other.term == id {
		return other
	}
	return l.addSum(&node{kind: sumNode, term: id, args: []*node{other}, weights: []float64{weight}}, reason)
}

func printNodes(d *draft, w io.Writer) {
	for _, n := range d.plan.nodes {
		fmt.Fprintf(w, "    n%d = %s", n.index, n.kind)
		for _, arg := range n.args {
			fmt.Fprintf(w, " n%d", arg.index)
		}
		span := d.plan.ranges.Of(n.term)
		fmt.Fprintf(w, ": %s, in [%.4g, %.4g]\n", d.plan.spell(n.term, spelledDepth), span.Lo+0, span.Hi) // +0 turns −0 into 0
	}
}
