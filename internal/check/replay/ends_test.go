package replay

import (
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// steepPastOne is 1024·relu(x − 1) in float32, held against a formula of 0. Its witness charges the curve at its range.
func steepPastOne(box string) *example {
	const input, received, curve, wire = 0, 1, 2, 3
	return &example{
		formula: "0", box: box, precision: network.Float32,
		layers: []network.Layer{
			{Neurons: []network.Neuron{reads(0, 1, -1)}, Activation: activation.ReLU()},
			{Neurons: []network.Neuron{reads(0, 1024, 0)}},
		},
		Witness: witness.Witness{
			Terms: []witness.Term{{Op: "curve", Args: []int{input}}, {Op: "wire"}},
			Groups: []witness.Group{{Reads: one(received), Slopes: []float64{1}, Biases: []float64{-1},
				Wires: []witness.Wire{{Term: wire, Curve: curve, Weights: []float64{1024}}}}},
			Steps:   []witness.Step{{Kind: witness.Neurons}},
			Outputs: []witness.Form{one(wire)},
		},
	}
}

func TestAFarEndIsNotChargedAtTheSteepestSlope(t *testing.T) {
	// The lower end is rounded by 3, where the network is flat.
	b, err := steepPastOne("x=-100000003:1.0000001").check(t)
	if err != nil {
		t.Fatal(err)
	}
	if run := b.RunError[0].Mag(); run > 0.01 {
		t.Errorf("the run bound is %v", run)
	}
}

func TestEveryRoundedEndIsCovered(t *testing.T) {
	p := &proof{precision: network.Float32}
	for box, want := range map[string]int{"x=0:1,y=0:1": 0, "x=0:0.1,y=0:1": 2, "x=0.1:0.3,y=0.7:1": 6} {
		var err error
		if p.problem, err = formula.Parse("x+y", box); err != nil {
			t.Fatal(err)
		}
		whole := region{p.problem, rounding.Ends(p.problem, p.precision)}
		if got := len(p.splitAtEnds(whole)); got != want {
			t.Errorf("%s has %d regions, want %d", box, got, want)
		}
	}
	// The last case, of the upper end, has no error at all. The bound must still cover the others.
	e := steepPastOne("x=0.9999:100000003")
	e.layers[0].Neurons[0], e.Groups[0].Slopes, e.Groups[0].Biases = reads(0, -1, 1), []float64{-1}, []float64{1}
	b, err := e.check(t)
	if err != nil {
		t.Fatal(err)
	}
	if run := b.RunError[0].Hi; run < 1024*(1-float64(float32(0.9999))) || run > 1 {
		t.Errorf("the run bound is %v", run)
	}
}
