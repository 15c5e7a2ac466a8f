package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/network"
)

const (
	// gridShare is the most of eps that the local Taylor sum may take. The gadgets, which compute that sum, get the rest.
	gridShare = 0.995
	// holderRounds limits the grids that are built and checked.
	holderRounds = 8
	// After a miss, this share of what the gadgets added is set aside for them: with more room they add less.
	gadgetShare = 0.9
	// A round cuts the grid's part of eps by at most this factor.
	largestCut = 3
	// A network whose sampled error is so many times eps is not worth a proof.
	hopelessFactor = 3
)

func (s *search) holderParts() *circuit.Parts {
	return &circuit.Parts{Activation: s.Activation, Precision: s.Precision, Ideal: s.Spec.Ideal}
}

// holder builds Theorem 1's network on the coarsest grid that leaves its gadgets enough of the tolerance.
// How much they need is learnt from the checker.
func (s *search) holder(ctx context.Context) error {
	if !s.Spec.HasTolerance() {
		return errors.New("the holder method builds to a tolerance, not to a size: give Options.Eps")
	}
	onBox := s.Spec.Problem.Under(nil)
	if len(s.Spec.Problem.Conditions) > 0 && domain.Check(ctx, onBox) != nil {
		return cmp.Or(ctx.Err(), errors.New("the holder method lays its grid over the whole box, so the formula must be defined on all of it, "+
			"whatever Options.Where says; use another method"))
	}
	target, err := holder.FromFormula(onBox, s.alpha)
	if err != nil {
		return err
	}
	eps, allowed := s.Spec.Limits(), s.Spec.Limits()
	for o := range allowed {
		allowed[o] *= gridShare
	}
	var nearest *driver.Result
	hopeless := false
	for round, leastCells := 0, 1; round < holderRounds && !hopeless; round++ {
		s.Report("choosing the grid")
		grid, err := target.Coarsest(ctx, leastCells, allowed, nil)
		if err != nil {
			return err
		} else if grid == nil {
			break
		}
		s.Report("building a grid of %d cells a side", grid.Cells)
		candidate, err := grid.Build(s.holderParts(), eps)
		if err != nil {
			return &driver.Unmet{Reason: err.Error(), Nearest: nearest}
		}
		if err := s.checkBySampling(candidate.Network); err != nil {
			return err
		}
		result, err := s.Propose(ctx, candidate)
		if err != nil {
			return err
		}
		if result.Proved() {
			result.Notes = s.theoremNotes(ctx, target, grid.Cells, result.Network)
			return nil
		}
		if nearest == nil || result.Worst() < nearest.Worst() {
			nearest = result
		}
		leastCells = grid.Cells + 1
		for o := range eps {
			// A gadget that is pressed too hard rounds badly, so even a wide miss earns a try with more room.
			left := eps[o] - gadgetShare*(result.Judged(o)-grid.Error[o])
			hopeless = hopeless || left <= 0 && allowed[o] < eps[o]/2
			allowed[o] = min(allowed[o], max(left, allowed[o]/largestCut))
		}
	}
	switch {
	case nearest == nil:
		return fmt.Errorf("the network is too large to build: at alpha %v, eps needs more than %d cells along each axis, "+
			"which is the limit for %d inputs; "+
			"raise Options.Eps, raise Options.Alpha if the formula is smoother, or use the structural method",
			s.alpha, target.MaxCells(), len(s.Spec.Problem.Box))
	case nearest.Worst() <= math.MaxFloat64:
		return s.holderUnmet(nearest, "the best bound proved is "+decimal.Up(nearest.Worst(), 3))
	}
	return s.holderUnmet(nil, "no finite bound was proved")
}

func (s *search) holderUnmet(nearest *driver.Result, finding string) *driver.Unmet {
	advice := "raise Options.Eps, or use the structural method, which rounds less"
	if s.Arithmetic().Narrow() {
		advice = useFloat64 + ", " + advice
	}
	if !s.Spec.Ideal {
		advice = "leave the rounding of a run out with Options.Ideal, " + advice
	}
	reason := fmt.Sprintf("eps is out of reach of the holder network of %v in %v: %s; %s", s.Activation, s.Precision, finding, advice)
	return &driver.Unmet{Nearest: nearest, Reason: reason}
}

// checkBySampling spares the checker a network that a run shows to be far from the tolerance.
func (s *search) checkBySampling(net *network.Network) error {
	if s.Spec.Ideal && s.Arithmetic().Narrow() {
		return nil // a run says little about real arithmetic
	}
	if seen := sample.Error(s.Spec.Problem, net); seen > hopelessFactor*slices.Max(s.Spec.Limits()) {
		return s.holderUnmet(nil, fmt.Sprintf("its rounding floor, as sampled, is %.2g", seen))
	}
	return nil
}
