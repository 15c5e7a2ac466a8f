package optimize

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/epsnet/epsnet/internal/num/kernel"
)

// decays has a term exp(−rate·t) for each parameter.
type decays []float64

func (d decays) Terms(rates []float64, values Matrix, penalties []float64) {
	for k, rate := range rates {
		for i, t := range d {
			values.Row(k)[i] = math.Exp(-rate * t)
		}
		penalties[k] = 1e-14
	}
}

func (d decays) Derivative(rates, coefficients []float64, dst Matrix) {
	for k, rate := range rates {
		for i, t := range d {
			dst.Row(k)[i] = -coefficients[k] * t * math.Exp(-rate*t)
		}
	}
}

func (decays) Work() float64 { return 1 }

// factoredDecays is decays as a Factored model.
type factoredDecays struct{ decays }

func (d factoredDecays) Factors(rates, coefficients []float64) Factors {
	f := Factors{Sources: [][]float64{d.decays}}
	for k, rate := range rates {
		f.Rates = append(f.Rates, tabulate(d.decays, func(t float64) float64 { return -coefficients[k] * math.Exp(-rate*t) }).Data)
		f.Pairs = append(f.Pairs, Pair{Rate: k})
	}
	return f
}

type fixedTerms struct {
	terms   Matrix
	penalty float64
}

func (f fixedTerms) Terms(_ []float64, values Matrix, penalties []float64) {
	for k := range penalties {
		copy(values.Row(k), f.terms.Row(k))
		penalties[k] = f.penalty
	}
}

func (fixedTerms) Derivative(_, _ []float64, _ Matrix) {}

func (fixedTerms) Work() float64 { return 0 }

func tabulate(points []float64, functions ...func(float64) float64) Matrix {
	m := kernel.NewMatrix[float64](len(functions), len(points))
	for k, f := range functions {
		for i, t := range points {
			m.Row(k)[i] = f(t)
		}
	}
	return m
}

func evenly(n int, lo, hi float64) []float64 {
	points := make([]float64, n)
	for i := range points {
		points[i] = lo + (hi-lo)*float64(i)/float64(n-1)
	}
	return points
}

func ample(t *testing.T) *Budget { return &Budget{Context: t.Context(), Limit: 1e12} }

func TestDescendRecoversSharedRates(t *testing.T) {
	points := evenly(70, 0, 3)
	targets := tabulate(points,
		func(t float64) float64 { return 2*math.Exp(-0.5*t) - 3*math.Exp(-4*t) },
		func(t float64) float64 { return math.Exp(-0.5*t) + math.Exp(-4*t) })
	for name, model := range map[string]Model{"careful": decays(points), "quick": factoredDecays{points}, "float32": factoredDecays{points}} {
		s := NewSolver(model, 2, []float64{1, 2}, targets, ample(t))
		s.LowPrecision = name == "float32"
		fit := s.Descend(20, 1e-11)
		if !(math.Abs(fit.Params[0]-0.5)+math.Abs(fit.Params[1]-4)+math.Abs(fit.Coefficients.Row(0)[1]+3) < 1e-8) {
			t.Errorf("%s: rates %v and coefficients %v", name, fit.Params, fit.Coefficients.Data)
		}
	}
}

func TestSolveDampedAcrossPanels(t *testing.T) {
	const n, damping = 21, 0.5
	random := rand.New(rand.NewPCG(3, 4))
	rows, x := kernel.NewMatrix[float64](30, n), make([]float64, n)
	for i := range rows.Data {
		rows.Data[i], x[i%n] = random.NormFloat64(), random.NormFloat64()
	}
	w, b := workspace{gram: kernel.NewMatrix[float64](n, n), cholesky: kernel.NewMatrix[float64](n, n)}, make([]float64, n)
	kernel.Gram(w.gram, rows)
	for i := range b {
		b[i] = kernel.Dot(w.gram.Row(i), x) + damping*x[i]
	}
	if !w.solveDamped(damping, b) || !mat.EqualApprox(mat.NewVecDense(n, b), mat.NewVecDense(n, x), 1e-11) {
		t.Errorf("got %v, want %v", b, x)
	}
	if w.solveDamped(-1000, b) {
		t.Error("an indefinite matrix was accepted")
	}
}

func TestProjectIgnoresColumnsOfNoWeight(t *testing.T) {
	values := kernel.View(3, 4, []float64{1, 1, 1, 1, 0, 1, 2, 3, 1, 3, 5, 100})
	c, distance := ample(t).Project(values, []int{0, 1}, 2, []float64{1, 2, 1, 0})
	if !(math.Abs(c[0]-1)+math.Abs(c[1]-2)+math.Abs(distance) < 1e-3) {
		t.Errorf("coefficients %v at a distance of %v", c, distance)
	}
}

func TestDescendKeepsToItsBudget(t *testing.T) {
	points := evenly(70, 0, 3)
	fit := NewSolver(decays(points), 1, []float64{1}, tabulate(points, math.Cos), &Budget{Context: t.Context()}).Descend(60, 0)
	if fit.Params[0] != 1 {
		t.Errorf("with no work allowed, the rate moved to %v", fit.Params[0])
	}
}

// Chebyshev's polynomial shows that the best quadratic misses x³ on −1:1 by 1/4. Least squares misses by about 2/5.
func TestMinimaxNearsTheMinimaxError(t *testing.T) {
	points := evenly(201, -1, 1)
	power := func(k float64) func(float64) float64 { return func(t float64) float64 { return math.Pow(t, k) } }
	s := NewSolver(fixedTerms{tabulate(points, power(0), power(1), power(2)), 1e-14}, 3, nil, tabulate(points, power(3)), ample(t))
	if before, after := s.Fit().Worst, s.Minimax(40, 0).Worst; before < 0.38 || after < 0.25 || after > 0.255 {
		t.Errorf("the worst error went from %v to %v", before, after)
	}
}

func TestLinearSolutionGainAndLosses(t *testing.T) {
	const n, m = 19, 61
	random := rand.New(rand.NewPCG(1, 2))
	all := kernel.NewMatrix[float64](n+1, m)
	for i := range all.Data {
		all.Data[i] = random.NormFloat64()
	}
	solve := func(terms int) *Solver {
		return NewSolver(fixedTerms{all, 1e-14}, terms, nil, kernel.View(1, m, all.Row(n)), ample(t))
	}
	var want mat.VecDense
	if err := want.SolveVec(mat.NewDense(n, m, all.Data[:n*m]).T(), mat.NewVecDense(m, all.Row(n))); err != nil {
		t.Fatal(err)
	}
	whole, less := solve(n), solve(n-1)
	if got := mat.NewVecDense(n, whole.Fit().Coefficients.Data); !mat.EqualApprox(got, &want, 1e-11) {
		t.Errorf("coefficients %v, want %v", got.RawVector().Data, want.RawVector().Data)
	}
	change := math.Pow(less.Fit().Cost, 2) - math.Pow(whole.Fit().Cost, 2)
	if gain, loss := less.Gain(all.Row(n-1), 1e-14), whole.Losses()[n-1]; !(math.Abs(gain-change)+math.Abs(loss-change) < 1e-12) {
		t.Errorf("gain %v and loss %v, want %v", gain, loss, change)
	}
}

func TestOverflowIsAnInfiniteError(t *testing.T) {
	points := evenly(20, 0, 3)
	s := NewSolver(decays(points), 1, []float64{-1000}, tabulate(points, math.Cos), ample(t))
	s.Descend(5, 0)
	if !s.Minimax(5, 0).Failed() {
		t.Errorf("the worst error is %v", s.Fit().Worst)
	}
}
