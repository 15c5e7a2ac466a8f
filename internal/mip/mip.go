// Package mip holds, as plain data, a mixed-integer program that stands for a formula directly, with no network behind it.
//
// Package build/formulate proposes a Plan. Package check/direct trusts nothing in it, and turns it into a proved Program.
// docs/formulations.md describes the parts.
package mip

import (
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/num/interval"
)

// The limits on a part.
const (
	MaxAxes     = 3
	MaxVertices = 1 << 13
	MaxDigits   = 20 // a finer digit would be lost in a solver's tolerances
)

// Plan says which part stands for each term that is not linear.
type Plan struct {
	Grids    map[formula.ID]*Grid
	Products map[formula.ID]Product
}

// Grid stands for a term that is a function of a few others, its axes. The feasible points are those in the convex hull of
// the corners of one cell.
type Grid struct {
	Axes      []Axis
	Values    []float64 // one for each vertex; the last axis runs fastest
	Tolerance float64   // the error to be proved
}

// Axis is a term with its knots, in rising order.
type Axis struct {
	Term  formula.ID
	Knots []float64
}

// Product stands for the product of two terms. One is written in binary digits, each of which multiplies the other exactly.
type Product struct {
	Expanded int // which of the Factors has the digits: 0 or 1
	Digits   int // an integer input gets as many as it needs, whatever this says
}

// GraphOf returns the graph whose terms a plan names: the problem's, with the reciprocal of each divisor.
func GraphOf(p *formula.Problem) *formula.Graph {
	g := p.Graph.Clone()
	for _, id := range g.Cone(p.Outputs, nil) {
		Factors(g, id)
	}
	return g
}

// Factors returns two terms whose product is a term that multiplies or divides.
func Factors(g *formula.Graph, id formula.ID) (factors [2]formula.ID, ok bool) {
	switch node := g.Nodes[id]; node.Op {
	case formula.Mul:
		return [2]formula.ID{node.Args[0], node.Args[1]}, true
	case formula.Div:
		return [2]formula.ID{node.Args[0], g.Reciprocal(node.Args[1])}, true
	}
	return factors, false
}

// Program is a mixed-integer linear program. Its first columns count the inputs: input i is Origins[i] + column i.
type Program struct {
	Origins []float64
	Columns []Column
	Rows    []Row
	Outputs []Output
}

// Column is a variable.
type Column struct {
	Name   string // empty for an input
	Bounds interval.Interval
	Whole  bool // but for an input, a whole column is a binary
}

// Term is a multiple of a column.
type Term struct {
	Column int
	Weight float64
}

// Row requires that Σ Terms = Limit, or that Σ Terms ≤ Limit. No column is in two of its terms.
type Row struct {
	Name  string
	Terms []Term
	Equal bool
	Limit float64
}

// Output is Origin + Σ Terms. At each feasible point it lies in Range, and exceeds the formula by an amount in Error.
// Each point of the domain has a feasible point at which that amount is in Nearest.
type Output struct {
	Origin                float64
	Terms                 []Term
	Range, Error, Nearest interval.Interval
}

// Binaries counts the whole columns that are not inputs.
func (p *Program) Binaries() int {
	count := 0
	for _, column := range p.Columns[len(p.Origins):] {
		if column.Whole {
			count++
		}
	}
	return count
}

// Cut says that Sign·f + Σ Slopes ≥ Limit on the domain, where f is one output of the formula. The slopes' columns are inputs.
// It removes no true point, and only tightens a solver's relaxation.
type Cut struct {
	Output int
	Sign   float64 // 1 or −1
	Slopes []Term
	Limit  float64
}
