package compile

import (
	"context"
	"errors"
	"math"

	"github.com/epsnet/epsnet/internal/fit"
)

// auto tries the methods that can win, and keeps the smallest proved network.
func auto(ctx context.Context, r *request) (*Result, error) {
	built, err := buildStructural(ctx, r)
	unmet := (*UnmetError)(nil)
	if err != nil && !errors.As(err, &unmet) || built != nil && built.CutShort {
		return built, err
	}
	rival, worthTrying := r.rivalOf(built)
	if !worthTrying {
		return built, err
	}
	fitted, fitErr := runFit(ctx, r, rival)
	switch {
	case errors.Is(fitErr, context.Canceled):
		return nil, fitErr
	case fitErr == nil && (built == nil || r.Eps != nil || r.worst(fitted) < r.worst(built)):
		return fitted, nil
	case built != nil:
		built.CutShort = ctx.Err() != nil
	case errors.Is(fitErr, context.DeadlineExceeded):
		return nil, fitErr
	}
	return built, err
}

// rivalOf returns the search by fitting that could beat a structural network, which is nil if there is none.
func (r *request) rivalOf(built *Result) (fit.Request, bool) {
	rival := r.fitRequest()
	rival.Rival, rival.Work, rival.ToBeat = true, fit.FullWork/2, math.Inf(1)
	inputs := len(fit.UsedInputs(r.problem))
	if built == nil {
		return rival, !r.drownsInRounding()
	}
	// In one variable the structural builder has the best knots for one layer, and fits smooth activations itself.
	size := built.Model.Network.Size()
	if inputs == 1 && (r.MaxDepth == 1 && len(r.problem.Outputs) == 1 || r.Eps != nil && r.Activation.Hinges() == nil) {
		return rival, false
	}
	if r.Eps == nil {
		rival.Work, rival.ToBeat = fit.FullWork/5, r.worst(built)
		return rival, size.Neurons > 0
	}
	// The more neurons there are to save, the more work is worth spending.
	rival.Neurons, rival.Work = size.Neurons-1, min(rival.Work, 5e9+2e5*math.Pow(float64(size.Neurons), 3))
	if inputs > 2 {
		// Here a fit seldom wins unless it does so early.
		rival.Work = min(rival.Work, fit.FullWork/12)
	}
	return rival, rival.Neurons > 0 && inputs <= 4
}

// drownsInRounding reports whether any tolerance is drowned, so that no fit can reach it.
func (r *request) drownsInRounding() bool {
	for o := range r.Eps {
		if r.drowned(o) {
			return true
		}
	}
	return false
}
