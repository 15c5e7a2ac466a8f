package structural

import (
	"math"
	"testing"

	"github.com/epsnet/epsnet/internal/build/structural/circuit"
	"github.com/epsnet/epsnet/internal/sigma"
)

// tailedAt evaluates a block that may have a tail, and checks that each tail's arguments stay where it says.
func tailedAt(t *testing.T, f sigma.Func, b *circuit.Block, x float64) float64 {
	t.Helper()
	tail := b.Tail
	if tail == nil {
		return blockAt(f, b, x)
	}
	s, w := stageAt(f, b.Stage, 0, x), stageAt(f, b.Stage, 1, x)
	if !(w > 0 && tail.Ratio.Contains(s/w)) {
		t.Fatalf("at %g a tail reads %g over %g, outside %v", x, s, w, tail.Ratio)
	}
	return b.Tilt*x + tail.Offset + tail.Weight*w*tailedAt(t, f, tail.Block, s/w)
}

func requestFor(t *testing.T, text, box, activation string, tolerance float64, depth int) blockRequest {
	t.Helper()
	_, d := lowered(t, text, box, fused, tolerance)
	return blockRequest{
		blockMaker: &newBuilder(t, text, box, activation, 0).blockMaker, function: d.plan.outputs[0].function,
		tolerance: tolerance, limits: circuit.Limits{Depth: depth, LayerCarriers: 1},
	}
}

func TestConicAndHyperbolaBlocksKeepTheirErrors(t *testing.T) {
	const depth = 12
	for _, c := range []struct {
		build        func(blockRequest) *circuit.Block
		formula, box string
	}{
		{conic, "sqrt(x)", "x=0:1"},
		{conic, "sqrt(x)", "x=0.01:100"},
		{conic, "sqrt(1+x^2)", "x=-3:5"},
		{conic, "sqrt(1-x^2)", "x=-1:1"},
		{hyperbola, "1/x", "x=0.1:10"},
		{hyperbola, "x/(2+x)", "x=0:10"},
		{hyperbola, "x^2/(x-3)", "x=-1:2"},
	} {
		for _, activation := range []string{"relu", "leaky-relu:0.1", "pwl:-1:0,0:0,6:6,7:6"} {
			for _, tolerance := range []float64{1e-3, 1e-5} {
				r := requestFor(t, c.formula, c.box, activation, tolerance, depth)
				block := c.build(r)
				if block == nil || block.Tail == nil || block.Depth() > depth || !(block.TotalError() <= tolerance) {
					t.Fatalf("%s with %s at %g: got %+v", c.formula, activation, tolerance, block)
				}
				for i := range 501 {
					x := r.span.Lo + r.span.Width()*float64(i)/500
					if gap := math.Abs(tailedAt(t, r.parts.Activation, block, x) - r.at(x)); !(gap <= block.TotalError()) {
						t.Fatalf("%s with %s errs by %g at %g, and claims %g", c.formula, activation, gap, x, block.TotalError())
					}
				}
			}
		}
	}
}

func TestConicAndHyperbolaBlocksDeclineOtherFunctions(t *testing.T) {
	for _, text := range []string{"exp(x)", "sqrt(1+x^3)", "1/x^2"} {
		if r := requestFor(t, text, "x=1:3", "relu", 1e-5, 9); conic(r) != nil || hyperbola(r) != nil {
			t.Errorf("%s is taken for a conic", text)
		}
	}
	if conic(requestFor(t, "sqrt(x)", "x=1:3", "relu", 1e-5, 1)) != nil {
		t.Error("a conic block needs two layers")
	}
}
