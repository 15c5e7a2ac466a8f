// Package proof is the checker: it bounds the distance between a formula and a network.
package proof

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// Subject is a network and the formula that it is held against.
type Subject struct {
	Problem *formula.Problem
	Network *network.Network
	Slack   []Slack          // one for each layer, or nil
	Witness *witness.Witness // may be nil, and is trusted in nothing
}

// Slack says how a layer of an imported network differs from the operation in its file.
type Slack struct {
	Relative  float64 `json:"relative"`  // each true weight and bias is within this share of the stored one
	Roundings int     `json:"roundings"` // roundings that a term can meet beyond those of a plain sum of products
	// Uncovered says that the file computes the layer in a way that the run-time assumptions do not cover.
	Uncovered bool `json:"uncovered,omitempty"`
}

// Goal says what to decide.
type Goal struct {
	// Eps has a tolerance for each output. With none, the error is bracketed to within 10%, or to the level of rounding.
	// Each may be a decimal rounded down, so only an error above the next float refutes it.
	Eps []float64
	// RunEps has, for each output, a tolerance that RunBound must meet too. It may be nil, and +Inf demands nothing.
	RunEps []float64
	// Side, if set, also demands that the network never lies on the other side of the formula, in real arithmetic.
	Side Side
	// WitnessOnly forbids branch and bound. What the witness does not prove is then refuted or undecided.
	WitnessOnly bool
	// MaxBoxes limits branch and bound. Zero means no limit but the context's.
	MaxBoxes int
	// Progress, if set, is told the share of the box that is settled.
	Progress func(share float64)
}

// Side is the side of the formula on which a network must stay.
type Side int

// The sides.
const (
	Either Side = iota
	Over        // N ≥ f
	Under       // N ≤ f
)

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
	At       []float64         // nil if no point of the box is known; Attained holds at some point all the same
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
	Reason  string  // why the verdict is Undecided
	Boxes   int     // the cells that branch and bound looked at
}
