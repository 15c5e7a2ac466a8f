package estimate

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/internal/num/kernel"
)

// maxLinearValues limits the sample of the baseline, which has long converged by then.
const maxLinearValues = 2_000_000

// linear is the baseline: least squares or logistic regression on standardised inputs, with a light ridge.
type linear struct {
	means, scales []float64
	weights       []float64 // the intercept is last
}

func (l linear) predict(x []float64) float64 {
	sum := l.weights[len(x)]
	for j, v := range x {
		sum += l.weights[j] * (v - l.means[j]) * l.scales[j]
	}
	return sum
}

// fitLinear uses Newton's method, which for least squares takes one step. The rows are in random order.
func fitLinear(ctx context.Context, data train.Data, rows []int) (linear, error) {
	const (
		rowsPerInput   = 4    // at least, however many values that makes
		logisticSteps  = 12   // Newton's method has converged by then
		leastCurvature = 1e-6 // keeps the Hessian definite where the classes separate
	)
	d := data.Inputs()
	rows = rows[:min(len(rows), max(maxLinearValues/d, rowsPerInput*d))]
	l, design := standardise(data, rows)
	ridge, steps := float64(d*d)/float64(len(rows)), 1
	if data.Classify {
		ridge, steps = 1, logisticSteps
	}
	weighted, hessian := kernel.NewMatrix[float64](len(rows), d+1), kernel.NewMatrix[float64](d+1, d+1)
	for range steps {
		if err := ctx.Err(); err != nil {
			return l, err
		}
		descent := make([]float64, d+1)
		for i, row := range rows {
			score := kernel.Dot(design.Row(i), l.weights)
			residual, curvature := data.Y[row]-score, 1.0
			if data.Classify {
				p := 1 / (1 + math.Exp(-score))
				residual, curvature = (data.Y[row]+1)/2-p, max(p*(1-p), leastCurvature)
			}
			kernel.Axpy(residual, design.Row(i), descent)
			floats.ScaleTo(weighted.Row(i), math.Sqrt(curvature), design.Row(i))
		}
		kernel.Gram(hessian, weighted)
		for j := range d {
			hessian.Row(j)[j] += ridge
			descent[j] -= ridge * l.weights[j]
		}
		var factors mat.Cholesky
		var step mat.VecDense
		if !factors.Factorize(mat.NewSymDense(d+1, hessian.Data)) || factors.SolveVecTo(&step, mat.NewVecDense(d+1, descent)) != nil {
			return l, errors.New("the linear baseline is singular: remove columns that repeat others")
		}
		kernel.Axpy(1, step.RawVector().Data, l.weights)
	}
	return l, nil
}

// standardise returns a model with zero weights, and its design matrix.
func standardise(data train.Data, rows []int) (linear, kernel.Matrix[float64]) {
	d := data.Inputs()
	l := linear{make([]float64, d), make([]float64, d), make([]float64, d+1)}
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
