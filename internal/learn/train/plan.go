// Package train fits sparse, bounded networks to data by gradient descent.
//
// The theorems behind the estimators ask for the best network in a class with limits on depth, width, non-zeros and
// weights, and with a clipped output. Plain gradient descent on such a network learns a rough function slowly, because its
// first neurons start in the wrong places. So the first layers are fixed, and only the rest is trained.
//
// The fixed layers compute features of each input: its standardised value, and ramps that each rise from 0 to 1 between two
// of its quantiles. A weighted sum of those ramps is any piecewise-linear function of that input, with its knots where the
// data is (features.go). Ramps and clips are made of the network's own activation where that is possible (shape.go).
//
// A member is a few dense layers over the features. It is trained in float32 by AdamW, on shuffled batches, with a rate that
// rises briefly and then falls linearly to 0. Each feature has a trained scale
// that decays, which mutes features that carry only noise. In the middle of training the least useful weights are set to 0 in
// stages, most of them early, until the plan's number is left. The other weights have the remaining steps to recover.
//
// Members differ only in their seed, and their average varies less than any one of them. [Trainer.Merge] writes the features,
// the members side by side, the average and the clip as one plain chain of layers, and checks that it lies in the class.
package train

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Loss is what training makes small.
type Loss int

// The losses, each with the targets that it takes.
const (
	Squared  Loss = iota // any numbers
	Hinge                // −1 or 1
	Logistic             // classes numbered from 0; it is −ln of the softmax of one score for each class
)

// Data is a sample. X is row-major.
type Data struct {
	X, Y []float64
	Loss Loss
}

// Inputs returns the number of values in a row.
func (d Data) Inputs() int { return len(d.X) / len(d.Y) }

// Row returns the inputs of row i.
func (d Data) Row(i int) []float64 { return d.X[i*d.Inputs():][:d.Inputs()] }

// Plan fixes a network's sizes and its training.
type Plan struct {
	Activation   sigma.Func
	Classes      int // 0 unless the loss is logistic
	Members      int
	Depth, Width int // of a member's dense layers
	Ramps        int // at most, for each input
	Sparsity     int // weights into a member's dense layers that survive pruning

	RampGain     float64 // a ramp's height, next to a standardised input
	Decay        float64
	Steps, Batch int
}

// Outputs returns the number of the network's outputs.
func (p Plan) Outputs() int { return max(p.Classes, 1) }

// CheckActivation declines the activations that the estimators cannot use.
func CheckActivation(f sigma.Func) error {
	switch {
	case f.IsIdentity():
		return errors.New("the identity would give a linear model: choose another activation, such as relu")
	case math.IsInf(f.Lipschitz(), 1):
		return fmt.Errorf("%v is not Lipschitz (its slope grows without limit), and the theorems behind the estimators need that: "+
			"use relu or swish", f)
	}
	return f.CheckBuildable()
}

// RegressionUnits is n^(d/(2α+d)), by which width and sparsity grow in Theorem 2 of Ohn and Kim.
func RegressionUnits(n, d int, alpha float64) float64 {
	return math.Pow(float64(n), float64(d)/(2*alpha+float64(d)))
}

// ClassificationUnits is (c·n/log³n)^(d/(α(q+2)+d)), its counterpart in their Theorem 3, for the noise exponent q.
// The constant c = 400 is empirical: it makes the base about n at the sizes of ordinary tables.
func ClassificationUnits(n, d int, alpha, q float64) float64 {
	log := math.Log(float64(max(n, 20))) // n/log³n falls until e³
	return math.Pow(400*float64(n)/(log*log*log), float64(d)/(alpha*(q+2)+float64(d)))
}

// Class limits a network's measures. The magnitude is that for inputs in [0, 1] and a standardised target.
type Class network.Class

// Class returns the class in which the plan's network must lie, for n rows of d inputs.
func (p Plan) Class(n, d int) Class {
	s := shapeOf(p.Activation)
	copies := len(s.relu) // neurons that stand for one ReLU
	features := min(d*(p.Ramps+1), p.Members*p.Sparsity)
	dense := p.Members * p.Width
	// Neighbouring knots are at least 1/n² apart, and a trained weight is at most weightLimit.
	c := Class{Depth: p.Depth + 3, Magnitude: weightLimit * s.gain * float64(n) * float64(n)}
	c.Width = max(copies*features, dense, 2*copies)
	perFeature := 2*copies + copies*(copies+1) // non-zeros in the two layers of a ramp
	if s.saturates {
		c.Depth--
		perFeature = 2
	}
	outputStage := 2*copies*(dense+2) + 1 + 2*p.Members
	if p.Classes > 0 { // there is no clip
		c.Depth--
		outputStage = p.Classes * (dense + 1)
	}
	c.Nonzeros = features*perFeature + copies*p.Members*p.Sparsity + p.Depth*dense + outputStage
	return c
}

// Check returns an error unless a network of this size is in the class.
func (c Class) Check(s network.Size) error {
	if s.Depth <= c.Depth && s.Width <= c.Width && s.Nonzeros <= c.Nonzeros && s.Magnitude <= c.Magnitude {
		return nil
	}
	return fmt.Errorf("the fitted network (depth %d, width %d, %d non-zeros, magnitude %.3g) left its class (%d, %d, %d, %.3g): "+
		"try another activation",
		s.Depth, s.Width, s.Nonzeros, s.Magnitude, c.Depth, c.Width, c.Nonzeros, c.Magnitude)
}

// Within shrinks the plan until its class has at most limit non-zeros, and reports whether a useful one is left.
func (p Plan) Within(limit, n, d int) (Plan, bool) {
	if p.Class(n, d).Nonzeros <= limit {
		return p, true
	}
	const perMember, perRamp, perLayer = 2500, 24, 150 // the non-zeros that make one more of each worth having; empirical
	budget := limit / len(shapeOf(p.Activation).relu)
	p.Members = min(p.Members, max(budget/perMember, 1))
	p.Ramps = min(p.Ramps, budget/(perRamp*d))
	p.Depth = min(p.Depth, 1+budget/perLayer)
	p.Width = min(p.Width, max(2, int(math.Sqrt(float64(budget/(p.Members*p.Depth))))))
	p.Width = min(p.Width, max(2, budget/(2*p.Members*p.Outputs()))) // the outputs take at most half
	p.Sparsity = sort.Search(p.Sparsity, func(s int) bool {
		trial := p
		trial.Sparsity = s + 1
		return trial.Class(n, d).Nonzeros > limit
	})
	return p, p.Sparsity >= p.Depth*p.Width
}
