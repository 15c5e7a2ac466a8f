package verify

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

func TestEachPartOfARelativeCertificateIsProved(t *testing.T) {
	relative := func(eps, rel float64) spec.Tolerance { return spec.Absolute(eps).Plus(spec.Absolute(rel)) }
	// The error is 1, which is a quarter of the formula's least value. A run adds up to 1e-6.
	net, err := network.New(1, network.Float32, []network.Layer{{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: 1}}, Bias: 1}}}})
	if err != nil {
		t.Fatal(err)
	}
	for name, c := range map[string]struct {
		claim model.Claim
		ideal bool
		want  check.Verdict
	}{
		"a true claim":            {model.Claim{Eps: relative(0, 0.26), Bound: 1.01, RunBound: 1.01}, false, check.Proved},
		"with an absolute part":   {model.Claim{Eps: relative(0.7, 0.1), Bound: 1.01, RunBound: 1.01}, false, check.Proved},
		"too small a share":       {model.Claim{Eps: relative(0, 0.24), Bound: 1.01, RunBound: 1.01}, false, check.Refuted},
		"a false bound":           {model.Claim{Eps: relative(0, 0.26), Bound: 0.99, RunBound: 1.01}, false, check.Refuted},
		"a false run bound":       {model.Claim{Eps: relative(0, 0.26), Bound: 1.01, RunBound: 0.99}, false, check.Undecided},
		"no room for a run":       {model.Claim{Eps: relative(0, 0.25+1e-9), Bound: 1.01, RunBound: 1.01}, false, check.Undecided},
		"in real arithmetic only": {model.Claim{Eps: relative(0, 0.25+1e-9), Bound: 1.01, RunBound: math.Inf(1)}, true, check.Proved},
	} {
		m := &model.Model{Network: net, Formula: "x", Box: "x=4:8", Certificate: &model.Certificate{Ideal: c.ideal, Outputs: []model.Claim{c.claim}}}
		if report, err := Model(t.Context(), m, Request{}); err != nil || report.Verdict != c.want {
			t.Errorf("%s: got %v (%s, %v), want %v", name, report.Verdict, report.Reason, err, c.want)
		}
		// Version 1 is rechecked by its absolute figures alone.
		m.Certificate.Version1 = true
		if _, err := Model(t.Context(), m, Request{}); err == nil {
			t.Errorf("%s: it passes as version 1", name)
		}
	}
}
