package replay

import (
	"errors"
	"slices"
	"sort"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// With one interval for each error, the largest error is taken to meet the steepest slope. An error profile avoids that: it
// says how large an error is, given the value of some term.
//
// A partition cuts the reals into closed cells, and belongs to one term. A profile gives an interval for each cell, and means:
// at every point of the box, for each cell that holds the term's value there, the quantity lies in that cell's interval.
// So a cell that the term never reaches may have any interval.
//
// A step that names a partition derives its remainder cell by cell, by the same argument as for the whole box. It needs two things:
// the ranges of terms, given the cell (rangesOn), and the profiles of earlier steps, restated on its own partition (restate).
// A step that names none works on the partition with one cell. No work depends on the number of inputs.

// partition has len(cuts)+1 cells. Cell i runs from cuts[i−1] to cuts[i], and the outer two have no end.
type partition struct {
	term formula.ID
	cuts []float64 // finite, and never falling
}

// undivided has one cell, so its term does not matter.
var undivided = &partition{}

func (p *partition) cells() int { return len(p.cuts) + 1 }

// clip returns the part of x in cell i, or x if there is none.
func (p *partition) clip(x interval.Interval, i int) interval.Interval {
	cell := interval.Entire()
	if i > 0 {
		cell.Lo = p.cuts[i-1]
	}
	if i < len(p.cuts) {
		cell.Hi = p.cuts[i]
	}
	if !overlap(x, cell) {
		// Any interval is true of such a cell. The nearest point of x is one that loosens nothing.
		return interval.Point(min(max(cell.Lo, x.Lo), x.Hi))
	}
	return x.Intersect(cell)
}

// met returns the first and last cell that have a point in common with x.
func (p *partition) met(x interval.Interval) (first, last int) {
	first = sort.Search(len(p.cuts), func(i int) bool { return !(p.cuts[i] < x.Lo) })
	last = sort.Search(len(p.cuts), func(i int) bool { return p.cuts[i] > x.Hi })
	return first, last
}

// overlap reports false only if two intervals are known to have no point in common.
func overlap(x, y interval.Interval) bool { return !(x.Hi < y.Lo || y.Hi < x.Lo) }

// profile encloses a quantity on each cell of a partition.
type profile struct {
	on     *partition
	bounds []interval.Interval
}

func uniform(on *partition, x interval.Interval) profile {
	return profile{on, slices.Repeat([]interval.Interval{x}, on.cells())}
}

// hull encloses the quantity on the whole box.
func (p profile) hull() interval.Interval {
	all := p.bounds[0]
	for _, x := range p.bounds[1:] {
		all = all.Hull(x)
	}
	return all
}

// add adds weight times a profile on the same partition.
func (p profile) add(weight interval.Interval, other profile) {
	for i, x := range other.bounds {
		p.bounds[i] = p.bounds[i].Add(weight.Mul(x))
	}
}

// restate returns a profile of the same quantity on another partition.
//
// A point of the box lies in some cell i of the first partition. The second's term is then within its range given that cell, so
// only the cells that meet this range can hold it. Each of those takes in the bound of cell i.
func (s *pass) restate(p profile, on *partition) profile {
	if p.on == on {
		return p
	}
	if on.cells() == 1 || !s.charge(p.on.cells()*on.cells()) {
		return uniform(on, p.hull())
	}
	restated := uniform(on, interval.EmptyHull)
	for i, x := range s.rangesOn(p.on, on.term) {
		first, last := on.met(x)
		for k := first; k <= last; k++ {
			restated.bounds[k] = restated.bounds[k].Hull(p.bounds[i])
		}
	}
	for k, x := range restated.bounds {
		if x == interval.EmptyHull { // the term never reaches this cell
			restated.bounds[k] = interval.Interval{}
		}
	}
	return restated
}

// maxProfileWork limits the pairs of cells that one pass looks at. Past it, the profiles that are left are taken as uniform.
const maxProfileWork = 1_000_000_000

// charge counts some work on profiles, and reports whether it may be done.
func (s *pass) charge(work int) bool {
	s.profileWork = min(s.profileWork+work, maxProfileWork)
	return s.profileWork < maxProfileWork && s.ctx.Err() == nil
}

// partitionFor returns the k-th partition that a step names, which must be that of the given term unless it is undivided.
func (s *pass) partitionFor(by []*partition, k int, term formula.ID) (*partition, error) {
	on := nth(by, k)
	if on != undivided && on.term != term {
		return nil, errors.New("it names a partition of the wrong term")
	}
	return on, nil
}

func nth(by []*partition, k int) *partition {
	if k < len(by) {
		return by[k]
	}
	return undivided
}
