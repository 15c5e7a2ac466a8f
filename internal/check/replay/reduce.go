package replay

import (
	"container/heap"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// form is Σ weight·term + rest. At each point of the box, each weight and the rest are some reals of their intervals.
type form struct {
	terms []enclose.Term
	rest  interval.Interval
}

func single(id formula.ID) form { return form{terms: []enclose.Term{{ID: id, Weight: interval.One}}} }

func (f form) plus(x interval.Interval) form { return form{f.terms, f.rest.Add(x)} }

func (f form) add(g form) form { return form{slices.Concat(f.terms, g.terms), f.rest.Add(g.rest)} }

func (f form) minus(id formula.ID) form {
	return form{append(slices.Clip(f.terms), enclose.Term{ID: id, Weight: interval.One.Neg()}), f.rest}
}

func (f form) scaled(c float64) form {
	scaled := form{rest: f.rest.Scale(c)}
	for _, term := range f.terms {
		scaled.terms = append(scaled.terms, enclose.Term{ID: term.ID, Weight: term.Weight.Scale(c)})
	}
	return scaled
}

// learn records the rule id = f, and narrows the range of id by it. The first rule for a term stands.
func (s *pass) learn(id formula.ID, f form) {
	if _, known := s.rules[id]; !known {
		s.rules[id] = f
	}
	bound := f.rest
	for _, term := range f.terms {
		bound = bound.Add(term.Weight.Mul(s.ranges.Of(term.ID)))
	}
	s.ranges.Narrow(id, bound)
}

// learnOn is learn, for the rule id = the terms of f + r, where r has a profile.
func (s *pass) learnOn(id formula.ID, f form, r profile) {
	if _, known := s.rules[id]; !known && r.on.cells() > 1 {
		s.profiles[id] = r
	}
	s.learn(id, form{f.terms, r.hull()})
}

// reduce encloses a form. With portsOnly, it stops at the wires.
func (s *pass) reduce(f form, portsOnly bool) interval.Interval {
	return s.substitute(f, portsOnly, undivided).on(s, undivided).hull()
}

// reduceOn encloses a form on each cell of a partition.
func (s *pass) reduceOn(on *partition, f form) profile {
	return s.substitute(f, false, undivided).on(s, on)
}

// remainder is a sum of an interval and of profiles, no two of which have the same partition.
type remainder struct {
	uniform  interval.Interval
	profiles []profile
}

func (r remainder) on(s *pass, on *partition) profile {
	total := uniform(on, r.uniform)
	for _, p := range r.profiles {
		total.add(interval.One, s.restate(p, on))
	}
	return total
}

// cancelled is the share of its contributions below which a weight is taken as rounding, and is not followed further.
const cancelled = 1e-13

// substitute replaces terms by their rules, highest rank first, so that all of a term's weight has gathered,
// and cancelled where it will, before the rule's rest is charged. A term that is not replaced is charged at its range.
// One whose weight all but cancels is charged at its range on each cell of the given partition.
func (s *pass) substitute(f form, portsOnly bool, on *partition) remainder {
	type gathered struct {
		weight interval.Interval
		size   float64 // of its contributions, before they cancel
	}
	pending, queue := map[formula.ID]gathered{}, &byRank{rank: s.rank}
	total := f.rest
	var profiles []profile
	place := map[*partition]int{} // in profiles
	addProfile := func(weight interval.Interval, p profile) {
		if _, met := place[p.on]; !met {
			place[p.on], profiles = len(profiles), append(profiles, uniform(p.on, interval.Interval{}))
		}
		profiles[place[p.on]].add(weight, p)
	}
	ceiling := math.MaxInt // the rank last replaced; a rule that leads back up to it is not followed, so cycles end
	add := func(id formula.ID, weight interval.Interval) {
		if s.graph.Nodes[id].Constant || s.rank[id] >= ceiling {
			total = total.Add(weight.Mul(s.ranges.Of(id)))
			return
		}
		before, queued := pending[id]
		if !queued {
			heap.Push(queue, id)
		}
		pending[id] = gathered{before.weight.Add(weight), before.size + weight.Mag()}
	}
	for _, term := range f.terms {
		add(term.ID, term.Weight)
	}
	for queue.Len() > 0 {
		id := heap.Pop(queue).(formula.ID)
		ceiling = s.rank[id]
		weight := pending[id].weight
		if weight.IsZero() {
			continue
		}
		rule, known := s.rules[id]
		if !known && s.graph.IsLinear(id) {
			rule.rest, rule.terms = s.ranges.Linear(id)
			known = true
		}
		negligible := weight.Mag() <= cancelled*pending[id].size && s.ranges.Of(id).IsFinite()
		if negligible && on.cells() > 1 && s.charge(on.cells()) {
			addProfile(weight, profile{on, s.rangesOn(on, id)})
			continue
		}
		if !known || negligible || portsOnly && !s.isPort[id] {
			total = total.Add(weight.Mul(s.ranges.Of(id)))
			continue
		}
		if rest, profiled := s.profiles[id]; profiled && s.charge(rest.on.cells()) {
			addProfile(weight, rest)
		} else {
			total = total.Add(weight.Mul(rule.rest))
		}
		for _, term := range rule.terms {
			add(term.ID, weight.Mul(term.Weight))
		}
	}
	return remainder{total, profiles}
}

// byRank is a heap of terms, highest rank first.
type byRank struct {
	ids  []formula.ID
	rank []int
}

func (q *byRank) Len() int           { return len(q.ids) }
func (q *byRank) Less(i, j int) bool { return q.rank[q.ids[i]] > q.rank[q.ids[j]] }
func (q *byRank) Swap(i, j int)      { q.ids[i], q.ids[j] = q.ids[j], q.ids[i] }
func (q *byRank) Push(id any)        { q.ids = append(q.ids, id.(formula.ID)) }

func (q *byRank) Pop() any {
	last := q.ids[len(q.ids)-1]
	q.ids = q.ids[:len(q.ids)-1]
	return last
}
