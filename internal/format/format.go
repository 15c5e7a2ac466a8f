// Package format loads and saves models, in the format that a file's extension names.
package format

import (
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/format/nnet"
	"github.com/epsnet/epsnet/internal/format/omlt"
	"github.com/epsnet/epsnet/internal/format/onnx"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// kind is one file format.
type kind struct {
	extension string
	// decode is nil for a format that is only written. Files that the data names are in the folder.
	decode func(data []byte, folder string) (*model.Model, error)
	encode encoder
}

var kinds = append([]kind{
	{".json", selfContained(native.Decode), withoutWarnings(native.Encode)},
	{".onnx", onnx.Decode, forSolvers(ofModel(onnx.Encode))},
	{".nnet", selfContained(nnet.Decode), forSolvers(ofModel(nnet.Encode))},
}, exports...)

func selfContained(decode func(text []byte) (*model.Model, error)) func([]byte, string) (*model.Model, error) {
	return func(text []byte, _ string) (*model.Model, error) { return decode(text) }
}

func withoutWarnings(encode func(*model.Model) ([]byte, error)) encoder {
	return func(j job) ([]byte, []string, error) {
		data, err := encode(j.model)
		return data, nil, err
	}
}

// Extensions lists the formats that Load reads, or those that Save writes.
func Extensions(reading bool) []string {
	var extensions []string
	for _, k := range kinds {
		if k.decode != nil || !reading {
			extensions = append(extensions, k.extension)
		}
	}
	return extensions
}

func kindOf(path string, reading bool) (kind, error) {
	for _, k := range kinds {
		if strings.EqualFold(filepath.Ext(path), k.extension) && (k.decode != nil || !reading) {
			if k.extension != ".json" { // which only epsnet reads
				k.encode = withTableWarnings(k.encode)
			}
			return k, nil
		}
	}
	verb := "writes"
	if reading {
		verb = "reads"
	}
	return kind{}, fmt.Errorf("%s: the extension picks the format, and epsnet %s %s", path, verb, strings.Join(Extensions(reading), " "))
}

// Load reads a model. Its inputs and outputs always have names. Any claim in it is unchecked.
func Load(path string) (*model.Model, error) {
	k, err := kindOf(path, true)
	if err != nil {
		return nil, err
	}
	data, err := readFile(path, k.extension != ".onnx")
	if err != nil {
		return nil, err
	}
	folder, _ := filepath.Split(path)
	m, err := k.decode(data, folder+".")
	if err == nil {
		err = model.ExtentOf(m.Network).Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m.Named(), nil
}

// CheckPath reports what would stop Save from writing to the path, so that long work is not lost.
func CheckPath(path string) error {
	k, err := kindOf(path, false)
	if err == nil {
		err = CheckWritable(path)
	}
	if err == nil && k.extension == ".onnx" {
		err = CheckWritable(path + omlt.Suffix)
	}
	return err
}

// CheckActivation reports whether the path's format can hold an activation, by writing one such neuron in memory.
func CheckActivation(ctx context.Context, path string, a activation.Activation, precision network.Precision) error {
	k, err := kindOf(path, false)
	if err != nil {
		return err
	}
	neuron := []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}
	n, err := network.New(1, precision, []network.Layer{{Neurons: neuron, Activation: a}, {Neurons: neuron}})
	if err == nil {
		_, _, err = k.run(job{ctx: ctx, path: path, model: &model.Model{Network: n, Box: "x=-1:1"}})
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
