package circuit

import (
	"cmp"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/build/cost"
)

// Layout places each group in a layer, and says what must be carried past each.
type Layout struct {
	circuit *Circuit
	layerOf []int
	layers  []layer
	reads   []form // for each group, its argument in ports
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
			shapes[at].Stages = append(shapes[at].Stages, len(l.circuit.groups[g].stage.Slopes))
		}
		shapes[at].Carriers = perValue * len(layer.carried)
	}
	return shapes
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

// Depth counts the hidden layers.
func (l *Layout) Depth() int { return len(l.layers) }

// Lay places the groups as early or as late as they can go, whichever is smaller. With effort > 0 it then
// tries about that many other placements.
func (c *Circuit) Lay(outputs []Value, effort int) *Layout {
	early, depth := make([]int, len(c.groups)), 0
	c.pushLater(early)
	late := make([]int, len(c.groups))
	for g := range early {
		depth = max(depth, early[g]+1)
	}
	for g := range late {
		late[g] = depth - 1
	}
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
				if from := best.layerOf[g]; target != from && c.opens(g) {
					moved := slices.Clone(best.layerOf)
					// The rest of the group's block follows it, since a waiting block is costly to carry.
					for h := g; h == g || h < len(moved) && !c.opens(h); h++ {
						moved[h] = min(max(moved[h]+target-from, early[h]), late[h])
					}
					if target > from {
						c.pushLater(moved)
					} else {
						c.pushEarlier(moved)
						c.pushLater(moved)
					}
					improved = try(moved) || improved
				}
			}
		}
	}
	return best
}

// opens reports whether a group starts a block, as opposed to squaring a curve of an earlier stage.
func (c *Circuit) opens(g int) bool {
	arg := c.groups[g].arg.entries
	return len(arg) != 1 || c.wires[arg[0].wire].index == 0
}

// pushLater moves each group after those that it reads.
func (c *Circuit) pushLater(layerOf []int) {
	for g, group := range c.groups {
		for _, e := range group.arg.entries {
			if source := c.wires[e.wire].group; source >= 0 {
				layerOf[g] = max(layerOf[g], layerOf[source]+1)
			}
		}
	}
}

// pushEarlier moves each group before those that read it.
func (c *Circuit) pushEarlier(layerOf []int) {
	for g, group := range slices.Backward(c.groups) {
		for _, e := range group.arg.entries {
			if source := c.wires[e.wire].group; source >= 0 {
				layerOf[source] = min(layerOf[source], layerOf[g]-1)
			}
		}
	}
}

// place works from the outputs backwards. What a layer's readers need beyond its own groups' ports is a set
// of linear forms in earlier wires. The layer carries a basis of them, which merges all running sums into one neuron.
func (c *Circuit) place(layerOf []int, depth int, outputs []Value) *Layout {
	l := &Layout{circuit: c, layerOf: layerOf, layers: make([]layer, depth), reads: make([]form, len(c.groups)), outputs: make([]form, len(outputs))}
	for g, at := range layerOf {
		l.layers[at].groups = append(l.layers[at].groups, g)
	}
	var needs []*form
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
		layer.carriers, needs = slices.Clone(layer.carried), nil
		for _, g := range layer.groups {
			l.reads[g] = c.groups[g].arg
			needs = append(needs, &l.reads[g])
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
	for _, e := range f.entries {
		w := c.wires[e.wire]
		if w.group < 0 || l.layerOf[w.group] != at {
			b.add(e.wire, e.weight)
			continue
		}
		ports.entries = append(ports.entries, e)
		if linear := e.weight * c.groups[w.group].stage.Curves[w.index].Linear; linear != 0 {
			arg := c.groups[w.group].arg
			ports.offset += linear * arg.offset
			for _, source := range arg.entries {
				b.add(source.wire, linear*source.weight)
			}
		}
	}
	return ports, b.gathered()
}

// basis is a set of forms in echelon shape, with a scratch sum for reducing another against them.
type basis struct {
	circuit *Circuit
	forms   []form
	pivots  []int       // each form's pivot wire, on which its weight is 1
	owner   map[int]int // the inverse of pivots

	sum, size []float64
	touched   []int
}

func newBasis(c *Circuit) *basis {
	return &basis{circuit: c, owner: map[int]int{}, sum: make([]float64, len(c.wires)), size: make([]float64, len(c.wires))}
}

func (b *basis) add(wire int, weight float64) {
	if b.size[wire] == 0 && weight != 0 {
		b.touched = append(b.touched, wire)
	}
	b.sum[wire] += weight
	b.size[wire] += math.Abs(weight)
}

// alive reports whether a wire's sum is more than the rounding of what went into it.
func (b *basis) alive(wire int) bool { return math.Abs(b.sum[wire]) > 2e-14*b.size[wire] }

// gathered returns the scratch sum, and clears it.
func (b *basis) gathered() (entries []entry) {
	slices.Sort(b.touched)
	for _, wire := range b.touched {
		if b.alive(wire) {
			entries = append(entries, entry{wire, b.sum[wire]})
		}
		b.sum[wire], b.size[wire] = 0, 0
	}
	b.touched = b.touched[:0]
	return entries
}

// express returns a form in carriers, adding what is left of it to the basis.
func (b *basis) express(entries []entry) (carriers []entry) {
	var due []int // the basis forms to subtract, in rising order
	add := func(entries []entry, factor float64, after int) {
		for _, e := range entries {
			b.add(e.wire, factor*e.weight)
			if k, isPivot := b.owner[e.wire]; isPivot && k > after {
				if at, found := slices.BinarySearch(due, k); !found {
					due = slices.Insert(due, at, k)
				}
			}
		}
	}
	add(entries, 1, -1)
	for len(due) > 0 {
		k := due[0]
		due = due[1:]
		if weight := b.sum[b.pivots[k]]; b.alive(b.pivots[k]) {
			carriers = append(carriers, entry{len(b.sum) + k, weight})
			add(b.forms[k].entries, -weight, k)
		}
	}
	rest := b.gathered()
	if len(rest) == 0 {
		return carriers
	}
	// The pivot is the largest term, so that no later form is written as a difference of much larger ones.
	reach := func(e entry) float64 { return math.Abs(e.weight) * b.circuit.wires[e.wire].span.Mag() }
	pivot := slices.MaxFunc(rest, func(x, y entry) int { return cmp.Compare(reach(x), reach(y)) })
	for k := range rest {
		rest[k].weight /= pivot.weight
	}
	b.owner[pivot.wire] = len(b.forms)
	b.forms, b.pivots = append(b.forms, form{entries: rest}), append(b.pivots, pivot.wire)
	return append(carriers, entry{len(b.sum) + len(b.forms) - 1, pivot.weight})
}

// take returns the basis, and empties it.
func (b *basis) take() []form {
	forms := b.forms
	b.forms, b.pivots = nil, nil
	clear(b.owner)
	return forms
}
