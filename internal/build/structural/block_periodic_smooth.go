package structural

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// One smooth layer needs more than a neuron for each period. A few layers need only some for each digit of their number.
//
// Let θ = π·(t − axis)/spacing, so that the axes of symmetry lie at the multiples of π. Then f(t) = g(cos θ) for some g, which is
// smooth if f is. The Chebyshev polynomial T of degree k has T(cos φ) = cos(k·φ). So a first layer computes cos(θ/kⁿ), which has about
// one period on the whole range; n layers apply T; and a last applies g. For a sinusoid g is a line, and takes no layer.
//
// Each of those is a function of one value, and is fitted as any other. T has slopes up to k², so the first layer must be more
// accurate than the whole by the square of the number of periods. Rounding therefore sets the limit on that number.

// cosineFolds holds the functions of which a periodic one is composed, with their fits.
type cosineFolds struct {
	stretches int
	steps     []*function // in the order in which they are applied: the cosine, T n times, and g
}

// newCosineFolds returns the steps for at most so many layers before g.
func newCosineFolds(f *function, p period, maxLayers int) *cosineFolds {
	const bestDegree = 10 // empirical: higher ones take fewer neurons for each digit, but round more and are slower to fit
	p.axis += p.spacing * math.Round((f.span.Mid()-p.axis)/p.spacing)
	reach := f.span.Rad() / p.spacing // the stretches on each side of the axis
	layers := min(max(math.Ceil(math.Log(reach)/math.Log(bestDegree)), 2), float64(maxLayers))
	degree := math.Ceil(math.Pow(reach, 1/layers))
	frequency := math.Pi / p.spacing / math.Pow(degree, layers-1)

	cosines := interval.Symmetric(1)
	cosine := sampledFunction(f, f.span, cosines, int(degree), func(t float64) float64 { return math.Cos(frequency * (t - p.axis)) })
	chebyshev := sampledFunction(f, cosines, cosines, int(degree), func(c float64) float64 { return math.Cos(degree * math.Acos(c)) })
	outer := sampledFunction(f, cosines, f.image, 1, func(c float64) float64 { return f.at(p.axis + p.spacing*math.Acos(c)/math.Pi) })
	// The points that resolve f on a stretch do so for g.
	for _, t := range f.restricted(p.axis, p.axis+p.spacing).resolve(f.resolved).points {
		outer.points = append(outer.points, math.Cos(math.Pi*(t-p.axis)/p.spacing))
	}
	slices.Sort(outer.points)
	outer.points = slices.Compact(outer.points)

	steps := slices.Concat([]*function{cosine}, slices.Repeat([]*function{chebyshev}, int(layers)-1), []*function{outer})
	return &cosineFolds{stretches: int(2*reach) + 1, steps: steps}
}

// sampledFunction returns a function that has no term, and serves in building another. It turns about so many times.
func sampledFunction(served *function, span, image interval.Interval, turns int, at func(float64) float64) *function {
	const pointsPerTurn = 16
	f := &function{curve: curve{at: at}, ctx: served.ctx, span: span, image: image}
	count := pointsPerTurn * turns
	for k := range count {
		// Chebyshev's points, which crowd at the ends as the turns of T do.
		f.points = append(f.points, span.Lo+span.Width()*(1-math.Cos(math.Pi*float64(k)/float64(count)))/2)
	}
	f.points = append(f.points, span.Hi)
	return f
}

// foldedByCosines returns the block of a function with many periods, or nil.
func foldedByCosines(r blockRequest) *circuit.Block {
	if r.limits.Depth < 2 {
		return nil
	}
	folds, known := r.cosines[r.limits.Depth]
	if !known {
		folds = r.cosineFoldsWithin(r.limits.Depth)
		if r.cosines == nil {
			r.cosines = map[int]*cosineFolds{}
		}
		r.cosines[r.limits.Depth] = folds
	}
	if folds == nil {
		return nil
	}
	if block := folds.block(r); block != nil && block.Depth() <= r.limits.Depth {
		return block
	}
	return nil
}

// cosineFoldsWithin returns the steps that suit a limit on depth, or nil if there are none.
func (r blockRequest) cosineFoldsWithin(depth int) *cosineFolds {
	// Folds magnify rounding, and the weights that join them are large. Where either matters, one layer serves up to so many stretches.
	const mostForOneLayer = 128
	p, found := r.findPeriod(r.tolerance)
	delicate := r.parts.MaxWeight > 0 || arith.Of(r.parts.Precision).Narrow()
	if !found || delicate && r.span.Width() <= mostForOneLayer*p.spacing {
		return nil
	}
	folds := newCosineFolds(r.function, p, depth)
	outer := r
	outer.function, outer.tolerance = folds.steps[len(folds.steps)-1], r.tolerance/float64(len(folds.steps))
	if len(folds.steps) <= depth || straightLine(outer) != nil {
		return folds
	}
	if depth == 2 {
		return nil // g takes one of the layers, and the cosine alone would be no smaller than f
	}
	return newCosineFolds(r.function, p, depth-1)
}

// block fits the steps from the last to the first, since the slopes of the later ones say how accurate an earlier one must be.
// It returns nil if one of them misses its share of the tolerance.
func (folds *cosineFolds) block(r blockRequest) *circuit.Block {
	b := &circuit.Block{Kind: "with cosine folds"}
	var stages []circuit.Stage
	tolerance, gain := r.tolerance, 1.0
	for i, step := range slices.Backward(folds.steps) {
		r.function, r.tolerance = step, (tolerance-b.TotalError())/float64(i+1)/gain
		var fitted *circuit.Block
		if stages == nil {
			fitted = straightLine(r)
		}
		if fitted == nil {
			fitted = oneLayer(r)
		}
		if fitted == nil || !(fitted.TotalError() <= r.tolerance) {
			return nil
		}
		b.Error += gain * fitted.Error
		b.Rounding += gain * fitted.Rounding
		b.Cells += folds.stretches * fitted.Cells
		gain *= fitted.Lipschitz()
		stages = slices.Insert(stages, 0, fitted.Stage)
	}
	if last := stages[len(stages)-1]; len(last.Slopes) == 0 {
		stages = stages[:len(stages)-1]
		stages[len(stages)-1] = followedByLine(stages[len(stages)-1], last.Curves[0])
	}
	moveSlopesToLast(stages)
	b.Folds, b.Stage = stages[:len(stages)-1], stages[len(stages)-1]
	return b
}

// moveSlopesToLast divides each stage but the last by its greatest slope, as a fold must be, and has the next one make up for that.
func moveSlopesToLast(stages []circuit.Stage) {
	for i := range len(stages) - 1 {
		slope := stages[i].Curves[0].Lipschitz
		stages[i] = followedByLine(stages[i], circuit.Curve{Linear: 1 / slope, Lipschitz: 1 / slope})
		next := &stages[i+1]
		next.Slopes = slices.Clone(next.Slopes)
		floats.Scale(slope, next.Slopes)
		next.Curves[0].Lipschitz *= slope
		next.Curves[0].Outline = circuit.Outline{}
	}
}

// followedByLine returns the stage whose one curve is the given stage's with a line applied to it.
func followedByLine(s circuit.Stage, line circuit.Curve) circuit.Stage {
	c := s.Curves[0]
	c.Weights = slices.Clone(c.Weights)
	floats.Scale(line.Linear, c.Weights)
	c.Offset = line.Offset + line.Linear*c.Offset
	c.Range = c.Range.Scale(line.Linear).Shift(line.Offset)
	c.Lipschitz *= line.Lipschitz
	c.Outline = circuit.Outline{}
	s.Curves = []circuit.Curve{c}
	return s
}
