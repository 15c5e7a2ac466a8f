package direct

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// At a feasible point of a cell, the axes' exact values u and the grid's value y are one weighted mean of the corners' places uᵥ
// and values yᵥ. So for any slope s at all,
//
//	y − s·u ≤ maxᵥ (yᵥ − s·uᵥ),  and hence  y − f(u) ≤ maxᵥ (yᵥ − s·uᵥ) + (s·u − f(u)).
//
// An axis may be a term that is itself written with an error. Its exact value is then its sum of columns plus some δ in its offset,
// which is the mean of the knots plus that same δ. So each place uᵥ is a knot plus the whole offset.
//
// A Taylor model bounds the last bracket on a box of u. The cell is bisected until each box has a slope that brings the bound within
// the tolerance. The same with −y and −f bounds the other side. The choice of slope, in slope.go, affects only how soon that ends.

const (
	// maxBoxes limits the work on one program to some seconds.
	maxBoxes = 1 << 19
	// maxBisections ends the search at a point where the tolerance is not met.
	maxBisections = 120
	// modelOrder is enough, since a cell is so small that its term is nearly a plane.
	modelOrder = 3
)

// corner is a vertex. Its place is an interval because the offsets of the axes are.
type corner struct {
	place []interval.Interval
	value interval.Interval
}

// piece is two knots of an axis, between which the weights may be shared.
type piece [2]int

// piecesOf lists an axis's pieces. A whole column cannot lie between neighbouring whole numbers, so there all the weight is on one
// of the two, and each is a piece by itself.
func (w *writer) piecesOf(a axis) []piece {
	isWhole := w.wholeColumn(a.sum) && a.terms[0].Weight == 1
	var pieces []piece
	for j, knot := range a.knots[:len(a.knots)-1] {
		if isWhole && knot == math.Floor(knot) && knot < a.knots[j+1] && a.knots[j+1] <= interval.AddDown(knot, 1) {
			pieces = append(pieces, piece{j, j}, piece{j + 1, j + 1})
		} else {
			pieces = append(pieces, piece{j, j + 1})
		}
	}
	return slices.Compact(pieces)
}

// cellSearch bounds the cells of one grid.
type cellSearch struct {
	*writer
	term      *enclose.Program
	arena     *taylor.Arena
	tolerance float64

	corners []corner // bit k of a corner's number says which end of axis k it is at
	sides   []interval.Interval
	facets  [2]*facets // for each of signs
	reached [2]float64 // the greatest bound accepted for each
}

// signs turn each side of the error into an upper bound.
var signs = [2]float64{1, -1}

// boundCells encloses the grid's value less the term's, at every feasible point.
func (w *writer) boundCells(id formula.ID, g *mip.Grid, axes []axis, values []interval.Interval) (interval.Interval, error) {
	variables, pieces, cells := make([]formula.ID, len(axes)), make([][]piece, len(axes)), 1
	for k, a := range axes {
		variables[k], pieces[k] = g.Axes[k].Term, w.piecesOf(a)
		cells *= len(pieces[k])
	}
	term, err := enclose.NewProgram(w.graph, []formula.ID{id}, variables)
	if err != nil {
		return interval.Interval{}, err
	}
	c := &cellSearch{writer: w, term: term, arena: taylor.NewArena(taylor.SpaceOf(len(axes), modelOrder)), tolerance: g.Tolerance}
	cell := make([]piece, len(axes))
	for number := range cells {
		for k := range axes {
			cell[k] = pieces[k][number%len(pieces[k])]
			number /= len(pieces[k])
		}
		c.enter(axes, cell, values)
		if err := w.ctx.Err(); err != nil {
			return interval.Interval{}, err
		} else if !c.bound(c.sides, [2]bool{}, 0) {
			return interval.Interval{}, ErrUnproved
		}
	}
	return interval.Interval{Lo: -c.reached[1], Hi: c.reached[0]}, nil
}

// enter makes a cell the present one.
func (c *cellSearch) enter(axes []axis, cell []piece, values []interval.Interval) {
	c.corners = make([]corner, 1<<len(axes))
	c.sides = slices.Repeat([]interval.Interval{interval.EmptyHull}, len(axes))
	for number := range c.corners {
		place, vertex := make([]interval.Interval, len(axes)), 0
		for k, a := range axes {
			knot := cell[k][number>>k&1]
			place[k] = a.offset.Shift(a.knots[knot])
			c.sides[k] = c.sides[k].Hull(place[k])
			vertex += knot * a.stride
		}
		c.corners[number] = corner{place, values[vertex]}
	}
	for side, sign := range signs {
		c.facets[side] = facetsOf(c.corners, sign)
	}
}

// bound reports whether both sides of the error are within the tolerance on a box. Those that are done need no more work.
func (c *cellSearch) bound(box []interval.Interval, done [2]bool, depth int) bool {
	c.boxesLeft--
	if c.boxesLeft < 0 || depth > maxBisections {
		return false
	}
	models := make([]taylor.Model, 1+len(box)) // the term, and then its variables
	c.arena.Reset()
	for k, side := range box {
		models[1+k] = c.arena.Variable(k, side)
	}
	if !c.term.Models(c.arena, models[:1], models[1:]) {
		return false
	}
	for side, sign := range signs {
		if done[side] {
			continue
		}
		excess := c.excess(models, sign, c.facets[side].slopeFor(box, models[0]))
		if excess <= c.tolerance {
			done[side], c.reached[side] = true, max(c.reached[side], excess)
		}
	}
	if done[0] && done[1] {
		return true
	}
	variable, at := enclose.Split(box, c.sides, -1)
	if variable < 0 {
		return false
	}
	below, above := enclose.Halves(box, variable, at)
	return c.bound(below, done, depth+1) && c.bound(above, done, depth+1)
}

// excess bounds sign·(y − f(u)) from above.
func (c *cellSearch) excess(models []taylor.Model, sign float64, slope vector) float64 {
	weights := []interval.Interval{interval.Point(-sign)}
	for _, s := range slope[:len(c.sides)] {
		weights = append(weights, interval.Point(s))
	}
	highest := math.Inf(-1)
	for _, corner := range c.corners {
		height := corner.value.Scale(sign)
		for k, place := range corner.place {
			height = height.Sub(place.Mul(weights[1+k]))
		}
		highest = max(highest, height.Hi)
	}
	return c.arena.Combine(interval.Point(highest), weights, models).Range.Hi
}
