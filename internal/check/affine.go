package check

import (
	"math"

	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

const unitRoundoff = 0x1p-53

// form is an affine form: at each point of a cell, a value is within err of c[0] + Σ c[k]·ξₖ. The symbols ξₖ lie
// in [−1,1] and are common to all forms. The first are the cell's scaled variables; each of the others is the
// distance of one neuron's activation from a line, so that it can cancel in later layers.
type form struct {
	c      []float64
	err    float64
	spread float64 // at least Σ|c[k]| over k ≥ 1
}

func (f *form) measure() {
	var sum float64
	for _, c := range f.c[1:] {
		sum += math.Abs(c)
	}
	f.spread = interval.Inflate(sum)
}

func (f *form) bound() interval.Interval {
	return interval.Point(f.c[0]).Widen(interval.AddUp(f.spread, f.err))
}

// affine runs a network on affine forms. It serves one goroutine.
type affine struct {
	*instance
	variables []int // the inputs that have a symbol
	columns   int   // the most coefficients in a form
	used      int   // the coefficients that have a meaning in this cell
	deep      bool  // the forms are renewed as they pass through the layers
	forms     [2][]form
	levels    []quant.Span // if set, a run of an integer network is only for these levels of its inputs

	arguments [][]interval.Interval // for each neuron, the range of its activation's argument on the last cell
	// influence[k·len(variables)+v] is the share of variable v in the width of the argument behind symbol k. It proves nothing.
	influence []float64
}

// Past these limits, a neuron's distance from its line joins err, which costs only tightness.
const (
	maxSymbols = 512
	maxFloats  = 1 << 22 // in all the forms or models of one goroutine
)

// symbolGain is how many times the error that a form already has a distance must be, to be worth a symbol.
const symbolGain = 4

// In a network with more than deepLayers, err would grow by Σ|w| in every layer, however much the terms cancel. If it is also
// narrow, so that deepSymbols last for several layers, its forms are renewed after every renewalLayers.
const (
	deepLayers    = 24
	deepSymbols   = 256
	renewalLayers = 4
)

func newAffine(in *instance, variables []int) *affine {
	a := &affine{instance: in, variables: variables}
	a.columns = 1 + len(variables) + min(in.size.Neurons, maxSymbols, maxFloats/2/in.widest())
	if in.integers != nil { // each rounding takes a symbol too
		a.columns = 1 + len(variables) + min(2*(in.inputs+in.size.Neurons+in.outputs), maxSymbols, maxFloats/2/in.widest())
	}
	a.deep = in.integers == nil && len(in.layers) > deepLayers && in.widest() <= deepSymbols/(2*renewalLayers)
	if a.deep {
		a.columns = 1 + len(variables) + deepSymbols
	}
	a.influence = make([]float64, a.columns*len(variables))
	for k := range a.forms {
		a.forms[k] = make([]form, in.widest())
	}
	for _, l := range in.layers {
		a.arguments = append(a.arguments, make([]interval.Interval, len(l.neurons)))
	}
	return a
}

// reset makes f the constant c, with room for the given number of coefficients.
func (f *form) reset(c, err float64, columns int) {
	f.c = append(f.c[:0], make([]float64, columns)...)
	f.c[0], f.err, f.spread = c, err, 0
}

// run returns the forms of the outputs on a cell. They last until the next run.
func (a *affine) run(cell []interval.Interval) []form {
	sources, results := a.forms[0], a.forms[1]
	a.used = 1 + len(a.variables)
	for i, side := range cell {
		sources[i].reset(side.Mid(), side.Rad(), 1)
	}
	for v, i := range a.variables {
		// This is the scaling of taylor.Arena.Variable.
		sources[i].reset(cell[i].Mid(), 0, v+2)
		sources[i].c[v+1], sources[i].spread = cell[i].Rad(), cell[i].Rad()
	}
	if a.integers != nil {
		return a.runIntegers(cell, sources, results)
	}
	for l, layer := range a.layers {
		columns := a.used
		for i, neuron := range layer.neurons {
			z := &results[i]
			z.combine(neuron, sources, layer.slack, columns)
			a.arguments[l][i] = z.bound()
			a.activate(z, layer.activationOf(i), a.arguments[l][i])
		}
		sources, results = results, sources
		if a.deep && (l+1)%renewalLayers == 0 {
			a.renew(sources[:len(layer.neurons)])
		}
	}
	return sources[:a.outputs]
}

// renew gives each form's err a symbol of its own: a distance of at most err is err·ξ for some ξ in [−1,1]. The forms must be
// all that later layers read. If symbols are running out, the neurons' old ones first join err, which frees them.
func (a *affine) renew(forms []form) {
	linear := 1 + len(a.variables)
	full := a.used+(1+renewalLayers)*a.widest() > a.columns
	if full {
		a.used = linear
	}
	for i := range forms {
		f := &forms[i]
		if full && len(f.c) > linear {
			for _, c := range f.c[linear:] {
				f.err = interval.AddUp(f.err, math.Abs(c))
			}
			f.c = f.c[:linear]
		}
		clear(a.influence[a.used*len(a.variables):][:len(a.variables)])
		a.addSymbol(f, f.err)
		f.err = 0
		f.measure()
	}
}

// addSymbol adds to f a new symbol with the given coefficient.
func (a *affine) addSymbol(f *form, coefficient float64) {
	f.c = append(f.c, make([]float64, a.used+1-len(f.c))...)
	f.c[a.used] = coefficient
	a.used++
}

// combine sets f to a neuron's sum.
//
// Let size be |b| + Σ|w|·‖source‖₁. Each coefficient is a sum of n+1 terms, so all their roundings come to at most
// (n+1)·u·size, to first order; Inflate covers the rest. Slack ρ moves the sum by at most ρ·(size + Σ|w|·err).
func (f *form) combine(neuron network.Neuron, sources []form, slack model.Slack, columns int) {
	f.reset(neuron.Bias, 0, columns)
	size, err := math.Abs(neuron.Bias), 0.0
	for _, w := range neuron.Weights {
		source := &sources[w.From]
		dst := f.c[:len(source.c)]
		for k, c := range source.c {
			dst[k] += float64(w.Value * c)
		}
		size += float64(math.Abs(w.Value) * (math.Abs(source.c[0]) + source.spread))
		err += float64(math.Abs(w.Value) * source.err)
	}
	rounding := float64(float64(len(neuron.Weights)+1) * unitRoundoff * size)
	f.err = interval.Inflate(err + rounding + float64(slack.Relative*(size+err)))
	f.measure()
}

// activate replaces z, which lies in x, by σ(z) ∈ slope·z + offset. Each coefficient meets one rounding, and the constant two.
func (a *affine) activate(z *form, f sigma.Func, x interval.Interval) {
	if f.IsIdentity() || f.IsReLU() && x.Lo >= 0 {
		return
	}
	slope, offset := relax(f, x)
	if a.used < a.columns {
		for v := range a.variables {
			a.influence[a.used*len(a.variables)+v] = math.Abs(z.c[1+v]) / z.spread
		}
	}
	if slope == 0 {
		z.reset(offset.Mid(), 0, 1)
	} else {
		size := float64(math.Abs(slope)*(math.Abs(z.c[0])+z.spread)) + math.Abs(offset.Mid())
		for k := range z.c {
			z.c[k] = float64(z.c[k] * slope)
		}
		z.c[0] += offset.Mid()
		z.err = interval.Inflate(float64(math.Abs(slope)*z.err) + float64(2*unitRoundoff*size))
	}
	if radius := offset.Rad(); a.used < a.columns && radius > symbolGain*z.err {
		a.addSymbol(z, radius)
	} else {
		z.err = interval.AddUp(z.err, radius)
	}
	z.measure()
}

// relax returns a slope, and an enclosure of g(z) = σ(z) − slope·z on x.
//
// A piecewise-linear g has its extremes at the ends and the knots. With two derivatives, g differs from its chord
// by g″(t)/2·(z−lo)(z−hi) for some t in x. With one, the mean value theorem holds from either end.
func relax(f sigma.Func, x interval.Interval) (slope float64, offset interval.Interval) {
	image := f.Enclose(x)
	if image.Lo == image.Hi || !x.IsFinite() {
		return 0, image
	}
	lo, hi := f.Enclose(interval.Point(x.Lo)), f.Enclose(interval.Point(x.Hi))
	slope = (hi.Mid() - lo.Mid()) / (x.Hi - x.Lo)
	if !interval.Point(slope).IsFinite() {
		return 0, image
	}
	line := func(z float64) interval.Interval { return interval.Point(z).Scale(slope) }
	lo, hi = lo.Sub(line(x.Lo)), hi.Sub(line(x.Hi))
	offset = lo.Hull(hi)
	if hinges := f.Hinges(); hinges != nil {
		for _, knot := range hinges.Knots {
			if x.Contains(knot) {
				offset = offset.Hull(f.Enclose(interval.Point(knot)).Sub(line(knot)))
			}
		}
	} else if series := f.Series(x, 3); series.N == 3 {
		offset = offset.Sub(series.C[2].Mul(interval.Symmetric(x.Rad()).Sqr()))
	} else if series.N == 2 {
		change := series.C[1].Shift(-slope).Mul(interval.Interval{Hi: x.Width()})
		offset = lo.Add(change).Intersect(hi.Sub(change))
	} else {
		return 0, image
	}
	if !(offset.Width() < image.Width()) {
		return 0, image
	}
	return slope, offset
}
