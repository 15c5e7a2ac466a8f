package theory

import (
	"context"
	"fmt"
	"math"
	"math/big"
	"sort"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/interval"
	"github.com/epsnet/epsnet/internal/jet"
	"github.com/epsnet/epsnet/internal/proof/domain"
	"github.com/epsnet/epsnet/internal/proof/enclose"
	"github.com/epsnet/epsnet/internal/sigma"
)

// MostPieces is Lemma 1.11, sharpened: the most linear pieces of a one-input network with the given hidden widths.
// If σ has p pieces, N neurons cut each piece of the layer before at most (p−1)·N times.
func MostPieces(widths []int, a activation.Activation) (*big.Int, error) {
	f := sigma.Func(a)
	if f.Hinges() == nil {
		return nil, fmt.Errorf("%v is not piecewise linear, so its networks have no pieces to count: use relu, leaky-relu or pwl", a)
	}
	most, breaks := big.NewInt(1), big.NewInt(int64(len(f.Breaks())))
	for l, width := range widths {
		if width < 1 {
			return nil, fmt.Errorf("layer %d has width %d: give at least 1", l+1, width)
		}
		factor := new(big.Int).Mul(breaks, big.NewInt(int64(width)))
		most.Mul(most, factor.Add(factor, big.NewInt(1)))
	}
	return most, nil
}

// Curvature holds proved lower bounds on |f″| for a function of one input. Its methods give proved limits
// for every ReLU network, however it is built or trained.
//
// Where |f″| ≥ μ over a length ℓ, the midpoint lies at least μℓ²/8 from the chord, so every line errs by μℓ²/16 somewhere.
type Curvature struct {
	cell  float64   // at most the length of a cell
	least []float64 // for each cell
}

const curvatureCells = 128

// NewCurvature bounds the curvature of a formula with one input and one output.
func NewCurvature(ctx context.Context, text, box string) (*Curvature, error) {
	p, err := formula.Parse(text, box)
	if err != nil {
		return nil, err
	}
	if len(p.Box) != 1 || len(p.Outputs) != 1 {
		return nil, fmt.Errorf("the formula has %d inputs and %d outputs: the lower bounds need one of each", len(p.Box), len(p.Outputs))
	}
	if err := domain.Check(ctx, p); err != nil {
		return nil, err
	}
	_, inner := enclose.Box(p)
	side, space := inner[0], jet.NewSpace(1, 2)
	c := &Curvature{cell: interval.DivDown(interval.AddDown(side.Hi, -side.Lo), curvatureCells)}
	if !(c.cell > 0) {
		return &Curvature{}, nil
	}
	for k := range curvatureCells {
		// The cells overlap, so that no kink and no change of sign can hide between two.
		cell := interval.Interval{Lo: float64(k) - 0.01, Hi: float64(k) + 1.01}.Scale(c.cell).Shift(side.Lo).Intersect(side)
		least := 0.0
		if j := space.Of(p, []interval.Interval{cell})[0]; j.Order == 2 {
			least = interval.MulDown(2, j.C[2].Mig())
		}
		c.least = append(c.least, least)
	}
	return c, ctx.Err()
}

// stretches calls visit with a lower bound on μℓ²/16 for each run of cells, in rising order of its end.
func (c *Curvature) stretches(visit func(first, end int, constant float64)) {
	for end := 1; end <= len(c.least); end++ {
		least := math.Inf(1)
		for first := end - 1; first >= 0; first-- {
			least = min(least, c.least[first])
			quarter := interval.MulDown(c.cell, float64(end-first)/4)
			visit(first, end, max(0, interval.MulDown(interval.MulDown(least, quarter), quarter)))
		}
	}
}

// Constant returns Lemma 1.15's c: a function of p linear pieces errs by at least c/p². It is 0 if no curvature was proved.
func (c *Curvature) Constant() (constant float64) {
	c.stretches(func(_, _ int, candidate float64) { constant = max(constant, candidate) })
	return constant
}

// LeastError is Proposition 1.14, with the sharper count of MostPieces: every ReLU network of at most
// the given depth and width errs by at least this much.
func (c *Curvature) LeastError(depth, width int) float64 {
	pieces := interval.Point(float64(max(width, 0))).Shift(1).PowInt(max(depth, 0)).Hi
	return max(0, interval.DivDown(interval.DivDown(c.Constant(), pieces), pieces))
}

// LeastPieces returns how many linear pieces a function needs to be within eps, which must be positive. The count stops at 2⁵².
//
// A stretch with the constant c holds at least ⌈√(c/eps)⌉−1 breaks, and those of disjoint stretches add.
func (c *Curvature) LeastPieces(eps float64) int64 {
	breaks := make([]float64, len(c.least)+1) // within the first so many cells
	c.stretches(func(first, end int, constant float64) {
		within := 0.0
		if ratio := interval.DivDown(constant, eps); ratio > 1 {
			within = math.Ceil(interval.Point(min(ratio, 0x1p104)).Sqrt().Lo) - 1
		}
		breaks[end] = max(breaks[end], min(breaks[first]+within, 0x1p52-1))
	})
	return int64(breaks[len(c.least)]) + 1
}

// LeastDepth returns the depth that a ReLU network of at most the given width needs to be within eps.
func (c *Curvature) LeastDepth(width int, eps float64) int {
	needed := c.LeastPieces(eps)
	return sort.Search(64, func(depth int) bool { return math.Pow(float64(max(width, 1))+1, float64(depth)) >= float64(needed) })
}

// LeastNeurons returns the hidden neurons that a ReLU network of at most the given depth, 1 or more, needs to be within eps.
// For a given total, the product of MostPieces is greatest when the layers are as even as can be.
func (c *Curvature) LeastNeurons(depth int, eps float64) int64 {
	needed, layers := c.LeastPieces(eps), int64(min(max(depth, 1), 64))
	reaches := func(neurons int64) bool {
		left := needed
		for l := range layers {
			factor := (neurons+l)/layers + 1
			left = (left + factor - 1) / factor
		}
		return left == 1
	}
	lo, hi := int64(0), needed-1
	for lo < hi {
		if mid := (lo + hi) / 2; reaches(mid) {
			hi = mid
		} else {
			lo = mid + 1
		}
	}
	return lo
}
