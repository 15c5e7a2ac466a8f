package sigma

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/arith"
)

// Step is one value in the ONNX graph of an activation.
type Step struct {
	// Op is Input, Constant, or the name of an ONNX operator at opset 17.
	Op string
	// Args are the places of earlier steps.
	Args []int
	// Value is a Constant's scalar, already rounded to the precision, or the attribute alpha of LeakyRelu and Elu.
	Value float64
}

// The steps that are not operators.
const (
	Input    = "Input"
	Constant = "Constant"
)

// Graph returns σ as ONNX operators. The first step is the Input and the last is the result; the identity
// has no other. In real arithmetic the graph is exactly σ.
func (f Func) Graph(a arith.Arithmetic) []Step {
	return f.spell(&graph{arithmetic: a})
}

func (f Func) spell(g *graph) []Step {
	g.steps = []Step{{Op: Input}}
	if !f.IsIdentity() {
		f.shape.graph(g, 0)
	}
	return g.steps
}

// FitsIn reports whether a format holds the constants of the graph. If it does not, the Graph in that format is another function.
func (f Func) FitsIn(a arith.Arithmetic) bool {
	return !slices.ContainsFunc(f.Graph(arith.Float32), func(s Step) bool { return s.Op == Constant && a.Round(s.Value) != s.Value })
}

// RunsInFloat64 reports whether onnxruntime has float64 kernels for the whole graph. It has all in float32.
func (f Func) RunsInFloat64() bool {
	for _, step := range f.Graph(arith.Float64) {
		if step.Op == "Erf" || step.Op == "Atan" || step.Op == "Cos" {
			return false
		}
	}
	return true
}

type graph struct {
	arithmetic arith.Arithmetic
	version1   bool // spell it as files of format version 1 do
	steps      []Step
}

// hasAllOperators reports whether onnxruntime has Softplus, Elu and Softsign in this precision, so that they need not be composed.
func (g *graph) hasAllOperators() bool { return g.arithmetic.Narrow() }

// term is the place of a step.
type term = int

func (g *graph) add(step Step) term {
	g.steps = append(g.steps, step)
	return len(g.steps) - 1
}

func (g *graph) op(name string, args ...term) term { return g.add(Step{Op: name, Args: args}) }

func (g *graph) number(value float64) term {
	return g.add(Step{Op: Constant, Value: g.arithmetic.Round(value)})
}

// with returns the operator applied to x and a constant.
func (g *graph) with(name string, x term, value float64) term { return g.op(name, x, g.number(value)) }

func (g *graph) times(x term, factor float64) term {
	if factor == 1 {
		return x
	}
	return g.with("Mul", x, factor)
}

func (g *graph) clip(x term, lo, hi float64) term { return g.op("Clip", x, g.number(lo), g.number(hi)) }

// onePlusDecay is 1 + exp(−|x|), which cannot overflow.
func (g *graph) onePlusDecay(x term) term {
	return g.with("Add", g.op("Exp", g.op("Neg", g.op("Abs", x))), 1)
}

func (g *graph) bump(x term) term { return g.op("Log", g.onePlusDecay(x)) }

// overRoot is z/√(1 + a·x²).
func (g *graph) overRoot(z, x term, a float64) term {
	return g.op("Div", z, g.op("Sqrt", g.with("Add", g.times(g.op("Mul", x, x), a), 1)))
}

// operator is the graph of an activation that ONNX has under one name.
func operator(name string) func(*graph, term) term {
	return func(g *graph, z term) term { return g.op(name, z) }
}
