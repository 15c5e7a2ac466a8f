package build

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/formulate"
	"github.com/epsnet/epsnet/internal/check/direct"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/spec"
)

// gridAims holds the shares of a grid's tolerance that its sampled error may take. Each is tried if the last was not proved.
var gridAims = []float64{0.97, 0.85, 0.6}

// wholeInputs marks the inputs that are named as integers.
func wholeInputs(p *formula.Problem, o Options) ([]bool, error) {
	names, whole := p.InputNames(), make([]bool, len(p.Box))
	for _, name := range o.Integer {
		i := slices.Index(names, name)
		if i < 0 {
			return nil, fmt.Errorf("there is no input %.40q for Options.Integer: use one of %.200s", name, strings.Join(names, ", "))
		}
		whole[i] = true
	}
	outer, inner := enclose.Box(p)
	for i, side := range inner {
		lo, hi := math.Ceil(side.Lo), math.Floor(side.Hi)
		switch {
		case !whole[i]:
		case lo != math.Ceil(outer[i].Lo) || hi != math.Floor(outer[i].Hi): // rounding inwards might lose a whole value
			return nil, fmt.Errorf("rounding hides whether a whole number at an end of the range of %.40q is in it: "+
				"write that end in digits, and keep it under 2^53", names[i])
		case !(lo <= hi):
			return nil, fmt.Errorf("the range of %.40q holds no whole number: widen it, or take it out of Options.Integer", names[i])
		}
	}
	return whole, nil
}

// addProgram gives a result that is meant for a solver a direct program beside its network, if one is found and proved.
func addProgram(ctx context.Context, result *driver.Result, s *spec.Spec, whole []bool, o Options) {
	// A limit on the network asks for a network. A direct program meets only the absolute part of a tolerance,
	// so for a relative one the network is smaller.
	wanted := strings.EqualFold(o.Cost, cost.Binaries.String()) && o.Limits == driver.Limits{} && !s.IsRelative()
	if !wanted && !slices.Contains(whole, true) || !s.HasTolerance() || s.IsConstrained() {
		return
	}
	request := formulate.Request{Problem: s.Problem, Whole: whole}
	for o := range s.Requirements {
		tolerance := s.Tolerance(o).Limit()
		if s.Side() != spec.Either {
			tolerance /= 2 // the whole error moves to one side
		}
		request.Tolerances = append(request.Tolerances, tolerance)
	}
	for _, request.Aim = range gridAims {
		plan := formulate.Plan(ctx, request)
		if plan == nil {
			return
		}
		if err := result.ProvePlan(ctx, whole, plan); !errors.Is(err, direct.ErrUnproved) || len(plan.Grids) == 0 {
			return
		}
	}
}
