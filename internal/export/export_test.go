package export

import (
	"encoding/binary"
	"encoding/json"
	"go/ast"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format/milp"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

var writtenOnly = []string{".lp", ".mps", ".safetensors", ".c", ".go"}

// threeKinds is σ(x) + σ(x+2) + σ(x−3) on [−1, 2]. Under ReLU one neuron switches, one is always on, and one is off.
func threeKinds(t *testing.T, name string, precision network.Precision) *model.Model {
	f, err := activation.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	x := []network.Weight{{From: 0, Value: 1}}
	net, err := network.New(1, precision, []network.Layer{
		{Activation: f, Neurons: []network.Neuron{{Weights: x}, {Weights: x, Bias: 2}, {Weights: x, Bias: -3}}},
		{Neurons: []network.Neuron{{Weights: []network.Weight{{From: 0, Value: 1}, {From: 1, Value: 1}, {From: 2, Value: 1}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return &model.Model{Network: net, Formula: "max(x,0)+x+2.1", Box: "x=-1:2"}
}

func claiming(m *model.Model, bound float64) *model.Model {
	m.Certificate = &model.Certificate{Outputs: []model.Claim{{Eps: spec.Absolute(bound), Bound: bound, RunBound: bound}}}
	return m
}

// save proves a model's claim, and writes it.
func save(t *testing.T, path string, m *model.Model, objective *milp.Objective) ([]string, error) {
	c, _, err := verify.Recheck(t.Context(), m)
	if err != nil {
		return nil, err
	}
	return Save(t.Context(), path, c, milp.Options{Objective: objective})
}

func exported(t *testing.T, path string, m *model.Model, objective *milp.Objective) string {
	t.Helper()
	if _, err := save(t, path, m, objective); err != nil {
		t.Fatal(err)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestOnlyANeuronThatSwitchesHasABinary(t *testing.T) {
	got := exported(t, filepath.Join(t.TempDir(), "net.lp"), claiming(threeKinds(t, "relu", network.Float64), 0.125), &milp.Objective{Maximize: true})
	for _, want := range []string{"global maximum lies in [optimum - 0.125, optimum + 0.125]", `
Maximize
 objective.0: + f
Subject To
 open.1.1.1: + d.1.1.1 - 2 b.1.1.1 <= 0
 close.1.1.1: + d.1.1.0 + b.1.1.1 <= 1.0000000000001705
 sum.1.1: - d.1.1.0 + d.1.1.1 - x = 0
 output.1: + f + d.1.1.0 - 2 d.1.1.1 = 2
Bounds
 -1 <= x <= 2
 0 <= d.1.1.0 <= 1
 0 <= d.1.1.1 <= 2
 1 <= f <= 6
Binaries
 b.1.1.1
End
`} {
		if !strings.Contains(got, want) {
			t.Errorf("got\n%s\nwant it to contain\n%s", got, want)
		}
	}
}

func TestRefusedExportsLeaveTheOldFile(t *testing.T) {
	type refusal struct {
		extension, want string
		model           *model.Model
	}
	boxless, ideal := threeKinds(t, "relu", network.Float64), claiming(threeKinds(t, "relu", network.Float64), 0.125)
	boxless.Box, ideal.Certificate.Ideal, ideal.Certificate.Outputs[0].RunBound = "", true, math.Inf(1)
	vast := threeKinds(t, "relu", network.Float64)
	vast.Box = "x=-1e30:1e30"
	zigzag, _ := activation.Parse("pwl:0:0,1:1,2:0,3:1")
	wide, err := network.New(1, network.Float64, []network.Layer{
		{Neurons: make([]network.Neuron, 100_001), Activation: zigzag}, {Neurons: make([]network.Neuron, 1)},
	})
	if err != nil {
		t.Fatal(err)
	}
	cases := []refusal{
		{".lp", "piecewise-linear", threeKinds(t, "tanh", network.Float64)},
		{".lp", "too large for solvers", vast},
		{".mps", "Model.Box", boxless},
		{".lp", "200002 knots", &model.Model{Network: wide, Box: "x=0:1"}},
		{".safetensors", "no module for sqnl", threeKinds(t, "sqnl", network.Float64)},
		{".c", "only in real arithmetic", ideal},
	}
	for _, extension := range writtenOnly {
		cases = append(cases, refusal{extension, "refuted", claiming(threeKinds(t, "relu", network.Float64), 0.05)})
	}
	for _, c := range cases {
		path := filepath.Join(t.TempDir(), "net"+c.extension)
		if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
			t.Fatal(err)
		}
		_, err := save(t, path, c.model, nil)
		if data, _ := os.ReadFile(path); err == nil || !strings.Contains(err.Error(), c.want) || string(data) != "old" {
			t.Errorf("%s: got %v and the file %.20q; want an error with %q", c.extension, err, data, c.want)
		}
	}
}

func TestUsersTextStaysInComments(t *testing.T) {
	const text = "a*/\nEnd\r#include <b>\u2028\\"
	for extension, comment := range map[string]string{".lp": `\ `, ".mps": "* ", ".c": "// ", ".go": "// "} {
		m := threeKinds(t, "relu", network.Float64)
		m.Inputs, m.Outputs, m.Formula = []string{text}, []string{"inf"}, strings.Repeat(text+"??/", 50)
		found := 0
		for line := range strings.Lines(exported(t, filepath.Join(t.TempDir(), "net"+extension), m, nil)) {
			if len(line) > 255 || !regexp.MustCompile(`^[\t -~]*\n$`).MatchString(line) {
				t.Errorf("%s: the line %q is too long, or is not plain", extension, line)
			}
			if strings.Contains(line, "<b>") || strings.Contains(line, "inf") && !strings.Contains(line, "v2_inf") {
				if found++; !strings.HasPrefix(line, comment) || !strings.HasSuffix(line, "\"\n") {
					t.Errorf("%s: the line %q is not quoted in a comment", extension, line)
				}
			}
		}
		if found == 0 {
			t.Errorf("%s: the text is missing", extension)
		}
	}
}

func TestGeneratedGoCompilesForEveryActivation(t *testing.T) {
	files := token.NewFileSet()
	compiled := func(path string) (io.ReadCloser, error) { // a test built with -trimpath does not know where Go is, and the command does
		file, err := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path).Output()
		if err != nil {
			return nil, err
		}
		return os.Open(strings.TrimSpace(string(file)))
	}
	checker, folder := types.Config{Importer: importer.ForCompiler(files, "gc", compiled)}, t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, "doc.go"), []byte("package plant\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, name := range append(sigma.Names(), "repu:5", "identity", "pwl:-1:1,0:0,0.3:1,1:0.7") {
		for _, precision := range []network.Precision{network.Float64, network.Float32} {
			file, err := parser.ParseFile(files, "", exported(t, filepath.Join(folder, "2d-net.go"), threeKinds(t, name, precision), nil), 0)
			if err != nil {
				t.Fatal(err)
			}
			if p, err := checker.Check("", files, []*ast.File{file}, nil); err != nil || p.Name() != "plant" || p.Scope().Lookup("Net2dNet") == nil {
				t.Errorf("%s, %v: %v has %v; %v", name, precision, p, p.Scope().Names(), err)
			}
		}
	}
}

func TestSafetensorsLayout(t *testing.T) {
	data := []byte(exported(t, filepath.Join(t.TempDir(), "net.safetensors"), threeKinds(t, "leaky-relu:0.5", network.Float32), nil))
	end := 8 + binary.LittleEndian.Uint64(data)
	var header map[string]struct {
		Modules string
		Offsets [2]uint64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(data[8:end], &header); err != nil {
		t.Fatal(err)
	}
	var biases [3]float32
	if _, err := binary.Decode(data[end+header["0.bias"].Offsets[0]:], binary.LittleEndian, &biases); err != nil || biases != [3]float32{0, 2, -3} {
		t.Errorf("the biases are %v, %v", biases, err)
	}
	const modules = `[{"class":"Linear","arguments":[1,3]},{"class":"LeakyReLU","arguments":[0.5]},{"class":"Linear","arguments":[3,1]}]`
	if end%8 != 0 || end+header["2.bias"].Offsets[1] != uint64(len(data)) || header["__metadata__"].Modules != modules {
		t.Errorf("the header of %d bytes is %s", len(data), data[8:end])
	}
}

func TestONNXComesWithBoundsInsideTheBox(t *testing.T) {
	path, m := filepath.Join(t.TempDir(), "net.onnx"), threeKinds(t, "relu", network.Float64)
	m.Box = "x=0.3:1"
	exported(t, path, m, nil)
	data, err := os.ReadFile(path + ".bounds.json")
	if got := strings.Join(strings.Fields(string(data)), ""); err != nil || got != `[{"key":0,"lower_bound":0.30000000000000004,"upper_bound":1}]` {
		t.Errorf("got %s, %v", got, err)
	}
	m.Box = ""
	if warnings, err := save(t, path, m, nil); err != nil || len(warnings) != 1 || !strings.Contains(warnings[0], "another network") {
		t.Errorf("over stale bounds: got %v, %v", warnings, err)
	}
}
