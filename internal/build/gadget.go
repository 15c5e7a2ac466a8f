package build

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Gadget is a textbook network with what is known of its error.
type Gadget struct {
	Certified verify.Certified // it has a certificate only if the checker proved one
	Order     int
	Sampled   float64 // the largest error on a sample, as the network runs
	Reason    string  // why there is no certificate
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

// gadgetProof is a gadget on its way to a certificate.
type gadgetProof struct {
	Gadget
	driver    *driver.Driver
	candidate driver.Candidate
	eps       spec.Tolerance
}

// CheckGadget samples a gadget's error, and has the checker prove a bound in real arithmetic if it can do so quickly.
// That bound must also meet eps, if there is one.
func CheckGadget(ctx context.Context, g *construct.Gadget, order int, eps spec.Tolerance) (*Gadget, error) {
	problem, err := formula.Parse(g.Formula, g.Box)
	if err != nil {
		return nil, err
	}
	ideal, err := spec.New(problem, spec.Demand{Ideal: true})
	if err != nil {
		return nil, err
	}
	bare := &model.Model{
		Network: g.Network, Inputs: problem.InputNames(), Outputs: problem.OutputNames, Method: "gadget", Formula: g.Formula, Box: g.Box,
	}
	p := &gadgetProof{
		Gadget:    Gadget{Certified: verify.Unclaimed(bare), Order: order, Sampled: sample.Error(problem, g.Network)},
		driver:    driver.New(driver.Request{Spec: ideal}),
		candidate: driver.Candidate{Method: bare.Method, Network: g.Network, Witness: sawtoothWitness(g, problem)},
		eps:       eps,
	}
	if p.candidate.Witness != nil {
		return &p.Gadget, p.byWitness(ctx)
	}
	return &p.Gadget, p.bySearch(ctx)
}

func (p *gadgetProof) propose(ctx context.Context, aim float64) (*driver.Result, error) {
	p.candidate.Aim = []spec.Requirement{{Real: spec.Absolute(aim)}}
	return p.driver.Propose(ctx, p.candidate)
}

// byWitness states whatever bound the witness gives, if that meets eps or else is better than a constant's.
func (p *gadgetProof) byWitness(ctx context.Context) error {
	aim := p.eps
	if !aim.Given() {
		aim = spec.Absolute(0.5) // half the height of a saw-tooth
	}
	p.Reason = "the weights are rounded, and each layer doubles what that costs"
	result, err := p.propose(ctx, aim.Limit())
	if err == nil && result.Proved() {
		p.state(result, model.Stated(result.Worst(), aim))
	}
	return err
}

// bySearch has branch and bound aim a little above the sampled error.
func (p *gadgetProof) bySearch(ctx context.Context) error {
	p.candidate.MaxBoxes = gadgetWork/boxCost(p.candidate.Network) + 1
	p.Reason = "the sampled error is too large"
	aboveSamples := func() float64 { return model.Stated(sampleRoom*p.Sampled, spec.Tolerance{}) }
	aim := max(aboveSamples(), finestAim)
	for range 2 {
		aim = min(aim, p.eps.Limit())
		if !(p.Sampled <= aim && aim < uselessAim) {
			break
		}
		result, err := p.propose(ctx, aim)
		if err != nil {
			return err
		}
		if result.Proved() {
			p.state(result, aim)
			break
		}
		p.Reason = cmp.Or(result.Proof.Reason, "the error is larger than its samples showed")
		p.Sampled = max(p.Sampled, result.Proof.Outputs[0].Attained)
		aim = aboveSamples()
		if p.Sampled < coarseAim/10 {
			aim = coarseAim
		} else if !result.Refuted() {
			break
		}
	}
	return nil
}

// boxCost estimates the work of one cell of branch and bound, in multiply-adds.
func boxCost(net *network.Network) int {
	const overhead, perSeries, perModel = 100, 50, 10
	size := net.Size()
	if sigma.Func(net.Layers()[0].Activation).Hinges() != nil {
		return overhead + size.Nonzeros
	}
	return perModel * (overhead + size.Nonzeros + perSeries*size.Neurons*size.Depth) // these take Taylor models
}

// state gives the gadget its certificate.
func (p *gadgetProof) state(result *driver.Result, bound float64) {
	eps := finestAim // a tolerance cannot be 0, though a bound can
	if p.eps.Given() {
		eps = p.eps.Limit()
	}
	p.Certified, p.Reason = result.Weakened(bound, eps), ""
}

// GadgetOfOrder builds one kind of gadget. A higher order is more accurate, until rounding takes over.
type GadgetOfOrder func(order int) (*construct.Gadget, error)

// GadgetWithin returns the gadget of the lowest order whose error is within eps: proved if it can be, and otherwise sampled.
func GadgetWithin(ctx context.Context, build GadgetOfOrder, eps spec.Tolerance) (*Gadget, error) {
	const maxStalledOrders = 12 // an iteration may take several orders to start converging
	least, stalled := math.Inf(1), 0
	for order := 1; order <= construct.MaxOrder && stalled < maxStalledOrders; order++ {
		g, err := build(order)
		if err != nil {
			return nil, err
		}
		checked, err := CheckGadget(ctx, g, order, eps)
		if err != nil || checked.Reason == "" || eps.MetBy(checked.Sampled) {
			return checked, err
		} else if err := ctx.Err(); err != nil {
			return nil, err
		}
		stalled++
		if checked.Sampled < progressShare*least {
			least, stalled = checked.Sampled, 0
		}
	}
	const reason = "no order brings this gadget's sampled error below about %.2g, where rounding takes over; raise Options.Eps"
	return nil, &driver.Unmet{Reason: fmt.Sprintf(reason, least)}
}
