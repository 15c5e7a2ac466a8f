package formula

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// This file reads a node's row in the table of operations, and completes it from the data that the node holds.
// Every enclosure holds at the points where the node is defined, and says nothing of the others.

// Function returns the function that a node applies to its one argument, or nil if it is not such a node.
func (n *Node) Function() taylor.Function {
	switch n.Op {
	case Activation:
		return n.Activation
	case Curve:
		return n.Curve
	case Limit:
		return n.Removable
	case Power:
		if p, ok := SmallInteger(n.Value); ok {
			return taylor.IntegerPower(p)
		}
		return taylor.RealPower(interval.FromRat(n.Value))
	}
	return ops[n.Op].function
}

// Enclose encloses a node, given enclosures of its arguments in order.
func (n *Node) Enclose(args []interval.Interval) interval.Interval {
	switch enclose := ops[n.Op].enclose; {
	case n.Op == Number:
		return interval.FromRat(n.Value)
	case n.Op == Sum:
		sum := interval.Point(n.Offset)
		for k, w := range n.Weights {
			sum = sum.Add(args[k].Scale(w))
		}
		return sum
	case n.Op == Select:
		return args[0].Select(args[1], args[2])
	case enclose == nil:
		return n.Function().Enclose(args[0])
	default:
		return enclose(firstAndLast(args))
	}
}

func firstAndLast[T any](args []T) (x, y T) {
	if len(args) == 0 {
		return x, y
	}
	return args[0], args[len(args)-1]
}

// Model returns a Taylor model of a node that is not linear and has no Function, given those of its arguments.
func (n *Node) Model(a *taylor.Arena, args []taylor.Model) taylor.Model {
	if n.Op == Select {
		return a.Select(args[0], args[1], args[2])
	}
	return ops[n.Op].model(a, args[0], args[1])
}

// inFloats returns a node's operation in plain floating point, on its first and last argument. It is nil for a Sum or a Select.
func (n *Node) inFloats() onFloats {
	if n.Value != nil {
		value, _ := n.Value.Float64()
		switch {
		case n.Op == Number:
			return func(_, _ float64) float64 { return value }
		case value == 2:
			return ops[Mul].value
		case n.Value.IsInt():
			return func(x, _ float64) float64 { return math.Pow(x, value) }
		}
		return func(x, _ float64) float64 { return math.Pow(max(x, 0), value) }
	}
	if n.Op != Activation && n.Op != Curve && n.Op != Limit {
		return ops[n.Op].value
	}
	if f, ok := n.Function().(interface{ Value(float64) float64 }); ok {
		return func(x, _ float64) float64 { return f.Value(x) }
	}
	return ops[Unknown].value
}

// Term is one part of a weighted sum.
type Term struct {
	ID     ID
	Weight interval.Interval
}

// IsLinear reports whether a node is a sum of constant multiples of its arguments.
func (n *Node) IsLinear(isConstant func(ID) bool) bool {
	return n.Op == Sum || ops[n.Op].signs != nil || n.factor(isConstant) >= 0
}

// factor returns the place of a constant argument that only scales the other one, or −1.
func (n *Node) factor(isConstant func(ID) bool) int {
	for k, weight := range ops[n.Op].weightBy {
		if weight != nil && isConstant(n.Args[k]) {
			return k
		}
	}
	return -1
}

// Linear returns a node that IsLinear as offset + Σ terms. There is a term for each argument, in order,
// but for a constant factor or divisor, which goes into the other argument's weight.
func (n *Node) Linear(isConstant func(ID) bool, enclose func(ID) interval.Interval) (offset interval.Interval, terms []Term) {
	row := &ops[n.Op]
	if k := n.factor(isConstant); k >= 0 {
		return offset, []Term{{n.Args[1-k], row.weightBy[k](enclose(n.Args[k]))}}
	}
	weights := row.signs
	if n.Op == Sum {
		weights = n.Weights
	}
	terms = make([]Term, len(n.Args))
	for k, arg := range n.Args {
		terms[k] = Term{arg, interval.Point(weights[k])}
	}
	return interval.Point(n.Offset), terms
}
