package study

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/build"
	"github.com/epsnet/epsnet/internal/build/holder"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/theory"
)

// Approximation measures how the size of a network grows as its tolerance falls.
type Approximation struct {
	Inputs       int
	Alpha        float64
	Formula, Box string    // if empty, a target whose smoothness is exactly Alpha
	Eps          []float64 // if empty, a range that suits the target
	Activations  []sigma.Func
	Methods      []string
	Show         func(stage string)
}

const (
	maxStudyInputs = 3
	minStudyAlpha  = 0.1 // below this the kink is nearly a jump, and no grid within the limits shows the rate
)

// kinked returns a function on the unit cube that is in the Hölder space of order alpha, and in none higher.
// Its kink is where the inputs' mean is ⅓. Without the exponential, most nodes would have the weight 0.
func kinked(inputs int, alpha float64) (text, box string) {
	names := strings.Split("xyz"[:inputs], "")
	mean, kink := "x", fmt.Sprint("abs(t)^", alpha)
	if inputs > 1 {
		mean = fmt.Sprintf("(%s)/%d", strings.Join(names, "+"), inputs)
	}
	if math.Mod(alpha, 2) == 0 {
		kink = fmt.Sprint("t*abs(t)^", alpha-1)
	}
	return fmt.Sprintf("t = %s-1/3; exp(t)*%s", mean, strings.TrimSuffix(kink, "^1")), strings.Join(names, "=0:1,") + "=0:1"
}

// offKink keeps the nodes away from ⅓. A grid that could choose its nodes would put one on the kink, and beat the rate.
func offKink(cells int) bool { return cells%3 != 0 }

// Run builds a network for each method, activation and tolerance.
func (a Approximation) Run(ctx context.Context) (*Result, error) {
	var allow func(cells int) bool
	if _, err := theory.ApproximationOrders(a.Inputs, a.Alpha); err != nil {
		return nil, err
	}
	if a.Formula == "" {
		if a.Inputs > maxStudyInputs {
			return nil, fmt.Errorf("there are %d inputs: the study's grids allow 1 to %d", a.Inputs, maxStudyInputs)
		}
		if a.Alpha < minStudyAlpha {
			return nil, fmt.Errorf("alpha is %v: the study's own target needs at least %v", a.Alpha, minStudyAlpha)
		}
		a.Formula, a.Box = kinked(a.Inputs, a.Alpha)
		allow = offKink
	}
	p, err := formula.Parse(a.Formula, a.Box)
	if err != nil {
		return nil, err
	}
	if len(p.Outputs) != 1 {
		return nil, fmt.Errorf("the formula has %d outputs: the study takes one", len(p.Outputs))
	}
	p, err = limit.Take(ctx, p)
	if err != nil {
		return nil, err
	}
	target, err := holder.FromFormula(p, a.Alpha)
	if err == nil && len(a.Eps) == 0 {
		a.Eps, err = suitableTolerances(ctx, target, len(p.Box))
	}
	if err != nil {
		return nil, err
	}

	predicted := float64(len(p.Box)) / a.Alpha
	r := &Result{
		Title:   fmt.Sprintf("Size against tolerance for %s on %s, at alpha %v", a.Formula, a.Box, a.Alpha),
		Data:    tableOf("method activation eps cells depth width neurons nonzeros magnitude error evidence"),
		Summary: tableOf("method activation width_exponent predicted nonzeros_exponent layers_per_decade"),
		Figure:  logLog(fmt.Sprintf("Width for %.50s", a.Formula), "1 / eps", "width"),
		Notes: []string{
			"An exponent is the slope of log size against log(1/eps), and layers_per_decade that of depth against log10(1/eps).",
			"Theorem 1 predicts d/alpha for the width of the holder method, whose local Taylor sum gets half of eps. " +
				"Other methods may do better.",
			"A proved error is the checker's bound in real arithmetic. A sampled one is the largest seen in float64. " +
				"Missed rows are not fitted.",
		},
	}
	if allow != nil {
		r.Notes = append(r.Notes, "Grids of a multiple of 3 cells are skipped, since they have a node on the kink.")
	}
	for _, method := range a.Methods {
		for _, f := range a.Activations {
			build := func(eps float64) (measured, error) {
				if method == "holder" {
					return byTheorem(ctx, target, f, eps, allow)
				}
				return byCompiling(ctx, a.Formula, a.Box, build.Options{Demand: spec.Within(eps), Method: method, Activation: f})
			}
			if err := a.series(r, method, f, predicted, build); err != nil {
				return nil, err
			}
		}
	}
	if len(r.Figure.Series) > 0 {
		const lift = 1.3 // keeps the guide clear of the first curve
		first := r.Figure.Series[0]
		guide := plot.Series{Label: fmt.Sprintf("slope d/alpha = %.3g", predicted), Style: plot.Dashed, X: first.X}
		for _, x := range first.X {
			guide.Y = append(guide.Y, lift*first.Y[0]*math.Pow(x/first.X[0], predicted))
		}
		r.Figure.Series = append(r.Figure.Series, guide)
	}
	return r, nil
}

// series adds one method and activation to the result.
func (a Approximation) series(r *Result, method string, f sigma.Func, predicted float64, build func(eps float64) (measured, error)) error {
	var inverse, decades, widths, nonzeros, depths []float64
	for _, eps := range a.Eps {
		a.Show(fmt.Sprintf("%s, %v, eps %g", method, f, eps))
		m, err := build(eps)
		if err != nil {
			return err
		}
		row := make([]Cell, len(r.Data.Columns))
		row[0], row[1], row[2], row[10] = Text(method), Text(f.String()), Number(eps), Text(m.evidence)
		if m.cells > 0 {
			row[3] = Int(m.cells)
		}
		if s := m.size; m.evidence != "missed" {
			copy(row[4:], []Cell{Int(s.Depth), Int(s.Width), Int(s.Neurons), Int(s.Nonzeros), Number(s.Magnitude), Number(m.err)})
			inverse, decades = append(inverse, 1/eps), append(decades, -math.Log10(eps))
			widths = append(widths, float64(s.Width))
			nonzeros = append(nonzeros, float64(s.Nonzeros))
			depths = append(depths, float64(s.Depth))
		}
		r.Data.Add(row...)
	}
	if method != "holder" {
		predicted = math.NaN()
	}
	if len(inverse) > 1 {
		r.Summary.Add(Text(method), Text(f.String()), slopeCell(exponent(inverse, widths)), Number(predicted),
			slopeCell(exponent(inverse, nonzeros)), slopeCell(slope(decades, depths)))
		r.Figure.Series = append(r.Figure.Series, plot.Series{
			Label: method + ", " + f.String(), Style: plot.LinePoints, X: inverse, Y: widths,
		})
	}
	return nil
}

// suitableTolerances spans grids from a quarter of the finest that is quick to build, and whose error is well above rounding.
func suitableTolerances(ctx context.Context, target *holder.Target, inputs int) ([]float64, error) {
	const (
		count, floor          = 7, 2e-7
		quickSide, quickCells = 256, 900 // along one axis, and in all
		epsPerError           = 2.1      // the sum gets half of eps, and eps is rounded to two digits
	)
	errorOn := func(cells int) (float64, error) {
		if !offKink(cells) {
			cells--
		}
		g := target.Grid(cells)
		_, err := g.Within(ctx, []float64{math.MaxFloat64})
		return g.Error[0], err
	}
	for fine := min(quickSide, int(math.Pow(quickCells, 1/float64(inputs))), target.MaxCells()); fine >= 4; fine = fine * 4 / 5 {
		least, err := errorOn(fine)
		if err != nil {
			return nil, err
		}
		if least < floor {
			continue
		}
		most, err := errorOn(fine / 4)
		var tolerances []float64
		for k := range count {
			eps, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", epsPerError*most*math.Pow(least/most, float64(k)/(count-1))), 64)
			tolerances = append(tolerances, eps)
		}
		return tolerances, err
	}
	return nil, errors.New("no range of grids suits this formula, so it shows no rate by itself: lower --alpha, or give --eps")
}
