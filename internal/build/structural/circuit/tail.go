package circuit

import (
	"math"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Tail makes a block the perspective of another. With s and w the two curves of the block's stage,
//
//	f(t) ≈ Tilt·t + Offset + Weight·Term(s, w),
//
// and Term(s, w) is w times the function of s/w that the tail's own block computes.
type Tail struct {
	Block          *Block
	Term           func(g *formula.Graph, s, w formula.ID) formula.ID
	Offset, Weight float64
	Carriers       int // those that it needs beyond its block's own

	Ratio interval.Interval // holds s/w
	Scale float64           // bounds w; in a frame, as a multiple of the bound on that frame's scale
	// Relief, if set, is the factor by which w over the block's room stays under Scale.
	Relief float64
	// Values, if set, is positive and holds Term(s, w)/w. The proof then gets Scale from the range of f, and not from that of the curve.
	Values interval.Interval
}

// applyTail is apply for a block with a tail.
func (c *Circuit) applyTail(b *Block, arg Value, target formula.ID) Value {
	const ample = 4 // times its largest size, as the upper end of the aim for a side of the sector
	values, tail := c.stage(b.Stage, arg), b.Tail
	s, w := c.held(values[0]), c.held(values[1])
	term := tail.Term(c.Graph, s.Term, w.Term)
	search := Fact{Cuts: b.Cuts, Cells: b.Cells}
	search.Kind, search.Over = arg.search()

	below, above := c.Graph.SectorSides(s.Term, w.Term, tail.Ratio)
	for _, side := range []formula.ID{below, above} {
		f := search
		f.Term, f.Aim = side, interval.Interval{Hi: ample * tail.Ratio.Width() * b.Stage.Curves[1].Range.Hi}
		c.State(f)
	}
	f := search
	f.Term, f.Terms, f.Weights = term, []formula.ID{target}, []float64{1 / tail.Weight}
	f.Aim = interval.Symmetric(b.Error / math.Abs(tail.Weight))
	f.By, f.Room = arg.searchBy(b.Room)
	var line Value
	if b.Tilt != 0 || tail.Offset != 0 {
		line = c.held(c.affine(tail.Offset, b.Tilt, arg))
		f.Terms, f.Weights = append(f.Terms, line.Term), append(f.Weights, -1/tail.Weight)
	}
	c.State(f)

	ratio := c.ratio(s, w, Sector{Ratio: tail.Ratio, Scale: interval.Interval{Hi: tail.Scale * arg.scaleSize()}})
	if !tail.Values.IsZero() {
		f := Fact{Term: term, Aim: tail.Values, Cells: b.Cells}
		f.Kind, f.Over = ratio.search()
		c.State(f)
	}
	result := c.Combine(0, []float64{tail.Weight, 1}, []Value{c.apply(tail.Block, ratio, term, nil), line})
	result.Term = target
	result.Error += b.Error * b.Room.MostRoom() * arg.scaleSize()
	return result
}
