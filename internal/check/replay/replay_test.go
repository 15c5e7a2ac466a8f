package replay

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// example is x² on [0,1] as x/2 + relu(x − ½) − 1/32, whose error is exactly 1/32. The x is carried.
type example struct {
	formula, box string
	precision    network.Precision
	layers       []network.Layer
	witness.Witness
}

func reads(from int, weight, bias float64) network.Neuron {
	return network.Neuron{Weights: []network.Weight{{From: from, Value: weight}}, Bias: bias}
}

func one(term int) witness.Form { return witness.Form{Terms: []int{term}, Weights: []float64{1}} }

func newExample() *example {
	const input, received, square, curve, wire, carrier = 0, 1, 2, 3, 4, 5
	return &example{
		formula: "x^2", box: "x=0:1",
		layers: []network.Layer{
			{Neurons: []network.Neuron{reads(0, 1, -0.5), reads(0, 1, 0)}, Activation: activation.ReLU()},
			{Neurons: []network.Neuron{{Weights: []network.Weight{{From: 0, Value: 1}, {From: 1, Value: 0.5}}, Bias: -1.0 / 32}}},
		},
		Witness: witness.Witness{
			Terms: []witness.Term{{Op: "power", Args: []int{input}, Value: "2"}, {Op: "curve", Args: []int{input}}, {Op: "wire"}, {Op: "wire"}},
			Groups: []witness.Group{
				{Reads: one(received), Slopes: []float64{1}, Biases: []float64{-0.5},
					Wires: []witness.Wire{{Term: wire, Curve: curve, Weights: []float64{1}, Linear: 0.5, Offset: -1.0 / 32}}},
				{First: 1, Reads: one(received), Slopes: []float64{1}, Biases: []float64{0}, Wires: []witness.Wire{{Term: carrier, Weights: []float64{1}}}},
			},
			Steps: []witness.Step{
				{Kind: witness.Search, Term: curve, Form: one(square), Over: []int{input}, Lo: -0.0313, Hi: 0.0313, Cells: 100},
				{Kind: witness.Neurons}, {Kind: witness.Neurons, Group: 1},
			},
			Outputs: []witness.Form{{Terms: []int{wire, carrier}, Weights: []float64{1, 0.5}}},
		},
	}
}

func (e *example) check(t *testing.T) (*Bounds, error) {
	t.Helper()
	return e.checkUnder(t.Context(), t)
}

func (e *example) checkUnder(ctx context.Context, t *testing.T) (*Bounds, error) {
	t.Helper()
	p, err := formula.Parse(e.formula, e.box)
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.New(len(p.Box), e.precision, e.layers)
	if err != nil {
		t.Fatal(err)
	}
	return Check(ctx, p, net, &e.Witness)
}

func TestARightWitnessIsTight(t *testing.T) {
	e := newExample()
	e.precision = network.Float32
	b, err := e.check(t)
	if err != nil {
		t.Fatal(err)
	}
	if bound, run := b.Error[0].Mag(), b.RunError[0].Mag(); bound < 1.0/32 || bound > 0.03131 || run < bound+0x1p-24 || run > bound+1e-6 {
		t.Errorf("bound %v and run bound %v, for an error of 1/32", bound, run)
	}
}

func TestAWrongWitnessNeverHidesTheError(t *testing.T) {
	for name, c := range map[string]struct {
		damage  func(*example)
		atLeast float64 // the true error, or less
	}{
		"too small an aim":       {func(e *example) { e.Steps[0].Lo, e.Steps[0].Hi = -1e-9, 1e-9 }, 1.0 / 32},
		"no work for the search": {func(e *example) { e.Steps[0].Lo, e.Steps[0].Hi, e.Steps[0].Cells = 0, 0, 0 }, 1.0 / 32},
		"a narrow span":          {func(e *example) { e.Steps[0].Lo, e.Steps[0].Hi, e.Steps[0].Span = 0, 0, []float64{0.0732, 0.0733} }, 1.0 / 32},
		"a false range": {func(e *example) {
			e.Steps[0].Lo, e.Steps[0].Hi = 0, 0
			e.Steps = append([]witness.Step{{Kind: witness.Range, Over: []int{0}, Lo: 0.0732, Hi: 0.0733, Cells: 100}}, e.Steps...)
		}, 1.0 / 32},
		"algebra in place of search": {func(e *example) { e.Steps[0].Kind = witness.Algebra }, 1.0 / 32},
		"a hidden weight":            {func(e *example) { e.layers[0].Neurons[0].Weights[0].Value = 1.5 }, 0.46},
		"a hidden bias":              {func(e *example) { e.layers[0].Neurons[0].Bias = -0.75 }, 0.28},
		"an output weight":           {func(e *example) { e.layers[1].Neurons[0].Weights[1].Value = 0 }, 0.53},
		"an output bias":             {func(e *example) { e.layers[1].Neurons[0].Bias = 1 }, 1},
		"an unclaimed neuron": {func(e *example) {
			e.layers[0].Neurons = append(e.layers[0].Neurons, reads(0, 1, 0))
			e.layers[1].Neurons[0].Weights = append(e.layers[1].Neurons[0].Weights, network.Weight{From: 2, Value: 3})
		}, 2.9},
		"a carrier that clips": {func(e *example) {
			e.layers[0].Neurons[1].Bias, e.layers[1].Neurons[0].Bias = -0.5, 0.25-1.0/32
			e.Groups[1].Biases[0], e.Groups[1].Wires[0].Offset = -0.5, 0.5
		}, 0.21},
		"a group that reads another value": {func(e *example) {
			e.layers[0].Neurons[0].Bias, e.layers[1].Neurons[0].Bias = 0.5, 0.5-1.0/32
			e.Groups[0].Reads.Offset, e.Outputs[0].Offset = 1, 0.5
		}, 1.4},
		"another formula": {func(e *example) { e.formula = "x^3" }, 0.12},
		"a wider box":     {func(e *example) { e.box = "x=0:2" }, 1.5},
	} {
		e := newExample()
		c.damage(e)
		if b, err := e.check(t); err != nil || b.Error[0].Mag() < c.atLeast || b.RunError[0].Mag() < c.atLeast {
			t.Errorf("%s: got %v, %v; the error is at least %v", name, b, err, c.atLeast)
		}
	}
}

func TestAMalformedWitnessIsRejected(t *testing.T) {
	step := func(s witness.Step) func(*example) { return func(e *example) { e.Steps = append(e.Steps, s) } }
	for name, c := range map[string]struct {
		damage func(*example)
		says   string
	}{
		"a wire defined twice":   {step(witness.Step{Kind: witness.Neurons}), "not a new wire"},
		"an unknown step":        {step(witness.Step{Kind: "trust"}), "does not know"},
		"a false identity":       {step(witness.Step{Kind: witness.Identity, Term: 2, Over: []int{0}}), "not known to be equal"},
		"a false split":          {step(witness.Step{Kind: witness.Algebra, Splits: [][]int{{2, 0}}}), "not an exponential"},
		"an input as a wire":     {func(e *example) { e.Groups[1].Wires[0].Term = 0 }, "not a new wire"},
		"a term as a curve":      {func(e *example) { e.Groups[0].Wires[0].Curve = 2 }, "not its curve"},
		"another group's curve":  {func(e *example) { e.Terms[1].Group = 1 }, "not its curve"},
		"a skip connection":      {func(e *example) { e.Outputs[0].Terms[1] = 1 }, "layer before"},
		"a search without x":     {func(e *example) { e.Steps[0].Over = []int{2} }, "more than the variables"},
		"neurons past the layer": {func(e *example) { e.Groups[1].First = 2 }, "does not fit"},
		"a NaN":                  {func(e *example) { e.Groups[0].Wires[0].Linear = math.NaN() }, "malformed"},
		"a cycle of terms":       {func(e *example) { e.Terms[0].Args[0] = 2 }, "come before"},
		"an undefined term":      {func(e *example) { e.Terms = append(e.Terms, witness.Term{Op: "log", Args: []int{0}}) }, "logarithm"},
	} {
		e := newExample()
		c.damage(e)
		if _, err := e.check(t); err == nil || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v, want an error with %q", name, err, c.says)
		}
	}
}

func TestANeuronThatOverflowsVoidsTheRunBoundEvenIfUnread(t *testing.T) {
	e := newExample()
	e.precision = network.Float32
	e.layers[0].Neurons = append(e.layers[0].Neurons, reads(0, 3e38, 3e38))
	if b, err := e.check(t); err != nil || b.Error[0].Mag() > 0.04 || b.RunError[0].IsFinite() {
		t.Errorf("got %v, %v; want a bound, and no run bound", b, err)
	}
}
