package source

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sigmas "github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// integerNet has one input, a curve, ties, a shared sum, a sum and a product that just pass 32 bits, and so many idle neurons.
func integerNet(a arith.Arithmetic, idle int) *network.Network {
	codes := quant.Codes(a)
	reading := func(weight int32, bias int64, multiplier float32) quant.Neuron {
		return quant.Neuron{Weights: []quant.Weight{{Value: weight}}, Bias: bias, Multiplier: multiplier}
	}
	inputs := quant.Span{Lo: codes.Lo + 9, Hi: codes.Hi - 9}
	wide := int32(math.MaxInt32/int64(-inputs.Lo)) / 3 * 2
	first := quant.Layer{Span: codes, Neurons: []quant.Neuron{
		reading(1, 0, 1), reading(-3, 1, 0.5), reading(wide, 5, 3*0x1p-2/float32(int32(1)<<math.Ilogb(float64(wide)))),
	}}
	if a == arith.Int16 {
		first.Neurons = append(first.Neurons, reading(2*wide, -7, 0x1p-17))
	}
	second := quant.Layer{Span: quant.Span{Lo: -100, Hi: 90}, Curve: &quant.Curve{Activation: sigma.ReLU(), In: 1, Out: 0.75, Span: codes}}
	third := quant.Layer{Span: codes}
	for i := range first.Neurons {
		second.Neurons = append(second.Neurons, quant.Neuron{Weights: []quant.Weight{{From: i, Value: 1}}, Multiplier: 1})
		third.Neurons = append(third.Neurons, second.Neurons[i])
	}
	for k, sign := range []int32{1, -1, 1, -1} { // these share a sum
		weights := []quant.Weight{{From: 0, Value: 3 * sign}, {From: 1, Value: -sign}}
		third.Neurons = append(third.Neurons, quant.Neuron{Weights: weights, Bias: int64(k%3) * 5, Multiplier: 0.125})
	}
	layers := []quant.Layer{first, third}
	if a == arith.Int8 {
		layers = []quant.Layer{first, second, third}
	}
	layers[0].Neurons = append(first.Neurons, slices.Repeat([]quant.Neuron{{Multiplier: 1}}, idle)...)
	return must(network.Quantisation(must(quant.Seal(quant.Network{
		Arithmetic: a, Inputs: []quant.Coding{{Scale: 1 / float32(codes.Hi), Offset: 0.25}}, InputSpan: inputs, Layers: layers,
		Outputs: slices.Repeat([]quant.Coding{{Scale: 0.1, Offset: -3}}, len(third.Neurons)),
	}))).Network())
}

// halfNet has one input, and a long sum that loses digits in float32, so that its order shows.
func halfNet(idle int) *network.Network {
	random := rand.New(rand.NewPCG(1, 2))
	hidden, last := network.Layer{Activation: sigmas.ReLU()}, network.Neuron{Bias: 0.01}
	for i := range 12 {
		hidden.Neurons = append(hidden.Neurons, network.Neuron{Weights: []network.Weight{{Value: 1 + random.Float64()}}, Bias: 0.5})
		last.Weights = append(last.Weights, network.Weight{From: i, Value: random.NormFloat64() / 100})
	}
	hidden.Neurons[11] = hidden.Neurons[0]
	last.Weights[0].Value, last.Weights[11].Value = 20000, -20000
	hidden.Neurons = append(hidden.Neurons, make([]network.Neuron, idle)...)
	tiny, huge := []network.Weight{{From: 1, Value: 1e-5}}, []network.Weight{{From: 1, Value: 30000}}
	return must(network.New(1, network.Float16, []network.Layer{hidden, {Neurons: []network.Neuron{last, {Weights: tiny}, {Weights: huge}}}}))
}

// points is how many inputs each network is run at, from −1.5 up in steps of 1/400.
const points = 1203

const integerCaller = `
	{
		codes, results := make([]%[2]s, len(x)), make([]%[2]s, %[3]d*len(x))
		for p := range x {
			codes[p] = %[1]sEncode([1]float32{x[p]})[0]
		}
		codes[len(x)-1] = math.MaxInt%[4]d
		%[1]sBatch(results, codes)
		var y []float32
		for p := range x {
			values := %[1]sDecode([%[3]d]%[2]s(results[%[3]d*p:]))
			y = append(y, values[:]...)
		}
		fmt.Println(y)
	}
`

const halfCaller = `
	{
		y := make([]float32, 3*len(x))
		%sBatch(y, x)
		fmt.Println(y)
	}
`

// The C has the same statements and tables. .ci/checks/exports/check_source.py runs it.
func TestShortFormatsRunBitForBitInBothForms(t *testing.T) {
	folder := t.TempDir()
	write := func(name string, data []byte) {
		if err := os.WriteFile(filepath.Join(folder, name), data, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	write("go.mod", []byte("module generated\n\ngo 1.21\n"))
	write("main.go", []byte("package main\n"))
	x := make([]float32, points)
	for p := range x {
		x[p] = float32(p-600) / 400
	}
	var calls strings.Builder
	var wants [][]float32
	for _, idle := range []int{0, maxStraight / 4} {
		for _, net := range []*network.Network{integerNet(arith.Int8, idle), integerNet(arith.Int16, idle), halfNet(idle)} {
			name, a := fmt.Sprint("N", len(wants)), arith.Of(net.Precision())
			data, _, err := Go((&model.Model{Network: net}).Named(), folder, name)
			if err != nil || bytes.Contains(data, []byte("EvalWeights")) != (idle > 0) {
				t.Fatalf("%v with %d idle neurons has the wrong form: %v", a, idle, err)
			}
			write(name+".go", data)
			if a.IsInteger() {
				fmt.Fprintf(&calls, integerCaller, name, a, net.Outputs(), a.IntegerBits())
			} else {
				fmt.Fprintf(&calls, halfCaller, name)
			}
			wants = append(wants, make([]float32, points*net.Outputs()))
			if err := net.Eval32(wants[len(wants)-1], x); err != nil {
				t.Fatal(err)
			}
		}
	}
	write("main.go", fmt.Appendf(nil, "package main\nimport (\"fmt\"; \"math\")\nvar x = %#v\nfunc main() {%s}\n", x, &calls))
	command := exec.Command("go", "run", ".")
	command.Dir = folder
	printed, err := command.CombinedOutput()
	lines := strings.Split(string(printed), "\n")
	if err != nil || len(lines) != len(wants)+1 {
		t.Fatalf("%v: %.2000s", err, printed)
	}
	for k, want := range wants {
		for i := range want {
			want[i] += 0 // the code does not keep the sign of a zero
		}
		if lines[k] != fmt.Sprint(want) {
			t.Errorf("network %d differs from the evaluator", k)
		}
	}
}

func TestAProductIsRoundedBeforeTheNextLayer(t *testing.T) {
	only := func(value float64) []network.Neuron {
		return []network.Neuron{{Weights: []network.Weight{{Value: value}}}}
	}
	net := must(network.New(1, network.Float64, []network.Layer{
		{Neurons: only(0.1)}, {Neurons: only(1), Activation: must(sigmas.Parse("repu"))}, {Neurons: only(-1)},
	}))
	m := (&model.Model{Network: net}).Named()
	c, _, _ := C(m, "net")
	goCode, _, _ := Go(m, t.TempDir(), "net")
	for _, want := range []string{"= 0x1.999999999999ap-04 * v0_0 + 0;", "return t2 + 0;", ":= float64(0.1 * v0_0)", "return float64(t2)"} {
		if !bytes.Contains(slices.Concat(c, goCode), []byte(want)) {
			t.Errorf("the code lacks %q", want)
		}
	}
}

func TestBoundsHoldEveryPartOfASumAndEveryLevel(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	between := func(lo, hi int32) int32 { return lo + random.Int32N(hi-lo+1) }
	codes := quant.Codes(arith.Int8)
	bare := quant.Network{Arithmetic: arith.Int8, InputSpan: codes, Inputs: []quant.Coding{{Scale: 1}}, Outputs: []quant.Coding{{Scale: 1}}}
	bare.Layers = []quant.Layer{{
		Span: codes, Neurons: []quant.Neuron{{Multiplier: 1}}, Curve: &quant.Curve{Activation: sigma.ReLU(), In: 1, Out: 0.5, Span: codes},
	}}
	layers := []quant.Layer{{Span: codes}, quant.Of(must(quant.Seal(bare))).Layers[0]}
	for k := range 2000 {
		n, layer := quant.Neuron{Bias: int64(between(-900, 900)), Multiplier: random.Float32()/50 + 1e-3}, layers[k%2]
		var sources []levels
		var values []int32
		for from := range 3 {
			lo := between(-100, 100)
			ends := []int32{lo, between(lo, 100)}
			sources, values = append(sources, levels{ends[0], ends[1]}), append(values, ends[random.IntN(2)])
			n.Weights = append(n.Weights, quant.Weight{From: from, Value: between(-30, 30)})
		}
		reach, result := boundNeuron(n, sources, layer)
		if level := layer.Pass(layer.Span.Clamp(n.Rescale(n.Sum(values)))); level < result.lo || level > result.hi {
			t.Fatalf("%v at %v has the level %d, outside %v", n, values, level, result)
		}
		part := quant.Neuron{Bias: n.Bias * random.Int64N(2), Weights: n.Weights[random.IntN(2) : 2+random.IntN(2)]}
		if sum := part.Sum(values); sum < -reach || sum > reach {
			t.Fatalf("%v at %v has a part %d, past the reach %d", n, values, sum, reach)
		}
	}
}
