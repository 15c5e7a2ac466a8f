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
		{name: "conic", build: conic},
		{name: "hyperbola", build: hyperbola},
		{name: "folded", build: folded, rank: 2},
	}, foldableKinds...)
	smoothKinds = []blockKind{
		{name: "line", build: straightLine, finalBelow: 1},
		{name: "fitted layer", build: fittedLayer},
	}
)

// perspectiveKinds serve the function of a ratio. The perspective is at most size times the bound on its scale.
func perspectiveKinds(size float64) []blockKind {
	conic := func(r blockRequest) *circuit.Block { return conicUpTo(r, size) }
	foldedOnce := func(r blockRequest) *circuit.Block {
		if block := folded(r); block != nil && len(block.FoldProofs) == 0 { // proofs fold by fold know no scale
			return block
		}
		return nil
	}
	own := []blockKind{{name: "conic", build: conic}, {name: "hyperbola", build: hyperbola}, {name: "folded", build: foldedOnce}}
	return append(own, foldableKinds...)
}

// scaleCarriers is the carriers that each further layer of a perspective takes for its scale.
const scaleCarriers = 1

// blockFor returns the cheapest block that is within the tolerance of a node's function, or nil.
func (m *blockMaker) blockFor(p *plan, n *node, tolerance float64, room *circuit.Table, limits circuit.Limits) *circuit.Block {
	limits.InPerspective = n.kind == perspectiveNode
	switch f := n.function; {
	case n.isSquare:
		return m.parts.Square(f.span, tolerance, limits)
	case n.kind == perspectiveNode:
		block, known := f.built.find(tolerance, nil, limits)
		if !known {
			kinds := perspectiveKinds(p.ranges.Of(n.term).Mag() / p.scaleOf(n).Hi)
			block = blockRequest{blockMaker: m, function: f, tolerance: tolerance, limits: limits}.cheapest(kinds)
			if block != nil {
				f.built = append(f.built, attempt{tolerance, nil, limits, block})
			}
		}
		return block
	}
	return m.block(n.function, tolerance, room, limits)
}

// elasticity is about how much cost a block gains when its tolerance falls by a factor of e.
// A stage whose pieces grow as tolerance^(−1/k) gains a k-th of them.
func (m *blockMaker) elasticity(block *circuit.Block) float64 {
	const (
		conicElasticity       = 1.8  // five neurons for each fourfold of the pieces, which grow as tolerance^(−1/2)
		perspectiveElasticity = 1.25 // for the carriers of the scale
	)
	knots := float64(len(block.Stage.Slopes))
	gained := knots / 3 // a piecewise quadratic
	switch {
	case !m.parts.Hinged():
		gained = 0.3 + knots/8 // empirical: a fitted layer converges fast
	case block.Tail != nil && knots == 0:
		return m.elasticity(block.Tail.Block) * perspectiveElasticity
	case block.Tail != nil:
		return m.parts.Cost.Elasticity(knots, conicElasticity)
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
