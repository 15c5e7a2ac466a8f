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
	const (
		ownRoundings, roundingsPerSummand = 32, 16 // generous counts, for a difference of powers
		signRoundings                     = 4      // of the argument of a sign
		productPart                       = 10     // the product by the sign gets one such part of the tolerance
	)
	f := p.Activation
	if p.Hinged() {
		return &Magnitude{}
	}
	u := arith.Of(p.Precision).Unit()
	if p.Ideal {
		u = arith.Float64.Unit() // the rounding is the checker's
		summed = 0
	}
	tails := f.Enclose(interval.Entire())
	switch {
	case math.IsInf(f.Lipschitz(), 1):
		return powerMagnitude(int(math.Round(math.Log2(f.Value(2)))), tolerance, u*float64(ownRoundings+roundingsPerSummand*summed))
	case !tails.IsFinite():
		k, err := steepness(func(z float64) float64 { return f.Value(z) + f.Value(-z) }, tolerance, 0)
		curve := Curve{Weights: []float64{1 / k, 1 / k}, Lipschitz: 2 * f.Lipschitz()}
		return &Magnitude{stage: Stage{[]float64{k, -k}, []float64{0, 0}, []Curve{curve}}, error: err + ExactError}
	}
	middle, half := tails.Mid(), tails.Width()/2
	k, err := steepness(func(z float64) float64 { return z * (f.Value(z) - middle) / half }, tolerance, signRoundings*u*f.Lipschitz()/half)
	sign := Curve{Weights: []float64{1 / half}, Offset: -middle / half, Range: unit, Lipschitz: k * f.Lipschitz() / half}
	return &Magnitude{Stage{[]float64{k}, []float64{0}, []Curve{sign}}, p.RegularSquare(tolerance / productPart), err + ExactError}
}

// steepness returns a power of 2 for K, and the error of g(K·t)/K as |t|. That is c/K, where c is the most that g differs from |z|.
// K stops where the noise in t, which a sign multiplies by K, would take over.
func steepness(g func(z float64) float64, tolerance, noise float64) (k, err float64) {
	const (
		first, last, ratio = 0x1p-12, 0x1p24, 1.05 // of the samples for c
		margin, room       = 1.1, 1.5              // for what they miss, and for the rest of the block's error
		maxBits            = 40
	)
	c := math.Abs(g(0))
	for z := first; z < last; z *= ratio {
		c = max(c, math.Abs(g(z)-z), math.Abs(g(-z)-z))
	}
	k = math.Exp2(min(max(math.Ceil(math.Log2(min(room*c/tolerance, math.Sqrt(c/noise)/2))), 0), maxBits))
	return k, margin * c / k
}

// powerMagnitude gives E|t + U|, where U sums k−1 uniform steps. That errs by at most U's standard deviation.
// The step stops where the rounding u, which the difference magnifies, would take over.
func powerMagnitude(k int, tolerance, u float64) *Magnitude {
	const margin = 1.05 // room for the proof
	order := float64(k - 1)
	spread := math.Sqrt(order / 12)
	step := math.Exp2(min(max(math.Floor(math.Log2(tolerance/(2*spread))), math.Ceil(math.Log2(u)/float64(k))), -1))
	weight := 2 / (math.Gamma(float64(k+1)) * math.Pow(step, order))
	s := Stage{Curves: []Curve{{Linear: -1, Lipschitz: 1}}}
	total := 0.0
	for j := range k {
		s.Slopes, s.Biases = append(s.Slopes, 1), append(s.Biases, (order/2-float64(j))*step)
		s.Curves[0].Weights = append(s.Curves[0].Weights, weight)
		total += math.Abs(weight)
		weight *= -(order - float64(j)) / float64(j+1)
	}
	return &Magnitude{stage: s, error: margin*spread*step + ExactError*total}
}

// Abs returns |t|, for a t whose span lies within [−1,1] and has 0 inside.
func (c *Circuit) Abs(m *Magnitude, t Value, span interval.Interval) Value {
	target := c.Graph.Apply(formula.Abs, t.Term)
	const cells = 2000 // ample work for the proof
	if m.square == nil {
		b := &Block{Stage: m.stage, Error: m.error, Cuts: []float64{0}, Cells: cells}
		if len(m.stage.Slopes) == 0 {
			b.Stage = c.parts.Polylines([]float64{span.Lo, 0, span.Hi}, []float64{-span.Lo, 0, span.Hi})
			b.Error = ExactError
		}
		b.Stage.Curves = slices.Clone(b.Stage.Curves)
		b.Stage.Curves[0].Range = span.Abs().Widen(b.Error)
		return c.Apply(b, t, target)
	}
	v := c.Product(Factor{Value: t, Radius: signReach}, Factor{Value: c.stage(m.stage, t)[0], Radius: signReach}, m.square, m.square, nil)
	c.State(Fact{
		Kind: witness.Search, Term: v.Term, Terms: []formula.ID{target}, Weights: []float64{1},
		Over: []formula.ID{t.Term}, Aim: interval.Symmetric(m.error), Cuts: []float64{0}, Cells: cells,
	})
	v.Term, v.Error = target, v.Error+m.error
	return v
}
