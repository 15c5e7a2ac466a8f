package build

import (
	"context"
	"errors"
	"fmt"
	"math"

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

// auto builds by structure, prunes the result, and tries a fit where one can win. The driver keeps the best of the three.
func (s *search) auto(ctx context.Context) error {
	err := s.structural(ctx)
	unmet, missed := errors.AsType[*driver.Unmet](err)
	if err != nil && !missed {
		return err
	}
	built := s.Best()
	rival, worthTrying := s.rivalOf(built)
	if s.Spec.HasTolerance() {
		s.prune(ctx, unmet)
	} else {
		s.pruneAtSize(ctx)
	}
	if pruned := s.Best(); pruned != built {
		rival.ToBeat = pruned.Worst()
		if s.Spec.HasTolerance() {
			// A fit does best by growing an eighth past its size and shrinking back.
			rival.Neurons = min(rival.Neurons, pruned.Network.Size().Neurons*9/8)
		}
	}
	if worthTrying && ctx.Err() == nil {
		_, _ = fit.Network(ctx, rival) // a rival that fails just does not win
	}
	if s.Best() == nil && ctx.Err() != nil {
		return fmt.Errorf("%w, in a fit that was tried after this: %v", ctx.Err(), err)
	}
	return err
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
		rival.Work, rival.ToBeat = givenSizeWork, built.Worst()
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

// prune removes neurons from the structural network: the best, or else one that met the tolerance but not the limits.
// It returns the smaller network, or nil. unmet is why there is no best.
func (s *search) prune(ctx context.Context, unmet *driver.Unmet) *driver.Result {
	built := s.Best()
	if built == nil {
		built = unmet.Nearest
	}
	if built == nil || !built.Proved() || !s.prunable() {
		return nil
	}
	request := fit.NewRequest(s.Driver)
	request.Rival, request.Work = true, pruningWork
	if !s.piecewiseLinear() {
		request.Work = smoothPruningWork
	}
	pruned, err := fit.Prune(ctx, request, built.Network)
	if err != nil {
		return nil
	}
	pruned.Notes = []string{fmt.Sprintf("pruned from a structural network of %d neurons", built.Network.Size().Neurons)}
	return pruned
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
		pruned := finer.prune(ctx, unmet)
		if pruned == nil {
			return
		}
		s.Adopt(pruned)
	}
}
