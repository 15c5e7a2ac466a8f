package check

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// search is branch and bound. The closed cells and the open ones always cover the box, so whenever it stops,
// the hull of their bounds encloses the error.
//
// It works in rounds. A round's cells and targets are fixed before it starts and its results are taken in order,
// so the number of cores changes nothing.
type search struct {
	*ledger
	scout   *scout
	plan    *plan
	workers []*worker
	open    frontier
	closed  []interval.Interval // for each output, the hull of the closed cells' bounds
	// reach holds, for each output, the bounds found on single points, with a margin. No halving gets below them.
	reach []interval.Interval
	// patience is the number of cells to spend on a goal that seems out of reach, or on bounds for a refuted one.
	patience int
}

const (
	roundCells     = 256
	frontierFloats = 1 << 22
)

var emptyHull = interval.Interval{Lo: math.Inf(1), Hi: math.Inf(-1)}

func newSearch(l *ledger, scout *scout) *search {
	s := &search{ledger: l, scout: scout, plan: newPlan(l.instance)}
	s.workers = []*worker{newWorker(l.instance, s.plan)}
	s.open.capacity = frontierFloats / (8 + 2*l.inputs + 2*l.outputs)
	s.closed = slices.Repeat([]interval.Interval{emptyHull}, l.outputs)
	s.reach = slices.Clone(s.closed)
	s.patience = min(1+5e7/l.work()/s.workers[0].arena.Size(), 2000)
	return s
}

func (s *search) run(ctx context.Context) error {
	s.boundNoise(ctx, s.workers[0].affine)
	root := cell{sides: s.plan.whole, share: 1}
	for o := range s.accounts {
		root.bounds = append(root.bounds, s.accounts[o].bound)
	}
	s.open.push(root)
	s.probe(s.centre())

	limit := math.MaxInt
	if s.goal.MaxBoxes > 0 {
		limit = s.goal.MaxBoxes
	}
	for s.open.len() > 0 && s.boxes < limit && ctx.Err() == nil {
		if s.verdict() == Refuted {
			limit = min(limit, s.boxes+s.patience)
		} else if s.atRoundingLevel() {
			limit = min(limit, s.boxes+20*s.patience)
		}
		// A round is kept small in many dimensions, since depth-first work holds one for each level.
		s.round(ctx, min(limit-s.boxes, roundCells, 2+s.open.capacity/256))
		if s.goal.Progress != nil {
			s.goal.Progress(min(s.share, 1))
		}
	}

	unfinished := s.open.len() > 0
	goals := s.goals()
	for _, c := range slices.Concat(s.open.worstFirst, s.open.overflow) {
		s.close(c, goals)
	}
	for o, bound := range s.closed {
		if !bound.Encloses(root.bounds[o]) {
			s.route = BySearch
		}
		s.accounts[o].narrow(bound, interval.Entire())
	}
	switch {
	case !unfinished:
	case ctx.Err() != nil:
		return ctx.Err()
	case s.boxes == s.goal.MaxBoxes:
		s.obstacle = fmt.Sprintf("the limit of %d boxes was reached", s.boxes)
	default:
		s.obstacle = "the error seen is at the level of rounding, and the bound cannot be brought that low"
	}
	return nil
}

// round visits up to count cells.
func (s *search) round(ctx context.Context, count int) {
	goals := s.goals()
	targets := s.targets(goals)
	var visits []visit
	for len(visits) < count && s.open.len() > 0 {
		if c := s.open.pop(); meets(c.bounds, targets) {
			s.close(c, goals)
		} else {
			visits = append(visits, visit{cell: c, halves: []cell{c}}) // if time runs out, the cell goes back as it is
		}
	}
	s.visitAll(ctx, visits, targets)
	s.boxes += len(visits)

	var points []float64
	for _, v := range visits {
		if len(v.halves) == 0 {
			s.close(v.cell, goals)
		}
		for _, half := range v.halves {
			s.open.push(half)
		}
		points = append(points, v.points...)
	}
	if len(points) > 0 && ctx.Err() == nil {
		s.scout.follow(ctx, points)
		s.probe(points[:s.inputs])
	}
}

func (s *search) visitAll(ctx context.Context, visits []visit, targets []interval.Interval) {
	var next atomic.Int64
	work := func(w *worker) {
		for k := next.Add(1) - 1; k < int64(len(visits)) && ctx.Err() == nil; k = next.Add(1) - 1 {
			visits[k] = w.visit(visits[k].cell, targets)
		}
	}
	var group sync.WaitGroup
	for k := 1; k < min(runtime.GOMAXPROCS(0), len(visits)); k++ {
		if k == len(s.workers) {
			s.workers = append(s.workers, newWorker(s.instance, s.plan))
		}
		w := s.workers[k]
		group.Go(func() { work(w) })
	}
	work(s.workers[0])
	group.Wait()
}

func (s *search) close(c cell, goals []interval.Interval) {
	for o, bound := range c.bounds {
		s.closed[o] = s.closed[o].Hull(bound)
	}
	if meets(c.bounds, goals) {
		s.share += c.share
	}
}

// probe learns how much the checker's own rounding blurs the error at a point. A blur that the network's
// weights have magnified to a visible share of the formula is no excuse for a loose bracket, so it is not counted.
func (s *search) probe(point []float64) {
	values := make([]interval.Interval, s.outputs)
	s.program().Intervals(values, s.cellAt(point))
	for o, m := range s.workers[0].errorsOn(s.cellAt(point)) {
		blur := m.Range.Width()
		a := &s.accounts[o]
		a.blur, a.formulaBlur = max(a.blur, blur), max(a.formulaBlur, values[o].Width())
		s.reach[o] = s.reach[o].Hull(m.Range.Widen(2 * blur))
		if m.Range.IsFinite() && blur <= 0x1p-24*(1+values[o].Mag()) {
			a.grain = max(a.grain, blur)
		}
	}
}

// goals returns, for each output, the errors that meet the goal. The run bound is left out once it cannot be met.
func (s *search) goals() []interval.Interval {
	goals := make([]interval.Interval, s.outputs)
	for o := range goals {
		goals[o] = s.allowed(o)
		if a := &s.accounts[o]; !s.meetsRunBound(o) {
			if room := interval.AddDown(s.goal.Requirements[o].Run.Limit(), -a.noise); room >= a.attained() {
				goals[o] = goals[o].Intersect(interval.Symmetric(room))
			}
		}
	}
	return goals
}

// targets returns the bounds at which a cell is closed. They are the goals, eased where those are refuted or out of reach.
func (s *search) targets(goals []interval.Interval) []interval.Interval {
	targets := slices.Clone(goals)
	for o, reach := range s.reach {
		a, target := &s.accounts[o], &targets[o]
		if s.verdictOf(o) == Refuted {
			*target = interval.Symmetric(a.bracket())
		} else if s.boxes >= s.patience {
			eased := reach.Widen(a.attained() / 1000)
			if !(reach.Lo >= target.Lo) {
				target.Lo = eased.Lo
			}
			if !(reach.Hi <= target.Hi) {
				target.Hi = eased.Hi
			}
		}
	}
	return targets
}

// atRoundingLevel reports whether some output's goal is as small as the checker's own rounding. Along a slanting
// kink, such a goal would take about 2⁵⁰ cells.
func (s *search) atRoundingLevel() bool {
	for o := range s.accounts {
		if a := &s.accounts[o]; s.allowed(o).Mag() <= 32*a.grain && !s.meetsBound(o) {
			return true
		}
	}
	return false
}
