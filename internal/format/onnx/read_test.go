package onnx

import (
	"encoding/binary"
	"fmt"
	"maps"
	"math"
	"math/big"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/network"
)

// graph writes a float32 file by hand, from "input" of width 2 to "output".
type graph struct{ writer }

func (g *graph) tensor(name string, dims shape, values ...float64) string {
	return g.constant(name, dims, func(set func(int, float64)) {
		for i, x := range values {
			set(i, x)
		}
	})
}

func (g *graph) op(op, output, inputs string, attributes ...encoded) {
	g.node(op, output, strings.Fields(inputs), attributes...)
}

// stored adds a tensor with the given dimensions, whatever its other fields say.
func (g *graph) stored(name string, rest encoded, dims ...int) {
	for _, dim := range dims {
		rest = rest.int(tensorDims, dim)
	}
	g.nodes = g.nodes.child(graphInitializer, rest.int(tensorType, int(float32s)).text(tensorName, name))
}

func external(location, offset string) encoded {
	entry := func(key, value string) encoded { return encoded{}.text(entryKey, key).text(entryValue, value) }
	return encoded{}.int(tensorStored, 1).child(tensorExternal, entry("location", location)).child(tensorExternal, entry("offset", offset))
}

func file(build func(g *graph), properties ...native.Property) []byte {
	g := &graph{writer{element: float32s}}
	g.tensor("W", shape{2, 2}, 1, -2, 3, 0.5)
	g.tensor("v", shape{2}, 3, 0.25)
	build(g)
	ends, _ := network.New(2, network.Float32, []network.Layer{{Neurons: make([]network.Neuron, 2)}})
	return g.model(ends, properties)
}

func TestSpellings(t *testing.T) {
	sigmoid := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	gelu := func(z float64) float64 { return z * math.Erfc(-z/math.Sqrt2) / 2 }
	for name, c := range map[string]struct {
		build            func(g *graph)
		want             func(z, v float64) float64
		inexact, covered bool
	}{
		"bias first": {func(g *graph) { g.op("Add", "output", "v z") }, func(z, v float64) float64 { return z + v }, false, true},
		"from v":     {func(g *graph) { g.op("Sub", "output", "v z") }, func(z, v float64) float64 { return v - z }, false, true},
		"quotient":   {func(g *graph) { g.op("Div", "output", "z v") }, func(z, v float64) float64 { return z / v }, true, true},
		"least":      {func(g *graph) { g.op("Min", "output", "v z") }, func(z, v float64) float64 { return min(z, v) }, false, true},
		"slopes":     {func(g *graph) { g.op("PRelu", "output", "z v") }, func(z, v float64) float64 { return max(z, 0) + v*min(z, 0) }, false, true},
		"old clip": {
			func(g *graph) { g.op("Clip", "output", "z", floatAttribute("min", -1), floatAttribute("max", 2)) },
			func(z, _ float64) float64 { return min(max(z, -1), 2) }, false, true,
		},
		"swish": {
			func(g *graph) { g.op("Sigmoid", "s", "z"); g.op("Mul", "output", "s z") },
			func(z, _ float64) float64 { return z * sigmoid(z) }, false, false,
		},
		"gelu by erf": {
			func(g *graph) {
				g.op("Mul", "a", "z "+g.tensor("half", nil, 0.5))
				g.op("Div", "b", "z "+g.tensor("root", nil, math.Sqrt2))
				g.op("Erf", "c", "b")
				g.op("Add", "d", g.tensor("one", nil, 1)+" c")
				g.op("Mul", "output", "a d")
			},
			func(z, _ float64) float64 { return gelu(z) }, true, false,
		},
		"a factor that a runtime moves": {
			func(g *graph) { g.op("Mul", "output", "z "+g.tensor("c", nil, 3)) }, func(z, _ float64) float64 { return 3 * z }, false, false,
		},
		"a cast that only a shape reads further": {
			func(g *graph) {
				g.op("Cast", "a", "z", intAttribute("to", int(float64s)))
				g.op("Relu", "b", "a")
				g.op("Shape", "c", "b")
				g.op("Reshape", "output", "a c")
			},
			func(z, _ float64) float64 { return z }, false, false,
		},
		"casts": {
			func(g *graph) {
				g.op("Cast", "a", "z", intAttribute("to", int(float64s)))
				g.op("Cast", "output", "a", intAttribute("to", int(float32s)))
			},
			func(z, _ float64) float64 { return z }, false, false,
		},
	} {
		m, err := Decode(file(func(g *graph) { g.op("MatMul", "z", "input W"); c.build(g) }), "")
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := make([]float64, 4)
		want := []float64{c.want(4, 3), c.want(-1.5, 0.25), c.want(-2.5, 3), c.want(1.75, 0.25)}
		err = m.Network.Eval(got, []float64{1, 1, -1, -0.5})
		if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-6 }) {
			t.Errorf("%s: got %v, %v, want %v", name, got, err, want)
		}
		inexact, covered := false, true
		for _, s := range m.Slack {
			inexact, covered = inexact || s.Relative > 0, covered && !s.Uncovered
		}
		if inexact != c.inexact || covered != c.covered {
			t.Errorf("%s: the slack is %v", name, m.Slack)
		}
	}
}

func TestSlackContainsTheTrueQuotient(t *testing.T) {
	for divisor := 3.0; divisor < 200; divisor += 2 {
		m, err := Decode(file(func(g *graph) { g.op("Div", "output", "input "+g.tensor("d", nil, divisor)) }), "")
		if err != nil {
			t.Fatal(err)
		}
		weight := new(big.Rat).SetFloat64(m.Network.Layers()[0].Neurons[0].Weights[0].Value)
		gap := new(big.Rat).Sub(big.NewRat(1, int64(divisor)), weight)
		if allowed := weight.Mul(weight, new(big.Rat).SetFloat64(m.Slack[0].Relative)); gap.Abs(gap).Cmp(allowed) > 0 {
			t.Errorf("1/%v is outside the slack %v", divisor, m.Slack)
		}
	}
}

func TestTheGraphOverridesTheMetadata(t *testing.T) {
	rounded := file(func(g *graph) {
		g.op("Div", "a", "input "+g.tensor("root", nil, math.Sqrt2))
		g.op("Erf", "b", "a")
		g.op("Add", "c", "b "+g.tensor("one", nil, 1))
		g.op("Mul", "d", "input c")
		g.op("Mul", "output", "d "+g.tensor("half", nil, 0.5))
	}, native.Property{Key: activationsKey, Value: "gelu"})
	if m, err := Decode(rounded, ""); err != nil || len(m.Slack) != 2 || m.Slack[0].Relative < 1.7e-8 || m.Slack[1].Relative < 1.7e-8 {
		t.Errorf("a rounded √2 is taken for exact: %v, %v", m, err)
	}
	m, err := Decode(file(func(g *graph) { g.op("Tanh", "output", "input") }, native.Property{Key: activationsKey, Value: "relu"}), "")
	if err != nil || m.Network.Layers()[0].Activation.String() != "tanh" {
		t.Errorf("got %v, %v", m, err)
	}
}

func TestRefusals(t *testing.T) {
	outer := t.TempDir()
	folder := filepath.Join(outer, "model")
	data, _ := binary.Append(nil, binary.LittleEndian, []float32{9, 1, 2})
	for _, err := range []error{
		os.Mkdir(folder, 0o777), os.WriteFile(filepath.Join(outer, "outside"), data, 0o666), os.WriteFile(filepath.Join(folder, "inside"), data, 0o666),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	adding := func(rest encoded, dims ...int) func(*graph) {
		return func(g *graph) { g.stored("c", rest, dims...); g.op("Add", "output", "input c") }
	}
	if m, err := Decode(file(adding(external("inside", "4"), 2)), folder); err != nil || m.Network.Layers()[0].Neurons[1].Bias != 2 {
		t.Errorf("data beside the model: %v", err)
	}
	cases := map[string]func(g *graph){
		`node "output/Softmax" (Softmax): this operator is not supported`: func(g *graph) { g.op("Softmax", "output", "input") },

		"cycle":               func(g *graph) { g.op("Relu", "a", "output"); g.op("Add", "output", "a input") },
		"whole number from 2": func(g *graph) { g.op("Pow", "output", "input "+g.tensor("half", nil, 0.5)) },
		"must be positive":    func(g *graph) { g.op("Celu", "output", "input", floatAttribute("alpha", -1)) },
		"no entries": func(g *graph) {
			g.op("Slice", "output", "input", intsAttribute("starts", 2), intsAttribute("ends", 9), intsAttribute("axes", 1))
		},
		"neither an affine":  func(g *graph) { g.op("Div", "output", "v input") },
		"no name of its own": func(g *graph) { g.op("Relu", "output", "input"); g.op("Tanh", "output", "input") },
		"is not a number":    func(g *graph) { g.op("Identity", "output", "v") },
		"does not fit":       func(g *graph) { g.op("Add", "output", "input "+g.tensor("three", shape{3})) },
		"it receives 1":      func(g *graph) { g.op("Gemm", "output", "input W", intAttribute("transA", 1)) },
		"wrong type":         func(g *graph) { g.op("Gemm", "output", "input W", intAttribute("alpha", 2)) },
		`attribute "axis"`:   func(g *graph) { g.op("Add", "output", "input v", intAttribute("axis", 0)) },
		"to int64":           func(g *graph) { g.op("Cast", "output", "input", intAttribute("to", int(int64s))) },
		"training mode": func(g *graph) {
			g.op("BatchNormalization", "output", "input v v v v", intAttribute("training_mode", 1))
		},
		"an axis of size 2": func(g *graph) { g.op("Squeeze", "output", "input", intsAttribute("axes", -1)) },
		"runtimes differ": func(g *graph) {
			g.op("Unsqueeze", "a", "input", intsAttribute("axes", 1))
			g.op("Squeeze", "output", "a", intsAttribute("axes"))
		},
		"for each column": func(g *graph) {
			pair := func(name string) encoded {
				return encoded{}.text(attributeName, name).int(attributeType, holdsFloats).float(attributeFloats, 1).float(attributeFloats, 2)
			}
			g.op("Unsqueeze", "a", "input", intsAttribute("axes", 2))
			g.op("ai.onnx.ml.Scaler", "output", "a", pair("offset"), pair("scale"))
		},
		"not a normal":        func(g *graph) { g.op("Div", "output", "input "+g.tensor("zero", nil, 0)) },
		"not a finite":        func(g *graph) { g.op("Mul", "output", "input "+g.tensor("nan", nil, math.NaN())) },
		"is for 3 inputs":     func(g *graph) { g.op("MatMul", "output", "input "+g.tensor("M", shape{3, 1})) },
		"need 4000000000 byt": adding(encoded{}.text(tensorRaw, "12345678"), 1e9),
		"absurd":              adding(nil, 1<<30, 1<<30, 1<<30),
		"outside the model's": adding(external("../outside", "0"), 2),
		"is not read":         adding(external(filepath.Join(outer, "outside"), "0"), 2),
		"is truncated":        adding(external("inside", "8"), 2),
		"is missing":          adding(external("absent", "0"), 2),
	}
	if os.Symlink(filepath.Join(outer, "outside"), filepath.Join(folder, "link")) == nil {
		cases["must be in the model's folder"] = adding(external("link", "0"), 2)
	}
	for cause, build := range cases {
		if _, err := Decode(file(build), folder); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

// A graph whose rows depend on one another, or on their number, has a meaning only for a batch of one.
func TestAGraphThatMixesItsRowsDrawsAWarning(t *testing.T) {
	slice := func(g *graph, end string, axis int) {
		g.op("Constant", "start", "", intsAttribute("value_ints", 0))
		g.op("Constant", "axis", "", intsAttribute("value_ints", axis))
		g.op("Shape", "rows", "input", intAttribute("end", 1))
		g.op("Constant", "one", "", intsAttribute("value_ints", 1))
		g.op("Slice", "output", "input start "+end+" axis")
	}
	outer := func(g *graph) { // adds each entry of v to each of a, if that is a vector
		g.op("Unsqueeze", "column", "a", intsAttribute("axes", 1))
		g.op("Add", "output", "column v")
	}
	for name, c := range map[string]struct {
		build   func(g *graph)
		outputs int
		warns   bool
	}{
		"every row":               {func(g *graph) { slice(g, "rows", 0) }, 2, false},
		"the first row":           {func(g *graph) { slice(g, "one", 0) }, 2, true},
		"as many columns as rows": {func(g *graph) { slice(g, "rows", 1) }, 1, true},
		"a constant for each row": {func(g *graph) { g.op("Add", "output", "input W") }, 4, true},
		"a sum over the rows":     {func(g *graph) { g.op("ReduceSum", "output", "input") }, 1, true},
		"rows beside columns":     {func(g *graph) { g.op("Transpose", "a", "input"); g.op("Add", "output", "a input") }, 4, true},
		"no axis of rows":         {func(g *graph) { g.op("Squeeze", "a", "input", intsAttribute("axes", 0)); outer(g) }, 4, true},
		"no axis of size 1":       {func(g *graph) { g.op("Squeeze", "a", "input"); outer(g) }, 4, true},
		"a squeezed output":       {func(g *graph) { g.op("Squeeze", "output", "input") }, 2, false},
	} {
		m, err := Decode(file(c.build), "")
		if err != nil || m.Network.Outputs() != c.outputs || strings.Contains(fmt.Sprint(m.Warnings), "one point") != c.warns {
			t.Errorf("%s: got %+v, %v", name, m, err)
		}
	}
}

// Changing bytes seldom gives a graph that parses, so these are drawn node by node.
func TestRandomGraphsNeverPanic(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	ops, loaded := slices.Sorted(maps.Keys(operators)), 0
	for range 5000 {
		data := file(func(g *graph) {
			names := []string{"input", "input", "W", "v", g.tensor("one", nil, 1), g.tensor("none", shape{0}), g.tensor("flat", shape{2, 0}), "axes"}
			axes := encoded{}.text(attributeName, "value_ints").int(attributeType, holdsInts)
			for range random.IntN(4) {
				axes = axes.int(attributeInts, random.IntN(5)-2)
			}
			g.op("Constant", "axes", "", axes)
			for k := random.IntN(4); k >= 0; k-- {
				op := ops[random.IntN(len(ops))]
				rule := operators[op]
				args := make([]string, rule.least+random.IntN(min(rule.most-rule.least, 2)+1))
				for i := range args {
					if args[i] = names[random.IntN(len(names))]; i == 0 && random.IntN(3) > 0 {
						args[i] = last(names)
					}
				}
				var attributes []encoded
				if allowed := strings.Fields(rule.attributes); len(allowed) > 0 && random.IntN(2) == 0 {
					name := allowed[random.IntN(len(allowed))]
					attributes = append(attributes, intAttribute(name, random.IntN(15)-3))
					if strings.HasSuffix(name, "s") || name == "perm" {
						attributes[0] = intsAttribute(name, []int{random.IntN(4) - 1, random.IntN(3)}[:random.IntN(3)]...)
					}
				}
				names = append(names, g.node(op, "output"+strings.Repeat("_", k), args, attributes...))
			}
		})
		if _, err := Decode(data, ""); err == nil {
			loaded++
		}
	}
	if loaded < 50 {
		t.Errorf("only %d graphs loaded, so few reached the later stages", loaded)
	}
}

func TestNodesMayComeInAnyOrder(t *testing.T) {
	nodes := [][3]string{{"MatMul", "z", "input W"}, {"Relu", "a", "z"}, {"Tanh", "unread", "a"}, {"Add", "output", "a z"}}
	read := func() []network.Layer {
		m, err := Decode(file(func(g *graph) {
			for _, n := range nodes {
				g.op(n[0], n[1], n[2])
			}
		}), "")
		if err != nil {
			t.Fatalf("%v: %v", nodes, err)
		}
		return m.Network.Layers()
	}
	want, random := read(), rand.New(rand.NewPCG(1, 2))
	for range 20 {
		random.Shuffle(len(nodes), reflect.Swapper(nodes))
		if got := read(); !reflect.DeepEqual(got, want) {
			t.Errorf("%v gives %v, not %v", nodes, got, want)
		}
	}
}

// An attribute is a float32 in a file of any precision.
func TestSlackContainsAnAttributeThatFloat16Lacks(t *testing.T) {
	const given = float32(2.1)
	for _, c := range [][2]string{{"LeakyRelu", "alpha"}, {"Selu", "gamma"}, {"HardSigmoid", "alpha"}, {"HardSigmoid", "beta"}} {
		m, err := Decode(file(func(g *graph) {
			g.element = float16s
			g.op(c[0], "output", "input", floatAttribute(c[1], float64(given)))
		}), "")
		if err != nil {
			t.Fatal(err)
		}
		found := false
		for l, slack := range m.Slack {
			neuron := m.Network.Layers()[l].Neurons[0]
			for _, w := range append(neuron.Weights, network.Weight{Value: neuron.Bias}) {
				found = found || slack.Around(math.Abs(w.Value)).Contains(float64(given))
			}
		}
		if !found {
			t.Errorf("the %s of %s is in no weight of %v with the slack %v", c[1], c[0], m.Network.Layers(), m.Slack)
		}
	}
}
