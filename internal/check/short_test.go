package check

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// randomIntegers draws an integer network whose inputs' levels about cover a box. Its neurons often saturate or meet a tie,
// and in int16 its sums often cancel, so that a runtime's floats change their level.
func randomIntegers(t *testing.T, r oracle.Random, box []interval.Interval, outputs int) *network.Network {
	n := quant.Network{Arithmetic: oracle.Pick(r, arith.Int8, arith.Int8, arith.Int16)}
	top := int32(1)<<n.Arithmetic.IntegerBits() - 1
	span := func() quant.Span {
		below := oracle.Pick(r, 0, top/2, r.Int32N(top))
		return quant.Span{Lo: -below, Hi: oracle.Pick(r, top-below, top-below, (top-below)/3)}
	}
	n.InputSpan = span()
	for _, side := range box {
		scale := max(side.Width(), 1e-3) / float64(top) * oracle.Pick(r, 1, 1, 0.7, 9)
		n.Inputs = append(n.Inputs, quant.Coding{Scale: float32(scale), Offset: float32(side.Lo - scale*float64(n.InputSpan.Lo))})
	}
	for sources, depth := len(box), r.IntN(3); depth >= 0; depth-- {
		layer, width := quant.Layer{Span: span()}, 1+r.IntN(4)
		if depth == 0 {
			width = outputs
		}
		for range width {
			limit := oracle.Pick(r, 2, 4, top/2)
			neuron := quant.Neuron{Multiplier: oracle.Pick(r, 1, 2, 0.5, 0.25+r.Float32(), 20) / float32(limit)}
			for from := range sources {
				neuron.Weights = append(neuron.Weights, quant.Weight{From: from, Value: r.Int32N(2*limit+1) - limit})
			}
			neuron.Bias = int64(r.NormFloat64() * float64(top) * float64(limit) / 4)
			layer.Neurons = append(layer.Neurons, neuron)
		}
		if r.IntN(4) == 0 && (top < 256 || r.IntN(8) == 0) {
			f := r.Activation(oracle.Pick(r, "leaky-relu", "leaky-relu", "relu", "tanh", "sigmoid", "pwl"))
			layer.Curve = &quant.Curve{Activation: f, In: 4 / float32(top+1), Out: oracle.Pick[float32](r, 4, 4, 8, 1.3) / float32(top+1)}
			layer.Curve.Span = oracle.Pick(r, layer.Span, span())
		}
		n.Layers, sources = append(n.Layers, layer), width
	}
	for range outputs {
		n.Outputs = append(n.Outputs, quant.Coding{Scale: (1 + r.Float32()) / float32(top), Offset: oracle.Pick[float32](r, 0, 0.3, -1000)})
	}
	return sealed(t, n)
}

func sealed(t *testing.T, n quant.Network) *network.Network {
	s, err := quant.Seal(n)
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.Quantisation(s).Network()
	if err != nil {
		t.Fatal(err)
	}
	return net
}

// randomShort draws a subject in a short format.
func randomShort(t *testing.T, r oracle.Random) Subject {
	if r.IntN(3) == 0 {
		s := randomSubject(t, r)
		var err error
		if s.Network, err = network.New(s.Network.Inputs(), network.Float16, s.Network.Layers()); err != nil {
			t.Fatal(err)
		}
		if r.IntN(3) == 0 {
			for range s.Network.Layers() {
				s.Slack = append(s.Slack, model.Slack{Roundings: 1})
			}
		}
		return s
	}
	for {
		inputs := 1 + r.IntN(3)
		problem, err := formula.Parse(oracle.Pick(r, "0", r.Formula(inputs, 1)), oracle.Pick(r, r.Box(inputs), r.Box(inputs), farBox(inputs)))
		if err != nil || domain.Check(context.Background(), problem) != nil {
			continue
		}
		box, _ := enclose.Box(problem)
		return Subject{Problem: problem, Network: randomIntegers(t, r, box, 1)}
	}
}

// farBox is so far from 0 that float32 rounds an input by a good part of a level.
func farBox(inputs int) string { return "x=3000:3001,y=-1:1,z=0:2"[:[]int{11, 18, 24}[inputs-1]] }

// trickyPoint draws a point that a run is covered at. For an integer network it is often just beside a border between levels.
func trickyPoint(r oracle.Random, in *instance) []float64 {
	point := r.Point(in.inner)
	for i, x := range point {
		switch {
		case in.integers == nil:
			point[i] = arith.Float16.Round(x)
		case r.IntN(2) == 0:
			c := in.integers.Inputs[i]
			border := float64(c.Level(float32(x), in.integers.InputSpan)) + 0.5
			point[i] = in.clamp(i, (float64(c.Offset)+float64(c.Scale)*border)*(1+r.NormFloat64()*0x1p-25))
		}
	}
	return point
}

// runsAt returns the errors of several runs at a point, and their outputs. It returns none if the oracle cannot tell.
func runsAt(r oracle.Random, s Subject, in *instance, point []float64) (errs, outputs [][]*big.Float) {
	f, err := oracle.Formula(s.Problem, point)
	if err != nil || !in.holds(point) {
		return nil, nil
	}
	outputs = r.Short(s.Network, point)
	if s.Slack != nil {
		outputs = append(outputs, r.Halves(s.Network, point, true))
	}
	for _, run := range outputs {
		var row []*big.Float
		for o, y := range run {
			if !y.IsInf() {
				y = oracle.Difference(y, f[o])
			}
			row = append(row, y)
		}
		errs = append(errs, row)
	}
	return errs, outputs
}

func holds(value *big.Float, x interval.Interval) bool {
	return !x.IsFinite() && value.IsInf() || !value.IsInf() && oracle.Within(value, x)
}

func TestNoFalseProofInShortFormats(t *testing.T) {
	var tally oracle.Tally
	oracle.Seeds(t, 60, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		s := randomShort(t, r)
		goal := Goal{MaxBoxes: oracle.Pick(r, 20, 300)}
		if r.IntN(2) == 0 {
			within, _ := spec.ParseRange(oracle.Pick(r, "", "-2000:2000", "-0.5:"))
			eps := spec.Absolute(oracle.Pick(r, 0.01, 1, 3000))
			for range s.Problem.Outputs {
				goal.Requirements = append(goal.Requirements, spec.Requirement{Real: eps, Run: eps, Range: within})
			}
		}
		result, err := Check(context.Background(), s, goal)
		if err != nil {
			t.Fatalf("seed %d: %v", seed, err)
		}
		tally.Add(s.Network.Precision().String(), result.Verdict.String())
		in, _ := newInstance(s)
		for k := range 12 {
			point := trickyPoint(r, in)
			if k == 0 && in.integers != nil && result.Outputs[0].At != nil {
				point = result.Outputs[0].At
			}
			errs, outputs := runsAt(r, s, in, point)
			for run := range errs {
				for o, found := range result.Outputs {
					if !holds(errs[run][o], found.RunError) || !holds(outputs[run][o], found.RunValues) {
						t.Fatalf("seed %d: at %v run %d errs by %.9g, outside %v", seed, point, run, errs[run][o], found.RunError)
					}
					own, _ := errs[0][o].Float64()
					if k == 0 && in.integers != nil && found.At != nil && math.Abs(own)*(1+1e-12) < found.Attained {
						t.Fatalf("seed %d: the error at %v is %v, not %v", seed, point, own, found.Attained)
					}
				}
			}
		}
	})
	t.Log(&tally)
}

// A bound on the whole box hides most faults, so this goes down one path of cells, and holds each against runs at a point of it.
func TestShortFormatsHoldOnEachCell(t *testing.T) {
	oracle.Seeds(t, 300, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		s := randomShort(t, r)
		in, _ := newInstance(s)
		for range 4 {
			point := trickyPoint(r, in)
			if _, outputs := runsAt(r, s, in, point); outputs != nil && in.integers == nil {
				checkHalvesAt(t, seed, s, in, point, outputs)
			} else if outputs != nil {
				checkCellsAround(t, seed, in, point, outputs)
			}
		}
	})
}

func checkHalvesAt(t *testing.T, seed int, s Subject, in *instance, point []float64, outputs [][]*big.Float) {
	runs, _ := NewRuns(s)
	run, _ := runs.At(point)
	for _, got := range outputs {
		for o, y := range got {
			if !holds(y, run.Network[o].Widen(run.Noise[o])) || in.inputs == 1 && !holds(y, in.runHalf(interval.Point(point[0]))[o]) {
				t.Fatalf("seed %d: at %v a run gives %.9g, which is not enclosed", seed, point, y)
			}
		}
	}
}

// checkCellsAround follows every cell that holds a point. Each run must be within the forms of one of them, at every depth.
func checkCellsAround(t *testing.T, seed int, in *instance, point []float64, outputs [][]*big.Float) {
	variables := []int{0, 1, 2}[:in.inputs]
	a, cells := newAffine(in, variables), []cell{{sides: in.outer}}
	for depth := range 18 * in.inputs {
		var next []cell
		var enclosures []interval.Interval
		for _, c := range cells {
			a.levels = c.levels
			y := a.run(c.sides)[0]
			value := interval.Point(y.c[0]).Widen(y.err)
			for k, coefficient := range y.c[1:] {
				symbol := interval.Symmetric(1)
				if k < len(variables) && c.sides[k].Rad() > 0 {
					symbol = interval.Point(point[k]).Shift(-c.sides[k].Mid()).Div(interval.Point(c.sides[k].Rad()))
				}
				value = value.Add(symbol.Scale(coefficient))
			}
			enclosures = append(enclosures, value)
			v := depth % in.inputs
			below, above := in.integers.cut(c, v, c.sides[v].Mid())
			for _, half := range []cell{below, above} {
				if half.sides[v].Contains(point[v]) && len(next) < 500 {
					next = append(next, half)
				}
			}
		}
		for run, got := range outputs {
			if !slices.ContainsFunc(enclosures, func(x interval.Interval) bool { return holds(got[0], x) }) {
				t.Fatalf("seed %d: at %v run %d gives %.9g, outside %v at depth %d", seed, point, run, got[0], enclosures, depth)
			}
		}
		if cells = next; len(next) == 500 {
			return
		}
	}
}

func TestIntegersAreProvedToTheirLastLevel(t *testing.T) {
	// The network is x rounded to eighths, up to 15.875.
	net := sealed(t, quant.Network{
		Arithmetic: arith.Int8, Inputs: []quant.Coding{{Scale: 0.125}}, InputSpan: quant.Span{Lo: -128, Hi: 127}, Outputs: []quant.Coding{{Scale: 0.125}},
		Layers: []quant.Layer{{Span: quant.Span{Lo: -128, Hi: 127}, Neurons: []quant.Neuron{{Weights: []quant.Weight{{Value: 1}}, Multiplier: 1}}}},
	})
	for _, c := range []struct {
		box  string
		eps  float64
		want Verdict
	}{{"x=-16:15.9", 0.0626, Proved}, {"x=-16:15.9", 0.0624, Refuted}, {"x=-16:17", 1.12, Refuted}, {"x=-16:17", 1.13, Proved}} {
		problem, _ := formula.Parse("x", c.box)
		required := spec.Requirement{Real: spec.Absolute(c.eps), Run: spec.Absolute(c.eps)}
		result, err := Check(context.Background(), Subject{Problem: problem, Network: net}, Goal{Requirements: []spec.Requirement{required}, MaxBoxes: 5000})
		if err != nil || result.Verdict != c.want {
			t.Errorf("on %s at %v it is %v, not %v (%v)", c.box, c.eps, result.Verdict, c.want, err)
		}
	}
}

func TestFloat16IsEnumerated(t *testing.T) {
	for _, c := range []struct {
		text, box   string
		weight      float64
		least, most float64
	}{
		{"2*x", "x=-100:100", 2, 0, 1e-4},       // every product is exact, which bounds on whole cells cannot see
		{"3*x", "x=0:100", 3, 0.125, 0.126},     // half the spacing from 256 on
		{"2*x", "x=0:100.03", 2, 0.0599, 0.061}, // the end is received as 100
		{"2*x", "x=0:40000", 2, math.Inf(1), math.Inf(1)},
	} {
		s := subjectOf(t, c.text, c.box, network.Float16, dense("identity", row{0, c.weight}))
		result, err := Check(context.Background(), s, Goal{MaxBoxes: 100})
		if got := result.Outputs[0].RunBound(); err != nil || !(c.least <= got && got <= c.most) {
			t.Errorf("%s on %s has the run bound %v, not %s (%v)", c.text, c.box, got, fmt.Sprint(c.least, " to ", c.most), err)
		}
	}
}
