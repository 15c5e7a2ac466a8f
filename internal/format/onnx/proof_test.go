package onnx

import (
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

// entry is one number of a graph, twice over: its real meaning as a formula, and what a float32 runtime computes at the test's point.
type entry struct {
	text string
	run  float32
}

type value struct {
	name    string
	entries []entry
}

// drawing builds a random graph of values of shape [N, width], with each operator's meaning taken from the ONNX specification.
type drawing struct {
	*graph
	oracle.Random
	values []value
}

func exactly(x float32) entry {
	return entry{"(" + new(big.Rat).SetFloat64(float64(x)).String() + ")", x}
}

func (d *drawing) fresh() string { return fmt.Sprint("v", d.nodeCount, "_", len(d.initializers)) }

func (d *drawing) constants(dims shape, draw func() float64) value {
	c, numbers := value{}, make([]float64, dims.count())
	for i := range numbers {
		numbers[i] = float64(float32(draw()))
		c.entries = append(c.entries, exactly(float32(numbers[i])))
	}
	c.name = d.tensor(d.fresh(), dims, numbers...)
	return c
}

func (d *drawing) number(x float64) value { return d.constants(nil, func() float64 { return x }) }

func intsAttribute(name string, values ...int) encoded {
	a := encoded{}.text(attributeName, name).int(attributeType, holdsInts)
	for _, v := range values {
		a = a.int(attributeInts, v)
	}
	return a
}

func (d *drawing) list(values ...int) string {
	return d.node("Constant", d.fresh(), nil, intsAttribute("value_ints", values...))
}

// each adds an entrywise node. In the text, $0 and $1 stand for its operands.
func (d *drawing) each(op, text string, run func(a, b float64) float64, args []value, attributes ...encoded) value {
	var names []string
	width := 0
	for _, arg := range args {
		names, width = append(names, arg.name), max(width, len(arg.entries))
	}
	y := value{name: d.node(op, d.fresh(), names, attributes...)}
	for i := range width {
		a, b := args[0].entries[i%len(args[0].entries)], last(args).entries[i%len(last(args).entries)]
		y.entries = append(y.entries, entry{
			"(" + strings.NewReplacer("$0", a.text, "$1", b.text).Replace(text) + ")", float32(run(float64(a.run), float64(b.run))),
		})
	}
	return y
}

var twoOperands = []struct {
	op, text string
	run      func(a, b float64) float64
}{
	{"Div", "$0/$1", func(a, b float64) float64 { return a / b }},
	{"Mul", "$0*$1", func(a, b float64) float64 { return a * b }},
	{"Add", "$0+$1", func(a, b float64) float64 { return a + b }},
	{"Sub", "$0-$1", func(a, b float64) float64 { return a - b }},
	{"Max", "max($0,$1)", math.Max},
	{"Min", "min($0,$1)", math.Min},
}

func (d *drawing) two(op int, a, b value) value {
	return d.each(twoOperands[op].op, twoOperands[op].text, twoOperands[op].run, []value{a, b})
}

func (d *drawing) activate(x value) value {
	one := func(op, text string, run func(z float64) float64, attributes ...encoded) value {
		return d.each(op, text, func(z, _ float64) float64 { return run(z) }, []value{x}, attributes...)
	}
	alpha := exactly(float32(0.3 + d.Float64()))
	a, with := float64(alpha.run), floatAttribute("alpha", float64(alpha.run))
	switch d.IntN(12) {
	case 0:
		return one("Tanh", "tanh($0)", math.Tanh)
	case 1:
		return one("Sin", "sin($0)", math.Sin)
	case 2:
		return one("Cos", "cos($0)", math.Cos)
	case 3:
		return one("Selu", exactly(1.050701).text+"*(max($0,0)+"+alpha.text+"*expm1(min($0,0)))",
			func(z float64) float64 { return float64(float32(1.050701)) * (max(z, 0) + a*math.Expm1(min(z, 0))) }, with)
	case 4:
		return one("Celu", "max($0,0)+"+alpha.text+"*expm1(min($0,0)/"+alpha.text+")",
			func(z float64) float64 { return max(z, 0) + a*math.Expm1(min(z, 0)/a) }, with)
	case 5:
		return one("HardSigmoid", "min(max("+alpha.text+"*$0+1/2,0),1)", func(z float64) float64 { return min(max(a*z+0.5, 0), 1) }, with)
	case 6:
		return one("HardSwish", "$0*min(max($0/6+1/2,0),1)", func(z float64) float64 { return z * min(max(z/6+0.5, 0), 1) })
	case 7:
		return d.each("Pow", "$0^$1", math.Pow, []value{x, d.number(float64(2 + d.IntN(2)))})
	case 8: // GELU as exporters spell it, with a rounded root
		erf := d.each("Erf", "erf($0)", func(z, _ float64) float64 { return math.Erf(z) }, []value{d.two(0, x, d.number(math.Sqrt2))})
		return d.two(1, d.two(1, x, d.two(2, erf, d.number(1))), d.number(0.5))
	}
	return one("Relu", "max($0,0)", func(z float64) float64 { return max(z, 0) })
}

func (sum entry) plusProducts(x value, weight func(k int) entry) entry {
	for k, term := range x.entries {
		sum.text += "+" + weight(k).text + "*" + term.text
		sum.run += float32(weight(k).run * term.run)
	}
	sum.text = "(" + sum.text + ")"
	return sum
}

// product adds x·W, and the entries of onto if it has any, as a runtime does that fuses the two.
func (d *drawing) product(x value, width int, onto value) value {
	w := d.constants(shape{int64(len(x.entries)), int64(width)}, d.NormFloat64)
	y := value{name: d.node("MatMul", d.fresh(), []string{x.name, w.name}), entries: slices.Repeat([]entry{{text: "0"}}, width)}
	if onto.entries != nil {
		y = value{d.node("Add", d.fresh(), []string{onto.name, y.name}), slices.Clone(onto.entries)}
	}
	for i := range y.entries {
		y.entries[i] = y.entries[i].plusProducts(x, func(k int) entry { return w.entries[k*width+i] })
	}
	return y
}

// convolved adds a dense layer that is written as a Conv whose kernel covers all of x.
func (d *drawing) convolved(x value, width int) value {
	w := d.constants(shape{int64(width), 1, int64(len(x.entries))}, d.NormFloat64)
	y := d.constants(shape{int64(width)}, d.NormFloat64)
	axis := d.list(1)
	channel := d.node("Unsqueeze", d.fresh(), []string{x.name, axis})
	maps := d.node("Conv", d.fresh(), []string{channel, w.name, y.name})
	y.name = d.node("Flatten", d.fresh(), []string{maps})
	for i := range y.entries {
		y.entries[i] = y.entries[i].plusProducts(x, func(k int) entry { return w.entries[i*len(x.entries)+k] })
	}
	return y
}

func (d *drawing) gathered(x value, width int) value {
	var places []int
	var entries []entry
	for range width {
		place := d.IntN(len(x.entries))
		places, entries = append(places, place-d.IntN(2)*len(x.entries)), append(entries, x.entries[place])
	}
	indices := d.list(places...)
	return value{d.node("Gather", d.fresh(), []string{x.name, indices}, intAttribute("axis", 1)), entries}
}

func (d *drawing) joined(a, b value) value {
	return value{d.node("Concat", d.fresh(), []string{a.name, b.name}, intAttribute("axis", -1)), slices.Concat(a.entries, b.entries)}
}

func (d *drawing) step() value {
	x, other := oracle.Pick(d.Random, last(d.values), oracle.Pick(d.Random, d.values...)), oracle.Pick(d.Random, d.values...)
	width := len(x.entries)
	switch d.IntN(10) {
	case 0, 1:
		return d.product(x, 1+d.IntN(3), value{})
	case 2:
		return d.product(other, width, x)
	case 3:
		away := func() float64 { return oracle.Pick(d.Random, -1.0, 1) * (0.3 + d.Float64()) }
		return d.two(oracle.Pick(d.Random, 0, 1, 2, 2, 3, 4, 5), x, d.constants(shape{int64(width)}, away))
	case 4:
		if len(other.entries) != width && len(other.entries) > 1 {
			other = d.gathered(other, width)
		}
		return d.two(oracle.Pick(d.Random, 1, 2, 2, 3, 4, 5), x, other)
	case 5:
		both := d.joined(x, other)
		start := d.IntN(len(both.entries))
		inputs := []string{both.name, d.list(start), d.list(start + 3), d.list(1)}
		return value{d.node("Slice", d.fresh(), inputs), both.entries[start:min(start+3, len(both.entries))]}
	case 6:
		return d.convolved(x, 1+d.IntN(3))
	}
	return d.activate(x)
}

// drawGraph returns a graph's model, and its outputs at a point. One graph in three has two input and two output tensors.
func drawGraph(t *testing.T, r oracle.Random, point []float64) (*model.Model, []entry) {
	d := &drawing{graph: &graph{writer{element: float32s}}, Random: r}
	input := value{"input", []entry{{"x", float32(point[0])}, {"y", float32(point[1])}}}
	d.values = []value{input}
	several := r.IntN(3) == 0
	if several {
		d.nodes = d.nodes.child(graphInput, d.batchOf("first", 1))
		first := value{"first", input.entries[:1]}
		input.entries = input.entries[1:]
		d.values = []value{input, d.joined(first, input)}
	}
	for range 1 + r.IntN(7) {
		d.values = append(d.values, d.step())
	}
	deepest, output := last(d.values), oracle.Pick(r, d.values...)
	entries := slices.Concat(deepest.entries, output.entries)
	if several {
		d.nodes = d.nodes.child(graphOutput, d.batchOf(deepest.name, len(deepest.entries)))
	} else {
		output = d.joined(deepest, output)
	}
	d.op("Identity", "output", output.name)
	ends, _ := network.New(len(input.entries), network.Float32, []network.Layer{{Neurons: make([]network.Neuron, len(output.entries))}})
	m, err := Decode(d.model(ends, nil), "")
	if err != nil {
		t.Fatal(err)
	}
	return m, entries
}

// Each graph's outputs are enclosed on a box around one point, and held against the graph's own meaning there. Most boxes
// are the point alone, so that a lost rounding or a lost slack has no room to hide in.
func TestNoFalseProof(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 150, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		point := []float64{float64(float32(r.NormFloat64())), float64(float32(r.NormFloat64()))}
		m, outputs := drawGraph(t, r, point)
		box := fmt.Sprintf("x=%s-%s:%[1]s+%[2]s,y=%s-%[2]s:%[3]s", exactly(float32(point[0])).text,
			oracle.Pick(r, "0", "0", "0", "0", "1/1024", "1/2"), exactly(float32(point[1])).text)
		var texts []string
		for _, output := range outputs {
			texts = append(texts, output.text)
		}
		meaning, err := formula.Parse(strings.Join(texts, ";"), box)
		if err != nil {
			t.Fatal(err)
		}
		exact, err := oracle.Formula(meaning, point)
		if err != nil {
			return // a value is beyond the oracle's range
		}
		zero, _ := formula.Parse(strings.Repeat("0;", len(outputs)-1)+"0", box)
		result, err := check.Check(t.Context(), check.Subject{Problem: zero, Network: m.Network, Slack: m.Slack}, check.Goal{Extremes: true, MaxBoxes: 8})
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		evaluated := make([]float64, len(outputs))
		if err := m.Network.Eval(evaluated, point); err != nil {
			t.Fatal(err)
		}
		for o, found := range result.Outputs {
			if !oracle.Near(exact[o], found.Error, 1) || !oracle.Near(exact[o], interval.Point(evaluated[o]).Widen(1e-4*(1+math.Abs(evaluated[o]))), 1) {
				t.Errorf("seed %d: %s is %.17g at %v, but the network gives %v within %v", seed, texts[o], exact[o], point, evaluated[o], found.Error)
			}
			if !found.RunError.Contains(float64(outputs[o].run)) {
				t.Errorf("seed %d: %s runs to %v at %v, outside %v", seed, texts[o], outputs[o].run, point, found.RunError)
			}
		}
		tally.Add(append(oracle.Labels(m.Network), fmt.Sprint("skips ", m.Network.HasSkips()), fmt.Sprint("run bound ", covered(m)))...)
	})
	t.Log(&tally)
	if min(tally.Count("skips true"), tally.Count("run bound true")) < seeds/3 {
		t.Error("too few graphs have skips, or a run bound")
	}
}

func TestAProductOfValuesHasNoRunBound(t *testing.T) {
	m, err := Decode(file(func(g *graph) { g.op("Tanh", "a", "input"); g.op("Mul", "output", "a input") }), "")
	if err != nil || covered(m) {
		t.Errorf("got %v, %v", m, err)
	}
}

// HardSwish is described with a sixth, and defined by a graph with the nearest float32.
func TestSlackCoversBothOfHardSwishsSlopes(t *testing.T) {
	m, err := Decode(file(func(g *graph) { g.op("HardSwish", "output", "input") }), "")
	if err != nil {
		t.Fatal(err)
	}
	if slope := m.Slack[0].Around(m.Network.Layers()[0].Neurons[0].Weights[0].Value); !slope.Contains(float64(float32(1.0 / 6))) {
		t.Errorf("the slope is in %v", slope)
	}
}

// GELU's neurons are those of the first product, which is not the newest by then. Its readers owe slack too.
func TestSlackStaysWithItsNeurons(t *testing.T) {
	m, err := Decode(file(func(g *graph) {
		g.op("MatMul", "z", "input W")
		g.op("Tanh", "a", "input")
		g.op("Tanh", "b", "a")
		g.op("Div", "c", "z "+g.tensor("root", nil, math.Sqrt2))
		g.op("Erf", "d", "c")
		g.op("Add", "e", "d "+g.tensor("one", nil, 1))
		g.op("Mul", "f", "z e")
		g.op("Mul", "gelu", "f "+g.tensor("half", nil, 0.5))
		g.op("Add", "output", "gelu b")
	}), "")
	if err != nil {
		t.Fatal(err)
	}
	if first := m.Network.Layers()[0]; first.Activation.String() != "gelu" || m.Slack[0].Relative == 0 || last(m.Slack).Relative == 0 {
		t.Errorf("the first layer is %v, and the slack %v", first.Activation, m.Slack)
	}
}

// A runtime that starts a product's sum from the skip connection loses each of the product's small terms.
func TestARunBoundCoversASumThatIsFusedWithAProduct(t *testing.T) {
	const terms, lost = 64, 0x1p-24
	for name, skip := range map[string]string{"a value": "input", "a constant": "ones"} {
		m, err := Decode(file(func(g *graph) {
			g.tensor("ones", shape{2}, 1, 1)
			g.op("MatMul", "wide", "input "+g.tensor("A", shape{2, terms}, slices.Repeat([]float64{1}, terms)...))
			g.op("Relu", "hidden", "wide")
			g.op("MatMul", "product", "hidden "+g.tensor("B", shape{terms, 2}, slices.Repeat([]float64{lost}, 2*terms)...))
			g.op("Transpose", "same", "product", intsAttribute("perm", 0, 1))
			g.op("Add", "output", "same "+skip)
		}), "")
		if err != nil {
			t.Fatal(err)
		}
		problem, _ := formula.Parse("1;1", "x=1:1,y=1:1")
		result, err := check.Check(t.Context(), check.Subject{Problem: problem, Network: m.Network, Slack: m.Slack}, check.Goal{})
		if err != nil || !result.Outputs[0].RunError.IsFinite() || !result.Outputs[0].RunError.Contains(0) {
			t.Errorf("with %s, a run may give 1, but its error is said to be in %+v, %v", name, result.Outputs, err)
		}
	}
}

// Above its threshold, PyTorch's Softplus is z itself, and the next layer's weights must cover the difference.
func TestSlackCoversSoftplusAboveItsThreshold(t *testing.T) {
	softplus := func(threshold float64) (*model.Model, error) {
		return Decode(file(func(g *graph) {
			g.op("Softplus", "soft", "input")
			g.op("Greater", "above", "input "+g.tensor("threshold", nil, threshold))
			g.op("Where", "hidden", "above input soft")
			g.op("MatMul", "output", "hidden W")
		}), "")
	}
	for _, z := range []float64{20, 50} {
		m, err := softplus(z)
		if err != nil {
			t.Fatal(err)
		}
		excess := math.Log1p(math.Exp(-z)) // softplus(z) − z, whose share of softplus(z) falls as z grows
		if share := excess / (z + excess); !(last(m.Slack).Relative > share) || covered(m) {
			t.Errorf("above %v, softplus is off by a share of up to %.4g, but the slack is %v", z, share, m.Slack)
		}
	}
	if m, err := softplus(19); err == nil {
		t.Errorf("a lower threshold was read, with the slack %v", m.Slack)
	}
}
