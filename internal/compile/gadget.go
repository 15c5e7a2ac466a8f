package compile

import (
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
}

// gadgetWork limits the boxes of a gadget's proof, times the cost of each.
const gadgetWork = 4_000_000

// CheckGadget samples a gadget's error, and has the checker prove a bound a little above that, in real arithmetic, if it can do so quickly.
// With eps > 0, that bound must also be within eps.
func CheckGadget(ctx context.Context, g *construct.Gadget, order int, eps float64) (*Gadget, error) {
	problem, err := formula.Parse(g.Formula, g.Box)
	if err != nil {
		return nil, err
	}
	checked := &Gadget{Order: order, Sampled: sample.Error(problem, g.Network), Model: &model.Model{
		Network: g.Network, Inputs: problem.InputNames(), Outputs: problem.OutputNames, Method: "gadget", Formula: g.Formula, Box: g.Box,
	}}
	size, cost := g.Network.Size(), 100
	if cost += size.Nonzeros; sigma.Func(g.Network.Layers()[0].Activation).Hinges() == nil {
		cost += 50 * size.Neurons * size.Depth
	}
	// A second aim is for a sample that missed the worst point, or a first aim under the checker's own rounding.
	aim := max(stated(1.02*checked.Sampled, math.Inf(1)), 1e-12)
	for range 2 {
		if eps > 0 {
			aim = min(aim, eps)
		}
		if !(checked.Sampled <= aim && aim < 1e6) {
			break
		}
		proved, err := proof.Check(ctx, proof.Subject{Problem: problem, Network: g.Network}, proof.Goal{Eps: []float64{aim}, MaxBoxes: gadgetWork/cost + 1})
		if err != nil {
			return nil, err
		}
		output := proved.Outputs[0]
		if proved.Verdict == proof.Proved {
			checked.Model.Certificate = &model.Certificate{Ideal: true, Outputs: []model.Claim{
				{Eps: max(aim, eps), Bound: aim, RunBound: math.Inf(1), Attained: output.Attained, At: output.At},
			}}
			break
		}
		checked.Sampled = max(checked.Sampled, output.Attained)
		if aim = stated(1.02*checked.Sampled, math.Inf(1)); checked.Sampled < 1e-7 {
			aim = 1e-6
		} else if proved.Verdict != proof.Refuted {
			break
		}
	}
	return checked, nil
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
