package compile

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/structural"
	"github.com/epsnet/epsnet/internal/structural/circuit"
)

// structuralSearch steers the structural builder by what the checker proves.
type structuralSearch struct {
	*request
	builder *structural.Builder
	deepest int // the most layers of any candidate
}

// searchStructural runs one search. It also returns the most layers of any network that it built.
func searchStructural(ctx context.Context, r *request) (_ *Result, deepest int, _ error) {
	s := &structuralSearch{request: r}
	result, err := s.run(ctx)
	return result, s.deepest, err
}

func (s *structuralSearch) run(ctx context.Context) (*Result, error) {
	r := s.request
	parts := &circuit.Parts{Activation: r.Activation, Precision: r.Precision, MaxWeight: r.MaxWeight, Ideal: r.Ideal}
	s.builder = structural.NewBuilder(r.problem, parts, r.MaxDepth, r.Seed)
	search := s.toTolerance
	if r.Eps == nil {
		search = s.toSize
	}
	result, err := search(ctx)
	if declined := (*structural.Declined)(nil); errors.As(err, &declined) {
		return nil, &UnmetError{Reason: declined.Reason}
	} else if err != nil {
		return nil, err
	}
	switch size := result.Model.Network.Size(); {
	case r.Neurons > 0 && size.Neurons > r.Neurons:
		return nil, &UnmetError{Best: result, Reason: fmt.Sprintf("the smallest network found has %d neurons, not %d; raise --neurons or --eps", size.Neurons, r.Neurons)}
	case r.MaxWeight > 0 && size.Magnitude > r.MaxWeight:
		return nil, &UnmetError{Best: result, Reason: fmt.Sprintf("the network found has a weight of %.3g, above %g; raise --max-weight or --eps, or rescale the formula", size.Magnitude, r.MaxWeight)}
	}
	return result, nil
}

func (s *structuralSearch) build(ctx context.Context, targets []float64) (*structural.Candidate, error) {
	relative := 1.0
	for o, target := range targets {
		relative = min(relative, target/s.sampled[o].Mag())
	}
	c, err := s.builder.Build(ctx, targets, relative)
	if err == nil {
		s.deepest = max(s.deepest, c.Network.Size().Depth)
	}
	if err != nil || s.MaxWeight == 0 || c.Network.Size().Magnitude <= s.MaxWeight || !circuit.Rescalable(s.Activation) {
		return c, err
	}
	if c.Network, c.Witness, err = circuit.LimitWeights(c.Network, c.Witness, s.Activation, s.MaxWeight); err != nil {
		return nil, &structural.Declined{Reason: err.Error()}
	}
	if depth := c.Network.Size().Depth; s.MaxDepth > 0 && depth > s.MaxDepth {
		return nil, &structural.Declined{Reason: fmt.Sprintf("keeping the weights within %g takes %d layers, not %d; raise --max-weight or --max-depth", s.MaxWeight, depth, s.MaxDepth)}
	}
	return c, nil
}

func (s *structuralSearch) check(ctx context.Context, c *structural.Candidate) (*Result, error) {
	s.Progress(fmt.Sprintf("proving %d neurons", c.Network.Size().Neurons))
	subject, goal := proof.Subject{Problem: s.problem, Network: c.Network, Witness: c.Witness}, s.goal()
	goal.WitnessOnly = true
	if s.Eps == nil {
		goal.Eps = slices.Repeat([]float64{math.MaxFloat64}, len(s.sampled))
	}
	proved, err := prove(ctx, subject, goal)
	if err != nil {
		return nil, err
	}
	return s.certify("structural", subject, proved), nil
}

// constant returns a proved constant network, or nil if none is found to meet the request.
func (s *structuralSearch) constant(ctx context.Context) *Result {
	for o, values := range s.sampled {
		if values.Rad() > s.Eps[o] {
			return nil
		}
	}
	c := s.builder.Constant(ctx, s.Eps)
	if c == nil || s.MaxWeight > 0 && c.Network.Size().Magnitude > s.MaxWeight {
		return nil
	}
	result, err := s.check(ctx, c)
	if err != nil || result.Proof.Verdict != proof.Proved {
		return nil
	}
	return result
}

// toTolerance builds for a little less than the tolerance. What the builder does not foresee, mostly rounding,
// is measured by the checker and set aside in the next round. Where that alone is too much, the rounds look for
// the least bound instead: rounding grows as the network does, so the best target is near the rounding itself.
func (s *structuralSearch) toTolerance(ctx context.Context) (*Result, error) {
	if result := s.constant(ctx); result != nil {
		return result, nil
	}
	share := 0.999
	if s.Activation.Hinges() == nil {
		share = 0.96
	}
	targets, rounds := make([]float64, len(s.Eps)), 8
	for o, eps := range s.Eps {
		if targets[o] = share * eps; s.drowned(o) && (!s.Ideal || !arith.Of(s.Precision).Narrow()) {
			targets[o] = 2000 * arith.Of(s.Precision).Unit() * s.sampled[o].Mag()
			if !arith.Of(s.Precision).Narrow() {
				// Only an exact network can succeed, and proofs near this floor are slow: one looser try must do.
				targets[o], rounds = 10*targets[o], 1
			}
		}
	}
	var best *Result
	least, stalled := math.Inf(1), 0
	for round := 0; round < rounds && stalled < 3; round++ {
		s.Progress("building")
		candidate, err := s.build(ctx, targets)
		var result *Result
		if err == nil {
			result, err = s.check(ctx, candidate)
		}
		if declined := (*structural.Declined)(nil); best != nil && errors.As(err, &declined) {
			break
		} else if err != nil || result.Proof.Verdict == proof.Proved {
			return result, err
		}
		miss := s.missFactor(result)
		for o, output := range result.Proof.Outputs {
			bound, eps := s.judged(output), s.Eps[o]
			switch unforeseen := bound - min(candidate.Expected[o], targets[o]); {
			case bound <= eps:
			case math.IsInf(bound, 1):
				targets[o] *= 1000
			case unforeseen < 0.8*eps:
				targets[o] = min(eps-1.15*unforeseen, 0.99*targets[o])
			case unforeseen < 10*targets[o] && round%2 == 0:
				targets[o] *= max(0.9*eps/bound, 0.2)
			default:
				targets[o] = math.Sqrt(targets[o] * unforeseen / 2)
			}
		}
		s.builder.Missed(candidate, miss)
		if stalled++; miss < 0.9*least {
			stalled = 0
		}
		if best == nil || miss < least {
			best, least = result, miss
		}
	}
	return nil, s.unmet(best)
}

func (s *structuralSearch) unmet(best *Result) *UnmetError {
	for o, output := range best.Proof.Outputs {
		bound := s.judged(output)
		if bound <= s.Eps[o] {
			continue
		}
		if math.IsInf(bound, 1) {
			return &UnmetError{Reason: fmt.Sprintf("no finite bound was proved for %s in %v (%s); rescale the formula or shrink the box",
				s.problem.OutputNames[o], s.Precision, best.Proof.Reason)}
		}
		if s.worseThanConstant(best, o) && !s.drowned(o) {
			return &UnmetError{Reason: fmt.Sprintf("no network was proved in %v to be nearer to %s than a constant is; "+
				"shrink the box, or rewrite the formula so that its parts vary less", s.Precision, s.problem.OutputNames[o])}
		}
		if output.RunBound() < 1.5*output.Bound() && bound > 1e10*arith.Of(s.Precision).Unit()*s.sampled[o].Mag() && s.Activation.Hinges() != nil {
			return &UnmetError{Best: best, Reason: fmt.Sprintf("the best bound proved for %s is %s; raise --eps, shrink the box, or rewrite the formula so that its parts vary less",
				s.problem.OutputNames[o], decimal.Up(bound, 3))}
		}
		mend := "raise --eps to that"
		if arith.Of(s.Precision).Narrow() {
			mend += ", " + useFloat64
		}
		if !s.Ideal {
			mend += ", or use --ideal to leave the rounding of a run out of the claim"
		}
		return &UnmetError{Best: best, Reason: fmt.Sprintf("eps %s for %s is under the rounding floor of the networks found in %v: the best bound reached is %s; %s",
			decimal.Tolerance(s.Eps[o]), s.problem.OutputNames[o], s.Precision, decimal.Up(bound, 3), mend)}
	}
	return &UnmetError{Best: best, Reason: "the checker did not accept the network: " + best.Proof.Reason}
}

// toSize bisects on the tolerance for the most accurate network of the allowed size.
func (s *structuralSearch) toSize(ctx context.Context) (*Result, error) {
	size := 1e-300
	for _, values := range s.sampled {
		size = max(size, values.Mag())
	}
	var best *Result
	fits, fails := 1e4*size, 0.0
	for target := size / 10; fits > 1.02*fails && fits > 64*arith.Of(s.Precision).Unit()*size; {
		s.Progress(fmt.Sprintf("trying an error of %.2g", target))
		candidate, err := s.build(ctx, slices.Repeat([]float64{target}, len(s.sampled)))
		var result *Result
		if err == nil && candidate.Network.Size().Neurons <= s.Neurons {
			result, err = s.check(ctx, candidate)
		}
		switch declined := (*structural.Declined)(nil); {
		case errors.Is(err, context.DeadlineExceeded) && best != nil:
			best.CutShort = true
			return best, nil
		case err != nil && (!errors.As(err, &declined) || best == nil && target > size):
			return nil, err
		case result == nil || result.Proof.Verdict != proof.Proved || s.MaxWeight > 0 && result.Model.Network.Size().Magnitude > s.MaxWeight:
			fails = target
		case best != nil && s.worst(result) > 1.5*s.worst(best):
			fails = target // rounding has taken over
		default:
			if fits = target; best == nil || s.worst(result) < s.worst(best) {
				best = result
			}
		}
		if target = math.Sqrt(fits) * math.Sqrt(fails); fails == 0 {
			target = fits / 16
		}
	}
	if best == nil {
		return nil, &UnmetError{Reason: fmt.Sprintf("no network of %d neurons was proved; raise --neurons", s.Neurons)}
	}
	return best, nil
}
