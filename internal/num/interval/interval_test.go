package interval_test

import (
	"math"
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	. "github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

func rat(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

func holds(x Interval, value *big.Rat) bool {
	return (math.IsInf(x.Lo, -1) || rat(x.Lo) != nil && rat(x.Lo).Cmp(value) <= 0) &&
		(math.IsInf(x.Hi, 1) || rat(x.Hi) != nil && rat(x.Hi).Cmp(value) >= 0)
}

// sometimesUnbounded returns an interval that contains x.
func sometimesUnbounded(r oracle.Random, x Interval) Interval {
	switch r.IntN(16) {
	case 0:
		x.Lo = math.Inf(-1)
	case 1:
		x.Hi = math.Inf(1)
	}
	return x
}

var arithmetic = []struct {
	name    string
	enclose func(x, y Interval) Interval
	exact   func(z, a, b *big.Rat) *big.Rat
}{
	{"add", Interval.Add, (*big.Rat).Add}, {"sub", Interval.Sub, (*big.Rat).Sub},
	{"mul", Interval.Mul, (*big.Rat).Mul}, {"div", Interval.Div, (*big.Rat).Quo},
}

func TestArithmeticContainsExactResults(t *testing.T) {
	r := oracle.NewRandom(1)
	for range oracle.Cases(5000) {
		x, y := r.Interval(), r.Interval()
		a, b := r.In(x), r.In(y)
		x, y = sometimesUnbounded(r, x), sometimesUnbounded(r, y)
		for _, op := range arithmetic {
			if got := op.enclose(x, y); (b != 0 || op.name != "div") && !holds(got, op.exact(new(big.Rat), rat(a), rat(b))) {
				t.Fatalf("%s(%v, %v) = %v misses the value at %v, %v", op.name, x, y, got, a, b)
			}
		}
		if got := x.Scale(b); !holds(got, new(big.Rat).Mul(rat(a), rat(b))) {
			t.Fatalf("%v scaled by %v = %v misses the value at %v", x, b, got, a)
		}
		if !x.Contains(x.Mid()) || !holds(Symmetric(x.Rad()), new(big.Rat).Sub(rat(a), rat(x.Mid()))) {
			t.Fatalf("%v has middle %v and radius %v", x, x.Mid(), x.Rad())
		}
	}
}

func TestArithmeticIsTightest(t *testing.T) {
	r := oracle.NewRandom(2)
	for range oracle.Cases(2000) {
		a, b := r.NormFloat64(), oracle.Pick(r, r.NormFloat64(), 0.5, -3)
		for _, op := range arithmetic {
			if got, want := op.enclose(Point(a), Point(b)), FromRat(op.exact(new(big.Rat), rat(a), rat(b))); got != want {
				t.Fatalf("%s(%v, %v) = %v, want %v", op.name, a, b, got, want)
			}
		}
	}
}

func TestDecimalsAreEnclosed(t *testing.T) {
	for _, text := range []string{"0.1", "-0.3", "1/3", "0", "1e400", "-1e400", "1e-400", "-1e-400", "4e-324", "1.7976931348623158e308"} {
		value, _ := new(big.Rat).SetString(text)
		if got := FromRat(value); !holds(got, value) {
			t.Errorf("%s is not in %v", text, got)
		}
	}
}

func TestRationalsAreEnclosedAsTheyUnderflow(t *testing.T) {
	for shift := uint(1010); shift < 1140; shift++ {
		for _, numerator := range []int64{1, -1, 3, 5, -7, 1<<53 + 1, 1<<54 - 1} {
			value := new(big.Rat).SetFrac(big.NewInt(numerator), new(big.Int).Lsh(big.NewInt(1), shift))
			if got := FromRat(value); !holds(got, value) {
				t.Fatalf("%d/2^%d is not in %v", numerator, shift, got)
			}
		}
	}
}

var unary = map[formula.Op]func(Interval) Interval{
	formula.Sin: Interval.Sin, formula.Cos: Interval.Cos, formula.Tan: Interval.Tan,
	formula.Asin: Interval.Asin, formula.Acos: Interval.Acos, formula.Atan: Interval.Atan,
	formula.Sinh: Interval.Sinh, formula.Cosh: Interval.Cosh, formula.Tanh: Interval.Tanh,
	formula.Exp: Interval.Exp, formula.Expm1: Interval.Expm1, formula.Log: Interval.Log, formula.Log1p: Interval.Log1p,
	formula.Sqrt: Interval.Sqrt, formula.Cbrt: Interval.Cbrt, formula.Abs: Interval.Abs, formula.Erf: Interval.Erf,
}

func TestFunctionsContainTheirValues(t *testing.T) {
	for op, enclose := range unary {
		r := oracle.NewRandom(int(op))
		for range oracle.Cases(1200) {
			x := r.Interval()
			a := r.In(x)
			x = sometimesUnbounded(r, x)
			if want, err := oracle.Node(&formula.Node{Op: op}, oracle.Number(a)); err == nil && !oracle.Within(want, enclose(x)) {
				t.Errorf("%v(%v) = %v misses %.20g at %v", op, x, enclose(x), want, a)
				break
			}
		}
	}
}

func TestPowersAndAnglesContainTheirValues(t *testing.T) {
	r := oracle.NewRandom(3)
	for range oracle.Cases(2000) {
		x, y, n := r.Interval(), r.Interval(), r.IntN(19)-9
		a, b := r.In(x), r.In(y)
		x, y = sometimesUnbounded(r, x), sometimesUnbounded(r, y)
		check := func(got Interval, node formula.Node, args ...float64) {
			if want, err := oracle.Node(&node, oracle.Numbers(args)...); err == nil && !oracle.Within(want, got) {
				t.Fatalf("%v on %v, %v (n = %d) = %v misses %.20g at %v", node.Op, x, y, n, got, want, args)
			}
		}
		check(x.Pow(y), formula.Node{Op: formula.Pow}, a, b)
		check(Atan2(x, y), formula.Node{Op: formula.Atan2}, a, b)
		check(x.Min(y), formula.Node{Op: formula.Min}, a, b)
		check(x.Max(y), formula.Node{Op: formula.Max}, a, b)
		check(x.PowInt(n), formula.Node{Op: formula.Power, Value: big.NewRat(int64(n), 1)}, a)
		check(x.Sqr(), formula.Node{Op: formula.Power, Value: big.NewRat(2, 1)}, a)
	}
}

func TestWavesReachTheirCrests(t *testing.T) {
	r := oracle.NewRandom(4)
	for range oracle.Cases(2000) {
		k := r.IntN(1 << r.IntN(40))
		x := Pi.Scale(float64(k) / 2).Widen(oracle.Pick(r, 0, 1e-9, r.Float64()))
		got, crest := x.Cos(), float64(1-k&2)
		if k%2 == 1 {
			got = x.Sin()
		}
		if !got.Contains(crest) || k%2 == 1 && x.Tan().IsFinite() {
			t.Fatalf("%d quarter turns, %v: the wave is %v and the tangent %v", k, x, got, x.Tan())
		}
	}
}

func TestFunctionsAreTightAtPoints(t *testing.T) {
	for op, enclose := range unary {
		r := oracle.NewRandom(int(op))
		for range oracle.Cases(500) {
			a := math.Ldexp(r.NormFloat64(), r.IntN(36)-30)
			if got := enclose(Point(a)); got.IsFinite() && got.Width() > 3e-14*got.Mag() {
				t.Errorf("%v(%v) = %v is wide", op, a, got)
				break
			}
		}
	}
}

// Domain edges such as that of sqrt(1-cos(x)) are settled by these.
func TestExactValuesStayExact(t *testing.T) {
	for _, c := range []struct {
		op       formula.Op
		at, want float64
	}{
		{formula.Sin, 0, 0}, {formula.Cos, 0, 1}, {formula.Tan, 0, 0}, {formula.Asin, 0, 0}, {formula.Acos, 1, 0},
		{formula.Atan, 0, 0}, {formula.Sinh, 0, 0}, {formula.Cosh, 0, 1}, {formula.Tanh, 0, 0}, {formula.Exp, 0, 1},
		{formula.Expm1, 0, 0}, {formula.Log, 1, 0}, {formula.Log1p, 0, 0}, {formula.Sqrt, 2.25, 1.5},
		{formula.Cbrt, -27, -3}, {formula.Erf, 0, 0},
	} {
		if got := unary[c.op](Point(c.at)); got != Point(c.want) {
			t.Errorf("%v(%v) = %v", c.op, c.at, got)
		}
	}
}

func TestNaNNeverGivesAFiniteBound(t *testing.T) {
	nan := Interval{math.NaN(), math.NaN()}
	for _, op := range arithmetic {
		if op.enclose(nan, One).IsFinite() || op.enclose(One, nan).IsFinite() {
			t.Errorf("%s of NaN is finite", op.name)
		}
	}
	if Point(math.NaN()).IsFinite() || One.Widen(math.NaN()).IsFinite() || One.Scale(math.NaN()).IsFinite() || One.Encloses(nan) {
		t.Error("NaN passed for a number")
	}
}
