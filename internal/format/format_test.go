package format

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sample returns a 2-3-3-1 model with every field set. Its claims are not true.
func sample(name string, precision network.Precision) *model.Model {
	random := rand.New(rand.NewPCG(1, 2))
	layers := make([]network.Layer, 3)
	sources := 2
	for l, width := range []int{3, 3, 1} {
		for range width {
			n := network.Neuron{Bias: random.NormFloat64()}
			for _, from := range random.Perm(sources)[:2] {
				n.Weights = append(n.Weights, network.Weight{From: from, Value: random.NormFloat64()})
			}
			layers[l].Neurons = append(layers[l].Neurons, n)
		}
		if sources = width; l < 2 {
			layers[l].Activation = must(activation.Parse(name))
		}
	}
	return &model.Model{
		Network: must(network.New(2, precision, layers)), Inputs: []string{"x", "θ"}, Outputs: []string{"a \"b\"\n<c>"},
		Method: "fit", Formula: "x*\nθ", Box: "x=-1:1,θ=0.1:pi",
		Certificate: &model.Certificate{Side: spec.Under, Outputs: []model.Claim{{Eps: spec.Absolute(0.1), Bound: 1.0 / 30, RunBound: math.Inf(1), Attained: 1e-300, At: []float64{-1, 0.3}}}},
		Witness:     &witness.Witness{Terms: []witness.Term{{Op: "sum", Args: []int{0}, Weights: []float64{0.1}}}},
		Fitted:      &model.Fitted{Task: model.Regression, Target: "y", Columns: []model.Column{{Name: "x", Hi: 0.1}, {Name: "θ"}}},
	}
}

func describe(n *network.Network) string { return fmt.Sprint(n.Inputs(), n.Precision(), n.Layers()) }

func roundTrip(t *testing.T, m *model.Model, extension string) *model.Model {
	t.Helper()
	k := must(kindOf(extension, true))
	data, _, err := k.encode(job{ctx: t.Context(), model: m})
	if err != nil {
		t.Fatal(err)
	}
	back, err := k.decode(data, "")
	if err != nil {
		t.Fatal(err)
	}
	return back
}

func TestEveryActivationRoundTripsExactly(t *testing.T) {
	names := append(sigma.Names(), "identity", "leaky-relu:0.3", "repu:5", "elu:0.1", "isru:3", "isrlu:0.2", "soft-clipping:1",
		"pwl:-1:0,0:0,6:6,7:6", "pwl:-1:0.3,0:0,1:2,3:1")
	for _, name := range names {
		for _, precision := range []network.Precision{network.Float64, network.Float32} {
			for _, extension := range []string{".json", ".onnx"} {
				t.Run(fmt.Sprint(name, " ", precision, extension), func(t *testing.T) {
					m := sample(name, precision)
					back := roundTrip(t, m, extension)
					if describe(back.Network) != describe(m.Network) {
						t.Errorf("the network became\n%s\nfrom\n%s", describe(back.Network), describe(m.Network))
					}
					if back.Network = m.Network; !reflect.DeepEqual(back, m) {
						t.Errorf("the model became\n%+v\nfrom\n%+v", back, m)
					}
				})
			}
		}
	}
}

func TestOnlyJSONKeepsSlack(t *testing.T) {
	m := sample("relu", network.Float32)
	m.Fitted, m.Slack = nil, []model.Slack{{Relative: 1e-7, Roundings: 1}, {Uncovered: true}, {}}
	if back := roundTrip(t, m, ".json"); !slices.Equal(back.Slack, m.Slack) {
		t.Errorf("the slack became %v", back.Slack)
	}
	path := filepath.Join(t.TempDir(), "net.onnx")
	if warnings := must(save(path, m)); len(warnings) != 1 || must(Load(path)).Slack != nil {
		t.Errorf("warnings %q, slack %v", warnings, must(Load(path)).Slack)
	}
}

func TestNNetComputesTheSameOnTheBoxAndClampsOutside(t *testing.T) {
	m := sample("relu", network.Float64)
	back := roundTrip(t, m, ".nnet")
	if back.Formula != m.Formula || back.Box != m.Box || !slices.Equal(back.Outputs, m.Outputs) || back.Certificate != nil {
		t.Errorf("the model became %+v", back)
	}
	want, got := make([]float64, 3), make([]float64, 3)
	if err := m.Network.Eval(want, []float64{0.3, 2, -1, 0.1, 1, 0.1}); err != nil {
		t.Fatal(err)
	}
	if err := back.Network.Eval(got, []float64{0.3, 2, -1, 0.1, 5, -7}); err != nil {
		t.Fatal(err)
	}
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 1e-14 }) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, extension := range []string{".json", ".onnx", ".nnet"} {
		k := must(kindOf(extension, true))
		data, _, _ := k.encode(job{ctx: t.Context(), model: sample("relu", network.Float32)})
		for size := range len(bytes.TrimRight(data, "\n")) {
			if _, err := k.decode(data[:size], ""); err == nil {
				t.Errorf("%s: the first %d of %d bytes load", extension, size, len(data))
			}
		}
	}
}

func TestTextAsEditorsSaveIt(t *testing.T) {
	for _, extension := range []string{".json", ".nnet"} {
		k := must(kindOf(extension, true))
		data, _, _ := k.encode(job{ctx: t.Context(), model: sample("relu", network.Float64)})
		want := must(k.decode(data, ""))
		for name, variant := range map[string][]byte{
			"CRLF":   bytes.ReplaceAll(data, []byte("\n"), []byte("\r\n")),
			"CR":     bytes.ReplaceAll(data, []byte("\n"), []byte("\r")),
			"BOM":    append([]byte("\uFEFF"), data...),
			"UTF-16": must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().Bytes(data)),
		} {
			path := filepath.Join(t.TempDir(), "net"+extension)
			if err := os.WriteFile(path, variant, 0o666); err != nil {
				t.Fatal(err)
			}
			if got, err := Load(path); err != nil || describe(got.Network) != describe(want.Network) || got.Box != want.Box {
				t.Errorf("%s with %s: %v", extension, name, err)
			}
		}
	}
}

func TestDamagedJSONNamesItsCause(t *testing.T) {
	const good = `{"format": "epsnet", "version": 1, "inputs": ["x"], "precision": "float64",
		"layers": [{"activation": "identity", "neurons": [{"from": [0], "weights": [2], "bias": 1}]}]}`
	k := must(kindOf(".json", true))
	must(k.decode([]byte(good), ""))
	for _, c := range [][3]string{
		{`"epsnet"`, `"keras"`, "not an epsnet network"},
		{`"version": 1`, `"version": 99, "new": 0`, "update epsnet"},
		{`"bias"`, `"bais"`, `unknown field "bais"`},
		{`"bias": 1`, `"bias": 1, "Bias": 0`, `"Bias" is given twice, or`},
		{`"bias": 1`, `"bias": 1, "bias": 0`, "given twice"},
		{`[2]`, `[null]`, "null stands where a finite number is due"},
		{`[2]`, `[NaN]`, "line 2"},
		{`[2]`, `[1e999]`, "finite number"},
		{`[2]`, `[2, 3]`, "2 weights for 1 sources"},
		{`[0]`, `[1]`, "reads source 1"},
		{`["x"]`, `["x", "x"]`, `two inputs are named "x"`},
		{`["x"]`, `[" "]`, "input 1 has no name"},
		{`["x"]`, `"x"`, `"inputs" cannot hold a string`},
		{`["x"]`, `["x"], "outputs": ["a", "b"]`, "2 output names"},
		{`["x"]`, `["x"], "certificate": {}`, "no formula"},
		{`["x"]`, `["x"], "formula": "x", "box": "x=0:1", "certificate": {"outputs": [{"bound": -1}]}`, "negative"},
		{`["x"]`, `["x"], "formula": "x", "box": "x=0:1", "certificate": {"side": "up", "outputs": [{}]}`, "side"},
		{`]}]}`, `]}]} {}`, "more text follows"},
	} {
		if _, err := k.decode([]byte(strings.Replace(good, c[0], c[1], 1)), ""); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want %s", c[1], err, c[2])
		}
	}
}

func TestSaveReplacesAFileOnlyWhenItSucceeds(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "net.NNET")
	must(save(path, sample("relu", network.Float64)))
	before := must(os.ReadFile(path))
	if _, err := save(path, sample("tanh", network.Float64)); err == nil || !strings.Contains(err.Error(), "only ReLU") {
		t.Errorf("got %v", err)
	}
	if err := CheckPath(path); err != nil || !bytes.Equal(must(os.ReadFile(path)), before) || len(must(os.ReadDir(folder))) != 1 {
		t.Errorf("the folder was changed: %v", err)
	}
	for _, bad := range []string{"net.txt", "net", "absent/net.json", "absent/../net.json", "net.NNET/net.json"} {
		if CheckPath(folder+"/"+bad) == nil {
			t.Errorf("%s is accepted", bad)
		}
	}
}

func TestWarningForOperatorsWithoutFloat64(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.onnx")
	for _, name := range []string{"gelu", "arctan"} {
		double, single := sample(name, network.Float64), sample(name, network.Float32)
		double.Fitted, single.Fitted = nil, nil
		if warnings := must(save(path, double)); len(warnings) != 1 || !strings.Contains(warnings[0], "Options.Precision float32") {
			t.Errorf("%s: %q", name, warnings)
		}
		if warnings := must(save(path, single)); warnings != nil {
			t.Errorf("%s in float32: %q", name, warnings)
		}
	}
}

func TestDenseFormatsRefuseAHugeSparseNetwork(t *testing.T) {
	wide := network.Layer{Neurons: make([]network.Neuron, 20000), Activation: activation.ReLU()}
	m := &model.Model{Network: must(network.New(1, network.Float64, []network.Layer{wide, wide, {Neurons: make([]network.Neuron, 1)}}))}
	for _, name := range []string{"net.onnx", "net.nnet"} {
		if _, err := save(filepath.Join(t.TempDir(), name), m); err == nil || !strings.Contains(err.Error(), "save to .json") {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// fuzz demands that a reader never panics, and that whatever it accepts can be saved and read back.
func fuzz(f *testing.F, extension string, activations ...string) {
	k := must(kindOf(extension, true))
	for _, name := range activations {
		m := sample(name, network.Float32)
		for _, m := range []*model.Model{m, {Network: m.Network}} {
			data, _, _ := k.encode(job{ctx: f.Context(), model: m.Named()})
			f.Add(data)
		}
	}
	for _, path := range append(must(filepath.Glob("testdata/*"+extension)), "../../testdata/version1/plain"+extension) {
		f.Add(must(os.ReadFile(path)))
	}
	folder := f.TempDir()
	f.Fuzz(func(t *testing.T, data []byte) {
		if m, err := k.decode(data, folder); err == nil && describe(roundTrip(t, m.Named(), ".json").Network) != describe(m.Network) {
			t.Error("the network changed when it was saved")
		}
	})
}

func FuzzJSON(f *testing.F) { fuzz(f, ".json", "relu", "pwl:-1:0,0:0,1:2") }
func FuzzONNX(f *testing.F) { fuzz(f, ".onnx", "relu", "gelu", "elu", "sqnl") }
func FuzzNNet(f *testing.F) { fuzz(f, ".nnet", "relu") }
