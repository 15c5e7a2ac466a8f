package estimate

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/epsnet/epsnet/internal/learn/calibrate"
	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/num/kernel"
)

// maxLinearValues limits the sample of the baseline, which has long converged by then.
const maxLinearValues = 2_000_000

// linear is the baseline: least squares or logistic regression on standardised inputs, with a light ridge.
type linear struct {
	means, scales []float64
	weights       kernel.Matrix[float64] // a row for each output; the intercept is last
}

func (l linear) appendOutputs(dst, x []float64) []float64 {
	for o := range l.weights.Rows {
		weights := l.weights.Row(o)
		sum := weights[len(x)]
		for j, v := range x {
			sum += weights[j] * (v - l.means[j]) * l.scales[j]
		}
		dst = append(dst, sum)
	}
	return dst
}

// predictLinear returns the baseline's outputs on the held-out rows, fold after fold.
func predictLinear(ctx context.Context, data train.Data, folds []fold) (outputs []float64, err error) {
	for _, fold := range folds {
		l, err := fitLinear(ctx, data, fold.training)
		if err != nil {
			return nil, err
		}
		for _, row := range fold.heldOut {
			outputs = l.appendOutputs(outputs, data.Row(row))
		}
	}
	return outputs, nil
}

// fitLinear takes rows in random order.
func fitLinear(ctx context.Context, data train.Data, rows []int) (linear, error) {
	const rowsPerInput = 4 // at least, however many values that makes
	d, outputs := data.Inputs(), max(classCount(data), 1)
	rows = rows[:min(len(rows), max(maxLinearValues/max(d, outputs), rowsPerInput*d))]
	l, design := standardise(data, rows)
	l.weights = kernel.NewMatrix[float64](outputs, d+1)
	if data.Loss == train.Logistic {
		return l, fitMultinomial(ctx, l.weights, design, data, rows)
	}
	return l, fitByNewton(ctx, l.weights.Data, design, data, rows)
}

var errSingular = errors.New("the linear baseline is singular: remove columns that repeat others")

// fitByNewton fits one output. For least squares it takes one step.
func fitByNewton(ctx context.Context, weights []float64, design kernel.Matrix[float64], data train.Data, rows []int) error {
	const (
		logisticSteps  = 12   // Newton's method has converged by then
		leastCurvature = 1e-6 // keeps the Hessian definite where the classes separate
	)
	d := data.Inputs()
	ridge, steps := float64(d*d)/float64(len(rows)), 1
	if data.Loss == train.Hinge {
		ridge, steps = 1, logisticSteps
	}
	weighted, hessian := kernel.NewMatrix[float64](len(rows), d+1), kernel.NewMatrix[float64](d+1, d+1)
	for range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		descent := make([]float64, d+1)
		for i, row := range rows {
			score := kernel.Dot(design.Row(i), weights)
			residual, curvature := data.Y[row]-score, 1.0
			if data.Loss == train.Hinge {
				p := 1 / (1 + math.Exp(-score))
				residual, curvature = (data.Y[row]+1)/2-p, max(p*(1-p), leastCurvature)
			}
			kernel.Axpy(residual, design.Row(i), descent)
			floats.ScaleTo(weighted.Row(i), math.Sqrt(curvature), design.Row(i))
		}
		kernel.Gram(hessian, weighted)
		for j := range d {
			hessian.Row(j)[j] += ridge
			descent[j] -= ridge * weights[j]
		}
		var factors mat.Cholesky
		var step mat.VecDense
		if !factors.Factorize(mat.NewSymDense(d+1, hessian.Data)) || factors.SolveVecTo(&step, mat.NewVecDense(d+1, descent)) != nil {
			return errSingular
		}
		kernel.Axpy(1, step.RawVector().Data, weights)
	}
	return nil
}

// fitMultinomial fits a score for each class, with a ridge of 1. The Hessian grows with the square of the classes, so it steps by
// Böhning's bound on it: half the design's Gram matrix, for each class and at every point. Nesterov's momentum makes up the speed.
func fitMultinomial(ctx context.Context, weights, design kernel.Matrix[float64], data train.Data, rows []int) error {
	const steps = 100 // by then few labels still change
	classes, terms := weights.Rows, weights.Cols
	bound := kernel.NewMatrix[float64](terms, terms)
	kernel.Gram(bound, design)
	floats.Scale(0.5, bound.Data)
	for j := range terms {
		bound.Row(j)[j]++
	}
	var factors mat.Cholesky
	if !factors.Factorize(mat.NewSymDense(terms, bound.Data)) {
		return errSingular
	}
	ahead, gradient := kernel.NewMatrix[float64](classes, terms), kernel.NewMatrix[float64](classes, terms)
	residuals := kernel.NewMatrix[float64](len(rows), classes)
	for count := range steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		clear(residuals.Data)
		kernel.MulBT(residuals, design, ahead)
		for i, row := range rows {
			calibrate.Softmax(residuals.Row(i))
			residuals.Row(i)[classOf(data.Y[row])]--
		}
		clear(gradient.Data)
		kernel.MulAT(gradient, residuals, design)
		floats.Add(gradient.Data, ahead.Data)
		var step mat.Dense
		if factors.SolveTo(&step, mat.NewDense(classes, terms, gradient.Data).T()) != nil {
			return errSingular
		}
		momentum := float64(count) / float64(count+3)
		for i, old := range weights.Data {
			weights.Data[i] = ahead.Data[i] - step.At(i%terms, i/terms)
			ahead.Data[i] = weights.Data[i] + momentum*(weights.Data[i]-old)
		}
	}
	return nil
}

// standardise returns a model with no weights yet, and its design matrix.
func standardise(data train.Data, rows []int) (linear, kernel.Matrix[float64]) {
	d := data.Inputs()
	l := linear{means: make([]float64, d), scales: make([]float64, d)}
	design, column := kernel.NewMatrix[float64](len(rows), d+1), make([]float64, len(rows))
	for j := range d {
		for i, row := range rows {
			column[i] = data.X[row*d+j]
		}
		mean, deviation := stat.PopMeanStdDev(column, nil)
		l.means[j] = mean
		if floats.Min(column) < floats.Max(column) && deviation > 0 {
			l.scales[j] = 1 / deviation
		}
		for i, x := range column {
			design.Row(i)[j] = (x - mean) * l.scales[j]
		}
	}
	for i := range rows {
		design.Row(i)[d] = 1
	}
	return l, design
}
