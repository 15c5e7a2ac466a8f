package circuit

import (
	"cmp"
	"slices"

	"github.com/epsnet/epsnet/internal/build/cost"
)

// A network here is a plain chain: a layer reads only the layer before. So a value that is needed later must be passed through
// every layer between, by neurons called carriers. The layout decides which layer each group stands in, and what is carried.
//
// A layer offers ports to the next: one for each curve of its groups, and one for each carrier. A port of a curve gives only what
// the neurons do, without the curve's linear part. All that the next layer reads is a linear form in wires. Once the layer's own
// ports are taken out, the rest of each form is in earlier wires, and must be carried. Carrying each wire would be wasteful: ten
// terms of one sum need one neuron, not ten. So the layer carries a basis of those rests, which is the fewest forms that can give
// them all. Its carriers and its groups' arguments are then what the layer before must supply, and so on back to the inputs.

// Layout places each group in a layer, and says what must be carried past each.
type Layout struct {
	circuit *Circuit
	layerOf []int
	layers  []layer
	reads   []form // for each group, its argument in ports
	scales  []form // the same of a perspective group's scale
	outputs []form // in ports
}

// layer holds groups and carriers. In a form of ports, a carrier is numbered from the end of the wires on.
type layer struct {
	groups   []int
	carried  []form // in wires
	carriers []form // the same, in ports of the layer before
}

// Layers returns what each hidden layer is made of.
func (l *Layout) Layers() []cost.Shape {
	shapes := make([]cost.Shape, len(l.layers))
	perValue := len(l.circuit.parts.carrier(unit).Slopes)
	for at, layer := range l.layers {
		for _, g := range layer.groups {
			neurons := len(l.circuit.groups[g].stage.Slopes)
			shapes[at].Stages = append(shapes[at].Stages, neurons)
			if l.circuit.opens(g) || l.circuit.groups[g].frame != nil {
				shapes[at].Joints++
			}
			shapes[at].Links += neurons * max(l.neuronsRead(l.reads[g], perValue)+l.neuronsRead(l.scales[g], perValue)-1, 0)
		}
		for _, carrier := range layer.carriers {
			shapes[at].Links += perValue * (max(len(carrier.entries), 1) - 1)
		}
		shapes[at].Carriers = perValue * len(layer.carried)
	}
	return shapes
}

// neuronsRead counts the neurons and inputs behind a form of ports.
func (l *Layout) neuronsRead(f form, perCarrier int) (count int) {
	for _, e := range f.entries {
		switch wires := l.circuit.wires; {
		case e.wire >= len(wires):
			count += perCarrier
		case wires[e.wire].group < 0:
			count++
		default:
			count += len(l.circuit.groups[wires[e.wire].group].stage.Slopes)
		}
	}
	return count
}

func (l *Layout) measure(c cost.Cost) (total float64) {
	for _, shape := range l.Layers() {
		total += c.Of(shape)
	}
	return total
}

// Cost returns what the layout costs.
func (l *Layout) Cost() float64 { return l.measure(l.circuit.parts.Cost) }

// Neurons counts the hidden neurons. Whatever the cost, they tell how much work the layout takes to make.
func (l *Layout) Neurons() int { return int(l.measure(cost.Neurons)) }

// Weights counts the weights by which stages read the stages before them, which are most of a large network's.
func (l *Layout) Weights() (count int) {
	c := l.circuit
	for g, group := range c.groups {
		read := map[int]bool{}
		for _, e := range slices.Concat(l.reads[g].entries, l.scales[g].entries) {
			if e.wire < len(c.wires) && c.wires[e.wire].group >= 0 {
				read[c.wires[e.wire].group] = true
			}
		}
		for source := range read {
			count += len(group.stage.Slopes) * len(c.groups[source].stage.Slopes)
		}
	}
	return count
}

// Depth counts the hidden layers.
func (l *Layout) Depth() int { return len(l.layers) }

// Lay places the groups as early or as late as they can go, whichever is cheaper. With effort > 0 it then
// tries about that many other placements, moving one block at a time. The depth is always the least possible.
func (c *Circuit) Lay(outputs []Value, effort int) *Layout {
	early := make([]int, len(c.groups))
	c.pushLater(early)
	depth := 0
	for _, at := range early {
		depth = max(depth, at+1)
	}
	late := slices.Repeat([]int{depth - 1}, len(c.groups))
	c.pushEarlier(late)
	best := c.place(early, depth, outputs)
	least := best.Cost()
	try := func(layerOf []int) bool {
		effort--
		other := c.place(layerOf, depth, outputs)
		price := other.Cost()
		if price >= least {
			return false
		}
		best, least = other, price
		return true
	}
	if !slices.Equal(early, late) {
		try(late)
	}
	for improved := true; improved; {
		improved = false
		for g := range c.groups {
			for target := early[g]; target <= late[g] && effort > 0; target++ {
				shift := target - best.layerOf[g]
				if shift == 0 || !c.opens(g) {
					continue
				}
				moved := slices.Clone(best.layerOf)
				// The rest of the group's block follows it, since a waiting block is costly to carry.
				for h := g; h == g || h < len(moved) && !c.opens(h); h++ {
					moved[h] = min(max(moved[h]+shift, early[h]), late[h])
				}
				if shift < 0 {
					c.pushEarlier(moved)
				}
				c.pushLater(moved)
				improved = try(moved) || improved
			}
		}
	}
	return best
}

// opens reports whether a group starts a block, as opposed to going on from the curves of an earlier stage.
func (c *Circuit) opens(g int) bool {
	arg := c.groups[g].arg.entries
	return len(arg) != 1 || c.wires[arg[0].wire].index == 0 && !c.isTail(g)
}

// isTail reports whether a group reads two curves of one stage, as its argument and its scale.
func (c *Circuit) isTail(g int) bool {
	sources := c.groups[g].sources()
	return len(sources) == 2 && c.wires[sources[0].wire].group >= 0 && c.wires[sources[0].wire].group == c.wires[sources[1].wire].group
}

// pushLater moves each group after those that it reads.
func (c *Circuit) pushLater(layerOf []int) {
	for g, group := range c.groups {
		for _, e := range group.sources() {
			if source := c.wires[e.wire].group; source >= 0 {
				layerOf[g] = max(layerOf[g], layerOf[source]+1)
			}
		}
	}
}

// pushEarlier moves each group before those that read it.
func (c *Circuit) pushEarlier(layerOf []int) {
	for g, group := range slices.Backward(c.groups) {
		for _, e := range group.sources() {
			if source := c.wires[e.wire].group; source >= 0 {
				layerOf[source] = min(layerOf[source], layerOf[g]-1)
			}
		}
	}
}

// place finds the carriers for one placement of the groups, from the outputs backwards.
func (c *Circuit) place(layerOf []int, depth int, outputs []Value) *Layout {
	l := &Layout{
		circuit: c, layerOf: layerOf, layers: make([]layer, depth),
		reads: make([]form, len(c.groups)), scales: make([]form, len(c.groups)), outputs: make([]form, len(outputs)),
	}
	for g, at := range layerOf {
		l.layers[at].groups = append(l.layers[at].groups, g)
	}
	var needs []*form // what the next layer reads; each is turned from wires into ports
	for o, v := range outputs {
		l.outputs[o] = v.form
		needs = append(needs, &l.outputs[o])
	}
	b := newBasis(c)
	for at := depth - 1; at >= 0; at-- {
		layer := &l.layers[at]
		rests := make([][]entry, len(needs))
		order := make([]int, len(needs))
		for n, need := range needs {
			*need, rests[n] = l.split(b, *need, at)
			order[n] = n
		}
		// Short forms go first, so that they are carried as they are.
		slices.SortStableFunc(order, func(m, n int) int { return cmp.Compare(len(rests[m]), len(rests[n])) })
		for _, n := range order {
			needs[n].entries = append(needs[n].entries, b.express(rests[n])...)
		}
		layer.carried = b.take()
		layer.carriers = slices.Clone(layer.carried)
		needs = nil
		for _, g := range layer.groups {
			l.reads[g] = c.groups[g].arg
			needs = append(needs, &l.reads[g])
			if frame := c.groups[g].frame; frame != nil {
				l.scales[g] = frame.scale.form
				needs = append(needs, &l.scales[g])
			}
		}
		for k := range layer.carriers {
			needs = append(needs, &layer.carriers[k])
		}
	}
	return l
}

// split writes a form as the ports of one layer's groups plus a rest in earlier wires.
func (l *Layout) split(b *basis, f form, at int) (ports form, rest []entry) {
	c := l.circuit
	ports.offset = f.offset
	pass := func(around form, weight float64) { // the part of a wire that goes round its group
		ports.offset += weight * around.offset
		for _, source := range around.entries {
			b.add(source.wire, weight*source.weight)
		}
	}
	for _, e := range f.entries {
		w := c.wires[e.wire]
		if w.group < 0 || l.layerOf[w.group] != at {
			b.add(e.wire, e.weight)
			continue
		}
		ports.entries = append(ports.entries, e)
		g := &c.groups[w.group]
		curve := &g.stage.Curves[w.index]
		pass(g.arg, e.weight*curve.Linear)
		if g.frame != nil {
			pass(g.frame.scale.form, e.weight*curve.Offset)
			ports.offset -= e.weight * c.parts.atBreak(curve)
		}
	}
	return ports, b.gathered()
}
