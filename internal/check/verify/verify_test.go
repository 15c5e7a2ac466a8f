package verify

import (
	"context"
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// chord is weight·relu(x) for x² on 0:1. With a weight of 1 it is never below, and errs by ¼ at x = ½.
func chord(t *testing.T, weight float64) *model.Model {
	layer := func(w float64, a activation.Activation) network.Layer {
		return network.Layer{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: w}}}}, Activation: a}
	}
	n, err := network.New(2, network.Float32, []network.Layer{layer(1, activation.ReLU()), layer(weight, activation.Activation{})})
	if err != nil {
		t.Fatal(err)
	}
	claim := model.Claim{Eps: spec.Absolute(0.3), Bound: 0.26, RunBound: 0.27, Attained: 0.2499, At: []float64{0.5, 0}}
	return &model.Model{
		Network: n, Inputs: []string{"x", "y"}, Formula: "x^2", Box: "x=0:1,y=0:1",
		Certificate: &model.Certificate{Outputs: []model.Claim{claim}},
	}
}

func TestEveryPartOfAClaimIsRechecked(t *testing.T) {
	none := math.Inf(1)
	for name, c := range map[string]struct {
		edit func(m *model.Model, c *model.Claim)
		want check.Verdict
	}{
		"nothing":       {func(*model.Model, *model.Claim) {}, check.Proved},
		"weight":        {func(m *model.Model, _ *model.Claim) { m.Network = chord(t, 1.05).Network }, check.Refuted},
		"formula":       {func(m *model.Model, _ *model.Claim) { m.Formula = "x^3" }, check.Refuted},
		"box":           {func(m *model.Model, _ *model.Claim) { m.Box = "x=0:2,y=0:1" }, check.Refuted},
		"side":          {func(m *model.Model, _ *model.Claim) { m.Certificate.Side = spec.Under }, check.Refuted},
		"eps":           {func(_ *model.Model, c *model.Claim) { c.Eps = spec.Absolute(0.2) }, check.Refuted},
		"bound of zero": {func(_ *model.Model, c *model.Claim) { c.Bound = 0 }, check.Refuted},
		"bound":         {func(_ *model.Model, c *model.Claim) { c.Bound = 0.2499 }, check.Refuted},
		"run bound":     {func(_ *model.Model, c *model.Claim) { c.RunBound = 0.2 }, check.Undecided},
		"no rounding":   {func(_ *model.Model, c *model.Claim) { c.RunBound = 0.25 + 1e-10 }, check.Undecided},
		"eps when run":  {func(_ *model.Model, c *model.Claim) { c.Eps = spec.Absolute(0.25 + 1e-10) }, check.Undecided},
		"eps if ideal":  {func(m *model.Model, c *model.Claim) { c.Eps, m.Certificate.Ideal = spec.Absolute(0.25+1e-10), true }, check.Proved},
		"attained":      {func(_ *model.Model, c *model.Claim) { c.Attained = 0.2501 }, check.Undecided},
		"point":         {func(_ *model.Model, c *model.Claim) { c.At[0] = 0.4 }, check.Undecided},
		"point outside": {func(_ *model.Model, c *model.Claim) { c.At[1] = 2 }, check.Undecided},
		"no eps":        {func(_ *model.Model, c *model.Claim) { c.Eps, c.Bound, c.RunBound = spec.Tolerance{}, 5, none }, check.Proved},
	} {
		m := chord(t, 1)
		c.edit(m, &m.Certificate.Outputs[0])
		r, err := Model(t.Context(), m, Request{})
		switch {
		case err != nil || r.Verdict != c.want || r.Outputs[0].Verdict != c.want:
			t.Errorf("%s: got %v (%s), %v, want %v", name, r.Verdict, r.Reason, err, c.want)
		case c.want == check.Undecided && r.Reason == "":
			t.Errorf("%s: no reason", name)
		case c.want == check.Proved && !(r.Outputs[0].Bound >= 0.25 && r.Outputs[0].Bound <= 0.275):
			t.Errorf("%s: the bound is %v", name, r.Outputs[0].Bound)
		}
	}
}

func TestARequestJudgesTheBoundAlone(t *testing.T) {
	m := chord(t, 1)
	m.Certificate.Outputs[0].Bound = 0
	for _, c := range []struct {
		request Request
		want    check.Verdict
	}{
		{Request{Tolerances: spec.Within(0.25 + 1e-10).Tolerances}, check.Proved},
		{Request{Tolerances: spec.Within(0.2499).Tolerances}, check.Refuted},
		{Request{Formula: "x+0.29*y"}, check.Proved},
		{Request{Formula: "x+0.31*y"}, check.Refuted},
		{Request{Formula: "a", Box: "a=0:9,b=0:1"}, check.Proved},
	} {
		if r, err := Model(t.Context(), m, c.request); err != nil || r.Verdict != c.want || r.OwnClaim {
			t.Errorf("%+v: got %v, %v, want %v", c.request, r.Verdict, err, c.want)
		}
	}
}

func TestBadRequests(t *testing.T) {
	for cause, request := range map[string]Request{
		"in the order x,y":  {Box: "y=0:1,x=0:1"},
		"number of inputs":  {Box: "x=0:1"},
		"number of outputs": {Formula: "x; y"},
		"2 tolerances":      {Tolerances: spec.Within(1, 1).Tolerances},
		"positive":          {Tolerances: spec.Within(math.NaN()).Tolerances},
		"log(x)":            {Formula: "log(x)"},
	} {
		if _, err := Model(t.Context(), chord(t, 1), request); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want %s", err, cause)
		}
	}
}

func TestADeadlineIsUndecided(t *testing.T) {
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if r, err := Model(ctx, chord(t, 1), Request{}); err != nil || r.Verdict != check.Undecided {
		t.Errorf("got %v, %v", r.Verdict, err)
	}
}
