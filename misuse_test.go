package epsnet_test

import (
	"context"
	"errors"
	"math"
	"math/big"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet"
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/construct"
	"github.com/epsnet/epsnet/estimate"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func product(t *testing.T) *epsnet.Model {
	return must(epsnet.Compile(t.Context(), "x*y", "x=0:1,y=0:1", epsnet.Options{Eps: 1e-2, Method: "structural"}))
}

// dense returns an affine map whose weights are all 1.
func dense(inputs, outputs int) (*network.Network, error) {
	row := make([]network.Weight, inputs)
	for i := range row {
		row[i] = network.Weight{From: i, Value: 1}
	}
	return network.New(inputs, network.Float64, []network.Layer{{Neurons: slices.Repeat([]network.Neuron{{Weights: row}}, outputs)}})
}

func TestEveryContextMayBeNilOrCancelled(t *testing.T) {
	m, options, rows := product(t), epsnet.Options{Eps: 0.1, Alpha: 1}, []float64{1, -1, 1, -1, 1}
	zero := epsnet.Function{Inputs: 1, Radius: 1, Derivative: func([]float64, []int) float64 { return 0 }}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	for _, ctx := range []context.Context{nil, cancelled} {
		for name, err := range map[string]error{
			"Compile":         errorOf(epsnet.Compile(ctx, "x", "x=0:1", options)),
			"CompileFunction": errorOf(epsnet.CompileFunction(ctx, zero, options)),
			"Verify":          errorOf(epsnet.Verify(ctx, m, epsnet.VerifyOptions{})),
			"Export":          errorOf(m.Export(ctx, filepath.Join(t.TempDir(), "net.json"), epsnet.ExportOptions{})),
			"OneNeuron":       errorOf(construct.OneNeuron(ctx, "x", 0.1)),
			"NewCurvature":    errorOf(theory.NewCurvature(ctx, "x^2", "x=0:1")),
			"Regression":      errorOf(estimate.Regression(ctx, rows, rows, estimate.Options{})),
			"Multiclass":      errorOf(estimate.Multiclass(ctx, rows, rows, estimate.Options{})),
			"Classification":  errorOf(estimate.Classification(ctx, rows, rows, estimate.Options{})),
		} {
			if err == nil || ctx == nil && !strings.Contains(err.Error(), "context is nil") || ctx != nil && !errors.Is(err, context.Canceled) {
				t.Errorf("%s with the context %v: %v", name, ctx, err)
			}
		}
	}
}

func TestEmptyValuesAreErrors(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.json")
	for _, n := range []*network.Network{nil, {}} {
		for k, err := range []error{
			n.Eval(nil, nil), n.Eval32(nil, nil), errorOf(n.Pad(1, activation.ReLU(), 0)),
			errorOf(network.Concatenate(n, n)), errorOf(network.SparseConcatenate(n, n)), errorOf(network.Parallel(n)), errorOf(network.Sum(n)),
			errorOf(construct.FromReLU(n, activation.ReLU(), 1)), errorOf(theory.Pieces(n, "x=0:1")),
			(&epsnet.Model{Network: n}).Save(path), errorOf(epsnet.Verify(t.Context(), &epsnet.Model{Network: n}, epsnet.VerifyOptions{})),
			(*epsnet.Model)(nil).Save(path),
		} {
			if err == nil || !strings.Contains(err.Error(), "network") {
				t.Errorf("call %d: %v", k, err)
			}
		}
		if n.Size() != (network.Size{}) || n.Inputs()+n.Outputs()+len(n.Layers())+len(n.Support())+n.Widths()[0] != 0 || (network.Class{}).Contains(n) {
			t.Errorf("an empty network measures %+v", n.Size())
		}
	}
	for _, fit := range []*estimate.Fit{nil, {}} {
		if _, _, err := fit.Test([]float64{1}, []float64{1}); err == nil {
			t.Error("an empty fit was tested")
		}
	}
	if new(construct.Neuron).Eval(new(big.Rat)) != nil || construct.UniversalActivation(nil) != nil || (theory.Curvature{}).LeastNeurons(1, 1e-9) != 0 {
		t.Error("an empty value gave a result")
	}
}

func TestBadInputNamesItsCause(t *testing.T) {
	ctx, m, tanh := t.Context(), product(t), must(activation.Parse("tanh"))
	compile := func(o epsnet.Options) error { return errorOf(epsnet.Compile(ctx, "x^2", "x=0:1", o)) }
	export := func(name string, o epsnet.ExportOptions) error {
		return errorOf(m.Export(ctx, filepath.Join(t.TempDir(), name), o))
	}
	save := func(formula, box string) error {
		return (&epsnet.Model{Network: m.Network, Formula: formula, Box: box}).Save(filepath.Join(t.TempDir(), "net.json"))
	}
	rows := []float64{1, 2, 3, 4, 5}
	_, _, wrongWidth := (&estimate.Fit{Network: m.Network}).Test(rows, rows)
	for k, c := range []struct {
		want string
		err  error
	}{
		{"set Options.Eps", compile(epsnet.Options{})},
		{"tolerance is NaN", compile(epsnet.Options{Eps: math.NaN()})},
		{"tolerance is 0", compile(epsnet.Options{OutputEps: []float64{0}})},
		{"2 tolerances", compile(epsnet.Options{OutputEps: rows[:2]})},
		{"keep one", compile(epsnet.Options{Eps: 1, OutputEps: rows[:1]})},
		{"unknown side", compile(epsnet.Options{Eps: 1, Side: 3})},
		{"unknown precision", compile(epsnet.Options{Eps: 1, Precision: 9})},
		{"alpha is NaN", compile(epsnet.Options{Eps: 1, Alpha: math.NaN()})},
		{"VerifyOptions.Formula", errorOf(epsnet.Verify(ctx, &epsnet.Model{Network: m.Network}, epsnet.VerifyOptions{}))},
		{"keep one", export("net.lp", epsnet.ExportOptions{Minimize: "f", Maximize: "f"})},
		{"cannot hold an objective", export("net.onnx", epsnet.ExportOptions{Minimize: "f"})},
		{"no output", export("net.lp", epsnet.ExportOptions{Minimize: "g"})},
		{"box, column", save("", "junk")},
		{"number of inputs", save("x", "x=0:1")},
		{"number of outputs", save("x; y", m.Box)},
		{"give a multiple", m.Network.Eval(rows[:2], rows)},
		{"narrower", errorOf(network.New(math.MaxInt, network.Float64, m.Network.Layers()))},
		{"smaller or sparser", errorOf(dense(1e4, 1e4))},
		{"smaller or sparser", errorOf(network.Concatenate(must(dense(1, 1e4)), must(dense(1e4, 1))))},
		{"smaller or sparser", errorOf(network.Parallel(slices.Repeat([]*network.Network{must(dense(300, 300))}, 1e4)...))},
		{"too large", errorOf(m.Network.Pad(math.MaxInt, tanh, 1))},
		{"radius", errorOf(network.Identity(1, 1, tanh, 1e308, network.Float32))},
		{"give 1 to 100", errorOf(construct.Sqrt(math.MaxInt, construct.Options{}))},
		{"layers", errorOf(theory.MostPieces(slices.Repeat([]int{1}, 1e5), activation.ReLU()))},
		{"at most 2000", errorOf(estimate.Regression(ctx, make([]float64, 1e5), rows, estimate.Options{}))},
		{"give 2 for each row", wrongWidth},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("case %d: got %v, want %q", k, c.err, c.want)
		}
	}
	if r := must(theory.ClassificationRate(1, 5e-324, math.Inf(1), 10)); r.RiskExponent != 1 {
		t.Errorf("with a margin, the rate is %+v", r)
	}
}

func TestNoFalseClaimIsSaved(t *testing.T) {
	for name, change := range map[string]func(m *epsnet.Model){
		"network": func(m *epsnet.Model) { m.Network = must(dense(2, 1)) },
		"weights": func(m *epsnet.Model) {
			reflect.ValueOf(m.Network).Elem().Set(reflect.ValueOf(must(dense(2, 1))).Elem())
		},
		"formula":   func(m *epsnet.Model) { m.Formula = "x*y+1" },
		"box":       func(m *epsnet.Model) { m.Box = "x=0:9,y=0:9" },
		"order":     func(m *epsnet.Model) { slices.Reverse(m.Inputs) },
		"side":      func(m *epsnet.Model) { m.Certificate.Side = epsnet.Over },
		"tolerance": func(m *epsnet.Model) { m.Certificate.Outputs[0].Eps = 1e-4 },
		"share":     func(m *epsnet.Model) { m.Certificate.Outputs[0].Eps, m.Certificate.Outputs[0].Rel = 1e-4, 1e-4 },
		"sign":      func(m *epsnet.Model) { m.Certificate.Outputs[0].Rel = -0.5 },
		"bound":     func(m *epsnet.Model) { m.Certificate.Outputs[0].Bound = 1e-4 },
		"point":     func(m *epsnet.Model) { m.Certificate.Outputs[0].At[0] = 7 },
	} {
		m, folder := product(t), t.TempDir()
		change(m)
		for _, file := range []string{"net.json", "net.onnx", "net.c"} {
			if err := m.Save(filepath.Join(folder, file)); err == nil || len(must(os.ReadDir(folder))) > 0 {
				t.Errorf("%s was written with a changed %s (error %v)", file, name, err)
			}
		}
	}
}

func TestAChangedRelativeToleranceIsProvedBeforeItIsSaved(t *testing.T) {
	for rel, holds := range map[float64]bool{0.05: true, 0.1: true, 0.001: false, 0: false, math.NaN(): false, 1: false} {
		m := must(epsnet.Compile(t.Context(), "exp(x)", "x=0:3", epsnet.Options{Rel: 0.05, Method: "structural"}))
		m.Certificate.Outputs[0].Rel = rel
		path := filepath.Join(t.TempDir(), "net.json")
		if err := m.Save(path); (err == nil) != holds {
			t.Errorf("saving with a Rel of %v gives %v", rel, err)
		} else if holds && must(epsnet.Load(path)).Certificate.Outputs[0].Rel != rel {
			t.Errorf("the file does not state the Rel of %v", rel)
		}
	}
}

func TestAVerifiedModelDoesNotFollowItsSource(t *testing.T) {
	for name, change := range map[string]func(source, verified *epsnet.Model){
		"order": func(source, verified *epsnet.Model) {
			slices.Reverse(source.Inputs)
			verified.Inputs = source.Inputs
		},
		"point": func(source, verified *epsnet.Model) {
			source.Certificate.Outputs[0].At[0] = 7
			verified.Certificate = source.Certificate
		},
	} {
		source := product(t)
		verified := must(epsnet.Verify(t.Context(), source, epsnet.VerifyOptions{})).Model
		change(source, verified)
		if verified.Save(filepath.Join(t.TempDir(), "net.json")) == nil {
			t.Errorf("it was written with a changed %s", name)
		}
	}
}

func TestANetworkOverwrittenDuringItsProofIsNotSaved(t *testing.T) {
	m := must(epsnet.Compile(t.Context(), "x^2", "x=0:1", epsnet.Options{Eps: 1e-2, Method: "fit"}))
	overwrite := func(share float64) {
		if share == 1 {
			reflect.ValueOf(m.Network).Elem().Set(reflect.ValueOf(must(dense(1, 1))).Elem())
		}
	}
	report := must(epsnet.Verify(t.Context(), m, epsnet.VerifyOptions{Progress: overwrite}))
	if report.Model != nil && report.Model.Save(filepath.Join(t.TempDir(), "net.json")) == nil {
		t.Error("it was written")
	}
}

func TestALoadedClaimIsProvedBeforeItIsSaved(t *testing.T) {
	path := filepath.Join(t.TempDir(), "net.json")
	m := product(t)
	m.Box = "x=0:1.0,y=0:1" // a change that leaves the claim true
	if err := m.Save(path); err != nil {
		t.Fatal(err)
	}
	loaded := must(epsnet.Load(path))
	if eps := loaded.Certificate.Outputs[0].Eps; eps != 1e-2 || loaded.Save(path) != nil {
		t.Errorf("the tolerance is %v, or the model cannot be saved again", eps)
	}
	forged := strings.Replace(string(must(os.ReadFile(path))), `"x*y"`, `"x*y+1"`, 1)
	if err := os.WriteFile(path, []byte(forged), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := must(epsnet.Load(path)).Save(path); err == nil || !strings.Contains(err.Error(), "refuted") {
		t.Errorf("saving a forged claim gave %v", err)
	}
}
