package formula

import "math"

// Op is the operation of a node.
type Op uint8

// The operations, with their domains where those are not all reals.
const (
	Input Op = iota
	Number
	Pi
	E

	Neg
	Add
	Sub
	Mul
	Div // the divisor is not 0

	// Power has a rational exponent p. A whole p ≥ 0 takes any base, with 0⁰ = 1; a whole p < 0 any
	// base but 0; another p > 0 a base ≥ 0; another p < 0 a base > 0.
	Power
	// Pow has a term as its exponent. The base is > 0, or the base is ≥ 0 and the exponent > 0.
	Pow

	Sin
	Cos
	Tan  // not at an odd multiple of π/2
	Asin // −1 to 1
	Acos // −1 to 1
	Atan
	Atan2 // (y, x), away from the origin and from the jump along the negative x axis
	Sinh
	Cosh
	Tanh
	Exp
	Expm1
	Log   // > 0
	Log1p // > −1
	Sqrt  // ≥ 0
	Cbrt
	Abs
	Min
	Max
	Erf
	Activation

	// The parser makes none of the rest. Builders and witnesses add them.
	Sum
	Curve
	Unknown
)

var ops = [...]struct {
	name  string
	arity int // −1 where Apply cannot make the node
	unary func(float64) float64
}{
	Input: {"input", -1, nil}, Number: {"number", -1, nil}, Pi: {"pi", 0, nil}, E: {"e", 0, nil},
	Neg: {"neg", 1, func(x float64) float64 { return -x }},
	Add: {"add", 2, nil}, Sub: {"sub", 2, nil}, Mul: {"mul", 2, nil}, Div: {"div", 2, nil},
	Power: {"power", -1, nil}, Pow: {"pow", 2, nil},
	Sin: {"sin", 1, math.Sin}, Cos: {"cos", 1, math.Cos}, Tan: {"tan", 1, math.Tan},
	Asin: {"asin", 1, func(x float64) float64 { return math.Atan2(x, cosOfAsin(x)) }},
	Acos: {"acos", 1, func(x float64) float64 { return math.Atan2(cosOfAsin(x), x) }},
	Atan: {"atan", 1, math.Atan}, Atan2: {"atan2", 2, nil},
	Sinh: {"sinh", 1, math.Sinh}, Cosh: {"cosh", 1, math.Cosh}, Tanh: {"tanh", 1, math.Tanh},
	Exp: {"exp", 1, math.Exp}, Expm1: {"expm1", 1, math.Expm1},
	Log: {"log", 1, math.Log}, Log1p: {"log1p", 1, math.Log1p},
	Sqrt: {"sqrt", 1, func(x float64) float64 { return math.Sqrt(max(x, 0)) }},
	Cbrt: {"cbrt", 1, math.Cbrt}, Abs: {"abs", 1, math.Abs},
	Min: {"min", 2, nil}, Max: {"max", 2, nil}, Erf: {"erf", 1, math.Erf},
	Activation: {"activation", -1, nil},
	Sum:        {"sum", -1, nil}, Curve: {"curve", -1, nil}, Unknown: {"unknown", -1, nil},
}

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
