package direct

import (
	"errors"
	"math"
	"math/bits"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A grid has a weight for each vertex. The weights are at least 0 and sum to 1. Each axis, and the grid's value, is the weighted
// mean of what the vertices hold.
//
// On each axis, binaries spell the Gray code of one piece (Vielma and Nemhauser, 2011). For each bit, the knots at which every
// adjoining piece has a 1 get no weight unless the binary is 1, and likewise for 0. Neighbouring codes differ in one bit, so a knot
// keeps its weight only if the binaries spell a piece that it ends. All the weight thus lies on the corners of one cell, and cell.go
// bounds the error there.
//
// The first and last knots of an axis enclose its span. So any values of the axes lie in some cell, and are a mean of its corners.

// axis is an axis as it is written: its sum of columns equals the weighted mean of the knots.
type axis struct {
	sum
	knots  []float64
	stride int // between the numbers of neighbouring vertices
}

func (a axis) knotOf(vertex int) int { return vertex / a.stride % len(a.knots) }

func (w *writer) addGrid(id formula.ID, g *mip.Grid) (form, error) {
	axes, err := w.axesOf(id, g)
	if err != nil {
		return form{}, err
	}
	base, unit, heights := normalise(g.Values)
	values := make([]interval.Interval, len(heights))
	for v, height := range heights {
		values[v] = interval.Point(height).Scale(unit).Shift(base)
	}
	excess, err := w.boundCells(id, g, axes, values)
	if err != nil {
		return form{}, err
	}
	w.parts++
	weights := make([]int, len(heights))
	for v := range weights {
		weights[v] = w.column(w.name("weight", v), unitRange, false)
	}
	w.equal(w.name("weights"), 1, weighted(weights, func(int) float64 { return 1 })...)
	for k, a := range axes {
		mean := weighted(weights, func(v int) float64 { return -a.knots[a.knotOf(v)] })
		w.equal(w.name("axis", k), 0, slices.Concat(a.terms, mean)...)
		w.choosePiece(k, a, weights)
	}
	height := w.column(w.name("height"), interval.Interval{Lo: slices.Min(heights), Hi: slices.Max(heights)}, false)
	w.equal(w.name("value"), 0, append(weighted(weights, func(v int) float64 { return heights[v] }), times(-1, height))...)
	f := constant(excess.Neg().Shift(base))
	f.addColumn(height, interval.Point(unit))
	return f, nil
}

// axesOf writes the terms of the axes, and moves the knots to where the rows need them.
func (w *writer) axesOf(id formula.ID, g *mip.Grid) ([]axis, error) {
	malformed := errors.New("a grid is malformed")
	if len(g.Axes) == 0 || len(g.Axes) > mip.MaxAxes {
		return nil, malformed
	}
	axes, vertices := make([]axis, len(g.Axes)), 1
	for k, given := range slices.Backward(g.Axes) {
		if given.Term < 0 || given.Term >= id || len(given.Knots) < 2 || len(given.Knots) > mip.MaxVertices {
			return nil, malformed
		}
		s, err := w.sumOf(given.Term)
		if err != nil {
			return nil, err
		}
		knots := make([]float64, len(given.Knots))
		for j, knot := range given.Knots {
			knots[j] = knot - s.offset.Mid()
		}
		knots[0], knots[len(knots)-1] = s.span.Lo, s.span.Hi
		if !allFinite(knots) || !slices.IsSorted(knots) {
			return nil, malformed
		}
		axes[k] = axis{s, knots, vertices}
		vertices *= len(knots)
	}
	if vertices > mip.MaxVertices || vertices != len(g.Values) || !allFinite(g.Values) {
		return nil, malformed
	}
	return axes, nil
}

func allFinite(values []float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool { return !(math.Abs(x) < math.MaxFloat64/4) })
}

// normalise returns heights of about 0 to 1, such that each value is about base + unit·height. It is those that are proved.
func normalise(values []float64) (base, unit float64, heights []float64) {
	const negligible = 1e-8 // solvers drop a coefficient that is much smaller, with a warning
	base = slices.Min(values)
	_, exponent := math.Frexp(slices.Max(values) - base)
	unit, heights = math.Ldexp(1, exponent), make([]float64, len(values))
	for v, value := range values {
		if height := (value - base) / unit; height > negligible {
			heights[v] = height
		}
	}
	return base, unit, heights
}

// weighted returns the terms of Σ coefficient(v)·weights[v] that are not 0.
func weighted(weights []int, coefficient func(vertex int) float64) []mip.Term {
	var terms []mip.Term
	for v, column := range weights {
		if c := coefficient(v); c != 0 {
			terms = append(terms, times(c, column))
		}
	}
	return terms
}

// choosePiece adds the binaries that keep the weights to one piece of axis k.
func (w *writer) choosePiece(k int, a axis, weights []int) {
	lastPiece := len(a.knots) - 2
	for bit := range bits.Len(uint(lastPiece)) {
		codeBit := func(piece int) int { return (piece ^ piece>>1) >> bit & 1 }
		needing := func(wanted int) []mip.Term {
			return weighted(weights, func(v int) float64 {
				knot := a.knotOf(v)
				if codeBit(max(knot-1, 0)) == wanted && codeBit(min(knot, lastPiece)) == wanted {
					return 1
				}
				return 0
			})
		}
		binary := w.column(w.name("bit", k, bit), unitRange, true)
		w.atMost(w.name("one", k, bit), 0, append(needing(1), times(-1, binary))...)
		w.atMost(w.name("zero", k, bit), 1, append(needing(0), times(1, binary))...)
	}
}
