package epsnet

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/witness"
)

// releasedModels loads the samples of every released format version, by path.
func releasedModels(t *testing.T) map[string]*model.Model {
	paths, err := filepath.Glob("testdata/version*/*.*")
	if err != nil {
		t.Fatal(err)
	}
	models := map[string]*model.Model{}
	for _, path := range paths {
		if filepath.Ext(path) == ".md" {
			continue
		}
		if models[path], err = format.Load(path); err != nil {
			t.Fatal(err)
		}
	}
	return models
}

func TestReleasedFilesAreProvedByTheSameRoute(t *testing.T) {
	methods := []string{"structural", "fit", "holder", "gadget"}
	steps := []witness.Kind{witness.Neurons, witness.Search, witness.Algebra, witness.Identity, witness.Product, witness.Range}
	for path, m := range releasedModels(t) {
		if m.Formula == "" {
			continue
		}
		route := check.BySearch
		if m.Witness != nil {
			route = check.ByWitness
			for _, step := range m.Witness.Steps {
				steps = slices.DeleteFunc(steps, func(kind witness.Kind) bool { return kind == step.Kind })
			}
		}
		methods = slices.DeleteFunc(methods, func(method string) bool { return method == m.Method })
		report, err := verify.Model(t.Context(), m, verify.Request{})
		if err != nil || report.Verdict != check.Proved || report.Route != route {
			t.Errorf("%s: %v by %s (%s, %v), want proved by %s", path, report.Verdict, report.Route, report.Reason, err, route)
		}
	}
	if len(methods) > 0 || len(steps) > 0 {
		t.Errorf("no sample has the methods %v or the steps %v", methods, steps)
	}
}

// The values are those that the release printed.
func TestReleasedEstimatorsPredictAsTheyDid(t *testing.T) {
	point := []float64{0.2, 0.3, 0, 0, 1} // a, b, and the category "red"
	for path, m := range releasedModels(t) {
		task := model.Task(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)))
		if task != model.Regression && task != model.Classification {
			continue
		}
		value := make([]float64, 1)
		if err := m.Network.Eval(value, point); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		switch f := m.Fitted; {
		case f == nil || f.Task != task || f.Target != "y" || !slices.Equal(f.Columns[2].Categories, []string{"blue", "green", "red"}):
			t.Errorf("%s: its record of the table is %+v", path, f)
		case task == model.Regression && (math.Abs(value[0]-1.8787742867) > 1e-9 || math.Abs(f.Interval.HalfWidth-0.1156194879) > 1e-9):
			t.Errorf("%s predicts %v ± %v", path, value[0], f.Interval.HalfWidth)
		case task == model.Classification && (value[0] > 0 || f.Labels[0] != "no"):
			t.Errorf("%s scores %v, for the labels %v", path, value[0], f.Labels)
		}
	}
}

func verifyReleased(t *testing.T, name string, change func(*model.Model)) verify.Report {
	t.Helper()
	m, err := format.Load("testdata/version1/" + name)
	if err != nil {
		t.Fatal(err)
	}
	change(m)
	report, err := verify.Model(t.Context(), m, verify.Request{})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

// The errors are those measured in PyTorch and onnxruntime.
func TestARunBoundThatARuntimeExceedsIsNotProved(t *testing.T) {
	for name, measured := range map[string]float64{"withdrawn/gelu.json": 1.15e-6, "withdrawn/pwl.onnx": 1.9e-7} {
		report := verifyReleased(t, name, func(*model.Model) {})
		if report.Verdict != check.Undecided || report.Outputs[0].RunBound < measured || !strings.Contains(report.Reason, "compile it again") {
			t.Errorf("%s: %+v", name, report)
		}
	}
}

func TestVersion1RunBoundsAreDerivedAgain(t *testing.T) {
	const stated, eps = 2.329e-5, 3e-5
	report := verifyReleased(t, "tanh-floor.json", func(*model.Model) {})
	if report.Verdict != check.Proved || !report.Ideal || report.Outputs[0].RunBound < eps || len(report.Warnings) != 1 {
		t.Errorf("a run bound that now passes eps: %+v", report)
	}
	for name, change := range map[string]func(*model.Model){
		"a run bound that was never true": func(m *model.Model) { m.Certificate.Outputs[0].RunBound = stated / 2 },
		"the old run bound in a new file": func(m *model.Model) { m.Certificate.Version1 = false },
	} {
		if report := verifyReleased(t, "tanh-floor.json", change); report.Verdict == check.Proved {
			t.Errorf("%s is proved", name)
		}
	}
}

func TestExportBringsAReleasedClaimUpToDate(t *testing.T) {
	for _, name := range []string{"tanh-floor.json", "gelu-float32.onnx", "fit-tanh.onnx", "product.json"} {
		m, err := Load("testdata/version1/" + name)
		if err != nil {
			t.Fatal(err)
		}
		path := filepath.Join(t.TempDir(), name)
		if err := m.Save(path); err != nil {
			t.Fatal(err)
		}
		saved, err := format.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		report, err := verify.Model(t.Context(), saved, verify.Request{})
		if err != nil || report.Verdict != check.Proved || saved.Certificate.Version1 || len(report.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", name, report, err)
		}
	}
}
