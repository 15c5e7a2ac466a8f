package build

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/spec"
)

// The constants of the automatic method. They were chosen on the benchmarks, and affect only size and time.
const (
	// maxTrainedInputs is the most inputs with which training is tried, since its proofs are by branch and bound.
	maxTrainedInputs = 4

	// A rival fit may do this much work, and more as the cube of the neurons that there are to save.
	rivalBaseWork, rivalWorkPerCube = 1.2e10, 2e5
	// With more than two inputs a fit seldom wins unless it does so early.
	manyInputsWork = fit.FullWork / 12
	// At a given size there is no tolerance to end a fit early.
	givenSizeWork = fit.FullWork / 5

	pruningWork = fit.FullWork / 4
	// Smooth networks are small, but weights that cancel can make a proof run to its limit.
	smoothPruningWork = pruningWork / 12

	// At a given size, each round of pruning asks for this share of the best error so far.
	finerShare, finerRounds = 0.7, 4
)

// auto builds by structure, and then prunes the result and tries a fit, where those can win. The driver keeps the best of the three.
func (s *search) auto(ctx context.Context) error {
	err := s.structural(ctx)
	unmet, missed := errors.AsType[*driver.Unmet](err)
	if err != nil && !missed {
		return err
	}
	switch {
	case !s.Spec.HasTolerance():
		s.improveAtSize(ctx)
	case s.Best() == nil:
		s.replaceMiss(ctx, unmet)
	case s.Cost == cost.Binaries: // training pulls the neurons of a curve apart, and each then needs a binary of its own
	default:
		s.improveSize(ctx)
	}
	if s.Best() == nil && ctx.Err() != nil {
		return fmt.Errorf("%w, in a fit that was tried after this: %v", ctx.Err(), err)
	}
	return err
}

// improveSize looks for a smaller network than the structural one, which meets the tolerance.
//
// Pruning seldom saves half of the neurons, and its cost rises with the structural size. A fit costs little if it is to be
// small, and a few neurons show whether it will be. So the fit goes first, for as long as it looks to save half. If it
// does not, pruning has its turn, and the fit goes on only if it may beat that.
func (s *search) improveSize(ctx context.Context) {
	built := s.Best()
	size := built.Network.Size().Neurons
	request, worthFitting := s.rivalOf(built)
	if !worthFitting && !s.prunable() {
		return
	}
	fitting, pruning := fit.NewRival(ctx, request), fit.NewRival(ctx, s.pruningRequest())
	if worthFitting && s.prunable() {
		fitting.Grow(size / 2)
		if fitting.Prove() != nil {
			return
		}
	}
	if s.prunable() {
		pruning.Prune(built.Network)
	}
	pruned := pruning.Neurons(size)
	if worthFitting {
		fitting.Grow(min(size-1, withRoomToShrink(pruned)))
	}
	if fitting.Neurons(size) < pruned {
		fitting.Prove()
	}
	notePruning(pruning.Prove(), built)
	fitting.Prove() // if it was the larger, and the pruned network was not proved
}

// withRoomToShrink returns the size to which a fit may grow if it is to beat so many neurons.
// A fit does best by growing an eighth past its size and shrinking back.
func withRoomToShrink(neurons int) int { return neurons * 9 / 8 }

// replaceMiss looks for a network that meets the tolerance, where the structural builder has found none within the limits.
func (s *search) replaceMiss(ctx context.Context, unmet *driver.Unmet) {
	request, worthTrying := s.rivalOf(nil)
	if s.prune(ctx, unmet.Nearest) != nil {
		request.Neurons = min(request.Neurons, withRoomToShrink(s.Best().Network.Size().Neurons))
	}
	if worthTrying && ctx.Err() == nil {
		_, _ = fit.Network(ctx, request) // a rival that fails just does not win
	}
}

// improveAtSize looks for a smaller error than the structural network's, within the limit on neurons.
func (s *search) improveAtSize(ctx context.Context) {
	request, worthTrying := s.rivalOf(s.Best())
	s.pruneAtSize(ctx)
	if s.Best() != nil {
		request.ToBeat = s.Best().Worst()
	}
	if worthTrying && ctx.Err() == nil {
		_, _ = fit.Network(ctx, request) // a rival that fails just does not win
	}
}

// rivalOf returns the fit that could beat a structural network, which may be nil, and reports whether it is worth trying.
func (s *search) rivalOf(built *driver.Result) (fit.Request, bool) {
	rival := fit.NewRequest(s.Driver)
	rival.Rival, rival.ToBeat = true, math.Inf(1)
	if !s.piecewiseLinear() {
		rival.Work /= 2 // its steps are in float64, and take twice the time
	}
	if built == nil {
		return rival, !s.anyBelowRoundingFloor()
	}
	size := built.Network.Size()
	if s.wentShallow {
		rival.Neurons = size.Neurons - 1
		return rival, rival.Neurons > 0 && !s.anyBelowRoundingFloor()
	}
	inputs := len(fit.UsedInputs(s.Spec.Problem))
	if inputs == 1 && s.hasBestCurve(size.Depth) {
		return rival, false
	}
	if !s.Spec.HasTolerance() {
		rival.Work = givenSizeWork
		return rival, size.Neurons > 0
	}
	rival.Neurons = size.Neurons - 1
	rival.Work = min(rival.Work, rivalBaseWork+rivalWorkPerCube*math.Pow(float64(size.Neurons), 3))
	if inputs > 2 {
		rival.Work = min(rival.Work, manyInputsWork)
	}
	return rival, rival.Neurons > 0 && inputs <= maxTrainedInputs
}

// hasBestCurve reports whether a structural network of one input and that depth is as good as a fit can be.
// The structural builder fits smooth activations itself. For one output it has the best knots for one layer,
// where a fit can only save the carrier, and deeper blocks that a fit does not find.
func (s *search) hasBestCurve(depth int) bool {
	if s.Spec.HasTolerance() && !s.piecewiseLinear() {
		return true
	}
	return len(s.sampled) == 1 && (s.MaxDepth == 1 || s.Spec.HasTolerance() && depth > 1)
}

// prunable reports whether pruning can gain anything. The blocks of one variable are already as small as training makes them.
func (s *search) prunable() bool {
	inputs := len(fit.UsedInputs(s.Spec.Problem))
	return inputs > 1 && inputs <= maxTrainedInputs
}

// prune removes neurons from a structural network, which may be nil or over the limits. It returns the smaller network, or nil.
func (s *search) prune(ctx context.Context, built *driver.Result) *driver.Result {
	if built == nil || !built.Proved() || !s.prunable() {
		return nil
	}
	pruned, _ := fit.Prune(ctx, s.pruningRequest(), built.Network) // a failure leaves the best as it was
	notePruning(pruned, built)
	return pruned
}

func (s *search) pruningRequest() fit.Request {
	request := fit.NewRequest(s.Driver)
	request.Rival, request.Work = true, pruningWork
	if !s.piecewiseLinear() {
		request.Work = smoothPruningWork
	}
	return request
}

// notePruning says where a pruned network, which may be nil, came from.
func notePruning(pruned, built *driver.Result) {
	if pruned != nil {
		pruned.Notes = []string{fmt.Sprintf("pruned from a structural network of %d neurons", built.Network.Size().Neurons)}
	}
}

// pruneAtSize builds ever more accurate networks, for as long as pruning brings them down to the limit on neurons.
func (s *search) pruneAtSize(ctx context.Context) {
	for range finerRounds {
		if s.Best() == nil || !s.prunable() {
			return
		}
		tolerance := spec.Finite().AtMost(finerShare * s.Best().Worst())
		finer := s.under(s.For(s.Spec.With(spec.Either, func(int, spec.Tolerance) spec.Tolerance { return tolerance })))
		_, err := finer.buildStructural(ctx, s.MaxDepth)
		unmet, missed := errors.AsType[*driver.Unmet](err)
		if err != nil && !missed {
			return
		}
		built := finer.Best()
		if built == nil {
			built = unmet.Nearest
		}
		pruned := finer.prune(ctx, built)
		if pruned == nil {
			return
		}
		s.Adopt(pruned)
	}
}
