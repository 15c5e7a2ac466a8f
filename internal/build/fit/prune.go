package fit

import (
	"context"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/num/kernel"
	"github.com/epsnet/epsnet/network"
)

// Prune removes the neurons of a network that the tolerances can spare, and trains the rest to make up for them.
// It returns a smaller network that is proved, or the errors of Network.
func Prune(ctx context.Context, request Request, built *network.Network) (*driver.Result, error) {
	return compete(ctx, request, func(c *contest) {
		if !c.prunable(built.Size()) {
			return
		}
		c.sparse = true
		whole := c.adopt(built)
		net := c.prune(whole)
		// A small network can afford to have all its weights trained, and to be pruned again that way.
		const fewEntries = 150
		if c.sparse = false; c.proved == nil || len(net.layers.entries()) > fewEntries {
			return
		}
		if len(whole.entries()) <= fewEntries {
			if other := c.prune(whole); other.layers != nil {
				net = other
			}
		}
		c.polish(net)
	})
}

// prunable reports whether training and proving a network of this size look affordable. A piecewise-linear
// one has about spread^(d/2) pieces, and both the samples and the proof must resolve each.
func (c *contest) prunable(size network.Size) bool {
	const mostWeights, mostPieces = 800, 3000
	pieces := math.Pow(c.spread, float64(len(c.used))/2)
	return size.Neurons > size.Depth && size.Nonzeros <= mostWeights && (c.Activation.Hinges() == nil || pieces <= mostPieces)
}

// prune first steps down by least squares alone, which is quick, to where the worst error should be near the tolerance.
// From there it closes in on the fewest neurons that can be levelled and proved.
func (c *contest) prune(whole stack) (smallest trained) {
	const aim = 0.23 // the root mean square of a levelled error of 1, as a rule
	ladder := []trained{c.settle(whole)}
	// reach returns a network of n neurons, made from the nearest larger one.
	reach := func(n int) trained {
		at := 0
		for k, rung := range ladder {
			if size := rung.layers.neurons(); size >= n && size <= ladder[at].layers.neurons() {
				at = k
			}
		}
		if ladder[at].layers.neurons() > n {
			ladder, at = append(ladder, c.settle(c.shrink(ladder[at].layers, n))), len(ladder)
		}
		return ladder[at]
	}
	n, tooFew, enough := whole.neurons()-1, len(whole)-1, min(whole.neurons(), c.enough())
	for cost := ladder[0].cost; n > tooFew+1 && c.budget.Used < 0.6*c.Work && !c.over(); cost = reach(n).cost {
		drop := min(int(float64(n)*min((1-math.Sqrt(cost/aim))/2, 0.15)), n-tooFew-1)
		if drop < 1 {
			break
		}
		n -= drop
	}
	for n = min(n, enough-1); tooFew < n && n < enough && !c.over() && c.doubts == 0; {
		c.Report("pruning to %d neurons", n)
		net := c.train(reach(n).layers, 10, c.goal)
		if c.prove(&net) {
			enough, smallest, ladder = n, net, append(ladder, net)
			n = max(min(int(c.foresee(n, net.worst)), n-1-n/24), tooFew+1)
		} else {
			tooFew, n = n, max(int(min(c.foresee(n, net.worst), float64(n+enough)/2)), n+1)
		}
	}
	return smallest
}

// settle takes a few steps of least squares.
func (t *task) settle(layers stack) trained {
	solver, m := t.solver(layers, t.lessonFor(layers))
	fit := solver.Descend(6, 0)
	return trained{layers: m.at(fit.Params), cost: fit.Cost / math.Sqrt(float64(len(t.base)))}
}

// adopt returns a network's hidden layers as a stack. Where the activation allows, it scales each neuron as a random one would be.
func (t *task) adopt(built *network.Network) (layers stack) {
	t.fillPool(256)
	inputs, _ := t.matrices(t.pool[:256])
	given := built.Layers()
	source, scales := inputs, []float64(nil)
	for l, layer := range given[:len(given)-1] {
		matrix := kernel.NewMatrix[float64](len(layer.Neurons), source.Rows)
		next := slices.Repeat([]float64{1}, matrix.Rows)
		for i, neuron := range layer.Neurons {
			row, bias := matrix.Row(i), neuron.Bias
			for _, w := range neuron.Weights {
				if l > 0 {
					row[w.From] = w.Value / scales[w.From]
				} else if bias += w.Value * t.centre[w.From]; slices.Contains(t.used, w.From) {
					row[slices.Index(t.used, w.From)] = w.Value * t.radius[w.From]
				}
			}
			row[len(row)-1] = bias
			if slices.Equal(t.Activation.Breaks(), []float64{0}) && t.Activation.Hinges() != nil && t.Activation.Value(0) == 0 {
				sums := kernel.NewMatrix[float64](1, source.Cols)
				kernel.Mul(sums, kernel.View(1, len(row), row), source)
				if lo, hi := extremes(sums.Data); hi > lo {
					next[i] = 4 / (hi - lo)
				}
				for j := range row {
					row[j] *= next[i]
				}
			}
		}
		layers, scales = append(layers, matrix), next
		m := t.model(layers, inputs)
		m.forward(layers)
		source = m.values[l]
	}
	return layers
}
