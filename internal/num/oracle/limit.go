package oracle

import (
	"math"
	"math/big"

	"github.com/epsnet/epsnet/internal/formula"
)

// LimitScale is the scale for Near that covers the error of Beside.
const LimitScale = 1e45

// Beside returns the outputs of a problem's text, with no limit taken, at a point moved some 2⁻⁷⁰ of the way to the middle of the box.
// That stands for the limit at the point, if the formula cancels to the second order at most, and is not too steep there.
func Beside(p *formula.Problem, point []*big.Float) ([]*big.Float, error) {
	written, err := formula.Parse(p.Text, p.BoxText)
	if err != nil {
		return nil, err
	}
	lo, hi := p.Ranges()
	var moved []*big.Float
	for i, x := range point {
		step := math.Copysign((hi[i]-lo[i])*math.Sqrt(float64(i)+math.Pi), (lo[i]+hi[i])/2-Float(x))
		moved = append(moved, add(x, ldexp(Number(step), -70)))
	}
	return Terms(written.Graph, written.Outputs, moved)
}
