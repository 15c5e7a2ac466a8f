package formulate

import (
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// mesh is a grid with its sampled errors.
type mesh struct {
	knots       [][]float64
	values      []float64
	errors      [][]float64 // the worst in each piece of each axis
	worst, mean float64     // over the cells
}

func (m *mesh) pieces(axis int) int { return len(m.knots[axis]) - 1 }

// bits counts the binaries that pick a piece of an axis.
func (m *mesh) bits(axis int) int { return bits.Len(uint(m.pieces(axis) - 1)) }

// size weighs a mesh for a solver, to which a binary is as much as a quarter more vertices.
func (m *mesh) size() float64 {
	size := float64(len(m.values))
	for axis := range m.knots {
		size *= math.Pow(1.25, float64(m.bits(axis)))
	}
	return size
}

// sampler measures meshes for one term.
type sampler struct {
	*planner
	term  *formula.Evaluator
	whole []bool // for each axis
}

// isExact reports whether every value that an axis can take is a knot.
func (s *sampler) isExact(axis int, knots []float64) bool {
	return s.whole[axis] && knots[len(knots)-1]-knots[0] <= float64(len(knots)-1)
}

// probe is a feasible point on the segment between two vertices. For a quadratic term, the error is about greatest at one of those.
type probe struct {
	from, to int
	share    float64 // of the way
	truth    float64
}

// cell is one piece of each axis, or one knot of an exact axis.
type cell struct {
	first   [mip.MaxAxes]int // the knots of its lowest corner
	corners []int
	probes  []probe
}

// shares holds the places of the probes on a segment, for each number of axes. More axes have more segments, and get fewer.
var shares = [mip.MaxAxes + 1][]float64{1: {0.05, 0.15, 0.25, 0.375, 0.5, 0.625, 0.75, 0.85, 0.95}, 2: {0.25, 0.5, 0.75}, 3: {0.5}}

// measure returns the mesh on some knots, or nil if the term is not finite there or the work has run out.
func (s *sampler) measure(knots [][]float64) *mesh {
	vertices := 1
	for _, axis := range knots {
		vertices *= len(axis)
	}
	if vertices > 2*mip.MaxVertices || s.samplesLeft < 0 || s.ctx.Err() != nil {
		return nil
	}
	m := &mesh{knots: knots, values: make([]float64, vertices)}
	places, indices := make([][mip.MaxAxes]float64, vertices), make([][mip.MaxAxes]int, vertices)
	for v := range vertices {
		rest := v
		for k, axis := range slices.Backward(knots) {
			indices[v][k], places[v][k] = rest%len(axis), axis[rest%len(axis)]
			rest /= len(axis)
		}
		m.values[v] = s.term.First(places[v][:len(knots)]...)
	}
	var cells []cell
	for v := range vertices {
		if corners := s.cornersFrom(v, indices[v], knots); corners != nil {
			cells = append(cells, cell{indices[v], corners, s.probesOf(corners, places, len(knots))})
		}
	}
	m.record(cells, m.centre(cells))
	if math.IsNaN(m.mean) || math.IsInf(m.mean, 0) {
		return nil
	}
	return m
}

// cornersFrom returns the vertices of the cell whose lowest corner is v, or nil if there is none.
func (s *sampler) cornersFrom(v int, index [mip.MaxAxes]int, knots [][]float64) []int {
	corners, stride := []int{v}, 1
	for k, axis := range slices.Backward(knots) {
		isLast := index[k] == len(axis)-1
		switch {
		case s.isExact(k, axis):
		case isLast:
			return nil
		default:
			for _, corner := range corners {
				corners = append(corners, corner+stride)
			}
		}
		stride *= len(axis)
	}
	return corners
}

func (s *sampler) probesOf(corners []int, places [][mip.MaxAxes]float64, axes int) []probe {
	probes := make([]probe, 0, len(corners)*(len(corners)-1)/2*len(shares[axes]))
	point := make([]float64, axes)
	for i, from := range corners {
		for _, to := range corners[:i] {
			for _, share := range shares[axes] {
				for k := range point {
					point[k] = places[from][k] + share*(places[to][k]-places[from][k])
				}
				probes = append(probes, probe{from, to, share, s.term.First(point...)})
			}
		}
	}
	s.samplesLeft -= len(probes) + 1
	return probes
}

// centre moves the values off the term, so that the errors around each vertex reach as far up as down. It returns each cell's error.
func (m *mesh) centre(cells []cell) []float64 {
	const rounds = 3
	truths, errors := slices.Clone(m.values), make([]float64, len(cells))
	for round := 0; ; round++ {
		around := make([]interval.Interval, len(truths))
		for v := range around {
			around[v] = interval.EmptyHull
		}
		for i, c := range cells {
			span := m.errorsOf(c, truths)
			errors[i] = max(span.Hi, -span.Lo)
			for _, v := range c.corners {
				around[v] = around[v].Hull(span)
			}
		}
		if round == rounds {
			return errors
		}
		for v, span := range around {
			m.values[v] -= (span.Lo + span.Hi) / 2
		}
	}
}

// errorsOf returns the least and greatest errors that are seen in a cell.
func (m *mesh) errorsOf(c cell, truths []float64) interval.Interval {
	span := interval.EmptyHull
	see := func(err float64) { span.Lo, span.Hi = min(span.Lo, err), max(span.Hi, err) }
	for _, v := range c.corners {
		see(m.values[v] - truths[v])
	}
	for _, p := range c.probes {
		see(m.values[p.from] + p.share*(m.values[p.to]-m.values[p.from]) - p.truth)
	}
	return span
}

func (m *mesh) record(cells []cell, errors []float64) {
	for _, axis := range m.knots {
		m.errors = append(m.errors, make([]float64, len(axis)))
	}
	for i, c := range cells {
		m.worst = max(m.worst, errors[i])
		m.mean += errors[i] / float64(len(cells))
		for k, slabs := range m.errors {
			slabs[c.first[k]] = max(slabs[c.first[k]], errors[i])
		}
	}
}
