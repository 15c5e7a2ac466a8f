package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// Stage is some neurons that read one value t: neuron k is σ(Slopes[k]·t + Biases[k]).
// A stage with no neurons is affine, and takes no layer.
type Stage struct {
	Slopes, Biases []float64
	Curves         []Curve
}

// Curve is Offset + Linear·t + Σ Weights[k]·(neuron k).
type Curve struct {
	Weights        []float64
	Linear, Offset float64
	Range          interval.Interval // about its values on the range that it was made for
	Lipschitz      float64
	Intercept      float64 // the largest value that one of its pieces would have at 0
	Outline        Outline // it may be empty
}

// Block computes a function f of one value t. With u the result of the folds on t,
//
//	f(t) ≈ Tilt·t + Stage.Curves[0](u) + Σ Squares[k].Sign · Stage.Curves[k+1](u)²,
//
// to within Error, and each square is a block again.
type Block struct {
	Kind string // the construction, for a reader
	Folding
	Tilt    float64
	Stage   Stage
	Squares []Square
	Tail    *Tail // if set, it takes the place of all but Tilt and Stage

	Error float64
	// Room, if set, lets the block err by so many times its TotalError on each cell of t. No value is below 1.
	Room     *Table
	Rounding float64            // an estimate, where it is too large to neglect
	Cuts     []float64          // where the proof should cut t, beyond the first stage's knots
	Span     *interval.Interval // for a function defined everywhere, the range that the block was made for
	Cells    int                // the work that the proof may take
}

// Square is a block for u², added with a sign.
type Square struct {
	Sign  float64
	Block *Block
}

// TotalError is the error with its rounding and that of the squares.
func (b *Block) TotalError() float64 {
	total := b.Error + b.Rounding
	for _, square := range b.Squares {
		total += square.Block.TotalError()
	}
	if b.Tail != nil {
		total += math.Abs(b.Tail.Weight) * b.Tail.Scale / max(b.Tail.Relief, 1) * b.Tail.Block.TotalError()
	}
	return total
}

// Depth counts the block's layers.
func (b *Block) Depth() int {
	below := 0
	for _, square := range b.Squares {
		below = max(below, square.Block.Depth())
	}
	if b.Tail != nil {
		below = b.Tail.Block.Depth()
	}
	return len(b.Folds) + min(len(b.Stage.Slopes), 1) + below
}

// Shape lists the block's stages, with a carrier for each that has a linear part.
func (b *Block) Shape() (shape cost.Shape) {
	before := 0 // the neurons that the next stage reads, besides a carrier
	for _, s := range append(slices.Clip(b.Folds), b.Stage) {
		if len(s.Slopes) == 0 {
			continue
		}
		shape.Stages = append(shape.Stages, len(s.Slopes))
		shape.Links += before * len(s.Slopes)
		shape.Joints++
		before = len(s.Slopes)
		if slices.ContainsFunc(s.Curves, func(c Curve) bool { return c.Linear != 0 }) {
			shape.Carriers++
		}
	}
	for _, square := range b.Squares {
		shape.Add(square.Block.Shape())
		shape.Links += before * len(square.Block.Stage.Slopes)
	}
	if b.Span != nil {
		shape.Joints = min(shape.Joints, 1) // a saw-tooth
	}
	if len(b.Squares) == 1 && len(b.Folds)+len(b.Stage.Slopes) == 0 {
		shape.Joints = 0 // a lone parabola, whose saw-tooth solves some times as fast as a polyline with as many binaries
	}
	if b.Tail != nil {
		shape.Add(b.Tail.Block.Shape())
		shape.Joints = len(shape.Stages)
		shape.Links += before * len(b.Tail.Block.Stage.Slopes)
		shape.Carriers += b.Tail.Carriers
	}
	return shape
}
