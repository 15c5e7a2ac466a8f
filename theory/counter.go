package theory

import (
	"fmt"
	"math/big"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

const (
	maxPieceWork = 6_000_000 // operations on rationals, each weighted by its length
	maxMemoWidth = 8         // only narrow layers meet the same segment twice
)

func exact(x float64) *big.Rat { return new(big.Rat).SetFloat64(x) }

// line is slope·x + offset. Its numbers are never changed in place.
type line struct{ slope, offset *big.Rat }

// shape is an activation: lines[k] holds between knots k−1 and k.
type shape struct {
	knots []*big.Rat
	lines []line
}

func shapeOf(corners [][2]float64) (s shape) {
	for k, right := range corners[1:] {
		x, y := exact(corners[k][0]), exact(corners[k][1])
		slope := new(big.Rat).Quo(new(big.Rat).Sub(exact(right[1]), y), new(big.Rat).Sub(exact(right[0]), x))
		s.lines = append(s.lines, line{slope, y.Sub(y, new(big.Rat).Mul(slope, x))})
		if k > 0 {
			s.knots = append(s.knots, x)
		}
	}
	return s
}

type reader struct {
	neuron int
	weight *big.Rat
}

// stretch is the count on part of the box, with the outputs' slopes at its two ends.
type stretch struct {
	pieces      *big.Int
	first, last []*big.Rat
}

// counter counts a network's pieces in exact rationals, and gives up at maxPieceWork.
//
// On a stretch of the input where a layer's sums are all linear, each neuron changes its slope only where its sum crosses a
// knot of the activation. Between two such crossings the next layer's sums are linear too, so the count recurses, layer by
// layer, to the outputs. Two neighbouring parts whose outputs have the same slopes are one piece.
type counter struct {
	layers  []network.Layer
	shapes  []shape
	readers [][][]reader // of each value that a layer reads
	memo    map[string]stretch
	work    int
}

func newCounter(n *network.Network) (*counter, error) {
	n, err := n.WithoutSkips()
	if err != nil {
		return nil, err
	}
	c := &counter{layers: n.Layers(), memo: map[string]stretch{}}
	widths := n.Widths()
	for l, layer := range c.layers {
		corners := sigma.Func(layer.Activation).Corners()
		if corners == nil {
			return nil, fmt.Errorf("layer %d is %v, which is not piecewise linear: it has no pieces to count", l+1, layer.Activation)
		}
		readers := make([][]reader, widths[l])
		for to, neuron := range layer.Neurons {
			for _, w := range neuron.Weights {
				readers[w.From] = append(readers[w.From], reader{to, exact(w.Value)})
			}
			c.work += len(neuron.Weights)
			if c.work > maxPieceWork {
				return nil, ErrTooManyPieces
			}
		}
		c.shapes, c.readers = append(c.shapes, shapeOf(corners)), append(c.readers, readers)
		c.work += 8 * len(corners)
	}
	return c, nil
}

// fma returns a·b + sum.
func (c *counter) fma(a, b, sum *big.Rat) *big.Rat {
	c.work++
	if a.Sign() == 0 || b.Sign() == 0 {
		return sum
	}
	result := new(big.Rat).Mul(a, b)
	result.Add(result, sum)
	c.work += 2 + (result.Num().BitLen()+result.Denom().BitLen())/32
	return result
}

func (c *counter) biases(l int) []line {
	sums := make([]line, len(c.layers[l].Neurons))
	for i, neuron := range c.layers[l].Neurons {
		sums[i] = line{new(big.Rat), exact(neuron.Bias)}
	}
	c.work += len(sums)
	return sums
}

// feed adds a change in one of the values that layer l reads to its sums.
func (c *counter) feed(sums []line, l, from int, change line) {
	for _, r := range c.readers[l][from] {
		sum := sums[r.neuron]
		sums[r.neuron] = line{c.fma(r.weight, change.slope, sum.slope), c.fma(r.weight, change.offset, sum.offset)}
	}
}

// count counts the pieces from lo to hi, where the sums of layer l are lines.
//
// The result depends only on the sums at lo, their slopes and the length. In a saw-tooth these
// repeat, so remembering them counts 2ⁿ pieces in about n steps.
func (c *counter) count(l int, sums []line, lo, hi *big.Rat) stretch {
	if l == len(c.layers)-1 || c.work > maxPieceWork {
		slopes := make([]*big.Rat, len(sums))
		for i, sum := range sums {
			slopes[i] = sum.slope
		}
		c.work += len(sums)
		return stretch{big.NewInt(1), slopes, slopes}
	}
	starts := make([]*big.Rat, len(sums))
	for i, sum := range sums {
		starts[i] = c.fma(sum.slope, lo, sum.offset)
	}
	if len(sums) > maxMemoWidth {
		return c.sweep(l, sums, starts, lo, hi)
	}
	var key strings.Builder
	fmt.Fprint(&key, l, " ", new(big.Rat).Sub(hi, lo))
	for i, sum := range sums {
		fmt.Fprint(&key, " ", starts[i], " ", sum.slope)
	}
	found, known := c.memo[key.String()]
	if !known {
		found = c.sweep(l, sums, starts, lo, hi)
		c.memo[key.String()] = found
	}
	return found
}

// crossing is the place where a neuron passes from one line of its activation to another.
type crossing struct {
	at               *big.Rat
	neuron, from, to int
}

// sweep cuts the stretch wherever a neuron of layer l crosses a knot, and counts each part in the next layer.
func (c *counter) sweep(l int, sums []line, starts []*big.Rat, lo, hi *big.Rat) stretch {
	s, next := c.shapes[l], c.biases(l+1)
	add := func(i int, part line) {
		c.feed(next, l+1, i, line{c.fma(part.slope, sums[i].slope, new(big.Rat)), c.fma(part.slope, sums[i].offset, part.offset)})
	}
	var crossings []crossing
	for i, sum := range sums {
		// A value on a knot belongs to the line on the side of the stretch.
		direction := sum.slope.Sign()
		first, onFirst := slices.BinarySearchFunc(s.knots, starts[i], (*big.Rat).Cmp)
		last, onLast := slices.BinarySearchFunc(s.knots, c.fma(sum.slope, hi, sum.offset), (*big.Rat).Cmp)
		if onFirst && direction > 0 {
			first++
		}
		if onLast && direction < 0 {
			last++
		}
		add(i, s.lines[first])
		if c.work > maxPieceWork {
			break
		}
		for k := first; k != last; k += direction {
			at := new(big.Rat).Sub(s.knots[min(k, k+direction)], sum.offset)
			crossings = append(crossings, crossing{at.Quo(at, sum.slope), i, k, k + direction})
		}
	}
	slices.SortFunc(crossings, func(a, b crossing) int {
		c.work++
		return a.at.Cmp(b.at)
	})

	total := stretch{pieces: new(big.Int)}
	advance := func(to *big.Rat) {
		part := c.count(l+1, next, lo, to)
		total.pieces.Add(total.pieces, part.pieces)
		if total.first == nil {
			total.first = part.first
		} else if slices.EqualFunc(total.last, part.first, func(a, b *big.Rat) bool { return a.Cmp(b) == 0 }) {
			total.pieces.Sub(total.pieces, big.NewInt(1))
		}
		total.last = part.last
		lo = to
	}
	for _, x := range crossings {
		if c.work > maxPieceWork {
			break
		}
		if x.at.Cmp(lo) > 0 {
			advance(x.at)
		}
		from, to := s.lines[x.from], s.lines[x.to]
		add(x.neuron, line{new(big.Rat).Sub(to.slope, from.slope), new(big.Rat).Sub(to.offset, from.offset)})
	}
	advance(hi)
	return total
}
