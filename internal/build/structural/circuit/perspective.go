package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
)

// A block of hinges for f(τ) also computes the perspective w·f(s/w), once each of its constants is multiplied by w ≥ 0.
// The ratio τ = s/w is never computed. The block runs in a frame, in which the network holds w·t for each of the block's values t.
// That costs a carrier for w in each layer, and the block's error is multiplied by w.

// frame is the scale w under which a block runs.
type frame struct {
	scale Value
	span  interval.Interval // of the scale
}

// Sector is where two values s and w lie: w is in Scale, and is not negative, and s/w is in Ratio.
type Sector struct {
	Ratio, Scale interval.Interval
	// Values, if set, holds f(s/w). From it the checker learns the perspective's range on each cell of w.
	Values interval.Interval
}

// Perspective returns the value of target, which is w·f(s/w), from a block for f. The facts so far must show the sector.
// If w is partitioned, so is the proof.
func (c *Circuit) Perspective(b *Block, s, w Value, sector Sector, target formula.ID) Value {
	ratio := c.ratio(s, w, sector)
	result := c.apply(b, ratio, target, nil)
	if !sector.Values.IsZero() {
		f := Fact{Term: target, Aim: sector.Values, Cells: b.Cells, By: w.by}
		f.Kind, f.Over = ratio.search()
		c.State(f)
	}
	return result
}

// ratio returns s/w, in the frame of w.
func (c *Circuit) ratio(s, w Value, sector Sector) Value {
	tau := c.Graph.Unknown()
	c.ratios[tau] = []formula.ID{s.Term, w.Term}
	c.State(Fact{Kind: witness.Ratio, Term: tau, Aim: sector.Ratio})
	s.Term, s.frame, s.by = tau, &frame{w, sector.Scale}, w.by
	return s
}

// held returns a value as the network holds it, outside any frame.
func (c *Circuit) held(v Value) Value {
	v.Term, v.frame = c.scaled(v.frame, v.Term), nil
	return v
}

// scaled returns the term that the network holds for a term of a frame. The frame may be nil.
func (c *Circuit) scaled(f *frame, t formula.ID) formula.ID {
	if f == nil {
		return t
	}
	return c.Graph.Apply(formula.Mul, f.scale.Term, t)
}

// search returns the kind and the variable of a search along a value.
func (v Value) search() (witness.Kind, []formula.ID) {
	if v.frame == nil {
		return witness.Search, []formula.ID{v.Term}
	}
	return witness.Homogeneous, []formula.ID{v.Term, v.frame.scale.Term}
}

// searchBy returns the partition and the room of the search that proves a block on a value.
func (v Value) searchBy(room *Table) (by []int, factors []float64) {
	switch {
	case v.frame != nil:
		return v.by, nil
	case room != nil:
		return v.by, room.Values
	}
	return nil, nil
}

// scaleSize returns the most by which a value's frame multiplies a block's error.
func (v Value) scaleSize() float64 {
	if v.frame == nil {
		return 1
	}
	return v.frame.span.Hi
}

// affine returns offset + linear·v, in the frame of v.
func (c *Circuit) affine(offset, linear float64, v Value) Value {
	if v.frame == nil {
		result := c.Combine(offset, []float64{linear}, []Value{v})
		result.by = v.by
		return result
	}
	held, w := c.held(v), v.frame.scale
	result := c.Combine(0, []float64{linear, offset}, []Value{held, w})
	result.Term, result.frame = c.Graph.Sum(offset, []float64{linear}, []formula.ID{v.Term}), v.frame
	result.by = v.by
	if result.Term != v.Term {
		c.State(Fact{
			Kind: witness.Algebra, Term: c.held(result).Term, Over: []formula.ID{w.Term, v.Term},
			Terms: []formula.ID{held.Term, w.Term}, Weights: []float64{linear, offset},
		})
	}
	return result
}

// inPerspective returns a stage of Polylines as a perspective group has it: its biases and offsets count from the activation's
// break, and it is scaled down so that its neurons stay as near to that break under the given scale as they were.
func (p *Parts) inPerspective(s Stage, scale float64) Stage {
	b := p.bestBreak()
	shrink := 1.0
	if !math.IsInf(b.room, 1) && scale > 0 {
		shrink = math.Exp2(-math.Ceil(math.Log2(scale)))
	}
	scaled := Stage{Curves: slices.Clone(s.Curves)}
	for k, slope := range s.Slopes {
		scaled.Slopes, scaled.Biases = append(scaled.Slopes, shrink*slope), append(scaled.Biases, shrink*(s.Biases[k]-b.at))
	}
	for j, curve := range s.Curves {
		c := &scaled.Curves[j]
		c.Weights = nil
		for _, weight := range curve.Weights {
			c.Weights = append(c.Weights, weight/shrink)
		}
		c.Offset += p.atBreak(&curve)
	}
	return scaled
}

// atBreak returns what a curve's neurons add up to when each is at the activation's break.
func (p *Parts) atBreak(curve *Curve) (total float64) {
	value := p.Activation.Value(p.Break())
	for _, weight := range curve.Weights {
		total += weight * value
	}
	return total
}
