package circuit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A smooth activation is nearly a parabola near any point, so finite differences give t and t². With a small step h,
//
//	σ(c + ht) − σ(c − ht) ≈ 2h·σ′(c)·t   and   σ(c + ht) + σ(c − ht) − 2σ(c) ≈ h²·σ″(c)·t².
//
// More pairs of neurons, at multiples of h, cancel more terms of Taylor's series. A smaller step does too, but it needs larger
// weights, which magnify rounding. So each stencil is measured for both, over a list of steps and centres.

// stencil is a stage for t or t² on [−1,1], made of finite differences of a smooth activation.
type stencil struct {
	stage    Stage
	err      float64 // sampled
	rounding float64 // estimated
}

func (g stencil) total() float64 { return g.err + g.rounding }

// newStencil fits tⁿ, for n = 1 or 2, by neurons σ(centre ± j·step·t) for j up to pairs, with weights of the same
// symmetry as tⁿ. With no pairs it has the one neuron σ(centre + step·t). It interpolates at Chebyshev's points.
func (p *Parts) newStencil(n, pairs int, centre, step float64) stencil {
	f := p.Activation
	parity := float64(2*n - 3) // −1 for t, and 1 for t²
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
		return stencil{err: math.Inf(1)}
	}

	var s Stage
	curve := Curve{
		Offset: float64(n-1) * solution.AtVec(unknowns-1), Range: interval.Interval{Lo: float64(n - 2), Hi: 1}, Lipschitz: float64(n),
	}
	add := func(slope, weight float64) {
		s.Slopes, s.Biases = append(s.Slopes, slope), append(s.Biases, centre)
		curve.Weights = append(curve.Weights, weight)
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

// measure samples a stage's error as tⁿ, and estimates its rounding.
func (p *Parts) measure(s Stage, n int) stencil {
	const (
		samples, margin = 48, 1.04 // the margin is for what the samples miss
		// The roundings of a neuron's argument, of the sum beyond one for each term, and of the checker's own arithmetic.
		argumentRoundings, sumRoundings, proofRoundings = 4, 3, 16
	)
	g, curve := stencil{stage: s}, s.Curves[0]
	for i := range samples + 1 {
		t, y := math.Cos(math.Pi*float64(i)/samples), curve.Offset
		for k, w := range curve.Weights {
			y += w * p.Activation.Value(s.Slopes[k]*t+s.Biases[k])
		}
		g.err = max(g.err, margin*math.Abs(y-math.Pow(t, float64(n))))
	}
	// Each neuron's argument is rounded, then its value, then the sum that reads it.
	u, size := arith.Of(p.Precision).Unit(), math.Abs(curve.Offset)
	for k, w := range curve.Weights {
		z := unit.Scale(s.Slopes[k]).Shift(s.Biases[k])
		size += math.Abs(w) * p.Activation.Enclose(z).Mag()
		if !p.Ideal {
			fromArgument := argumentRoundings * u * z.Mag() * p.Activation.LipschitzOn(z)
			g.rounding += math.Abs(w) * (fromArgument + rounding.Activation(p.Precision, p.Activation, z))
		}
		if p.MaxWeight > 0 && max(math.Abs(w), math.Abs(s.Biases[k]), math.Abs(curve.Offset)) > p.MaxWeight {
			g.err = math.Inf(1)
		}
	}
	g.rounding += u * size
	if !p.Ideal {
		g.rounding += float64(len(s.Slopes)+sumRoundings) * u * size
	}
	g.err += proofRoundings * arith.Float64.Unit() * size
	if math.IsNaN(g.err) {
		g.err = math.Inf(1)
	}
	return g
}

// tuned is newStencil with the centre moved, within a step or so, to where the error is least.
func (p *Parts) tuned(n, pairs int, centre, step float64) stencil {
	const (
		finestPart    = 200 // of the step's square, which is about how far the best centre lies from the first
		aboveRounding = 4   // an error nearer than this factor to the rounding is not worth lowering
	)
	best := p.newStencil(n, pairs, centre, step)
	for move := min(step*step, 1) / 2; move > step*step/finestPart && best.err > aboveRounding*best.rounding; move /= 2 {
		for _, trial := range []float64{centre - move, centre + move} {
			if g := p.newStencil(n, pairs, trial, step); g.total() < best.total() {
				best, centre = g, trial
			}
		}
	}
	return best
}

// bySteps lists the stencils with so many pairs, from the largest step down, each better than the last.
func (p *Parts) bySteps(n, pairs int) []stencil {
	const (
		gain      = 0.9 // a stencil is listed if its error is below this share of the last
		leastStep = 0x1p-50
		// Among small steps, so many in a row with no gain show that rounding has taken over.
		smallStep, patience = 0.1, 4
	)
	key := [2]int{n, pairs}
	if p.stencils[key] != nil {
		return p.stencils[key]
	}
	square, carrier := p.Activation.Expansion()
	centres, build := []float64{square}, p.tuned
	step, fall := 2.0, math.Sqrt2 // a square's error goes as the step squared
	if n == 1 {
		// Many activations are all but linear far to the right, or odd about 0 or ½.
		centres, build = []float64{carrier, 0, 0.5, 1, 4, 8, 12, 16, 24, 40, 64}, p.newStencil
		step, fall = 32, 2
	}
	list := []stencil{{err: math.Inf(1)}}
	for misses := 0; step > leastStep && (misses < patience || step > smallStep); step /= fall {
		for _, centre := range centres {
			if g := build(n, pairs, centre, step); g.total() < gain*list[len(list)-1].total() {
				list = append(list, g)
				misses = 0
			}
		}
		misses++
	}
	if p.stencils == nil {
		p.stencils = map[[2]int][]stencil{}
	}
	p.stencils[key] = list
	return list
}

func (p *Parts) finest(n, pairs int) stencil {
	list := p.bySteps(n, pairs)
	return list[len(list)-1]
}

// on returns the stage for t = (s − centre)/radius, with its curve scaled and shifted.
func (g stencil) on(centre, radius, scale, shift float64) Stage {
	curve := g.stage.Curves[0]
	s := Stage{Curves: []Curve{{
		Offset: scale*curve.Offset + shift, Range: curve.Range.Scale(scale).Shift(shift), Lipschitz: curve.Lipschitz * scale / radius,
	}}}
	for k, slope := range g.stage.Slopes {
		s.Slopes, s.Biases = append(s.Slopes, slope/radius), append(s.Biases, g.stage.Biases[k]-slope/radius*centre)
		s.Curves[0].Weights = append(s.Curves[0].Weights, scale*curve.Weights[k])
	}
	return s
}

// smoothCarrier takes one neuron if that is accurate enough, and else two if they do much better.
func (p *Parts) smoothCarrier(span interval.Interval) Stage {
	const (
		worthAPair          = 3           // the factor by which two neurons must beat one
		margin, leastRadius = 1.02, 1e-30 // the span is an estimate, and may be a point
		nearlyCentred       = 1.2         // a span within so many radii of 0 is taken about 0, which saves the rounding of a shift
	)
	g := p.finest(1, 0)
	if g.total() > p.CarrierError && p.finest(1, 1).total() < g.total()/worthAPair {
		g = p.finest(1, 1)
	}
	if g.stage.Curves == nil {
		unlimited := *p
		unlimited.MaxWeight, unlimited.stencils = 0, nil
		return unlimited.smoothCarrier(span)
	}
	centre, radius := span.Mid(), max(margin*span.Rad(), carrierFloor*span.Mag(), leastRadius)
	if span.Mag() < nearlyCentred*radius {
		centre, radius = 0, margin*max(span.Mag(), radius)
	}
	return g.on(centre, radius, radius, centre)
}

// smoothSquare takes the fewest neurons, and then the largest step, that meet the tolerance: a small step
// needs large weights, which magnify the rounding of every layer that follows.
func (p *Parts) smoothSquare(span interval.Interval, tolerance float64) *Block {
	const maxPairs, cells = 3, 400 // more pairs only add rounding; the cells are ample for the proof
	radius := span.Mag()
	best := stencil{err: math.Inf(1)}
	for pairs := 1; pairs <= maxPairs; pairs++ {
		list := p.bySteps(2, pairs)
		if at := slices.IndexFunc(list, func(g stencil) bool { return g.total()*radius*radius <= tolerance }); at >= 0 {
			best = list[at]
			break
		}
		if nearest := p.finest(2, pairs); nearest.total() < best.total()/2 {
			best = nearest
		}
	}
	if best.stage.Curves == nil {
		return nil
	}
	return &Block{
		Kind: "central differences", Stage: best.on(0, radius, radius*radius, 0), Span: &span, Cells: cells,
		Error: best.err * radius * radius, Rounding: best.rounding * radius * radius,
	}
}
