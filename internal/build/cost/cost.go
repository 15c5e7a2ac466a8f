// Package cost says what is to be made small: what a network costs, and what a block or a layout inside one does.
//
// The builders describe what they have made as a Shape, and compare the prices that they get for it. A new kind of cost
// is a constant and a row of measures.
package cost

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/epsnet/epsnet/network"
)

// Cost is a measure of size. The zero value is Neurons.
type Cost int

// The costs.
const (
	Neurons  Cost = iota // hidden neurons, those that only pass a value on included
	Weights              // weights and biases that are not 0
	Binaries             // about what a mixed-integer model of the network costs a solver, in binary variables
)

// measure is what one kind of cost must say. A stage is some neurons that read one value.
// A carrier is a neuron that only passes a value on.
type measure struct {
	name         string
	network      func(*network.Network) float64
	stage        func(neurons float64) float64
	marginal     func(neurons float64) float64 // the derivative of stage, with any steps smoothed out
	largestStage func(cost float64) float64    // at least the inverse of stage
	carrier      float64
	link, joint  float64
	halves       bool // see PrefersHalving
}

var measures = []measure{
	Neurons: {
		name:         "neurons",
		network:      countNeurons,
		stage:        func(neurons float64) float64 { return neurons },
		marginal:     func(float64) float64 { return 1 },
		largestStage: func(cost float64) float64 { return cost },
		carrier:      1,
	},
	Weights: {
		name:         "weights",
		network:      func(net *network.Network) float64 { return float64(net.Size().Nonzeros) },
		stage:        func(neurons float64) float64 { return weightsPerNeuron * neurons },
		marginal:     func(float64) float64 { return weightsPerNeuron },
		largestStage: func(cost float64) float64 { return cost / weightsPerNeuron },
		carrier:      weightsPerNeuron,
		link:         1,
	},
	Binaries: {
		name:     "binaries",
		network:  countNeurons, // only fitted networks are compared whole, and there each neuron is a binary
		stage:    curveCost,
		marginal: func(neurons float64) float64 { return 1/(math.Ln2*(neurons+1)) + 1/knotsPerBinary },
		largestStage: func(cost float64) float64 { // either part of the cost alone would reach it
			return min(math.Exp2(cost), cost*knotsPerBinary)
		},
		joint:  perJoint,
		halves: true,
	},
}

func countNeurons(net *network.Network) float64 { return float64(net.Size().Neurons) }

// A neuron has a weight, a bias, and a weight that reads it. Any further weight is one of a Shape's Links.
const weightsPerNeuron = 3

// A solver's relaxation of one curve, or of a whole saw-tooth, is as tight as can be, and each joint between them loosens it.
// Each knot is a column, which slows every node. These weigh the two against a binary, and are empirical.
const perJoint, knotsPerBinary = 1.5, 128.0

// curveCost is what a stage costs in a mixed-integer model, where it is one curve with a binary for each doubling of its pieces.
// A binary that is not used in full counts in part, since the solver then has fewer pieces to choose from.
func curveCost(neurons float64) float64 {
	doublings := math.Log2(neurons + 1)
	return (doublings+math.Ceil(doublings))/2 + neurons/knotsPerBinary
}

// Names lists the costs.
func Names() []string {
	var names []string
	for _, m := range measures {
		names = append(names, m.name)
	}
	return names
}

// Parse returns the cost of a name. The empty name means Neurons.
func Parse(name string) (Cost, error) {
	at := slices.Index(Names(), strings.ToLower(name))
	if at < 0 && name != "" {
		return Neurons, fmt.Errorf("unknown cost %.40q: use one of %s", name, strings.Join(Names(), ", "))
	}
	return Cost(max(at, 0)), nil
}

func (c Cost) String() string { return measures[c].name }

// Shape is what a block or a layout is made of.
type Shape struct {
	Stages   []int // the neurons of each
	Carriers int
	Links    int // the weights that neurons have beyond their first
	Joints   int // the stages, but a saw-tooth that is not in perspective counts once, and not at all if it is the whole block
}

func (s Shape) String() string { return fmt.Sprintf("stages %v, carriers %d", s.Stages, s.Carriers) }

// Add puts the parts of another shape into this one.
func (s *Shape) Add(other Shape) {
	s.Stages = append(s.Stages, other.Stages...)
	s.Carriers += other.Carriers
	s.Links += other.Links
	s.Joints += other.Joints
}

// OfNetwork returns what a network costs.
func (c Cost) OfNetwork(net *network.Network) float64 { return measures[c].network(net) }

// Of returns what a shape costs.
func (c Cost) Of(s Shape) float64 {
	m := measures[c]
	total := m.carrier*float64(s.Carriers) + m.link*float64(s.Links) + m.joint*float64(s.Joints)
	for _, neurons := range s.Stages {
		total += m.stage(float64(neurons))
	}
	return total
}

// OfDepth returns what a block's depth costs the rest of the network, which must take so many carriers through
// each of its layers after the first.
func (c Cost) OfDepth(depth int, carriersPerLayer float64) float64 {
	return measures[c].carrier * carriersPerLayer * float64(max(depth-1, 0))
}

// PrefersHalving reports whether a saw-tooth is best cut in two at each level, whatever the prices of other radices.
// A mixed-integer model spends a binary on each knot of a short curve, so levels of 7 and 8 pieces take 13 where six halvings take 6.
func (c Cost) PrefersHalving() bool { return measures[c].halves }

// Elasticity returns the cost that a stage gains when its tolerance falls by a factor of e, given the neurons that it has and gains.
func (c Cost) Elasticity(neurons, gained float64) float64 {
	return gained * measures[c].marginal(neurons)
}

// LargestStage returns the most neurons that one stage can have for a cost.
func (c Cost) LargestStage(cost float64) float64 { return measures[c].largestStage(cost) }

// InNeurons returns a cost as a multiple of that of a lone neuron. Thresholds that must suit every kind of cost are in this unit.
func (c Cost) InNeurons(cost float64) float64 { return cost / measures[c].stage(1) }
