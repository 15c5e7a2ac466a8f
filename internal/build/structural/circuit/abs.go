package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// Magnitude is the way that an activation gives |t| at constant depth, to within a tolerance, for |t| ≤ 1.
type Magnitude struct {
	stage  Stage   // |t| itself, or its sign if there is a square; unset for a piecewise-linear activation
	square *Block  // multiplies t by the sign
	error  float64 // without that of the product
}

// signReach bounds t and its computed sign.
const signReach = 1.0625

// Magnitude makes |t| from the activation's tails, by scaling t up by a large K:
//
//   - where σ tends to the identity and to a constant, |t| ≈ (σ(Kt) + σ(−Kt))/K;
//   - where σ is bounded, σ(Kt) is nearly a sign, which a second layer multiplies by t;
//   - for the k-th power of ReLU, a difference of order k−1 and step 1/K is nearly k!·relu(t).
//
// One neuron may read as many of them as summed says.
func (p *Parts) Magnitude(tolerance float64, summed int) *Magnitude {
	f := p.Activation
	if f.Hinges() != nil {
		return &Magnitude{}
	}
	u := arith.Of(p.Precision).Unit()
	if p.Ideal {
		u, summed = arith.Float64.Unit(), 0 // the rounding is the checker's
	}
	// The error is c/K, with c found at K = 1. K stops where the noise in t, which a sign multiplies by K, would take over.
	steepness := func(gap func(z float64) float64, noise float64) (k, err float64) {
		c := gap(0)
		for z := 0x1p-12; z < 0x1p24; z *= 1.05 {
			c = max(c, gap(z), gap(-z))
		}
		k = math.Exp2(min(max(math.Ceil(math.Log2(min(1.5*c/tolerance, math.Sqrt(c/noise)/2))), 0), 40))
		return k, 1.1 * c / k
	}
	tails := f.Enclose(interval.Entire())
	switch {
	case math.IsInf(f.Lipschitz(), 1):
		return powerMagnitude(int(math.Round(math.Log2(f.Value(2)))), tolerance, u*float64(32+16*summed))
	case !tails.IsFinite():
		k, err := steepness(func(z float64) float64 { return math.Abs(f.Value(z) + f.Value(-z) - math.Abs(z)) }, 0)
		curve := Curve{Weights: []float64{1 / k, 1 / k}, Lipschitz: 2 * f.Lipschitz()}
		return &Magnitude{stage: Stage{[]float64{k, -k}, []float64{0, 0}, []Curve{curve}}, error: err + 0x1p-48}
	}
	middle, half := tails.Mid(), tails.Width()/2
	k, err := steepness(func(z float64) float64 { return math.Abs(z*(f.Value(z)-middle)/half - math.Abs(z)) }, 4*u*f.Lipschitz()/half)
	sign := Curve{Weights: []float64{1 / half}, Offset: -middle / half, Range: unit, Lipschitz: k * f.Lipschitz() / half}
	return &Magnitude{Stage{[]float64{k}, []float64{0}, []Curve{sign}}, p.RegularSquare(tolerance / 10), err + 0x1p-48}
}

// powerMagnitude gives E|t + U|, where U sums k−1 uniform steps. That errs by at most U's standard deviation.
// The step stops where the rounding u, which the difference magnifies, would take over.
func powerMagnitude(k int, tolerance, u float64) *Magnitude {
	spread, order := math.Sqrt(float64(k-1)/12), float64(k-1)
	step := math.Exp2(min(max(math.Floor(math.Log2(tolerance/(2*spread))), math.Ceil(math.Log2(u)/float64(k))), -1))
	weight := 2 / (math.Gamma(float64(k+1)) * math.Pow(step, order))
	s, total := Stage{Curves: []Curve{{Linear: -1, Lipschitz: 1}}}, 0.0
	for j := range k {
		s.Slopes, s.Biases = append(s.Slopes, 1), append(s.Biases, (order/2-float64(j))*step)
		s.Curves[0].Weights, total = append(s.Curves[0].Weights, weight), total+math.Abs(weight)
		weight *= -(order - float64(j)) / float64(j+1)
	}
	return &Magnitude{stage: s, error: 1.05*spread*step + 0x1p-48*total}
}

// Abs returns |t|, for a t whose span lies within [−1,1] and has 0 inside.
func (c *Circuit) Abs(m *Magnitude, t Value, span interval.Interval) Value {
	target := c.Graph.Apply(formula.Abs, t.Term)
	const cells = 2000
	if m.square == nil {
		b := &Block{Stage: m.stage, Error: m.error, Cuts: []float64{0}, Cells: cells}
		if len(m.stage.Slopes) == 0 {
			b.Stage, b.Error = c.parts.Polylines([]float64{span.Lo, 0, span.Hi}, []float64{-span.Lo, 0, span.Hi}), 0x1p-48
		}
		b.Stage.Curves = slices.Clone(b.Stage.Curves)
		b.Stage.Curves[0].Range = span.Abs().Widen(b.Error)
		return c.Apply(b, t, target)
	}
	v := c.Product(Factor{Value: t, Radius: signReach}, Factor{Value: c.stage(m.stage, t)[0], Radius: signReach}, m.square, m.square)
	c.State(Fact{
		Kind: witness.Search, Term: v.Term, Terms: []formula.ID{target}, Weights: []float64{1},
		Over: []formula.ID{t.Term}, Aim: interval.Symmetric(m.error), Cuts: []float64{0}, Cells: cells,
	})
	v.Term, v.Error = target, v.Error+m.error
	return v
}
