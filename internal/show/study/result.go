// Package study holds the experiments that set the theory's rates against measurements.
package study

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/epsnet/epsnet/internal/learn/table"
	"github.com/epsnet/epsnet/internal/show/plot"
)

// Result is what a study measured.
type Result struct {
	Title   string      `json:"title"`
	Data    Table       `json:"data"`    // the measurements, which the CSV file holds
	Summary Table       `json:"summary"` // slopes and the like; may be empty
	Notes   []string    `json:"notes"`
	Figure  plot.Figure `json:"-"`
}

// logLog returns an empty figure with two logarithmic axes.
func logLog(title, x, y string) plot.Figure {
	return plot.Figure{Title: title, X: plot.Axis{Label: x, Log: true}, Y: plot.Axis{Label: y, Log: true}}
}

// tableOf returns an empty table. Spaces separate the names of its columns.
func tableOf(columns string) Table { return Table{Columns: strings.Fields(columns)} }

// Table is rows of cells under named columns.
type Table struct {
	Columns []string
	Rows    [][]Cell
}

// Cell is a text or a number.
type Cell struct {
	text     string
	number   float64
	isNumber bool
}

// Text returns a cell of text.
func Text(text string) Cell { return Cell{text: text} }

// Int returns a cell with a count.
func Int(n int) Cell { return Cell{strconv.Itoa(n), float64(n), true} }

// Number returns a cell that shows three digits on a terminal, and all of them in a file. NaN is an empty cell.
func Number(x float64) Cell {
	if math.IsNaN(x) {
		return Cell{}
	}
	return Cell{strconv.FormatFloat(x, 'g', 3, 64), x, !math.IsInf(x, 0)}
}

// Add appends a row.
func (t *Table) Add(cells ...Cell) { t.Rows = append(t.Rows, cells) }

// WriteText writes the table in aligned columns.
func (t Table) WriteText(w io.Writer) error {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(aligned, strings.Join(t.Columns, "\t"))
	for _, row := range t.Rows {
		texts := make([]string, len(row))
		for i, cell := range row {
			texts[i] = cell.text
		}
		fmt.Fprintln(aligned, strings.Join(texts, "\t"))
	}
	return aligned.Flush()
}

// WriteCSV writes the table with exact numbers.
func (t Table) WriteCSV(w io.Writer) error {
	records := [][]string{t.Columns}
	for _, row := range t.Rows {
		record := make([]string, len(row))
		for i, cell := range row {
			record[i] = table.TextCell(cell.text)
			if cell.isNumber {
				record[i] = table.NumberCell(cell.number)
			}
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

// MarshalJSON gives a list with one object for each row.
func (t Table) MarshalJSON() ([]byte, error) {
	objects := make([]map[string]Cell, len(t.Rows))
	for r, row := range t.Rows {
		objects[r] = map[string]Cell{}
		for i, cell := range row {
			objects[r][t.Columns[i]] = cell
		}
	}
	return json.Marshal(objects)
}

// MarshalJSON gives a number, a string, or null for an empty cell.
func (c Cell) MarshalJSON() ([]byte, error) {
	switch {
	case c.isNumber:
		return json.Marshal(c.number)
	case c.text == "":
		return []byte("null"), nil
	}
	return json.Marshal(c.text)
}

// WriteText writes the title, the tables and the notes for a terminal.
func (r *Result) WriteText(w io.Writer) error {
	if _, err := fmt.Fprintln(w, r.Title); err != nil {
		return err
	}
	for _, t := range []Table{r.Data, r.Summary} {
		if len(t.Rows) > 0 {
			fmt.Fprintln(w)
			if err := t.WriteText(w); err != nil {
				return err
			}
		}
	}
	if len(r.Notes) == 0 {
		return nil
	}
	_, err := fmt.Fprintf(w, "\n%s\n", strings.Join(r.Notes, "\n"))
	return err
}
