package replay

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// The first terms of a witness with two inputs.
const inputX, inputY, receivedX, receivedY = 0, 1, 2, 3

// term appends a term to a witness with two inputs, and returns its number.
func (e *example) term(t witness.Term) int {
	e.Terms = append(e.Terms, t)
	return receivedY + len(e.Terms)
}

func (e *example) apply(op string, args ...int) int { return e.term(witness.Term{Op: op, Args: args}) }

func ratioStep(tau int, lo, hi float64) witness.Step {
	return witness.Step{Kind: witness.Ratio, Term: tau, Lo: lo, Hi: hi}
}

func homogeneousStep(term, variable, scale int) witness.Step {
	return witness.Step{Kind: witness.Homogeneous, Term: term, Over: []int{variable, scale}, Lo: 1, Hi: 1, Cells: 20}
}

func (e *example) mustBeRejected(t *testing.T, name, reason string) {
	t.Helper()
	if _, err := e.check(t); err == nil || !strings.Contains(err.Error(), reason) {
		t.Errorf("%s: got %v, want an error with %q", name, err, reason)
	}
}

func TestARatioNeedsItsSector(t *testing.T) {
	for _, c := range []struct {
		name, box string
		lo, hi    float64
		accepted  bool
	}{
		{"the quotient's range", "x=1:2,y=1:2", 0.5, 2, true},
		{"a scale that reaches 0", "x=0:0,y=0:1", -1, 1, true},
		{"a lower end that is too high", "x=1:2,y=1:2", 0.6, 2, false},
		{"an upper end that is too low", "x=1:2,y=1:2", 0.5, 1.9, false},
		{"a negative scale", "x=1:2,y=-2:-1", -3, 0, false},
		{"a scale of 0 under a numerator that is not", "x=1:2,y=0:0", -9, 9, false},
		{"equal ends, which say nothing of the scale's sign", "x=-1:-1,y=-1:-1", 1, 1, false},
		{"falling ends", "x=-1:-1,y=-1:-1", 2, 0, false},
	} {
		e, _ := nothing(t, c.box, "y")
		e.Steps = []witness.Step{ratioStep(e.apply("ratio", inputX, inputY), c.lo, c.hi)}
		if accepted := e.audit(t, oracle.NewRandom(0)); accepted != c.accepted {
			t.Errorf("%s: accepted is %v", c.name, accepted)
		}
	}
}

// At the apex a ratio has any value that a step gives it, so two steps could give it two.
func TestOnlyARatioTakesARatioStepAndOnlyOne(t *testing.T) {
	e, _ := nothing(t, "x=0:0,y=0:0", "0")
	tau := e.apply("ratio", inputX, inputY)
	e.Steps = []witness.Step{ratioStep(tau, 0, 1), ratioStep(tau, 2, 3)}
	e.mustBeRejected(t, "a second step", "step 2 (ratio): it needs a new ratio")
	e.Steps = []witness.Step{ratioStep(inputY, 2, 3)}
	e.mustBeRejected(t, "an input", "step 1 (ratio): it needs a new ratio")
	e.apply("ratio", inputX)
	e.mustBeRejected(t, "one argument", `"ratio" is unknown or malformed`)
}

func TestAHomogeneousStepKeepsItsConditions(t *testing.T) {
	const notHomogeneous, wrongScale = "not seen to be homogeneous", "a scale that is known to be at least 0"
	e, roots := nothing(t, "x=1:2,y=1:2", "sqrt(x*y)", "x*y", "2*y")
	tau := e.apply("ratio", inputX, inputY)
	sector, root := ratioStep(tau, 0.5, 2), homogeneousStep(roots[0], tau, inputY)
	shifted := root
	shifted.Form.Offset = 1
	for name, c := range map[string]struct {
		steps  []witness.Step
		reason string
	}{
		"before the ratio's step": {[]witness.Step{root, sector}, notHomogeneous},
		"another scale":           {[]witness.Step{sector, homogeneousStep(inputX, tau, roots[2])}, notHomogeneous},
		"degree 2":                {[]witness.Step{sector, homogeneousStep(roots[1], tau, inputY)}, notHomogeneous},
		"a constant":              {[]witness.Step{sector, shifted}, "a form with no constant"},
	} {
		e.Steps = c.steps
		e.mustBeRejected(t, name, c.reason)
	}

	// |y| = y·|1| would follow.
	e, roots = nothing(t, "x=1:2,y=-2:1", "abs(y)")
	e.Steps = []witness.Step{homogeneousStep(roots[0], inputX, inputY)}
	e.mustBeRejected(t, "a scale of either sign", wrongScale)
}

// The error is −y, so it shows what the steps made of the scale's range.
func TestAHomogeneousStepNarrowsItsScaleOnlyTruly(t *testing.T) {
	for _, form := range []witness.Form{{}, one(inputY)} {
		e, roots := nothing(t, "x=1:2,y=1:16", "y", "3*y")
		step := homogeneousStep(roots[1], inputX, inputY)
		step.Form, step.Lo, step.Hi = form, 2, 3
		if len(form.Terms) > 0 {
			step.Hi = 2
		}
		e.Steps = []witness.Step{step}
		if got, _ := e.bounds(t); !got.Encloses(interval.Interval{Lo: -16, Hi: -1}) {
			t.Errorf("against %v, −y is put in %v", form, got)
		}
	}
}

// Terms of any degree meet steps of both kinds, in any order, on boxes that hold the apex or are one point.
func TestAnyHomogeneousStepsGiveTrueBounds(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 600, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		text := r.Homogeneous("x", "y", 1+r.IntN(2)) + oracle.Pick(r, "", "", "", "", "+1", "*y", "/x")
		box := oracle.Pick(r, "x=0:0,y=0:0", "x=0:1,y=0:1", "x=0:0,y=0:2", "x=3:3,y=0.5:0.5", "x=-2:-2,y=4:4", "x=0.1:0.3,y=2:3", "x=1:2,y=-1:1")
		e, roots := nothing(t, box, text)
		sum := witness.Term{Op: "sum", Args: []int{inputX, inputY}, Weights: []float64{oracle.Pick(r, 1, 0.25), oracle.Pick(r, 1.0, 1, 1, 2)}}
		sum.Offset = oracle.Pick(r, 0.0, 0, 0, 1)
		s, w := oracle.Pick(r, inputX, inputX, inputX, inputX, inputY), oracle.Pick(r, inputY, e.term(sum))
		tau, lo, hi := e.apply("ratio", s, w), oracle.Pick(r, 0.0, 0, -1), oracle.Pick(r, 1.0, 4, 8, 8)
		for _, side := range [][]float64{{1, -lo}, {-1, hi}} {
			e.Steps = append(e.Steps, witness.Step{Kind: witness.Algebra, Term: e.term(witness.Term{Op: "sum", Args: []int{s, w}, Weights: side})})
		}
		e.Steps = append(e.Steps, ratioStep(tau, lo, hi))
		if r.IntN(2) == 0 { // which pins the ratio, where the box is a point
			e.Steps = append(e.Steps, homogeneousStep(s, tau, w))
		}
		step := homogeneousStep(roots[0], oracle.Pick(r, tau, tau, tau, tau, tau, w), w)
		step.Form = oracle.Pick(r, witness.Form{}, one(s), one(w))
		e.Steps = append(e.Steps, step)
		if e.audit(t, r) {
			tally.Add("audited")
		}
	})
	if tally.Count("audited") < seeds/10 {
		t.Errorf("too few of %d witnesses were accepted: %v", seeds, &tally)
	}
}

// perspectiveOf holds one perspective group, which reads s = x and w = y, against the formula 0. The output is the wire's port.
// The group's scale and ratio are terms that the caller may replace, by editing the first two.
func perspectiveOf(f sigma.Func, at float64, box string, slopes, biases, weights []float64) *example {
	e := &example{formula: "0", box: box, layers: []network.Layer{{Activation: activation.Activation(f)}, {Neurons: []network.Neuron{{}}}}}
	for k, slope := range slopes {
		neuron := network.Neuron{Weights: []network.Weight{{From: 0, Value: slope}, {From: 1, Value: biases[k]}}, Bias: at}
		output := &e.layers[1].Neurons[0]
		e.layers[0].Neurons, output.Weights = append(e.layers[0].Neurons, neuron), append(output.Weights, network.Weight{From: k, Value: weights[k]})
	}
	scale, ratio := e.term(witness.Term{Op: "sum", Args: []int{inputY}, Weights: []float64{1}}), e.apply("div", inputX, inputY)
	curve, wire := e.apply("curve", ratio), e.apply("wire")
	e.Groups = []witness.Group{{
		Reads: one(receivedX), Slopes: slopes, Biases: biases, Wires: []witness.Wire{{Term: wire, Curve: curve, Weights: weights}},
		Perspective: &witness.Perspective{Reads: one(receivedY), Scale: scale, Ratio: ratio, Break: at},
	}}
	e.Steps, e.Outputs = []witness.Step{{Kind: witness.Neurons}}, []witness.Form{one(wire)}
	return e
}

func parsedActivation(t *testing.T, name string) sigma.Func {
	t.Helper()
	f, err := sigma.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestAPerspectiveGroupKeepsItsConditions(t *testing.T) {
	const malformed, otherBreak = "group 1 is malformed", "may meet another break"
	for name, c := range map[string]struct {
		activation, box string
		edit            func(*example, *witness.Perspective)
		reason          string
	}{
		"a smooth activation":     {"tanh", "x=1:2,y=1:2", nil, malformed},
		"a break that is no real": {"relu", "x=1:2,y=1:2", func(_ *example, p *witness.Perspective) { p.Break = math.Inf(1) }, malformed},
		"no such scale":           {"relu", "x=1:2,y=1:2", func(_ *example, p *witness.Perspective) { p.Scale = 99 }, malformed},
		"no such ratio":           {"relu", "x=1:2,y=1:2", func(_ *example, p *witness.Perspective) { p.Ratio = -1 }, malformed},
		"a form with no weight":   {"relu", "x=1:2,y=1:2", func(_ *example, p *witness.Perspective) { p.Reads.Weights = nil }, malformed},
		"a curve of another term": {"relu", "x=1:2,y=1:2", func(_ *example, p *witness.Perspective) { p.Ratio = inputX }, "not its curve at the ratio"},
		"a carrier":               {"relu", "x=1:2,y=1:2", func(e *example, _ *witness.Perspective) { e.Groups[0].Wires[0].Curve = 0 }, "not its curve"},
		"a negative scale":        {"relu", "x=1:2,y=-2:-1", nil, "its scale is not known to be at least 0"},
		"a break above":           {"pwl:-1:0,0:0,1:1,2:1", "x=1:3,y=1:1", nil, otherBreak},
		"a break below":           {"pwl:-2:0,-1:0,0:1,1:3", "x=-1:1,y=1:1", nil, otherBreak},
		"a break that is not σ's": {"relu", "x=-2:2,y=1:1", func(_ *example, p *witness.Perspective) { p.Break = 1 }, otherBreak},
	} {
		e := perspectiveOf(parsedActivation(t, c.activation), 0, c.box, []float64{1}, []float64{-1}, []float64{1})
		if c.edit != nil {
			c.edit(e, e.Groups[0].Perspective)
		}
		e.mustBeRejected(t, name, c.reason)
	}
}

// The scale is meant to be 0 and is computed as −1. On the way there, the hinges are on and off as on no piece of the curve.
func TestANegativeComputedScaleHasItsOwnSlopes(t *testing.T) {
	// This is relu(s + w) − 2·relu(s) + relu(s − w), a hat whose slopes along w are 0 and 1. Yet it rises as w falls below 0.
	e := perspectiveOf(sigma.ReLU(), 0, "x=0:0,y=-1:-1", []float64{1, 1, 1}, []float64{1, 0, -1}, []float64{1, -2, 1})
	e.Terms[0].Offset, e.Terms[1] = 1, witness.Term{Op: "number", Value: "0"}
	if got, _ := e.bounds(t); !got.Contains(1) {
		t.Errorf("the value 1 is put in %v", got)
	}
}

// A large scale multiplies the cost of moving a knot to a float.
func TestAPerspectiveWithKnotsThatAreNotFloats(t *testing.T) {
	for seed := range oracle.Cases(200) {
		r := oracle.NewRandom(seed)
		slope := 1 + r.Float64()
		e := perspectiveOf(sigma.ReLU(), 0, "x=1024:1024,y=1024:1024", []float64{slope}, []float64{-slope * (1 - r.Float64()/10)}, []float64{1})
		if got, _ := e.bounds(t); !oracle.Within(oracle.Layers(e.layers, oracle.Numbers([]float64{1024, 1024}))[0], got) {
			t.Fatalf("%v is put in %v", e.layers[0], got)
		}
	}
}

// The group's scale and ratio are not quite the values that it reads, and the saved neurons are not quite those that it claims.
func TestAPerspectiveGroupThatIsOffGivesTrueBounds(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 1500, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		f := r.Activation(oracle.Pick(r, "relu", "leaky-relu", "pwl", "pwl"))
		size := oracle.Pick(r, 1, 0.1, 0.02) // a small neuron keeps clear of the other breaks
		numbers := func(scale float64) (some []float64) {
			for range 1 + seed%3 {
				some = append(some, scale*r.NormFloat64())
			}
			return some
		}
		off := func() float64 { return oracle.Pick(r, 0, 0, 0, r.NormFloat64()) }
		x, y, width := oracle.Pick(r, 0, 0.5, -3), oracle.Pick(r, 0, 0.25, 2, 2, -1), oracle.Pick(r, 0, 0, 0.75)
		box := fmt.Sprintf("x=%v:%v,y=%v:%v", x, x+width, y, y+width)
		at := oracle.Pick(r, append(slices.Clone(f.Breaks()), f.Breaks()[0], r.NormFloat64())...)
		e := perspectiveOf(f, at, box, numbers(size), numbers(size), numbers(1))
		g, output := &e.Groups[0], &e.layers[1].Neurons[0]
		e.Terms[0].Offset = math.Abs(off())
		if y == 0 || r.IntN(3) == 0 {
			e.Terms[1] = witness.Term{Op: "sum", Args: []int{inputX}, Weights: []float64{off()}, Offset: off()}
		}
		g.Reads.Offset, g.Perspective.Reads.Offset = off(), off()
		for k := range g.Slopes {
			e.layers[0].Neurons[k].Bias += g.Slopes[k]*g.Reads.Offset + g.Biases[k]*g.Perspective.Reads.Offset + size*off()
		}
		g.Wires[0].Linear, g.Wires[0].Offset, output.Bias = off(), off(), off()
		e.Outputs[0].Offset = output.Bias
		if !e.audit(t, r) {
			return
		}
		tally.Add("audited")
		b, _ := e.check(t)
		point := oracle.Numbers([]float64{x, y})
		for k, neuron := range e.layers[0].Neurons {
			if sum := oracle.Layers([]network.Layer{{Neurons: []network.Neuron{neuron}}}, point)[0]; !oracle.Within(sum, b.Sums[0][k]) {
				t.Fatalf("seed %d: the sum %.17g is put in %v", seed, sum, b.Sums[0][k])
			}
		}
	})
	if tally.Count("audited") < seeds/2 {
		t.Errorf("too few of %d witnesses were accepted: %v", seeds, &tally)
	}
}

func TestRoundingInAPerspectiveGroupReachesTheRunBound(t *testing.T) {
	const x, slope, bias float32 = 1000003, 0.1, -100000
	e := perspectiveOf(sigma.ReLU(), 0, "x=1000003:1000003,y=1:1", []float64{float64(slope)}, []float64{float64(bias)}, []float64{1})
	e.precision = network.Float32
	computed := float64(float32(x*slope) + bias)
	if ideal, running := e.bounds(t); ideal.Widen(1e-3).Contains(computed) || !running.Contains(computed) {
		t.Errorf("a run gives %v, and the bounds are %v and %v", computed, ideal, running)
	}

	// In float32 this scale becomes 0, and a weight of 1e38 makes that plain.
	e = perspectiveOf(sigma.ReLU(), 0, "x=0:0,y=1e-46:1e-46", []float64{1}, []float64{0x1p126}, []float64{1})
	e.precision = network.Float32
	if ideal, running := e.bounds(t); ideal.Contains(0) || !running.Contains(0) {
		t.Errorf("a run gives 0, and the bounds are %v and %v", ideal, running)
	}
}
