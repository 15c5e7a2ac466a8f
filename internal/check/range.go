package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// A range asks that an output itself lie between two ends. The checker treats the value of each such output as one more
// quantity to bound, after the errors and the weighted errors. A witness or branch and bound encloses it as it does those.
// A network that ends in a clamp of ReLUs needs neither: see clampedRanges.

// confine appends a requirement on the value of each output that has a range, and returns those outputs.
func confine(measured, requirements []spec.Requirement) (all []spec.Requirement, ranged []int) {
	for o, r := range requirements {
		if r.Range.Given() {
			measured, ranged = append(measured, spec.OnValue(r.Range)), append(ranged, o)
		}
	}
	return measured, ranged
}

// firstRanged is the number of the first value among the quantities that are measured.
func (in *instance) firstRanged() int { return in.outputs + len(in.weighted) }

// appendRanged appends what is known of each output that has a range, given that for all outputs.
func appendRanged[T any](in *instance, measured, ofOutputs []T) []T {
	for _, o := range in.ranged {
		measured = append(measured, ofOutputs[o])
	}
	return measured
}

// clampedRanges encloses each output at all inputs whatever, by plain intervals: in real arithmetic, or in a run that has no overflow.
//
// Rounding is monotone, so a neuron's computed sum is at most what it would be with every term at its upper end. That is within
// arith.SumError of the exact sum of those ends. So a term that is unbounded below costs the upper end nothing.
func (in *instance) clampedRanges(running bool) []interval.Interval {
	if in.integers != nil {
		return in.integers.saturated()
	}
	precision, values := in.net.Precision(), interval.Unbounded(in.inputs)
	for _, l := range in.layers {
		if l.slack != (model.Slack{}) {
			return interval.Unbounded(in.outputs)
		}
		next := make([]interval.Interval, len(l.neurons))
		for i, neuron := range l.neurons {
			sum := interval.Point(neuron.Bias)
			below, above := math.Abs(neuron.Bias), math.Abs(neuron.Bias) // the sizes of the terms at their lower and upper ends
			for _, w := range neuron.Weights {
				term := values[w.From].Scale(w.Value)
				sum = sum.Add(term)
				below, above = interval.AddUp(below, math.Abs(term.Lo)), interval.AddUp(above, math.Abs(term.Hi))
			}
			f := l.activationOf(i)
			next[i] = f.Enclose(sum)
			if running {
				sumError := func(size float64) float64 {
					if size == 0 {
						return 0 // zeros add up exactly
					}
					return arith.Of(precision).SumError(float64(len(neuron.Weights)+1), size)
				}
				sum = sum.Add(interval.Interval{Lo: -sumError(below), Hi: sumError(above)})
				next[i] = f.Enclose(sum).Widen(rounding.Activation(precision, f, sum))
			}
		}
		values = next
	}
	return values
}

// narrowByClamps enters clampedRanges. A finite bound on a run's error or noise shows that it has no overflow.
func (s *state) narrowByClamps() {
	if len(s.ranged) == 0 {
		return
	}
	inReal, inRun := s.clampedRanges(false), s.clampedRanges(true)
	for k, o := range s.ranged {
		if out := &s.known[o]; !out.runBound.IsFinite() && !(out.noise <= math.MaxFloat64) {
			inRun[o] = interval.Entire()
		}
		s.known[s.firstRanged()+k].narrow(inReal[o], inRun[o])
	}
}

// addRanged completes the result of an output with that of its value, which has the number k.
func (s *state) addRanged(r *Result, k int) {
	o := s.outputOf(k)
	output := &r.Outputs[o]
	output.Values, output.RunValues = s.known[k].bound, s.known[k].runBound
	point, refuted := s.refutation(k)
	switch {
	case output.Verdict == Refuted:
	case refuted:
		output.Verdict, output.Attained, output.At = Refuted, s.errorsAt(point.at)[o].Mig(), slices.Clone(point.at)
		if s.impreciseSide() >= 0 {
			output.At = nil
		}
		r.Reason = fmt.Sprintf("the network's %s is %s, which is outside the range %v",
			s.problem.OutputNames[o], decimal.Exact(point.err.Mid()), s.goal.Requirements[k].Range)
	case s.verdictOf(k) == Undecided:
		output.Verdict = Undecided
	}
}
