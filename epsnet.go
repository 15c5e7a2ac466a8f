// Package epsnet compiles a formula into a small neural network, and proves how far the network can be
// from the formula anywhere in a box.
//
// [Compile] builds and proves. [Model.Save] and [Load] write and read files, and [Verify] proves a model's
// claim again, or bounds the error of a network from elsewhere. Package [network] runs the result.
// docs/formulas.md gives the language of formulas and boxes, and docs/proof.md what a proof assumes.
//
// A hard problem can take any time, so give the context a deadline. Errors may name an option by the
// command's flag for it: --max-depth is Options.MaxDepth, and --timeout is the deadline.
package epsnet

import (
	"context"
	"errors"
	"fmt"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/check/domain"
)

// Errors to test for with [errors.Is]. Any other error from [Compile] or [Verify] is bad input, or the context's.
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
	} else if err := usable(ctx); err != nil {
		return nil, err
	}
	result, err := build.Compile(ctx, formula, box, options)
	if err != nil {
		return nil, classify(err)
	}
	m := publish(result.Model())
	m.proved = contentsOf(m.Network)
	return m, nil
}

// usable refuses a context that is nil or cancelled. What a deadline means is for each call to say.
func usable(ctx context.Context) error {
	if ctx == nil {
		return errors.New("the context is nil: pass context.Background()")
	} else if err := ctx.Err(); errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func classify(err error) error {
	if _, ok := errors.AsType[*driver.Unmet](err); ok {
		return fmt.Errorf("%w: %w", ErrUnmet, err)
	}
	if _, ok := errors.AsType[*domain.Unsettled](err); ok {
		return fmt.Errorf("%w: %w", ErrUndecided, err)
	}
	return err
}
