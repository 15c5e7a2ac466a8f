package dataset

import (
	"cmp"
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
func (s *Set) readTarget(c *column, task model.Task, loss model.Loss) (rows []int, err error) {
	levels := slices.DeleteFunc(c.sortedLevels(), func(l *level) bool { return l.text == "" })
	// Words such as "none" mark a missing target, unless they are needed as the second label.
	// Among more labels of text, "none" itself is a class, as it is beside "mild" and "severe".
	if c.numbers.count > 0 || len(levels) != 2 {
		isClass := func(l *level) bool { return c.numbers.count == 0 && len(levels) > 2 && l.key == "none" }
		levels = slices.DeleteFunc(levels, func(l *level) bool { return table.IsEmpty(l.text) && !isClass(l) })
	}
	many := c.levels == nil
	target := fmt.Sprintf("%s: the target, column %s,", s.name, table.Quote(c.name))
	if task == "" {
		mostlyText := c.texts.count > c.numbers.count && c.units.count == 0
		task = model.Regression
		if mostlyText || loss != "" || !many && len(levels) <= 2 {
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
	case task == model.Classification && c.measures.count > c.texts.count/2 && (many || len(levels) > fewLevels):
		return nil, s.cellError(c, c.measures.first, "has a unit: save the column as plain numbers")
	case task == model.Classification && many:
		return nil, fmt.Errorf("%s has over %d values, which is the limit on classes: "+
			"group them, or give it numbers and use regression", target, maxCategories)
	case loss == model.Hinge && len(levels) > 2:
		slices.SortFunc(levels, func(a, b *level) int { return a.line - b.line })
		return nil, s.cellError(c, levels[2].place, fmt.Sprintf(
			"is a third class (there are %d: %s), and the hinge loss takes two: use --loss logistic",
			len(levels), table.List(spellings(levels))))
	case task == model.Classification && len(levels) > maxCategories:
		return nil, fmt.Errorf("%s has %d spellings, and the limit on classes is %d: group them", target, len(levels), maxCategories)
	case task == model.Classification:
		s.Schema.Labels, s.Schema.Loss = spellings(levels), cmp.Or(loss, model.Hinge)
		if len(levels) > 2 {
			s.Schema.Loss = model.Logistic
			s.noteRareClasses(c, levels)
		}
		s.noteSpellings(c, levels)
	case len(levels) > 2 && len(levels) <= fewLevels:
		s.notef("the target has only %d values, and is fitted as a quantity; if they are classes, add --task classification", len(levels))
	}
	codes := slices.Repeat([]float64{math.NaN()}, maxSpellings)
	for label, l := range levels {
		codes[l.index] = s.Schema.Code(label)
	}
	for row, y := range c.values {
		if task == model.Classification {
			y = codes[c.codes[row]]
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

// noteRareClasses names the classes that are too small to be in every fold. Often they are slips of the pen.
func (s *Set) noteRareClasses(c *column, levels []*level) {
	const enough = 5
	var rows [maxSpellings]int
	for _, code := range c.codes {
		rows[code]++
	}
	rare := slices.DeleteFunc(slices.Clone(levels), func(l *level) bool { return rows[l.index] >= enough })
	if len(rare) > 0 {
		s.notef("these classes have under %d rows, too few to learn from: %s (first on line %d)",
			enough, table.List(spellings(rare)), rare[0].line)
	}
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
		y := schema.Code(class)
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
