// Package check is the checker: it bounds the distance between a formula and a network.
//
// Check first proves that the formula is defined (package domain). Upper bounds then come from a witness (package replay)
// or from branch and bound (bisect.go), and lower bounds from single points (counterexample.go, point.go).
// All of them go into one state, from which the verdict is read (state.go).
package check

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Subject is a network and the formula that it is held against.
type Subject struct {
	Problem *formula.Problem
	Network *network.Network
	Slack   []model.Slack    // one for each layer, or nil
	Witness *witness.Witness // may be nil, and is trusted in nothing
}

// Goal says what to decide, and how hard to try.
type Goal struct {
	// Requirements has one for each output, or is nil for none. Where there is no tolerance in real arithmetic,
	// the error is bracketed to within 10%, or to the level of rounding.
	Requirements []spec.Requirement
	// Through lists points, as ParsePoint reads them, at which to bound the error. They play no part in the verdict.
	Through []string
	// Extremes asks, where there is no tolerance, for tight bounds on both sides of the error, as far as a fixed amount of work allows.
	Extremes bool
	// WitnessOnly forbids branch and bound. What the witness does not prove is then refuted or undecided.
	WitnessOnly bool
	// MaxBoxes limits branch and bound. Zero means no limit but the context's.
	MaxBoxes int
	// Progress, if set, is told the share of the box that is settled.
	Progress func(share float64)
}

// Verdict is the checker's answer. Its zero value is Undecided.
type Verdict int

// The verdicts.
const (
	Undecided Verdict = iota
	Proved
	Refuted
)

func (v Verdict) String() string { return [...]string{"undecided", "proved", "refuted"}[v] }

// Output is what was proved of one output.
type Output struct {
	Verdict  Verdict
	Error    interval.Interval // contains N(x) − f(x) on the box, with N in real arithmetic
	RunError interval.Interval // the same with N evaluated in its own precision
	Attained float64           // the error is at least this at the point At
	At       []float64         // nil if no point of the domain is known; Attained holds at some point all the same
	Weighted Weighted
	// Least and Greatest are the signed errors that were found furthest apart.
	Least, Greatest Extreme
	// Values and RunValues contain N itself, in real arithmetic and in a run. They are unbounded unless the output has a range.
	Values, RunValues interval.Interval
}

// Bound returns the proved bound on |f − N|, or +Inf.
func (o Output) Bound() float64 { return max(-o.Error.Lo, o.Error.Hi) }

// RunBound returns the proved bound on |f − N| with rounding in N, or +Inf.
func (o Output) RunBound() float64 { return max(-o.RunError.Lo, o.RunError.Hi) }

// The routes to a bound.
const (
	ByWitness = "witness"
	BySearch  = "branch and bound"
)

// Result is the checker's report.
type Result struct {
	Verdict Verdict // Refuted if any output is, Proved if all are
	Outputs []Output
	Route   string  // ByWitness or BySearch
	Share   float64 // the share of the box on which the goal is proved
	Reason  string  // why the verdict is Undecided, or by how much a relative tolerance is missed
	Boxes   int     // the cells that branch and bound looked at
	// Through bounds the error of every output at each of the goal's points, in real arithmetic.
	Through []float64
	// Sums has the range that a witness gave to each neuron's sum, outputs included, or is nil. It is a hint for builders.
	Sums [][]interval.Interval
}
