package verify

import (
	"context"
	"errors"

	"github.com/epsnet/epsnet/internal/check/direct"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/spec"
)

// WithPlan proves a plan for the model's formula, and returns the model with the plan's program beside its network.
// The program meets the certificate's tolerances and side. No file keeps it, and a model that is proved again has none.
func (c Certified) WithPlan(ctx context.Context, whole []bool, plan *mip.Plan) (Certified, error) {
	if c.problem == nil {
		return c, errors.New("the model has no proved formula")
	}
	if len(c.model.Certificate.Through) > 0 {
		return c, errors.New("a program passes through no given point")
	}
	s := &spec.Spec{Problem: c.problem}
	for o, required := range c.model.Certificate.Requirements() {
		required.Real = c.model.Certificate.Outputs[o].Eps // and not the network's own bound
		s.Requirements = append(s.Requirements, required)
	}
	program, err := direct.Prove(ctx, s, whole, plan)
	if err == nil {
		c.program = program
	}
	return c, err
}

// Cuts returns those of the cuts proposed for the model's formula that are proved.
func (c Certified) Cuts(ctx context.Context, propose func(*formula.Problem) []mip.Cut) (cuts []mip.Cut) {
	if c.problem == nil {
		return nil
	}
	for _, proposed := range propose(c.problem) {
		if cut, err := direct.ProveCut(ctx, c.problem, proposed); err == nil {
			cuts = append(cuts, cut)
		}
	}
	return cuts
}

// Program returns the program of WithPlan, or nil. The caller must not change it.
func (c Certified) Program() *mip.Program { return c.program }
