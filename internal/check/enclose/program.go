package enclose

import (
	"errors"

	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/num/taylor"
)

// Program evaluates some terms as functions of others, its variables. It serves one goroutine.
type Program struct {
	steps     []step
	roots     []int
	constants []int // the slots of the constants that a step or a root reads

	intervals []interval.Interval // one slot for each variable, then one for each other term
	models    []taylor.Model
	args      []interval.Interval
	terms     []taylor.Model
}

type step struct {
	node     *formula.Node
	slot     int
	args     []int
	function taylor.Function
	domain   interval.Interval
	weights  []interval.Interval // set if the node is offset + Σ weights·args
	offset   interval.Interval
}

// NewProgram returns the program of the roots. Any terms may be the variables.
func NewProgram(g *formula.Graph, roots, variables []formula.ID) (*Program, error) {
	p := &Program{intervals: make([]interval.Interval, len(variables))}
	slots := map[formula.ID]int{}
	for v, id := range variables {
		slots[id] = v
	}
	constant := make([]bool, len(variables))
	for _, id := range g.Cone(roots, variables) {
		if _, isVariable := slots[id]; isVariable {
			continue
		}
		node := g.Nodes[id]
		if node.Op == formula.Input || node.Op == formula.Unknown {
			return nil, errors.New("a term depends on more than the variables given for it")
		}
		s, fixed := step{node: &node, slot: len(p.intervals), function: Function(&node), domain: Domain(&node)}, true
		for _, arg := range node.Args {
			s.args, fixed = append(s.args, slots[arg]), fixed && constant[slots[arg]]
		}
		slots[id], constant, p.intervals = s.slot, append(constant, fixed), append(p.intervals, interval.Interval{})
		if fixed {
			p.intervals[s.slot], p.constants = p.enclose(&s), append(p.constants, s.slot)
			continue
		}
		p.linearise(&s, constant)
		p.steps = append(p.steps, s)
	}
	for _, id := range roots {
		p.roots = append(p.roots, slots[id])
	}
	p.models = make([]taylor.Model, len(p.intervals))
	return p, nil
}

var minusOne = interval.Point(-1)

// linearise sets the weights of a step that is linear in its arguments.
func (p *Program) linearise(s *step, constant []bool) {
	switch op := s.node.Op; {
	case op == formula.Neg:
		s.weights = []interval.Interval{minusOne}
	case op == formula.Add:
		s.weights = []interval.Interval{interval.One, interval.One}
	case op == formula.Sub:
		s.weights = []interval.Interval{interval.One, minusOne}
	case op == formula.Mul && constant[s.args[0]]:
		s.weights = []interval.Interval{{}, p.intervals[s.args[0]]}
	case op == formula.Mul && constant[s.args[1]]:
		s.weights = []interval.Interval{p.intervals[s.args[1]], {}}
	case op == formula.Div && constant[s.args[1]]:
		s.weights = []interval.Interval{p.intervals[s.args[1]].Recip(), {}}
	case op == formula.Sum:
		s.offset = interval.Point(s.node.Offset)
		for _, w := range s.node.Weights {
			s.weights = append(s.weights, interval.Point(w))
		}
	}
}

func (p *Program) enclose(s *step) interval.Interval {
	if s.function != nil {
		return s.function.Enclose(p.intervals[s.args[0]])
	}
	p.args = p.args[:0]
	for _, arg := range s.args {
		p.args = append(p.args, p.intervals[arg])
	}
	return Node(s.node, p.args)
}

func (s *step) outside(arg interval.Interval) bool {
	return arg.Hi < s.domain.Lo || arg.Lo > s.domain.Hi
}

// Intervals encloses each root on the cell. It returns false if some term is defined nowhere on it.
func (p *Program) Intervals(dst, cell []interval.Interval) bool {
	copy(p.intervals, cell)
	for i := range p.steps {
		s := &p.steps[i]
		if s.outside(p.intervals[s.args[0]]) {
			return false
		}
		p.intervals[s.slot] = p.enclose(s)
	}
	for k, slot := range p.roots {
		dst[k] = p.intervals[slot]
	}
	return true
}

// affineOn reports whether every root is known to be affine on the cell. The variables are, and so is a step that is a sum
// of affine terms, or a function of one whose second derivative is 0 all over that term's range.
func (p *Program) affineOn(cell []interval.Interval) bool {
	copy(p.intervals, cell)
	for i := range p.steps {
		s := &p.steps[i]
		if s.weights == nil && (s.function == nil || !isStraight(s.function, p.intervals[s.args[0]])) {
			return false
		}
		p.intervals[s.slot] = p.enclose(s)
	}
	return true
}

func isStraight(f taylor.Function, x interval.Interval) bool {
	series := f.Series(x, 3)
	return series.N == 3 && series.C[2].IsZero()
}

// Models is like Intervals, given a model of each variable. The results live until the arena is reset.
func (p *Program) Models(a *taylor.Arena, dst, variables []taylor.Model) bool {
	copy(p.models, variables)
	for _, slot := range p.constants {
		p.models[slot] = a.Constant(p.intervals[slot])
	}
	for i := range p.steps {
		s := &p.steps[i]
		p.terms = p.terms[:0]
		for _, arg := range s.args {
			p.terms = append(p.terms, p.models[arg])
		}
		if s.outside(p.terms[0].Range) {
			return false
		}
		p.models[s.slot] = p.model(a, s, p.terms)
	}
	for k, slot := range p.roots {
		dst[k] = p.models[slot]
	}
	return true
}

func (p *Program) model(a *taylor.Arena, s *step, args []taylor.Model) taylor.Model {
	x, y := args[0], args[len(args)-1]
	switch op := s.node.Op; {
	case s.weights != nil:
		return a.Combine(s.offset, s.weights, args)
	case s.function != nil:
		return a.Compose(s.function, x.Within(s.domain))
	case op == formula.Mul:
		return a.Mul(x, y)
	case op == formula.Div:
		return quotient(a, x, y)
	case op == formula.Min || op == formula.Max:
		return extremum(a, x, y, op == formula.Max)
	case op == formula.Pow && x.Range.Lo > 0:
		return a.Compose(taylor.Exp, a.Mul(y, a.Compose(taylor.Log, x))).Within(x.Range.Pow(y.Range))
	case op == formula.Atan2:
		return angle(a, x, y)
	}
	return a.Constant(Node(s.node, []interval.Interval{x.Range, y.Range}))
}

func quotient(a *taylor.Arena, x, y taylor.Model) taylor.Model {
	return a.Mul(x, a.Compose(taylor.Recip, y)).Within(x.Range.Div(y.Range))
}

// extremum uses max(x, y) = (x + y + |x−y|)/2 where neither side wins throughout.
func extremum(a *taylor.Arena, x, y taylor.Model, greatest bool) taylor.Model {
	half, plain := interval.Point(0.5), x.Range.Max(y.Range)
	gap, weights := a.Sub(x, y), []interval.Interval{half, half, half}
	if !greatest {
		x, y, plain, weights[2] = y, x, x.Range.Min(y.Range), half.Neg()
	}
	switch {
	case gap.Range.Lo >= 0:
		return x
	case gap.Range.Hi <= 0:
		return y
	}
	return a.Combine(interval.Interval{}, weights, []taylor.Model{x, y, a.Compose(taylor.Abs, gap)}).Within(plain)
}

// angle is atan2(y, x).
func angle(a *taylor.Arena, y, x taylor.Model) taylor.Model {
	plain := interval.Atan2(y.Range, x.Range)
	switch {
	case x.Range.Lo > 0 && x.Range.Lo >= y.Range.Mig():
		return a.Compose(taylor.Atan, quotient(a, y, x)).Within(plain)
	case y.Range.Mig() > 0:
		axis := interval.Pi.Scale(0.5)
		if y.Range.Hi < 0 {
			axis = axis.Neg()
		}
		return a.Combine(axis, []interval.Interval{minusOne}, []taylor.Model{a.Compose(taylor.Atan, quotient(a, x, y))}).Within(plain)
	case x.Range.Hi < 0 && y.Range.Lo >= 0:
		return a.Combine(interval.Pi, []interval.Interval{interval.One}, []taylor.Model{a.Compose(taylor.Atan, quotient(a, y, x))}).Within(plain)
	}
	return a.Constant(plain)
}
