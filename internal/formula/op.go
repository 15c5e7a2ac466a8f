package formula

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Op is the operation of a node.
type Op uint8

// The operations. Each has a row in the table below.
const (
	Input Op = iota
	Number
	Pi
	E

	Neg
	Add
	Sub
	Mul
	Div
	Power // its exponent is a rational, Node.Value
	Pow   // its exponent is a term

	Sin
	Cos
	Tan
	Asin
	Acos
	Atan
	Atan2 // of (y, x)
	Sinh
	Cosh
	Tanh
	Exp
	Expm1
	Log
	Log1p
	Sqrt
	Cbrt
	Abs
	Min
	Max
	Erf
	Activation
	Select // of (m, a, b): see select.go

	// The parser makes none of the rest. Builders, witnesses and the taking of limits add them.
	Limit
	Sum
	Curve
	Unknown // stays last, so that a loop can visit every operation
)

type (
	span  = interval.Interval
	arena = taylor.Arena

	// An operation on its first argument x and its last argument y.
	onFloats    func(x, y float64) float64
	onIntervals func(x, y span) span
	onModels    func(a *arena, x, y taylor.Model) taylor.Model
)

// operation is one row of the table.
//
// A pass may know more of an operation, as replay knows that max(a, b) = b + max(a−b, 0). Where it does not,
// it must take the term as a whole and use only the row.
type operation struct {
	name   string // in a witness; for a function of one argument, in a formula too
	arity  int
	domain Domain
	value  onFloats

	// A function of one argument has its enclosure and its series here. Any other operation has the next two.
	function taylor.Function
	enclose  onIntervals
	model    onModels // not needed if it has signs

	// If there are signs, the operation is Σ signs[k]·(argument k).
	signs []float64
	// If argument k is a constant c, and weightBy[k] is set, the operation is weightBy[k](c) times the other argument.
	weightBy []func(c span) span
}

// ownConstructor is the arity of an operation that Apply cannot make. Its node holds data, such as an exponent,
// from which the methods in node.go complete its row.
const ownConstructor = -1

var ops = [...]operation{
	Input:   leaf("input", ownConstructor, math.NaN(), interval.Entire()),
	Unknown: leaf("unknown", ownConstructor, math.NaN(), interval.Entire()),
	Pi:      leaf("pi", 0, math.Pi, interval.Pi),
	E:       leaf("e", 0, math.E, interval.E),

	Number:     {name: "number", arity: ownConstructor, domain: allReals},
	Power:      {name: "power", arity: ownConstructor},
	Activation: {name: "activation", arity: ownConstructor, domain: allReals},
	Limit:      {name: "limit", arity: ownConstructor},
	Sum:        {name: "sum", arity: ownConstructor, domain: allReals},
	Curve:      {name: "curve", arity: ownConstructor, domain: allReals},

	Select: {name: "select", arity: 3, domain: allReals}, // node.go and evaluate.go complete this row

	Sin:   unary("sin", math.Sin, taylor.Sin, allReals),
	Cos:   unary("cos", math.Cos, taylor.Cos, allReals),
	Tan:   unary("tan", math.Tan, taylor.Tan, Domain{Rule: NonzeroCosine, Cause: "has a pole", Mend: leaveOut}),
	Asin:  unary("asin", func(x float64) float64 { return math.Atan2(x, cosOfAsin(x)) }, taylor.Asin, withinOne),
	Acos:  unary("acos", func(x float64) float64 { return math.Atan2(cosOfAsin(x), x) }, taylor.Acos, withinOne),
	Atan:  unary("atan", math.Atan, taylor.Atan, allReals),
	Sinh:  unary("sinh", math.Sinh, taylor.Sinh, allReals),
	Cosh:  unary("cosh", math.Cosh, taylor.Cosh, allReals),
	Tanh:  unary("tanh", math.Tanh, taylor.Tanh, allReals),
	Exp:   unary("exp", math.Exp, taylor.Exp, allReals),
	Expm1: unary("expm1", math.Expm1, taylor.Expm1, allReals),
	Log:   unary("log", math.Log, taylor.Log, above(0, badLogarithm)),
	Log1p: unary("log1p", math.Log1p, taylor.Log1p, above(-1, badLogarithm)),
	Sqrt:  unary("sqrt", func(x float64) float64 { return math.Sqrt(max(x, 0)) }, taylor.Sqrt, radicand),
	Cbrt:  unary("cbrt", math.Cbrt, taylor.Cbrt, allReals),
	Abs:   unary("abs", math.Abs, taylor.Abs, allReals),
	Erf:   unary("erf", math.Erf, taylor.Erf, allReals),

	Neg: linear("neg", func(x, _ float64) float64 { return -x }, func(x, _ span) span { return x.Neg() }, -1),
	Add: linear("add", func(x, y float64) float64 { return x + y }, span.Add, 1, 1),
	Sub: linear("sub", func(x, y float64) float64 { return x - y }, span.Sub, 1, -1),

	Mul: nonlinear("mul", func(x, y float64) float64 { return x * y }, span.Mul, (*arena).Mul, allReals, itself, itself),
	Div: nonlinear("div", func(x, y float64) float64 { return x / y }, span.Div, (*arena).Div, divisor, nil, span.Recip),
	Pow: nonlinear("pow", func(x, y float64) float64 { return math.Pow(max(x, 0), y) }, span.Pow, (*arena).Pow, powBase),
	Min: nonlinear("min", func(x, y float64) float64 { return min(x, y) }, span.Min, (*arena).Min, allReals),
	Max: nonlinear("max", func(x, y float64) float64 { return max(x, y) }, span.Max, (*arena).Max, allReals),
	// Adding 0 turns −0 into 0, so that the angle on the negative axis is π.
	Atan2: nonlinear("atan2", func(y, x float64) float64 { return math.Atan2(y+0, x) }, interval.Atan2, (*arena).Atan2, offBranchCut),
}

// linear is the row of a sum of arguments with fixed signs.
func linear(name string, value onFloats, enclose onIntervals, signs ...float64) operation {
	return operation{name: name, arity: len(signs), domain: allReals, value: value, enclose: enclose, signs: signs}
}

// nonlinear is the row of any other operation on two arguments.
func nonlinear(name string, value onFloats, enclose onIntervals, model onModels, domain Domain, weightBy ...func(span) span) operation {
	return operation{name: name, arity: 2, domain: domain, value: value, enclose: enclose, model: model, weightBy: weightBy}
}

// unary is the row of a function of one argument. It must be continuous on its domain.
func unary(name string, value func(float64) float64, f taylor.Function, domain Domain) operation {
	return operation{name: name, arity: 1, domain: domain, value: func(x, _ float64) float64 { return value(x) }, function: f}
}

// leaf is the row of an operation with no argument.
func leaf(name string, arity int, value float64, enclosure span) operation {
	return operation{
		name: name, arity: arity, domain: allReals, value: func(_, _ float64) float64 { return value },
		enclose: func(_, _ span) span { return enclosure },
	}
}

func itself(c span) span { return c }

func cosOfAsin(x float64) float64 { return math.Sqrt(max((1-x)*(1+x), 0)) }

func (op Op) String() string { return ops[op].name }

// Arity returns how many arguments Apply takes for op, or −1 if op has a constructor of its own.
func (op Op) Arity() int { return ops[op].arity }

// OpNamed returns the op whose String is name.
func OpNamed(name string) (Op, bool) {
	for op := range ops {
		if ops[op].name == name {
			return Op(op), true
		}
	}
	return 0, false
}
