// Package holder builds the network of Ohn and Kim's Theorem 1, from Taylor polynomials on a grid.
//
// The theorem says that a function of d inputs with Hölder smoothness α is within ε of a network whose width grows
// as ε^(−d/α) and whose depth grows as log(1/ε). Its proof is a construction, which this package follows in three steps.
//
// First, f becomes a local Taylor sum. Let P_z be its Taylor polynomial of degree ⌈α⌉−1 at the grid's node z, and φ_z the
// product of hats that is 1 at z and 0 at the other nodes. The φ_z add up to 1, and each is 0 beyond the cells around z, so
// P = Σ φ_z·P_z is everywhere an average of polynomials that were expanded nearby. On cells of side h it errs by O(h^α),
// which takes about ε^(−d/α) nodes. [Grid.Assumed] bounds that error; [Target.Coarsest] samples it, to find a smaller grid.
//
// Second, the sum is rearranged so that the nodes share their work. In y, the inputs scaled to [−1,1], it is Σₘ gₘ·yᵐ,
// where gₘ interpolates the nodes' coefficients of yᵐ linearly along each axis. A piecewise-linear function of one
// variable is a weighted sum of the distances |x − zᵢ| to its knots. So gₘ is a weighted sum of products of such distances,
// one product for each node, and every m reads the same products.
//
// Third, the sum becomes a network. It needs only |t| and products, and a product is a difference of two squares.
// Package circuit makes both from any activation, to any accuracy; for ReLU a square takes log(1/ε) layers.
// The witness proves each of these blocks, and then asks the checker to bound f − P by a search over the grid's cells.
package holder

import (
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
		digits[j] = number % base
		number /= base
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
func (g *Grid) distanceWeights(scales []float64) ([][][]interval.Interval, error) {
	t := g.target
	weights := make([][][]interval.Interval, t.outputs)
	for o := range weights {
		for m := range t.indices {
			c := make([]interval.Interval, g.count(g.Cells+1))
			for number := range c {
				polynomials, err := g.node(number)
				if err != nil {
					return nil, err
				}
				c[number] = polynomials[o][m]
			}
			for axis, scale := range scales {
				c = g.toDistances(c, axis, scale)
			}
			weights[o] = append(weights[o], c)
		}
	}
	return weights, nil
}

// toDistances turns values at the knots of one axis into the weights of its ψ's, on every line of nodes along it.
//
// An inner weight is half the change of slope at its knot. The two at the ends then set the first and last slope and value.
func (g *Grid) toDistances(values []interval.Interval, axis int, scale float64) []interval.Interval {
	last, stride := g.Cells, 1
	for range axis {
		stride *= last + 1
	}
	length := func(from, to int) interval.Interval {
		return interval.Point(g.knot(axis, to)).Shift(-g.knot(axis, from)).Scale(scale)
	}
	weights := make([]interval.Interval, len(values))
	for number := range values {
		i := number / stride % (last + 1)
		at := func(k int) interval.Interval { return values[number+(k-i)*stride] }
		slope := func(k int) interval.Interval { return at(k + 1).Sub(at(k)).Div(length(k, k+1)) }
		twice := at(0).Add(at(last)).Div(length(0, last))
		switch i {
		case 0:
			twice = twice.Add(slope(0))
		case last:
			twice = twice.Sub(slope(last - 1))
		default:
			twice = slope(i).Sub(slope(i - 1))
		}
		weights[number] = twice.Scale(0.5)
	}
	return weights
}

// Assumed bounds |f − P| for a function on the unit cube whose Hölder norm is at most radius.
//
// A node z has weight only within a cell's side h of it on each axis. There Taylor's theorem bounds |f − P_z| by the sum over
// |m| = q of hᵠ/m! times the change in ∂ᵐf, which is at most its Hölder constant times (d·h)ˢ. So |f − P| ≤ R·dˢ·h^α.
func (g *Grid) Assumed(radius float64) float64 {
	t := g.target
	h := interval.One.Over(g.Cells).Widen(0x1p-52) // the knots are rounded
	alpha := interval.Point(t.alpha)
	return interval.Point(float64(len(t.box))).Pow(alpha.Shift(-float64(t.degree()))).Mul(h.Pow(alpha)).Scale(radius).Hi
}
