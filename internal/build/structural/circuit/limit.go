package circuit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// MinWeightLimit is the least limit of LimitWeights. Below 1, each halving of the limit doubles the copies of a value.
const MinWeightLimit = 1.0 / 64

const (
	maxScaleBits = 16   // a neuron with tiny weights is scaled up by no more than this power of 2
	maxDoublings = 2000 // about the range of float64's exponent
)

// LimitWeights returns a network with the same function whose weights and biases are at most limit in size, and its
// witness. Every hidden layer must have the activation f, which must be Rescalable. The witness may be nil.
//
// Each neuron is scaled by a power of 2, which is exact, and its readers make up for that. The outputs cannot,
// so where they fall short, layers are added in which copies of each add up to twice the value before.
func LimitWeights(net *network.Network, w *witness.Witness, f sigma.Func, limit float64) (*network.Network, *witness.Witness, error) {
	switch {
	case net.Size().Magnitude <= limit:
		return net, w, nil
	case !f.Rescalable():
		return nil, nil, fmt.Errorf("only relu and leaky-relu can be rescaled to a weight limit, and the %v network has weights up to %.3g",
			f, net.Size().Magnitude)
	case !(limit >= MinWeightLimit):
		return nil, nil, fmt.Errorf("the weight limit %v is too small: give at least %v", limit, MinWeightLimit)
	}
	layers := net.Layers()
	last := len(layers) - 1
	scales := [][]float64{slices.Repeat([]float64{1}, net.Inputs())} // of the values that each layer reads
	for l, layer := range layers {
		var own []float64
		for i := range layer.Neurons {
			neuron := &layer.Neurons[i]
			for k, weight := range neuron.Weights {
				neuron.Weights[k].Value /= scales[l][weight.From]
			}
			own = append(own, headroom(*neuron, limit))
			if l < last {
				*neuron = scaled(*neuron, own[i])
			}
		}
		scales = append(scales, own)
	}
	d := doubler{f: f, limit: limit, layers: layers[:last], outputs: layers[last].Neurons, inputs: net.Inputs()}
	if w != nil {
		var fits bool
		d.witness, fits = w.Scaled(scales[1:])
		if !fits {
			return nil, nil, errors.New("the witness does not fit the network, so it cannot be rescaled")
		}
	}
	for slices.ContainsFunc(d.outputs, func(n network.Neuron) bool { return headroom(n, limit) < 1 }) {
		if len(d.layers) > last+maxDoublings {
			return nil, nil, fmt.Errorf("the weights overflow when they are rescaled to %v: raise the limit", limit)
		}
		d.addLayer()
	}
	limited, err := network.New(net.Inputs(), net.Precision(), append(d.layers, network.Layer{Neurons: d.outputs}))
	return limited, d.witness, err
}

// headroom returns the largest power of 2 by which the neuron can be scaled within the limit.
func headroom(n network.Neuron, limit float64) float64 {
	largest := math.Abs(n.Bias)
	for _, w := range n.Weights {
		largest = max(largest, math.Abs(w.Value))
	}
	scale := math.Ldexp(1, min(math.Ilogb(limit/largest), maxScaleBits))
	if scale*largest > limit {
		return scale / 2
	}
	return scale
}

func scaled(n network.Neuron, by float64) network.Neuron {
	n = network.Neuron{Weights: slices.Clone(n.Weights), Bias: n.Bias * by}
	for k := range n.Weights {
		n.Weights[k].Value *= by
	}
	return n
}

// doubler adds layers to a network until its output weights are within the limit.
type doubler struct {
	f       sigma.Func
	limit   float64
	inputs  int
	layers  []network.Layer
	outputs []network.Neuron
	witness *witness.Witness
}

// addLayer passes each output y through copies of σ(s·y) and σ(−s·y), with s as large as the limit allows.
// Their difference is a multiple of y, and the more copies, the smaller the weights that recover it.
func (d *doubler) addLayer() {
	copies := int(max(1, math.Ldexp(2, -min(math.Ilogb(d.limit), 1))))
	layer := network.Layer{Activation: activation.Activation(d.f)}
	for o, output := range d.outputs {
		s := headroom(output, d.limit)
		weight := 1 / (s * float64(copies) * (d.f.Value(1) - d.f.Value(-1)))
		group := witness.Group{
			Layer: len(d.layers), First: len(layer.Neurons), Biases: make([]float64, 2*copies), Wires: make([]witness.Wire, 1),
		}
		d.outputs[o] = network.Neuron{}
		for k := range 2 * copies {
			sign := float64(1 - k%2*2)
			d.outputs[o].Weights = append(d.outputs[o].Weights, network.Weight{From: len(layer.Neurons), Value: sign * weight})
			layer.Neurons = append(layer.Neurons, scaled(output, sign*s))
			group.Slopes, group.Wires[0].Weights = append(group.Slopes, sign*s), append(group.Wires[0].Weights, sign*weight)
		}
		if w := d.witness; w != nil {
			group.Reads, group.Wires[0].Term = w.Outputs[o], 2*d.inputs+len(w.Terms)
			w.Outputs[o] = witness.Form{Terms: []int{group.Wires[0].Term}, Weights: []float64{1}}
			w.Steps = append(w.Steps, witness.Step{Kind: witness.Neurons, Group: len(w.Groups)})
			w.Terms, w.Groups = append(w.Terms, witness.Term{Op: "wire"}), append(w.Groups, group)
		}
	}
	d.layers = append(d.layers, layer)
}
