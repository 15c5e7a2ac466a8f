package chain

import (
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// A layer has one activation, and reads only the layer before. So each block goes in the first layer after its sources that has
// its activation or none yet. A value that is read more than one layer on is carried there by copies, which skip the activations
// on the way. A copy is exact, and the file makes none, so the rounding that the checker allows it only loosens the run bound.
// The same goes for a layer's slack, which is the widest of its blocks'.

// Finish returns the network of the current values, and its slack, which is nil if no layer has any.
func (c *Chain) Finish() (*network.Network, []model.Slack, error) {
	own := c.current.own
	if own == nil || !own.open || own.onward != (model.Slack{}) || own != c.blocks[len(c.blocks)-1] {
		c.Scale(All(1))
	}
	for _, b := range c.blocks {
		c.roundNumbers(b)
	}
	if c.err != nil {
		return nil, nil, c.err
	}
	placed := c.layOut()
	layers, err := c.connect(placed)
	if err != nil {
		return nil, nil, err
	}
	n, err := network.New(c.extent.Inputs, c.precision, layers)
	if err != nil {
		return nil, nil, err
	}
	slack := make([]model.Slack, len(placed))
	for l, blocks := range placed {
		for _, b := range blocks {
			slack[l] = wider(slack[l], b.slack)
		}
	}
	if !slices.ContainsFunc(slack, func(s model.Slack) bool { return s != model.Slack{} }) {
		slack = nil
	}
	return n, slack, nil
}

var identity activation.Activation

// layOut returns each layer's blocks, with those that have its activation first. The last block has the last layer to itself.
func (c *Chain) layOut() (placed [][]*block) {
	c.blocks[0].layer = -1
	for _, b := range c.blocks[1:] {
		for _, source := range b.sources {
			b.layer = max(b.layer, source.layer+1)
		}
		if b == c.current.own {
			b.layer = len(placed)
		}
		for b.layer < len(placed) && !b.fitsBeside(placed[b.layer][0]) {
			b.layer++
		}
		if b.layer == len(placed) {
			placed = append(placed, nil)
		}
		place := len(placed[b.layer])
		for b.Activation != identity && place > 0 && placed[b.layer][place-1].Activation == identity {
			place--
		}
		placed[b.layer] = slices.Insert(placed[b.layer], place, b)
	}
	return placed
}

func (b *block) fitsBeside(other *block) bool {
	return b.Activation == other.Activation || b.Activation == identity || other.Activation == identity
}

// connect makes the layers, with the copies that they need.
func (c *Chain) connect(placed [][]*block) ([]network.Layer, error) {
	lastRead := make([]int, len(c.owners)) // the last layer that reads each value
	for _, b := range c.blocks {
		for _, neuron := range b.Neurons {
			for _, w := range neuron.Weights {
				lastRead[w.From] = max(lastRead[w.From], b.layer)
			}
		}
	}
	var held []int                       // the values in the layer before, in order
	places := make([]int, len(c.owners)) // and the place there of each
	for input := range c.extent.Inputs {
		held, places[input] = append(held, input), input
	}
	layers, extent := make([]network.Layer, len(placed)), c.extent
	for l, blocks := range placed {
		layer := &layers[l]
		layer.Activation = blocks[0].Activation
		var next []int
		add := func(number int, neuron network.Neuron, a activation.Activation) {
			for k, w := range neuron.Weights {
				neuron.Weights[k].From = places[w.From]
			}
			if a != layer.Activation {
				layer.Skips++
			}
			layer.Neurons, next = append(layer.Neurons, neuron), append(next, number)
		}
		for _, b := range blocks {
			for i, neuron := range b.Neurons {
				add(b.first+i, neuron, b.Activation)
			}
		}
		for _, number := range held {
			if lastRead[number] > l {
				add(number, scaled(number, 1, 0), identity)
				extent.Neurons, extent.Weights = extent.Neurons+1, extent.Weights+1
			}
		}
		if err := extent.Check(); err != nil {
			return nil, err
		}
		held = next
		for place, number := range held {
			places[number] = place
		}
	}
	return layers, nil
}
