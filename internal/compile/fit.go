package compile

import (
	"context"
	"errors"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/fit"
	"github.com/epsnet/epsnet/internal/proof"
)

func buildFit(ctx context.Context, r *request) (*Result, error) {
	if len(fit.UsedInputs(r.problem)) == 0 {
		return buildStructural(ctx, r) // a constant leaves nothing to fit
	}
	result, err := runFit(ctx, r, r.fitRequest())
	if unmet := (*UnmetError)(nil); errors.As(err, &unmet) {
		unmet.Reason += "; loosen --eps or the limits, or use --method structural"
	}
	return result, err
}

func (r *request) fitRequest() fit.Request {
	return fit.Request{
		Problem: r.problem, Eps: r.Eps, Activation: r.Activation, Precision: r.Precision, Ideal: r.Ideal,
		MaxDepth: r.MaxDepth, MaxWeight: r.MaxWeight, Neurons: r.Neurons, Seed: r.Seed, Progress: r.Progress,
	}
}

func runFit(ctx context.Context, r *request, request fit.Request) (*Result, error) {
	certify := func(found *fit.Result) *Result {
		return r.certify("fit", proof.Subject{Problem: r.problem, Network: found.Network}, found.Proof)
	}
	found, err := fit.Network(ctx, request)
	if miss := (*fit.MissError)(nil); errors.As(err, &miss) {
		unmet := &UnmetError{Reason: miss.Reason}
		if miss.Nearest != nil {
			unmet.Best = certify(miss.Nearest)
			unmet.Reason += " (the best bound reached is " + decimal.Up(r.worst(unmet.Best), 3) + ")"
		}
		return nil, unmet
	} else if err != nil {
		return nil, err
	}
	if errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err()
	}
	result := certify(found)
	result.CutShort = ctx.Err() != nil
	return result, nil
}
