package structural

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/build/structural/normal"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/replay"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
)

func newBuilder(t *testing.T, text, box, activation string, maxDepth int) *Builder {
	t.Helper()
	p, err := formula.Parse(text, box)
	f, otherErr := sigma.Parse(activation)
	if err != nil || otherErr != nil {
		t.Fatal(err, otherErr)
	}
	b := NewBuilder(p, &circuit.Parts{Activation: f}, maxDepth, 0)
	b.ceiling = math.Inf(1)
	return b
}

func build(t *testing.T, text, box, activation string, eps float64, maxDepth int) (*formula.Problem, *Candidate, error) {
	t.Helper()
	b := newBuilder(t, text, box, activation, maxDepth)
	c, err := b.Build(t.Context(), slices.Repeat([]float64{0.99 * eps}, len(b.problem.Outputs)), eps)
	return b.problem, c, err
}

// lowered returns a draft that has been through the lower pass, and its builder.
func lowered(t *testing.T, text, box string, how strategy, eps ...float64) (*Builder, *draft) {
	t.Helper()
	b := newBuilder(t, text, box, "relu", 0)
	d := &draft{eps: eps, strategy: how, style: style{layerCarriers: 1, productShare: 1, centred: true}}
	if err := b.lower(t.Context(), d); err != nil {
		t.Fatal(err)
	}
	return b, d
}

// fused builds the formula as it is written, and rewrites nothing.
var fused = everywhere(asWritten)

var strategyNamed = map[string]strategy{
	"fused":              fused,
	"stepwise":           everywhere(asWritten, stepwise),
	"separated":          everywhere(asWritten, separate, splitLogarithm),
	"ridges":             everywhere(asWritten, asRidges),
	"logarithms":         everywhere(normal.Logarithms, splitLogarithm),
	"logarithms of sums": everywhere(normal.Logarithms, splitLogarithm, splitLogOfASum),
}

// samples returns the values of the terms at seeded points of the box.
func samples(p *formula.Problem, ids ...formula.ID) (rows [][]float64) {
	random := rand.New(rand.NewPCG(3, 4))
	box, _ := enclose.Box(p)
	var inputs []formula.ID
	for i := range box {
		inputs = append(inputs, formula.ID(i))
	}
	evaluator := p.Graph.Evaluator(ids, inputs)
	for range 50 {
		var x []float64
		for _, side := range box {
			x = append(x, side.Lo+side.Width()*random.Float64())
		}
		row := make([]float64, len(ids))
		evaluator.Eval(row, x)
		rows = append(rows, row)
	}
	return rows
}

func near(a, b float64) bool { return math.Abs(a-b) <= 1e-11*(1+math.Abs(a)) }

// Each row needs the construction that it names to stay within its neurons, and its witness must prove it at the first try.
func TestConstructions(t *testing.T) {
	for _, c := range []struct {
		name, formula, box, activation string
		eps                            float64
		maxDepth, neurons              int
	}{
		{"fewest knots", "log(x)", "x=1:32", "relu", 0.005, 1, 13},
		{"exact", "abs(x-0.3)+max(x,0)", "x=-1:1", "relu", 1e-12, 0, 3},
		{"saw-tooth", "x^2", "x=0:1", "relu", 1e-9, 0, 32},
		{"quadratic with a short last piece", "exp(v/0.026)/1e12", "v=0:0.7", "relu", 1e-5, 0, 40},
		{"fold", "1/(1+25*x^2)", "x=-1:1", "relu", 1e-4, 0, 35},
		{"tilted fold", "gelu(x)", "x=-6:6", "relu", 1e-4, 0, 33},
		{"folds in levels", "sin(x)", "x=0:300", "relu", 1e-4, 0, 52},
		{"product", "x*y", "x=-1:1,y=-1:1", "relu", 1e-4, 0, 27},
		{"factor far from 0", "x*y", "x=1e6:1e6+1,y=0:2", "relu", 1e-4, 0, 27},
		{"fixed factor", "x*y", "x=1:1,y=0:2", "relu", 1e-6, 0, 4},
		{"common factor", "x*y+x*z-2*x*w", "x=0:1,y=0:1,z=0:1,w=0:1", "relu", 1e-3, 0, 24},
		{"ridge", "sin(x+y)*exp(x+y)", "x=0:1,y=0:1", "relu", 1e-3, 1, 26},
		{"separation", "(x-y^3)*exp(-x^2-y^2)", "x=-2:2,y=-2:2", "relu", 1e-3, 0, 170},
		{"separation with constants", "(2*x+3*y)*(x/7)*exp(x-y+1)/z", "x=0:1,y=0:1,z=1:2", "relu", 1e-3, 0, 130},
		{"a square in disguise", "x^2+2*x*y+y^2", "x=0:1,y=0:1", "relu", 1e-6, 0, 22},
		{"completed squares", "a*b+a*c+a*d+b*c+2*b*d-c*d+a^2-3*d^2+b^2+c^2+d*g", "a=0:1,b=0:1,c=0:2,d=-1:1,g=5:6", "relu", 1e-3, 0, 60},
		{"a form under a function", "exp(-(x^2+1.2*x*y+y^2))", "x=-2:2,y=-2:2", "relu", 1e-3, 0, 45},
		{"a form in functions", "sin(x)*cos(y)+sin(x)*z+cos(y)*z", "x=0:3,y=0:3,z=0:1", "relu", 1e-3, 0, 89},
		{"a cube in disguise", "x^3+3*x^2*y+3*x*y^2+y^3+x*z", "x=0:1,y=0:1,z=0:1", "relu", 1e-3, 0, 38},
		{"ridges in one layer", "x*y*z; (x^2+y-11)^2/100", "x=-1:1,y=-1:1,z=2:3", "relu", 1e-2, 1, 110},
		{"smooth ridges", "x^3-3*x*y^2", "x=-1:1,y=-1:1", "tanh", 1e-3, 0, 7},
		{"a shared term in either order", "sin(x+y)*exp(y+x)", "x=0:1,y=0:1", "relu", 1e-3, 1, 26},
		{"stepwise", "x^3", "x=-2:3", "relu", 1e-8, 0, 130},
		{"logarithms", "a^0.7*b^1.3*c^0.4*d/g^2*h", "a=1:2,b=1:2,c=1:2,d=1:2,g=1:2,h=1:2", "relu", 0.2, 0, 40},
		{"a root by logarithms", "sqrt(l*m/(g*k))", "l=0.1:10,m=1:100,g=1:25,k=1:4", "relu", 0.01, 0, 140},
		{"a function of a logarithm", "a/(log(r/w)*(1+b/(w^2*log(r/w))))", "a=1:2,b=1:2,r=100:50000,w=0.05:0.15", "relu", 1e-5, 0, 185},
		{"logarithms of sums", "exp(x)/(exp(x)+exp(y)); log(exp(x)+exp(y)+exp(z))", "x=-10:10,y=-10:10,z=-10:10", "relu", 0.01, 0, 70},
		{"shared products", "p=x*y; q=(p*x)*(p*y); r=(q*x)*(q*y); s=(r*x)*(r*y); t=(s*x)*(s*y); u=(t*x)*(t*y); u", "x=0:1,y=0:1", "relu", 0.1, 0, 400},
		{"cancelling sum", "sin(t-pi)+sin(t)+x*y-y*x", "t=0:1,x=0:1,y=0:1", "relu", 1e-6, 0, 0},
		{"extrema", "max(x,y,z); min(x,y)", "x=0:1,y=0:1,z=0:1", "relu", 1e-12, 0, 7},
		{"power at a zero base", "x^y", "x=0:1,y=1:2", "relu", 0.01, 0, 65},
		{"angles", "atan2(y,x); atan2(x,y); atan2(y,-x); atan2(-x,y)", "x=1:2,y=0:1", "relu", 0.01, 0, 110},
		{"depth limit", "sin(x)*exp(-y^2)", "x=-pi:pi,y=-2:2", "relu", 1e-3, 3, 130},
		{"leaky", "sin(x)*y", "x=-pi:pi,y=0:2", "leaky-relu:0.1", 1e-3, 0, 60},
		{"two breaks", "sin(x)*y", "x=-pi:pi,y=0:2", "pwl:-1:0,0:0,1:1,2:1", 1e-3, 0, 60},
		{"smooth", "sin(x)*y", "x=-pi:pi,y=0:2", "softplus", 1e-4, 0, 11},
	} {
		t.Run(c.name, func(t *testing.T) {
			p, built, err := build(t, c.formula, c.box, c.activation, c.eps, c.maxDepth)
			if err != nil {
				t.Fatal(err)
			}
			if size := built.Network.Size(); size.Neurons > c.neurons || c.maxDepth > 0 && size.Depth > c.maxDepth {
				t.Errorf("%d neurons at depth %d, want at most %d", size.Neurons, size.Depth, c.neurons)
			}
			bounds, err := replay.Check(context.Background(), p, built.Network, built.Witness)
			if err != nil {
				t.Fatal(err)
			}
			for o, bound := range bounds.RunError {
				if !(bound.Mag() <= c.eps) {
					t.Errorf("output %d: the witness proves %v, not %v", o, bound.Mag(), c.eps)
				}
			}
		})
	}
}

func TestTooSmallADepthIsDeclined(t *testing.T) {
	_, _, err := build(t, "sin(x*y)", "x=0:1,y=0:1", "relu", 1e-3, 1)
	if _, declined := errors.AsType[*driver.Unmet](err); !declined {
		t.Errorf("got %v, want a refusal", err)
	}
}

// expiring is a context that runs out after it has been asked so many times.
type expiring struct {
	context.Context
	left int
}

func (c *expiring) Err() error {
	if c.left--; c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestADeadlineAtAnyMomentIsAnError(t *testing.T) {
	p, err := formula.Parse("x*y+sin(x)", "x=0:1,y=0:1")
	if err != nil {
		t.Fatal(err)
	}
	for asked := 0; ; asked += 1 + asked/50 {
		ctx := &expiring{context.Background(), asked}
		_, err := NewBuilder(p, &circuit.Parts{Activation: sigma.ReLU()}, 0, 0).Build(ctx, []float64{1e-4}, 1e-4)
		if ctx.left >= 0 {
			return
		}
		if !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("with the deadline at check %d, got %v", asked, err)
		}
	}
}
