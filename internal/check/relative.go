package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/spec"
)

// A relative tolerance asks that |N − f| ≤ eps + rel·|f|. The right side is first shown to be positive, so this says that the
// weighted error (N − f)/(eps + rel·|f|) lies within ±1. The checker treats each weighted error as one more output, after the
// network's own, with an absolute tolerance of 1. This file supplies its values: at a point, on a cell, and from a witness.

// weighted is an output with a relative tolerance.
type weighted struct {
	output    int
	tolerance spec.Tolerance
}

// Weighted is what was proved of an output's error as a multiple of its relative tolerance. It is empty for an absolute one.
type Weighted struct {
	Tolerance       spec.Tolerance
	Bound, RunBound float64
}

// Meets reports whether the bounds that were found meet a requirement, whatever the checker was aiming at.
func (o Output) Meets(r spec.Requirement) bool {
	meetsRelative := func(t spec.Tolerance, bound float64) bool {
		return !t.IsRelative() || t.Covers(o.Weighted.Tolerance) && bound <= 1
	}
	onValue := spec.OnValue(r.Range)
	inRange := !r.Range.Given() || onValue.MetInReal(o.Values) && onValue.MetInRun(o.RunValues)
	return inRange && meetsRelative(r.Real, o.Weighted.Bound) && meetsRelative(r.Run, o.Weighted.RunBound) &&
		r.Absolute().MetInReal(o.Error) && r.Absolute().MetInRun(o.RunError)
}

// weigh splits requirements into absolute ones: first those on the outputs, and then those on their weighted errors.
func weigh(requirements []spec.Requirement) (absolute []spec.Requirement, relative []weighted) {
	var onWeighted []spec.Requirement
	for o, r := range requirements {
		absolute = append(absolute, r.Absolute())
		if !r.Real.IsRelative() {
			continue
		}
		within := spec.Requirement{Real: spec.Absolute(1)}
		if r.Run.IsRelative() {
			within.Run = within.Real
		}
		relative, onWeighted = append(relative, weighted{o, r.Real}), append(onWeighted, within)
	}
	return slices.Concat(absolute, onWeighted), relative
}

// measured counts the quantities that are bounded: the outputs' errors, the weighted errors, and the values that have a range.
func (in *instance) measured() int { return in.outputs + len(in.weighted) + len(in.ranged) }

// outputOf returns the output that one of those belongs to.
func (in *instance) outputOf(o int) int {
	if o < in.outputs {
		return o
	}
	if o >= in.firstRanged() {
		return in.ranged[o-in.firstRanged()]
	}
	return in.weighted[o-in.outputs].output
}

// CheckTolerances proves that each requirement allows some error at every point. With no absolute part, its output must not be 0.
// The formula must be defined on its box. The errors are those of package domain.
func CheckTolerances(ctx context.Context, p *formula.Problem, requirements []spec.Requirement) error {
	for o, r := range requirements {
		if eps, _ := r.Real.Parts(); !r.Real.IsRelative() || eps.Given() {
			continue
		}
		err := domain.CheckNonzero(ctx, p, p.Outputs[o])
		violation := &domain.Violation{
			Term: p.OutputNames[o], Mend: "a relative tolerance allows no error there, so add an absolute part with Options.Eps",
		}
		if found, fails := errors.AsType[*domain.Violation](err); fails {
			violation.Cause, violation.Place = "is 0", found.Place
		} else if found, open := errors.AsType[*domain.Unsettled](err); open {
			violation.Cause, violation.Place = "may be 0", found.Place
		} else if err != nil {
			return err
		} else {
			continue
		}
		return violation
	}
	return nil
}

// appendWeighted appends the weighted errors, given enclosures of the errors and of the formula.
func (in *instance) appendWeighted(errs, values []interval.Interval) []interval.Interval {
	for _, w := range in.weighted {
		errs = append(errs, errs[w.output].Div(w.tolerance.At(values[w.output])))
	}
	return errs
}

// appendWeightedModels is appendWeighted on Taylor models.
func (in *instance) appendWeightedModels(a *taylor.Arena, errs, values []taylor.Model) []taylor.Model {
	for _, w := range in.weighted {
		f := values[w.output]
		size := a.Max(f, a.Combine(interval.Interval{}, []interval.Interval{interval.One.Neg()}, []taylor.Model{f}))
		eps, rel := w.tolerance.Coefficients()
		allowed := a.Combine(eps, []interval.Interval{rel}, []taylor.Model{size}).Within(w.tolerance.At(f.Range))
		errs = append(errs, a.Div(errs[w.output], allowed))
	}
	return errs
}

// appendWeightedNoise appends, to the noise of each output on a cell, that of each weighted error.
func (in *instance) appendWeightedNoise(program *enclose.Program, noise []float64, cell []interval.Interval) []float64 {
	if len(in.weighted) == 0 {
		return noise
	}
	values, errs := make([]interval.Interval, in.outputs), make([]interval.Interval, in.outputs)
	if !program.Intervals(values, cell) {
		values = interval.Unbounded(in.outputs)
	}
	for o := range errs {
		errs[o] = interval.Symmetric(noise[o])
	}
	for _, err := range in.appendWeighted(errs, values)[in.outputs:] {
		noise = append(noise, err.Mag())
	}
	return noise
}

// over encloses a weighted error, from cases that cover the box.
func (w weighted) over(cases []replay.Case) interval.Interval {
	hull := interval.EmptyHull
	for _, c := range cases {
		hull = hull.Hull(c.Error.Div(w.tolerance.At(c.Value)))
	}
	return hull
}

// addWeighted completes the result of an output with that of its weighted error, which has the number o.
func (s *state) addWeighted(r *Result, o int) {
	w := s.weighted[o-s.outputs]
	output := &r.Outputs[w.output]
	output.Weighted = Weighted{w.tolerance, s.known[o].bound.Mag(), s.known[o].runBound.Mag()}
	point, refuted := s.refutation(o)
	switch {
	case output.Verdict == Refuted:
	case refuted:
		output.Verdict, output.Attained, output.At = Refuted, s.errorsAt(point.at)[w.output].Mig(), slices.Clone(point.at)
		if s.impreciseSide() >= 0 {
			output.At = nil
		}
		r.Reason = fmt.Sprintf("%s is off by at least %s times its tolerance of %v",
			s.problem.OutputNames[w.output], decimal.Down(point.err.Mig(), 4), w.tolerance)
	case s.verdictOf(o) == Undecided:
		output.Verdict = Undecided
	}
}
