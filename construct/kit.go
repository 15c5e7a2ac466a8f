package construct

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// kit combines networks with the calculus. After its first error every step gives nil, and gadget reports that error.
//
// It works in float64, and in ReLU if the target is piecewise linear; gadget converts at the end.
type kit struct {
	target    activation.Activation
	precision network.Precision
	linear    bool
	order     int
	err       error

	square  *network.Network // on [−1,1]
	carrier *network.Network // one layer of the identity on [−1,1]
	noise   float64          // about the error of the two, after finest
}

func newKit(order int, o Options) *kit {
	k := &kit{target: o.Activation, precision: o.Precision, order: min(max(order, 1), MaxOrder)}
	if sigma.Func(k.target).IsIdentity() {
		k.target = activation.ReLU()
	}
	if order != k.order {
		k.err = fmt.Errorf("the order or depth is %d: give 1 to %d", order, MaxOrder)
	}
	k.linear = sigma.Func(k.target).Class() == sigma.PiecewiseLinear
	if k.linear {
		k.square, k.carrier = k.foldedSquare(k.order), k.reluIdentity(1)
		return k
	}
	first, second := firstDifference(k.target), secondDifference(k.target)
	first.step, k.noise = first.best(k.precision)
	finest, _ := second.best(k.precision)
	second.step = max(power2(-k.order), finest)
	k.square, k.carrier = k.keep(second.network()), k.keep(first.network())
	return k
}

// finest gives the kit the best square that its precision allows, for gadgets whose order counts iterations.
func (k *kit) finest() *kit {
	if k.linear {
		const mostTeeth, mostNarrowTeeth = 20, 9 // each gains two bits, until rounding takes over
		teeth := min(k.order+2, mostTeeth)       // each step of an iteration gains less than a factor of 4
		if arith.Of(k.precision).Narrow() {
			teeth = min(teeth, mostNarrowTeeth)
		}
		k.square, k.noise = k.foldedSquare(teeth), power2(-2*teeth-2)
		return k
	}
	second, noise := secondDifference(k.target), 0.0
	second.step, noise = second.best(k.precision)
	k.square = k.keep(second.network())
	k.noise = max(k.noise, noise)
	return k
}

// reach bounds the argument of every ReLU in a gadget.
const reach = 4

func (k *kit) gadget(n *network.Network, formula, box string) (*Gadget, error) {
	if k.err == nil && k.linear {
		n = k.keep(FromReLU(n, k.target, reach))
	}
	if k.err == nil {
		n = k.keep(network.New(n.Inputs(), k.precision, n.Layers()))
	}
	if k.err != nil {
		return nil, k.err
	}
	return &Gadget{n, formula, box}, nil
}

func (k *kit) keep(n *network.Network, err error) *network.Network {
	k.err = cmp.Or(k.err, err)
	if k.err != nil {
		return nil
	}
	return n
}

func power2(n int) float64 { return math.Ldexp(1, n) }

// unitRow returns the row that picks value j of so many, or the constant 1 if j is their number.
func unitRow(values, j int) []float64 {
	row := make([]float64, values+1)
	row[j] = 1
	return row
}

// layer returns the layer whose rows are weights followed by a bias.
func layer(a activation.Activation, rows ...row) network.Layer {
	l := network.Layer{Activation: a}
	for _, row := range rows {
		neuron := network.Neuron{Bias: row[len(row)-1]}
		for from, w := range row[:len(row)-1] {
			neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: w})
		}
		l.Neurons = append(l.Neurons, neuron)
	}
	return l
}

// oneLayer returns the network of one input, one hidden layer and one output.
func oneLayer(a activation.Activation, output row, hidden ...row) (*network.Network, error) {
	return network.New(1, network.Float64, []network.Layer{layer(a, hidden...), layer(activation.Activation{}, output)})
}

func (k *kit) reluIdentity(depth int) *network.Network {
	return k.keep(network.Identity(1, depth, activation.ReLU(), 0, network.Float64))
}

func (k *kit) affine(rows ...row) *network.Network {
	return k.keep(network.New(len(rows[0])-1, network.Float64, []network.Layer{layer(activation.Activation{}, rows...)}))
}

// rectifiers returns depth layers of one ReLU for each value, which pass values that are not negative.
func (k *kit) rectifiers(values, depth int) *network.Network {
	var rows []row
	for j := range values {
		rows = append(rows, unitRow(values, j))
	}
	layers := slices.Repeat([]network.Layer{layer(activation.ReLU(), rows...)}, depth)
	return k.keep(network.New(values, network.Float64, append(layers, layer(activation.Activation{}, rows...))))
}

// chain runs the networks one after another. It halves the list, so that no layer is copied often.
func (k *kit) chain(nets ...*network.Network) *network.Network {
	if len(nets) == 1 {
		return nets[0]
	}
	return k.keep(network.Concatenate(k.chain(nets[len(nets)/2:]...), k.chain(nets[:len(nets)/2]...)))
}

func (k *kit) repeat(n *network.Network, times int) *network.Network {
	return k.chain(slices.Repeat([]*network.Network{n}, times)...)
}

func (k *kit) parallel(nets ...*network.Network) *network.Network {
	return k.keep(network.Parallel(nets...))
}

func (k *kit) shared(nets ...*network.Network) *network.Network {
	return k.keep(network.ParallelShared(nets...))
}

// beside returns an identity that is as deep as n.
func (k *kit) beside(n *network.Network) *network.Network {
	if k.err != nil {
		return nil
	}
	return k.repeat(k.carrier, n.Size().Depth)
}
