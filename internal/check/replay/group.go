package replay

import (
	"errors"
	"maps"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/check/rounding"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/sigma"
	"github.com/epsnet/epsnet/internal/witness"
	"github.com/epsnet/epsnet/network"
)

// port is offset + Σ weights[k]·(value first+k of those that the layer reads).
type port struct {
	layer, first int
	weights      []float64
	offset       float64
}

// row is a linear form in the values that a layer reads.
type row struct {
	from    []int // rising
	weights []interval.Interval
	offset  interval.Interval
}

// read returns a form of ports twice: as terms, and written out in the values that the layer reads.
func (s *pass) read(f witness.Form, layer int) (form, row, error) {
	ports := form{rest: interval.Point(f.Offset)}
	claimed := row{offset: ports.rest}
	weights := map[int]interval.Interval{}
	for k, wire := range s.ids(f.Terms) {
		p := s.ports[wire]
		if p == nil || p.layer != layer {
			return form{}, row{}, errors.New("it reads a wire that the layer before has not defined")
		}
		c := interval.Point(f.Weights[k])
		ports.terms = append(ports.terms, enclose.Term{ID: s.portIDs[wire], Weight: c})
		claimed.offset = claimed.offset.Add(c.Scale(p.offset))
		for j, w := range p.weights {
			if w != 0 {
				weights[p.first+j] = weights[p.first+j].Add(c.Scale(w))
			}
		}
	}
	claimed.from = slices.Sorted(maps.Keys(weights))
	for _, j := range claimed.from {
		claimed.weights = append(claimed.weights, weights[j])
	}
	return ports, claimed, nil
}

// defect encloses a saved neuron's sum less slope·row + bias, over the ranges of what it reads.
func (s *pass) defect(neuron network.Neuron, layer int, r row, slope, bias float64) interval.Interval {
	sources, saved := s.neurons[layer], neuron.Weights
	total := interval.Point(neuron.Bias).Shift(-bias).Sub(r.offset.Scale(slope))
	for k, from := range r.from {
		for ; len(saved) > 0 && saved[0].From < from; saved = saved[1:] {
			total = total.Add(sources[saved[0].From].Scale(saved[0].Value))
		}
		gap := r.weights[k].Scale(-slope)
		if len(saved) > 0 && saved[0].From == from {
			gap = gap.Shift(saved[0].Value)
			saved = saved[1:]
		}
		total = total.Add(gap.Mul(sources[from]))
	}
	for _, w := range saved {
		total = total.Add(sources[w.From].Scale(w.Value))
	}
	return total
}

// group defines a group's ports and wires from the saved neurons, and derives their rules.
//
// Let s be the value that the group reads. Neuron k is within noise[k] of σ(slope·s + bias), so a wire is
// within J = Σ |weight|·noise of φ(s), its curve at s. If s is within e of the curve's own argument t, then
// the wire is within J + e·max|φ′| of φ(t).
func (s *pass) group(index int) error {
	g := &s.witness.Groups[index]
	ports, claimed, err := s.read(g.Reads, g.Layer)
	if err != nil {
		return err
	}
	span := s.reduce(ports, true)
	gaps := map[formula.ID]interval.Interval{} // for the argument t of each curve, s − t
	for j, wire := range g.Wires {
		if wire.Curve == 0 {
			continue
		}
		k := wire.Curve - 2*len(s.problem.Box)
		if terms := s.witness.Terms; k < 0 || terms[k].Op != formula.Curve.String() || terms[k].Group != index || terms[k].Wire != j {
			return errors.New("a wire names a term that is not its curve")
		}
		t := s.graph.Nodes[s.terms[wire.Curve]].Args[0]
		if _, known := gaps[t]; !known {
			gaps[t] = s.reduce(ports.minus(t), false)
			span = span.Intersect(s.ranges.Of(t).Add(gaps[t]))
		}
	}
	noise := s.match(g, claimed, span)

	for j := range g.Wires {
		wire := &g.Wires[j]
		id := s.terms[wire.Term]
		portID, isWire := s.portIDs[id]
		if !isWire || s.ports[id] != nil {
			return errors.New("a wire names a term that is not a new wire")
		}
		s.ports[id] = &port{layer: g.Layer + 1, first: g.First, weights: wire.Weights, offset: wire.Offset}
		wireNoise := 0.0
		for k, w := range wire.Weights {
			wireNoise = interval.AddUp(wireNoise, interval.MulUp(max(w, -w), noise[k]))
		}

		// port = wire − linear·s. A carrier's wire is s, to within its curve's distance from the identity.
		if wire.Curve == 0 {
			excess := *wire
			excess.Linear = -1
			curve := s.curveOf(g, &excess)
			s.learn(portID, ports.plus(curve.tightRange(s.ctx, span).Widen(wireNoise).Widen(curve.slack())))
			continue
		}
		node := &s.graph.Nodes[s.terms[wire.Curve]]
		curve, t := node.Curve.(curve), node.Args[0]
		variation := curve.variation(s.ctx, span.Hull(s.ranges.Of(t)), gaps[t].Mag(), wireNoise)
		s.learn(id, single(s.terms[wire.Curve]).plus(interval.Symmetric(wireNoise).Widen(variation).Widen(curve.slack())))
		rule := ports.scaled(-wire.Linear)
		rule.terms = append(rule.terms, enclose.Term{ID: id, Weight: interval.One})
		s.learn(portID, rule)
	}
	return nil
}

// match holds a group's saved neurons against what they should read, whose value lies in span.
// It records their ranges, and bounds each one's distance from σ(slope·s + bias).
//
// The neuron's argument is within shift of slope·s + bias, by its defect and the rounding of its sum. The activation multiplies
// that by at most its Lipschitz constant, and a run adds an error after it. A ReLU's rounding is bounded at its output.
func (s *pass) match(g *witness.Group, claimed row, span interval.Interval) (noise []float64) {
	f := sigma.Func(s.layers[g.Layer].Activation)
	for k, slope := range g.Slopes {
		neuron := s.layers[g.Layer].Neurons[g.First+k]
		shift := s.defect(neuron, g.Layer, claimed, slope, g.Biases[k]).Mag()
		after := 0.0
		if s.running {
			sum, rectified := rounding.Neuron(s.precision, neuron, s.neurons[g.Layer])
			if f.IsReLU() {
				after = rectified
			} else {
				shift = interval.AddUp(shift, sum)
			}
		}
		z := span.Scale(slope).Shift(g.Biases[k]).Widen(shift)
		if s.running {
			after = interval.AddUp(after, rounding.Activation(s.precision, f, z))
		}
		s.sums[g.Layer][g.First+k] = z
		s.neurons[g.Layer+1][g.First+k] = f.Enclose(z).Widen(after)
		noise = append(noise, interval.AddUp(interval.MulUp(f.LipschitzOn(z), shift), after))
	}
	return noise
}
