package replay

import (
	"errors"
	"maps"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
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
	activity     *activity // of its group; it may be nil
}

// row is a linear form in the values that a layer reads.
type row struct {
	from    []int // rising
	weights []interval.Interval
	offset  interval.Interval
}

func newRow(weights map[int]interval.Interval, offset interval.Interval) row {
	r := row{from: slices.Sorted(maps.Keys(weights)), offset: offset}
	for _, j := range r.from {
		r.weights = append(r.weights, weights[j])
	}
	return r
}

// read returns a form of ports twice: as terms, and written out in the values that the layer reads.
func (s *pass) read(f witness.Form, layer int) (form, row, error) {
	ports := form{rest: interval.Point(f.Offset)}
	offset := ports.rest
	weights := map[int]interval.Interval{}
	for k, wire := range s.ids(f.Terms) {
		p := s.ports[wire]
		if p == nil || p.layer != layer {
			return form{}, row{}, errors.New("it reads a wire that the layer before has not defined")
		}
		c := interval.Point(f.Weights[k])
		ports.terms = append(ports.terms, enclose.Term{ID: s.portIDs[wire], Weight: c})
		offset = offset.Add(c.Scale(p.offset))
		for j, w := range p.weights {
			if w != 0 {
				weights[p.first+j] = weights[p.first+j].Add(c.Scale(w))
			}
		}
	}
	return ports, newRow(weights, offset), nil
}

// combined returns a·r + b·other.
func (r row) combined(a float64, other row, b float64) row {
	weights := map[int]interval.Interval{}
	for k, from := range r.from {
		weights[from] = r.weights[k].Scale(a)
	}
	for k, from := range other.from {
		weights[from] = weights[from].Add(other.weights[k].Scale(b))
	}
	return newRow(weights, r.offset.Scale(a).Add(other.offset.Scale(b)))
}

// defect encloses a saved neuron's sum less slope·row + bias, over the ranges of what it reads.
func defect(neuron network.Neuron, sources []interval.Interval, r row, slope, bias float64) interval.Interval {
	saved := neuron.Weights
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
// the wire is within J + e·max|φ′| of φ(t). On each cell of a partition, e is the gap there, and the slope is taken between s and t there.
func (s *pass) group(index int, on *partition) error {
	g := &s.witness.Groups[index]
	if g.Perspective != nil {
		return s.perspectiveGroup(index, on)
	}
	ports, claimed, err := s.read(g.Reads, g.Layer)
	if err != nil {
		return err
	}
	span := s.reduce(ports, true)
	reads := uniform(on, span)
	gaps := map[formula.ID]profile{} // for the argument t of each curve, s − t
	for j, wire := range g.Wires {
		if err := s.ctx.Err(); err != nil {
			return err
		}
		if wire.Curve == 0 {
			continue
		}
		curve, err := s.curveTerm(index, j)
		if err != nil {
			return err
		}
		t := s.graph.Nodes[curve].Args[0]
		if _, known := gaps[t]; !known {
			gaps[t] = s.reduceOn(on, ports.minus(t))
			span = span.Intersect(s.ranges.Of(t).Add(gaps[t].hull()))
			for i, meant := range s.rangesOn(on, t) {
				reads.bounds[i] = reads.bounds[i].Intersect(meant.Add(gaps[t].bounds[i]))
			}
		}
	}
	var noise []float64
	for k, slope := range g.Slopes {
		noise = append(noise, s.match(g, k, claimed, slope, g.Biases[k], span.Scale(slope).Shift(g.Biases[k])))
	}
	activity := s.activityOf(g, claimed, reads)

	for j := range g.Wires {
		wire := &g.Wires[j]
		id, wireNoise, err := s.define(g, wire, wire.Offset, noise)
		if err != nil {
			return err
		}
		portID := s.portIDs[id]
		s.ports[id].activity = activity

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
		rest := uniform(on, interval.Symmetric(wireNoise))
		activity.narrowNoise(rest, wire, noise)
		for i, meant := range s.rangesOn(on, t) {
			if err := s.ctx.Err(); err != nil {
				return err
			}
			gap := gaps[t].bounds[i]
			between := span.Hull(s.ranges.Of(t)).Intersect(meant.Hull(meant.Add(gap)))
			variation := curve.variation(s.ctx, between, gap.Mag(), wireNoise)
			rest.bounds[i] = rest.bounds[i].Widen(variation).Widen(curve.slack())
		}
		s.learnOn(id, single(s.terms[wire.Curve]), rest)
		s.learn(portID, ports.scaled(-wire.Linear).add(single(id)))
	}
	return nil
}

// curveTerm returns the curve that a group's wire follows.
func (s *pass) curveTerm(group, wire int) (formula.ID, error) {
	number := s.witness.Groups[group].Wires[wire].Curve
	k := number - 2*len(s.problem.Box)
	if terms := s.witness.Terms; k < 0 || terms[k].Op != formula.Curve.String() || terms[k].Group != group || terms[k].Wire != wire {
		return 0, errors.New("a wire names a term that is not its curve")
	}
	return s.terms[number], nil
}

// define records a wire's port, which has the given constant. It returns the wire's node, and what its neurons' noise adds up to.
func (s *pass) define(g *witness.Group, wire *witness.Wire, offset float64, noise []float64) (id formula.ID, total float64, err error) {
	id = s.terms[wire.Term]
	if _, isWire := s.portIDs[id]; !isWire || s.ports[id] != nil {
		return 0, 0, errors.New("a wire names a term that is not a new wire")
	}
	s.ports[id] = &port{layer: g.Layer + 1, first: g.First, weights: wire.Weights, offset: offset}
	for k, w := range wire.Weights {
		total = interval.AddUp(total, interval.MulUp(max(w, -w), noise[k]))
	}
	return id, total, nil
}

// match holds the saved neuron k of a group against its claimed argument slope·row + bias, which lies in z.
// It records the neuron's range, and bounds its distance from σ of that argument.
//
// The neuron's own argument is within shift of the claimed one, by its defect and the rounding of its sum. The activation
// multiplies that by at most its Lipschitz constant, and a run adds an error after it. A ReLU's rounding is bounded at its output.
func (s *pass) match(g *witness.Group, k int, claimed row, slope, bias float64, z interval.Interval) (noise float64) {
	f := sigma.Func(s.layers[g.Layer].Activation)
	neuron := s.layers[g.Layer].Neurons[g.First+k]
	shift := defect(neuron, s.neurons[g.Layer], claimed, slope, bias).Mag()
	after := 0.0
	if s.running {
		sum, rectified := s.run.Hidden(g.Layer, g.First+k, s.neurons[g.Layer], z.Widen(shift))
		if f.IsReLU() {
			after = rectified
		} else {
			shift = interval.AddUp(shift, sum)
		}
	}
	z = z.Widen(shift)
	if s.running {
		after = interval.AddUp(after, s.run.Activation(g.Layer, z))
	}
	s.sums[g.Layer][g.First+k] = z
	s.neurons[g.Layer+1][g.First+k] = f.Enclose(z).Widen(after)
	return interval.AddUp(interval.MulUp(f.LipschitzOn(z), shift), after)
}
