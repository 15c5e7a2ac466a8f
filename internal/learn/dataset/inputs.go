package dataset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// input gives one of the network's inputs for a row of the file.
type input func(row int) float64

// readInput adds a column to the schema, unless there is nothing to learn from it.
func (s *Set) readInput(c *column, rows []int, categorical bool) ([]input, error) {
	c.mergeInputSpellings(rows, s.targets(), categorical)
	name := table.Quote(c.name)
	// Categories repeat, so most rows cannot have their own, unless the table is tiny.
	tooMany := c.levels == nil || len(c.levels) > max(len(rows)/2, 4)
	if tooMany || len(c.levels) > fewLevels {
		c.units = tally{c.units.count + c.measures.count, cmp.Or(c.units.first, c.measures.first)}
	}
	switch {
	case c.ambiguity != nil:
		return nil, c.ambiguity
	case categorical:
		if c.levels == nil {
			return nil, fmt.Errorf("%s: column %s has over %d categories: group them, or leave it out with --ignore",
				s.name, name, maxCategories)
		}
	case c.units.count > c.texts.count/2:
		return nil, s.cellError(c, c.units.first, "has a unit: save the column as plain numbers, or name it in --categories or --ignore")
	case c.texts.count == 0:
		return s.readNumbers(c, rows), nil
	case c.numbers.count >= c.texts.count:
		return nil, s.cellError(c, c.texts.first, "is not a finite number, as the column's other cells are: "+
			"correct it, or name the column in --categories or --ignore")
	case tooMany:
		s.notef("left out column %s: it is text with too many different values to be categories, such as %s",
			name, table.Quote(c.texts.first.text))
		return nil, nil
	}
	if c.garbled.count > 0 {
		return nil, s.cellError(c, c.garbled.first, notUTF8)
	}
	return s.readCategories(c, rows), nil
}

// targets returns the quantities to predict, by their place in Y: the target itself, or 1 and 0 for each of several classes.
func (s *Set) targets() (targets []func(i int) float64) {
	if s.Schema.Loss != model.Logistic {
		return append(targets, func(i int) float64 { return s.Y[i] })
	}
	for class := range s.Schema.Labels {
		targets = append(targets, func(i int) float64 { return indicator(s.Y[i] == float64(class)) })
	}
	return targets
}

func (s *Set) readNumbers(c *column, rows []int) []input {
	known := make([]float64, 0, len(rows))
	for _, row := range rows {
		if x := c.values[row]; !math.IsNaN(x) {
			known = append(known, x)
		}
	}
	if len(known) == 0 {
		s.notef("left out column %s, which is empty", table.Quote(c.name))
		return nil
	}
	described := describe(c.name, known)
	if described.Lo == described.Hi {
		s.notef("left out column %s, which is constant", table.Quote(c.name))
		return nil
	}
	if empty := len(rows) - len(known); empty > 0 {
		s.notef("column %s: filled %s with the median, %v (first on line %d)",
			table.Quote(c.name), count(empty, "empty cell"), described.Median, c.empty.first.line)
	}
	s.Schema.Columns = append(s.Schema.Columns, described)
	return []input{func(row int) float64 {
		if x := c.values[row]; !math.IsNaN(x) {
			return x
		}
		return described.Median
	}}
}

// describe summarises a column of numbers, which it sorts.
func describe(name string, values []float64) model.Column {
	slices.Sort(values)
	return model.Column{Name: name, Lo: values[0], Hi: values[len(values)-1], Median: values[len(values)/2]}
}

func (s *Set) readCategories(c *column, rows []int) []input {
	var seen [maxSpellings]bool
	for _, row := range rows {
		seen[c.codes[row]] = true
	}
	levels := slices.DeleteFunc(c.sortedLevels(), func(l *level) bool { return !seen[l.index] })
	s.noteSpellings(c, levels)
	if len(levels) < 2 {
		s.notef("left out column %s, which is constant", table.Quote(c.name))
		return nil
	}
	s.notef("column %s: read as %d categories: %s", table.Quote(c.name), len(levels), table.List(spellings(levels)))
	s.Schema.Columns = append(s.Schema.Columns, model.Column{Name: c.name, Hi: 1, Categories: spellings(levels)})
	var inputs []input
	for _, l := range levels {
		if l.text == "" {
			s.notef("column %s: empty cells are a category of their own (first on line %d)", table.Quote(c.name), l.line)
		}
		inputs = append(inputs, func(row int) float64 { return indicator(int(c.codes[row]) == l.index) })
	}
	return inputs
}

func (s *Set) fill(inputs []input, rows []int) error {
	switch {
	case len(inputs) == 0:
		return fmt.Errorf("%s has no column to predict from: besides the target, it needs one of numbers or categories that varies", s.name)
	case len(inputs) > maxInputs || len(inputs)*len(rows) > maxCells:
		return fmt.Errorf("%s gives %d inputs on %d rows, and the limits are %d inputs and %d million values: "+
			"leave columns out with --ignore",
			s.name, len(inputs), len(rows), maxInputs, maxCells/1_000_000)
	}
	s.X = make([]float64, 0, len(inputs)*len(rows))
	for _, row := range rows {
		for _, in := range inputs {
			s.X = append(s.X, in(row))
		}
	}
	return nil
}
