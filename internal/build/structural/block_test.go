package structural

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/sigma"
)

func stageAt(f sigma.Func, s circuit.Stage, curve int, t float64) float64 {
	c := s.Curves[curve]
	y := c.Offset + c.Linear*t
	for k, w := range c.Weights {
		y += w * f.Value(s.Slopes[k]*t+s.Biases[k])
	}
	return y
}

// blockAt evaluates a block by its definition.
func blockAt(f sigma.Func, b *circuit.Block, t float64) float64 {
	u := t
	for _, fold := range b.Folds {
		u = stageAt(f, fold, 0, u)
	}
	y := b.Tilt*t + stageAt(f, b.Stage, 0, u)
	for k, square := range b.Squares {
		y += square.Sign * blockAt(f, square.Block, stageAt(f, b.Stage, k+1, u))
	}
	return y
}

func TestEachKindOfBlockWinsSomewhereAndKeepsItsError(t *testing.T) {
	for _, c := range []struct {
		kind, formula, box, activation string
		tolerance                      float64
		depth                          int
	}{
		{"exact polyline", "abs(abs(x)-1)", "x=-2:3", "relu", 1e-9, 9},
		{"polyline", "exp(x)", "x=0:2", "relu", 1e-4, 1},
		{"piecewise quadratic", "exp(x)", "x=0:2", "relu", 1e-5, 9},
		{"folded polyline", "cos(x)", "x=-20:20", "relu", 0.05, 9},
		{"folded piecewise quadratic", "gelu(x)", "x=-6:6", "leaky-relu", 1e-5, 9},
		{"line", "sin(x)", "x=0:0.1", "tanh", 1e-3, 9},
		{"fitted layer", "exp(x)", "x=0:2", "tanh", 1e-3, 9},
	} {
		_, d := lowered(t, c.formula, c.box, fused, c.tolerance)
		b, f := newBuilder(t, c.formula, c.box, c.activation, 0), d.plan.outputs[0].function
		block := b.block(f, c.tolerance, nil, circuit.Limits{Depth: c.depth, LayerCarriers: 1})
		if block.Kind != c.kind || block.Depth() > c.depth || !(block.TotalError() <= c.tolerance) {
			t.Errorf("want a %s, got a %s of depth %d and error %g", c.kind, block.Kind, block.Depth(), block.TotalError())
		}
		for i := range 1001 {
			x := f.span.Lo + f.span.Width()*float64(i)/1000
			if gap := math.Abs(blockAt(b.parts.Activation, block, x) - f.at(x)); !(gap <= block.TotalError()) {
				t.Fatalf("the %s errs by %g at %g, and claims %g", c.kind, gap, x, block.TotalError())
			}
		}
	}
}

func TestAFailureUnderACeilingIsNotRemembered(t *testing.T) {
	b, d := lowered(t, "exp(x)", "x=0:2", fused, 1e-6)
	f, limits := d.plan.outputs[0].function, circuit.Limits{Depth: 9}
	b.ceiling = 3
	if block := b.block(f, 1e-6, nil, limits); block != nil {
		t.Fatalf("a %s was built far above the ceiling", block.Kind)
	}
	b.ceiling = math.Inf(1)
	block := b.block(f, 1e-6, nil, limits)
	if block == nil || b.block(f, block.TotalError(), nil, limits) != block {
		t.Error("without the ceiling a block must be found, and serve down to its own error")
	}
}

func TestFewestLinksStaysInItsTube(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		grid, slope, radius := []point{{}}, 0.0, 0.01+random.Float64()
		for range 2 + random.IntN(200) {
			last, step := grid[len(grid)-1], 0.01+random.Float64()
			slope += random.NormFloat64()
			grid = append(grid, point{last.x + step, last.y + slope*step})
		}
		path := fewestLinks(grid, slices.Repeat([]float64{1}, len(grid)), radius)
		if len(path) > len(grid) || path[0].x != 0 || path[len(path)-1].x != grid[len(grid)-1].x {
			t.Fatalf("a path of %d points for a grid of %d, from %v to %v", len(path), len(grid), path[0], path[len(path)-1])
		}
		for _, pair := range [][2][]point{{grid, path}, {path, grid}} {
			for _, p := range pair[0] {
				i := max(slices.IndexFunc(pair[1], func(q point) bool { return q.x >= p.x }), 1)
				a, b := pair[1][i-1], pair[1][i]
				if gap := math.Abs(line{a, (b.y - a.y) / (b.x - a.x)}.at(p.x) - p.y); !(gap <= radius*(1+1e-6)) {
					t.Fatalf("the path strays %v from the grid at %v, beyond %v", gap, p.x, radius)
				}
			}
		}
	}
}
