package kernel

import (
	"math"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Hinge is Weight·relu(Slope·(s − Knot·w)).
type Hinge struct {
	Weight      *big.Rat
	Slope, Knot float64
}

// Curve is linear·s + offset·w plus its hinges. See library/Curve.v.
type Curve struct {
	Linear, Offset *big.Rat
	Hinges         []Hinge // by rising knots

	number int
	pieces []piece
}

type piece struct{ cell, slope, offset interval.Interval }

// NewCurve returns a curve for the graph's nodes.
func (g *Graph) NewCurve(linear, offset *big.Rat, hinges []Hinge) *Curve {
	c := &Curve{Linear: linear, Offset: offset, Hinges: hinges, number: len(g.curves)}
	g.curves = append(g.curves, c)
	slope, offset := new(big.Rat).Set(linear), new(big.Rat).Set(offset)
	turn := func(h Hinge, by float64) {
		jump := new(big.Rat).Mul(h.Weight, Exact(by))
		slope.Add(slope, jump)
		offset.Sub(offset, jump.Mul(jump, Exact(h.Knot)))
	}
	for _, h := range hinges {
		turn(h, min(h.Slope, 0))
	}
	from := math.Inf(-1)
	for _, h := range hinges {
		c.pieces = append(c.pieces, piece{interval.Interval{Lo: from, Hi: h.Knot}, interval.FromRat(slope), interval.FromRat(offset)})
		turn(h, math.Abs(h.Slope))
		from = h.Knot
	}
	c.pieces = append(c.pieces, piece{interval.Interval{Lo: from, Hi: math.Inf(1)}, interval.FromRat(slope), interval.FromRat(offset)})
	return c
}

// Knots returns the points at which the curve bends.
func (c *Curve) Knots() (knots []float64) {
	for _, h := range c.Hinges {
		knots = append(knots, h.Knot)
	}
	return knots
}

// over returns the hull of f over the pieces that meet x, each with its part of x.
func (c *Curve) over(x interval.Interval, f func(piece) interval.Interval) interval.Interval {
	hull := interval.EmptyHull
	first, _ := slices.BinarySearchFunc(c.pieces, x.Lo, func(p piece, lo float64) int {
		if p.cell.Hi < lo {
			return -1
		}
		return 1
	})
	for _, p := range c.pieces[first:] {
		if p.cell = meet(p.cell, x); isEmpty(p.cell) {
			break
		}
		hull = hull.Hull(f(p))
	}
	return hull
}

// Enclose encloses the curve with w = 1.
func (c *Curve) Enclose(x interval.Interval) interval.Interval {
	return c.over(x, func(p piece) interval.Interval { return p.cell.Mul(p.slope).Add(p.offset) })
}

// Series makes a curve a taylor.Function.
func (c *Curve) Series(x interval.Interval, n int) taylor.Series {
	s, met := taylor.Constant(c.Enclose(x), n), 0
	s.C[1] = c.over(x, func(p piece) interval.Interval {
		if p.cell.Lo == p.cell.Hi && x.Lo < x.Hi {
			return interval.EmptyHull
		}
		met++
		return p.slope
	})
	if met > 1 {
		s.N = min(n, 2)
	}
	return s
}

// shift mirrors enclose_shift.
func (c *Curve) shift(t, w, ds, dw interval.Interval) interval.Interval {
	moved := w.Add(dw)
	change := func(p piece) interval.Interval { return p.slope.Mul(ds).Add(p.offset.Mul(dw)) }
	if w.Lo > 0 && moved.Lo > 0 {
		return c.over(t.Hull(t.Add(ds.Sub(t.Mul(dw)).Div(moved))), change)
	}
	ahead := c.over(interval.Entire(), change)
	if moved.Lo >= 0 {
		return ahead
	}
	first, last := c.pieces[0], c.pieces[len(c.pieces)-1]
	return ahead.Hull(c.over(interval.Entire(), func(p piece) interval.Interval {
		return change(piece{slope: first.slope.Add(last.slope).Sub(p.slope), offset: first.offset.Add(last.offset).Sub(p.offset)})
	}))
}
