package holder

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/jet"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/interval"
)

const (
	normWork  = 2_000_000 // limits the cells of Norm, times the work on each
	normCells = 1024      // times d²: more would hardly tighten the bound
	overlap   = 100       // the cells overlap by one part in so many, so that no kink can hide between two
)

// Norm returns a proved bound on the Hölder norm of every output of a formula, with its box scaled to the unit cube.
// It is +Inf unless the derivatives of order ⌈α⌉ are shown to be bounded.
//
// Let g be a derivative of the highest order in the norm, L bound its own partial derivatives, and V its spread. Over an
// ℓ¹ distance r it changes by at most min(L·r, V) ≤ (L·r)ˢ·V¹⁻ˢ, so its Hölder constant is at most Lˢ·V¹⁻ˢ.
func (t *Target) Norm(ctx context.Context) float64 {
	d, q := len(t.box), t.degree()
	space := jet.NewSpace(d, q+1)
	cells := min(normWork/float64(len(t.problem.Graph.Nodes)*len(space.Indices)*(q+2)), float64(normCells*d*d))
	g := t.Grid(max(int(math.Pow(cells, 1/float64(d))), 1))
	outer, _ := enclose.Box(t.problem)

	ranges := make([][]interval.Interval, t.outputs)
	for number := range g.count(g.Cells) {
		cell := make([]interval.Interval, d)
		for j, i := range g.digits(number, g.Cells) {
			cell[j] = interval.Interval{Lo: g.knot(j, i), Hi: g.knot(j, i+1)}.Widen(t.box[j].Width() / float64(overlap*g.Cells))
			cell[j] = cell[j].Intersect(outer[j])
			if i == 0 {
				cell[j].Lo = outer[j].Lo
			}
			if i == g.Cells-1 {
				cell[j].Hi = outer[j].Hi
			}
		}
		for o, j := range space.Of(t.problem, cell) {
			if j.Order <= q || ctx.Err() != nil {
				return math.Inf(1)
			}
			if number == 0 {
				ranges[o] = slices.Clone(j.C)
			}
			for k, c := range j.C {
				ranges[o][k] = ranges[o][k].Hull(c)
			}
		}
	}

	worst, s := 0.0, interval.Point(t.alpha).Shift(-float64(q))
	for _, derivatives := range ranges {
		for k, m := range space.Indices {
			derivatives[k] = derivatives[k].Mul(factorial(m))
			for j, power := range m {
				derivatives[k] = derivatives[k].Mul(interval.Point(outer[j].Width()).PowInt(power))
			}
		}
		norm := 0.0
		for k, m := range t.indices {
			norm = interval.AddUp(norm, derivatives[k].Mag())
			if jet.Degree(m) < q {
				continue
			}
			slope := 0.0
			for next, n := range space.Indices {
				if jet.Degree(n) > q && slices.EqualFunc(m, n, func(a, b int) bool { return a <= b }) {
					slope = max(slope, derivatives[next].Mag())
				}
			}
			if spread := derivatives[k].Width(); slope > 0 && spread > 0 {
				norm = interval.AddUp(norm, interval.Point(slope).Div(interval.Point(spread)).Pow(s).Scale(spread).Hi)
			}
		}
		worst = max(worst, norm)
	}
	return worst
}
