package epsnet

import (
	"cmp"
	"context"
	"errors"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/model"
)

// Function is a function on the unit cube that has no formula, with what its caller knows of its smoothness.
type Function struct {
	Inputs int
	// Derivative returns the partial derivative at x that has order m[j] in input j. With m all 0, that is the function itself.
	// The orders sum to at most ⌈α⌉−1. It is called from one goroutine at a time.
	Derivative func(x []float64, m []int) float64
	// Radius bounds the function's Hölder norm of order α, as package theory defines it.
	Radius float64
}

// Conditional is a network whose bounds hold on the unit cube if the Function's derivatives and radius are right.
// Nothing can check those, so the model has no formula and no certificate.
type Conditional struct {
	Model *Model
	// Cells is the number of the grid's cells along each axis.
	Cells int
	// Bound and RunBound are as in [Bounds], on that condition.
	Bound, RunBound float64
}

// CompileFunction is [Compile] with the method "holder", for a function that supplies its own derivatives. Options.Alpha gives α.
//
// The theorem's bound on the distance from the function to its local Taylor sum is assumed, and the network's distance
// from that sum is proved. It is an error if a sample already contradicts the assumption.
func CompileFunction(ctx context.Context, f Function, o Options) (*Conditional, error) {
	options, err := o.inner()
	if err := cmp.Or(err, usable(ctx)); err != nil {
		return nil, err
	} else if f.Derivative == nil {
		return nil, errors.New("the function has no Derivative: set it")
	} else if len(o.Where) > 0 {
		return nil, errors.New("a Function is on the whole unit cube: leave out Options.Where")
	}
	c, err := build.CompileFunction(ctx, f.Inputs, f.Derivative, f.Radius, options)
	if err != nil {
		return nil, classify(err)
	}
	m := &model.Model{Network: c.Network, Method: "holder (conditional)"}
	return &Conditional{publish(m.Named()), c.Cells, c.Bound, c.RunBound}, nil
}
