package structural

import (
	"math"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/check/replay"
)

// The checker must accept whichever strategy wins, so every one that the search tries must give a witness that proves its aim.
func TestEveryStrategyIsProved(t *testing.T) {
	for _, c := range []struct {
		formula, box string
		eps          float64
	}{
		{"a*b^2*c*r^2*w^4/(w^2-v^2)^2", "a=1:2,b=1:2,c=1:2,r=1:2,w=1:2,v=3:5", 0.04},
		{"(a*x+b*y)/(a+b)", "a=1:5,b=1:5,x=-1:5,y=1:5", 0.02},
		{"1/(sqrt(a^2+c)-a)", "a=-3:5,c=1:2", 0.02},
		{"sqrt(a^2+b^2-2*a*b*cos(t))", "a=1:2,b=3:4,t=0:3", 0.02},
		{"exp(-(x-1)^2-y^2)+exp(-(x+1)^2-(y-1)^2)", "x=-1:1,y=-1:1", 0.02},
		{"x^2+cos(9*x)+y*cos(9*x)^2", "x=-2:2,y=0:1", 0.02},
		{"tanh((x*y)^n)", "x=0:2,y=1:2,n=1:2", 0.02},
		{"x*y*z; x*y*z+log(x*y); z*(y*x)", "x=1:2,y=1:3,z=2:3", 0.02},
	} {
		b := newBuilder(t, c.formula, c.box, "relu", 0)
		eps := slices.Repeat([]float64{0.99 * c.eps}, len(b.problem.Outputs))
		proved := 0
		for _, tried := range b.searchStrategies(t.Context(), eps) {
			if tried.err != nil || b.checkDomain(t.Context(), tried.plan) != nil {
				continue
			}
			b.ceiling = math.Inf(1)
			plain := b.firstStyle()
			plain.fineness = undivided // so that the bound is foreseen exactly
			d, err := b.runPasses(t.Context(), draft{eps: eps, strategy: tried.strategy, style: plain})
			if err != nil {
				continue
			}
			net, witness, err := d.layout.Emit()
			if err != nil {
				t.Fatal(err)
			}
			name := c.formula + " with " + d.plan.describe(d.strategy)
			bounds, err := replay.Check(t.Context(), b.problem, net, witness)
			if err != nil {
				t.Errorf("%s: %v", name, err)
				continue
			}
			for o, bound := range bounds.RunError {
				if !(bound.Mag() <= 1.05*c.eps) {
					t.Errorf("%s: output %d is proved to %v, not %v", name, o, bound.Mag(), c.eps)
				}
			}
			proved++
		}
		if proved < 3 {
			t.Errorf("%s: only %d strategies gave a network", c.formula, proved)
		}
	}
}
