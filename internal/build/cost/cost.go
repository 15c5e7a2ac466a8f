// Package cost says what is to be made small: what a network costs, and what a block or a layout inside one does.
//
// The builders describe what they have made as a Shape, and compare the prices that they get for it. A new kind of cost
// is a constant and a row of measures.
package cost

import (
	"fmt"

	"github.com/epsnet/epsnet/network"
)

// Cost is a measure of size. The zero value is Neurons.
type Cost int

// Neurons counts the hidden neurons, those that only pass a value on included.
const Neurons Cost = iota

// measure is what one kind of cost must say. A stage is some neurons that read one value.
// A carrier is a neuron that only passes a value on.
type measure struct {
	network      func(*network.Network) float64
	stage        func(neurons float64) float64
	marginal     func(neurons float64) float64 // the derivative of stage
	largestStage func(cost float64) float64    // the inverse of stage
	carrier      float64
}

var measures = []measure{
	Neurons: {
		network:      func(net *network.Network) float64 { return float64(net.Size().Neurons) },
		stage:        func(neurons float64) float64 { return neurons },
		marginal:     func(float64) float64 { return 1 },
		largestStage: func(cost float64) float64 { return cost },
		carrier:      1,
	},
}

// Shape is what a block or a layout is made of.
type Shape struct {
	Stages   []int // the neurons of each
	Carriers int
}

func (s Shape) String() string { return fmt.Sprintf("stages %v, carriers %d", s.Stages, s.Carriers) }

// Add puts the parts of another shape into this one.
func (s *Shape) Add(other Shape) {
	s.Stages = append(s.Stages, other.Stages...)
	s.Carriers += other.Carriers
}

// OfNetwork returns what a network costs.
func (c Cost) OfNetwork(net *network.Network) float64 { return measures[c].network(net) }

// Of returns what a shape costs.
func (c Cost) Of(s Shape) float64 {
	total := measures[c].carrier * float64(s.Carriers)
	for _, neurons := range s.Stages {
		total += measures[c].stage(float64(neurons))
	}
	return total
}

// OfDepth returns what a block's depth costs the rest of the network, which must take so many carriers through
// each of its layers after the first.
func (c Cost) OfDepth(depth int, carriersPerLayer float64) float64 {
	return measures[c].carrier * carriersPerLayer * float64(max(depth-1, 0))
}

// Elasticity returns the cost that a stage gains when its tolerance falls by a factor of e, given the neurons that it has and gains.
func (c Cost) Elasticity(neurons, gained float64) float64 {
	return gained * measures[c].marginal(neurons)
}

// LargestStage returns the most neurons that one stage can have for a cost.
func (c Cost) LargestStage(cost float64) float64 { return measures[c].largestStage(cost) }

// InNeurons returns a cost as a multiple of that of a lone neuron. Thresholds that must suit every kind of cost are in this unit.
func (c Cost) InNeurons(cost float64) float64 { return cost / measures[c].stage(1) }
