package formula

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Error is a fault in the text of a formula or a box.
type Error struct {
	In           string // "formula", "box" or "condition"
	Line, Column int    // counted from 1, in characters
	Cause, Mend  string
	excerpt      string
}

func (e *Error) Error() string {
	place := fmt.Sprintf("column %d", e.Column)
	if e.Line > 1 {
		place = fmt.Sprintf("line %d, %s", e.Line, place)
	}
	return fmt.Sprintf("%s, %s: %s; %s%s", e.In, place, e.Cause, e.Mend, e.excerpt)
}

// source is a text with the word that errors call it by.
type source struct{ name, text string }

func (s source) position(at int) (line, column, lineStart int) {
	lineStart = strings.LastIndexByte(s.text[:at], '\n') + 1
	return strings.Count(s.text[:at], "\n") + 1, utf8.RuneCountInString(s.text[lineStart:at]) + 1, lineStart
}

func (s source) errorAt(at int, cause, mend string) *Error {
	const context = 36
	line, column, lineStart := s.position(at)
	text, _, _ := strings.Cut(s.text[lineStart:], "\n")
	shown := []rune(printable(text))
	from := max(column-1-context, 0)
	shown = shown[from:min(len(shown), column+context)]
	e := &Error{In: s.name, Line: line, Column: column, Cause: cause, Mend: mend}
	if strings.TrimSpace(text) != "" {
		e.excerpt = fmt.Sprintf("\n  %s\n  %s^", strings.TrimRight(string(shown), " "), strings.Repeat(" ", column-1-from))
	}
	return e
}

// printable keeps a file's control characters away from the terminal.
func printable(s string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) {
			return ' '
		}
		return r
	}, s)
}

func shorten(s string) string {
	const most = 60
	if r := []rune(s); len(r) > most {
		return string(r[:most-3]) + "..."
	}
	return s
}
