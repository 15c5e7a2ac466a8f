package piecewise

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// The neurons of a perspective have the sums a·s + b·w, for two values s and w ≥ 0. They bend on rays from the point s = w = 0,
// so together they are a fan. The witness says which neurons those are, and each one's a and b. Nothing of that is believed:
// each sum's distance from a·s + b·w is bounded, and so is the sector that holds (s, w). If either fails, there is no fan.

// addFans gives values to the neurons of a layer that form fans.
func (r *reader) addFans(l *layer) {
	f := l.activation.Hinges()
	if !r.shares || r.Witness == nil || f == nil || !slices.Equal(f.Knots, []float64{0}) || !f.Offset.IsZero() {
		return // only an activation of degree 1 keeps a perspective
	}
	for _, hint := range r.Witness.Groups {
		n := len(hint.Slopes)
		if hint.Perspective != nil && hint.Layer == l.number && n > 1 && len(hint.Biases) == n && hint.First >= 0 && hint.First <= len(l.neurons)-n {
			r.addFan(l, hint)
		}
	}
}

func (r *reader) addFan(l *layer, hint witness.Group) {
	const headroom = 1 + 0x1p-30 // keeps the scale under 1 in spite of rounding
	a, b, last := hint.Slopes, hint.Biases, len(hint.Slopes)-1
	one, other := l.neurons[hint.First], l.neurons[hint.First+last]
	determinant := float64(a[0]*b[last]) - float64(a[last]*b[0])
	s := combine(multiple{b[last] / determinant, one}, multiple{-b[0] / determinant, other})
	w := combine(multiple{-a[last] / determinant, one}, multiple{a[0] / determinant, other})
	top := headroom * r.graph.Range(r.sum(w)).Hi
	w = combine(multiple{1 / top, w})

	var group []reading
	bends := interval.EmptyHull
	for k, neuron := range l.neurons[hint.First:][:len(a)] {
		g := reading{neuron: hint.First + k, slope: a[k], offset: b[k] * top}
		var close bool
		if g.residual, close = r.residual(neuron, multiple{g.slope, s}, multiple{g.offset, w}); !close || g.slope == 0 {
			return
		}
		bends = bends.Hull(g.bend(0))
		if !l.placed[g.neuron] {
			group = append(group, g)
		}
	}
	part := Part{Layer: l.number, Argument: r.sum(s), Scale: new(r.sum(w))}
	span, found := r.sector(&part, bends)
	if !found || len(group) == 0 {
		return
	}
	part.Neuron, part.Knots = group[0].neuron, l.knots(group, span)
	for _, g := range group {
		m := l.member(g, &part)
		m.part = len(r.graph.Parts)
		l.values[g.neuron].member, l.placed[g.neuron] = m, true
	}
	r.graph.Parts = append(r.graph.Parts, part)
}

// sector returns a range that holds a fan's argument over its scale, and sets the range of the scale, which must be at most 1.
// The scale is not negative, since lo·scale ≤ argument ≤ hi·scale and lo < hi.
// Where the scale reaches 0, rounding may put the two just outside any sector, so they are first moved a little way into it.
func (r *reader) sector(p *Part, bends interval.Interval) (span interval.Interval, found bool) {
	const nudge = 0x1p-40
	if r.graph.Range(*p.Scale).Lo < nudge {
		p.Scale.shift(nudge)
		p.Argument.shift(nudge * bends.Mid())
	}
	p.total = r.graph.Range(*p.Scale)
	lo, foundLo := r.edge(p, bends.Lo, -bends.Width())
	hi, foundHi := r.edge(p, bends.Hi, bends.Width())
	return interval.Interval{Lo: lo, Hi: hi}, foundLo && foundHi && lo < hi && p.total.Hi <= 1
}

// shift adds a little to a form, and as much to its drift.
func (f *Form) shift(by float64) {
	moved := f.Constant + by
	f.Constant, f.Drift = moved, interval.AddUp(f.Drift, interval.Point(moved).Shift(-f.Constant).Mag())
}

// edge returns a ratio that the fan's own never passes, going from a bend in the direction of step. It doubles the step until
// it has one, and then bisects for a nearer one.
func (r *reader) edge(p *Part, bend, step float64) (ratio float64, found bool) {
	// A ray much further out than the bends gives coefficients so unequal that HiGHS can return a wrong optimum.
	const doublings, halvings = 4, 12
	argument, scale := p.Argument, *p.Scale
	argument.Drift, scale.Drift = 0, 0 // it is the forms themselves that must stay in the sector
	sign, spare := math.Copysign(1, step), r.spare
	holds := func(ratio float64) bool {
		total := r.newTotal()
		total.addForm(interval.Point(-sign), &argument)
		total.addForm(interval.Point(sign*ratio), &scale)
		margin := total.form()
		r.spare = spare
		return r.graph.Range(margin).Lo >= margin.Drift
	}
	for tries := 0; !holds(bend + step); tries++ {
		if tries == doublings {
			return 0, false
		}
		step *= 2
	}
	ratio = bend + step
	for range halvings {
		if middle := (bend + ratio) / 2; holds(middle) {
			ratio = middle
		} else {
			bend = middle
		}
	}
	return ratio, true
}
