package fit

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/num/optimize"
	"github.com/epsnet/epsnet/network"
)

// Prune removes the neurons of a network that the tolerances can spare, and trains the rest to make up for them.
// It returns a smaller network that is proved, or the errors of Network.
//
// A structural network is made of blocks that are each fitted alone, on the assumption that their errors add up. Trained as
// a whole, they can cancel each other's errors and share neurons. Its zero weights stay 0 at first, which keeps the
// parameters few enough for Levenberg-Marquardt.
func Prune(ctx context.Context, request Request, built *network.Network) (*driver.Result, error) {
	return runSearch(ctx, request, func(s *sizeSearch) {
		search := func() { s.pruneAndPolish(built) }
		search()
		s.proveSmallest(search)
	})
}

func (s *sizeSearch) pruneAndPolish(built *network.Network) {
	const fewEntries = 150 // a network so small can afford to have all its weights trained, and to be pruned again that way
	if !s.prunable(built.Size()) {
		return
	}
	s.sparse = true
	whole := s.hiddenOf(built)
	net := s.prune(whole)
	if net.hidden == nil || len(net.entries()) > fewEntries {
		return
	}
	s.sparse = false
	if len(whole.entries()) <= fewEntries {
		if other := s.prune(whole); other.hidden != nil {
			net = other
		}
	}
	s.polish(net)
}

// prunable reports whether training and proving a network of this size look affordable. A piecewise-linear
// one has about spread^(d/2) pieces, and both the samples and the proof must resolve each.
func (s *sizeSearch) prunable(size network.Size) bool {
	const mostPieces, fewInputs = 3000, 3
	mostWeights := 800
	if s.piecewiseLinear && len(s.used) > fewInputs {
		mostWeights = 400 // the proof of a larger one runs out of cells
	}
	pieces := math.Pow(s.spread, float64(len(s.used))/2)
	return size.Neurons > size.Depth && size.Nonzeros <= mostWeights && (!s.piecewiseLinear || pieces <= mostPieces)
}

// prune searches for the fewest neurons, in two phases. It returns the smallest network that it accepted.
//
// The first phase is quick, since it uses least squares alone. It removes neurons, fewer at a time as the cost rises, until
// the cost is what a fit that just meets the tolerance would have. The second trains by the worst error. It keeps
// a size that is too small and one that is enough, and tries the size between them that the last error predicts.
// Every network on the way is kept, so that each new size can be made from the nearest larger one.
func (s *sizeSearch) prune(whole hidden) (smallest trained) {
	const (
		costAtTolerance       = 0.3   // the cost of a levelled fit whose worst error is 1, as a rule
		firstPhaseShare       = 0.6   // of the work that is left
		largestDrop           = 0.15  // of the neurons at once: the rest cannot make up for more in a few steps
		leastDrop             = 24    // after a success, at least one neuron in so many goes
		quickSteps, lastSteps = 6, 10 // the weights start near a minimum
	)
	var kept []trained
	keep := func(layers hidden) trained {
		net, m := s.leastSquares(layers, quickSteps, 0)
		m.release()
		kept = append(kept, net)
		return net
	}
	ofSize := func(n int) trained {
		nearest := kept[0]
		for _, net := range kept {
			if n <= net.neurons() && net.neurons() <= nearest.neurons() {
				nearest = net
			}
		}
		if nearest.neurons() > n {
			return keep(s.shrink(nearest.hidden, n))
		}
		return nearest
	}

	tooFew, enough := len(whole)-1, min(whole.neurons(), s.sizeToBeat())
	firstPhaseEnd := s.budget.Used + firstPhaseShare*(s.budget.Limit-s.budget.Used)
	n, cost := whole.neurons()-1, keep(whole).cost
	for n > tooFew+1 && s.budget.Used < firstPhaseEnd && !s.done() {
		spare := 1 - math.Sqrt(cost/costAtTolerance) // the share of the neurons, if the cost goes as n⁻²
		drop := min(int(float64(n)*min(spare/2, largestDrop)), n-tooFew-1)
		if drop < 1 {
			break
		}
		n -= drop
		cost = ofSize(n).cost
	}

	n = min(n, enough-1)
	for tooFew < n && n < enough && !s.done() && s.undecided == 0 {
		s.Report("pruning to %d neurons", n)
		net := s.train(ofSize(n).hidden, lastSteps, s.goal)
		s.note(net)
		if s.accept(&net) {
			enough, smallest = n, net
			kept = append(kept, net)
			n = min(int(s.predictSize(n, net.worst)), n-1-n/leastDrop)
		} else {
			tooFew = n
			n = int(min(s.predictSize(n, net.worst), float64(n+enough)/2))
		}
		n = max(n, tooFew+1)
	}
	return smallest
}

// hiddenOf returns a network's hidden layers, on the scaled inputs. If σ(c·z) = c·σ(z) for c > 0, it also scales each
// neuron as a random one would be, and the next layer makes up for that.
func (t *task) hiddenOf(built *network.Network) (layers hidden) {
	// This is wider than sigma's Rescalable, which leaves out |z| and gentle hinges.
	homogeneous := t.piecewiseLinear && slices.Equal(t.Activation.Breaks(), []float64{0}) && t.Activation.Value(0) == 0
	given := built.Layers()
	var sourceScales []float64
	for l, layer := range given[:len(given)-1] {
		source := t.probe(layers)
		weights := optimize.NewMatrix(len(layer.Neurons), source.Rows)
		scales := ones(weights.Rows)
		for i, neuron := range layer.Neurons {
			row, bias := weights.Row(i), neuron.Bias
			for _, w := range neuron.Weights {
				if l > 0 {
					row[w.From] = w.Value / sourceScales[w.From]
					continue
				}
				bias += w.Value * t.centre[w.From]
				if k := slices.Index(t.used, w.From); k >= 0 {
					row[k] = w.Value * t.radius[w.From]
				}
			}
			row[len(row)-1] = bias
			if lo, hi := extremes(product(asRow(row), source).Data); homogeneous && hi > lo {
				scales[i] = hingeSpan / (hi - lo)
				floats.Scale(scales[i], row)
			}
		}
		layers, sourceScales = append(layers, weights), scales
	}
	return layers
}
