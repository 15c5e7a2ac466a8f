package derive

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

func isSmooth(layer network.Layer) bool {
	f := sigma.Func(layer.Activation)
	return !f.IsIdentity() && f.Hinges() == nil
}

// smoothCurve is t ↦ offset + linear·t + Σ weights[k]·σ(slopes[k]·t + biases[k]). It serves to plan Coq's searches.
type smoothCurve struct {
	activation              sigma.Func
	offset, linear          float64
	weights, slopes, biases []float64
}

func (c *smoothCurve) Enclose(x interval.Interval) interval.Interval { return c.Series(x, 1).C[0] }

func (c *smoothCurve) Series(x interval.Interval, n int) taylor.Series {
	sum := taylor.Variable(x, n).Scale(interval.Point(c.linear)).Shift(c.offset)
	for k, slope := range c.slopes {
		part := c.activation.Series(x.Scale(slope).Shift(c.biases[k]), n)
		sum = sum.Add(part.Stretch(interval.Point(slope)).Scale(interval.Point(c.weights[k])))
	}
	return sum
}

// steepest bounds a curve's slope as if none of its neurons cancelled.
func (c *smoothCurve) steepest(x interval.Interval) float64 {
	sum := math.Abs(c.linear)
	for k, slope := range c.slopes {
		sum += math.Abs(c.weights[k]*slope) * c.activation.LipschitzOn(x.Scale(slope).Shift(c.biases[k]))
	}
	return sum
}

// slopeOf is a curve's derivative, from both sides at a kink.
type slopeOf struct{ curve *smoothCurve }

func (d slopeOf) Enclose(x interval.Interval) interval.Interval { return d.Series(x, 1).C[0] }

func (d slopeOf) Series(x interval.Interval, n int) taylor.Series {
	if series := d.curve.Series(x, min(n+1, taylor.MaxTerms)); series.N > 1 {
		return series.Derivative()
	}
	return taylor.Constant(interval.Entire(), 1)
}

// exactKinks returns where each neuron's argument passes each break, by a share of the numbers that place it.
func (c *smoothCurve) exactKinks(share float64) (kinks []*big.Rat) {
	for k, slope := range c.slopes {
		for _, at := range c.activation.Breaks() {
			_, size := math.Frexp(1 + math.Abs(at) + math.Abs(c.biases[k]))
			z := new(big.Rat).Add(kernel.Exact(at), kernel.Exact(math.Ldexp(share, size)))
			kinks = append(kinks, z.Quo(z.Sub(z, kernel.Exact(c.biases[k])), kernel.Exact(slope)))
		}
	}
	return kinks
}

// kinks is exactKinks, rounded.
func (c *smoothCurve) kinks(share float64) (kinks []float64) {
	for _, exact := range c.exactKinks(share) {
		if x, _ := exact.Float64(); !math.IsInf(x, 0) {
			kinks = append(kinks, x)
		}
	}
	return kinks
}

// slivers returns rising floats on both sides of each kink.
func (c *smoothCurve) slivers() []float64 {
	const share = 0x1p-48 // a few dozen roundings
	return slices.Sorted(slices.Values(append(c.kinks(-share), c.kinks(share)...)))
}

// exactSlivers is slivers for Coq's finer numbers. It also bounds what Coq finds the curve to move by in one of them, within x.
func (c *smoothCurve) exactSlivers(x interval.Interval) (cuts []*big.Rat, jump float64) {
	const share = 0x1p-88                                                                            // a few hundred roundings
	const overestimate = 0x1p8                                                                       // of an enclosure, beside the true change
	if len(c.activation.Breaks()) == 0 || slices.Equal(c.slopes, []float64{1}) && c.biases[0] == 0 { // no kink is blurred by a rounding
		return c.exactKinks(0), 0
	}
	cuts = append(c.exactKinks(-share), c.exactKinks(share)...)
	slices.SortFunc(cuts, (*big.Rat).Cmp)
	widest := 0.0 // in shares
	for k, slope := range c.slopes {
		widest = max(widest, (1+math.Abs(c.biases[k]))/math.Abs(slope))
	}
	moves := math.Abs(c.offset) + math.Abs(c.linear)*widest
	for k, slope := range c.slopes {
		z := x.Scale(slope).Shift(c.biases[k]).Hull(interval.Symmetric(1))
		steepest := max(1, c.activation.LipschitzOn(z))
		moves += math.Abs(c.weights[k]) * steepest * (math.Abs(slope)*widest + z.Mag())
	}
	return cuts, overestimate * share * moves
}

// size is that of a curve's neurons before they cancel, if each is about 1.
func (c *smoothCurve) size() (sum float64) {
	for _, w := range c.weights {
		sum += math.Abs(w)
	}
	return sum
}

// rounding is about the closest that Coq can bound a curve. It can exceed the checker's, which loses no digits in an elu near 0.
func (c *smoothCurve) rounding() float64 {
	const share = 0x1p-86 // a thousand roundings
	return share * c.size()
}

// degree picks that of the Taylor models which bound a curve to within some width, on some cells. It rises with the digits that must
// cancel, unless many cells or kinks keep the models narrow anyway.
func (c *smoothCurve) degree(width float64, cells int) int {
	const least, most, beyondDigits, manyCells = 5, 12, 2, 16
	size := c.size()
	if cells+len(c.slopes)*len(c.activation.Breaks()) > manyCells || !(size > width) {
		return least
	}
	return int(min(max(math.Log10(size/width)+beyondDigits, least), most))
}
