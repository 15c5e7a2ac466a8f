package kernel

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Proof is a graph, with the steps taken so far and what they have shown. See library/Step.v.
type Proof struct {
	*Graph
	state
	numbers    int // the last that an equation has been given
	partitions int
}

// state is what holds under the present assumptions.
type state struct {
	ranges         map[ID]interval.Interval
	nonzero, signs map[ID]Equation
	emptied        *ID // a node whose range is empty, so that the assumptions hold nowhere
	steps          []step
}

// These numbers have a fixed meaning: no step stores the first, and the library keeps the second for the branches of a formula.
const unusedNumber, assumedNumber = 2, 1

// NewProof starts a proof.
func NewProof(inputs int) *Proof {
	s := state{ranges: map[ID]interval.Interval{}, nonzero: map[ID]Equation{}, signs: map[ID]Equation{}}
	return &Proof{Graph: NewGraph(inputs), state: s, numbers: unusedNumber}
}

// Range encloses a node.
func (s *state) Range(n ID) interval.Interval {
	if x, known := s.ranges[n]; known {
		return x
	}
	return interval.Entire()
}

// narrowed returns the meet of a range and a bound. It reports false if that gains too little to be worth a step.
func narrowed(x, bound interval.Interval) (interval.Interval, bool) {
	const leastGain = 0x1p-48 // a few roundings, as a share of the end that moves
	gains := func(end, to float64) bool {
		return to > end && (math.IsInf(end, 0) || to-end > leastGain*math.Abs(end))
	}
	if math.IsNaN(bound.Lo) || math.IsNaN(bound.Hi) {
		return x, false
	}
	return meet(x, bound), gains(x.Lo, bound.Lo) || gains(-x.Hi, -bound.Hi)
}

// restrict narrows a range. An empty one is noted and not stored, so that later arithmetic stays meaningful.
func (s *state) restrict(n ID, bound interval.Interval) bool {
	x, gains := narrowed(s.Range(n), bound)
	if s.emptied != nil || !gains {
		return false
	}
	if isEmpty(x) {
		s.emptied = &n
	} else {
		s.ranges[n] = x
	}
	return true
}

// Assume records that the margin of one of the statement's conditions is not negative.
func (p *Proof) Assume(margin ID) { p.restrict(margin, atLeast0) }

// Infer takes a step, if it narrows a range.
func (p *Proof) Infer(i Inference) bool {
	gains := p.restrict(i.Target, i.bound(p.Range))
	if gains {
		p.steps = append(p.steps, step{text: "Infer (" + i.text + ")", reads: i.reads})
	}
	return gains
}

// Branch is some steps that hold under an assumption.
type Branch struct{ steps []step }

// branched returns a copy that has no steps yet.
func (s *state) branched() state {
	return state{ranges: maps.Clone(s.ranges), nonzero: maps.Clone(s.nonzero), signs: maps.Clone(s.signs), emptied: s.emptied}
}

// under runs f where m > 0, or else where m ≤ 0. It then forgets what f has shown.
func (p *Proof) under(m ID, positive bool, strict int, f func()) Branch {
	outer := p.state
	p.state = p.branched()
	if positive {
		p.nonzero[m] = Equation{Polynomial: Indicator(m).Minus(One), number: strict}
		p.restrict(m, atLeast0)
	} else {
		p.restrict(m, atLeast0.Neg())
	}
	f()
	inner := p.steps
	p.state = outer
	return Branch{inner}
}

// storeAs ends a branch, by storing an equation under a given number.
func (p *Proof) storeAs(number int, e Equation) {
	p.steps = append(p.steps, step{text: fmt.Sprintf("Store %d (Combine [Times %s %s])", number, One.text(), e.text()), reads: []Equation{e}})
}

// Cases returns an equation, if prove finds it both where m > 0 and where m ≤ 0.
func (p *Proof) Cases(m ID, prove func() (Equation, bool)) (e Equation, holds bool) {
	p.numbers += 2
	result, strict := p.numbers, p.numbers-1
	both := step{text: fmt.Sprintf("Cases %d %s %d", result, m.text(), strict), stores: result}
	for _, positive := range []bool{true, false} {
		branch := p.under(m, positive, strict, func() {
			if e, holds = prove(); holds {
				p.storeAs(result, e)
			}
		})
		if !holds {
			return Equation{}, false
		}
		both.branches = append(both.branches, branch)
	}
	p.steps = append(p.steps, both)
	return Equation{Polynomial: e.Polynomial, number: result}, true
}

// InBranch runs f where a formula takes one of its branches, and returns its steps. They show if that is nowhere.
func (p *Proof) InBranch(m ID, positive bool, f func()) Branch {
	return p.under(m, positive, assumedNumber, func() {
		f()
		if e, absurd := p.Absurd(); absurd {
			p.storeAs(assumedNumber, e)
		}
	})
}

// IsImpossible reports whether the present assumptions are known to hold nowhere.
func (s *state) IsImpossible() bool {
	_, found := s.zeroAndNot()
	return found || s.emptied != nil
}

// zeroAndNot returns a node that has the range 0, and is assumed not to be 0.
func (s *state) zeroAndNot() (ID, bool) {
	for _, n := range slices.Sorted(maps.Keys(s.nonzero)) {
		if s.Range(n).IsZero() {
			return n, true
		}
	}
	return 0, false
}

// Partition cuts the values of a node into cells, and holds the ranges that are true in each.
type Partition struct {
	Node ID
	Cuts []float64

	number int
	cells  []map[ID]interval.Interval // nil for one that is never reached
}

// NewPartition adds a partition.
func (p *Proof) NewPartition(n ID, cuts []float64) *Partition {
	p.partitions++
	on := &Partition{Node: n, Cuts: cuts, number: p.partitions}
	ends := slices.Concat([]float64{math.Inf(-1)}, cuts, []float64{math.Inf(1)})
	for k := range len(cuts) + 1 {
		on.cells = append(on.cells, map[ID]interval.Interval{n: {Lo: ends[k], Hi: ends[k+1]}})
	}
	cut := func(x float64) string { return number(Exact(x)) }
	p.steps = append(p.steps, step{text: fmt.Sprintf("Partition %d %s %s", on.number, n.text(), listOf(cuts, cut))})
	return on
}

// within returns the ranges in one cell, or nil if they show that it is never reached.
func (on *Partition) within(cell int, outer Ranges) Ranges {
	ranges := func(n ID) interval.Interval {
		if x, known := on.cells[cell][n]; known {
			return meet(x, outer(n))
		}
		return outer(n)
	}
	if on.cells[cell] == nil || isEmpty(ranges(on.Node)) {
		return nil
	}
	return ranges
}

// Cell returns the ranges in one cell, or nil if it is never reached.
func (p *Proof) Cell(on *Partition, cell int) Ranges { return on.within(cell, p.Range) }

// narrowCells takes a step that bounds a node in each cell, if it narrows any of them.
func (p *Proof) narrowCells(on *Partition, n ID, bound func(cell int, ranges Ranges) interval.Interval, taken step) bool {
	found, gains := make([]interval.Interval, len(on.cells)), false
	for k := range on.cells {
		if ranges := p.Cell(on, k); ranges != nil {
			x, gainsHere := narrowed(ranges(n), bound(k, ranges))
			found[k], gains = x, gains || gainsHere
		}
	}
	if !gains {
		return false
	}
	for k, x := range found {
		if p.Cell(on, k) == nil || isEmpty(x) {
			on.cells[k] = nil
		} else {
			on.cells[k][n] = x
		}
	}
	p.steps = append(p.steps, taken)
	return true
}

// InCells is Infer in each cell of a partition. With none, it is Infer.
func (p *Proof) InCells(on *Partition, i Inference) bool {
	if on == nil {
		return p.Infer(i)
	}
	bound := func(_ int, ranges Ranges) interval.Interval { return i.bound(ranges) }
	return p.narrowCells(on, i.Target, bound, step{text: fmt.Sprintf("InCells %d (%s)", on.number, i.text), reads: i.reads})
}

// EachCell runs a search in each cell, with that cell's aim.
func (p *Proof) EachCell(on *Partition, s Search, aims []interval.Interval) {
	text := fmt.Sprintf("EachCell %d (fun within => %s) %s", on.number, s.text("within"), listOf(aims, aimText))
	p.narrowCells(on, s.Target, func(cell int, _ Ranges) interval.Interval { return aims[cell] }, step{text: text})
}

// over mirrors over_cells.
func (on *Partition) over(other ID, bound func(Ranges) interval.Interval, outer Ranges) interval.Interval {
	hull := interval.EmptyHull
	for k := range on.cells {
		if ranges := on.within(k, outer); ranges != nil && !isEmpty(ranges(other)) {
			if x := bound(ranges); !isEmpty(x) {
				hull = hull.Hull(x)
			}
		}
	}
	return hull
}

// Join narrows a node's range to the hull over the cells of a partition, if there is one.
func (p *Proof) Join(on *Partition, n ID) {
	if on != nil && p.restrict(n, on.over(n, func(ranges Ranges) interval.Interval { return ranges(n) }, p.Range)) {
		p.steps = append(p.steps, step{text: fmt.Sprintf("Join %d %s", on.number, n.text())})
	}
}

// Across narrows a node in each cell of one partition, to its hull over the cells of another after some inferences in each pair.
func (p *Proof) Across(from, to *Partition, n ID, inferences ...Inference) {
	after := func(ranges Ranges) interval.Interval {
		for _, i := range inferences {
			before := ranges
			x, _ := narrowed(before(i.Target), i.bound(before))
			if isEmpty(x) {
				return x
			}
			ranges = func(a ID) interval.Interval {
				if a == i.Target {
					return x
				}
				return before(a)
			}
		}
		return ranges(n)
	}
	texts := listOf(inferences, func(i Inference) string { return i.text })
	taken := step{text: fmt.Sprintf("Across %d %d %s %s", from.number, to.number, n.text(), texts)}
	for _, i := range inferences {
		taken.reads = append(taken.reads, i.reads...)
	}
	p.narrowCells(to, n, func(_ int, ranges Ranges) interval.Interval { return from.over(to.Node, after, ranges) }, taken)
}
