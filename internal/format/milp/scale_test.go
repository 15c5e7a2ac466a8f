package milp

import (
	"math"
	"math/big"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/verify"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

// solveAt returns the variables' values at an input, by exact substitution in the equalities of a ReLU network's program.
// Each of those brings one new variable, or the negative and positive parts of a sum.
func solveAt(p *Program, x float64) []*big.Rat {
	rat := func(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }
	values := make([]*big.Rat, len(p.variables))
	values[0] = rat(x)
	for range 2 { // the output's link comes before its sum
		for _, r := range p.rows {
			if r.relation != equal && !strings.HasPrefix(r.name, "unit") {
				continue
			}
			rest := rat(r.limit)
			var unknown []term
			for _, t := range r.terms {
				if values[t.variable] == nil {
					unknown = append(unknown, t)
				} else {
					rest.Sub(rest, new(big.Rat).Mul(rat(t.weight), values[t.variable]))
				}
			}
			if len(unknown) == 2 && !strings.HasPrefix(r.name, "sum") {
				continue
			}
			for _, t := range unknown {
				values[t.variable] = new(big.Rat).Quo(rest, rat(t.weight))
				if len(unknown) == 2 && values[t.variable].Sign() < 0 {
					values[t.variable] = rat(0)
				}
			}
		}
	}
	return values
}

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
		p, _, err := New(t.Context(), m, Ranges{box, sums}, &Objective{})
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
			values := solveAt(p, at)
			for v, value := range values {
				if value == nil {
					continue
				}
				if got, _ := value.Float64(); !p.variables[v].bounds.Contains(got) {
					t.Fatalf("seed %d: %v cuts off %v", seed, p.variables[v], got)
				}
			}
			want, _ := oracle.Layers(layers, oracle.Numbers([]float64{at}))[0].Rat(nil)
			if gap, _ := want.Sub(want, values[p.objective.variable]).Float64(); math.Abs(gap) > 1e-14*height {
				t.Fatalf("seed %d: at %v the program is off by %g of %g", seed, at, gap, height)
			}
		}
	}
}
