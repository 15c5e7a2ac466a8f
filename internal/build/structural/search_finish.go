package structural

import (
	"context"
	"math"
	"slices"
)

// A trial's cost is only an estimate: its ranges may be guesses, and it has had one style. Finishing it mends both, but can take
// a second where a trial takes a hundredth. So only the most promising few are finished.

// The limits on finishing. They are empirical, and affect only size and time.
const (
	maxFinished, maxUnfinished = 3, 4
	maxStyleGain               = 1.3 // no style brings a draft down by much more than this factor
	// After about half a second's work in searches for ranges, a trial that needs more must promise a clear gain.
	maxRangeWork, clearGain = 300_000, 1.3
)

// finishing is the state of bestDraft.
type finishing struct {
	*Builder
	best       *draft
	finished   []*trial
	unfinished int
	workBefore int
}

// bestDraft returns the cheapest draft of some trials, which come in the order of their scores.
// If there is none, it returns the error of the formula as written, whose terms the user knows.
func (b *Builder) bestDraft(ctx context.Context, trials []*trial) (best *draft, err error) {
	f := finishing{Builder: b, workBefore: b.searches.work}
	b.ceiling = math.Inf(1)
	for k, t := range trials {
		if k > 0 && !f.isWorthFinishing(t) {
			continue
		}
		d, reason := b.finish(ctx, t)
		if reason != nil {
			b.trace("strategy %d cannot be finished: %v\n", t.number, reason)
			f.unfinished++
			if err == nil || t.isAsWritten() {
				err = reason
			}
			continue
		}
		b.trace("strategy %d costs %g once it is finished\n", t.number, d.layout.Cost())
		f.finished = append(f.finished, t)
		if f.best == nil || b.score(d) < b.score(f.best) {
			f.best, b.ceiling = d, ceilingFactor*d.layout.Cost()
		}
	}
	if f.best == nil {
		return nil, err
	}
	return f.best, nil
}

func (t *trial) isAsWritten() bool { return t.plan.decisions.follow(everywhere(asWritten)) }

func (f *finishing) isWorthFinishing(t *trial) bool {
	// Many answers change nothing, and plans that match in cost and layers are most likely the same.
	isRepeated := func(other *trial) bool {
		return other.score == t.score && other.draft != nil && other.draft.layout.Depth() == t.draft.layout.Depth()
	}
	switch {
	case f.isKnownUndefined(t.plan):
		return false
	case f.best == nil:
		return f.unfinished < maxUnfinished || t.isAsWritten() && f.unfinished < 2*maxUnfinished
	case f.unfinished >= maxUnfinished || len(f.finished) >= maxFinished:
		return false
	case t.draft == nil || slices.ContainsFunc(f.finished, isRepeated):
		return false
	case t.plan.guessed && f.searches.work-f.workBefore > maxRangeWork:
		return clearGain*t.score < f.score(f.best)
	}
	return t.score < maxStyleGain*f.score(f.best)
}

// finish returns a trial's best draft, on ranges that are proved.
func (b *Builder) finish(ctx context.Context, t *trial) (d *draft, err error) {
	if t.err != nil && !t.plan.guessed {
		return nil, t.err
	}
	if err := b.checkDomain(ctx, t.plan); err != nil {
		return nil, err
	}
	d = t.draft
	if t.plan.guessed {
		d, err = b.runPasses(ctx, draft{eps: t.eps, strategy: t.strategy, style: b.firstStyle()})
	}
	if err != nil {
		return nil, err
	}
	return b.bestStyle(ctx, d), nil
}
