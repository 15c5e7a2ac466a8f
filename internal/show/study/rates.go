package study

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/epsnet/epsnet/internal/show/plot"
)

// A slope attains the theorem's rate if it is no shallower than that by more than this.
// Classification has more room, since its bound's log³n matters at these sizes and its risks are noisier.
const (
	regressionMargin     = 0.12
	classificationMargin = 0.15
)

const resamples = 400

// Attains reports whether a slope is as steep as the theorem's, within the margin. Steeper is fine: the theorem is an upper bound.
func (s Simulation) Attains(slope float64) bool { return slope <= s.Rate()+s.margin() }

// confidence is how sure a verdict must be that the true slope is on its side of the limit.
const confidence = 0.95

// The verdicts on a slope.
const (
	attained     = "yes"
	missed       = "no"
	inconclusive = "inconclusive"
)

// verdict says whether a measured slope attains the rate, if its standard error allows an answer.
// That error comes from the repeats, which may be few, so the quantile is Student's.
func (s Simulation) verdict(line Line) string {
	reach := line.StandardError * distuv.StudentsT{Sigma: 1, Nu: float64(s.Repeats - 1)}.Quantile(confidence)
	limit := s.Rate() + s.margin()
	switch {
	case line.Slope+reach <= limit:
		return attained
	case line.Slope-reach > limit:
		return missed
	}
	return inconclusive
}

func (s Simulation) margin() float64 {
	if s.Classify {
		return classificationMargin
	}
	return regressionMargin
}

// means returns the mean risk at each sample size, with its standard error.
func (c Curve) means() (means, errors []float64) {
	column := make([]float64, len(c))
	for k := range c[0] {
		for i := range c {
			column[i] = c[i][k]
		}
		mean, deviation := stat.MeanStdDev(column, nil)
		means, errors = append(means, mean), append(errors, deviation/math.Sqrt(float64(len(c))))
	}
	return means, errors
}

// Line is a fitted slope with its standard error.
type Line struct{ Slope, StandardError float64 }

// Slope fits the log of the mean risk to log n. The standard error comes from resampling the repeats.
func (r *Risks) Slope(c Curve) Line {
	fit := func(c Curve) float64 {
		means, _ := c.means()
		return exponent(r.sizes(), means)
	}
	random := rand.New(rand.NewPCG(r.Seed, 0xb007))
	resample, slopes := make(Curve, len(c)), make([]float64, resamples)
	for b := range slopes {
		for i := range resample {
			resample[i] = c[random.IntN(len(c))]
		}
		slopes[b] = fit(resample)
	}
	m := float64(len(c))
	return Line{fit(c), stat.StdDev(slopes, nil) * math.Sqrt(m/(m-1))} // the bootstrap's variance is short by (m−1)/m
}

func (r *Risks) sizes() []float64 {
	sizes := make([]float64, len(r.Rows))
	for k, n := range r.Rows {
		sizes[k] = float64(n)
	}
	return sizes
}

// Result lays the measurements out as tables and a plot.
func (r *Risks) Result() *Result {
	title := fmt.Sprintf("Regression with %v: α = %v, d = %d, %d repeats", r.Activation, r.Alpha, r.Inputs, r.Repeats)
	if r.Classify {
		title = fmt.Sprintf("Classification with %v: α = %v, q = %v, d = %d, %d repeats",
			r.Activation, r.Alpha, r.Noise, r.Inputs, r.Repeats)
	}
	result := &Result{
		Title:   title,
		Data:    tableOf("network n ramps excess_risk standard_error"),
		Summary: tableOf("network slope standard_error theorem attains_rate"),
		Figure:  logLog(title, "rows, n", "excess risk, ± 2 standard errors"),
		Notes: []string{
			"Risks are sampled, against the known truth, and the schedule is given the true smoothness.",
			fmt.Sprintf("A slope attains the rate if it is at most the theorem's plus %v.", r.margin()),
			fmt.Sprintf("It is inconclusive unless it is on one side of that with %v%% confidence: then raise --repeats or --max-rows.",
				100*confidence),
		},
	}
	r.addCurve(result, "scheduled", r.Scheduled, 1, r.Rows)
	if r.Frozen != nil {
		r.addCurve(result, "frozen", r.Frozen, 2, slices.Repeat([]int{minRows}, len(r.Rows)))
		note := fmt.Sprintf("The control is frozen at the size for n = %d, and must miss the rate.", minRows)
		switch r.verdict(r.Slope(r.Frozen)) {
		case attained:
			note += " Here it does not, so this run cannot tell the schedule from a fixed size: raise --max-rows or lower --alpha."
		case inconclusive:
			note += " Here that is in doubt, so this run cannot tell the schedule from a fixed size."
		}
		result.Notes = append(result.Notes, note)
	}
	means, _ := r.Scheduled.means()
	theorem := plot.Series{Label: fmt.Sprintf("theorem: slope %.2f", r.Rate()), Style: plot.Dashed, Colour: 7, X: r.sizes()}
	for _, n := range theorem.X {
		theorem.Y = append(theorem.Y, means[0]*math.Pow(n/minRows, r.Rate()))
	}
	result.Figure.Series = append(result.Figure.Series, theorem)
	return result
}

func (r *Risks) addCurve(result *Result, name string, c Curve, colour int, sizedFor []int) {
	means, errors := c.means()
	band := plot.Series{Style: plot.Band, Colour: colour, X: r.sizes()}
	for k, n := range r.Rows {
		result.Data.Add(Text(name), Int(n), Int(r.plan(sizedFor[k], n).Ramps), Number(means[k]), Number(errors[k]))
		spread := math.Exp(2 * errors[k] / means[k]) // the standard error of the logarithm, so that the band stays positive
		band.Y, band.Upper = append(band.Y, means[k]/spread), append(band.Upper, means[k]*spread)
	}
	line := r.Slope(c)
	result.Summary.Add(Text(name), Number(line.Slope), Number(line.StandardError), Number(r.Rate()), Text(r.verdict(line)))
	label := fmt.Sprintf("%s: slope %.2f ± %.2f", name, line.Slope, line.StandardError)
	result.Figure.Series = append(result.Figure.Series, band,
		plot.Series{Label: label, Style: plot.LinePoints, Colour: colour, X: band.X, Y: means})
}
