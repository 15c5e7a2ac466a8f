package formula

import "math"

// Evaluator computes terms in plain floating point, for builders and plots. It proves nothing: an
// argument that rounding pushes past the edge of a domain is pulled back. It serves one goroutine.
type Evaluator struct {
	steps     []step
	variables []int // the slot of each variable
	roots     []int
	slots     []float64
}

type step struct {
	node     *Node
	args     []int
	slot     int
	exponent float64
}

// Evaluator returns an evaluator of the outputs, whose variables are the inputs.
func (p *Problem) Evaluator() *Evaluator {
	inputs := make([]ID, len(p.Box))
	for i := range inputs {
		inputs[i] = ID(i)
	}
	return p.Graph.Evaluator(p.Outputs, inputs)
}

// Evaluator returns an evaluator of the roots as functions of the variables, which may be any nodes.
// An input or an unknown that the roots read, and that is not a variable, is NaN.
func (g *Graph) Evaluator(roots, variables []ID) *Evaluator {
	e := &Evaluator{}
	slot := map[ID]int{}
	for _, id := range variables {
		slot[id] = len(e.slots)
		e.variables, e.slots = append(e.variables, len(e.slots)), append(e.slots, 0)
	}
	for _, id := range g.Cone(roots, variables) {
		if _, isVariable := slot[id]; isVariable {
			continue
		}
		node := g.Nodes[id]
		s := step{node: &node, slot: len(e.slots)}
		for _, arg := range node.Args {
			s.args = append(s.args, slot[arg])
		}
		if node.Value != nil {
			s.exponent, _ = node.Value.Float64()
		}
		slot[id], e.slots = s.slot, append(e.slots, 0)
		if node.Constant {
			e.slots[s.slot] = s.value(e.slots)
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
	for k, slot := range e.variables {
		e.slots[slot] = point[k]
	}
	for i := range e.steps {
		e.slots[e.steps[i].slot] = e.steps[i].value(e.slots)
	}
	return e.slots[e.roots[0]]
}

// valued is a curve that can be evaluated faster than it can be enclosed.
type valued interface{ Value(t float64) float64 }

func (s *step) value(slots []float64) float64 {
	var a, b float64
	if len(s.args) > 0 {
		a, b = slots[s.args[0]], slots[s.args[len(s.args)-1]]
	}
	switch s.node.Op {
	case Input, Unknown:
		return math.NaN()
	case Number:
		return s.exponent
	case Pi:
		return math.Pi
	case E:
		return math.E
	case Add:
		return a + b
	case Sub:
		return a - b
	case Mul:
		return a * b
	case Div:
		return a / b
	case Power:
		switch {
		case s.exponent == 2:
			return a * a
		case s.node.Value.IsInt():
			return math.Pow(a, s.exponent)
		}
		return math.Pow(max(a, 0), s.exponent)
	case Pow:
		return math.Pow(max(a, 0), b)
	case Atan2:
		return math.Atan2(a+0, b)
	case Min:
		return min(a, b)
	case Max:
		return max(a, b)
	case Activation:
		return s.node.Activation.Value(a)
	case Curve:
		if curve, ok := s.node.Curve.(valued); ok {
			return curve.Value(a)
		}
		return math.NaN()
	case Sum:
		sum := s.node.Offset
		for k, arg := range s.args {
			sum += s.node.Weights[k] * slots[arg]
		}
		return sum
	}
	return ops[s.node.Op].unary(a)
}
