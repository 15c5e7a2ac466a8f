package holder

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/jet"
)

// FromFormula returns a target whose derivatives come from the formula, which must be defined on its box.
func FromFormula(p *formula.Problem, alpha float64) (*Target, error) {
	t, err := newTarget(p, len(p.Outputs), alpha)
	if err != nil {
		return nil, err
	}
	space := jet.NewSpace(len(t.box), t.degree())
	// near expands a share of the box away from x, in a direction that no kink is likely to follow.
	near := func(x []float64, share float64) (coefficients [][]interval.Interval) {
		cell := make([]interval.Interval, len(x))
		for j, side := range t.box {
			cell[j] = interval.Point(x[j] + math.Copysign(share*side.Width()/math.Sqrt(float64(j+2)), side.Mid()-x[j]))
		}
		for _, j := range space.Of(p, cell) {
			if j.Order < t.degree() {
				return nil
			}
			coefficients = append(coefficients, j.C)
		}
		return coefficients
	}
	t.values = p.Evaluator().Eval
	t.coefficients = func(x []float64) ([][]interval.Interval, error) {
		if coefficients := near(x, 0); coefficients != nil {
			return coefficients, nil
		}
		// A term has a kink here, as in abs(x)^3. The derivatives of the whole are the limits from one side, if it has them.
		if nearer, farther := near(x, 0x1p-44), near(x, 0x1p-24); nearer != nil && farther != nil && settled(nearer, farther) {
			return nearer, nil
		}
		return nil, fmt.Errorf("the formula has no finite derivatives of order %d at %s, which alpha %v needs: lower alpha, or shrink the box", t.degree(), t.describe(x), alpha)
	}
	return t, nil
}

// settled reports whether coefficients have stopped growing on the way to a point.
func settled(nearer, farther [][]interval.Interval) bool {
	for o := range nearer {
		for k, c := range nearer[o] {
			if !(c.Mig() <= 1.2*farther[o][k].Mag()+1e-3) {
				return false
			}
		}
	}
	return true
}

func (t *Target) describe(x []float64) string {
	var parts []string
	for j, side := range t.problem.Box {
		parts = append(parts, fmt.Sprintf("%s=%.6g", side.Name, x[j]))
	}
	return strings.Join(parts, ",")
}

// FromFunction returns a target on the unit cube. derivative(x, m) is ∂ᵐf at x, and is taken to be exact.
func FromFunction(inputs int, alpha float64, derivative func(x []float64, m []int) float64) (*Target, error) {
	if inputs < 1 || inputs > int(math.Log2(MaxNodes)) {
		return nil, fmt.Errorf("the function has %d inputs: give 1 to %d", inputs, int(math.Log2(MaxNodes)))
	}
	var sides []string
	for j := range inputs {
		sides = append(sides, fmt.Sprintf("x%d=0:1", j+1))
	}
	p, err := formula.ParseBox(strings.Join(sides, ","))
	if err != nil {
		return nil, err
	}
	t, err := newTarget(p, 1, alpha)
	if err != nil {
		return nil, err
	}
	t.values = func(dst, x []float64) { dst[0] = derivative(slices.Clone(x), make([]int, inputs)) }
	t.coefficients = func(x []float64) ([][]interval.Interval, error) {
		var coefficients []interval.Interval
		for _, m := range t.indices {
			value := derivative(slices.Clone(x), slices.Clone(m))
			c := interval.Point(value)
			if !c.IsFinite() {
				return nil, fmt.Errorf("the derivative %v at %s is %v: every one up to order %d must be finite", m, t.describe(x), value, t.degree())
			}
			coefficients = append(coefficients, c.Div(factorial(m)))
		}
		return [][]interval.Interval{coefficients}, nil
	}
	return t, nil
}

func factorial(m []int) interval.Interval {
	product := interval.One
	for _, power := range m {
		for k := 2; k <= power; k++ {
			product = product.Scale(float64(k))
		}
	}
	return product
}

// Assumed bounds |f − P| for a function on the unit cube whose Hölder norm is at most radius.
//
// A node z has weight only within a cell's side h of it on each axis. There Taylor's theorem bounds |f − P_z| by the sum over
// |m| = q of hᵠ/m! times the change in ∂ᵐf, which is at most its Hölder constant times (d·h)ˢ. So |f − P| ≤ R·dˢ·h^α.
func (g *Grid) Assumed(radius float64) float64 {
	t := g.target
	h, alpha := interval.One.Over(g.Cells).Widen(0x1p-52), interval.Point(t.alpha) // the knots are rounded
	return interval.Point(float64(len(t.box))).Pow(alpha.Shift(-float64(t.degree()))).Mul(h.Pow(alpha)).Scale(radius).Hi
}
