package theory

import (
	"errors"
	"fmt"
	"math/big"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// ErrTooManyPieces is returned by [Pieces] in place of a count that would take more than a few seconds.
var ErrTooManyPieces = errors.New("the network has too many pieces to count exactly")

// maxCountedLayers keeps MostPieces, whose work is quadratic in them, under a second.
const maxCountedLayers = 1 << 15

// MostPieces is Lemma 1.11, sharpened: the most linear pieces of a one-input network with the given hidden widths.
// If σ has p pieces, N neurons cut each piece of the layer before at most (p−1)·N times.
func MostPieces(hidden []int, a activation.Activation) (*big.Int, error) {
	f := sigma.Func(a)
	if f.Hinges() == nil {
		return nil, fmt.Errorf("%v is not piecewise linear, so its networks have no pieces to count: use relu, leaky-relu or pwl", a)
	}
	if len(hidden) > maxCountedLayers {
		return nil, fmt.Errorf("there are %d layers: give at most %d", len(hidden), maxCountedLayers)
	}
	most, breaks := big.NewInt(1), big.NewInt(int64(len(f.Breaks())))
	for l, width := range hidden {
		if width < 1 {
			return nil, fmt.Errorf("layer %d has width %d: give at least 1", l+1, width)
		}
		factor := new(big.Int).Mul(breaks, big.NewInt(int64(width)))
		most.Mul(most, factor.Add(factor, big.NewInt(1)))
	}
	return most, nil
}

// Pieces counts the linear pieces of a one-input, piecewise-linear network on a box such as "x=0:1".
// The count is exact, in rational arithmetic: pieces with the same slope in every output are one.
// An end of the box that is not rational is moved inwards to a float.
func Pieces(n *network.Network, box string) (*big.Int, error) {
	p, err := formula.ParseBox(box)
	if err != nil {
		return nil, err
	}
	if n.Inputs() != 1 || len(p.Box) != 1 {
		return nil, fmt.Errorf("the network has %d inputs and the box %d: pieces are counted along one", n.Inputs(), len(p.Box))
	}
	c, err := newCounter(n)
	if err != nil {
		return nil, err
	}
	_, inner := enclose.Box(p)
	end := func(id formula.ID, near float64) *big.Rat {
		if node := p.Graph.Nodes[id]; node.Op == formula.Number {
			return node.Value
		}
		return exact(near)
	}
	lo, hi := end(p.Box[0].Lo, inner[0].Lo), end(p.Box[0].Hi, inner[0].Hi)
	if lo == nil || hi == nil {
		return nil, errors.New("an end of the box is beyond the range of float64: give a smaller box")
	}
	if lo.Cmp(hi) >= 0 {
		return big.NewInt(1), nil
	}
	sums := c.biases(0)
	c.feed(sums, 0, 0, line{exact(1), exact(0)})
	counted := c.count(0, sums, lo, hi)
	if c.work > maxPieceWork {
		return nil, ErrTooManyPieces
	}
	return counted.pieces, nil
}
