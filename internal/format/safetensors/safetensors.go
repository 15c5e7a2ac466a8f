// Package safetensors writes a network as the state of a torch.nn.Sequential.
package safetensors

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/epsnet/epsnet/internal/format/claim"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// module is a class of torch.nn, with the arguments that make one.
type module struct {
	Class     string        `json:"class"`
	Arguments []json.Number `json:"arguments"`
}

func newModule(class string, arguments ...float64) module {
	m := module{class, []json.Number{}}
	for _, x := range arguments {
		m.Arguments = append(m.Arguments, json.Number(strconv.FormatFloat(x, 'f', -1, 64)))
	}
	return m
}

func moduleOf(f sigma.Func) (module, error) {
	family, text, _ := strings.Cut(f.String(), ":")
	parameter, _ := strconv.ParseFloat(text, 32)
	if m, ok := map[string]module{
		"identity": newModule("Identity"), "relu": newModule("ReLU"), "leaky-relu": newModule("LeakyReLU", parameter),
		"sigmoid": newModule("Sigmoid"), "tanh": newModule("Tanh"), "swish": newModule("SiLU"), "gelu": newModule("GELU"),
		"elu": newModule("ELU", parameter), "softsign": newModule("Softsign"),
		// PyTorch takes softplus for the identity above a threshold. At its usual 20 that is off by 2e-9.
		"softplus": newModule("Softplus", 1, 50),
	}[family]; ok {
		return m, nil
	}
	return module{}, fmt.Errorf("torch.nn has no module for %s; save to .onnx, or use an activation that it has: "+
		"relu, leaky-relu, sigmoid, tanh, softplus, swish, elu, softsign or gelu", family)
}

// dtypes gives the format's name for each number format.
var dtypes = []string{arith.Float64: "F64", arith.Float32: "F32", arith.Float16: "F16"}

// entry is a tensor's description in the header.
type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Encode returns the file of a named model, whose claim has been rechecked.
func Encode(m *model.Model) (data []byte, warnings []string, err error) {
	if warnings, err = claim.WhenRun(m); err != nil {
		return nil, nil, err
	}
	arithmetic := arith.Of(m.Network.Precision())
	dtype, size := dtypes[arithmetic], arithmetic.Bytes()
	if arithmetic == arith.Float64 {
		warnings = append(warnings, "the weights are float64: "+
			"call .double() on the Sequential before loading them, or PyTorch rounds them to float32")
	}
	header, layers, sources, total := map[string]any{}, m.Network.Layers(), m.Network.Inputs(), 0
	var modules []module
	for l, layer := range layers {
		n := len(layer.Neurons)
		if float64(total)+float64(n)*float64(sources+1)*float64(size) > model.MaxFileSize {
			return nil, nil, fmt.Errorf("safetensors stores weights densely, which would pass the limit of %d MiB; "+
				"save to .json, which is sparse", model.MaxFileSize>>20)
		}
		biases := total + n*sources*size
		header[fmt.Sprint(2*l, ".weight")] = entry{dtype, []int{n, sources}, [2]int{total, biases}}
		total = biases + n*size
		header[fmt.Sprint(2*l, ".bias")] = entry{dtype, []int{n}, [2]int{biases, total}}
		activation, err := moduleOf(sigma.Func(layer.Activation))
		if err != nil {
			return nil, nil, err
		}
		modules, sources = append(modules, newModule("Linear", float64(sources), float64(n)), activation), n
	}
	if header["__metadata__"], err = metadata(m, modules[:len(modules)-1]); err != nil {
		return nil, nil, err
	}
	text, err := json.Marshal(header)
	if err != nil {
		return nil, nil, err
	}
	text = append(text, strings.Repeat(" ", -len(text)&7)...) // aligns the numbers
	data = append(binary.LittleEndian.AppendUint64(nil, uint64(len(text))), text...)
	return appendWeights(slices.Grow(data, total), m.Network), warnings, nil
}

func metadata(m *model.Model, modules []module) (map[string]string, error) {
	lines := append(claim.Problem(m), claim.Running(m, func(o int) string { return fmt.Sprint("output ", o) })...)
	fields := map[string]string{"format": "pt", "precision": m.Network.Precision().String(), "description": strings.Join(lines, "\n")}
	for key, value := range map[string]any{"modules": modules, "inputs": m.Inputs, "outputs": m.Outputs} {
		text, err := json.Marshal(value)
		if err != nil {
			return nil, err
		}
		fields[key] = string(text)
	}
	return fields, nil
}

func appendWeights(data []byte, net *network.Network) []byte {
	put := func(x float64) { data = arith.Of(net.Precision()).Append(data, x) }
	row := make([]float64, net.Inputs())
	for _, layer := range net.Layers() {
		for _, neuron := range layer.Neurons {
			clear(row)
			for _, w := range neuron.Weights {
				row[w.From] = w.Value
			}
			for _, x := range row {
				put(x)
			}
		}
		for _, neuron := range layer.Neurons {
			put(neuron.Bias)
		}
		row = make([]float64, len(layer.Neurons))
	}
	return data
}
