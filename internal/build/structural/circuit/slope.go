package circuit

import (
	"math"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// The checker passes an error in a block's argument through each of its curves, at the steepest slope that the curve has
// where the argument may be. This file foresees the result.

// Outline is a polyline that follows a curve, and goes on straight beyond its ends.
type Outline struct{ Xs, Ys []float64 }

// over returns about the values of a curve on x, its steepest slope there, and the largest value that one of those pieces would have at 0.
func (c *Curve) over(x interval.Interval) (image interval.Interval, slope, intercept float64) {
	xs, ys := c.Outline.Xs, c.Outline.Ys
	switch {
	case c.Weights == nil && x.IsFinite():
		return x.Scale(c.Linear).Shift(c.Offset), c.Lipschitz, c.Intercept
	case xs == nil || !x.IsFinite():
		return interval.Entire(), c.Lipschitz, c.Intercept
	}
	image = interval.EmptyHull
	first, last := Cuts(xs[1 : len(xs)-1]).Met(x)
	for i := first; i <= last; i++ {
		rise := (ys[i+1] - ys[i]) / (xs[i+1] - xs[i])
		slope, intercept = max(slope, math.Abs(rise)), max(intercept, math.Abs(ys[i]-rise*xs[i]))
		from, to := xs[i], xs[i+1]
		if i == first {
			from = x.Lo
		}
		if i == last {
			to = x.Hi
		}
		image = image.Hull(interval.Point(ys[i] + rise*(from-xs[i]))).Hull(interval.Point(ys[i] + rise*(to-xs[i])))
	}
	return image, slope, intercept
}

// Lipschitz is the factor by which the checker passes on an error in t.
func (b *Block) Lipschitz() float64 { return b.Slope(interval.Entire()) }

// Slope is that factor where t lies in x. If the block runs as a perspective, it is the factor for an error in s.
func (b *Block) Slope(x interval.Interval) float64 { return b.passOn(x, 1, 0) }

// ScaleSlope is the same for an error in a perspective's scale w.
func (b *Block) ScaleSlope(x interval.Interval) float64 { return b.passOn(x, 0, 1) }

// passOn returns the error of the block's result that comes of errors in its argument and its scale.
func (b *Block) passOn(x interval.Interval, arg, scale float64) float64 {
	for _, fold := range b.Folds {
		x, _, _ = fold.Curves[0].over(x)
	}
	ofCurve := func(k int) (image interval.Interval, err float64) {
		image, slope, intercept := b.Stage.Curves[k].over(x)
		return image, slope*arg + intercept*scale
	}
	total := math.Abs(b.Tilt) * arg
	s, sError := ofCurve(0)
	if tail := b.Tail; tail != nil {
		w, wError := ofCurve(1)
		ratio := interval.Entire()
		if len(b.Stage.Slopes) == 0 { // behind neurons, the checker knows little of the ratio
			ratio = s.Div(w)
		}
		return total + math.Abs(tail.Offset)*scale + math.Abs(tail.Weight)*tail.Block.passOn(ratio, sError, wError)
	}
	total += sError
	for k, square := range b.Squares {
		image, err := ofCurve(k + 1)
		total += square.Block.passOn(image, err, scale)
	}
	return total
}
