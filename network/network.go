// Package network holds feed-forward networks: plain chains of sparse affine maps and entrywise activations.
//
// [New] makes one from its layers, and [Network.Eval] runs it. [Concatenate], [Parallel], [Sum] and [Identity] are the calculus
// by which proofs in approximation theory build large networks from small ones.
//
// A network may hold 2²⁴ inputs, neurons and weights in all, and be 2²¹ wide. Whatever would make a larger one returns an error.
package network

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
)

// Weight is one entry of an affine map.
type Weight struct {
	From  int // a neuron of the layer before, or an input
	Value float64
}

// Neuron is one row of an affine map.
type Neuron struct {
	Weights []Weight
	Bias    float64
}

// Layer is an affine map, followed by an activation on each of its neurons.
type Layer struct {
	Neurons    []Neuron
	Activation activation.Activation
	// Skips counts the neurons at the end of the layer that have no activation. They carry values past it, as the skip connections
	// of an imported network do. It is 0 in all that epsnet builds, and must leave the activation at least one neuron.
	Skips int
}

// Network is a chain of layers, of which the last gives the outputs and has no activation.
// It never changes, so it is safe to use from many goroutines. A nil or zero Network is empty: it measures 0, and cannot be run.
type Network struct {
	inputs    int
	precision Precision
	layers    []Layer
	plan64    plan[float64]
	plan32    plan[float32]

	quantisation Quantisation // set for an integer precision, whose layers are only an outline
}

const (
	maxEntries = 1 << 24 // inputs, neurons and weights in all, which then take about 500 MiB at most
	maxWidth   = 1 << 21 // of the inputs and of each layer, since a run holds two layers for several points
)

var (
	errEmpty    = errors.New("the network is empty: make it with network.New")
	errInteger  = errors.New("an int8 or int16 network cannot be made from layers or from other networks: compile it whole, or use a float precision")
	errTooLarge = fmt.Errorf("the network would hold more than %d inputs, neurons and weights: make it smaller or sparser", maxEntries)
)

// entries counts what maxEntries limits, and stops once it is past that.
func entries(inputs int, layers []Layer) int {
	count := inputs
	for _, layer := range layers {
		for _, neuron := range layer.Neurons {
			if count > maxEntries {
				return count
			}
			count += 1 + len(neuron.Weights)
		}
	}
	return count
}

// New returns the network with the given layers. It copies them, rounds each number to the
// precision, sorts each neuron's weights by their source and drops those that are zero.
func New(inputs int, precision Precision, layers []Layer) (*Network, error) {
	switch {
	case inputs < 1:
		return nil, fmt.Errorf("a network needs at least one input, not %d", inputs)
	case !arith.Of(precision).Known():
		return nil, fmt.Errorf("unknown precision %d: use Float64, Float32 or Float16", precision)
	case arith.Of(precision).IsInteger():
		return nil, errInteger
	case len(layers) == 0:
		return nil, errors.New("a network needs at least its output layer")
	case !sigma.Func(layers[len(layers)-1].Activation).IsIdentity():
		return nil, errors.New("the last layer has an activation: add an affine output layer after it")
	case inputs > maxWidth || slices.ContainsFunc(layers, func(l Layer) bool { return len(l.Neurons) > maxWidth }):
		return nil, fmt.Errorf("the network would have more than %d inputs, or neurons in a layer: make it narrower", maxWidth)
	case entries(inputs, layers) > maxEntries:
		return nil, errTooLarge
	}
	n := &Network{inputs: inputs, precision: precision, layers: cloneLayers(layers)}
	sources := inputs
	for l, layer := range n.layers {
		if len(layer.Neurons) == 0 {
			return nil, fmt.Errorf("layer %d has no neurons: give it one or remove it", l+1)
		}
		if layer.Skips != 0 && arith.Of(precision).Short() {
			return nil, fmt.Errorf("a %v network cannot have skip connections: use float32 or float64", precision)
		}
		if layer.Skips < 0 || layer.Skips >= len(layer.Neurons) || layer.Skips > 0 && sigma.Func(layer.Activation).IsIdentity() {
			return nil, fmt.Errorf("layer %d: %d of its %d neurons cannot skip %v: mend its Skips",
				l+1, layer.Skips, len(layer.Neurons), layer.Activation)
		}
		for i := range layer.Neurons {
			if err := layer.Neurons[i].normalise(sources, precision); err != nil {
				return nil, fmt.Errorf("layer %d, neuron %d: %w", l+1, i+1, err)
			}
		}
		sources = len(layer.Neurons)
	}
	return n, nil
}

func (n *Neuron) normalise(sources int, precision Precision) error {
	slices.SortFunc(n.Weights, func(a, b Weight) int { return cmp.Compare(a.From, b.From) })
	for k, w := range n.Weights {
		switch {
		case w.From < 0 || w.From >= sources:
			return fmt.Errorf("a weight reads source %d, but the sources are 0 to %d: mend its From", w.From, sources-1)
		case k > 0 && w.From == n.Weights[k-1].From:
			return fmt.Errorf("two weights read source %d: merge them", w.From)
		case !finite(precision.Round(w.Value)):
			return fmt.Errorf("the weight %v is not a finite %v: give one that is", w.Value, precision)
		}
		n.Weights[k].Value = precision.Round(w.Value)
	}
	n.Weights = slices.DeleteFunc(n.Weights, func(w Weight) bool { return w.Value == 0 })
	if !finite(precision.Round(n.Bias)) {
		return fmt.Errorf("the bias %v is not a finite %v: give one that is", n.Bias, precision)
	}
	n.Bias = precision.Round(n.Bias) + 0 // adding 0 turns −0 into 0
	return nil
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }

func cloneLayers(layers []Layer) []Layer {
	layers = slices.Clone(layers)
	for l := range layers {
		neurons := slices.Clone(layers[l].Neurons)
		for i := range neurons {
			neurons[i].Weights = slices.Clone(neurons[i].Weights)
		}
		layers[l].Neurons = neurons
	}
	return layers
}

// orEmpty lets the measures take a nil network.
func (n *Network) orEmpty() *Network {
	if n == nil {
		return &empty
	}
	return n
}

var empty Network

// Layers returns a copy of the layers: the hidden ones, then the output layer.
// For an integer network they are an outline in real numbers, which leaves out its rounding and saturation.
func (n *Network) Layers() []Layer { return cloneLayers(n.orEmpty().layers) }

// Inputs returns the number of inputs.
func (n *Network) Inputs() int { return n.orEmpty().inputs }

// Outputs returns the number of outputs.
func (n *Network) Outputs() int {
	if n.Inputs() == 0 {
		return 0
	}
	return len(n.layers[len(n.layers)-1].Neurons)
}

// Precision returns the number format of the weights.
func (n *Network) Precision() Precision { return n.orEmpty().precision }
