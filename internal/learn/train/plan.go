// Package train fits sparse, bounded networks to data by gradient descent.
//
// A member is a few dense layers over features of each input: its standardised value, and ramps between
// quantiles. Members share the features, and are merged into one plain chain that averages and clips them.
package train

import (
	"errors"
	"fmt"
	"math"
	"sort"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// Data is a sample. X is row-major; for classification, Y is −1 or 1.
type Data struct {
	X, Y     []float64
	Classify bool
}

// Inputs returns the number of values in a row.
func (d Data) Inputs() int { return len(d.X) / len(d.Y) }

// Row returns the inputs of row i.
func (d Data) Row(i int) []float64 { return d.X[i*d.Inputs():][:d.Inputs()] }

// Plan fixes a network's sizes and its training.
type Plan struct {
	Activation   sigma.Func
	Members      int
	Depth, Width int // of a member's dense layers
	Ramps        int // at most, for each input
	Sparsity     int // weights into a member's dense layers that survive pruning

	RampGain     float64 // a ramp's height, next to a standardised input
	Decay        float64
	Steps, Batch int
}

// CheckActivation declines the activations that the estimators cannot use.
func CheckActivation(f sigma.Func) error {
	switch {
	case f.IsIdentity():
		return errors.New("the identity would give a linear model: choose another activation, such as relu")
	case math.IsInf(f.Lipschitz(), 1):
		return fmt.Errorf("%v is not Lipschitz (its slope grows without limit), and the theorems behind the estimators need that: use relu or swish", f)
	}
	return nil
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
type Class struct {
	Depth, Width, Nonzeros int
	Magnitude              float64
}

// Class returns the class in which the plan's network must lie, for n rows of d inputs.
func (p Plan) Class(n, d int) Class {
	s := shapeOf(p.Activation)
	copies := len(s.relu) // neurons that stand for one ReLU
	features := min(d*(p.Ramps+1), p.Members*p.Sparsity)
	dense := p.Members * p.Width
	// Neighbouring knots are at least 1/n² apart, and a trained weight is at most weightLimit.
	c := Class{Depth: p.Depth + 3, Magnitude: weightLimit * s.gain * float64(n) * float64(n)}
	if s.saturates {
		c.Depth--
	}
	c.Width = max(copies*features, dense, 2*copies)
	perFeature := 2*copies + copies*(copies+1)
	if s.saturates {
		perFeature = 2
	}
	outputStage := 2*copies*(dense+2) + 1 + 2*p.Members
	c.Nonzeros = features*perFeature + copies*p.Members*p.Sparsity + p.Depth*dense + outputStage
	return c
}

// Check returns an error unless a network of this size is in the class.
func (c Class) Check(s network.Size) error {
	if s.Depth <= c.Depth && s.Width <= c.Width && s.Nonzeros <= c.Nonzeros && s.Magnitude <= c.Magnitude {
		return nil
	}
	return fmt.Errorf("the fitted network (depth %d, width %d, %d non-zeros, magnitude %.3g) left its class (%d, %d, %d, %.3g): try another activation",
		s.Depth, s.Width, s.Nonzeros, s.Magnitude, c.Depth, c.Width, c.Nonzeros, c.Magnitude)
}

// Within shrinks the plan until its class has at most limit non-zeros, and reports whether a useful one is left.
// The shares are empirical.
func (p Plan) Within(limit, n, d int) (Plan, bool) {
	if p.Class(n, d).Nonzeros <= limit {
		return p, true
	}
	budget := limit / len(shapeOf(p.Activation).relu)
	p.Members = min(p.Members, max(budget/2500, 1))
	p.Ramps = min(p.Ramps, budget/(24*d))
	p.Depth = min(p.Depth, 1+budget/150)
	p.Width = min(p.Width, max(2, int(math.Sqrt(float64(budget/(p.Members*p.Depth))))))
	p.Sparsity = sort.Search(p.Sparsity, func(s int) bool {
		trial := p
		trial.Sparsity = s + 1
		return trial.Class(n, d).Nonzeros > limit
	})
	return p, p.Sparsity >= p.Depth*p.Width
}
