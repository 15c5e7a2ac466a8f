package export

import (
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// vee is a multiple of |x − 0.3|, or the like, whose neurons have the size inner and are read by the weight outer.
func vee(t *testing.T, name string, p network.Precision, inner, outer float64) *model.Model {
	f, err := activation.Parse(name)
	if err != nil {
		t.Fatal(err)
	}
	net, err := network.New(1, p, []network.Layer{
		{Activation: f, Neurons: []network.Neuron{
			{Weights: []network.Weight{{Value: inner}}, Bias: -0.3 * inner},
			{Weights: []network.Weight{{Value: -inner}}, Bias: 0.3 * inner},
		}},
		{Neurons: []network.Neuron{{Weights: []network.Weight{{Value: outer}, {From: 1, Value: outer}}}}},
	})
	if err != nil {
		t.Fatal(err)
	}
	return (&model.Model{Network: net, Box: "x=0:1"}).Named()
}

func TestBalancingKeepsEveryBitOfTheOutput(t *testing.T) {
	points := []float64{0, 0.1, 0.3, 0.7, 1}
	for _, name := range []string{"relu", "leaky-relu:0.1"} {
		for _, p := range []network.Precision{network.Float32, network.Float64} {
			for _, inner := range []float64{3e-10, 7e8} {
				m := vee(t, name, p, inner, 1/inner)
				balanced, warnings, err := prepared(t, m)
				if err != nil || len(warnings) != 1 || balanced.Network.Size().Magnitude > 4 {
					t.Fatalf("%s, %v, %g: got %v, %v", name, p, inner, warnings, err)
				}
				got, want := make([]float64, len(points)), make([]float64, len(points))
				if balanced.Network.Eval(got, points) != nil || m.Network.Eval(want, points) != nil || !slices.Equal(got, want) {
					t.Errorf("%s, %v, %g: got %v, want %v", name, p, inner, got, want)
				}
			}
		}
	}
}

func TestWhatIsNotBalanced(t *testing.T) {
	forged := vee(t, "relu", network.Float64, 1e-9, 1e9)
	forged.Witness = &witness.Witness{Groups: []witness.Group{{Layer: 7}}}
	// Balancing this one would take a weight past the largest that it has.
	limited := vee(t, "relu", network.Float64, 1e5, 1e5)
	for _, c := range []struct {
		model *model.Model
		want  string
	}{
		{vee(t, "relu", network.Float64, 100, 0.1), ""},
		{vee(t, "tanh", network.Float64, 1e-9, 1e9), ""},
		{forged, "could not be balanced"},
		{limited, `divide "f" and its eps by 1e9`},
	} {
		got, warnings, err := prepared(t, c.model)
		text := strings.Join(warnings, "\n")
		if err != nil || got.Network != c.model.Network || !strings.Contains(text, c.want) || (text == "") != (c.want == "") {
			t.Errorf("got %q, %v; want the same model and %q", warnings, err, c.want)
		}
	}
}

func prepared(t *testing.T, m *model.Model) (*model.Model, []string, error) {
	c, _, err := verify.Recheck(t.Context(), m)
	if err != nil {
		t.Fatal(err)
	}
	c, warnings, err := forBigM(t.Context(), c)
	return c.Model(), warnings, err
}
