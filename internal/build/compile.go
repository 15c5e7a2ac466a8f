// Package build turns a formula into a proved network. It holds the methods: each one steers a builder by the
// driver's feedback. The builders are in the packages below this one, and so is the driver, which alone calls the checker.
package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/fit"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// Options says what to build.
type Options struct {
	Demand     spec.Demand // it may have no tolerance if there is a limit on neurons
	Where      []string    // conditions that cut the domain out of the box
	Activation sigma.Func  // the zero value means ReLU
	Precision  network.Precision
	Limits     driver.Limits
	Method     string   // one of Methods; "" means "auto"
	Cost       string   // one of cost.Names; "" means "neurons"
	Integer    []string // the inputs that take only whole values in a mixed-integer model
	Alpha      float64
	Seed       uint64
	Progress   func(stage string) // may be nil
}

// search is one request under way. Its driver holds the best network so far.
type search struct {
	*driver.Driver
	alpha   float64
	sampled []interval.Interval // the range of each output on a sample
	// wentShallow says that the structural builder met the request only under a tighter limit on depth.
	wentShallow bool
}

// method proposes networks to a search's driver. If none meets the request, it returns a *driver.Unmet, or the context's error.
type method func(s *search, ctx context.Context) error

var methods = map[string]method{
	"auto":       (*search).auto,
	"structural": (*search).structural,
	"fit":        (*search).fit,
	"holder":     (*search).holder,
}

// Methods lists the names of the methods.
func Methods() []string { return slices.Sorted(maps.Keys(methods)) }

// Compile builds a network for a formula on a box, and proves its error. If the context's deadline passes, it returns the best
// network so far.
func Compile(ctx context.Context, text, box string, options Options) (*driver.Result, error) {
	problem, err := formula.Parse(text, box, options.Where...)
	if err != nil {
		return nil, err
	}
	s, run, err := newSearch(problem, options)
	if err != nil {
		return nil, err
	}
	s.Trace = traceOf(ctx)
	s.Report("checking the domain")
	problem, err = limit.Take(ctx, problem)
	if err != nil {
		return nil, err
	}
	s.Spec = s.Spec.For(problem)
	if err := check.CheckTolerances(ctx, problem, s.Spec.Requirements); err != nil {
		return nil, err
	}
	if err := s.refuseJump(ctx); err != nil {
		return nil, err
	}
	whole, err := wholeInputs(problem, options)
	if err != nil {
		return nil, err
	}
	s.sampled = sample.Ranges(problem)
	s.Spec = s.Spec.WithValues(s.guessValues())
	switch {
	case s.Arithmetic().Short():
		err = s.inShortFormat(ctx, options.Method)
	case s.Spec.IsConstrained():
		err = s.constrained(ctx, run)
	default:
		err = s.toSide(ctx, run)
	}
	result, err := s.Outcome(ctx, err)
	if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
		unmet.Reason = s.nearZeroAdvice(unmet)
		if !s.worthShowing(unmet.Nearest) {
			unmet.Nearest = nil
		}
	}
	if err != nil {
		return nil, err
	}
	addProgram(ctx, result, s.Spec, whole, options)
	result.Notes = append(result.Notes, s.lowerBoundNotes(ctx, result.Network)...)
	return result, nil
}

// guessValues returns each output's sampled range. Under a relative tolerance alone an output is never 0, even if it changes sign
// across a gap in the domain, so there it returns the range of its size.
func (s *search) guessValues() []interval.Interval {
	values := sample.Sizes(s.Spec.Problem)
	for o := range values {
		if !s.Spec.Tolerance(o).IsOnlyRelative() {
			values[o] = s.sampled[o]
		}
	}
	return values
}

func newSearch(problem *formula.Problem, o Options) (*search, method, error) {
	run := methods[cmp.Or(strings.ToLower(o.Method), "auto")]
	if o.Activation.IsIdentity() {
		o.Activation = sigma.ReLU()
	}
	wanted, err := spec.New(problem, o.Demand)
	measure, costErr := cost.Parse(o.Cost)
	err = cmp.Or(o.Limits.Check(), costErr, err, o.Activation.CheckBuildable())
	switch {
	case run == nil:
		err = fmt.Errorf("unknown method %q: use one of %s", o.Method, strings.Join(Methods(), ", "))
	case measure == cost.Binaries && o.Activation.Hinges() == nil:
		err = fmt.Errorf("only a piecewise-linear activation has binaries, and %v is not one: "+
			"use Options.Activation relu, or another Options.Cost", o.Activation)
	case !arith.Of(o.Precision).Known():
		err = fmt.Errorf("unknown precision %d: use one of package network's", o.Precision)
	case err == nil && arith.Of(o.Precision).Short():
		err = checkShort(o, measure, wanted)
	case err == nil && !wanted.HasTolerance() && o.Limits.Neurons == 0:
		err = errors.New("no tolerance is given: set Options.Eps or Options.Rel, or set Options.Neurons for the least error at a size")
	}
	request := driver.Request{Spec: wanted, Activation: o.Activation, Precision: o.Precision, Limits: o.Limits, Seed: o.Seed,
		Cost: measure, Progress: o.Progress}
	return &search{Driver: driver.New(request), alpha: o.Alpha}, run, err
}

// under returns a search for the same formula under another driver.
func (s *search) under(d *driver.Driver) *search {
	return &search{Driver: d, alpha: s.alpha, sampled: s.sampled}
}

// piecewiseLinear reports whether the activation is.
func (s *search) piecewiseLinear() bool { return s.Activation.Hinges() != nil }

// fit trains a dense network on the whole formula.
func (s *search) fit(ctx context.Context) error {
	if len(fit.UsedInputs(s.Spec.Problem)) == 0 {
		return s.structural(ctx) // a constant leaves nothing to fit
	}
	_, err := fit.Network(ctx, fit.NewRequest(s.Driver))
	if unmet, ok := errors.AsType[*driver.Unmet](err); ok {
		unmet.Reason += "; loosen Options.Eps or the limits, or use Options.Method structural"
	}
	return err
}
