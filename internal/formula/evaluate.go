package formula

// Evaluator computes terms in plain floating point, for builders and plots. It proves nothing: an
// argument that rounding pushes past the edge of a domain is pulled back. It serves one goroutine.
type Evaluator struct {
	steps     []step
	variables int // they have the first slots
	roots     []int
	slots     []float64
}

// step computes one slot from others.
type step struct {
	slot        int
	args        []int
	first, last int      // of args
	apply       onFloats // nil for a sum or a Select
	selects     bool
	weights     []float64
	offset      float64
}

// InputIDs returns the nodes of the inputs, in box order.
func (p *Problem) InputIDs() []ID {
	inputs := make([]ID, len(p.Box))
	for i := range inputs {
		inputs[i] = ID(i)
	}
	return inputs
}

// Evaluator returns an evaluator of the outputs, whose variables are the inputs.
func (p *Problem) Evaluator() *Evaluator { return p.Graph.Evaluator(p.Outputs, p.InputIDs()) }

// Evaluator returns an evaluator of the roots as functions of the variables, which may be any nodes.
// An input or an unknown that the roots read, and that is not a variable, is NaN.
func (g *Graph) Evaluator(roots, variables []ID) *Evaluator {
	e := &Evaluator{variables: len(variables), slots: make([]float64, len(variables))}
	slot := map[ID]int{}
	for v, id := range variables {
		slot[id] = v
	}
	for _, id := range g.Cone(roots, variables) {
		if _, isVariable := slot[id]; isVariable {
			continue
		}
		node := &g.Nodes[id]
		s := step{slot: len(e.slots), apply: node.inFloats(), selects: node.Op == Select, weights: node.Weights, offset: node.Offset}
		for _, arg := range node.Args {
			s.args = append(s.args, slot[arg])
		}
		s.first, s.last = firstAndLast(s.args)
		slot[id] = s.slot
		e.slots = append(e.slots, 0)
		if node.Constant {
			e.run([]step{s})
		} else {
			e.steps = append(e.steps, s)
		}
	}
	for _, id := range roots {
		e.roots = append(e.roots, slot[id])
	}
	return e
}

// Value returns a constant term's value in plain floating point.
func (g *Graph) Value(id ID) float64 { return g.Evaluator([]ID{id}, nil).First() }

// Eval writes each root's value at the point to dst.
func (e *Evaluator) Eval(dst, point []float64) {
	e.First(point...)
	for k, slot := range e.roots {
		dst[k] = e.slots[slot]
	}
}

// First returns the first root's value at the point.
func (e *Evaluator) First(point ...float64) float64 {
	for v := range e.variables {
		e.slots[v] = point[v]
	}
	e.run(e.steps)
	return e.slots[e.roots[0]]
}

func (e *Evaluator) run(steps []step) {
	slots := e.slots
	for i := range steps {
		s := &steps[i]
		if s.apply != nil {
			slots[s.slot] = s.apply(slots[s.first], slots[s.last])
			continue
		}
		if s.selects {
			slots[s.slot] = selectFloat(slots[s.first], slots[s.args[1]], slots[s.last])
			continue
		}
		sum := s.offset
		for k, arg := range s.args {
			sum += s.weights[k] * slots[arg]
		}
		slots[s.slot] = sum
	}
}
