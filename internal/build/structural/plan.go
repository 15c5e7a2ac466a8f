package structural

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// plan is a formula rewritten as sums, one-variable functions and products of two, with the facts that tie it to the formula.
type plan struct {
	ctx       context.Context
	problem   *formula.Problem
	graph     *formula.Graph
	ranges    *enclose.Ranges
	strategy  strategy
	changed   bool    // the strategy has rewritten something
	tolerance float64 // for a power whose base must be kept off 0

	nodes   []*node // each after those that it reads
	outputs []*node
	facts   []circuit.Fact
	err     error
	visited int // see maxVisited

	lowered   map[formula.ID]*node
	products  map[[2]formula.ID]*node
	bases     map[formula.ID]formula.ID
	seen      map[formula.ID]interval.Interval // the values met by each term's range search
	rewritten map[formula.ID]bool              // the strategy is done with the term
	atomsOf   map[formula.ID][]formula.ID
	settled   map[formula.ID]bool // the search ended before its work ran out
	degrees   map[formula.ID]int
	functions map[string]*function
	searches  map[rangeSearch]enclose.Found // shared by all plans
}

// strategy is a way of rewriting the formula.
type strategy int

const (
	fused       strategy = iota // a term of one variable is always one block
	separated                   // the same, once products and exponentials are split by variable
	logarithmic                 // the same, with products of positive factors taken through their logarithms
	logSums                     // the same for positive sums too: log(a+b) = log a + softplus(log b − log a)
	ridged                      // the same as fused, with polynomials in several variables as sums of ridges
	stepwise                    // each operation is its own block
)

type nodeKind int

const (
	inputNode nodeKind = iota
	sumNode
	functionNode
	productNode
)

// node computes one term.
type node struct {
	kind     nodeKind
	index    int
	term     formula.ID
	args     []*node
	weights  []float64 // of a sum
	offset   float64
	function *function
	height   int // the most functions and products on a path that ends here
}

func (b *Builder) newPlan(ctx context.Context, how strategy, tolerance float64) (*plan, error) {
	p := b.emptyPlan(ctx, how, tolerance)
	for _, id := range b.problem.Outputs {
		p.outputs = append(p.outputs, p.lower(id))
	}
	return p, cmp.Or(ctx.Err(), p.err)
}

func (b *Builder) emptyPlan(ctx context.Context, how strategy, tolerance float64) *plan {
	problem := b.problem
	p := &plan{
		ctx: ctx, problem: problem, graph: problem.Graph.Clone(), strategy: how, tolerance: tolerance, searches: b.searches,
		lowered: map[formula.ID]*node{}, products: map[[2]formula.ID]*node{}, bases: map[formula.ID]formula.ID{},
		seen: map[formula.ID]interval.Interval{}, rewritten: map[formula.ID]bool{}, atomsOf: map[formula.ID][]formula.ID{}, settled: map[formula.ID]bool{},
		degrees: map[formula.ID]int{}, functions: map[string]*function{},
	}
	p.ranges = enclose.BoxRanges(problem, p.graph)
	return p
}

func (p *plan) add(n *node) *node {
	for _, arg := range n.args {
		n.height = max(n.height, arg.height)
	}
	if n.kind == functionNode || n.kind == productNode {
		n.height++
	}
	n.index, p.nodes = len(p.nodes), append(p.nodes, n)
	return n
}

// base returns the innermost term of which id is a function: id itself if it joins several variables.
func (p *plan) base(id formula.ID) formula.ID {
	base, ok := p.bases[id]
	if ok {
		return base
	}
	n := p.graph.Nodes[id]
	varying := slices.DeleteFunc(slices.Clone(n.Args), func(arg formula.ID) bool { return p.graph.Nodes[arg].Constant })
	switch base = id; {
	case len(varying) == 0 || p.strategy == stepwise && (len(varying) > 1 || p.wholePower(id) > 2):
	case p.readsLogOnly(id):
	case p.strategy == stepwise && !p.graph.IsLinear(id):
		base = varying[0]
	case !slices.ContainsFunc(varying, func(arg formula.ID) bool { return p.base(arg) != p.base(varying[0]) }):
		base = p.base(varying[0])
	}
	p.bases[id] = base
	return base
}

// wholePower returns n if the term is an n-th power for a small whole n > 0, and otherwise 0.
func (p *plan) wholePower(id formula.ID) int {
	if node := p.graph.Nodes[id]; node.Op == formula.Power {
		if n, ok := formula.SmallInteger(node.Value); ok && n > 0 && n <= 32 {
			return n
		}
	}
	return 0
}

// part is one term of a sum.
type part struct {
	term   formula.ID
	weight float64
}

// flatten writes a term as a constant plus multiples of terms that are not linear.
func (p *plan) flatten(id formula.ID) (offset float64, parts []part) {
	weights, sizes := map[formula.ID]float64{id: 1}, map[formula.ID]float64{id: 1}
	// A node comes after its arguments, so taking the last first gathers each one's whole weight.
	for pending := []formula.ID{id}; len(pending) > 0; {
		top := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		switch weight := weights[top]; {
		case p.graph.Nodes[top].Constant:
			offset += weight * p.ranges.Of(top).Mid()
		case p.graph.IsLinear(top):
			constant, terms := p.ranges.Linear(top)
			offset += weight * constant.Mid()
			for _, term := range terms {
				if at, found := slices.BinarySearch(pending, term.ID); !found {
					pending = slices.Insert(pending, at, term.ID)
				}
				weights[term.ID] += weight * term.Weight.Mid()
				sizes[term.ID] += math.Abs(weight * term.Weight.Mid())
			}
		case math.Abs(weight) > 1e-15*sizes[top]:
			parts = append(parts, part{top, weight})
		default:
			parts = append(parts, part{top, 0})
		}
	}
	slices.Reverse(parts)
	return offset, parts
}

func (p *plan) sum(offset float64, parts []part) formula.ID {
	var weights []float64
	var terms []formula.ID
	for _, part := range parts {
		weights, terms = append(weights, part.weight), append(terms, part.term)
	}
	return p.graph.Sum(offset, weights, terms)
}

// lower returns the node that computes a term.
func (p *plan) lower(id formula.ID) *node {
	n := p.lowered[id]
	if n == nil && (p.strategy == separated || p.strategy.takesLogs()) {
		n = p.lowerByLogs(id)
	}
	if n == nil && p.strategy == separated {
		n = p.lowerSeparated(id)
	}
	if n == nil && p.strategy == ridged {
		n = p.lowerRidged(id)
	}
	switch {
	case n != nil:
	case p.ctx.Err() != nil || p.err != nil:
		return p.add(&node{kind: sumNode, term: id})
	case p.graph.Nodes[id].Op == formula.Input:
		n = p.add(&node{kind: inputNode, term: id})
	case p.graph.Nodes[id].Constant || p.graph.IsLinear(id):
		n = p.lowerSum(id)
	case p.base(id) != id:
		n = p.lowerFunction(id, p.base(id))
	default:
		n = p.lowerJoin(id)
	}
	p.lowered[id] = n
	return n
}

// lowerSum fuses the terms that are functions of one base into one block, and regroups the products.
func (p *plan) lowerSum(id formula.ID) *node {
	offset, parts := p.flatten(id)
	var atoms, bases []formula.ID
	var products []part
	sum, byBase := &node{kind: sumNode, term: id, offset: offset}, map[formula.ID][]part{}
	add := func(n *node, weight float64) {
		sum.args, sum.weights = append(sum.args, n), append(sum.weights, weight)
	}
	for _, part := range parts {
		atoms = append(atoms, part.term)
		switch base := p.base(part.term); {
		case part.weight == 0:
		case base != part.term:
			if byBase[base] == nil {
				bases = append(bases, base)
			}
			byBase[base] = append(byBase[base], part)
		case p.isProduct(part.term):
			products = append(products, part)
		default:
			add(p.lower(part.term), part.weight)
		}
	}
	for _, base := range bases {
		if group := byBase[base]; len(group) == 1 {
			add(p.lower(group[0].term), group[0].weight)
		} else {
			add(p.lowerFunction(p.sum(0, group), base), 1)
		}
	}
	for _, part := range p.regroup(products) {
		add(p.lower(part.term), part.weight)
	}
	if len(sum.args) == 1 && sum.args[0].term == id {
		return sum.args[0]
	}
	return p.rename(sum, circuit.Fact{Kind: witness.Algebra, Over: atoms})
}

// rename adds a sum node, with the fact that its term equals that sum of its arguments' terms.
func (p *plan) rename(sum *node, f circuit.Fact) *node {
	f.Term, f.Weights, f.Offset = sum.term, sum.weights, sum.offset
	bound := interval.Point(sum.offset).Add(f.Aim)
	for k, arg := range sum.args {
		f.Terms, bound = append(f.Terms, arg.term), bound.Add(p.ranges.Of(arg.term).Scale(sum.weights[k]))
	}
	leaves := f.Over
	if leaves == nil && f.Kind == witness.Algebra {
		leaves = p.graph.Cone([]formula.ID{sum.term}, nil)
	}
	for _, leaf := range leaves {
		p.tame(leaf, bound.Mag())
	}
	if !p.graph.Nodes[sum.term].Constant {
		p.facts = append(p.facts, f)
		p.ranges.Narrow(sum.term, bound)
	}
	return p.add(sum)
}

// as adds the node of a term that equals weight times another node, by the given kind of fact.
func (p *plan) as(id formula.ID, weight float64, other *node, f circuit.Fact) *node {
	if other.term == id {
		return other
	}
	return p.rename(&node{kind: sumNode, term: id, args: []*node{other}, weights: []float64{weight}}, f)
}
