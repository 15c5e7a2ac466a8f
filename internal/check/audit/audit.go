// Package audit holds the outputs of a user's own runtime against a proved run bound, and chooses points to try it at.
// It can show that a runtime breaks the bound or its assumptions. It sees only samples, so it never proves that one keeps them.
package audit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Audit gathers what a runtime's rows show.
type Audit struct {
	Rows    int // those that the claim covers
	Outside int // the others
	Outputs []Output

	runs      *check.Runs
	precision network.Precision
}

// Output is what the rows show of one output.
type Output struct {
	RunBound float64
	// Relative, if it is set, is a relative tolerance that a run is proved to meet too.
	Relative spec.Tolerance
	// Error is the distance from the formula, and its limit is RunBound, or Relative where that is less.
	Error Finding
	// Drift is the distance from the network in real arithmetic. Its limit is what the assumptions allow at that point.
	Drift Finding
}

// Finding counts the rows that pass a limit, and keeps the one that uses most of it.
type Finding struct {
	Count    int
	Line     int
	At       []float64
	Distance float64 // rounded down; +Inf for an output that is not a finite number
	Limit    float64

	share float64 // Distance over Limit
}

// New starts an audit of a subject for which the checker has proved these run bounds.
func New(subject check.Subject, runBounds []float64) (*Audit, error) {
	runs, err := check.NewRuns(subject)
	if err != nil {
		return nil, err
	}
	a := &Audit{runs: runs, precision: subject.Network.Precision()}
	for _, bound := range runBounds {
		a.Outputs = append(a.Outputs, Output{RunBound: bound})
	}
	return a, nil
}

// Add enters one row: the point that the runtime was given, and what it returned.
func (a *Audit) Add(line int, point, values []float64) {
	received := slices.Clone(point)
	for i, x := range point {
		received[i] = a.precision.Round(x)
	}
	run, covered := a.runs.At(received)
	if !covered {
		a.Outside++
		return
	}
	a.Rows++
	for o, value := range values {
		output := &a.Outputs[o]
		limit := output.RunBound
		if output.Relative.IsRelative() {
			limit = min(limit, output.Relative.At(run.Formula[o]).Mag())
		}
		output.Error.enter(line, received, a.distance(value, run.Formula[o]), limit)
		output.Drift.enter(line, received, a.distance(value, run.Network[o]), run.Noise[o])
	}
}

// distance returns a lower bound on how far a value that was read from text is from a number in the target.
// A float32 is often written with just the digits that identify it, so the text may mean itself or that float32.
func (a *Audit) distance(value float64, target interval.Interval) float64 {
	if !interval.Point(value).IsFinite() {
		return math.Inf(1)
	}
	meant := interval.Point(value).Hull(interval.Point(a.precision.Round(value)))
	return meant.Sub(target).Mig()
}

func (f *Finding) enter(line int, at []float64, distance, limit float64) {
	if distance > limit {
		f.Count++
	}
	share := 0.0
	if distance > 0 && !math.IsInf(limit, 1) {
		share = distance / limit
	}
	if f.At == nil || share > f.share {
		f.Line, f.At, f.Distance, f.Limit, f.share = line, at, distance, limit, share
	}
}
