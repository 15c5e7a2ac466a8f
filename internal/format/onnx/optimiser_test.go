package onnx

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// file64 writes a float64 file from steps such as "Mul x c", in which x is the value so far, c the constant and W a matrix.
func file64(constant float64, steps ...string) []byte {
	g := &graph{writer{element: float64s}}
	g.tensor("W", shape{2, 2}, 1, -2, 3, 0.5)
	g.tensor("c", nil, constant)
	g.tensor("zero", nil, 0)
	current := "input"
	for k, step := range steps {
		op, inputs, _ := strings.Cut(step, " ")
		next := "output" + strings.Repeat("_", len(steps)-1-k)
		g.op(op, next, strings.ReplaceAll(inputs, "x", current))
		current = next
	}
	ends, _ := network.New(2, network.Float64, []network.Layer{{Neurons: make([]network.Neuron, 2)}})
	return g.model(ends, nil)
}

func covered(m *model.Model) bool {
	return !slices.ContainsFunc(m.Slack, func(s model.Slack) bool { return s.Uncovered })
}

func TestWhatTheOptimiserChangesHasNoRunBound(t *testing.T) {
	for _, c := range []struct {
		constant float64
		steps    string
		covered  bool
	}{
		{1 + 5e-8, "Relu x; Mul x c; Relu x", false},
		{1 - 2e-8, "Relu x; Mul c x; Relu x", false},
		{1 + 1e-15, "Relu x; Div x c; Relu x", false},
		{1e-50, "Relu x; Add c x; Relu x", false},
		{-1e-50, "Relu x; Sub x c; Relu x", false},
		{0.3, "MatMul x W; Add x zero; Mul x c", false},
		{0.3, "Div x c; Sub x zero; MatMul x W", false},
		{0.3, "Mul x c; Transpose x; MatMul W x", false},
		{1 + 1e-6, "Relu x; Mul x c; Relu x", true},
		{1, "Relu x; Mul x c; Relu x", true},
		{1e-30, "Relu x; Add x c; Relu x", true},
		{0.3, "MatMul x W; Relu x; Mul x c", true},
	} {
		m, err := Decode(file64(c.constant, strings.Split(c.steps, "; ")...), "")
		if err != nil || covered(m) != c.covered {
			t.Errorf("%s with %v: got %v, %v", c.steps, c.constant, m, err)
		}
	}
}

func TestAConstantThatIsFoldedIntoAConvHasNoRunBound(t *testing.T) {
	for op, want := range map[string]bool{"Mul": false, "Add": false, "Max": true} {
		m, err := Decode(file(func(g *graph) {
			g.op("Constant", "last", "", intsAttribute("value_ints", 2))
			g.op("Unsqueeze", "image", "input last")
			g.op("Conv", "y", "image "+g.tensor("K", shape{2, 2, 1}, 1, 2, 3, 4)+" v")
			g.op(op, "output", "y "+g.tensor("c", shape{2, 1}, 0.3, 0.7))
		}), "")
		if err != nil || covered(m) != want {
			t.Errorf("%s: got %v, %v", op, m, err)
		}
	}
}

// Once its points are rounded, this activation's last slope is 1 + 2e-8.
func TestASlopeNearOneIsWrittenAsAFall(t *testing.T) {
	pwl, err := activation.Parse("pwl:-1:0.2,0.1:0.2,1.1:1.2")
	if err != nil {
		t.Fatal(err)
	}
	neuron := []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}
	net, err := network.New(1, network.Float64, []network.Layer{{Neurons: neuron, Activation: pwl}, {Neurons: neuron}})
	if err != nil {
		t.Fatal(err)
	}
	data, _, err := Encode((&model.Model{Network: net}).Named())
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(data), "/Add") {
		t.Error("the rise is added, so onnxruntime would drop its factor")
	}
	if m, err := Decode(data, ""); err != nil || !covered(m) || m.Network.Layers()[0].Activation != pwl {
		t.Errorf("it reads back as %v, %v", m, err)
	}
}

// With the rise left to the run, onnxruntime would drop the division by the width, 1 + 4.5e-8.
func TestAnActivationWhoseConstantsDoNotFoldHasNoRunBound(t *testing.T) {
	const name = "pwl:-1:0,-4.5e-8:0,1:3"
	pwl, err := sigma.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	ends, _ := network.New(2, network.Float64, []network.Layer{{Neurons: make([]network.Neuron, 2)}})
	for _, overridable := range []bool{false, true} {
		g := &graph{writer{element: float64s}}
		g.op("Identity", "output", g.activation("input", pwl))
		for k, step := range pwl.Graph(arith.Float64) {
			if overridable && step.Value == 3 {
				g.nodes = g.nodes.child(graphInput, encoded{}.text(valueName, fmt.Sprint("input.activation", k)))
			}
		}
		m, err := Decode(g.model(ends, []native.Property{{Key: activationsKey, Value: name}}), "")
		if err != nil || covered(m) == overridable {
			t.Errorf("overridable %v: got %v, %v", overridable, m, err)
		}
	}
}

func TestAFormThatTheOpsetLacksDrawsAWarning(t *testing.T) {
	for warning, build := range map[string]func(g *graph){
		"":                        func(g *graph) { g.op("Tanh", "output", "input") },
		"export it with opset 20": func(g *graph) { g.op("Gelu", "output", "input") },
		"Clip with min":           func(g *graph) { g.op("Clip", "output", "input", floatAttribute("min", 0)) },
		"declared as float32":     func(g *graph) { g.op("Cast", "output", "input", intAttribute("to", int(float64s))) },
	} {
		m, err := Decode(file(build), "")
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(m.Warnings, "\n"); !strings.Contains(got, warning) || (got == "") != (warning == "") {
			t.Errorf("got %q, want %q", got, warning)
		}
	}
}
