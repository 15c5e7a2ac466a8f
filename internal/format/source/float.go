package source

import (
	"fmt"
	"math"
	"strings"

	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Floating-point code keeps to what run_bound assumes (rounding.Assumptions) as follows.
//
//   - A neuron is one sum of its own products and its bias. Its terms may be regrouped, and its products fused with its
//     additions: a term of n weights still meets at most n+1 roundings, which is what rounding.Neuron counts.
//     Leaving out a factor of ±1 or a bias of 0 changes no value.
//   - No product is fused across the end of a sum or of an activation, where one reader could see the value rounded and
//     another not. Whatever may end in a product goes through language.rounded. The loops start each sum from its bias.
//   - An activation follows its ONNX graph, step by step. ReLU is a comparison, so it is exact.
//   - Every literal is exactly the network's number.
//
// float16 fixes the order of a sum, so its terms are not regrouped. Its products are exact in float32, so fusing them changes nothing.
// The code holds each value in a float32, and rounds the inputs, the sums and the activations to float16 with the template's "half".
//
// Each comparison lets NaN through, so an output is NaN if an input that it reads is.

// setFloats sets the types and the layers for a floating-point network.
func (p *program) setFloats(net *network.Network) error {
	t := float64Type
	if p.Arithmetic.Narrow() {
		t = float32Type
	}
	p.port, p.value, p.sum, p.weight, p.Zero = t, t, t, t, p.language.zero()
	p.load, p.store, p.finish = unchanged, unchanged, unchanged
	if p.Half() {
		p.load = pattern(p.Private("half") + "($0)")
		p.finish = p.load
	}
	activations := map[string]*activation{}
	for _, from := range net.Layers() {
		f := sigma.Func(from.Activation)
		if !f.IsIdentity() && activations[f.String()] == nil {
			body, err := p.floatActivation(f)
			if err != nil {
				return err
			}
			name := p.Private(fmt.Sprint("activation", len(activations)+1))
			activations[f.String()] = &activation{Name: name, Comment: f.String(), Body: body}
		}
		to := layer{activation: activations[f.String()]}
		for _, n := range from.Neurons {
			to.neurons = append(to.neurons, p.floatNeuron(n))
		}
		p.layers = append(p.layers, to)
	}
	return nil
}

func (p *program) floatNeuron(from network.Neuron) neuron {
	n := neuron{sum: p.sum, finish: p.finish}
	if from.Bias != 0 {
		n.bias = p.language.literal(from.Bias, p.Arithmetic)
	}
	for _, w := range from.Weights {
		n.weights = append(n.weights, weight{w.From, p.language.literal(w.Value, p.Arithmetic)})
	}
	if from.Bias == 0 && len(from.Weights) == 1 && math.Abs(from.Weights[0].Value) != 1 {
		n.finish = pattern(p.finish.of(p.language.rounded(p.sum, "$0")))
	}
	return n
}

// dialect says how a language spells an activation's graph.
type dialect struct {
	// operators has a pattern for each ONNX operator, in which $0 and $1 are its arguments and $a its attribute.
	operators map[string]string
	constant  func(x float64) string
	// bound is a constant that a value is compared with.
	bound func(x float64) string
}

// floatActivation returns the body of a function that gives f(z).
func (p *program) floatActivation(f sigma.Func) (body []string, err error) {
	a := p.Arithmetic
	if p.Half() {
		a = arith.Float32
	}
	d := p.language.dialect(p.value, a)
	steps := f.Graph(a)
	names := []string{"z"}
	name := func(op string, attribute float64, args ...string) string {
		pairs := []string{"$a", d.constant(attribute)}
		for i, arg := range args {
			pairs = append(pairs, fmt.Sprint("$", i), arg)
		}
		result := fmt.Sprint("t", len(body)+1)
		body = append(body, p.language.declare(p.Value(), result, strings.NewReplacer(pairs...).Replace(d.operators[op])))
		return result
	}
	for _, step := range steps[1:] {
		compares := step.Op == "Min" || step.Op == "Max" || step.Op == "Clip"
		var args []string
		for _, arg := range step.Args {
			if compares && steps[arg].Op == sigma.Constant {
				args = append(args, d.bound(steps[arg].Value))
			} else {
				args = append(args, names[arg])
			}
		}
		switch {
		case step.Op == sigma.Constant:
			names = append(names, d.constant(step.Value))
		case step.Op == "Clip":
			names = append(names, name("Min", 0, name("Max", 0, args[0], args[1]), args[2]))
		case d.operators[step.Op] != "":
			names = append(names, name(step.Op, step.Value, args...))
		default:
			return nil, fmt.Errorf("generated code has no form for %v; save to .onnx", f)
		}
	}
	result := names[len(names)-1]
	if !f.IsReLU() {
		result = p.Finish(p.language.rounded(p.value, result))
	}
	return append(body, p.language.statement("return "+result)), nil
}

// Single reports whether the code computes in float32.
func (p *program) Single() bool { return p.value == float32Type }

// Half reports whether it rounds its values to float16.
func (p *program) Half() bool { return p.Arithmetic == arith.Float16 }
