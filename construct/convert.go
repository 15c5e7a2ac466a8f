package construct

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// FromReLU is Lemma A1: it returns a network with a piecewise-linear activation and the same function, up to
// the rounding of its weights. The depth is the same, and the width doubles.
//
// The function is the same only at inputs where no ReLU's argument exceeds radius in size. Rounding errors
// grow with radius, so keep it tight. ReLU and leaky ReLU ignore it.
func FromReLU(n *network.Network, a activation.Activation, radius float64) (*network.Network, error) {
	pair, err := reluFrom(a, radius)
	if err != nil {
		return nil, err
	}
	if n, err = n.WithoutSkips(); err != nil {
		return nil, err
	}
	k := &kit{}
	sources, depth := n.Inputs(), n.Size().Depth
	if sources == 0 {
		return nil, errors.New("the network is empty: make it with network.New")
	}
	var steps []*network.Network
	for l, hidden := range n.Layers() {
		steps = append(steps, k.keep(network.New(sources, network.Float64, []network.Layer{{Neurons: hidden.Neurons}})))
		sources = len(hidden.Neurons)
		if l == depth {
			break
		}
		if sigma.Func(hidden.Activation).IsIdentity() { // an imported scaling, which merges with the next map
			continue
		}
		if hidden.Activation != activation.ReLU() {
			return nil, fmt.Errorf("layer %d is %v: only a ReLU network can be converted", l+1, hidden.Activation)
		}
		steps = append(steps, k.parallel(slices.Repeat([]*network.Network{pair}, sources)...))
	}
	converted := k.chain(steps...)
	if k.err != nil {
		return nil, k.err
	}
	return network.New(n.Inputs(), n.Precision(), converted.Layers())
}

// reluFrom returns relu(x), for |x| ≤ radius, as one layer of a piecewise-linear activation.
func reluFrom(a activation.Activation, radius float64) (*network.Network, error) {
	f := sigma.Func(a)
	hinges := f.Hinges()
	switch {
	case f.IsReLU():
		return oneLayer(a, row{1, 0}, row{1, 0})
	case hinges == nil || f.IsIdentity():
		return nil, fmt.Errorf("%v has no kink between straight pieces, so it cannot give ReLU exactly: use leaky-relu or pwl", a)
	}
	kink := 0
	for j, jump := range hinges.Jumps {
		if jump.Mig() > hinges.Jumps[kink].Mig() {
			kink = j
		}
	}
	at, jump := hinges.Knots[kink], hinges.Jumps[kink].Mid()
	room := math.Inf(1) // to the nearest other knot
	for j, knot := range hinges.Knots {
		if j != kink {
			room = min(room, math.Abs(knot-at))
		}
	}
	// With one kink, and slopes l and r that differ in size, r·σ(at+x) + l·σ(at−x) is (r²−l²)·relu(x) and a constant.
	if left, right := f.Slope(at-1), f.Slope(at+1); len(hinges.Knots) == 1 && math.Abs(left+right) > math.Abs(jump)/4 {
		c := 1 / (jump * (left + right))
		return oneLayer(a, row{c * right, c * left, -f.Value(at) / jump}, row{1, at}, row{-1, at})
	}
	if !(radius > 0 && radius <= 1e20) {
		return nil, fmt.Errorf("the radius is %v: give a positive bound, up to 1e20, on the arguments of the ReLUs", radius)
	}
	// Otherwise the second neuron stays on the piece left of the kink, and cancels that piece's slope.
	half := min(room/2, radius)
	scale := half / radius
	c := 1 / (scale * jump)
	return oneLayer(a, row{c, -c, c * (f.Value(at-half) - f.Value(at))}, row{scale, at}, row{scale, at - half})
}
