package estimate

import (
	"cmp"
	"slices"

	"github.com/epsnet/epsnet/internal/learn/train"
	"github.com/epsnet/epsnet/network"
)

// sortColumns orders the inputs by their values, so that the random start of training does not depend on how they came.
// Input j of the result is input order[j] of the data.
func sortColumns(data train.Data) (sorted train.Data, order []int) {
	d := data.Inputs()
	for j := range d {
		order = append(order, j)
	}
	slices.SortStableFunc(order, func(a, b int) int {
		for row := range slices.Chunk(data.X, d) {
			if row[a] != row[b] {
				return cmp.Compare(row[a], row[b])
			}
		}
		return 0
	})
	sorted = data
	sorted.X = make([]float64, 0, len(data.X))
	for row := range slices.Chunk(data.X, d) {
		for _, j := range order {
			sorted.X = append(sorted.X, row[j])
		}
	}
	return sorted, order
}

// restoreColumns returns a network that reads the inputs as they came, and whose outputs are multiplied by scale.
func restoreColumns(n *network.Network, order []int, scale float64) (*network.Network, error) {
	layers := n.Layers()
	for _, neuron := range layers[0].Neurons {
		for k, w := range neuron.Weights {
			neuron.Weights[k].From = order[w.From]
		}
	}
	outputs := layers[len(layers)-1].Neurons
	for o, neuron := range outputs {
		outputs[o].Bias *= scale
		for k := range neuron.Weights {
			neuron.Weights[k].Value *= scale
		}
	}
	return network.New(n.Inputs(), n.Precision(), layers)
}
