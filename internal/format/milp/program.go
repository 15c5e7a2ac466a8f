package milp

import (
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/num/interval"
)

// Program is a mixed-integer linear program.
type Program struct {
	comments  []string
	variables []variable
	rows      []row
	maximize  bool
	objective term // its weight is 0 if there is nothing to optimise
	sets      []orderedSet

	options    Options
	widthFloor float64 // for the variables' scales
	overhang   float64 // of the incremental formulation's end pieces
}

// orderedSet is a special ordered set of type 2: at most two of its variables are not 0, and those are neighbours.
type orderedSet struct {
	name      string
	variables []int
}

type variable struct {
	name    string
	bounds  interval.Interval
	binary  bool
	integer bool // an input that takes only whole values
}

type term struct {
	variable int
	weight   float64
}

// row is the constraint Σ terms (relation) limit. No variable is in two of its terms.
type row struct {
	name     string
	terms    []term
	relation relation
	limit    float64
}

type relation struct{ lp, mps string }

var equal, atMost, atLeast = relation{"=", "E"}, relation{"<=", "L"}, relation{">=", "G"}

func (p *Program) continuous(name string, lo, hi float64) int {
	p.variables = append(p.variables, variable{name: name, bounds: interval.Interval{Lo: lo, Hi: hi}})
	return len(p.variables) - 1
}

func (p *Program) binary(name string) int {
	p.variables = append(p.variables, variable{name: name, bounds: interval.Interval{Hi: 1}, binary: true})
	return len(p.variables) - 1
}

func (p *Program) require(name string, r relation, limit float64, terms ...term) {
	p.rows = append(p.rows, row{name, terms, r, limit})
}

func (p *Program) hasIntegers() bool {
	return slices.ContainsFunc(p.variables, func(v variable) bool { return v.integer })
}

func (p *Program) binaries() int {
	n := 0
	for _, v := range p.variables {
		if v.binary {
			n++
		}
	}
	return n
}

// Solvers drop a coefficient below tiny, refuse one above huge, and take a bound of infinite for none.
const tiny, huge, infinite = 1e-9, 1e15, 1e20

// hasHugeNumber reports whether a number is too large for solvers.
func (p *Program) hasHugeNumber() bool {
	hugeTerm := func(t term) bool { return !(math.Abs(t.weight) < huge) }
	hugeRow := func(r row) bool { return !(math.Abs(r.limit) < infinite) || slices.ContainsFunc(r.terms, hugeTerm) }
	hugeVariable := func(v variable) bool { return !(v.bounds.Mag() < infinite) }
	return slices.ContainsFunc(p.rows, hugeRow) || slices.ContainsFunc(p.variables, hugeVariable)
}

// dropsATerm reports whether a coefficient is small enough to be dropped although its term matters.
func (p *Program) dropsATerm() bool {
	dropped := func(t term) bool {
		size := math.Abs(t.weight)
		return size <= tiny && size*p.variables[t.variable].bounds.Mag() > solverTolerance
	}
	return slices.ContainsFunc(p.rows, func(r row) bool { return slices.ContainsFunc(r.terms, dropped) })
}
