// Package native reads and writes epsnet's own JSON file. docs/files.md describes it.
package native

import (
	"fmt"
	"strconv"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/quant"
	"github.com/epsnet/epsnet/network"
)

// version is the newest format. Version 2 added the assumptions to the certificate, and widened the activations'
// allowances. A file is written in the oldest version that can hold it.
const version = 2

type file struct {
	header
	Precision string  `json:"precision"`
	Coding    *coding `json:"coding"`
	Layers    []layer `json:"layers"`
}

type layer struct {
	Activation string   `json:"activation"`
	Skips      count    `json:"skips"`
	Neurons    []neuron `json:"neurons"`
	integerLayer
}

// count is an int that refuses null, which encoding/json would read as 0.
type count int

func (c *count) UnmarshalJSON(text []byte) error {
	value, err := strconv.Atoi(string(text))
	if err != nil {
		return fmt.Errorf("%.40s stands where a whole number is due", text)
	}
	*c = count(value)
	return nil
}

type neuron struct {
	From    []int    `json:"from"`
	Weights []number `json:"weights"`
	Bias    number   `json:"bias"`
	// Multiplier is only in an integer network.
	Multiplier number `json:"multiplier"`
}

// Encode returns the file of a named model. It has a line for each field and for each neuron.
func Encode(m *model.Model) ([]byte, error) {
	fields, err := headerOf(m).fields()
	if err != nil {
		return nil, err
	}
	out := []byte("{\n")
	var witness []byte
	for _, f := range fields {
		if f.key == "witness" {
			witness = f.value
			continue
		}
		out = fmt.Appendf(out, "  %q: %s,\n", f.key, f.value)
	}
	out = fmt.Appendf(out, "  \"precision\": %q,\n", m.Network.Precision())
	if integer := quant.Of(m.Network.Quantisation()); integer != nil {
		out = appendInteger(out, integer)
	} else {
		out = appendLayers(out, m.Network.Layers())
	}
	out = append(out, "\n  ]"...)
	if witness != nil {
		out = append(append(out, ",\n  \"witness\": "...), witness...)
	}
	return append(out, "\n}\n"...), nil
}

func appendLayers(out []byte, layers []network.Layer) []byte {
	out = append(out, `  "layers": [`...)
	for l, layer := range layers {
		out = fmt.Appendf(comma(out, l), "\n    {\"activation\": %q, ", layer.Activation)
		if layer.Skips > 0 {
			out = fmt.Appendf(out, "\"skips\": %d, ", layer.Skips)
		}
		out = append(out, "\"neurons\": ["...)
		for i, n := range layer.Neurons {
			out = appendNeuron(comma(out, i), n)
		}
		out = append(out, "\n    ]}"...)
	}
	return out
}

func comma(out []byte, index int) []byte {
	if index > 0 {
		return append(out, ',')
	}
	return out
}

func appendNeuron(out []byte, n network.Neuron) []byte {
	out = append(out, "\n      {\"from\": ["...)
	for k, w := range n.Weights {
		out = strconv.AppendInt(comma(out, k), int64(w.From), 10)
	}
	out = append(out, "], \"weights\": ["...)
	for k, w := range n.Weights {
		out = number(w.Value).append(comma(out, k))
	}
	return append(number(n.Bias).append(append(out, "], \"bias\": "...)), '}')
}

// Decode reads a file from UTF-8 text.
func Decode(text []byte) (*model.Model, error) {
	var f file
	if err := f.admit(unmarshal(text, &f)); err != nil {
		return nil, err
	}
	precision, err := network.ParsePrecision(f.Precision)
	if err != nil {
		return nil, err
	}
	if err := f.checkKind(arith.Of(precision)); err != nil {
		return nil, err
	}
	if f.Coding != nil {
		return f.integerModel(arith.Of(precision))
	}
	layers := make([]network.Layer, len(f.Layers))
	for l, written := range f.Layers {
		if layers[l], err = written.layer(); err != nil {
			return nil, fmt.Errorf("layer %d: %w", l+1, err)
		}
	}
	n, err := network.New(len(f.Inputs), precision, layers)
	if err != nil {
		return nil, err
	}
	return f.model(n)
}

func (l layer) layer() (network.Layer, error) {
	sigma, err := activation.Parse(l.Activation)
	if err != nil {
		return network.Layer{}, err
	}
	neurons := make([]network.Neuron, len(l.Neurons))
	for i, n := range l.Neurons {
		if len(n.From) != len(n.Weights) {
			return network.Layer{}, fmt.Errorf("neuron %d has %d weights for %d sources", i+1, len(n.Weights), len(n.From))
		}
		neurons[i] = network.Neuron{Weights: make([]network.Weight, len(n.From)), Bias: float64(n.Bias)}
		for k, from := range n.From {
			neurons[i].Weights[k] = network.Weight{From: from, Value: float64(n.Weights[k])}
		}
	}
	return network.Layer{Neurons: neurons, Activation: sigma, Skips: int(l.Skips)}, nil
}
