package train

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/stat"
)

// feature is height·(r − mean), where r rises from 0 to 1 as an input, scaled to [0, 1], goes from lo to hi.
// With a saturating activation, r = (1 + unit(steepness·(u − middle)/(hi − lo)))/2.
type feature struct {
	input        int
	lo, hi       float64
	height, mean float64
	steepness    float64
}

// Steepness of a soft ramp, and of the gentler one that stands for the input itself.
const (
	rampSteepness = 1.5
	lineSteepness = 1.0
)

// axis is one input: its range, and the knots of its ramps in [0, 1].
type axis struct {
	lo, span float64
	knots    []float64
}

func (a axis) scaled(x float64) float64 { return (x - a.lo) / a.span }

// position is the number of whole ramps below u, plus the share of the one that holds it.
func (a axis) position(u float64) float32 {
	k := min(max(sort.SearchFloat64s(a.knots, u)-1, 0), len(a.knots)-2)
	return float32(float64(k) + (u-a.knots[k])/(a.knots[k+1]-a.knots[k]))
}

// describe returns an input's axis, its standardised value and its ramps. It overwrites the values.
func describe(input int, values []float64, p Plan, s shape) (a axis, line feature, ramps []feature) {
	slices.Sort(values)
	a = axis{lo: values[0], span: values[len(values)-1] - values[0]}
	line = feature{input: input, hi: 1, steepness: lineSteepness}
	if a.span == 0 {
		return axis{lo: a.lo, span: 1}, line, nil
	}
	for i, x := range values {
		values[i] = a.scaled(x)
	}
	mean, deviation := stat.PopMeanStdDev(values, nil)
	distinct := firstDistinct(values, p.Ramps+3)
	if len(distinct) == 2 {
		deviation = 0.5 // a rare category must not become a large input
	}
	line.height, line.mean = 1/deviation, mean
	if s.saturates {
		line.height *= 2 / lineSteepness
		line.mean = line.soft(s, mean)
	}
	if len(distinct) == 2 || p.Ramps < 2 {
		return a, line, nil
	}
	a.knots = chooseKnots(values, distinct, p.Ramps)
	for k, hi := range a.knots[1:] {
		lo := a.knots[k]
		below := sort.SearchFloat64s(values, (lo+hi)/2)
		ramps = append(ramps, feature{input, lo, hi, p.RampGain, 1 - float64(below)/float64(len(values)), rampSteepness})
	}
	return a, line, ramps
}

// firstDistinct returns the different values of a sorted list, but no more than limit.
func firstDistinct(sorted []float64, limit int) []float64 {
	distinct := []float64{sorted[0]}
	for _, u := range sorted {
		if u != distinct[len(distinct)-1] && len(distinct) < limit {
			distinct = append(distinct, u)
		}
	}
	return distinct
}

// chooseKnots takes quantiles, or all the values if they are few. Knots under 1/n² apart would need weights beyond the class.
func chooseKnots(sorted, distinct []float64, ramps int) []float64 {
	candidates := distinct
	if len(distinct) > ramps+1 {
		candidates = nil
		for k := range ramps + 1 {
			candidates = append(candidates, sorted[k*(len(sorted)-1)/ramps])
		}
	}
	gap := math.Pow(float64(len(sorted)), -2)
	knots := []float64{0}
	for _, u := range candidates {
		if u-knots[len(knots)-1] >= gap && 1-u >= gap {
			knots = append(knots, u)
		}
	}
	return append(knots, 1)
}

// argument gives the weight and the bias of a soft ramp's unit.
func (f feature) argument() (weight, bias float64) {
	weight = f.steepness / (f.hi - f.lo)
	return weight, -weight * (f.lo + f.hi) / 2
}

func (f feature) soft(s shape, u float64) float64 {
	weight, bias := f.argument()
	return (1 + s.value(weight*u+bias)) / 2
}
