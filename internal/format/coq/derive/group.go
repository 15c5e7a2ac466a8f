package derive

import (
	"cmp"
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/format/coq/kernel"
	"github.com/epsnet/epsnet/internal/witness"
)

// group is one of the witness's, with its nodes.
type group struct {
	*witness.Group
	neurons []neuron
	s, w    reading // w only for a perspective
	wires   []*wire
	on      *Partition
	copies  map[ID][]neuron // if the activation is smooth: the neurons as they are claimed, at each of some arguments
}

// reading is a linear form in ports, with the equation that writes it in the neurons that they are made of.
type reading struct {
	node ID
	row  Equation
}

type wire struct {
	*witness.Wire
	group      *group
	node, port ID
	curve      *kernel.Curve
	hinges     []ID // the node max(z, 0) of each of the curve's hinges
}

// addGroups makes the nodes of each group, layer by layer.
func (f *follower) addGroups() {
	f.groups = make([]*group, len(f.witness.Groups))
	for l := range f.neurons {
		for k := range f.witness.Groups {
			if saved := &f.witness.Groups[k]; saved.Layer == l {
				f.groups[k] = f.newGroup(saved)
			}
		}
	}
}

func (f *follower) newGroup(saved *witness.Group) *group {
	g := &group{Group: saved, neurons: f.neurons[saved.Layer][saved.First:][:len(saved.Slopes)], s: f.read(saved.Reads)}
	if g.Perspective != nil {
		g.w = f.read(g.Perspective.Reads)
	}
	if isSmooth(f.claim.Layers[g.Layer]) {
		g.copies = map[ID][]neuron{}
	}
	for j := range saved.Wires {
		w := &wire{Wire: &saved.Wires[j], group: g}
		var constant *big.Rat
		if g.copies == nil {
			constant = f.shapeCurve(w)
		}
		var port []Polynomial
		for k, n := range g.neurons {
			port = append(port, n.value.Var().Scale(kernel.Exact(w.Weights[k])))
		}
		rest := g.s.node.Var().Scale(kernel.Exact(w.Linear))
		if g.Perspective != nil {
			rest = kernel.Sum(rest, g.w.node.Var().Scale(kernel.Exact(w.Offset)), kernel.Constant(constant).Neg())
		} else {
			port = append(port, kernel.Constant(kernel.Exact(w.Offset)))
		}
		w.port = f.quantity(kernel.Sum(port...))
		w.node = f.quantity(w.port.Var().Plus(rest))
		g.wires, f.wires[w.Term] = append(g.wires, w), w
	}
	return g
}

// read adds the node of a form in ports.
func (f *follower) read(form witness.Form) reading {
	parts, ports := []Polynomial{kernel.Constant(kernel.Exact(form.Offset))}, []ID{}
	for k, number := range form.Terms {
		var port ID
		if w := f.wires[number]; w != nil {
			port, ports = w.port, append(ports, w.port)
		} else {
			port = f.term(number)
		}
		parts = append(parts, port.Var().Scale(kernel.Exact(form.Weights[k])))
	}
	n := f.quantity(kernel.Sum(parts...))
	f.rules[n] = rule{f.Definition(n), true}
	row := kernel.Rewrite(n.Var()).Minus(f.Definition(n))
	for _, port := range ports {
		row.Eliminate(port, f.Definition(port))
	}
	return reading{n, f.Conclude(row)}
}

// unfolded writes a neuron as a line in its sum z, plus multiples of nodes max(z − a, 0).
func (f *follower) unfolded(n neuron) *Rewriting {
	r := kernel.Rewrite(n.value.Var())
	for _, part := range slices.Backward(f.Cone([]ID{n.value}, func(a ID) bool { return a == n.sum || f.Nodes[a].Op == kernel.Max })) {
		if part != n.sum && f.Nodes[part].Op == kernel.Algebraic {
			r.Eliminate(part, f.Definition(part))
		}
	}
	for _, constant := range r.Value.Variables() {
		if f.IsConstant(constant) {
			r.Eliminate(constant, f.Definition(constant))
		}
	}
	return r
}

// breakOf returns a, for a node max(z − a, 0) of a neuron.
func (f *follower) breakOf(n neuron, hinge ID) *big.Rat {
	return f.expandLinear(f.Nodes[hinge].Args[0]).Value.Minus(n.sum.Var()).Neg().Number()
}

// shapeCurve finds the curve that a wire follows, with its knots moved to floats. A carrier's is its distance from the identity.
// In a perspective each neuron stays near one break, and what the activation is there makes a constant, which is returned.
func (f *follower) shapeCurve(w *wire) (constant *big.Rat) {
	g := w.group
	linear, offset, constant := kernel.Exact(w.Linear), kernel.Exact(w.Offset), new(big.Rat)
	if w.Curve == 0 {
		linear = kernel.Whole(-1)
	}
	addProduct := func(sum, a, b *big.Rat) { sum.Add(sum, new(big.Rat).Mul(a, b)) }
	type hinge struct {
		kernel.Hinge
		node ID
	}
	var hinges []hinge
	for k, n := range g.neurons {
		slope, bias, centre, fixed := kernel.Exact(g.Slopes[k]), kernel.Exact(g.Biases[k]), new(big.Rat), offset
		if g.Perspective != nil {
			centre, fixed = kernel.Exact(g.Perspective.Break), constant
		}
		addLine := func(weight, from *big.Rat) { // weight·(z − from), where z = centre + slope·s + bias·w
			addProduct(linear, weight, slope)
			addProduct(offset, weight, bias)
			addProduct(fixed, weight, new(big.Rat).Sub(centre, from))
		}
		for _, m := range f.unfolded(n).Value.Scale(kernel.Exact(w.Weights[k])) {
			part, _ := m.Plain()
			switch {
			case len(m.Factors) == 0:
				fixed.Add(fixed, m.Coefficient)
			case part == n.sum:
				addLine(m.Coefficient, kernel.Whole(0))
			case g.Perspective == nil || f.breakOf(n, part).Cmp(centre) == 0:
				knot := new(big.Rat).Sub(f.breakOf(n, part), centre)
				at, _ := knot.Quo(knot.Sub(knot, bias), slope).Float64()
				hinges = append(hinges, hinge{kernel.Hinge{Weight: m.Coefficient, Slope: g.Slopes[k], Knot: at}, part})
			case f.breakOf(n, part).Cmp(centre) < 0:
				addLine(m.Coefficient, f.breakOf(n, part))
			}
		}
	}
	slices.SortStableFunc(hinges, func(a, b hinge) int { return cmp.Compare(a.Knot, b.Knot) })
	var sorted []kernel.Hinge
	for _, h := range hinges {
		sorted, w.hinges = append(sorted, h.Hinge), append(w.hinges, h.node)
	}
	w.curve = f.NewCurve(linear, offset, sorted)
	return constant
}

// meaning is what a wire's curve is meant to be taken at: scale times the curve at t. The gaps are those of the values that it reads.
type meaning struct {
	t, ds, dw ID
	scale     Polynomial
}

// matchGroup follows check/replay/group.go and perspective.go.
func (f *follower) matchGroup(g *group, on *Partition) {
	g.on = on
	meanings := f.meanings(g)
	if g.copies != nil {
		f.matchSmooth(g, meanings)
		return
	}
	arguments, unfoldings := f.matchNeurons(g, meanings)
	for _, w := range g.wires {
		scale := kernel.One
		if g.Perspective != nil {
			scale = g.w.node.Var()
		}
		computed := f.Add(kernel.Node{Op: kernel.OnCurve, Args: []ID{g.s.node}, Polynomial: scale, Curve: w.curve})
		var neurons []kernel.Neuron
		for _, hinge := range w.hinges {
			neurons = append(neurons, kernel.Neuron{Node: hinge, Argument: arguments[f.Nodes[hinge].Args[0]]})
		}
		noise := f.Hinges(computed, neurons)
		f.opaque[noise.Target] = true
		f.Infer(noise)
		// The port is written as the curve less the noise, and what the neurons' defects leave.
		asCurve := func(r *Rewriting) Equation {
			r.Eliminate(w.port, f.Definition(w.port))
			for k, n := range g.neurons {
				for _, e := range unfoldings[k] {
					r.Eliminate(e.node, e.Equation)
				}
				r.Eliminate(n.sum, arguments[n.sum])
			}
			return f.Conclude(r.Minus(f.Definition(noise.Target)))
		}
		if w.Curve == 0 {
			r := f.remainder(w.port, g.s.node.Var(), nil)
			f.settle(r, asCurve(kernel.Rewrite(r.Var()).Minus(f.Definition(r))))
			f.learn(w.port, rule{f.Definition(r), true})
			continue
		}
		curve := f.term(w.Curve)
		m := meanings[f.Nodes[curve].Args[0]]
		if len(f.witness.Comparisons) > 0 {
			f.InCells(on, noise)
		}
		shift := f.Shift(computed, curve, m.scale, m.ds, m.dw)
		f.opaque[shift.Target] = true
		f.InCells(on, shift)
		meant := f.Term(m.scale.Times(curve.Var()))
		r := f.remainder(w.node, meant.Var(), on)
		sum := kernel.Rewrite(r.Var()).Minus(f.Definition(r)).Minus(f.Definition(w.node))
		if meant != curve {
			sum.Eliminate(meant, f.Definition(meant))
		}
		f.settle(r, asCurve(sum.Plus(f.Definition(shift.Target))))
		f.learn(w.node, rule{equation: f.Definition(r)})
		f.learn(w.port, rule{f.Definition(w.node), true})
	}
}

// meanings bounds the values that a group reads, and their gaps from what each of its curves is meant to be taken at.
func (f *follower) meanings(g *group) map[ID]meaning {
	gap := func(read ID, meant Polynomial) ID {
		n := f.quantity(read.Var().Minus(meant))
		r := kernel.Rewrite(n.Var()).Minus(f.Definition(n))
		if product := f.Term(meant); meant.Number() == nil && len(meant[0].Factors) > 1 || len(meant) == 1 && !meant.Equal(product.Var()) {
			r.Minus(f.Definition(product))
		}
		f.substitute(r, false)
		f.boundOn(n, r, g.on, nil)
		f.rangesOn(g.on, meant.Variables()...)
		f.Infer(kernel.Solve(read, f.Definition(n)))
		if len(f.witness.Comparisons) > 0 {
			f.InCells(g.on, kernel.Solve(read, f.Definition(n)))
		}
		return n
	}
	if p := g.Perspective; p != nil {
		t, scale := f.term(p.Ratio), f.term(p.Scale).Var()
		return map[ID]meaning{t: {t, gap(g.s.node, scale.Times(t.Var())), gap(g.w.node, scale), scale}}
	}
	span := kernel.Rewrite(g.s.node.Var())
	f.substitute(span, true)
	f.solve(g.s.node, f.Conclude(span))
	meanings, zero := map[ID]meaning{}, f.NodeOf(nil)
	f.refresh(zero)
	for _, w := range g.wires {
		if w.Curve == 0 {
			continue
		}
		t := f.term(f.witness.Terms[w.Curve-2*len(f.claim.Inputs)].Args[0])
		if _, known := meanings[t]; !known {
			meanings[t] = meaning{t, gap(g.s.node, t.Var()), zero, kernel.One}
		}
	}
	return meanings
}

// substitution is an equation that is linear in a node.
type substitution struct {
	Equation
	node ID
}

// matchNeurons bounds each neuron. For its sum and for the argument of each of its hinges, it returns the equation that writes that in what
// the group reads. For each neuron it also returns those that write it in its sum and its curve's hinges.
func (f *follower) matchNeurons(g *group, meanings map[ID]meaning) (arguments map[ID]Equation, unfoldings [][]substitution) {
	arguments = map[ID]Equation{}
	for k, n := range g.neurons {
		arguments[n.sum] = f.matchSum(g, k)
		unfolded := f.unfolded(n)
		unfoldings = append(unfoldings, []substitution{{f.Conclude(unfolded), n.value}})
		for _, hinge := range unfolded.Value.Variables() {
			if hinge == n.sum {
				continue
			}
			shifted := f.Nodes[hinge].Args[0]
			if shifted != n.sum {
				arguments[shifted] = f.Conclude(f.expandLinear(shifted).Eliminate(n.sum, arguments[n.sum]))
			}
			if p := g.Perspective; p != nil && f.breakOf(n, hinge).Cmp(kernel.Exact(p.Break)) != 0 {
				f.narrowOnRay(g, k, meanings[f.term(p.Ratio)], arguments[n.sum])
				unfoldings[k] = append(unfoldings[k], substitution{f.farHinge(hinge), hinge})
			}
		}
		f.forward(n.value)
	}
	if len(f.witness.Comparisons) > 0 {
		f.cellsOf[g.s.node] = g.on
	}
	return arguments, unfoldings
}

// matchSum bounds the sum of a neuron, and returns the equation that writes it in what the group reads.
func (f *follower) matchSum(g *group, k int) Equation {
	n := g.neurons[k]
	slope, bias := kernel.Constant(kernel.Exact(g.Slopes[k])), kernel.Constant(kernel.Exact(g.Biases[k]))
	r := kernel.Rewrite(n.sum.Var()).Minus(f.Definition(n.sum)).Subtract(slope.Neg(), g.s.row)
	if g.Perspective != nil {
		r.Subtract(bias.Neg(), g.w.row)
	}
	argument := f.Conclude(r)
	f.Infer(kernel.Solve(n.sum, argument))
	f.addWay(n.sum, argument, g.s.node)
	return argument
}

// narrowOnRay bounds the sum of a perspective's neuron as the scale times slope·t + bias, which keeps it away from the other breaks.
func (f *follower) narrowOnRay(g *group, k int, m meaning, argument Equation) {
	ray := f.NodeOf(m.t.Var().Scale(kernel.Exact(g.Slopes[k])).Plus(kernel.Constant(kernel.Exact(g.Biases[k]))))
	r := kernel.Rewrite(g.neurons[k].sum.Var()).Minus(argument).Eliminate(g.s.node, f.Definition(m.ds)).Eliminate(g.w.node, f.Definition(m.dw))
	f.solve(g.neurons[k].sum, f.Conclude(r.Subtract(m.scale.Neg(), f.Definition(ray))))
}

// farHinge writes a hinge that is always on as its argument, and one that is always off as 0.
func (f *follower) farHinge(hinge ID) Equation {
	shifted, zero := f.Nodes[hinge].Args[0], f.Nodes[hinge].Args[1]
	difference := f.Difference(shifted, zero)
	f.refresh(difference)
	r := kernel.Rewrite(hinge.Var()).Minus(f.Kink(hinge))
	f.orderSigns(r)
	r.Eliminate(difference, f.Definition(difference)).Eliminate(zero, f.Definition(zero))
	return f.Conclude(r.Eliminate(shifted, f.Conclude(f.expandLinear(shifted))))
}

// largestPartition returns that of the largest group that an output reads, on whose cells its defects are bounded.
func (f *follower) largestPartition(output witness.Form) (on *Partition) {
	most := 0
	for _, number := range output.Terms {
		if w := f.wires[number]; w != nil && w.group.on != nil && len(w.group.neurons) > most {
			on, most = w.group.on, len(w.group.neurons)
		}
	}
	return on
}
