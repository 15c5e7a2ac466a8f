package circuit

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Square returns the cheapest block for t² on the span that is within the tolerance, or nil if there is none.
// It has at least one neuron. For a smooth activation that cannot reach the tolerance, it returns the nearest miss.
func (p *Parts) Square(span interval.Interval, tolerance float64, limits Limits) *Block {
	if p.Activation.Hinges() == nil {
		return p.smoothSquare(span, tolerance)
	}
	pieces := max(span.Width()/math.Sqrt(8*tolerance*(1-2*exactShare)), 2)
	var best []int
	least := math.Inf(1)
	for levels := 1; levels <= min(limits.Depth, 26); levels++ {
		radices, cost := balancedRadices(pieces, levels), limits.LayerCost*float64(levels-1)
		for _, r := range radices {
			cost += float64(r)
		}
		if radices != nil && (cost < least || cost == least && product(radices) > product(best)) {
			best, least = radices, cost
		}
	}
	if best == nil {
		return nil
	}
	last := span.Width() / product(best)
	return p.sawTooth(span, best, exactShare*last*last/8/float64(len(best)))
}

// exactShare is the share of a block's error that is set aside to prove its exact identities.
const exactShare = 1e-3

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

// sawTooth cuts the span into r pieces of width h. On each, t² = chord(t) − h²/4 + z², where z is the distance
// from the piece's middle, with alternating sign so that it is continuous. The next level squares z.
// The last takes z² as h²/8, which errs by that much.
func (p *Parts) sawTooth(span interval.Interval, radices []int, slack float64) *Block {
	r := radices[0]
	h := span.Width() / float64(r)
	last := len(radices) == 1
	b := &Block{Span: &span, Cells: 8 * r, Error: slack + 0x1p-48*span.Mag()*span.Mag()}
	sag := h * h / 4
	if last {
		sag /= 2
		b.Error += sag
	}
	var xs, chord, zigzag []float64
	for i := range r + 1 {
		t := span.Mid() + (float64(i)-float64(r)/2)*h
		xs, chord, zigzag = append(xs, t), append(chord, t*t-sag), append(zigzag, h*(float64(i%2)-0.5))
	}
	if last {
		b.Stage = p.Polylines(xs, chord)
		return b
	}
	b.Stage = p.Polylines(xs, chord, zigzag)
	b.Squares = []Square{{1, p.sawTooth(interval.Symmetric(h/2), radices[1:], slack)}}
	return b
}
