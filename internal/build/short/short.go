// Package short builds networks for float16, int16 and int8, in which rounding is much of the error. It proves nothing.
//
// For one input, Polyline lays a single layer through the outputs that each code allows, with weights that the format holds exactly.
// For more, Round takes a network of floats, chooses its scales, and rounds its weights. Floor says what no network can beat.
package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/network"
)

// Task is a request in a short format, with samples of its formula.
type Task struct {
	driver.Request
	box, ranges    []interval.Interval // about those of the inputs and of the outputs
	points, values []float64           // row by row

	inputs    []quant.Coding // for an integer format
	inputSpan quant.Span
}

// NewTask returns the task of a request, given about the range of each output.
func NewTask(r driver.Request, ranges []interval.Interval) *Task {
	t := &Task{Request: r, ranges: slices.Clone(ranges)}
	p := r.Spec.Problem
	lo, hi := enclose.Sides(p)
	for i := range lo {
		t.box = append(t.box, interval.Interval{Lo: lo[i], Hi: hi[i]})
	}
	t.takeSamples()
	if t.Arithmetic().IsInteger() {
		t.inputs, t.inputSpan = t.codings(t.box, nil)
	}
	return t
}

// Errors returns each output's largest error on the samples, as the network runs. Under a relative tolerance it is scaled
// as Spec.Limits is.
func (t *Task) Errors(net *network.Network) []float64 {
	worst, limits := make([]float64, len(t.ranges)), t.Spec.Limits()
	got := make([]float64, len(t.values))
	_ = sample.Run(net, got, t.points) // the lengths match, so it cannot fail
	for k, f := range t.values {
		o := k % len(worst)
		err := math.Abs(got[k] - f)
		if tolerance := t.Spec.Tolerance(o); tolerance.IsRelative() {
			err *= limits[o] / tolerance.At(interval.Point(f)).Lo
		}
		if math.IsNaN(got[k]) {
			err = math.Inf(1)
		}
		if err > worst[o] {
			worst[o] = err
		}
	}
	return worst
}
