package rounding

import (
	"fmt"
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

func sealedLayers(t *testing.T, a arith.Arithmetic, layers ...quant.Layer) *quant.Network {
	unit := []quant.Coding{{Scale: 1}}
	sealed, err := quant.Seal(quant.Network{Arithmetic: a, Inputs: unit, InputSpan: quant.Span{Lo: -100, Hi: 100}, Outputs: unit, Layers: layers})
	if err != nil {
		t.Fatal(err)
	}
	return quant.Of(sealed)
}

func TestLeewaysCoverFloat32(t *testing.T) {
	r := oracle.NewRandom(1)
	tanh, _ := sigma.Parse("tanh")
	for range 2000 {
		x, c := 3000+r.Float64(), quant.Coding{Scale: 1e-4 * (1 + r.Float32()), Offset: 3000}
		if got := (float32(x) - c.Offset) / c.Scale; !InLevels(c, interval.Point(x)).Widen(InputLeeway(arith.Int16, c, interval.Point(x))).Contains(float64(got)) {
			t.Fatalf("the input %v comes to the level %v", x, got)
		}
		level := r.Int32N(60000)
		at := quant.Span{Lo: level, Hi: level}
		if !Outputs(c, at).Contains(float64(c.Value(level))) || !Outputs(c, at).Contains(3000+float64(level)*float64(c.Scale)) {
			t.Fatalf("the level %v is not within %v", level, Outputs(c, at))
		}
		curve := &quant.Curve{Activation: tanh, In: c.Scale, Out: c.Scale / 5}
		value, leeway := CurveAt(arith.Int16, curve, at)
		if got := float32(math.Tanh(float64(float32(level)*curve.In))) / curve.Out; !value.Widen(leeway).Contains(float64(got)) {
			t.Fatalf("the curve gives %v at %d, outside %v", got, level, value)
		}
		neuron := quant.Neuron{Weights: []quant.Weight{{Value: 30001}}, Bias: -30001 * int64(level), Multiplier: 1}
		got := float32(float32(30001*c.Scale)*float32(level)) + float32(float32(neuron.Bias)*c.Scale)
		source := func(int) quant.Span { return at }
		if leeway := SumLeeway(arith.Int16, &quant.Layer{}, neuron, source); !(math.Abs(float64(got/c.Scale)) <= leeway) {
			t.Fatalf("a sum of 0 comes to %v, past %v", got/c.Scale, leeway)
		} else if !(SumLeeway(arith.Int16, &quant.Layer{Leeway: 1}, neuron, source) >= leeway+1) {
			t.Fatal("a layer's own leeway is left out")
		}
	}
}

func TestLeewaysCoverSaturatedPairs(t *testing.T) {
	r, saturated := oracle.NewRandom(1), 0
	for range 2000 {
		layer, neuron := quant.Layer{Paired: true, PairedZero: uint8(r.IntN(256))}, quant.Neuron{Multiplier: 0.5}
		var spans []quant.Span
		var pairs [3]int32
		for from := range 5 {
			code, weight := r.Int32N(256), oracle.Pick(r, 0, 127, -128, r.Int32N(256)-128)
			level := code - int32(layer.PairedZero)
			spans = append(spans, quant.Span{Lo: level - r.Int32N(2), Hi: level + r.Int32N(2)})
			if pairs[from/2] += weight * code; weight != 0 {
				neuron.Weights = append(neuron.Weights, quant.Weight{From: from, Value: weight})
			}
		}
		lost := 0.0
		for _, pair := range pairs {
			lost += float64(neuron.Multiplier) * float64(pair-min(max(pair, math.MinInt16), math.MaxInt16))
		}
		if lost != 0 {
			saturated++
		}
		leeway := SumLeeway(arith.Int8, &layer, neuron, func(from int) quant.Span { return spans[from] })
		if !(math.Abs(lost) <= leeway) || lost == 0 && leeway > 300 {
			t.Fatalf("%+v at %v loses %v, and has the leeway %v", neuron, spans, lost, leeway)
		}
	}
	if saturated == 0 {
		t.Error("no pair saturated")
	}
}

func TestACurveThatEndsNearATieIsNoLine(t *testing.T) {
	for out, want := range map[float32]bool{1: true, 100 / 100.49999: false} {
		curve := &quant.Curve{Activation: sigma.ReLU(), In: 1, Out: out, Span: quant.Span{Hi: 255}}
		n := sealedLayers(t, arith.Int8, quant.Layer{Neurons: []quant.Neuron{{Multiplier: 1}}, Span: quant.Span{Hi: 100}, Curve: curve})
		if _, _, got := Line(arith.Int8, &n.Layers[0]); got != want {
			t.Errorf("with the scale %v, it is %v that the curve is a line", out, got)
		}
	}
}

// The steps of a Run must cover an integer network's own, one by one.
func TestRectifiedCoversEachStep(t *testing.T) {
	half := []quant.Neuron{{Weights: []quant.Weight{{Value: 1}}, Bias: 3, Multiplier: 0.5}}
	n := sealedLayers(t, arith.Int8, quant.Layer{Neurons: half, Span: quant.Span{Lo: -20, Hi: 30}}, quant.Layer{Neurons: half, Span: quant.Span{Lo: -5, Hi: 9}})
	run, _ := rectify(n)
	for _, end := range []float64{50, 130} {
		problem, _ := formula.Parse("x", fmt.Sprintf("x=-1:%v", end))
		for _, x := range []float64{0.5, end} {
			if received := float64(n.Inputs[0].Level(float32(x), n.InputSpan)); !(math.Abs(received-x) <= run.Gaps(problem)[0]) {
				t.Errorf("%v is received as %v, past the gap %v", x, received, run.Gaps(problem))
			}
		}
	}
	hidden, last := run.Layers()[0].Neurons[0], run.Layers()[1].Neurons[0]
	for level := n.InputSpan.Lo; level <= n.InputSpan.Hi; level++ {
		z := hidden.Bias + hidden.Weights[0].Value*float64(level)
		got := float64(n.Layers[0].Span.Clamp(half[0].Rescale(half[0].Sum([]int32{level}))) - n.Layers[0].Span.Lo)
		if _, err := run.Hidden(0, 0, nil, interval.Point(z)); !(math.Abs(got-max(z, 0)) <= err) {
			t.Fatalf("at level %d the neuron is %v for %v, past %v", level, got, z, err)
		}
		y := last.Bias + last.Weights[0].Value*got
		err := run.Deliver(0, interval.Point(y), interval.Symmetric(run.Output(0, nil)))
		if output := quant.NewRunner(n).Levels([]int32{level})[0]; !err.Contains(float64(output) - y) {
			t.Fatalf("at level %d the output is %v for %v, outside %v", level, output, y, err)
		}
	}
}

func TestFloat16StepsAreCovered(t *testing.T) {
	r, store := oracle.NewRandom(2), arith.Float16.Round
	bent, _ := sigma.Parse("pwl:-1:0,0:0,3:1,4:2")
	net, _ := network.New(1, network.Float16, []network.Layer{{Neurons: []network.Neuron{{}}}})
	run, _ := Of(net)
	for range 2000 {
		z := 3 * r.Float64()
		if !Stored(interval.Point(z)).Contains(z) || !run.Deliver(0, interval.Point(z), interval.Interval{}).Contains(store(z)-z) {
			t.Fatalf("storing %v is not covered", z)
		}
		z = store(z)
		if got := store(z * store(1.0/3)); !(math.Abs(got-z/3) <= HalfActivation(bent, interval.Point(z))) {
			t.Fatalf("a pwl at %v gives %v, past %v", z, got, HalfActivation(bent, interval.Point(z)))
		}
		neuron := network.Neuron{Weights: []network.Weight{{Value: 7}}, Bias: store(-7 * z)}
		if err, exact := HalfSum(neuron, []interval.Interval{interval.Point(z)}, 1); !exact.Widen(err).Contains(0) {
			t.Fatalf("a sum that is stored before its bias is added gives 0 at %v, outside %v", z, exact.Widen(err))
		}
	}
}
