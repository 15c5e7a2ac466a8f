// Package formula turns the text of a formula and its box into a graph of shared terms.
package formula

import (
	"encoding/binary"
	"maps"
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
)

// ID names a node of a Graph. A node's arguments have smaller IDs than the node.
type ID int

// Node is one term. Equal terms share one node.
type Node struct {
	Op   Op
	Args []ID

	Input      int             // Input: its place in the box
	Value      *big.Rat        // Number: its exact value. Power: the exponent.
	Weights    []float64       // Sum: one for each argument
	Offset     float64         // Sum: the constant
	Activation sigma.Func      // Activation
	Curve      taylor.Function // Curve
	Removable  Removable       // Limit

	Constant bool // the term depends on no input and no unknown
	MayJump  bool // the term is a Select, or reads one
	Span     Span // where the term first stands in the text; zero for a term added later
}

// Span is a stretch of the formula's text, in bytes.
type Span struct{ Start, End int }

// Graph is a set of terms. Nodes 0 to d−1 are the d inputs, in box order.
type Graph struct {
	Nodes []Node
	index map[string]ID

	exactBits int // in all the numbers that were asked for, repeats included
}

// NewGraph returns a graph that holds only the inputs.
func NewGraph(inputs int) *Graph {
	g := &Graph{index: map[string]ID{}}
	for i := range inputs {
		g.Nodes = append(g.Nodes, Node{Op: Input, Input: i})
	}
	return g
}

// Clone returns a graph with the same IDs, which can grow without changing g.
func (g *Graph) Clone() *Graph {
	return &Graph{Nodes: slices.Clone(g.Nodes), index: maps.Clone(g.index)}
}

// Number returns the node of an exact constant.
func (g *Graph) Number(value *big.Rat) ID {
	g.exactBits += BitLen(value)
	return g.intern(Node{Op: Number, Value: value})
}

// BitLen returns the bits in the numerators and denominators of some fractions, all together.
func BitLen(fractions ...*big.Rat) (bits int) {
	for _, r := range fractions {
		bits += r.Num().BitLen() + r.Denom().BitLen()
	}
	return bits
}

// Integer returns the node of a whole number.
func (g *Graph) Integer(n int64) ID { return g.Number(big.NewRat(n, 1)) }

// Power returns base^exponent for a rational exponent.
func (g *Graph) Power(base ID, exponent *big.Rat) ID {
	g.exactBits += BitLen(exponent)
	return g.intern(Node{Op: Power, Args: []ID{base}, Value: exponent})
}

// Sum returns offset + Σ weights[k]·args[k]. The numbers must be finite.
func (g *Graph) Sum(offset float64, weights []float64, args []ID) ID {
	if len(args) == 1 && weights[0] == 1 && offset == 0 {
		return args[0]
	}
	return g.intern(Node{Op: Sum, Args: slices.Clone(args), Weights: slices.Clone(weights), Offset: offset})
}

// Activate returns σ(arg).
func (g *Graph) Activate(f sigma.Func, arg ID) ID {
	return g.intern(Node{Op: Activation, Args: []ID{arg}, Activation: f})
}

// Curve returns a new node for f(arg), where f is defined on all reals.
func (g *Graph) Curve(f taylor.Function, arg ID) ID {
	g.Nodes = append(g.Nodes, Node{Op: Curve, Args: []ID{arg}, Curve: f, Constant: g.Nodes[arg].Constant, MayJump: g.Nodes[arg].MayJump})
	return ID(len(g.Nodes) - 1)
}

// Unknown returns a new node for a quantity that has no formula.
func (g *Graph) Unknown() ID {
	g.Nodes = append(g.Nodes, Node{Op: Unknown})
	return ID(len(g.Nodes) - 1)
}

// Apply returns op(args...), for an op that needs nothing but op.Arity() arguments.
// Arithmetic on numbers is done at once, exactly; t·t becomes t², and a rational exponent a Power.
// A Select whose margin is a number becomes the branch that it takes.
func (g *Graph) Apply(op Op, args ...ID) ID {
	if value := g.fold(op, args); value != nil {
		return g.Number(value)
	}
	switch {
	case op == Select && g.Nodes[args[0]].Op == Number:
		if g.Nodes[args[0]].Value.Sign() > 0 {
			return args[1]
		}
		return args[2]
	case op == Mul && args[0] == args[1]:
		return g.Power(args[0], big.NewRat(2, 1))
	case op == Pow && g.Nodes[args[1]].Op == Number:
		return g.Power(args[0], g.Nodes[args[1]].Value)
	}
	return g.intern(Node{Op: op, Args: slices.Clone(args)})
}

// Rebuild returns a node's operation on other arguments. The node must have some.
func (g *Graph) Rebuild(n Node, args ...ID) ID {
	if n.Op.Arity() == len(args) {
		return g.Apply(n.Op, args...)
	}
	return g.withArgs(n, slices.Clone(args))
}

// maxFoldBits keeps a tower of powers from growing an enormous number.
const maxFoldBits = 1 << 13

// fold returns the exact value of op on numbers, or nil.
func (g *Graph) fold(op Op, args []ID) *big.Rat {
	var v [3]*big.Rat
	bits := 0
	for k, arg := range args {
		if g.Nodes[arg].Op != Number {
			return nil
		}
		v[k] = g.Nodes[arg].Value
		bits += BitLen(v[k])
	}
	if bits > maxFoldBits {
		return nil
	}
	z := new(big.Rat)
	switch op {
	case Neg:
		return z.Neg(v[0])
	case Add:
		return z.Add(v[0], v[1])
	case Sub:
		return z.Sub(v[0], v[1])
	case Mul:
		return z.Mul(v[0], v[1])
	case Div:
		if v[1].Sign() != 0 {
			return z.Quo(v[0], v[1])
		}
	case Pow:
		n, ok := SmallInteger(v[1])
		if !ok || v[0].Sign() == 0 || max(n, -n) > maxFoldBits/bits {
			return nil
		}
		e := big.NewInt(int64(max(n, -n)))
		z.SetFrac(new(big.Int).Exp(v[0].Num(), e, nil), new(big.Int).Exp(v[0].Denom(), e, nil))
		if n < 0 {
			z.Inv(z)
		}
		return z
	}
	return nil
}

// SmallInteger returns r if it is a whole number below 2³⁰ in size.
func SmallInteger(r *big.Rat) (int, bool) {
	if !r.IsInt() || r.Num().BitLen() > 30 {
		return 0, false
	}
	return int(r.Num().Int64()), true
}

// Reciprocal returns b⁻¹.
func (g *Graph) Reciprocal(b ID) ID { return g.Power(b, big.NewRat(-1, 1)) }

// FindReciprocal is Reciprocal, if the graph holds that term.
func (g *Graph) FindReciprocal(b ID) (ID, bool) {
	return g.find(Node{Op: Power, Args: []ID{b}, Value: big.NewRat(-1, 1)})
}

// Excess returns max(a−b, 0).
func (g *Graph) Excess(a, b ID) ID { return g.Apply(Max, g.Apply(Sub, a, b), g.Integer(0)) }

// FindExcess is Excess, if the graph holds that term.
func (g *Graph) FindExcess(a, b ID) (ID, bool) {
	gap, hasGap := g.find(Node{Op: Sub, Args: []ID{a, b}})
	zero, hasZero := g.find(Node{Op: Number, Value: new(big.Rat)})
	excess, ok := g.find(Node{Op: Max, Args: []ID{gap, zero}})
	return excess, hasGap && hasZero && ok
}

func (g *Graph) find(n Node) (ID, bool) {
	id, ok := g.index[n.key()]
	return id, ok
}

func (g *Graph) intern(n Node) ID {
	key := n.key()
	if id, ok := g.index[key]; ok {
		return id
	}
	n.Constant = !slices.ContainsFunc(n.Args, func(arg ID) bool { return !g.Nodes[arg].Constant })
	n.MayJump = n.Op == Select || slices.ContainsFunc(n.Args, func(arg ID) bool { return g.Nodes[arg].MayJump })
	g.Nodes = append(g.Nodes, n)
	g.index[key] = ID(len(g.Nodes) - 1)
	return ID(len(g.Nodes) - 1)
}

func (n Node) key() string {
	key := []byte{byte(n.Op)}
	key = binary.AppendUvarint(key, uint64(len(n.Args)))
	args := n.Args
	if (n.Op == Add || n.Op == Mul) && args[0] > args[1] {
		args = []ID{args[1], args[0]} // either order is the same term
	}
	for _, arg := range args {
		key = binary.AppendUvarint(key, uint64(arg))
	}
	switch n.Op {
	case Number, Power:
		key = append(key, n.Value.RatString()...)
	case Sum:
		key = binary.LittleEndian.AppendUint64(key, math.Float64bits(n.Offset))
		for _, w := range n.Weights {
			key = binary.LittleEndian.AppendUint64(key, math.Float64bits(w))
		}
	case Activation:
		key = append(key, n.Activation.String()...)
	case Limit:
		key = append(key, n.Removable.String()...)
	}
	return string(key)
}

// Cone returns, in rising order, the roots and the nodes that they read, stopping at the leaves.
func (g *Graph) Cone(roots, leaves []ID) []ID {
	seen := map[ID]bool{}
	stop := make(map[ID]bool, len(leaves))
	for _, leaf := range leaves {
		stop[leaf] = true
	}
	var cone []ID
	for stack := slices.Clone(roots); len(stack) > 0; {
		id := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		if seen[id] {
			continue
		}
		seen[id] = true
		cone = append(cone, id)
		if !stop[id] {
			stack = append(stack, g.Nodes[id].Args...)
		}
	}
	slices.Sort(cone)
	return cone
}

// Inputs returns the inputs that some terms read, in rising order.
func (g *Graph) Inputs(roots ...ID) []ID {
	return slices.DeleteFunc(g.Cone(roots, nil), func(id ID) bool { return g.Nodes[id].Op != Input })
}

// IsOfInputs reports whether a term reads no unknown, so that it can stand in a condition.
func (g *Graph) IsOfInputs(id ID) bool {
	return !slices.ContainsFunc(g.Cone([]ID{id}, nil), func(part ID) bool { return g.Nodes[part].Op == Unknown })
}

// IsConstant reports whether a term depends on no input and no unknown.
func (g *Graph) IsConstant(id ID) bool { return g.Nodes[id].Constant }

// IsLinear reports whether a node is a sum of constant multiples of its arguments.
func (g *Graph) IsLinear(id ID) bool { return g.Nodes[id].IsLinear(g.IsConstant) }
