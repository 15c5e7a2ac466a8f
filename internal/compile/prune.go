package compile

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/fit"
	"github.com/epsnet/epsnet/internal/proof"
)

// prune returns a network that beats what the structural builder made, or missed the size with, or else nil.
func (r *request) prune(ctx context.Context, built *Result, unmet *UnmetError) (best *Result) {
	// The blocks of one variable are already as small as training makes them.
	if inputs := len(fit.UsedInputs(r.problem)); inputs < 2 || inputs > 4 || built == nil && r.Eps == nil {
		return nil
	}
	if r.Eps != nil {
		return r.pruneTo(ctx, r.Eps, built, unmet)
	}
	// At a given size, it prunes ever finer networks for as long as they come down to it.
	finer := *r
	for range 4 {
		finer.Eps = slices.Repeat([]float64{0.7 * r.worst(built)}, len(r.sampled))
		larger, _, err := searchStructural(ctx, &finer)
		if err != nil && !errors.As(err, &unmet) {
			break
		}
		if built = r.pruneTo(ctx, finer.Eps, larger, unmet); built == nil {
			break
		}
		best = built
	}
	return best
}

func (r *request) pruneTo(ctx context.Context, eps []float64, built *Result, unmet *UnmetError) *Result {
	if built == nil {
		if built = unmet.Best; built == nil || built.Proof.Verdict != proof.Proved {
			return nil
		}
	}
	request := r.fitRequest()
	request.Eps, request.Rival, request.Work = eps, true, fit.FullWork/4
	if r.Activation.Hinges() == nil {
		request.Work /= 12 // these networks are small, but weights that cancel can make a proof run to its limit
	}
	found, err := fit.Prune(ctx, request, built.Model.Network)
	if err != nil {
		return nil
	}
	result := r.certify("fit", proof.Subject{Problem: r.problem, Network: found.Network}, found.Proof)
	result.Notes = []string{fmt.Sprintf("pruned from a structural network of %d neurons", built.Model.Network.Size().Neurons)}
	return result
}
