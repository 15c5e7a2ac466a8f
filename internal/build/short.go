package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/short"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// This file steers the builders for float16, int16 and int8. With one input it asks for a polyline. With more, or if that fails,
// it has networks of floats rounded (short_rounded.go). If the tolerance is under the format's floor, it says so at once.

// checkShort refuses the requests that a short format cannot serve.
func checkShort(o Options, measure cost.Cost, wanted *spec.Spec) error {
	a := arith.Of(o.Precision)
	refuse := func(option, why string) error {
		return fmt.Errorf("%s cannot be used with the precision %v, since %s: leave it out, or use Options.Precision float32", option, a, why)
	}
	switch {
	case len(o.Demand.Through) > 0:
		return refuse("Options.Through", "its rounding moves every point")
	case o.Demand.Ideal:
		return refuse("Options.Ideal", "its networks are built for their rounding")
	case measure == cost.Binaries || len(o.Integer) > 0:
		return refuse("a request for a solver (Options.Cost binaries, Options.Integer)", "a solver does not round as it does")
	case strings.EqualFold(o.Method, "holder"):
		return refuse("Options.Method holder", "that network needs more digits")
	case a.IsInteger() && o.Limits.MaxWeight > 0:
		return refuse("Options.MaxWeight", "its weights are integers with scales")
	case wanted.Side() != spec.Either && !wanted.HasTolerance() && len(wanted.Problem.Box) > 1:
		return fmt.Errorf("in %v, Options.Side with several inputs needs a tolerance: set Options.Eps", a)
	}
	return short.CheckActivation(a, o.Activation)
}

// shortSearch is a search in a short format.
type shortSearch struct {
	*search
	task   *short.Task
	floors []short.Floor
	method string

	// closest is the candidate of least sampled error so far, as a multiple of the tolerance if there is one.
	closest      *driver.Candidate
	closestError float64
	nearest      *driver.Result // the checked network that came nearest to a tolerance that it missed
	openSearches int
	overLimit    *driver.Unmet
}

// inShortFormat runs a method for float16, int16 or int8.
func (s *search) inShortFormat(ctx context.Context, method string) error {
	if err := cmp.Or(s.refuseExceededRange(), s.refuseOutOfFormat()); err != nil {
		return err
	}
	b := &shortSearch{search: s, task: short.NewTask(s.Request, s.sampled), method: cmp.Or(strings.ToLower(method), "auto")}
	b.floors, b.closestError = b.task.Floors(), math.Inf(1)
	hasPolyline := len(s.Spec.Problem.Box) == 1 && b.method != "fit" && (s.Arithmetic().IsInteger() || s.Activation.IsReLU())
	if hasPolyline {
		if err := b.polyline(ctx); err != nil || s.Best() != nil {
			return err
		}
	}
	// No network of floats rounds as well as a polyline in integers, but a deep one may be within a limit on neurons.
	hopeless := b.underFloor() >= 0 || hasPolyline && s.Arithmetic().IsInteger() && b.overLimit == nil
	if !hopeless {
		if err := b.rounded(ctx); err != nil || s.Best() != nil {
			return err
		}
	}
	return b.explain()
}

// refuseOutOfFormat reports an input or output that is too large for the format.
func (s *search) refuseOutOfFormat() error {
	p, largest := s.Spec.Problem, s.Arithmetic().Largest()
	if s.Arithmetic().IsInteger() {
		largest = quant.MostScale
	}
	box, _ := enclose.Box(p)
	names := slices.Concat(p.InputNames(), p.OutputNames)
	for k, values := range slices.Concat(box, s.sampled) {
		if !(values.Mag() <= largest) {
			return &driver.Unmet{Reason: fmt.Sprintf("%s reaches %.3g, and %v holds at most %.5g; rescale it, or use Options.Precision float32",
				names[k], values.Mag(), s.Precision, largest)}
		}
	}
	return nil
}

// polylineShares are the shares of the tolerance that a polyline is built for, in turn. It knows the formula only from samples.
var polylineShares = []float64{0.999, 0.98, 0.9, 0.7}

func (s *shortSearch) polyline(ctx context.Context) error {
	const method = "structural"
	s.Report("building")
	builder := s.task.NewPolyline()
	for _, share := range polylineShares {
		if !s.Spec.HasTolerance() {
			break
		}
		net, _ := builder.Within(ctx, share) // if it gives none, the least error below says how near the format comes
		if net == nil {
			if err := ctx.Err(); err != nil {
				return err
			}
			break
		}
		if _, err := s.propose(ctx, driver.Candidate{Method: method, Network: net, ProveOverLimits: true}); err != nil || s.Best() != nil {
			return err
		}
		if s.overLimit != nil {
			return nil
		}
	}
	s.Report("looking for the least error")
	net, tolerances, _ := builder.Least(ctx) // an error there is a network that the format does not hold
	if net == nil {
		return ctx.Err()
	}
	c := driver.Candidate{Method: method, Network: net, Aim: slices.Clone(s.Spec.Requirements)}
	for o, tolerance := range tolerances {
		c.Aim[o].Real = tolerance.Times(1 / polylineShares[0])
		c.Aim[o].Run = c.Aim[o].Real
	}
	last, stop := driver.Overtime(ctx)
	defer stop()
	result, err := s.propose(last, c)
	if err != nil || result == nil || result.Proved() {
		return err
	}
	return s.proveAsItIs(last, c)
}

// propose has a candidate checked, and notes how near it came. One that is over a limit gives no result.
func (s *shortSearch) propose(ctx context.Context, c driver.Candidate) (*driver.Result, error) {
	result, err := s.Propose(ctx, c)
	if unmet, over := errors.AsType[*driver.Unmet](err); over {
		s.overLimit = cmp.Or(s.overLimit, unmet)
		return nil, nil
	}
	if err == nil && s.Spec.HasTolerance() && (s.nearest == nil || result.MissFactor() < s.nearest.MissFactor()) {
		s.nearest = result
	}
	return result, err
}

// proveAsItIs proves about the least bounds of a candidate: it brackets the error, and if that is left open, takes what it reached.
func (s *shortSearch) proveAsItIs(ctx context.Context, c driver.Candidate) error {
	const room = 1.01 // so that verify, which aims at the stated bounds, needs no more cells
	c.Aim, c.MaxBoxes = slices.Clone(s.Spec.Requirements), s.boxesFor(c.Network)
	for o := range c.Aim {
		c.Aim[o].Real, c.Aim[o].Run = spec.Tolerance{}, spec.Tolerance{}
	}
	result, err := s.propose(ctx, c)
	if err != nil || result == nil || result.Proved() || s.Spec.HasTolerance() {
		return err
	}
	for o, found := range result.Proof.Outputs {
		c.Aim[o].Real = spec.Finite().AtMost(room * found.Bound())
	}
	_, err = s.propose(ctx, c)
	return err
}

// boxesFor limits branch and bound to some seconds.
func (s *shortSearch) boxesFor(net *network.Network) int {
	const work, perBox = 2e9, 5e3 // a cell costs about the weights times the neurons, and some more
	size := net.Size()
	return 1 + int(work/(perBox+float64(size.Nonzeros)*float64(size.Neurons+1)))
}

// underFloor returns an output whose tolerance is under its floor, or −1.
func (s *shortSearch) underFloor() int {
	for o, floor := range s.floors {
		if floor.Error > s.Spec.Limits()[o] {
			return o
		}
	}
	return -1
}

// explain says why no network was found, and which part of the format is the cause.
func (s *shortSearch) explain() *driver.Unmet {
	if s.overLimit != nil {
		return s.overLimit
	}
	if !s.Spec.HasTolerance() {
		return &driver.Unmet{Reason: fmt.Sprintf("no network was proved in %v; give Options.Eps, or loosen the other requests", s.Precision)}
	}
	o := s.underFloor()
	under := o >= 0
	for k, limit := range s.Spec.Limits() {
		if !under && (o < 0 || s.nearest != nil && s.nearest.Judged(k)/limit == s.nearest.MissFactor()) {
			o = k
		}
	}
	name, floor := s.Spec.Problem.OutputNames[o], s.floors[o]
	reason := fmt.Sprintf("the tolerance %v for %s is under the floor of %v, which is about %s: %s",
		s.Spec.Tolerance(o), name, s.Precision, s.inTermsOfTolerance(o, floor.Error), s.causeOf(o))
	if !under {
		reason = fmt.Sprintf("no network was proved to meet the tolerance %v for %s in %v: the floor of its inputs and outputs is about %s, "+
			"and the rounding of weights and neurons adds to that", s.Spec.Tolerance(o), name, s.Precision, s.inTermsOfTolerance(o, floor.Error))
		if s.Spec.Side() != spec.Either {
			reason += ", and keeping to one side doubles both"
		}
	}
	if s.nearest != nil && s.nearest.Judged(o) > s.Spec.Limits()[o] && !math.IsInf(s.nearest.Judged(o), 1) {
		reason += "; the best bound reached is " + s.inTermsOfTolerance(o, s.nearest.Judged(o))
	} else if s.nearest != nil && s.nearest.Proof.Reason != "" {
		reason += " (" + s.nearest.Proof.Reason + ")"
	}
	finer := "float32"
	if s.Precision == network.Int8 {
		finer = "int16"
	}
	return &driver.Unmet{Nearest: s.nearest, Reason: fmt.Sprintf("%s; raise Options.Eps, leave it out to get the least error, "+
		"shrink the box, or use Options.Precision %s", reason, finer)}
}

// inTermsOfTolerance words an error that is scaled as Spec.Limits is.
func (s *shortSearch) inTermsOfTolerance(o int, err float64) string {
	if s.Spec.Tolerance(o).IsRelative() {
		return decimal.Up(err/s.Spec.Limits()[o], 3) + " times the tolerance"
	}
	return decimal.Up(err, 3)
}

// causeOf says where an output's floor is reached, and how it is made up.
func (s *shortSearch) causeOf(o int) string {
	const mostNamed = 4
	floor, names := s.floors[o], s.Spec.Problem.InputNames()
	var place []string
	for i, x := range floor.At[:min(len(floor.At), mostNamed)] {
		place = append(place, fmt.Sprintf("%s=%.3g", names[i], x))
	}
	if len(names) > mostNamed {
		place = append(place, "...")
	}
	near, input := "near "+strings.Join(place, ","), "the input"
	if !s.Arithmetic().IsInteger() {
		return near + ", rounding the output costs all of that"
	}
	if len(names) > 1 {
		input = fmt.Sprintf("the inputs (most of all %s)", names[floor.Steepest])
	}
	return fmt.Sprintf("%s, rounding %s costs %s, and rounding the output %s",
		near, input, s.inTermsOfTolerance(o, floor.Input), s.inTermsOfTolerance(o, floor.Error-floor.Input))
}
