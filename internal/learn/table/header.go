package table

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	separators  = ";,\t|"
	commentMark = "#" // NumPy's savetxt puts it before the header
)

type record struct {
	cells  []string
	filled int
	line   int
	end    int64 // the offset just past it
}

// layout is one way to read the start of a file.
type layout struct {
	separator rune
	header    record
	skipped   int
	missing   []string // wanted names that the header lacks
	rows      []record
}

// findLayout picks the separator and the header that hold the most wanted names; then one that is no comment;
// then the earliest; then the widest.
// A table of one column thus gets the first separator, the semicolon, and may have decimal commas.
func findLayout(head []byte, opts Options) (layout, error) {
	var best layout
	for _, separator := range separators {
		rows := split(head, separator)
		for i, row := range rows[:min(len(rows), maxTitleRows+1)] {
			l := layout{separator, row, i, missing(row.cells, opts.Wanted), rows[i+1:]}
			if row.filled >= opts.MinWidth && (best.separator == 0 || l.betterThan(best, len(opts.Wanted))) {
				best = l
			}
		}
	}
	if best.separator == 0 || len(best.missing) > 0 {
		if spaced, ok := spacedLayout(head, opts); ok {
			return spaced, nil
		}
	}
	switch {
	case len(bytes.TrimSpace(head)) == 0:
		return best, errors.New("there is no header: the first row must name the columns, and be under 256 KiB")
	case best.separator == 0:
		return best, fmt.Errorf("no row has %d cells: separate the columns with commas, semicolons or tabs", max(opts.MinWidth, 1))
	case len(best.missing) > 0:
		return best, fmt.Errorf("no column is named %s: the header (line %d) has %s; rename a column, or add a header if there is none%s",
			List(best.missing), best.header.line, List(best.header.cells), encodingHint(best.header.cells))
	}
	return best, nil
}

// spacedLayout finds columns with spaces between them, as NumPy's savetxt writes by default. Since a title has spaces too,
// the header must have every wanted name, no other separator, and as many cells as the row under it.
func spacedLayout(head []byte, opts Options) (layout, bool) {
	rows := split(head, ' ')
	for i, row := range rows[:min(max(len(rows)-1, 0), maxTitleRows+1)] {
		if row.cells[0] == commentMark {
			row.cells, row.filled = row.cells[1:], row.filled-1
		}
		if row.filled >= max(opts.MinWidth, 2) && row.filled == rows[i+1].filled &&
			len(missing(row.cells, opts.Wanted)) == 0 && !strings.ContainsAny(strings.Join(row.cells, ""), separators) {
			return layout{' ', row, i, nil, rows[i+1:]}, true
		}
	}
	return layout{}, false
}

func (r record) isComment() bool { return strings.HasPrefix(r.cells[0], commentMark) }

// uncomment takes the comment mark off a header's first name. It leaves a name that may own the mark: one that is wanted
// as it stands, one of several words such as "# of rooms", and one that another column would then share.
func uncomment(header, wanted []string) {
	name := withoutCommentMark(header[0])
	if !slices.Contains(wanted, header[0]) && !strings.Contains(name, " ") && !slices.Contains(header[1:], name) {
		header[0] = name
	}
}

func withoutCommentMark(name string) string {
	return cmp.Or(strings.TrimSpace(strings.TrimPrefix(name, commentMark)), name)
}

// columnKey is equal for two spellings of a column's name.
func columnKey(name string) string { return Key(withoutCommentMark(name)) }

func (l layout) betterThan(other layout, wanted int) bool {
	someFound, sameLine := len(l.missing) < wanted, l.header.line == other.header.line
	switch {
	case len(l.missing) != len(other.missing):
		return len(l.missing) < len(other.missing)
	case len(l.missing) == 0 && wanted > 0 && l.header.isComment() != other.header.isComment():
		return other.header.isComment()
	case someFound && !sameLine:
		return l.header.line < other.header.line
	case l.header.filled != other.header.filled:
		return l.header.filled > other.header.filled && (someFound || other.header.filled < 2 || sameLine)
	}
	return len(l.header.cells) > len(other.header.cells) && sameLine
}

func encodingHint(cells []string) string {
	if slices.ContainsFunc(cells, Garbled) {
		return "; the file is not UTF-8, so save it as that"
	}
	return ""
}

// Garbled reports whether text came from bytes that are not UTF-8.
func Garbled(text string) bool { return strings.ContainsRune(text, unicode.ReplacementChar) }

// split returns the rows of head that are neither blank nor malformed.
func split(head []byte, separator rune) []record {
	var rows []record
	r := newCSV(bytes.NewReader(head), separator)
	for {
		cells, err := r.Read()
		if err == io.EOF {
			return rows
		}
		filled := trim(cells)
		if err == nil && filled > 0 {
			line, _ := r.FieldPos(0)
			rows = append(rows, record{cells, filled, line, r.InputOffset()})
		}
	}
}

func missing(header, wanted []string) []string {
	has := map[string]bool{}
	for _, name := range header {
		has[columnKey(name)] = true
	}
	return slices.DeleteFunc(slices.Clone(wanted), func(name string) bool { return has[columnKey(name)] })
}

// Key is equal for two names or labels that differ only in letter case, spaces, underscores or Unicode form.
func Key(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || r == '_' || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFKC.String(name))
}

// Match finds each name's column: the one that is spelled the same, or else the one with the same Key.
func Match(header, names []string) ([]int, error) {
	exact, loose := map[string][]int{}, map[string][]int{}
	for i, name := range header {
		key := columnKey(name)
		exact[name] = append(exact[name], i)
		loose[key] = append(loose[key], i)
	}
	var columns []int
	taken := map[int]string{}
	for _, name := range names {
		found := exact[name]
		if found == nil {
			found = loose[columnKey(name)]
		}
		if len(found) == 0 {
			return nil, fmt.Errorf("no column is named %s: the header has %s", Quote(name), List(header))
		}
		if len(found) > 1 {
			return nil, fmt.Errorf("columns %d and %d are both named %s: rename one", found[0]+1, found[1]+1, Quote(name))
		}
		if other, ok := taken[found[0]]; ok && other != name {
			return nil, fmt.Errorf("column %d could be %s or %s: give each its own column, spelled exactly so",
				found[0]+1, Quote(other), Quote(name))
		}
		columns = append(columns, found[0])
		taken[found[0]] = name
	}
	return columns, nil
}

// Quote shortens and quotes a user's text for a message.
func Quote(text string) string {
	const longest = 40
	if letters := []rune(text); len(letters) > longest {
		text = string(letters[:longest-3]) + "..."
	}
	return strconv.Quote(text)
}

// List quotes the first few of some names for a message.
func List(names []string) string {
	const shown = 12
	var quoted []string
	for _, name := range names[:min(len(names), shown)] {
		quoted = append(quoted, Quote(name))
	}
	if len(names) > shown {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(names)-shown))
	}
	return strings.Join(quoted, ", ")
}
