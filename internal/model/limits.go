package model

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/network"
)

// The limits on a network in a file. docs/limits.md states them.
const (
	MaxFileSize = 256 << 20 // bytes
	MaxLayers   = 10_000
	MaxNeurons  = 1_000_000
	MaxWeights  = 5_000_000
)

// Extent counts what a file has of a network, so that a reader can stop before it holds too much.
type Extent struct {
	Inputs, Outputs int
	Layers, Neurons int // the output layer included
	Weights         int // without the biases
}

// ExtentOf measures a network.
func ExtentOf(n *network.Network) Extent {
	e := Extent{Inputs: n.Inputs(), Outputs: n.Outputs()}
	for _, layer := range n.Layers() {
		e.Layers, e.Neurons = e.Layers+1, e.Neurons+len(layer.Neurons)
		for _, neuron := range layer.Neurons {
			e.Weights += len(neuron.Weights)
		}
	}
	return e
}

// Check reports the first limit that is passed.
func (e Extent) Check() error {
	for _, c := range [...]struct {
		count, limit int
		what         string
	}{
		{e.Inputs, formula.MaxInputs, "inputs"}, {e.Outputs, formula.MaxOutputs, "outputs"},
		{e.Layers, MaxLayers, "layers"}, {e.Neurons, MaxNeurons, "neurons"}, {e.Weights, MaxWeights, "non-zero weights"},
	} {
		if c.count > c.limit {
			return fmt.Errorf("the network has more than %d %s, which is the limit; use a smaller network, or split it", c.limit, c.what)
		}
	}
	return nil
}
