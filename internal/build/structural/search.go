package structural

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/structural/normal"
)

// The search looks for the strategy with the cheapest plan. It is a best-first search, in which a move changes one answer, or
// all the answers to one kind of question. A trial makes the plan of a strategy, and costs it by a draft in the first style.
// That is quick, since ranges in several variables are only sampled, and plans share their functions, with the blocks made for them.
//
// Each move is taken to multiply the cost by the same factor wherever it is made: the one last seen, or a hopeful one if it is new.
// The next trial is the move, from any earlier trial, that promises the least cost. So the search is greedy at first, and tries every
// move from the best plan. It then combines moves that were about neutral, and follows a dearer plan into the new questions that
// it raises. It ends when no move promises a gain, or the work runs out.

// The constants of the search. They are empirical, and affect only size and time.
const (
	hopefulFactor  = 0.7   // of a move that has not been tried
	declinedFactor = 4.0   // of a move that gave no draft
	changePenalty  = 0.015 // for each move that led to a trial, so that one that gained by luck is not built upon
	resweepFactor  = 0.8   // a plan that is so much cheaper is so different that the sweeps are hopeful again
	leastPromise   = 0.99  // a move must promise less than this factor on the best cost
	// A block that alone costs this many times the best draft is given up.
	ceilingFactor = 1.5

	// A trial's work is the nodes of its plan that take neurons. However large they are, the sweeping moves get their turn.
	maxSearchWork, leastTrials, maxTrials = 400, 8, 40
	// Building step by step seldom pays below so many neurons for each block.
	stepwiseAbove = 60.0
)

// sweeps are the moves that change all the answers to some kinds of question. They are tried before the others, in this order.
var sweeps = []strategy{
	everywhere(asWritten),
	everywhere(normal.ShareSquares),
	everywhere(normal.Rationalise, normal.ScaleRoot),
	everywhere(apart),
	everywhere(normal.Logarithms, splitLogarithm),
	everywhere(asRidges),
	everywhere(separate, splitLogarithm),
	everywhere(normal.Logarithms, splitLogarithm, splitLogOfASum),
	nowhere(normal.Logarithms, splitLogarithm, splitLogOfASum),
	everywhere(noPerspective, inOrder),
}

// move is a change of strategy, with the factor by which it is expected to change the cost.
type move struct {
	change strategy
	factor float64
}

// trial is a strategy that has been costed.
type trial struct {
	changes  int // the moves that led to it
	number   int
	eps      []float64
	strategy strategy
	plan     *plan
	draft    *draft // nil if it was declined
	err      error
	score    float64 // +Inf if it was declined
	untried  []*move
}

// strategySearch is one run of the search.
type strategySearch struct {
	*Builder
	eps      []float64
	trials   []*trial
	best     *trial
	work     int
	sweeping []*move
	stepping *move
	sweptAt  float64 // the best score when the sweeping moves were last made hopeful
	single   map[decision]*move
}

// searchStrategies returns the trials, the cheapest first.
func (b *Builder) searchStrategies(ctx context.Context, eps []float64) []*trial {
	s := &strategySearch{Builder: b, eps: eps, single: map[decision]*move{}, sweptAt: math.Inf(1)}
	s.stepping = &move{everywhere(stepwise), hopefulFactor}
	b.ceiling = math.Inf(1)
	s.try(ctx, &trial{changes: -1}, nil)
	for ctx.Err() == nil && s.hasWorkLeft() {
		from, m := s.nextMove()
		if m == nil {
			break
		}
		changed := from.strategy.with(m.change)
		at := slices.IndexFunc(s.trials, func(t *trial) bool { return t.plan.decisions.follow(changed) })
		if at >= 0 {
			continue
		}
		if to := s.try(ctx, from, m.change); from.draft != nil {
			m.factor = min(to.score/from.score, declinedFactor)
		}
	}
	slices.SortStableFunc(s.trials, func(a, b *trial) int { return cmp.Compare(a.score, b.score) })
	return s.trials
}

func (s *strategySearch) hasWorkLeft() bool {
	return len(s.trials) < leastTrials || len(s.trials) < maxTrials && s.work < maxSearchWork
}

// try costs a change to the strategy of an earlier trial.
func (s *strategySearch) try(ctx context.Context, from *trial, change strategy) *trial {
	how := from.strategy.with(change)
	first := draft{eps: s.eps, strategy: how, style: s.firstStyle(), mayGuess: true}
	t := &trial{number: len(s.trials), changes: from.changes + 1, eps: s.eps, strategy: how, plan: s.planFor(ctx, &first), score: math.Inf(1)}
	t.draft, t.err = s.runPasses(ctx, first)
	if t.err == nil {
		t.score = s.score(t.draft)
		s.ceiling = min(s.ceiling, ceilingFactor*t.draft.layout.Cost())
	}
	if s.Trace != nil {
		s.traceTrial(t, from, change)
	}
	if s.best == nil || t.score < s.best.score {
		s.best = t
	}
	if s.sweeping == nil || t.score < resweepFactor*s.sweptAt {
		s.sweeping, s.sweptAt = nil, t.score
		for _, change := range sweeps {
			s.sweeping = append(s.sweeping, &move{change, hopefulFactor})
		}
	}
	t.untried = s.movesFrom(t)
	s.trials = append(s.trials, t)
	s.work += t.plan.blocks()
	if t.draft != nil && t.draft.hasLongStage() {
		s.work += maxSearchWork
	}
	return t
}

func (s *strategySearch) traceTrial(t, from *trial, change strategy) {
	s.trace("strategy %d is ", t.number)
	if t.number > 0 {
		s.trace("strategy %d with ", from.number)
	}
	if t.err != nil {
		s.trace("%s, and is declined: %v\n", t.plan.describe(change), t.err)
		return
	}
	s.trace("%s, and costs about %g\n", t.plan.describe(change), t.draft.layout.Cost())
}

// movesFrom lists the sweeping moves, and then each other answer to each question of a trial.
func (s *strategySearch) movesFrom(t *trial) []*move {
	const leastBlocks = 2 // step by step, one function takes at least so many
	moves := slices.Clone(s.sweeping)
	if t.draft == nil || s.parts.Cost.InNeurons(t.draft.layout.Cost()) > stepwiseAbove*float64(max(t.plan.blocks(), leastBlocks)) {
		moves = append(moves, s.stepping)
	}
	for _, d := range t.plan.decisions {
		for answer := range d.answers {
			if answer == d.answer || d.term == everyTerm {
				continue
			}
			other := decision{d.question, answer, d.answers}
			if s.single[other] == nil {
				s.single[other] = &move{strategy{d.question: answer}, hopefulFactor}
			}
			moves = append(moves, s.single[other])
		}
	}
	return moves
}

// nextMove takes the most promising move off its trial's list. While no trial has a draft, they come in order.
func (s *strategySearch) nextMove() (from *trial, best *move) {
	least, place := leastPromise*s.best.score, 0
	for _, t := range s.trials {
		for k, m := range t.untried {
			if promise := t.score * m.factor * (1 + changePenalty*float64(t.changes)); promise < least || best == nil && s.best.draft == nil {
				from, best, least, place = t, m, promise, k
			}
		}
	}
	if best != nil {
		from.untried = slices.Delete(from.untried, place, place+1)
	}
	return from, best
}
