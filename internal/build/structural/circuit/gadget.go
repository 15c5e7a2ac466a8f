package circuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// gadget is a stage for t or t² on [−1,1], made of finite differences of a smooth activation.
type gadget struct {
	stage    Stage
	err      float64 // sampled
	rounding float64 // estimated
}

func (g gadget) total() float64 { return g.err + g.rounding }

// newGadget fits tⁿ, for n = 1 or 2, by neurons σ(centre ± j·step·t) for j up to pairs, with weights of the same
// symmetry as tⁿ. With no pairs it has the one neuron σ(centre + step·t). It interpolates at Chebyshev's points.
func (p *Parts) newGadget(n, pairs int, centre, step float64) gadget {
	f, parity := p.Activation, float64(2*n-3)
	centre, step = p.Precision.Round(centre), p.Precision.Round(step)
	basis := func(j int, t float64) float64 {
		return f.Value(centre+float64(j+1)*step*t) + parity*f.Value(centre-float64(j+1)*step*t) - (1+parity)*f.Value(centre)
	}
	unknowns := max(pairs, 1) + n - 1
	a, b := mat.NewDense(unknowns, unknowns, nil), mat.NewVecDense(unknowns, nil)
	for i := range unknowns {
		t := math.Cos(math.Pi * (float64(i) + 0.5) / float64(2*unknowns+2-n))
		a.Set(i, unknowns-1, 1)
		for j := range max(pairs, 1) {
			a.Set(i, j, basis(j, t)/math.Pow(step, float64(n)))
		}
		b.SetVec(i, math.Pow(t, float64(n)))
	}
	var solution mat.VecDense
	if solution.SolveVec(a, b) != nil {
		return gadget{err: math.Inf(1)}
	}

	var s Stage
	curve := Curve{Offset: float64(n-1) * solution.AtVec(unknowns-1), Range: interval.Interval{Lo: float64(n - 2), Hi: 1}, Lipschitz: float64(n)}
	add := func(slope, weight float64) {
		s.Slopes, s.Biases, curve.Weights = append(s.Slopes, slope), append(s.Biases, centre), append(curve.Weights, weight)
		curve.Offset -= weight * f.Value(centre)
	}
	for j := range pairs {
		weight := solution.AtVec(j) / math.Pow(step, float64(n))
		add(float64(j+1)*step, weight)
		add(-float64(j+1)*step, parity*weight)
	}
	if pairs == 0 {
		add(step, 2*solution.AtVec(0)/step)
	}
	s.Curves = []Curve{curve}
	return p.measure(s, n)
}

func (p *Parts) measure(s Stage, n int) gadget {
	g, curve := gadget{stage: s}, s.Curves[0]
	const samples = 48
	for i := range samples + 1 {
		t, y := math.Cos(math.Pi*float64(i)/samples), curve.Offset
		for k, w := range curve.Weights {
			y += w * p.Activation.Value(s.Slopes[k]*t+s.Biases[k])
		}
		g.err = max(g.err, 1.04*math.Abs(y-math.Pow(t, float64(n))))
	}
	// Each neuron's argument is rounded, then its value, then the sum that reads it.
	u, size := arith.Of(p.Precision).Unit(), math.Abs(curve.Offset)
	for k, w := range curve.Weights {
		z := unit.Scale(s.Slopes[k]).Shift(s.Biases[k])
		size += math.Abs(w) * p.Activation.Enclose(z).Mag()
		if !p.Ideal {
			g.rounding += math.Abs(w) * (4*u*z.Mag()*p.Activation.LipschitzOn(z) + rounding.Activation(p.Precision, p.Activation, z))
		}
		if p.MaxWeight > 0 && max(math.Abs(w), math.Abs(s.Biases[k]), math.Abs(curve.Offset)) > p.MaxWeight {
			g.err = math.Inf(1)
		}
	}
	if g.rounding += u * size; !p.Ideal {
		g.rounding += float64(len(s.Slopes)+3) * u * size
	}
	if g.err += 16 * arith.Float64.Unit() * size; math.IsNaN(g.err) {
		g.err = math.Inf(1)
	}
	return g
}

// tuned is newGadget with the centre moved, within a step or so, to where the error is least.
func (p *Parts) tuned(n, pairs int, centre, step float64) gadget {
	best := p.newGadget(n, pairs, centre, step)
	for move := min(step*step, 1) / 2; move > step*step/200 && best.err > 4*best.rounding; move /= 2 {
		for _, trial := range []float64{centre - move, centre + move} {
			if g := p.newGadget(n, pairs, trial, step); g.total() < best.total() {
				best, centre = g, trial
			}
		}
	}
	return best
}

// ladder lists the gadgets with so many pairs, from the largest step down, each better than the last.
func (p *Parts) ladder(n, pairs int) []gadget {
	key := [2]int{n, pairs}
	if p.ladders[key] != nil {
		return p.ladders[key]
	}
	square, carrier := p.Activation.Expansion()
	centres, fall, build := []float64{square}, math.Sqrt2, p.tuned
	if n == 1 {
		// Many activations are all but linear far to the right, or odd about 0 or ½.
		centres, fall, build = []float64{carrier, 0, 0.5, 1, 4, 8, 12, 16, 24, 40, 64}, 2, p.newGadget
	}
	rungs := []gadget{{err: math.Inf(1)}}
	for step, misses := 32.0/float64(n*n*n*n), 0; step > 0x1p-50 && (misses < 4 || step > 0.1); step, misses = step/fall, misses+1 {
		for _, centre := range centres {
			if g := build(n, pairs, centre, step); g.total() < 0.9*rungs[len(rungs)-1].total() {
				rungs, misses = append(rungs, g), 0
			}
		}
	}
	if p.ladders == nil {
		p.ladders = map[[2]int][]gadget{}
	}
	p.ladders[key] = rungs
	return rungs
}

// on returns the stage for t = (s − centre)/radius, with its curve scaled and shifted.
func (g gadget) on(centre, radius, scale, shift float64) Stage {
	curve := g.stage.Curves[0]
	s := Stage{Curves: []Curve{{Offset: scale*curve.Offset + shift, Range: curve.Range.Scale(scale).Shift(shift), Lipschitz: curve.Lipschitz * scale / radius}}}
	for k, slope := range g.stage.Slopes {
		s.Slopes, s.Biases = append(s.Slopes, slope/radius), append(s.Biases, g.stage.Biases[k]-slope/radius*centre)
		s.Curves[0].Weights = append(s.Curves[0].Weights, scale*curve.Weights[k])
	}
	return s
}

// smoothCarrier takes one neuron if that is accurate enough, and else two if they do much better.
func (p *Parts) smoothCarrier(span interval.Interval) Stage {
	last := func(pairs int) gadget { rungs := p.ladder(1, pairs); return rungs[len(rungs)-1] }
	g := last(0)
	if g.total() > p.CarrierError && last(1).total() < g.total()/3 {
		g = last(1)
	}
	if g.stage.Curves == nil {
		unlimited := *p
		unlimited.MaxWeight, unlimited.ladders = 0, nil
		return unlimited.smoothCarrier(span)
	}
	centre, radius := span.Mid(), max(1.02*span.Rad(), 0x1p-20*span.Mag(), 1e-30)
	if span.Mag() < 1.2*radius {
		centre, radius = 0, 1.02*max(span.Mag(), radius)
	}
	return g.on(centre, radius, radius, centre)
}

// smoothSquare takes the fewest neurons, and then the largest step, that meet the tolerance: a small step
// needs large weights, which magnify the rounding of every layer that follows.
func (p *Parts) smoothSquare(span interval.Interval, tolerance float64) *Block {
	radius := span.Mag()
	best := gadget{err: math.Inf(1)}
	for pairs := 1; pairs <= 3; pairs++ {
		rungs := p.ladder(2, pairs)
		if at := slices.IndexFunc(rungs, func(g gadget) bool { return g.total()*radius*radius <= tolerance }); at >= 0 {
			best = rungs[at]
			break
		}
		if nearest := rungs[len(rungs)-1]; nearest.total() < best.total()/2 {
			best = nearest
		}
	}
	if best.stage.Curves == nil {
		return nil
	}
	return &Block{Stage: best.on(0, radius, radius*radius, 0), Error: best.err * radius * radius, Rounding: best.rounding * radius * radius, Span: &span, Cells: 400}
}
