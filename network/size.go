package network

import (
	"math"

	"github.com/epsnet/epsnet/internal/quant"
)

// Size holds a network's measures, as Ohn and Kim count them.
type Size struct {
	Depth     int     // hidden layers
	Width     int     // neurons in the widest hidden layer
	Neurons   int     // hidden neurons, pass-through ones included
	Nonzeros  int     // weights and biases that are not zero
	Magnitude float64 // the largest weight or bias, in absolute value; in an integer network, the largest whole weight
}

// Size measures the network.
func (n *Network) Size() Size {
	n = n.orEmpty()
	s := Size{Depth: max(len(n.layers)-1, 0)}
	for l, layer := range n.layers {
		if l < s.Depth {
			s.Width = max(s.Width, len(layer.Neurons))
			s.Neurons += len(layer.Neurons)
		}
		for _, neuron := range layer.Neurons {
			s.Nonzeros += len(neuron.Weights)
			if neuron.Bias != 0 {
				s.Nonzeros++
			}
			s.Magnitude = max(s.Magnitude, math.Abs(neuron.Bias))
			for _, w := range neuron.Weights {
				s.Magnitude = max(s.Magnitude, math.Abs(w.Value))
			}
		}
	}
	if integer := quant.Of(n.quantisation); integer != nil {
		s.Magnitude = float64(integer.LargestWeight())
	}
	return s
}

// Class is Ohn and Kim's Θ(L, N, S, B): the networks that exceed none of four measures.
type Class struct {
	Depth     int
	Width     int
	Nonzeros  int
	Magnitude float64
}

// Contains reports whether the network lies in the class.
func (c Class) Contains(n *Network) bool {
	s := n.Size()
	return n.Inputs() > 0 && s.Depth <= c.Depth && s.Width <= c.Width && s.Nonzeros <= c.Nonzeros && s.Magnitude <= c.Magnitude
}

// Widths returns the number of inputs, of neurons in each hidden layer, and of outputs.
func (n *Network) Widths() []int {
	widths := []int{n.Inputs()}
	for _, layer := range n.orEmpty().layers {
		widths = append(widths, len(layer.Neurons))
	}
	return widths
}

// Edge joins a neuron or an input to a neuron of the next layer.
type Edge struct{ From, To int }

// Support returns, for each affine map, the edges whose weight is not zero, ordered by To and then by From.
func (n *Network) Support() [][]Edge {
	n = n.orEmpty()
	support := make([][]Edge, len(n.layers))
	for l, layer := range n.layers {
		for to, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				support[l] = append(support[l], Edge{w.From, to})
			}
		}
	}
	return support
}
