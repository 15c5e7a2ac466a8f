// Package dataset turns the columns of a table into a network's inputs and target, and says what it did with each.
package dataset

import (
	"fmt"
	"io"
	"slices"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/model"
)

// Options says how to read a training table.
type Options struct {
	Name       string // the file's name, for messages
	Target     string
	Task       model.Task // if empty: classification for a target of text or with two values, else regression
	Loss       model.Loss // if empty: hinge for two classes, else logistic
	Ignore     []string   // columns to leave out
	Categories []string   // columns to read as categories whatever they hold, with each spelling of text its own
	Decimal    table.Mark
}

// Set is a table as numbers.
type Set struct {
	Schema model.Fitted // the task, target, labels and columns
	X      []float64    // row-major, one value for each of Schema.InputNames
	Y      []float64    // for classes, as Schema.Code gives them
	Notes  []string     // all that was left out, filled in or reinterpreted

	name string
}

func (s *Set) notef(format string, args ...any) {
	s.Notes = append(s.Notes, fmt.Sprintf(format, args...))
}

const notUTF8 = "is not in UTF-8: save the file as CSV in UTF-8"

// cellError quotes a cell, and says where it is and what is wrong with it.
func (s *Set) cellError(c *column, at place, complaint string) error {
	return fmt.Errorf("%s, line %d, column %s: %s %s", s.name, at.line, table.Quote(c.name), table.Quote(at.text), complaint)
}

// Read reads a training table.
func Read(src io.Reader, opts Options) (*Set, error) {
	layout := table.Options{Name: opts.Name, Wanted: []string{opts.Target}, MinWidth: 2, Decimal: opts.Decimal}
	if err := checkAhead(src, layout, func(r *table.Reader) int { return len(r.Header) - len(opts.Ignore) }); err != nil {
		return nil, err
	}
	r, err := table.NewReader(src, layout)
	if err != nil {
		return nil, err
	}
	ignored, err := table.Match(r.Header, opts.Ignore)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	categorical, err := table.Match(r.Header, opts.Categories)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	s := &Set{name: opts.Name}
	target := r.Wanted[0]
	if slices.Contains(ignored, target) {
		return nil, fmt.Errorf("%s is the target, so it cannot be ignored", table.Quote(opts.Target))
	}
	if r.Skipped > 0 {
		s.notef("skipped %s above the header", count(r.Skipped, "row"))
	}
	columns, err := gather(r, ignored)
	if err != nil {
		return nil, err
	}
	columns[target].mergeSpellings(func(group []*level) bool { return isText(group) && slices.Contains(categorical, target) })
	rows, err := s.readTarget(columns[target], opts.Task, opts.Loss)
	if err != nil {
		return nil, err
	}
	var inputs []input
	for i, c := range columns {
		if c == nil || i == target {
			continue
		}
		if c.name == "" {
			if c.numbers.count+c.texts.count > 0 {
				s.notef("left out column %d, which has no name", i+1)
			}
			continue
		}
		read, err := s.readInput(c, rows, slices.Contains(categorical, i))
		if err != nil {
			return nil, err
		}
		inputs = append(inputs, read...)
	}
	if _, err := table.Match(r.Header, ColumnNames(s.Schema.Columns)); err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	return s, s.fill(inputs, rows)
}

// gather reads every column that is not ignored.
func gather(r *table.Reader, ignored []int) ([]*column, error) {
	columns, kept := make([]*column, len(r.Header)), 0
	for i, name := range r.Header {
		if slices.Contains(ignored, i) {
			continue
		}
		if table.Garbled(name) {
			return nil, fmt.Errorf("%s: the name of column %d, %s, %s", r.Name(), i+1, table.Quote(name), notUTF8)
		}
		columns[i] = &column{name: name, levels: map[string]*level{}, keys: map[string]bool{}}
		kept++
	}
	rows, text := 0, 0
	for ; r.Next(); rows++ {
		if err := checkSize(r.Name(), rows+1, kept); err != nil {
			return nil, err
		}
		for i, c := range columns {
			if c != nil {
				text += c.add(r, i)
			}
			if text > maxText {
				return nil, r.Errorf(i, "by here the different values take more than %d MiB, which is the limit: "+
					"leave out columns of long text with --ignore", maxText>>20)
			}
		}
	}
	if r.Err() == nil && rows == 0 {
		return nil, fmt.Errorf("%s has a header and no rows: add the data", r.Name())
	}
	return columns, r.Err()
}

// ColumnNames lists the columns' names.
func ColumnNames(columns []model.Column) []string {
	var names []string
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

func indicator(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
