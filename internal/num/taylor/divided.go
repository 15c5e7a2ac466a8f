package taylor

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// The divided difference of f at some knots z₁, …, zₙ is a function of t:
//
//	f[t] = f(t),   f[z₁, …, zₙ, t] = (f[z₁, …, zₙ₋₁, t] − f[z₁, …, zₙ₋₁, zₙ])/(t − zₙ),
//
// with its limit where t is a knot. So sin[0, t] is sin(t)/t, and cos[0, 0, t] is (cos t − 1)/t². If f is smooth at the knots, this is
// as smooth as f is, and the order of the knots does not matter. Three facts enclose its Taylor coefficients:
//
//  1. Away from the knots, the definition can be applied to series.
//  2. Coefficient i at t is f[z₁, …, zₙ, t, …, t], with t taken i+1 times. That is a mean of f's coefficient n+i, over the
//     hull of t and the knots (Hermite and Genocchi). At a single knot z, taken n times, it is f's coefficient n+i at z.
//  3. Near a knot z that is taken k times, let g be the divided difference at the other knots. Fact 2, applied to g, gives the
//     coefficients at z and over the hull of z and t. Taylor's theorem about z then gives those at t, with no cancellation.

// Knot is a point that is taken some number of times.
type Knot struct {
	At    interval.Interval
	Times int
}

// Divided is a divided difference of a function.
type Divided struct {
	f      Function
	order  int // the number of knots, with their repeats
	hull   interval.Interval
	all    newtonForm
	nearby []knotExpansion
}

// newtonForm holds the knots z₁, …, zₙ, with their repeats, and f[z₁], f[z₁, z₂], …, f[z₁, …, zₙ].
type newtonForm struct{ knots, values []interval.Interval }

// knotExpansion is what fact 3 needs at one knot.
type knotExpansion struct {
	Knot
	others newtonForm
	at     Series  // of g, at the knot
	reach  float64 // within this distance, that series is more accurate in floats than the definition
}

// NewDivided returns the divided difference at some knots, which must differ. It returns nil unless f is seen to be smooth at each.
func NewDivided(f Function, knots []Knot) *Divided {
	d := &Divided{f: f, hull: interval.EmptyHull}
	for _, knot := range knots {
		if f.Series(knot.At, MaxTerms).N < MaxTerms || knot.Times < 1 || knot.Times > MaxTerms-2 {
			return nil
		}
		d.order, d.hull = d.order+knot.Times, d.hull.Hull(knot.At)
	}
	d.all = newNewtonForm(f, knots)
	for k, knot := range knots {
		near := knotExpansion{Knot: knot, others: newNewtonForm(f, slices.Concat(knots[:k], knots[k+1:]))}
		near.at = near.others.series(f, knot.At, MaxTerms)
		if near.at.N < MaxTerms {
			return nil
		}
		near.reach = near.findReach()
		d.nearby = append(d.nearby, near)
	}
	return d
}

// newNewtonForm fills the usual table of differences. That of j+1 equal knots is f's coefficient j there.
func newNewtonForm(f Function, knots []Knot) (form newtonForm) {
	var which []int
	var series []Series
	var column []interval.Interval
	for k, knot := range knots {
		series = append(series, f.Series(knot.At, MaxTerms))
		for range knot.Times {
			which, form.knots, column = append(which, k), append(form.knots, knot.At), append(column, series[k].C[0])
		}
	}
	for j := 1; j <= len(which); j++ {
		form.values = append(form.values, column[0])
		for i := range len(which) - j {
			if which[i] == which[i+j] {
				column[i] = series[which[i]].C[j]
			} else {
				column[i] = over(column[i+1].Sub(column[i]), form.knots[i+j].Sub(form.knots[i]))
			}
		}
	}
	return form
}

// over encloses x/y, or returns all reals if y may be 0.
func over(x, y interval.Interval) interval.Interval {
	if !(y.Mig() > 0) {
		return interval.Entire()
	}
	return x.Div(y)
}

// series is fact 1. If s = (t − z)·q, then coefficient i of s is (t − z)·qᵢ + qᵢ₋₁.
func (form newtonForm) series(f Function, x interval.Interval, n int) Series {
	s := f.Series(x, n)
	for j, knot := range form.knots {
		gap, before := x.Sub(knot), form.values[j]
		for i := range s.N {
			s.C[i] = over(s.C[i].Sub(before), gap)
			before = s.C[i]
		}
	}
	return s.finitePart()
}

// drop returns a series without its first k terms.
func (s Series) drop(k int) Series {
	if s.N <= k {
		return Constant(interval.Entire(), 1)
	}
	rest := Series{N: s.N - k}
	copy(rest.C[:], s.C[k:s.N])
	return rest
}

// meet returns what two series of one function say together.
func (s Series) meet(t Series) Series {
	if s.N < t.N {
		s, t = t, s
	}
	for i := range t.N {
		s.C[i] = s.C[i].Intersect(t.C[i])
	}
	return s
}

// series is fact 3. The last coefficient is taken over the hull, as Lagrange's remainder, and Horner's rule moves the centre to x.
func (near *knotExpansion) series(f Function, x interval.Interval, n int) Series {
	wide := near.others.series(f, x.Hull(near.At), MaxTerms).drop(near.Times)
	s, last, gap := near.at.drop(near.Times), wide.N-1, x.Sub(near.At)
	s.N, s.C[last] = min(wide.N, n), wide.C[last]
	for i := range s.N {
		for j := last - 1; j >= i; j-- {
			s.C[j] = s.C[j].Add(s.C[j+1].Mul(gap))
		}
	}
	return s.meet(wide)
}

func (d *Divided) nearest(t float64) *knotExpansion {
	best := &d.nearby[0]
	for k := range d.nearby {
		if math.Abs(d.nearby[k].At.Lo-t) < math.Abs(best.At.Lo-t) {
			best = &d.nearby[k]
		}
	}
	return best
}

// Series implements Function.
func (d *Divided) Series(x interval.Interval, n int) Series {
	s := d.all.series(d.f, x, n).meet(d.nearest(x.Mid()).series(d.f, x, n))
	if len(d.nearby) > 1 {
		s = s.meet(d.f.Series(x.Hull(d.hull), min(n+d.order, MaxTerms)).drop(d.order))
	}
	s.N = min(s.N, n)
	return s.finitePart()
}

// Enclose implements Function.
func (d *Divided) Enclose(x interval.Interval) interval.Interval {
	const halvings = 6 // enough to part the knots from one another, and from the edge of f's domain
	return d.enclose(x, halvings)
}

func (d *Divided) enclose(x interval.Interval, halvings int) interval.Interval {
	if x.Lo == x.Hi || !x.IsFinite() {
		return d.Series(x, 1).C[0]
	}
	switch s := d.Series(x, 2); {
	case s.N == 2 && s.C[1].Mig() > 0: // it is monotone
		return s.C[0].Intersect(d.Enclose(interval.Point(x.Lo)).Hull(d.Enclose(interval.Point(x.Hi))))
	case s.C[0].IsFinite() || halvings == 0:
		return s.C[0]
	}
	below, above := interval.Interval{Lo: x.Lo, Hi: x.Mid()}, interval.Interval{Lo: x.Mid(), Hi: x.Hi}
	return d.enclose(below, halvings-1).Hull(d.enclose(above, halvings-1))
}

// Value returns the divided difference at t in plain floating point, given f(t). It proves nothing.
func (d *Divided) Value(t, ft float64) float64 {
	near := d.nearest(t)
	if gap := t - near.At.Mid(); math.Abs(gap) <= near.reach {
		sum := 0.0
		for _, c := range slices.Backward(near.at.C[near.Times:]) {
			sum = float64(sum*gap) + c.Mid()
		}
		return sum
	}
	for j, knot := range d.all.knots {
		ft = (ft - d.all.values[j].Mid()) / (t - knot.Mid())
	}
	return ft
}

// findReach returns about the distance at which the series' last two terms are as large as the rounding of its first ones.
func (near *knotExpansion) findReach() float64 {
	const shrink = 0.875
	size := func(from, to int, gap float64) (sum float64) {
		for i := to; i >= from; i-- {
			sum = float64(sum*gap) + near.at.C[i].Mag()
		}
		for range from {
			sum *= gap
		}
		return sum
	}
	reach := 1 + near.At.Mag()
	for reach > 0x1p-1000 && !(size(MaxTerms-2, MaxTerms-1, reach) <= unitRoundoff*size(0, near.Times, reach)) {
		reach *= shrink
	}
	return reach
}
