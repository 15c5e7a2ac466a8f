package limit

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/equality"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func parse(t *testing.T, text, box string, where ...string) *formula.Problem {
	t.Helper()
	p, err := formula.Parse(text, box, where...)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// Each formula is undefined at its point, and has the given limit there.
var limits = []struct {
	text, box string
	at        []float64
	limit     float64
}{
	{"sin(x)/x", "x=-10:10", []float64{0}, 1},
	{"(1-cos(x))/x^2", "x=-5:5", []float64{0}, 0.5},
	{"tan(x)/x", "x=-1:1", []float64{0}, 1},
	{"x*log(x)", "x=0:2", []float64{0}, 0},
	{"x^2*log(x)", "x=0:2", []float64{0}, 0},
	{"sqrt(x)*log(x)", "x=0:2", []float64{0}, 0},
	{"x*(log(x)^2-1)", "x=0:2", []float64{0}, 0},
	{"x*log(abs(x))", "x=-1:1", []float64{0}, 0},
	{"x*log(1+1/x)", "x=0:1", []float64{0}, 0},
	{"-p*log2(p)-(1-p)*log2(1-p)", "p=0:1", []float64{1}, 0},
	{"x^x", "x=0:2", []float64{0}, 1},
	{"(1+x)^(1/x)", "x=-0.5:1", []float64{0}, math.E},
	{"x/(exp(x)-1)", "x=-5:5", []float64{0}, 1},
	{"x^3/expm1(x)", "x=0:20", []float64{0}, 0},
	{"log(x)/(x-1)", "x=0.1:5", []float64{1}, 1},
	{"(x^2-1)/(x-1)", "x=0:3", []float64{1}, 2},
	{"(x^3-8)/(x^2-4)", "x=0:3", []float64{2}, 3},
	{"(sqrt(1+x)-1)/x", "x=-1:3", []float64{0}, 0.5},
	{"sin(pi*x)/(pi*x)", "x=-3:3", []float64{0}, 1},
	{"sin(pi*x)/(x*(1-x))", "x=0:1", []float64{1}, math.Pi},
	{"sin(3*x)/sin(x)", "x=-4:4", []float64{0}, 3},
	{"(V+40)/(1-exp(-(V+40)/10))", "V=-100:50", []float64{-40}, 10},
	{"1/tanh(x)-1/x", "x=-5:5", []float64{0}, 0},
	{"(sin(x)/x-1)/x^2", "x=-3:3", []float64{0}, -1.0 / 6},
	{"x^2/abs(x)", "x=-1:1", []float64{0}, 0},
	{"sin(x*y)/(x*y)", "x=-2:2,y=-2:2", []float64{0, 1}, 1},
	{"sin(x*y)/x", "x=-2:2,y=-2:2", []float64{0, 1.5}, 1.5},
	{"1/x*y*sin(x)", "x=-2:2,y=-2:2", []float64{0, 1.5}, 1.5},
	{"r = sqrt(x^2+y^2); sin(r)/r", "x=-5:5,y=-5:5", []float64{0, 0}, 1},
	{"x*log(x/y)", "x=0:1,y=0.1:1", []float64{0, 0.5}, 0},
	{"(x^a-1)/a", "x=0.5:3,a=-1:1", []float64{2, 0}, math.Ln2},
	{"(a-b)/log(a/b)", "a=5:100,b=5:100", []float64{20, 20}, 20},
	{"(a-b)/(log(a)-log(b))", "a=5:100,b=5:100", []float64{20, 20}, 20},
	{"U*A*(a-b)/log(a/b)", "a=5:100,b=5:100,U=1:2,A=1:3", []float64{20, 20, 2, 3}, 120},
	{"(exp(-a*t)-exp(-b*t))/(b-a)", "a=1:2,b=1:2,t=0:3", []float64{1, 1, 2}, 2 / math.E / math.E},
	{"(1-exp(-N*(1-C)))/(1-C*exp(-N*(1-C)))", "N=0.1:5,C=0:1", []float64{3, 1}, 0.75},
	{"h = 6.6e-34; k = 1.4e-23; 2*h*nu^3/9e16/(exp(h*nu/(k*T))-1)", "nu=0:1e15,T=3000:6000", []float64{0, 4000}, 0},
}

func points(x []float64) (cell []interval.Interval) {
	for _, coordinate := range x {
		cell = append(cell, interval.Point(coordinate))
	}
	return cell
}

// The new formula has the limit at the point, and the text's value elsewhere, however near. Floats get that to about ten digits.
func TestLimitsAreTaken(t *testing.T) {
	for seed, c := range limits {
		written := parse(t, c.text, c.box)
		p, err := Take(t.Context(), written)
		if err != nil || len(p.Limits) == 0 {
			t.Errorf("%s: %v", c.text, err)
			continue
		}
		program, _ := enclose.NewProgram(p.Graph, p.Outputs, p.InputIDs())
		image, evaluator, r := make([]interval.Interval, 1), p.Evaluator(), oracle.NewRandom(seed)
		compare := func(x []float64, want float64, holds func(interval.Interval) bool) {
			room := 1e-10 * max(math.Abs(want), 1e-3)
			program.Intervals(image, points(x))
			if got := evaluator.First(x...); !holds(image[0]) || !(image[0].Width() <= room) || !(math.Abs(got-want) <= room) {
				t.Errorf("%s at %v is %v, and not %v in %v", c.text, x, want, got, image[0])
			}
		}
		compare(c.at, c.limit, func(x interval.Interval) bool { return x.Widen(1e-15).Contains(c.limit) })
		_, inner := enclose.Box(p)
		for k := range oracle.Cases(14) {
			x, share := r.Point(inner), math.Pow(10, -float64(k%14))
			for i := range x {
				x[i] = min(max(c.at[i]+share*(x[i]-c.at[i]), inner[i].Lo), inner[i].Hi)
			}
			if want, err := oracle.Formula(written, x); err == nil {
				compare(x, oracle.Float(want[0]), func(x interval.Interval) bool { return oracle.Near(want[0], x, 1e30) })
			}
		}
	}
}

func TestWhatHasNoLimitIsRefusedWithItsPlace(t *testing.T) {
	for _, c := range [][3]string{
		{"1/x", "x=-1:1", "at x = 0"},
		{"sin(x)/x^2", "x=-1:1", "at x = 0"},
		{"sin(x)/x/(x-1)", "x=-2:2", "x = 1"},
		{"abs(x)/x", "x=-1:1", "at x = 0"},
		{"sqrt(1-cos(x))/x", "x=-1:1", "at x = 0"},
		{"sin(1/x)", "x=-1:1", "at x = 0"},
		{"x*y/(x^2+y^2)", "x=-1:1,y=-1:1", "at x = 0, y = 0"},
		{"x^y", "x=0:1,y=0:1", "at x = 0"},
		{"x*log(x/y)", "x=0:1,y=0:1", "at y = 0"},
		{"log(x)", "x=0:1", "at x = 0"},
		// These only seem to vanish together.
		{"(sin(x)+1e-30)/x", "x=-1:1", "at x = 0"},
		{"(sin(x)+exp(-1000))/x", "x=-1:1", "at x = 0"},
		{"sin(x)/(x-3.141592653589793)", "x=3:4", "x = 3.141593"},
		// These are undefined on more than a thin set.
		{"x*log(x)", "x=-1:1", "log(x)"},
		{"sqrt(x)^2/x", "x=-1:1", "at x = -1"},
		{"x*sqrt(x^3/x^2)^2/x", "x=-1:1", "at x = -1"},
		{"x^(y/y)", "x=-1:1,y=0:1", "y/y"},
		{"(x-x)/(x-x)", "x=-1:1", "divides by zero"},
		{"max(x,0)/max(x,0)", "x=-1:1", "divides by zero"},
		{"u = x+abs(x); sin(u)/u", "x=-1:1", "divides by zero"},
		{"u = y*(x+sqrt(x^2)); sin(u)/u", "x=-1:1,y=1:2", "divides by zero"},
		{"u = exp(0*x)-1; sin(u)/u", "x=-1:1", "divides by zero"},
		{"u = max(x,0); u*log(u)", "x=-1:1", "logarithm"},
		{"sin(x)/x", "x=0:0", "at x = 0"},
	} {
		_, err := Take(t.Context(), parse(t, c[0], c[1]))
		if _, violated := errors.AsType[*domain.Violation](err); !violated || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %s: got %v, want %q", c[0], c[1], err, c[2])
		}
	}
}

func TestLimitsUnderConditions(t *testing.T) {
	for _, c := range []struct {
		text, box, where string
		want             bool
	}{
		{"-x*log(x)-y*log(y)-(1-x-y)*log(1-x-y)", "x=0:1,y=0:1", "x+y<=1", true},
		{"sqrt(x-y)*log(x-y)", "x=0:1,y=0:1", "x>=y", true},
		{"(a-b)/log(a/b)", "a=5:100,b=5:100", "a>=b", true},
		{"x*log(x)", "x=-1:1", "x>=0", true},
		{"(1-x-y)*log(1-x-y)", "x=0:1,y=0:1", "x+y<=1.1", false},
		// The divisor is 0 on all of one part of the domain.
		{"u = x+abs(x); sin(u)/u", "x=-2:2", "x<=-1 or x>=1", false},
		// The domain is one point, at which the formula jumps.
		{"abs(x)/x", "x=-1:1", "x>=0 and x<=0", false},
	} {
		if _, err := Take(t.Context(), parse(t, c.text, c.box, c.where)); (err == nil) != c.want {
			t.Errorf("%s where %s: %v", c.text, c.where, err)
		}
	}
}

func TestNotesSayWhere(t *testing.T) {
	for _, c := range [][3]string{
		{"sin(x)/x", "x=1:2", ""},
		{"1+sin(x)/x", "x=-1:1", "sin(x)/x means its limit at x = 0"},
		{"sin(2*x)/sin(x)", "x=-1:4", "sin(2*x)/sin(x) means its limit at x = 0, 3.141593"},
		{"(a-b)/log(a/b)", "a=1:2,b=1:2", "(a-b)/log(a/b) means its limit where log(a/b) = 0"},
		{"p*log(p)+(1-p)*log(1-p)", "p=0:1", "p*log(p) means its limit at p = 0; (1-p)*log(1-p) means its limit at p = 1"},
	} {
		written := parse(t, c[0], c[1])
		p, err := Take(t.Context(), written)
		if err != nil || strings.Join(p.Limits, "; ") != c[2] || (p == written) != (c[2] == "") {
			t.Errorf("%s: got %q, %v", c[0], p.Limits, err)
		}
	}
}

func TestTakingStopsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Take(ctx, parse(t, "sin(x)/x", "x=-1:1")); !errors.Is(err, context.Canceled) {
		t.Error(err)
	}
}

func fraction(text string) *big.Rat {
	r, _ := new(big.Rat).SetString(text)
	return r
}

func removable(t *testing.T, name string) formula.Removable {
	t.Helper()
	f, ok := formula.ParseRemovable(name, fraction)
	if !ok {
		t.Fatalf("%q names no function", name)
	}
	return f
}

// The search seldom proposes a wrong term, so this puts some to the rule directly. The second term is a function of its argument.
func TestTheRuleRefusesWrongTerms(t *testing.T) {
	for _, c := range []struct {
		text, function string
		want           bool
	}{
		{"sin(x)/x; x", "sin 0", true},
		{"sin(x)/x; x", "tan 0", false},
		{"sin(x)/x; 2*x", "sin 0", false},
		{"(cos(x)-1)/x^2; x", "cos 0 0", true},
		{"cos(x)/x^2; x", "cos 0 0", false},
		{"sin(x)/(x*(x-pi)); x", "sin 0 1pi", true},
		{"x*log(abs(x)); x", "powerlog 1 1", true},
		{"x*log(x); x", "powerlog 1 1", false},
		{"x*log(abs(x)); x", "powerlog 1 2", false},
		{"u = max(x,0); u*log(u+0); u", "powerlog 1 1", false},
		{"u = x-x; 0; u", "sin 0", false},
		{"u = x-x; 0; u", "powerlog 1 1", false},
	} {
		taker := newTaker(t.Context(), parse(t, c.text, "x=-1:1"))
		if taker.sameAlmostEverywhere(taker.problem.Outputs[0], taker.Limit(removable(t, c.function), taker.problem.Outputs[1])) != c.want {
			t.Errorf("%s and %s: want %v", c.text, c.function, c.want)
		}
	}
	for text, want := range map[string]bool{
		"log(x*y); log(x)+log(y)": true, "log(x/y); log(x)-log(y)": true, "log(sqrt(x)); log(x)/2": true, "log(x^3); 3*log(x)": true,
		"log(1-y/(2/x)); log(2/x-y)-log(2/x)": true, "log(1+1/x); log(1+x)-log(x)": true, "tan(x); sin(x)/cos(x)": true,
		"expm1(x); exp(x)-1": true, "log1p(x); log(1+x)": true, "e*exp(x); exp(x+1)": true,
		"x/x; 1": true, "x/x; 1+1e-30": false, "1; max(x-0.5,0)/max(x-0.5,0)": false,
		"u = max(x-0.5,0); log(u)-log(u); 0": false, "sqrt(x-0.5)^2; x-0.5": false,
	} {
		taker := newTaker(t.Context(), parse(t, text, "x=0:1,y=0:1"))
		if taker.sameAlmostEverywhere(taker.problem.Outputs[0], taker.problem.Outputs[1]) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

// Every divided difference is held against its definition, which the oracle evaluates. That also tests the table of slopes.
func TestRemovableFunctionsEncloseTheirDefinitions(t *testing.T) {
	names := []string{
		"powerlog 1 1", "powerlog 1/2 1", "powerlog 2 2", "powerlog 3 1", "powerlog 5/2 3", "sin -1pi 0 1pi", "cos 0 0 2pi 2pi",
		"exp 0", "log 1", "tan 0", "power 5 1 1", "power -3/2 1 1 2", "power -2 1",
	}
	for _, op := range strings.Fields("sin cos tan asin acos atan sinh cosh tanh exp expm1 log log1p sqrt cbrt erf") {
		names = append(names, op+" 1/2 1/2 1/2")
	}
	for seed, name := range names {
		f, r := removable(t, name), oracle.NewRandom(seed)
		taker := newTaker(t.Context(), parse(t, "x", "x=-10:10"))
		definition, centres := taker.definitionOf(f)
		for range oracle.Cases(30) {
			size := math.Pow(10, 1-4*r.Float64()*r.Float64())
			lo := oracle.Pick(r, centres...) + size*oracle.Pick(r, 0, -r.Float64(), r.NormFloat64())
			cell := interval.Interval{Lo: lo, Hi: lo + size*oracle.Pick(r, 1, 0.1, 1e-3)}
			if err := compareOn(r, cell, f, taker.Graph, definition); err != nil {
				t.Errorf("%s on %v: %v", name, cell, err)
			}
		}
	}
}

// definitionOf returns a function of the first input in plain operations, and the points at which that is undefined.
func (t *taker) definitionOf(f formula.Removable) (definition formula.ID, singular []float64) {
	if d, isDifference := f.(*formula.Difference); isDifference {
		for _, knot := range d.Knots {
			singular = append(singular, knot.Enclose().Mid())
		}
		definition, _ = t.quotient(d.Of, d.Knots, 0)
		return definition, singular
	}
	power := f.(*formula.PowerLog)
	log := t.Apply(formula.Log, t.Apply(formula.Abs, 0))
	return t.Apply(formula.Mul, t.Power(0, power.Power), t.Power(log, big.NewRat(int64(power.Logs), 1))), []float64{0, 0, 1}
}

func compareOn(r oracle.Random, cell interval.Interval, f formula.Removable, g *formula.Graph, definition formula.ID) error {
	const lostToCancellation = 1e25 // as a scale for oracle.Near
	series, image := f.Series(cell, 6), f.Enclose(cell)
	var xs []float64
	var values []*big.Float
	for range 8 {
		x := cell.Lo + r.Float64()*(cell.Hi-cell.Lo)
		value, err := oracle.Terms(g, []formula.ID{definition}, oracle.Numbers([]float64{x}))
		if err != nil || slices.Contains(xs, x) {
			continue
		}
		xs, values = append(xs, x), append(values, value[0])
		if !oracle.Near(value[0], image, lostToCancellation) {
			return fmt.Errorf("the value %v at %v is not in %v", value[0], x, image)
		}
		if want := oracle.Float(value[0]); !(math.Abs(f.Value(x)-want) <= 1e-9*max(1, math.Abs(want))) {
			return fmt.Errorf("the value at %v is %v, and not %v", x, want, f.Value(x))
		}
	}
	differences, scales := oracle.DividedDifferences(xs, values)
	for k := range min(series.N, len(xs)) {
		if !oracle.Near(differences[k], series.C[k], scales[k]*lostToCancellation) {
			return fmt.Errorf("coefficient %d has the mean %v, which is not in %v", k, differences[k], series.C[k])
		}
	}
	return nil
}

func TestMalformedNamesAreRefused(t *testing.T) {
	for _, name := range []string{
		"", "sin", "sin x", "abs 1", "log 0", "log -1", "sqrt 0", "tan 1/2pi", "add 0", "activation 0", "power 2", "power 2pi 1", "sin 1 0",
		"powerlog 0 1", "powerlog -1 1", "powerlog 1 0", "powerlog 1 99", "powerlog 1pi 1", "sin" + strings.Repeat(" 0", 7),
	} {
		if _, ok := formula.ParseRemovable(name, fraction); ok {
			t.Errorf("%q was accepted", name)
		}
	}
}

// A function with a limit keeps the domain of its operation, and two such functions are not taken for one.
func TestLimitNodesAreCheckedAsOthersAre(t *testing.T) {
	taker := newTaker(t.Context(), parse(t, "x", "x=-1:1"))
	for name, defined := range map[string]bool{"sin 0": true, "log 1": false, "powerlog 1 1": true, "powerlog 1/2 1": false} {
		if taker.prover.Defined(taker.Limit(removable(t, name), 0)) != defined {
			t.Errorf("%s: want %v", name, defined)
		}
	}
	if equality.Proves(taker.problem, taker.prover.Ranges, taker.Limit(removable(t, "sin 0"), 0), taker.Limit(removable(t, "tan 0"), 0)) {
		t.Error("two functions are equal")
	}
	if sum := taker.Sum(0, []float64{2}, []formula.ID{0}); taker.sameAlmostEverywhere(sum, sum) {
		t.Error("an operation that is not listed as continuous passed")
	}
}
