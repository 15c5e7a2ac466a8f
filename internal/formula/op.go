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

	// The parser makes none of the rest. Builders and witnesses add them.
	Sum
	Curve
	Unknown // stays last, so that a loop can visit every operation
)

type span = interval.Interval

// operation is one row of the table. In its functions, x is the first argument and y the last.
//
// A pass may know more of an operation, as replay knows that max(a, b) = b + max(a−b, 0). Where it does not,
// it must take the term as a whole and use only the row.
type operation struct {
	name   string // in a witness; for a function of one argument, in a formula too
	arity  int
	domain Domain
	value  func(x, y float64) float64 // in plain floating point

	// A function of one argument has its enclosure and its series here. Any other operation has the next two.
	function taylor.Function
	enclose  func(x, y span) span
	model    func(a *taylor.Arena, x, y taylor.Model) taylor.Model // not needed if it has signs

	// If there are signs, the operation is Σ signs[k]·(argument k).
	signs []float64
	// If argument k is a constant c, and weightBy[k] is set, the operation is weightBy[k](c) times the other argument.
	weightBy [2]func(c span) span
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
	Sum:        {name: "sum", arity: ownConstructor, domain: allReals},
	Curve:      {name: "curve", arity: ownConstructor, domain: allReals},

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

	Neg: {
		name: "neg", arity: 1, domain: allReals, value: func(x, _ float64) float64 { return -x },
		enclose: func(x, _ span) span { return x.Neg() }, signs: []float64{-1},
	},
	Add: {
		name: "add", arity: 2, domain: allReals, value: func(x, y float64) float64 { return x + y },
		enclose: span.Add, signs: []float64{1, 1},
	},
	Sub: {
		name: "sub", arity: 2, domain: allReals, value: func(x, y float64) float64 { return x - y },
		enclose: span.Sub, signs: []float64{1, -1},
	},
	Mul: {
		name: "mul", arity: 2, domain: allReals, value: func(x, y float64) float64 { return x * y },
		enclose: span.Mul, model: (*taylor.Arena).Mul, weightBy: [2]func(span) span{itself, itself},
	},
	Div: {
		name: "div", arity: 2, domain: divisor, value: func(x, y float64) float64 { return x / y },
		enclose: span.Div, model: (*taylor.Arena).Div, weightBy: [2]func(span) span{1: span.Recip},
	},
	Pow: {
		name: "pow", arity: 2, domain: powBase, value: func(x, y float64) float64 { return math.Pow(max(x, 0), y) },
		enclose: span.Pow, model: (*taylor.Arena).Pow,
	},
	Atan2: {
		// Adding 0 turns −0 into 0, so that the angle on the negative axis is π.
		name: "atan2", arity: 2, domain: offBranchCut, value: func(y, x float64) float64 { return math.Atan2(y+0, x) },
		enclose: interval.Atan2, model: (*taylor.Arena).Atan2,
	},
	Min: {
		name: "min", arity: 2, domain: allReals, value: func(x, y float64) float64 { return min(x, y) },
		enclose: span.Min, model: (*taylor.Arena).Min,
	},
	Max: {
		name: "max", arity: 2, domain: allReals, value: func(x, y float64) float64 { return max(x, y) },
		enclose: span.Max, model: (*taylor.Arena).Max,
	},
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
