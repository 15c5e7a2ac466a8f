package circuit

import (
	"slices"
	"sort"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Cuts divides the values of a term into len+1 closed cells, as a partition of the witness does. The outer two have no end.
type Cuts []float64

// Cell returns the part of a range that lies in cell i. The cuts must lie in the range.
func (c Cuts) Cell(i int, span interval.Interval) interval.Interval {
	if i > 0 {
		span.Lo = c[i-1]
	}
	if i < len(c) {
		span.Hi = c[i]
	}
	return span
}

// Met returns the first and last cell that have a point in common with x.
func (c Cuts) Met(x interval.Interval) (first, last int) {
	first = sort.Search(len(c), func(i int) bool { return !(c[i] < x.Lo) })
	last = first + sort.Search(len(c)-first, func(i int) bool { return c[first+i] > x.Hi })
	return first, last
}

// Table is a step function, with a value for each cell.
type Table struct {
	Cuts   Cuts
	Values []float64
}

// Max returns its largest value on x.
func (t *Table) Max(x interval.Interval) float64 {
	first, last := t.Cuts.Met(x)
	return slices.Max(t.Values[first : last+1])
}

// RoomOn returns the value on cell i of a table of room, or 1 if there is no table.
func (t *Table) RoomOn(i int) float64 {
	if t == nil {
		return 1
	}
	return t.Values[i]
}

// MostRoom is the largest value of RoomOn.
func (t *Table) MostRoom() float64 {
	if t == nil {
		return 1
	}
	return slices.Max(t.Values)
}
