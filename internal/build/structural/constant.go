package structural

import (
	"context"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Constant returns the network that gives the middle of each output's range. It returns nil if a range is not found to be
// within its tolerance of its middle, or if the formula is affine, since Build makes that exactly and with no neurons.
func (b *Builder) Constant(ctx context.Context, eps []float64) *Candidate {
	r := b.newRangeFinder(ctx, eps)
	d := &draft{plan: &plan{problem: r.problem, ranges: r.ranges}}
	affine := true
	for o, id := range b.problem.Outputs {
		_, parts := r.flatten(id)
		for _, part := range parts {
			affine = affine && r.isInput(part.term)
		}
		span := r.tighten(id, func(proved, seen interval.Interval) bool { return proved.Rad() <= eps[o] || seen.Rad() > eps[o] })
		if !(span.Rad() <= eps[o]) {
			return nil
		}
		d.plan.outputs = append(d.plan.outputs, d.plan.add(&node{kind: functionNode, term: id}))
		d.choices = append(d.choices, choice{used: true})
	}
	d.plan.facts = r.facts
	if affine || b.layOut(ctx, d) != nil {
		return nil
	}
	c, _ := b.emit(d) // a constant that overflows is just no candidate
	return c
}
