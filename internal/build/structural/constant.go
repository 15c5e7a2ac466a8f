package structural

import (
	"context"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Constant returns the network that gives the middle of each output's range. It returns nil if a range is not found to be
// within its tolerance of its middle, or if the formula is affine, since Build makes that exactly and with no neurons.
func (b *Builder) Constant(ctx context.Context, eps []float64) *Candidate {
	p := b.emptyPlan(ctx, fused, slices.Min(eps)/100)
	var choices []choice
	affine := true
	for o, id := range b.problem.Outputs {
		_, parts := p.flatten(id)
		for _, part := range parts {
			affine = affine && int(part.term) < len(b.problem.Box)
		}
		span := p.tighten(id, func(proved, seen interval.Interval) bool { return proved.Rad() <= eps[o] || seen.Rad() > eps[o] })
		if !(span.Rad() <= eps[o]) {
			return nil
		}
		p.outputs = append(p.outputs, p.add(&node{kind: functionNode, term: id}))
		choices = append(choices, choice{used: true})
	}
	if affine {
		return nil
	}
	c, _ := b.emit(b.assemble(p, choices)) // a constant that overflows is just no candidate
	return c
}
