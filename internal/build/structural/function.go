package structural

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// function is a term as a function of one other term. Terms of the same shape on the same range share one.
type function struct {
	curve
	ctx         context.Context
	span, image interval.Interval
	program     *enclose.Program
	corners     []float64           // for a piecewise-linear function, its ends and kinks; else nil
	gaps        []interval.Interval // in the span, where the function is bridged: see gaps.go
	jumps       []jump

	// What the block pass remembers.
	resolved float64 // the tolerance that the curve's points were made for
	symmetry *symmetry
	built    attempts
	fitters  []fitter
	cosines  map[int]*cosineFolds // by the limit on depth; an entry is nil if there are none
}

// curve is a function with points that resolve it, from one end of its range to the other.
type curve struct {
	at     func(t float64) float64
	points []float64
	room   *circuit.Table // if set, the factors on the tolerance
}

// within returns the curve with room. The cuts become points, so that the room is linear between those.
func (c curve) within(room *circuit.Table) curve {
	if room != nil {
		c.room, c.points = room, slices.Compact(slices.Sorted(slices.Values(slices.Concat(c.points, room.Cuts))))
	}
	return c
}

// roomAt returns the factor on the tolerance at t. It is continuous, and lies under the table: at a cut it has the lesser of two values.
func (c curve) roomAt(t float64) float64 {
	if c.room == nil {
		return 1
	}
	cuts, values := c.room.Cuts, c.room.Values
	i, _ := slices.BinarySearch(cuts, t)
	lo, hi := c.ends()
	cell := cuts.Cell(i, interval.Interval{Lo: lo, Hi: hi})
	left, right := min(values[i], values[max(i-1, 0)]), min(values[i], values[min(i+1, len(cuts))])
	return left + (right-left)*(t-cell.Lo)/(cell.Hi-cell.Lo)
}

// imageOf returns the function's range on a part of its span, as the checker will find it.
func (f *function) imageOf(x interval.Interval) interval.Interval {
	image := make([]interval.Interval, 1)
	if x == f.span || !f.program.Intervals(image, []interval.Interval{x}) {
		return f.image
	}
	return f.image.Intersect(image[0])
}

// sampler returns the function that the evaluator computes. A long term is slow to sample, so once the context has ended it gives 0.
func (f *function) sampler(evaluator *formula.Evaluator) func(float64) float64 {
	const callsPerCheck = 256
	point, calls, ended := []float64{0}, 0, false
	return func(t float64) float64 {
		calls++
		ended = ended || calls%callsPerCheck == 0 && f.ctx.Err() != nil
		if ended {
			return 0
		}
		point[0] = t
		return evaluator.First(point...)
	}
}

// resolve finds points between which the function holds no surprise larger than the tolerance. It halves the range until
// a Taylor model fits each cell, which finds the narrow spikes that sampling would miss.
func (f *function) resolve(tolerance float64) curve {
	const (
		reserve       = 4     // the points are made so much finer than needed, and serve until they are that much too coarse
		finest        = 1e-10 // as a share of the function's size
		order         = 6
		pointsPerCell = 8 // enough to follow a polynomial of that order
		maxCells      = 30_000
	)
	tolerance = max(tolerance/reserve, finest*f.image.Mag())
	if f.points != nil && f.resolved <= reserve*tolerance {
		return f.curve
	}
	arena := taylor.NewArena(taylor.SpaceOf(1, order))
	root := make([]taylor.Model, 1)
	f.points, f.resolved = []float64{f.span.Hi}, tolerance
	f.symmetry = nil
	cells := f.stretches()
	for i := 0; i < len(cells); i++ {
		cell, mid := cells[i], cells[i].Mid()
		if i < maxCells && cell.Lo < mid && mid < cell.Hi && f.ctx.Err() == nil && !f.isInGap(cell) {
			arena.Reset()
			if f.program.Models(arena, root, []taylor.Model{arena.Variable(0, cell)}) && !(root[0].Err <= tolerance) {
				cells = append(cells, interval.Interval{Lo: cell.Lo, Hi: mid}, interval.Interval{Lo: mid, Hi: cell.Hi})
				continue
			}
		}
		for k := range pointsPerCell {
			f.points = append(f.points, cell.Lo+(cell.Hi-cell.Lo)*float64(k)/pointsPerCell)
		}
	}
	slices.Sort(f.points)
	f.points = slices.Compact(f.points)
	return f.curve
}

func (c curve) ends() (lo, hi float64) { return c.points[0], c.points[len(c.points)-1] }

// inside returns the points strictly between a and b.
func (c curve) inside(a, b float64) []float64 {
	first, _ := slices.BinarySearch(c.points, interval.NextUp(a))
	end, _ := slices.BinarySearch(c.points, b)
	return c.points[first:max(first, end)]
}

// chordPieces estimates how many pieces a polyline needs. A piece of width h errs by h²·|f″|/16 at best, so they number
// ∫√(|f″|/(16·tolerance)). The gap between a chord and the function at its middle is h²·|f″|/8.
func (c curve) chordPieces(tolerance float64) float64 {
	total := 0.0
	for i, a := range c.points[:len(c.points)-1] {
		b := c.points[i+1]
		total += math.Sqrt(math.Abs(c.at(a/2+b/2)-c.at(a)/2-c.at(b)/2) / (2 * tolerance * c.roomAt(a)))
	}
	return total
}

// steepness estimates the function's largest slope on x, from the chords of its thirds.
func (f *function) steepness(x interval.Interval) (most float64) {
	const chords = 3
	step := (x.Hi - x.Lo) / chords
	before := f.at(x.Lo)
	for k := range chords {
		after := f.at(min(x.Lo+float64(k+1)*step, x.Hi))
		most, before = max(most, math.Abs(after-before)/step), after
	}
	return most
}

// proved returns the image with a margin that makes it quick to prove.
func (f *function) proved() interval.Interval {
	const margin = 0.005
	return f.image.Widen(margin * f.image.Width()).Intersect(f.image.Mul(interval.One.Widen(margin)))
}
