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
	"github.com/epsnet/epsnet/internal/quant"
)

// bisection is branch and bound over the box.
//
// Each cell has, for each output, an enclosure of the error N − f on it. A cell is open until that meets its target, or the
// cell cannot be halved; then it is closed. Visiting an open cell encloses the error afresh (cell.go), and replaces the cell
// by its halves if that is not enough. The closed cells and the open ones always cover the box, so whenever the work stops,
// the hull of their bounds encloses the error. That is the whole argument for soundness. All else here is a choice of
// which cell to visit and when to stop, and the verdict is read from the hull alone. With conditions, the cells need cover
// only the domain, and one that is proved to lie outside it is closed with empty bounds.
//
// The target is at first the goal. It moves for two reasons. With no tolerance, the goal is a little above the largest error
// that has been certified, and visits suggest points that raise that. And a goal that is refuted or out of reach would keep
// cells open for ever, so it is eased to one that gives a useful bound soon.
//
// It works in rounds. A round's cells and targets are fixed before it starts and its results are taken in order,
// so the number of cores changes nothing.
type bisection struct {
	*state
	counterexamples *counterexampleSearch
	plan            *plan
	workers         []*worker
	open            frontier
	closed          []interval.Interval // for each output, the hull of the closed cells' bounds
	// atPoints holds, for each output, the bounds found on single points, with a margin. No halving gets below them.
	atPoints []interval.Interval
	// spareCells is the number of cells to spend on a goal that seems out of reach, or on bounds for a refuted one.
	spareCells int
}

const (
	roundCells     = 256     // enough to keep many cores busy, and few enough that targets stay fresh
	frontierFloats = 1 << 22 // the memory of the cells that are kept in order: 32 MB
	cellFloats     = 8       // what a cell takes besides its sides and bounds

	spareWork          = 5e7  // the operations, and
	maxSpareCells      = 2000 // the most cells, behind spareCells
	roundingLevelSpare = 20   // a goal at the level of rounding may still be met, so it gets this many times spareCells

	easing        = 1000    // an eased target lies past atPoints by the attained error over this
	maxResolution = 0x1p-24 // a width above this share of the formula is more than plain rounding
)

func newBisection(known *state, counterexamples *counterexampleSearch) *bisection {
	s := &bisection{state: known, counterexamples: counterexamples, plan: newPlan(known.instance)}
	s.workers = []*worker{newWorker(s.instance, s.plan)}
	s.open.capacity = frontierFloats / (cellFloats + 2*s.inputs + 2*s.measured())
	s.closed = slices.Repeat([]interval.Interval{interval.EmptyHull}, s.measured())
	s.atPoints = slices.Clone(s.closed)
	s.spareCells = min(1+spareWork/s.work()/s.workers[0].arena.Size(), maxSpareCells)
	s.limitExtremes(s.workers[0].coefficients())
	return s
}

func (s *bisection) run(ctx context.Context) error {
	s.boundNoise(ctx, s.workers[0].affine)
	s.narrowByClamps()
	root := cell{sides: s.plan.whole, share: 1}
	for o := range s.known {
		root.bounds = append(root.bounds, s.known[o].bound)
	}
	s.open.push(root)
	s.measureWidths(s.centre(), nil)

	limit := math.MaxInt
	if s.goal.MaxBoxes > 0 {
		limit = s.goal.MaxBoxes
	}
	for s.open.len() > 0 && s.boxes < limit && ctx.Err() == nil {
		if s.verdict() == Refuted {
			limit = min(limit, s.boxes+s.spareCells)
		} else if s.atRoundingLevel() {
			limit = min(limit, s.boxes+roundingLevelSpare*s.spareCells)
		}
		// A round is kept small in many dimensions, since depth-first work holds one for each level.
		s.round(ctx, min(limit-s.boxes, roundCells, 2+s.open.capacity/roundCells))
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
		s.known[o].narrow(bound, interval.Entire())
	}
	switch {
	case !unfinished:
	case ctx.Err() != nil:
		return ctx.Err()
	case s.boxes == s.goal.MaxBoxes:
		s.interruption = fmt.Sprintf("the limit of %d boxes was reached", s.boxes)
	default:
		s.interruption = "the error seen is at the level of rounding, and the bound cannot be brought that low"
	}
	return nil
}

// round visits up to count cells.
func (s *bisection) round(ctx context.Context, count int) {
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
		s.counterexamples.climbFrom(ctx, points)
		first := slices.IndexFunc(visits, func(v visit) bool { return len(v.points) > 0 })
		s.measureWidths(points[:s.inputs], visits[first].levels)
	}
}

func (s *bisection) visitAll(ctx context.Context, visits []visit, targets []interval.Interval) {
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

func (s *bisection) close(c cell, goals []interval.Interval) {
	for o, bound := range c.bounds {
		s.closed[o] = s.closed[o].Hull(bound)
	}
	if meets(c.bounds, goals) {
		s.share += c.share
	}
}

// measureWidths learns how wide the checker's own rounding makes the error's enclosure at a point. A width that the network's
// weights have magnified to a visible share of the formula is no excuse for a loose bracket, so it is not counted as resolution.
// In an integer network, each input is given a single level, which is one of those of the point's cell.
func (s *bisection) measureWidths(point []float64, levels []quant.Span) {
	if !s.counterexamples.projector.Pull(point) {
		return
	}
	values := make([]interval.Interval, s.measured()) // those of the weighted errors stay 0
	s.program().Intervals(values, s.cellAt(point))
	for o, m := range s.workers[0].errorsOnLevels(s.cellAt(point), s.integers.singleLevels(s.cellAt(point), levels)) {
		width := m.Range.Width()
		out := &s.known[o]
		out.pointWidth, out.formulaWidth = max(out.pointWidth, width), max(out.formulaWidth, values[o].Width())
		if s.integers != nil && m.Range.IsFinite() { // the width is that of levels which a runtime may choose, and needs no margin
			s.atPoints[o] = s.atPoints[o].Hull(m.Range.Widen(2 * values[o].Width()))
			out.leeway = max(out.leeway, m.Range.Mag())
			width = min(width, values[o].Width())
		} else {
			s.atPoints[o] = s.atPoints[o].Hull(m.Range.Widen(2 * width))
		}
		if m.Range.IsFinite() && width <= maxResolution*(1+values[o].Mag()) {
			out.resolution = max(out.resolution, width)
		}
	}
}

// goals returns, for each output, the errors that meet the goal. The run bound is left out once it cannot be met.
func (s *bisection) goals() []interval.Interval {
	goals := make([]interval.Interval, s.measured())
	for o := range goals {
		goals[o] = s.allowed(o)
		if out := &s.known[o]; !s.meetsRunBound(o) {
			allowed := s.goal.Requirements[o].AllowedInRun()
			room := interval.Interval{Lo: interval.AddUp(allowed.Lo, out.noise), Hi: interval.AddDown(allowed.Hi, -out.noise)}
			if room.Lo <= -out.extremes[0].value.Lo && out.extremes[1].value.Lo <= room.Hi && room.Lo <= room.Hi {
				goals[o] = goals[o].Intersect(room)
			}
		}
	}
	return goals
}

// targets returns the bounds at which a cell is closed. They are the goals, eased where those are refuted or out of reach.
func (s *bisection) targets(goals []interval.Interval) []interval.Interval {
	targets := slices.Clone(goals)
	for o, atPoints := range s.atPoints {
		out, target := &s.known[o], &targets[o]
		if s.verdictOf(o) == Refuted {
			*target = interval.Symmetric(out.bracket())
		} else if s.boxes >= s.spareCells {
			eased := atPoints.Widen(out.attained() / easing)
			if !(atPoints.Lo >= target.Lo) {
				target.Lo = eased.Lo
			}
			if !(atPoints.Hi <= target.Hi) {
				target.Hi = eased.Hi
			}
		}
	}
	return targets
}

// atRoundingLevel reports whether some output's goal is as small as the checker's own rounding. Along a slanting
// kink, such a goal would take about 2⁵⁰ cells.
func (s *bisection) atRoundingLevel() bool {
	for o := range s.known {
		if out := &s.known[o]; s.allowed(o).Mag() <= roundingLevel*out.resolution && !s.meetsBound(o) {
			return true
		}
	}
	return false
}
