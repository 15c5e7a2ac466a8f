package build

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// refuseExceededRange reports an output whose samples leave its range by more than the tolerance, so that no network can meet both.
func (s *search) refuseExceededRange() error {
	for o, required := range s.Spec.Requirements {
		for _, value := range []float64{s.sampled[o].Lo, s.sampled[o].Hi} {
			at := interval.Point(value)
			if required.Real.Given() && required.Range.Excludes(at.Widen(required.Real.At(at).Hi)) {
				return fmt.Errorf("%s reaches about %.6g, which is outside the range %v by more than the tolerance; "+
					"widen Options.Range, or clip the formula with min and max", s.Spec.Problem.OutputNames[o], value, required.Range)
			}
		}
	}
	return nil
}

// refuseTouchingEnd reports a point at which an output is to touch an end of its range, where there can be no clamp.
func (s *search) refuseTouchingEnd(points []check.Point) error {
	values, evaluator := make([]float64, len(s.sampled)), s.Spec.Problem.Evaluator()
	for k, point := range points {
		evaluator.Eval(values, middleOf(point))
		for o, value := range values {
			required := s.Spec.Requirements[o]
			near := interval.Point(value).Widen(rangeRoundings * s.Arithmetic().Unit() * s.sampled[o].Mag())
			if required.Range.Excludes(near) || !s.mayClamp() && !required.Range.Inner().Encloses(near) {
				return fmt.Errorf("at %s, %s is %.6g, which is not inside the range %v; only a clamp of relu, with a tolerance, can touch an end, "+
					"so widen Options.Range or leave the point out", s.Spec.Through[k], s.Spec.Problem.OutputNames[o], value, required.Range)
			}
		}
	}
	return nil
}

// nearsRange reports whether some output's samples come within its tolerance of an end of its range.
func (s *search) nearsRange() bool {
	for o, required := range s.Spec.Requirements {
		for _, value := range []float64{s.sampled[o].Lo, s.sampled[o].Hi} {
			if at := interval.Point(value); !required.Range.Inner().Encloses(at.Widen(required.Real.At(at).Hi)) {
				return true
			}
		}
	}
	return false
}

// mayClamp reports whether a clamp is tried. Only of ReLUs does the checker see at once that it keeps to the range.
func (s *search) mayClamp() bool { return s.Activation.IsReLU() && s.Spec.HasTolerance() }

// breach says at which ends an output is not proved to keep to its range.
type breach struct {
	below, above bool
	values       interval.Interval // about the output's range
	witnessed    interval.Interval // the range that a witness proves, which may be wider; else the samples' own
}

func (s *search) breachesOf(result *driver.Result) (breaches []breach) {
	for o, found := range result.Proof.Outputs {
		allowed, b := s.Spec.Requirements[o].Range.Inner(), breach{values: s.sampled[o].Widen(found.RunBound())}
		b.witnessed = s.sampled[o]
		if s.Spec.Requirements[o].Range.Given() {
			proved := found.Values.Hull(found.RunValues)
			b.below, b.above = !(proved.Lo >= allowed.Lo), !(proved.Hi <= allowed.Hi)
			if result.Proof.Route == check.ByWitness && proved.IsFinite() {
				b.witnessed = proved
			}
		}
		breaches = append(breaches, b)
	}
	return breaches
}

// rangeRoundings is how many roundings of its size an output keeps inside its range, so that a run does too.
const rangeRoundings = 16

// drawIn maps each output linearly, so that the values which it may reach past an end come to lie just inside.
func (a *adjusted) drawIn(breaches []breach) {
	const marginShare = 0.04 // of the error, for the proof
	for o, b := range breaches {
		if !b.below && !b.above {
			continue
		}
		allowed := a.Spec.Requirements[o].Range.Inner()
		reached := a.sampled[o]
		if b.below {
			reached.Lo = allowed.Lo
		}
		if b.above {
			reached.Hi = allowed.Hi
		}
		// A later change to pass through points may move the output by as much again.
		reach := float64(1+min(len(a.Spec.Through), 1)) + marginShare
		margin := func(end float64) float64 {
			return reach*a.errorNear(o, end) + rangeRoundings*a.Arithmetic().Unit()*math.Abs(end) + leastMargin
		}
		from := interval.Interval{Lo: reached.Lo - margin(reached.Lo), Hi: reached.Hi + margin(reached.Hi)}
		if b.below {
			from.Lo = min(from.Lo, b.witnessed.Lo-marginShare*margin(reached.Lo))
		}
		if b.above {
			from.Hi = max(from.Hi, b.witnessed.Hi+marginShare*margin(reached.Hi))
		}
		to := from.Intersect(allowed)
		factor := to.Width() / from.Width()
		a.transform(o, factor, to.Lo-factor*from.Lo)
	}
}

// errorNear returns the proved bound on an output's error, in a run too, where its formula has about that value.
func (a *adjusted) errorNear(o int, value float64) float64 {
	found := a.built.Proof.Outputs[o]
	if w := found.Weighted; w.Tolerance.Given() {
		return max(w.Bound, w.RunBound) * w.Tolerance.At(interval.Point(value)).Hi
	}
	return max(found.Bound(), found.RunBound())
}

// clamp adds a layer for each end that must be kept, with one neuron for each output. An output that does not need a layer passes
// through it too, with an end that it never reaches. The lower end comes last, so that an end of 0 is kept exactly.
func (a *adjusted) clamp(breaches []breach) {
	layers := 1
	if slices.ContainsFunc(breaches, func(b breach) bool { return b.below && b.above }) {
		layers = 2
	}
	ends := make([][]clip, layers)
	for o, b := range breaches {
		allowed := a.Spec.Requirements[o].Range.Inner()
		lower, upper := clip{b.values.Lo - b.values.Width(), 1}, clip{b.values.Hi + b.values.Width(), -1}
		rounding := rangeRoundings * a.Arithmetic().Unit()
		if b.below {
			lower.at = allowed.Lo + rounding*math.Abs(allowed.Lo)
		}
		if b.above {
			upper.at = allowed.Hi - rounding*math.Abs(allowed.Hi)
		}
		switch {
		case layers == 2:
			upper.at -= rounding * math.Abs(lower.at)
			ends[0], ends[1] = append(ends[0], upper), append(ends[1], lower)
		case b.above:
			ends[0] = append(ends[0], upper)
		default:
			ends[0] = append(ends[0], lower)
		}
	}
	if a.witness != nil {
		a.witnessClamp(ends)
	}
	for _, clips := range ends {
		hidden, outputs := &a.layers[len(a.layers)-1], network.Layer{}
		hidden.Activation = activation.ReLU()
		for o, l := range clips {
			neuron := &hidden.Neurons[o]
			neuron.Bias = l.side * (neuron.Bias - l.at)
			for k := range neuron.Weights {
				neuron.Weights[k].Value *= l.side
			}
			outputs.Neurons = append(outputs.Neurons, network.Neuron{Weights: []network.Weight{{From: o, Value: l.side}}, Bias: l.at})
		}
		a.layers = append(a.layers, outputs)
	}
}

// clip turns y into at + side·relu(side·(y − at)). With a side of 1 that is max(y, at), and with −1 it is min(y, at).
type clip struct{ at, side float64 }

// witnessClamp adds a group for each neuron of a clamp, and a search which shows that the clamp hardly changes the formula.
// A witness that does not name its formulas in comparisons is dropped.
func (a *adjusted) witnessClamp(ends [][]clip) {
	const searchCells = 200 // the curve is straight but for two kinks
	w := a.witness
	if len(w.Comparisons) == 0 {
		a.witness = nil
		return
	}
	declare := func(t witness.Term) int {
		w.Terms = append(w.Terms, t)
		return 2*a.built.Network.Inputs() + len(w.Terms) - 1
	}
	for o, comparison := range w.Comparisons {
		by, f := []int{comparison.By}, w.Partitions[comparison.By].Term
		search := witness.Step{Kind: witness.Search, Term: f, Over: []int{f}, By: by, Cells: searchCells}
		search.Form = witness.Form{Terms: []int{f}, Weights: []float64{1}}
		for k, clips := range ends {
			l := clips[o]
			curve := declare(witness.Term{Op: formula.Curve.String(), Args: []int{search.Term}, Group: len(w.Groups)})
			wire := witness.Wire{Term: declare(witness.Term{Op: "wire"}), Curve: curve, Weights: []float64{l.side}, Offset: l.at}
			w.Steps = append(w.Steps, witness.Step{Kind: witness.Neurons, Group: len(w.Groups), By: by})
			w.Groups = append(w.Groups, witness.Group{
				Layer: len(a.layers) - 1 + k, First: o, Reads: w.Outputs[o],
				Slopes: []float64{l.side}, Biases: []float64{-l.side * l.at}, Wires: []witness.Wire{wire},
			})
			w.Outputs[o] = witness.Form{Terms: []int{wire.Term}, Weights: []float64{1}}
			search.Term, search.Cuts = curve, append(search.Cuts, l.at)
		}
		w.Steps = append(w.Steps, search)
	}
}
