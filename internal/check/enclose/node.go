// Package enclose bounds the terms of a formula with intervals and Taylor models.
//
// Every enclosure holds at the points where the terms are defined, and says nothing of the others.
// Package domain proves that there are no others in the box.
package enclose

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

var functions = [...]taylor.Function{
	formula.Sin: taylor.Sin, formula.Cos: taylor.Cos, formula.Tan: taylor.Tan,
	formula.Asin: taylor.Asin, formula.Acos: taylor.Acos, formula.Atan: taylor.Atan,
	formula.Sinh: taylor.Sinh, formula.Cosh: taylor.Cosh, formula.Tanh: taylor.Tanh,
	formula.Exp: taylor.Exp, formula.Expm1: taylor.Expm1, formula.Log: taylor.Log, formula.Log1p: taylor.Log1p,
	formula.Sqrt: taylor.Sqrt, formula.Cbrt: taylor.Cbrt, formula.Abs: taylor.Abs, formula.Erf: taylor.Erf,
	formula.Unknown: nil,
}

// Function returns the function that a node applies to its one argument, or nil if it is not such a node.
func Function(n *formula.Node) taylor.Function {
	switch n.Op {
	case formula.Activation:
		return n.Activation
	case formula.Curve:
		return n.Curve
	case formula.Power:
		if p, ok := formula.SmallInteger(n.Value); ok {
			return taylor.IntegerPower(p)
		}
		return taylor.RealPower(interval.FromRat(n.Value))
	}
	return functions[n.Op]
}

// Domain returns a closed interval in which a node's first argument lies wherever the node is defined.
func Domain(n *formula.Node) interval.Interval {
	switch n.Op {
	case formula.Power:
		if _, whole := formula.SmallInteger(n.Value); whole {
			break
		}
		fallthrough
	case formula.Sqrt, formula.Log, formula.Pow:
		return interval.Interval{Lo: 0, Hi: math.Inf(1)}
	case formula.Log1p:
		return interval.Interval{Lo: -1, Hi: math.Inf(1)}
	case formula.Asin, formula.Acos:
		return interval.Symmetric(1)
	}
	return interval.Entire()
}

// Node encloses a node, given enclosures of its arguments in order.
func Node(n *formula.Node, args []interval.Interval) interval.Interval {
	switch n.Op {
	case formula.Input, formula.Unknown:
		return interval.Entire()
	case formula.Number:
		return interval.FromRat(n.Value)
	case formula.Pi:
		return interval.Pi
	case formula.E:
		return interval.E
	case formula.Neg:
		return args[0].Neg()
	case formula.Add:
		return args[0].Add(args[1])
	case formula.Sub:
		return args[0].Sub(args[1])
	case formula.Mul:
		return args[0].Mul(args[1])
	case formula.Div:
		return args[0].Div(args[1])
	case formula.Pow:
		return args[0].Pow(args[1])
	case formula.Atan2:
		return interval.Atan2(args[0], args[1])
	case formula.Min:
		return args[0].Min(args[1])
	case formula.Max:
		return args[0].Max(args[1])
	case formula.Sum:
		sum := interval.Point(n.Offset)
		for k, w := range n.Weights {
			sum = sum.Add(args[k].Scale(w))
		}
		return sum
	}
	return Function(n).Enclose(args[0])
}

// Box returns floats around the problem's box, and floats within it. An inner side with Lo > Hi is empty.
func Box(p *formula.Problem) (outer, inner []interval.Interval) {
	ranges := NewRanges(p.Graph)
	for _, side := range p.Box {
		lo, hi := ranges.Of(side.Lo), ranges.Of(side.Hi)
		outer, inner = append(outer, interval.Interval{Lo: lo.Lo, Hi: hi.Hi}), append(inner, interval.Interval{Lo: lo.Hi, Hi: hi.Lo})
	}
	return outer, inner
}
