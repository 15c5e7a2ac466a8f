package limit

import (
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
)

// Each condition leaves a ball of the box, so it is kept just if it is seen to be convex. None of those that are dropped is convex.
func TestOnlyConvexConditionsShapeALimit(t *testing.T) {
	for where, kept := range map[string]bool{
		"x+y<=1": true, "x^2+y^4<=1": true, "abs(x)+exp(y)<=2": true, "max(x,y^2)<=1": true, "min(x,1-y^2)>=0": true, "-2*x^2>=y": true,
		"x^2>=1": false, "-x^2<=y": false, "y>=x^3": false, "y>=(x^2-1)^2": false, "abs(abs(x)-1)<=0.5": false, "y>=exp(-x^2)": false,
		"y<=exp(x)": false, "max(x,y)>=0": false, "min(x,y)<=0": false, "y>=max(0,-x^2+1)": false, "y>=max(1-x^2,0)": false,
		"y<=min(x^2,1)": false, "y<=min(1,x^2)": false, "x*y<=1": false, "x<=0 or y<=0": false,
		"y>=(exp(40)-exp(40+1e-17))*x^2/1e9": false,
	} {
		p, err := formula.Parse("x", "x=-2:2,y=-2:2", where)
		if err != nil {
			t.Fatal(err)
		}
		if got := len(aroundDomain(p).Conditions) == 1; got != kept {
			t.Errorf("%s is kept: %v", where, got)
		}
	}
}
