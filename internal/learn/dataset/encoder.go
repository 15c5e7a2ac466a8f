package dataset

import (
	"fmt"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// Encoder turns a table's rows into a network's inputs, one at a time, and counts what deserves a warning.
type Encoder struct {
	Outside int // rows with a value outside its column's range, or an unknown category

	r       *table.Reader
	fitted  bool
	columns []encodedColumn
}

type encodedColumn struct {
	model.Column
	levels         *levelIndex
	outside, empty tally
}

// NewEncoder returns an encoder for a reader whose wanted columns start with the given ones.
// Only for a fitted network is an empty cell filled in; otherwise it is an error.
func NewEncoder(r *table.Reader, columns []model.Column, fitted bool) *Encoder {
	e := &Encoder{r: r, fitted: fitted}
	for _, c := range columns {
		e.columns = append(e.columns, encodedColumn{Column: c, levels: indexLevels(c.Categories)})
	}
	return e
}

// Append appends the inputs of the reader's current row to dst.
func (e *Encoder) Append(dst []float64) ([]float64, error) {
	anyOutside := false
	for i := range e.columns {
		c, at := &e.columns[i], e.r.Wanted[i]
		text, inside := e.r.Text(at), true
		x, err := e.r.Number(at)
		switch {
		case len(c.Categories) > 0:
			var level int
			level, inside = c.levels.find(e.r, at)
			for k := range c.Categories {
				dst = append(dst, indicator(inside && k == level))
			}
		case err == nil:
			dst = append(dst, x)
			inside = c.Lo <= x && x <= c.Hi
		case e.fitted && table.IsEmpty(text):
			c.empty.add(e.r.Line(), text)
			dst = append(dst, c.Median)
		default:
			return nil, err
		}
		if !inside {
			c.outside.add(e.r.Line(), text)
			anyOutside = true
		}
	}
	if anyOutside {
		e.Outside++
	}
	return dst, nil
}

const respelledWarning = "read as the category that differs only in letter case, spaces or underscores"

// warning describes the counted rows of a column, if there are any.
func (t tally) warning(column, what string) []string {
	if t.count == 0 {
		return nil
	}
	return []string{fmt.Sprintf("column %s: %s %s (first on line %d: %s)",
		table.Quote(column), count(t.count, "row"), what, t.first.line, table.Quote(t.first.text))}
}

// Warnings describes the rows so far that were skipped, were outside a range, or had a cell that was filled in or respelled.
func (e *Encoder) Warnings() []string {
	var warnings []string
	if rows, firstLine := e.r.EmptyRows(); rows > 0 {
		warning := fmt.Sprintf("skipped %s (first on line %d), so there are fewer results than rows", count(rows, "empty row"), firstLine)
		if e.fitted {
			warning += "; to have a row filled in, write NA in its cells"
		}
		warnings = append(warnings, warning)
	}
	for _, c := range e.columns {
		warn := func(t tally, what string) { warnings = append(warnings, t.warning(c.Name, what)...) }
		switch {
		case len(c.Categories) > 0:
			warn(c.outside, "with a category that training did not have, read as none of the known ones")
			warn(c.levels.respelled, respelledWarning)
		case e.fitted:
			warn(c.outside, fmt.Sprintf("outside the training range %v:%v, beyond which the prediction levels off", c.Lo, c.Hi))
		default:
			warn(c.outside, fmt.Sprintf("outside the box's range %v:%v, where no bound holds", c.Lo, c.Hi))
		}
		warn(c.empty, fmt.Sprintf("with an empty cell, filled with the training median, %v", c.Median))
	}
	return warnings
}
