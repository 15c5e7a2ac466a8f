package format_test

import (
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
