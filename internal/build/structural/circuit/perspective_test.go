package circuit

import (
	"math/big"
	"testing"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The last has its steepest break away from 0, and is not 0 there.
var hingedAnywhere = append([]string{"pwl:1:2,2:2,3:5,4:6"}, hinged...)

func TestAPerspectiveMultipliesItsBlocksErrorByTheScale(t *testing.T) {
	const tolerance = 1e-4
	sector := Sector{Ratio: interval.Interval{Lo: -1, Hi: 3}, Scale: interval.Interval{Lo: 2, Hi: 40}}
	for _, activation := range hingedAnywhere {
		for _, depth := range []int{1, 3} {
			parts := partsFor(t, activation)
			p, c := circuitFor(t, "x^2/y", "x=-2:6,y=2:40", parts)
			square := parts.Square(sector.Ratio, tolerance, Limits{Depth: depth, LayerCarriers: 2})
			value := c.Perspective(square, c.Input(0), c.Input(1), sector, p.Outputs[0])
			net, w := emit(t, c, value)
			if bound := proved(t, p, net, w); !(bound <= 1.01*value.Error && value.Error <= tolerance*sector.Scale.Hi) {
				t.Errorf("%s in %d layers: %g is proved, and %g was expected", activation, depth, bound, value.Error)
			}
		}
	}
}

// (x + 1)²/(x + 2) is x + 1/(x + 2), so a tail for s²/w gives 1 + 2x + 3/(x + 2) with a tilt of −1 and a weight of 3.
func TestATailIsProvedWithItsLineAndItsWeight(t *testing.T) {
	const tolerance = 1e-5
	ratio := interval.Interval{Lo: 0.49, Hi: 0.76}
	for _, activation := range hingedAnywhere {
		parts := partsFor(t, activation)
		p, c := circuitFor(t, "1+2*x+3/(x+2)", "x=0:2", parts)
		square := parts.Square(ratio, tolerance, anyDepth)
		block := &Block{
			Stage: Stage{Curves: []Curve{
				{Linear: 1, Offset: 1, Range: interval.Interval{Lo: 1, Hi: 3}, Lipschitz: 1},
				{Linear: 1, Offset: 2, Range: interval.Interval{Lo: 2, Hi: 4}, Lipschitz: 1},
			}},
			Tilt: -1, Error: 1e-8, Cells: 1000,
			Tail: &Tail{
				Block: square, Offset: 1, Weight: 3, Ratio: ratio, Scale: 4,
				Term: func(g *formula.Graph, s, w formula.ID) formula.ID {
					return g.Apply(formula.Div, g.Power(s, big.NewRat(2, 1)), w)
				},
			},
		}
		net, w := emit(t, c, c.Apply(block, c.Input(0), p.Outputs[0]))
		if bound := proved(t, p, net, w); !(bound <= 1.01*block.TotalError()) || len(net.Layers()) != block.Depth()+1 {
			t.Errorf("%s: %g is proved in %d layers, for %g in %d", activation, bound, len(net.Layers())-1, block.TotalError(), block.Depth())
		}
	}
}
