package domain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/domain"
	"github.com/epsnet/epsnet/internal/formula"
)

func checkWhere(t *testing.T, text, box, where string) error {
	t.Helper()
	p, err := formula.Parse(text, box, where)
	if err != nil {
		t.Fatal(err)
	}
	return domain.Check(t.Context(), p)
}

const centred, quarter, positive = "x=-1:1,y=-1:1", "x=0:1,y=0:1", "x=1:3,y=1:3"

func TestFormulasNeedBeDefinedOnlyWhereConditionsHold(t *testing.T) {
	const arm = "acos((x^2+y^2-a^2-b^2)/(2*a*b))"
	var names, sides []string
	for i := range 70 {
		names, sides = append(names, fmt.Sprint("x", i)), append(sides, fmt.Sprintf("x%d=0:1", i))
	}
	for _, c := range [][3]string{
		{"sqrt(x^2-y^2)", quarter, "x>=y"}, {"sqrt(x^2-y^2)", centred, "x^2>=y^2"}, {"sqrt(x^2-y^2)", centred, "x>=abs(y)"},
		{"sqrt(x^3-y^3)", quarter, "x>y"}, {"log(1-x-y+1e-9)+sqrt(1-y-x)", quarter, "x+y<=1"}, {"sqrt(0.1-x-y)", quarter, "10*x+10*y<=1"},
		{"sqrt(0.9-x)", "x=0:1,y=0.1:1", "x+y<=1"}, {"sqrt(1-x^2-y^2)", centred, "x^2+y^2<=1"}, {"sqrt(1-x^2)", centred, "x+y<=0.3"},
		{"a=1; b=0.7;" + arm, "x=-2:2,y=-2:2", "(a-b)^2<=x^2+y^2<=(a+b)^2"}, {arm, "x=-2:2,y=-2:2,a=0.9:1,b=0.5:1", "abs(a-b)<=hypot(x,y)<=a+b"},
		{"1/x", centred, "abs(x)>=0.1"}, {"1/(x-y)", centred, "x<=y-1e-9 or x>=y+1e-9"}, {"1/(x^3-y)", centred, "(x^3-y)^2>=0.01"},
		{"sqrt(x^2-1)", "x=-2:2", "not -1<x<1"}, {"sqrt(1-(y/x)^0.286)+sqrt(log(x/y))", positive, "y<=x"}, {"sqrt(exp(x)-exp(y))", centred, "y<=x"},
		{"sqrt(1-(y/x)^2)", "x=-3:-1,y=-3:0", "y>=x"}, {"atan2(y,x)", centred, "x^2+y^2>=0.01, y>=0"}, {"y", centred, "x>=0.1, y/x<=2"},
		{"x", quarter, "1/3<=x<=1/3"}, {"sqrt(1-" + strings.Join(names, "-") + ")", strings.Join(sides, ","), "0.9<=" + strings.Join(names, "+") + "<=1"},
	} {
		if err := checkWhere(t, c[0], c[1], c[2]); err != nil {
			t.Errorf("%.60s where %.60s: %v", c[0], c[2], err)
		}
	}
}

// Most of these are a small step from a case above, or from one of the rules.
func TestWhatConditionsDoNotMendIsRefused(t *testing.T) {
	for _, c := range [][4]string{
		{"sqrt(x^2-y^2)", centred, "x>=y", "negative number at"}, {"sqrt(x-y)", quarter, "x>=y-0.01", "negative number at"},
		{"sqrt(x-y)", quarter, "x>=y or x<=0.1", "negative number at"}, {"sqrt(x)", centred, "max(x,y)>=0", "negative number at"},
		{"sqrt(x^2-y^2)", centred, "abs(x)>=y", "negative number at"}, {"sqrt(x-y^2)", "x=0:1,y=-1:1", "sqrt(x)>=y", "negative number at"},
		{"log(1-x-y)", quarter, "x+y<1", "< is read as <="}, {"log(x^2-y^2)", quarter, "x>=y", "zero or less at"},
		{"sqrt(1-y/x)", "x=-3:-1,y=-3:-1", "y<=x", "negative number at"}, {"sqrt(1-y/x)", centred, "abs(x)>=0.5, y<=x", "negative number at"},
		{"sqrt(x^-0.5-y^-0.5)", positive, "x>=y", "negative number at"}, {"sqrt(x^0.5-y^1.5)", positive, "x>=y", "negative number at"},
		{"sqrt(log(x)-exp(y))", positive, "x>=y", "negative number at"}, {"sqrt(exp(x)-1.1*exp(y))", positive, "x>=y", "negative number at"},
		{"1/x", centred, "abs(x)>=0.1 or y>=0", "divides by zero at x = 0"}, {"1/(3*x-1)", "x=-1:1", "abs(x)>=0.1", "divides by zero"},
		{"sqrt(sqrt(x)+1/x+20)", "x=-1:1", "abs(x)>=0.1", "negative number at"}, {"sqrt(x+y-0.75)", quarter, "x+y>=0.5", "negative number at"},
		{"sqrt(1/x+5)", "x=-1:1", "abs(x)>=0.1", "negative number at"},
		{"y", centred, "y/x<=2, x>=0.1", "in a condition"}, {"y", centred, "x<=0 or log(x)<=-1", "in a condition"},
		{"x", quarter, "x+y>=3", "is empty"}, {"x", quarter, "x+y>=1.5, x^2+y^2<=1", "is empty"}, {"x", quarter, "1<0", "is empty"},
		{"x", "x=0.1:0.1", "x>=0.1+1e-30", "any point"}, {"x", "x=0:2", "2<=x^2<=2", "cannot settle whether any point"},
	} {
		if err := checkWhere(t, c[0], c[1], c[2]); err == nil || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%s where %s: got %v, want %q", c[0], c[2], err, c[3])
		}
	}
}
