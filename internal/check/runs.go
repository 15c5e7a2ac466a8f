package check

import (
	"math"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Run says what a runtime's outputs at one point are to be held against. Each slice has an entry for each output.
type Run struct {
	Formula []interval.Interval // contains the formula's value
	Network []interval.Interval // contains the network's, in real arithmetic
	Noise   []float64           // a runtime that meets the assumptions is at most this far from Network
}

// Runs works out a Run at point after point. It serves one goroutine.
type Runs struct {
	*affine
	program *enclose.Program
	filter  *enclose.Filter
	ends    [][2]interval.Interval // for each input, enclosures of the box's two ends
}

// NewRuns returns the Runs of a subject whose formula is defined on its box, as Check proves.
func NewRuns(subject Subject) (*Runs, error) {
	in, err := newInstance(subject)
	if err != nil {
		return nil, err
	}
	r := &Runs{affine: newAffine(in, nil), program: in.program(), filter: in.region().Whole()}
	ranges := enclose.NewRanges(in.problem.Graph)
	for _, side := range in.problem.Box {
		r.ends = append(r.ends, [2]interval.Interval{ranges.Of(side.Lo), ranges.Of(side.Hi)})
	}
	return r, nil
}

// At returns the Run at a point of the network's precision, or false if a run bound does not speak of that point.
func (r *Runs) At(point []float64) (Run, bool) {
	received, meant := make([]interval.Interval, r.inputs), make([]interval.Interval, r.inputs)
	for i, x := range point {
		coordinate, covered := r.standsFor(i, x)
		if !covered {
			return Run{}, false
		}
		meant[i] = coordinate
		received[i] = interval.Point(x)
	}
	if r.filter.Place(meant) != enclose.Inside {
		return Run{}, false
	}
	run := Run{Formula: make([]interval.Interval, r.outputs), Noise: r.noiseOn(received, make([]float64, r.inputs))}
	if !r.program.Intervals(run.Formula, meant) {
		run.Formula = interval.Unbounded(r.outputs)
	}
	for _, output := range r.run(received) {
		run.Network = append(run.Network, output.bound())
	}
	return run, true
}

// standsFor encloses the coordinate of the box that x stands for: x itself, or an end that rounds to x.
func (r *Runs) standsFor(i int, x float64) (interval.Interval, bool) {
	if math.IsInf(x, 0) {
		return interval.Interval{}, false
	}
	if !r.noFloat[i] && r.inner[i].Contains(x) {
		return interval.Point(x), true
	}
	for _, end := range r.ends[i] {
		if rounding.Rounded(r.net.Precision(), end).Contains(x) {
			return end, true
		}
	}
	return interval.Interval{}, false
}
