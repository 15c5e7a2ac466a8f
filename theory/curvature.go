package theory

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/epsnet/epsnet/internal/build/jet"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/limit"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Curvature holds proved lower bounds on |f″| for a function of one input. Its methods give proved limits
// for every ReLU network, however it is built or trained. They never fail: an argument out of range gives a limit
// that is true but says little.
//
// Where |f″| ≥ μ over a length ℓ, the midpoint lies at least μℓ²/8 from the chord, so every line errs by μℓ²/16 somewhere.
type Curvature struct {
	cell  float64   // at most the length of a cell
	least []float64 // for each cell
}

const curvatureCells, overlap = 128, 0.01 // the cells overlap, so that no kink and no change of sign can hide between two

// NewCurvature bounds the curvature of a formula with one input and one output.
func NewCurvature(ctx context.Context, text, box string) (Curvature, error) {
	if ctx == nil {
		return Curvature{}, errors.New("the context is nil: pass context.Background()")
	}
	p, err := formula.Parse(text, box)
	if err != nil {
		return Curvature{}, err
	}
	if len(p.Box) != 1 || len(p.Outputs) != 1 {
		return Curvature{}, fmt.Errorf("the formula has %d inputs and %d outputs: the lower bounds need one of each",
			len(p.Box), len(p.Outputs))
	}
	p, err = limit.Take(ctx, p)
	if err != nil {
		return Curvature{}, err
	}
	_, inner := enclose.Box(p)
	side, space := inner[0], jet.NewSpace(1, 2)
	c := Curvature{cell: interval.DivDown(interval.AddDown(side.Hi, -side.Lo), curvatureCells)}
	if !(c.cell > 0) {
		return Curvature{}, nil
	}
	for k := range curvatureCells {
		cell := interval.Interval{Lo: float64(k) - overlap, Hi: float64(k) + (1 + overlap)}.Scale(c.cell).Shift(side.Lo).Intersect(side)
		least := 0.0
		if j := space.Of(p, []interval.Interval{cell})[0]; j.Order == 2 {
			least = interval.MulDown(2, j.C[2].Mig())
		}
		c.least = append(c.least, least)
	}
	return c, ctx.Err()
}

// stretches calls visit with a lower bound on μℓ²/16 for each run of cells, in rising order of its end.
func (c Curvature) stretches(visit func(first, end int, constant float64)) {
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
func (c Curvature) Constant() (constant float64) {
	c.stretches(func(_, _ int, candidate float64) { constant = max(constant, candidate) })
	return constant
}

// LeastError is Proposition 1.14, with the sharper count of [MostPieces]: every ReLU network of at most
// the given depth and width errs by at least this much.
func (c Curvature) LeastError(depth, width int) float64 {
	pieces := interval.Point(float64(max(width, 0))).Shift(1).PowInt(max(depth, 0)).Hi
	return max(0, interval.DivDown(interval.DivDown(c.Constant(), pieces), pieces))
}

// LeastPieces returns how many linear pieces a function needs to be within eps. The count stops at 2⁵².
//
// A stretch with the constant c holds at least ⌈√(c/eps)⌉−1 breaks, and those of disjoint stretches add.
func (c Curvature) LeastPieces(eps float64) int64 {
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
func (c Curvature) LeastDepth(width int, eps float64) int {
	depth, factor := 0, min(int64(max(width, 1)), 1<<52)+1
	for left := c.LeastPieces(eps); left > 1; left = (left + factor - 1) / factor {
		depth++
	}
	return depth
}

// LeastNeurons returns the hidden neurons that a ReLU network of at most the given depth, 1 or more, needs to be within eps.
// For a given total, the product of [MostPieces] is greatest when the layers are as even as can be.
func (c Curvature) LeastNeurons(depth int, eps float64) int64 {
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
