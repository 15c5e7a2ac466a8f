package limit

import (
	"strings"
	"testing"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/oracle"
)

// The oracle evaluates the text itself, and only the branches that are taken.
func TestExtendedBranchesKeepTheirValues(t *testing.T) {
	for _, text := range []string{
		"if(x>0,sqrt(x),sqrt(-x)+1)", "if(x>0,x*log(x),0)", "if(x>0.01,log(x),x)", "if(x<-0.01,1/x,x)", "if(abs(x)>0.01,1/x,2)",
		"if(x>-0.99,log1p(x),0)", "if(abs(x)<=1,asin(x),2)", "if(abs(x)<1.5,tan(x),0)", "if(x>0.01,x^y,0)", "if(x>0 and y>0.01,x^y,0)",
		"if(x>0.01,atan2(y,x),0)", "if(y<-0.01,atan2(y,x),0)", "if(x>0.01 and log(x)<0,1,2)", "if(x<=0 or sqrt(x)>y,1,2)",
		"if(x>y,sqrt(x-y),if(x>=1,acosh(x),0))", "if(abs(x)<1,sqrt(x/sin(2*x+1e-3*x)*1),0)", "if(x>=2,1,2)+if(x>-2,4,8)",
		"if(x>3,log(-1),x)+if(x>=-2,y,1/0)", "if(sin(x)/x>0.9,sqrt(0.8-abs(x)),0)",
		"if(abs(x)>1,sqrt(x^2-1),0)", "if(x*y>0,(x*y)^(y+2),0)", "if(x>0,sin(sqrt(x))/sqrt(x),1)",
	} {
		p := parse(t, text, "x=-2:2,y=-1:1")
		taken, err := Take(t.Context(), p)
		if err != nil {
			t.Errorf("%s: %v", text, err)
			continue
		}
		program, _ := enclose.NewProgram(taken.Graph, taken.Outputs, taken.InputIDs())
		for _, x := range []float64{-2, -1, -0.98, -0.5, -0.02, 0, 1e-9, 0.02, 0.5, 1, 1.25, 2} {
			for _, y := range []float64{-0.5, -0.02, 0.02, 1} {
				want, err := oracle.Formula(p, []float64{x, y})
				if err != nil && x == 0 && len(taken.Limits) > 0 {
					continue
				}
				got := make([]interval.Interval, 1)
				if err != nil || !program.Intervals(got, points([]float64{x, y})) || !oracle.Near(want[0], got[0], 1) {
					t.Errorf("%s at %v, %v is %v (%v), and not in %v", text, x, y, want, err, got)
				}
			}
		}
	}
}

func TestABranchMustBeDefinedWhereItIsTaken(t *testing.T) {
	for text, want := range map[string]string{
		"if(x>-0.5,sqrt(x),0)": "at x = -0.5", "if(x>0,0,sqrt(x))": "negative", "if(x>0,1/x,0)": "at x = 0", "if(x>=0,log(x),0)": "at x = 0",
		"if(x>0,asin(x),0)": "beyond", "if(sqrt(x)>1,1,2)": "negative", "if(x>0 or y>0,sqrt(x),0)": "negative",
		"if(x>-1,x*log(x),0)": "logarithm", "if(x>0,sqrt(x),0)+sqrt(x)": "negative", "if(x>=2,sqrt(-x),0)": "at x = 2",
		"sign(x)*x/x": "divides by zero", "x/sign(x)": "divides by zero", "sign(x)/sign(x)": "divides by zero",
	} {
		if _, err := Take(t.Context(), parse(t, text, "x=-2:2,y=-1:1")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

// Each first branch is taken only where it is 0/0, and is undefined all around. Its guard would give it a limit from there.
func TestALimitDoesNotComeFromWhereABranchIsUndefined(t *testing.T) {
	for _, c := range [][2]string{
		{"if(x>=0,sqrt(x)^2/x,1)", "x=-1:0"},
		{"if(y>=0,x*y/y^1.5*sqrt(y),x)", "x=1:2,y=-1:0"},
		{"if(x^2*(x-1)>=0,sqrt(x^2*(x-1))^2/x^2,-1)", "x=-1:0.5"},
		{"if(x>=0,x^y/x^y,1)", "x=-1:0,y=0.5:1"},
		{"if(x>=0,x^x,1)", "x=-1:0"},
	} {
		if _, err := Take(t.Context(), parse(t, c[0], c[1])); !MayMend(err) {
			t.Errorf("%s on %s: got %v, want it refused", c[0], c[1], err)
		}
	}
}

// The quotient is |x|/x, and 0 is apart from the rest of each domain. Without its second branch it would tend to 1 there.
func TestALimitHeedsABranchThatIsTakenBesideTheDomain(t *testing.T) {
	const text = "if(x>=0,x,-x)/x"
	for _, p := range []*formula.Problem{parse(t, text, "x=-1:0", "x>=0"), parse(t, text, "x=-1:1", "x>=0", "x<=0")} {
		if _, err := Take(t.Context(), p); !MayMend(err) {
			t.Errorf("where %v: got %v, want it refused", p.Where, err)
		}
	}
	for _, p := range []*formula.Problem{parse(t, text, "x=-1:1", "x>=0"), parse(t, "if(x^2>0.1,sin(x-1)/(x-1),0)", "x=-2:2", "x^2>=0.5")} {
		if taken, err := Take(t.Context(), p); err != nil || taken.MayJump() {
			t.Errorf("%s where %v keeps its dead branch, or is refused: %v", p.Text, p.Where, err)
		}
	}
}
