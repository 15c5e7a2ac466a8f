package build

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/spec"
)

// A builder is told a target error for each output, and plans for that. The proved bound differs from the plan, mostly by
// rounding, which the builder does not foresee. So the searches in this file move the targets until the checker agrees.

// The constants of the search for a tolerance. They are empirical, and affect only size and time.
const (
	// The first target is this share of the tolerance. A fitted block's error is sampled, so it needs more room.
	linearShare, smoothShare = 0.999, 0.96
	// Below the rounding floor, the first target is so many roundings of the output's size, for the sake of a near miss to report.
	floorTargetRoundings = 2000
	// In float64, proofs near the floor are slow, so there is a single try, looser by this factor.
	floorLoosening = 10

	maxRounds = 8
	// The search ends after so many rounds in a row whose miss is above this share of the least.
	maxStalledRounds, progressShare = 3, 0.9
)

// structuralSearch steers the structural builder.
type structuralSearch struct {
	*search
	builder *structural.Builder
	deepest int // the most layers of any candidate
}

// buildStructural runs one search under a limit on depth. It returns the most layers of any network that it built.
func (s *search) buildStructural(ctx context.Context, maxDepth int) (deepest int, err error) {
	parts := &circuit.Parts{Activation: s.Activation, Precision: s.Precision, Cost: s.Cost, MaxWeight: s.MaxWeight, Ideal: s.Spec.Ideal}
	b := &structuralSearch{search: s, builder: structural.NewBuilder(s.Spec.Problem, parts, maxDepth, s.Seed)}
	b.builder.Trace = s.Trace
	b.builder.Weigh(s.Spec)
	if s.Spec.HasTolerance() {
		err = b.toTolerance(ctx)
	} else {
		err = b.toSize(ctx)
	}
	return b.deepest, err
}

func (s *structuralSearch) build(ctx context.Context, targets []float64) (*structural.Candidate, error) {
	relative := 1.0
	for o, target := range targets {
		relative = min(relative, target/s.sampled[o].Mag()) // a carrier's error does not follow a relative tolerance
	}
	c, err := s.builder.Build(ctx, targets, relative)
	if err == nil {
		s.deepest = max(s.deepest, c.Network.Size().Depth)
	}
	return c, err
}

// propose hands a candidate to the driver. With a tolerance, even one that is too large is proved:
// it shows what size is needed, and can be pruned.
func (s *structuralSearch) propose(ctx context.Context, built *structural.Candidate) (*driver.Result, error) {
	c := driver.Candidate{Method: "structural", Network: built.Network, Witness: built.Witness, ProveOverLimits: s.Spec.HasTolerance()}
	// A witness charges the rounding of the largest values everywhere. In few inputs, branch and bound can do better.
	const maxSearchedInputs, searchWork = 2, 3_000_000
	if s.Spec.IsRelative() && built.Network.Inputs() <= maxSearchedInputs {
		c.MaxBoxes = 1 + searchWork/(1+built.Network.Size().Nonzeros)
	}
	if !s.Spec.HasTolerance() {
		c.Aim = slices.Repeat([]spec.Requirement{{Real: spec.Finite()}}, len(s.sampled))
	}
	return s.Propose(ctx, c)
}

// proposeConstant proposes a constant network, if the samples say that one may do.
func (s *structuralSearch) proposeConstant(ctx context.Context) {
	for o, values := range s.sampled {
		if values.Rad() > s.Spec.Limits()[o] {
			return
		}
	}
	if c := s.builder.Constant(ctx, s.Spec.Limits()); c != nil && s.AllowWeights(c.Network) {
		_, _ = s.propose(ctx, c) // if it fails, the search goes on as usual
	}
}

// toTolerance builds for a little less than the tolerance, and sets aside in each round what the last one did not foresee.
func (s *structuralSearch) toTolerance(ctx context.Context) error {
	s.proposeConstant(ctx)
	targets, rounds := s.firstTargets()
	var nearest *driver.Result
	for stalled := 0; s.Best() == nil; rounds-- {
		if rounds == 0 || stalled == maxStalledRounds {
			return s.explainMiss(nearest)
		}
		s.Report("building")
		candidate, err := s.build(ctx, targets)
		var result *driver.Result
		if err == nil {
			result, err = s.propose(ctx, candidate)
		}
		if unmet, declined := errors.AsType[*driver.Unmet](err); declined && !unmet.OverLimit && nearest != nil {
			return s.explainMiss(nearest)
		}
		if err != nil || result.Proved() {
			return err
		}
		miss, least := result.MissFactor(), math.Inf(1)
		if tryAgain := s.builder.Missed(candidate, miss); !tryAgain {
			for o, eps := range s.Spec.Limits() {
				targets[o] = nextTarget(targets[o], candidate.Expected[o], result.Judged(o), eps, rounds%2 == 0)
			}
		}
		if nearest != nil {
			least = nearest.MissFactor()
		}
		stalled++
		if miss < progressShare*least {
			stalled = 0
		}
		if nearest == nil || miss < least {
			nearest = result
		}
	}
	return nil
}

// firstTargets returns each output's target for the first round, and the number of rounds to allow.
func (s *structuralSearch) firstTargets() (targets []float64, rounds int) {
	share := smoothShare
	if s.piecewiseLinear() {
		share = linearShare
	}
	targets, rounds = s.Spec.Limits(), maxRounds
	narrow := s.Arithmetic().Narrow()
	for o := range targets {
		targets[o] *= share
		// In real arithmetic a narrow format has no floor, since many rounded weights can add up to a finer one.
		if !s.belowRoundingFloor(o) || s.Spec.Ideal && narrow {
			continue
		}
		targets[o] = floorTargetRoundings * s.Arithmetic().Unit() * s.sampled[o].Mag()
		if !narrow {
			targets[o] *= floorLoosening
			rounds = 1
		}
	}
	return targets, rounds
}

// nextTarget returns an output's target after a round in which the builder expected one bound and the checker proved another.
//
// The difference is what the builder did not foresee. If it leaves room under eps, it is set aside. If not, it may be
// in proportion to the target, as an error that a steep part magnifies is; or it may be rounding, which grows as the network
// does. So the rounds take turns: some shrink the target, and the others move it towards the rounding, where the total is least.
func nextTarget(target, expected, bound, eps float64, mayShrink bool) float64 {
	const (
		overflowLoosening = 1000 // a much coarser network may have a finite bound
		leavesRoom        = 0.8  // of eps
		setAside          = 1.15 // since a finer network rounds more
		leastStep         = 0.99 // so that no round repeats the last
		proportional      = 10   // times the target; past this, it is taken for rounding
		shrinkRoom        = 0.9
		largestShrink     = 0.2
	)
	switch unforeseen := bound - min(expected, target); {
	case bound <= eps:
		return target
	case math.IsInf(bound, 1):
		return target * overflowLoosening
	case unforeseen < leavesRoom*eps:
		return min(eps-setAside*unforeseen, leastStep*target)
	case unforeseen < proportional*target && mayShrink:
		return target * max(shrinkRoom*eps/bound, largestShrink)
	default:
		return math.Sqrt(target * unforeseen / 2)
	}
}

// toSize bisects on the logarithm of the target, for the most accurate network within the limit on neurons.
func (s *structuralSearch) toSize(ctx context.Context) error {
	const (
		first           = 10  // the first target is one such part of the outputs' size
		coarsest        = 1e4 // a target of so many times that size surely fits
		descent         = 16  // the factor by which the target falls until one fails
		resolution      = 1.02
		finestRoundings = 64
		// A finer network whose bound is worse than the best by this factor shows that rounding has taken over.
		roundingTakesOver = 1.5
	)
	size := 1e-300 // for outputs that are 0
	for _, values := range s.sampled {
		size = max(size, values.Mag())
	}
	fits, fails := coarsest*size, 0.0
	for target := size / first; fits > resolution*fails && fits > finestRoundings*s.Arithmetic().Unit()*size; {
		s.Report("trying an error of %.2g", target)
		candidate, err := s.build(ctx, slices.Repeat([]float64{target}, len(s.sampled)))
		var result *driver.Result
		if err == nil {
			result, err = s.propose(ctx, candidate)
		}
		switch unmet, declined := errors.AsType[*driver.Unmet](err); {
		case err != nil && !declined:
			return err
		case declined && !unmet.OverLimit && s.Best() == nil && target > size:
			return err // no tolerance is loose enough
		case declined || !result.Proved() || result.Worst() > roundingTakesOver*s.Best().Worst():
			fails = target
		default:
			fits = target
		}
		target = math.Sqrt(fits) * math.Sqrt(fails)
		if fails == 0 {
			target = fits / descent
		}
	}
	if s.Best() == nil {
		return &driver.Unmet{Reason: fmt.Sprintf("no network of %d neurons was proved; raise Options.Neurons", s.Neurons)}
	}
	return nil
}
