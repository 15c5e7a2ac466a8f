package build

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

// maxCurvatureTerms keeps the lower bound to milliseconds.
const maxCurvatureTerms = 300

// lowerBoundNotes says how few neurons any one-input ReLU network of the same depth could have, where that is proved to be some.
func (s *search) lowerBoundNotes(ctx context.Context, net *network.Network) []string {
	depth, eps, p := net.Size().Depth, s.Spec.Tolerance(0), s.Spec.Problem
	if !s.Activation.IsReLU() || depth == 0 || !eps.Given() || eps.IsRelative() || len(p.Box) > 1 || len(p.Graph.Nodes) > maxCurvatureTerms {
		return nil
	}
	if len(p.Conditions) > 0 || s.Arithmetic().IsInteger() { // the curvature is that on the whole box, and bounds no staircase
		return nil
	}
	ctx, stop := driver.Overtime(ctx)
	defer stop()
	curvature, err := theory.NewCurvature(ctx, p.Text, p.BoxText)
	if err != nil {
		return nil // it takes one output
	}
	least := curvature.LeastNeurons(depth, interval.NextUp(eps.Limit())) // the decimal may be above its float
	if least < 2 {
		return nil
	}
	const note = "any ReLU network of depth %d needs at least %d neurons to meet this eps (proved from the formula's curvature)"
	return []string{fmt.Sprintf(note, depth, least)}
}

// theoremNotes sets the network's size beside what the theory allows for every function of the same Hölder norm.
func (s *search) theoremNotes(ctx context.Context, target *holder.Target, cells int, net *network.Network) []string {
	size, inputs := net.Size(), net.Inputs()
	orders, _ := theory.ApproximationOrders(inputs, s.alpha) // the target has checked both
	notes := []string{
		fmt.Sprintf("Taylor polynomials of degree %g on a grid of %d cells a side: depth %d, width %d, %d non-zeros",
			math.Ceil(s.alpha)-1, cells, size.Depth, size.Width, size.Nonzeros),
		fmt.Sprintf("Theorem 1's orders: depth log(1/eps), width eps^-%.3g, non-zeros eps^-%.3[1]g log(1/eps)", orders.Width),
	}
	ctx, stop := driver.Overtime(ctx)
	defer stop()
	norm := target.Norm(ctx)
	if math.IsInf(norm, 1) {
		return append(notes, "no bound on the Hölder norm was proved, so the theorem gives no sizes; the error bound does not rest on one")
	}
	notes = append(notes, "the Hölder norm, with the box scaled to the unit cube, is at most "+decimal.Up(norm, 4)+" (proved)")
	ball := theory.Ball{Inputs: inputs, Alpha: s.alpha, Radius: norm}
	if enough, err := ball.Sufficient(slices.Min(s.Spec.Limits())); err == nil {
		notes = append(notes, fmt.Sprintf("for every function of that norm, the theorem takes %.15g cells a side, "+
			"and Lemma A2 (ReLU, weights up to 1) depth %g, width %.15g and %.3g non-zeros",
			enough.Grid, enough.Depth, enough.Width, enough.Nonzeros))
	}
	return notes
}
