package structural

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// partition is the cells on which a node's errors are reckoned, and on which the checker will bound them.
// The cells are of one term: a function's argument, a perspective's scale, a product or one of its factors.
type partition struct {
	cuts   circuit.Cuts
	cells  []interval.Interval
	values []interval.Interval // the node's range, given the cell
}

// fineness says how closely the cells follow a gain.
type fineness struct {
	variation float64 // the logarithm of the factor by which a gain may vary on a cell
	maxCells  int     // 0 is taken as 1
	// widest, if set, is a variation for which maxCells may be exceeded, up to maxWideCells.
	widest float64
}

var (
	// undivided gives each error one bound on the whole box.
	undivided fineness
	// coarse costs a block a few percent of its knots at most, and little time.
	coarse = fineness{variation: 0.15, maxCells: 40}
)

// maxWideCells covers a gain that spans a hundred powers of ten.
const maxWideCells = 1000

// measures holds the quantities that should vary little on a cell, each at its largest there. One that is not used is 0.
type measures [2]float64

// partitionOf cuts a range until the measures vary little on each cell, always where they vary most.
// Neighbours on which they are the same are then joined, so a constant gain gets one cell.
func (f fineness) partitionOf(span interval.Interval, measure func(interval.Interval) measures, value func(interval.Interval) interval.Interval) *partition {
	const (
		firstCells = 8    // so that a symmetry does not hide a variation
		alike      = 0.01 // the variation between neighbours that are joined
		finestPart = 1000 // a jump is located to one such part of the range or of its own size, whichever is less
	)
	type cell struct {
		x         interval.Interval
		measured  measures
		halves    [2]interval.Interval
		ofHalves  [2]measures
		variation float64
	}
	newCell := func(x interval.Interval, measured measures) cell {
		at := splitPoint(x)
		c := cell{x: x, measured: measured, halves: [2]interval.Interval{{Lo: x.Lo, Hi: at}, {Lo: at, Hi: x.Hi}}}
		if !(x.Lo < at && at < x.Hi && x.Width() > min(span.Width(), x.Mag())/finestPart) {
			return c
		}
		for k, half := range c.halves {
			c.ofHalves[k] = measure(half)
			c.variation = max(c.variation, 2*measured.distance(c.ofHalves[k]))
		}
		if x.Width() > 1.5*span.Width()/firstCells {
			c.variation = math.Inf(1)
		}
		return c
	}
	cells := []cell{{x: span}}
	if f.maxCells > 1 && span.IsFinite() {
		cells[0] = newCell(span, measure(span))
	}
	for len(cells) < maxWideCells {
		worst := 0
		for i, c := range cells {
			if c.variation > cells[worst].variation {
				worst = i
			}
		}
		c := cells[worst]
		if !(c.variation > f.variation) || len(cells) >= f.maxCells && !(f.widest > 0 && c.variation > f.widest) {
			break
		}
		cells = slices.Replace(cells, worst, worst+1, newCell(c.halves[0], c.ofHalves[0]), newCell(c.halves[1], c.ofHalves[1]))
	}

	p := &partition{}
	opening := cells[0]
	for _, c := range cells {
		if c.measured.distance(opening.measured) > alike {
			p.cuts, opening = append(p.cuts, c.x.Lo), c
		}
	}
	for i := range len(p.cuts) + 1 {
		p.cells = append(p.cells, p.cuts.Cell(i, span))
		p.values = append(p.values, value(p.cells[i]))
	}
	return p
}

// distance returns the logarithm of the largest factor between two sets of measures.
func (m measures) distance(other measures) (most float64) {
	for k := range m {
		if m[k] != other[k] {
			most = max(most, math.Abs(math.Log(m[k]/other[k])))
		}
	}
	return most
}

// splitPoint halves a range, or its logarithm if it spans a large factor. It is rounded, to keep the witness short.
func splitPoint(x interval.Interval) float64 {
	const largeFactor, roundingPart = 4, 64
	at, nearest := x.Mid(), x.Width()/2
	if x.Mig() > 0 && x.Mag() > largeFactor*x.Mig() {
		at = math.Copysign(math.Sqrt(x.Mig())*math.Sqrt(x.Mag()), at)
		nearest = math.Abs(at) - x.Mig()
	}
	unit := math.Exp2(math.Floor(math.Log2(nearest / roundingPart)))
	return math.Round(at/unit) * unit
}

// itself is the value, given the cell, of a node whose own range is cut.
func itself(x interval.Interval) interval.Interval { return x }
