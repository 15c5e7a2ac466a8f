package format_test

import (
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/format"
	"github.com/epsnet/epsnet/internal/proof"
	"github.com/epsnet/epsnet/internal/verify"
)

// The samples are never made again: they stand for the files that users have kept.
func TestFilesOfVersion1AreStillProved(t *testing.T) {
	for extension, route := range map[string]string{".json": proof.ByWitness, ".onnx": proof.ByWitness, ".nnet": proof.BySearch} {
		m, err := format.Load("testdata/version1" + extension)
		if err != nil {
			t.Fatal(err)
		}
		r, err := verify.Model(t.Context(), m, verify.Request{})
		if err != nil || r.Verdict != proof.Proved || r.Route != route || r.Outputs[0].Bound > 0.055 {
			t.Errorf("%s: %+v, %v", extension, r, err)
		}
	}
}

// The file is from PyTorch's TorchScript exporter, with fifteen kinds of module. The values are onnxruntime's.
func TestAFileFromPyTorch(t *testing.T) {
	m, err := format.Load("testdata/pytorch.onnx")
	if err != nil {
		t.Fatal(err)
	}
	want := []float64{0.3502039, 0.1974364, -0.83417714, 0.38007146, 0.35020053, 0.19743934, -0.8341742, 0.3800708}
	got := make([]float64, len(want))
	err = m.Network.Eval(got, []float64{0.5, -2, 40, -90})
	if err != nil || !slices.EqualFunc(got, want, func(a, b float64) bool { return math.Abs(a-b) < 3e-7 }) {
		t.Errorf("got %v, %v, want %v", got, err, want)
	}
}
