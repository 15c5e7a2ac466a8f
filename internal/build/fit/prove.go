package fit

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/build/driver"
	"github.com/epsnet/epsnet/internal/num/decimal"
	"github.com/epsnet/epsnet/internal/spec"
	"github.com/epsnet/epsnet/network"
)

// check proposes a network, with as many boxes as the network's size leaves affordable.
func (c *contest) check(layers []network.Layer, aim []spec.Requirement) *driver.Result {
	built, err := network.New(len(c.centre), c.Precision, layers)
	if err != nil {
		c.obstacle = err.Error()
		return nil
	}
	size := built.Size()
	boxWork := float64(size.Nonzeros+20*size.Neurons+20*len(c.Spec.Problem.Graph.Nodes)) * 100 * float64(len(c.used))
	maxBoxes := int(min(2*c.Work+4*probeWork, proofWork)/boxWork) + 1
	result, err := c.driver.Propose(c.budget.Context, driver.Candidate{Method: "fit", Network: built, Aim: aim, MaxBoxes: maxBoxes})
	if _, overLimit := errors.AsType[*driver.Unmet](err); overLimit {
		c.obstacle = fmt.Sprintf("the fit needs a weight of %.3g", size.Magnitude)
		c.weightPrice *= 3
		return nil
	}
	if err != nil {
		c.fault = err
		return nil
	}
	c.budget.Used += boxWork * float64(result.Proof.Boxes)
	return result
}

// proofWork limits one proof.
const proofWork = 5e10

// prove reports whether the network seems to meet the tolerances and the checker agrees.
// A point that refutes it is trained on, and the network changes.
func (c *contest) prove(net *trained) bool {
	for try := 0; try < 4 && c.Spec.HasTolerance() && net.worst <= c.goal && net.layers.neurons() < c.enough(); try++ {
		result := c.check(c.layers(*net), nil)
		switch {
		case result == nil:
			return false
		case result.Proved():
			c.proved = result
			return true
		case result.Refuted():
			c.obstacle = ""
			for _, point := range result.Counterexamples() {
				c.learn(point)
			}
		default:
			// More room under the tolerance makes a proof cheaper, and leaves room for rounding.
			c.obstacle, c.goal = result.Proof.Reason, 0.8*c.goal
			c.doubts++
		}
		if c.over() {
			break
		}
		*net = c.train(net.layers, 0, c.goal)
	}
	return false
}

// learn adds a point of the box to the hard ones, with neighbours at many distances, since it may lie on a spike.
func (c *contest) learn(point []float64) {
	for k := range 16 {
		inputs := make([]float64, len(c.used))
		for j, i := range c.used {
			if inputs[j] = (point[i] - c.centre[i]) / c.radius[i]; k > 0 {
				inputs[j] += 0.1 * math.Pow(0.7, float64(k)) * c.random.NormFloat64()
			}
		}
		c.hard = append(c.hard, c.sampleAt(inputs))
	}
}

// bracket has the checker bound a network's error, with no tolerance to meet. It returns nil if it cannot.
func (c *contest) bracket(net trained) *driver.Result {
	if net.layers == nil || c.Rival && net.worst >= c.ToBeat {
		return nil
	}
	aim := make([]spec.Requirement, len(c.scale))
	result := c.check(c.layers(net), aim)
	if result != nil && !result.Proved() && c.budget.Context.Err() == nil {
		// The bracket is wide, as it must be for an error at the level of rounding, but its upper end stands.
		for o, output := range result.Proof.Outputs {
			aim[o].Real = spec.Finite().AtMost(2 * output.Bound())
		}
		result = c.check(c.layers(net), aim)
	}
	if result != nil && !result.Proved() {
		c.obstacle = result.Proof.Reason
		return nil
	}
	return result
}

func (c *contest) miss() error {
	if c.nearest.layers == nil {
		return &driver.Unmet{Reason: "fitting found no network"}
	}
	miss := &driver.Unmet{Reason: fmt.Sprintf("the best fit, of %d neurons, has a sampled error of %.3g times eps", c.nearest.layers.neurons(), c.nearest.worst)}
	if !c.Spec.HasTolerance() || c.nearest.worst <= 1 {
		miss.Reason = fmt.Sprintf("a fit of %d neurons was not proved", c.nearest.layers.neurons())
		if c.obstacle != "" {
			miss.Reason += ": " + c.obstacle
		}
	} else if !c.Rival {
		miss.Nearest = c.bracket(c.nearest)
	}
	if miss.Nearest != nil {
		miss.Reason += " (the best bound reached is " + decimal.Up(miss.Nearest.Worst(), 3) + ")"
	}
	return miss
}

// fitCurve hands a function of one variable to Curve, which copes with singular ends, and reports whether that was proved.
func (c *contest) fitCurve() bool {
	if len(c.used) > 1 || len(c.scale) > 1 || c.Activation.Hinges() != nil {
		return false
	}
	i := c.used[0]
	lo, hi := c.Spec.Problem.Ranges()
	point := slices.Clone(c.centre)
	request := CurveRequest{Lo: lo[i], Hi: hi[i], Activation: c.Activation, Precision: c.Precision, MaxWeight: c.MaxWeight, Seed: c.Seed,
		F: func(t float64) float64 { point[i] = t; return c.formula.First(point...) }}
	if c.Spec.Ideal {
		request.Precision = network.Float64
	}
	for range 3 {
		sum, met := NewCurve(request).Within(c.budget.Context, 0.97*c.goal*c.scale[0])
		if !met || len(sum.Weights) > c.Neurons || len(sum.Weights) == 0 {
			return false
		}
		hidden, output := network.Layer{Activation: activation.Activation(c.Activation)}, network.Neuron{Bias: sum.Offset}
		for k, slope := range sum.Slopes {
			hidden.Neurons = append(hidden.Neurons, network.Neuron{Weights: []network.Weight{{From: i, Value: slope}}, Bias: sum.Biases[k]})
			output.Weights = append(output.Weights, network.Weight{From: k, Value: sum.Weights[k]})
		}
		result := c.check([]network.Layer{hidden, {Neurons: []network.Neuron{output}}}, nil)
		if result == nil || !result.Proved() && !result.Refuted() {
			return false
		}
		if result.Proved() {
			c.proved = result
			return true
		}
		at := result.Proof.Outputs[0].At
		if at == nil {
			return false
		}
		request.Points = append(request.Points, at[i])
	}
	return false
}
