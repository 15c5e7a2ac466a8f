// Package epsnet compiles a formula into a small neural network, and proves how far the network can be
// from the formula anywhere in a box.
//
// [Compile] builds and proves. [Model.Save] and [Load] write and read files, and [Verify] proves a
// model's claim again from its weights alone.
package epsnet

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/compile"
	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/proof/domain"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Options says what to build. Only Eps, or Neurons, must be set.
type Options struct {
	// Eps is the largest error allowed in each output.
	Eps float64
	// OutputEps gives each output a tolerance of its own, in place of Eps.
	OutputEps []float64

	// Activation is that of the hidden layers. The zero value means ReLU.
	Activation activation.Activation
	Precision  network.Precision
	// Ideal holds Bound against the tolerance, and not RunBound.
	Ideal bool
	// Side, if set, keeps the network on one side of the formula.
	Side Side
	// Method is "auto" (the default), "structural", "fit" or "holder".
	Method string

	// Each limit is off when it is 0. With Neurons and no tolerance, the least error at that size is sought.
	MaxDepth  int
	MaxWeight float64
	Neurons   int

	// Alpha is the smoothness for the method "holder".
	Alpha float64
	// Seed varies the fitting. The same options always give the same network.
	Seed uint64
	// Progress, if set, is told what the search is doing.
	Progress func(stage string)
}

// Side is the side of the formula on which a network stays, in real arithmetic.
type Side int

// The sides.
const (
	Either = Side(proof.Either)
	Over   = Side(proof.Over)  // the network is never below the formula
	Under  = Side(proof.Under) // the network is never above it
)

// Errors to test for with [errors.Is]. Any other error, but for the context's, is bad input.
var (
	// ErrUnmet is returned when no network was found that meets the options.
	ErrUnmet = errors.New("not met")
	// ErrUndecided is returned when it cannot be settled whether the formula is defined on the box.
	ErrUndecided = errors.New("undecided")
)

// Compile returns a network that is proved to meet the options on the box, such as "x=-pi:pi,y=0:2".
// If the context's deadline passes, it returns the smallest proved network so far, or else the context's error.
func Compile(ctx context.Context, formula, box string, o Options) (*Model, error) {
	options, err := o.inner()
	if err != nil {
		return nil, err
	}
	result, err := compile.Compile(ctx, formula, box, options)
	if err != nil {
		return nil, classify(err)
	}
	return publish(result.Model), nil
}

func (o Options) inner() (compile.Options, error) {
	eps, err := tolerances(o.Eps, o.OutputEps)
	if err == nil && (o.Side < Either || o.Side > Under) {
		err = fmt.Errorf("unknown side %d: use Either, Over or Under", o.Side)
	}
	return compile.Options{
		Eps: eps, Activation: sigma.Func(o.Activation), Precision: o.Precision, Ideal: o.Ideal, Side: proof.Side(o.Side),
		Method: o.Method, MaxDepth: o.MaxDepth, MaxWeight: o.MaxWeight, Neurons: o.Neurons, Alpha: o.Alpha, Seed: o.Seed, Progress: o.Progress,
	}, err
}

func tolerances(all float64, each []float64) ([]float64, error) {
	switch {
	case all != 0 && len(each) > 0:
		return nil, errors.New("both Eps and OutputEps are set: keep one")
	case all != 0:
		each = []float64{all}
	}
	// The float 1e-4 is a little above the decimal, which is what a file will state.
	var eps []float64
	for _, tolerance := range each {
		if tolerance > 0 && tolerance <= math.MaxFloat64 {
			tolerance = decimal.Written(tolerance).Lo
		}
		eps = append(eps, tolerance)
	}
	return eps, nil
}

func classify(err error) error {
	if _, ok := errors.AsType[*compile.UnmetError](err); ok {
		return fmt.Errorf("%w: %w", ErrUnmet, err)
	}
	if _, ok := errors.AsType[*domain.Unsettled](err); ok {
		return fmt.Errorf("%w: %w", ErrUndecided, err)
	}
	return err
}
