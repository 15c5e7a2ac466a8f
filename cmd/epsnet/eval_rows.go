package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"io"

	"github.com/epsnet/epsnet/internal/learn/table"
)

// rowWriter prints eval's result a batch at a time, so that memory does not grow with the rows.
// Nothing is printed before the first flush.
type rowWriter interface {
	numbers([]float64)
	label(text string, probabilities []float64)
	flush() error
	// One of these follows the last flush.
	finish(outside int, warnings []string) error
	fail(error)
}

type csvRows struct {
	batch bytes.Buffer
	csv   *csv.Writer // into the batch, so it cannot fail
	out   io.Writer
}

func newCSVRows(out io.Writer, header []string) *csvRows {
	w := &csvRows{out: out}
	w.csv = csv.NewWriter(&w.batch)
	_ = w.csv.Write(each(header, table.TextCell))
	return w
}

func (w *csvRows) numbers(row []float64) { _ = w.csv.Write(each(row, table.NumberCell)) }

func (w *csvRows) label(text string, probabilities []float64) {
	_ = w.csv.Write(append([]string{table.TextCell(text)}, each(probabilities, table.NumberCell)...))
}

func (w *csvRows) flush() error {
	w.csv.Flush()
	_, err := w.batch.WriteTo(w.out)
	return err
}

func (w *csvRows) finish(int, []string) error { return nil }

func (w *csvRows) fail(error) {}

// jsonRows prints one object, with a line for each row.
type jsonRows struct {
	out     io.Writer
	columns []string
	batch   []byte
	hasRows bool
	open    bool // the object's start has been printed
}

func appendJSON[T string | []string | finite | []finite | int](out []byte, before string, value T) []byte {
	text, _ := json.Marshal(value) // these types always have a JSON form
	return append(append(out, before...), text...)
}

func (w *jsonRows) separator() string {
	if !w.hasRows {
		w.hasRows = true
		return "\n    "
	}
	return ",\n    "
}

func (w *jsonRows) numbers(row []float64) {
	w.batch = appendJSON(w.batch, w.separator(), each(row, func(y float64) finite { return finite(y) }))
}

func (w *jsonRows) label(text string, probabilities []float64) {
	w.batch = appendJSON(w.batch, w.separator()+"[", text)
	for _, p := range probabilities {
		w.batch = appendJSON(w.batch, ",", finite(p))
	}
	w.batch = append(w.batch, ']')
}

func (w *jsonRows) flush() error {
	if !w.open {
		start := append(appendJSON(nil, "{\n  \"columns\": ", w.columns), ",\n  \"rows\": ["...)
		w.batch, w.open = append(start, w.batch...), true
	}
	_, err := w.out.Write(w.batch)
	w.batch = w.batch[:0]
	return err
}

func (w *jsonRows) finish(outside int, warnings []string) error {
	w.batch = appendJSON(w.batch, "\n  ],\n  \"outside\": ", outside)
	w.batch = append(appendJSON(w.batch, ",\n  \"warnings\": ", append([]string{}, warnings...)), "\n}\n"...)
	return w.flush()
}

func (w *jsonRows) fail(err error) {
	if w.open {
		w.batch = append(appendJSON(w.batch, "\n  ],\n  \"error\": ", err.Error()), "\n}\n"...)
		_ = w.flush() // the error goes to stderr too
	}
}

func each[From, To any](values []From, convert func(From) To) []To {
	converted := make([]To, len(values))
	for i, value := range values {
		converted[i] = convert(value)
	}
	return converted
}
