package structural

import (
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// plan is a formula as a list of nodes: sums, functions of one node, and products and perspectives of two. It holds no neurons yet.
type plan struct {
	problem *formula.Problem // its graph has the terms that rewriting and lowering added
	ranges  *enclose.Ranges
	nodes   []*node // each after those that it reads
	outputs []*node
	gains   []*circuit.Table // of each output's error, under relative tolerances; made in the first draft
	facts   []circuit.Fact   // the steps of the witness that tie the nodes to the formula, and prove their ranges

	rewrites  []*rewrite
	spellings []formula.ID // the new terms that are not plainly defined
	decisions decisions
	guessed   bool  // some ranges are only sampled, so it cannot be proved
	err       error // why it could not be finished
}

type nodeKind string

const (
	inputNode    nodeKind = "input"
	sumNode      nodeKind = "sum"
	functionNode nodeKind = "function"
	productNode  nodeKind = "product"
	// A perspective of two nodes s and w ≥ 0 is w times a function of s/w.
	perspectiveNode nodeKind = "perspective"
)

// node computes one term.
type node struct {
	kind     nodeKind
	index    int
	term     formula.ID
	args     []*node
	weights  []float64 // of a sum
	offset   float64
	function *function // of a function node; of a perspective, that of its ratio
	isSquare bool      // the function is t²
	height   int       // the most nodes that take neurons on a path that ends here

	partitions [3]*partition // see partitionFor
}

// needsBlock reports whether the node takes neurons.
func (n *node) needsBlock() bool { return n.kind != inputNode && n.kind != sumNode }

func (p *plan) add(n *node) *node {
	for _, arg := range n.args {
		n.height = max(n.height, arg.height)
	}
	if n.needsBlock() {
		n.height++
	}
	n.index = len(p.nodes)
	p.nodes = append(p.nodes, n)
	return n
}

// blocks counts the nodes that take neurons.
func (p *plan) blocks() (count int) {
	for _, n := range p.nodes {
		if n.needsBlock() {
			count++
		}
	}
	return count
}

func (p *plan) hasPerspective() bool {
	return slices.ContainsFunc(p.nodes, func(n *node) bool { return n.kind == perspectiveNode })
}

// scaleOf returns the range of a perspective's w, or 1 for any other node.
func (p *plan) scaleOf(n *node) interval.Interval {
	if n.kind != perspectiveNode {
		return interval.One
	}
	return p.ranges.Of(n.args[1].term).Max(interval.Interval{})
}

// spell writes a term for a reader. One that the builder made has no text, so it is written out, down to the given depth.
func (p *plan) spell(id formula.ID, depth int) string {
	n := p.problem.Graph.Nodes[id]
	if n.Span != (formula.Span{}) || n.Constant || n.Args == nil || depth == 0 {
		return p.problem.Describe(id)
	}
	var args []string
	for k, arg := range n.Args {
		args = append(args, p.spell(arg, depth-1))
		if n.Weights != nil {
			args[k] = fmt.Sprintf("%.4g·(%s)", n.Weights[k], args[k])
		}
	}
	if n.Offset != 0 {
		args = append(args, fmt.Sprintf("%.4g", n.Offset))
	}
	if n.Value != nil {
		args = append(args, n.Value.RatString())
	}
	return fmt.Sprintf("%v(%s)", n.Op, strings.Join(args, ", "))
}

// spelledDepth keeps a printed term short, however much of it is shared.
const spelledDepth = 4
