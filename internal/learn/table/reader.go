// Package table reads CSV files as people save them, and writes cells that a spreadsheet leaves alone.
package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/runes"
	"golang.org/x/text/transform"
)

// Options says what to look for in a file.
type Options struct {
	Name     string   // the file's name, for messages
	Wanted   []string // the header is the first row that has all these names
	MinWidth int      // and at least this many cells
	Decimal  Mark     // if not set, the file's own numbers decide
}

// Reader streams the rows of a table.
type Reader struct {
	Header  []string // trimmed; a column without a name has ""
	Wanted  []int    // the columns of Options.Wanted
	Skipped int      // rows above the header that are not blank

	name    string
	body    *rowLimiter
	csv     *csv.Reader
	decimal notation
	cells   []string
	offset  int // lines up to the end of the header
	line    int
	err     error

	lastLine              int // on which the row ends
	emptyRows, firstEmpty int
}

// NewReader finds the header of a table in UTF-8, or in UTF-16 with a byte-order mark.
func NewReader(src io.Reader, opts Options) (*Reader, error) {
	text := bufio.NewReaderSize(transform.NewReader(src, unicode.BOMOverride(unicode.UTF8.NewDecoder())), headBytes)
	head, err := text.Peek(headBytes)
	if err != nil && err != io.EOF {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	if bytes.IndexByte(head, 0) >= 0 {
		return nil, fmt.Errorf("%s is not a text table: save it as CSV in UTF-8", opts.Name)
	}
	if bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/")) {
		return nil, fmt.Errorf("%s is a Git LFS pointer, not the table itself: fetch that with git lfs pull", opts.Name)
	}
	var body io.Reader = text
	if !bytes.Contains(head, []byte("\n")) { // Excel for the Mac ends lines with a bare return
		head, body = bytes.Map(returnToNewline, head), transform.NewReader(text, runes.Map(returnToNewline))
	}
	if err == nil {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	found, err := findLayout(head, opts)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	if _, err := io.CopyN(io.Discard, body, found.header.end); err != nil {
		return nil, fmt.Errorf("%s: %w", opts.Name, err)
	}
	if n := len(found.header.cells); n > maxColumns {
		return nil, fmt.Errorf("%s, line %d: the header has %d columns, and the limit is %d: remove those that are not needed",
			opts.Name, found.header.line, n, maxColumns)
	}
	uncomment(found.header.cells, opts.Wanted)
	r := &Reader{Header: found.header.cells, Skipped: found.skipped, name: opts.Name,
		body: &rowLimiter{Reader: body}, line: found.header.line}
	r.csv = newCSV(r.body, found.separator)
	r.csv.ReuseRecord = true
	r.offset = bytes.Count(head[:found.header.end], []byte("\n"))
	r.lastLine = r.offset
	r.decimal = chooseNotation(opts.Decimal, found)
	if r.Wanted, err = Match(r.Header, opts.Wanted); err != nil {
		return nil, fmt.Errorf("%s, line %d: %w", opts.Name, found.header.line, err)
	}
	return r, nil
}

func returnToNewline(r rune) rune {
	if r == '\r' {
		return '\n'
	}
	return r
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma = separator
	r.FieldsPerRecord = -1
	r.TrimLeadingSpace = separator != '\t'
	return r
}

// trim trims each cell in place, and returns the number up to the last that is not empty.
func trim(cells []string) (filled int) {
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
		if cells[i] != "" {
			filled = i + 1
		}
	}
	return filled
}

// Next moves to the next row that is not blank. It returns false at the end, and on an error.
func (r *Reader) Next() bool {
	for r.err == nil {
		r.body.rowStart = r.csv.InputOffset()
		cells, err := r.csv.Read()
		if err == io.EOF {
			break
		}
		if err != nil || r.body.passed {
			r.err = r.explain(err)
			break
		}
		line, _ := r.csv.FieldPos(0)
		r.cells, r.line = cells, r.offset+line
		r.skip(r.lastLine+1, r.line-r.lastLine-1) // package csv drops the lines that have no text at all
		lastCell := len(cells) - 1
		line, _ = r.csv.FieldPos(lastCell)
		r.lastLine = r.offset + line + strings.Count(cells[lastCell], "\n")
		filled := trim(cells)
		switch {
		case filled == 0:
			r.skip(r.line, 1)
		case filled > len(r.Header):
			r.err = fmt.Errorf("%s, line %d, column %d: the row has %d cells and the header %d: "+
				"remove the extra cell, or quote a cell that contains %q",
				r.name, r.line, len(r.Header)+1, filled, len(r.Header), r.csv.Comma)
		case len(cells) < len(r.Header) && slices.ContainsFunc(r.Header[len(cells):], func(name string) bool { return name != "" }):
			r.err = r.Errorf(len(cells), "the row ends after %d of %d cells: complete it or remove it", len(cells), len(r.Header))
		default:
			return true
		}
	}
	return false
}

// explain says why a row could not be read.
func (r *Reader) explain(err error) error {
	if r.body.passed {
		return fmt.Errorf("%s: the row after line %d is longer than %d MiB, which is the limit: "+
			"look for an unmatched quotation mark, or shorten the row", r.name, r.line, maxRowBytes>>20)
	}
	if bad, ok := errors.AsType[*csv.ParseError](err); ok {
		return fmt.Errorf(`%s, line %d: a quotation mark is unmatched or stray: `+
			`put the whole cell in quotes, and write "" for one inside it`,
			r.name, r.offset+bad.StartLine)
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

func (r *Reader) skip(line, rows int) {
	if r.emptyRows == 0 {
		r.firstEmpty = line
	}
	r.emptyRows += rows
}

// EmptyRows returns how many blank rows Next has passed, and the line of the first. Bare line ends that close the file are no rows.
func (r *Reader) EmptyRows() (rows, firstLine int) { return r.emptyRows, r.firstEmpty }

// Err returns the error that stopped Next, if any.
func (r *Reader) Err() error { return r.err }

// Name returns the file's name.
func (r *Reader) Name() string { return r.name }

// Line returns the line on which the row starts.
func (r *Reader) Line() int { return r.line }

// Text returns a cell of the row, without the spaces around it.
func (r *Reader) Text(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return r.cells[column]
}

// Parse reads a cell as a finite number. The error is ErrEmpty, ErrText or an ambiguity, without the place.
func (r *Reader) Parse(column int) (float64, error) { return r.decimal.parse(r.Text(column)) }

// Number reads a cell that must be a finite number.
func (r *Reader) Number(column int) (float64, error) {
	x, err := r.Parse(column)
	switch {
	case err == nil:
		return x, nil
	case r.Text(column) == "":
		return 0, r.Errorf(column, "the cell is empty: fill it in or remove the row")
	case err == ErrEmpty || err == ErrText:
		return 0, r.Errorf(column, "%s is not a finite number: correct it or remove the row", Quote(r.Text(column)))
	}
	return 0, r.Errorf(column, "%v", err)
}

// Errorf returns an error that names a cell of the row.
func (r *Reader) Errorf(column int, format string, args ...any) error {
	return fmt.Errorf("%s, line %d, column %s: %s", r.name, r.line, Quote(r.Header[column]), fmt.Sprintf(format, args...))
}
