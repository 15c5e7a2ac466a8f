package holder

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/build/jet"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The limits on a network. Tying the sum to a formula takes time in the square of the nodes.
const (
	maxAlpha        = jet.MaxOrder
	maxNodes        = 2500   // points of the grid
	maxCoefficients = 50_000 // nodes × monomials × outputs
	maxMonomials    = 300
)

// Target is a function on a box, with its derivatives.
type Target struct {
	problem *formula.Problem
	alpha   float64
	box     []interval.Interval // floats within the problem's box
	outputs int
	indices [][]int // of the monomials

	// coefficients returns, for each output, ∂ᵐf/m! at a point, in the order of indices.
	coefficients func(x []float64) ([][]interval.Interval, error)
	values       func(dst, x []float64)
}

func newTarget(p *formula.Problem, outputs int, alpha float64) (*Target, error) {
	if !(alpha > 0 && alpha <= maxAlpha) {
		return nil, fmt.Errorf("alpha is %v: the holder method needs an order of smoothness above 0 and at most %d, as in Options.Alpha 3",
			alpha, maxAlpha)
	}
	t := &Target{problem: p, alpha: alpha, outputs: outputs}
	_, t.box = enclose.Box(p)
	monomials := 1.0
	for k := 1; k <= t.degree(); k++ {
		monomials = monomials * float64(len(t.box)+k) / float64(k)
	}
	nodes := math.Pow(2, float64(len(t.box)))
	if nodes > maxNodes || monomials > maxMonomials || nodes*monomials*float64(outputs) > maxCoefficients {
		return nil, fmt.Errorf("the network is too large to build: "+
			"with %d inputs and alpha %v, even one cell has %.4g nodes of %.4g monomials each, "+
			"and the limits are %d nodes, %d monomials and %d coefficients in all; lower alpha, or use the structural method",
			len(t.box), alpha, nodes, monomials, maxNodes, maxMonomials, maxCoefficients)
	}
	for j, side := range t.box {
		if width := side.Hi - side.Lo; !(width > max(1e-9*side.Mag(), 1e-25) && width < 1e25) {
			return nil, fmt.Errorf("the range of %s cannot hold a grid: "+
				"its width must be from 1e-25 to 1e25, and above 1e-9 of its ends; rescale that input, or put its value in the formula",
				p.Box[j].Name)
		}
	}
	t.indices = jet.Indices(len(t.box), t.degree())
	return t, nil
}

// Problem returns the target's box, with its formula if it has one.
func (t *Target) Problem() *formula.Problem { return t.problem }

func (t *Target) degree() int { return int(math.Ceil(t.alpha)) - 1 }

// MaxCells returns the finest grid within the limits, in cells along each axis.
func (t *Target) MaxCells() int {
	most, cells := min(maxNodes, maxCoefficients/(len(t.indices)*t.outputs)), 1
	for math.Pow(float64(cells+2), float64(len(t.box))) <= float64(most) {
		cells++
	}
	return cells
}

// centred returns the slope and the offset that take an input to y.
func (t *Target) centred(axis int) (slope, offset float64) {
	side := t.box[axis]
	return 2 / (side.Hi - side.Lo), -(side.Hi + side.Lo) / (side.Hi - side.Lo)
}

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
		nearer, farther := near(x, 0x1p-44), near(x, 0x1p-24) // far enough apart to show a derivative that grows without bound
		if nearer != nil && farther != nil && settled(nearer, farther) {
			return nearer, nil
		}
		return nil, fmt.Errorf("the formula has no finite derivatives of order %d at %s, which alpha %v needs: "+
			"lower alpha, or shrink the box", t.degree(), t.describe(x), alpha)
	}
	return t, nil
}

// settled reports whether coefficients have stopped growing on the way to a point.
func settled(nearer, farther [][]interval.Interval) bool {
	const factor, slack = 1.2, 1e-3 // the slack is for a coefficient that tends to 0
	for o := range nearer {
		for k, c := range nearer[o] {
			if !(c.Mig() <= factor*farther[o][k].Mag()+slack) {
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
	if most := int(math.Log2(maxNodes)); inputs < 1 || inputs > most {
		return nil, fmt.Errorf("the function has %d inputs: give 1 to %d", inputs, most)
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
				return nil, fmt.Errorf("the derivative %v at %s is %v: every one up to order %d must be finite",
					m, t.describe(x), value, t.degree())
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
