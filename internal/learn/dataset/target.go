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
	levels := c.sortedLevels()
	// Words such as "none" mark a missing target, unless they are needed as the second label.
	signsAreLabels := c.numbers.count == 0 && len(slices.DeleteFunc(slices.Clone(levels), func(l *level) bool { return l.text == "" })) == 2
	levels = slices.DeleteFunc(levels, func(l *level) bool { return l.text == "" || !signsAreLabels && table.IsEmpty(l.text) })
	many, name := c.levels == nil, table.Quote(c.name)
	if task == "" {
		if task = model.Classification; many || len(levels) > 2 {
			task = model.Regression
		}
		if c.texts.count > c.numbers.count && c.units.count == 0 {
			task = model.Classification
		}
	}
	s.Schema.Task, s.Schema.Target = task, c.name
	switch {
	case c.ambiguity != nil:
		return nil, c.ambiguity
	case c.garbled.count > 0:
		return nil, s.errorAt(c, c.garbled.first, "%s is not in UTF-8: save the file as CSV in UTF-8", table.Quote(c.garbled.first.text))
	case !many && len(levels) == 0:
		return nil, fmt.Errorf("%s: the target, column %s, is empty: fill it in or choose another", s.name, name)
	case !many && len(levels) == 1 && len(levels[0].others) > 0 && isText(levels):
		return nil, fmt.Errorf("%s: the target, column %s, has only one class, since %s is read as %s: "+
			"if they differ, name it in --categories",
			s.name, name, table.List(levels[0].others), table.Quote(levels[0].text))
	case !many && len(levels) == 1:
		return nil, fmt.Errorf("%s: the target, column %s, is %s in every row: with only one class or value there is nothing to learn", s.name, name, table.Quote(levels[0].text))
	case task == model.Regression && c.texts.count > 0:
		return nil, s.errorAt(c, c.texts.first, "%s is not a finite number, which regression needs: correct it or remove the row", table.Quote(c.texts.first.text))
	case task == model.Classification && many:
		return nil, fmt.Errorf("%s: the target, column %s, has over %d values, and classification takes two classes: group them, or give it numbers and use regression", s.name, name, maxCategories)
	case task == model.Classification && len(levels) > 2:
		slices.SortFunc(levels, func(a, b *level) int { return a.line - b.line })
		return nil, s.errorAt(c, levels[2].place, "%s is a third class (there are %d: %s), and classification takes two: fit one class against the rest",
			table.Quote(levels[2].text), len(levels), table.List(spellings(levels)))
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
	if last := len(s.Y) - 1; task == model.Regression && last >= 3 && math.Abs(floats.Sum(s.Y[:last])-s.Y[last]) < 1e-4*math.Abs(s.Y[last]) {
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
	encoder, target, labels := NewEncoder(r, schema.Columns, true), r.Wanted[len(schema.Columns)], indexLevels(schema.Labels)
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
			return nil, r.Errorf(target, "%s is not one of the training labels, %s: correct it or remove the row", table.Quote(text), table.List(schema.Labels))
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
