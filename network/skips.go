package network

import (
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/activation"
)

// ActivationOf returns the activation of neuron i, which is the identity if that neuron skips the layer's.
func (l Layer) ActivationOf(i int) activation.Activation {
	if i >= len(l.Neurons)-l.Skips {
		return activation.Activation{}
	}
	return l.Activation
}

// HasSkips reports whether any neuron skips its layer's activation.
func (n *Network) HasSkips() bool {
	return slices.ContainsFunc(n.orEmpty().layers, func(l Layer) bool { return l.Skips > 0 })
}

// WithoutSkips returns a network of the same real function in which no neuron skips its layer's activation.
// Each such neuron z becomes the pair relu(z) − relu(−z), so their layers must be ReLU.
func (n *Network) WithoutSkips() (*Network, error) {
	if !n.HasSkips() {
		return n, nil
	}
	layers := n.Layers()
	for l := range layers[:len(layers)-1] {
		layer, readers := &layers[l], layers[l+1].Neurons
		if layer.Skips > 0 && layer.Activation != activation.ReLU() {
			return nil, fmt.Errorf("some values skip layer %d, which is %v, and a plain chain can carry them exactly only through ReLU",
				l+1, layer.Activation)
		}
		first := len(layer.Neurons) - layer.Skips
		for _, neuron := range layer.Neurons[first:] {
			negated := Neuron{Bias: -neuron.Bias}
			for _, w := range neuron.Weights {
				negated.Weights = append(negated.Weights, Weight{w.From, -w.Value})
			}
			layer.Neurons = append(layer.Neurons, negated)
		}
		for i, reader := range readers {
			for _, w := range reader.Weights {
				if w.From >= first {
					readers[i].Weights = append(readers[i].Weights, Weight{w.From + layer.Skips, -w.Value})
				}
			}
		}
		layer.Skips = 0
	}
	return New(n.inputs, n.precision, layers)
}
