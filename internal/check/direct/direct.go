// Package direct writes out a plan as a mixed-integer program, and proves the program as it is written.
//
// The program starts with the inputs, and grows by one part for each term that is not linear. Two things stay true throughout:
//
//  1. Each term that has been written has a form: at every feasible point whose inputs are in the domain, the term's exact value
//     lies in offset + play + Σ weight·column. Those are intervals, and so carry every error and every rounding.
//  2. Every point of the domain has a feasible point, since a part can be satisfied whatever the columns before it hold.
//     At one such point each product's column is the true product, and there the forms hold without their play.
//
// The rows hold floats, and mean them exactly. Each part's file shows why it keeps the two.
package direct

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/check/enclose"
	"github.com/epsnet/epsnet/internal/formula"
	"github.com/epsnet/epsnet/internal/mip"
	"github.com/epsnet/epsnet/internal/num/interval"
	"github.com/epsnet/epsnet/internal/spec"
)

// ErrUnproved says that a plan is sound in shape, but was not shown to be accurate enough.
var ErrUnproved = errors.New("the plan's error was not proved")

// form is offset + play + Σ weights[column]·column.
type form struct {
	offset  interval.Interval
	play    interval.Interval // what the rows leave free; it holds 0
	weights map[int]interval.Interval
}

func constant(value interval.Interval) form {
	return form{offset: value, weights: map[int]interval.Interval{}}
}

func (f *form) addColumn(column int, weight interval.Interval) {
	f.weights[column] = f.weights[column].Add(weight)
}

func (f *form) add(other form, factor interval.Interval) {
	f.offset = f.offset.Add(other.offset.Mul(factor))
	f.play = f.play.Add(other.play.Mul(factor))
	for column, weight := range other.weights {
		f.addColumn(column, weight.Mul(factor))
	}
}

// sum is a form whose weights are floats, so that a row can hold it. At every feasible point Σ terms lies in span.
type sum struct {
	offset interval.Interval // with the play
	firm   interval.Interval // the offset without it
	terms  []mip.Term
	span   interval.Interval
}

// writer holds the program so far.
type writer struct {
	mip.Program
	ctx        context.Context
	plan       *mip.Plan
	graph      *formula.Graph
	ranges     *enclose.Ranges
	forms      map[formula.ID]form
	expansions map[expansionKey]expansion
	parts      int // counts them, for their names
	boxesLeft  int
}

// Prove returns the program of a plan, if it meets the spec in real arithmetic. The formula must be known to be defined on the domain.
// The inputs that whole marks take only whole values. The box's ends are rounded inwards.
func Prove(ctx context.Context, s *spec.Spec, whole []bool, plan *mip.Plan) (*mip.Program, error) {
	graph := mip.GraphOf(s.Problem)
	w := &writer{ctx: ctx, plan: plan, graph: graph, ranges: enclose.BoxRanges(s.Problem, graph),
		forms: map[formula.ID]form{}, expansions: map[expansionKey]expansion{}, boxesLeft: maxBoxes}
	_, box := enclose.Box(s.Problem)
	for i, side := range box {
		if err := w.addInput(side, whole[i]); err != nil {
			return nil, err
		}
	}
	for o, id := range s.Problem.Outputs {
		value, err := w.sumOf(id)
		if err != nil {
			return nil, err
		}
		output := outputOf(value, s.Side())
		required := s.Requirements[o]
		if required != (spec.Requirement{Real: required.Real, Run: required.Run, Side: required.Side}) {
			return nil, errors.New("a program meets only a tolerance and a side")
		}
		if !required.MetInReal(output.Error) || !output.Range.IsFinite() {
			return nil, ErrUnproved
		}
		w.Outputs = append(w.Outputs, output)
	}
	return &w.Program, nil
}

// outputOf picks a float in the offset. The formula is Σ terms plus some point of the offset, so the error is their difference.
func outputOf(value sum, side spec.Side) mip.Output {
	origin := value.offset.Mid()
	switch side {
	case spec.Over:
		origin = value.offset.Hi
	case spec.Under:
		origin = value.offset.Lo
	}
	return mip.Output{Origin: origin, Terms: value.terms, Range: value.span.Shift(origin),
		Error: value.offset.Neg().Shift(origin), Nearest: value.firm.Neg().Shift(origin)}
}

// addInput counts an input from its lower end if its range is narrow for its size. The ends are then within a factor of 2
// of each other, so their difference is exact (Sterbenz's lemma).
func (w *writer) addInput(side interval.Interval, whole bool) error {
	const narrow = 1.0 / 16
	id, origin := formula.ID(len(w.Columns)), 0.0
	if whole {
		side = side.Intersect(w.ranges.Of(id)) // conditions may narrow it
		side = interval.Interval{Lo: math.Ceil(side.Lo), Hi: math.Floor(side.Hi)}
	} else if side.Width() < narrow*side.Mig() {
		origin = side.Lo
	}
	if !(side.Lo <= side.Hi && side.IsFinite()) {
		return errors.New("an input has no value that a program can hold")
	}
	column := w.column("", side.Shift(-origin), whole)
	w.Origins = append(w.Origins, origin)
	w.forms[id] = form{offset: interval.Point(origin), weights: map[int]interval.Interval{column: interval.One}}
	return nil
}

// formOf writes a term, unless that has been done.
func (w *writer) formOf(id formula.ID) (f form, err error) {
	if f, written := w.forms[id]; written {
		return f, nil
	}
	w.forms[id] = constant(interval.Entire()) // so that a part which reads its own term is refused as not bounded
	product, isProduct := w.plan.Products[id]
	switch {
	case w.graph.IsConstant(id):
		f = constant(w.ranges.Of(id))
	case w.plan.Grids[id] != nil:
		f, err = w.addGrid(id, w.plan.Grids[id])
	case w.graph.IsLinear(id):
		f, err = w.linear(id)
	case isProduct:
		f, err = w.addProduct(id, product)
	default:
		err = fmt.Errorf("term %d has no part", id)
	}
	w.forms[id] = f
	return f, err
}

func (w *writer) linear(id formula.ID) (form, error) {
	offset, terms := w.ranges.Linear(id)
	f := constant(offset)
	for _, term := range terms {
		part, err := w.formOf(term.ID)
		if err != nil {
			return f, err
		}
		f.add(part, term.Weight)
	}
	return f, nil
}

// sumOf writes a term, and rounds its weights. What a weight loses, times its column's bounds, goes into the offset.
func (w *writer) sumOf(id formula.ID) (sum, error) {
	f, err := w.formOf(id)
	if err != nil {
		return sum{}, err
	}
	s := sum{firm: f.offset}
	for _, column := range slices.Sorted(maps.Keys(f.weights)) {
		weight, bounds := f.weights[column].Mid(), w.Columns[column].Bounds
		if f.weights[column].Contains(0) {
			weight = 0
		} else {
			s.terms = append(s.terms, mip.Term{Column: column, Weight: weight})
		}
		s.firm = s.firm.Add(f.weights[column].Shift(-weight).Mul(bounds))
		s.span = s.span.Add(bounds.Scale(weight))
	}
	s.offset = s.firm.Add(f.play)
	s.span = s.span.Intersect(w.ranges.Of(id).Sub(s.offset))
	if !s.offset.IsFinite() || !s.span.IsFinite() {
		return sum{}, errors.New("a term is not bounded")
	}
	return s, nil
}

// wholeColumn reports whether a sum is a multiple of one column that takes only whole values.
func (w *writer) wholeColumn(s sum) bool {
	return len(s.terms) == 1 && w.Columns[s.terms[0].Column].Whole
}

var unitRange = interval.Interval{Hi: 1}

func (w *writer) column(name string, bounds interval.Interval, whole bool) int {
	w.Columns = append(w.Columns, mip.Column{Name: name, Bounds: bounds, Whole: whole})
	return len(w.Columns) - 1
}

// name returns a name within the latest part, such as weight.p2.7. Places are counted from 1.
func (w *writer) name(role string, places ...int) string {
	name := fmt.Sprintf("%s.p%d", role, w.parts)
	for _, place := range places {
		name += fmt.Sprint(".", place+1)
	}
	return name
}

func (w *writer) equal(name string, limit float64, terms ...mip.Term) {
	terms = slices.DeleteFunc(terms, func(t mip.Term) bool { return t.Weight == 0 })
	if len(terms) > 0 || limit != 0 {
		w.Rows = append(w.Rows, mip.Row{Name: name, Terms: terms, Equal: true, Limit: limit})
	}
}

func (w *writer) atMost(name string, limit float64, terms ...mip.Term) {
	w.Rows = append(w.Rows, mip.Row{Name: name, Terms: terms, Limit: limit})
}

func times(weight float64, column int) mip.Term { return mip.Term{Column: column, Weight: weight} }
