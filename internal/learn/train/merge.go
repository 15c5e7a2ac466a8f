package train

import (
	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/network"
)

// affine is a function of the latest layer's neurons. Merging tracks each quantity of a member as one.
type affine network.Neuron

func source(i int) affine { return affine{Weights: []network.Weight{{From: i, Value: 1}}} }

// add adds factor·b, which must read other neurons than a does.
func (a *affine) add(factor float64, b affine) {
	if factor == 0 {
		return
	}
	for _, w := range b.Weights {
		a.Weights = append(a.Weights, network.Weight{From: w.From, Value: factor * w.Value})
	}
	a.Bias += factor * b.Bias
}

// times returns factor·a + constant.
func (a affine) times(factor, constant float64) affine {
	result := affine{Bias: constant}
	result.add(factor, a)
	return result
}

// chain is a network under construction.
type chain []network.Layer

func (c *chain) begin(f sigma.Func) {
	*c = append(*c, network.Layer{Activation: activation.Activation(f)})
}

// neuron adds a neuron to the latest layer, and returns its value.
func (c chain) neuron(argument affine) affine {
	layer := &c[len(c)-1]
	layer.Neurons = append(layer.Neurons, network.Neuron(argument))
	return source(len(layer.Neurons) - 1)
}

func (c chain) unit(u unit, z affine) affine {
	return c.neuron(z.times(u.scale, u.shift)).times(1/u.height, -u.centre/u.height)
}

func (c chain) relu(parts []stretch, z affine) (value affine) {
	for _, part := range parts {
		value.add(part.out, c.neuron(z.times(part.in, 0)))
	}
	return value
}

// Merge returns the plain network, on the sample's own inputs and target, that averages the members and clips the result.
// It fails if that network is outside the plan's class.
func (t *Trainer) Merge(members ...*Member) (*network.Network, error) {
	var c chain
	features := t.mergeFeatures(&c)
	scores := t.mergeDense(&c, features, members)
	outputs := make([]affine, len(scores))
	if t.data.Loss == Logistic { // it needs no clip, since the features are bounded
		for k := range outputs {
			for _, score := range scores[k] {
				outputs[k].add(1/float64(len(members)), score)
			}
		}
	} else {
		outputs[0] = t.mergeClip(&c, scores[0])
	}
	c.begin(sigma.Func{})
	for _, output := range outputs {
		c.neuron(output)
	}
	c.dropUnread()

	d := len(t.axes)
	standard, err := network.New(d, network.Float64, c)
	if err != nil {
		return nil, err
	}
	if err := t.plan.Class(len(t.data.Y), d).Check(standard.Size()); err != nil {
		return nil, err
	}
	for i, neuron := range c[0].Neurons {
		raw := affine{Bias: neuron.Bias}
		for _, w := range neuron.Weights {
			a := t.axes[w.From]
			raw.add(w.Value, source(w.From).times(1/a.span, -a.lo/a.span))
		}
		c[0].Neurons[i] = network.Neuron(raw)
	}
	last := &c[len(c)-1].Neurons[0]
	*last = network.Neuron(affine(*last).times(t.deviation, t.mean))
	return network.New(d, network.Float64, c)
}

func (t *Trainer) mergeFeatures(c *chain) []affine {
	s := t.unit.shape
	ramps := make([]affine, len(t.features))
	c.begin(s.outer)
	for k, f := range t.features {
		if s.saturates {
			ramps[k] = c.unit(s.unit, source(f.input).times(f.argument())).times(0.5, 0.5)
		} else {
			ramps[k] = c.relu(s.relu, source(f.input).times(1/(f.hi-f.lo), -f.lo/(f.hi-f.lo)))
		}
	}
	if !s.saturates {
		// A ramp is 1 − relu(1 − relu(z)). In series, and not as a difference, it costs one weight to read.
		c.begin(s.outer)
		for k, rising := range ramps {
			ramps[k] = c.relu(s.relu, rising.times(-1, 1)).times(-1, 1)
		}
	}
	for k, f := range t.features {
		ramps[k] = ramps[k].times(f.height, -f.height*f.mean)
	}
	return ramps
}

// mergeDense lays the members side by side, and returns each output's score from each member.
func (t *Trainer) mergeDense(c *chain, features []affine, members []*Member) [][]affine {
	values := make([][]affine, len(members))
	for i, m := range members {
		for k, f := range features {
			values[i] = append(values[i], f.times(float64(m.scales[k]), 0))
		}
	}
	for l := range t.plan.Depth {
		c.begin(t.plan.Activation)
		for i, m := range members {
			next := make([]affine, t.plan.Width)
			for j := range next {
				z := affine{Bias: float64(m.biases[l][j])}
				for k, v := range values[i] {
					z.add(float64(m.weights[l].Row(k)[j]), v)
				}
				next[j] = c.unit(t.unit.unit, z)
			}
			values[i] = next
		}
	}
	scores := make([][]affine, t.plan.Outputs())
	for o := range scores {
		for i, m := range members {
			score := affine{Bias: float64(m.biases[t.plan.Depth][o])}
			for k, v := range values[i] {
				score.add(float64(m.output.Row(o)[k]), v)
			}
			scores[o] = append(scores[o], score)
		}
	}
	return scores
}

// mergeClip adds the last hidden layer, which bounds the output.
func (t *Trainer) mergeClip(c *chain, scores []affine) (output affine) {
	s := t.unit.shape
	share := 1 / float64(len(scores))
	if centre, reach, ok := t.softClip(); ok {
		c.begin(s.outer)
		for _, score := range scores {
			output.add(share, c.unit(s.unit, score.times(1/reach, 0)))
		}
		return output.times(reach, centre)
	}
	margin := clipMargin * (t.hi - t.lo)
	if t.data.Loss == Hinge { // Theorem 3's last stage is ReLU, whatever the activation
		s, margin = shapeOf(sigma.ReLU()), 0
	}
	lo, span := t.lo-margin, t.hi-t.lo+2*margin
	z := affine{Bias: -lo / span}
	for _, score := range scores {
		z.add(share/span, score)
	}
	c.begin(s.outer)
	output.add(1, c.relu(s.relu, z))
	output.add(-1, c.relu(s.relu, z.times(1, -1)))
	return output.times(span, lo)
}

// dropUnread deletes the neurons that feed nothing, but leaves each layer one.
func (c chain) dropUnread() {
	for l := len(c) - 2; l >= 0; l-- {
		read := make([]bool, len(c[l].Neurons))
		for _, neuron := range c[l+1].Neurons {
			for _, w := range neuron.Weights {
				read[w.From] = true
			}
		}
		var kept []network.Neuron
		moved := make([]int, len(read))
		for i, neuron := range c[l].Neurons {
			moved[i] = len(kept)
			if read[i] {
				kept = append(kept, neuron)
			}
		}
		if kept == nil {
			kept = []network.Neuron{{}}
		}
		c[l].Neurons = kept
		for _, neuron := range c[l+1].Neurons {
			for k, w := range neuron.Weights {
				neuron.Weights[k].From = moved[w.From]
			}
		}
	}
}
