package study

import (
	"context"
	"errors"
	"math"
	"strconv"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// maxProvedNodes limits the grids that are proved: a larger one takes seconds.
const maxProvedNodes = 300

// measured is one network of a study. Its evidence is "proved", "sampled", or "missed" if it is not within eps.
type measured struct {
	size     network.Size
	cells    int
	err      float64
	evidence string
}

func byTheorem(ctx context.Context, target *holder.Target, f sigma.Func, eps float64, allow func(cells int) bool) (measured, error) {
	grid, err := target.Coarsest(ctx, 1, []float64{eps / 2}, allow)
	if err != nil || grid == nil {
		return measured{evidence: "missed"}, err
	}
	candidate, err := grid.Build(&circuit.Parts{Activation: f, Ideal: true}, []float64{eps})
	if err != nil {
		return measured{}, err
	}
	problem := target.Problem()
	m := measured{size: candidate.Network.Size(), cells: grid.Cells, evidence: "sampled"}
	if math.Pow(float64(grid.Cells+1), float64(candidate.Network.Inputs())) <= maxProvedNodes {
		ideal := &spec.Spec{Problem: problem, Requirements: []spec.Requirement{{Real: spec.Absolute(eps)}}, Ideal: true}
		result, err := driver.New(driver.Request{Spec: ideal}).Propose(ctx, candidate)
		if err != nil {
			return m, err
		}
		if result.Proved() {
			return m.proved(result), nil
		}
	}
	m.err = sample.Error(problem, candidate.Network)
	if !(m.err <= eps) {
		m.evidence = "missed"
	}
	return m, nil
}

// proved takes the bound rounded up to the three digits that a table shows.
func (m measured) proved(result *driver.Result) measured {
	for _, output := range result.Proof.Outputs {
		m.err, _ = strconv.ParseFloat(decimal.Up(output.Bound(), 3), 64)
	}
	m.evidence = "proved"
	return m
}

func byCompiling(ctx context.Context, text, box string, o build.Options) (measured, error) {
	o.Demand.Ideal = true
	result, err := build.Compile(ctx, text, box, o)
	if _, unmet := errors.AsType[*driver.Unmet](err); unmet {
		return measured{evidence: "missed"}, nil
	}
	if err != nil {
		return measured{}, err
	}
	return measured{size: result.Network.Size()}.proved(result), nil
}
