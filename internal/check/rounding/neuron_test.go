package rounding_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
	"github.com/epsnet/epsnet/network"
)

// sumInSomeOrder adds a neuron's terms along a random tree, and leaves some products unrounded, as an FMA does.
func sumInSomeOrder(r oracle.Random, p network.Precision, neuron network.Neuron, x []float64) float64 {
	round := func(v *big.Float) *big.Float {
		if p == network.Float32 {
			f, _ := v.Float32()
			return oracle.Number(float64(f))
		}
		return oracle.Number(oracle.Float(v))
	}
	terms := []*big.Float{oracle.Number(neuron.Bias)}
	for _, w := range neuron.Weights {
		terms = append(terms, new(big.Float).Mul(oracle.Number(w.Value), oracle.Number(x[w.From])))
	}
	for len(terms) > 1 {
		r.Shuffle(len(terms), func(i, j int) { terms[i], terms[j] = terms[j], terms[i] })
		other := oracle.Pick(r, terms[1], round(terms[1]))
		terms = append(terms[2:], round(new(big.Float).Add(round(terms[0]), other)))
	}
	return oracle.Float(terms[0])
}

func TestNeuronBoundsHoldInAnyOrderOfSummation(t *testing.T) {
	var closest float64
	for seed := range oracle.Cases(5000) {
		r := oracle.NewRandom(seed)
		p := oracle.Pick(r, network.Float32, network.Float64)
		scale := oracle.Pick(r, 1, 1, 1e6, 1e-42, 1e-315)
		neuron := network.Neuron{Bias: p.Round(scale * r.NormFloat64() * oracle.Pick(r, 0.0, 1, 20))}
		var sources []interval.Interval
		var x []float64
		for from := range 1 + r.IntN(1<<r.IntN(5)) {
			neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: p.Round(scale * r.NormFloat64())})
			x = append(x, p.Round(r.NormFloat64()))
			sources = append(sources, interval.Point(x[from]).Widen(oracle.Pick(r, 0, 0, r.Float64())))
		}
		exact := oracle.Layers([]network.Layer{{Neurons: []network.Neuron{neuron}}}, oracle.Numbers(x))[0]
		computed := sumInSomeOrder(r, p, neuron, x)
		sum, rectified := rounding.Neuron(p, neuron, sources)
		gap := oracle.Difference(oracle.Number(computed), exact)
		if exact.Sign() < 0 {
			exact = oracle.Number(0)
		}
		if !oracle.Within(gap, interval.Symmetric(sum)) || !oracle.Within(oracle.Difference(oracle.Number(max(computed, 0)), exact), interval.Symmetric(rectified)) {
			t.Fatalf("%v %v at %v is off by %.5g, but the bounds are %g and %g", p, neuron, x, gap, sum, rectified)
		}
		closest = max(closest, math.Abs(oracle.Float(gap))/sum)
	}
	if closest < 0.5 {
		t.Errorf("no error came nearer than %g of its bound", closest)
	}
}

func TestPossibleOverflowHasNoBound(t *testing.T) {
	neuron := network.Neuron{Weights: []network.Weight{{From: 0, Value: 1e30}}}
	for _, source := range []interval.Interval{interval.Symmetric(1e9), interval.Entire(), {Lo: math.NaN(), Hi: 1}} {
		if sum, rectified := rounding.Neuron(network.Float32, neuron, []interval.Interval{source}); !math.IsInf(sum, 1) || !math.IsInf(rectified, 1) {
			t.Errorf("on %v the bounds are %g and %g", source, sum, rectified)
		}
	}
}

func TestEndsCoverTheRoundingOfTheBox(t *testing.T) {
	problem, err := formula.ParseBox("a=0:1,b=0.1:1,c=-pi:2,d=0:1e-50")
	if err != nil {
		t.Fatal(err)
	}
	for _, p := range []network.Precision{network.Float32, network.Float64} {
		for v, gap := range rounding.Ends(problem, p) {
			ends, _ := oracle.Terms(problem.Graph, []formula.ID{problem.Box[v].Lo, problem.Box[v].Hi}, nil)
			for _, end := range ends {
				moved := oracle.Difference(oracle.Number(p.Round(oracle.Float(end))), end)
				if !oracle.Within(moved, interval.Symmetric(gap)) || gap > 16*arith.Of(p).Unit() || v == 0 && gap != 0 {
					t.Errorf("%v, input %d: an end moves by %.5g, and the bound is %g", p, v, moved, gap)
				}
			}
		}
	}
}

func TestAnActivationIsChargedItsStatedErrorUntilItOverflows(t *testing.T) {
	for seed := range oracle.Cases(320) {
		r := oracle.NewRandom(seed)
		f, p := r.Activation(oracle.Pick(r, oracle.Families()...)), oracle.Pick(r, network.Float32, network.Float64)
		for _, z := range []float64{r.NormFloat64(), -30, 1e6, 1e15, 1e38, 1e140} {
			abs, rel := f.RunError(arith.Of(p))
			value, charged := oracle.Float(oracle.Activation(f)(oracle.Number(z))), rounding.Activation(p, f, interval.Point(z))
			if charged < (abs+rel*math.Abs(value))*(1-1e-15) || !f.IsReLU() && math.IsInf(p.Round(value), 0) && !math.IsInf(charged, 1) {
				t.Fatalf("%v at %v in %v is %v, and is charged %v", f, z, p, value, charged)
			}
		}
	}
}
