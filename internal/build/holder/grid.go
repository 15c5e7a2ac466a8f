// Package holder builds the network of Ohn and Kim's Theorem 1, from Taylor polynomials on a grid.
//
// Let P_z be the polynomial of degree ⌈α⌉−1 at the node z, and φ_z the product of hats that is 1 at z and 0 at
// the other nodes. The local Taylor sum P = Σ φ_z·P_z is near f. In y, the inputs scaled to [−1,1], it is
// Σₘ gₘ·yᵐ, where gₘ interpolates the nodes' coefficients of yᵐ linearly along each axis. Such a function
// is a weighted sum of products of distances |xⱼ − zⱼ|, so the network needs only |t| and products.
package holder

import (
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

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

// Assumed bounds |f − P| for a function on the unit cube whose Hölder norm is at most radius.
//
// A node z has weight only within a cell's side h of it on each axis. There Taylor's theorem bounds |f − P_z| by the sum over
// |m| = q of hᵠ/m! times the change in ∂ᵐf, which is at most its Hölder constant times (d·h)ˢ. So |f − P| ≤ R·dˢ·h^α.
func (g *Grid) Assumed(radius float64) float64 {
	t := g.target
	h, alpha := interval.One.Over(g.Cells).Widen(0x1p-52), interval.Point(t.alpha) // the knots are rounded
	return interval.Point(float64(len(t.box))).Pow(alpha.Shift(-float64(t.degree()))).Mul(h.Pow(alpha)).Scale(radius).Hi
}
