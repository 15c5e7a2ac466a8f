// Package chain turns the operations of another program's file into layers that compute the same real function.
//
// Nothing is folded unless that is exact. A factor that the precision cannot hold is recorded as model.Slack.
package chain

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/internal/num/arith"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/network"
)

// MaxEntries limits the entries of all matrices, zeros included, since a small file can use one matrix many times.
const MaxEntries = 1 << 26

// Chain is a network under construction. After the first error its methods do nothing.
type Chain struct {
	precision network.Precision
	width     int
	layers    []network.Layer
	slack     []model.Slack
	next      model.Slack // owed by the layer that comes next
	open      bool        // the last layer can still take an activation
	unbiased  bool        // it can still take a bias too

	extent  model.Extent
	entries int
	err     error
}

// Vector gives a constant for each of the current values.
type Vector func(i int) float64

// All is the vector with x everywhere.
func All(x float64) Vector { return func(int) float64 { return x } }

// New starts a chain at its inputs.
func New(inputs int, precision network.Precision) *Chain {
	extent := model.Extent{Inputs: inputs}
	return &Chain{precision: precision, width: inputs, extent: extent, err: extent.Check()}
}

// Err returns the first error.
func (c *Chain) Err() error { return c.err }

func (c *Chain) fail(err error) {
	if c.err == nil {
		c.err = err
	}
}

func (c *Chain) add(width int, neuron func(i int) network.Neuron) {
	c.extent.Layers, c.extent.Neurons = c.extent.Layers+1, c.extent.Neurons+width
	if c.fail(c.extent.Check()); c.err != nil {
		return
	}
	neurons := make([]network.Neuron, width)
	for i := range neurons {
		neurons[i] = neuron(i)
		c.extent.Weights += len(neurons[i].Weights)
		if c.extent.Weights > model.MaxWeights {
			c.fail(c.extent.Check())
			return
		}
	}
	c.layers, c.slack = append(c.layers, network.Layer{Neurons: neurons}), append(c.slack, c.next)
	c.width, c.next, c.open, c.unbiased = width, model.Slack{}, true, true
}

// Matrix maps the current values to that many new ones. It asks for each row once, in order.
func (c *Chain) Matrix(rows int, row func(i int) Vector) {
	if c.err == nil && rows > (MaxEntries-c.entries)/c.width {
		c.fail(fmt.Errorf("the matrices have more than %d entries, which is the limit; use a smaller network", MaxEntries))
	}
	c.entries += rows * c.width
	var weights []network.Weight
	c.add(rows, func(i int) network.Neuron {
		weights = weights[:0]
		entry := row(i)
		for j := range c.width {
			if w := entry(j); w != 0 {
				weights = append(weights, network.Weight{From: j, Value: w})
			}
		}
		return network.Neuron{Weights: slices.Clone(weights)}
	})
}

func scaled(from int, weight, bias float64) network.Neuron {
	return network.Neuron{Weights: []network.Weight{{From: from, Value: weight}}, Bias: bias}
}

// Scale multiplies each value.
func (c *Chain) Scale(factor Vector) {
	c.add(c.width, func(i int) network.Neuron { return scaled(i, factor(i), 0) })
}

// Divide divides each value. A runtime may multiply by the rounded reciprocal, which is one rounding more.
func (c *Chain) Divide(divisor Vector) {
	exact := true
	c.Scale(func(i int) float64 {
		fraction, _ := math.Frexp(divisor(i))
		exact = exact && math.Abs(fraction) == 0.5
		return c.Rounded(1/divisor(i), false)
	})
	if !exact {
		c.Loosen(model.Slack{Relative: c.Inexactness(), Roundings: 1})
	}
}

// Rounded returns x, a factor worked out in a few float64 operations, in the chain's precision.
// The true factor, which is zero or not as told, is within Inexactness of the result.
func (c *Chain) Rounded(x float64, zero bool) float64 {
	least := 2 * arith.Of(c.precision).LeastNormal()
	x = c.precision.Round(x)
	if !(math.Abs(x) <= math.MaxFloat64 && (zero || math.Abs(x) >= least)) {
		c.fail(fmt.Errorf("a factor comes to %v, which is not a normal %v", x, c.precision))
	}
	return x
}

// Inexactness bounds the relative error of four roundings in float64 and one in the chain's precision.
func (c *Chain) Inexactness() float64 { return 1.0625*arith.Of(c.precision).Unit() + 0x1p-50 }

// Shift adds to each value. It becomes the bias of a layer that has none, which changes no number.
func (c *Chain) Shift(offset Vector) {
	if !c.unbiased {
		c.Scale(All(1))
	}
	if c.err != nil {
		return
	}
	neurons := c.layers[len(c.layers)-1].Neurons
	for i := range neurons {
		neurons[i].Bias = offset(i)
	}
	c.unbiased = false
}

// Activate applies an activation to each value.
func (c *Chain) Activate(a activation.Activation) {
	if !c.open {
		c.Scale(All(1))
	}
	if c.err == nil {
		c.layers[len(c.layers)-1].Activation = a
		c.open, c.unbiased = false, false
	}
}

// hinge is weight·relu(sign·(z − knot)), for a sign of ±1.
type hinge struct{ weight, sign, knot float64 }

// piecewise replaces each value z by offset + Σ hinges, in two layers. The file's own operation
// computes what they would with fewer roundings, so their run-time bound covers it.
func (c *Chain) piecewise(form func(i int) (offset float64, hinges []hinge)) {
	if c.err != nil {
		return
	}
	var parts []network.Neuron
	sums := make([]network.Neuron, c.width)
	for i := range sums {
		offset, hinges := form(i)
		sums[i].Bias = offset
		for _, h := range hinges {
			if !math.IsInf(h.sign*h.knot, 1) {
				sums[i].Weights = append(sums[i].Weights, network.Weight{From: len(parts), Value: h.weight})
				parts = append(parts, scaled(i, h.sign, -h.sign*h.knot))
			}
		}
	}
	c.add(len(parts), func(i int) network.Neuron { return parts[i] })
	c.Activate(activation.ReLU())
	c.add(len(sums), func(i int) network.Neuron { return sums[i] })
	c.unbiased = false
}

// Clip limits each value to its own range, whose ends may be infinite.
func (c *Chain) Clip(lo, hi Vector) {
	// Counting from a distant end would cancel the digits of z, so then the count is from 0.
	const distant = 1 << 20
	c.piecewise(func(i int) (float64, []hinge) {
		switch lo, hi := lo(i), hi(i); {
		case !(lo <= hi):
			c.fail(fmt.Errorf("the range from %v to %v runs backwards", lo, hi))
			return 0, nil
		case lo > -distant:
			return lo, []hinge{{1, 1, lo}, {-1, 1, hi}}
		case hi < distant:
			return hi, []hinge{{-1, -1, hi}, {1, -1, lo}}
		default:
			return 0, []hinge{{1, 1, 0}, {-1, 1, hi}, {-1, -1, 0}, {1, -1, lo}}
		}
	})
}

// Leak multiplies each negative value by its own slope.
func (c *Chain) Leak(slope Vector) {
	c.piecewise(func(i int) (float64, []hinge) { return 0, []hinge{{1, 1, 0}, {-slope(i), -1, 0}} })
}

// Loosen adds slack to the last layer.
func (c *Chain) Loosen(s model.Slack) {
	if c.err == nil {
		last := &c.slack[len(c.slack)-1]
		*last = combine(*last, s)
	}
}

// LoosenNext adds slack to the layer that comes next.
func (c *Chain) LoosenNext(s model.Slack) { c.next = combine(c.next, s) }

func combine(a, b model.Slack) model.Slack {
	// (1+a)(1+b) = 1 + (a + b + ab)
	relative := interval.AddUp(interval.AddUp(a.Relative, b.Relative), interval.MulUp(a.Relative, b.Relative))
	return model.Slack{Relative: relative, Roundings: a.Roundings + b.Roundings, Uncovered: a.Uncovered || b.Uncovered}
}

// Finish returns the network, and its slack, which is nil if no layer has any.
func (c *Chain) Finish() (*network.Network, []model.Slack, error) {
	if !c.open || c.next != (model.Slack{}) {
		c.Scale(All(1))
	}
	if c.err != nil {
		return nil, nil, c.err
	}
	n, err := network.New(c.extent.Inputs, c.precision, c.layers)
	if err != nil {
		return nil, nil, err
	}
	for _, s := range c.slack {
		if s != (model.Slack{}) {
			return n, c.slack, nil
		}
	}
	return n, nil, nil
}
