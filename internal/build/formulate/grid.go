package formulate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
)

// axesOf returns the fewest linear terms of which a term is a function: its inputs, or the sums of them that it reads.
func (p *planner) axesOf(id formula.ID) []formula.ID {
	var inputs, sums []formula.ID
	nonlinear := map[formula.ID]bool{}
	for _, term := range p.graph.Cone([]formula.ID{id}, nil) {
		node := p.graph.Nodes[term]
		switch {
		case p.isInput(term):
			inputs = append(inputs, term)
		case node.Constant:
		case !p.graph.IsLinear(term) || slices.ContainsFunc(node.Args, func(arg formula.ID) bool { return nonlinear[arg] }):
			nonlinear[term] = true
			for _, arg := range node.Args {
				if !nonlinear[arg] && !p.graph.IsConstant(arg) && !slices.Contains(sums, arg) {
					sums = append(sums, arg)
				}
			}
		}
	}
	if len(sums) < len(inputs) {
		return sums
	}
	return inputs
}

// grid returns a grid for a term, with few binaries and then few vertices, or nil if it would need too many.
//
// It doubles the pieces of whichever axis helps most until the error is small enough. Then it drops the pieces that are not
// needed, and moves binaries between the axes while that saves vertices.
func (p *planner) grid(id formula.ID, tolerance float64, mostVertices int) *mip.Grid {
	axes := p.axesOf(id)
	if len(axes) > mip.MaxAxes || mostVertices < 1<<len(axes) {
		return nil
	}
	s := &sampler{planner: p, term: p.graph.Evaluator([]formula.ID{id}, axes)}
	var knots [][]float64
	for _, axis := range axes {
		span := p.span(axis)
		knots = append(knots, []float64{span.Lo, span.Hi})
		s.whole = append(s.whole, p.isInput(axis) && p.Whole[axis])
	}
	aim := p.Aim * tolerance
	m := s.measure(knots)
	for m != nil && m.worst > aim {
		if len(m.values) > mostVertices {
			return nil
		}
		m = s.doubled(m)
	}
	if m == nil {
		return nil
	}
	if m = s.traded(s.thinned(m, aim), aim); len(m.values) > mostVertices {
		return nil
	}
	grid := &mip.Grid{Values: m.values, Tolerance: tolerance}
	for k, axis := range axes {
		grid.Axes = append(grid.Axes, mip.Axis{Term: axis, Knots: m.knots[k]})
	}
	return grid
}

// doubled returns the best mesh with twice the pieces on one axis. The mean error counts too, as the worst may stay where it is.
func (s *sampler) doubled(m *mesh) *mesh {
	var best *mesh
	for k := range m.knots {
		if s.isExact(k, m.knots[k]) {
			continue
		}
		finer := s.resized(m, k, 1<<bits.Len(uint(m.pieces(k))))
		if finer != nil && finer.pieces(k) > m.pieces(k) && (best == nil || finer.worst*finer.mean < best.worst*best.mean) {
			best = finer
		}
	}
	return best
}

// traded halves one axis and doubles another, for as long as that makes the mesh smaller.
func (s *sampler) traded(m *mesh, aim float64) *mesh {
	for from := range m.knots {
		for to := range m.knots {
			if from == to || m.pieces(from) < 2 || s.isExact(from, m.knots[from]) || s.isExact(to, m.knots[to]) {
				continue
			}
			other := s.resized(m, from, 1<<(m.bits(from)-1))
			if other != nil {
				other = s.resized(other, to, 1<<m.bits(to))
			}
			if other != nil && other.worst > aim {
				other = s.resized(other, to, 2<<m.bits(to))
			}
			if other == nil || other.worst > aim {
				continue
			}
			if other = s.thinned(other, aim); other.size() < m.size() {
				return s.traded(other, aim)
			}
		}
	}
	return m
}

// thinned returns a mesh with as few pieces as still meet the aim.
func (s *sampler) thinned(m *mesh, aim float64) *mesh {
	const finestCut = 16 // a smaller share of an axis's pieces is not worth the search
	meets := func(k, pieces int) bool {
		coarser := s.resized(m, k, pieces)
		if coarser == nil || coarser.worst > aim || coarser.pieces(k) >= m.pieces(k) {
			return false
		}
		m = coarser
		return true
	}
	for divisor := 2; divisor <= finestCut; divisor *= 2 {
		for k := range m.knots {
			for m.pieces(k) >= divisor && meets(k, m.pieces(k)-m.pieces(k)/divisor) {
			}
		}
	}
	return m
}

// resized returns a mesh with so many pieces on axis k, and with the knots of every axis moved to even out the error.
func (s *sampler) resized(m *mesh, k, pieces int) *mesh {
	const rounds = 4
	var best *mesh
	for range rounds {
		knots := make([][]float64, len(m.knots))
		for axis := range knots {
			count := m.pieces(axis)
			if axis == k {
				count = pieces
			}
			knots[axis] = s.spread(m, axis, count)
		}
		if m = s.measure(knots); m == nil {
			break
		}
		if best == nil || m.worst < best.worst {
			best = m
		}
	}
	return best
}

// spread places the knots of an axis so that each piece should have the same error.
func (s *sampler) spread(m *mesh, k, pieces int) []float64 {
	const (
		// The error grows with a piece's width or with its square. This power suits both.
		damping = 0.6
		// A piece with no error is taken to have this share of the worst, so that it does not swallow its neighbours.
		leastError = 0.01
	)
	old := m.knots[k]
	lo, hi := old[0], old[len(old)-1]
	if s.isExact(k, old) && pieces >= m.pieces(k) {
		return old
	}
	mass := make([]float64, len(old)) // up to each old knot
	for j := range m.pieces(k) {
		mass[j+1] = mass[j] + math.Pow(max(m.errors[k][j]/max(m.worst, math.SmallestNonzeroFloat64), leastError), damping)
	}
	knots := []float64{lo}
	for j, piece := 1, 0; j < pieces; j++ {
		wanted := mass[len(mass)-1] * float64(j) / float64(pieces)
		for mass[piece+1] < wanted {
			piece++
		}
		knot := old[piece] + (old[piece+1]-old[piece])*(wanted-mass[piece])/(mass[piece+1]-mass[piece])
		if math.Abs(knot) < 1e-8*(hi-lo) {
			knot = 0 // solvers warn of so small a coefficient
		}
		if s.whole[k] {
			knot = max(min(math.Round(knot), hi-float64(pieces-j)), knots[len(knots)-1]+1)
		}
		if knot > knots[len(knots)-1] && knot < hi {
			knots = append(knots, knot)
		}
	}
	return append(knots, hi)
}
