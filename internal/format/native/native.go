// Package native reads and writes epsnet's own JSON file. docs/files.md describes it.
package native

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// Version is the version of the format that is written, and the only one that is read.
const Version = 1

type file struct {
	header
	Precision string  `json:"precision"`
	Layers    []layer `json:"layers"`
}

type layer struct {
	Activation string   `json:"activation"`
	Neurons    []neuron `json:"neurons"`
}

type neuron struct {
	From    []int    `json:"from"`
	Weights []number `json:"weights"`
	Bias    number   `json:"bias"`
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
	out = fmt.Appendf(out, "  \"precision\": %q,\n  \"layers\": [", m.Network.Precision())
	for l, layer := range m.Network.Layers() {
		out = fmt.Appendf(comma(out, l), "\n    {\"activation\": %q, \"neurons\": [", layer.Activation)
		for i, n := range layer.Neurons {
			out = appendNeuron(comma(out, i), n)
		}
		out = append(out, "\n    ]}"...)
	}
	out = append(out, "\n  ]"...)
	if witness != nil {
		out = append(append(out, ",\n  \"witness\": "...), witness...)
	}
	return append(out, "\n}\n"...), nil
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
		out = fmt.Append(comma(out, k), w.From)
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
	return network.Layer{Neurons: neurons, Activation: sigma}, nil
}

// errSyntax marks text that is not JSON at all, as against JSON of another shape.
var errSyntax = errors.New("the JSON is damaged")

// unmarshal refuses unknown fields, because a misspelt one would silently stand for zero.
func unmarshal[T file | header](text []byte, into *T) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%w at line %d: %w", errSyntax, line(syntax.Offset), err)
	}
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return fmt.Errorf("the field %q cannot hold a %s", strings.TrimPrefix(wrong.Field, "header."), wrong.Value)
	}
	switch end := decoder.InputOffset(); {
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%w: it ends too early, so the file is truncated; copy or make it again", errSyntax)
	case err != nil:
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case len(bytes.TrimSpace(text[end:])) > 0:
		return fmt.Errorf("%w: more text follows the network, which ends at line %d", errSyntax, line(end))
	}
	if key, at := ambiguousKey(text); at >= 0 {
		return fmt.Errorf("line %d: the field %.40q is given twice, or is not in plain lower case", line(int64(at)), key)
	}
	return nil
}

// ambiguousKey finds a key in valid JSON that other programs could read otherwise than encoding/json, which
// ignores case and merges repeats. A proof must be of the numbers that they would see. With none, at is −1.
func ambiguousKey(text []byte) (key string, at int) {
	var open [][]string // the keys so far of each open object
	var start, end int  // of the last string
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '{':
			open = append(open, nil)
		case '}':
			open = open[:len(open)-1]
		case '"':
			for start, i = i+1, i+1; text[i] != '"'; i++ {
				if text[i] == '\\' {
					i++
				}
			}
			end = i
		case ':':
			key, keys := string(text[start:end]), &open[len(open)-1]
			if strings.Trim(key, "abcdefghijklmnopqrstuvwxyz0123456789_") != "" || slices.Contains(*keys, key) {
				return key, start
			}
			*keys = append(*keys, key)
		}
	}
	return "", -1
}
