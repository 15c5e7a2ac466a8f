// Package nnet reads and writes the .nnet files of ReLU verifiers.
package nnet

import (
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/format/chain"
	"github.com/epsnet/epsnet/internal/format/native"
	"github.com/epsnet/epsnet/internal/model"
	"github.com/epsnet/epsnet/network"
)

// Decode reads a file from UTF-8 text. The network includes the file's clamping and scaling, as layers of their own.
func Decode(text []byte) (*model.Model, error) {
	r := newReader(text)
	head := r.counts("the numbers of layers, inputs and outputs, and the largest size", 4)
	if r.err != nil {
		return nil, r.err
	}
	if err := (model.Extent{Layers: head[0], Inputs: head[1], Outputs: head[2]}).Check(); err != nil {
		return nil, fmt.Errorf("line %d: %w", r.line, err)
	}
	sizes := r.counts("the layer sizes", head[0]+1)
	if r.err != nil {
		return nil, r.err
	}
	inputs, outputs := head[1], head[2]
	if sizes[0] != inputs || sizes[head[0]] != outputs {
		return nil, fmt.Errorf("line %d: the layer sizes must begin with the %d inputs and end with the %d outputs",
			r.line, inputs, outputs)
	}
	r.skipFlag(inputs)
	lo, hi := r.numbers("the inputs' minima", inputs), r.numbers("the inputs' maxima", inputs)
	means, ranges := r.numbers("the means", inputs+1), r.numbers("the ranges", inputs+1)
	if r.err != nil {
		return nil, r.err
	}

	c := chain.New(inputs, network.Float64)
	if !all(lo, math.Inf(-1)) || !all(hi, math.Inf(1)) {
		c.Clip(vector(lo), vector(hi))
	}
	if !all(means[:inputs], 0) {
		c.Shift(func(i int) float64 { return -means[i] })
	}
	if !all(ranges[:inputs], 1) {
		c.Divide(vector(ranges))
	}
	if c.Err() != nil {
		return nil, fmt.Errorf("the inputs' limits and ranges: %w", c.Err())
	}
	for l, size := range sizes[1:] {
		if err := r.layer(c, l+1, sizes[l], size); err != nil {
			return nil, err
		}
		if l < head[0]-1 {
			c.Activate(activation.ReLU())
		}
	}
	if r.next() != nil {
		return nil, fmt.Errorf("line %d: more numbers follow the last layer; check the layer sizes", r.line)
	}
	if ranges[inputs] != 1 || means[inputs] != 0 {
		c.Scale(chain.All(ranges[inputs]))
		c.Shift(chain.All(means[inputs]))
	}
	n, slack, err := c.Finish()
	if err != nil {
		return nil, err
	}
	m, err := native.FromProperties(n, r.properties)
	if err != nil {
		return nil, fmt.Errorf("comments: %w", err)
	}
	m.Slack = slack
	return m, nil
}

// layer reads a layer's weights and biases into the chain.
func (r *reader) layer(c *chain.Chain, number, sources, size int) error {
	weights, bias := fmt.Sprint("a neuron's weights in layer ", number), fmt.Sprint("a bias of layer ", number)
	c.Matrix(size, func(int) chain.Vector { return r.vector(weights, sources) })
	c.Shift(func(int) float64 { return r.vector(bias, 1)(0) })
	if r.err == nil && c.Err() != nil {
		return fmt.Errorf("layer %d: %w", number, c.Err())
	}
	return r.err
}

func all(values []float64, x float64) bool {
	return !slices.ContainsFunc(values, func(value float64) bool { return value != x })
}

func vector(values []float64) chain.Vector { return func(i int) float64 { return values[i] } }
