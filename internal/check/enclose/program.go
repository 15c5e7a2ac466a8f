package enclose

import (
	"errors"
	"slices"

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

// step computes one slot from others.
type step struct {
	id       formula.ID
	node     *formula.Node
	slot     int
	args     []int
	function taylor.Function
	domain   interval.Interval
	weights  []interval.Interval // set if the node is offset + Σ weights·args
	offset   interval.Interval
	values   Set // see Confine
}

// NewProgram returns the program of the roots. Any terms may be the variables.
func NewProgram(g *formula.Graph, roots, variables []formula.ID) (*Program, error) {
	p := &Program{intervals: make([]interval.Interval, len(variables))}
	slots := map[formula.ID]int{}
	for v, id := range variables {
		slots[id] = v
	}
	constant := map[formula.ID]bool{} // a variable is never one here, whatever its node says
	isConstant := func(id formula.ID) bool { return constant[id] }
	for _, id := range g.Cone(roots, variables) {
		if _, isVariable := slots[id]; isVariable {
			continue
		}
		node := g.Nodes[id]
		if node.Op == formula.Input || node.Op == formula.Unknown {
			return nil, errors.New("a term depends on more than the variables given for it")
		}
		s := step{id: id, node: &node, slot: len(p.intervals), function: node.Function(), domain: node.Domain().Closure()}
		slots[id] = s.slot
		p.intervals = append(p.intervals, interval.Interval{})
		varies := false
		for _, arg := range node.Args {
			s.args = append(s.args, slots[arg])
			varies = varies || !constant[arg]
		}
		if !varies {
			constant[id] = true
			p.intervals[s.slot] = p.enclose(&s)
			p.constants = append(p.constants, s.slot)
			continue
		}
		if node.IsLinear(isConstant) {
			s.setLinear(node.Linear(isConstant, func(id formula.ID) interval.Interval { return p.intervals[slots[id]] }))
		}
		p.steps = append(p.steps, s)
	}
	for _, id := range roots {
		p.roots = append(p.roots, slots[id])
	}
	p.models = make([]taylor.Model, len(p.intervals))
	return p, nil
}

// Confine makes the program's models hold only in a region, where the conditions may say more of some terms.
// Models then also returns false for some cells that have no point there. Intervals is not changed.
func (p *Program) Confine(r *Region) {
	for i := range p.steps {
		p.steps[i].values = r.Values(p.steps[i].id)
	}
}

// setLinear gives each argument its weight. A constant factor has no term, and so a weight of 0.
func (s *step) setLinear(offset interval.Interval, terms []Term) {
	s.offset, s.weights = offset, make([]interval.Interval, len(s.args))
	for k, term := range terms {
		if len(terms) < len(s.args) {
			k = slices.Index(s.node.Args, term.ID)
		}
		s.weights[k] = term.Weight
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
	return s.node.Enclose(p.args)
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
		if s.values != nil {
			var meets bool
			if p.models[s.slot].Range, meets = s.values.Clip(p.models[s.slot].Range); !meets {
				return false
			}
		}
	}
	for k, slot := range p.roots {
		dst[k] = p.models[slot]
	}
	return true
}

// ModelsOn empties an arena that has the program's variables, and returns Models on a cell.
func (p *Program) ModelsOn(a *taylor.Arena, dst []taylor.Model, cell []interval.Interval) bool {
	a.Reset()
	for v, side := range cell {
		p.models[v] = a.Variable(v, side)
	}
	return p.Models(a, dst, p.models[:len(cell)])
}

// Variables returns the models that the first so many variables had in the last call of ModelsOn.
func (p *Program) Variables(count int) []taylor.Model { return p.models[:count] }

func (p *Program) model(a *taylor.Arena, s *step, args []taylor.Model) taylor.Model {
	switch {
	case s.weights != nil:
		return a.Combine(s.offset, s.weights, args)
	case s.function != nil:
		return a.Compose(s.function, args[0].Within(s.domain))
	}
	return s.node.Model(a, args)
}
