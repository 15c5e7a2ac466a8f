package check

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/model"
)

// Check decides the goal. It tries the witness, then looks for a point that refutes the goal, then turns to
// branch and bound. A witness that is wrong or too weak is no error.
//
// The errors are a malformed subject or goal, those of package domain, and the context's cancellation.
// A deadline is no error: it gives Undecided, with the bounds so far.
func Check(ctx context.Context, subject Subject, goal Goal) (Result, error) {
	in, err := newInstance(subject)
	if err != nil {
		return Result{}, err
	}
	if err := goal.validate(in.outputs); err != nil {
		return Result{}, err
	}
	s := newState(in, goal)
	err = domain.Check(ctx, subject.Problem)
	if err == nil {
		err = CheckTolerances(ctx, subject.Problem, goal.Requirements)
	}
	if err == nil {
		s.through, err = s.errorsThrough()
	}
	if err == nil {
		err = s.decide(ctx, subject)
	}
	if errors.Is(err, context.DeadlineExceeded) {
		s.interruption = "the time ran out"
	} else if err != nil {
		return Result{}, err
	}
	return s.result()
}

func (g Goal) validate(outputs int) error {
	if len(g.Requirements) != 0 && len(g.Requirements) != outputs {
		return fmt.Errorf("there are %d tolerances for %d outputs: give one for each", len(g.Requirements), outputs)
	}
	for _, r := range g.Requirements {
		if err := r.Check(); err != nil {
			return err
		}
	}
	return nil
}

// decide fills the state, for a formula that is defined on its box.
func (s *state) decide(ctx context.Context, subject Subject) error {
	s.replay(ctx, subject)
	s.enumerateHalves(ctx)
	s.narrowByClamps()
	if err := ctx.Err(); err != nil {
		return err
	}
	counterexamples := newCounterexampleSearch(s)
	if err := counterexamples.sample(ctx); err != nil {
		return err
	}
	if s.goal.WitnessOnly || s.route == ByWitness && s.verdict() != Undecided {
		return nil
	}
	return newBisection(s, counterexamples).run(ctx)
}

// replay enters what the witness proves. A witness speaks of the stored weights, so it cannot serve a network with slack.
func (s *state) replay(ctx context.Context, subject Subject) {
	switch {
	case subject.Witness == nil:
	case slices.ContainsFunc(subject.Slack, func(slack model.Slack) bool { return slack != model.Slack{} }):
		s.rejection = "the witness does not cover weights that were folded on import"
	default:
		bounds, err := replay.Check(ctx, subject.Problem, subject.Network, subject.Witness)
		if err != nil {
			if ctx.Err() == nil {
				s.rejection = err.Error()
			}
			return
		}
		s.route, s.sums = ByWitness, bounds.Sums
		for o := range s.outputs {
			s.sums[len(s.sums)-1][o] = replay.OutputOf(bounds.Cases[o])
			s.known[o].narrow(bounds.Error[o], bounds.RunError[o])
		}
		for k, w := range s.weighted {
			s.known[s.outputs+k].narrow(w.over(bounds.Cases[w.output]), w.over(bounds.RunCases[w.output]))
		}
		for k, o := range s.ranged {
			s.known[s.firstRanged()+k].narrow(replay.OutputOf(bounds.Cases[o]), replay.OutputOf(bounds.RunCases[o]))
		}
	}
}

// Attained returns a proved lower bound on one output's error at a point. It returns false if the subject is
// malformed or the point is not shown to be in the domain. The formula must be defined on the box, as Check proves.
//
// On a side that holds no float, such as 0.1:0.1, a float next to the side stands for its lower end.
func Attained(subject Subject, output int, at []float64) (float64, bool) {
	in, err := newInstance(subject)
	if err != nil || output < 0 || output >= in.outputs || !in.inDomain(at, in.region().AsWritten()) {
		return 0, false
	}
	return in.errorsAt(at)[output].Mig(), true
}
