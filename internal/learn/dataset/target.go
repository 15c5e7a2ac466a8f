package dataset

import (
	"fmt"
	"io"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// fewLevels is the most values that a column of quantities can have and still be suspected of coding classes.
const fewLevels = 10

// readTarget settles the task, and returns the rows that have a target.
func (s *Set) readTarget(c *column, task model.Task) (rows []int, err error) {
	levels := slices.DeleteFunc(c.sortedLevels(), func(l *level) bool { return l.text == "" })
	// Words such as "none" mark a missing target, unless they are needed as the second label.
	if c.numbers.count > 0 || len(levels) != 2 {
		levels = slices.DeleteFunc(levels, func(l *level) bool { return table.IsEmpty(l.text) })
	}
	many := c.levels == nil
	target := fmt.Sprintf("%s: the target, column %s,", s.name, table.Quote(c.name))
	if task == "" {
		mostlyText := c.texts.count > c.numbers.count && c.units.count == 0
		task = model.Regression
		if mostlyText || !many && len(levels) <= 2 {
			task = model.Classification
		}
	}
	s.Schema.Task, s.Schema.Target = task, c.name
	switch {
	case c.ambiguity != nil:
		return nil, c.ambiguity
	case c.garbled.count > 0:
		return nil, s.cellError(c, c.garbled.first, notUTF8)
	case !many && len(levels) == 0:
		return nil, fmt.Errorf("%s is empty: fill it in or choose another", target)
	case !many && len(levels) == 1 && len(levels[0].others) > 0 && isText(levels):
		return nil, fmt.Errorf("%s has only one class, since %s is read as %s: "+
			"if they differ, name it in --categories",
			target, table.List(levels[0].others), table.Quote(levels[0].text))
	case !many && len(levels) == 1:
		return nil, fmt.Errorf("%s is %s in every row: with only one class or value there is nothing to learn",
			target, table.Quote(levels[0].text))
	case task == model.Regression && c.texts.count > 0:
		return nil, s.cellError(c, c.texts.first, "is not a finite number, which regression needs: correct it or remove the row")
	case task == model.Classification && many:
		return nil, fmt.Errorf("%s has over %d values, and classification takes two classes: "+
			"group them, or give it numbers and use regression", target, maxCategories)
	case task == model.Classification && len(levels) > 2:
		slices.SortFunc(levels, func(a, b *level) int { return a.line - b.line })
		return nil, s.cellError(c, levels[2].place, fmt.Sprintf(
			"is a third class (there are %d: %s), and classification takes two: fit one class against the rest",
			len(levels), table.List(spellings(levels))))
	case task == model.Classification:
		s.Schema.Labels = spellings(levels)
		s.noteSpellings(c, levels)
	case len(levels) > 2 && len(levels) <= fewLevels:
		s.notef("the target has only %d values, and is fitted as a quantity; if they are classes, fit one against the rest", len(levels))
	}
	for row, y := range c.values {
		if task == model.Classification {
			switch int(c.codes[row]) {
			case levels[0].index:
				y = -1
			case levels[1].index:
				y = 1
			default:
				y = math.NaN()
			}
		}
		if !math.IsNaN(y) {
			rows, s.Y = append(rows, row), append(s.Y, y)
		}
	}
	if empty := len(c.values) - len(rows); empty > 0 {
		s.noteEmptyTargets(empty, c.empty.first.line)
	}
	const leastTerms, printing = 3, 1e-4 // fewer terms may add up by chance, and a printed total is rounded
	last := len(s.Y) - 1
	if task == model.Regression && last >= leastTerms && math.Abs(floats.Sum(s.Y[:last])-s.Y[last]) < printing*math.Abs(s.Y[last]) {
		s.notef("the last row's target is the sum of the others: if it is a row of totals, remove it")
	}
	return rows, nil
}

func (s *Set) noteEmptyTargets(rows, firstLine int) {
	s.notef("left out %s in which column %s is empty (first on line %d)", count(rows, "row"), table.Quote(s.Schema.Target), firstLine)
}

// ReadLike reads a further table, such as one for testing, in the terms of a training table.
func ReadLike(src io.Reader, name string, decimal table.Mark, schema *model.Fitted) (*Set, error) {
	layout := table.Options{Name: name, Wanted: append(ColumnNames(schema.Columns), schema.Target), Decimal: decimal}
	width := len(schema.InputNames()) + 1
	if err := checkAhead(src, layout, func(*table.Reader) int { return width }); err != nil {
		return nil, err
	}
	r, err := table.NewReader(src, layout)
	if err != nil {
		return nil, err
	}
	s := &Set{Schema: *schema, name: name}
	encoder := NewEncoder(r, schema.Columns, true)
	target, labels := r.Wanted[len(schema.Columns)], indexLevels(schema.Labels)
	var empty tally
	for r.Next() {
		text := r.Text(target)
		class, isLabel := labels.find(r, target)
		y := float64(2*class - 1)
		switch {
		case isLabel:
		case table.IsEmpty(text):
			empty.add(r.Line(), text)
			continue
		case schema.Task == model.Classification:
			return nil, r.Errorf(target, "%s is not one of the training labels, %s: correct it or remove the row",
				table.Quote(text), table.List(schema.Labels))
		default:
			if y, err = r.Number(target); err != nil {
				return nil, err
			}
		}
		if err := checkSize(name, len(s.Y)+1, width); err != nil {
			return nil, err
		}
		if s.X, err = encoder.Append(s.X); err != nil {
			return nil, err
		}
		s.Y = append(s.Y, y)
	}
	if r.Err() == nil && len(s.Y) == 0 {
		return nil, fmt.Errorf("%s has no row with a target: add the data", name)
	}
	s.Notes = append(encoder.Warnings(), labels.respelled.warning(schema.Target, respelledWarning)...)
	if empty.count > 0 {
		s.noteEmptyTargets(empty.count, empty.first.line)
	}
	return s, r.Err()
}
