package network

import (
	"errors"
	"fmt"
	"slices"

	"github.com/epsnet/epsnet/activation"
)

// Concatenate returns the network of x ↦ outer(inner(x)). The last map of inner and the first of outer
// merge into one, whose numbers are rounded to the precision, so the depths and the hidden neurons add.
func Concatenate(outer, inner *Network) (*Network, error) {
	if err := composable(outer, inner); err != nil {
		return nil, err
	}
	last := len(inner.layers) - 1
	merged, err := merge(outer.layers[0], inner.layers[last].Neurons, inner.Widths()[last])
	if err != nil {
		return nil, err
	}
	return New(inner.inputs, inner.precision, slices.Concat(inner.layers[:last], []Layer{merged}, outer.layers[1:]))
}

// SparseConcatenate is like [Concatenate], but passes each value v between the two through a new layer, as
// relu(v) − relu(−v). No number changes, and the non-zeros are at most twice those of the parts.
func SparseConcatenate(outer, inner *Network) (*Network, error) {
	if err := composable(outer, inner); err != nil {
		return nil, err
	}
	split, err := Concatenate(reluIdentity(outer.inputs, 1, inner.precision), inner)
	if err != nil {
		return nil, err
	}
	return Concatenate(outer, split)
}

func composable(outer, inner *Network) error {
	if err := combinable([]*Network{outer, inner}); err != nil {
		return err
	}
	if outer.inputs != inner.Outputs() {
		return fmt.Errorf("the inner network has %d outputs, but the outer one takes %d inputs: make them equal",
			inner.Outputs(), outer.inputs)
	}
	return nil
}

func combinable(nets []*Network) error {
	if len(nets) == 0 {
		return errors.New("there is no network to combine: give at least one")
	}
	for k, n := range nets {
		switch {
		case n.Inputs() == 0:
			return fmt.Errorf("network %d is empty: make it with network.New", k+1)
		case n.quantisation != Quantisation{}:
			return errInteger
		case n.precision != nets[0].precision:
			return fmt.Errorf("network 1 is %v, but network %d is %v: build them in one precision", nets[0].precision, k+1, n.precision)
		}
	}
	return nil
}

// Parallel runs networks side by side, each on inputs of its own. The inputs and the outputs follow the
// order of the networks, which must agree in depth and in each layer's activation. The non-zeros add.
func Parallel(nets ...*Network) (*Network, error) { return sideBySide(nets, false) }

// ParallelShared is like [Parallel], but every network reads the same inputs.
func ParallelShared(nets ...*Network) (*Network, error) { return sideBySide(nets, true) }

func sideBySide(nets []*Network, shared bool) (*Network, error) {
	if err := combinable(nets); err != nil {
		return nil, err
	}
	total := 0
	for _, n := range nets {
		total = entries(total, n.layers)
		if total > maxEntries {
			return nil, errTooLarge
		}
	}
	first := nets[0]
	layers, inputs := make([]Layer, len(first.layers)), 0
	for k, n := range nets {
		switch {
		case len(n.layers) != len(layers):
			return nil, fmt.Errorf("network 1 has depth %d, but network %d has depth %d: deepen the shallower one with Pad",
				len(layers)-1, k+1, len(n.layers)-1)
		case n.HasSkips():
			return nil, fmt.Errorf("network %d has skip connections: remove them with WithoutSkips", k+1)
		case shared && n.inputs != first.inputs:
			return nil, fmt.Errorf("network 1 has %d inputs, but network %d has %d: to share them they must be as many",
				first.inputs, k+1, n.inputs)
		case shared:
			inputs = 0
		}
		shift := inputs
		inputs += n.inputs
		for l, layer := range n.Layers() {
			if want := first.layers[l].Activation; layer.Activation != want {
				return nil, fmt.Errorf("layer %d is %v in network 1, but %v in network %d: a layer has one activation",
					l+1, want, layer.Activation, k+1)
			}
			for _, neuron := range layer.Neurons {
				for i := range neuron.Weights {
					neuron.Weights[i].From += shift
				}
			}
			shift = len(layers[l].Neurons)
			layers[l] = Layer{Neurons: append(layers[l].Neurons, layer.Neurons...), Activation: layer.Activation}
		}
	}
	return New(inputs, first.precision, layers)
}

// Sum returns the network of the sum of networks that agree in inputs, outputs, depth and activations.
func Sum(nets ...*Network) (*Network, error) {
	stacked, err := ParallelShared(nets...)
	if err != nil {
		return nil, err
	}
	adders := make([]Neuron, nets[0].Outputs())
	for k, n := range nets {
		if n.Outputs() != len(adders) {
			return nil, fmt.Errorf("network 1 has %d outputs, but network %d has %d: to add them they must be as many",
				len(adders), k+1, n.Outputs())
		}
		for o := range adders {
			adders[o].Weights = append(adders[o].Weights, Weight{k*len(adders) + o, 1})
		}
	}
	adder, err := New(stacked.Outputs(), stacked.precision, []Layer{{Neurons: adders}})
	if err != nil {
		return nil, err
	}
	return Concatenate(adder, stacked)
}

// Pad returns the network with layers of the activation added at its end, up to the given depth.
// They are those of [Identity], so radius must bound the outputs unless the activation is ReLU.
func (n *Network) Pad(depth int, a activation.Activation, radius float64) (*Network, error) {
	if n.Inputs() == 0 {
		return nil, errEmpty
	}
	own := len(n.layers) - 1
	if depth < own {
		return nil, fmt.Errorf("the network has depth %d, so it cannot be padded to %d: ask for at least its own depth", own, depth)
	}
	identity, err := Identity(n.Outputs(), depth-own, a, radius, n.precision)
	if err != nil {
		return nil, err
	}
	return Concatenate(identity, n)
}
