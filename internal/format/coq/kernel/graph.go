package kernel

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Op is a constructor of the library's type node.
type Op string

// The operations. See library/Graph.v.
const (
	Input     Op = "NInput"
	Pi        Op = "NPi"
	Algebraic Op = "NPolynomial"
	Exp       Op = "NApply Exp"
	Ln        Op = "NApply Ln"
	Sin       Op = "NApply Sin"
	Cos       Op = "NApply Cos"
	Atan      Op = "NApply Atan"
	Erf       Op = "NApply Erf"
	Pow       Op = "NPow"
	Max       Op = "NMax"
	Select    Op = "NSelect"
	OnCurve   Op = "NCurve"
	Ratio     Op = "NRatio"
	TimesLn   Op = "NTimesLn"
	Tail      Op = "NTail"
)

// Node is a real function of the point.
type Node struct {
	Op         Op
	Args       []ID
	Polynomial Polynomial // Algebraic: the node. OnCurve: its second value w.
	Curve      *Curve
	Apex       *big.Rat        // Ratio: its value where the divisor is 0
	Series     Series          // Tail, whose arguments are its knot and its variable
	Function   taylor.Function // TimesLn and Tail: the checker's form of it, in the last argument
}

// Reads returns the nodes that a node is made of.
func (n Node) Reads() []ID { return slices.Concat(n.Args, n.Polynomial.Variables()) }

// Graph is a list of nodes. The first are the inputs.
type Graph struct {
	Nodes []Node

	constant []bool
	index    map[string]ID
	curves   []*Curve
}

// NewGraph returns a graph that holds only the inputs.
func NewGraph(inputs int) *Graph {
	return &Graph{Nodes: slices.Repeat([]Node{{Op: Input}}, inputs), constant: make([]bool, inputs), index: map[string]ID{}}
}

// Fresh adds a node that no other term shares.
func (g *Graph) Fresh(n Node) ID {
	g.Nodes = append(g.Nodes, n)
	g.constant = append(g.constant, !slices.ContainsFunc(n.Reads(), func(a ID) bool { return !g.constant[a] }))
	return ID(len(g.Nodes) - 1)
}

// Add returns the node that is like the given one, and adds it if there is none.
func (g *Graph) Add(n Node) ID {
	key := n.text()
	if _, known := g.index[key]; !known {
		g.index[key] = g.Fresh(n)
	}
	return g.index[key]
}

// Apply is Add for an operation that has only arguments.
func (g *Graph) Apply(op Op, args ...ID) ID { return g.Add(Node{Op: op, Args: args}) }

// NodeOf is Add for a polynomial.
func (g *Graph) NodeOf(p Polynomial) ID { return g.Add(Node{Op: Algebraic, Polynomial: p}) }

// Term is NodeOf, but adds no node for a polynomial that is just one.
func (g *Graph) Term(p Polynomial) ID {
	if nodes := p.Variables(); len(nodes) == 1 && p.Equal(nodes[0].Var()) {
		return nodes[0]
	}
	return g.NodeOf(p)
}

// Copy returns the node with the same operation as n, on the copies of the nodes that it reads. An input is its own copy.
func (g *Graph) Copy(n ID, copies map[ID]ID) ID {
	node := g.Nodes[n]
	if node.Op == Input {
		return n
	}
	copied := Node{Op: node.Op, Curve: node.Curve, Apex: node.Apex}
	for _, arg := range node.Args {
		copied.Args = append(copied.Args, copies[arg])
	}
	for _, m := range node.Polynomial {
		product := Constant(m.Coefficient)
		for _, f := range m.Factors {
			product = product.Times(Factor{copies[f.Node], f.Odd, f.Exponent}.Polynomial())
		}
		copied.Polynomial = copied.Polynomial.Plus(product)
	}
	return g.Add(copied)
}

// Find is Add, if the graph holds that node.
func (g *Graph) Find(n Node) (ID, bool) {
	id, known := g.index[n.text()]
	return id, known
}

// IsConstant reports whether a node depends on no input.
func (g *Graph) IsConstant(n ID) bool { return g.constant[n] }

// Cone returns, in rising order, the roots and the nodes that they read, stopping at those that isLeaf accepts.
func (g *Graph) Cone(roots []ID, isLeaf func(ID) bool) (cone []ID) {
	seen := map[ID]bool{}
	for pending := slices.Clone(roots); len(pending) > 0; {
		n := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if seen[n] {
			continue
		}
		seen[n], cone = true, append(cone, n)
		if isLeaf == nil || !isLeaf(n) {
			pending = append(pending, g.Nodes[n].Reads()...)
		}
	}
	slices.Sort(cone)
	return cone
}

// Difference returns the node of a − b.
func (g *Graph) Difference(a, b ID) ID { return g.NodeOf(a.Var().Minus(b.Var())) }
