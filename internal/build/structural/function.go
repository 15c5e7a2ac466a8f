package structural

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// function is a term as a function of one other term. Terms of the same shape on the same range share one.
type function struct {
	ctx     context.Context
	span    interval.Interval
	image   interval.Interval
	at      func(t float64) float64
	program *enclose.Program
	corners []float64 // for a piecewise-linear function, its ends and kinks; else nil

	resolved float64 // the tolerance that points was made for
	points   []float64
	mirror   *mirror
	built    []attempt
	fitter   *fit.Curve
}

// attempt is the block found for a tolerance. It serves down to the block's own error.
type attempt struct {
	tolerance float64
	limits    circuit.Limits
	block     *circuit.Block
}

// curve is a function with points that resolve it, from one end of its range to the other.
type curve struct {
	at     func(t float64) float64
	points []float64
}

const (
	maxResolvingCells = 30_000
	pointsPerCell     = 8
)

// resolve finds points between which the function holds no surprise larger than the tolerance.
// Taylor models find the narrow spikes that sampling would miss.
func (f *function) resolve(tolerance float64) curve {
	tolerance = max(tolerance/4, 1e-10*f.image.Mag())
	if f.points != nil && f.resolved <= 4*tolerance {
		return curve{f.at, f.points}
	}
	arena := taylor.NewArena(taylor.SpaceOf(1, 6))
	root := make([]taylor.Model, 1)
	f.points, f.resolved, f.mirror = []float64{f.span.Hi}, tolerance, nil
	queue := []interval.Interval{f.span}
	for cells := 0; len(queue) > 0; queue, cells = queue[1:], cells+1 {
		cell, mid := queue[0], queue[0].Mid()
		if cells < maxResolvingCells && cell.Lo < mid && mid < cell.Hi && f.ctx.Err() == nil {
			arena.Reset()
			if f.program.Models(arena, root, []taylor.Model{arena.Variable(0, cell)}) && !(root[0].Err <= tolerance) {
				queue = append(queue, interval.Interval{Lo: cell.Lo, Hi: mid}, interval.Interval{Lo: mid, Hi: cell.Hi})
				continue
			}
		}
		for k := range pointsPerCell {
			f.points = append(f.points, cell.Lo+(cell.Hi-cell.Lo)*float64(k)/pointsPerCell)
		}
	}
	slices.Sort(f.points)
	f.points = slices.Compact(f.points)
	return curve{f.at, f.points}
}

// inside returns the points strictly between a and b.
func (c curve) inside(a, b float64) []float64 {
	first, _ := slices.BinarySearch(c.points, interval.NextUp(a))
	end, _ := slices.BinarySearch(c.points, b)
	return c.points[first:max(first, end)]
}

// chordPieces estimates how many pieces a polyline needs, as ∫√(|f″|/(16·tolerance)).
func (c curve) chordPieces(tolerance float64) float64 {
	total := 0.0
	for i, a := range c.points[:len(c.points)-1] {
		b := c.points[i+1]
		total += math.Sqrt(math.Abs(c.at(a/2+b/2)-c.at(a)/2-c.at(b)/2) / (2 * tolerance))
	}
	return total
}

// corners returns the ends and kinks of a term that is piecewise linear in its variable, or nil if it is not.
func corners(g *formula.Graph, term, variable formula.ID, span interval.Interval) []float64 {
	var kinked []formula.ID
	for _, id := range g.Cone([]formula.ID{term}, []formula.ID{variable}) {
		switch node := g.Nodes[id]; {
		case id == variable || node.Constant || g.IsLinear(id):
		case node.Op == formula.Abs || node.Op == formula.Min || node.Op == formula.Max:
			kinked = append(kinked, id)
		default:
			return nil
		}
	}
	xs := []float64{span.Lo, span.Hi}
	for _, id := range kinked {
		args := g.Nodes[id].Args
		evaluator, values := g.Evaluator(args, []formula.ID{variable}), make([]float64, 2)
		gap := func(t float64) float64 {
			evaluator.Eval(values, []float64{t})
			return values[0] - values[1]
		}
		for i := range len(xs) - 1 {
			if left, right := gap(xs[i]), gap(xs[i+1]); left*right < 0 {
				xs = append(xs, xs[i]+(xs[i+1]-xs[i])*left/(left-right))
			}
		}
		if slices.Sort(xs); len(xs) > 5000 {
			return nil
		}
		xs = slices.Compact(xs)
	}
	return xs
}
