package derive

import (
	"math"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/sigma"
)

// This file follows check/replay/group.go for an activation that is not piecewise linear. A curve is then an ordinary sum, of copies of
// the group's neurons as they are claimed. Two uses of the mean value theorem tie a wire to it: each neuron to its copy at the value s
// that the group reads, and the curve at s to the curve at its own argument t.

// curveNode is a smooth curve at a node.
type curveNode struct {
	*smoothCurve
	argument ID
}

// copiesAt returns a group's neurons as they are claimed, at some argument.
func (f *follower) copiesAt(g *group, argument ID) []neuron {
	if _, made := g.copies[argument]; !made {
		for k, slope := range g.Slopes {
			claimed := argument.Var().Scale(kernel.Exact(slope)).Plus(kernel.Constant(kernel.Exact(g.Biases[k])))
			n := neuron{sum: f.Fresh(kernel.Node{Op: kernel.Algebraic, Polynomial: claimed})}
			n.value = f.lower(must(f.claim.Activate(f.claim.Layers[g.Layer], f.termAt(n.sum))))
			g.copies[argument] = append(g.copies[argument], n)
		}
	}
	return g.copies[argument]
}

// curveAt returns the node of a wire's curve at some argument. A carrier's curve is its distance from the identity.
func (f *follower) curveAt(w *wire, argument ID) ID {
	g := w.group
	c := &smoothCurve{f.activationOf(g), w.Offset, w.Linear, w.Weights, g.Slopes, g.Biases}
	if w.Curve == 0 {
		c.linear = -1
	}
	parts := []Polynomial{kernel.Constant(kernel.Exact(c.offset)), argument.Var().Scale(kernel.Exact(c.linear))}
	for k, n := range f.copiesAt(g, argument) {
		parts = append(parts, n.value.Var().Scale(kernel.Exact(w.Weights[k])))
	}
	n := f.quantity(kernel.Sum(parts...))
	f.smooth[n] = &curveNode{c, argument}
	return n
}

func (f *follower) matchSmooth(g *group, meanings map[ID]meaning) {
	var sums []Equation
	for k, n := range g.neurons {
		sums = append(sums, f.matchSum(g, k))
		f.boundNeuron(g, n)
	}
	noises := map[ID][]ID{} // by the argument of the copies
	for _, w := range g.wires {
		m := meaning{t: g.s.node}
		var curve ID
		if w.Curve != 0 {
			curve = f.term(w.Curve)
			m = meanings[f.smooth[curve].argument]
			f.boundCurve(g, curve)
		}
		// Where s is as good as t, the neurons are held against their copies at t, and one use of the theorem is enough.
		at, computed := m.t, curve
		if w.Curve == 0 || f.smooth[curve].steepest(f.Range(g.s.node))*f.Range(m.ds).Mag() > f.room.negligible {
			at, computed = g.s.node, f.curveAt(w, g.s.node)
		}
		for k := len(noises[at]); k < len(sums); k++ {
			sum := kernel.Rewrite(g.neurons[k].sum.Var()).Minus(sums[k])
			if at != g.s.node {
				sum.Eliminate(g.s.node, f.Definition(m.ds))
			}
			noises[at] = append(noises[at], f.noiseOf(g, k, at, f.Conclude(sum)))
		}
		asCurve := func(r *Rewriting) Equation {
			r.Eliminate(w.port, f.Definition(w.port))
			for k, n := range g.neurons {
				r.Eliminate(n.value, f.Definition(noises[at][k]))
			}
			return f.Conclude(r.Plus(f.Definition(computed)))
		}
		if w.Curve == 0 {
			f.boundExcess(computed)
			r := f.remainder(w.port, g.s.node.Var(), nil)
			f.settle(r, asCurve(kernel.Rewrite(r.Var()).Minus(f.Definition(r))))
			f.learn(w.port, rule{f.Definition(r), true})
			continue
		}
		r := f.remainder(w.node, curve.Var(), g.on)
		sum := kernel.Rewrite(r.Var()).Minus(f.Definition(r)).Minus(f.Definition(w.node))
		if computed == curve {
			sum.Eliminate(g.s.node, f.Definition(m.ds))
		} else {
			shift := kernel.MeanValue{Target: f.quantity(computed.Var().Minus(curve.Var())), A: computed, S: g.s.node, B: curve, T: m.t, Gap: m.ds}
			f.meanValue(shift, f.smooth[curve].smoothCurve, 1, g.on)
			sum.Plus(f.Definition(shift.Target))
		}
		f.settle(r, asCurve(sum))
		f.learn(w.node, rule{equation: f.Definition(r)})
		f.learn(w.port, rule{f.Definition(w.node), true})
	}
}

// noiseOf returns the node of a neuron's distance from its copy at some argument. The equation writes the neuron's sum in that argument.
func (f *follower) noiseOf(g *group, k int, argument ID, sum Equation) ID {
	saved, claimed := g.neurons[k], f.copiesAt(g, argument)[k]
	f.refresh(claimed.sum)
	defect := f.quantity(saved.sum.Var().Minus(claimed.sum.Var()))
	r := kernel.Rewrite(defect.Var()).Minus(f.Definition(defect)).Minus(sum).Plus(f.Definition(claimed.sum))
	f.Infer(kernel.Solve(defect, f.Conclude(r)))
	weight := 0.0
	for _, w := range g.wires {
		weight = max(weight, math.Abs(w.Weights[k]))
	}
	noise := f.quantity(saved.value.Var().Minus(claimed.value.Var()))
	alone := &smoothCurve{activation: f.activationOf(g), weights: []float64{1}, slopes: []float64{1}, biases: []float64{0}}
	m := kernel.MeanValue{Target: noise, A: saved.value, S: saved.sum, B: claimed.value, T: claimed.sum, Gap: defect}
	f.meanValue(m, alone, weight*float64(len(g.neurons)), nil) // the neurons share what is negligible
	return noise
}

func (f *follower) activationOf(g *group) sigma.Func {
	return sigma.Func(f.claim.Layers[g.Layer].Activation)
}

// boundNeuron encloses a neuron once and for all. That only serves to bound the defects of the weights on it, so it need not be tight.
func (f *follower) boundNeuron(g *group, n neuron) {
	const leastSize = 1e-9
	exact := f.activationOf(g).Enclose(f.refresh(n.sum))
	f.forward(n.value)
	aim := exact.Widen(f.room.neuron * max(exact.Mag(), leastSize))
	if aim.IsFinite() && !(f.Range(n.value).Mag() <= aim.Mag()) {
		s := f.searchOf(n.value, []ID{n.sum}, f.activationOf(g).Breaks())
		s.Degree = 2
		f.Infer(s.Within(aim))
	}
	f.opaque[n.value] = true
}

// boundCurve encloses a curve by its neurons, unless a step has tied it to a term.
func (f *follower) boundCurve(g *group, curve ID) {
	if _, tied := f.rules[curve]; tied && f.Range(curve).IsFinite() {
		return
	}
	for _, n := range g.copies[f.smooth[curve].argument] {
		f.boundNeuron(g, n)
	}
	f.Infer(f.Forward(curve))
}

// boundExcess bounds a carrier's distance from the identity.
func (f *follower) boundExcess(n ID) {
	c := f.smooth[n]
	found := f.rangeOf(c.smoothCurve, f.Range(c.argument), c.slivers())
	aim := found.Widen(f.room.around(found.Mag(), 1) + c.rounding())
	s := f.searchOf(n, []ID{c.argument}, nil)
	s.Degree = c.degree(aim.Width(), 1)
	f.Infer(s.Within(aim))
}

// meanValue bounds the change of a curve in each cell of a partition. The weight says how much that change matters.
func (f *follower) meanValue(m kernel.MeanValue, c *smoothCurve, weight float64, on *Partition) {
	const leastSlope = 1e-15 // as a share of the weights; Coq does not follow a neuron's tail further
	const leastDegree, mostDegree = 2, 7
	if !f.SameShape(m.A, m.S, m.B, m.T) {
		fail("the certificate cannot match a group of smooth neurons that reads a constant")
	}
	size := 0.0
	for k, slope := range c.slopes {
		size += math.Abs(c.weights[k] * slope)
	}
	// A cell's limit has half of its room above the slopes. A run of cells shares one region, if that takes no more than the other half.
	var allowed float64 // by each cell of the last region
	for _, ranges := range f.cellsIn(on) {
		x := m.Between(ranges)
		steepest := f.rangeOf(slopeOf{c}, x, c.slivers()).Mag() + leastSlope*size
		room := f.room.around(steepest, weight*ranges(m.Gap).Mag())
		own := kernel.Region{Range: x, Limit: steepest + room/2}
		if last := len(m.Regions) - 1; last >= 0 {
			run := m.Regions[last]
			// The slopes on ranges that overlap are those on one or the other.
			if limit := max(run.Limit, own.Limit); limit <= min(allowed, steepest+room) && run.Range.Sub(x).Contains(0) {
				m.Regions[last], allowed = kernel.Region{Range: run.Range.Hull(x), Limit: limit}, min(allowed, steepest+room)
				continue
			}
		}
		m.Regions, allowed = append(m.Regions, own), steepest+room
	}
	m.Cuts, m.Jump = c.exactSlivers(m.Between(f.Range))
	for _, r := range m.Regions {
		cancelled := int(math.Log10(1 + size/r.Limit)) // digits
		m.Degree = min(max(m.Degree, leastDegree+cancelled, leastDegree), mostDegree)
	}
	f.InCells(on, m.Inference())
	f.Join(on, m.Target)
}

// cellsIn returns the ranges in each cell of a partition that is reached. With none, there is one cell.
func (f *follower) cellsIn(on *Partition) (cells []kernel.Ranges) {
	if on == nil {
		return []kernel.Ranges{f.Range}
	}
	for k := range len(on.Cuts) + 1 {
		if ranges := f.Cell(on, k); ranges != nil {
			cells = append(cells, ranges)
		}
	}
	return cells
}
