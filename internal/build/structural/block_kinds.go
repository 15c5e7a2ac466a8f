package structural

import "github.com/epsnet/epsnet/internal/build/structural/circuit"

// The kinds are tried in order. A slow one comes late, so that it can give up when it cannot beat those before it.
var (
	// foldableKinds serve a piecewise-linear activation, on a whole function or behind folds.
	foldableKinds = []blockKind{
		{name: "piecewise quadratic", build: quadratic},
		{name: "polyline", build: polyline, rank: 1},
	}
	hingedKinds = append([]blockKind{
		{name: "exact polyline", build: exactPolyline, rank: 3, finalBelow: 3},
		{name: "folded", build: folded, rank: 2},
	}, foldableKinds...)
	smoothKinds = []blockKind{
		{name: "line", build: straightLine, finalBelow: 1},
		{name: "fitted layer", build: fittedLayer},
	}
)

// elasticity is about how much cost a block gains when its tolerance falls by a factor of e.
// A stage whose pieces grow as tolerance^(−1/k) gains a k-th of them.
func (m *blockMaker) elasticity(block *circuit.Block) float64 {
	knots := float64(len(block.Stage.Slopes))
	gained := knots / 3 // a piecewise quadratic
	switch {
	case !m.parts.Hinged():
		gained = 0.3 + knots/8 // empirical: a fitted layer converges fast
	case block.Span != nil:
		return m.parts.Cost.Elasticity(knots, (knots+1)/2) // a saw-tooth grows as if its first level took all the new pieces
	case len(block.Squares) == 0:
		gained = (knots + 0.5) / 2 // a polyline
	}
	total := m.parts.Cost.Elasticity(knots, gained)
	for _, square := range block.Squares {
		total += m.elasticity(square.Block)
	}
	return total
}
