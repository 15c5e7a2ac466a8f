// Package spec says what is asked of a network: the formula, its box, and what each output's error must meet.
// It alone knows what "met" means. The checker decides whether that is so, and the builders aim at it.
package spec

import (
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
)

// Demand is what a user asks of the error, before the formula is known.
type Demand struct {
	Tolerances []Tolerance // none, one for all outputs, or one for each
	Side       Side
	Ideal      bool // the tolerances are for real arithmetic alone, and a run need not meet them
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
}

// New returns the spec of a demand on a problem.
func New(problem *formula.Problem, d Demand) (*Spec, error) {
	outputs := len(problem.Outputs)
	switch {
	case len(d.Tolerances) > 1 && len(d.Tolerances) != outputs:
		return nil, fmt.Errorf("there are %d tolerances for %d outputs: give one, or one for each", len(d.Tolerances), outputs)
	case slices.ContainsFunc(d.Tolerances, func(t Tolerance) bool { return !(t.Limit() > 0) }):
		return nil, errors.New("a tolerance must be a positive number, such as 1e-4")
	}
	s := &Spec{Problem: problem, Requirements: make([]Requirement, outputs), Ideal: d.Ideal}
	s = s.With(d.Side, func(o int, none Tolerance) Tolerance {
		if len(d.Tolerances) == 0 {
			return none
		}
		return d.Tolerances[o%len(d.Tolerances)]
	})
	return s, Requirement{Side: d.Side}.Check()
}

// With returns a spec for the same problem, with another side and with each output's tolerance changed.
func (s *Spec) With(side Side, change func(output int, old Tolerance) Tolerance) *Spec {
	changed := &Spec{Problem: s.Problem, Ideal: s.Ideal}
	for o, old := range s.Requirements {
		r := Requirement{Real: change(o, old.Real), Side: side}
		if !s.Ideal {
			r.Run = r.Real
		}
		changed.Requirements = append(changed.Requirements, r)
	}
	return changed
}

// Side returns the side that the outputs must keep to.
func (s *Spec) Side() Side { return s.Requirements[0].Side }

// Tolerance returns that of one output.
func (s *Spec) Tolerance(output int) Tolerance { return s.Requirements[output].Real }

// HasTolerance reports whether any output has one. Without, compiling seeks the least error, and verifying brackets it.
func (s *Spec) HasTolerance() bool {
	return slices.ContainsFunc(s.Requirements, func(r Requirement) bool { return r.Real.Given() })
}

// Limits returns the absolute error that each output may have, for a builder to aim at.
func (s *Spec) Limits() []float64 {
	limits := make([]float64, len(s.Requirements))
	for o := range limits {
		limits[o] = s.Tolerance(o).Limit()
	}
	return limits
}

// Judged returns the one of an output's two bounds that must meet its tolerance.
func (s *Spec) Judged(bound, runBound float64) float64 {
	if s.Ideal {
		return bound
	}
	return max(bound, runBound)
}
