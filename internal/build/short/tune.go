package short

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/network"
)

// tuner fits a neuron's weights to samples of its sum, by least squares, and rounds them one at a time. The weights that are left
// then make up for each rounding. That is the method of the optimal brain surgeon: with H the inverse of the sources' covariance,
// changing weight j by e is best met by changing weight k by e·H[k][j]/H[j][j]. A nil tuner only rounds.
type tuner struct {
	sources     [][]float64 // less their means
	means       []float64
	covariances map[[2]int]float64
}

const (
	// A neuron with more sources than this is only rounded, since the work grows as their cube.
	mostTunedSources = 200
	// ridge, as a share of each source's variance, keeps the weights near the old ones where the samples hardly tell them apart.
	ridge = 1e-7
)

func (r *rounder) newTuner() *tuner {
	if !r.tuned {
		return nil
	}
	t := &tuner{covariances: map[[2]int]float64{}}
	for _, samples := range r.new {
		mean, centred := meanOf(samples), slices.Clone(samples)
		for k := range centred {
			centred[k] -= mean
		}
		t.sources, t.means = append(t.sources, centred), append(t.means, mean)
	}
	return t
}

func meanOf(samples []float64) (mean float64) {
	for _, x := range samples {
		mean += x
	}
	return mean / float64(len(samples))
}

func dot(a, b []float64) (sum float64) {
	for k, x := range a {
		sum += float64(x * b[k])
	}
	return sum
}

// inverse returns H for the sources of a neuron, by Gauss-Jordan elimination.
func (t *tuner) inverse(weights []network.Weight) [][]float64 {
	h := make([][]float64, len(weights))
	for j, a := range weights {
		for _, b := range weights {
			pair := [2]int{min(a.From, b.From), max(a.From, b.From)}
			if _, known := t.covariances[pair]; !known {
				t.covariances[pair] = dot(t.sources[a.From], t.sources[b.From])
			}
			h[j] = append(h[j], t.covariances[pair])
		}
		if h[j][j] *= 1 + ridge; h[j][j] == 0 {
			h[j][j] = 1 // the source is constant, and nothing else depends on its weight
		}
	}
	for j := range h {
		pivot := h[j][j]
		h[j][j] = 1
		for k := range h[j] {
			h[j][k] /= pivot
		}
		for i, row := range h {
			if factor := row[j]; i != j {
				row[j] = 0
				subtract(row, factor, h[j])
			}
		}
	}
	return h
}

func subtract(row []float64, factor float64, other []float64) {
	for k, x := range other {
		row[k] -= float64(factor * x)
	}
}

// refit changes a neuron's weights so that its sum is nearest to the targets.
func (t *tuner) refit(row network.Neuron, targets []float64) network.Neuron {
	if t == nil || len(row.Weights) > mostTunedSources {
		return row
	}
	residuals := slices.Clone(targets)
	subtract(residuals, 1, apply(row, t.sources))
	var pulls []float64
	for _, w := range row.Weights {
		pulls = append(pulls, dot(t.sources[w.From], residuals))
	}
	for j, h := range t.inverse(row.Weights) {
		row.Weights[j].Value += dot(h, pulls)
	}
	return t.centre(row, targets)
}

// centre gives a neuron the bias with which its sum has the targets' mean.
func (t *tuner) centre(row network.Neuron, targets []float64) network.Neuron {
	row.Bias = meanOf(targets)
	for _, w := range row.Weights {
		row.Bias -= float64(w.Value * t.means[w.From])
	}
	return row
}

// round replaces each weight by one that the format holds. Those that are hardest to make up for go first.
func (t *tuner) round(row network.Neuron, targets []float64, nearest func(float64) float64) network.Neuron {
	if t == nil || len(row.Weights) > mostTunedSources {
		for j, w := range row.Weights {
			row.Weights[j].Value = nearest(w.Value)
		}
		return row
	}
	h, done := t.inverse(row.Weights), make([]bool, len(row.Weights))
	for range row.Weights {
		j, least := slices.Index(done, false), math.Inf(1)
		for k := range h {
			if !done[k] && h[k][k] < least {
				j, least = k, h[k][k]
			}
		}
		rounded := nearest(row.Weights[j].Value)
		change := rounded - row.Weights[j].Value
		row.Weights[j].Value, done[j] = rounded, true
		for k := range h {
			if factor := h[k][j] / h[j][j]; !done[k] && h[j][j] > 0 {
				row.Weights[k].Value += float64(change * factor)
				subtract(h[k], factor, h[j])
			}
		}
	}
	return t.centre(row, targets)
}
