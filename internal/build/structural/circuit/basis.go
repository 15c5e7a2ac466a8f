package circuit

import (
	"cmp"
	"math"
	"slices"
)

// basis is a set of forms in echelon shape, with a scratch sum for reducing another against them.
type basis struct {
	circuit *Circuit
	forms   []form
	pivots  []int       // each form's pivot wire, on which its weight is 1
	owner   map[int]int // the inverse of pivots

	sum, size []float64 // by wire: the scratch sum, and the sum of the sizes of its terms
	touched   []int
}

func newBasis(c *Circuit) *basis {
	return &basis{circuit: c, owner: map[int]int{}, sum: make([]float64, len(c.wires)), size: make([]float64, len(c.wires))}
}

func (b *basis) add(wire int, weight float64) {
	if b.size[wire] == 0 && weight != 0 {
		b.touched = append(b.touched, wire)
	}
	b.sum[wire] += weight
	b.size[wire] += math.Abs(weight)
}

// isNonZero reports whether a wire's sum is more than the rounding of what went into it.
func (b *basis) isNonZero(wire int) bool {
	const noise = 2e-14 // some hundred roundings
	return math.Abs(b.sum[wire]) > noise*b.size[wire]
}

// gathered returns the scratch sum, and clears it.
func (b *basis) gathered() (entries []entry) {
	slices.Sort(b.touched)
	for _, wire := range b.touched {
		if b.isNonZero(wire) {
			entries = append(entries, entry{wire, b.sum[wire]})
		}
		b.sum[wire], b.size[wire] = 0, 0
	}
	b.touched = b.touched[:0]
	return entries
}

// express returns a form in carriers, adding what is left of it to the basis.
// It is a step of sparse Gaussian elimination: a basis form holds no earlier form's pivot, so one sweep in order clears them all.
func (b *basis) express(entries []entry) (carriers []entry) {
	var due []int // the basis forms to subtract, in rising order
	add := func(entries []entry, factor float64, after int) {
		for _, e := range entries {
			b.add(e.wire, factor*e.weight)
			if k, isPivot := b.owner[e.wire]; isPivot && k > after {
				if at, found := slices.BinarySearch(due, k); !found {
					due = slices.Insert(due, at, k)
				}
			}
		}
	}
	add(entries, 1, -1)
	for len(due) > 0 {
		k := due[0]
		due = due[1:]
		if weight := b.sum[b.pivots[k]]; b.isNonZero(b.pivots[k]) {
			carriers = append(carriers, entry{len(b.sum) + k, weight})
			add(b.forms[k].entries, -weight, k)
		}
	}
	rest := b.gathered()
	if len(rest) == 0 {
		return carriers
	}
	// The pivot is the largest term, so that no later form is written as a difference of much larger ones.
	reach := func(e entry) float64 { return math.Abs(e.weight) * b.circuit.wires[e.wire].span.Mag() }
	pivot := slices.MaxFunc(rest, func(x, y entry) int { return cmp.Compare(reach(x), reach(y)) })
	for k := range rest {
		rest[k].weight /= pivot.weight
	}
	b.owner[pivot.wire] = len(b.forms)
	b.forms, b.pivots = append(b.forms, form{entries: rest}), append(b.pivots, pivot.wire)
	return append(carriers, entry{len(b.sum) + len(b.forms) - 1, pivot.weight})
}

// take returns the basis, and empties it.
func (b *basis) take() []form {
	forms := b.forms
	b.forms, b.pivots = nil, nil
	clear(b.owner)
	return forms
}
