// Package holder builds the network of Ohn and Kim's Theorem 1, from Taylor polynomials on a grid.
//
// Let P_z be the polynomial of degree ⌈α⌉−1 at the node z, and φ_z the product of hats that is 1 at z and 0 at
// the other nodes. The local Taylor sum P = Σ φ_z·P_z is near f. In y, the inputs scaled to [−1,1], it is
// Σₘ gₘ·yᵐ, where gₘ interpolates the nodes' coefficients of yᵐ linearly along each axis. Such a function
// is a weighted sum of products of distances |xⱼ − zⱼ|, so the network needs only |t| and products.
package holder

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/jet"
	"github.com/epsnet/epsnet/internal/proof/enclose"
)

// The limits on a network. Tying the sum to a formula takes time in the square of the nodes.
const (
	MaxAlpha        = jet.MaxOrder
	MaxNodes        = 2500   // points of the grid
	MaxCoefficients = 50_000 // nodes × monomials × outputs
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
	if !(alpha > 0 && alpha <= MaxAlpha) {
		return nil, fmt.Errorf("alpha is %v: the holder method needs an order of smoothness above 0 and at most %d, as in --alpha 3", alpha, MaxAlpha)
	}
	t := &Target{problem: p, alpha: alpha, outputs: outputs}
	_, t.box = enclose.Box(p)
	monomials := 1.0
	for k := 1; k <= t.degree(); k++ {
		monomials = monomials * float64(len(t.box)+k) / float64(k)
	}
	if nodes := math.Pow(2, float64(len(t.box))); nodes > MaxNodes || monomials > maxMonomials || nodes*monomials*float64(outputs) > MaxCoefficients {
		return nil, fmt.Errorf("the network is too large to build: with %d inputs and alpha %v, even one cell has %.4g nodes of %.4g monomials each, "+
			"and the limits are %d nodes, %d monomials and %d coefficients in all; lower alpha, or use the structural method",
			len(t.box), alpha, nodes, monomials, MaxNodes, maxMonomials, MaxCoefficients)
	}
	for j, side := range t.box {
		if width := side.Hi - side.Lo; !(width > max(1e-9*side.Mag(), 1e-25) && width < 1e25) {
			return nil, fmt.Errorf("the range of %s cannot hold a grid: its width must be from 1e-25 to 1e25, and above 1e-9 of its ends; rescale that input, or put its value in the formula", p.Box[j].Name)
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
	most, cells := min(MaxNodes, MaxCoefficients/(len(t.indices)*t.outputs)), 1
	for math.Pow(float64(cells+2), float64(len(t.box))) <= float64(most) {
		cells++
	}
	return cells
}

// Grid is the local Taylor sum on so many cells along each axis. It expands a node when that is first needed.
type Grid struct {
	Cells int
	// Error is the largest sampled distance from each output, once Coarsest has chosen the grid.
	Error []float64

	target *Target
	nodes  map[int][][]interval.Interval // by number: for each output, the coefficient of each yᵐ
}

// Grid returns the sum on a grid of at most MaxCells.
func (t *Target) Grid(cells int) *Grid {
	return &Grid{Cells: cells, target: t, nodes: map[int][][]interval.Interval{}}
}

func (g *Grid) knot(axis, i int) float64 {
	side := g.target.box[axis]
	if i == g.Cells {
		return side.Hi
	}
	return side.Lo + float64((side.Hi-side.Lo)*float64(i))/float64(g.Cells)
}

// count returns side to the power of the number of inputs.
func (g *Grid) count(side int) int {
	total := 1
	for range g.target.box {
		total *= side
	}
	return total
}

// digits spells a number in a base, with a digit for each axis. The first axis varies fastest.
func (g *Grid) digits(number, base int) []int {
	digits := make([]int, len(g.target.box))
	for j := range digits {
		digits[j], number = number%base, number/base
	}
	return digits
}

// centred returns the slope and the offset that take an input to y.
func (t *Target) centred(axis int) (slope, offset float64) {
	side := t.box[axis]
	return 2 / (side.Hi - side.Lo), -(side.Hi + side.Lo) / (side.Hi - side.Lo)
}

// node returns a node's Taylor polynomials in powers of y.
// With x − z = (y − y(z))/slope, the binomial theorem spreads each coefficient over the powers below it.
func (g *Grid) node(number int) ([][]interval.Interval, error) {
	if known, ok := g.nodes[number]; ok {
		return known, nil
	}
	t, z := g.target, make([]float64, len(g.target.box))
	for j, i := range g.digits(number, g.Cells+1) {
		z[j] = g.knot(j, i)
	}
	local, err := t.coefficients(z)
	if err != nil {
		return nil, err
	}
	spread := make([][]interval.Interval, t.outputs)
	for o := range spread {
		spread[o] = make([]interval.Interval, len(t.indices))
	}
	for from, k := range t.indices {
		for to, m := range t.indices[:from+1] {
			factor := interval.One
			for j := 0; j < len(z) && !factor.IsZero(); j++ {
				slope, offset := t.centred(j)
				shift := interval.Point(z[j]).Scale(slope).Shift(offset).Neg()
				factor = factor.Scale(binomial(k[j], m[j])).Mul(shift.PowInt(max(k[j]-m[j], 0))).Mul(interval.Point(slope).PowInt(-k[j]))
			}
			for o := range spread {
				spread[o][to] = spread[o][to].Add(factor.Mul(local[o][from]))
			}
		}
	}
	g.nodes[number] = spread
	return spread, nil
}

func binomial(n, k int) float64 {
	c := 1
	for i := range k {
		c = c * (n - i) / (i + 1)
	}
	return float64(c)
}

// distanceWeights returns, for each output and monomial, the weight of each node's product of ψ's in gₘ.
// Along an axis, ψᵢ is scale·|x − zᵢ|, which at the two ends is affine.
//
// An inner weight is half the change of slope at its knot. The two at the ends then set the first and last slope and value.
func (g *Grid) distanceWeights(scales []float64) ([][][]interval.Interval, error) {
	t, nodes, last := g.target, g.count(g.Cells+1), g.Cells
	weights := make([][][]interval.Interval, t.outputs)
	for o := range weights {
		for m := range t.indices {
			c := make([]interval.Interval, nodes)
			for number := range c {
				polynomials, err := g.node(number)
				if err != nil {
					return nil, err
				}
				c[number] = polynomials[o][m]
			}
			for axis, stride := 0, 1; axis < len(t.box); axis, stride = axis+1, stride*(last+1) {
				length := func(from, to int) interval.Interval {
					return interval.Point(g.knot(axis, to)).Shift(-g.knot(axis, from)).Scale(scales[axis])
				}
				b := slices.Clone(c)
				for number := range c {
					i := number / stride % (last + 1)
					at := func(k int) interval.Interval { return b[number+(k-i)*stride] }
					slope := func(k int) interval.Interval { return at(k + 1).Sub(at(k)).Div(length(k, k+1)) }
					switch level := at(0).Add(at(last)).Div(length(0, last)); i {
					case 0:
						c[number] = level.Add(slope(0)).Scale(0.5)
					case last:
						c[number] = level.Sub(slope(last - 1)).Scale(0.5)
					default:
						c[number] = slope(i).Sub(slope(i - 1)).Scale(0.5)
					}
				}
			}
			weights[o] = append(weights[o], c)
		}
	}
	return weights, nil
}
