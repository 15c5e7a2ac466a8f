package report

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/show/plot"
	"github.com/epsnet/epsnet/network"
)

const (
	maxPlottedOutputs = 6
	maxSlices         = 10

	// The counts of steps are prime, so that samples do not fall in step with evenly spaced knots.
	curveSteps, sliceSteps, gridSteps = 1499, 499, 211
	// A network with more weights than heavy, or a formula with a tenth as many terms, gets a coarser grid.
	heavy, coarseSteps = 50_000, 53

	maxBatchValues = 1 << 16 // inputs and outputs that are held at once

	// widestBand is how many times the sampled error a proved band may be, and still be drawn. The error then fills a few pixels.
	widestBand = 25
)

// The colours of plot's palette.
const (
	blue = 1 + iota
	orange
	green
	sky = 6
)

// comparison plots one output against its formula.
type comparison struct {
	network *network.Network
	problem *formula.Problem
	domain  *enclose.Projector
	output  int
	found   verify.Output // under a relative tolerance, the errors that are plotted, and this Bound, are multiples of that
	lo, hi  []float64
	anchor  []float64 // the worst point, or the middle of the box if there is none
}

func (r Report) comparisons(limit int) ([]section, error) {
	problem, outputs := r.Check.Problem, r.Check.Outputs
	c := comparison{network: r.Model.Network, problem: problem, domain: enclose.NewProjector(problem)}
	c.lo, c.hi = problem.Ranges()
	var free []int
	for v := range c.lo {
		if width := c.hi[v] - c.lo[v]; width > 1e-290 && width < 1e300 { // what an axis can span
			free = append(free, v)
		}
	}
	if len(free) == 0 {
		return nil, nil
	}
	var sections []section
	for k, found := range outputs[:min(len(outputs), limit)] {
		c.output, c.found, c.anchor = k, found, found.At
		if found.Eps.IsRelative() {
			c.found.Bound = found.Weighted.Bound
		}
		for v := len(c.anchor); v < len(c.lo); v++ {
			c.anchor = append(c.anchor, c.lo[v]/2+c.hi[v]/2)
		}
		if len(found.At) == 0 {
			c.domain.Pull(c.anchor)
		}
		s, err := c.section(free)
		if err != nil {
			return nil, err
		}
		if k == limit-1 && len(outputs) > limit {
			s.Note += fmt.Sprintf(" Only the first %d of %d outputs are plotted.", limit, len(outputs))
		}
		sections = append(sections, s)
	}
	return sections, nil
}

func (c comparison) name() string { return c.problem.OutputNames[c.output] }

func (c comparison) section(free []int) (s section, err error) {
	s.Title = "Output " + c.name()
	switch len(free) {
	case 1:
		s.Panels, err = c.curves(free[0], curveSteps)
	case 2:
		s.Panels, err = c.maps(free[0], free[1])
	default:
		s.Note = "Each pair of plots moves one input, and holds the others at the worst point."
		if len(c.found.At) == 0 {
			s.Note = "Each pair of plots moves one input, and holds the others at the middle of the box."
		}
		if len(free) > maxSlices {
			s.Note += fmt.Sprintf(" Only the first %d of %d inputs are moved.", maxSlices, len(free))
		}
		for _, v := range free[:min(len(free), maxSlices)] {
			panels, err := c.curves(v, sliceSteps)
			if err != nil {
				return s, err
			}
			s.Panels = append(s.Panels, panels...)
		}
	}
	return s, err
}

// sample evaluates the formula and the network at count points, each of which is the anchor as changed by move.
// Outside the domain all are NaN, which is not drawn.
func (c comparison) sample(count int, move func(i int, point []float64)) (want, got, errors []float64, err error) {
	evaluator := c.problem.Evaluator()
	point, outputs := slices.Clone(c.anchor), c.network.Outputs()
	batch := max(maxBatchValues/(len(point)+outputs), 1)
	var points []float64
	var outside []bool
	values := make([]float64, min(batch, count)*outputs)
	for first := 0; first < count; first += batch {
		last := min(first+batch, count)
		points = points[:0]
		for i := first; i < last; i++ {
			move(i, point)
			evaluator.Eval(values[:outputs], point)
			points = append(points, point...)
			want = append(want, values[c.output])
			outside = append(outside, !c.domain.Holds(point))
			if outside[i] {
				want[i] = math.NaN()
			}
		}
		if err := c.network.Eval(values[:(last-first)*outputs], points); err != nil {
			return nil, nil, nil, err
		}
		for i := first; i < last; i++ {
			got = append(got, values[(i-first)*outputs+c.output])
			if outside[i] {
				got[i] = math.NaN()
			}
			errors = append(errors, (got[i]-want[i])/c.unitAt(want[i]))
		}
	}
	return want, got, errors, nil
}

// unitAt returns what an error is divided by, where the formula has that value.
func (c comparison) unitAt(value float64) float64 {
	if !c.found.Eps.IsRelative() {
		return 1
	}
	return c.found.Eps.At(interval.Point(value)).Lo
}

// errorName says what is plotted as the error.
func (c comparison) errorName() string {
	if c.found.Eps.IsRelative() {
		return "error / tolerance"
	}
	return "network − formula"
}

func (c comparison) along(v int, share float64) float64 { return c.lo[v] + share*(c.hi[v]-c.lo[v]) }

func (c comparison) axis(v int) plot.Axis { return plot.Axis{Label: c.problem.Box[v].Name} }

func (c comparison) curves(v, steps int) ([]panel, error) {
	xs := []float64{c.anchor[v]}
	for i := range steps + 1 {
		xs = append(xs, c.along(v, float64(i)/float64(steps)))
	}
	slices.Sort(xs)
	want, got, errors, err := c.sample(len(xs), func(i int, point []float64) { point[v] = xs[i] })
	if err != nil {
		return nil, err
	}
	broken := c.domain != nil
	values := panel{"The formula (light blue) and the network (orange, dashed).", plot.Figure{
		Title: "Formula and network", X: c.axis(v), Y: plot.Axis{Label: c.name()},
		Series: []plot.Series{
			{Label: "formula", Colour: sky, X: xs, Y: want, Broken: broken},
			{Label: "network", Style: plot.Dashed, X: xs, Y: got, Broken: broken},
		},
	}}
	gap := panel{"The sampled error (orange)", plot.Figure{Title: "Error", X: c.axis(v), Y: plot.Axis{Label: c.errorName()}}}
	bound := c.found.Bound
	if c.bandFits(errors) {
		gap.Caption += " inside its proved band of " + c.bandName() + " (green)"
		gap.figure.Title = "Error, proved within " + c.bandName()
		gap.figure.Series = c.bands(v, xs, errors, bound)
	}
	gap.Caption += "." + c.omittedBand(errors)
	gap.figure.Series = append(gap.figure.Series, plot.Series{Label: "sampled", Colour: orange, X: xs, Y: errors, Broken: broken})
	c.markWorst(&gap, c.anchor[v], errors[slices.Index(xs, c.anchor[v])])
	return []panel{values, gap}, nil
}

// bands returns the proved band along an input, over each stretch of the samples that is in the domain.
func (c comparison) bands(v int, xs, errors []float64, size float64) (series []plot.Series) {
	label := "proved band"
	if c.domain == nil {
		return greenBand(label, c.lo[v], c.hi[v], size)
	}
	for _, run := range plot.Runs(errors) {
		series, label = append(series, greenBand(label, xs[run.From], xs[run.To-1], size)...), ""
	}
	return series
}

// greenBand returns the band of ±size from lo to hi, as a figure's first series.
func greenBand(label string, lo, hi, size float64) []plot.Series {
	return []plot.Series{{Label: label, Style: plot.Band, Colour: green,
		X: []float64{lo, hi}, Y: []float64{-size, -size}, Upper: []float64{size, size}}}
}

// bandFits reports whether the proved band can be drawn without flattening the sampled errors.
func (c comparison) bandFits(errors []float64) bool {
	lo, hi := extent(errors)
	largest := max(-lo, hi, 0)
	return c.found.Bound <= math.MaxFloat64 && (c.found.Bound <= widestBand*largest || largest == 0)
}

// bandName gives the width of the proved band. Under a relative tolerance, errors are drawn as multiples of that.
func (c comparison) bandName() string {
	if c.found.Eps.IsRelative() {
		return "±" + upper(c.found.Bound) + " tolerances"
	}
	return "±" + upper(c.found.Bound)
}

// omittedBand returns a sentence for a caption, if there is a proved band that is not drawn.
func (c comparison) omittedBand(errors []float64) string {
	if c.bandFits(errors) || !(c.found.Bound <= math.MaxFloat64) {
		return ""
	}
	return " The proved band of " + c.bandName() + " is too wide to show at this scale."
}

func (c comparison) markWorst(p *panel, x, y float64) {
	if len(c.found.At) == 0 {
		return
	}
	mark := plot.Series{Style: plot.Marks, X: []float64{x}, Y: []float64{y}}
	if p.figure.Heat == nil {
		mark.Label = "worst point"
	}
	if c.found.Eps.IsRelative() && c.found.Verdict != check.Refuted {
		return // the point is that of the largest absolute error
	}
	p.Caption += " The dot is the worst point found."
	p.figure.Series = append(p.figure.Series, mark)
}

func (c comparison) maps(u, v int) ([]panel, error) {
	steps := gridSteps
	if c.network.Size().Nonzeros > heavy || len(c.problem.Graph.Nodes) > heavy/10 {
		steps = coarseSteps
	}
	want, got, errors, err := c.sample(steps*steps, func(i int, point []float64) {
		point[u] = c.along(u, (float64(i%steps)+0.5)/float64(steps))
		point[v] = c.along(v, (float64(i/steps)+0.5)/float64(steps))
	})
	if err != nil {
		return nil, err
	}
	heat := func(title string, values []float64, lo, hi float64) plot.Figure {
		return plot.Figure{Title: title, X: c.axis(u), Y: c.axis(v), Heat: &plot.Heat{
			X: [2]float64{c.lo[u], c.hi[u]}, Y: [2]float64{c.lo[v], c.hi[v]}, Columns: steps, Values: values, Lo: lo, Hi: hi}}
	}
	gap := panel{Caption: fmt.Sprintf("Network − formula, sampled on a grid of %d by %d.", steps, steps)}
	if c.found.Eps.IsRelative() {
		gap.Caption += " It is shown as a multiple of the tolerance at each point."
	}
	if bound := c.found.Bound; c.bandFits(errors) {
		gap.figure = heat("Sampled error, proved within "+c.bandName(), errors, -bound, bound)
		gap.Caption += " The colour bar spans the proved band."
	} else {
		lo, hi := extent(errors)
		gap.figure = heat("Sampled error", errors, min(lo, -hi), max(hi, -lo))
		gap.Caption += c.omittedBand(errors)
	}
	gap.figure.Heat.Signed = true
	c.markWorst(&gap, c.anchor[u], c.anchor[v])
	lo, hi := extent(slices.Concat(want, got))
	return []panel{
		{"The formula's value.", heat("Formula", want, lo, hi)},
		{"The network's output, in the same colours.", heat("Network", got, lo, hi)}, gap,
	}, nil
}

// extent returns the least and the greatest of the finite values.
func extent(values []float64) (lo, hi float64) {
	lo, hi = math.Inf(1), math.Inf(-1)
	for _, value := range values {
		if math.Abs(value) <= math.MaxFloat64 {
			lo, hi = min(lo, value), max(hi, value)
		}
	}
	return lo, hi
}
