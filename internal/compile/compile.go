package compile

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/decimal"
	"github.com/epsnet/epsnet/internal/fit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/proof/domain"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// request is a problem whose formula is defined on its box, with options that have been checked.
// Its Eps has one tolerance for each output, or is nil if the least error at a size is sought.
type request struct {
	Options
	problem *formula.Problem
	sampled []interval.Interval // the range of each output on a sample
}

// builder returns a proved model that meets the request, an *UnmetError, or the context's error.
type builder func(ctx context.Context, r *request) (*Result, error)

var builders = map[string]builder{
	"auto":       auto,
	"structural": buildStructural,
	"fit":        buildFit,
	"holder":     buildHolder,
}

// Compile builds a network for a formula on a box, and proves its error.
func Compile(ctx context.Context, text, box string, options Options) (*Result, error) {
	problem, err := formula.Parse(text, box)
	if err != nil {
		return nil, err
	}
	r := &request{Options: options, problem: problem}
	if err := r.normalise(); err != nil {
		return nil, err
	}
	r.Progress("checking the domain")
	if err := domain.Check(ctx, problem); err != nil {
		return nil, err
	}
	r.sampled = sampleRanges(problem)
	build := builders[r.Method]
	if r.Side != proof.Either {
		build = oneSided
	}
	result, err := build(ctx, r)
	if unmet, ok := errors.AsType[*UnmetError](err); ok {
		unmet.Best = r.nearest(unmet.Best)
	}
	if err != nil {
		return nil, err
	}
	last, stop := fit.Overtime(ctx)
	defer stop()
	result.Notes = append(result.Notes, lowerBoundNotes(last, problem, r.Activation, result)...)
	return result, nil
}

func (r *request) normalise() error {
	r.Method = cmp.Or(strings.ToLower(r.Method), "auto")
	if r.Activation.IsIdentity() {
		r.Activation = sigma.ReLU()
	}
	if r.Progress == nil {
		r.Progress = func(string) {}
	}
	outputs := len(r.problem.Outputs)
	switch {
	case builders[r.Method] == nil:
		return fmt.Errorf("unknown method %q: use one of %s", r.Method, strings.Join(slices.Sorted(maps.Keys(builders)), ", "))
	case r.Precision != network.Float64 && !arith.Of(r.Precision).Narrow():
		return fmt.Errorf("unknown precision %d: use float64 or float32", r.Precision)
	case r.MaxDepth < 0 || r.Neurons < 0 || !(r.MaxWeight >= 0):
		return errors.New("a limit on depth, neurons or weight is negative: give a positive one, or leave it out")
	case len(r.Eps) == 0 && r.Neurons == 0:
		return errors.New("no tolerance is given: give one, as in --eps 1e-4, or a size, as in --neurons 50")
	case len(r.Eps) > 1 && len(r.Eps) != outputs:
		return fmt.Errorf("there are %d tolerances for %d outputs: give one, or one for each", len(r.Eps), outputs)
	case slices.ContainsFunc(r.Eps, func(eps float64) bool { return !(eps > 0 && eps <= math.MaxFloat64) }):
		return errors.New("a tolerance must be a finite number above 0, such as 1e-4")
	case len(r.Eps) == 0:
		r.Eps = nil
	case len(r.Eps) == 1:
		r.Eps = slices.Repeat(r.Eps, outputs)
	}
	return nil
}

// goal is what the checker must prove of a network.
func (r *request) goal() proof.Goal {
	goal := proof.Goal{Eps: r.Eps, Side: r.Side}
	if !r.Ideal {
		goal.RunEps = r.Eps
	}
	return goal
}

// prove runs the checker. Where the context's end left the goal unproved, that is the error.
func prove(ctx context.Context, s proof.Subject, goal proof.Goal) (proof.Result, error) {
	proved, err := proof.Check(ctx, s, goal)
	if err == nil && proved.Verdict != proof.Proved {
		err = ctx.Err()
	}
	return proved, err
}

// judged returns the bound that is held against the tolerance.
func (r *request) judged(o proof.Output) float64 {
	if r.Ideal {
		return o.Bound()
	}
	return max(o.Bound(), o.RunBound())
}

// certify joins a network to what the checker proved of it. Where that misses the
// request, or there is no tolerance, the certificate states the bounds alone.
func (r *request) certify(method string, subject proof.Subject, proved proof.Result) *Result {
	certificate := &model.Certificate{Ideal: r.Ideal, Side: r.Side}
	for o, output := range proved.Outputs {
		eps := math.Inf(1)
		if r.Eps != nil && r.judged(output) <= r.Eps[o] {
			eps = r.Eps[o]
		}
		claim := model.Claim{Eps: eps, Bound: stated(output.Bound(), eps), RunBound: stated(output.RunBound(), eps)}
		if output.At != nil { // a certificate states an attained error only with its point
			claim.Attained, claim.At = output.Attained, output.At
		}
		certificate.Outputs = append(certificate.Outputs, claim)
	}
	return &Result{Proof: proved, Model: &model.Model{
		Network: subject.Network, Witness: subject.Witness, Inputs: r.problem.InputNames(), Outputs: r.problem.OutputNames,
		Method: method, Formula: r.problem.Text, Box: r.problem.BoxText, Certificate: certificate,
	}}
}

// stated rounds a bound up to four digits, so that a later checker can prove it again even if its last bits differ.
// It does not round past a tolerance that the bound meets.
func stated(bound, eps float64) float64 {
	if !(bound <= math.MaxFloat64/2) {
		return math.Inf(1)
	}
	rounded, _ := strconv.ParseFloat(decimal.Up(bound*(1+1e-9), 4), 64)
	if bound <= eps {
		rounded = min(rounded, eps)
	}
	return max(rounded, bound)
}

// worst returns the largest judged bound of a result.
func (r *request) worst(result *Result) float64 {
	worst := 0.0
	for _, output := range result.Proof.Outputs {
		worst = max(worst, r.judged(output))
	}
	return worst
}
