package structural

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A quadratic over a linear function, such as 1/t or t/(K+t), is a line plus a multiple of 1/w, for some w = ±(t − pole) > 0.
// And 1/w = 1²/w is the perspective of the square, so a saw-tooth computes it, with neurons that grow as the logarithm of the tolerance.

// hyperbola returns a block for a function of that form.
//
// With the second divided difference D(t) = f[lo, t, hi], such a function has 1/D(t) = (lo − pole)(hi − pole)(t − pole)/residue.
// That is linear in t, so two values of it give the pole and the residue.
func hyperbola(r blockRequest) *circuit.Block {
	const (
		proofShare = 0.02 // of the tolerance, for the pole's inaccuracy and the proof
		farthest   = 1e3  // widths; beyond it the function is all but a parabola, and its parts would have to cancel
	)
	lo, hi := r.span.Lo, r.span.Hi
	ends := chord(point{lo, r.at(lo)}, point{hi, r.at(hi)})
	flatness := func(t float64) float64 { return (t - lo) * (t - hi) / (r.at(t) - ends.at(t)) }
	near, far := lo+(hi-lo)/4, hi-(hi-lo)/4
	inverse := chord(point{near, flatness(near)}, point{far, flatness(far)})
	pole := near - inverse.through.y/inverse.slope
	if r.span.Contains(pole) || !(math.Abs(pole-lo) < farthest*(hi-lo)) {
		return nil
	}
	residue := (lo - pole) * (hi - pole) / inverse.slope
	rest := func(t float64) point { return point{t, r.at(t) - residue/(t-pole)} }
	line := chord(rest(lo), rest(hi))
	for _, share := range irregularShares {
		if t := lo + share*(hi-lo); !(math.Abs(rest(t).y-line.at(t)) < proofShare*r.tolerance/4) {
			return nil
		}
	}
	if math.Abs(line.slope)*r.span.Mag() < proofShare*r.tolerance/4 {
		line.slope = 0 // which saves a carrier
	}

	const margin = 1e-9 // keeps the ratio inside its sector, whatever the rounding
	side := math.Copysign(1, lo-pole)
	w := r.span.Shift(-pole).Scale(side)
	ratio := w.Recip().Mul(interval.One.Widen(margin))
	limits := r.limits
	limits.LayerCarriers += scaleCarriers
	errorScale := r.overRoom(w.Hi, func(cell interval.Interval) float64 { return cell.Shift(-pole).Mag() })
	square := r.parts.Square(ratio, (1-proofShare)*r.tolerance/(math.Abs(residue)*errorScale), limits)
	if square == nil {
		return nil
	}
	return &circuit.Block{
		Stage: circuit.Stage{Curves: []circuit.Curve{
			{Offset: 1, Range: interval.One}, {Linear: side, Offset: -side * pole, Range: w, Lipschitz: 1},
		}},
		Tilt: line.slope, Room: r.room, Error: proofShare * r.tolerance, Cells: proofCells(0, len(r.resolve(r.tolerance).points)),
		Tail: &circuit.Tail{
			Block: square, Term: squareOver, Offset: line.at(0), Weight: side * residue, Carriers: square.Depth() - 1,
			Ratio: ratio, Scale: w.Hi, Relief: w.Hi / errorScale,
		},
	}
}

// squareOver returns s²/w.
func squareOver(g *formula.Graph, s, w formula.ID) formula.ID {
	return g.Apply(formula.Div, g.Power(s, big.NewRat(2, 1)), w)
}
