package build

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

// Conditional is a network whose bounds hold if the function's derivatives and Hölder radius are as given.
type Conditional struct {
	Network         *network.Network
	Cells           int
	Bound, RunBound float64
}

// Derivative gives a partial derivative of a function on the unit cube: m counts the derivatives along each axis.
type Derivative = func(x []float64, m []int) float64

// CompileFunction builds Theorem 1's network for a function that has no formula. Half of eps goes to
// the theorem's bound on the local Taylor sum, which is assumed. The checker proves the network's distance from that sum.
func CompileFunction(ctx context.Context, inputs int, derivative Derivative, radius float64, o Options) (*Conditional, error) {
	target, err := holder.FromFunction(inputs, o.Alpha, derivative)
	if err != nil {
		return nil, err
	}
	// The sum that will be the formula is not known yet, so the first input stands in for it.
	standIn := *target.Problem()
	standIn.Outputs = []formula.ID{0}
	s, _, err := newSearch(&standIn, o)
	if err != nil {
		return nil, err
	}
	byHolder := slices.Contains([]string{"", "auto", "holder"}, strings.ToLower(o.Method))
	if !s.Spec.HasTolerance() || s.Spec.IsRelative() || s.Spec.Side() != spec.Either || !byHolder {
		return nil, errors.New("a function without a formula takes the holder method, one tolerance and no side")
	}
	eps := s.Spec.Tolerance(0).Limit()
	grid, assumed, err := theoremGrid(ctx, target, theory.Ball{Inputs: inputs, Alpha: o.Alpha, Radius: radius}, eps)
	if err != nil {
		return nil, err
	}
	candidate, sum, moved, err := grid.BuildSum(s.holderParts(), eps/4) // half of what is left, as for a formula
	if err != nil {
		return nil, &driver.Unmet{Reason: err.Error()}
	}
	assumed = interval.AddUp(assumed, moved)
	left := spec.Absolute(max(interval.AddDown(eps, -assumed), 0))
	nearSum := s.Spec.With(spec.Either, func(int, spec.Tolerance) spec.Tolerance { return left })
	nearSum.Problem = sum
	result, err := s.For(nearSum).Propose(ctx, candidate)
	if err != nil {
		return nil, err
	}
	if !result.Proved() {
		return nil, &driver.Unmet{Reason: fmt.Sprintf("the best bound reached in %v is %.3g; raise eps",
			s.Precision, assumed+result.Worst())}
	}
	output := result.Proof.Outputs[0]
	return &Conditional{result.Network, grid.Cells, interval.AddUp(assumed, output.Bound()),
		interval.AddUp(assumed, output.RunBound())}, nil
}

// theoremGrid returns the grid that the theorem takes for a ball of functions, and its bound on the local Taylor sum's error.
// It is an error if a sample of the target already exceeds that.
func theoremGrid(ctx context.Context, target *holder.Target, ball theory.Ball, eps float64) (*holder.Grid, float64, error) {
	const roundingShare = 1e6 // eps over this allows for rounding in the samples
	enough, err := ball.Sufficient(eps)
	if err != nil {
		return nil, 0, err
	}
	if enough.Grid > float64(target.MaxCells()) {
		return nil, 0, fmt.Errorf("the network is too large to build: that radius and eps need %.4g cells along each axis, "+
			"and the limit for %d inputs is %d; raise eps", enough.Grid, ball.Inputs, target.MaxCells())
	}
	grid := target.Grid(int(enough.Grid))
	assumed := grid.Assumed(ball.Radius)
	within, err := grid.Within(ctx, []float64{assumed + eps/roundingShare})
	if err == nil && !within {
		err = fmt.Errorf("the function is %.3g from its local Taylor sum, where a radius of %v allows %.3g: "+
			"the radius is too small, or a derivative is wrong", grid.Error[0], ball.Radius, assumed)
	}
	return grid, assumed, err
}
