// Package spec says what is asked of a network: the formula, its box, and what each output's error must meet.
// It alone knows what "met" means. The checker decides whether that is so, and the builders aim at it.
package spec

import (
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Demand is what a user asks of the error, before the formula is known.
type Demand struct {
	Tolerances []Tolerance // none, one for all outputs, or one for each
	Side       Side
	Ideal      bool     // the tolerances are for real arithmetic alone, and a run need not meet them
	Ranges     []Range  // none, one for all outputs, or one for each
	Through    []string // points, such as x=0,y=0, at which the network is to equal the formula to within rounding
}

// Within returns the demand for absolute tolerances of exactly these floats.
func Within(eps ...float64) Demand {
	var d Demand
	for _, limit := range eps {
		d.Tolerances = append(d.Tolerances, Absolute(limit))
	}
	return d
}

// Spec is a Demand on one formula and box. It never changes.
type Spec struct {
	Problem      *formula.Problem
	Requirements []Requirement // one for each output
	Ideal        bool

	Through []string
	// Later holds the ranges that a network for this spec is to be adjusted to afterwards. They are a hint, and are not checked.
	Later []Range

	values []interval.Interval // see WithValues
}

// New returns the spec of a demand on a problem.
func New(problem *formula.Problem, d Demand) (*Spec, error) {
	outputs := len(problem.Outputs)
	if len(d.Tolerances) > 1 && len(d.Tolerances) != outputs {
		return nil, fmt.Errorf("there are %d tolerances for %d outputs: give one, or one for each", len(d.Tolerances), outputs)
	}
	if len(d.Ranges) > 1 && len(d.Ranges) != outputs {
		return nil, fmt.Errorf("there are %d ranges for %d outputs: give one, or one for each", len(d.Ranges), outputs)
	}
	for _, t := range d.Tolerances {
		if err := t.Check(); err != nil {
			return nil, err
		}
	}
	s := &Spec{Problem: problem, Requirements: make([]Requirement, outputs), Ideal: d.Ideal}
	s = s.With(d.Side, func(o int, none Tolerance) Tolerance {
		if len(d.Tolerances) == 0 {
			return none
		}
		return d.Tolerances[o%len(d.Tolerances)]
	})
	for o := 0; o < outputs && len(d.Ranges) > 0; o++ {
		s.Requirements[o].Range = d.Ranges[o%len(d.Ranges)]
	}
	s.Through = d.Through
	return s, Requirement{Side: d.Side}.Check()
}

// With returns a spec for the same problem, with another side and with each output's tolerance changed. It has no ranges or points.
func (s *Spec) With(side Side, change func(output int, old Tolerance) Tolerance) *Spec {
	changed := &Spec{Problem: s.Problem, Ideal: s.Ideal, Later: s.Later, values: s.values}
	for o, old := range s.Requirements {
		r := Requirement{Real: change(o, old.Real), Side: side}
		if !s.Ideal {
			r.Run = r.Real
		}
		changed.Requirements = append(changed.Requirements, r)
	}
	return changed
}

// For returns the same demand on another spelling of the problem.
func (s *Spec) For(problem *formula.Problem) *Spec {
	changed := *s
	changed.Problem = problem
	return &changed
}

// Ranges returns each output's range, or nil if none has one.
func (s *Spec) Ranges() (ranges []Range) {
	for _, r := range s.Requirements {
		ranges = append(ranges, r.Range)
	}
	if !slices.ContainsFunc(ranges, Range.Given) {
		return nil
	}
	return ranges
}

// IsConstrained reports whether there are ranges or points.
func (s *Spec) IsConstrained() bool { return s.Ranges() != nil || len(s.Through) > 0 }

// Unconstrained returns the spec without them, and with a share of its tolerances.
func (s *Spec) Unconstrained(share float64) *Spec {
	loose := s.With(s.Side(), func(_ int, t Tolerance) Tolerance { return t.Times(share) })
	loose.Later = s.Ranges()
	return loose
}

// Side returns the side that the outputs must keep to.
func (s *Spec) Side() Side { return s.Requirements[0].Side }

// Tolerance returns that of one output.
func (s *Spec) Tolerance(output int) Tolerance { return s.Requirements[output].Real }

// HasTolerance reports whether any output has one. Without, compiling seeks the least error, and verifying brackets it.
func (s *Spec) HasTolerance() bool {
	return slices.ContainsFunc(s.Requirements, func(r Requirement) bool { return r.Real.Given() })
}

// IsRelative reports whether any output's tolerance is.
func (s *Spec) IsRelative() bool {
	return slices.ContainsFunc(s.Requirements, func(r Requirement) bool { return r.Real.IsRelative() })
}

// WithValues returns the spec with a guess at each output's range. Only Limits uses that, so no proof rests on it.
func (s *Spec) WithValues(values []interval.Interval) *Spec {
	guessed := *s
	guessed.values = values
	return &guessed
}

// Limits returns the absolute error that each output may have, for a builder to aim at.
// For a relative tolerance, that is what it allows where the output is guessed to be least.
func (s *Spec) Limits() []float64 {
	limits := make([]float64, len(s.Requirements))
	for o := range limits {
		limits[o] = s.Tolerance(o).Limit()
		if s.Tolerance(o).IsRelative() && s.values != nil {
			limits[o] = max(s.Tolerance(o).At(s.values[o]).Lo, leastLimit)
		}
	}
	return limits
}

// leastLimit keeps an aim positive where an output's samples underflow.
const leastLimit = 1e-300

// Judged returns the one of an output's two bounds that must meet its tolerance.
func (s *Spec) Judged(bound, runBound float64) float64 {
	if s.Ideal {
		return bound
	}
	return max(bound, runBound)
}
