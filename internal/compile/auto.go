package compile

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/fit"
)

// auto builds by structure, prunes the result, tries a fit where one can win, and keeps the smallest proved network.
func auto(ctx context.Context, r *request) (*Result, error) {
	best, err := buildStructural(ctx, r)
	unmet := (*UnmetError)(nil)
	if err != nil && !errors.As(err, &unmet) || best != nil && best.CutShort {
		return best, err
	}
	rival, worthTrying := r.rivalOf(best)
	if pruned := r.prune(ctx, best, unmet); errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	} else if pruned != nil {
		// A fit does best by growing past its size and shrinking back.
		best, err = pruned, nil
		if rival.ToBeat = r.worst(best); r.Eps != nil {
			rival.Neurons = min(rival.Neurons, best.Model.Network.Size().Neurons*9/8)
		}
	}
	if worthTrying && ctx.Err() == nil {
		fitted, fitErr := runFit(ctx, r, rival)
		if errors.Is(fitErr, context.Canceled) {
			return nil, fitErr
		} else if fitErr == nil && (best == nil || r.beats(fitted, best)) {
			return fitted, nil
		}
	}
	if best == nil && ctx.Err() != nil {
		return nil, fmt.Errorf("%w, in a fit that was tried after this: %v", ctx.Err(), err)
	} else if best != nil {
		best.CutShort = ctx.Err() != nil
	}
	return best, err
}

// beats reports whether a has fewer neurons than b or, with no tolerance to meet, a lower bound.
func (r *request) beats(a, b *Result) bool {
	if r.Eps == nil {
		return r.worst(a) < r.worst(b)
	}
	return a.Model.Network.Size().Neurons < b.Model.Network.Size().Neurons
}

// rivalOf returns the search by fitting that could beat a structural network, which is nil if there is none.
func (r *request) rivalOf(built *Result) (fit.Request, bool) {
	rival := r.fitRequest()
	rival.Rival, rival.Work, rival.ToBeat = true, fit.FullWork/2, math.Inf(1)
	if r.Activation.Hinges() != nil {
		rival.Work *= 2 // its steps are in float32, and take half the time
	}
	inputs := len(fit.UsedInputs(r.problem))
	if built == nil {
		return rival, !r.drownsInRounding()
	}
	if built.lastResort {
		rival.Neurons = built.Model.Network.Size().Neurons - 1
		return rival, rival.Neurons > 0 && !r.drownsInRounding()
	}
	// In one variable the structural builder fits smooth activations itself. For one output it has the best knots
	// for one layer, where a fit can only save the carrier, and deeper blocks that a fit does not find.
	size := built.Model.Network.Size()
	settled := len(r.problem.Outputs) == 1 && (r.MaxDepth == 1 || r.Eps != nil && size.Depth > 1)
	if inputs == 1 && (settled || r.Eps != nil && r.Activation.Hinges() == nil) {
		return rival, false
	}
	if r.Eps == nil {
		rival.Work, rival.ToBeat = fit.FullWork/5, r.worst(built)
		return rival, size.Neurons > 0
	}
	// The more neurons there are to save, the more work is worth spending.
	rival.Neurons, rival.Work = size.Neurons-1, min(rival.Work, 1.2e10+2e5*math.Pow(float64(size.Neurons), 3))
	if inputs > 2 {
		// Here a fit seldom wins unless it does so early.
		rival.Work = min(rival.Work, fit.FullWork/12)
	}
	return rival, rival.Neurons > 0 && inputs <= 4
}
