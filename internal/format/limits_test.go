package format

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// ofWidths returns a network with no weights, from its inputs to its outputs.
func ofWidths(hidden string, widths ...int) *model.Model {
	layers := make([]network.Layer, len(widths)-1)
	for l := range layers {
		if layers[l].Neurons = make([]network.Neuron, widths[l+1]); l < len(layers)-1 {
			layers[l].Activation = must(activation.Parse(hidden))
		}
	}
	return (&model.Model{Network: must(network.New(widths[0], network.Float64, layers))}).Named()
}

func demand(t *testing.T, what string, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("%s: got %v, want %s", what, err, want)
	}
}

func TestEveryFormatHoldsANetworkToTheSameLimits(t *testing.T) {
	for want, m := range map[string]*model.Model{
		"10000 inputs":  ofWidths("relu", 10_001, 1),
		"10000 outputs": ofWidths("relu", 1, 10_001),
		"10000 layers":  ofWidths("relu", slices.Repeat([]int{1}, model.MaxLayers+2)...),
	} {
		for _, extension := range Extensions(false) {
			_, err := save(filepath.Join(t.TempDir(), "net"+extension), m)
			demand(t, "saving "+extension, err, want)
		}
		for _, extension := range Extensions(true) {
			path := filepath.Join(t.TempDir(), "net"+extension)
			data, _, err := must(kindOf(path, true)).encode(job{ctx: t.Context(), model: m})
			if err != nil || os.WriteFile(path, data, 0o666) != nil {
				t.Fatal("the file cannot be made:", err)
			}
			_, err = Load(path)
			demand(t, "loading "+extension, err, want)
		}
	}
}

func TestANetworkAtTheLimitsIsReadBack(t *testing.T) {
	for _, m := range []*model.Model{ofWidths("relu", 10_000, 1, 10_000), ofWidths("relu", slices.Repeat([]int{1}, model.MaxLayers+1)...)} {
		for _, extension := range []string{".json", ".onnx"} {
			path := filepath.Join(t.TempDir(), "net"+extension)
			must(save(path, m))
			if got, want := model.ExtentOf(must(Load(path)).Network), model.ExtentOf(m.Network); got != want {
				t.Errorf("%s: got %+v, want %+v", extension, got, want)
			}
		}
	}
}

func TestJSONIsMeasuredBeforeItIsDecoded(t *testing.T) {
	// None of these is whole, so only the measuring can name a limit.
	for _, c := range []struct {
		start, item string
		count       int
		want        string
	}{
		{`{"format": "epsnet", "layers": [{"neurons": [`, "{},", model.MaxNeurons + 1, "1000000 neurons"},
		{`{"format": "epsnet", "layers": [{"neurons": [{"from": [`, "0,", 2*model.MaxWeights + 2, "5000000 non-zero weights"},
		{`{"format": "epsnet", "witness": {"steps": [`, "0,", 1_000_000, "1000000 steps"},
		{`{"format": "epsnet", "witness": {"steps": [{"grid": [`, "[],", 5_000_000, "5000000 values"},
		{`{"format": "epsnet", "formula": "`, "x", 8<<20 + 1, "longer than 8 MiB"},
		{`{"rows": [`, "0,", 1_000_001, "not an epsnet network"},
	} {
		_, err := must(kindOf(".json", true)).decode([]byte(c.start+strings.Repeat(c.item, c.count)), "")
		demand(t, c.start, err, c.want)
	}
}

func TestNoFileIsWrittenThatCouldNotBeRead(t *testing.T) {
	longWitness := ofWidths("relu", 1, 1)
	longWitness.Witness = &witness.Witness{Steps: []witness.Step{{Over: make([]int, 5_000_000)}}}
	for _, c := range []struct {
		name  string
		model *model.Model
		want  string
	}{
		{"net.json", longWitness, "5000000 values"},
		{"net.onnx", ofWidths("soft-clipping", slices.Repeat([]int{1}, model.MaxLayers)...), "more than 100000 nodes"},
	} {
		_, err := save(filepath.Join(t.TempDir(), c.name), c.model)
		demand(t, c.name, err, c.want)
	}
}

func TestAHugeFileIsNotRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.onnx")
	if os.WriteFile(path, nil, 0o666) != nil || os.Truncate(path, model.MaxFileSize+1) != nil {
		t.Fatal("the file cannot be made")
	}
	_, err := Load(path)
	demand(t, path, err, "257 MiB, and the limit is 256 MiB")
}
