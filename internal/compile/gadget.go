package compile

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/sample"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Gadget is a textbook network with what is known of its error.
type Gadget struct {
	Model   *model.Model // it has a certificate only if the checker proved one
	Order   int
	Sampled float64 // the largest error on a sample, as the network runs
	Reason  string  // why there is no certificate
}

// gadgetWork limits the boxes of a gadget's proof, times the cost of each. It comes to a few seconds.
const gadgetWork = 40_000_000

// The aims of a gadget's proof.
const (
	sampleRoom = 1.02  // for a sample that missed the worst point
	finestAim  = 1e-12 // branch and bound seldom gets below this
	coarseAim  = 1e-6  // for a second try, where the first aim was under the checker's own rounding
	uselessAim = 1e6
)

// CheckGadget samples a gadget's error, and has the checker prove a bound in real arithmetic if it can do so quickly.
// With eps > 0, that bound must also be within eps.
func CheckGadget(ctx context.Context, g *construct.Gadget, order int, eps float64) (*Gadget, error) {
	problem, err := formula.Parse(g.Formula, g.Box)
	if err != nil {
		return nil, err
	}
	checked := &Gadget{Order: order, Sampled: sample.Error(problem, g.Network), Model: &model.Model{
		Network: g.Network, Inputs: problem.InputNames(), Outputs: problem.OutputNames, Method: "gadget", Formula: g.Formula, Box: g.Box,
	}}
	subject := proof.Subject{Problem: problem, Network: g.Network, Witness: sawtoothWitness(g, problem)}
	if subject.Witness != nil {
		err = checked.proveByWitness(ctx, subject, eps)
	} else {
		err = checked.proveBySearch(ctx, subject, eps)
	}
	if err != nil {
		return nil, err
	}
	return checked, nil
}

// proveByWitness states whatever bound the witness gives, if that is better than a constant's.
func (g *Gadget) proveByWitness(ctx context.Context, subject proof.Subject, eps float64) error {
	const halfHeight = 0.5 // of a saw-tooth
	limit := cmp.Or(eps, halfHeight)
	g.Reason = "the weights are rounded, and each layer doubles what that costs"
	proved, err := proof.Check(ctx, subject, proof.Goal{Eps: []float64{limit}, WitnessOnly: true})
	if err == nil && proved.Verdict == proof.Proved {
		g.Model.Witness = subject.Witness
		g.state(stated(proved.Outputs[0].Bound(), limit), eps, proved.Outputs[0])
	}
	return err
}

// proveBySearch has branch and bound aim a little above the sampled error.
func (g *Gadget) proveBySearch(ctx context.Context, subject proof.Subject, eps float64) error {
	size := subject.Network.Size()
	cost := 100 + size.Nonzeros
	if sigma.Func(subject.Network.Layers()[0].Activation).Hinges() == nil {
		cost = 10 * (cost + 50*size.Neurons*size.Depth) // these take Taylor models
	}
	g.Reason = "the sampled error is too large"
	aim := max(stated(sampleRoom*g.Sampled, math.Inf(1)), finestAim)
	for range 2 {
		if eps > 0 {
			aim = min(aim, eps)
		}
		if !(g.Sampled <= aim && aim < uselessAim) {
			break
		}
		proved, err := proof.Check(ctx, subject, proof.Goal{Eps: []float64{aim}, MaxBoxes: gadgetWork/cost + 1})
		if err != nil {
			return err
		}
		if proved.Verdict == proof.Proved {
			g.state(aim, eps, proved.Outputs[0])
			break
		}
		g.Reason = cmp.Or(proved.Reason, "the error is larger than its samples showed")
		g.Sampled = max(g.Sampled, proved.Outputs[0].Attained)
		aim = stated(sampleRoom*g.Sampled, math.Inf(1))
		if g.Sampled < coarseAim/10 {
			aim = coarseAim
		} else if proved.Verdict != proof.Refuted {
			break
		}
	}
	return nil
}

// state gives the model its certificate.
func (g *Gadget) state(bound, eps float64, output proof.Output) {
	eps = max(bound, cmp.Or(eps, finestAim))
	claim := model.Claim{Eps: eps, Bound: bound, RunBound: math.Inf(1), Attained: output.Attained, At: output.At}
	g.Model.Certificate, g.Reason = &model.Certificate{Ideal: true, Outputs: []model.Claim{claim}}, ""
}

// GadgetWithin returns the gadget of the lowest order whose error is within eps: proved if it can be, and otherwise sampled.
func GadgetWithin(ctx context.Context, build func(order int) (*construct.Gadget, error), eps float64) (*Gadget, error) {
	least, stalled := math.Inf(1), 0
	for order := 1; order <= construct.MaxOrder && stalled < 12; order++ {
		g, err := build(order)
		if err != nil {
			return nil, err
		}
		checked, err := CheckGadget(ctx, g, order, eps)
		if err != nil || checked.Model.Certificate != nil || checked.Sampled <= eps {
			return checked, err
		} else if err := ctx.Err(); err != nil {
			return nil, err
		}
		if stalled++; checked.Sampled < 0.9*least {
			least, stalled = checked.Sampled, 0
		}
	}
	return nil, &UnmetError{Reason: fmt.Sprintf("no order brings this gadget's sampled error below about %.2g, where rounding takes over; raise --eps", least)}
}
