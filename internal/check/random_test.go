package check

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// randomSubject draws a formula that is defined on its box, and a network. Half of the formulas are the network
// itself with slightly other weights, so that the error is small and a bound has little room to be wrong in.
func randomSubject(t *testing.T, r oracle.Random) Subject {
	families := append(oracle.Families(), "relu", "relu", "relu", "relu", "tanh", "identity")
	draw := func() string { return r.Activation(oracle.Pick(r, families...)).String() }
	for {
		inputs, outputs := 1+r.IntN(3), 1+r.IntN(2)
		box := r.Box(inputs)
		empty, _ := formula.ParseBox(box)
		terms, name, damage := empty.InputNames(), draw(), oracle.Pick(r, 1e-2, 1e-6, 0)
		var layers []network.Layer
		for depth := r.IntN(4); depth >= 0; depth-- {
			width := 1 + r.IntN(4)
			if r.IntN(3) == 0 {
				name = draw()
			}
			if depth == 0 {
				name, width = "identity", outputs
			}
			var rows []row
			var next []string
			for range width {
				weights := row{float64(r.IntN(65)-32) / 32}
				sum := fmt.Sprint(weights[0])
				for _, term := range terms {
					w := float64(r.IntN(129)-64) / 32
					weights, sum = append(weights, w+damage*r.NormFloat64()), fmt.Sprintf("%s+(%v)*%s", sum, w, term)
				}
				rows, next = append(rows, weights), append(next, call(name, sum))
			}
			layers, terms = append(layers, dense(name, rows...)), next
		}
		if r.IntN(2) == 0 {
			for o := range terms {
				terms[o] = r.Formula(inputs, 1+r.IntN(3))
			}
		}
		problem, err := formula.Parse(strings.Join(terms, ";"), box)
		if err != nil || domain.Check(context.Background(), problem) != nil {
			continue
		}
		return subjectOf(t, problem.Text, box, oracle.Pick(r, network.Float64, network.Float32), layers...)
	}
}

// call writes an activation of an argument in the formula language.
func call(name, argument string) string {
	family, parameters, given := strings.Cut(name, ":")
	if given {
		argument += "," + strings.ReplaceAll(parameters, ":", ",")
	}
	if family == "identity" {
		family = ""
	}
	return strings.ReplaceAll(family, "-", "_") + "(" + argument + ")"
}

// trueLayers draws weights that the slack allows.
func trueLayers(s Subject, r oracle.Random) []network.Layer {
	layers := s.Network.Layers()
	for l, slack := range s.Slack {
		for i := range layers[l].Neurons {
			neuron := &layers[l].Neurons[i]
			neuron.Bias *= 1 + oracle.Pick(r, -0.999, 0.999)*slack.Relative
			for k := range neuron.Weights {
				neuron.Weights[k].Value *= 1 + oracle.Pick(r, -0.999, 0.999)*slack.Relative
			}
		}
	}
	return layers
}

// trueErrors returns N − f and f, unless they are too large for the oracle.
func trueErrors(t *testing.T, s Subject, layers []network.Layer, point []float64) (errs, f []*big.Float, ok bool) {
	f, err := oracle.Formula(s.Problem, point)
	if errors.Is(err, oracle.ErrUndefined) {
		t.Errorf("%s on %s was taken as defined, but at %v %v", s.Problem.Text, s.Problem.BoxText, point, err)
	}
	if err != nil {
		return nil, nil, false
	}
	for o, value := range oracle.Layers(layers, oracle.Numbers(point)) {
		errs = append(errs, oracle.Difference(value, f[o]))
	}
	return errs, f, true
}

// running evaluates the network in its own precision, if that can hold the point.
func running(t *testing.T, net *network.Network, point []float64) []float64 {
	values := make([]float64, net.Outputs())
	if net.Precision() == network.Float64 {
		if err := net.Eval(values, point); err != nil {
			t.Fatal(err)
		}
		return values
	}
	narrow, results := make([]float32, len(point)), make([]float32, len(values))
	for i, x := range point {
		if narrow[i] = float32(x); float64(narrow[i]) != x {
			return nil
		}
	}
	if err := net.Eval32(results, narrow); err != nil {
		t.Fatal(err)
	}
	for o, y := range results {
		values[o] = float64(y)
	}
	return values
}

// audit holds every figure of a result against the oracle, at the result's own points and at random ones.
func audit(t *testing.T, r oracle.Random, seed int, s Subject, goal Goal, result Result) {
	in, _ := newInstance(s)
	layers := trueLayers(s, r)
	for k := range in.outputs + 8 {
		point := r.Point(in.inner)
		if k < in.outputs {
			point = result.Outputs[k].At
		} else if k%2 == 0 {
			for i, x := range point {
				point[i] = in.clamp(i, s.Network.Precision().Round(x))
			}
		}
		errs, f, ok := trueErrors(t, s, layers, point)
		y := running(t, s.Network, point)
		for o := 0; ok && o < in.outputs; o++ {
			out, size := result.Outputs[o], math.Abs(oracle.Float(errs[o]))
			fail := func(what string) {
				t.Errorf("seed %d, output %d of %s on %s: %s at %v, where the error is %.17g: %+v", seed, o, s.Problem.Text, s.Problem.BoxText, what, point, errs[o], out)
			}
			var required spec.Requirement
			if goal.Requirements != nil {
				required = goal.Requirements[o]
			}
			eps, wrongSide := required.Real.Limit(), errs[o].Sign() == map[spec.Side]int{spec.Either: 2, spec.Over: -1, spec.Under: 1}[required.Side]
			if !oracle.Near(errs[o], out.Error, 1) || out.Verdict == Proved && (size > eps+1e-60 || wrongSide && size > 1e-60) {
				fail("the bound fails")
			}
			if k == o && (size < out.Attained || !in.holds(point)) {
				fail("the error is not attained")
			}
			if k == o && out.Verdict == Refuted && !wrongSide && size <= eps {
				fail("nothing is refuted")
			}
			if y != nil && out.RunError.IsFinite() && (math.IsNaN(y[o]) || !oracle.Near(oracle.Difference(oracle.Number(y[o]), f[o]), out.RunError, 1)) {
				fail("the run bound fails")
			}
		}
	}
}

// A case is one run of the checker, with all its figures audited. A seed gives a network to bracket, and often a tolerance close to its error.
func TestNoFalseProof(t *testing.T) {
	var tally oracle.Tally
	seeds := oracle.Seeds(t, 150, func(t *testing.T, seed int) {
		r := oracle.NewRandom(seed)
		s := randomSubject(t, r)
		if r.IntN(5) == 0 {
			s.Slack = slices.Repeat([]model.Slack{{Relative: oracle.Pick(r, 1e-7, 1e-3)}}, len(s.Network.Layers()))
		}
		try := func(goal Goal) Result {
			result := check(t, s, goal)
			audit(t, r, seed, s, goal, result)
			tally.Add(append(oracle.Labels(s.Network), "cases", "verdict "+result.Verdict.String())...)
			if slices.ContainsFunc(result.Outputs, func(o Output) bool { return o.Error.IsFinite() }) {
				tally.Add("finite bound by " + result.Route)
			}
			return result
		}
		goal := Goal{MaxBoxes: oracle.Pick(r, 1, 20, 100)}
		if bracket := try(goal); r.IntN(3) > 0 {
			var eps []float64
			for _, out := range bracket.Outputs {
				eps = append(eps, out.Attained*oracle.Pick(r, 0.999, 1, 1.001, 1.5))
			}
			goal.Requirements = require(eps, nil, oracle.Pick(r, spec.Either, spec.Either, spec.Either, spec.Over, spec.Under))
			try(goal)
		}
	})
	t.Log(&tally)
	if min(tally.Count("verdict proved"), tally.Count("verdict refuted")) < seeds/8 {
		t.Error("the cases are too one-sided")
	}
}

// The hull over a box hides a fault in most of its cells, so this looks at single cells, down to the width of rounding.
func TestCellsContainTheError(t *testing.T) {
	for seed := range oracle.Cases(300) {
		r := oracle.NewRandom(-1 - seed)
		s := randomSubject(t, r)
		in, _ := newInstance(s)
		plan := newPlan(in)
		if r.IntN(2) == 0 {
			plan.weights, plan.variables = nil, plan.variables[:r.IntN(len(plan.variables)+1)]
		}
		w := newWorker(in, plan)
		w.affine.columns = min(w.affine.columns, 1+len(plan.variables)+r.IntN(12))
		sides, radius := in.cellAt(r.Point(in.inner)), oracle.Pick(r, 1, 0.1, 1e-2, 1e-5, 1e-14)
		for i := range sides {
			sides[i] = sides[i].Widen(radius).Intersect(in.inner[i])
			sides[i] = sides[i].Hull(interval.Point(in.clamp(i, s.Network.Precision().Round(sides[i].Mid()))))
		}
		targets := slices.Repeat([]interval.Interval{interval.Symmetric(oracle.Pick(r, 1e-6, 0.01, 1))}, in.outputs)
		bounds := w.visit(cell{sides: sides, bounds: interval.Unbounded(in.outputs)}, targets).bounds
		noise := w.affine.noiseOn(sides, make([]float64, in.inputs))
		for k := range 4 {
			point := r.Point(sides)
			for i := 0; k == 0 && i < len(point); i++ {
				point[i] = min(max(s.Network.Precision().Round(sides[i].Mid()), sides[i].Lo), sides[i].Hi)
			}
			errs, _, ok := trueErrors(t, s, s.Network.Layers(), point)
			exact, y := oracle.Network(s.Network, point), running(t, s.Network, point)
			for o := 0; ok && o < in.outputs; o++ {
				if at := in.errorsAt(point)[o]; !oracle.Near(errs[o], bounds[o], 1) || !oracle.Near(errs[o], at, 1) {
					t.Errorf("seed %d: the error %.17g at %v is outside %v or %v", seed, errs[o], point, bounds[o], at)
				}
				if y != nil && noise[o] < math.MaxFloat64 && !oracle.Near(exact[o], interval.Point(y[o]).Widen(noise[o]), 1) {
					t.Errorf("seed %d: running gives %v for %.17g at %v, beyond the noise %v", seed, y[o], exact[o], point, noise[o])
				}
			}
		}
	}
}
