package check

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// The network is 1000·x + σ(x), in which the first term skips the activation.
func TestAValueThatSkipsAnActivationKeepsItsRangeAndItsNoise(t *testing.T) {
	for name, least := range map[string]float64{"relu": -2000, "tanh": -2000 + math.Tanh(-2)} {
		hidden := dense(name, row{0, 1}, row{0, 1000})
		hidden.Skips = 1
		s := subjectOf(t, "0", "x=-2:-1", network.Float32, hidden, dense("identity", row{0, 1, 1}))
		found := check(t, s, Goal{Extremes: true}).Outputs[0]
		if !found.Error.Contains(least) || found.Error.Lo < least-11 || math.Abs(found.Least.Value-least) > 1e-9 || found.Least.At[0] != -2 {
			t.Errorf("%s: the least value is %v, but got %+v", name, least, found)
		}
		in, _ := newInstance(s)
		if noise := newAffine(in, nil).noiseOn(in.outer, []float64{1e-3})[0]; noise < 1 {
			t.Errorf("%s: an input that is off by 0.001 moves the output by only %v", name, noise)
		}
		ranges, _ := spec.ParseRanges("-1500:")
		result, err := Check(t.Context(), s, Goal{Extremes: true, Requirements: []spec.Requirement{{Range: ranges[0]}}})
		if err != nil || result.Verdict != Refuted {
			t.Errorf("%s: a range that ends at −1500 is %v", name, result.Verdict)
		}
		if clamped := in.clampedRanges(false)[0]; !clamped.Contains(least) {
			t.Errorf("%s: the output is said to be clamped to %v", name, clamped)
		}
	}
}
