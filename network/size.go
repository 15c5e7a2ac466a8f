package network

import "math"

// Size holds a network's measures, as Ohn and Kim count them.
type Size struct {
	Depth     int     // hidden layers
	Width     int     // neurons in the widest hidden layer
	Neurons   int     // hidden neurons, pass-through ones included
	Nonzeros  int     // weights and biases that are not zero
	Magnitude float64 // the largest weight or bias, in absolute value
}

// Size measures the network.
func (n *Network) Size() Size {
	s := Size{Depth: len(n.layers) - 1}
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
	return s
}
