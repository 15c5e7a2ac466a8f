package construct

import (
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
	"github.com/epsnet/epsnet/theory"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func values(n *network.Network, points ...float64) []float64 {
	y := make([]float64, len(points)/n.Inputs())
	if err := n.Eval(y, points); err != nil {
		panic(err)
	}
	return y
}

// sampledError includes the ends of each side, and points that close in on 0.
func sampledError(g *Gadget) (worst float64) {
	p, random := must(formula.Parse(g.Formula, g.Box)), rand.New(rand.NewPCG(1, 1))
	lo, hi := p.Ranges()
	var points []float64
	for k := range 200 {
		for j := range lo {
			x := lo[j] + (hi[j]-lo[j])*min(max(1.2*random.Float64()-0.1, 0), 1)
			if k < 60 {
				x = math.Pow(0.7, float64(k))
			}
			points = append(points, x)
		}
	}
	f := p.Evaluator()
	for k, y := range values(g.Network, points...) {
		worst = max(worst, math.Abs(y-f.First(points[k*len(lo):]...)))
	}
	return worst
}

func TestSawtooth(t *testing.T) {
	for _, n := range []int{1, 2, 3, 8, 20, 70} {
		g := must(Sawtooth(n, Options{}))
		if s := g.Network.Size(); s.Depth != n || s.Width != 3 || s.Nonzeros != 11*n-3 {
			t.Errorf("order %d: size %+v", n, s)
		}
		if pieces := must(theory.Pieces(g.Network, g.Box)); pieces.Cmp(new(big.Int).Lsh(big.NewInt(1), uint(n))) != 0 {
			t.Errorf("order %d: %v pieces", n, pieces)
		}
		if worst := sampledError(g); n <= 20 && !(worst < 1e-9) {
			t.Errorf("order %d: error %v", n, worst)
		}
	}
}

// The network is linear between multiples of 2⁻ⁿ and exact at them, so its error peaks at the midpoints.
func TestSquareErrorIsExact(t *testing.T) {
	for n := 1; n <= 9; n++ {
		g := must(Square(n, Options{}))
		var points []float64
		for k := range 2<<n + 1 {
			points = append(points, float64(k)*power2(-n-1))
		}
		for k, y := range values(g.Network, points...) {
			if want := float64(k%2) * power2(-2*n-2); y-points[k]*points[k] != want {
				t.Fatalf("order %d: the error at %v is %v, want %v", n, points[k], y-points[k]*points[k], want)
			}
		}
		if pieces := must(theory.Pieces(g.Network, g.Box)); pieces.Int64() != 1<<n {
			t.Errorf("order %d: %v pieces", n, pieces)
		}
	}
}

func TestSquareMeetsProposition113(t *testing.T) {
	for _, eps := range []float64{0.4999, 0.25, 0.2499, 0.01, 1e-9} {
		l := math.Log2(1 / eps)
		s := must(Square(int(math.Ceil(l/2)), Options{})).Network.Size()
		if float64(s.Depth+1) > 3*l || float64(s.Width) > 6*l || float64(s.Nonzeros) > 26*l*l {
			t.Errorf("eps %v: size %+v", eps, s)
		}
	}
}

func TestGadgetsForEveryActivation(t *testing.T) {
	for _, name := range append(sigma.Names(), "repu:3", "pwl:-1:0,0:0,6:6,7:6", "pwl:-1:1,0:0,1:1") {
		o := Options{Activation: must(activation.Parse(name))}
		for gadget, c := range map[string]struct {
			g    *Gadget
			most float64
		}{
			"square":   {must(Square(10, o)), 1e-5},
			"product":  {must(Product(10, o)), 1e-5},
			"identity": {must(Identity(4, o)), 1e-6},
			"monomial": {must(Monomial([]int{2, 0, 3}, 10, o)), 1e-5},
			"constant": {must(Monomial([]int{0}, 1, o)), 0},
			"abs":      {must(Abs(20, o)), 0.272*math.Pow(2.0/3, 20) + 1e-6},
			"relu":     {must(ReLU(20, o)), 0.136*math.Pow(2.0/3, 20) + 1e-6},
			"sqrt":     {must(Sqrt(16, o)), 2e-3},
			"basis":    {must(LocalBasis(3, []int{1, 3}, 20, o)), 1e-3},
		} {
			if worst := sampledError(c.g); !(worst <= c.most) {
				t.Errorf("%s of %s: error %v, above %v", gadget, name, worst, c.most)
			}
		}
		o.Precision = network.Float32
		if worst := sampledError(must(Abs(15, o))); !(worst < 0.01) {
			t.Errorf("abs of %s in float32: error %v", name, worst)
		}
	}
}

func TestLocalBasisSumsToOne(t *testing.T) {
	var nets []*network.Network
	for i := range 16 {
		nets = append(nets, must(LocalBasis(3, []int{i / 4, i % 4}, 12, Options{})).Network)
	}
	for _, y := range values(must(network.Sum(nets...)), 0, 0, 0.3, 0.9, 0.51, 1) {
		if !(math.Abs(y-1) < 1e-6) {
			t.Errorf("the sum is %v", y)
		}
	}
}

func TestFromReLU(t *testing.T) {
	n := must(Square(3, Options{})).Network
	n, points := must(network.Sum(n, must(must(Monomial([]int{0}, 1, Options{})).Network.Pad(4, activation.ReLU(), 0)))), []float64{0, 0.3, 0.77, 1}
	for _, name := range []string{"leaky-relu:0.1", "pwl:0:5,2:1,3:2", "pwl:-1:1,0:0,1:1", "pwl:0:1,1:2,1.5:0,4:0"} {
		converted := must(FromReLU(n, must(activation.Parse(name)), 2))
		if !slices.EqualFunc(values(converted, points...), values(n, points...), func(a, b float64) bool { return math.Abs(a-b) < 1e-12 }) {
			t.Errorf("%s: %v, want %v", name, values(converted, points...), values(n, points...))
		}
		if s, was := converted.Size(), n.Size(); s.Depth != was.Depth || s.Width != 2*was.Width || s.Nonzeros > 4*was.Nonzeros+2*was.Depth*was.Width+1 {
			t.Errorf("%s: size %+v from %+v", name, s, was)
		}
	}
}

func TestOneNeuron(t *testing.T) {
	if n := must(OneNeuron(t.Context(), "x^2", 1e-9)); n.Bias.Int64() != 1006 {
		t.Errorf("x² has the bias %v", n.Bias)
	}
	for text, eps := range map[string]float64{"sin(2*pi*x)": 1e-9, "abs(x-1/3)": 0.02, "-3": 1} {
		n, f := must(OneNeuron(t.Context(), text, eps)), must(formula.Parse(text, "x=0:1")).Evaluator()
		for k := range int64(25) {
			if y, _ := n.Eval(big.NewRat(k, 24)).Float64(); !(math.Abs(y-f.First(float64(k)/24)) <= n.Bound+1e-15 && n.Bound <= eps) {
				t.Errorf("%s at %d/24: %v, with the bound %v", text, k, y, n.Bound)
			}
		}
	}
}

func TestUniversalActivationIsContinuous(t *testing.T) {
	tiny := big.NewRat(1, 1e12)
	for y := int64(-3); y < 1100; y++ {
		at := big.NewRat(y, 1)
		gap, _ := new(big.Rat).Sub(UniversalActivation(new(big.Rat).Add(at, tiny)), UniversalActivation(new(big.Rat).Sub(at, tiny))).Float64()
		if math.Abs(gap) > 1e-9 {
			t.Fatalf("a jump of %v at %d", gap, y)
		}
	}
}

func TestRefusals(t *testing.T) {
	tanh := Options{Activation: must(activation.Parse("tanh"))}
	refused := func(_ *Gadget, err error) {
		t.Helper()
		if err == nil {
			t.Error("accepted")
		}
	}
	refused(Sawtooth(0, Options{}))
	refused(Sawtooth(1<<40, Options{}))
	refused(Sawtooth(3, tanh))
	refused(Square(-1, Options{}))
	refused(Sqrt(1000, tanh))
	refused(Identity(0, tanh))
	refused(Monomial(nil, 3, tanh))
	refused(Monomial([]int{1, -1}, 3, tanh))
	refused(Monomial([]int{1 << 62, 1 << 62}, 3, tanh))
	refused(LocalBasis(3, []int{4}, 3, tanh))
	refused(LocalBasis(0, []int{0}, 3, tanh))
	refused(Product(3, Options{Precision: 7}))
}
