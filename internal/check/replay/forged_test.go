package replay_test

import (
	"context"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// replayOnZero replays a witness for a float32 network whose output is 0, whatever its one hidden neuron gives.
func replayOnZero(t *testing.T, text, box string, hidden float64, w witness.Witness) *replay.Bounds {
	t.Helper()
	p, err := formula.Parse(text, box)
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.New(len(p.Box), network.Float32, []network.Layer{
		{Neurons: []network.Neuron{{Weights: []network.Weight{{From: 0, Value: hidden}}}}, Activation: activation.ReLU()},
		{Neurons: []network.Neuron{{}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	w.Outputs = []witness.Form{{}}
	bounds, err := replay.Check(context.Background(), p, net, &w)
	if err != nil {
		t.Fatal(err)
	}
	return bounds
}

func TestAProductStepChargesBothGaps(t *testing.T) {
	// The step offers x·y, which is about 0, for (x+1)·(y+1).
	bounds := replayOnZero(t, "(x+1)*(y+1)", "x=0:0.001,y=0:0.001", 1, witness.Witness{
		Terms: []witness.Term{{Op: "number", Value: "1"}, {Op: "add", Args: []int{0, 4}}, {Op: "add", Args: []int{1, 4}}},
		Steps: []witness.Step{{Kind: witness.Product, Over: []int{5, 6, 0, 1}}},
	})
	if got := bounds.Error[0]; !got.Contains(-1) || !got.Contains(-1.002) || got.Width() > 0.01 {
		t.Errorf("the error is put in %v", got)
	}
}

func TestAnAimIsNotTakenOnTrust(t *testing.T) {
	for _, kind := range []witness.Kind{witness.Search, witness.Range} {
		for _, cells := range []int{-1, 0, 1, 100} {
			bounds := replayOnZero(t, "sin(x)", "x=0:3", 1, witness.Witness{
				Terms: []witness.Term{{Op: "sin", Args: []int{0}}},
				Steps: []witness.Step{{Kind: kind, Term: 2, Over: []int{0}, Hi: 0.1, Span: []float64{0, 0.1}, Cells: cells}},
			})
			if got := bounds.Error[0]; !got.Contains(-1) {
				t.Errorf("%s in %d cells puts the error in %v", kind, cells, got)
			}
		}
	}
}

func TestAConstantThatUnderflowsIsNotZero(t *testing.T) {
	if got := replayOnZero(t, "x*(2^-500*2^-500*2^-100)*2^500*2^500*2^100", "x=0:1", 1, witness.Witness{}).Error[0]; !got.Contains(-1) {
		t.Errorf("the error is put in %v", got)
	}
}

func TestAnUnreadNeuronThatOverflowsVoidsTheRunBound(t *testing.T) {
	if bounds := replayOnZero(t, "0", "x=0:10", 3e38, witness.Witness{}); !bounds.Error[0].IsZero() || bounds.RunError[0].IsFinite() {
		t.Errorf("got %v", *bounds)
	}
}

func TestRoundingInAHiddenNeuronReachesTheRunBound(t *testing.T) {
	const x, slope, bias float32 = 1000003, 0.1, -100000
	p, err := formula.Parse("0", "x=1000003:1000003")
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.New(1, network.Float32, []network.Layer{
		{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: float64(slope)}}, Bias: float64(bias)}}, Activation: activation.ReLU()},
		{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: 1}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	bounds, err := replay.Check(context.Background(), p, net, &witness.Witness{
		Terms: []witness.Term{{Op: "wire"}},
		Groups: []witness.Group{{
			Reads: witness.Form{Terms: []int{1}, Weights: []float64{1}}, Slopes: []float64{float64(slope)}, Biases: []float64{float64(bias)},
			Wires: []witness.Wire{{Term: 2, Weights: []float64{1}}},
		}},
		Steps:   []witness.Step{{Kind: witness.Neurons}},
		Outputs: []witness.Form{{Terms: []int{2}, Weights: []float64{1}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	if computed := float64(float32(x*slope) + bias); bounds.Error[0].Widen(1e-3).Contains(computed) || !bounds.RunError[0].Contains(computed) {
		t.Errorf("a run gives %v, and the bounds are %v", computed, *bounds)
	}
}
