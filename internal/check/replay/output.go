package replay

import (
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Case holds an output's formula, its error and the output itself at some points.
type Case struct{ Value, Error, Output interval.Interval }

// OutputOf returns an output's range over all of its cases.
func OutputOf(cases []Case) interval.Interval {
	hull := interval.EmptyHull
	for _, c := range cases {
		hull = hull.Hull(c.Output)
	}
	return hull
}

// errorsOf returns each output's error over all of its cases.
func errorsOf(cases [][]Case) []interval.Interval {
	errs := slices.Repeat([]interval.Interval{interval.EmptyHull}, len(cases))
	for o := range cases {
		for _, c := range cases[o] {
			errs[o] = errs[o].Hull(c.Error)
		}
	}
	return errs
}

// outputs encloses each output's error: its claimed form less the formula, plus the saved row less that form.
//
// A comparison has that done on each cell of a partition. With an excess δ, the first part is (form − (1+δ)·f) + δ·f.
func (s *pass) outputs() ([][]Case, error) {
	overflows := s.running && s.mayOverflow()
	cases := make([][]Case, len(s.problem.Outputs))
	for o, f := range s.problem.Outputs {
		if err := s.ctx.Err(); err != nil {
			return nil, err
		}
		ports, row, err := s.read(s.witness.Outputs[o], len(s.layers)-1)
		if err != nil {
			return nil, fmt.Errorf("witness output %d: %w", o+1, err)
		}
		on, excess := undivided, 0.0
		if len(s.witness.Comparisons) > 0 {
			c := s.witness.Comparisons[o]
			on, excess = s.partitions[c.By], c.Excess
		}
		meant := form{terms: []enclose.Term{{ID: f, Weight: interval.One.Shift(excess).Neg()}}}
		last, rounded := s.largestActivity(o, on), on
		if last != nil {
			rounded = last.reads.on
		}
		errs := s.substitute(ports.add(meant), false, rounded).on(s, on)
		errs.add(interval.One, s.restate(s.rowError(o, row, last), on))
		if overflows {
			errs = uniform(on, interval.Entire())
		}
		for i, value := range s.rangesOn(on, f) {
			err := errs.bounds[i]
			cases[o] = append(cases[o], s.deliver(o, Case{value, err.Add(value.Scale(excess)), err.Add(value.Mul(interval.One.Shift(excess)))}))
		}
	}
	return cases, nil
}

// deliver returns a case of an output's sum as one of the output itself, which a short format stores or saturates first.
func (s *pass) deliver(output int, c Case) Case {
	if err := s.run.Deliver(output, c.Value, c.Error); s.running && err != c.Error {
		return Case{c.Value, err, c.Value.Add(err)}
	}
	return c
}

// largestActivity returns that of the largest group that an output reads, on whose cells its rounding is then bounded.
// It returns nil if there is none, or if the output is not compared cell by cell.
func (s *pass) largestActivity(output int, on *partition) (largest *activity) {
	for _, wire := range s.ids(s.witness.Outputs[output].Terms) {
		if a := s.ports[wire].activity; a != nil && on.cells() > 1 && (largest == nil || len(a.shift) > len(largest.shift)) {
			largest = a
		}
	}
	return largest
}

// rowError encloses an output, as the saved row gives it, less the claimed row. The activity may be nil.
func (s *pass) rowError(output int, claimed row, a *activity) profile {
	last := len(s.layers) - 1
	neuron := s.layers[last].Neurons[output]
	errorWith := func(sources []interval.Interval) interval.Interval {
		defect, noise := defect(neuron, sources, claimed, 1, 0), 0.0
		if s.running {
			noise = s.run.Output(output, sources)
		}
		return defect.Widen(noise)
	}
	if a == nil || !s.charge(a.reads.on.cells()*len(s.neurons[last])) {
		return uniform(undivided, errorWith(s.neurons[last]))
	}
	errs := uniform(a.reads.on, interval.Interval{})
	for i := range errs.bounds {
		sources := slices.Clone(s.neurons[last])
		a.narrowSources(sources, i)
		errs.bounds[i] = errorWith(sources)
	}
	return errs
}

// mayOverflow reports whether some input or neuron is not known to stay finite. Even one that nothing
// reads would spoil a dense product, where its weight of 0 turns it into a NaN.
func (s *pass) mayOverflow() bool {
	return slices.ContainsFunc(slices.Concat(s.neurons[:len(s.layers)]...), func(x interval.Interval) bool {
		return !finite(s.precision.Round(x.Mag()))
	})
}
