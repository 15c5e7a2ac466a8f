package limit

import (
	"math/big"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// This file guesses where a term vanishes, by solving for its parts from the outside in.

// equation says that a term, the pivot, has a value which does not read it.
type equation struct{ pivot, value formula.ID }

// zerosOf returns the places at which an operation may leave its domain. The outer equations come first.
func (t *taker) zerosOf(faulty formula.ID) []equation {
	found, known := t.zeros[faulty]
	if edge, ok := t.edgeOf(faulty); ok && !known {
		s := &solver{taker: t}
		s.solve(edge, t.Integer(0))
		s.tryInputs(edge)
		found, t.zeros[faulty] = s.found, s.found
	}
	return found
}

// tryInputs adds the plain equations of one input under which a term seems to vanish. That serves where a term cannot be solved for
// an input, as 1 − c·exp(n·c − n) cannot.
func (s *solver) tryInputs(id formula.ID) {
	const maxInputs = 8
	inputs := s.inputsOf(id)
	if len(inputs) < 2 || len(inputs) > maxInputs {
		return
	}
	for k, input := range inputs {
		side := s.problem.Box[input]
		for _, value := range append([]formula.ID{s.Integer(0), s.Integer(1), side.Lo, side.Hi}, inputs[k+1:]...) {
			if s.isNumber(s.guessed(s.substitute(id, input, value)), 0) {
				s.solve(input, value)
			}
		}
	}
}

func (t *taker) inputsOf(id formula.ID) []formula.ID {
	return slices.DeleteFunc(t.Cone([]formula.ID{id}, nil), func(id formula.ID) bool { return t.Nodes[id].Op != formula.Input })
}

type solver struct {
	*taker
	found []equation
}

// solve adds the equation id = value, and those for the parts of id that lead to it.
func (s *solver) solve(id, value formula.ID) {
	value = s.exactly(value)
	switch {
	case s.IsConstant(id) || len(s.found) >= maxZerosEach || slices.Contains(s.found, equation{id, value}):
		return
	case s.prover.Ranges.Of(id).Sub(s.prover.Ranges.Of(value)).Mig() > 0:
		return
	case !slices.Contains(s.Cone([]formula.ID{value}, nil), id):
		s.found = append(s.found, equation{id, value})
	}
	node, x, y := s.operation(id)
	isZero, isOne := value == s.Integer(0), value == s.Integer(1)
	base := s.baseOf(id)
	switch op := node.Op; {
	case op == formula.Neg:
		s.solve(x, s.Apply(formula.Neg, value))
	case op == formula.Mul && isZero:
		s.solve(x, value)
		s.solve(y, value)
	case isZero && slices.Contains([]formula.Op{formula.Div, formula.Power, formula.Pow, formula.Sqrt, formula.Cbrt, formula.Abs}, op):
		s.solve(x, value)
	case op == formula.Pow && isOne:
		s.solve(y, s.Integer(0))
		s.solve(x, value)
	case base != id && s.IsConstant(value) && !(s.IsLinear(id) && slices.Contains(node.Args, base)):
		for _, root := range s.roots(id, base, value) {
			s.solve(base, s.Knot(root))
		}
	case op == formula.Add:
		s.solve(x, s.minus(value, y))
		s.solve(y, s.minus(value, x))
	case op == formula.Sub:
		s.solve(x, s.plus(value, y))
		s.solve(y, s.minus(x, value))
	case op == formula.Mul:
		s.solve(x, s.Apply(formula.Div, value, y))
		s.solve(y, s.Apply(formula.Div, value, x))
	case op == formula.Div:
		s.solve(x, s.times(value, y))
	case len(node.Args) == 1 && s.Nodes[value].Op == op:
		s.solve(x, s.Nodes[value].Args[0])
	}
}

// baseOf returns the outermost term within id of which id is a function, or id if there is none.
func (t *taker) baseOf(id formula.ID) formula.ID {
	for pending := []formula.ID{id}; ; {
		top := pending[len(pending)-1]
		if len(pending) == 1 && top != id {
			return top
		}
		if t.Nodes[top].Op == formula.Input || !t.spend() {
			return id
		}
		pending = pending[:len(pending)-1]
		for _, arg := range t.Nodes[top].Args {
			if at, has := slices.BinarySearch(pending, arg); !has && !t.IsConstant(arg) {
				pending = slices.Insert(pending, at, arg)
			}
		}
	}
}

// roots returns the simple values of a base at which a function of it seems to take a value. It halves the base's range,
// and tries the simplest numbers in each cell that it cannot rule out.
func (t *taker) roots(id, base, value formula.ID) (roots []formula.Knot) {
	const (
		maxCells = 2000
		farthest = 1e6  // the part of an unbounded range that is searched
		maxBits  = 48   // in a simple fraction
		blur     = 1e-3 // share of the range, or of 1, within which two roots are taken for one
		finest   = 1e-9 // share of its ends below which a cell is not halved
	)
	program, err := enclose.NewProgram(t.Graph, []formula.ID{t.minus(id, value)}, []formula.ID{base})
	whole := t.prover.Ranges.Of(base)
	if !whole.IsFinite() {
		whole = whole.Intersect(interval.Symmetric(farthest))
	}
	if err != nil || !whole.IsFinite() {
		return nil
	}
	image := make([]interval.Interval, 1)
	mayVanish := func(x interval.Interval) bool {
		return program.Intervals(image, []interval.Interval{x}) && image[0].Contains(0)
	}
	cells := []interval.Interval{whole}
	for i := 0; i < min(len(cells), maxCells) && t.spend(); i++ {
		cell := cells[i]
		if !mayVanish(cell) {
			continue
		}
		for _, knot := range simplestIn(cell) {
			// Rounding hides the function all around a double root, so a second number there is no second root.
			isBeside := func(root formula.Knot) bool {
				return root.Enclose().Sub(knot.Enclose()).Mig() <= blur*min(whole.Width(), 1)
			}
			isNew := formula.BitLen(knot.Fraction) <= maxBits && !slices.ContainsFunc(roots, isBeside)
			if isNew && mayVanish(knot.Enclose()) && image[0].IsFinite() {
				roots = append(roots, knot)
			}
		}
		if cell.Width() > finest*max(cell.Mag(), finest*whole.Mag()) {
			cells = append(cells, interval.Interval{Lo: cell.Lo, Hi: cell.Mid()}, interval.Interval{Lo: cell.Mid(), Hi: cell.Hi})
		}
	}
	slices.SortStableFunc(roots, func(a, b formula.Knot) int { return formula.BitLen(a.Fraction) - formula.BitLen(b.Fraction) })
	return roots
}

func (t *taker) isNumber(id formula.ID, n int64) bool {
	node := &t.Nodes[id]
	return node.Op == formula.Number && node.Value.Cmp(big.NewRat(n, 1)) == 0
}

// plus, minus and times leave out what changes nothing.

func (t *taker) plus(a, b formula.ID) formula.ID {
	if t.isNumber(a, 0) {
		return b
	}
	return t.Apply(formula.Add, a, b)
}

func (t *taker) minus(a, b formula.ID) formula.ID {
	switch {
	case t.isNumber(b, 0):
		return a
	case t.isNumber(a, 0):
		return t.Apply(formula.Neg, b)
	}
	return t.Apply(formula.Sub, a, b)
}

func (t *taker) times(a, b formula.ID) formula.ID {
	switch {
	case t.isNumber(a, 1):
		return b
	case t.isNumber(b, 1):
		return a
	}
	return t.Apply(formula.Mul, a, b)
}
