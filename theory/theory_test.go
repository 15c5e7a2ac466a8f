package theory

import (
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/network"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func near(got, want float64) bool { return math.Abs(got-want) <= 1e-9*math.Abs(want) }

func dense(widths []int, a activation.Activation, draw func() float64) *network.Network {
	layers := make([]network.Layer, len(widths)-1)
	for l := range layers {
		if l < len(layers)-1 {
			layers[l].Activation = a
		}
		for range widths[l+1] {
			neuron := network.Neuron{Bias: draw()}
			for from := range widths[l] {
				neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: draw()})
			}
			layers[l].Neurons = append(layers[l].Neurons, neuron)
		}
	}
	return must(network.New(widths[0], network.Float64, layers))
}

func values(n *network.Network, points ...float64) []float64 {
	y := make([]float64, len(points)/n.Inputs()*n.Outputs())
	if err := n.Eval(y, points); err != nil {
		panic(err)
	}
	return y
}

func TestLemmaA2Sizes(t *testing.T) {
	for _, c := range []struct {
		ball                           Ball
		eps, nodes, bits, depth, width float64
	}{
		{Ball{1, 3, 1}, 1e-2, 18, 20, 83, 432},
		{Ball{1, 3, 294.8}, 1e-2, 805, 33, 122, 19320},
		{Ball{1, 3, 294.8}, 1e-4, 805, 40, 143, 19320},
		{Ball{2, 3, 129.9}, 1e-2, 7895, 38, 137, 236850},
	} {
		s := must(c.ball.Sufficient(c.eps))
		if s.Nodes != c.nodes || s.Bits != c.bits || s.Depth != c.depth || s.Width != c.width || !(s.Error <= c.eps) {
			t.Errorf("%+v at %v: got %+v", c.ball, c.eps, s)
		}
	}
	if o := must(ApproximationOrders(2, 4)); o != (Orders{0.5, 6}) {
		t.Errorf("orders %+v", o)
	}
	for _, b := range []Ball{{0, 1, 1}, {1, 0, 1}, {1, math.NaN(), 1}, {1, 1, -1}, {500, 0.1, 1}} {
		if _, err := b.Sufficient(0.1); err == nil {
			t.Errorf("%+v is accepted", b)
		}
	}
}

func TestSensitivityCoversPerturbations(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for trial := range 600 {
		a := must(activation.Parse([]string{"relu", "sigmoid", "softplus", "swish", "elu:3"}[trial%5]))
		inputs, depth, width, most := 1+random.IntN(3), 1+random.IntN(3), 1+random.IntN(2), 0.5+2*random.Float64()
		widths := slices.Concat([]int{inputs}, slices.Repeat([]int{width}, depth), []int{1})
		const eta = 1e-3
		before := dense(widths, a, func() float64 { return most - eta }) // equal signs are the worst case
		after := dense(widths, a, func() float64 { return most })
		x := slices.Repeat([]float64{1}, inputs)
		sieve := Sieve{inputs, network.Class{Depth: depth, Width: width, Nonzeros: 100, Magnitude: most}, a}
		if change, limit := math.Abs(values(after, x...)[0]-values(before, x...)[0]), eta*math.Exp(must(sieve.LogSensitivity())); !(change <= limit) {
			t.Fatalf("%+v: the output moves by %v, above %v", sieve, change, limit)
		}
	}
}

func TestCovering(t *testing.T) {
	class := network.Class{Depth: 1, Width: 1, Nonzeros: 2, Magnitude: 1}
	// W = 2, c = 1 and Λ = 8, so ⌈Λ/0.6⌉ = 14. The printed bound is negative here.
	if got := must(Sieve{1, class, must(activation.Parse("sigmoid"))}.LogCovering(0.6)); !near(got, 2*math.Log(1+8*14)) {
		t.Errorf("got %v", got)
	}
	// The d coordinate functions need d balls, which the printed bound misses.
	if got := must(Sieve{1e6, class, activation.ReLU()}.LogCovering(0.4)); got < math.Log(1e6) {
		t.Errorf("got %v", got)
	}
	if got := must(Sieve{1, network.Class{Depth: 500, Width: 1000, Nonzeros: 10, Magnitude: 1e9}, activation.ReLU()}.LogCovering(1e-9)); !(got < 1e6) {
		t.Errorf("a deep class overflows: %v", got)
	}
	if _, err := (Sieve{1, class, must(activation.Parse("repu"))}).LogCovering(0.1); err == nil {
		t.Error("RePU is accepted")
	}
}

func TestRates(t *testing.T) {
	if r := must(RegressionRate(2, 3, 10000)); r.WidthExponent != 0.25 || !near(r.RiskExponent, 0.75) || !near(r.Width, 10) || !near(r.Risk, 1e-3*math.Pow(math.Log(1e4), 3)) {
		t.Errorf("regression %+v", r)
	}
	if r := must(ClassificationRate(2, 3, 1, 10000)); !near(r.WidthExponent, 2.0/11) || !near(r.RiskExponent, 6.0/11) {
		t.Errorf("classification %+v", r)
	}
	if r := must(ClassificationRate(2, 3, math.Inf(1), 10000)); r.WidthExponent != 0 || r.RiskExponent != 1 {
		t.Errorf("classification with a margin %+v", r)
	}
}

func TestRisks(t *testing.T) {
	sieve, samples := Sieve{1, network.Class{Depth: 2, Width: 5, Nonzeros: 30, Magnitude: 2}, activation.ReLU()}, 1_000_000_000
	r := must(sieve.RegressionRisk(samples, 1, 0.1, 0))
	if want := 4 * (16*(18*must(sieve.LogCovering(r.Delta))+72)/1e9 + 128*r.Delta); !near(r.Approximation, 0.04) || !near(r.Estimation, want) || r.Estimation > 2e-3 {
		t.Errorf("regression %+v", r)
	}
	c := must(sieve.ClassificationRisk(samples, 1, 0.1))
	if entropy := must(sieve.LogCovering(c.Delta)); math.Abs(entropy/(1e9*math.Pow(c.Delta, 1.5))-1) > 1e-6 {
		t.Errorf("classification %+v does not balance the entropy %v", c, entropy)
	}
}

// With whole weights this small, every knot is a multiple of 1/5040 or at least that far from the next.
func TestPiecesAgainstSlopes(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for trial := range 150 {
		a := must(activation.Parse([]string{"relu", "leaky-relu:0.5", "pwl:-2:1,-1:0,1:0,2:2"}[trial%3]))
		widths := [][]int{{1, 4, 1}, {1, 2, 2, 1}, {1, 12, 2}}[trial/3%3]
		n := dense(widths, a, func() float64 { return float64(random.IntN(5) - 2) })
		var grid []float64
		for k := -2 * 1024; k <= 2*1024; k++ {
			grid = append(grid, float64(k)/1024)
		}
		y, k := values(n, grid...), n.Outputs()
		want, bent := int64(1), false
		for i := 1; i < len(grid)-1; i++ {
			here := false
			for o := range k {
				here = here || y[(i-1)*k+o]+y[(i+1)*k+o] != 2*y[i*k+o]
			}
			if here && !bent {
				want++
			}
			bent = here
		}
		got := must(Pieces(n, "x=-2:2"))
		if got.Int64() != want || got.Cmp(must(MostPieces(widths[1:len(widths)-1], a))) > 0 {
			t.Fatalf("trial %d: %v pieces, want %d, of %v", trial, got, want, n.Layers())
		}
	}
}

func TestPiecesRefusals(t *testing.T) {
	one := func() float64 { return 1 }
	for _, n := range []*network.Network{dense([]int{2, 1, 1}, activation.ReLU(), one), dense([]int{1, 1, 1}, must(activation.Parse("tanh")), one)} {
		if _, err := Pieces(n, "x=0:1"); err == nil || errors.Is(err, ErrTooManyPieces) {
			t.Errorf("got %v", err)
		}
	}
	if got := must(MostPieces([]int{3, 3, 4}, activation.ReLU())); got.Cmp(big.NewInt(80)) != 0 {
		t.Errorf("most pieces %v", got)
	}
}

func TestLowerBounds(t *testing.T) {
	square := must(NewCurvature(t.Context(), "x^2", "x=0:1"))
	if c := square.Constant(); c > 0.125 || c < 0.125*(1-1e-12) {
		t.Errorf("constant %v, want 1/8", c)
	}
	// Equal pieces are best for a parabola: p of them err by 1/(8p²).
	if p, n, deep := square.LeastPieces(1e-6), square.LeastNeurons(1, 1e-6), square.LeastNeurons(2, 1e-6); p != 354 || n != 353 || deep != 36 {
		t.Errorf("%d pieces, %d neurons in one layer, %d in two", p, n, deep)
	}
	if depth, least := square.LeastDepth(3, 1e-6), square.LeastError(2, 3); depth != 5 || !near(least, 0.125/256) {
		t.Errorf("depth %d, error %v", depth, least)
	}
	// The best count for sin tends to ∫√|f″|/(4√eps) = 1198.
	if p := must(NewCurvature(t.Context(), "sin(x)", "x=-pi:pi")).LeastPieces(1e-6); p > 1198 || p < 1000 {
		t.Errorf("sin needs %d pieces", p)
	}
	if c := must(NewCurvature(t.Context(), "x^2-abs(x)", "x=-1:1")).Constant(); c > 0.125 || c < 0.1 {
		t.Errorf("the constant %v spans a kink", c)
	}
	if flat := must(NewCurvature(t.Context(), "abs(x)", "x=-1:1")); flat.Constant() != 0 || flat.LeastNeurons(1, 1e-9) != 0 {
		t.Error("abs has curvature")
	}
	if _, err := NewCurvature(t.Context(), "log(x)", "x=-1:1"); err == nil {
		t.Error("log is accepted below 0")
	}
}
