package check

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// enumerationWork limits the operations of enumerateHalves.
const enumerationWork = 3e8

// enumerateHalves bounds the run of a float16 network of one input, by going through every number that it may receive: those of
// the domain, and the box's ends once rounded. At a single number most roundings are known, so this is far tighter than noiseOn.
func (s *state) enumerateHalves(ctx context.Context) {
	const halves = 1 << 16
	if arith.Of(s.net.Precision()) != arith.Float16 || s.inputs > 1 || float64(s.work())*halves > enumerationWork {
		return
	}
	program, filter, values := s.program(), s.region().Whole(), make([]interval.Interval, s.outputs)
	hulls := slices.Repeat([]interval.Interval{interval.EmptyHull}, s.measured())
	enter := func(meant, received interval.Interval) {
		cell := []interval.Interval{meant}
		if filter.Place(cell) == enclose.Outside || !program.Intervals(values, cell) { // the formula is defined on the domain
			return
		}
		outputs := s.runHalf(received)
		errs := make([]interval.Interval, s.outputs)
		for o := range errs {
			errs[o] = outputs[o].Sub(values[o])
		}
		for o, err := range appendRanged(s.instance, s.appendWeighted(errs, values), outputs) {
			hulls[o] = hulls[o].Hull(err)
		}
	}
	for bits := range halves {
		if ctx.Err() != nil {
			return
		}
		if x := arith.HalfFromBits(uint16(bits)); s.outer[0].Contains(x) && !math.IsInf(x, 0) {
			enter(interval.Point(x), interval.Point(x))
		}
	}
	ranges := enclose.NewRanges(s.problem.Graph)
	for _, end := range []interval.Interval{ranges.Of(s.problem.Box[0].Lo), ranges.Of(s.problem.Box[0].Hi)} {
		enter(end, rounding.Rounded(s.net.Precision(), end))
	}
	for o, hull := range hulls {
		if hull.IsFinite() && hull.Lo <= hull.Hi { // a domain may hold no such number
			s.known[o].narrow(interval.Entire(), hull)
		}
	}
}

// runHalf encloses the outputs of a float16 network of one input as it runs. An overflow anywhere leaves them all unbounded.
func (in *instance) runHalf(x interval.Interval) []interval.Interval {
	values := []interval.Interval{x}
	for _, l := range in.layers {
		next := make([]interval.Interval, len(l.neurons))
		for i, neuron := range l.neurons {
			err, z := rounding.HalfSum(neuron, values, l.slack.Roundings)
			if l.slack.Relative > 0 {
				err, z = interval.MulUp(err, interval.AddUp(1, l.slack.Relative)), l.slack.Around(neuron.Bias)
				for _, w := range neuron.Weights {
					z = z.Add(l.slack.Around(w.Value).Mul(values[w.From]))
				}
			}
			z = rounding.Stored(z.Widen(err))
			next[i] = rounding.Stored(l.activation.Enclose(z).Widen(rounding.HalfActivation(l.activation, z)))
			if l.slack.Uncovered || !x.IsFinite() || !z.IsFinite() || !next[i].IsFinite() {
				return interval.Unbounded(in.outputs)
			}
		}
		values = next
	}
	return values
}
