package circuit

import (
	"maps"
	"slices"

	"github.com/epsnet/epsnet/activation"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

var unit = interval.Symmetric(1)

// port is a curve without its linear part, on the neurons from first on.
type port struct {
	term  int
	first int
	curve Curve
}

// emitter writes a network and its witness side by side, a layer at a time.
type emitter struct {
	*Circuit
	witness witness.Witness
	numbers map[formula.ID]int
	ports   map[int]port // of the layer before
	offered map[int]port // of the layer being written
}

// Emit returns the network and its witness.
func (l *Layout) Emit() (*network.Network, *witness.Witness, error) {
	c := l.circuit
	e := &emitter{Circuit: c, numbers: map[formula.ID]int{}, ports: map[int]port{}}
	e.witness.Groups = make([]witness.Group, len(c.groups))
	for i := range c.inputs {
		e.numbers[formula.ID(i)], e.numbers[c.wires[i].term] = i, c.inputs+i
		e.ports[i] = port{c.inputs + i, i, Curve{Weights: []float64{1}}}
	}
	due := make([][]Fact, len(l.layers)+1) // the facts before all layers, then before each
	for _, f := range c.facts {
		at := 0
		for _, g := range f.before {
			if at == 0 || l.layerOf[g] < at {
				at = l.layerOf[g] + 1
			}
		}
		due[at] = append(due[at], f.Fact)
	}
	e.state(due[0])

	var layers []network.Layer
	for at, layer := range l.layers {
		e.state(due[at+1])
		built := network.Layer{Activation: activation.Activation(c.parts.Activation)}
		e.offered = map[int]port{}
		for _, index := range layer.groups {
			g := c.groups[index]
			var wires []witness.Wire
			for _, w := range c.wires[g.first:][:len(g.stage.Curves)] {
				wires = append(wires, witness.Wire{Term: e.number(w.term), Curve: e.number(w.curve)})
			}
			e.witness.Groups[index] = witness.Group{Layer: at, Reads: e.form(l.reads[index]), Wires: wires}
			var scale *network.Neuron
			if g.frame != nil {
				e.witness.Groups[index].Perspective = &witness.Perspective{
					Reads: e.form(l.scales[index]), Scale: e.number(g.frame.scale.Term), Ratio: e.number(g.ratio), Break: c.parts.Break(),
				}
				scale = new(e.row(l.scales[index]))
			}
			e.addGroup(&built, index, g.stage, e.row(l.reads[index]), scale, g.first)
			e.witness.Steps = append(e.witness.Steps, witness.Step{Kind: witness.Neurons, Group: index, By: g.by})
		}
		for k, carried := range layer.carried {
			var span interval.Interval
			for _, entry := range carried.entries {
				span = span.Add(c.wires[entry.wire].span.Scale(entry.weight))
			}
			wire := witness.Wire{Term: e.declare(witness.Term{Op: "wire"})}
			e.witness.Groups = append(e.witness.Groups, witness.Group{Layer: at, Reads: e.form(layer.carriers[k]), Wires: []witness.Wire{wire}})
			e.addGroup(&built, len(e.witness.Groups)-1, c.parts.carrier(span), e.row(layer.carriers[k]), nil, len(c.wires)+k)
			e.witness.Steps = append(e.witness.Steps, witness.Step{Kind: witness.Neurons, Group: len(e.witness.Groups) - 1})
		}
		layers = append(layers, built)
		e.ports = e.offered
	}

	var last network.Layer
	for _, f := range l.outputs {
		last.Neurons = append(last.Neurons, e.row(f))
		e.witness.Outputs = append(e.witness.Outputs, e.form(f))
	}
	e.witness.Comparisons = slices.Clone(c.comparisons)
	for _, p := range c.partitions {
		e.witness.Partitions = append(e.witness.Partitions, witness.Partition{Term: e.number(p.term), Cuts: p.cuts})
	}
	net, err := network.New(c.inputs, c.parts.Precision, append(layers, last))
	return net, &e.witness, err
}

// addGroup adds a stage's neurons to a layer, and completes their group in the witness. They read one row, and in a perspective
// group a second, which is otherwise nil.
func (e *emitter) addGroup(layer *network.Layer, index int, s Stage, reads network.Neuron, scale *network.Neuron, firstPort int) {
	g := &e.witness.Groups[index]
	g.First, g.Slopes, g.Biases = len(layer.Neurons), s.Slopes, s.Biases
	for k, curve := range s.Curves {
		wire := &g.Wires[k]
		wire.Weights, wire.Linear, wire.Offset = curve.Weights, curve.Linear, curve.Offset
		if scale != nil {
			curve.Offset = 0 // it is a multiple of the scale, which no port gives
		}
		e.offered[firstPort+k] = port{wire.Term, g.First, curve}
	}
	for k, slope := range s.Slopes {
		neuron := network.Neuron{Bias: slope*reads.Bias + s.Biases[k], Weights: slices.Clone(reads.Weights)}
		for j := range neuron.Weights {
			neuron.Weights[j].Value *= slope
		}
		if scale != nil {
			neuron.Bias = g.Perspective.Break + slope*reads.Bias + s.Biases[k]*scale.Bias
			neuron.Weights = plusMultiple(neuron.Weights, s.Biases[k], scale.Weights)
		}
		layer.Neurons = append(layer.Neurons, neuron)
	}
}

// plusMultiple returns a + factor·b, in rising order. It may change a.
func plusMultiple(a []network.Weight, factor float64, b []network.Weight) []network.Weight {
	for _, w := range b {
		at, found := slices.BinarySearchFunc(a, w.From, func(x network.Weight, from int) int { return x.From - from })
		if !found {
			a = slices.Insert(a, at, network.Weight{From: w.From})
		}
		a[at].Value += factor * w.Value
	}
	return a
}

// row spells a form of ports out in the neurons of the layer before.
func (e *emitter) row(f form) network.Neuron {
	neuron := network.Neuron{Bias: f.offset}
	weights := map[int]float64{}
	for _, entry := range f.entries {
		p := e.ports[entry.wire]
		neuron.Bias += entry.weight * p.curve.Offset
		for k, w := range p.curve.Weights {
			if w != 0 {
				weights[p.first+k] += entry.weight * w
			}
		}
	}
	for _, from := range slices.Sorted(maps.Keys(weights)) {
		neuron.Weights = append(neuron.Weights, network.Weight{From: from, Value: weights[from]})
	}
	return neuron
}

func (e *emitter) form(f form) witness.Form {
	written := witness.Form{Offset: f.offset}
	for _, entry := range f.entries {
		written.Terms, written.Weights = append(written.Terms, e.ports[entry.wire].term), append(written.Weights, entry.weight)
	}
	return written
}

func (e *emitter) state(facts []Fact) {
	for _, f := range facts {
		step := witness.Step{Kind: f.Kind, Term: e.number(f.Term), Lo: f.Aim.Lo, Hi: f.Aim.Hi, Cuts: f.Cuts, Grid: f.Grid, Cells: f.Cells}
		step.Form.Offset, step.By, step.Room = f.Offset, f.By, f.Room
		for k, id := range f.Terms {
			if f.Weights[k] != 0 {
				step.Form.Terms, step.Form.Weights = append(step.Form.Terms, e.number(id)), append(step.Form.Weights, f.Weights[k])
			}
		}
		step.Over = e.numbered(f.Over)
		for _, split := range f.Splits {
			step.Splits = append(step.Splits, e.numbered(split))
		}
		if f.Span != nil {
			step.Span = []float64{f.Span.Lo, f.Span.Hi}
		}
		e.witness.Steps = append(e.witness.Steps, step)
	}
}

func (e *emitter) declare(t witness.Term) int {
	e.witness.Terms = append(e.witness.Terms, t)
	return 2*e.inputs + len(e.witness.Terms) - 1
}

func (e *emitter) numbered(ids []formula.ID) (numbers []int) {
	for _, id := range ids {
		numbers = append(numbers, e.number(id))
	}
	return numbers
}

// number returns a node's number in the witness, writing it there on first use.
func (e *emitter) number(id formula.ID) int {
	if n, ok := e.numbers[id]; ok {
		return n
	}
	node := e.Graph.Nodes[id]
	t := witness.Term{Op: node.Op.String(), Weights: node.Weights, Offset: node.Offset}
	t.Args = e.numbered(node.Args)
	switch node.Op {
	case formula.Unknown:
		t.Op = "wire"
		if of, isRatio := e.ratios[id]; isRatio {
			t.Op, t.Args = "ratio", e.numbered(of)
		}
	case formula.Number, formula.Power:
		t.Value = node.Value.RatString()
	case formula.Activation:
		t.Value = node.Activation.String()
	case formula.Limit:
		t.Value = node.Removable.String()
	case formula.Curve:
		t.Group, t.Wire = e.wires[e.curves[id]].group, e.wires[e.curves[id]].index
	}
	e.numbers[id] = e.declare(t)
	return e.numbers[id]
}
