package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/cost"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// A saw-tooth computes t² with neurons that grow only as the logarithm of the tolerance.
//
// Cut the span into r pieces of width h. On each, t² = chord(t) − h²/4 + z², where z is the distance from the piece's middle.
// The chords make a polyline. So does z, if its sign alternates from piece to piece, which z² does not notice. Both have the same
// knots, so one layer of r − 1 neurons gives them both. What is left is to square z, on a span r times narrower, and the next
// level does that in the same way. The last level takes z², which lies between 0 and h²/4, as h²/8, and errs by that much.
//
// With radices r₁, r₂, …, the pieces number their product, and the neurons and carriers their sum. Yarotsky's construction has
// every radix 2. Radices of 3 and 4 reach the same error in fewer layers, and mixing them comes closer to the pieces that are needed.

const (
	maxLevels  = 26   // even in radix 2, the error is then below the rounding of float64
	exactShare = 1e-3 // of a block's error, set aside to prove its exact identities
)

// piecesFor returns how many pieces a saw-tooth needs, from h²/8 ≤ tolerance.
func piecesFor(span interval.Interval, tolerance float64) float64 {
	return span.Width() / math.Sqrt(8*tolerance*(1-2*exactShare))
}

// Square returns the cheapest block for t² on the span that is within the tolerance, or nil if there is none.
// It has at least one neuron. For a smooth activation that cannot reach the tolerance, it returns the nearest miss.
func (p *Parts) Square(span interval.Interval, tolerance float64, limits Limits) *Block {
	if !p.Hinged() {
		return p.smoothSquare(span, tolerance)
	}
	radices := p.Radices(piecesFor(span, tolerance), limits)
	if radices == nil {
		return nil
	}
	return p.sawTooth(span, radices)
}

// Radices returns the cheapest way to cut a range into at least so many pieces, level by level, or nil if there is none.
func (p *Parts) Radices(pieces float64, limits Limits) (best []int) {
	halvings := math.Ceil(math.Log2(max(pieces, 2)))
	if p.Cost.PrefersHalving() && !limits.InPerspective && halvings <= float64(min(limits.Depth, maxLevels)) {
		return slices.Repeat([]int{2}, int(halvings))
	}
	least := math.Inf(1)
	for levels := 1; levels <= min(limits.Depth, maxLevels); levels++ {
		radices := balancedRadices(max(pieces, 2), levels)
		price := p.Cost.OfDepth(levels, limits.LayerCarriers)
		if limits.InPerspective {
			price += p.Cost.Of(cost.Shape{Joints: levels})
		}
		before := 0 // the neurons of the level before, which each of this one reads
		for _, r := range radices {
			price += p.Cost.Of(cost.Shape{Stages: []int{r - 1}, Carriers: 1, Links: before * (r - 1)})
			before = r - 1
		}
		if radices != nil && (price < least || price == least && product(radices) > product(best)) {
			best, least = radices, price
		}
		if radices != nil && slices.Max(radices) == 2 {
			break // more levels would only add pieces
		}
	}
	return best
}

// RegularSquare is like Square on [−1,1], but its saw-tooth always cuts in four, so that only its depth grows with the accuracy.
func (p *Parts) RegularSquare(tolerance float64) *Block {
	const maxRegularLevels = 12 // as maxLevels, in radix 4
	if !p.Hinged() {
		return p.smoothSquare(unit, tolerance)
	}
	levels := min(max(math.Ceil(math.Log2(piecesFor(unit, tolerance))/2), 1), maxRegularLevels)
	return p.sawTooth(unit, slices.Repeat([]int{4}, int(levels)))
}

func product(radices []int) float64 {
	total := 1.0
	for _, r := range radices {
		total *= float64(r)
	}
	return total
}

// balancedRadices returns the radices of least sum whose product is at least pieces, or nil if they are too large.
func balancedRadices(pieces float64, levels int) []int {
	root := math.Pow(pieces, 1/float64(levels))
	if !(root < MaxKnots) {
		return nil
	}
	radices := slices.Repeat([]int{max(int(root), 2)}, levels)
	for k := 0; product(radices) < pieces; k++ {
		radices[levels-1-k%levels]++
	}
	return radices
}

// sawTooth returns the block with the given radices.
func (p *Parts) sawTooth(span interval.Interval, radices []int) *Block {
	h := span.Width() / product(radices)
	return p.sawToothLevel(span, radices, exactShare*h*h/8/float64(len(radices)))
}

// sawToothLevel builds one level and those after it. Each may lose the slack in its proof.
func (p *Parts) sawToothLevel(span interval.Interval, radices []int, slack float64) *Block {
	const cellsPerPiece = 8
	r := radices[0]
	h := span.Width() / float64(r)
	last := len(radices) == 1
	b := &Block{Kind: "saw-tooth", Span: &span, Cells: cellsPerPiece * r, Error: slack + ExactError*span.Mag()*span.Mag()}
	sag := h * h / 4
	if last {
		sag /= 2
		b.Error += sag
	}
	var xs, chord, zigzag []float64
	for i := range r + 1 {
		t := span.Mid() + (float64(i)-float64(r)/2)*h
		xs = append(xs, t)
		chord = append(chord, t*t-sag)
		zigzag = append(zigzag, h*(float64(i%2)-0.5))
	}
	if last {
		b.Stage = p.Polylines(xs, chord)
		return b
	}
	b.Stage = p.Polylines(xs, chord, zigzag)
	b.Squares = []Square{{1, p.sawToothLevel(interval.Symmetric(h/2), radices[1:], slack)}}
	return b
}
