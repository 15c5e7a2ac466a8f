package study

import (
	"context"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/theory"
)

// Depth sets deep ReLU networks against shallow ones, and both against the proved lower bound, for a formula of one input.
type Depth struct {
	Formula, Box string
	Eps          []float64
	Limits       []int // on the depth; 0 is none
	Show         func(stage string)
}

// Run builds a network for each limit and tolerance.
func (d Depth) Run(ctx context.Context) (*Result, error) {
	curvature, err := theory.NewCurvature(ctx, d.Formula, d.Box)
	if err != nil {
		return nil, err
	}
	r := &Result{
		Title:   fmt.Sprintf("ReLU neurons against tolerance for %s on %s, by depth", d.Formula, d.Box),
		Data:    tableOf("max_depth eps depth width neurons least_neurons error evidence"),
		Summary: tableOf("max_depth neurons_exponent least_exponent"),
		Figure:  logLog(fmt.Sprintf("Neurons for %.50s", d.Formula), "1 / eps", "hidden neurons"),
		Notes: []string{
			"The networks are the structural method's. Each error is the checker's bound in real arithmetic.",
			"least_neurons is proved from the formula's curvature: no ReLU network of that row's depth meets eps with fewer.",
			"An exponent is the slope of log neurons against log(1/eps). At depth L that of the lower bound tends to 1/(2L).",
		},
	}
	for k, limit := range d.Limits {
		name, label, leastExponent := Int(limit), fmt.Sprintf("depth up to %d", limit), 1/float64(2*limit)
		if limit == 0 {
			name, label, leastExponent = Text("any"), "any depth", math.NaN()
		}
		built := plot.Series{Label: label, Style: plot.LinePoints, Colour: k + 1}
		lower := plot.Series{Style: plot.Dashed, Colour: k + 1}
		if k == len(d.Limits)-1 {
			lower.Label = "dashed: fewest at the depth built"
		}
		for _, eps := range d.Eps {
			d.Show(fmt.Sprintf("%s, eps %g", label, eps))
			m, err := byCompiling(ctx, d.Formula, d.Box,
				build.Options{Demand: spec.Within(eps), Limits: driver.Limits{MaxDepth: limit}, Method: "structural"})
			if err != nil {
				return nil, err
			}
			if m.evidence == "missed" {
				r.Data.Add(name, Number(eps), Cell{}, Cell{}, Cell{}, Cell{}, Cell{}, Text(m.evidence))
				continue
			}
			least := curvature.LeastNeurons(m.size.Depth, interval.NextUp(eps))
			r.Data.Add(name, Number(eps), Int(m.size.Depth), Int(m.size.Width), Int(m.size.Neurons),
				Int(int(least)), Number(m.err), Text(m.evidence))
			built.X, built.Y = append(built.X, 1/eps), append(built.Y, float64(m.size.Neurons))
			lower.Y = append(lower.Y, float64(least))
		}
		lower.X = built.X
		if len(built.X) > 1 {
			r.Summary.Add(name, slopeCell(exponent(built.X, built.Y)), Number(leastExponent))
		}
		r.Figure.Series = append(r.Figure.Series, built, lower)
	}
	return r, nil
}
