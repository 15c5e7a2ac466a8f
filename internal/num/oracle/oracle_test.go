package oracle

import (
	"errors"
	"math"
	"math/big"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
)

func valueOf(t *testing.T, text string, x float64) (*big.Float, error) {
	t.Helper()
	p, err := formula.Parse(text, "x=0:1")
	if err != nil {
		t.Fatal(err)
	}
	values, err := Formula(p, []float64{x})
	if err != nil {
		return nil, err
	}
	return values[0], nil
}

func TestIdentitiesHoldToSeventyDigits(t *testing.T) {
	for _, text := range []string{
		"sin(x)^2+cos(x)^2-1", "sin(3*x)-3*sin(x)+4*sin(x)^3", "tan(atan(x))-x", "sin(asin(x/9))-x/9", "cos(acos(-x/9))+x/9",
		"exp(log(x))-x", "log1p(expm1(x))-x", "exp(x)*exp(1-x)-e", "cosh(x)^2-sinh(x)^2-1", "tanh(x)*cosh(x)-sinh(x)",
		"cbrt(-x)^3+x", "(x^0.4)^2.5-x", "pow(x,x)-exp(x*log(x))", "atan2(x,-x)-3*pi/4", "sin(1e9*pi+x)-sin(x)",
	} {
		for _, x := range []float64{1e-9, 0.3, 0.75, 1, 1.4, 8.5} {
			if gap, err := valueOf(t, text, x); err != nil || math.Abs(Float(gap)) > 1e-70 {
				t.Errorf("%s at %v = %.5g, %v", text, x, gap, err)
			}
		}
	}
	if gap := Float(sub(add(erf(Number(5.25)), erfc(Number(5.25))), one)); math.Abs(gap) > 1e-80 {
		t.Errorf("the series and the continued fraction for erf differ by %g", gap)
	}
}

func TestAgreesWithPlainEvaluation(t *testing.T) {
	for _, name := range functionNames {
		for _, x := range []float64{-7.3, -0.6, 0.2, 0.9, 2.1, 6} {
			p, _ := formula.Parse(name+"(x)", "x=0:1")
			got, err := Formula(p, []float64{x})
			if want := p.Evaluator().First(x); err == nil && !(math.Abs(Float(got[0])-want) <= 1e-13*(1+math.Abs(want))) {
				t.Errorf("%s(%v) = %.17g, want %v", name, x, got[0], want)
			} else if err != nil && math.Abs(x-0.5) < 0.5 {
				t.Error(err)
			}
		}
	}
}

func TestUndefinedTermsAreErrors(t *testing.T) {
	for _, text := range []string{"1/x", "log(x)", "sqrt(x-1)", "asin(x+2)", "x^-2", "(x-1)^0.5", "x^x", "atan2(x,x)", "log1p(x-1)"} {
		if _, err := valueOf(t, text, 0); !errors.Is(err, ErrUndefined) {
			t.Errorf("%s at 0: %v", text, err)
		}
	}
}

func TestRandomFormulasUseEveryFunction(t *testing.T) {
	for op := range formula.Unknown {
		if node := (formula.Node{Op: op}); op.Arity() == 1 && node.Function() != nil && !slices.Contains(functionNames, op.String()) {
			t.Errorf("add %v to functionNames", op)
		}
	}
}
