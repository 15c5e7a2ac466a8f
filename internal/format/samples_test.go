package format_test

import (
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/format"
)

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
