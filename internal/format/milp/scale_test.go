package milp

import (
	"math"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

func TestScaledProgramsAreTheGraphWithModerateRows(t *testing.T) {
	relu, _ := activation.Parse("relu")
	for seed := range oracle.Cases(30) {
		r := oracle.NewRandom(seed)
		width, height := math.Pow(10, 19*r.Float64()-9), math.Pow(10, 19*r.Float64()-9)
		lo := width * oracle.Pick(r, 0, -0.5, 1e6)
		hi := lo + width
		x := []network.Weight{{Value: 0.7}}
		output := network.Neuron{Bias: height * oracle.Pick(r, 0, 1e6)}
		for from, slope := range []float64{1, -3, 4} {
			output.Weights = append(output.Weights, network.Weight{From: from, Value: slope * height / width})
		}
		layers := []network.Layer{
			{Activation: relu, Neurons: []network.Neuron{
				{Weights: x, Bias: width}, {Weights: x, Bias: -0.7 * (lo + 0.3*width)}, {Weights: x, Bias: -0.7 * (lo + 0.6*width)},
			}},
			{Neurons: []network.Neuron{output}},
		}
		net, err := network.New(1, network.Float64, layers)
		if err != nil {
			t.Fatal(err)
		}
		m, box := (&model.Model{Network: net}).Named(), []interval.Interval{{Lo: lo, Hi: hi}}
		sums, err := verify.Unclaimed(m).Sums(t.Context(), box)
		if err != nil {
			t.Fatal(err)
		}
		p, _, err := New(t.Context(), m, Ranges{Box: box, Sums: sums}, Options{Objective: &Objective{}})
		if err != nil {
			t.Fatal(err)
		}
		for _, row := range p.rows {
			for _, term := range row.terms {
				if size := math.Abs(term.weight); !strings.HasPrefix(row.name, "unit") && max(size, 1/size, math.Abs(row.limit)) > 1e5 {
					t.Fatalf("seed %d: the row %v is badly scaled", seed, row)
				}
			}
		}
		for _, share := range []float64{0.01, 0.4, 0.99} {
			at := lo + share*width
			points, fixed := feasiblePoints(p, map[string]float64{"x": at})
			if !fixed || len(points) == 0 {
				t.Fatalf("seed %d: at %v the program has %d points, or is not fixed", seed, at, len(points))
			}
			for _, x := range points {
				want, _ := oracle.Layers(layers, oracle.Numbers([]float64{at}))[0].Rat(nil)
				allowed := 1e-14 * (height + output.Bias + height*math.Abs(lo)/width) // some roundings of the network's own sums
				if gap, _ := want.Sub(want, x[p.objective.variable]).Float64(); math.Abs(gap) > allowed {
					t.Fatalf("seed %d: at %v the program is off by %g of %g", seed, at, gap, height)
				}
			}
		}
	}
}
