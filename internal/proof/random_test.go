package proof

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/oracle"
	"github.com/epsnet/epsnet/internal/proof/domain"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// randomSubject draws a formula that is defined on its box, and a network. Half of the formulas are the network
// itself with slightly other weights, so that the error is small and a bound has little room to be wrong in.
func randomSubject(t *testing.T, r oracle.Random) Subject {
	names := append(sigma.Names(), "relu", "relu", "relu", "relu", "tanh", "identity", "pwl:-1:0.5,0:0,0.5:1,2:-1")
	for {
		inputs, outputs := 1+r.IntN(3), 1+r.IntN(2)
		box := r.Box(inputs)
		empty, _ := formula.ParseBox(box)
		terms, name, damage := empty.InputNames(), oracle.Pick(r, names...), oracle.Pick(r, 1e-2, 1e-6, 0)
		var layers []network.Layer
		for depth := r.IntN(4); depth >= 0; depth-- {
			width := 1 + r.IntN(4)
			if r.IntN(3) == 0 {
				name = oracle.Pick(r, names...)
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
				function := strings.ReplaceAll(name, "-", "_")
				if name == "identity" || strings.HasPrefix(name, "pwl") {
					function = ""
				}
				rows, next = append(rows, weights), append(next, function+"("+sum+")")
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

func trueErrors(s Subject, layers []network.Layer, point []float64) (errs, f []*big.Float, ok bool) {
	f, err := oracle.Formula(s.Problem, point)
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

func TestNoFalseProof(t *testing.T) {
	verdicts := map[Verdict]int{}
	for seed := range oracle.Cases(150) {
		r := oracle.NewRandom(seed)
		s := randomSubject(t, r)
		if r.IntN(5) == 0 {
			s.Slack = slices.Repeat([]Slack{{Relative: oracle.Pick(r, 1e-7, 1e-3)}}, len(s.Network.Layers()))
		}
		goal := Goal{MaxBoxes: oracle.Pick(r, 1, 20, 100)}
		result := check(t, s, goal)
		if r.IntN(3) > 0 {
			for _, out := range result.Outputs {
				goal.Eps = append(goal.Eps, out.Attained*oracle.Pick(r, 0.999, 1, 1.001, 1.5))
			}
			goal.Side = oracle.Pick(r, Either, Either, Either, Over, Under)
			result = check(t, s, goal)
		}
		verdicts[result.Verdict]++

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
			errs, f, ok := trueErrors(s, layers, point)
			for o := 0; ok && o < in.outputs; o++ {
				out, size := result.Outputs[o], math.Abs(oracle.Float(errs[o]))
				fail := func(what string) {
					t.Errorf("seed %d, output %d of %s on %s: %s at %v, where the error is %.17g: %+v", seed, o, s.Problem.Text, s.Problem.BoxText, what, point, errs[o], out)
				}
				if !oracle.Near(errs[o], out.Error, 1) || out.Verdict == Proved && goal.Eps != nil && size > goal.Eps[o]+1e-60 {
					fail("the bound fails")
				}
				if k == o && size < out.Attained {
					fail("the error is not attained")
				}
				if wrongSide := errs[o].Sign() == map[Side]int{Either: 2, Over: -1, Under: 1}[goal.Side]; k == o && out.Verdict == Refuted && !wrongSide && size <= goal.Eps[o] {
					fail("nothing is refuted")
				}
				if y := running(t, s.Network, point); y != nil && out.RunError.IsFinite() && !oracle.Near(oracle.Difference(oracle.Number(y[o]), f[o]), out.RunError, 1) {
					fail("the run bound fails")
				}
			}
		}
	}
	if verdicts[Proved] < 20 || verdicts[Refuted] < 20 {
		t.Errorf("the cases are too one-sided: %v", verdicts)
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
		bounds := w.visit(cell{sides: sides, bounds: unbounded(in.outputs)}, targets).bounds
		noise := w.affine.noiseOn(sides, make([]float64, in.inputs))
		for k := range 4 {
			point := r.Point(sides)
			for i := 0; k == 0 && i < len(point); i++ {
				point[i] = min(max(s.Network.Precision().Round(sides[i].Mid()), sides[i].Lo), sides[i].Hi)
			}
			errs, _, ok := trueErrors(s, s.Network.Layers(), point)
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
