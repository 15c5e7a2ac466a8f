package milp

import (
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// bend is a curve on [0, width] that starts at offset, rises by head up to its knot, and by tail from there.
type bend struct{ width, knotShare, offset, head, tail, eps float64 }

func (b bend) program(t *testing.T) (*Program, string) {
	relu, _ := activation.Parse("relu")
	knot := b.knotShare * b.width
	net, err := network.New(1, network.Float64, []network.Layer{
		{Activation: relu, Neurons: []network.Neuron{
			{Weights: []network.Weight{{Value: -1}}, Bias: knot},
			{Weights: []network.Weight{{Value: 1}}, Bias: -knot},
		}},
		{Neurons: []network.Neuron{
			{Weights: []network.Weight{{Value: -b.head / knot}, {From: 1, Value: b.tail / (b.width - knot)}}, Bias: b.offset + b.head},
		}},
	})
	if err != nil {
		t.Fatal(err)
	}
	m, box := (&model.Model{Network: net}).Named(), []interval.Interval{{Hi: b.width}}
	sums, err := verify.Unclaimed(m).Sums(t.Context(), box)
	if err != nil {
		t.Fatal(err)
	}
	claimed := *m
	claimed.Certificate = &model.Certificate{Outputs: []model.Claim{{Eps: spec.Absolute(b.eps), Bound: b.eps}}}
	p, warnings, err := New(t.Context(), &claimed, Ranges{Box: box, Sums: sums}, Options{Objective: &Objective{}})
	if err != nil {
		t.Fatal(err)
	}
	return p, strings.Join(warnings, "\n")
}

func TestWarningsFireOnlyPastTheirLimits(t *testing.T) {
	for _, c := range []struct {
		curve bend
		want  string
	}{
		{bend{1, 0.5, 0, 1, 2, 0.01}, ""},
		{bend{1e7, 0.1, 0, 100, 0.5, 1}, "too wide"}, // the tail is flat, though the mean slope is not
		{bend{1e7, 0.1, 0, 100, 0.05, 1}, ""},        // it changes by too little to matter
		{bend{1e7, 0.1, 0, 100, 5, 1}, ""},           // it is steep enough
		{bend{5e-4, 0.5, 0, 1, 2, 0.01}, ""},
		{bend{5e-5, 0.5, 0, 1, 2, 0.01}, "too narrow"},
		{bend{1, 0.5, 0, 1e-4, 2e-4, 1e-6}, "usual tolerances"},
		{bend{1, 0.5, 1e3, 1, 2, 0.01}, "relative gaps"},
		{bend{1, 0.5, 0, 1, 2, 1e-4}, "mip_rel_gap"},
		{bend{1, 1e-3, 0, 1, 1, 0.007}, ""},
		{bend{1, 1e-3, 0, 1, 1, 0.003}, "a binary that is off"},
	} {
		if _, got := c.curve.program(t); !strings.Contains(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q, want %q", c.curve, got, c.want)
		}
	}
}

func TestABinarysRowsOverhangAndHaveSlack(t *testing.T) {
	p := &Program{overhang: overhang}
	p.addIncrements(".1.1", []float64{0, 0.25, 1}, linear{constant: exact(0)}, 1)
	rows := map[string]row{}
	for _, r := range p.rows {
		rows[r.name] = r
	}
	// The knot has 0.25 to its left and 0.75 to its right.
	closing := rows["close.1.1.1"]
	below, above := closing.terms[1].weight, -rows["open.1.1.1"].terms[1].weight
	if off := math.Min(below-0.25, above-0.75) / (below + above); off < 50*integerTolerance || off > 0.01 {
		t.Errorf("at an end of the range, the relaxed binary is %g from a whole number", off)
	}
	if slack := closing.limit - below; slack < 1e-14 || slack > 1e-12 {
		t.Errorf("the closing row has the slack %g", slack)
	}
}
