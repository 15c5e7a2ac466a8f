package build

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/sample"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
	"gonum.org/v1/gonum/floats"
)

// pointsThrough reads the points that the network must pass through.
func (s *search) pointsThrough() (points []check.Point, err error) {
	switch {
	case len(s.Spec.Through) > model.MaxThrough:
		return nil, fmt.Errorf("there are %d points in Options.Through, and the limit is %d; give fewer",
			len(s.Spec.Through), model.MaxThrough)
	case len(s.Spec.Through) > 0 && s.Spec.Side() != spec.Either:
		return nil, errors.New("a network that touches the formula cannot be proved to stay on one side of it; " +
			"leave out Options.Through or Options.Side")
	}
	for _, text := range s.Spec.Through {
		point, err := check.ParsePoint(s.Spec.Problem, text)
		if err != nil {
			return nil, err
		}
		points = append(points, point)
	}
	return points, nil
}

// passThrough changes each output so that it equals its formula at the points, and reports whether it could.
//
// An output can gain a multiple of 1, of itself, or of a neuron of the last hidden layer. Call those the columns, each scaled so that
// its largest size beside the tolerance is 1. Adding c times a column then takes up to |c| of the tolerance, and the least Σ|c| needs
// no more columns than there are points. Elimination that always takes the largest pivot comes near to that.
// For one point and an absolute tolerance, it changes the bias.
func (a *adjusted) passThrough(points []check.Point) bool {
	if len(points) == 0 {
		return true
	}
	var xs [][]float64
	for _, point := range points {
		xs = append(xs, middleOf(point))
	}
	xs = append(xs, sample.Points(a.Spec.Problem)...)
	hidden, meant := a.lastHidden(xs), make([][]float64, len(xs))
	evaluator := a.Spec.Problem.Evaluator()
	for p, x := range xs {
		meant[p] = make([]float64, len(a.sampled))
		evaluator.Eval(meant[p], x)
	}
	for o := range a.sampled {
		rows, sizes := a.columns(o, hidden, meant)
		residuals := make([]float64, len(points))
		for p := range points {
			residuals[p] = meant[p][o] - a.valueOf(o, hidden[p])
		}
		noise := throughRoundings * a.Arithmetic().Unit() * max(a.sampled[o].Mag(), math.Abs(a.output(o).Bias))
		changes, solved := fewColumns(rows[:len(points)], residuals, noise)
		if !solved {
			return false
		}
		floats.Div(changes, sizes)
		a.transform(o, 1+changes[selfColumn], changes[biasColumn])
		for j, change := range changes[firstNeuronColumn:] {
			a.addWeight(o, j, change)
		}
	}
	return true
}

func middleOf(point check.Point) (x []float64) {
	for _, side := range point.Cell {
		x = append(x, side.Mid())
	}
	return x
}

// throughRoundings is how many roundings of an output's size may be left at a point that no column can serve.
const throughRoundings = 64

const biasColumn, selfColumn, firstNeuronColumn = 0, 1, 2

// lastHidden returns the values that the last layer reads, at each point.
func (a *adjusted) lastHidden(xs [][]float64) (values [][]float64) {
	for _, x := range xs {
		for _, layer := range a.layers[:len(a.layers)-1] {
			next := make([]float64, len(layer.Neurons))
			for i, neuron := range layer.Neurons {
				next[i] = sigma.Func(layer.Activation).Value(sumOf(neuron, x))
			}
			x = next
		}
		values = append(values, x)
	}
	return values
}

func sumOf(neuron network.Neuron, sources []float64) float64 {
	sum := neuron.Bias
	for _, w := range neuron.Weights {
		sum += w.Value * sources[w.From]
	}
	return sum
}

func (a *adjusted) valueOf(o int, hidden []float64) float64 { return sumOf(*a.output(o), hidden) }

// columns returns the scaled columns' values at each point, and the size that each was divided by.
func (a *adjusted) columns(o int, hidden, meant [][]float64) (rows [][]float64, sizes []float64) {
	const preferBias = 1.01 // the samples may miss another column's largest value
	sizes = slices.Repeat([]float64{math.SmallestNonzeroFloat64}, firstNeuronColumn+len(hidden[0]))
	for p, values := range hidden {
		row := slices.Concat([]float64{1, a.valueOf(o, values)}, values)
		allowed := 1.0
		if tolerance := a.Spec.Tolerance(o); tolerance.IsRelative() {
			allowed = tolerance.At(interval.Point(meant[p][o])).Lo
		}
		if !a.mayScale {
			row[selfColumn] = 0
		}
		for k, value := range row {
			if size := math.Abs(value) / allowed; size > sizes[k] {
				sizes[k] = size
			}
		}
		rows = append(rows, row)
	}
	floats.Scale(preferBias, sizes[selfColumn:])
	for _, row := range rows {
		floats.Div(row, sizes)
	}
	return rows, sizes
}

// fewColumns solves rows·c = residuals with one column for each row, by Gauss-Jordan elimination with complete pivoting.
// A row that the others leave no pivot must be solved already, to within the noise. It changes its arguments.
func fewColumns(rows [][]float64, residuals []float64, noise float64) (c []float64, solved bool) {
	const leastPivot = 1e-9 // as a share of the row's largest entry
	pivots := slices.Repeat([]int{-1}, len(rows))
	var largest []float64
	for _, row := range rows {
		largest = append(largest, floats.Norm(row, math.Inf(1)))
	}
	for range rows {
		p, k, best := -1, -1, leastPivot
		for i, row := range rows {
			for j, entry := range row {
				if share := math.Abs(entry) / largest[i]; pivots[i] < 0 && share > best {
					p, k, best = i, j, share
				}
			}
		}
		if p < 0 {
			break
		}
		pivots[p] = k
		for i, row := range rows {
			if factor := row[k] / rows[p][k]; i != p {
				floats.AddScaled(row, -factor, rows[p])
				residuals[i] -= factor * residuals[p]
			}
		}
	}
	c = make([]float64, len(rows[0]))
	for p, k := range pivots {
		if k >= 0 {
			c[k] = residuals[p] / rows[p][k]
		} else if !(math.Abs(residuals[p]) <= noise) {
			return nil, false
		}
	}
	return c, true
}

// addWeight changes an output's weight on one source. The witness stays as it is: the checker charges the difference.
func (a *adjusted) addWeight(o, from int, change float64) {
	if change == 0 {
		return
	}
	weights := &a.output(o).Weights
	at, found := slices.BinarySearchFunc(*weights, from, func(w network.Weight, from int) int { return w.From - from })
	if !found {
		*weights = slices.Insert(*weights, at, network.Weight{From: from})
	}
	(*weights)[at].Value += change
}
